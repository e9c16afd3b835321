//! Aims the queries of a drawn input at the costly places of a graph or an array, or makes them
//! repeat earlier ones. `cx.focus` says which.
//!
//! To *plan* a name is to propose its values for all rows of the array or `repeat` that is
//! starting, here `scope`. `cx.variant` picks among the forms of each plan.

use crate::draw::context::{ColumnPlan, Context, Focus};
use crate::draw::shapes::graphs::{self, Edge, breadth_first, most_listed_nodes};
use crate::language::model::{ROOT, ScopeId, VarId};
use crate::roles::Role;
use crate::solve::Solver;
use crate::solve::interval::Interval;

/// A short range, or the part that a long one leaves out, has up to this many positions.
const SHORT: i128 = 8;
/// Queries go to a few places rather than one, so that remembering the last answer does not help.
const FAVOURITES: usize = 4;

pub fn plan(cx: &mut Context, solver: &Solver, scope: ScopeId) {
    match cx.focus {
        Focus::Anywhere => {}
        Focus::Hubs | Focus::Deepest => {
            plan_nodes(cx, solver, scope);
            plan_ranges(cx, solver, scope);
        }
        Focus::ShortRanges | Focus::LongRanges => plan_ranges(cx, solver, scope),
        Focus::Repeats if scope == ROOT => {}
        Focus::Repeats => {
            plan_ranges(cx, solver, scope);
            plan_repeats(cx, solver, scope);
        }
    }
}

/// Plans each `l <= r`. Unless the focus says otherwise, a range covers nearly everything.
fn plan_ranges(cx: &mut Context, solver: &Solver, scope: ScopeId) {
    for &[left, right] in &cx.roles.ranges {
        let is_here = solver.model.vars[left].scope == scope;
        if !is_here || !cx.is_unplanned(solver, left) || !cx.is_unplanned(solver, right) {
            continue;
        }
        let (starts, ends) = (solver.domains[left], solver.domains[right]);
        let shortest = (ends.lo - starts.lo).max(0);
        let slack = Interval::new(0, SHORT.min(starts.size() / 4));
        // Ranges as long as a block of a square-root decomposition are its worst case.
        let block = starts.size().isqrt();
        let rng = &mut *cx.rng;
        let range = |_| match cx.focus {
            Focus::ShortRanges => {
                let extra = match cx.variant % 2 {
                    0 => rng.between(block / 2, 2 * block),
                    _ => rng.log_uniform(slack),
                };
                let start = rng.within(starts);
                (start, start + shortest + extra)
            }
            Focus::Repeats => {
                let [a, b] = [rng.within(starts), rng.within(ends)];
                (a.min(b), a.max(b))
            }
            _ => (starts.lo + rng.within(slack), ends.hi - rng.within(slack)),
        };
        let (lefts, rights): (Vec<_>, Vec<_>) = (0..cx.runs[scope].length).map(range).unzip();
        cx.adopt(solver, left, lefts);
        cx.adopt(solver, right, rights);
    }
}

/// Aims the names that refer to nodes of a graph already drawn at its hubs or its deepest nodes.
fn plan_nodes(cx: &mut Context, solver: &Solver, scope: ScopeId) -> Option<()> {
    let model = solver.model;
    let (size, edges) = latest_edges(cx, solver, scope)?;
    let nodes = edges.iter().flatten().max()? + 1;
    if nodes > most_listed_nodes(edges.len()) {
        return None;
    }
    let neighbours = graphs::neighbours(nodes, &edges);
    let degree = |&node: &usize| neighbours[node].len();
    // The nodes with the costliest last, and how many from the end of that order are aimed at.
    let (order, favourites) = if cx.focus == Focus::Hubs {
        let mut order = Vec::from_iter(0..nodes);
        order.sort_by_key(degree);
        let most = degree(order.last()?);
        let hubs = order.iter().filter(|node| 2 * degree(node) > most).count();
        (order, hubs)
    } else {
        let order = breadth_first(&neighbours, if degree(&0) > 0 { 0 } else { edges[0][0] });
        let deepest = FAVOURITES.min(order.len().div_ceil(FAVOURITES));
        (order, deepest)
    };
    let vars = cx.roles.positions_in(model, scope, size);
    for (at, &var) in vars.iter().enumerate() {
        // The second node of a pair mostly comes from the other end of the order.
        let ends_a_pair = at % 2 == 1 && model.vars[var].guard == model.vars[vars[at - 1]].guard;
        let aimed = if ends_a_pair && cx.variant % 3 != 2 {
            &order[..favourites]
        } else {
            &order[order.len() - favourites..]
        };
        if cx.is_unplanned(solver, var) && !cx.roles.is_range_end(var) {
            let label = |_| solver.domains[var].lo + cx.rng.pick(aimed) as i128;
            let labels = Vec::from_iter((0..cx.runs[scope].length).map(label));
            cx.adopt(solver, var, labels);
        }
    }
    Some(())
}

