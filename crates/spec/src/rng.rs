//! The only source of randomness. Drawn inputs are promised byte for byte, so it offers
//! integers alone, from a generator whose stream is the same on every machine.

use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::solve::interval::Interval;

pub struct Rng(ChaCha8Rng);

impl Rng {
    pub fn new(seed: u64, stream: u64) -> Self {
        let mut generator = ChaCha8Rng::seed_from_u64(seed);
        generator.set_stream(stream);
        Rng(generator)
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

    /// A member whose distance from the low end is about as likely to have any number of digits.
    pub fn log_uniform(&mut self, range: Interval) -> i128 {
        let width = (range.size() - 1).max(0);
        let most = width >> self.below(128 - width.leading_zeros() as usize + 1);
        range.lo + self.between((most + 1) / 2, most)
    }

    #[inline]
    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        items.shuffle(&mut self.0);
    }
}
