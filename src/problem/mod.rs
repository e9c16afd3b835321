//! The problem model, and one loader a format. Loaders describe, and run nothing.

mod model;

pub use model::*;
