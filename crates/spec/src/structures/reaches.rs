//! `reaches(1, n)`: a graph has a path from one node to another. Either may be `all`.
//!
//! A node's *label* is its value in the input. The search uses indices into `EdgeList::labels`,
//! which leaves out most isolated nodes of a huge graph.

use super::graph::{EdgeList, Graph, parse_graphs};
use crate::language::check::{Check, Validation, Violation};
use crate::language::data::Input;
use crate::language::error::{Parsed, Span, SpecError};
use crate::language::eval::Cursor;
use crate::language::expr::Expr;
use crate::language::model::{Model, ScopeId};
use crate::language::parser::{Parser, Syntax};

pub const SYNTAX: Syntax = Syntax {
    keywords: &["reaches"],
    constraint: parse,
    block: None,
};

/// A path from `source` to `target`, or to all nodes.
#[derive(Debug)]
pub struct Reaches {
    /// The scope of the edges.
    scope: ScopeId,
    source: Expr,
    target: Option<Expr>,
    /// Whether edges are followed backwards, as for `reaches(all, n)`.
    backwards: bool,
    span: Span,
}

fn parse(parser: &mut Parser, word: &str, span: &Span) -> Parsed<bool> {
    let mut node = |before: &str| {
        parser.expect(before)?;
        let is_all = parser.eat_keyword("all");
        (!is_all).then(|| parser.integer()).transpose()
    };
    let ends = [node("(")?, node(",")?];
    parser.expect(")")?;
    let backwards = ends[0].is_none();
    let mut given = ends.into_iter().flatten();
    let source = given.next().ok_or_else(|| {
        SpecError::new(span.clone(), "only one end can be `all`")
            .help("`reaches(1, all); reaches(all, 1)` makes a graph strongly connected")
    })?;
    let target = given.next();
    let both = Expr::All(target.iter().chain([&source]).cloned().collect());
    for (_, Graph { scope, .. }) in parse_graphs(parser, word, span)? {
        let home = parser.common_scope(&both, span)?;
        if !parser.model.encloses(home, parser.model.parent(scope)) {
            let message = "each end must have one value for the whole graph";
            return Err(SpecError::new(span.clone(), message));
        }
        parser.add_structure(Reaches {
            scope,
            source: source.clone(),
            target: target.clone(),
            backwards,
            span: span.clone(),
        });
    }
    Ok(true)
}

/// A breadth-first search, which can go on from further nodes.
struct BreadthFirst {
    list: EdgeList,
    source: usize,
    target: Option<usize>,
    /// For each node, the edges that leave it, each with the node that it leads to.
    ways: Vec<Vec<(usize, usize)>>,
    is_reached: Vec<bool>,
    /// The nodes in the order in which they were reached.
    reached: Vec<usize>,
    /// For each edge, whether it was the first to lead to a node.
    is_used: Vec<bool>,
}

impl BreadthFirst {
    fn visit_from(&mut self, start: usize) {
        let mut next = self.reached.len();
        self.is_reached[start] = true;
        self.reached.push(start);
        while let Some(&node) = self.reached.get(next) {
            for &(edge, other) in &self.ways[node] {
                if !std::mem::replace(&mut self.is_reached[other], true) {
                    self.is_used[edge] = true;
                    self.reached.push(other);
                }
            }
            next += 1;
        }
    }

    /// The label, counted from 0, of a node that should have been reached but was not.
    fn missed(&self) -> Option<u128> {
        let mut wanted = match self.target {
            Some(target) => target..target + 1,
            None => 0..self.list.labels.len(),
        };
        // If the list leaves out nodes, it has too few edges to reach even all of its own.
        let missed = wanted.find(|&node| !self.is_reached[node])?;
        Some(self.list.labels[missed])
    }
}

impl Reaches {
    /// Searches from the source in the graph under `row`. `None` if an end is not a node.
    fn search(
        &self,
        graph: &Graph,
        input: &Input,
        cursor: &mut Cursor,
        row: usize,
    ) -> Option<BreadthFirst> {
        let label = |end: &Expr| {
            u128::try_from(cursor.eval(input, end).ok()?.checked_sub(graph.first)?).ok()
        };
        let ends = [&self.source].into_iter().chain(&self.target);
        let ends = ends.map(label).collect::<Option<Vec<_>>>()?;
        let list = graph.edge_list(input, cursor, row, &ends)?;
        if ends.iter().any(|&end| end >= list.nodes) {
            return None;
        }
        let mut ways = vec![Vec::new(); list.labels.len()];
        for (edge, &[u, v]) in list.edges.iter().enumerate() {
            if !self.backwards || !graph.traits.directed {
                ways[u].push((edge, v));
            }
            if self.backwards || !graph.traits.directed {
                ways[v].push((edge, u));
            }
        }
        let number = |end: &u128| list.labels.partition_point(|label| label < end);
        let mut search = BreadthFirst {
            source: number(&ends[0]),
            target: ends.get(1).map(number),
            is_reached: vec![false; ways.len()],
            reached: Vec::new(),
            is_used: vec![false; list.edges.len()],
            ways,
            list,
        };
        search.visit_from(search.source);
        Some(search)
    }
}

impl Check for Reaches {
    fn group(&self, model: &Model) -> ScopeId {
        model.parent(self.scope)
    }

