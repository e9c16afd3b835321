//! Keeps, for each class of answer, the inputs on which each loop runs most often for their size.
//!
//! A loop usually runs longest where the answer is a failure, such as `No`. So total work seldom
//! leads to a long path that succeeds, and each class of answer gets scores of its own. A score is
//! rounds for each value of the input, which rises as unused values are cut away. That exposes a
//! program that takes the input's size for a bound on the loop.

use super::{Aim, Feedback, RunData, Signal, SignalKind, answer, rounded};

/// Only inputs with up to this many values get a score.
const MOST_VALUES: u64 = 100;
/// Branch coverage tells apart the counts below this.
const LEAST_COUNT: u64 = 3;
/// The score of one round per value. More are those of an inner loop, or of reading digits.
const FULL_SCORE: u64 = 256;

pub static LOOPS: Feedback = Feedback {
    name: "loops",
    reason: "runs a loop often for its size and kind of answer",
    aim: Aim::Novelty,
    observe,
};

fn observe(run: &RunData, signals: &mut Vec<Signal>) {
    if !(1..=MOST_VALUES).contains(&run.values) {
        return;
    }
    let Some(class) = answer::class_of(run) else {
        return;
    };
    // Two sizes for each doubling, since a record is easier to beat at its own size.
    let size = 1 + rounded(run.values) / 4;
    for (program, trace) in run.traced() {
        for &(edge, count) in trace.edges.iter().filter(|it| it.1 >= LEAST_COUNT) {
            let key = class ^ (program | edge << 8);
            let value = FULL_SCORE * count.min(run.values) / run.values;
            let at_this_size = match value {
                FULL_SCORE => SignalKind::Full,
                _ => SignalKind::Score,
            };
            let both = [(key, SignalKind::Record), (key ^ size, at_this_size)];
            signals.extend(both.map(|(key, kind)| Signal { key, value, kind }));
        }
    }
}
