//! Shrinks a failing input by whatever can vouch for the smaller ones: the description, else
//! the generator that printed it and the validator programs.

mod arguments;
mod tokens;

use std::time::{Duration, Instant};

use super::{Candidate, Shrinking, Sources};
use crate::data::Data;
use crate::error::{Context, Error, Result};
use crate::exec::{Cancel, interrupted};
use crate::input::{Probe, Proposal};

/// How long guessing goes on after the last success. Only slow programs reach this.
const GUESSING: Duration = Duration::from_secs(6);
/// Above this size, a drawn input is first drawn again with lower counts.
const LARGE_BYTES: u64 = 8 << 10;

/// When to stop shrinking.
#[derive(Clone, Copy)]
pub struct Effort<'a> {
    pub time: Duration,
    /// The most inputs to try.
    pub runs: u64,
    /// Told the inputs tried so far, and the size of the best.
    pub progress: &'a (dyn Fn(u64, u64) + Sync),
}

impl Effort<'_> {
    pub fn new(time: Duration) -> Self {
        Effort {
            time,
            runs: u64::MAX,
            progress: &|_, _| {},
        }
    }
}

pub struct Reduced {
    /// The last input for which the test said yes, or else the original.
    pub input: Data,
    pub runs: u64,
    pub shrinking: Shrinking,
}

type Test<'a> = &'a mut dyn FnMut(&Data, Cancel) -> Result<bool>;

/// Shrinks `original` for as long as `fails` says yes. It is asked only about valid inputs.
pub fn reduce(
    sources: &Sources,
    original: &Candidate,
    effort: Effort,
    fails: Test,
) -> Result<Reduced> {
    let now = Instant::now();
    let mut trier = Trier {
        sources,
        effort,
        fails,
        best: original.input.clone(),
        runs: 0,
        started: now,
        guessing_since: None,
        stopped: false,
        error: None,
    };
    let read = |input: &Data| input.to_vec().context("cannot read an input");
    let mut possible = true;
    if let Some(spec) = sources.spec() {
        trier.redraw(original);
        let shrunk = spec.shrink(&read(&trier.best)?, &mut |candidate| trier.probe(candidate));
        shrunk.context("cannot shrink an invalid input")?;
    } else {
        if let Some((line, seed)) = &original.printed_by {
            arguments::shrink(&mut trier, line.clone(), *seed);
        }
        if sources.has_validators() {
            tokens::shrink(&read(&trier.best)?, &mut |bytes| {
                trier.probe(Proposal {
                    bytes,
                    is_guess: false,
                })
            });
        }
        possible = original.printed_by.is_some() || sources.has_validators();
    }
    let shrinking = match trier.error {
        Some(error) => return Err(error),
        None if trier.stopped => Shrinking::Stopped,
        None if possible => Shrinking::Finished,
        None => Shrinking::Impossible,
    };
    Ok(Reduced {
        input: trier.best,
        runs: trier.runs,
        shrinking,
    })
}

/// Every candidate goes through this, which keeps the best and watches the limits.
struct Trier<'a, 't> {
    sources: &'a Sources<'a>,
    effort: Effort<'a>,
    fails: Test<'t>,
    best: Data,
    runs: u64,
    started: Instant,
    guessing_since: Option<Instant>,
    stopped: bool,
    error: Option<Error>,
}

impl Trier<'_, '_> {
    fn must_stop(&mut self) -> bool {
        self.stopped |= interrupted()
            || self.error.is_some()
            || self.runs >= self.effort.runs
            || self.started.elapsed() >= self.effort.time;
        self.stopped
    }

    /// A fault that needs some structure, like many paths in a graph, may not survive cuts, and
    /// yet show on a far smaller input that is drawn in the same way.
    fn redraw(&mut self, original: &Candidate) {
        let size = original.input.len();
        let Some((spec, seed, index)) = original.drawn_from.as_ref().filter(|_| size > LARGE_BYTES)
        else {
            return;
        };
        for bytes in spec.draw_smaller(*seed, *index) {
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
        let tired = candidate.is_guess
            && self
                .guessing_since
                .get_or_insert_with(Instant::now)
                .elapsed()
                > GUESSING;
        if tired || self.must_stop() {
            return Probe::Stop;
        }
        let input = Data::from(candidate.bytes.to_vec());
        let accepted = self.sources.accepts(&input, &interrupted);
        if self.or_stop(accepted) && self.try_valid(input) {
            Probe::Fails
        } else {
            Probe::Passes
        }
    }

    fn try_valid(&mut self, input: Data) -> bool {
        self.runs += 1;
        if self.runs % 16 == 1 || self.runs < 100 {
            (self.effort.progress)(self.runs, self.best.len());
        }
        let fails = (self.fails)(&input, &interrupted);
        let fails = self.or_stop(fails);
        if fails {
            (self.best, self.guessing_since) = (input, None);
        }
        fails
    }

    fn or_stop(&mut self, answer: Result<bool>) -> bool {
        answer.unwrap_or_else(|error| {
            self.error = (!interrupted()).then_some(error);
            false
        })
    }
}
