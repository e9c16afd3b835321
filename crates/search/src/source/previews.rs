//! Chooses the order of the random inputs (*draws*) of full size, of which a search has time for
//! only a few. Each draw has a number, its *turn*.
//!
//! Each is first drawn at a fraction of its size, as a preview. Work that grows faster than the
//! input stands out there already, so the draws with slow previews go first.

use std::collections::HashSet;

use parking_lot::Mutex;

use crate::Corpus;
use crate::feedback::time::TIME;
use judge_judging::run::Shard;

/// A preview is slow if it takes `SLOWDOWN` times as long as the median, plus `NOISE_MICROSECONDS`.
/// The quickest time is first taken off both, since it may be a fixed cost, as of a sieve.
const SLOWDOWN: u64 = 3;
const NOISE_MICROSECONDS: u64 = 8_000;

/// The draws of full size that have been made, by their turns.
#[derive(Default)]
pub struct FullSizeOrder(Mutex<HashSet<u64>>);

impl FullSizeOrder {
    /// The turn to draw next, among those not yet made: the one with the slowest preview if that is
    /// slow, and else the lowest that belongs to `shard`, this machine's part of the search.
    pub fn next(&self, corpus: &Corpus, shard: Shard) -> u64 {
        let kept = corpus.scored(&TIME);
        // The turn and the time of each preview, slowest first.
        let previews = kept
            .iter()
            .filter_map(|(it, time)| Some((it.preview_of?, *time)));
        let previews = Vec::from_iter(previews);
        let median = previews.get(previews.len() / 2).map_or(0, |it| it.1);
        let quickest = previews.last().map_or(0, |it| it.1);
        let usual = SLOWDOWN * (median - quickest) + NOISE_MICROSECONDS;
        let slow = previews.iter().take_while(|it| it.1 - quickest > usual);
        let mut made = self.0.lock();
        let in_order = (0..).map(|turn| shard.case(turn));
        let mut turns = slow.map(|it| it.0).chain(in_order);
        turns.find(|&turn| made.insert(turn)).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::feedback::Signal;
    use crate::{Candidate, Signals};

    #[test]
    fn slow_previews_go_first_and_no_turn_comes_twice() {
        for start in [0, 200] {
            let mut corpus = Corpus::default();
            for (turn, milliseconds) in (0..).zip([5, 40, 6, 7, 90, 5, 15]) {
                let mut preview = Candidate::new(Vec::new(), "");
                preview.preview_of = Some(turn);
                let time = Signal::score(turn, 1000 * (start + milliseconds));
                corpus.add(preview, &Signals::of(&TIME, vec![time]));
            }
            let turns = FullSizeOrder::default();
            assert_eq!(
                [(); 6].map(|()| turns.next(&corpus, Shard::WHOLE)),
                [4, 1, 0, 2, 3, 5]
            );
        }
    }
}
