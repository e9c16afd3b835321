//! Reports for a person at a terminal.

mod fault;
mod run;
mod stress;

pub use fault::write_fault;
pub use run::{write_case, write_run, write_surprise};
pub use stress::write_stress;
