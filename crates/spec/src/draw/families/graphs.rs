//! Graphs with cycles in a given shape, and the same shapes for parents and other links.

use std::collections::HashSet;

use crate::draw::graphs::{Edge, GraphBuilder, TreeShape};
use crate::draw::planned_sizes::at_most;
use crate::draw::{Drawer, Strategy};
use crate::language::expr::{Cmp, Expr};
use crate::language::model::{ScopeId, VarId};
use crate::rng::Rng;
use crate::roles::{EdgeColumns, Role};
use crate::solve::Solver;
use crate::solve::interval::Interval;
use crate::structures::graph::Traits;

/// The rows of the grid that slows SPFA most.
const SPFA_ROWS: usize = 10;

/// An edge, and its weight if the shape depends on it.
pub type Weighted = (Edge, Option<i128>);

/// How each node is joined to earlier ones. Node 0 is where a search starts.
#[derive(Clone, Copy)]
enum GraphShape {
    Path,
    Grid {
        width: usize,
    },
    /// Each node is joined to `links` nodes of the layer before.
    Layers {
        width: usize,
        links: usize,
    },
    Complete,
    /// A chain of cycles.
    Cycles {
        length: usize,
    },
    /// The first nodes are joined to all others.
    Hubs {
        count: usize,
        inwards: bool,
    },
    /// A light path with a heavy shortcut to each node, so that distances improve many times.
    Fan,
    /// A narrow grid, light across and random along.
    SpfaGrid,
    /// `routes` nodes each improve the distance of one hub, from which all others hang.
    Funnel {
        routes: usize,
    },
}

/// How many nodes suit a family, given the most edges there can be.
fn nodes_for(strategy: Strategy, variant: u64, edges: usize) -> Option<usize> {
    Some(match strategy {
        Strategy::Grid | Strategy::Ladder => {
            let mut nodes = edges / 2 + 2;
            while let Some(missing @ 1..) = edges.checked_sub(edges_for(strategy, variant, nodes)?)
            {
                nodes += missing.div_ceil(2);
            }
            nodes
        }
        Strategy::AntiSpfa => edges / 2 + 2,
        Strategy::AntiDijkstra => edges / 3 * 2 + 2,
        Strategy::Layers => (edges / 3).max(3),
        Strategy::Complete => (8 * edges + 1).isqrt().div_ceil(2),
        Strategy::Cycle => edges,
        _ => return None,
    })
}

fn grid_width(strategy: Strategy, variant: u64, nodes: usize) -> usize {
    match (strategy, variant % 2) {
        (Strategy::Ladder, _) => 2,
        (_, 0) => nodes.isqrt().max(1),
        _ => nodes.isqrt().isqrt().max(3),
    }
}

/// The edges of a family's shape, where any more would spoil it.
fn edges_for(strategy: Strategy, variant: u64, nodes: usize) -> Option<usize> {
    let width = grid_width(strategy, variant, nodes);
    match strategy {
        Strategy::Grid | Strategy::Ladder => nodes
            .checked_mul(2)?
            .checked_sub(width + nodes.div_ceil(width)),
        Strategy::Cycle if variant.is_multiple_of(3) => Some(nodes),
        _ => None,
    }
}

impl GraphShape {
    fn of(
        strategy: Strategy,
        variant: u64,
        builder: &GraphBuilder,
        weights: Interval,
    ) -> Option<GraphShape> {
        let (nodes, variant) = (builder.nodes, variant as usize);
        let (root, density) = (nodes.isqrt(), (builder.edges / nodes).max(2));
        let spare = match builder.traits.connected {
            true => (builder.edges + 1).saturating_sub(nodes),
            false => builder.edges / 3,
        };
        Some(match strategy {
            Strategy::Deep => GraphShape::Path,
            Strategy::Grid | Strategy::Ladder => GraphShape::Grid {
                width: grid_width(strategy, variant as u64, nodes),
            },
            Strategy::Layers => GraphShape::Layers {
                width: [density, root.max(density)][variant % 2],
                links: density,
            },
            Strategy::Complete => GraphShape::Complete,
            Strategy::Cycle => GraphShape::Cycles {
                length: [nodes.min(builder.edges), 3, root][variant % 3].max(3),
            },
            Strategy::Hubs => GraphShape::Hubs {
                count: [1, 1, density][variant % 3],
                inwards: variant % 3 == 0,
            },
            Strategy::AntiSpfa if variant % 2 == 0 && weights.hi >= nodes as i128 => {
                GraphShape::Fan
            }
            Strategy::AntiSpfa => GraphShape::SpfaGrid,
            Strategy::AntiDijkstra if variant % 2 == 0 => {
                let most = usize::try_from(weights.size() / 2).unwrap_or(usize::MAX);
                GraphShape::Funnel {
                    routes: (nodes / 2).min(spare + 1).min(most).max(1),
                }
            }
            // With equal weights, this has more shortest paths than can be gone through.
            Strategy::AntiDijkstra => GraphShape::Layers { width: 2, links: 2 },
            _ => return None,
        })
    }

