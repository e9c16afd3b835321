//! Minimum set cover.

use std::collections::BTreeSet;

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

/// Branch and bound. The fullest set is tried first, so the first cover found is a greedy one.
struct CoverSearch<'a> {
    sets: &'a [BTreeSet<usize>],
    candidates: Vec<usize>,
    chosen: Vec<usize>,
    best: Option<Vec<usize>>,
    branches: usize,
}

impl CoverSearch<'_> {
    fn extend(&mut self, missing: &BTreeSet<usize>) {
        let holders = |item: &usize| {
            let candidates = self.candidates.iter().copied();
            Vec::from_iter(candidates.filter(|&i| self.sets[i].contains(item)))
        };
        // Some set must supply the rarest item, and it leaves the fewest to choose from.
        let Some(mut options) = missing.iter().map(holders).min_by_key(Vec::len) else {
            self.best = Some(self.chosen.clone());
            return;
        };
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
