//! Passes that remove or rearrange rows.

use std::ops::Range;

use super::{Shrinker, order};
use crate::input::cut::{Cut, positions_below};
use crate::input::edit;
use crate::input::language::data::Input;
use crate::input::language::expr::Expr;
use crate::input::language::model::{Graph, ROOT, Scope, ScopeId, VarId};
use crate::input::solve::implied;

/// Up to this count, any two items are tried together.
const FEW_ITEMS: usize = 14;

impl Shrinker<'_> {
    /// Drops whole tests first, and then items within those that are left.
    pub(super) fn cut_items(&mut self) {
        let (system, model) = (self.system, self.model);
        let is_tied = |var| {
            implied::required_patterns(model, var)
                .any(|id| Some(&system.lengths[id].0) == system.lengths[id].1.as_ref())
        };
        let mut counts: Vec<VarId> = (0..model.vars.len())
            .filter(|&var| system.sizes[var] && !is_tied(var))
            .collect();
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

    fn spare(&self, var: VarId, row: usize) -> usize {
        self.count(var, row)
            .saturating_sub(self.system.initial[var].lo.clamp(0, 1 << 62) as usize)
    }

    fn cut_count(&mut self, var: VarId, row: usize) {
        let mut size = self.spare(var, row);
        while size > 0 && !self.stopped {
            let mut end = self.count(var, row);
            let mut idle = 0;
            while end > 0 && idle < self.stamina && size <= self.spare(var, row) && !self.stopped {
                // Small chunks slide one item at a time, so as to find a pair that belongs together.
                let start = end.saturating_sub(size);
                let cut = self.cut(var, row, start..start + size);
                idle = if cut { 0 } else { idle + 1 };
                end = if cut || size > 3 || start == 0 {
                    start
                } else {
                    end - 1
                }
                .min(self.count(var, row));
            }
            let fine = self.is_thorough() || size > self.count(var, row) / 32;
            size = if size > 1 && fine {
                size.div_ceil(2).min(self.spare(var, row))
            } else {
                0
            };
        }
        if self.is_thorough() && self.count(var, row) <= FEW_ITEMS {
            self.cut_pairs(var, row);
        }
    }

    fn cut(&mut self, var: VarId, row: usize, items: Range<usize>) -> bool {
        let ways = if self.is_thorough() {
            &[true, false][..]
        } else {
            &[true]
        };
        ways.iter().any(|&positions| {
            self.attempt(
                Cut {
                    var,
                    row,
                    items: items.clone(),
                    positions,
                }
                .apply(self.system, &self.best),
            )
        })
    }

    fn cut_pairs(&mut self, var: VarId, row: usize) {
        for last in (2..self.count(var, row)).rev() {
            for first in 0..last - 1 {
                if last < self.count(var, row) && self.spare(var, row) >= 2 {
                    let without = |item: usize, input: &Input| {
                        Cut {
                            var,
                            row,
                            items: item..item + 1,
                            positions: true,
                        }
                        .apply(self.system, input)
                    };
                    self.attempt(without(first, &without(last, &self.best)));
                }
            }
        }
    }

    /// The columns of numbers whose count is a name in the row around them, with that name.
    fn counted_columns(&self) -> Vec<(VarId, VarId)> {
        let model = self.model;
        let with_count = |var: VarId| match model.scopes[model.vars[var].scope] {
            Scope {
                count: Expr::Var(count),
                parent,
                ..
            } if model.vars[count].scope == parent => Some((var, count)),
            _ => None,
        };
        edit::value_vars(self.system)
            .into_iter()
            .filter_map(with_count)
            .collect()
    }

    /// The columns of numbers on the edges of graphs, each with the count of the nodes.
    fn edge_weights(&self) -> Vec<(VarId, VarId)> {
        let model = self.model;
        let with_nodes = |var: VarId| {
            let of_edges = |graph: &&Graph| graph.scope == model.vars[var].scope;
            let graph = model.graphs.iter().find(of_edges)?;
            match graph.nodes {
                Expr::Var(nodes) if !graph.ends.contains(&var) => Some((var, nodes)),
                _ => None,
            }
        };
        edit::value_vars(self.system)
            .into_iter()
            .filter_map(with_nodes)
            .collect()
    }

    /// An overflow needs fewer values if they are all at a bound.
    pub(super) fn cut_at_extremes(&mut self) {
        let weights = self.edge_weights();
        for &(var, count) in weights.iter().chain(&self.counted_columns()) {
            let (domain, spare) = (self.system.initial[var], self.spare(count, 0));
            if !domain.is_bounded() || self.best.columns[count].rows() > 1 || spare < 2 {
                continue;
            }
            let extremes = [domain.hi, domain.lo]
                .into_iter()
                .filter(|&extreme| extreme != domain.nearest(0));
            extremes
                .flat_map(|extreme| [(extreme, spare / 2), (extreme, spare.div_ceil(16))])
                .any(|(extreme, size)| {
                    let mut input = Cut {
                        var: count,
                        row: 0,
                        items: 0..size,
                        positions: weights.contains(&(var, count)),
                    }
                    .apply(self.system, &self.best);
                    let column = &mut input.columns[var];
                    for row in 0..column.rows() {
                        if column.get(row).is_some() {
                            column.set(row, extreme);
                        }
                    }
                    self.attempt(input)
                });
        }
    }

    /// Removes an element and adds it to its neighbour, which keeps sums.
    pub(super) fn merge_neighbours(&mut self) {
        for (var, count) in self.counted_columns() {
            let scope = self.model.vars[var].scope;
            if !self.is_thorough() || self.best.rows(scope) > 8 * FEW_ITEMS {
                continue;
            }
            self.each((1..self.best.rows(scope)).rev(), |shrinker, row| {
                let (column, parent) = (
                    &shrinker.best.columns[var],
                    shrinker.best.parent_row(scope, row),
                );
                let (Some(a), Some(b)) = (column.get(row - 1), column.get(row)) else {
                    return;
                };
                let item = row - shrinker.best.run(scope, parent).start;
                if item > 0 {
                    let mut merged = shrinker.best.clone();
                    merged.columns[var].set(row - 1, a.saturating_add(b));
                    shrinker.attempt(
                        Cut {
                            var: count,
                            row: parent,
                            items: item..item + 1,
                            positions: false,
                        }
                        .apply(shrinker.system, &merged),
                    );
                }
            });
        }
    }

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
        for scope in (1..model.scopes.len())
            .filter(|_| self.is_thorough())
            .collect::<Vec<_>>()
        {
            let best = self.best.clone();
            let key = |&row: &usize| -> Vec<_> {
                model.scopes[scope]
                    .vars
                    .iter()
                    .map(|&var| {
                        best.columns[var]
                            .get(row)
                            .map(|value| order::rank(value, 0))
                    })
                    .collect()
            };
            self.try_edit(|input| {
                edit::select(model, input, scope, |_, run, rows| {
                    rows.extend(run.clone());
                    rows[run].sort_by_cached_key(key);
                });
            });
            self.each(1..self.best.rows(scope).min(FEW_ITEMS), |shrinker, row| {
                let swapped = |at: usize| {
                    if at == row {
                        row - 1
                    } else {
                        at + usize::from(at == row - 1)
                    }
                };
                shrinker.try_edit(|input| {
                    edit::select(model, input, scope, |_, run, rows| {
                        match run.contains(&row) && run.contains(&(row - 1)) {
                            true => rows.extend(run.map(swapped)),
                            false => rows.extend(run),
                        }
                    });
                });
            });
        }
    }

    /// Numbers the nodes in the order of a search from the first, so that a path reads 1 2, 2 3.
    pub(super) fn renumber_graphs(&mut self) {
        let model = self.model;
        for graph in &model.graphs {
            let (parent, Expr::Var(count)) = (model.parent(graph.scope), &graph.nodes) else {
                continue;
            };
            if model.vars[*count].scope == parent {
                self.each(0..self.best.rows(parent), |shrinker, row| {
                    if row < shrinker.best.rows(parent)
                        && shrinker.count(*count, row) <= 4 * shrinker.weight()
                    {
                        shrinker.attempt(shrinker.renumbered(graph, *count, row));
                    }
                });
            }
        }
    }

    fn renumbered(&self, graph: &Graph, count: VarId, row: usize) -> Input {
        let (model, parent) = (self.model, self.model.parent(graph.scope));
        let end = |input: &Input, side: usize, edge: usize| {
            input.columns[graph.ends[side]]
                .get(edge)
                .unwrap_or(graph.first)
        };
        let run = self.best.run(graph.scope, row);
        let edges = run
            .clone()
            .map(|edge| [0, 1].map(|side| (end(&self.best, side, edge) - graph.first) as usize));
        let order = preorder(self.count(count, row), edges);
        let mut numbers = vec![0; order.len()];
        order
            .iter()
            .zip(graph.first..)
            .for_each(|(&node, number)| numbers[node] = number);

        let mut input = self.best.clone();
        for var in positions_below(model, count) {
            for at in input.rows_under(model, model.vars[var].scope, (parent, row)) {
                let node = input.columns[var]
                    .get(at)
                    .and_then(|value| usize::try_from(value - graph.first).ok());
                if let Some(&number) = node.and_then(|node| numbers.get(node)) {
                    input.columns[var].set(at, number);
                }
            }
        }
        for edge in run.clone().filter(|_| !graph.traits.directed) {
            let ends = [0, 1].map(|side| end(&input, side, edge));
            input.columns[graph.ends[0]].set(edge, ends[0].min(ends[1]));
            input.columns[graph.ends[1]].set(edge, ends[0].max(ends[1]));
        }
        let mut sorted: Vec<usize> = run.collect();
        sorted.sort_by_key(|&edge| (end(&input, 0, edge), end(&input, 1, edge)));
        let of_nodes = |&&scope: &&ScopeId| {
            scope != graph.scope && scope != ROOT && model.scopes[scope].count == graph.nodes
        };
        for &scope in model.scopes[parent].children.iter().filter(of_nodes) {
            edit::select(model, &mut input, scope, |at, run, rows| {
                match at == row && run.len() == order.len() {
                    true => rows.extend(order.iter().map(|node| run.start + node)),
                    false => rows.extend(run),
                }
            });
        }
        edit::select(model, &mut input, graph.scope, |at, run, rows| {
            if at == row {
                rows.extend(&sorted)
            } else {
                rows.extend(run)
            }
        });
        input
    }
}

fn preorder(nodes: usize, edges: impl Iterator<Item = [usize; 2]>) -> Vec<usize> {
    let mut neighbours = vec![Vec::new(); nodes];
    for [u, v] in edges {
        neighbours[u].push(v);
        neighbours[v].push(u);
    }
    let (mut order, mut seen) = (Vec::new(), vec![false; nodes]);
    let mut waiting: Vec<usize> = (0..nodes).rev().collect();
    while let Some(node) = waiting.pop() {
        if !std::mem::replace(&mut seen[node], true) {
            order.push(node);
            waiting.extend(neighbours[node].iter().rev());
        }
    }
    order
}
