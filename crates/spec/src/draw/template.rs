//! Draws the pattern of a small input at full size.
//!
//! The drawer chooses the sizes as usual. Each new row then follows one row of the small input,
//! and its values are plans, which the solver replaces where they do not fit.

use std::rc::Rc;

use super::Drawer;
use super::families::graphs::Weighted;
use super::graphs::{Edge, GraphBuilder, breadth_first, neighbours};
use crate::language::data::Input;
use crate::language::model::{Model, ROOT, ScopeId, VarId};
use crate::rng::Rng;
use crate::roles::{EdgeColumns, Role};
use crate::solve::Solver;
use crate::solve::interval::Interval;
use crate::structures::graph::Traits;

/// How a short sequence becomes a long one.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Enlargement {
    /// The steps between its values go on: 1 2 3 becomes 1 2 3 4 5 6.
    Continue,
    /// abc becomes abcabcabc.
    Tile,
    /// abc becomes aaabbbccc.
    Stretch,
    /// abc becomes abbbbbbbc. The number picks the part that is repeated.
    Pump(usize),
}

/// A small input, and the place in it that the drawer follows.
#[derive(Clone)]
pub struct Template {
    input: Rc<Input>,
    method: Enlargement,
    /// Whether positions keep their share of their range. If not, only the last one moves.
    proportional: bool,
    /// For each scope, the row that the current one follows.
    rows: Vec<Option<usize>>,
}

impl Template {
    /// Seeds in a row go through all the methods.
    pub fn new(input: Input, seed: u64, rng: &mut Rng) -> Template {
        let pump = Enlargement::Pump(if seed < 4 { 0 } else { rng.below(1 << 16) });
        let mut rows = vec![None; input.run_ends.len()];
        rows[ROOT] = Some(0);
        Template {
            input: Rc::new(input),
            method: [
                Enlargement::Continue,
                Enlargement::Tile,
                Enlargement::Stretch,
                pump,
            ][seed as usize % 4],
            proportional: seed / 4 % 3 != 2,
            rows,
        }
    }

    /// Which of `old` items the one at `at` of `new` follows.
    fn source(&self, at: usize, old: usize, new: usize) -> usize {
        match self.method {
            _ if new <= old => at,
            Enlargement::Tile | Enlargement::Continue => at % old,
            Enlargement::Stretch => at * old / new,
            Enlargement::Pump(choice) => {
                let (start, length) = match choice {
                    0 => ((old - 1) / 2, 1),
                    _ => (choice % old, 1 + choice / old % (old - choice % old)),
                };
                let tail = old - start - length;
                match at {
                    _ if at < start => at,
                    _ if at >= new - tail => at + old - new,
                    _ => start + (at - start) % length,
                }
            }
        }
    }

    /// The rows that a new run of `scope` follows, if there are any.
    fn run(&self, model: &Model, scope: ScopeId) -> Option<std::ops::Range<usize>> {
        let run = self.input.run(scope, self.rows[model.parent(scope)]?);
        (!run.is_empty()).then_some(run)
    }

    pub fn start_row(&mut self, model: &Model, scope: ScopeId, position: usize, length: usize) {
        let run = self.run(model, scope);
        self.rows[scope] = run.map(|run| run.start + self.source(position, run.len(), length));
    }

    fn value(&self, model: &Model, var: VarId) -> Option<i128> {
        self.input.columns[var].get(self.rows[model.vars[var].scope]?)
    }

    pub fn form(&self, model: &Model, case: usize) -> Option<usize> {
        let row = self.rows[model.vars[model.cases[case].tag].scope]?;
        self.input.form(model, case, row)
    }

    pub fn original_text(&self, model: &Model, var: VarId) -> Option<&[u8]> {
        self.input.columns[var].text(self.rows[model.vars[var].scope]?)
    }

    pub fn text(&self, model: &Model, var: VarId, length: usize) -> Option<Vec<u8>> {
        let old = self.original_text(model, var).filter(|it| !it.is_empty())?;
        Some(
            (0..length)
                .map(|at| old[self.source(at, old.len(), length)])
                .collect(),
        )
    }

    fn column(&self, model: &Model, var: VarId) -> Option<Vec<Option<i128>>> {
        let run = self.run(model, model.vars[var].scope)?;
        Some(run.map(|row| self.input.columns[var].get(row)).collect())
    }

    fn nodes(&self, solver: &Solver, var: VarId, first: i128) -> Option<Vec<usize>> {
        let node = |value: Option<i128>| usize::try_from(value? - first).ok();
        self.column(solver.model, var)?
            .into_iter()
            .map(node)
            .collect()
    }

