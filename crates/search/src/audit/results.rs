//! What `judge audit` found about a test suite. These types are the JSON report, so no field may be
//! renamed. A *mutant* is a right solution with a small fault put in, for the suite to catch.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;

use super::Finding;

/// The body of a report of kind `audit`.
#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
pub struct AuditResult {
    pub problems: Vec<ProblemAudit>,
    /// The percentage that `--min-score` asks of each problem.
    pub min_score: Option<f64>,
    /// Whether `--strict` makes every finding that is not waived a failure.
    pub strict: bool,
}

/// One problem's audit. A part that was not asked for, or does not apply, is null.
#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
pub struct ProblemAudit {
    pub name: String,
    /// A fingerprint of the cases' names, inputs and answers.
    pub suite: String,
    pub case_count: usize,
    /// The percentage of the counted mutants that the suite catches.
    pub score: Option<f64>,
    pub mutants: Option<Mutants>,
    pub bounds: Option<Bounds>,
    pub catches: Option<Catches>,
    /// How many altered outputs the checker was shown.
    pub checker_probes: Option<usize>,
    /// How many altered inputs the validators were shown.
    pub validator_probes: Option<usize>,
    pub time: Option<Timing>,
    pub findings: Vec<Finding>,
    /// What `judge harden` would add cases for. These are advice, which `--strict` ignores.
    pub gaps: Vec<Finding>,
    pub skipped: Vec<Skipped>,
    /// The submissions among `skipped` that do not build, or fail though they should pass.
    #[serde(skip)]
    pub unjudged: Vec<judge_exec::error::Error>,
}

/// The mutants of a problem, in all and by source file.
#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
pub struct Mutants {
    #[serde(flatten)]
    pub total: MutantCounts,
    pub sources: Vec<SourceCounts>,
}

/// The mutants of one source file.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct SourceCounts {
    pub path: String,
    #[serde(flatten)]
    pub counts: MutantCounts,
}

/// Mutants by what became of them. Only `caught` and `survived` count towards the score.
#[derive(Debug, Clone, Copy, Default, Serialize, JsonSchema)]
pub struct MutantCounts {
    pub caught: usize,
    /// Of those caught, the ones stopped for running far longer than their original.
    pub cut_short: usize,
    pub survived: usize,
    /// The compiler refused them.
    pub unbuilt: usize,
    /// They built to the same binary as their original, or as another mutant.
    pub same_binary: usize,
    pub waived: usize,
    /// The budget ran out before them.
    pub untried: usize,
}

/// How many bounds of the input some case reaches.
#[derive(Debug, Clone, Copy, Serialize, JsonSchema)]
pub struct Bounds {
    pub reached: usize,
    pub total: usize,
}

/// Which cases catch which wrong submissions.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Catches {
    pub submissions: Vec<Caught>,
    /// The fewest cases that catch every submission that is caught at all.
    pub smallest_set: Vec<Arc<str>>,
}

/// A wrong submission, and the cases that it fails.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Caught {
    pub path: String,
    pub cases: Vec<Arc<str>>,
    /// False if its failures were so slow that it was not run on every case.
    pub complete: bool,
}

/// The time limit, beside the times of the submissions.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Timing {
    pub limit_ms: f64,
    pub slowest_accepted: TimedRun,
    pub fastest_too_slow: Option<TimedRun>,
    /// The range of limits that leaves a margin on both sides. It is empty if `from` exceeds `to`.
    pub from_ms: f64,
    pub to_ms: Option<f64>,
    pub suggested_ms: f64,
}

/// A submission's CPU time on its slowest case, less any multiplier.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct TimedRun {
    pub path: String,
    pub case: Arc<str>,
    pub cpu_ms: f64,
    /// Whether it was stopped, so that it needs at least this long.
    pub stopped: bool,
}

/// Something that the audit left out.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Skipped {
    pub name: String,
    pub reason: String,
}

impl Skipped {
    pub(super) fn new(name: impl Into<String>, reason: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            reason: reason.into(),
        }
    }
}

impl MutantCounts {
    pub fn counted(&self) -> usize {
        self.caught + self.survived
    }

    pub fn score(&self) -> Option<f64> {
        (self.counted() > 0).then(|| 100.0 * self.caught as f64 / self.counted() as f64)
    }
}

impl ProblemAudit {
    /// The findings that are not waived.
    pub fn open_findings(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|it| it.waived.is_none())
    }
}

impl AuditResult {
    pub fn is_below_min_score(&self, problem: &ProblemAudit) -> bool {
        (problem.score.zip(self.min_score)).is_some_and(|(score, least)| score < least)
    }

    pub fn passes(&self) -> bool {
        !self.problems.iter().any(|problem| {
            self.is_below_min_score(problem)
                || (self.strict && problem.open_findings().next().is_some())
        })
    }
}
