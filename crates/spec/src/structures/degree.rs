//! The constraints `degree <= 3` and `children <= 2`, which bound the edges at each node of a graph.
//! This file parses and checks them, and in `generate` moves edges away from nodes with too many.

use super::graph::{Graph, parse_graphs};
use crate::language::check::{Check, Validation, Violation};
use crate::language::error::{Parsed, Span, SpecError};
use crate::language::expr::Expr;
use crate::language::model::{Model, ScopeId};
use crate::language::parser::{Parser, Syntax};

pub const SYNTAX: Syntax = Syntax {
    keywords: &["degree", "children"],
    constraint: parse,
    block: None,
};

/// An upper bound on the edges at each node.
#[derive(Debug)]
pub struct Degree {
    /// The repeat of the description that lists the edges.
    scope: ScopeId,
    most: Expr,
    /// Whether the edge to a node's parent is left out of the count.
    of_children: bool,
    span: Span,
}

fn parse(parser: &mut Parser, word: &str, span: &Span) -> Parsed<bool> {
    let graphs = parse_graphs(parser, word, span)?;
    let is_strict = parser.eat("<");
    if !is_strict && !parser.eat("<=") {
        let help = format!("only an upper bound can be given, as in `{word} <= 3`");
        return Err(parser.expected("`<=`").help(help));
    }
    let of_children = word == "children";
    let start = parser.at;
    for (_, graph) in graphs {
        if of_children && !graph.traits.tree {
            let error = SpecError::new(span.clone(), "`children` needs a tree");
            return Err(error.help("name its ends, as in `children u v <= 2`, or use `degree`"));
        }
        // The bound may use only values that this graph can see, so it is parsed for each.
        parser.at = start;
        let (bound, _) = parser.count(parser.model.parent(graph.scope))?;
        parser.add_structure(Degree {
            scope: graph.scope,
            most: bound.plus(-i128::from(is_strict)),
            of_children,
            span: span.clone(),
        });
    }
    Ok(true)
}

/// The node that a tree hangs from: the one with no parent if it is directed, or else the first.
fn root(graph: &Graph, nodes: usize, edges: &[[usize; 2]]) -> usize {
    if !(graph.traits.tree && graph.traits.directed) {
        return 0;
    }
    let mut has_parent = vec![false; nodes];
    edges.iter().for_each(|edge| has_parent[edge[1]] = true);
    has_parent.iter().position(|it| !it).unwrap_or(0)
}

impl Degree {
    /// For each node, how many ends of edges it may have.
    fn room(&self, most: i128, nodes: usize, root: usize) -> Vec<i128> {
        let of_node = |node| most.saturating_add(i128::from(self.of_children && node != root));
        (0..nodes).map(of_node).collect()
    }
}

/// The position of the first edge that does not fit, and the node that has no room for it.
fn first_excess(mut room: Vec<i128>, edges: &[[usize; 2]]) -> Option<(usize, usize)> {
    for (at, edge) in edges.iter().enumerate() {
        for &node in edge {
            if room[node] <= 0 {
                return Some((at, node));
            }
            room[node] -= 1;
        }
    }
    None
}

impl Check for Degree {
    fn group(&self, model: &Model) -> ScopeId {
        model.parent(self.scope)
    }

    fn check(&self, validation: &mut Validation, row: usize) -> Option<Violation> {
        let (model, input) = (validation.model, validation.input);
        let graph = Graph::of(model, self.scope)?;
        let list = graph.edge_list(input, &mut validation.cursor, row, &[])?;
        let most = validation.cursor.eval(input, &self.most).ok()?;
        let nodes = list.labels.len();
        let room = self.room(most, nodes, root(graph, nodes, &list.edges));
        let (at, node) = first_excess(room, &list.edges)?;
        let label = graph.first + list.labels[node] as i128;
        let counted = if self.of_children {
            "children"
        } else {
            "edges"
        };
        let what = format!("node {label} has too many {counted}");
        let edge = input.run(self.scope, row).start + at;
        Some(validation.breaks(&what, Some((graph.ends[0], edge)), &self.span))
    }
}

#[clippy::msrv = "1.95"]
mod generate {
    use std::cmp::Reverse;
    use std::collections::{BinaryHeap, HashSet, VecDeque};

    use super::*;
    use crate::draw::shapes::graphs::Edge;
    use crate::language::data::Input;
    use crate::language::eval::Cursor;
    use crate::language::expr::Op;
    use crate::rng::Rng;
    use crate::solve::implied::Implied;
    use crate::solve::system::System;
    use crate::structures::Structure;

