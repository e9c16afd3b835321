//! A feedback, which tells a search what inputs to keep: the small ones on which the programs do
//! most work, in all and in each of their busiest loops. Work is the number of branches (*edges*)
//! taken, so it is exact even where it takes microseconds.

use std::cmp::Reverse;

use super::{Aim, Feedback, RunData, Signal};

/// The most values in an input of each size class. Growth alone always adds work, so a pattern
/// shows only among inputs of one size.
const SIZES: [u64; 3] = [24, 100, 400];
/// How many of a program's branches, those taken most often, get a score of their own.
const BUSIEST_EDGES: usize = 4;

pub static WORK: Feedback = Feedback {
    name: "work",
    reason: "takes much work",
    aim: Aim::Work,
    observe,
};

fn observe(run: &RunData, signals: &mut Vec<Signal>) {
    let Some(size) = SIZES.iter().position(|&most| run.values <= most) else {
        return;
    };
    for (program, trace) in run.traced() {
        // The best input is kept for each key. `edge + 1` below keeps edge 0 apart from this total.
        let key = program | size as u64;
        signals.push(Signal::score(key, trace.steps));
        let mut edges = trace.edges.clone();
        if edges.len() > BUSIEST_EDGES {
            edges
                .select_nth_unstable_by_key(BUSIEST_EDGES, |&(edge, count)| (Reverse(count), edge));
        }
        let busiest = edges.iter().take(BUSIEST_EDGES);
        signals.extend(busiest.map(|(edge, count)| Signal::score(key | (edge + 1) << 8, *count)));
    }
}
