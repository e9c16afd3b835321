//! Builds random trees, and graphs on top of them, with *traits* such as `simple` or `connected`.

use std::collections::HashSet;

use crate::language::expr::Cmp;
use crate::rng::Rng;
use crate::structures::graph_traits::Traits;

/// The ends of an edge, numbered from 0.
pub type Edge = [usize; 2];
/// An edge, and its weight if the shape depends on it.
pub type Weighted = (Edge, Option<i128>);

/// The most nodes for which an array over all nodes is worth its memory, given the count of edges.
pub fn most_listed_nodes(edges: usize) -> usize {
    8 * edges + 64
}

/// How each node of a tree picks its parent.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TreeShape {
    Random,
    Path,
    Star,
    /// A path with a leaf on each node.
    Caterpillar,
    Binary,
    KAry,
    /// A path that ends in a star.
    Broom,
    /// Each node hangs from one of a few before it.
    Deep,
    /// Each node hangs from the earliest of a few random ones.
    Shallow,
    /// Paths of one length hang from the root.
    Legs,
    /// Each node hangs from one of the first few.
    Hubs,
}

impl TreeShape {
    pub fn any(rng: &mut Rng) -> TreeShape {
        use TreeShape::*;
        let usual = rng.pick(&[Random, Random, Random, Path, Path]);
        let rare = rng.pick(&[Star, Caterpillar, Binary, Broom, Deep]);
        rng.pick(&[usual, rare])
    }

    /// The parents of nodes 1, 2 and so on. Each parent has a lower number than its child.
    pub fn parents(self, nodes: usize, rng: &mut Rng) -> Vec<usize> {
        use TreeShape::*;
        let (sqrt, spine) = (nodes.isqrt().max(2), nodes.div_ceil(2));
        // How many children, candidates or hubs there are, or how long a leg is.
        let few = match self {
            KAry => rng.pick(&[3, 4, 8, sqrt]),
            Deep => rng.pick(&[2, 3, 10, sqrt]),
            Shallow => rng.pick(&[2, 4, 16]),
            Legs => rng.pick(&[sqrt, sqrt, 2, nodes / 3 + 1]),
            Hubs => rng.pick(&[1, 2, sqrt]),
            _ => 2,
        };
        let parent = |node: usize| match self {
            Random => rng.below(node),
            Star => 0,
            Binary | KAry => (node - 1) / few,
            Shallow => (0..few).fold(node, |earliest, _| earliest.min(rng.below(node))),
            Hubs => rng.below(node.min(few)),
            Deep => node - 1 - rng.below(node.min(few)),
            Legs if (node - 1).is_multiple_of(few) => 0,
            Caterpillar if node >= spine => node - spine,
            Broom if node >= spine => spine - 1,
            Path | Caterpillar | Broom | Legs => node - 1,
        };
        (1..nodes).map(parent).collect()
    }
}

/// The edges of a tree in which node 0 is the root, given the parents of the others.
pub fn edges_of_parents(parents: Vec<usize>) -> Vec<Edge> {
    parents.into_iter().zip(1..).map(Edge::from).collect()
}

/// The size and traits of a graph to build.
pub struct GraphBuilder {
    pub nodes: usize,
    pub edges: usize,
    pub traits: Traits,
    /// How the first end of each edge must compare with the second, as under `u < v`.
    pub relation: Option<Cmp>,
    /// Numbers parents before their children and lists edges by child, which meets constraints
    /// that a shuffled graph would not.
    pub keeps_order: bool,
}

impl GraphBuilder {
    /// A tree of the `wanted` shape or of any, with random edges added. It has too few edges if
    /// there cannot be that many.
    pub fn build(&self, wanted: Option<TreeShape>, rng: &mut Rng) -> Vec<Edge> {
        let shape = wanted.unwrap_or_else(|| TreeShape::any(rng));
        let is_forest = self.traits.is_forest();
        let spanned = self.nodes.min(self.edges + 1);
        let mut edges = Vec::new();
        if is_forest || self.traits.connected || shape != TreeShape::Random {
            edges = edges_of_parents(shape.parents(spanned, rng));
        }
        if !is_forest {
            self.add_random_edges(&mut edges, rng);
        } else if rng.coin() {
            // Some subtrees hang from the unused nodes instead, which makes several trees.
            for root in (spanned..self.nodes).take(edges.len()) {
                let at = rng.below(edges.len());
                edges[at][0] = root;
            }
        }
        // Some faults show only if the edges come in their natural order.
        let stays_tidy = match wanted {
            Some(TreeShape::Random) => false,
            Some(_) => rng.coin(),
            None => rng.one_in(3),
        };
        if !self.keeps_order && !stays_tidy {
            if self.may_relabel() && self.nodes <= most_listed_nodes(edges.len()) {
                let mut labels = Vec::from_iter(0..self.nodes);
                // Node 1 is the root in most problems, and a path is deepest from its end.
                let kept = usize::from(rng.coin()).min(self.nodes);
                rng.shuffle(&mut labels[kept..]);
                (edges.iter_mut().flatten()).for_each(|node| *node = labels[*node]);
            }
            rng.shuffle(&mut edges);
            edges.iter_mut().for_each(|edge| self.flip(edge, rng));
        }
        edges
    }

