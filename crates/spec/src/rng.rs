//! This crate's only source of randomness. A seed must give the same inputs on every machine, so it
//! offers no floats, and uses a generator whose output does not depend on the platform.

use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::solve::interval::Interval;

pub struct Rng(ChaCha8Rng);

impl Rng {
    /// A stream of random numbers. `label` names what it is for, and `turn` numbers the uses for
    /// that purpose. Streams that differ in any of the three arguments are independent.
    pub fn new(seed: u64, label: &str, turn: u64) -> Self {
        let key = [&seed.to_le_bytes(), &turn.to_le_bytes(), label.as_bytes()].concat();
        Rng(ChaCha8Rng::from_seed(blake3::hash(&key).into()))
    }

    /// A number below `limit`, which is not zero.
    #[inline]
    pub fn below(&mut self, limit: usize) -> usize {
        self.0.random_range(0..limit)
    }

    pub fn one_in(&mut self, times: usize) -> bool {
        self.below(times) == 0
    }

    pub fn coin(&mut self) -> bool {
        self.one_in(2)
    }

    /// Any member of `range`, or its low end if it is empty.
    #[inline]
    pub fn within(&mut self, range: Interval) -> i128 {
        match u64::try_from(range.hi.abs_diff(range.lo)) {
            _ if range.lo >= range.hi => range.lo,
            Ok(width) => range.lo + i128::from(self.0.random_range(0..=width)),
            Err(_) => self.0.random_range(range.lo..=range.hi),
        }
    }

    pub fn between(&mut self, lo: i128, hi: i128) -> i128 {
        self.within(Interval::new(lo, hi))
    }

    /// A member of `range`. Its distance from the low end is equally likely to have any bit length.
    pub fn log_uniform(&mut self, range: Interval) -> i128 {
        let width = (range.size() - 1).max(0);
        let most = width >> self.below(128 - width.leading_zeros() as usize + 1);
        range.lo + self.between((most + 1) / 2, most)
    }

    /// One of `items`, which is not empty.
    #[inline]
    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }

    /// One of `items`, if there are any.
    pub fn choose<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        items.get(self.below(items.len().max(1)))
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        items.shuffle(&mut self.0);
    }

    pub fn shuffled<T>(&mut self, items: impl IntoIterator<Item = T>) -> Vec<T> {
        let mut items = Vec::from_iter(items);
        self.shuffle(&mut items);
        items
    }
}

/// The item at index `turn`, wrapping round at the end of `items`.
pub fn cycled<T: Copy>(items: &[T], turn: u64) -> T {
    items[(turn % items.len() as u64) as usize]
}
