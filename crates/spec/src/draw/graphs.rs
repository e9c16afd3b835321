//! Builds trees and graphs with the traits asked for.

use std::collections::HashSet;

use super::settings::Strategy;
use crate::language::expr::Cmp;
use crate::rng::Rng;
use crate::structures::graph::Traits;

/// The ends of an edge, numbered from 0.
pub type Edge = [usize; 2];

/// How each node of a tree picks its parent.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TreeShape {
    Random,
    Path,
    Star,
    Caterpillar,
    /// Each node has this many children.
    KAry(usize),
    /// A path that ends in a star.
    Broom,
    /// Each node hangs from one of this many before it.
    Deep(usize),
    /// Each node hangs from the earliest of this many random ones.
    Shallow(usize),
    /// Paths of this length hang from the root.
    Legs(usize),
    /// Each node hangs from one of this many first ones.
    Hubs(usize),
}

/// The size and traits of a graph to build.
pub struct GraphBuilder {
    pub nodes: usize,
    pub edges: usize,
    pub traits: Traits,
    /// How the two ends of each edge must compare.
    pub relation: Option<Cmp>,
    /// Numbers parents before their children and lists edges by child, which meets
    /// constraints that a shuffled graph would not.
    pub ordered: bool,
}

impl TreeShape {
    pub fn of(strategy: Strategy, nodes: usize, rng: &mut Rng) -> TreeShape {
        use TreeShape::*;
        let root = nodes.isqrt().max(2);
        match strategy {
            Strategy::Uniform => Random,
            Strategy::Path => Path,
            Strategy::Star => Star,
            Strategy::Caterpillar => Caterpillar,
            Strategy::Balanced => KAry(2),
            Strategy::Broom => Broom,
            Strategy::KAry => KAry(rng.pick(&[3, 4, 8, root])),
            Strategy::Deep => Deep(rng.pick(&[2, 3, 10, root])),
            Strategy::Shallow => Shallow(rng.pick(&[2, 4, 16])),
            Strategy::Legs => Legs(rng.pick(&[root, root, 2, nodes / 3 + 1])),
            Strategy::Hubs => Hubs(rng.pick(&[1, 2, root])),
            _ => rng.pick(&[
                Random,
                Random,
                Random,
                Path,
                Path,
                Star,
                Caterpillar,
                KAry(2),
                Broom,
                Deep(3),
            ]),
        }
    }

    /// An earlier node for `node` to hang from.
    pub fn parent(self, node: usize, nodes: usize, rng: &mut Rng) -> usize {
        let spine = nodes.div_ceil(2);
        match self {
            TreeShape::Random => rng.below(node),
            TreeShape::Star => 0,
            TreeShape::KAry(children) => (node - 1) / children,
            TreeShape::Shallow(picks) => {
                (0..picks).fold(node, |least, _| least.min(rng.below(node)))
            }
            TreeShape::Legs(length) if (node - 1).is_multiple_of(length) => 0,
            TreeShape::Hubs(count) => rng.below(node.min(count)),
            TreeShape::Deep(window) => node - 1 - rng.below(node.min(window)),
            TreeShape::Caterpillar if node >= spine => node - spine,
            TreeShape::Broom if node >= spine => spine - 1,
            TreeShape::Path | TreeShape::Caterpillar | TreeShape::Broom | TreeShape::Legs(_) => {
                node - 1
            }
        }
    }
}

impl GraphBuilder {
    /// Edges between nodes numbered from 0, or `None` if there cannot be that many.
    pub fn build(&self, strategy: Strategy, rng: &mut Rng) -> Option<Vec<Edge>> {
        let traits = self.traits;
        let forest = traits.is_forest();
        let shape = TreeShape::of(strategy, self.nodes.min(self.edges + 1), rng);
        let mut edges = Vec::with_capacity(self.edges);
        if forest || traits.connected || shape != TreeShape::Random {
            let spanned = self.nodes.min(self.edges + 1);
            edges.extend((1..spanned).map(|node| [shape.parent(node, spanned, rng), node]));
            if forest && spanned < self.nodes && rng.coin() {
                split_into_trees(&mut edges, self.nodes - spanned, rng);
            }
        }
        if !forest {
            self.add_edges(&mut edges, rng);
        }
        let named = strategy.is_shape();
        if !self.ordered
            && (strategy == Strategy::Uniform || !rng.one_in(if named { 2 } else { 3 }))
        {
            self.shuffle(&mut edges, rng);
        }
        if let Some(relation) = self.relation {
            edges
                .iter_mut()
                .filter(|[u, v]| !relation.holds(u, v))
                .for_each(|edge| edge.reverse());
        }
        (edges.len() == self.edges).then_some(edges)
    }

