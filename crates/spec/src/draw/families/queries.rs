//! Values that are drawn with regard to earlier ones: where in a graph or an array queries aim.

use crate::draw::graphs::{Edge, breadth_first, neighbours};
use crate::draw::settings::DrawSettings;
use crate::draw::{ColumnPlan, Drawer, Strategy};
use crate::language::model::{ROOT, ScopeId, VarId};
use crate::rng::Rng;
use crate::roles::Role;
use crate::solve::Solver;
use crate::solve::interval::Interval;

/// A short range, or the part that a long one leaves out, has up to this many positions.
const SHORT: i128 = 8;
/// Queries go to a few places rather than one, so that remembering the last answer does not help.
const FAVOURITES: usize = 4;

/// Where the queries of an input aim.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Focus {
    Anywhere,
    /// At the nodes with the most edges.
    Hubs,
    /// At the nodes farthest from the first.
    Deepest,
    /// At what came before.
    Repeats,
    ShortRanges,
    LongRanges,
}

impl Focus {
    /// The one that suits the strategy. After the first variant, any other may be taken too.
    pub fn of(settings: &DrawSettings, rng: &mut Rng) -> Focus {
        use Strategy::*;
        match settings.strategy {
            _ if !settings.has_families() => Focus::Anywhere,
            Hubs => Focus::Hubs,
            Deep => Focus::Deepest,
            Repeats => Focus::Repeats,
            ShortRanges => Focus::ShortRanges,
            LongRanges => Focus::LongRanges,
            Uniform | Crowded | Pool | Bounds | Smallest | Progression | Lattice => Focus::Anywhere,
            _ if settings.variant > 0 && rng.one_in(3) => rng.pick(&[
                Focus::Hubs,
                Focus::Deepest,
                Focus::ShortRanges,
                Focus::LongRanges,
            ]),
            _ if settings.variant > 0 && rng.coin() => Focus::Anywhere,
            Star | Shallow => Focus::Hubs,
            Path | Broom | Caterpillar | Legs | Ladder | Grid => Focus::Deepest,
            Largest | Sorted | Reversed | Equal => Focus::LongRanges,
            _ => Focus::Anywhere,
        }
    }
}

impl Drawer {
    pub(super) fn plan_queries(&mut self, solver: &Solver, scope: ScopeId, length: usize) {
        match self.focus {
            Focus::Anywhere => {}
            Focus::Hubs | Focus::Deepest => {
                self.plan_nodes(solver, scope, length);
                self.plan_ranges(solver, scope, length);
            }
            Focus::ShortRanges | Focus::LongRanges => self.plan_ranges(solver, scope, length),
            Focus::Repeats if scope == ROOT => {}
            Focus::Repeats => self.plan_repeats(solver, scope, length),
        }
    }

    fn plan_ranges(&mut self, solver: &Solver, scope: ScopeId, length: usize) {
        for [left, right] in self.roles.ranges.clone() {
            let is_here = solver.model.vars[left].scope == scope;
            if !is_here || !self.is_unplanned(solver, left) || !self.is_unplanned(solver, right) {
                continue;
            }
            let (starts, ends) = (solver.domains[left], solver.domains[right]);
            let (shortest, slack) = ((ends.lo - starts.lo).max(0), SHORT.min(starts.size() / 4));
            // Ranges as long as a block of a square-root decomposition are its worst case.
            let block = starts.size().isqrt();
            let range = |_| match self.focus {
                Focus::ShortRanges => {
                    let start = self.rng.within(starts);
                    let extra = match self.settings.variant % 2 {
                        0 => self.rng.between(block / 2, 2 * block),
                        _ => self.rng.log_uniform(Interval::new(0, slack)),
                    };
                    (start, start + shortest + extra)
                }
                Focus::Repeats => {
                    let [a, b] = [self.rng.within(starts), self.rng.within(ends)];
                    (a.min(b), a.max(b))
                }
                _ => (
                    starts.lo + self.rng.between(0, slack),
                    ends.hi - self.rng.between(0, slack),
                ),
            };
            let (lefts, rights) = (0..length).map(range).unzip();
            self.adopt(solver, left, lefts);
            self.adopt(solver, right, rights);
        }
    }

