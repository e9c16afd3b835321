//! What judging found. These types are the JSON report of `judge run`, so fields may be added, but
//! never renamed or removed. A *shard* is the part of the work that `--shard` selects.

use std::path::PathBuf;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::shard::Shard;
use crate::check::Credit;
use crate::diff::Diff;
use crate::problem::Group;
use judge_exec::data::Excerpt;
use judge_exec::verdict::{Expectation, Verdict};

/// The body of a report of kind `run`.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct RunResult {
    pub problems: Vec<ProblemResult>,
    /// With `--shard`, the part that this is. Its verdicts are those of its own cases alone.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<Shard>,
    /// With `--baseline`, what changed since that report.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub baseline: Option<Vec<Change>>,
    /// With `--update`, the answers that were written.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub updates: Option<Vec<AnswerUpdate>>,
    /// Whether the text report shows what was printed on the cases that pass.
    #[serde(skip)]
    pub shows_output: bool,
}

/// An answer file that `--update` wrote.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct AnswerUpdate {
    pub path: String,
    /// Whether the case had no answer file before.
    pub is_new: bool,
    /// Its `answer` is the old text, and its `output` the new one. Null for a new, empty file.
    pub diff: Option<Diff>,
}

/// The results of one problem's submissions.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct ProblemResult {
    pub name: String,
    /// A fingerprint of the cases' names, inputs and answers.
    pub suite: String,
    #[serde(default)]
    pub case_count: usize,
    #[serde(default)]
    pub time_limit_ms: f64,
    #[serde(default)]
    pub memory_limit_kib: u64,
    pub submissions: Vec<SubmissionResult>,
    /// The cases that were drawn or belong to a group, in suite order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub case_notes: Vec<CaseNote>,
    /// In a shard's report, what `judge merge` needs to reach verdicts and scores.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<serde_json::Value>")]
    pub terms: Option<MergeInfo>,
}

/// Where a case comes from, and where it counts.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct CaseNote {
    pub name: Arc<str>,
    /// The strategy and the size that drew it, such as `circle, max`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub drawn_by: Option<String>,
    /// The groups that have it as a member.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub groups: Vec<String>,
}

/// One submission's verdict, score and cases.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct SubmissionResult {
    pub path: String,
    /// Where its source lies on this machine.
    #[serde(skip)]
    pub source: Option<PathBuf>,
    pub status: Status,
    /// That of the first failing case. Null unless the status is `judged`.
    pub verdict: Option<Verdict>,
    /// The expectation, in words.
    #[serde(default)]
    pub expected: String,
    pub as_expected: bool,
    /// Why it was skipped or is not as expected; for CE, the compiler's words.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub message: String,
    /// The limit that it ran under, after multipliers.
    #[serde(default)]
    pub time_limit_ms: f64,
    /// Only in a problem that has scores, as are `max_score` and `groups`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub score: Option<f64>,
    /// The best score, where it is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_score: Option<f64>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub groups: Vec<GroupResult>,
    /// In suite order. Without `--all`, only those that the result depends on.
    pub cases: Vec<CaseResult>,
}

/// A submission's score in one group.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct GroupResult {
    pub name: String,
    pub score: f64,
    pub max_score: Option<f64>,
}

/// Whether a submission has a verdict.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    #[default]
    Judged,
    /// Its toolchain is missing.
    Skipped,
    /// An error of the problem or the harness left it without a verdict.
    Error,
}

/// One submission's result on one case.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct CaseResult {
    pub name: Arc<str>,
    pub verdict: Verdict,
    pub cpu_ms: f64,
    pub wall_ms: f64,
    pub memory_kib: u64,
    #[serde(default)]
    pub message: String,
    /// The score that the checker gave, if it gave one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub credit: Option<Credit>,
    /// Whether the case has no answer, so that AC means only that the run ended within its limits.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub unchecked: bool,
    /// Whether the result comes from an earlier run.
    #[serde(default)]
    pub stored: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub evidence: Option<Box<Evidence>>,
}

/// What a person needs to understand a case. Failing cases have it; others only on request.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Evidence {
    pub input: Excerpt,
    pub output: Excerpt,
    pub answer: Excerpt,
    /// Its end, rather than its start.
    pub stderr: Excerpt,
    /// The end of an interactive dialogue: `<` marks the interactor's lines, `>` the solution's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub transcript: Option<Excerpt>,
    /// For a wrong answer, where it first differs.
    #[serde(default)]
    pub diff: Option<Diff>,
    /// For a wrong answer under a built-in checker, another one that would accept it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub accepted_by: Option<String>,
    /// For a wrong answer to an input of many tests, the first test that is wrong, if that is certain.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub test: Option<FailedTest>,
    /// The SVG of the problem's visualizer, if a page was asked for.
    #[serde(skip)]
    pub picture: Option<Arc<str>>,
    /// A command that runs this case again.
    pub replay: String,
}

/// One of the tests that an input holds.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct FailedTest {
    /// Counted from 1.
    pub number: usize,
    /// How many tests the input holds.
    pub count: usize,
    /// The line of the input on which it starts, from 1.
    pub line: usize,
    /// Its own lines.
    pub input: Excerpt,
}

impl FailedTest {
    /// What reports call it.
    pub fn title(&self) -> String {
        format!(
            "test {} of {}, from line {} of the input",
            self.number, self.count, self.line
        )
    }
}

/// How one submission differs from the baseline.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Change {
    pub kind: ChangeKind,
    pub problem: String,
    pub path: String,
    /// The case that shows it, if one does.
    pub case: Option<String>,
    /// A verdict or a time. Null if the baseline did not judge this submission.
    pub before: Option<String>,
    pub after: String,
}

/// In which way a submission differs from the baseline.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ChangeKind {
    NewlyFailing,
    Slower,
    NewlyPassing,
}

/// All that it takes to get from cases' results to verdicts and scores. A shard's report carries
/// it, so that merging needs neither the problem nor a toolchain.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct MergeInfo {
    /// In suite order.
    pub cases: Vec<Arc<str>>,
    /// One for each submission.
    pub expectations: Vec<Expectation>,
    pub scoring: Option<Group>,
    /// Whether every case was to be run.
    pub all: bool,
    /// The limits, the named files and the checker's name, which all shards must agree on.
    pub conditions: String,
}
