//! Random mutations of an input's values, for a fuzzing search. The caller repairs any constraint
//! that one breaks. A mutation returns `None` if the input has nothing that it applies to.
//!
//! A variable has a value in each *row*, that is, each repetition of its array or repeat. A *cell*
//! is a pair of a variable and a row, and a *stretch* is a random range of rows or of letters.

use std::ops::Range;

use super::{Amount, Mutator};
use crate::language::model::{ROOT, VarId};
use crate::solve::interval::Interval;
use crate::{edit, letters};

impl Mutator<'_> {
    /// A new value for `var`: near `old` or another number of the input, a bound, small, or random.
    fn number(&mut self, var: VarId, old: i128) -> i128 {
        let (model, domain) = (&self.system.model, self.system.initial[var]);
        let unit = 10i128.pow(model.decimals(var));
        let other = self.some_cell(|other| {
            !model.is_text(other) && model.decimals(other) == model.decimals(var)
        });
        let other = other.and_then(|cell| self.get(cell)).unwrap_or(old);
        let step = self.rng.pick(&[-1, 1]);
        domain.nearest(match self.rng.below(12) {
            0 | 1 => old.saturating_add(step),
            2..5 => other,
            5 => other.saturating_add(step),
            6 => self.rng.pick(&[
                old / 2,
                old.saturating_mul(2),
                old.saturating_neg(),
                old.saturating_add(other),
            ]),
            7 | 8 if domain.is_bounded() => self.rng.pick(&[domain.lo, domain.hi]),
            9 if domain.is_bounded() => self.rng.within(domain),
            _ => (domain.nearest(0)).saturating_add(unit * self.rng.between(-3, 3)),
        })
    }

    pub fn change_value(&mut self) -> Option<()> {
        let (var, row) = self.some_value()?;
        self.overwrite(var, row..row + 1, Amount::Little);
        Some(())
    }

    pub fn overwrite_stretch(&mut self) -> Option<()> {
        let (var, _) = self.some_value()?;
        let rows = self.all_or_stretch(self.input.columns[var].rows());
        self.overwrite(var, rows, Amount::Any);
        Some(())
    }

    /// Gives `var` one new value in all of `rows`. A string gets one letter, in one place or over a
    /// stretch as `amount` says. The tag of a `case` line is changed in the first row only.
    fn overwrite(&mut self, var: VarId, rows: Range<usize>, amount: Amount) {
        let model = &self.system.model;
        let Some(old) = self.input.columns[var].get(rows.start) else {
            return;
        };
        if let Some(case) = model.case_of(var) {
            let form = self.rng.below(model.cases[case].forms.len());
            edit::set_form(model, &mut self.input, case, rows.start, form);
        } else if !model.is_text(var) {
            let value = self.number(var, old);
            self.input.columns[var].update(rows, |_| value);
        } else if old > 0 {
            let letter = self.rng.pick(&letters::of(model, var));
            let at = self.rng.below(old as usize);
            let part = match amount {
                Amount::Little => at..at + 1,
                Amount::Any => self.stretch(old as usize),
            };
            for row in rows {
                let text = self.input.columns[var].text_mut(row).iter_mut();
                (text.take(part.end).skip(part.start)).for_each(|it| *it = letter);
            }
        }
    }

    /// Gives the numbers of one row new values near zero, and changes a letter of each string.
    pub fn redraw_row(&mut self) -> Option<()> {
        let (system, model) = (self.system, &self.system.model);
        let (some, row) = self.some_value()?;
        let reach = self.rng.between(2, 3);
        for &var in &model.scopes[model.vars[some].scope].vars {
            if model.is_text(var) {
                self.overwrite(var, row..row + 1, Amount::Little);
            } else if !system.sizes[var]
                && model.case_of(var).is_none()
                && self.input.columns[var].get(row).is_some()
            {
                let (domain, unit) = (system.initial[var], 10i128.pow(model.decimals(var)));
                let whole = Interval::new(-reach, reach).shifted(domain.nearest(0) / unit);
                let near = domain.meet(whole.times(Interval::point(unit)));
                let value = self.rng.within(near) / unit * unit;
                self.set((var, row), value);
            }
        }
        Some(())
    }

    /// A step up or down from `value`: mostly by one, and else of any magnitude up to its own.
    fn delta(&mut self, var: VarId, value: i128) -> i128 {
        let any_size = Interval::new(1, value.saturating_abs().max(16));
        let size = match self.rng.below(8) {
            0..3 => 1,
            3 => 10i128.pow(self.system.model.decimals(var)),
            4 | 5 => self.rng.between(2, 8),
            _ => self.rng.log_uniform(any_size),
        };
        size * self.rng.pick(&[-1, 1])
    }

    pub(super) fn step(&mut self) -> Option<()> {
        let cell = self.some_number()?;
        let value = self.get(cell)?;
        let delta = self.delta(cell.0, value);
        self.set(cell, value.saturating_add(delta));
        Some(())
    }

    /// Copies a number from anywhere in the input, or exchanges two of one name.
    pub(super) fn copy_value(&mut self) -> Option<()> {
        let (model, to) = (&self.system.model, self.some_number()?);
        let same_name = self.rng.coin() && self.input.columns[to.0].rows() > 1;
        let is_alike = |var| model.decimals(var) == model.decimals(to.0);
        let from = self.some_cell(|var| var == to.0 || (!same_name && is_alike(var)))?;
        let (old, new) = (self.get(to)?, self.get(from)?);
        self.set(to, new);
        if same_name && self.rng.coin() {
            self.set(from, old);
        }
        Some(())
    }

    /// All rows of `var` half the time, and else a stretch.
    fn rows_to_shift(&mut self, var: VarId) -> Range<usize> {
        let all = self.input.columns[var].rows();
        if self.rng.coin() {
            0..all
        } else {
            self.stretch(all)
        }
    }

    fn shift(&mut self, var: VarId, rows: Range<usize>, change: impl Fn(i128) -> i128) {
        let domain = self.system.initial[var];
        self.input.columns[var].update(rows, |value| domain.nearest(change(value)));
    }

    /// Moves all values of a name, or a stretch of them, by one amount.
    pub(super) fn shift_column(&mut self) -> Option<()> {
        let (var, row) = self.some_number()?;
        let delta = self.delta(var, self.get((var, row))?);
        let rows = self.rows_to_shift(var);
        self.shift(var, rows, |value| value.saturating_add(delta));
        Some(())
    }

    /// Adds one amount to all numbers of one row, and of the arrays and repeats nested in it.
    pub(super) fn shift_row(&mut self) -> Option<()> {
        let (model, (some, mut row)) = (&self.system.model, self.some_number()?);
        let delta = self.delta(some, self.get((some, row))?);
        let mut scope = model.vars[some].scope;
        // A row with just one variable is a single value, so take the enclosing row instead.
        if scope != ROOT && model.scopes[scope].vars.len() == 1 {
            (scope, row) = (model.parent(scope), self.input.parent_row(scope, row));
        }
        for var in edit::value_vars(self.system) {
            let own = model.vars[var].scope;
            if model.encloses(scope, own) {
                let rows = self.input.rows_under(model, own, (scope, row));
                self.shift(var, rows, |value| value.saturating_add(delta));
            }
        }
        Some(())
    }

    /// Moves every copy of one value, so that what was equal stays equal.
    pub(super) fn shift_equal_values(&mut self) -> Option<()> {
        let cell = self.some_number()?;
        let old = self.get(cell)?;
        let new = if self.rng.coin() {
            old.saturating_add(self.delta(cell.0, old))
        } else {
            self.number(cell.0, old)
        };
        for var in edit::value_vars(self.system) {
            let rows = 0..self.input.columns[var].rows();
            self.shift(var, rows, |value| if value == old { new } else { value });
        }
        Some(())
    }

    /// Makes a stretch count up or down from its first value. In a grid, the count goes on from
    /// line to line, and may skip `gap` steps at each new line.
    pub(super) fn make_consecutive(&mut self) -> Option<()> {
        let (model, (var, _)) = (&self.system.model, self.some_number()?);
        let (scope, rows) = (model.vars[var].scope, self.rows_to_shift(var));
        if rows.len() < 2 {
            return None;
        }
        let first = self.get((var, rows.start))?;
        let first_run = self.input.parent_row(scope, rows.start);
        let step = self.rng.pick(&[1, 1, 1, 1, -1, 2]);
        let gap = self.rng.between(0, 9) * self.rng.between(0, 1);
        for (offset, row) in (0..).zip(rows) {
            let runs = (self.input.parent_row(scope, row) - first_run) as i128;
            let value = first.saturating_add(step * (offset + gap * runs));
            self.shift(var, row..row + 1, |_| value);
        }
        Some(())
    }
}
