//! Draws a large input with the same pattern as a small one, the *template*. A search uses this to
//! scale up a small input that is slow.
//!
//! The sizes are chosen as for any random input. Each new row of an array or a repeat then
//! *follows* (copies) one row of the template. Its values are only proposals, which are replaced
//! where they break a constraint.

use std::ops::Range;

use super::shapes::graphs::{self, Edge, GraphBuilder, Weighted, breadth_first};
use crate::language::data::Input;
use crate::language::model::{Model, ROOT, ScopeId, VarId};
use crate::rng::{Rng, cycled};
use crate::roles::{self, EdgeColumns, Role, Roles};
use crate::solve::interval::Interval;
use crate::solve::{Row, Solver};
use crate::structures::graph_traits::Traits;

/// How many kinds of [`Enlargement`] there are.
pub const ENLARGEMENTS: u64 = 4;

/// How a short sequence becomes a long one.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Enlargement {
    /// The steps between its values go on: 1 2 3 becomes 1 2 3 4 5 6.
    Continue,
    /// abc becomes abcabcabc.
    Tile,
    /// abc becomes aaabbbccc.
    Stretch,
    /// abc becomes abbbbbbbc. The number picks the part that is repeated, and 0 the middle item.
    Pump(usize),
}

/// A small input, and the place in it that the drawer follows.
#[derive(Clone)]
pub struct Template<'a> {
    input: &'a Input,
    roles: &'a Roles,
    enlargement: Enlargement,
    /// Whether a value such as `k <= n` grows in proportion to `n`. If not, it grows only if it was
    /// at its upper bound.
    is_proportional: bool,
    /// For each scope (array or repeat), the template's row that the current row follows.
    rows: Vec<Option<usize>>,
}

impl<'a> Template<'a> {
    /// Consecutive seeds go through all the enlargements.
    pub fn new(input: &'a Input, roles: &'a Roles, seed: u64, rng: &mut Rng) -> Self {
        use Enlargement::*;
        let round = seed / ENLARGEMENTS;
        let pump = Pump(if round == 0 { 0 } else { rng.below(1 << 16) });
        let mut rows = vec![None; input.run_ends.len()];
        rows[ROOT] = Some(0);
        Template {
            input,
            roles,
            enlargement: cycled(&[Continue, Tile, Stretch, pump], seed),
            is_proportional: round % 3 != 2,
            rows,
        }
    }

    /// When `old` items are enlarged to `new`, the index of the old item that item `at` copies.
    fn source(&self, at: usize, old: usize, new: usize) -> usize {
        let (start, length) = match self.enlargement {
            _ if new <= old => return at,
            Enlargement::Tile | Enlargement::Continue => return at % old,
            Enlargement::Stretch => return at * old / new,
            Enlargement::Pump(0) => ((old - 1) / 2, 1),
            Enlargement::Pump(choice) => (choice % old, 1 + choice / old % (old - choice % old)),
        };
        if at < start {
            at
        } else if at + old >= new + start + length {
            at + old - new
        } else {
            start + (at - start) % length
        }
    }

    /// The template's rows for the array or repeat `scope` in the current place, if there are any.
    fn run(&self, model: &Model, scope: ScopeId) -> Option<Range<usize>> {
        let run = self.input.run(scope, self.rows[model.parent(scope)]?);
        (!run.is_empty()).then_some(run)
    }

    pub fn start_row(&mut self, model: &Model, row: &Row) {
        let follow =
            |run: Range<usize>| run.start + self.source(row.position, run.len(), row.length);
        self.rows[row.scope] = self.run(model, row.scope).map(follow);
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
        let letter = |at| old[self.source(at, old.len(), length)];
        Some((0..length).map(letter).collect())
    }

    fn column(&self, model: &Model, var: VarId) -> Option<Vec<Option<i128>>> {
        let run = self.run(model, model.vars[var].scope)?;
        Some(run.map(|row| self.input.columns[var].get(row)).collect())
    }

    /// A column of labels, as nodes that are numbered from 0.
    fn nodes(&self, model: &Model, var: VarId, first: i128) -> Option<Vec<usize>> {
        let node = |value: Option<i128>| usize::try_from(value? - first).ok();
        self.column(model, var)?.into_iter().map(node).collect()
    }

