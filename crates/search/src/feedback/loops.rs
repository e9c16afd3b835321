//! Keeps, for each class of answer, the inputs on which each loop runs most often for their size.
//!
//! Loops run longest where a program gives up, so work alone seldom leads to a long way that
//! succeeds. Counting rounds per value strips all that the loop does not use, and so exposes a
//! program that takes the input's size for a bound on the loop.

use super::{Aim, Feedback, RunData, Signal, SignalKind, answer, rounded};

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
    let is_short = (1..=MOST_VALUES).contains(&run.values);
    let Some(class) = answer::class_of(run).filter(|_| is_short) else {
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