    /// The edges between `node` and earlier ones. The first keeps the graph connected, and points
    /// to `node`.
    fn edges(self, node: usize, weights: Interval, rng: &mut Rng) -> Vec<Weighted> {
        let plain = |from: usize| ([from, node], None);
        let light = weights.nearest(1);
        let weighted = |from: usize, extra: usize| ([from, node], Some(light + extra as i128));
        match self {
            GraphShape::Path => vec![plain(node - 1)],
            GraphShape::Grid { width } => {
                let beside = (!node.is_multiple_of(width)).then(|| node - 1);
                node.checked_sub(width)
                    .into_iter()
                    .chain(beside)
                    .map(plain)
                    .collect()
            }
            GraphShape::SpfaGrid => {
                let across = (!node.is_multiple_of(SPFA_ROWS)).then(|| weighted(node - 1, 0));
                let weight = Some(rng.between(light, weights.hi));
                let along = node
                    .checked_sub(SPFA_ROWS)
                    .map(|from| ([from, node], weight));
                along.into_iter().chain(across).collect()
            }
            GraphShape::Layers { width, .. } if node <= width => vec![plain(0)],
            GraphShape::Layers { width, links } => {
                let (first, offset) = ((node - 1) / width * width + 1 - width, rng.below(width));
                let stride = (width / links).max(1);
                (0..links.min(width))
                    .map(|at| plain(first + (offset + at * stride) % width))
                    .collect()
            }
            GraphShape::Complete => (0..node).rev().map(plain).collect(),
            GraphShape::Cycles { length } => {
                let closing = node
                    .is_multiple_of(length - 1)
                    .then(|| ([node, node + 1 - length], None));
                [plain(node - 1)].into_iter().chain(closing).collect()
            }
            GraphShape::Hubs { count, .. } => (0..count.min(node)).map(plain).collect(),
            GraphShape::Fan => {
                let shortcut =
                    (node > 1).then(|| weighted(0, node.saturating_mul(light as usize + 1)));
                [weighted(node - 1, 0)]
                    .into_iter()
                    .chain(shortcut)
                    .collect()
            }
            GraphShape::Funnel { routes } if node <= routes => vec![weighted(0, node)],
            GraphShape::Funnel { routes } if node == routes + 1 => (1..=routes)
                .map(|from| weighted(from, 2 * (routes - from)))
                .collect(),
            GraphShape::Funnel { routes } => vec![([routes + 1, node], Some(weights.hi))],
        }
    }
}

impl GraphBuilder {
    fn allows_both_ways(&self) -> bool {
        self.traits.directed && !self.traits.acyclic && !self.is_ordered()
    }

    /// As much of `shape` as the edges allow. The nodes beyond it have only their first edge.
    fn shaped(&self, shape: GraphShape, weights: Interval, rng: &mut Rng) -> Vec<Weighted> {
        let reserved = |node: usize| {
            if self.traits.connected {
                self.nodes - 1 - node
            } else {
                0
            }
        };
        let mut edges = Vec::with_capacity(self.edges);
        for node in 1..self.nodes {
            let room = self.edges.saturating_sub(edges.len() + reserved(node));
            match shape {
                _ if room == 0 => break,
                // Listing all earlier nodes for each of the rest would be quadratic.
                GraphShape::Complete if room == 1 => edges.push(([node - 1, node], None)),
                _ => edges.extend(shape.edges(node, weights, rng).into_iter().take(room)),
            }
        }
        for (edge, _) in &mut edges {
            match shape {
                _ if !self.allows_both_ways() => edge.sort_unstable(),
                GraphShape::Hubs { inwards: true, .. } => edge.reverse(),
                _ => {}
            }
        }
        edges
    }

