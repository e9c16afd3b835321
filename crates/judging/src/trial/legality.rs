//! Two settings of `judge.toml` for rules that the description of the input cannot express.
//! `complete` is a program that turns a randomly generated input into a legal one. `skip-answer` is
//! a line that the reference solution prints to say that its input is illegal.

use std::io::BufRead;
use std::sync::Arc;

use super::programs::required;
use super::{Harness, Trial};
use crate::problem::Problem;
use judge_exec::data::Data;
use judge_exec::error::{Context, Error, Result};
use judge_exec::process::Budget;
use judge_exec::program::{BuildError, Runnable};

impl Harness<'_> {
    /// An error for each validator whose toolchain is missing.
    pub fn skipped_validators(&self) -> Vec<Error> {
        let validators = self.problem.validators.iter().zip(&self.validators);
        let skipped = validators.filter(|(_, built)| built.is_none());
        let error = |name| Error::new(format!("no input was checked by the validator {name}"));
        skipped.map(|(it, _)| error(it.program.name())).collect()
    }

    /// The problem's `complete` program, if it has one.
    pub fn completer(&self) -> Result<Option<Arc<Runnable>>> {
        match (&self.problem.complete, &self.completer) {
            (Some(program), Some(built)) => required("program", program, built.clone()).map(Some),
            _ => Ok(None),
        }
    }

    /// Whether this machine lacks the toolchain of the `complete` program.
    pub fn lacks_completer(&self) -> bool {
        matches!(self.completer, Some(Err(BuildError::NoToolchain(_))))
    }

    /// What the `complete` program makes of the input, or the input itself if there is no such
    /// program. The result has yet to be validated. The inner error is the program's refusal.
    pub fn complete(&self, trial: Trial) -> Result<Result<Data, Error>> {
        let Some(program) = self.completer()? else {
            return Ok(Ok(trial.input.clone()));
        };
        let budget = Budget::roomy(self.helper_time(trial.limits));
        let run = self.run_helper(&mut self.engine.lease()?, &program, &[], budget, trial)?;
        let who = format!("the `complete` program {}", program.name);
        // Exceeding a limit is a fault of the program. Any other failure only refuses this input.
        if run.outcome.breach.is_some() {
            return Err(run.error(who));
        }
        if !run.outcome.succeeded() {
            return Ok(Err(run.error(who)));
        }
        if run.stdout.is_empty() && !trial.input.is_empty() {
            return Ok(Err(Error::new(format!("{who} printed nothing"))));
        }
        // Normalise the encoding and the line ends.
        let completed = run.stdout.mended();
        completed.context("cannot read a completed input").map(Ok)
    }
}

impl Problem {
    /// Whether `answer` marks its input as illegal. One line is enough, since an input may hold
    /// several tests.
    pub fn skips(&self, answer: &Data) -> bool {
        let (Some(marker), Ok(reader)) = (&self.skip_answer, answer.reader()) else {
            return false;
        };
        reader.split(b'\n').map_while(Result::ok).any(|line| {
            let pieces = line.split(u8::is_ascii_whitespace);
            let tokens = pieces.filter(|piece| !piece.is_empty());
            tokens.eq(marker.split_ascii_whitespace().map(str::as_bytes))
        })
    }

    /// Why `answer` makes its input illegal, if it does.
    pub fn objection_to_answer(&self, answer: &Data) -> Option<Error> {
        let marker = self.skip_answer.as_ref()?;
        let message = || format!("its answer is `{marker}`, which `skip-answer` rules out");
        self.skips(answer).then(|| Error::new(message()))
    }
}
