//! Reports for a person at a terminal.

mod error;
mod run;
mod stress;
mod suite;
mod updates;

pub use error::{Severity, write_error};
pub use run::{write_case, write_run, write_surprise};
pub use stress::{write_guess, write_stress};
pub use suite::{write_generated, write_validated};
pub use updates::write_updates;