    /// How many random places are tried for one edge. Only the last few edges of a graph in which
    /// nearly every node is full need more than a handful.
    const PLACES_TRIED: usize = 5000;

    impl Structure for Degree {
        /// Tells the solver that each edge takes up room at its two ends, or only at its parent.
        fn imply(&self, model: &Model, implied: &mut Implied) {
            let Some(graph) = Graph::of(model, self.scope) else {
                return;
            };
            let (edges, group) = (model.scopes[self.scope].count.clone(), self.group(model));
            let most = self.most.clone();
            if graph.traits.tree {
                // A path has the lowest degrees of all trees.
                let of_path = Expr::Const(if self.of_children { 1 } else { 2 });
                let needed = Expr::binary(Op::Min, edges, of_path);
                implied.add(needed.at_most(most), group, &self.span);
            } else {
                let ends = Expr::binary(Op::Mul, graph.nodes.clone(), most);
                let fitting = Expr::binary(Op::Div, ends, Expr::Const(2));
                implied.add(edges.at_most(fitting), group, &self.span);
            }
        }

        fn repair(&self, system: &System, input: &mut Input, rng: &mut Rng) {
            let (model, group) = (&system.model, self.group(&system.model));
            let Some(graph) = Graph::of(model, self.scope) else {
                return;
            };
            let mut cursor = Cursor::new(model);
            for row in 0..input.rows(group) {
                cursor.go(input, group, row);
                let Some(mut list) = graph.edge_list(input, &mut cursor, row, &[]) else {
                    continue;
                };
                let nodes = list.labels.len();
                let root = root(graph, nodes, &list.edges);
                // All bounds on this graph are met at once, so that no repair undoes another.
                let mut room = vec![i128::MAX; nodes];
                for bound in model.all().filter(|it: &&Degree| it.scope == self.scope) {
                    let most = cursor.eval(input, &bound.most).unwrap_or(i128::MAX);
                    for (all, own) in room.iter_mut().zip(bound.room(most, nodes, root)) {
                        *all = own.min(*all);
                    }
                }
                if first_excess(room.clone(), &list.edges).is_none() {
                    continue;
                }
                // A directed tree's edges keep their direction, since each keeps its child.
                let order = graph.forward_order(model, &list);
                let mut rewiring = Rewiring {
                    edges: list.edges,
                    room,
                    ranks: order.filter(|_| !graph.traits.tree).map(ranks),
                    is_simple: graph.traits.simple || graph.has_distinct_ends(model),
                    pairs: HashSet::new(),
                    has_opposite_edges: graph.traits.directed && !graph.has_unordered_ends(model),
                };
                let others = rewiring.place_forest(root, rng);
                if rewiring.place_others(others, rng).is_some() {
                    list.edges = rewiring.edges;
                    graph.store(model, input, row, &list);
                }
            }
        }
    }

    /// For each node, its position in `order`.
    fn ranks(order: Vec<usize>) -> Vec<usize> {
        let mut ranks = vec![0; order.len()];
        for (rank, node) in order.into_iter().enumerate() {
            ranks[node] = rank;
        }
        ranks
    }

    /// A graph whose edges are *placed* one by one. Each stays where it was if it fits there, so the
    /// graph keeps as much of its shape as the bound allows.
    struct Rewiring {
        edges: Vec<Edge>,
        /// For each node, how many more ends it may get.
        room: Vec<i128>,
        /// Present if each edge must lead from a lower rank to a higher one.
        ranks: Option<Vec<usize>>,
        is_simple: bool,
        /// Whether `u v` and `v u` are different edges.
        has_opposite_edges: bool,
        /// The pairs of nodes that placed edges join.
        pairs: HashSet<Edge>,
    }

    impl Rewiring {
        fn oriented(&self, [u, v]: Edge) -> Edge {
            match &self.ranks {
                Some(ranks) if ranks[u] > ranks[v] => [v, u],
                _ => [u, v],
            }
        }

        fn pair(&self, [u, v]: Edge) -> Edge {
            if self.has_opposite_edges {
                self.oriented([u, v])
            } else {
                [u.min(v), u.max(v)]
            }
        }

        fn fits(&self, [u, v]: Edge) -> bool {
            let is_repeat = self.is_simple && self.pairs.contains(&self.pair([u, v]));
            self.room[u] > i128::from(u == v) && self.room[v] > 0 && !is_repeat
        }

