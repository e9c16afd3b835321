//! An online-judge harness and test generator.
//!
//! The interface is the `judge` command and its files; this library exposes only its entry point.

#![cfg(target_os = "linux")]

mod batch;
mod cli;
mod cluster;
mod grade;
mod receive;
mod report;

pub use cli::main;
