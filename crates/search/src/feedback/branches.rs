//! Keeps an input for each branch of the programs, and for each rough number of times it is taken.

use super::{Aim, Feedback, Signal};

/// The highest count in each class of counts but the last, much as in AFL.
const COUNT_CLASSES: [u64; 8] = [1, 2, 3, 7, 15, 31, 127, 1023];

pub static BRANCHES: Feedback = Feedback {
    name: "branches",
    reason: "takes a new branch",
    aim: Aim::Novelty,
    observe: |run, signals| {
        for (program, trace) in run.traced() {
            for &(edge, count) in &trace.edges {
                let key = program | edge << 8;
                let times = COUNT_CLASSES.partition_point(|&most| most < count);
                signals.extend([
                    Signal::feature(key),
                    Signal::score(key + 1 + times as u64, 0),
                ]);
            }
        }
    },
};
