//! An input that a search for failures tries, and where it came from. Inputs are made by *sources*,
//! which draw them from the description, run a generator, or mutate earlier ones.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use judge_exec::data::Data;
use judge_exec::error::{Context, Result};
use judge_exec::program::Runnable;
use judge_judging::problem::CaseOptions;
use judge_judging::suite::ReadyCase;
use judge_spec::{Spec, Strategy};

/// An input to test. A source makes only valid ones, unless it may skip the validators.
#[derive(Clone)]
pub struct Candidate {
    pub input: Data,
    /// Where it came from, in words.
    pub origin: String,
    /// Whether to run the instrumented builds on it too, which report the branches that it takes.
    pub(crate) traced: bool,
    /// If this is a smaller form of a full-size draw, that draw's number. The time that such a
    /// preview takes tells which full-size draws to try first.
    pub(crate) preview_of: Option<u64>,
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
    /// A change to an input of the corpus, the inputs kept to be mutated. The fields index the
    /// corpus's table for one feedback, and the parent's slot in it.
    Mutation {
        feedback: usize,
        slot: usize,
    },
    Other,
}

/// A command line of a generator, with `{seed}` still in it.
#[derive(Clone)]
pub struct GeneratorCall {
    pub program: Arc<Runnable>,
    pub args: Vec<String>,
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

    /// A case of the suite, with its answer file if that is to be used.
    pub(crate) fn of_case(case: &ReadyCase, answer: Option<PathBuf>) -> Self {
        let options = case.options.clone();
        let origin = format!("the problem's case {}", case.name);
        Candidate {
            made_by: MadeBy::Suite { options, answer },
            ..Candidate::new(case.input.clone(), origin)
        }
    }

    pub(crate) fn is_own_case(&self) -> bool {
        matches!(self.made_by, MadeBy::Suite { .. })
    }

    pub(crate) fn is_from_generator(&self) -> bool {
        matches!(self.made_by, MadeBy::Generator(..))
    }

    /// The strategy that drew it, if it was drawn.
    pub(crate) fn strategy(&self) -> Option<Strategy> {
        match self.made_by {
            MadeBy::Draw(_, _, strategy) => Some(strategy),
            _ => None,
        }
    }

    pub(crate) fn answer_file(&self) -> Option<&Path> {
        match &self.made_by {
            MadeBy::Suite { answer, .. } => answer.as_deref(),
            _ => None,
        }
    }
}

/// All bytes of an input.
pub fn read(input: &Data) -> Result<Vec<u8>> {
    input.to_vec().context("cannot read an input")
}

pub fn digest(input: &Data) -> Result<blake3::Hash> {
    input.digest().context("cannot read an input")
}
