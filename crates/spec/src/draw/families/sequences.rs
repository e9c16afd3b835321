//! Patterns for strings and arrays, and copies of earlier ones.

use crate::draw::{ColumnPlan, Drawer, Strategy};
use crate::language::model::{Model, VarId};
use crate::rng::Rng;
use crate::roles::Role;
use crate::solve::Solver;
use crate::solve::interval::Interval;

/// An array in a pattern has at most this many values, like a string.
const SYMBOLS: i128 = 26;
/// A Thue-Morse word of this length and its complement have one polynomial hash modulo 2^64.
const COLLIDING_BLOCK: usize = 2048;

pub fn is_copy(strategy: Strategy) -> bool {
    matches!(
        strategy,
        Strategy::NearCopy | Strategy::Shuffle | Strategy::ThueMorse
    )
}

impl Drawer {
    /// The string that `var` is a copy of: the one before it in the same row or around it.
    pub(super) fn earlier_text(&self, model: &Model, var: VarId) -> Option<VarId> {
        (0..var).rfind(|&other| {
            matches!(self.roles.of(other), Role::Text | Role::Token)
                && model.encloses(model.vars[other].scope, model.vars[var].scope)
        })
    }

    /// The latest string of an earlier name, or else of this one.
    fn text_to_copy(&self, solver: &Solver, var: VarId) -> Option<Vec<u8>> {
        is_copy(self.settings.strategy).then_some(())?;
        let column = &solver.input.columns[self.earlier_text(solver.model, var).unwrap_or(var)];
        let text = column.text(column.rows().checked_sub(1)?)?;
        (!text.is_empty()).then(|| text.to_vec())
    }

    /// The length that the family wants for a string.
    pub(in crate::draw) fn family_length(&mut self, solver: &Solver, var: VarId) -> Option<i128> {
        self.family_chooses(solver.model, var).then_some(())?;
        let length = self.text_to_copy(solver, var)?.len() as i128;
        // Searching a text for a pattern takes longest if that is half as long.
        let is_half =
            self.settings.strategy == Strategy::NearCopy && self.settings.variant.is_multiple_of(3);
        Some(if is_half { (length + 1) / 2 } else { length })
    }

    pub(in crate::draw) fn family_text(
        &mut self,
        solver: &Solver,
        var: VarId,
        letters: &[u8],
        length: usize,
    ) -> Option<Vec<u8>> {
        if let Some(template) = &self.template {
            return template.text(solver.model, var, length);
        }
        let earlier = self.text_to_copy(solver, var);
        let earlier = earlier.filter(|text| text.iter().all(|it| letters.contains(it)));
        self.sequence(earlier, letters, length, solver.input.columns[var].rows())
    }

    pub(super) fn sequence_of_numbers(
        &mut self,
        solver: &Solver,
        var: VarId,
        length: usize,
    ) -> Option<Vec<i128>> {
        let domain = solver.domains[var];
        let earlier = (0..var)
            .rev()
            .filter(|_| is_copy(self.settings.strategy))
            .find_map(|other| {
                let is_alike = self.roles.of(other) == self.roles.of(var);
                let values = match &self.plans[other] {
                    ColumnPlan::Preferred(values) | ColumnPlan::Swappable(values) => values.clone(),
                    _ => {
                        let column = &solver.input.columns[other];
                        let last = column.rows().saturating_sub(length)..column.rows();
                        last.filter_map(|row| column.get(row)).collect()
                    }
                };
                (is_alike && values.len() > 1).then_some(values)
            });
        let count = domain.size().min(SYMBOLS);
        let symbols = match self.settings.variant % 2 {
            _ if solver.system.is_distinct(var) && earlier.is_none() => return None,
            0 => Vec::from_iter(
                (0..count).map(|at| domain.nearest(1).min(domain.hi - count + 1) + at),
            ),
            _ => Vec::from_iter((0..count).map(|_| self.rng.within(domain))),
        };
        self.sequence(earlier, &symbols, length, 0)
    }

