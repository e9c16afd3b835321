//! Gets answers from a reference that may be a brute force, and learns how far it reaches.

mod choice;
mod crashes;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

pub use choice::choose_reference;
pub use crashes::Crash;

use crate::AnswerCounts;
use crate::cache::TinyInputs;
use crate::candidate::read;
use crate::size::InputSize;
use crashes::Crashes;
use judge_exec::data::Data;
use judge_exec::error::Result;
use judge_exec::process::Start;
use judge_exec::program::Runnable;
use judge_exec::verdict::Verdict;
use judge_judging::trial::{Allowance, Attempt, Harness, Trial};

/// The least time that the reference gets, and how much more for each megabyte of input.
const BASE_TIME: Duration = Duration::from_millis(300);
const TIME_A_MEGABYTE: Duration = Duration::from_millis(700);
/// It also gets this many times as long as its quickest answer, since it may be slow to start.
const START_FACTOR: u32 = 4;
/// One part in this many of a search's time may go to inputs that are likely too hard for it.
const PROBING_SHARE: u32 = 8;
/// How a recursive brute force says that an input is too large for it.
const OUT_OF_DEPTH: [&str; 3] = [
    "RecursionError",
    "StackOverflowError",
    "Maximum call stack size",
];
/// How much of the end of stderr is searched for those words. A stack trace can be long.
const STDERR_BYTES: usize = 256 << 10;

const LOWER_BOUNDS: &str =
    "if it is meant for smaller inputs, lower the bounds in the description or the generator";

/// How long to wait for an answer.
#[derive(Clone, Copy)]
pub enum Wait {
    /// The input must be answered, so it is an error if the reference hangs.
    UntilAnswered,
    /// Until the reference counts as hung, which only means that the input is too hard.
    Long,
    /// Briefly, or for this long if that is more.
    Brief(Duration),
    /// As `Brief`, but an input that is likely too hard is seldom tried at all.
    Rationed(Duration),
}

/// What came of asking the reference.
pub enum Answer {
    Given(Data),
    /// It ran out of time, memory or stack on this input or on a smaller one, or there is none.
    TooHard,
    /// It crashed on an input larger than any that it has answered, as a brute force may on
    /// purpose. Any other crash is an error.
    Crashed(Crash),
    /// `skip-answer` rules the input out.
    Illegal,
    Cancelled,
}

impl Answer {
    pub fn given(self) -> Option<Data> {
        match self {
            Answer::Given(answer) => Some(answer),
            _ => None,
        }
    }
}

/// The problem's reference, with what is known of how large an input it can answer.
pub struct Reference<'a> {
    harness: &'a Harness<'a>,
    program: Option<Arc<Runnable>>,
    started: Instant,
    history: Mutex<History>,
    pub cache: TinyInputs,
}

#[derive(Default)]
struct History {
    counts: AnswerCounts,
    /// For each [class](InputSize::class) of input, how many more were answered than were not.
    balance: BTreeMap<(u64, usize), i64>,
    /// The time of the quickest answer, which is mostly the cost of starting.
    quickest: Option<Duration>,
    /// The time that has been granted to inputs that were likely too hard.
    probing: Duration,
    crashes: Crashes,
}

impl History {
    fn is_likely_too_hard(&self, size: InputSize) -> bool {
        let (values, digits) = size.class();
        let mut too_hard = self.balance.iter().filter(|(_, balance)| **balance < 0);
        too_hard.any(|(class, _)| class.0 <= values && class.1 <= digits)
    }

    fn count(&mut self, size: InputSize, answered: bool) {
        let mut one = AnswerCounts::default();
        if answered {
            one.compared = 1;
            one.largest_compared = size.values;
            one.magnitude_compared = size.magnitude;
        } else {
            one.skipped = 1;
            one.smallest_skipped = Some(size.values);
            one.largest_skipped = size.values;
            one.magnitude_skipped = size.magnitude;
        }
        self.counts = self.counts.joined(one);
    }
}

