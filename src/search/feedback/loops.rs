//! Keeps, for each class of answer, the shortest input on which each loop runs most often.
//!
//! Loops run longest where a program gives up, so work alone seldom leads to a long way that
//! succeeds. Preferring the shortest input strips all that the loop does not use.

use super::{Aim, Feedback, RunData, Signal, answer, key_of};

/// The most values in an input of each size class.
const SIZES: [u64; 2] = [30, 100];
/// Branch coverage tells apart the counts below this.
const LEAST_COUNT: u64 = 3;

pub static LOOPS: Feedback = Feedback {
    name: "loops",
    reason: "runs a loop often for its kind of answer",
    aim: Aim::Novelty,
    observe,
};

fn observe(run: &RunData, signals: &mut Vec<Signal>) {
    let size = SIZES.iter().position(|&most| run.values <= most);
    let Some(class) = size.zip(answer::class_of(run)).map(key_of) else {
        return;
    };
    for (program, trace) in run.traced() {
        // A count beyond the number of values is that of an inner loop, or of reading digits.
        let counts = LEAST_COUNT..=run.values;
        let loops = trace.edges.iter().filter(|it| counts.contains(&it.1));
        signals.extend(loops.map(|&(edge, count)| Signal::score(class ^ (program | edge), count)));
    }
}
