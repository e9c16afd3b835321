//! One solution on one input: does it fail, does it fail cold, and does it fail every time?

use std::time::Duration;

use super::Sources;
use super::oracle::{Oracle, Patience};
use crate::check::{Checker, Ruling};
use crate::data::Data;
use crate::error::{Context, Error, Result, shown};
use crate::exec::{Breach, Cancel, Start};
use crate::program::Runnable;
use crate::store::{Key, Section};
use crate::trial::{Attempt, Harness, Judged, Trial, confirm_failure};
use crate::verdict::Verdict;

/// A shrunk TLE must take 1.5 times the limit on any later run, so it is held to a little more.
const TLE_MARGIN: f64 = 1.7;

/// A run of the solution, with the answer if there is one.
#[derive(Clone)]
pub struct Observation {
    pub judged: Judged,
    pub answer: Option<Data>,
}

impl Observation {
    pub fn verdict(&self) -> Verdict {
        self.judged.ruling.verdict
    }

    pub fn cpu(&self) -> Duration {
        self.judged.attempt.outcome.cpu
    }
}

/// How closely a run for shrinking follows a real one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RunMode {
    /// Warm, and with a tenth of the time limit.
    Hasty,
    Warm,
    Cold,
}

pub struct Examiner<'a> {
    pub sources: &'a Sources<'a>,
    pub solution: &'a Runnable,
    pub oracle: Oracle<'a>,
}

impl<'a> Examiner<'a> {
    fn harness(&self) -> &'a Harness<'a> {
        self.sources.harness
    }

    /// Whether an interactor has the last word, so that no reference is needed.
    pub fn needs_no_answer(&self) -> bool {
        !self.harness().problem.has_checker()
    }

    /// The failure on an input, if there is one. The solution runs first, since only a wrong
    /// answer needs the reference.
    pub fn failure(
        &self,
        trial: Trial,
        patience: impl FnOnce(&Attempt) -> Option<Patience>,
    ) -> Result<Option<Observation>> {
        let attempt = self.harness().attempt(self.solution, trial, 0)?;
        let mut answer = None;
        // How much output is too much depends on the answer.
        let too_long = attempt
            .failure
            .as_ref()
            .is_some_and(|failure| failure.verdict == Verdict::Ole)
            && trial.limits.output.is_none();
        if self.needs_no_answer() {
            self.oracle.note(trial.input, true)?;
        } else if attempt.failure.is_none() || too_long {
            let Some(patience) = patience(&attempt) else {
                return Ok(None);
            };
            answer = self
                .oracle
                .answer(trial, patience)
                .map_err(|error| self.about(trial.input, error))?;
            if answer.is_none() && !too_long {
                return Ok(None);
            }
        }
        let observation = match too_long {
            true => self.observe(trial, answer)?,
            false => self.concluded(attempt, trial, answer)?,
        };
        if observation.judged.ruling.accepts() {
            return Ok(None);
        }
        // With no answer to compare, only this shows that the input can be passed at all.
        if self.needs_no_answer() && self.harness().can_build_reference() && !(trial.cancel)() {
            let passed = self.harness().answer(trial);
            passed.map_err(|error| self.about(trial.input, error))?;
        }
        Ok(Some(observation))
    }

    /// A run against an answer that is known already. Without one, any output is right.
    pub fn observe(&self, trial: Trial, answer: Option<Data>) -> Result<Observation> {
        let attempt =
            self.harness()
                .attempt(self.solution, trial, answer.as_ref().map_or(0, Data::len))?;
        self.concluded(attempt, trial, answer)
    }

    fn concluded(
        &self,
        attempt: Attempt,
        trial: Trial,
        answer: Option<Data>,
    ) -> Result<Observation> {
        if answer.is_none() && attempt.failure.is_none() && !self.needs_no_answer() {
            let ruling = Ruling::new(Verdict::Ac, "");
            return Ok(Observation {
                judged: Judged { attempt, ruling },
                answer,
            });
        }
        let judged = self.harness().conclude(
            self.solution,
            attempt,
            trial,
            &answer.clone().unwrap_or_default(),
        )?;
        if judged.ruling.verdict == Verdict::Je && !(trial.cancel)() {
            return Err(self.about(
                trial.input,
                Error::new("the checker or the interactor failed").detail(judged.ruling.message),
            ));
        }
        Ok(Observation { judged, answer })
    }

