//! Checkers: what they are given, and how their verdicts are read.

#[clippy::msrv = "1.63"]
pub mod described;
pub mod protocol;
mod scores;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::compare::Comparer;
use crate::compare::objective::Objective;
use crate::diff::{Diff, Pair};
use crate::problem::{CheckerProtocol, OutputDescription, Problem};
use judge_exec::data::Data;
use judge_exec::program::Runnable;
use judge_exec::store::Key;
use judge_exec::verdict::Verdict;

/// A problem's checker, ready to use.
#[derive(Debug, Clone)]
pub enum Checker {
    Builtin(Comparer),
    /// All must accept.
    Programs(Vec<Arc<Runnable>>, CheckerProtocol),
    Described(Arc<DescribedChecker>),
}

/// A description of the output, and the checker for the outputs that meet it.
#[derive(Debug)]
pub struct DescribedChecker {
    pub description: OutputDescription,
    pub next: Checker,
    pub objective: Option<Objective>,
    pub scores: scores::ScoreCache,
    key: Key,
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
    /// This checker behind the problem's description of the output, if it has one.
    pub fn behind_description(self, problem: &Problem) -> Self {
        let Some(output) = &problem.output else {
            return self;
        };
        let input = problem.description.as_ref().map(|it| &it.text);
        let objective = problem.objective.map(|it| it.to_string());
        Self::Described(Arc::new(DescribedChecker {
            key: self.key().with_settings((input, &output.text, objective)),
            description: output.clone(),
            next: self,
            objective: problem.objective,
            scores: Default::default(),
        }))
    }

    /// Whether it only compares texts: it reads no input, and accepts each answer as an output.
    pub fn is_builtin(&self) -> bool {
        matches!(self, Self::Builtin(_))
    }

    /// Whether an output can be wrong for its spaces alone.
    pub fn minds_spacing(&self, args: &[String]) -> bool {
        match self {
            Self::Builtin(comparer) => comparer.minds_spacing(args),
            Self::Programs(..) => false,
            Self::Described(checker) => checker.next.minds_spacing(args),
        }
    }

    /// Whether it compares bytes, so that an answer file must be taken as it is.
    pub fn is_exact(&self) -> bool {
        match self {
            Self::Builtin(comparer) => comparer.is_exact(),
            Self::Programs(..) => false,
            Self::Described(checker) => checker.next.is_exact(),
        }
    }

    /// Where a rejected output differs. A diff is an aid, so a failure to make one is no error.
    pub fn diff(&self, answer: &Data, output: &Data, args: &[String]) -> Option<Diff> {
        self.diff_of_rows(Pair { answer, output }, args, Diff::BRIEF)
    }

    pub fn diff_of_rows(&self, texts: Pair<&Data>, args: &[String], rows: usize) -> Option<Diff> {
        match self {
            Self::Builtin(comparer) => comparer.diff(texts, args, rows).ok()?,
            Self::Programs(..) => Diff::first(texts, rows).ok()?,
            Self::Described(checker) => checker.next.diff_of_rows(texts, args, rows),
        }
    }

    pub fn key(&self) -> Key {
        match self {
            Self::Builtin(comparer) => Key::new("comparer").with_settings(comparer),
            Self::Described(checker) => checker.key,
            Self::Programs(programs, protocol) => {
                let key = Key::new("checker").with_settings(protocol);
                programs
                    .iter()
                    .fold(key, |key, program| key.with(program.key))
            }
        }
    }
}
