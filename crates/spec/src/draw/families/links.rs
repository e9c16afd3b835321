//! Gives a shape to whatever links nodes: the edges of a graph, pairs of positions that could be
//! edges, an array of parents, and an array that points into itself.
//!
//! The terms come from `draw/context.rs`. A *run* is the rows of one repeat or array under one row
//! of its parent. To *plan* a variable is to propose its values for the run, with `Context::adopt`.
//! The solver replaces any that break a constraint.

use crate::draw::context::Context;
use crate::draw::shapes::cyclic::GraphFamily;
use crate::draw::shapes::graphs::{Edge, GraphBuilder, TreeShape, Weighted, most_listed_nodes};
use crate::language::expr::Cmp;
use crate::language::model::{ScopeId, VarId};
use crate::rng::cycled;
use crate::roles::{EdgeColumns, Role};
use crate::solve::Solver;
use crate::solve::interval::Interval;
use crate::structures::graph_traits::Traits;

/// Builds the edges for the current run of `scope`, or gives `None` if the graph cannot have as
/// many as `builder` asks for. It prefers the shape of the template or the family, and falls back
/// on a tree with random edges added. If the shape comes with weights, they become the plan for the
/// edges' weight variable.
pub fn edges(
    cx: &mut Context,
    solver: &Solver,
    scope: ScopeId,
    builder: &GraphBuilder,
) -> Option<Vec<Edge>> {
    let mut edges = if let Some(list) = cx.roles.edge_list(scope)
        && let Some(shaped) = shaped_edges(cx, solver, list, builder)
        && shaped.len() == builder.edges
    {
        if let Some(var) = list.weight
            && cx.is_unplanned(solver, var)
            && let Some(weights) = shaped.iter().map(|it| it.1).collect::<Option<Vec<_>>>()
        {
            cx.adopt(solver, var, weights);
        }
        shaped.into_iter().map(|(edge, _)| edge).collect()
    } else {
        builder.build(cx.method.tree, cx.rng)
    };
    for edge in &mut edges {
        if (builder.relation).is_some_and(|it| !it.holds(edge[0], edge[1])) {
            edge.reverse();
        }
    }
    (edges.len() == builder.edges).then_some(edges)
}

/// The edges that the template or a family of graphs asks for, if either does. The template is a
/// small input whose pattern is being drawn at full size.
fn shaped_edges(
    cx: &mut Context,
    solver: &Solver,
    list: &EdgeColumns,
    builder: &GraphBuilder,
) -> Option<Vec<Weighted>> {
    if builder.nodes <= 2 || !cx.follows_family(solver.model.parent(list.scope)) {
        return None;
    }
    // Where nodes far outnumber edges, use only the lowest-numbered nodes, to save memory.
    let nodes = builder.nodes.min(most_listed_nodes(builder.edges));
    let builder = GraphBuilder { nodes, ..*builder };
    if let Some(template) = &cx.template {
        return template.edges(solver, list, &builder);
    }
    let family = cx.method.graph?;
    if builder.traits.is_forest() && family != GraphFamily::Path {
        return None;
    }
    let weights = list.weight.map(|var| solver.domains[var]);
    let weights = (weights.filter(|it| it.is_bounded())).unwrap_or(Interval::point(1));
    let ends = terminals(cx, solver, list).unwrap_or([0, nodes - 1]);
    Some(family.build(&builder, weights, ends, cx.variant, cx.rng))
}

/// The source and the target of the graph, counted from 0. They are the first two nodes named in
/// the row that encloses the edge list, such as `s` and `t` in `n m s t`. A lone node is the
/// source, with node 0 as its target. `None` if that row names no node but 0, or its value is not
/// yet known.
fn terminals(cx: &Context, solver: &Solver, list: &EdgeColumns) -> Option<Edge> {
    let model = solver.model;
    let named = (cx.roles).positions_in(model, model.parent(list.scope), list.nodes?);
    let first = solver.system.initial[list.ends[0]].lo;
    let label = |&var: &VarId| usize::try_from(solver.domains[var].value()? - first).ok();
    let mut labels = named.iter().map_while(label);
    let ends = [labels.next()?, labels.next().unwrap_or(0)];
    (ends != [0, 0]).then_some(ends)
}