    pub(super) fn is_ordered(&self) -> bool {
        !matches!(self.relation, None | Some(Cmp::Ne))
    }

    fn add_edges(&self, edges: &mut Vec<Edge>, rng: &mut Rng) {
        let traits = self.traits;
        let one_way = !traits.directed || traits.acyclic || self.is_ordered();
        let loops = !traits.simple
            && !traits.acyclic
            && self.relation.is_none_or(|relation| relation.holds(0, 0));
        // Crowding the edges onto a few nodes makes cycles and dense corners in a sparse graph.
        let fewest = (2 * self.edges).isqrt() + 2;
        let nodes = if rng.one_in(4) {
            self.nodes.min(2 * fewest)
        } else {
            self.nodes
        };
        let pairs = nodes.saturating_mul(nodes.saturating_sub(1)) / if one_way { 2 } else { 1 };
        let mut taken: HashSet<Edge> = edges.iter().copied().filter(|_| traits.simple).collect();
        if traits.simple && pairs <= 3 * self.edges {
            let all =
                (0..nodes).flat_map(|u| (if one_way { u } else { 0 }..nodes).map(move |v| [u, v]));
            let mut free: Vec<Edge> = all
                .filter(|edge| edge[0] != edge[1] && !taken.contains(edge))
                .collect();
            rng.shuffle(&mut free);
            edges.extend(free.into_iter().take(self.edges - edges.len()));
            return;
        }
        while edges.len() < self.edges && (pairs > 0 || (loops && nodes > 0)) {
            let [u, v] = [rng.below(nodes), rng.below(nodes)];
            let edge = if one_way {
                [u.min(v), u.max(v)]
            } else {
                [u, v]
            };
            if (loops || u != v) && (!traits.simple || taken.insert(edge)) {
                edges.push(edge);
            }
        }
    }

    /// Shuffles the labels, the order of the edges and the order of their ends.
    fn shuffle(&self, edges: &mut [Edge], rng: &mut Rng) {
        if self.nodes <= 8 * edges.len() + 64 && !(self.traits.directed && self.is_ordered()) {
            let mut numbers: Vec<usize> = (0..self.nodes).collect();
            // Node 1 is the root in most problems, and a path is deepest from its end.
            let kept = usize::from(rng.coin()).min(self.nodes);
            rng.shuffle(&mut numbers[kept..]);
            edges
                .iter_mut()
                .flatten()
                .for_each(|node| *node = numbers[*node]);
        }
        rng.shuffle(edges);
        if !self.traits.directed {
            edges
                .iter_mut()
                .filter(|_| rng.coin())
                .for_each(|edge| edge.reverse());
        }
    }
}

/// Hangs some subtrees from `spare` unused nodes instead of their parents.
fn split_into_trees(edges: &mut [Edge], spare: usize, rng: &mut Rng) {
    let used = edges.len() + 1;
    for root in used..used + spare.min(edges.len()) {
        edges[rng.below(edges.len())][0] = root;
    }
}

/// For each node, those that an edge joins it to, whatever its direction.
pub fn neighbours(nodes: usize, edges: &[Edge]) -> Vec<Vec<usize>> {
    let mut neighbours = vec![Vec::new(); nodes];
    for &[u, v] in edges {
        neighbours[u].push(v);
        neighbours[v].push(u);
    }
    neighbours
}

/// The nodes that `start` reaches, nearest first.
pub fn breadth_first(neighbours: &[Vec<usize>], start: usize) -> Vec<usize> {
    let (mut order, mut seen, mut next) = (vec![start], vec![false; neighbours.len()], 0);
    seen[start] = true;
    while let Some(&node) = order.get(next) {
        let unseen = |&&other: &&usize| !std::mem::replace(&mut seen[other], true);
        order.extend(neighbours[node].iter().filter(unseen));
        next += 1;
    }
    order
}
