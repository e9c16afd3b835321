//! Lowers a count together with all that it counts.
//!
//! Taking item 3 from `n` removes element 3 of each array of length `n`, letter 3 of each
//! string and column 3 of each grid, contracts node 3 of each graph, and renumbers the values
//! that point past it.

use std::ops::Range;

use super::edit::{rewrite_texts, select};
use super::language::data::Input;
use super::language::eval::Cursor;
use super::language::expr::{Cmp, Expr};
use super::language::model::{Model, ScopeId, VarId};
use super::solve::implied;
use super::solve::system::System;
use super::structures;

/// Takes `items`, counted from 0, from the count or the string `var` in `row`.
pub struct Cut {
    pub var: VarId,
    pub row: usize,
    pub items: Range<usize>,
    pub values: Values,
}

/// How a cut treats the values that its count bounds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Values {
    /// They are positions, and are renumbered to keep their meaning.
    Positions,
    /// They stay as they are, and a node takes its edges with it.
    Plain,
}

/// The names that `count` bounds from above, directly or through others.
pub fn positions_below(model: &Model, count: VarId) -> Vec<VarId> {
    let mut found = vec![count];
    let depends = |found: &[VarId], limit: &Expr| {
        limit.contains(|part| match part {
            Expr::Var(var) => found.contains(var),
            Expr::Index(scope) => model.vars_in(&model.scopes[*scope].count).contains(&count),
            _ => false,
        })
    };
    let is_count = |var: VarId| {
        model.is_text(var)
            || model
                .scopes
                .iter()
                .any(|scope| model.vars_in(&scope.count).contains(&var))
    };
    while let Some((var, ..)) = (model
        .rules
        .iter()
        .flat_map(|rule| rule.test.solved_for_names()))
    .find(|&(var, cmp, limit)| {
        matches!(cmp, Cmp::Lt | Cmp::Le)
            && !found.contains(&var)
            && !is_count(var)
            && depends(&found, limit)
    }) {
        found.push(var);
    }
    found.retain(|&var| {
        var != count && model.encloses(model.vars[count].scope, model.vars[var].scope)
    });
    found
}

impl Cut {
    pub fn new(var: VarId, row: usize, items: Range<usize>, values: Values) -> Cut {
        Cut {
            var,
            row,
            items,
            values,
        }
    }

    pub fn apply(&self, system: &System, before: &Input) -> Input {
        let model = &system.model;
        let mut cutter = Cutter {
            cut: self,
            system,
            model,
            before,
            input: before.clone(),
        };
        if model.is_text(self.var) {
            rewrite_texts(&mut cutter.input, self.var, |row, text| {
                (row == self.row).then(|| without(text, self.items.clone()))
            });
        } else if let Some(count) = before.columns[self.var].get(self.row) {
            cutter.input.columns[self.var].set(self.row, count - self.items.len() as i128);
        }

        let mut removed_rows: Vec<Vec<bool>> = (0..model.scopes.len())
            .map(|scope| vec![false; before.rows(scope)])
            .collect();
        for scope in (1..model.scopes.len())
            .filter(|&scope| model.encloses(model.vars[self.var].scope, model.parent(scope)))
        {
            let removed = &mut removed_rows[scope];
            let is_done = structures::of(model).any(|it| it.cut(&mut cutter, scope, removed));
            if !is_done && cutter.counts(&model.scopes[scope].count) {
                cutter.cut_runs(scope, removed);
            }
        }
        cutter.cut_strings();
        for var in positions_below(model, self.var) {
            cutter.renumber(var, &removed_rows[model.vars[var].scope]);
        }
        for (scope, removed_rows) in removed_rows
            .iter()
            .enumerate()
            .rev()
            .filter(|(_, removed_rows)| removed_rows.contains(&true))
        {
            select(model, &mut cutter.input, scope, |_, run, rows| {
                rows.extend(run.filter(|&row| !removed_rows[row]))
            });
        }
        cutter.input
    }

    /// Where an item is afterwards. One that is cut is replaced by its neighbour.
    pub fn moved(&self, item: i128) -> i128 {
        let (start, end) = (self.items.start as i128, self.items.end as i128);
        if item >= end {
            item - (end - start)
        } else {
            item.min((start - 1).max(0))
        }
    }
}

fn without(text: &[u8], part: Range<usize>) -> Vec<u8> {
    [
        &text[..part.start.min(text.len())],
        &text[part.end.min(text.len())..],
    ]
    .concat()
}

/// A cut in progress. `input` still has its rows where `before` has them.
pub struct Cutter<'a> {
    pub cut: &'a Cut,
    system: &'a System,
    pub model: &'a Model,
    pub before: &'a Input,
    pub input: Input,
}

