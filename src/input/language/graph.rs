//! Checks that a list of edges has the traits of its graph.

use super::model::Traits;

/// Disjoint sets of nodes.
pub struct Components {
    leaders: Vec<usize>,
}

impl Components {
    pub fn new(nodes: usize) -> Self {
        Components {
            leaders: (0..nodes).collect(),
        }
    }

    pub fn leader(&mut self, mut node: usize) -> usize {
        while self.leaders[node] != node {
            self.leaders[node] = self.leaders[self.leaders[node]];
            node = self.leaders[node];
        }
        node
    }

    /// Puts the set of `a` under the leader of `b`, and says whether they were apart.
    pub fn join(&mut self, a: usize, b: usize) -> bool {
        let (a, b) = (self.leader(a), self.leader(b));
        self.leaders[a] = b;
        a != b
    }
}

/// An edge to blame, if one can be named, and what is wrong.
pub type Flaw = (Option<usize>, &'static str);

/// `edges` hold node numbers below `nodes`.
pub fn flaw(traits: Traits, nodes: u128, mut edges: Vec<[u128; 2]>) -> Option<Flaw> {
    if traits.simple {
        if let Some(flaw) = repeated_or_loop(&edges, traits.directed) {
            return Some(flaw);
        }
    }
    if !(traits.tree || traits.connected || traits.acyclic) {
        return None;
    }
    let used = renumber_if_sparse(nodes, &mut edges);
    let edges: Vec<[usize; 2]> = edges
        .iter()
        .map(|&[u, v]| [u as usize, v as usize])
        .collect();
    let mut components = Components::new(used);
    let mut has_parent = vec![false; used];
    let mut joins = 0;
    for (at, &[u, v]) in edges.iter().enumerate() {
        if components.join(u, v) {
            joins += 1;
        } else if traits.tree || (traits.acyclic && !traits.directed) {
            return Some((Some(at), "closes a cycle"));
        }
        if traits.tree && traits.directed && std::mem::replace(&mut has_parent[v], true) {
            return Some((Some(at), "gives a node a second parent"));
        }
    }
    if traits.connected && joins + 1 < nodes {
        return Some((None, "is not connected"));
    }
    if traits.acyclic && traits.directed && has_directed_cycle(used, &edges) {
        return Some((None, "has a cycle"));
    }
    None
}

fn repeated_or_loop(edges: &[[u128; 2]], directed: bool) -> Option<Flaw> {
    let first_loop = edges
        .iter()
        .position(|[u, v]| u == v)
        .map(|at| (Some(at), "is a loop"));
    let oriented = |&[u, v]: &[u128; 2]| if directed || u < v { [u, v] } else { [v, u] };
    let repeat = first_repeat(edges.iter().map(oriented)).map(|at| (Some(at), "is there twice"));
    first_loop.into_iter().chain(repeat).min()
}

/// The position of the first item that equals an earlier one.
pub fn first_repeat<T: Ord>(items: impl Iterator<Item = T> + Clone) -> Option<usize> {
    // Positions double the cost of the sort, and valid inputs never need them.
    let mut sorted: Vec<T> = items.clone().collect();
    sorted.sort_unstable();
    sorted.windows(2).find(|pair| pair[0] == pair[1])?;
    let mut placed: Vec<(T, usize)> = items.zip(0..).collect();
    placed.sort_unstable();
    placed
        .windows(2)
        .filter(|pair| pair[0].0 == pair[1].0)
        .map(|pair| pair[1].1)
        .min()
}

/// Keeps memory in step with the edges when there are far more nodes. Returns the nodes in use.
fn renumber_if_sparse(nodes: u128, edges: &mut [[u128; 2]]) -> usize {
    if nodes <= 2 * edges.len() as u128 + 1 {
        return nodes as usize;
    }
    let mut used: Vec<u128> = edges.iter().flatten().copied().collect();
    used.sort_unstable();
    for end in edges.iter_mut().flatten() {
        *end = used.partition_point(|node| node < end) as u128;
    }
    used.len()
}

fn has_directed_cycle(nodes: usize, edges: &[[usize; 2]]) -> bool {
    let mut successors = vec![Vec::new(); nodes];
    let mut waiting = vec![0usize; nodes];
    for &[u, v] in edges {
        successors[u].push(v);
        waiting[v] += 1;
    }
    let mut ready: Vec<usize> = (0..nodes).filter(|&node| waiting[node] == 0).collect();
    while let Some(node) = ready.pop() {
        for &next in &successors[node] {
            waiting[next] -= 1;
            if waiting[next] == 0 {
                ready.push(next);
            }
        }
    }
    waiting.iter().any(|&count| count > 0)
}
