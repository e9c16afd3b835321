//! Gets answers from a reference that may be a brute force, and learns how far it reaches.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::AnswerCounts;
use super::crashes::{Crash, Crashes};
use super::size::InputSize;
use judge_exec::data::{Data, Excerpt};
use judge_exec::error::{Context, Result};
use judge_exec::process::Start;
use judge_exec::program::Runnable;
use judge_exec::verdict::Verdict;
use judge_judging::trial::{Allowance, Attempt, Harness, Trial};

/// The least time that the reference gets, and how much more for each megabyte of input.
const BASE_TIME: Duration = Duration::from_millis(300);
const TIME_A_MEGABYTE: Duration = Duration::from_millis(700);
/// One part in this many of a search may go to inputs that are likely beyond the reference.
const PROBING_SHARE: u32 = 8;
/// Tiny inputs come up again and again, so this many are kept with their answers.
const CACHED_ANSWERS: usize = 1 << 15;
const CACHED_BYTES: u64 = 256;
/// How a recursive brute force says that an input is too large for it.
const OUT_OF_DEPTH: [&str; 3] = [
    "RecursionError",
    "StackOverflowError",
    "Maximum call stack size",
];

const LOWER_BOUNDS: &str =
    "if it is meant for smaller inputs, lower the bounds in the description or the generator";

/// How long to wait for an answer.
#[derive(Clone, Copy)]
pub enum Wait {
    /// Until the reference counts as hung, which is an error.
    Insist,
    /// Until it counts as hung, which only means that there is no answer.
    Long,
    /// Briefly, or for this long if that is more.
    Brief(Duration),
    /// As `Brief`, but hardly ever on inputs like those that it has failed to finish.
    Rationed(Duration),
}

/// The reference, with what is known of how large an input it can answer.
pub struct Oracle<'a> {
    harness: &'a Harness<'a>,
    reference: Option<Arc<Runnable>>,
    /// Whether a crash on a large input may count as running out of time.
    excuses_crashes: bool,
    started: Instant,
    state: Mutex<OracleState>,
}

#[derive(Default)]
struct OracleState {
    answers: AnswerCounts,
    /// For each class of input, how many more of them were answered than were not.
    balance: BTreeMap<(u64, usize), i64>,
    /// The time of the quickest answer, which is mostly the cost of starting.
    quickest: Option<Duration>,
    probing: Duration,
    crashes: Crashes,
    /// How many inputs `skip-answer` has ruled out.
    illegal: u64,
    known: HashMap<Vec<u8>, Data>,
}

impl OracleState {
    fn is_beyond(&self, size: InputSize) -> bool {
        let class = size.class();
        self.balance
            .iter()
            .any(|(easier, &balance)| balance < 0 && easier.0 <= class.0 && easier.1 <= class.1)
    }

    fn count(&mut self, size: InputSize, answered: bool) {
        let one = if answered {
            AnswerCounts {
                compared: 1,
                largest_compared: size.values,
                magnitude_compared: size.magnitude,
                ..AnswerCounts::default()
            }
        } else {
            AnswerCounts {
                skipped: 1,
                smallest_skipped: Some(size.values),
                largest_skipped: size.values,
                magnitude_skipped: size.magnitude,
                ..AnswerCounts::default()
            }
        };
        self.answers = self.answers.joined(one);
    }
}

impl<'a> Oracle<'a> {
    pub fn new(harness: &'a Harness<'a>) -> Result<Self> {
        let reference = harness
            .problem
            .reference
            .as_ref()
            .map(|_| harness.reference())
            .transpose()?;
        Ok(Oracle {
            harness,
            reference,
            excuses_crashes: false,
            started: Instant::now(),
            state: Mutex::default(),
        })
    }

    /// For a caller that will ask for [`Self::unexcused_crash`] before it reports success.
    pub fn excusing_crashes(self) -> Self {
        Oracle {
            excuses_crashes: true,
            ..self
        }
    }