    fn check(&self, validation: &mut Validation, row: usize) -> Option<Violation> {
        let (graph, input) = (Graph::of(validation.model, self.scope)?, validation.input);
        let what = match self.search(graph, input, &mut validation.cursor, row) {
            Some(search) => {
                let mut ends = [search.list.labels[search.source], search.missed()?]
                    .map(|it| it as i128 + graph.first);
                if self.backwards {
                    ends.reverse();
                }
                format!("there is no path from {} to {}", ends[0], ends[1])
            }
            None => "an end of the path is not a node".to_owned(),
        };
        let last = input.run(self.scope, row).next_back();
        let last = last.map(|row| (graph.ends[0], row));
        let place = last.or_else(|| validation.blame(&graph.nodes));
        Some(validation.breaks(&what, place, &self.span))
    }
}

#[clippy::msrv = "1.95"]
mod generate {
    use super::*;
    use crate::language::expr::Cmp;
    use crate::rng::Rng;
    use crate::solve::implied::Implied;
    use crate::solve::system::System;
    use crate::structures::Structure;

    impl Structure for Reaches {
        fn imply(&self, model: &Model, implied: &mut Implied) {
            let Some(graph) = Graph::of(model, self.scope) else {
                return;
            };
            let edges = model.scopes[self.scope].count.clone();
            let mut add = |rule| implied.add(rule, self.group(model), &self.span);
            let last = graph.nodes.clone().plus(graph.first - 1);
            for end in self.target.iter().chain([&self.source]) {
                add(Expr::Const(graph.first).at_most(end.clone()));
                add(end.clone().at_most(last.clone()));
            }
            let enough = match &self.target {
                Some(target) => Expr::compare(self.source.clone(), Cmp::Ne, target.clone())
                    .implies(Expr::Const(1).at_most(edges)),
                None => graph.nodes.clone().plus(-1).at_most(edges),
            };
            add(enough);
        }

        fn repair(&self, system: &System, input: &mut Input, rng: &mut Rng) {
            let (model, group) = (&system.model, self.group(&system.model));
            let Some(graph) = Graph::of(model, self.scope) else {
                return;
            };
            // Relabelling comes before rewiring, since it keeps the graph's shape. A rule such as
            // `u < v` forbids it. Only the first `reaches` may do it, or earlier paths would break.
            let first = model.all::<Reaches>().next();
            let is_first = first.is_some_and(|it| std::ptr::eq(it, self));
            let relabellings = if is_first && !graph.has_ordered_ends(model) {
                2
            } else {
                0
            };
            let mut cursor = Cursor::new(model);
            for row in 0..input.rows(group) {
                cursor.go(input, group, row);
                for round in 0..=relabellings {
                    let search = self.search(graph, input, &mut cursor, row);
                    let Some(search) = search.filter(|it| it.missed().is_some()) else {
                        break;
                    };
                    let list = if round < relabellings {
                        self.relabelled(model, graph, search)
                    } else {
                        let all = model.all::<Reaches>().filter(|it| it.scope == self.scope);
                        let others = all.filter_map(|it| it.search(graph, input, &mut cursor, row));
                        self.rewired(model, graph, search, &Vec::from_iter(others), rng)
                    };
                    graph.store(model, input, row, &list);
                }
            }
        }
    }

    impl Reaches {
        /// Swaps the labels of two nodes: the source and a node that leads somewhere, or else the
        /// target and the furthest node that was reached.
        fn relabelled(&self, model: &Model, graph: &Graph, mut search: BreadthFirst) -> EdgeList {
            let mut order = graph.forward_order(model, &search.list);
            let start = match &mut order {
                Some(order) if search.target.is_none() && self.backwards => order.pop(),
                Some(order) if search.target.is_none() => order.first().copied(),
                _ if search.reached.len() == 1 => {
                    let edge = search.list.edges.iter().find(|[u, v]| u != v);
                    edge.map(|edge| edge[usize::from(self.backwards)])
                }
                _ => None,
            };
            let exchanged = start.map(|node| (node, search.source));
            if let Some((a, b)) = exchanged.or(search.target.zip(search.reached.pop())) {
                let ends = search.list.edges.iter_mut().flatten();
                (ends.filter(|end| [a, b].contains(end))).for_each(|end| *end = a + b - *end);
            }
            search.list
        }

        /// Adds an edge from a reached node to each missed one, in place of an edge that the search
        /// did not use. It prefers edges that `others`, the searches of each `reaches`, do not use.
        fn rewired(
            &self,
            model: &Model,
            graph: &Graph,
            mut search: BreadthFirst,
            others: &[BreadthFirst],
            rng: &mut Rng,
        ) -> EdgeList {
            let forward = graph.forward_order(model, &search.list);
            // The nodes from which a new edge may come. In an ordered graph, only earlier ones.
            let mut sources = search.reached.clone();
            if forward.is_some() {
                sources.clear();
            }
            let mut order = forward.unwrap_or_else(|| (0..search.ways.len()).collect());
            if self.backwards {
                order.reverse();
            }
            let mut new = Vec::new();
            for node in order {
                if !search.is_reached[node]
                    && search.target.is_none_or(|it| it == node)
                    && !sources.is_empty()
                {
                    // Half the time, start at the latest node, which makes the paths long.
                    let anywhere = rng.pick(&sources);
                    let from = rng.pick(&[sources[sources.len() - 1], anywhere]);
                    let ways = [[from, node], [node, from]];
                    new.push(ways[usize::from(self.backwards)]);
                    search.visit_from(node);
                }
                if search.is_reached[node] {
                    sources.push(node);
                }
            }
            let edges = (0..search.is_used.len()).rev();
            let mut unused = Vec::from_iter(edges.filter(|&edge| !search.is_used[edge]));
            unused.sort_by_key(|&edge| others.iter().any(|it| it.is_used[edge]));
            for (at, edge) in unused.into_iter().zip(new) {
                search.list.edges[at] = edge;
            }
            search.list
        }
    }
}
