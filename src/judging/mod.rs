//! Submissions × cases on rayon, told as a stream of events.

mod results;

pub use results::*;
