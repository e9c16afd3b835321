//! Parses a description, and reads and checks inputs against it.
//!
//! `judge export` copies this folder into packages as their input validator. So it
//! needs only `std`, refers to itself through `super`, and keeps to Rust 1.63.

pub mod case_syntax;
pub mod check;
pub mod constraints;
pub mod data;
pub mod error;
pub mod eval;
pub mod expr;
pub mod functions;
pub mod graph;
pub mod graph_syntax;
pub mod layout;
pub mod lexer;
pub mod model;
pub mod number;
pub mod operators;
pub mod parser;
pub mod pattern;
pub mod pattern_syntax;
pub mod read;
pub mod terms;