    /// Makes up the count with edges between nodes whose numbers are close, which keeps the shape.
    pub(in crate::draw) fn pad(&self, edges: &mut Vec<Weighted>, weight: Option<i128>) {
        if edges.len() >= self.edges {
            return;
        }
        let (nodes, both_ways) = (self.nodes, self.allows_both_ways());
        let key = |[u, v]: Edge| if both_ways || u < v { [u, v] } else { [v, u] };
        let mut taken: HashSet<Edge> = edges.iter().map(|it| key(it.0)).collect();
        let near = (1..nodes).flat_map(|gap| (gap..nodes).map(move |v| [v - gap, v]));
        let near = near.flat_map(|[u, v]| {
            [[u, v], [v, u]]
                .into_iter()
                .take(1 + usize::from(both_ways))
        });
        let fresh = near.clone().filter(|&edge| taken.insert(edge));
        let repeated = near
            .cycle()
            .take(if self.traits.simple { 0 } else { self.edges });
        let missing = self.edges - edges.len();
        edges.extend(
            fresh
                .chain(repeated)
                .take(missing)
                .map(|edge| (edge, weight)),
        );
    }

    /// Shuffles the labels, but for those of the start and of the last node, which become `ends`.
    fn relabel(&self, edges: &mut [Weighted], ends: Edge, rng: &mut Rng) {
        let last = edges.iter().flat_map(|it| it.0).max().unwrap_or(0);
        let mut labels = Vec::from_iter(0..self.nodes);
        if rng.coin() {
            rng.shuffle(&mut labels);
        }
        for (node, label) in [(last, ends[1]), (0, ends[0])] {
            let holder = labels.iter().position(|&it| it == label).unwrap_or(node);
            labels.swap(node, holder);
        }
        edges
            .iter_mut()
            .for_each(|(edge, _)| *edge = edge.map(|node| labels[node]));
    }
}

impl Drawer {
    /// The edges of a run, in the shape of the family or of the template. It plans their weights.
    pub fn edges(
        &mut self,
        solver: &Solver,
        scope: ScopeId,
        builder: &GraphBuilder,
    ) -> Option<Vec<Edge>> {
        let list = self
            .roles
            .edge_lists
            .iter()
            .find(|it| it.scope == scope)
            .copied();
        let list = list.filter(|_| {
            builder.nodes > 2 && self.plans_families(solver, solver.model.parent(scope))
        });
        // Where nodes far outnumber edges, the first ones are enough.
        let dense = GraphBuilder {
            nodes: builder.nodes.min(8 * builder.edges + 64),
            ..*builder
        };
        let shaped = list.and_then(|list| match &self.template {
            Some(template) => template.edges(solver, &list, &dense),
            None => self.family_edges(solver, &list, &dense),
        });
        let Some(mut edges) = shaped.filter(|edges| edges.len() == builder.edges) else {
            return builder.build(self.settings.strategy, &mut self.rng);
        };
        for (edge, _) in &mut edges {
            if builder
                .relation
                .is_some_and(|it| !it.holds(edge[0], edge[1]))
            {
                edge.reverse();
            }
        }
        let weight = list
            .and_then(|it| it.weight)
            .filter(|&it| self.is_unplanned(solver, it));
        if let (Some(var), Some(weights)) = (weight, edges.iter().map(|it| it.1).collect()) {
            self.adopt(solver, var, weights);
        }
        Some(edges.into_iter().map(|(edge, _)| edge).collect())
    }

    fn family_edges(
        &mut self,
        solver: &Solver,
        list: &EdgeColumns,
        builder: &GraphBuilder,
    ) -> Option<Vec<Weighted>> {
        let (strategy, variant) = (self.settings.strategy, self.settings.variant);
        let weights = list
            .weight
            .map(|var| solver.domains[var])
            .filter(|it| it.is_bounded());
        let weights = weights.unwrap_or(Interval::point(1));
        let shape = GraphShape::of(strategy, variant, builder, weights)
            .filter(|_| !builder.traits.is_forest())?;
        let mut edges = builder.shaped(shape, weights, &mut self.rng);
        if strategy == Strategy::AntiDijkstra {
            edges
                .iter_mut()
                .for_each(|(_, weight)| *weight = weight.or(Some(weights.nearest(1))));
        }
        builder.pad(&mut edges, Some(weights.hi));
        if !builder.ordered {
            if !(builder.traits.directed && builder.is_ordered()) {
                let ends = self
                    .terminals(solver, list)
                    .unwrap_or([0, builder.nodes - 1]);
                builder.relabel(&mut edges, ends, &mut self.rng);
            }
            self.rng.shuffle(&mut edges);
            let turned = edges
                .iter_mut()
                .filter(|_| !builder.traits.directed && self.rng.coin());
            turned.for_each(|(edge, _)| edge.reverse());
        }
        Some(edges)
    }

