//! Runs two solutions on every case of a suite and compares their outputs, for `judge diff`.
//!
//! In a [`Pair`], `answer` is the first solution and `output` the second. Neither is trusted.

use rayon::prelude::*;

use super::{Comparison, Difference, disagreement};
use crate::diff::Pair;
use crate::problem::{Problem, Submission};
use crate::suite::{Preparation, ReadyCase, Suite};
use crate::trial::{Attempt, Engine, Event, Harness, Needs, is_blank};
use judge_exec::data::Excerpt;
use judge_exec::error::{Error, Result};
use judge_exec::program::Runnable;
use judge_exec::verdict::Verdict;

/// How much of a case's input a difference shows.
const INPUT_BYTES: usize = 16 << 10;
/// How many cases are compared together, which bounds the results that are held in memory.
const BATCH: usize = 64;

/// How two solutions did on one case.
struct Compared {
    difference: Option<Difference>,
    /// Whether a busy machine may be to blame for the difference.
    is_doubtful: bool,
    /// Whether neither printed anything.
    is_silent: bool,
}

impl Comparison {
    pub fn of_solutions(
        &mut self,
        engine: &Engine,
        problem: &Problem,
        solutions: Pair<Submission>,
    ) -> Result<()> {
        if problem.cases.is_empty() {
            let help = "name a folder of NAME.in files with --cases; for two files, add --outputs";
            return Err(Error::new("nothing to compare: there are no cases").help(help));
        }
        let mut needs = Needs::ALL;
        let mut preparation = Preparation::FOR_JUDGING;
        if !compares_verdicts(problem) {
            needs.reference = false;
            preparation = Preparation::INPUTS_ONLY;
        }
        let programs = [&solutions.answer.program, &solutions.output.program];
        let (harness, builds) = Harness::new(engine, problem, needs, &programs)?;
        let builds = Pair {
            answer: &builds[0],
            output: &builds[1],
        };
        let solutions = solutions.zip(builds).try_map(|(solution, built)| {
            (built.as_deref()).map_err(|error| error.clone().into_error(&solution.name))
        })?;
        let suite = Suite::prepare(&harness, preparation)?;
        engine.stage(&problem.name, "comparing", suite.cases.len());
        let mut is_silent = !compares_verdicts(problem);
        for batch in suite.cases.chunks(BATCH) {
            let compare = |case: &ReadyCase| {
                let compared = self.on_case(&harness, solutions, case);
                compared.map_err(|error| error.during(format!("case {}", case.name)))
            };
            let mut results: Vec<_> = batch.par_iter().map(compare).collect();
            for (case, result) in batch.iter().zip(&mut results) {
                // The machine is idle now, so this time a timeout is the solution's own.
                if result.as_ref().is_ok_and(|it| it.is_doubtful) {
                    tracing::info!("repeating case {} alone", case.name);
                    *result = compare(case);
                }
            }
            for result in results {
                let compared = result?;
                is_silent &= compared.is_silent;
                self.add(compared.difference);
            }
            engine.tell(Event::Advanced(batch.len() as u64));
        }
        if is_silent && self.differences.is_empty() {
            // The cases were not really compared, and the report must not say that they agree.
            self.compared = 0;
            return Err(harness.silence_of("both solutions", solutions.answer));
        }
        Ok(())
    }

    fn on_case(
        &self,
        harness: &Harness,
        solutions: Pair<&Runnable>,
        case: &ReadyCase,
    ) -> Result<Compared> {
        let attempts = solutions.try_map(|solution| attempt(harness, solution, case))?;
        let failures = solutions.zip(attempts.as_ref()).map(|(solution, attempt)| {
            let failure = attempt.failure.as_ref()?;
            let name = &solution.name;
            Some(format!(
                "{name} is {}: {}",
                failure.verdict, failure.message
            ))
        });
        let failures = Vec::from_iter([failures.answer, failures.output].into_iter().flatten());
        let mut message = (!failures.is_empty()).then(|| failures.join("\n"));
        let mut diff = None;
        if failures.is_empty() && !compares_verdicts(harness.problem) {
            let outputs = attempts.as_ref().map(|attempt| &attempt.output);
            message = disagreement(harness, harness.trial(&case.input, &case.options), outputs)?;
            if message.is_some() && self.wants_detail() {
                let args = &case.options.checker_args;
                diff = harness.checker.diff(outputs.answer, outputs.output, args);
            }
        }
        let difference = message.map(|message| Difference {
            name: case.name.to_string(),
            message,
            input: Some(Excerpt::head(&case.input, INPUT_BYTES)),
            diff,
        });
        Ok(Compared {
            difference,
            is_doubtful: attempts.answer.doubtful || attempts.output.doubtful,
            is_silent: is_blank(&attempts.answer.output) && is_blank(&attempts.output.output),
        })
    }
}

/// Whether each solution is judged, instead of their outputs being compared. An interactive run, or
/// one of several passes, leaves no single output to compare.
fn compares_verdicts(problem: &Problem) -> bool {
    problem.interactor.is_some() || problem.passes > 1
}

/// Runs one solution. Where verdicts are compared, a rejection by the checker is a failure too.
fn attempt(harness: &Harness, solution: &Runnable, case: &ReadyCase) -> Result<Attempt> {
    let trial = harness.trial(&case.input, &case.options);
    if !compares_verdicts(harness.problem) {
        return harness.attempt(solution, trial, 0);
    }
    let mut judged = harness.judge(solution, trial, &case.answer)?;
    if judged.ruling.verdict == Verdict::Je {
        let message = format!("cannot judge {}", solution.name);
        return Err(Error::new(message).detail(judged.ruling.message));
    }
    judged.attempt.failure = Some(judged.ruling).filter(|ruling| !ruling.accepts());
    Ok(judged.attempt)
}
