//! `reaches(1, n)`: a graph has a path from one node to another. Either may be `all`.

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
    /// That of the edges.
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
        match parser.eat_keyword("all") {
            true => Ok(None),
            false => parser.integer().map(Some),
        }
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
        let outer = parser.model.parent(scope);
        if !parser
            .model
            .encloses(parser.common_scope(&both, span)?, outer)
        {
            return Err(SpecError::new(
                span.clone(),
                "each end must have one value for the whole graph",
            ));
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
    fn go_on(&mut self, start: usize) {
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

    /// The label of a node that should have been reached, counted from 0.
    fn missed(&self) -> Option<u128> {
        let mut wanted = match self.target {
            Some(target) => target..target + 1,
            None => 0..self.list.labels.len(),
        };
        // A graph with more nodes than the list has too few edges to reach all that are in it.
        wanted
            .find(|&node| !self.is_reached[node])
            .map(|node| self.list.labels[node])
    }
}

impl Reaches {
    /// `None` if an end is not a node.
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
        let ends = [&self.source]
            .into_iter()
            .chain(&self.target)
            .map(label)
            .collect::<Option<Vec<_>>>()?;
        let list = graph
            .edge_list(input, cursor, row, &ends)
            .filter(|list| ends.iter().all(|&end| end < list.nodes))?;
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
        search.go_on(search.source);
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
        let last = input
            .run(self.scope, row)
            .next_back()
            .map(|row| (graph.ends[0], row));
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
            let (group, edges) = (self.group(model), model.scopes[self.scope].count.clone());
            for end in self.target.iter().chain([&self.source]) {
                implied.add(
                    Expr::Const(graph.first).at_most(end.clone()),
                    group,
                    &self.span,
                );
                implied.add(
                    end.clone()
                        .at_most(graph.nodes.clone().plus(graph.first - 1)),
                    group,
                    &self.span,
                );
            }
            let enough = match &self.target {
                Some(target) => Expr::compare(self.source.clone(), Cmp::Ne, target.clone())
                    .implies(Expr::Const(1).at_most(edges)),
                None => graph.nodes.clone().plus(-1).at_most(edges),
            };
            implied.add(enough, group, &self.span);
        }

        fn repair(&self, system: &System, input: &mut Input, rng: &mut Rng) {
            let (model, group) = (&system.model, self.group(&system.model));
            let Some(graph) = Graph::of(model, self.scope) else {
                return;
            };
            let mut cursor = Cursor::new(model);
            for row in 0..input.rows(group) {
                cursor.go(input, group, row);
                let mut broken = |input: &Input| {
                    self.search(graph, input, &mut cursor, row)
                        .filter(|it| it.missed().is_some())
                };
                // Relabelling keeps the graph's shape. It cannot if labels must be in order, and it
                // would undo another structure's path.
                let may_relabel = !graph.has_ordered_ends(model)
                    && model
                        .all::<Reaches>()
                        .next()
                        .is_some_and(|it| std::ptr::eq(it, self));
                for _ in 0..if may_relabel { 2 } else { 0 } {
                    if let Some(search) = broken(input) {
                        graph.store(model, input, row, &self.relabelled(model, graph, search));
                    }
                }
                if let Some(search) = broken(input) {
                    let needed = model.all::<Reaches>().filter(|it| it.scope == self.scope);
                    let mut is_spare = vec![true; search.is_used.len()];
                    for other in needed.filter_map(|it| it.search(graph, input, &mut cursor, row)) {
                        is_spare
                            .iter_mut()
                            .zip(other.is_used)
                            .for_each(|(spare, used)| *spare &= !used);
                    }
                    graph.store(
                        model,
                        input,
                        row,
                        &self.rewired(model, graph, search, &is_spare, rng),
                    );
                }
            }
        }
    }

    impl Reaches {
        /// Makes the source a node that leads somewhere, or else the target the furthest from it.
        fn relabelled(&self, model: &Model, graph: &Graph, mut search: BreadthFirst) -> EdgeList {
            let mut order = graph.forward_order(model, &search.list);
            let start = match &mut order {
                Some(order) if search.target.is_none() && self.backwards => order.pop(),
                Some(order) if search.target.is_none() => order.first().copied(),
                _ if search.reached.len() == 1 => search
                    .list
                    .edges
                    .iter()
                    .find(|[u, v]| u != v)
                    .map(|it| it[usize::from(self.backwards)]),
                _ => None,
            };
            let swap = start
                .map(|node| [node, search.source])
                .or(search.target.zip(search.reached.pop()).map(Into::into));
            if let Some([a, b]) = swap {
                for end in search
                    .list
                    .edges
                    .iter_mut()
                    .flatten()
                    .filter(|end| [a, b].contains(end))
                {
                    *end = a + b - *end;
                }
            }
            search.list
        }

        /// Leads a spare edge to each node that is missed, from one that is reached.
        fn rewired(
            &self,
            model: &Model,
            graph: &Graph,
            mut search: BreadthFirst,
            is_spare: &[bool],
            rng: &mut Rng,
        ) -> EdgeList {
            let forward = graph.forward_order(model, &search.list);
            let is_ordered = forward.is_some();
            let mut order = forward.unwrap_or_else(|| (0..search.ways.len()).collect());
            if self.backwards {
                order.reverse();
            }
            let mut sources = if is_ordered {
                Vec::new()
            } else {
                search.reached.clone()
            };
            let mut new = Vec::new();
            for node in order {
                if !search.is_reached[node]
                    && search.target.is_none_or(|it| it == node)
                    && !sources.is_empty()
                {
                    // The latest node makes the paths long.
                    let anywhere = rng.pick(&sources);
                    let from = rng.pick(&[sources[sources.len() - 1], anywhere]);
                    new.push(if self.backwards {
                        [node, from]
                    } else {
                        [from, node]
                    });
                    search.go_on(node);
                }
                if search.is_reached[node] {
                    sources.push(node);
                }
            }
            let edges = 0..is_spare.len();
            let unused = edges.filter(|&edge| !search.is_used[edge]);
            let (spare, needed): (Vec<usize>, Vec<usize>) =
                unused.rev().partition(|&edge| is_spare[edge]);
            for (at, edge) in spare.into_iter().chain(needed).zip(new) {
                search.list.edges[at] = edge;
            }
            search.list
        }
    }
}