    /// `row` tells the strings of one name apart.
    fn sequence<T: Copy + PartialEq>(
        &mut self,
        earlier: Option<Vec<T>>,
        symbols: &[T],
        length: usize,
        row: usize,
    ) -> Option<Vec<T>> {
        let (strategy, variant, rng) =
            (self.settings.strategy, self.settings.variant, &mut self.rng);
        let last = length.checked_sub(1)?;
        let few = &symbols[..symbols.len().min([2, usize::MAX, 3][variant as usize % 3])];
        let by_index = |index: &dyn Fn(usize) -> usize| {
            Vec::from_iter((0..length).map(|at| symbols[index(at) % symbols.len()]))
        };
        let random = |rng: &mut Rng| Vec::from_iter((0..length).map(|_| rng.pick(few)));
        let copy = earlier.map(|it| Vec::from_iter(it.into_iter().cycle().take(length)));
        let anywhere = rng.below(length);
        Some(match (strategy, copy) {
            (Strategy::Palindrome | Strategy::NearPalindrome, _) => {
                let mut items = random(rng);
                (0..length / 2).for_each(|at| items[last - at] = items[at]);
                if strategy == Strategy::NearPalindrome {
                    change(
                        &mut items,
                        rng.pick(&[0, (length / 2).saturating_sub(1), anywhere]),
                        symbols,
                    );
                }
                items
            }
            (Strategy::Runs, _) => runs(few, length, variant, rng),
            (Strategy::Abacaba, _) => by_index(&|at| (at + 1).trailing_zeros() as usize),
            (Strategy::Fibonacci, _) => {
                let word = fibonacci_word(length);
                by_index(&|at| word[at])
            }
            (Strategy::ThueMorse, copy) => {
                // Every other one is the complement, except in a tail too short to collide.
                let is_complement = copy.map_or(row % 2 == 1, |it| it[0] == symbols[0]);
                let whole = length - length % COLLIDING_BLOCK.min(length);
                by_index(&|at| {
                    (at.count_ones() as usize + usize::from(is_complement && at < whole)) % 2
                })
            }
            (Strategy::NearCopy, None) if variant.is_multiple_of(3) => by_index(&|_| 0),
            (Strategy::NearCopy | Strategy::Shuffle, None) => random(rng),
            (Strategy::NearCopy, Some(mut items)) => {
                match variant % 3 {
                    0 => change(&mut items, last, symbols),
                    _ => match rng.below(4) {
                        0 => {}
                        1 => items.swap(anywhere, rng.below(length)),
                        2 => items[anywhere..].rotate_left(1),
                        _ => change(&mut items, anywhere, symbols),
                    },
                }
                items
            }
            (Strategy::Shuffle, Some(mut items)) => {
                match variant % 3 {
                    0 => rng.shuffle(&mut items),
                    1 => items.rotate_left(anywhere),
                    _ => items.reverse(),
                }
                items
            }
            _ => return None,
        })
    }
}

/// Replaces one item by another symbol, if there is one.
fn change<T: Copy + PartialEq>(items: &mut [T], at: usize, symbols: &[T]) {
    items[at] = *symbols
        .iter()
        .find(|&&it| it != items[at])
        .unwrap_or(&items[at]);
}

/// Runs of about the square root of the length, a few long ones, or many short ones.
fn runs<T: Copy>(symbols: &[T], length: usize, variant: u64, rng: &mut Rng) -> Vec<T> {
    let longest = [2 * length.isqrt(), length / 2, 4][variant as usize % 3].max(2) as i128;
    let (mut items, mut symbol) = (Vec::with_capacity(length), rng.below(symbols.len()));
    while items.len() < length {
        let run = rng.within(Interval::new(1, longest)) as usize;
        items.resize(length.min(items.len() + run), symbols[symbol]);
        symbol = (symbol + 1 + rng.below(symbols.len().max(2) - 1)) % symbols.len();
    }
    items
}

/// At least `length` letters of 0100101001001...
fn fibonacci_word(length: usize) -> Vec<usize> {
    let (mut word, mut before) = (vec![0, 1], 1);
    while word.len() < length {
        let prefix = std::mem::replace(&mut before, word.len());
        word.extend_from_within(..prefix);
    }
    word
}
