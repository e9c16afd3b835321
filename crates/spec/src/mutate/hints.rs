//! Changes that use what a search has learnt.

use super::{Amount, Mutator};
use crate::language::model::VarId;
use crate::{Spec, edit, print};

/// A constant above this seldom becomes a count, since large inputs slow a search down.
const CHEAP_COUNT: i128 = 2048;
/// Nobody writes an input of more values than this into a source.
const TINY: usize = 16;

/// What a mutation may draw on besides the input itself.
#[derive(Clone, Copy, Debug, Default)]
pub struct MutationHints<'a> {
    /// Another valid input, to splice with.
    pub other: Option<&'a [u8]>,
    /// Constants of the programs.
    pub numbers: &'a [i128],
    /// The same, as they follow one another in the sources.
    pub in_order: &'a [i128],
    pub words: &'a [Vec<u8>],
    /// The operands of comparisons. Where the input holds the first, the second is tried.
    pub replacements: &'a [(i128, i128)],
    pub changes: Changes,
}

/// Which changes a mutation prefers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Changes {
    #[default]
    Any,
    /// Removing an item, one time in four.
    Shortening,
    /// Only those of one item. Many of the others in a row leave little but copies of a few values.
    Slight,
}

impl Mutator<'_> {
    /// `None` leaves the change to the other mutations, as happens about half of the time.
    pub(super) fn follow_hint(&mut self, spec: &Spec, hints: &MutationHints) -> Option<()> {
        let kind = self.rng.below(16);
        let mut index = |length: usize| self.rng.below(length.max(1));
        match kind {
            0 => self.splice(&spec.read(hints.other?).ok()?),
            1 => {
                let word = hints.words.get(index(hints.words.len()))?;
                self.write_token(word)
            }
            2..4 => {
                let number = *hints.numbers.get(index(hints.numbers.len()))?;
                self.put_constant(number)
            }
            4..8 => {
                let (old, new) = *hints.replacements.get(index(hints.replacements.len()))?;
                self.replace(old, new)
            }
            8 => {
                let start = index(hints.in_order.len());
                self.put_constants(spec, &hints.in_order[start..])
            }
            9..13 if hints.changes == Changes::Shortening => self.cut(Amount::Little),
            _ => None,
        }
    }

    /// Puts in a constant, its negative or a neighbour, as a value, a count, a length or some digits.
    fn put_constant(&mut self, constant: i128) -> Option<()> {
        let (system, model) = (self.system, &self.system.model);
        let has_negatives = system.initial[..model.vars.len()]
            .iter()
            .any(|it| it.lo <= constant.saturating_neg());
        let sign = if has_negatives && self.rng.coin() {
            -1
        } else {
            1
        };
        let number = constant
            .saturating_mul(sign)
            .saturating_add(self.rng.pick(&[0, 0, -1, 1]));
        let scaled = |var| number.saturating_mul(10i128.pow(model.decimals(var)));
        if self.rng.one_in(4) && self.write_token(number.to_string().as_bytes()).is_some() {
            return Some(());
        }
        let may_count = number <= CHEAP_COUNT || self.rng.one_in(8);
        let cell @ (var, _) = self.some_cell(|var| {
            let is_tag = model.case_of(var).is_some();
            !is_tag
                && system.initial[var].contains(scaled(var))
                && (may_count || !system.sizes[var])
        })?;
        if system.sizes[var] {
            return self.resize(cell, number);
        }
        let rows = match self.rng.one_in(4) {
            true => self.all_or_stretch(self.input.columns[var].rows()),
            false => cell.1..cell.1 + 1,
        };
        self.input.columns[var].update(rows, |_| scaled(var));
        Some(())
    }

    /// Replaces the numbers of a tiny input by `constants`, for a source that singles out one input.
    fn put_constants(&mut self, spec: &Spec, constants: &[i128]) -> Option<()> {
        let model = &self.system.model;
        (edit::weight(model, &self.input) <= TINY).then_some(())?;
        let (text, mut constants) = (print::print(model, &self.input), constants.iter());
        let mut changed = Vec::new();
        for piece in text.split_inclusive(u8::is_ascii_whitespace) {
            let (token, blank) = piece.split_at(piece.trim_ascii_end().len());
            match token.last().is_some_and(u8::is_ascii_digit) {
                true => changed.extend(constants.next()?.to_string().bytes()),
                false => changed.extend(token),
            }
            changed.extend(blank);
        }
        self.input = spec.read(&changed).ok()?;
        Some(())
    }

    /// Changes a number or a letter that is `old` to `new`. Failing that, `old` may be a sum or a
    /// difference of values, so one value moves by as much.
    fn replace(&mut self, old: i128, new: i128) -> Option<()> {
        let delta = new
            .checked_sub(old)?
            .saturating_add(self.rng.pick(&[0, 0, 0, 0, -1, 1]));
        // Programs often count from 0 where the input counts from 1.
        let mut cells = self.cells_holding(old);
        if cells.is_empty() {
            cells = self.cells_holding(old.saturating_add(1));
        }
        if (cells.is_empty() || self.rng.coin()) && self.replace_letter(old, new).is_some() {
            return Some(());
        }
        if cells.is_empty() || self.rng.one_in(4) {
            let sign = self.rng.pick(&[1, 1, -1]);
            let cell = match self.rng.one_in(4) {
                true => self.some_size().or_else(|| self.some_number())?,
                false => self.some_number().or_else(|| self.some_size())?,
            };
            return self.add(cell, delta.saturating_mul(sign));
        }
        if self.rng.one_in(4) {
            cells.retain(|&(var, _)| !self.system.sizes[var]);
            return cells.into_iter().map(|cell| self.add(cell, delta)).last()?;
        }
        let cell = self.rng.pick(&cells);
        self.add(cell, delta)
    }

    fn add(&mut self, cell: (VarId, usize), delta: i128) -> Option<()> {
        let value = self.get(cell)?.saturating_add(delta);
        if !self.system.sizes[cell.0] {
            self.set(cell, value);
        } else if delta <= CHEAP_COUNT || self.rng.one_in(8) {
            self.resize(cell, value)?;
        }
        Some(())
    }

    /// The numbers, counts and lengths that equal `value`.
    fn cells_holding(&self, value: i128) -> Vec<(VarId, usize)> {
        let model = &self.system.model;
        let vars = (0..model.vars.len()).filter(|&var| model.case_of(var).is_none());
        let cells =
            vars.flat_map(|var| (0..self.input.columns[var].rows()).map(move |row| (var, row)));
        cells
            .filter(|&cell| self.get(cell) == Some(value))
            .collect()
    }

    fn replace_letter(&mut self, old: i128, new: i128) -> Option<()> {
        let (old, new) = (u8::try_from(old).ok()?, u8::try_from(new).ok()?);
        let (model, texts) = (&self.system.model, edit::text_vars(&self.system.model));
        let cell = self.some_cell(|var| texts.contains(&var) && model.may_hold(var, new))?;
        let mut text = self.text(cell)?;
        let places = Vec::from_iter(memchr::memchr_iter(old, &text));
        text[*places.get(self.rng.below(places.len().max(1)))?] = new;
        self.set_text(cell, &text);
        Some(())
    }
}
