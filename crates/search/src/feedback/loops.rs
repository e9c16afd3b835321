//! A feedback, which tells a search what inputs to keep. For each class of answer (such as zero or
//! `No`), it keeps the inputs on which each loop runs most often for their size.
//!
//! A loop usually runs longest where the answer is a failure, such as `No`. So total work seldom
//! leads to a long path that succeeds, and each class of answer gets scores of its own. The score
//! is the loop's iterations divided by the number of values in the input, so it rises as unused
//! values are cut away. That exposes a program that takes the input's size for a bound on the loop.

use super::{Aim, Feedback, RunData, Signal, SignalKind, answer, rounded};

/// Only inputs with up to this many values get a score.
const MOST_VALUES: u64 = 100;
/// A branch taken fewer times gets no score, since branch coverage tells those counts apart.
const LEAST_COUNT: u64 = 3;
/// The top score, for one iteration per value. More come from an inner loop or from reading digits.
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
    // Two size classes for each doubling, since a record is easier to beat at its own size.
    let size = 1 + rounded(run.values) / 4;
    for (program, trace) in run.traced() {
        for &(edge, count) in trace.edges.iter().filter(|it| it.1 >= LEAST_COUNT) {
            let key = class ^ (program | edge << 8);
            let value = FULL_SCORE * count.min(run.values) / run.values;
            let at_this_size = match value {
                FULL_SCORE => SignalKind::Full,
                _ => SignalKind::Score,
            };
            // The best input is kept for each key: one across all sizes, and one for this size.
            let both = [(key, SignalKind::Record), (key ^ size, at_this_size)];
            signals.extend(both.map(|(key, kind)| Signal { key, value, kind }));
        }
    }
}
