//! Keeps the problem's own cases, which a person chose, whatever they show.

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

/// A signal whose key no other input has.
pub fn signal(candidate: &Candidate, value: u64) -> Signal {
    Signal::score(key_of(candidate.input.digest().ok()), value)
}
