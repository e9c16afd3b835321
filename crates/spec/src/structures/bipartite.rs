//! The constraint `bipartite`: a graph's nodes fall into two sides, and each edge joins the two.
//! This file parses it, checks it, and in `generate` repairs random graphs so that they meet it.

use super::graph::{Components, Graph, parse_graphs};
use crate::language::check::{Check, Validation, Violation};
use crate::language::error::Span;
use crate::language::model::{Model, ScopeId};
use crate::language::parser::Syntax;

pub const SYNTAX: Syntax = Syntax {
    keywords: &["bipartite"],
    constraint: |parser, word, span| {
        for (_, graph) in parse_graphs(parser, word, span)? {
            parser.add_structure(Bipartite {
                scope: graph.scope,
                span: span.clone(),
            });
        }
        Ok(true)
    },
    block: None,
};

/// A graph with no cycle of odd length, with the directions ignored.
#[derive(Debug)]
pub struct Bipartite {
    /// The repeat of the description that lists the edges.
    scope: ScopeId,
    span: Span,
}

/// Two-colours a graph with a union-find, in which `2 * node` and `2 * node + 1` stand for the node
/// on either side. Returns that, and the indices of the edges left out for closing an odd cycle.
fn two_colour(nodes: usize, edges: &[[usize; 2]]) -> (Components, Vec<usize>) {
    let (mut sides, mut odd) = (Components::new(2 * nodes), Vec::new());
    for (at, &[u, v]) in edges.iter().enumerate() {
        if sides.leader(2 * u) == sides.leader(2 * v) {
            odd.push(at);
        } else {
            sides.join(2 * u, 2 * v + 1);
            sides.join(2 * u + 1, 2 * v);
        }
    }
    (sides, odd)
}

impl Check for Bipartite {
    fn group(&self, model: &Model) -> ScopeId {
        model.parent(self.scope)
    }

    fn check(&self, validation: &mut Validation, row: usize) -> Option<Violation> {
        let (model, input) = (validation.model, validation.input);
        let graph = Graph::of(model, self.scope)?;
        let list = graph.edge_list(input, &mut validation.cursor, row, &[])?;
        let (_, odd) = two_colour(list.labels.len(), &list.edges);
        let edge = input.run(self.scope, row).start + odd.first()?;
        let [u, v] = graph.ends.map(|end| input.show(model, end, edge));
        let what = format!("the edge {} {} closes an odd cycle", u?, v?);
        Some(validation.breaks(&what, Some((graph.ends[0], edge)), &self.span))
    }
}

#[clippy::msrv = "1.95"]
mod generate {
    use super::*;
    use std::collections::HashSet;

    use crate::language::data::Input;
    use crate::language::eval::Cursor;
    use crate::language::expr::{Expr, Op};
    use crate::rng::Rng;
    use crate::solve::implied::Implied;
    use crate::solve::system::System;
    use crate::structures::Structure;
    use crate::structures::graph::EdgeList;

    impl Structure for Bipartite {
        /// Tells the solver that an edge needs two nodes, and that a simple graph has at most
        /// `nodes^2 / 4` edges, or twice that if they may go both ways.
        fn imply(&self, model: &Model, implied: &mut Implied) {
            let Some(graph) = Graph::of(model, self.scope) else {
                return;
            };
            let (nodes, edges) = (graph.nodes.clone(), model.scopes[self.scope].count.clone());
            let mut add = |rule| implied.add(rule, self.group(model), &self.span);
            let has_edges = Expr::Const(1).at_most(edges.clone());
            add(has_edges.implies(Expr::Const(2).at_most(nodes.clone())));
            if graph.traits.simple {
                let square = Expr::binary(Op::Pow, nodes, Expr::Const(2));
                let pairs = Expr::binary(Op::Div, square, Expr::Const(4));
                let both_ways = graph.traits.directed && !graph.traits.acyclic;
                let ways = Expr::Const(if both_ways { 2 } else { 1 });
                add(edges.at_most(Expr::binary(Op::Mul, pairs, ways)));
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
                if let Some(mut list) = graph.edge_list(input, &mut cursor, row, &[])
                    && replace_odd_edges(model, graph, &mut list, rng).is_some()
                {
                    graph.store(model, input, row, &list);
                }
            }
        }
    }

    /// Replaces each edge that closes an odd cycle by a random one between the sides. A spanning
    /// forest stays, so the graph keeps its shape and its components stay connected. `None` if
    /// there is no such edge, or no room for the new ones.
    fn replace_odd_edges(
        model: &Model,
        graph: &Graph,
        list: &mut EdgeList,
        rng: &mut Rng,
    ) -> Option<()> {
        let (nodes, count) = (list.labels.len(), list.edges.len());
        let (mut sets, mut odd) = two_colour(nodes, &list.edges);
        odd.first()?;
        let order = graph.forward_order(model, list);
        let one_way = !graph.traits.directed || order.is_some();
        let order = order.unwrap_or_else(|| (0..nodes).collect());
        let mut rank = vec![0; nodes];
        (order.iter().enumerate()).for_each(|(at, &node)| rank[node] = at);
        let simple = graph.traits.simple || graph.has_distinct_ends(model);
        let needed_pairs = if simple { count } else { 1 };
        let pairs =
            |sides: &[Vec<usize>; 2]| sides[0].len() * sides[1].len() * if one_way { 1 } else { 2 };

        // `leader % 2` is the node's side within its component, and `leader / 2` is the component's
        // leading node. Swapping the sides where that is odd makes the two about equally large.
        let mut sides = [Vec::new(), Vec::new()];
        for node in 0..nodes {
            let leader = sets.leader(2 * node);
            sides[(leader + leader / 2) % 2].push(node);
        }
        if pairs(&sides) < needed_pairs {
            // The sides are too unequal for so many edges. Restart from a path, to halve the nodes.
            sides = [0, 1].map(|side| order.iter().copied().skip(side).step_by(2).collect());
            for (edge, step) in list.edges.iter_mut().zip(order.array_windows()) {
                *edge = *step;
            }
            odd = (nodes - 1..count).collect();
        }
        if pairs(&sides) < needed_pairs {
            return None;
        }

        let is_backwards = |u: usize, v: usize| one_way && rank[u] > rank[v];
        let oriented = |[u, v]: [usize; 2]| if is_backwards(u, v) { [v, u] } else { [u, v] };
        let kept = (0..count).filter(|at| simple && odd.binary_search(at).is_err());
        let mut taken: HashSet<[usize; 2]> = kept.map(|at| oriented(list.edges[at])).collect();
        let mut dense = Vec::new();
        if simple && pairs(&sides) <= 3 * count {
            // Random pairs would mostly be taken already, so go through a shuffled list of all.
            let from = |&u: &usize| sides[1].iter().flat_map(move |&v| [[u, v], [v, u]]);
            dense = rng.shuffled(sides[0].iter().flat_map(from));
        }
        let random = std::iter::repeat_with(|| {
            let first = rng.below(2);
            [rng.pick(&sides[first]), rng.pick(&sides[1 - first])]
        });
        let candidates = dense.into_iter().chain(random).map(oriented);
        let new = candidates.filter(|&edge| !simple || taken.insert(edge));
        for (&at, edge) in odd.iter().zip(new) {
            list.edges[at] = edge;
        }
        Some(())
    }
}
