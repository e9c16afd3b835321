//! The results of `judge harden`, which adds test cases for an audit's *findings*: weaknesses of
//! the suite, such as a faulty copy of a solution (a *mutant*) that passes every case. These types
//! are the JSON report, so their fields must not be renamed or removed.

use schemars::JsonSchema;
use serde::Serialize;

use crate::Guess;
use crate::audit::{Finding, MutantCounts, Skipped};
use judge_exec::data::Excerpt;

/// The body of a report of kind `harden`.
#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
pub struct HardenResult {
    pub dry_run: bool,
    pub problems: Vec<ProblemHardening>,
}

/// What was added to one problem, and what it still lacks.
#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
pub struct ProblemHardening {
    pub name: String,
    /// Before any case was added.
    pub mutants: MutantCounts,
    pub inputs_tried: u64,
    pub added: Vec<Added>,
    /// How many cases of earlier runs stay.
    pub kept: usize,
    /// The paths of those that are replaced.
    pub removed: Vec<String>,
    /// Whether the problem and the settings are those of the last run, so that there was no search.
    pub is_unchanged: bool,
    /// The size of the whole suite afterwards, with its answers.
    pub case_count: usize,
    pub bytes: u64,
    /// Whether the suite was too large before, and so got only what catches a survivor.
    pub was_over_budget: bool,
    pub resisted: Vec<Resisted>,
    pub skipped: Vec<Skipped>,
    /// Present if the problem has no description, and one was guessed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub guess: Option<Guess>,
}

/// A new case.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Added {
    /// Null in a dry run.
    pub path: Option<String>,
    /// What made it, in words.
    pub origin: String,
    pub input: Excerpt,
    pub answer: Excerpt,
    /// The findings that it settles.
    pub catches: Vec<Finding>,
}

/// A finding that no input settled. Such a mutant is possibly equivalent to its original.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Resisted {
    #[serde(flatten)]
    pub finding: Finding,
    pub inputs_tried: u64,
    /// Whether an input was found for it, but could not be added.
    pub is_beyond_budget: bool,
}
