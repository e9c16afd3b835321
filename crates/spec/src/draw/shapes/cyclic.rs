//! Generates graphs with cycles, in shapes that are hard for common algorithms.
//!
//! Each is built node by node, by joining the new node to earlier ones. Node 0 is where a
//! solution's path search starts, and the last node is where it ends. Some shapes have several
//! forms, which take turns as the number `variant` counts up.

use super::graphs::{Edge, GraphBuilder, Weighted};
use crate::rng::{Rng, cycled};
use crate::solve::interval::Interval;

/// The number of rows in the grid that most slows SPFA, the queue-based Bellman-Ford algorithm.
const SPFA_ROWS: usize = 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum GraphFamily {
    /// A path with as few other edges as are allowed. Its nodes are numbered in order.
    Path,
    /// A path, with further edges only between nodes that are close on it.
    Deep,
    Grid,
    Ladder,
    /// Each node is joined to some of the layer before.
    Layers,
    Complete,
    /// One cycle, or a chain of them.
    Cycle,
    /// The first nodes are joined to all others.
    Hubs,
    AntiSpfa,
    AntiDijkstra,
}

impl GraphFamily {
    /// How many nodes suit the shape, given the most edges there can be. `None` if any number does.
    pub fn nodes_for(self, edges: usize, variant: u64) -> Option<usize> {
        Some(match self {
            Self::Deep | Self::Hubs => return None,
            Self::Grid | Self::Ladder => {
                let mut nodes = edges / 2 + 2;
                while let Some(missing @ 1..) = edges.checked_sub(self.edges_for(nodes, variant)?) {
                    nodes += missing.div_ceil(2);
                }
                nodes
            }
            Self::AntiSpfa => edges / 2 + 2,
            Self::AntiDijkstra => edges / 3 * 2 + 2,
            Self::Layers => (edges / 3).max(3),
            Self::Complete => (8 * edges + 1).isqrt().div_ceil(2),
            Self::Cycle => edges,
            Self::Path => edges + 1,
        })
    }

    /// How many edges the shape has, if any more would spoil it.
    pub fn edges_for(self, nodes: usize, variant: u64) -> Option<usize> {
        let width = self.grid_width(nodes, variant);
        match self {
            Self::Grid | Self::Ladder => (2 * nodes).checked_sub(width + nodes.div_ceil(width)),
            Self::Path => nodes.checked_sub(1),
            Self::Cycle if variant.is_multiple_of(3) => Some(nodes),
            _ => None,
        }
    }

    fn grid_width(self, nodes: usize, variant: u64) -> usize {
        if self == Self::Ladder {
            return 2;
        }
        cycled(
            &[nodes.isqrt().max(1), nodes.isqrt().isqrt().max(3)],
            variant,
        )
    }

    /// Builds the edges, with weights in `weights` where the shape needs them. If the constraints
    /// allow renumbering, the first and the last node get the numbers in `ends`.
    pub fn build(
        self,
        builder: &GraphBuilder,
        weights: Interval,
        ends: Edge,
        variant: u64,
        rng: &mut Rng,
    ) -> Vec<Weighted> {
        let mut edges = Vec::with_capacity(builder.edges);
        for node in 1..builder.nodes {
            let used = edges.len() + builder.reserved_edges(node + 1);
            let room = builder.edges.saturating_sub(used);
            let own = match self {
                _ if room == 0 => break,
                // Listing all earlier nodes for each of the rest would be quadratic.
                Self::Complete if room == 1 => vec![([node - 1, node], None)],
                _ => self.edges_of(node, builder, weights, variant, rng),
            };
            let own = own.into_iter().take(room);
            edges.extend(own.map(|(edge, weight)| (builder.oriented(edge), weight)));
        }
        builder.pad(&mut edges, Some(weights.hi));
        if !builder.keeps_order {
            if builder.may_relabel() {
                let mut labels = Vec::from_iter(0..builder.nodes);
                if self != Self::Path && rng.coin() {
                    rng.shuffle(&mut labels);
                }
                relabel(&mut edges, labels, ends);
            }
            rng.shuffle(&mut edges);
            edges.iter_mut().for_each(|it| builder.flip(&mut it.0, rng));
        }
        edges
    }

