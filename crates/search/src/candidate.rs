//! An input of a search, and where it came from.

use std::path::PathBuf;
use std::sync::Arc;

use super::source::GeneratorCall;
use judge_exec::data::Data;
use judge_judging::problem::CaseOptions;
use judge_judging::suite::ReadyCase;
use judge_spec::{Spec, Strategy};

/// A valid input.
#[derive(Clone)]
pub struct Candidate {
    pub input: Data,
    /// Where it came from, in words.
    pub origin: String,
    /// Whether its source wants feedback from the instrumented builds.
    pub traced: bool,
    /// The turn of the draw of full size, if this is a smaller form of one.
    pub preview_of: Option<u64>,
    pub(super) made_by: MadeBy,
}

/// How an input was made.
#[derive(Clone)]
pub(super) enum MadeBy {
    /// It is a case of the problem. Only the description has checked it so far.
    Suite {
        options: Arc<CaseOptions>,
        answer: Option<PathBuf>,
    },
    /// A command line and a seed.
    Generator(GeneratorCall, u64),
    /// A description, a seed and a strategy.
    Draw(Spec, u64, Strategy),
    /// Its parent's place in the corpus.
    Mutation {
        feedback: usize,
        slot: usize,
    },
    Other,
}

impl Candidate {
    pub fn new(input: impl Into<Data>, origin: impl Into<String>) -> Self {
        Candidate {
            input: input.into(),
            origin: origin.into(),
            traced: false,
            preview_of: None,
            made_by: MadeBy::Other,
        }
    }

    /// A case of the suite, whose answer is for the caller to supply.
    pub fn of_case(case: &ReadyCase) -> Self {
        let made_by = MadeBy::Suite {
            options: case.options.clone(),
            answer: None,
        };
        Candidate {
            made_by,
            ..Candidate::new(
                case.input.clone(),
                format!("the problem's case {}", case.name),
            )
        }
    }

    pub fn is_from_generator(&self) -> bool {
        matches!(self.made_by, MadeBy::Generator(..))
    }
}