impl<'a> Reference<'a> {
    pub fn new(harness: &'a Harness<'a>) -> Result<Self> {
        let exists = harness.problem.reference.is_some();
        Ok(Reference {
            harness,
            program: exists.then(|| harness.reference()).transpose()?,
            started: Instant::now(),
            history: Mutex::default(),
            cache: TinyInputs::default(),
        })
    }

    /// Takes a crash to mean that its input is too hard. The caller must ask for
    /// [`Self::unexcused_crash`] before it reports success.
    pub fn excuse(&self, crash: Crash) {
        let mut history = self.history.lock();
        history.crashes.keep(crash);
        history.counts.crashed = true;
    }

    pub fn unexcused_crash(&self) -> Option<Crash> {
        self.history.lock().crashes.unexcused()
    }

    pub fn counts(&self) -> AnswerCounts {
        self.history.lock().counts
    }

    /// Counts an input whose output was judged without asking the reference.
    pub fn count_compared(&self, input: &Data) -> Result<()> {
        let size = InputSize::measure(input)?;
        self.history.lock().count(size, true);
        Ok(())
    }

    pub fn is_likely_too_hard(&self, input: &Data) -> Result<bool> {
        let size = self.difficulty(input, InputSize::measure(input)?)?;
        Ok(self.history.lock().is_likely_too_hard(size))
    }

    /// The size that tells whether a brute force can answer an input. Where that holds many tests,
    /// it is the size of the largest one. Otherwise it is `whole`, the size of the input.
    fn difficulty(&self, input: &Data, whole: InputSize) -> Result<InputSize> {
        let mut size = whole;
        if let Some(description) = &self.harness.problem.description
            && description.spec.has_tests()
            && let Some(values) = description.spec.largest_test(&read(input)?)
        {
            size.values = values as u64;
        }
        Ok(size)
    }

    /// Asks about a new input, and counts it.
    pub fn answer(&self, trial: Trial, wait: Wait) -> Result<Answer> {
        let size = InputSize::measure(trial.input)?;
        // A cold trial is there to check what warm ones gave, so it must really be run.
        let is_warm = trial.start == Start::Warm;
        let answer = match self.cache.answer(trial.input) {
            Some(known) if is_warm => Answer::Given(known),
            _ => self.ask(trial, size, wait)?,
        };
        match &answer {
            _ if (trial.cancel)() => return Ok(Answer::Cancelled),
            Answer::Given(text) if self.harness.problem.skips(text) => return Ok(Answer::Illegal),
            Answer::Given(text) if is_warm => self.cache.note_answer(trial.input, text),
            _ => {}
        }
        let is_given = matches!(answer, Answer::Given(_));
        self.history.lock().count(size, is_given);
        Ok(answer)
    }

    /// Asks again, from a cold start, about an input that has been counted.
    pub fn cold_answer(&self, mut trial: Trial, wait: Wait) -> Result<Answer> {
        trial.start = Start::Cold;
        self.ask(trial, InputSize::measure(trial.input)?, wait)
    }

