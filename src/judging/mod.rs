//! Submissions × cases on rayon, told as a stream of events.

pub mod baseline;
mod results;
mod summary;

pub use results::*;
pub use summary::{counted, duration, show_kib, show_ms};
