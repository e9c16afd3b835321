//! The steps of a *cut*, which makes an input smaller: it lowers a count such as `n`, and removes
//! the matching items from every array, string and graph whose size depends on that count.
//!
//! A *scope* is the whole file, a repeat or an array, and has a *row* for each repetition. A *run*
//! is its rows under one row of the parent scope, such as the array of one test.

use std::ops::Range;

use crate::edit;
use crate::language::data::Input;
use crate::language::eval::Cursor;
use crate::language::expr::{Cmp, Expr};
use crate::language::model::{Model, ScopeId, VarId};
use crate::solve::implied;
use crate::solve::system::System;

/// How a cut treats values that the count bounds, such as `p` in `1 <= p <= n`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Values {
    /// They are positions, and are renumbered to keep their meaning.
    Positions,
    /// They stay as they are, and a node takes its edges with it.
    Plain,
}

/// The variables that `count` bounds from above, directly or through others. They may be positions.
pub fn positions_below(model: &Model, count: VarId) -> Vec<VarId> {
    let counts =
        |var: VarId, scope: ScopeId| model.vars_in(&model.scopes[scope].count).contains(&var);
    let is_count = |var| model.is_text(var) || (0..model.scopes.len()).any(|it| counts(var, it));
    let mut found = vec![count];
    loop {
        let is_bounded_by_found = |&(var, cmp, limit): &(VarId, Cmp, &Expr)| {
            let is_found = |part: &Expr| match *part {
                Expr::Var(other) => found.contains(&other),
                Expr::Index(scope) => counts(count, scope),
                _ => false,
            };
            let is_new = !found.contains(&var) && !is_count(var);
            matches!(cmp, Cmp::Lt | Cmp::Le) && is_new && limit.contains(is_found)
        };
        let mut comparisons = model.rules.iter().flat_map(|it| it.test.solved_for_names());
        match comparisons.find(is_bounded_by_found) {
            Some((var, ..)) => found.push(var),
            None => break,
        }
    }
    let scope = model.vars[count].scope;
    found.retain(|&var| var != count && model.encloses(scope, model.vars[var].scope));
    found
}

/// A cut in progress. Rows are removed last, so a row has the same index in `input` and `before`.
pub struct Cutter<'a> {
    pub system: &'a System,
    pub model: &'a Model,
    pub before: &'a Input,
    pub input: Input,
    /// The count or the string that loses `items`, and its row.
    pub var: VarId,
    pub row: usize,
    pub items: Range<usize>,
    pub values: Values,
}

