//! Checkers: what they are given, and how their verdicts are read.

pub mod protocol;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::compare::Comparer;
use crate::data::Data;
use crate::diff::{Diff, Pair};
use crate::problem::CheckerProtocol;
use crate::program::Runnable;
use crate::store::Key;
use crate::verdict::Verdict;

/// A problem's checker, ready to use.
#[derive(Debug, Clone)]
pub enum Checker {
    Builtin(Comparer),
    /// All must accept.
    Programs(Vec<Arc<Runnable>>, CheckerProtocol),
}

/// What a checker is shown.
#[derive(Debug, Clone, Copy)]
pub struct CheckRequest<'a> {
    pub input: &'a Data,
    pub output: &'a Data,
    pub answer: &'a Data,
    pub args: &'a [String],
}

/// A verdict on one output, with the reason and any partial credit.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Ruling {
    pub verdict: Verdict,
    pub message: String,
    pub credit: Option<Credit>,
}

/// A score that the checker gave.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Credit {
    Points(f64),
    /// Of the case's points.
    Fraction(f64),
}

impl Ruling {
    pub fn new(verdict: Verdict, message: impl Into<String>) -> Self {
        Self {
            verdict,
            message: message.into(),
            credit: None,
        }
    }

    /// Turns the checker's points into a share of `full`, where the case has such a scale. As with
    /// any share, less than the whole is a wrong answer.
    pub fn scale_points(&mut self, full: Option<f64>) {
        if let (Some(Credit::Points(points)), Some(full)) = (self.credit, full) {
            self.credit = Some(Credit::Fraction((points / full).clamp(0.0, 1.0)));
            // testlib prints ten decimals.
            if self.accepts() && points < full - 1e-9 {
                self.verdict = Verdict::Wa;
            }
        }
    }

    pub fn accepts(&self) -> bool {
        self.verdict == Verdict::Ac
    }
}

/// The ruling of a built-in checker.
pub fn compare(comparer: &Comparer, request: CheckRequest) -> Ruling {
    match comparer.compare(request.output, request.answer, request.args) {
        Ok(None) => Ruling::new(Verdict::Ac, ""),
        Ok(Some(message)) => Ruling::new(Verdict::Wa, message),
        Err(error) => Ruling::new(Verdict::Je, error.to_string()),
    }
}

impl Checker {
    /// Whether an output can be wrong for its spaces alone.
    pub fn minds_spacing(&self, args: &[String]) -> bool {
        matches!(self, Self::Builtin(comparer) if comparer.minds_spacing(args))
    }

    /// Where a rejected output differs. A diff is an aid, so a failure to make one is no error.
    pub fn diff(&self, answer: &Data, output: &Data, args: &[String]) -> Option<Diff> {
        self.diff_of_rows(Pair { answer, output }, args, Diff::BRIEF)
    }

    pub fn diff_of_rows(&self, texts: Pair<&Data>, args: &[String], rows: usize) -> Option<Diff> {
        match self {
            Self::Builtin(comparer) => comparer.diff(texts, args, rows).ok()?,
            Self::Programs(..) => Diff::first(texts, rows).ok()?,
        }
    }

    pub fn key(&self) -> Key {
        match self {
            Self::Builtin(comparer) => Key::new("comparer").with_settings(comparer),
            Self::Programs(programs, protocol) => {
                let key = Key::new("checker").with_settings(protocol);
                programs
                    .iter()
                    .fold(key, |key, program| key.with(program.key))
            }
        }
    }
}
