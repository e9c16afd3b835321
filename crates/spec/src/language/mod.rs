//! Parses a description, and reads and checks inputs against it.
//!
//! `judge export` copies this folder into packages as their input validator. So it
//! needs only `std`, and keeps to Rust 1.63.

pub mod check;
pub mod data;
pub mod error;
pub mod eval;
pub mod expr;
pub mod forms;
pub mod lookup;
pub mod model;
pub mod number;
pub mod output;
pub mod parser;
pub mod pattern;
pub mod read;
