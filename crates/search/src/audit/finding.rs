//! A *finding* is one weakness that `judge audit` reports, such as a bound that no case reaches or
//! a *mutant* (an accepted solution with a small fault put in) that passes every case. The user can
//! accept a finding by listing its id in `judge.toml`, which is called a *waiver*.

use schemars::JsonSchema;
use serde::Serialize;

use super::mutation::{Change, LineDiff};
use judge_exec::data::{Data, Excerpt};
use judge_judging::suite::ReadyCase;

/// How much a finding quotes of an input or output that was damaged to test a validator or checker.
const EXAMPLE_BYTES: usize = 200;

/// The parts of an audit.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Part {
    /// Small faults put into the accepted solutions
    Mutants,
    /// Bounds, duplicates, and answers that never vary
    Inputs,
    /// Which case catches which wrong submission
    Submissions,
    /// Damaged texts for the checker and the validators
    Checker,
    /// The time limit, and programs that are not deterministic
    Time,
}

impl Part {
    pub const ALL: [Self; 5] = [
        Self::Mutants,
        Self::Inputs,
        Self::Submissions,
        Self::Checker,
        Self::Time,
    ];
}

/// The kinds of weakness that an audit looks for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum FindingKind {
    Mutant,
    Bound,
    Duplicate,
    SameAnswer,
    Uncovered,
    Family,
    Uncaught,
    LoneCatch,
    CheckerAccepts,
    CheckerRejects,
    CheckerCrashes,
    CheckerHangs,
    ValidatorAccepts,
    ValidatorCrashes,
    ValidatorHangs,
    TimeLimit,
    Nondeterministic,
}

impl FindingKind {
    /// The id of the finding of this kind about `subject`, such as `same-answer:all`.
    pub fn id(self, subject: &str) -> String {
        let name = serde_json::to_value(self).unwrap_or_default();
        format!("{}:{subject}", name.as_str().unwrap_or_default())
    }

    /// Lower for a worse finding. A wrong verdict is worst, and then what makes one likely.
    pub fn rank(self) -> u8 {
        match self {
            Self::Uncaught => 0,
            Self::CheckerAccepts | Self::CheckerRejects | Self::Nondeterministic => 1,
            Self::CheckerCrashes | Self::CheckerHangs | Self::TimeLimit | Self::SameAnswer => 2,
            Self::Bound => 3,
            Self::Mutant => 4,
            Self::ValidatorAccepts | Self::ValidatorCrashes | Self::ValidatorHangs => 5,
            Self::LoneCatch | Self::Duplicate => 6,
            Self::Uncovered | Self::Family => 7,
        }
    }

    fn part(self) -> Part {
        match self {
            Self::Mutant => Part::Mutants,
            Self::Bound | Self::Duplicate | Self::SameAnswer | Self::Uncovered | Self::Family => {
                Part::Inputs
            }
            Self::Uncaught | Self::LoneCatch => Part::Submissions,
            Self::CheckerAccepts
            | Self::CheckerRejects
            | Self::CheckerCrashes
            | Self::CheckerHangs
            | Self::ValidatorAccepts
            | Self::ValidatorCrashes
            | Self::ValidatorHangs => Part::Checker,
            Self::TimeLimit | Self::Nondeterministic => Part::Time,
        }
    }

    fn advice(self) -> &'static str {
        match self {
            Self::Mutant => "run `judge harden`, and waive those that cannot change an output",
            Self::Bound => "run `judge harden`, or add a rule whose `where` asks for the bound",
            Self::Duplicate => "remove the copies, or give their generator `{seed}`",
            Self::SameAnswer => "add a case with another answer: printing a constant passes these",
            Self::Uncovered => "run `judge harden`",
            Self::Family => "run `judge harden`, or add a rule with this `strategy`",
            Self::Uncaught => "run `judge harden`, or declare it AC if it is right",
            Self::LoneCatch => "add a second case, since a close variant of the fault may pass",
            Self::CheckerAccepts => "unless that output is right too, make the checker reject it",
            Self::CheckerRejects => "make the checker read tokens, whatever the spacing",
            Self::CheckerCrashes => "check each value's range before use, and answer WA",
            Self::CheckerHangs => "bound each loop by the input, and stop at the output's end",
            Self::ValidatorAccepts => "unless that input is legal too, make a validator reject it",
            Self::ValidatorCrashes => "check each value's range before use",
            Self::ValidatorHangs => "check each count before looping, and stop at the input's end",
            Self::TimeLimit => {
                "change the limit, or add cases that set the solutions further apart"
            }
            Self::Nondeterministic => "take all randomness from the arguments or a fixed seed",
        }
    }
}

/// One weakness of a suite, a checker, a validator or a limit.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Finding {
    /// What a waiver names. It stays the same from run to run.
    pub id: String,
    pub kind: FindingKind,
    pub part: Part,
    pub message: String,
    /// What to do about it.
    pub advice: &'static str,
    pub file: Option<String>,
    pub line: Option<usize>,
    /// For a mutant: its kind of fault, and its line before and after.
    pub change: Option<Change>,
    pub diff: Option<LineDiff>,
    /// An example, or a program's message.
    pub detail: Option<String>,
    /// The reason that its waiver gives.
    pub waived: Option<String>,
}

impl Finding {
    pub(super) fn new(kind: FindingKind, subject: &str, message: String) -> Self {
        Self {
            id: kind.id(subject),
            kind,
            part: kind.part(),
            message,
            advice: kind.advice(),
            file: None,
            line: None,
            change: None,
            diff: None,
            detail: None,
            waived: None,
        }
    }

    /// Adds as its detail `text`, a damaged input or output of `case`, and the `message` that the
    /// validator or the checker gave for it.
    pub(super) fn with_example(mut self, case: &ReadyCase, text: &Data, message: &str) -> Self {
        let example = Excerpt::head(text, EXAMPLE_BYTES);
        let cut = if example.truncated { "…" } else { "" };
        let detail = format!("case {}: {:?}{cut}\n{message}", case.name, example.text);
        self.detail = Some(detail.trim_end().to_owned());
        self
    }
}
