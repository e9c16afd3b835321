//! The defaults give the right verdict, and success only where the work was done.

mod bytes;
mod checkers;
mod descriptions;
mod isolation;
mod packages;
mod settings;
mod success;
