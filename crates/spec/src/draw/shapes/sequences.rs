//! Patterns for strings and arrays, and near copies of earlier ones.

use crate::rng::{Rng, cycled};

/// A Thue-Morse word of this length and its complement have one polynomial hash modulo 2^64.
const COLLIDING_BLOCK: usize = 2048;

/// A pattern. `NearCopy` slightly changes an earlier sequence, and `Shuffle` reorders one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SequenceFamily {
    Palindrome,
    NearPalindrome,
    Runs,
    Abacaba,
    Fibonacci,
    ThueMorse,
    NearCopy,
    Shuffle,
}

impl SequenceFamily {
    /// Whether a sequence depends on an earlier one.
    pub fn copies(self) -> bool {
        matches!(self, Self::NearCopy | Self::Shuffle | Self::ThueMorse)
    }

    /// Makes `length` items in this pattern out of `symbols`. There must be at least one of each.
    /// `original` is the earlier sequence to copy, if any, and `row` counts the strings drawn so
    /// far for this name. `variant` picks among the forms of the pattern.
    pub fn items<T: Copy + PartialEq>(
        self,
        symbols: &[T],
        length: usize,
        original: Option<Vec<T>>,
        row: usize,
        variant: u64,
        rng: &mut Rng,
    ) -> Vec<T> {
        let few = &symbols[..symbols.len().min(cycled(&[2, symbols.len(), 3], variant))];
        let by_index = |index: &dyn Fn(usize) -> usize| {
            Vec::from_iter((0..length).map(|at| symbols[index(at) % symbols.len()]))
        };
        let is_copy = original.is_some();
        let mut items = match original {
            Some(original) => original.into_iter().cycle().take(length).collect(),
            None => Vec::from_iter((0..length).map(|_| rng.pick(few))),
        };
        let anywhere = rng.below(length);
        match (self, variant % 3) {
            (Self::Palindrome, _) => mirror(&mut items),
            (Self::NearPalindrome, _) => {
                mirror(&mut items);
                let before_middle = (length / 2).saturating_sub(1);
                change(&mut items[rng.pick(&[0, before_middle, anywhere])], symbols);
            }
            (Self::Runs, _) => return runs(few, length, variant, rng),
            (Self::Abacaba, _) => return by_index(&|at| (at + 1).trailing_zeros() as usize),
            (Self::Fibonacci, _) => {
                let word = fibonacci_word(length);
                return by_index(&|at| word[at]);
            }
            (Self::ThueMorse, _) => {
                // Every other sequence is the complement, so that two hashes collide. A tail that
                // is too short to collide stays the same in both.
                let is_complement = if is_copy {
                    items[0] == symbols[0]
                } else {
                    row % 2 == 1
                };
                let whole = length - length % COLLIDING_BLOCK.min(length);
                let is_flipped = |at| usize::from(is_complement && at < whole);
                return by_index(&|at| (at.count_ones() as usize + is_flipped(at)) % 2);
            }
            // `aaaaaa` and then `aab` make a naive search for the second in the first quadratic.
            (Self::NearCopy, 0) if !is_copy => items.fill(symbols[0]),
            (Self::NearCopy | Self::Shuffle, _) if !is_copy => {}
            (Self::NearCopy, 0) => change(&mut items[length - 1], symbols),
            (Self::NearCopy, _) => match rng.below(4) {
                0 => {}
                1 => items.swap(anywhere, rng.below(length)),
                2 => items[anywhere..].rotate_left(1),
                _ => change(&mut items[anywhere], symbols),
            },
            (Self::Shuffle, 0) => rng.shuffle(&mut items),
            (Self::Shuffle, 1) => items.rotate_left(anywhere),
            (Self::Shuffle, _) => items.reverse(),
        }
        items
    }
}

/// Makes the second half the reverse of the first.
pub fn mirror<T: Copy>(items: &mut [T]) {
    (0..items.len() / 2).for_each(|at| items[items.len() - 1 - at] = items[at]);
}

/// Repeats the first `period` items throughout.
pub fn tile<T: Copy>(items: &mut [T], period: usize) {
    (period..items.len()).for_each(|at| items[at] = items[at - period]);
}

/// Replaces an item by another symbol, if there is one.
fn change<T: Copy + PartialEq>(item: &mut T, symbols: &[T]) {
    *item = *symbols.iter().find(|it| *it != item).unwrap_or(item);
}

/// Runs of about the square root of the length, a few long ones, or many short ones.
fn runs<T: Copy>(symbols: &[T], length: usize, variant: u64, rng: &mut Rng) -> Vec<T> {
    let longest = cycled(&[2 * length.isqrt(), length / 2, 4], variant).max(2);
    let mut items = Vec::with_capacity(length);
    let mut symbol = rng.below(symbols.len());
    while items.len() < length {
        let end = length.min(items.len() + 1 + rng.below(longest));
        items.resize(end, symbols[symbol]);
        symbol = (symbol + 1 + rng.below(symbols.len().max(2) - 1)) % symbols.len();
    }
    items
}

/// At least `length` letters of 0100101001001...
fn fibonacci_word(length: usize) -> Vec<usize> {
    let (mut word, mut length_before) = (vec![0, 1], 1);
    while word.len() < length {
        let prefix = std::mem::replace(&mut length_before, word.len());
        word.extend_from_within(..prefix);
    }
    word
}