    /// The edges of a large graph made of copies of the template's, each in the order of its rows.
    pub fn edges(
        &self,
        solver: &Solver,
        list: &EdgeColumns,
        builder: &GraphBuilder,
    ) -> Option<Vec<Weighted>> {
        let (model, first) = (solver.model, solver.system.initial[list.ends[0]].lo);
        let [us, vs] = list.ends.map(|end| self.nodes(model, end, first));
        let small = Vec::from_iter(us?.into_iter().zip(vs?).map(Edge::from));
        let weights = list.weight.and_then(|var| self.column(model, var));
        let weights = weights.unwrap_or_else(|| vec![None; small.len()]);
        let copies = tiled_graph(&small, builder)?.into_iter();
        let mut edges = Vec::from_iter(copies.map(|(edge, row)| (edge, weights[row])));
        builder.pad(&mut edges, weights.into_iter().flatten().max());
        Some(edges)
    }

    /// The new value of a name that is outside all repeats, or in a row with repeats under it, such
    /// as `k` in `n k a[n]`. A `k` that was equal to `n` stays so.
    pub fn head_value(&self, solver: &Solver, var: VarId) -> Option<i128> {
        let model = solver.model;
        if !roles::heads_a_test(model, var) {
            return None;
        }
        let old = self.value(model, var)?;
        let was_equal = |&&size: &&VarId| {
            model.encloses(model.vars[size].scope, model.vars[var].scope)
                && self.value(model, size) == Some(old)
        };
        match self.roles.sizes.iter().find(was_equal) {
            Some(&size) if self.roles.bounded_by(var).is_none() && self.is_proportional => {
                solver.domains[size].value()
            }
            _ => Some(self.moved(solver, var, old).unwrap_or(old)),
        }
    }

    /// Where a value goes now that the size which bounds it has grown. `None` if it stays.
    fn moved(&self, solver: &Solver, var: VarId, old: i128) -> Option<i128> {
        let size = self.roles.bounded_by(var)?;
        let before = self.value(solver.model, size)?;
        let now = solver.domains[size].value()?;
        let Interval { lo, hi } = solver.domains[var];
        let old_hi = hi.checked_sub(now - before)?;
        if old >= old_hi && old > lo {
            Some(hi)
        } else if !self.is_proportional || old_hi <= lo {
            None
        } else if lo < -1 {
            old.checked_mul(now)?.checked_div(before)
        } else {
            Some(lo + (old - lo).checked_mul(hi - lo)? / (old_hi - lo))
        }
    }

    /// The values to propose for `length` rows of `var`.
    pub fn enlarged_column(&self, solver: &Solver, var: VarId, length: usize) -> Option<Vec<i128>> {
        match self.roles.of(var) {
            Role::Parent => self.enlarged_parents(solver, var, length),
            Role::Position | Role::Value => self.enlarged_values(solver, var, length),
            _ => None,
        }
    }

    fn enlarged_parents(&self, solver: &Solver, var: VarId, length: usize) -> Option<Vec<i128>> {
        let first = solver.domains[var].lo;
        let small = graphs::edges_of_parents(self.nodes(solver.model, var, first)?);
        let builder = GraphBuilder {
            nodes: length + 1,
            edges: length,
            traits: Traits {
                tree: true,
                directed: true,
                ..Traits::default()
            },
            relation: None,
            keeps_order: true,
        };
        let edges = tiled_graph(&small, &builder).filter(|edges| edges.len() == length)?;
        let parents = edges.iter().map(|(edge, _)| first + edge[0] as i128);
        Some(parents.collect())
    }

