//! Mutations of an input that use *hints* from a search: another input, the constants in the
//! programs' sources, and the operands that the programs compared. A *cell* is one value of the
//! input, and a *size* is a count or a length. Each method returns `None` if it does not apply.

use super::{Amount, Changes, MutationHints, Mutator};
use crate::edit::{self, Cell};
use crate::spec::Spec;

/// A constant above this is seldom used as a count, since large inputs slow a search down.
const CHEAP_COUNT: i128 = 2048;
/// The most values in an input that a program might plausibly have hard-coded.
const TINY: usize = 16;

impl Mutator<'_> {
    /// Applies one hint at random. About half of the time it does not, and leaves the turn to
    /// others.
    pub(super) fn follow_hint(&mut self, spec: &Spec, hints: &MutationHints) -> Option<()> {
        match self.rng.below(16) {
            0 => self.splice(&spec.read(hints.other?).ok()?),
            1 => (self.rng.choose(hints.words)).and_then(|word| self.write_token(word)),
            2..4 => (self.rng.choose(hints.numbers)).and_then(|&it| self.put_constant(it)),
            4..8 => {
                let &(old, new) = self.rng.choose(hints.replacements)?;
                self.replace(old, new)
            }
            8 => {
                let start = self.rng.below(hints.in_order.len().max(1));
                self.put_constants(spec, &hints.in_order[start..])
            }
            9..13 if hints.changes == Changes::Shortening => self.cut(Amount::Little),
            _ => None,
        }
    }

    /// Writes `constant` or its negative, perhaps off by one, as a value, a size or digits in a
    /// string.
    fn put_constant(&mut self, constant: i128) -> Option<()> {
        let (system, model) = (self.system, &self.system.model);
        let negative = constant.saturating_neg();
        let domains = &system.initial[..model.vars.len()];
        let is_negated = domains.iter().any(|it| it.lo <= negative) && self.rng.coin();
        let signed = if is_negated { negative } else { constant };
        let number = signed.saturating_add(self.rng.pick(&[0, 0, -1, 1]));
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
        let mut rows = cell.1..cell.1 + 1;
        if self.rng.one_in(4) {
            rows = self.all_or_stretch(self.input.columns[var].rows());
        }
        self.input.columns[var].update(rows, |_| scaled(var));
        Some(())
    }

    /// Replaces a tiny input's numbers by `constants` in order, to hit a hard-coded special case.
    fn put_constants(&mut self, spec: &Spec, constants: &[i128]) -> Option<()> {
        if edit::weight(spec.model(), &self.input) > TINY {
            return None;
        }
        let (text, mut constants) = (spec.print(&self.input), constants.iter());
        let mut changed = Vec::new();
        for piece in text.split_inclusive(u8::is_ascii_whitespace) {
            let (token, blank) = piece.split_at(piece.trim_ascii_end().len());
            if token.last().is_some_and(u8::is_ascii_digit) {
                changed.extend(constants.next()?.to_string().bytes());
            } else {
                changed.extend(token);
            }
            changed.extend(blank);
        }
        self.input = spec.read(&changed).ok()?;
        Some(())
    }

    /// Tries to flip a comparison of `old` with `new`, by changing a number or a letter that is
    /// `old` to `new`. If there is none, `old` may be a sum or a difference of values, so some
    /// value is moved by the difference between the two.
    fn replace(&mut self, old: i128, new: i128) -> Option<()> {
        let miss = self.rng.pick(&[0, 0, 0, 0, -1, 1]);
        let delta = new.checked_sub(old)?.saturating_add(miss);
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
            let cell = if self.rng.one_in(4) {
                self.some_size().or_else(|| self.some_number())?
            } else {
                self.some_number().or_else(|| self.some_size())?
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

    fn add(&mut self, cell: Cell, delta: i128) -> Option<()> {
        let value = self.get(cell)?.saturating_add(delta);
        if !self.system.sizes[cell.0] {
            self.set(cell, value);
        } else if delta <= CHEAP_COUNT || self.rng.one_in(8) {
            self.resize(cell, value)?;
        }
        Some(())
    }

    /// The numbers, counts and lengths that equal `value`.
    fn cells_holding(&self, value: i128) -> Vec<Cell> {
        let model = &self.system.model;
        let vars = (0..model.vars.len()).filter(|&var| model.case_of(var).is_none());
        let mut cells = edit::cells(&self.input, vars);
        cells.retain(|&cell| self.get(cell) == Some(value));
        cells
    }

    fn replace_letter(&mut self, old: i128, new: i128) -> Option<()> {
        let (old, new) = (u8::try_from(old).ok()?, u8::try_from(new).ok()?);
        let (model, texts) = (&self.system.model, edit::text_vars(&self.system.model));
        let cell = self.some_cell(|var| texts.contains(&var) && model.may_hold(var, new))?;
        let mut text = self.text(cell)?;
        let places = Vec::from_iter(memchr::memchr_iter(old, &text));
        text[*self.rng.choose(&places)?] = new;
        self.set_text(cell, &text);
        Some(())
    }
}
