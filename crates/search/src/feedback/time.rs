//! Keeps the inputs that took longest by the clock.

use super::{Aim, Feedback, Signal, seed};

/// Inputs are hashed to this many keys. So several are kept, since one may owe its time to noise.
const KEPT: u64 = 4;
/// Previews have this many keys of their own: about one for each strategy of drawing.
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