    /// The edges between `node` and earlier ones. The first keeps the graph connected.
    fn edges_of(
        self,
        node: usize,
        builder: &GraphBuilder,
        weights: Interval,
        variant: u64,
        rng: &mut Rng,
    ) -> Vec<Weighted> {
        let nodes = builder.nodes;
        let density = (builder.edges / nodes).max(2);
        let light = weights.nearest(1);
        let plain = |from: usize| ([from, node], None);
        let weighted = |from: usize, extra: usize| ([from, node], Some(light + extra as i128));
        let mut edges = Vec::new();
        match self {
            Self::Path | Self::Deep => edges.push(plain(node - 1)),
            Self::Grid | Self::Ladder => {
                let width = self.grid_width(nodes, variant);
                edges.extend(node.checked_sub(width).map(plain));
                edges.extend((!node.is_multiple_of(width)).then(|| plain(node - 1)));
            }
            Self::Layers => {
                let width = cycled(&[density, density.max(nodes.isqrt())], variant);
                edges.extend(
                    layer_links(node, width, density, rng)
                        .into_iter()
                        .map(plain),
                );
            }
            Self::Complete => edges.extend((0..node).rev().map(plain)),
            Self::Cycle => {
                let length = cycled(&[nodes.min(builder.edges), 3, nodes.isqrt()], variant).max(3);
                edges.push(plain(node - 1));
                if node.is_multiple_of(length - 1) {
                    edges.push(([node, node + 1 - length], None));
                }
            }
            Self::Hubs if variant.is_multiple_of(3) => edges.push(([node, 0], None)),
            Self::Hubs if variant % 3 == 1 => edges.push(plain(0)),
            Self::Hubs => edges.extend((0..density.min(node)).map(plain)),
            // A light path with a heavy shortcut to each node, so that distances improve often.
            Self::AntiSpfa if variant.is_multiple_of(2) && weights.hi >= nodes as i128 => {
                edges.push(weighted(node - 1, 0));
                if node > 1 {
                    edges.push(weighted(0, node.saturating_mul(light as usize + 1)));
                }
            }
            // A narrow grid. Edges across it are light, and those along it have random weights.
            Self::AntiSpfa => {
                if let Some(from) = node.checked_sub(SPFA_ROWS) {
                    edges.push(([from, node], Some(rng.between(light, weights.hi))));
                }
                edges.extend((!node.is_multiple_of(SPFA_ROWS)).then(|| weighted(node - 1, 0)));
            }
            // Each of the first nodes improves the distance of one hub, from which the rest hang.
            // Without a check for stale queue entries, Dijkstra scans the hub's edges each time.
            Self::AntiDijkstra if variant.is_multiple_of(2) => {
                let hub = 1 + funnel_routes(builder, weights);
                if node < hub {
                    edges.push(weighted(0, node));
                } else if node == hub {
                    edges.extend((1..hub).map(|from| weighted(from, 2 * (hub - 1 - from))));
                } else {
                    edges.push(([hub, node], Some(weights.hi)));
                }
            }
            // Equal weights give exponentially many shortest paths, against relaxing with `<=`.
            Self::AntiDijkstra => {
                edges.extend(
                    layer_links(node, 2, 2, rng)
                        .iter()
                        .map(|&it| weighted(it, 0)),
                );
            }
        }
        edges
    }
}

/// Up to `links` nodes of the layer before that of `node`. Node 0 is a layer of its own.
fn layer_links(node: usize, width: usize, links: usize, rng: &mut Rng) -> Vec<usize> {
    if node <= width {
        return vec![0];
    }
    let first = (node - 1) / width * width + 1 - width;
    let (offset, stride) = (rng.below(width), width / links);
    Vec::from_iter((0..links).map(|at| first + (offset + at * stride) % width))
}

/// How many two-edge routes `AntiDijkstra` can lay from node 0 to its hub. Each needs a node, a
/// spare edge and weights of its own.
fn funnel_routes(builder: &GraphBuilder, weights: Interval) -> usize {
    let spare_edges = if builder.traits.connected {
        (builder.edges + 1).saturating_sub(builder.nodes)
    } else {
        builder.edges / 3
    };
    let routes = (builder.nodes / 2).min(spare_edges + 1) as i128;
    routes.min(weights.size() / 2).max(1) as usize
}

/// Labels the first and the last node as `ends`, and the others by `labels`.
fn relabel(edges: &mut [Weighted], mut labels: Vec<usize>, ends: Edge) {
    let last = edges.iter().flat_map(|it| it.0).max().unwrap_or(0);
    for (node, label) in [(last, ends[1]), (0, ends[0])] {
        let holder = labels.iter().position(|&it| it == label).unwrap_or(node);
        labels.swap(node, holder);
    }
    for (edge, _) in edges {
        *edge = edge.map(|node| labels[node]);
    }
}
