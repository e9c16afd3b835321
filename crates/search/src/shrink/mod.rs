//! Shrinks a failing input by whatever can vouch for the smaller ones: the description, else
//! the generator that printed it and the validator programs.

mod arguments;
mod tokens;

use std::time::{Duration, Instant};

use super::candidate::MadeBy;
use super::{Candidate, Domain, Shrinking};
use judge_exec::data::Data;
use judge_exec::error::{Context, Error, Result};
use judge_exec::process::{Cancel, interrupted};
use judge_spec::{Probe, Proposal, Spec, Strategy};

/// Only slow programs reach this.
const GUESSING: Duration = Duration::from_secs(6);
/// Above this size, smaller draws are tried before any cut.
const LARGE_BYTES: u64 = 8 << 10;

/// When to stop shrinking.
#[derive(Clone, Copy)]
pub struct ShrinkLimits<'a> {
    pub time: Duration,
    /// The most inputs to try.
    pub runs: u64,
    /// The most guesses in a row that may bring nothing.
    pub guesses: u64,
    /// How long guessing goes on after the last success.
    pub guessing: Duration,
    /// Told the inputs tried so far, and the best.
    pub progress: &'a (dyn Fn(u64, &Data) + Sync),
}

impl ShrinkLimits<'_> {
    pub fn new(time: Duration) -> Self {
        ShrinkLimits {
            time,
            runs: u64::MAX,
            guesses: u64::MAX,
            guessing: GUESSING,
            progress: &|_, _| {},
        }
    }
}

/// What shrinking ended with.
pub struct Shrunk {
    /// The last input for which the test said yes, or else the original.
    pub input: Data,
    pub runs: u64,
    pub shrinking: Shrinking,
}

type StillFails<'a> = &'a mut dyn FnMut(&Data, Cancel) -> Result<bool>;

/// Shrinks `original` for as long as `fails` says yes. It is asked only about valid inputs.
pub fn shrink(
    domain: &Domain,
    original: &Candidate,
    limits: ShrinkLimits,
    fails: StillFails,
) -> Result<Shrunk> {
    let now = Instant::now();
    let mut attempts = ShrinkState {
        domain,
        limits,
        fails,
        best: original.input.clone(),
        runs: 0,
        started: now,
        guessing: None,
        stopped: false,
        error: None,
    };
    let read = |input: &Data| input.to_vec().context("cannot read an input");
    let mut possible = true;
    if let Some(spec) = domain.spec() {
        attempts.redraw(spec, original);
        let shrunk = spec.shrink(&read(&attempts.best)?, &mut |candidate| {
            attempts.probe(candidate)
        });
        shrunk.context("cannot shrink an invalid input")?;
    } else {
        if let MadeBy::Generator(call, seed) = &original.made_by {
            arguments::shrink(&mut attempts, call.clone(), *seed);
        }
        if domain.has_validators() {
            tokens::shrink(&read(&attempts.best)?, &mut |bytes| {
                attempts.probe(Proposal {
                    bytes,
                    is_guess: false,
                })
            });
        }
        possible = original.is_from_generator() || domain.has_validators();
    }
    let shrinking = match attempts.error {
        Some(error) => return Err(error),
        None if attempts.stopped => Shrinking::Stopped,
        None if possible => Shrinking::Finished,
        None => Shrinking::Impossible,
    };
    Ok(Shrunk {
        input: attempts.best,
        runs: attempts.runs,
        shrinking,
    })
}

/// Every candidate goes through this, which keeps the best and watches the limits.
struct ShrinkState<'a, 't> {
    domain: &'a Domain<'a>,
    limits: ShrinkLimits<'a>,
    fails: StillFails<'t>,
    best: Data,
    runs: u64,
    started: Instant,
    /// The start and the number of the guesses since the last success.
    guessing: Option<(Instant, u64)>,
    stopped: bool,
    error: Option<Error>,
}

impl ShrinkState<'_, '_> {
    fn must_stop(&mut self) -> bool {
        self.stopped |= interrupted()
            || self.error.is_some()
            || self.runs >= self.limits.runs
            || self.started.elapsed() >= self.limits.time;
        self.stopped
    }

    /// A fault that needs some structure, like many paths in a graph, may not survive cuts, and
    /// yet show on a far smaller input that is drawn in the same way.
    fn redraw(&mut self, spec: &Spec, original: &Candidate) {
        let size = original.input.len();
        let (spec, seed, strategy) = match &original.made_by {
            _ if size <= LARGE_BYTES => return,
            MadeBy::Draw(spec, seed, strategy) => (spec, *seed, *strategy),
            _ => (spec, 0, Strategy::Mixed),
        };
        for bytes in spec.draw_smaller(seed, strategy, &interrupted) {
            let candidate = Proposal {
                bytes: &bytes,
                is_guess: false,
            };
            if bytes.len() as u64 > size / 4 || self.probe(candidate) != Probe::Passes {
                break;
            }
        }
    }

    fn probe(&mut self, candidate: Proposal) -> Probe {
        let is_too_costly = candidate.is_guess && {
            let (since, guesses) = self.guessing.get_or_insert_with(|| (Instant::now(), 0));
            *guesses += 1;
            since.elapsed() > self.limits.guessing || *guesses > self.limits.guesses
        };
        if is_too_costly || self.must_stop() {
            return Probe::Stop;
        }
        let admitted = self
            .domain
            .admit(Candidate::new(candidate.bytes.to_vec(), ""), &interrupted);
        if self
            .or_stop(admitted)
            .is_some_and(|it| self.try_valid(it.input))
        {
            Probe::Fails
        } else {
            Probe::Passes
        }
    }

    fn try_valid(&mut self, input: Data) -> bool {
        self.runs += 1;
        (self.limits.progress)(self.runs, &self.best);
        let fails = (self.fails)(&input, &interrupted);
        let fails = self.or_stop(fails);
        if fails {
            (self.best, self.guessing) = (input, None);
        }
        fails
    }

    fn or_stop<T: Default>(&mut self, answer: Result<T>) -> T {
        answer.unwrap_or_else(|error| {
            self.error = (!interrupted()).then_some(error);
            T::default()
        })
    }
}
