//! Black-box tests of the `judge` command, in one binary so that it is linked once.

mod engine;
mod support;