        /// Places the edge at position `at` between these ends, if it fits there and is no loop.
        fn try_place(&mut self, at: usize, edge: Edge) -> bool {
            let fits = edge[0] != edge[1] && self.fits(edge);
            if fits {
                self.place(at, edge);
            }
            fits
        }

        fn place(&mut self, at: usize, edge: Edge) {
            self.edges[at] = self.oriented(edge);
            edge.iter().for_each(|&node| self.room[node] -= 1);
            if self.is_simple {
                self.pairs.insert(self.pair(edge));
            }
        }

        fn lift(&mut self, at: usize) {
            let edge = self.edges[at];
            edge.iter().for_each(|&node| self.room[node] += 1);
            self.pairs.remove(&self.pair(edge));
        }

        /// Places a spanning forest, so that what was connected stays so. A node whose parent is
        /// full hangs from another that was reached before it. Returns the other edges' positions.
        fn place_forest(&mut self, root: usize, rng: &mut Rng) -> Vec<usize> {
            let nodes = self.room.len();
            let mut incident = vec![Vec::new(); nodes];
            for (at, &[u, v]) in self.edges.iter().enumerate() {
                incident[u].push((v, at));
                incident[v].push((u, at));
            }
            // The earliest node with room makes a star a balanced tree, and the latest a deep one.
            let takes_latest = rng.one_in(4);
            let mut is_placed = vec![false; self.edges.len()];
            let mut is_reached = vec![false; nodes];
            let mut hosts = VecDeque::new();
            for start in std::iter::once(root).chain(0..nodes) {
                // Low numbers go first. If parents had lower numbers than children, they still do.
                let mut waiting = BinaryHeap::from([Reverse((start, None::<usize>))]);
                while let Some(Reverse((node, by_edge))) = waiting.pop() {
                    if std::mem::replace(&mut is_reached[node], true) {
                        continue;
                    }
                    if let Some(at) = by_edge {
                        let mut edge = self.edges[at];
                        let parent_side = usize::from(edge[0] == node);
                        while self.room[edge[parent_side]] <= 0
                            && let Some(host) = hosts.pop_front()
                        {
                            edge[parent_side] = host;
                            if self.room[host] > 1 {
                                hosts.push_front(host);
                            }
                        }
                        is_placed[at] = self.try_place(at, edge);
                    }
                    if takes_latest {
                        hosts.push_front(node);
                    } else {
                        hosts.push_back(node);
                    }
                    let next = incident[node].iter().filter(|it| !is_reached[it.0]);
                    waiting.extend(next.map(|&(other, at)| Reverse((other, Some(at)))));
                }
            }
            (0..self.edges.len()).filter(|&at| !is_placed[at]).collect()
        }

        /// Places the edges at these positions. `None` if no place is found for one.
        fn place_others(&mut self, others: Vec<usize>, rng: &mut Rng) -> Option<()> {
            let mut movable = Vec::new();
            let mut homeless = Vec::new();
            for at in others {
                if self.fits(self.edges[at]) {
                    self.place(at, self.edges[at]);
                    movable.push(at);
                } else {
                    homeless.push(at);
                }
            }
            let mut open = Vec::from_iter(0..self.room.len());
            for at in homeless {
                (0..PLACES_TRIED).find(|_| self.try_anywhere(at, &mut open, &movable, rng))?;
                movable.push(at);
            }
            Some(())
        }

        /// Tries to place an edge between two random nodes `u` and `v` that have room. If they
        /// cannot be joined, it tries to replace a movable edge `a b` by `a u` and `v b`.
        fn try_anywhere(
            &mut self,
            at: usize,
            open: &mut Vec<usize>,
            movable: &[usize],
            rng: &mut Rng,
        ) -> bool {
            let [Some(u), Some(v)] = [(); 2].map(|()| self.node_with_room(open, rng)) else {
                return false;
            };
            if self.try_place(at, [u, v]) {
                return true;
            }
            if movable.is_empty() {
                return false;
            }
            let other = rng.pick(movable);
            let [a, b] = self.edges[other];
            self.lift(other);
            if self.try_place(other, [a, u]) {
                if self.try_place(at, [v, b]) {
                    return true;
                }
                self.lift(other);
            }
            self.place(other, [a, b]);
            false
        }

        /// A random one of the `open` nodes. Those that turn out to be full are dropped.
        fn node_with_room(&self, open: &mut Vec<usize>, rng: &mut Rng) -> Option<usize> {
            while !open.is_empty() {
                let at = rng.below(open.len());
                if self.room[open[at]] > 0 {
                    return Some(open[at]);
                }
                open.swap_remove(at);
            }
            None
        }
    }
}
