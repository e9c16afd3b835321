//! `stress` and `shrink` up to the first failure that a cold run bears out.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Instant;

use super::conclusion::{Find, confirmed};
use super::examine::{Examiner, Observation};
use super::exhaustive::Exhaustive;
use super::oracle::{Oracle, Patience};
use super::slowest::Climb;
use super::{Candidate, Effort, Mode, NextInput, Plan, Shard, Sources, StressResult, hunt};
use crate::error::{Error, Result};
use crate::exec::{Cancel, Start, interrupted};
use crate::judging::counted;
use crate::program::Runnable;
use crate::trial::{Attempt, Trial};
use crate::verdict::Verdict;

pub struct Stress<'a> {
    pub sources: &'a Sources<'a>,
    pub solution: &'a Runnable,
    /// How long shrinking may take.
    pub effort: Effort<'a>,
    /// Whether the find goes into the suite.
    pub save: bool,
    /// Shows a line of progress.
    pub status: &'a (dyn Fn(&str) + Sync),
    /// The command that runs the solution on the input at a path.
    pub replay: &'a (dyn Fn(&str) -> String + Sync),
}

type Offers<'a> = &'a (dyn Fn(u64, Cancel) -> Result<NextInput> + Sync);
type Test<'a> = &'a (dyn Fn(&Candidate, Trial) -> Result<Option<Observation>> + Sync);

