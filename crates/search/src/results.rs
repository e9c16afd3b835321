//! What a search for a failing input found. These types are the JSON report of `stress` and
//! `shrink`, so fields may be added, but never renamed or removed.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use judge_exec::error::Error;
use judge_exec::verdict::Verdict;
use judge_judging::problem::Description;
use judge_judging::run::{CaseResult, Shard};
use judge_spec::{Spacing, Spec};

/// The body of a report of kind `stress`, which `judge shrink` prints too.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct StressResult {
    pub problem: String,
    pub solution: String,
    /// A fingerprint of the description and the rules that the inputs come from.
    pub suite: String,
    /// Null if the command ended before it tried anything.
    pub mode: Option<Mode>,
    pub seed: u64,
    pub shard: Option<Shard>,
    /// The inputs tried, up to the first that failed. Under `shrink`, the smaller ones tried.
    pub runs: u64,
    /// How many of those were different, if they were few and some came more than once.
    #[serde(skip)]
    pub different_runs: Option<usize>,
    /// The problem's own cases that were tried before the search.
    pub own_cases: u64,
    /// How long the search took, without building and shrinking.
    pub elapsed_ms: f64,
    /// How long all of it took, with building and shrinking.
    #[serde(default)]
    pub total_ms: f64,
    pub answers: AnswerCounts,
    /// Whether the solution is its own reference, so that no wrong answer could show.
    pub own_reference: bool,
    /// Whether `--exhaustive` tried every legal input.
    pub exhausted: bool,
    /// Whether Ctrl-C ended it.
    pub interrupted: bool,
    /// Whether it left so much undone that finding nothing means little. The errors say what.
    pub fell_short: bool,
    /// The ways in which it tested too little.
    #[serde(skip)]
    pub shortfalls: Vec<Error>,
    /// The error that ended it early, if one did. Finding nothing then means nothing.
    #[serde(skip)]
    pub error: Option<Error>,
    /// The compiler's words, if the solution does not compile.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub compile_error: Option<String>,
    /// Present if the problem has no description, and one was guessed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub guess: Option<Guess>,
    pub counterexample: Option<Counterexample>,
    /// With `--slowest`, the input that took longest without failing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub slowest: Option<ReportedInput>,
}

/// A description that was guessed from the cases and the statement.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Guess {
    pub description: String,
    /// Whether a validator program checked each input. If not, an input may be illegal.
    #[serde(rename = "vouched")]
    pub validated: bool,
    /// A command that writes the description to a file, to be corrected.
    pub save: String,
    /// The lines of the description that only the cases suggest.
    #[serde(default)]
    pub guessed: Vec<String>,
    /// Those of them that the counterexample breaks.
    #[serde(default)]
    pub broken: Vec<String>,
    /// The statement's sentences that were not understood. They may rule out a counterexample.
    #[serde(default)]
    pub unread: Vec<String>,
    /// The description without what only the cases suggest, if that differs.
    #[serde(skip)]
    pub loose: Option<Description>,
}

impl Guess {
    /// Notes which of the guessed constraints `input` breaks.
    pub fn note_broken(&mut self, input: &str) {
        let Some(loose) = &self.loose else { return };
        let is_valid = |spec: &Spec| spec.validate(input.as_bytes(), Spacing::Lenient).is_ok();
        let is_broken = |line: &&String| loose.spec.narrowed(line).is_ok_and(|it| !is_valid(&it));
        if is_valid(&loose.spec) {
            self.broken = self.guessed.iter().filter(is_broken).cloned().collect();
        }
    }
}

/// How inputs were chosen.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    #[default]
    Random,
    Exhaustive,
    Slowest,
    Shrink,
}

/// On which inputs outputs were checked. A slow reference cannot answer the large ones.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
pub struct AnswerCounts {
    pub compared: u64,
    /// The most values in an input that was compared. Each letter of a word counts as one.
    pub largest_compared: u64,
    /// Inputs that were tried only for RE, TLE and MLE.
    pub skipped: u64,
    /// The fewest values in one of those.
    pub smallest_skipped: Option<u64>,
    /// The most values in one of those.
    #[serde(default)]
    pub largest_skipped: u64,
    /// The greatest number in an input that was compared, without its sign and its decimals.
    #[serde(default)]
    pub magnitude_compared: u64,
    /// The same, in an input that was skipped.
    #[serde(default)]
    pub magnitude_skipped: u64,
    /// Whether some were skipped because the reference crashed, on inputs larger than all that it
    /// answered.
    #[serde(default)]
    pub crashed: bool,
}

impl AnswerCounts {
    /// The counts of two searches together.
    pub fn joined(self, other: Self) -> Self {
        let smallest = self
            .smallest_skipped
            .into_iter()
            .chain(other.smallest_skipped);
        Self {
            compared: self.compared.saturating_add(other.compared),
            largest_compared: self.largest_compared.max(other.largest_compared),
            skipped: self.skipped.saturating_add(other.skipped),
            smallest_skipped: smallest.min(),
            largest_skipped: self.largest_skipped.max(other.largest_skipped),
            magnitude_compared: self.magnitude_compared.max(other.magnitude_compared),
            magnitude_skipped: self.magnitude_skipped.max(other.magnitude_skipped),
            crashed: self.crashed || other.crashed,
        }
    }
}

/// An input, and what the solution did with it.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct ReportedInput {
    pub input: String,
    pub output: String,
    /// Empty if the reference gave none.
    pub answer: String,
    pub verdict: Verdict,
    /// A file with the input's exact bytes.
    pub path: String,
    /// Whether `input`, `output` or `answer` was cut at 64 KiB.
    pub truncated: bool,
    /// A command that runs the solution on this input again.
    pub replay: String,
    /// Where `--save` put it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub saved: Option<String>,
    /// The cold run, with its time, message and diff.
    pub case: CaseResult,
}

/// An input on which the solution fails.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Counterexample {
    #[serde(flatten)]
    pub shown: ReportedInput,
    /// The failing case's number in the search, from 0, over all shards.
    pub index: u64,
    /// What made the input before it was shrunk: the description, a generator, a case or a feedback.
    pub origin: String,
    pub original_bytes: u64,
    pub shrinking: Shrinking,
    /// Whether the verdict on this very input varies between runs.
    pub flaky: bool,
    /// Whether shrinking has changed the input.
    #[serde(default)]
    pub shrunk: bool,
    /// Whether this very input is one of the problem's cases or the user's file, and so is legal.
    #[serde(default)]
    pub given: bool,
    /// The problem's case or the user's file that it was shrunk from. Present if only a guessed
    /// description says that the shrunk input is legal.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub original: Option<ReportedInput>,
}

/// How shrinking ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Shrinking {
    /// Nothing smaller that was tried fails in the same way.
    Finished,
    /// Time, `--runs` or Ctrl-C ended it.
    Stopped,
    /// There is no description, generator or validator to make valid smaller inputs with.
    Impossible,
}

impl StressResult {
    /// The input that reports show: the counterexample, or else the slowest input.
    pub fn shown(&self) -> Option<&ReportedInput> {
        let found = self.counterexample.as_ref().map(|found| &found.shown);
        found.or(self.slowest.as_ref())
    }
}
