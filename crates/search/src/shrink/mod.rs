//! Shrinks a failing input. Every smaller input must be valid, so this works from the description
//! if there is one, and else from the generator that printed it and the validator programs.

mod arguments;
mod tokens;

use std::time::{Duration, Instant};

use super::candidate::{MadeBy, read};
use super::{Candidate, Domain, Shrinking};
use judge_exec::data::Data;
use judge_exec::error::{Context, Error, Result};
use judge_exec::process::{Cancel, interrupted};
use judge_spec::{Probe, Proposal, Spec, Strategy};

/// How long random edits go on after the last gain, in a thorough and in a brisk shrinking.
const THOROUGH_EDITING: Duration = Duration::from_secs(6);
const BRISK_EDITING: Duration = Duration::from_millis(150);
/// A brisk shrinking ends once the input has not lost a tenth of its length for this long, or for
/// `PATIENT_TRIES` tries if those take longer.
const BRISK_PATIENCE: Duration = Duration::from_millis(700);
const PATIENT_TRIES: u64 = 24;
/// Above this size, smaller draws are tried before any cut.
const LARGE_BYTES: u64 = 8 << 10;

/// When to stop shrinking.
#[derive(Clone, Copy)]
pub struct ShrinkLimits<'a> {
    pub time: Duration,
    /// The most inputs to try.
    pub runs: u64,
    /// When no orderly step helps, random edits are tried. This many in a row may gain nothing.
    pub edits: u64,
    /// How long such edits go on after the last gain.
    pub editing: Duration,
    /// How long it goes on without getting much shorter.
    pub patience: Duration,
    /// Told the inputs tried so far, and the best.
    pub progress: &'a (dyn Fn(u64, &Data) + Sync),
}

impl ShrinkLimits<'_> {
    pub fn new(time: Duration) -> Self {
        ShrinkLimits {
            time,
            runs: u64::MAX,
            edits: u64::MAX,
            editing: THOROUGH_EDITING,
            patience: Duration::MAX,
            progress: &|_, _| {},
        }
    }

    pub(crate) fn is_brisk(&self) -> bool {
        self.patience < Duration::MAX
    }

    /// For a user who is waiting to see a first counterexample. It stops once more effort is
    /// unlikely to make the input easier to read.
    pub fn brisk(time: Duration) -> Self {
        ShrinkLimits {
            editing: BRISK_EDITING,
            patience: BRISK_PATIENCE,
            ..Self::new(time)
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
    let mut attempts = ShrinkState {
        domain,
        limits,
        fails,
        best: original.input.clone(),
        runs: 0,
        started: Instant::now(),
        editing: None,
        milestone: Milestone::now(&original.input, 0),
        stopped: false,
        error: None,
    };

    if let Some(spec) = domain.spec() {
        attempts.redraw(spec, original);
        let shrunk = spec.shrink(&read(&attempts.best)?, &mut |candidate| {
            attempts.propose(candidate)
        });
        shrunk.context("cannot shrink an invalid input")?;
    } else {
        if let MadeBy::Generator(call, seed) = &original.made_by {
            arguments::shrink(&mut attempts, call.clone(), *seed);
        }
        if domain.has_validators() {
            tokens::shrink(&read(&attempts.best)?, &mut |bytes| attempts.probe(bytes));
        }
    }
    let possible =
        domain.spec().is_some() || domain.has_validators() || original.is_from_generator();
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
    /// The start and the number of the random edits since the last gain.
    editing: Option<(Instant, u64)>,
    milestone: Milestone,
    stopped: bool,
    error: Option<Error>,
}

/// The last time that the input had got much shorter.
struct Milestone {
    time: Instant,
    runs: u64,
    bytes: u64,
}

impl Milestone {
    fn now(input: &Data, runs: u64) -> Self {
        Milestone {
            time: Instant::now(),
            runs,
            bytes: input.len(),
        }
    }
}

impl ShrinkState<'_, '_> {
    fn must_stop(&mut self) -> bool {
        let is_stalled = self.milestone.time.elapsed() > self.limits.patience
            && self.runs > self.milestone.runs + PATIENT_TRIES;
        self.stopped |= interrupted()
            || is_stalled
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
            if bytes.len() as u64 > size / 4 || self.probe(&bytes) != Probe::Passes {
                break;
            }
        }
    }

    /// As [`Self::probe`], within the limits on random edits.
    fn propose(&mut self, proposal: Proposal) -> Probe {
        if proposal.is_guess {
            let (since, edits) = self.editing.get_or_insert_with(|| (Instant::now(), 0));
            *edits += 1;
            if since.elapsed() > self.limits.editing || *edits > self.limits.edits {
                return Probe::Stop;
            }
        }
        self.probe(proposal.bytes)
    }

    /// Tries an input that the validators have not seen yet. An invalid one counts as passing.
    fn probe(&mut self, bytes: &[u8]) -> Probe {
        if self.must_stop() {
            return Probe::Stop;
        }
        let candidate = Candidate::new(bytes.to_vec(), "");
        let admitted = self.domain.admit(candidate, &interrupted);
        let valid = self.or_stop(admitted);
        if valid.is_some_and(|it| self.try_valid(it.input)) {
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
            if input.len() * 10 <= self.milestone.bytes * 9 {
                self.milestone = Milestone::now(&input, self.runs);
            }
            self.best = input;
            self.editing = None;
        }
        fails
    }

    /// Keeps an error for the end, since the shrinkers cannot pass one on.
    fn or_stop<T: Default>(&mut self, answer: Result<T>) -> T {
        answer.unwrap_or_else(|error| {
            self.error = (!interrupted()).then_some(error);
            T::default()
        })
    }
}
