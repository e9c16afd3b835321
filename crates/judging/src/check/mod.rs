//! A checker decides whether an output is right. It is a built-in comparison or a program of the
//! problem's. If the problem has a *description* of the output's format and constraints, the output
//! must meet that first. The module `trial` runs the programs.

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
    /// Checker programs, all of which must accept the output.
    Programs(Vec<Arc<Runnable>>, CheckerProtocol),
    Described(Arc<DescribedChecker>),
}

/// A description of the output, and the checker for the outputs that meet it.
#[derive(Debug)]
pub struct DescribedChecker {
    pub description: OutputDescription,
    pub next: Checker,
    /// How the scores of the output and the answer are compared, if `next` is a scoring program.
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

    /// Turns the checker's points into a fraction of `full`, where the case states its full points.
    /// Less than the full points is a wrong answer.
    pub fn scale_points(&mut self, full: Option<f64>) {
        if let (Some(Credit::Points(points)), Some(full)) = (self.credit, full) {
            self.credit = Some(Credit::Fraction((points / full).clamp(0.0, 1.0)));
            // testlib prints ten decimals, so a smaller shortfall is only rounding.
            if self.accepts() && points < full - 1e-9 {
                self.verdict = Verdict::Wa;
            }
        }
    }

    pub fn accepts(&self) -> bool {
        self.verdict == Verdict::Ac
    }
}

impl Checker {
    /// Puts the problem's description of the output, if it has one, in front of this checker.
    pub fn behind_description(self, problem: &Problem) -> Self {
        let Some(output) = &problem.output else {
            return self;
        };
        let input = &output.input_text;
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

    /// The built-in comparison that gives the final ruling. `None` if there is no such comparison.
    pub(crate) fn comparer(&self) -> Option<&Comparer> {
        match self {
            Self::Builtin(comparer) => Some(comparer),
            Self::Programs(..) => None,
            Self::Described(checker) => checker.next.comparer(),
        }
    }

    /// Whether an output can be wrong for its spaces alone.
    pub(crate) fn minds_spacing(&self, args: &[String]) -> bool {
        self.comparer().is_some_and(|it| it.minds_spacing(args))
    }

    /// Where a rejected output differs. A diff is an aid, so a failure to make one is no error.
    pub fn diff(&self, answer: &Data, output: &Data, args: &[String]) -> Option<Diff> {
        self.diff_of_rows(Pair { answer, output }, args, Diff::BRIEF)
    }

    pub fn diff_of_rows(&self, texts: Pair<&Data>, args: &[String], rows: usize) -> Option<Diff> {
        match self.comparer() {
            Some(comparer) => comparer.diff(texts, args, rows).ok()?,
            None => Diff::first(texts, rows).ok()?,
        }
    }

    /// A cache key that changes whenever the checker's rulings may.
    pub fn key(&self) -> Key {
        match self {
            Self::Builtin(comparer) => Key::new("comparer").with(&comparer.name),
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
