//! Where the outputs of two solutions differ, when neither is known to be right.

use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;

use super::{Event, Excerpt};
use crate::check::{Checker, Ruling};
use crate::data::Data;
use crate::diff::{Diff, Pair};
use crate::error::{Error, Result};
use crate::problem::Problem;
use crate::program::Runnable;
use crate::suite::{ReadyCase, Suite};
use crate::trial::{Attempt, Harness, Judged, Trial};
use crate::verdict::Verdict;

/// The differences that come with their input and diff; later ones have only their message.
const DETAILED: usize = 20;
const INPUT_BYTES: usize = 16 << 10;
/// The cases in flight, whose outputs are held at one time.
const BATCH: usize = 64;

/// The body of a report of kind `diff`.
#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Comparison {
    /// The first solution, file or folder. A diff calls its side the answer.
    pub a: String,
    /// The second. A diff calls its side the output.
    pub b: String,
    /// The number of cases or pairs of files.
    pub compared: usize,
    pub differences: Vec<Difference>,
    #[serde(skip)]
    pub side_by_side: bool,
}

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Difference {
    /// Of the case or the file.
    pub name: String,
    pub message: String,
    pub input: Option<Excerpt>,
    pub diff: Option<Diff>,
}

impl Comparison {
    /// Whether the next difference will be shown in full.
    pub fn wants_detail(&self) -> bool {
        self.differences.len() < DETAILED
    }

    /// Runs both solutions on every case.
    pub fn of_solutions(
        &mut self,
        harness: &Harness,
        suite: &Suite,
        solutions: Pair<&Runnable>,
    ) -> Result<()> {
        let engine = harness.engine;
        engine.stage(&harness.problem.name, "comparing", suite.cases.len());
        let contest = Contest { harness, solutions };
        for batch in suite.cases.chunks(BATCH) {
            let detailed = self.wants_detail();
            let found: Vec<_> = batch
                .par_iter()
                .map(|case| contest.on(case, detailed))
                .collect();
            for (case, found) in batch.iter().zip(found) {
                let (difference, _) = match found? {
                    // The machine is idle now, so this time a timeout is the solution's own.
                    (_, true) => contest.on(case, detailed)?,
                    settled => settled,
                };
                self.compared += 1;
                self.differences
                    .extend(difference.map(|found| match self.wants_detail() {
                        true => found,
                        false => Difference {
                            input: None,
                            diff: None,
                            ..found
                        },
                    }));
            }
            engine.tell(Event::Advanced(batch.len() as u64));
        }
        Ok(())
    }
}

/// A dialogue, or a run of several passes, leaves no one output: there, verdicts are compared.
pub fn has_no_outputs(problem: &Problem) -> bool {
    problem.interactor.is_some() || problem.passes > 1
}

struct Contest<'a> {
    harness: &'a Harness<'a>,
    solutions: Pair<&'a Runnable>,
}

impl Contest<'_> {
    /// The difference, and whether a busy machine may be to blame for it.
    fn on(&self, case: &ReadyCase, detailed: bool) -> Result<(Option<Difference>, bool)> {
        let (harness, trial) = (self.harness, self.harness.trial(&case.input, &case.options));
        let during = |error: Error| error.during(format!("case {}", case.name));
        let attempts = self
            .solutions
            .try_map(|solution| self.attempt(solution, case));
        let attempts = attempts.map_err(during)?;
        let outputs = attempts.as_ref().map(|attempt| &attempt.output);
        let (message, diff) = match self.failures(attempts.as_ref()) {
            Some(failures) => (failures, None),
            // Both satisfied the interactor, and there is no output to compare.
            None if !harness.problem.has_checker() => return Ok((None, false)),
            None if has_no_outputs(harness.problem) => return Ok((None, false)),
            None => match disagreement(harness, trial, outputs).map_err(during)? {
                None => return Ok((None, false)),
                Some(message) => {
                    let diff = || {
                        harness.checker.diff(
                            outputs.answer,
                            outputs.output,
                            &case.options.checker_args,
                        )
                    };
                    (message, detailed.then(diff).flatten())
                }
            },
        };
        let difference = Difference {
            name: case.name.to_string(),
            message,
            input: detailed.then(|| Excerpt::head(&case.input, INPUT_BYTES)),
            diff,
        };
        Ok((
            Some(difference),
            attempts.answer.doubtful || attempts.output.doubtful,
        ))
    }

    fn attempt(&self, solution: &Runnable, case: &ReadyCase) -> Result<Attempt> {
        let trial = self.harness.trial(&case.input, &case.options);
        if !has_no_outputs(self.harness.problem) {
            return self.harness.attempt(solution, trial, 0);
        }
        let Judged {
            mut attempt,
            ruling,
        } = self.harness.judge(solution, trial, &case.answer)?;
        if ruling.verdict == Verdict::Je {
            return Err(
                Error::new(format!("cannot judge {}", solution.name)).detail(ruling.message)
            );
        }
        attempt.failure = Some(ruling).filter(|ruling| !ruling.accepts());
        Ok(attempt)
    }

    fn failures(&self, attempts: Pair<&Attempt>) -> Option<String> {
        let lines = self.solutions.zip(attempts).map(|(solution, attempt)| {
            let Ruling {
                verdict, message, ..
            } = attempt.failure.as_ref()?;
            Some(format!("{} is {verdict}: {message}", solution.name))
        });
        [lines.answer, lines.output]
            .into_iter()
            .flatten()
            .reduce(|a, b| format!("{a}\n{b}"))
    }
}

/// Why the problem's checker does not take two outputs for equally good, if it does not.
///
/// A checker program may trust its answer, so each output has a turn as the one on trial.
pub fn disagreement(
    harness: &Harness,
    trial: Trial,
    outputs: Pair<&Data>,
) -> Result<Option<String>> {
    let rule = |output: &Data, answer: &Data| {
        harness.check(trial, output, &harness.as_answer(answer.clone(), trial)?)
    };
    let is_program = matches!(harness.checker, Checker::Programs(..));
    if is_program
        && outputs
            .answer
            .digest()
            .ok()
            .is_some_and(|a| outputs.output.digest().is_ok_and(|b| a == b))
    {
        return Ok(None);
    }
    let forward = rule(outputs.output, outputs.answer)?;
    match forward.verdict {
        Verdict::Wa if is_program => {
            return Ok(Some(format!(
                "the checker rejects the second: {}",
                forward.message
            )));
        }
        Verdict::Wa => return Ok(Some(forward.message)),
        Verdict::Ac if !is_program => return Ok(None),
        _ => {}
    }
    let backward = rule(outputs.answer, outputs.output)?;
    let failed = |ruling: Ruling| Err(Error::new("the checker failed").detail(ruling.message));
    match (forward.verdict, backward.verdict) {
        (_, Verdict::Wa) => Ok(Some(format!(
            "the checker rejects the first: {}",
            backward.message
        ))),
        (Verdict::Je, _) => failed(forward),
        (_, Verdict::Je) => failed(backward),
        _ if forward.credit != backward.credit => {
            Ok(Some("the checker scores them differently".into()))
        }
        _ => Ok(None),
    }
}
