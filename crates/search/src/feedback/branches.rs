//! Branch coverage as a *feedback*, a rule for which inputs a search keeps to mutate. It keeps an
//! input for each branch of the programs, and for each rough number of times that it is taken.

use super::{Aim, Feedback, Signal};

/// A branch's hit counts fall into buckets, much as in AFL. These are the buckets' upper ends.
const COUNT_CLASSES: [u64; 8] = [1, 2, 3, 7, 15, 31, 127, 1023];

pub static BRANCHES: Feedback = Feedback {
    name: "branches",
    reason: "takes a new branch",
    aim: Aim::Novelty,
    observe: |run, signals| {
        for (program, trace) in run.traced() {
            for &(edge, count) in &trace.edges {
                // An input is kept for each new key. `program` fills the key's top byte. The lowest
                // byte is 0 for the branch itself, and otherwise 1 plus the bucket's index.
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
