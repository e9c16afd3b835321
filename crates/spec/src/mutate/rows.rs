//! Random changes to the number and the order of an input's items. Each gives `None` if it does not
//! apply. The *items* of a count `n` are all that it counts: elements, lines, letters or nodes.
//!
//! A *scope* is an array or a `repeat`, with a *row* for each repetition. Its rows under one row of
//! its parent are a *run*. A `Cell` is one value, given as a name and a row.

use std::ops::Range;

use super::{Amount, Mutator};
use crate::cut::cut;
use crate::cut::cutter::Values;
use crate::draw::shapes::sequences::tile;
use crate::edit::{self, Cell};
use crate::language::eval::Cursor;
use crate::language::expr::Expr;
use crate::language::model::{ScopeId, VarId};
use crate::solve::implied;
use crate::solve::interval::Interval;
use crate::structures::graph::Graph;

/// One change may add this many values, or as many as the input has already if that is more.
const MOST_NEW_ROWS: usize = 1 << 18;

impl Mutator<'_> {
    /// Removes some items.
    pub fn cut(&mut self, amount: Amount) -> Option<()> {
        let cell = self.some_size()?;
        let count = self.count(cell).filter(|&count| count > 0)?;
        let mut items = self.stretch(count);
        if amount == Amount::Little {
            let start = self.rng.below(count);
            items = start..count.min(start + self.rng.pick(&[1, 1, 1, 2]));
        }
        self.remove(cell, items);
        Some(())
    }

    fn remove(&mut self, cell: Cell, items: Range<usize>) {
        let values = self.rng.pick(&[Values::Positions, Values::Plain]);
        self.input = cut(self.system, &self.input, cell, items, values);
    }

    fn count(&self, cell: Cell) -> Option<usize> {
        usize::try_from(self.get(cell)?).ok()
    }

    /// Adds a copy of an item, and in half the cases changes some value too.
    pub(super) fn grow_by_one(&mut self) -> Option<()> {
        let cell = self.some_size()?;
        let count = self.count(cell)?.max(1);
        let anywhere = self.rng.below(count);
        let at = self.rng.pick(&[count - 1, anywhere]);
        self.insert(cell, at..at + 1, 1)?;
        if self.rng.coin() {
            self.change_value();
        }
        Some(())
    }

    /// Repeats some items, up to about doubling their count.
    pub(super) fn repeat_part(&mut self) -> Option<()> {
        let cell = self.some_size()?;
        let count = self.count(cell)?.max(1);
        let part = self.all_or_stretch(count);
        let most = (count / part.len()).max(3) as i128;
        let added = part.len() * self.rng.log_uniform(Interval::new(1, most)) as usize;
        self.insert(cell, part, added)
    }

    /// Gives a count or a length a new value, by repeating or removing items.
    pub(super) fn resize(&mut self, cell: Cell, wanted: i128) -> Option<()> {
        let (count, domain) = (self.count(cell)?, self.system.initial[cell.0]);
        if !domain.contains(wanted) {
            return None;
        }
        let wanted = usize::try_from(wanted).ok()?;
        if wanted < count {
            self.remove(cell, wanted..count);
            return Some(());
        }
        let part = self.all_or_stretch(count.max(1));
        self.insert(cell, part, wanted - count)
    }

    /// As [`Self::copy_items`], and a connected graph stays so if the items are its nodes.
    fn insert(&mut self, (var, row): Cell, part: Range<usize>, added: usize) -> Option<()> {
        let model = &self.system.model;
        let old = self.get((var, row))?;
        self.copy_items((var, row), part.clone(), added)?;
        let new = self.get((var, row))?;
        for graph in model.all::<Graph>().filter(|it| it.nodes == Expr::Var(var)) {
            self.attach_nodes(graph, (model.vars[var].scope, row), old..new, &part);
        }
        Some(())
    }

    /// Raises the count or string length in a cell by `added`. Each array, string and graph that it
    /// counts grows by copies of the items at the offsets `part`, placed just after them.
    fn copy_items(&mut self, (var, row): Cell, part: Range<usize>, added: usize) -> Option<()> {
        let (system, model) = (self.system, &self.system.model);
        let old = self.get((var, row))?;
        let new = system.initial[var].nearest(old.saturating_add(added as i128));
        let weight = edit::weight(model, &self.input);
        let new_values = (new - old).saturating_mul(weight as i128) / old.max(1);
        if new <= old || new_values > weight.max(MOST_NEW_ROWS) as i128 {
            return None;
        }
        let here = (model.vars[var].scope, row);
        if model.is_text(var) {
            let text = self.text((var, row)).filter(|text| !text.is_empty())?;
            let grown = repeating(0..text.len(), &part, new as usize).map(|at| text[at]);
            self.fit_count((var, row), new);
            self.set_text((var, row), &Vec::from_iter(grown));
            return Some(());
        }
        self.input.columns[var].set(row, new);
        let counts = |expr: &Expr| model.vars_in(expr).contains(&var);
        for scope in (1..model.scopes.len()).filter(|&it| counts(&model.scopes[it].count)) {
            let parent = model.parent(scope);
            let parents = self.input.rows_under(model, parent, here);
            let lengths = self.lengths(&model.scopes[scope].count, parent, &parents);
            edit::select(model, &mut self.input, scope, |at, run, rows| {
                match at.checked_sub(parents.start).and_then(|it| lengths.get(it)) {
                    Some(&length) => rows.extend(repeating(run, &part, length)),
                    None => rows.extend(run),
                }
            });
        }
        for text in edit::text_vars(model) {
            let mut least = implied::required_patterns(model, text).map(|id| &system.lengths[id].0);
            let Some(least) = least.find(|it| counts(it)) else {
                continue;
            };
            let scope = model.vars[text].scope;
            let rows = self.input.rows_under(model, scope, here);
            let lengths = self.lengths(least, scope, &rows);
            edit::rewrite_texts(&mut self.input, text, |at, old| {
                let length = *lengths.get(at.checked_sub(rows.start)?)?;
                let places = repeating(0..old.len(), &part, length);
                Some(places.map(|at| old[at]).collect())
            });
        }
        Some(())
    }

    /// Joins the new `nodes`, counted from 0, to a graph that has to stay connected. It overwrites
    /// the edges that were copied after `part`. `here` is the scope and row of the node count.
    fn attach_nodes(
        &mut self,
        graph: &Graph,
        here: (ScopeId, usize),
        nodes: Range<i128>,
        part: &Range<usize>,
    ) -> Option<()> {
        let (model, added) = (&self.system.model, (nodes.end - nodes.start) as usize);
        if model.parent(graph.scope) != here.0 || nodes.start <= 0 {
            return None;
        }
        if let Expr::Var(count) = model.scopes[graph.scope].count
            && graph.traits.connected
            && model.vars[count].scope == here.0
        {
            // Where one name counts both, the edges have grown with the nodes.
            if graph.nodes != Expr::Var(count) {
                self.copy_items((count, here.1), part.clone(), added)?;
            }
        } else if !graph.traits.tree {
            return None;
        }
        let run = self.input.run(graph.scope, here.1);
        let first_row = run.start + part.end.min(run.len().checked_sub(added)?);
        let (hub, as_chain) = (self.rng.between(0, nodes.start - 1), self.rng.coin());
        for (row, node) in (first_row..).zip(nodes.clone()) {
            let follows_last = as_chain && node > nodes.start;
            let parent = if follows_last { node - 1 } else { hub };
            for (end, label) in graph.ends.into_iter().zip([parent, node]) {
                self.input.columns[end].set(row, graph.first + label);
            }
        }
        Some(())
    }

    /// If the string in this cell has a pattern like `[a-z]{n}`, with `n` in its own row, sets `n`.
    pub(super) fn fit_count(&mut self, (var, row): Cell, length: i128) {
        let (system, model) = (self.system, &self.system.model);
        for id in implied::required_patterns(model, var) {
            if let Expr::Var(count) = system.lengths[id].0
                && model.vars[count].scope == model.vars[var].scope
                && !model.is_text(count)
            {
                self.set((count, row), length);
            }
        }
    }

    /// Fills a stretch of rows with copies of its first few.
    pub(super) fn tile_rows(&mut self) -> Option<()> {
        self.rearrange(|mutator, _, rows| tile(rows, mutator.stretch(rows.len()).len()))
    }

    pub(super) fn copy_row(&mut self) -> Option<()> {
        self.rearrange(|mutator, _, rows| {
            let last = rows.len() - 1;
            let (to, from) = mutator.rng.pick(&[(0, last), (last, 0)]);
            rows[to] = rows[from];
        })
    }

    pub(super) fn reorder(&mut self) -> Option<()> {
        self.rearrange(|mutator, var, rows| {
            let (last, column) = (rows.len() - 1, &mutator.input.columns[var]);
            match mutator.rng.below(5) {
                0 => rows.swap(0, last),
                1 => rows.reverse(),
                2 => rows.rotate_left(mutator.rng.pick(&[1, last])),
                3 => rows.sort_by_key(|&row| column.get(row)),
                _ => rows.sort_by_key(|&row| std::cmp::Reverse(column.get(row))),
            }
        })
    }

    /// Picks a name and a stretch of its rows, and lets `change` reorder or repeat those rows.
    fn rearrange(&mut self, change: impl FnOnce(&mut Self, VarId, &mut [usize])) -> Option<()> {
        let model = &self.system.model;
        let (var, mut run, mut parent) = self.some_run()?;
        let mut scope = model.vars[var].scope;
        // A grid's lines have no name of their own, so half the time pick them, not its cells.
        if model.scopes[model.parent(scope)].vars.is_empty() && self.rng.coin() {
            scope = model.parent(scope);
            parent = self.input.parent_row(scope, parent);
            run = self.input.run(scope, parent);
        }
        let part = Some(self.all_or_stretch(run.len())).filter(|part| part.len() > 1)?;
        let mut order: Vec<usize> = run.collect();
        change(self, var, &mut order[part]);
        edit::reorder(model, &mut self.input, scope, parent, &order);
        Some(())
    }

    /// The value of `length` in each of `rows`, or 0 where it is undefined or far too large.
    fn lengths(&self, length: &Expr, scope: ScopeId, rows: &Range<usize>) -> Vec<usize> {
        let (model, input) = (&self.system.model, &self.input);
        let mut cursor = Cursor::new(model);
        let most = (16 * MOST_NEW_ROWS).max(2 * edit::weight(model, input)) / rows.len().max(1);
        let of_row = |row| {
            cursor.go(input, scope, row);
            match cursor.eval(input, length).map(usize::try_from) {
                Ok(Ok(value)) if value <= most => value,
                _ => 0,
            }
        };
        rows.clone().map(of_row).collect()
    }
}

/// The indices `items`, padded to `length` by repeating those at the offsets `part` in place.
fn repeating(
    items: Range<usize>,
    part: &Range<usize>,
    length: usize,
) -> impl Iterator<Item = usize> {
    let end = items.start + part.end.min(items.len());
    let copied = end.saturating_sub(part.len()).max(items.start)..end;
    let copies = copied.cycle().take(length.saturating_sub(items.len()));
    (items.start..end).chain(copies).chain(end..items.end)
}
