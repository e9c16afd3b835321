//! An input of a search, and where it came from.

use super::generator::Line;
use crate::data::Data;
use crate::input::Spec;

/// A valid input.
#[derive(Clone)]
pub struct Candidate {
    pub input: Data,
    /// Where it came from, in words.
    pub origin: String,
    /// The command line and the seed, if a generator printed it.
    pub(super) printed_by: Option<(Line, u64)>,
    /// The description, the seed and the case, if it was drawn.
    pub(super) drawn_from: Option<(Spec, u64, u64)>,
}

impl Candidate {
    pub fn new(input: impl Into<Data>, origin: impl Into<String>) -> Self {
        Candidate {
            input: input.into(),
            origin: origin.into(),
            printed_by: None,
            drawn_from: None,
        }
    }

    pub fn is_printed(&self) -> bool {
        self.printed_by.is_some()
    }
}

/// What there is for a case number.
pub enum NextInput {
    Input(Candidate),
    /// No valid input came of this number.
    Nothing,
    /// There is none for this number or any higher one.
    End,
}