impl Cutter<'_> {
    /// Whether `expr` depends on the count that is lowered.
    pub fn is_lowered(&self, expr: &Expr) -> bool {
        self.model.vars_in(expr).contains(&self.var)
    }

    /// The rows of `scope` that the cut concerns.
    pub fn rows(&self, scope: ScopeId) -> Range<usize> {
        let place = (self.model.vars[self.var].scope, self.row);
        self.before.rows_under(self.model, scope, place)
    }

    /// The index of `item` after the cut. A removed item maps to the one before the cut, or to 0.
    pub fn moved(&self, item: i128) -> i128 {
        if item >= self.items.end as i128 {
            item - self.items.len() as i128
        } else {
            item.min(self.items.start.saturating_sub(1) as i128)
        }
    }

    pub(super) fn lower_count(&mut self) {
        let column = &self.before.columns[self.var];
        if let Some(text) = column.text(self.row) {
            let text = without(text, self.items.clone());
            edit::set_text(&mut self.input, self.var, self.row, &text);
        } else if let Some(count) = column.get(self.row) {
            self.input.columns[self.var].set(self.row, count - self.items.len() as i128);
        }
    }

    /// The value of `length` in a row, under the new count.
    fn new_length(&self, length: &Expr, scope: ScopeId, row: usize) -> Option<usize> {
        let mut cursor = Cursor::new(self.model);
        cursor.go(&self.input, scope, row);
        usize::try_from(cursor.eval(&self.input, length).ok()?).ok()
    }

    /// How many leading items have no element in a sequence of `length`. For example, an array of
    /// `n - 1` parents has none for the root.
    fn skipped(&self, length: usize) -> usize {
        match (self.values, self.before.columns[self.var].get(self.row)) {
            (Values::Positions, Some(count)) => {
                usize::try_from(count).unwrap_or(0).saturating_sub(length)
            }
            _ => 0,
        }
    }

    /// The range to remove from a sequence of `length` elements, so that `kept` of them stay.
    fn part(&self, length: usize, kept: usize) -> Range<usize> {
        let removed = length.saturating_sub(kept);
        let elements_an_item = (removed / self.items.len()).max(1);
        let first_item = self.items.start.saturating_sub(self.skipped(length));
        let start = (first_item.saturating_mul(elements_an_item)).min(length - removed);
        start..start + removed
    }

    /// Marks in `removed` the rows that each run of `scope` loses.
    pub(super) fn cut_runs(&self, scope: ScopeId, removed: &mut [bool]) {
        let parent = self.model.parent(scope);
        for parent_row in self.rows(parent) {
            let run = self.before.run(scope, parent_row);
            let kept = self.new_length(&self.model.scopes[scope].count, parent, parent_row);
            let part = self.part(run.len(), kept.unwrap_or(0));
            removed[run][part].fill(true);
        }
    }

    /// Shortens the strings whose greatest length depends on the count.
    pub(super) fn cut_strings(&mut self) {
        let (system, model, cut_var) = (self.system, self.model, self.var);
        for var in (0..model.vars.len()).filter(|&var| var != cut_var) {
            let patterns = implied::required_patterns(model, var);
            let mut limits = patterns.filter_map(|id| system.lengths[id].1.as_ref());
            let Some(longest) = limits.find(|it| self.is_lowered(it)) else {
                continue;
            };
            let scope = model.vars[var].scope;
            let rows = self.rows(scope);
            let shortened = |row| {
                let text = self.before.columns[var].text(row)?;
                let kept = self.new_length(longest, scope, row)?;
                Some(without(text, self.part(text.len(), kept)))
            };
            let mut texts = Vec::from_iter(rows.clone().map(shortened));
            edit::rewrite_texts(&mut self.input, var, |row, _| {
                texts.get_mut(row.checked_sub(rows.start)?)?.take()
            });
        }
    }

    /// Keeps the values of `var`, which the count bounds, pointing at the same items.
    pub(super) fn renumber(&mut self, var: VarId, removed: &[bool]) {
        let (system, model, scope) = (self.system, self.model, self.model.vars[var].scope);
        // The labels of nodes have been renumbered by their structure.
        if system.node_count(var).is_some_and(|it| self.is_lowered(it)) || model.decimals(var) > 0 {
            return;
        }
        // Positions count from 1 if the lower bound is positive, or -1, which mostly means "none".
        let first = i128::from(system.initial[var].lo > 0 || system.initial[var].lo == -1);
        let is_array = self.is_lowered(&model.scopes[scope].count)
            && model.parent(scope) == model.vars[self.var].scope;
        let (rows, old) = (self.rows(scope), &self.before.columns[var]);
        if self.values == Values::Plain {
            // A permutation stays one, with its values in the same order.
            if is_array && system.is_distinct(var) {
                let mut order = Vec::from_iter(rows.filter(|&row| !removed[row]));
                order.sort_by_key(|&row| old.get(row));
                for (row, rank) in order.into_iter().zip(first..) {
                    self.input.columns[var].set(row, rank);
                }
            }
            return;
        }
        let item_in = |row| old.get(row)?.checked_sub(first);
        let next = |item: usize| {
            item_in(
                rows.clone()
                    .nth(item.checked_sub(self.skipped(rows.len()))?)?,
            )
        };
        let exits = if is_array {
            exits(&self.items, next)
        } else {
            Vec::new()
        };
        for row in rows {
            if let Some(item @ 0..) = item_in(row) {
                let item = exit_of(item, &self.items, &exits);
                let value = first + self.moved(item);
                self.input.columns[var].set(row, value);
            }
        }
    }
}

fn without(text: &[u8], part: Range<usize>) -> Vec<u8> {
    let before = &text[..part.start.min(text.len())];
    [before, &text[part.end.min(text.len())..]].concat()
}

/// For each of the removed `items`, the first item outside them that following `next` reaches. In
/// an array that points into itself, a pointer to a removed item is redirected there.
fn exits(items: &Range<usize>, next: impl Fn(usize) -> Option<i128>) -> Vec<i128> {
    let mut exits = Vec::from_iter(items.clone().map(|it| next(it).unwrap_or(it as i128)));
    // Pointer doubling takes every chain to its end, and does not hang on a cycle.
    for _ in 0..=items.len().max(1).ilog2() {
        exits = exits.iter().map(|&it| exit_of(it, items, &exits)).collect();
    }
    exits
}

/// The exit of `item` if it has one, or else the item itself.
fn exit_of(item: i128, items: &Range<usize>, exits: &[i128]) -> i128 {
    let offset = usize::try_from(item.saturating_sub(items.start as i128)).ok();
    *offset.and_then(|offset| exits.get(offset)).unwrap_or(&item)
}