impl<'a> Stress<'a> {
    fn examiner(&self) -> Result<Examiner<'a>> {
        Ok(Examiner {
            sources: self.sources,
            solution: self.solution,
            oracle: Oracle::new(self.sources.harness)?,
        })
    }

    /// Searches in the mode and with the seed that `result` has, and fills in the rest of it.
    pub fn search(&self, plan: Plan, result: &mut StressResult) -> Result<()> {
        let (examiner, seed) = (self.examiner()?, result.seed);
        let limit = self.sources.harness.limits.time;
        let found = match result.mode {
            Some(Mode::Slowest) => self.climb(&examiner, plan, result),
            Some(Mode::Exhaustive) => {
                let inputs = Exhaustive::new(self.sources, result.shard.unwrap_or(Shard::WHOLE))?;
                let test =
                    |_: &Candidate, trial: Trial| examiner.failure(trial, |_| Some(Patience::Full));
                self.first_failure(
                    &examiner,
                    plan,
                    (&|case, cancel| inputs.offer(case, cancel), &test),
                    result,
                )
            }
            _ => {
                // A reference as good as the solution should not be cut short where both are slow.
                let patience = |attempt: &Attempt| {
                    Some(Patience::Rationed(
                        (attempt.outcome.cpu * 10).min(limit * 2),
                    ))
                };
                let test = |_: &Candidate, trial: Trial| examiner.failure(trial, patience);
                self.first_failure(
                    &examiner,
                    plan,
                    (
                        &|case, cancel| self.sources.offer(seed, case, cancel),
                        &test,
                    ),
                    result,
                )
            }
        };
        result.answers = examiner.oracle.answers();
        match found? {
            Some((index, find)) => self.conclude(&examiner, index, find, result).map(drop),
            None => self.insist_on_a_test(result),
        }
    }

    /// Shrinks an input that may or may not fail.
    pub fn shrink(&self, candidate: Candidate, result: &mut StressResult) -> Result<()> {
        let examiner = self.examiner()?;
        let trial = Trial {
            cancel: &interrupted,
            ..self
                .sources
                .harness
                .trial(&candidate.input, &self.sources.options)
        };
        let failure = examiner.failure(trial, |_| Some(Patience::Full));
        result.answers = examiner.oracle.answers();
        if interrupted() {
            return Ok(());
        }
        if let Some(seen) = failure?
            && let Some(find) = confirmed(&examiner, candidate, &seen)?
        {
            result.runs = self.conclude(&examiner, 0, find, result)?;
        }
        Ok(())
    }

    /// "No counterexample" must not be said of a search that tested nothing.
    fn insist_on_a_test(&self, result: &StressResult) -> Result<()> {
        let problem = self.sources.harness.problem;
        match result.mode {
            _ if interrupted() || (result.runs == 0 && result.shard.is_some()) => Ok(()),
            _ if result.runs == 0 && self.sources.has_validators() => {
                Err(Error::new("the validators rejected every input")
                    .help("`judge validate` shows why; say more in the description"))
            }
            _ if result.runs == 0 => Err(Error::new("no input was tried")),
            Some(Mode::Random) if result.answers.compared == 0 => Err(match problem.reference {
                None => self
                    .sources
                    .harness
                    .reference()
                    .err()
                    .unwrap_or_else(|| Error::new("there is no reference")),
                Some(_) => Error::new("the reference finished on none of the inputs")
                    .help("it may hang; if it is only slow, make the inputs smaller"),
            }
            .during("no output was checked")),
            _ => Ok(()),
        }
    }

    /// The lowest case whose failure a cold run bears out.
    fn first_failure(
        &self,
        examiner: &Examiner,
        mut plan: Plan,
        (offers, test): (Offers, Test),
        result: &mut StressResult,
    ) -> Result<Option<(u64, Find)>> {
        let (started, warm) = (Instant::now(), AtomicBool::new(true));
        loop {
            let earlier = result.runs;
            let progress = |runs: u64| {
                let rate = (earlier + runs) as f64 / started.elapsed().as_secs_f64();
                (self.status)(&format!(
                    "searching: {}, {rate:.0} a second",
                    counted((earlier + runs) as usize, "case")
                ));
            };
            let test = |candidate: &Candidate, cancel: Cancel| {
                test(
                    candidate,
                    Trial {
                        start: if warm.load(Relaxed) {
                            Start::Warm
                        } else {
                            Start::Cold
                        },
                        ..self.sources.trial(&candidate.input, cancel)
                    },
                )
            };
            let hunted = hunt(
                Plan {
                    progress: &progress,
                    ..plan
                },
                offers,
                &test,
            )?;
            result.runs += hunted.runs;
            result.exhausted = hunted.exhausted && result.mode == Some(Mode::Exhaustive);
            result.elapsed_ms = started.elapsed().as_secs_f64() * 1000.0;
            let Some((index, candidate, seen)) = hunted.found else {
                return Ok(None);
            };
            if let Some(find) = confirmed(examiner, candidate, &seen)? {
                return Ok(Some((index, find)));
            }
            // Short of a busy machine, the program behaves differently when it is forked.
            warm.fetch_and(
                seen.verdict() == Verdict::Tle && seen.judged.attempt.doubtful,
                Relaxed,
            );
            plan.first = index + 1;
        }
    }

    fn climb(
        &self,
        examiner: &Examiner,
        plan: Plan,
        result: &mut StressResult,
    ) -> Result<Option<(u64, Find)>> {
        let climb = Climb::new(self.sources, result.seed);
        let test = |candidate: &Candidate, trial: Trial| {
            let mut run = examiner.observe(trial, None)?;
            if run.judged.ruling.accepts() && climb.is_promising(run.cpu()) {
                // Noise only ever adds time, so the lesser of two runs is the truer.
                let first = std::mem::replace(&mut run, examiner.observe(trial, None)?);
                climb.record(first.cpu().min(run.cpu()), candidate);
            }
            Ok((!run.judged.ruling.accepts()).then_some(run))
        };
        let found = self.first_failure(
            examiner,
            plan,
            (&|case, cancel| climb.offer(case, cancel), &test),
            result,
        )?;
        let mut finalists = Vec::new();
        for Candidate { input, .. } in climb.leaders().into_iter().filter(|_| found.is_none()) {
            let cold = || {
                examiner.observe(
                    self.sources.harness.trial(&input, &self.sources.options),
                    None,
                )
            };
            let run = [cold()?, cold()?].into_iter().min_by_key(Observation::cpu);
            finalists.extend(run.map(|run| (input, run)));
        }
        if let Some((input, run)) = finalists.into_iter().max_by_key(|(_, run)| run.cpu()) {
            let exhibit = result
                .slowest
                .insert(self.exhibit(examiner, &input, run.clone())?);
            exhibit.saved = self.saved(examiner, &input, &run, "slowest")?;
        }
        Ok(found)
    }
}