impl Cutter<'_> {
    /// Whether `expr` depends on the count that is lowered.
    pub fn counts(&self, expr: &Expr) -> bool {
        self.model.vars_in(expr).contains(&self.cut.var)
    }

    /// The rows of `scope` that the cut concerns.
    pub fn rows(&self, scope: ScopeId) -> Range<usize> {
        self.before.rows_under(
            self.model,
            scope,
            (self.model.vars[self.cut.var].scope, self.cut.row),
        )
    }

    /// The value of `expr` in a row, under the new count.
    fn now(&self, expr: &Expr, scope: ScopeId, row: usize) -> Option<usize> {
        let mut cursor = Cursor::new(self.model);
        cursor.go(&self.input, scope, row);
        usize::try_from(cursor.eval(&self.input, expr).ok()?).ok()
    }

    /// How many items the count has beyond a sequence of `length`: a parent array skips the root.
    fn lead(&self, length: usize) -> usize {
        let count = self.before.columns[self.cut.var]
            .get(self.cut.row)
            .unwrap_or(0);
        if self.cut.values == Values::Positions {
            usize::try_from(count).unwrap_or(0).saturating_sub(length)
        } else {
            0
        }
    }

    /// Which part of a sequence of `length` goes, if `kept` are to stay.
    fn part(&self, length: usize, kept: usize) -> Range<usize> {
        let removed = length.saturating_sub(kept);
        let stride = (removed / self.cut.items.len()).max(1);
        let start = self
            .cut
            .items
            .start
            .saturating_sub(self.lead(length))
            .saturating_mul(stride)
            .min(length - removed);
        start..start + removed
    }

    fn cut_runs(&self, scope: ScopeId, removed_rows: &mut [bool]) {
        let parent = self.model.parent(scope);
        for parent_row in self.rows(parent) {
            let run = self.before.run(scope, parent_row);
            let kept = self
                .now(&self.model.scopes[scope].count, parent, parent_row)
                .unwrap_or(0);
            removed_rows[run.clone()][self.part(run.len(), kept)].fill(true);
        }
    }

    fn cut_strings(&mut self) {
        let model = self.model;
        for var in (0..model.vars.len()).filter(|&var| var != self.cut.var) {
            let mut longest = implied::required_patterns(model, var)
                .filter_map(|id| self.system.lengths[id].1.as_ref());
            let Some(longest) = longest.find(|longest| self.counts(longest)) else {
                continue;
            };
            let (scope, rows) = (model.vars[var].scope, self.rows(model.vars[var].scope));
            let kept: Vec<Option<usize>> = rows
                .clone()
                .map(|row| self.now(longest, scope, row))
                .collect();
            let mut input = std::mem::replace(&mut self.input, Input::empty(model));
            rewrite_texts(&mut input, var, |row, text| {
                let kept = (*kept.get(row.checked_sub(rows.start)?)?)?;
                Some(without(text, self.part(text.len(), kept)))
            });
            self.input = input;
        }
    }

    fn renumber(&mut self, var: VarId, removed_rows: &[bool]) {
        let (model, scope) = (self.model, self.model.vars[var].scope);
        // The labels of nodes have been renumbered by their structure.
        let nodes = self.system.node_count(var);
        if nodes.is_some_and(|nodes| self.counts(nodes)) || model.decimals(var) > 0 {
            return;
        }
        let first =
            i128::from(self.system.initial[var].lo > 0 || self.system.initial[var].lo == -1);
        let is_array = self.counts(&model.scopes[scope].count)
            && model.parent(scope) == model.vars[self.cut.var].scope;
        let (rows, old) = (self.rows(scope), &self.before.columns[var]);
        if self.cut.values == Values::Plain {
            if is_array && self.system.is_distinct(var) {
                let mut order: Vec<usize> = rows.filter(|&row| !removed_rows[row]).collect();
                order.sort_by_key(|&row| old.get(row));
                order
                    .into_iter()
                    .zip(first..)
                    .for_each(|(row, rank)| self.input.columns[var].set(row, rank));
            }
            return;
        }
        let item_at = |item: usize| {
            old.get(rows.clone().nth(item.checked_sub(self.lead(rows.len()))?)?)
                .map(|value| value - first)
        };
        let onward = if is_array {
            follow(&self.cut.items, item_at)
        } else {
            Vec::new()
        };
        for row in rows {
            if let Some(item) = old
                .get(row)
                .and_then(|value| value.checked_sub(first))
                .filter(|&item| item >= 0)
            {
                let offset = usize::try_from(item - self.cut.items.start as i128).ok();
                let item = offset
                    .and_then(|offset| onward.get(offset))
                    .copied()
                    .unwrap_or(item);
                self.input.columns[var].set(row, first + self.cut.moved(item));
            }
        }
    }
}

/// Where each of `items` leads once it is outside them, in an array that points into itself.
fn follow(items: &Range<usize>, next: impl Fn(usize) -> Option<i128>) -> Vec<i128> {
    let mut onward: Vec<i128> = items
        .clone()
        .map(|item| next(item).unwrap_or(item as i128))
        .collect();
    // Doubling takes every chain to its end, and does not hang on a cycle.
    for _ in 0..=items.len().max(1).ilog2() {
        let step = |&item: &i128| {
            usize::try_from(item)
                .ok()
                .filter(|item| items.contains(item))
                .map_or(item, |item| onward[item - items.start])
        };
        onward = onward.iter().map(step).collect();
    }
    onward
}
