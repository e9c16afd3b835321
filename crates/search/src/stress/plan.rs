//! What `stress` and `shrink` are asked to do.

use std::sync::Arc;
use std::time::Duration;

use crate::feedback::FEEDBACKS;
use crate::source::source_names;
use crate::{Generator, Guess, Guidance, Mode, ShrinkLimits};
use judge_exec::program::{Program, Runnable};
use judge_judging::problem::{CaseOptions, Description};
use judge_judging::run::Shard;
use judge_judging::trial::Harness;

/// A solution whose failures are sought, and what to do with one.
pub struct Stress<'a> {
    pub harness: &'a Harness<'a>,
    /// What the programs are given with each new input.
    pub options: Arc<CaseOptions>,
    /// The solution's source, and its build.
    pub program: &'a Program,
    pub solution: &'a Runnable,
    pub shrinking: ShrinkLimits<'a>,
    /// Whether the input that is reported goes into the suite.
    pub save: bool,
    /// Whether the problem's description is a guess.
    pub has_guess: bool,
    /// Whether a crash in C or C++ is run again under the sanitizers, to find its line.
    pub locates_crash: bool,
    /// Shows progress, in one or more lines.
    pub status: &'a (dyn Fn(&str) + Sync),
    /// Gives the command that runs the solution on the input at a path.
    pub replay: &'a (dyn Fn(&str) -> String + Sync),
}

/// How `stress` searches. With neither `runs` nor `budget`, it goes on until it finds a failure.
#[derive(Clone, Copy, Default)]
pub struct StressPlan<'a> {
    pub mode: Mode,
    pub seed: u64,
    pub shard: Option<Shard>,
    pub runs: Option<u64>,
    /// It starts once the problem's own cases have been tried.
    pub budget: Option<Duration>,
    pub guidance: Guidance,
    /// Takes the place of the problem's description and rules.
    pub generator: Option<&'a Generator>,
    /// Present if the problem's description was guessed.
    pub guess: Option<&'a Guess>,
    /// Takes the place of the problem's description.
    pub description: Option<&'a Description>,
    /// The [parts](Self::parts) that are turned off, to measure what they are worth.
    pub without: &'a [String],
}

impl StressPlan<'_> {
    /// The names of all sources, feedbacks and shortcuts.
    pub fn parts() -> Vec<String> {
        let feedbacks = FEEDBACKS.iter().map(|it| it.name.to_owned());
        let shortcuts = ["trust", "quickest-reference"].map(String::from);
        source_names().chain(feedbacks).chain(shortcuts).collect()
    }

    pub(super) fn uses(&self, part: &str) -> bool {
        !self.without.iter().any(|name| name == part)
    }
}