/// Plans the links in `scope` that the description does not declare as a `tree` or a `graph`: pairs
/// that could be edges, arrays of parents, and arrays that point into themselves.
pub(super) fn plan(cx: &mut Context, solver: &Solver, scope: ScopeId) {
    plan_undeclared_edges(cx, solver, scope);
    let (model, length) = (solver.model, cx.runs[scope].length);
    for &var in &model.scopes[scope].vars {
        if !cx.is_unplanned(solver, var) {
            continue;
        }
        let shape = cx.method.tree.unwrap_or_else(|| TreeShape::any(cx.rng));
        let links = match cx.roles.of(var) {
            Role::Parent => shape.parents(length + 1, cx.rng),
            _ if cx.roles.points_into_itself(model, var) => successors(cx, shape, length),
            _ => continue,
        };
        let first = solver.domains[var].lo;
        cx.adopt(solver, var, links.iter().map(|&node| first + node as i128));
    }
}

/// If each row of `scope` has two positions that could be the ends of an edge, plans them so that
/// the rows form a graph. A position is a variable that lies between 0 or 1 and a size, such as `u`
/// in `1 <= u <= n`.
pub(super) fn plan_undeclared_edges(cx: &mut Context, solver: &Solver, scope: ScopeId) {
    let is_open = |&end: &VarId| cx.roles.of(end) == Role::Position && cx.is_unplanned(solver, end);
    let list = cx.roles.edge_list(scope);
    let Some(&EdgeColumns { ends, .. }) = list.filter(|it| it.ends.iter().all(is_open)) else {
        return;
    };
    let labels = solver.domains[ends[0]].hull(solver.domains[ends[1]]);
    let nodes = labels.size().min(1 << 62) as usize;
    let length = cx.runs[scope].length;
    let builder = GraphBuilder {
        nodes,
        edges: length,
        traits: Traits {
            simple: length <= nodes.saturating_mul(nodes - 1) / 2,
            connected: length + 1 >= nodes,
            directed: true,
            ..Traits::default()
        },
        relation: cx.roles.is_range_end(ends[0]).then_some(Cmp::Lt),
        keeps_order: false,
    };
    if let Some(edges) = edges(cx, solver, scope, &builder) {
        for (side, end) in ends.into_iter().enumerate() {
            let values = edges.iter().map(|edge| labels.lo + edge[side] as i128);
            cx.adopt(solver, end, values);
        }
    }
}

/// The values of an array that points into itself: the node that each node leads to, counted
/// from 0. The `Cycle` family makes one cycle or several. Any other makes a tree of `shape`, in
/// which each node leads to its parent.
fn successors(cx: &mut Context, shape: TreeShape, nodes: usize) -> Vec<usize> {
    let next = if cx.method.graph == Some(GraphFamily::Cycle) {
        let length = cycled(&[nodes, 2, nodes.isqrt()], cx.variant);
        let is_last = |node: usize| node + 1 == nodes || (node + 1).is_multiple_of(length);
        let after = |node| {
            if is_last(node) {
                node - node % length
            } else {
                node + 1
            }
        };
        (0..nodes).map(after).collect()
    } else {
        // The root has no parent. It leads to node 1, or to itself if it is the only node.
        [vec![1 % nodes], shape.parents(nodes, cx.rng)].concat()
    };
    // The first variant keeps the nodes in order. Later ones renumber them half of the time.
    if cx.variant == 0 || cx.rng.coin() {
        return next;
    }
    let labels = cx.rng.shuffled(0..nodes);
    let mut relabelled = vec![0; nodes];
    for node in 0..nodes {
        relabelled[labels[node]] = labels[next[node]];
    }
    relabelled
}
