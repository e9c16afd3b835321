//! Chooses a few sets that together hold many items: by a minimum set cover, or greedily by weight.

use std::collections::{BTreeSet, HashMap};
use std::hash::Hash;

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

/// Greedily chooses up to `most` sets, and returns their indices. Each is the set whose items add
/// the most gain, and it stops when none adds at least 1. `gain(item, n)` is what an item is worth
/// if `n` chosen sets hold it already. Earlier sets win ties.
pub fn by_gain<T: Hash + Eq>(
    sets: &[Vec<T>],
    gain: impl Fn(&T, usize) -> f64,
    most: usize,
) -> Vec<usize> {
    let mut chosen = Vec::new();
    let mut held = HashMap::new();
    // Gains only fall, so a set is counted again only if its old gain would win.
    let mut gains = vec![f64::INFINITY; sets.len()];
    while chosen.len() < most {
        let mut best: Option<usize> = None;
        for (at, set) in sets.iter().enumerate() {
            let to_beat = best.map_or(1f64.next_down(), |best| gains[best]);
            if gains[at] > to_beat {
                let of_item = |item| gain(item, held.get(item).copied().unwrap_or(0));
                gains[at] = set.iter().map(of_item).sum();
                if gains[at] > to_beat {
                    best = Some(at);
                }
            }
        }
        let Some(best) = best else { break };
        for item in &sets[best] {
            *held.entry(item).or_insert(0) += 1;
        }
        gains[best] = 0.0;
        chosen.push(best);
    }
    chosen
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
        let once = |&item: &u8, held| if held == 0 { f64::from(item) } else { 0.0 };
        assert_eq!(by_gain(&sets, once, 9), [2, 1, 3]);
        assert_eq!(by_gain(&sets, once, 2), [2, 1]);
        let fading = |_: &u8, held| 0.5f64.powi(held as i32);
        assert_eq!(by_gain(&sets, fading, 9), [1, 4, 2, 3]);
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
