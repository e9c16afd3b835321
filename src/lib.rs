//! An online-judge harness and test generator.
//!
//! The interface is the `judge` command and its files; this library exposes only its entry point.

#![cfg(target_os = "linux")]

// Each module uses only those above it. The blank lines keep rustfmt from sorting them.

mod error;

mod data;

mod verdict;

mod diff;

mod compare;

mod exec;

mod store;

mod program;

mod input;

mod problem;

mod describe;

mod receive;

mod check;

mod trial;

mod suite;

mod judging;

mod search;

mod audit;

mod export;

mod grade;

mod report;

mod cluster;

mod cli;

pub use cli::main;