    /// Keeps an input in the cache, and gives its path.
    pub fn keep(&self, input: &Data) -> Result<String> {
        let digest = input.digest().context("cannot read an input")?;
        let key = Key::new("counterexample").with(digest.as_bytes());
        let path = self.harness().engine.store.keep_file(
            Section::Counterexamples,
            key,
            "input.in",
            input,
        )?;
        Ok(path.to_string_lossy().into_owned())
    }

    /// An error of the problem's programs, with the input that brought it about.
    fn about(&self, input: &Data, error: Error) -> Error {
        match self.keep(input) {
            Ok(path) if error.help.is_none() => {
                error.help(format!("the input is in {}", shown(path.as_ref())))
            }
            _ => error,
        }
    }

    /// Runs a failing input again, cold and alone.
    pub fn confirm(&self, input: &Data, seen: &Observation) -> Result<Option<(Observation, bool)>> {
        let trial = self.harness().trial(input, &self.sources.options);
        let rerun = || Ok(self.observe(trial, seen.answer.clone())?.judged);
        let Some(confirmation) = confirm_failure(&seen.judged, rerun)? else {
            return Ok(None);
        };
        let failure = Observation {
            judged: confirmation.judged,
            answer: seen.answer.clone(),
        };
        if let (Verdict::Wa, Some(answer), Checker::Programs(..)) =
            (failure.verdict(), &failure.answer, &self.harness().checker)
            && self.harness().problem.passes == 1
        {
            let complaint = "the checker rejects the reference's own output";
            self.harness()
                .insist(trial, answer, answer, complaint)
                .map_err(|error| self.about(input, error))?;
        }
        Ok(Some((failure, confirmation.flaky)))
    }

    /// The failure on a smaller input, if it is of the same kind as `model`.
    pub fn fails_like(
        &self,
        model: &Observation,
        mode: RunMode,
        input: &Data,
        cancel: Cancel,
    ) -> Result<Option<Observation>> {
        let mut trial = Trial {
            start: if mode == RunMode::Cold {
                Start::Cold
            } else {
                Start::Warm
            },
            ..self.sources.trial(input, cancel)
        };
        if model.verdict() == Verdict::Tle {
            trial.limits.time /= if mode == RunMode::Hasty { 10 } else { 1 };
            return self.clearly_slow(trial);
        }
        // A candidate that is much slower fails in some other way, which is not worth waiting for.
        trial.limits.time = trial
            .limits
            .time
            .min(model.cpu() * 10 + Duration::from_millis(200));
        let compares = model.verdict() == Verdict::Wa || model.answer.is_some();
        let patience =
            |_: &Attempt| compares.then(|| Patience::Brief(self.harness().limits.time * 2));
        let failure = self.failure(trial, patience).unwrap_or_else(|error| {
            if !cancel() {
                // Without its details, the warning is the same for every input, and is shown once.
                self.harness()
                    .engine
                    .warn(&Error::new(&error.message).during("a smaller input is passed over"));
            }
            None
        });
        Ok(failure.filter(|failure| failure.verdict() == model.verdict()))
    }

    fn clearly_slow(&self, trial: Trial) -> Result<Option<Observation>> {
        let mut allowance = self.harness().allowance(self.solution, trial, 0);
        allowance.budget.cpu = allowance.time.mul_f64(TLE_MARGIN);
        let attempt = self
            .harness()
            .attempt_within(self.solution, trial, allowance)?;
        let outcome = attempt.outcome;
        // The wall clock alone may be a busy machine's doing, unless the solution hardly ran.
        let is_blocked = outcome.breach == Some(Breach::Wall) && outcome.cpu < allowance.time / 8;
        let is_slow = is_blocked
            || outcome.breach == Some(Breach::Cpu)
            || outcome.cpu >= allowance.budget.cpu;
        let timed_out = attempt
            .failure
            .as_ref()
            .is_some_and(|failure| failure.verdict == Verdict::Tle);
        (is_slow && timed_out)
            .then(|| self.concluded(attempt, trial, None))
            .transpose()
    }
}