    pub fn unexcused_crash(&self) -> Option<Crash> {
        self.state.lock().crashes.unexcused()
    }

    pub fn answers(&self) -> AnswerCounts {
        self.state.lock().answers
    }

    pub fn illegal_inputs(&self) -> u64 {
        self.state.lock().illegal
    }

    /// Notes an input whose output was judged without asking the reference.
    pub fn note(&self, input: &Data) -> Result<()> {
        let size = InputSize::measure(input)?;
        self.state.lock().count(size, true);
        Ok(())
    }

    /// Whether the reference has answered all inputs that were no larger.
    pub fn is_within_reach(&self, input: &Data) -> Result<bool> {
        let size = InputSize::measure(input)?;
        Ok(!self.state.lock().is_beyond(size))
    }

    /// The answer of a cold run, for an input that has been counted already.
    pub fn confirmed_answer(&self, trial: Trial, wait: Wait) -> Result<Option<Data>> {
        let size = InputSize::measure(trial.input)?;
        self.fresh_answer(
            Trial {
                start: Start::Cold,
                ..trial
            },
            size,
            wait,
        )
    }

    /// `None` if the input is too hard for the reference, or `skip-answer` rules it out. That it crashes
    /// is an error, unless that is excused.
    pub fn answer(&self, trial: Trial, wait: Wait) -> Result<Option<Data>> {
        let input = trial.input.to_vec().context("cannot read an input")?;
        let size = InputSize::of(&input);
        // A cold trial is there to check what warm ones gave.
        let is_cacheable = trial.start == Start::Warm && trial.input.len() <= CACHED_BYTES;
        let known = is_cacheable.then(|| self.state.lock().known.get(&input).cloned());
        let answer = match known.flatten() {
            None => self.fresh_answer(trial, size, wait)?,
            known => known,
        };
        if (trial.cancel)() {
            return Ok(answer);
        }
        let is_illegal = answer
            .as_ref()
            .is_some_and(|it| self.harness.problem.skips(it));
        let mut state = self.state.lock();
        if is_illegal {
            state.illegal += 1;
            return Ok(None);
        }
        state.count(size, answer.is_some());
        if let Some(answer) = answer.as_ref().filter(|it| it.len() <= CACHED_BYTES)
            && is_cacheable
            && state.known.len() < CACHED_ANSWERS
        {
            state.known.insert(input, answer.clone());
        }
        Ok(answer)
    }

    fn fresh_answer(&self, trial: Trial, size: InputSize, wait: Wait) -> Result<Option<Data>> {
        Ok(match (&self.reference, wait) {
            (_, Wait::Insist) => Some(self.harness.answer(trial)?),
            (None, _) => None,
            (Some(reference), Wait::Rationed(_)) if size.is_trivial() => {
                let answer = self.ask(
                    reference,
                    trial,
                    size,
                    self.harness.hang_time(reference, trial.limits),
                )?;
                // Insisting turns a hang into an error.
                Some(answer.map_or_else(|| self.harness.answer(trial), Ok)?)
            }
            (Some(reference), _) => match self.time_for(reference, trial, size, wait) {
                Some(time) => self.ask(reference, trial, size, time)?,
                None => None,
            },
        })
    }

    fn time_for(
        &self,
        reference: &Runnable,
        trial: Trial,
        size: InputSize,
        wait: Wait,
    ) -> Option<Duration> {
        let longest = self.harness.hang_time(reference, trial.limits);
        let mut state = self.state.lock();
        let (Wait::Brief(least) | Wait::Rationed(least)) = wait else {
            return Some(longest);
        };
        let Some(quickest) = state.quickest else {
            // Either these inputs are hard, or the reference is slow on all. So the wait doubles.
            let doubled = Duration::from_secs(1 << state.answers.skipped.min(8));
            return Some(doubled.max(least).min(longest));
        };
        let scale = reference.time_multiplier * self.harness.engine.settings.time_multiplier;
        let brief = (BASE_TIME + TIME_A_MEGABYTE.mul_f64(trial.input.len() as f64 / 1e6))
            .mul_f64(scale)
            .max(quickest * 4)
            .max(least);
        if matches!(wait, Wait::Brief(_)) || !state.is_beyond(size) {
            return Some(brief.min(longest));
        }
        let probe = brief
            .max(self.harness.time_limit(reference, self.harness.limits) * 2)
            .min(longest);
        ((state.probing + probe) * PROBING_SHARE <= self.started.elapsed()).then(|| {
            state.probing += probe;
            probe
        })
    }

