//! An input of a search, and where it came from.

use super::source::GeneratorCall;
use crate::data::Data;
use crate::input::Spec;

/// A valid input.
#[derive(Clone)]
pub struct Candidate {
    pub input: Data,
    /// Where it came from, in words.
    pub origin: String,
    pub(super) made_by: MadeBy,
}

/// How an input was made, for making a smaller one in the same way.
#[derive(Clone)]
pub(super) enum MadeBy {
    /// A command line and a seed.
    Generator(GeneratorCall, u64),
    /// A description, a seed and an index.
    Draw(Spec, u64, u64),
    Other,
}

impl Candidate {
    pub fn new(input: impl Into<Data>, origin: impl Into<String>) -> Self {
        Candidate {
            input: input.into(),
            origin: origin.into(),
            made_by: MadeBy::Other,
        }
    }

    pub fn is_from_generator(&self) -> bool {
        matches!(self.made_by, MadeBy::Generator(..))
    }
}