    /// The source and the target, if the head of the test names any node.
    fn terminals(&self, solver: &Solver, list: &EdgeColumns) -> Option<Edge> {
        let (head, nodes) = (
            &solver.model.scopes[solver.model.parent(list.scope)],
            list.nodes?,
        );
        let is_node = |&&var: &&VarId| {
            self.roles.of(var) == Role::Position && self.roles.bounded_by(var) == Some(nodes)
        };
        let first = solver.system.initial[list.ends[0]].lo;
        let label = |&var: &VarId| usize::try_from(solver.domains[var].value()? - first).ok();
        let mut labels = head.vars.iter().filter(is_node).map_while(label);
        let source = labels.next()?;
        Some([source, labels.next().unwrap_or(source)])
    }

    /// Leaves a family's graph as many nodes and edges as suit its shape.
    pub(in crate::draw) fn fit_nodes_to_family(&mut self, solver: &mut Solver, sizes: &[VarId]) {
        let (strategy, variant) = (self.settings.strategy, self.settings.variant);
        let count = |most: i128| u32::try_from(most).ok().map(|it| it as usize);
        for list in self.roles.edge_lists.iter().filter(|it| it.may_have_cycles) {
            let most =
                count(solver.length(list.scope).hi).and_then(|it| nodes_for(strategy, variant, it));
            let Some((nodes, most)) = list.nodes.filter(|it| sizes.contains(it)).zip(most) else {
                continue;
            };
            at_most(solver, nodes, most as i128);
            let most =
                count(solver.domains[nodes].hi).and_then(|it| edges_for(strategy, variant, it));
            if let (&Expr::Var(edges), Some(most)) = (&solver.model.scopes[list.scope].count, most)
            {
                at_most(solver, edges, most as i128);
            }
        }
    }

    /// Gives a shape to links that the description does not call a graph.
    pub(super) fn plan_links(&mut self, solver: &Solver, scope: ScopeId, length: usize) {
        let (model, strategy) = (solver.model, self.settings.strategy);
        if !strategy.is_shape() {
            return;
        }
        self.plan_undeclared_edges(solver, scope, length);
        for &var in &model.scopes[scope].vars {
            let links = match self.roles.of(var) {
                _ if !self.is_unplanned(solver, var) => continue,
                Role::Parent => {
                    let shape = TreeShape::of(strategy, length + 1, &mut self.rng);
                    Vec::from_iter(
                        (1..=length).map(|node| shape.parent(node, length + 1, &mut self.rng)),
                    )
                }
                _ if self.roles.points_into_itself(model, var) => self.successors(length),
                _ => continue,
            };
            let first = solver.domains[var].lo;
            self.adopt(
                solver,
                var,
                links.into_iter().map(|it| first + it as i128).collect(),
            );
        }
    }

    pub(in crate::draw) fn plan_undeclared_edges(
        &mut self,
        solver: &Solver,
        scope: ScopeId,
        length: usize,
    ) -> Option<()> {
        let list = *self.roles.edge_lists.iter().find(|it| it.scope == scope)?;
        let is_open =
            |&end: &VarId| self.roles.of(end) == Role::Position && self.is_unplanned(solver, end);
        list.ends.iter().all(is_open).then_some(())?;
        let labels = solver.domains[list.ends[0]].hull(solver.domains[list.ends[1]]);
        let nodes = usize::try_from(labels.size()).ok()?.min(1 << 62);
        let relation = self.roles.is_range_end(list.ends[0]).then_some(Cmp::Lt);
        let traits = Traits {
            simple: length <= nodes.saturating_mul(nodes - 1) / 2,
            connected: length + 1 >= nodes,
            directed: true,
            ..Traits::default()
        };
        let builder = GraphBuilder {
            nodes,
            edges: length,
            traits,
            relation,
            ordered: false,
        };
        let edges = self.edges(solver, scope, &builder)?;
        for (side, end) in list.ends.into_iter().enumerate() {
            let values = edges.iter().map(|edge| labels.lo + edge[side] as i128);
            self.adopt(solver, end, values.collect());
        }
        Some(())
    }

    /// For each node the next: round one cycle or several, along a path, or to a hub.
    fn successors(&mut self, nodes: usize) -> Vec<usize> {
        let (strategy, variant) = (self.settings.strategy, self.settings.variant as usize);
        let mut order = Vec::from_iter(0..nodes);
        if variant > 0 && self.rng.coin() {
            self.rng.shuffle(&mut order);
        }
        let length = [nodes, 2, nodes.isqrt()][variant % 3].max(1);
        let shape = TreeShape::of(strategy, nodes, &mut self.rng);
        let mut next = vec![0; nodes];
        for at in 0..nodes {
            let start = at / length * length;
            next[order[at]] = order[match strategy {
                Strategy::Cycle => start + (at + 1 - start) % length.min(nodes - start),
                _ if at == 0 => 1 % nodes,
                _ => shape.parent(at, nodes, &mut self.rng),
            }];
        }
        next
    }
}