    /// Aims the positions that name nodes of a graph that is already drawn.
    fn plan_nodes(&mut self, solver: &Solver, scope: ScopeId, length: usize) -> Option<()> {
        let (size, edges) = self.latest_edges(solver, scope)?;
        let nodes = edges.iter().flatten().max()? + 1;
        let neighbours = (nodes <= 8 * edges.len() + 64).then(|| neighbours(nodes, &edges))?;
        let mut order = breadth_first(
            &neighbours,
            if neighbours[0].is_empty() {
                edges[0][0]
            } else {
                0
            },
        );
        let mut favourites = FAVOURITES.min(order.len().div_ceil(FAVOURITES));
        if self.focus == Focus::Hubs {
            order = Vec::from_iter(0..nodes);
            order.sort_by_key(|&node| neighbours[node].len());
            let most = neighbours[order[nodes - 1]].len();
            favourites = order
                .iter()
                .filter(|&&node| 2 * neighbours[node].len() > most)
                .count();
        }
        let is_node = |&&var: &&VarId| {
            self.roles.of(var) == Role::Position && self.roles.bounded_by(var) == Some(size)
        };
        let vars = Vec::from_iter(solver.model.scopes[scope].vars.iter().filter(is_node));
        for (at, &var) in vars.iter().copied().enumerate() {
            // The second node of a pair lies at the other extreme.
            let pairs_up =
                at > 0 && solver.model.vars[var].guard == solver.model.vars[*vars[at - 1]].guard;
            let is_far_end = pairs_up && at % 2 == 1 && self.settings.variant % 3 != 2;
            let aimed = match is_far_end {
                true => &order[..favourites],
                false => &order[order.len() - favourites..],
            };
            if self.is_unplanned(solver, var) && !self.roles.is_range_end(var) {
                let first = solver.domains[var].lo;
                let values = (0..length)
                    .map(|_| first + self.rng.pick(aimed) as i128)
                    .collect();
                self.adopt(solver, var, values);
            }
        }
        Some(())
    }

    /// The count of nodes and the edges of the last graph, or array of parents, before `scope`.
    fn latest_edges(&self, solver: &Solver, scope: ScopeId) -> Option<(VarId, Vec<Edge>)> {
        let (model, input) = (solver.model, &solver.input);
        let latest = |var: VarId| {
            let (own, first) = (model.vars[var].scope, solver.system.initial[var].lo);
            // Going over a whole graph for each of many short lists would be quadratic.
            (model.parent(own) == model.parent(scope)).then_some(())?;
            let run = input.run(
                own,
                input.run_ends[own]
                    .len()
                    .checked_sub(1)
                    .filter(|_| own < scope)?,
            );
            let node = |row| usize::try_from(input.columns[var].get(row)? - first).ok();
            run.map(node).collect::<Option<Vec<usize>>>()
        };
        if let Some(list) = self.roles.edge_lists.iter().rfind(|it| it.scope < scope) {
            let shift =
                solver.system.initial[list.ends[1]].lo - solver.system.initial[list.ends[0]].lo;
            let ends = latest(list.ends[0])?.into_iter().zip(latest(list.ends[1])?);
            return Some((
                list.nodes?,
                ends.map(|(u, v)| [u, v + shift.max(0) as usize]).collect(),
            ));
        }
        let parent = self.roles.all(Role::Parent).next()?;
        let edges = latest(parent)?
            .into_iter()
            .zip(1..)
            .map(|(parent, node)| [parent, node]);
        Some((self.roles.bounded_by(parent)?, edges.collect()))
    }

    /// Makes rows repeat earlier rows, and values repeat those of earlier names.
    fn plan_repeats(&mut self, solver: &Solver, scope: ScopeId, length: usize) {
        self.plan_ranges(solver, scope, length);
        let variant = self.settings.variant % 3;
        let mut sources = Vec::with_capacity(length);
        for row in 0..length {
            sources.push(match variant {
                0 if row >= FAVOURITES.min(length.div_ceil(FAVOURITES)) => {
                    sources[self.rng.below(row)]
                }
                1 if row > 0 && self.rng.coin() => sources[self.rng.below(row)],
                _ => row,
            });
        }
        for &var in &solver.model.scopes[scope].vars {
            let is_plain = matches!(self.roles.of(var), Role::Position | Role::Value);
            let values = match &self.plans[var] {
                ColumnPlan::Preferred(values) if self.roles.is_range_end(var) => values.clone(),
                _ if is_plain && self.is_unplanned(solver, var) => {
                    self.earlier_values(solver, var, length)
                }
                _ => continue,
            };
            self.adopt(
                solver,
                var,
                sources.iter().map(|&row| values[row]).collect(),
            );
        }
    }

    /// A column of which most values are those of other names.
    fn earlier_values(&mut self, solver: &Solver, var: VarId, length: usize) -> Vec<i128> {
        let (model, domain) = (solver.model, solver.domains[var]);
        let is_alike = |&other: &VarId| {
            self.roles.of(other) == self.roles.of(var)
                && model.decimals(other) == model.decimals(var)
        };
        let others = Vec::from_iter((0..var).filter(is_alike));
        let value = |row: usize| {
            let other = others.get(self.rng.below(others.len().max(1)));
            let earlier = other.filter(|_| !self.rng.one_in(8)).and_then(|&other| {
                let column = &solver.input.columns[other];
                match &self.plans[other] {
                    ColumnPlan::Preferred(values)
                        if model.vars[other].scope == model.vars[var].scope =>
                    {
                        values.get(self.rng.below(row + 1)).copied()
                    }
                    _ => column.get(self.rng.below(column.rows().max(1))),
                }
            });
            let earlier = earlier.filter(|&it| domain.contains(it));
            earlier.unwrap_or_else(|| self.rng.within(domain))
        };
        (0..length).map(value).collect()
    }
}