    fn ask(
        &self,
        reference: &Runnable,
        trial: Trial,
        size: InputSize,
        time: Duration,
    ) -> Result<Option<Data>> {
        let mut allowance = Allowance::roomy(time, trial.limits);
        // A short time must not be lost to a slow start.
        let usual = self.harness.allowance(reference, trial, 0);
        allowance.budget.wall = usual.budget.wall.max(time * 3);
        let attempt = self.harness.attempt_within(reference, trial, allowance)?;
        let answered = match &attempt.failure {
            _ if attempt.outcome.cancelled() => return Ok(None),
            None => true,
            Some(_) if ran_out_of_resources(&attempt) => false,
            Some(_) => return self.after_failure(trial, size),
        };
        let mut state = self.state.lock();
        *state.balance.entry(size.class()).or_default() += if answered { 1 } else { -1 };
        if !answered {
            return Ok(None);
        }
        state.crashes.note_answer(size);
        state.quickest = Some(
            state
                .quickest
                .unwrap_or(Duration::MAX)
                .min(attempt.outcome.wall),
        );
        drop(state);
        self.harness.as_answer(attempt.output, trial).map(Some)
    }

    /// For an input on which the reference has just failed.
    fn after_failure(&self, trial: Trial, size: InputSize) -> Result<Option<Data>> {
        let state = self.state.lock();
        let is_excused = self.excuses_crashes && state.crashes.excuses(size);
        if is_excused && state.crashes.covers(size) {
            return Ok(None);
        }
        drop(state);
        // A cold run says whether the reference is really at fault, and in what words.
        let cold = Trial {
            start: Start::Cold,
            ..trial
        };
        let mut error = match self.harness.answer(cold) {
            Ok(answer) => return Ok(Some(answer)),
            Err(error) => error,
        };
        if error.help.is_none() && !size.is_trivial() {
            error = error.help(LOWER_BOUNDS);
        }
        // A search may have spared the validators, and an invalid input shows nothing.
        if !is_excused || self.harness.validate_by_programs(trial)?.is_some() || (trial.cancel)() {
            return Err(error);
        }
        let mut state = self.state.lock();
        let input = trial.input.clone();
        state.crashes.keep(Crash { input, size, error });
        state.answers.crashed = true;
        Ok(None)
    }
}

fn ran_out_of_resources(attempt: &Attempt) -> bool {
    let stderr = || Excerpt::tail(&attempt.stderr, 256 << 10).text;
    attempt
        .failure
        .as_ref()
        .is_some_and(|failure| matches!(failure.verdict, Verdict::Tle | Verdict::Mle))
        || OUT_OF_DEPTH.iter().any(|sign| stderr().contains(sign))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_timeout_rules_out_only_inputs_that_are_no_easier() {
        let mut state = OracleState::default();
        state
            .balance
            .insert(InputSize::of(b"9 1 2 3 4 5 6 7 8 100000").class(), -1);
        assert!(state.is_beyond(InputSize::of(b"abcdefghijklm -1000000.5")));
        assert!(!state.is_beyond(InputSize::of(b"9 1 2 3 4 5 6 7 8 9 10 11 12")));
        assert!(!state.is_beyond(InputSize::of(b"2 1000000000 1000000000")));
    }
}