/// The last graph, or array of parents, before `scope`: the name that counts its nodes, and its
/// edges with nodes numbered from 0.
fn latest_edges(cx: &Context, solver: &Solver, scope: ScopeId) -> Option<(VarId, Vec<Edge>)> {
    let (model, input) = (solver.model, &solver.input);
    let latest_nodes = |var: VarId, first: i128| {
        let own = model.vars[var].scope;
        // Going over a whole graph for each of many short lists would be quadratic.
        if own >= scope || model.parent(own) != model.parent(scope) {
            return None;
        }
        let run = input.run(own, input.run_ends[own].len().checked_sub(1)?);
        let node = |row| usize::try_from(input.columns[var].get(row)? - first).ok();
        run.map(node).collect::<Option<Vec<usize>>>()
    };
    let least = |var: VarId| solver.system.initial[var].lo;
    if let Some(list) = cx.roles.edge_lists.iter().rfind(|it| it.scope < scope) {
        let [u, v] = list.ends;
        let us = latest_nodes(u, least(u))?;
        let vs = latest_nodes(v, least(u).min(least(v)))?;
        return Some((
            list.nodes?,
            us.into_iter().zip(vs).map(Edge::from).collect(),
        ));
    }
    let parent = cx.roles.all(Role::Parent).next()?;
    let edges = graphs::edges_of_parents(latest_nodes(parent, least(parent))?);
    Some((cx.roles.bounded_by(parent)?, edges))
}

/// Makes rows repeat earlier rows, and values repeat those of earlier names.
fn plan_repeats(cx: &mut Context, solver: &Solver, scope: ScopeId) {
    let length = cx.runs[scope].length;
    // For each row, the one that it copies: nearly all copy, or half of them, or none.
    let mut sources = Vec::with_capacity(length);
    for row in 0..length {
        let copies = match cx.variant % 3 {
            0 => row >= FAVOURITES.min(length.div_ceil(FAVOURITES)),
            1 => row > 0 && cx.rng.coin(),
            _ => false,
        };
        sources.push(if copies { cx.rng.pick(&sources) } else { row });
    }
    for &var in &solver.model.scopes[scope].vars {
        let values = match (&cx.plans[var], cx.roles.of(var)) {
            (ColumnPlan::Preferred(values), _) if cx.roles.is_range_end(var) => values.clone(),
            (_, Role::Position | Role::Value) if cx.is_unplanned(solver, var) => {
                earlier_values(cx, solver, var, length)
            }
            _ => continue,
        };
        cx.adopt(solver, var, sources.iter().map(|&row| values[row]));
    }
}

/// `length` values for `var`, most of them copied from earlier names of the same kind.
fn earlier_values(cx: &mut Context, solver: &Solver, var: VarId, length: usize) -> Vec<i128> {
    let (model, domain) = (solver.model, solver.domains[var]);
    let kind = |var: VarId| (cx.roles.of(var), model.decimals(var));
    let others = Vec::from_iter((0..var).filter(|&other| kind(other) == kind(var)));
    let value = |row: usize| {
        let earlier = cx.rng.choose(&others).and_then(|&other| {
            let is_beside = model.vars[other].scope == model.vars[var].scope;
            let drawn = &solver.input.columns[other];
            match &cx.plans[other] {
                ColumnPlan::Preferred(values) if is_beside => Some(cx.rng.pick(&values[..=row])),
                _ => drawn.get(cx.rng.below(drawn.rows().max(1))),
            }
        });
        match earlier {
            Some(value) if domain.contains(value) && !cx.rng.one_in(8) => value,
            _ => cx.rng.within(domain),
        }
    };
    (0..length).map(value).collect()
}
