//! The feedback that keeps every case of the problem's own suite for the search to mutate.
//!
//! A person chose those cases, so they are worth keeping even if their runs show nothing new.

use super::{Aim, Feedback, Signal, key_of};
use crate::Candidate;

pub static SEED: Feedback = Feedback {
    name: "seed",
    reason: "is a case of the suite",
    aim: Aim::Novelty,
    observe: |run, signals| {
        if run.candidate.is_own_case() {
            signals.push(signal(run.candidate, 0));
        }
    },
};

/// A signal whose key is the input's digest. No other input has that key, so the search keeps it.
pub fn signal(candidate: &Candidate, value: u64) -> Signal {
    Signal::score(key_of(candidate.input.digest().ok()), value)
}