    fn ask(&self, mut trial: Trial, whole: InputSize, wait: Wait) -> Result<Answer> {
        // This turns a hang or a crash into an error that tells of it.
        let demand = |trial| self.harness.answer(trial).map(Answer::Given);
        let program = match (&self.program, wait) {
            (_, Wait::UntilAnswered) => return demand(trial),
            (None, _) => return Ok(Answer::TooHard),
            (Some(program), _) => program,
        };
        let size = self.difficulty(trial.input, whole)?;
        // Thousands of trivial tests may be too many.
        let is_trivial = size.is_trivial() && whole.is_trivial();
        let must_answer = matches!(wait, Wait::Rationed(_)) && is_trivial;
        let wait = if must_answer { Wait::Long } else { wait };
        let Some(time) = self.time_for(program, trial, size, wait) else {
            return Ok(Answer::TooHard);
        };
        let mut allowance = Allowance::roomy(time, trial.limits);
        // A short time must not be lost to a slow start.
        let usual = self.harness.allowance(program, trial, 0);
        allowance.budget.wall = usual.budget.wall.max(time * 3);
        let attempt = self.harness.attempt_within(program, trial, allowance)?;
        if attempt.outcome.cancelled() {
            return Ok(Answer::Cancelled);
        }

        if attempt.failure.is_none() {
            let mut history = self.history.lock();
            *history.balance.entry(size.class()).or_default() += 1;
            history.crashes.note_answer(size);
            let wall = attempt.outcome.wall;
            history.quickest = Some(history.quickest.map_or(wall, |it| it.min(wall)));
            drop(history);
            return Ok(Answer::Given(
                self.harness.as_answer(attempt.output, trial)?,
            ));
        }
        if ran_out_of_resources(&attempt) {
            *self.history.lock().balance.entry(size.class()).or_default() -= 1;
            return if must_answer {
                demand(trial)
            } else {
                Ok(Answer::TooHard)
            };
        }

        let is_excusable = self.history.lock().crashes.excuses(size);
        if is_excusable && self.history.lock().crashes.has_one_within(size) {
            return Ok(Answer::TooHard);
        }
        // A cold run says whether the reference is really at fault, and in what words.
        trial.start = Start::Cold;
        demand(trial).or_else(|mut error| {
            if error.help.is_none() && !size.is_trivial() {
                error = error.help(LOWER_BOUNDS);
            }
            if !is_excusable {
                return Err(error);
            }
            let input = trial.input.clone();
            Ok(Answer::Crashed(Crash { input, size, error }))
        })
    }

    /// How long the reference gets for an input, or `None` if it is not worth asking.
    fn time_for(
        &self,
        program: &Runnable,
        trial: Trial,
        size: InputSize,
        wait: Wait,
    ) -> Option<Duration> {
        let longest = self.harness.hang_time(program, trial.limits);
        let (Wait::Brief(least) | Wait::Rationed(least)) = wait else {
            return Some(longest);
        };
        let mut history = self.history.lock();
        let Some(quickest) = history.quickest else {
            // Nothing has been answered yet. The reference may be slow on all inputs, so the wait
            // doubles with each one that is skipped.
            let doubled = Duration::from_secs(1 << history.counts.skipped.min(8));
            return Some(doubled.max(least).min(longest));
        };
        let scale = program.time_multiplier * self.harness.engine.settings.time_multiplier;
        let by_size = BASE_TIME + TIME_A_MEGABYTE.mul_f64(trial.input.len() as f64 / 1e6);
        let brief = by_size
            .mul_f64(scale)
            .max(quickest * START_FACTOR)
            .max(least);
        if matches!(wait, Wait::Brief(_)) || !history.is_likely_too_hard(size) {
            return Some(brief.min(longest));
        }
        // Now and then it gets twice the time limit, in case it was only a little too slow.
        let limit = self.harness.time_limit(program, self.harness.limits);
        let probe = brief.max(limit * 2).min(longest);
        if (history.probing + probe) * PROBING_SHARE > self.started.elapsed() {
            return None;
        }
        history.probing += probe;
        Some(probe)
    }
}

fn ran_out_of_resources(attempt: &Attempt) -> bool {
    let verdict = attempt.failure.as_ref().map(|failure| failure.verdict);
    let stderr = attempt.stderr.tail_text(STDERR_BYTES);
    matches!(verdict, Some(Verdict::Tle | Verdict::Mle))
        || OUT_OF_DEPTH.iter().any(|sign| stderr.contains(sign))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_timeout_rules_out_only_inputs_that_are_no_easier() {
        let mut history = History::default();
        let slow = InputSize::of(b"9 1 2 3 4 5 6 7 8 100000");
        history.balance.insert(slow.class(), -1);
        let is_too_hard = |input: &[u8]| history.is_likely_too_hard(InputSize::of(input));
        assert!(is_too_hard(b"abcdefghijklm -1000000.5"));
        assert!(!is_too_hard(b"9 1 2 3 4 5 6 7 8 9 10 11 12"));
        assert!(!is_too_hard(b"2 1000000000 1000000000"));
    }
}