    /// Whether a rule says which end of an edge has the lower label.
    fn has_ordered_ends(&self) -> bool {
        !matches!(self.relation, None | Some(Cmp::Ne))
    }

    pub fn allows_both_ways(&self) -> bool {
        self.traits.directed && !self.traits.acyclic && !self.has_ordered_ends()
    }

    /// Whether nodes may be renumbered. That would break `u < v` if edges cannot be turned round.
    pub fn may_relabel(&self) -> bool {
        !(self.traits.directed && self.has_ordered_ends())
    }

    /// Lists the ends of an undirected edge in a random order.
    pub fn flip(&self, edge: &mut Edge, rng: &mut Rng) {
        if !self.traits.directed && rng.coin() {
            edge.reverse();
        }
    }

    /// The edge with its lower end first, unless both directions are allowed.
    pub fn oriented(&self, [u, v]: Edge) -> Edge {
        if u < v || self.allows_both_ways() {
            [u, v]
        } else {
            [v, u]
        }
    }

    fn add_random_edges(&self, edges: &mut Vec<Edge>, rng: &mut Rng) {
        let Traits {
            simple, acyclic, ..
        } = self.traits;
        let allows_loops = !simple && !acyclic && self.relation.is_none_or(|it| it.holds(0, 0));
        let mut nodes = self.nodes;
        if rng.one_in(4) {
            // Crowding the edges onto a few nodes makes cycles and dense corners in a sparse graph.
            nodes = nodes.min(2 * (2 * self.edges).isqrt() + 4);
        }
        let both_ways = self.allows_both_ways();
        let pairs = nodes.saturating_mul(nodes.saturating_sub(1)) / if both_ways { 1 } else { 2 };
        let mut taken = HashSet::new();
        if simple {
            taken.extend(edges.iter().copied());
        }
        if simple && pairs <= 3 * self.edges {
            // Random pairs would mostly be taken already.
            let from = |u| (if both_ways { 0 } else { u }..nodes).map(move |v| [u, v]);
            let is_free = |edge: &Edge| edge[0] != edge[1] && !taken.contains(edge);
            let free = rng.shuffled((0..nodes).flat_map(from).filter(is_free));
            edges.extend(free.into_iter().take(self.edges - edges.len()));
            return;
        }
        while edges.len() < self.edges && (pairs > 0 || (allows_loops && nodes > 0)) {
            let edge = self.oriented([rng.below(nodes), rng.below(nodes)]);
            if (allows_loops || edge[0] != edge[1]) && (!simple || taken.insert(edge)) {
                edges.push(edge);
            }
        }
    }

    /// How many edges must be kept back to connect the rest, once `joined` nodes are connected.
    pub fn reserved_edges(&self, joined: usize) -> usize {
        let must_connect = self.traits.connected || self.traits.tree;
        if must_connect { self.nodes - joined } else { 0 }
    }

    /// Adds edges of this `weight` until there are enough. They join nodes with close numbers,
    /// which keeps the graph's shape.
    pub fn pad(&self, edges: &mut Vec<Weighted>, weight: Option<i128>) {
        let missing = self.edges.saturating_sub(edges.len());
        if missing == 0 {
            return;
        }
        let mut taken: HashSet<Edge> = edges.iter().map(|it| self.oriented(it.0)).collect();
        let directions = if self.allows_both_ways() { 2 } else { 1 };
        let near = (1..self.nodes)
            .flat_map(|gap| (gap..self.nodes).map(move |v| [v - gap, v]))
            .flat_map(|[u, v]| [[u, v], [v, u]].into_iter().take(directions));
        let fresh = near.clone().filter(|&edge| taken.insert(edge));
        let repeated = near.cycle().take_while(|_| !self.traits.simple);
        let added = fresh.chain(repeated).take(missing);
        edges.extend(added.map(|edge| (edge, weight)));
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
    let mut seen = vec![false; neighbours.len()];
    seen[start] = true;
    let (mut order, mut next) = (vec![start], 0);
    while let Some(&node) = order.get(next) {
        let is_new = |&&other: &&usize| !std::mem::replace(&mut seen[other], true);
        order.extend(neighbours[node].iter().filter(is_new));
        next += 1;
    }
    order
}
