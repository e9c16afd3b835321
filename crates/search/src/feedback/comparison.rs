//! A feedback, which tells a search what inputs to keep: for each comparison in a program (a
//! *site*), those that bring its operands closest together, from either side. For each signal's
//! key, the input with the highest value is kept.

use super::{Aim, Feedback, Signal, SignalKind, rounded};

pub static COMPARISON: Feedback = Feedback {
    name: "comparisons",
    reason: "comes close at a comparison",
    aim: Aim::Novelty,
    observe: |run, signals| {
        for (program, trace) in run.traced() {
            for &(site, a, b) in &trace.comparisons {
                let key = program | site << 8;
                let distance = a.abs_diff(b);
                // `!` reverses the order, so that closer operands get a higher value.
                let value = !rounded(distance);
                // 1, 2 or 3, as `a` is less, equal or greater.
                let side = (a.cmp(&b) as i64 + 2) as u64;
                let kind = if a == b {
                    SignalKind::Score
                } else {
                    SignalKind::Operands(a, b)
                };
                signals.push(Signal { key, value, kind });
                // A good suite hits each boundary, and misses it by one on either side. A wider
                // miss gets a score for its side, under a key that `+ 4` keeps apart.
                signals.push(match distance {
                    0 | 1 => Signal::feature(key + side),
                    _ => Signal::score(key + side + 4, value),
                });
            }
        }
    },
};
