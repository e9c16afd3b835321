//! Keeps the problem's own cases, which a person chose, whatever they show.

use super::{Aim, Feedback, Signal, key_of};
use crate::Candidate;
use crate::candidate::MadeBy;

pub static SEED: Feedback = Feedback {
    name: "seed",
    reason: "is a case of the suite",
    aim: Aim::Novelty,
    observe: |run, signals| {
        let is_own = matches!(run.candidate.made_by, MadeBy::Suite { .. });
        signals.extend(is_own.then(|| signal(run.candidate, 0)));
    },
};

/// A signal whose key no other input has.
pub fn signal(candidate: &Candidate, value: u64) -> Signal {
    Signal::score(key_of(candidate.input.digest().ok()), value)
}
