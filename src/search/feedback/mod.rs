//! What a run shows about its input, as keys and values for the corpus.

use std::time::Duration;

use super::Candidate;

/// How many slow inputs are kept. Several, since one may owe its time to noise.
const SLOW_INPUTS_KEPT: u64 = 4;

/// A kind of signal.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Feedback {
    /// The input is worth mutating whatever it shows, like a case of the suite.
    Seed,
    Time,
}

/// One thing that a run showed. A higher value is better.
#[derive(Clone, Copy)]
pub struct Signal {
    pub feedback: Feedback,
    pub key: u64,
    pub value: u64,
}

impl Signal {
    pub fn seed(candidate: &Candidate) -> Self {
        Signal {
            feedback: Feedback::Seed,
            key: key_of(candidate),
            value: 0,
        }
    }

    pub fn time(candidate: &Candidate, cpu: Duration) -> Self {
        Signal {
            feedback: Feedback::Time,
            key: key_of(candidate) % SLOW_INPUTS_KEPT,
            value: cpu.as_micros() as u64,
        }
    }
}

fn key_of(candidate: &Candidate) -> u64 {
    let digest = candidate
        .input
        .digest()
        .map(|it| it.as_bytes().first_chunk().copied());
    digest.ok().flatten().map_or(0, u64::from_le_bytes)
}
