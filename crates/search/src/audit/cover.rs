//! Chooses a few sets that together hold many items: by a minimum set cover, or greedily by weight.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

/// Branches that the exact search may take before it settles for the best so far.
const SEARCH_LIMIT: usize = 20_000;

/// The indices, in order, of as few `sets` as cover their union. Earlier sets win ties.
pub fn smallest_cover(sets: &[BTreeSet<usize>]) -> Vec<usize> {
    let everything: BTreeSet<usize> = sets.iter().flatten().copied().collect();
    let mut distinct = BTreeSet::new();
    let mut search = CoverSearch {
        sets,
        candidates: (0..sets.len())
            .filter(|&i| distinct.insert(&sets[i]))
            .collect(),
        chosen: Vec::new(),
        best: None,
        branches: 0,
    };
    search.extend(&everything);
    let mut best = search.best.unwrap_or_default();
    best.sort_unstable();
    best
}

/// What an item is worth to a further set, by how many sets hold it already.
const FADING: [f64; 6] = [1.0, 0.6, 0.4, 0.25, 0.15, 0.1];

/// Takes sets one by one, each time the one whose items add the most worth for its cost.
#[derive(Clone)]
pub struct GreedyCover<'a> {
    sets: &'a [Vec<usize>],
    /// For each item: its worth, and whether that fades rather than ends once a set holds it.
    worths: Vec<(f64, bool)>,
    /// What each item is worth on top, to the first set that holds it.
    bonuses: Vec<f64>,
    held: Vec<usize>,
    costs: Vec<f64>,
    /// The sets that are left, each with the bits of its last known gain for its cost. Gains only
    /// fall, so a set is counted again only when it comes to the top. Earlier sets win ties.
    queue: BinaryHeap<(u64, Reverse<usize>)>,
    is_gone: Vec<bool>,
}

impl<'a> GreedyCover<'a> {
    pub fn new(
        sets: &'a [Vec<usize>],
        worths: Vec<(f64, bool)>,
        cost: impl Fn(usize) -> f64,
    ) -> Self {
        let unknown = f64::INFINITY.to_bits();
        GreedyCover {
            sets,
            bonuses: vec![0.0; worths.len()],
            held: vec![0; worths.len()],
            worths,
            costs: (0..sets.len()).map(cost).collect(),
            queue: (0..sets.len()).map(|at| (unknown, Reverse(at))).collect(),
            is_gone: vec![false; sets.len()],
        }
    }

    pub fn add_bonus(&mut self, item: usize, bonus: f64) {
        self.bonuses[item] += bonus;
    }

    fn gain(&self, item: usize) -> f64 {
        match (self.held[item], self.worths[item]) {
            (0, (worth, _)) => worth + self.bonuses[item],
            (held, (worth, true)) => worth * FADING.get(held).unwrap_or(&0.0),
            _ => 0.0,
        }
    }

    /// Whether a further set would gain by this item.
    pub fn gains(&self, item: usize) -> bool {
        self.gain(item) > 0.0
    }

    /// Whether no set that was taken holds this item.
    pub fn is_new(&self, item: usize) -> bool {
        self.held[item] == 0
    }

    pub fn take(&mut self, set: usize) {
        self.rule_out(set);
        self.sets[set].iter().for_each(|&item| self.held[item] += 1);
    }

    pub fn rule_out(&mut self, set: usize) {
        self.is_gone[set] = true;
    }

    /// Takes the best set that `fits`, if it gains at least its cost. The others that it comes
    /// across are dropped, so a set that does not fit must never fit again.
    pub fn take_best(&mut self, fits: impl Fn(usize) -> bool) -> Option<usize> {
        while let Some((known, Reverse(set))) = self.queue.pop() {
            if self.is_gone[set] || !fits(set) {
                continue;
            }
            let gain: f64 = self.sets[set].iter().map(|&item| self.gain(item)).sum();
            let ratio = gain / self.costs[set];
            if ratio.to_bits() == known {
                self.take(set);
                return Some(set);
            }
            if ratio >= 1.0 {
                self.queue.push((ratio.to_bits(), Reverse(set)));
            }
        }
        None
    }
}

/// Branch and bound. The fullest set is tried first, so the first cover found is a greedy one.
struct CoverSearch<'a> {
    sets: &'a [BTreeSet<usize>],
    /// The indices of the sets, without duplicates of earlier ones.
    candidates: Vec<usize>,
    chosen: Vec<usize>,
    best: Option<Vec<usize>>,
    branches: usize,
}

impl CoverSearch<'_> {
    /// Tries the ways to add sets to `chosen` that cover the `missing` items, and updates `best`.
    fn extend(&mut self, missing: &BTreeSet<usize>) {
        let holders = |item: &usize| {
            let candidates = self.candidates.iter().copied();
            Vec::from_iter(candidates.filter(|&i| self.sets[i].contains(item)))
        };
        // Branch on the item that the fewest sets hold. If none is missing, this is a cover.
        let Some(mut options) = missing.iter().map(holders).min_by_key(Vec::len) else {
            self.best = Some(self.chosen.clone());
            return;
        };
        // A branch of a large problem takes longer, so it counts as several.
        self.branches += 1 + missing.len() * self.candidates.len() / 100;
        options.sort_by_cached_key(|&i| missing.difference(&self.sets[i]).count());
        for option in options {
            let is_futile = |best: &Vec<usize>| {
                self.chosen.len() + 1 >= best.len() || self.branches > SEARCH_LIMIT
            };
            if self.best.as_ref().is_some_and(is_futile) {
                return;
            }
            self.chosen.push(option);
            self.extend(&(missing - &self.sets[option]));
            self.chosen.pop();
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn sets_are_chosen_by_what_they_add() {
        let sets = [vec![1, 2], vec![1, 2, 3], vec![9], vec![4], vec![1, 2, 3]];
        let taken = |fades: bool, fits: fn(usize) -> bool| {
            let worths = (0..10).map(|item| (f64::from(item), fades));
            let mut cover = GreedyCover::new(&sets, worths.collect(), |_| 1.0);
            Vec::from_iter(std::iter::from_fn(|| cover.take_best(fits)))
        };
        assert_eq!(taken(false, |_| true), [2, 1, 3]);
        assert_eq!(taken(false, |set| set != 1), [2, 4, 3]);
        assert_eq!(taken(true, |_| true), [2, 1, 3, 4, 0]);
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn no_smaller_cover_exists(
            sets in prop::collection::vec(prop::collection::btree_set(0..9usize, 0..5), 0..8)
        ) {
            let union = |chosen: &[usize]| -> BTreeSet<usize> {
                chosen.iter().flat_map(|&i| sets[i].clone()).collect()
            };
            let everything = union(&Vec::from_iter(0..sets.len()));
            let fewest = (0..1u32 << sets.len())
                .map(|mask| Vec::from_iter((0..sets.len()).filter(|i| mask >> i & 1 == 1)))
                .filter(|chosen| union(chosen) == everything)
                .map(|chosen| chosen.len())
                .min();
            let cover = smallest_cover(&sets);
            prop_assert_eq!(union(&cover), everything);
            prop_assert_eq!(Some(cover.len()), fewest);
        }
    }
}
