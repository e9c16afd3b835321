//! Parses a *description*, the text that gives the format and constraints of a problem's input or
//! output, and reads and checks files against it.
//!
//! `parser` turns the text into a `model::Model`. `read` follows the model's layout through a file
//! and stores the values in a `data::Input`. `check` then tests the constraints, which `eval`
//! evaluates. Start with `model`, which defines the terms *scope*, *row* and *run*.
//!
//! `judge export` copies this folder into packages as their input validator. So it needs only
//! `std`, and keeps to Rust 1.63.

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