    /// Copies of the small graph, in the order of its rows.
    pub fn edges(
        &self,
        solver: &Solver,
        list: &EdgeColumns,
        builder: &GraphBuilder,
    ) -> Option<Vec<Weighted>> {
        let first = solver.system.initial[list.ends[0]].lo;
        let [us, vs] = list.ends.map(|end| self.nodes(solver, end, first));
        let small = Vec::from_iter(us?.into_iter().zip(vs?).map(|(u, v)| [u, v]));
        let weights = list
            .weight
            .and_then(|var| self.column(solver.model, var))
            .unwrap_or_default();
        let weight = |row: usize| weights.get(row).copied().flatten();
        let copies = tiled_graph(&small, builder)?.into_iter();
        let mut edges = Vec::from_iter(copies.map(|(edge, row)| (edge, weight(row))));
        builder.pad(&mut edges, weights.iter().flatten().copied().max());
        Some(edges)
    }
}

/// Copies of a graph, each edge with its row in the original. They share the hub if there is one,
/// so that a star stays a star. Otherwise each starts at the far end of the last, as in a chain.
fn tiled_graph(small: &[Edge], builder: &GraphBuilder) -> Option<Vec<(Edge, usize)>> {
    let nodes = small.iter().flatten().max()? + 1;
    let neighbours = (nodes <= builder.nodes).then(|| neighbours(nodes, small))?;
    let far_from = |node| breadth_first(&neighbours, node).pop();
    let hub = (0..nodes)
        .rev()
        .max_by_key(|&node| neighbours[node].len())?;
    let is_source =
        |&node: &usize| !neighbours[node].is_empty() && small.iter().all(|edge| edge[1] != node);
    let has_hub = neighbours[hub].len() >= 3.max(nodes.div_ceil(2))
        && (!builder.traits.tree || !builder.traits.directed || is_source(&hub));
    let start = match builder.traits.directed {
        _ if has_hub => hub,
        true => (0..nodes).find(is_source).unwrap_or(small[0][0]),
        false => far_from(hub)?.min(far_from(far_from(hub)?)?),
    };
    let end = if has_hub { hub } else { far_from(start)? };
    (nodes > 1).then_some(())?;

    let mut edges = Vec::from_iter(small.iter().copied().zip(0..));
    let (mut used, mut joint) = (nodes, end);
    let reserved = |used: usize| {
        if builder.traits.connected || builder.traits.tree {
            builder.nodes - used
        } else {
            0
        }
    };
    while used + nodes - 1 <= builder.nodes
        && edges.len() + small.len() + reserved(used + nodes - 1) <= builder.edges
    {
        let label = |node: usize| {
            if node == start {
                joint
            } else {
                used + node - usize::from(node > start)
            }
        };
        edges.extend(small.iter().map(|edge| edge.map(label)).zip(0..));
        (used, joint) = (used + nodes - 1, label(end));
    }
    for node in (used..builder.nodes).take(builder.edges.saturating_sub(edges.len())) {
        edges.push(([joint, node], small.len() - 1));
        joint = if has_hub { hub } else { node };
    }
    Some(edges)
}

impl Drawer {
    /// The value of a name at the head of a test, such as a `k` that was equal to `n`.
    pub(super) fn value_from_template(&self, solver: &Solver, var: VarId) -> Option<i128> {
        let (template, model) = (self.template.as_ref()?, solver.model);
        let (scope, old) = (model.vars[var].scope, template.value(model, var)?);
        let is_head = scope == ROOT || !model.scopes[scope].children.is_empty();
        (is_head && self.plans_families(solver, scope)).then_some(())?;
        let is_equal = |&&size: &&VarId| {
            model.encloses(model.vars[size].scope, scope)
                && template.value(model, size) == Some(old)
        };
        match self.roles.sizes.iter().find(is_equal) {
            Some(&size) if self.roles.bounded_by(var).is_none() && template.proportional => {
                solver.domains[size].value()
            }
            _ => Some(self.moved(solver, var, old)),
        }
    }

    /// Where a value goes now that the size which bounds it has grown.
    fn moved(&self, solver: &Solver, var: VarId, old: i128) -> i128 {
        let moved = || {
            let (template, size) = (self.template.as_ref()?, self.roles.bounded_by(var)?);
            let (before, now) = (
                template.value(solver.model, size)?,
                solver.domains[size].value()?,
            );
            let Interval { lo, hi } = solver.domains[var];
            let old_hi = hi.checked_sub(now - before)?;
            match () {
                _ if old >= old_hi && old > lo => Some(hi),
                _ if !template.proportional || old_hi <= lo => None,
                _ if lo < -1 => old.checked_mul(now)?.checked_div(before),
                _ => Some(lo + (old - lo).checked_mul(hi - lo)? / (old_hi - lo)),
            }
        };
        moved().unwrap_or(old)
    }

