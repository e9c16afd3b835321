//! Random changes to an input. They may leave it invalid, for `repair` to mend.

use std::ops::Range;

use super::cut::{Cut, Values};
use super::language::data::Input;
use super::language::model::{ROOT, VarId};
use super::rng::Rng;
use super::solve::interval::Interval;
use super::solve::system::System;
use super::{edit, letters};

/// An input that is being changed.
pub struct Mutator<'a> {
    pub system: &'a System,
    pub rng: &'a mut Rng,
    pub input: Input,
}

/// How much a change takes in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Amount {
    /// One or two items.
    Little,
    Any,
}

impl Mutator<'_> {
    /// Makes one change of any kind.
    pub fn any(&mut self) {
        match self.rng.below(10) {
            0 => self.cut(Amount::Any),
            1 => self.grow(),
            2 => self.reorder(),
            3 | 4 => self.overwrite_stretch(),
            5 => self.redraw_row(),
            _ => self.change_value(),
        }
    }

    fn some_cell(&mut self, wanted: impl Fn(VarId) -> bool) -> Option<(VarId, usize)> {
        let vars: Vec<VarId> = (0..self.input.columns.len())
            .filter(|&var| self.input.columns[var].rows() > 0 && wanted(var))
            .collect();
        let var = *vars.get(self.rng.below(vars.len().max(1)))?;
        let row = self.rng.below(self.input.columns[var].rows());
        self.input.columns[var].get(row).map(|_| (var, row))
    }

    fn some_value(&mut self) -> Option<(VarId, usize)> {
        let system = self.system;
        self.some_cell(|var| !system.sizes[var] || system.model.is_text(var))
    }

    /// A part of `0..length`, which is not empty, of any order of size.
    fn stretch(&mut self, length: usize) -> Range<usize> {
        let size = self.rng.log_uniform(Interval::new(1, length as i128)) as usize;
        let start = self.rng.below(length - size + 1);
        start..start + size
    }

    /// Removes some items.
    pub fn cut(&mut self, amount: Amount) {
        let system = self.system;
        let Some((var, row)) =
            self.some_cell(|var| system.sizes[var] && system.initial[var].value().is_none())
        else {
            return;
        };
        let count = self.input.columns[var]
            .get(row)
            .and_then(|count| usize::try_from(count).ok())
            .unwrap_or(0);
        if count > 0 {
            let mut items = self.stretch(count);
            if amount == Amount::Little {
                let start = self.rng.below(count);
                items = start..count.min(start + self.rng.pick(&[1, 1, 1, 2]));
            }
            let values = self.rng.pick(&[Values::Positions, Values::Plain]);
            self.input = Cut::new(var, row, items, values).apply(system, &self.input);
        }
    }

    fn grow(&mut self) {
        let system = self.system;
        let Some((var, row)) = self.some_cell(|var| system.sizes[var]) else {
            return;
        };
        let count = self.input.columns[var].get(row).unwrap_or(0);
        let grown = system.initial[var].nearest(
            count.saturating_add(
                self.rng
                    .log_uniform(Interval::new(1, count.clamp(1, 1 << 20))),
            ),
        );
        if system.model.is_text(var) {
            edit::rewrite_texts(&mut self.input, var, |at, text| {
                (at == row).then(|| text.iter().cycle().take(grown as usize).copied().collect())
            });
        } else {
            self.input.columns[var].set(row, grown);
        }
    }

    fn reorder(&mut self) {
        let model = &self.system.model;
        let Some((var, row)) = self.some_cell(|var| model.vars[var].scope != ROOT) else {
            return;
        };
        let scope = model.vars[var].scope;
        let parent = self.input.parent_row(scope, row);
        let mut order: Vec<usize> = self.input.run(scope, parent).collect();
        let part = if self.rng.coin() {
            0..order.len()
        } else {
            self.stretch(order.len())
        };
        let (last, column) = (part.len() - 1, &self.input.columns[var]);
        match self.rng.below(4) {
            0 => order[part].swap(0, last),
            1 => order[part].reverse(),
            2 => order[part].sort_by_key(|&row| column.get(row)),
            _ => order[part].sort_by_key(|&row| std::cmp::Reverse(column.get(row))),
        }
        edit::reorder(model, &mut self.input, scope, parent, &order);
    }

    /// A value for `var` that stands in some relation to the rest of the input.
    fn number(&mut self, var: VarId, old: i128) -> i128 {
        let (model, domain) = (&self.system.model, self.system.initial[var]);
        let unit = 10i128.pow(model.decimals(var));
        let other = self.some_cell(|other| {
            !model.is_text(other) && model.decimals(other) == model.decimals(var)
        });
        let other = other
            .and_then(|(other, row)| self.input.columns[other].get(row))
            .unwrap_or(old);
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
            _ => domain
                .nearest(0)
                .saturating_add(unit * self.rng.between(-3, 3)),
        })
    }

    pub fn change_value(&mut self) {
        if let Some((var, row)) = self.some_value() {
            self.overwrite(var, row..row + 1, Amount::Little);
        }
    }

    pub fn overwrite_stretch(&mut self) {
        if let Some((var, _)) = self.some_value() {
            let all = self.input.columns[var].rows();
            let rows = if self.rng.one_in(3) {
                0..all
            } else {
                self.stretch(all)
            };
            self.overwrite(var, rows, Amount::Any);
        }
    }

    /// Gives `var` one new value in all of `rows`; for strings, in one place or in a stretch.
    fn overwrite(&mut self, var: VarId, rows: Range<usize>, amount: Amount) {
        let model = &self.system.model;
        let Some(old) = self.input.columns[var].get(rows.start) else {
            return;
        };
        if let Some(case) = model.case_of(var) {
            edit::set_form(
                model,
                &mut self.input,
                case,
                rows.start,
                self.rng.below(model.cases[case].forms.len()),
            );
        } else if !model.is_text(var) {
            let value = self.number(var, old);
            self.input.columns[var].update(rows, |_| value);
        } else if old > 0 {
            let letter = self.rng.pick(&letters::of(model, var));
            let at = self.rng.below(old as usize);
            let part = if amount == Amount::Any {
                self.stretch(old as usize)
            } else {
                at..at + 1
            };
            let written = |text: &[u8]| {
                text.iter()
                    .enumerate()
                    .map(|(at, &old)| if part.contains(&at) { letter } else { old })
                    .collect()
            };
            edit::rewrite_texts(&mut self.input, var, |row, text| {
                rows.contains(&row).then(|| written(text))
            });
        }
    }

    /// Gives all values of one row new, small ones.
    pub fn redraw_row(&mut self) {
        let (system, model) = (self.system, &self.system.model);
        let Some((some, row)) = self.some_value() else {
            return;
        };
        let reach = self.rng.between(2, 3);
        for &var in &model.scopes[model.vars[some].scope].vars {
            if model.is_text(var) {
                self.overwrite(var, row..row + 1, Amount::Little);
            } else if !system.sizes[var]
                && model.case_of(var).is_none()
                && self.input.columns[var].get(row).is_some()
            {
                let (domain, unit) = (system.initial[var], 10i128.pow(model.decimals(var)));
                let near = Interval::new(-reach, reach)
                    .shifted(domain.nearest(0) / unit)
                    .times(Interval::point(unit));
                self.input.columns[var].set(
                    row,
                    domain.nearest(self.rng.within(domain.meet(near)) / unit * unit),
                );
            }
        }
    }
}