    fn enlarged_values(&self, solver: &Solver, var: VarId, length: usize) -> Option<Vec<i128>> {
        let domain = solver.domains[var];
        let column = self.column(solver.model, var)?;
        // Rows of another form lack the name, and take its first value.
        let first = *column.iter().flatten().next()?;
        let old = Vec::from_iter(column.iter().map(|value| value.unwrap_or(first)));
        let varies = old.iter().any(|&value| value != first);
        let holds_links = varies && self.roles.points_into_itself(solver.model, var);
        let value = |at: usize| {
            let from = self.source(at, old.len(), length);
            let jump = old[from] - domain.lo - from as i128;
            // A value that indexes its own array keeps its offset if that is small, or if tiling.
            let is_near = 2 * jump.abs() < old.len() as i128;
            if holds_links && (is_near || self.enlargement == Enlargement::Tile) {
                return domain.lo + at as i128 + jump;
            }
            self.moved(solver, var, old[from]).unwrap_or(old[from])
        };
        let mut values = match self.enlargement {
            Enlargement::Continue if varies && !column.contains(&None) => {
                continued(&old, length, domain)?
            }
            _ => (0..length).map(value).collect(),
        };
        if solver.system.is_distinct(var) {
            let is_falling = old.first() > old.last();
            spread_apart(&mut values, domain, if is_falling { -1 } else { 1 });
        }
        Some(values)
    }
}

/// Joins copies of a graph, and gives each edge with its index in `small`. If one node has many
/// edges, the copies share that *hub*, so that a star stays a star. Otherwise they form a chain.
fn tiled_graph(small: &[Edge], builder: &GraphBuilder) -> Option<Vec<(Edge, usize)>> {
    let nodes = small.iter().flatten().max()? + 1;
    if nodes < 2 || nodes > builder.nodes {
        return None;
    }
    let neighbours = graphs::neighbours(nodes, small);
    let degree = |&node: &usize| neighbours[node].len();
    let far_from = |node| breadth_first(&neighbours, node).pop();
    let is_source = |node: &usize| degree(node) > 0 && small.iter().all(|it| it[1] != *node);
    let hub = (0..nodes).rev().max_by_key(degree)?;
    let is_rooted = builder.traits.tree && builder.traits.directed;
    let has_hub = degree(&hub) >= nodes.div_ceil(2).max(3) && (!is_rooted || is_source(&hub));
    let start = if has_hub {
        hub
    } else if builder.traits.directed {
        (0..nodes).find(is_source).unwrap_or(small[0][0])
    } else {
        // The lower end of a longest path.
        far_from(hub)?.min(far_from(far_from(hub)?)?)
    };
    let end = if has_hub { hub } else { far_from(start)? };

    let mut edges = Vec::from_iter(small.iter().copied().zip(0..));
    // How many nodes there are so far, and the one at which the next copy starts.
    let (mut used, mut joint) = (nodes, end);
    while used + nodes - 1 <= builder.nodes
        && edges.len() + small.len() + builder.reserved_edges(used + nodes - 1) <= builder.edges
    {
        let fresh = |node: usize| used + node - usize::from(node > start);
        let label = |node: usize| if node == start { joint } else { fresh(node) };
        edges.extend(small.iter().map(|edge| edge.map(label)).zip(0..));
        joint = label(end);
        used += nodes - 1;
    }
    for node in (used..builder.nodes).take(builder.edges.saturating_sub(edges.len())) {
        edges.push(([joint, node], small.len() - 1));
        joint = if has_hub { hub } else { node };
    }
    Some(edges)
}

/// `old` with its steps repeated, moved into `domain` and squeezed if it must be.
fn continued(old: &[i128], length: usize, domain: Interval) -> Option<Vec<i128>> {
    let mut values = vec![old[0]];
    for pair in old.windows(2).cycle().take(length - 1) {
        values.push(values.last()?.checked_add(pair[1].checked_sub(pair[0])?)?);
    }
    let least = *values.iter().min()?;
    let span = values.iter().max()?.checked_sub(least)?;
    let new_span = span.min(domain.size() - 1);
    let start = least.min(domain.hi - new_span).max(domain.lo);
    let placed = |value: i128| Some(start + (value - least).checked_mul(new_span)? / span.max(1));
    values.into_iter().map(placed).collect()
}

/// Makes values distinct and keeps their order. Equal ones rise along the run, or fall if
/// `direction` is negative.
fn spread_apart(values: &mut [i128], domain: Interval, direction: i128) {
    let mut order = Vec::from_iter(0..values.len());
    order.sort_by_key(|&at| (values[at], direction * at as i128));
    let mut least = domain.lo;
    // From the least value up, leaving room in the domain for the `larger` ones still to come.
    for (larger, at) in order.into_iter().rev().enumerate().rev() {
        values[at] = values[at].min(domain.hi - larger as i128).max(least);
        least = values[at] + 1;
    }
}
