//! Black-box tests of the `judge` command, in one binary so that it is linked once.

mod audit;
mod baseline;
mod browser;
mod cases;
mod cluster;
mod cms;
mod diff;
mod docs;
mod engine;
mod export;
mod generators_yaml;
mod handing_over;
mod init;
mod interaction;
mod kattis;
mod packages;
mod page;
mod polygon;
mod release;
mod reports;
mod schema;
mod shipped;
mod stress;
mod subtasks;
mod support;
mod watch;
