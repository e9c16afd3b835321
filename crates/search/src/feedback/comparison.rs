//! Keeps the inputs that come closest to the boundary of each comparison, from either side.

use super::{Aim, Feedback, Signal, SignalKind, rounded};

pub static COMPARISON: Feedback = Feedback {
    name: "comparisons",
    reason: "comes close at a comparison",
    aim: Aim::Novelty,
    observe: |run, signals| {
        for (program, trace) in run.traced() {
            for &(site, a, b) in &trace.comparisons {
                let (key, distance) = (program | site << 8, a.abs_diff(b));
                let (value, side) = (!rounded(distance), (a.cmp(&b) as i64 + 2) as u64);
                let kind = if a == b {
                    SignalKind::Score
                } else {
                    SignalKind::Operands(a, b)
                };
                signals.push(Signal { key, value, kind });
                signals.push(match distance {
                    0 | 1 => Signal::feature(key + side),
                    _ => Signal::score(key + side + 4, value),
                });
            }
        }
    },
};