    pub(super) fn plan_from_template(&mut self, solver: &Solver, scope: ScopeId, length: usize) {
        if scope == ROOT || !solver.model.scopes[scope].children.is_empty() {
            return;
        }
        self.plan_undeclared_edges(solver, scope, length);
        for &var in &solver.model.scopes[scope].vars {
            let values = match self.roles.of(var) {
                _ if !self.is_unplanned(solver, var) => None,
                Role::Parent => self.scaled_parents(solver, var, length),
                Role::Position | Role::Value => self.scaled_column(solver, var, length),
                _ => None,
            };
            if let Some(values) = values {
                self.adopt(solver, var, values);
            }
        }
    }

    fn scaled_parents(&self, solver: &Solver, var: VarId, length: usize) -> Option<Vec<i128>> {
        let first = solver.domains[var].lo;
        let parents = self.template.as_ref()?.nodes(solver, var, first)?;
        let small = Vec::from_iter(
            parents
                .into_iter()
                .zip(1..)
                .map(|(parent, node)| [parent, node]),
        );
        let traits = Traits {
            tree: true,
            directed: true,
            ..Traits::default()
        };
        let builder = GraphBuilder {
            nodes: length + 1,
            edges: length,
            traits,
            relation: None,
            ordered: true,
        };
        let edges = tiled_graph(&small, &builder).filter(|edges| edges.len() == length)?;
        Some(
            edges
                .iter()
                .map(|(edge, _)| first + edge[0] as i128)
                .collect(),
        )
    }

    fn scaled_column(&self, solver: &Solver, var: VarId, length: usize) -> Option<Vec<i128>> {
        let (template, domain) = (self.template.as_ref()?, solver.domains[var]);
        let column = template.column(solver.model, var)?;
        let some = column.iter().flatten().next().copied()?;
        let old = Vec::from_iter(column.iter().map(|value| value.unwrap_or(some)));
        let is_constant = old.iter().all(|&value| value == some);
        let follows_links = self.roles.points_into_itself(solver.model, var) && !is_constant;
        let value = |at: usize| {
            let from = template.source(at, old.len(), length);
            let jump = old[from] - domain.lo - from as i128;
            // A link to a neighbour stays one, and so does any link within a tile.
            let is_near =
                2 * jump.abs() < old.len() as i128 || template.method == Enlargement::Tile;
            match follows_links && is_near {
                true => domain.lo + at as i128 + jump,
                false => self.moved(solver, var, old[from]),
            }
        };
        let mut values = match template.method {
            Enlargement::Continue if !is_constant && !column.contains(&None) => {
                continued(&old, length, domain)?
            }
            _ => Vec::from_iter((0..length).map(value)),
        };
        if solver.system.is_distinct(var) {
            let is_falling = old.first() > old.last();
            spread_apart(&mut values, domain, if is_falling { -1 } else { 1 });
        }
        Some(values)
    }
}

/// `old` with its steps repeated, moved into `domain` and squeezed if it must be.
fn continued(old: &[i128], length: usize, domain: Interval) -> Option<Vec<i128>> {
    let mut values = vec![old[0]];
    for pair in old.windows(2).cycle().take(length - 1) {
        values.push(values.last()?.checked_add(pair[1].checked_sub(pair[0])?)?);
    }
    let (least, most) = (*values.iter().min()?, *values.iter().max()?);
    let (span, room) = (most.checked_sub(least)?, domain.size() - 1);
    let start = least.min(domain.hi - span.min(room)).max(domain.lo);
    let placed =
        |value: i128| Some(start + (value - least).checked_mul(span.min(room))? / span.max(1));
    values.into_iter().map(placed).collect()
}

/// Makes values distinct and keeps their order. Equal ones rise along the run, or fall if
/// `direction` is negative.
fn spread_apart(values: &mut [i128], domain: Interval, direction: i128) {
    let mut order = Vec::from_iter(0..values.len());
    order.sort_by_key(|&at| (values[at], direction * at as i128));
    let (mut next, mut left) = (domain.lo, values.len() as i128);
    for at in order {
        left -= 1;
        values[at] = values[at].min(domain.hi - left).max(next);
        next = values[at] + 1;
    }
}
