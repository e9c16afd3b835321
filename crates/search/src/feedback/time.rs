//! A *feedback* tells a search which inputs to keep for mutating: it gives each run a key and a
//! score, and the best input for each key is kept. This one keeps those that took most CPU time.

use super::{Aim, Feedback, Signal, seed};

/// Inputs are hashed to this many keys, so that several are kept: one may owe its time to noise.
const KEPT: u64 = 4;
/// A *preview* is a scaled-down form of a full-size random input. Previews have this many keys of
/// their own, about one for each strategy of making such inputs.
const KEPT_PREVIEWS: u64 = 48;

pub static TIME: Feedback = Feedback {
    name: "time",
    reason: "took long",
    aim: Aim::Time,
    observe: |run, signals| {
        if let Some(cpu) = run.cpu {
            let key = match run.candidate.preview_of {
                Some(turn) => KEPT + turn % KEPT_PREVIEWS,
                None => seed::signal(run.candidate, 0).key % KEPT,
            };
            signals.push(Signal::score(key, cpu.as_micros() as u64));
        }
    },
};
