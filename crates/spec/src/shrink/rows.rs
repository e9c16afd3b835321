//! The shrinker's passes that remove or rearrange rows, which are the repetitions of an array or a
//! `repeat`. A count's *items* are what it counts: cutting item 3 of `n` removes element 3 of each
//! array of length `n`, or node 3 of a graph. `(var, row)` is one count, such as one test's `n`.

use std::ops::Range;

use super::{Shrinker, order};
use crate::cut::cut;
use crate::cut::cutter::Values;
use crate::language::expr::Expr;
use crate::language::model::VarId;
use crate::{edit, roles, structures};

/// Up to this many items, costly steps are tried too, such as cutting every pair of items.
const FEW_ITEMS: usize = 14;

impl Shrinker<'_> {
    /// Drops whole tests first, and then items within those that are left.
    pub(super) fn cut_items(&mut self) {
        let (system, model) = (self.system, self.model);
        let is_count = |&var: &VarId| system.sizes[var] && !roles::has_given_length(system, var);
        let mut counts = Vec::from_iter((0..model.vars.len()).filter(is_count));
        counts.sort_by_key(|&var| model.scopes[model.vars[var].scope].depth);
        for var in counts {
            self.each(0..self.best.columns[var].rows(), |shrinker, row| {
                shrinker.cut_count(var, row)
            });
        }
    }

    fn count(&self, var: VarId, row: usize) -> usize {
        self.best.columns[var]
            .get(row)
            .map_or(0, |count| count.clamp(0, 1 << 62) as usize)
    }

    /// How many items can go before the count is at its least.
    fn spare(&self, var: VarId, row: usize) -> usize {
        self.count(var, row)
            .saturating_sub(self.system.initial[var].lo.clamp(0, 1 << 62) as usize)
    }

    /// Removes chunks of items from the end backwards, with ever smaller chunks.
    fn cut_count(&mut self, var: VarId, row: usize) {
        let mut size = self.spare(var, row);
        while size > 0 && !self.stopped {
            let mut end = self.count(var, row);
            let mut misses = 0;
            while end > 0
                && misses < self.max_misses
                && size <= self.spare(var, row)
                && !self.stopped
            {
                // Small chunks slide one item at a time, to find a pair that belongs together.
                let start = end.saturating_sub(size);
                let is_cut = self.try_cut(var, row, start..start + size);
                misses = if is_cut { 0 } else { misses + 1 };
                let slides = !is_cut && size <= 3 && start > 0;
                end = self
                    .count(var, row)
                    .min(if slides { end - 1 } else { start });
            }
            if size == 1 || (!self.is_thorough() && size <= self.count(var, row) / 32) {
                break;
            }
            size = size.div_ceil(2).min(self.spare(var, row));
        }
        if self.is_thorough() && self.count(var, row) <= FEW_ITEMS {
            self.cut_pairs(var, row);
        }
    }

    /// Tries to cut `items`, first renumbering the values that point past them, and then not.
    fn try_cut(&mut self, var: VarId, row: usize, items: Range<usize>) -> bool {
        let is_thorough = self.is_thorough();
        let mut try_as = |values| {
            self.attempt(cut(
                self.system,
                &self.best,
                (var, row),
                items.clone(),
                values,
            ))
        };
        try_as(Values::Positions) || (is_thorough && try_as(Values::Plain))
    }

    /// Removes two items that are not neighbours, such as a pair of brackets.
    fn cut_pairs(&mut self, var: VarId, row: usize) {
        for last in (2..self.count(var, row)).rev() {
            for first in 0..last - 1 {
                if last < self.count(var, row) && self.spare(var, row) >= 2 {
                    let mut input = self.best.clone();
                    for item in [last, first].map(|item| item..item + 1) {
                        input = cut(self.system, &input, (var, row), item, Values::Positions);
                    }
                    self.attempt(input);
                }
            }
        }
    }

    /// Pairs each name of plain numbers with each count whose cut removes some of them: the nodes
    /// of its graph, and its own length if that is a name in the row around it. Each entry is the
    /// name, the count, and how that cut treats other values.
    fn counted_columns(&self) -> Vec<(VarId, VarId, Values)> {
        let (system, model) = (self.system, self.model);
        let mut columns = Vec::new();
        for var in edit::value_vars(system) {
            let scope = &model.scopes[model.vars[var].scope];
            let nodes = scope.vars.iter().find_map(|&end| system.node_count(end));
            if let (Some(&Expr::Var(nodes)), None) = (nodes, system.node_count(var)) {
                columns.push((var, nodes, Values::Positions));
            }
            if let Expr::Var(count) = scope.count
                && model.vars[count].scope == scope.parent
            {
                columns.push((var, count, Values::Plain));
            }
        }
        columns
    }

    /// Removes items and sets the rest to a bound, so that fewer values still overflow a sum.
    pub(super) fn cut_at_extremes(&mut self) {
        for (var, count, values) in self.counted_columns() {
            let (domain, spare) = (self.system.initial[var], self.spare(count, 0));
            if !domain.is_bounded() || self.best.columns[count].rows() > 1 || spare < 2 {
                continue;
            }
            let mut try_at = |extreme: i128, size: usize| {
                let mut input = cut(self.system, &self.best, (count, 0), 0..size, values);
                input.columns[var].update(0..self.best.columns[var].rows(), |_| extreme);
                self.attempt(input)
            };
            [domain.hi, domain.lo].into_iter().any(|extreme| {
                extreme != domain.nearest(0)
                    && (try_at(extreme, spare / 2) || try_at(extreme, spare.div_ceil(16)))
            });
        }
    }

    /// Removes an element and adds it to its neighbour, which keeps sums.
    pub(super) fn merge_neighbours(&mut self) {
        for (var, count, values) in self.counted_columns() {
            let scope = self.model.vars[var].scope;
            if values != Values::Plain
                || !self.is_thorough()
                || self.best.rows(scope) > 8 * FEW_ITEMS
            {
                continue;
            }
            self.each((1..self.best.rows(scope)).rev(), |shrinker, row| {
                let column = &shrinker.best.columns[var];
                let parent = shrinker.best.parent_row(scope, row);
                let (Some(a), Some(b)) = (column.get(row - 1), column.get(row)) else {
                    return;
                };
                let item = row - shrinker.best.run(scope, parent).start;
                if item > 0 {
                    let mut merged = shrinker.best.clone();
                    merged.columns[var].set(row - 1, a.saturating_add(b));
                    let (cell, items) = ((count, parent), item..item + 1);
                    shrinker.attempt(cut(shrinker.system, &merged, cell, items, Values::Plain));
                }
            });
        }
    }

    /// Tries each other form for each `case` line, such as another kind of query.
    pub(super) fn simplify_forms(&mut self) {
        let model = self.model;
        for (id, case) in model.cases.iter().enumerate() {
            self.each(0..self.best.columns[case.tag].rows(), |shrinker, row| {
                for form in 0..case.forms.len() {
                    if row < shrinker.best.columns[case.tag].rows() {
                        shrinker.try_edit(|input| edit::set_form(model, input, id, row, form));
                    }
                }
            });
        }
    }

    /// Puts simpler rows first, which also opens the way for other passes.
    pub(super) fn sort_rows(&mut self) {
        let model = self.model;
        if !self.is_thorough() {
            return;
        }
        for scope in 1..model.scopes.len() {
            let best = self.best.clone();
            let key = |&row: &usize| -> Vec<_> {
                let rank = |&var: &VarId| best.columns[var].get(row).map(|it| order::rank(it, 0));
                model.scopes[scope].vars.iter().map(rank).collect()
            };
            self.try_edit(|input| {
                edit::select(model, input, scope, |_, run, rows| {
                    rows.extend(run.clone());
                    rows[run].sort_by_cached_key(key);
                });
            });
            self.each(1..self.best.rows(scope).min(FEW_ITEMS), |shrinker, row| {
                let parent = shrinker.best.parent_row(scope, row - 1);
                let run = shrinker.best.run(scope, parent);
                if run.contains(&row) {
                    let mut order = Vec::from_iter(run.clone());
                    order.swap(row - 1 - run.start, row - run.start);
                    shrinker.try_edit(|input| edit::reorder(model, input, scope, parent, &order));
                }
            });
        }
    }

    /// Tries the simpler inputs that each structure, such as a tree, offers.
    pub(super) fn simplify_structures(&mut self) {
        for structure in structures::of(self.model) {
            let group = structure.group(self.model);
            self.each(0..self.best.rows(group), |shrinker, row| {
                if row < shrinker.best.rows(group) {
                    let simpler = structure.simpler(shrinker.system, &shrinker.best, row);
                    simpler.into_iter().any(|input| shrinker.attempt(input));
                }
            });
        }
    }
}
