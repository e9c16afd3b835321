//! Checks an output against the problem's *output description*, which gives its format and
//! constraints, and then with the problem's checker, if it has one. That may be a *scoring
//! program*: it reads a parsed output as JSON and prints its value, to be compared with the
//! answer's value.

use super::{Harness, Trial};
use crate::check::described::{self, Rejection, Scored, Solutions, Texts};
use crate::check::{Checker, DescribedChecker, Ruling};
use crate::problem::CheckerProtocol;
use judge_exec::data::Data;
use judge_exec::error::{Context, Result};
use judge_exec::process::Start;
use judge_exec::program::Runnable;
use judge_exec::store::Key;
use judge_exec::verdict::Verdict;

/// The most that a scoring program may print: a long number for each of a million tests.
const MAX_PRINTED: u64 = 32 << 20;

impl Harness<'_> {
    pub(super) fn check_described(
        &self,
        checker: &DescribedChecker,
        trial: Trial,
        output: &Data,
        answer: &Data,
    ) -> Result<Ruling> {
        let read = |text: &Data| text.to_vec().context("cannot read a text to check");
        let texts = Texts {
            input: &read(trial.input)?,
            output: &read(output)?,
            answer: &read(answer)?,
        };
        let model = &checker.description.model;
        let verdict = match &checker.next {
            Checker::Programs(programs, _) if programs.is_empty() => {
                described::check_alone(model, texts)
            }
            next => match (Solutions::read(model, texts), next) {
                (Err(rejection), _) => Err(rejection),
                (Ok(solutions), Checker::Programs(programs, CheckerProtocol::Score)) => {
                    self.check_scores(checker, &programs[0], &solutions, trial)?
                }
                (Ok(_), _) => return self.check_by(next, trial, output, answer),
            },
        };
        Ok(match verdict {
            Ok(()) => Ruling::new(Verdict::Ac, ""),
            Err(Rejection::Wrong(why)) => Ruling::new(Verdict::Wa, why.trim_end()),
            Err(Rejection::Fault(why)) => Ruling::new(Verdict::Je, why.trim_end()),
        })
    }

    /// Compares the values that `program` gives to the output and the answer. The outer error is a
    /// failure of `judge` itself, and the inner one is the verdict.
    fn check_scores(
        &self,
        checker: &DescribedChecker,
        program: &Runnable,
        solutions: &Solutions,
        trial: Trial,
    ) -> Result<Result<(), Rejection>> {
        // The callback can return only a rejection, so an error of the harness is set aside here.
        let mut failure = Ok(());
        let verdict = solutions.check_scores(checker.objective, &mut |json| {
            let key = Key::new("score")
                .with(&json)
                .with_settings(&trial.options.checker_args);
            let run = || self.score(program, trial.on(&json.into_bytes().into()));
            checker.scores.get_or_run(key, run).unwrap_or_else(|error| {
                failure = Err(error);
                Err(Rejection::Fault(String::new()))
            })
        });
        failure.map(|()| verdict)
    }

    /// Runs the scoring program on the trial's input. It is not timed, so it always starts warm,
    /// from an already loaded copy. If it fails in a trial that asks for cold starts, it is rerun
    /// afresh.
    fn score(&self, program: &Runnable, trial: Trial) -> Result<Scored> {
        let mut budget = self.checker_budget(trial);
        budget.output = MAX_PRINTED;
        let args = &trial.options.checker_args;
        let run = |start| {
            let trial = Trial { start, ..trial };
            self.run_helper(&mut self.engine.lease()?, program, args, budget, trial)
        };
        let mut ran = run(Start::Warm)?;
        let is_final = ran.outcome.succeeded() || ran.outcome.breach.is_some();
        if !is_final && trial.start == Start::Cold && ran.outcome.start == Start::Warm {
            ran = run(Start::Cold)?;
        }
        let stdout = ran.stdout.to_vec();
        let stdout = stdout.context("cannot read the checker's output")?;
        Ok(described::scored(
            ran.outcome.exit_code(),
            &ran.outcome.describe(),
            String::from_utf8_lossy(&stdout).into_owned(),
            &crate::check::protocol::complaint(&ran),
        ))
    }
}
