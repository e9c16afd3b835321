//! `tree n: u v` and `graph n m simple: u v` in a description: lines that are the edges of a graph.
//! This file parses and validates them, and its last module draws and shrinks them.
//!
//! A *scope* is a repeat with a *row* for each repetition, here for each edge. A *run* is its rows
//! under one row of the parent scope, such as the edges of one test.

use std::sync::Arc;

use super::distinct::Distinct;
use super::graph_traits::Traits;
use crate::language::check::{Check, Extent, KeySearch, Validation, Violation};
use crate::language::data::Input;
use crate::language::error::{Parsed, Span, SpecError};
use crate::language::eval::Cursor;
use crate::language::expr::{Expr, Op};
use crate::language::model::{Block, Item, Model, ScopeId, VarId};
use crate::language::parser::layout::{NameSite, no_body};
use crate::language::parser::lexer::{Line, Token, TokenKind};
use crate::language::parser::{Parser, Syntax};

pub const SYNTAX: Syntax = Syntax {
    keywords: &Traits::WORDS,
    constraint: parse_traits,
    block: Some(parse_block),
};

/// A declared tree or graph. Each run of `scope` lists the edges of one, on `nodes` nodes.
#[derive(Clone, Debug)]
pub struct Graph {
    pub scope: ScopeId,
    pub ends: [VarId; 2],
    pub nodes: Expr,
    /// The lowest node number.
    pub first: i128,
    pub traits: Traits,
    pub span: Span,
}

impl Traits {
    const WORDS: [&'static str; 4] = ["simple", "connected", "acyclic", "directed"];

    fn set(&mut self, word: &str) {
        self.simple |= word == "simple";
        self.connected |= word == "connected";
        self.acyclic |= word == "acyclic";
        self.directed |= word == "directed";
    }

    fn parse(&mut self, parser: &mut Parser) {
        while let Some(token) = parser.peek().filter(|token| is_trait_word(token)) {
            self.set(token.name().unwrap_or(""));
            parser.at += 1;
        }
    }
}

fn is_trait_word(token: &Token) -> bool {
    token.is("with") || token.is(",") || Traits::WORDS.iter().any(|word| token.is(word))
}

/// Parses a `tree` or `graph` line and the `body` indented under it. `None` for any other line.
fn parse_block<'t>(
    parser: &mut Parser<'t>,
    body: &'t [Line],
    outer: ScopeId,
) -> Parsed<Option<Block>> {
    let start = parser.here().start;
    let mut traits = Traits::default();
    traits.parse(parser);
    traits.tree = parser.eat("tree");
    if !traits.tree && !parser.eat("graph") {
        return Ok(None);
    }
    let (nodes, span) = parser.count(outer)?;
    let (edges, span) = if traits.tree {
        (Expr::binary(Op::Sub, nodes.clone(), Expr::Const(1)), span)
    } else {
        parser.count(outer)?
    };
    traits.parse(parser);
    let first = parser.first_number()?;
    traits.parse(parser);
    let header = start..parser.here().start;
    let word = parser.model.text(&parser.here()).to_owned();
    (parser.expect(":")).map_err(|error| error.suggest(&word, &Traits::WORDS))?;

    // Two graphs never share rows, so that each can lose edges of its own.
    let mut scope = parser.scope(NameSite::plain(outer), edges.clone(), span.clone());
    if parser.model.all().any(|graph: &Graph| graph.scope == scope) {
        scope = parser.new_scope(NameSite::plain(outer), edges, span);
    }
    let (items, ends) = parse_edge(parser, body, scope, &mut traits)?;
    for end in ends {
        parser.add_range(end, first, &nodes, &header)?;
    }
    parser.add_structure(Graph {
        scope,
        ends,
        nodes,
        first,
        traits,
        span: header,
    });
    Ok(Some(Block::Repeat(scope, vec![Block::Line(items)])))
}

/// The line of an edge, which stands after the colon or below it. Returns its items and its ends.
fn parse_edge<'t>(
    parser: &mut Parser<'t>,
    mut body: &'t [Line],
    scope: ScopeId,
    traits: &mut Traits,
) -> Parsed<(Vec<Item>, [VarId; 2])> {
    if let (None, Some((line, rest))) = (parser.peek(), body.split_first()) {
        parser.start_line(line);
        body = rest;
    }
    no_body(body)?;
    let (start, line) = (parser.here().start, parser.tokens);
    // Words such as `simple` may follow the names, so they are hidden while the names are parsed.
    let names = line[parser.at..].iter().take_while(|it| !is_trait_word(it));
    parser.tokens = &line[..parser.at + names.count()];
    let items = parser.items(NameSite::plain(scope))?;
    parser.tokens = line;
    traits.parse(parser);
    if parser.peek().is_some() {
        return Err(parser.expected("the end of the line"));
    }
    let is_integer = |var| parser.model.is_integer(var);
    match items[..] {
        [Item::Value(u), Item::Value(v), ..] if is_integer(u) && is_integer(v) => {
            Ok((items, [u, v]))
        }
        _ => {
            let message = "an edge starts with two integers, its ends";
            Err(SpecError::new(parser.since(start), message).help("as in `tree n: u v`"))
        }
    }
}

/// Parses words such as `simple` after `where`, and applies them to the graphs that are meant.
fn parse_traits(parser: &mut Parser, first: &str, span: &Span) -> Parsed<bool> {
    let mut words = vec![first];
    parser.eat(",");
    while let Some(word) = Traits::WORDS.iter().find(|word| parser.eat_keyword(word)) {
        words.push(word);
        parser.eat(",");
    }
    for (at, mut graph) in parse_graphs(parser, first, span)? {
        words.iter().for_each(|word| graph.traits.set(word));
        parser.model.structures[at] = Arc::new(graph);
    }
    Ok(true)
}

/// The graphs whose ends are named next, or else all, with their places among the structures.
pub fn parse_graphs(parser: &mut Parser, word: &str, span: &Span) -> Parsed<Vec<(usize, Graph)>> {
    let ends = match parser.peek_kind() {
        None => Vec::new(),
        Some(TokenKind::Symbol(symbol)) if *symbol != "(" => Vec::new(),
        Some(_) => parser.names()?,
    };
    let graphs: Vec<(usize, Graph)> = (parser.model.structures.iter().enumerate())
        .filter_map(|(at, it)| Some((at, (**it).as_any().downcast_ref::<Graph>()?.clone())))
        .filter(|(_, graph)| ends.iter().all(|end| graph.ends.contains(end)))
        .collect();
    if graphs.is_empty() {
        let error = SpecError::new(span.clone(), format!("`{word}` needs a graph"));
        return Err(error.help("as in `graph n m: u v`"));
    }
    Ok(graphs)
}

/// The edges of one graph, with its nodes renumbered so that an array over them stays small even if
/// the graph has 10^9 nodes and few edges.
pub struct EdgeList {
    /// How many nodes the graph has.
    pub nodes: u128,
    /// For each new number, the node's label in the input, counted from 0. They ascend.
    pub labels: Vec<u128>,
    pub edges: Vec<[usize; 2]>,
}

impl Graph {
    pub fn of(model: &Model, scope: ScopeId) -> Option<&Graph> {
        model.all().find(|graph: &&Graph| graph.scope == scope)
    }

    /// The edges under `row` of the parent scope, numbered from 0. `None` if an end is not
    /// below `nodes`, which breaks a rule of its own.
    fn edges(&self, input: &Input, row: usize, nodes: u128) -> Option<Vec<[u128; 2]>> {
        let end = |side: usize, row: usize| {
            let label = input.columns[self.ends[side]].get(row)?;
            let node = u128::try_from(label.checked_sub(self.first)?).ok()?;
            (node < nodes).then_some(node)
        };
        let run = input.run(self.scope, row);
        run.map(|row| Some([end(0, row)?, end(1, row)?])).collect()
    }

    /// The graph in the cursor's row. The labels in `kept` get a number even if they have no edge.
    pub fn edge_list(
        &self,
        input: &Input,
        cursor: &mut Cursor,
        row: usize,
        kept: &[u128],
    ) -> Option<EdgeList> {
        let nodes = u128::try_from(cursor.eval(input, &self.nodes).ok()?).ok()?;
        let edges = self.edges(input, row, nodes)?;
        // Labels below `dense` stay as they are. Of the others, only those in use get a number.
        let dense = nodes.min(2 * edges.len() as u128 + 2);
        let ends = edges.iter().flatten().chain(kept).copied();
        let mut labels = Vec::from_iter((0..dense).chain(ends.filter(|&end| end >= dense)));
        labels[dense as usize..].sort_unstable();
        labels.dedup();
        let number = |end: u128| {
            if end < dense {
                end as usize
            } else {
                labels.partition_point(|&label| label < end)
            }
        };
        let edges = edges.iter().map(|edge| edge.map(number)).collect();
        Some(EdgeList {
            nodes,
            labels,
            edges,
        })
    }
}

impl Check for Graph {
    fn group(&self, model: &Model) -> ScopeId {
        model.parent(self.scope)
    }

    fn needs(&self) -> Extent {
        Extent::Broken
    }

    fn check(&self, validation: &mut Validation, row: usize) -> Option<Violation> {
        let (model, input) = (validation.model, validation.input);
        let list = self.edge_list(input, &mut validation.cursor, row, &[])?;
        let (edge, error) = defect(self.traits, &list)?;
        let mut run = input.run(self.scope, row);
        let row = match edge {
            Some(at) => run.nth(at),
            None => run.next_back(),
        };
        let show = |side: usize| input.show(model, self.ends[side], row?);
        let subject = match edge {
            Some(_) => format!("the edge {} {}", show(0)?, show(1)?),
            None => "the graph".to_owned(),
        };
        let place = row.map(|row| (self.ends[0], row));
        let place = place.or_else(|| validation.blame(&self.nodes));
        Some(validation.breaks(&format!("{subject} {error}"), place, &self.span))
    }
}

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
type Defect = (Option<usize>, &'static str);

fn defect(traits: Traits, list: &EdgeList) -> Option<Defect> {
    let (edges, used) = (&list.edges, list.labels.len());
    if traits.simple {
        let first_loop = edges.iter().position(|[u, v]| u == v);
        let repeat = Distinct::first_misplaced(edges.iter().map(|&edge| traits.key(edge)));
        let defects = [(first_loop, "is a loop"), (repeat, "is there twice")];
        if let Some(first) = defects.into_iter().filter(|it| it.0.is_some()).min() {
            return Some(first);
        }
    }
    if !(traits.tree || traits.connected || traits.acyclic) {
        return None;
    }
    let mut components = Components::new(used);
    let mut has_parent = vec![false; used];
    let mut joins = 0;
    for (at, &[u, v]) in edges.iter().enumerate() {
        if components.join(u, v) {
            joins += 1;
        } else if traits.is_forest() {
            return Some((Some(at), "closes a cycle"));
        }
        if traits.tree && traits.directed && std::mem::replace(&mut has_parent[v], true) {
            return Some((Some(at), "gives a node a second parent"));
        }
    }
    if traits.connected && joins + 1 < list.nodes {
        return Some((None, "is not connected"));
    }
    if traits.acyclic && traits.directed && topological_order(used, edges).len() < used {
        return Some((None, "has a cycle"));
    }
    None
}

/// The nodes, each after all that have an edge to it. Those on or behind a cycle are left out.
pub fn topological_order(nodes: usize, edges: &[[usize; 2]]) -> Vec<usize> {
    let mut successors = vec![Vec::new(); nodes];
    let mut waiting = vec![0usize; nodes];
    for &[u, v] in edges {
        successors[u].push(v);
        waiting[v] += 1;
    }
    let mut ready = Vec::from_iter((0..nodes).rev().filter(|&node| waiting[node] == 0));
    let mut order = Vec::new();
    while let Some(node) = ready.pop() {
        order.push(node);
        for &next in &successors[node] {
            waiting[next] -= 1;
            if waiting[next] == 0 {
                ready.push(next);
            }
        }
    }
    order
}

#[clippy::msrv = "1.95"]
mod generate {
    use std::collections::HashSet;
    use std::ops::Range;

    use super::*;
    use crate::cut::cutter::{Cutter, Values, positions_below};
    use crate::draw::context::{ColumnPlan, Context};
    use crate::draw::families::links;
    use crate::draw::shapes::graphs::{self, Edge, GraphBuilder};
    use crate::edit;
    use crate::language::expr::Cmp;
    use crate::language::model::{Key, KeyPart};
    use crate::roles::EdgeColumns;
    use crate::solve::implied::Implied;
    use crate::solve::interval::Interval;
    use crate::solve::system::System;
    use crate::solve::{Solver, Stuck};
    use crate::structures::{Planned, RunPlan, Structure};

    /// With more nodes than this for each edge, a node that is cut just loses its edges, since
    /// contracting needs an array over all nodes.
    const MAX_SPARSENESS: usize = 1000;
    /// Nodes are renumbered only if there are at most this many for each value of the input.
    const MAX_NODES_A_VALUE: usize = 4;

    impl Graph {
        pub fn columns(&self, model: &Model) -> EdgeColumns {
            EdgeColumns {
                scope: self.scope,
                ends: self.ends,
                nodes: model.vars_in(&self.nodes).pop(),
                weight: None,
                may_have_cycles: !self.traits.is_forest(),
            }
        }

        /// Whether a rule says which end of each edge has the lower label.
        pub fn has_ordered_ends(&self, model: &Model) -> bool {
            model.relation(self.ends).is_some_and(|it| it != Cmp::Ne)
        }

        /// Whether `distinct (u, v)` or `distinct {u, v}` is said of the ends.
        pub fn has_distinct_ends(&self, model: &Model) -> bool {
            let ends = self.ends.map(|end| KeyPart::Number(Expr::Var(end)));
            let is_of_ends = |Distinct(key): &Distinct| {
                key.parts.len() == 2 && ends.iter().all(|end| key.parts.contains(end))
            };
            model.all().any(is_of_ends) || self.has_unordered_ends(model)
        }

        /// Whether `distinct {u, v}` is said of the ends.
        pub fn has_unordered_ends(&self, model: &Model) -> bool {
            let [u, v] = self.ends;
            let mut pairs = model
                .all()
                .filter_map(|Distinct(key)| key.unordered_names());
            pairs.any(|pair| pair == [u, v] || pair == [v, u])
        }

        /// The ends of the edge in `row` of a valid input.
        fn edge(&self, input: &Input, row: usize) -> Edge {
            let label = |end: VarId| input.columns[end].get(row).unwrap_or(self.first);
            self.ends.map(|end| (label(end) - self.first) as usize)
        }

        /// Stores the edges under `row` of the parent scope.
        pub fn store(&self, model: &Model, input: &mut Input, row: usize, list: &EdgeList) {
            let relation = model.relation(self.ends);
            for (row, edge) in input.run(self.scope, row).zip(&list.edges) {
                self.set_edge(
                    input,
                    row,
                    edge.map(|end| list.labels[end] as usize),
                    relation,
                );
            }
        }

        /// An order of the nodes in which new edges may go from any node to a later one, if the
        /// graph allows only one direction.
        pub fn forward_order(&self, model: &Model, list: &EdgeList) -> Option<Vec<usize>> {
            let nodes = 0..list.labels.len();
            match model.relation(self.ends) {
                _ if !self.traits.directed => None,
                Some(Cmp::Lt | Cmp::Le) => Some(nodes.collect()),
                Some(Cmp::Gt | Cmp::Ge) => Some(nodes.rev().collect()),
                _ if !self.traits.acyclic => None,
                _ => Some(topological_order(nodes.end, &list.edges))
                    .filter(|it| it.len() == nodes.end),
            }
        }

        /// Stores one edge. If it is undirected, its ends are put in the order of `relation`.
        fn set_edge(&self, input: &mut Input, row: usize, mut edge: Edge, relation: Option<Cmp>) {
            if !self.traits.directed && relation.is_some_and(|it| !it.holds(edge[0], edge[1])) {
                edge.reverse();
            }
            for (var, end) in self.ends.into_iter().zip(edge) {
                input.columns[var].set(row, self.first + end as i128);
            }
        }
    }

    impl Structure for Graph {
        fn imply(&self, model: &Model, implied: &mut Implied) {
            let (traits, group, span) = (self.traits, self.group(model), &self.span);
            let [u, v] = self.ends.map(Expr::Var);
            let labels = self.ends.map(|end| (end, self.nodes.clone()));
            implied.nodes.extend(labels);
            if traits.simple || traits.is_forest() {
                let mut parts = [u.clone(), v.clone()].map(KeyPart::Number).to_vec();
                if !traits.directed {
                    parts = KeyPart::unordered(&u, &v);
                }
                implied.planned_unique.push(Key {
                    parts,
                    scope: self.scope,
                    group,
                    span: span.clone(),
                });
            }
            implied.add(Expr::Const(0).at_most(self.nodes.clone()), group, span);
            if traits.simple || traits.acyclic || traits.tree {
                implied.add_planned(Expr::compare(u, Cmp::Ne, v), self.scope, span);
            }
            if traits.tree {
                return;
            }
            let (edges, spanning) = (&model.scopes[self.scope].count, self.nodes.clone().plus(-1));
            let ordered = matches!(model.relation(self.ends), Some(Cmp::Lt | Cmp::Gt));
            if traits.simple || (ordered && self.has_distinct_ends(model)) {
                let pairs = Expr::binary(Op::Mul, self.nodes.clone(), spanning.clone());
                let both_ways = traits.directed && !traits.acyclic && !ordered;
                let most = Expr::binary(Op::Div, pairs, Expr::Const(if both_ways { 1 } else { 2 }));
                implied.add(edges.clone().at_most(most), group, span);
            }
            if traits.connected {
                implied.add(spanning.clone().at_most(edges.clone()), group, span);
            }
            if traits.is_forest() {
                let most = Expr::binary(Op::Max, spanning, Expr::Const(0));
                implied.add(edges.clone().at_most(most), group, span);
            }
        }

        fn plan_run(&self, cx: &mut Context, solver: &mut Solver, scope: ScopeId) -> Planned {
            if scope != self.scope {
                return Ok(None);
            }
            let (model, system) = (solver.model, solver.system);
            let mut traits = self.traits;
            let nodes = solver.range(&self.nodes).value().ok_or(Stuck::DeadEnd)?;
            // After failures, three ways take turns: shuffled, in order, and edge by edge.
            let failures = cx.runs[scope].outer_failures;
            if failures % 3 == 2 && !(traits.tree || traits.connected || traits.acyclic) {
                // The constraints may want some other kind of graph; find its edges one by one.
                return Ok(Some(RunPlan::Unchecked));
            }
            let relation = model.relation(self.ends);
            // `keyed` says that `distinct` or `sorted` applies to one of the ends.
            let is_key = |&end: &VarId| system.is_distinct(end) || system.is_sorted(end);
            let keyed = self.ends.iter().any(is_key);
            let by_position = !system.scopes[scope].positional.is_empty();
            traits.simple |= self.has_distinct_ends(model);
            // Where no edge may have an opposite, pairs are chosen, and then directions by chance.
            if self.has_unordered_ends(model) && !traits.tree && !traits.acyclic {
                traits.directed = false;
            }
            // A directed tree has each node at most once as a child, as `distinct` needs.
            traits.directed |= traits.tree && keyed && relation.is_none_or(|it| it == Cmp::Ne);
            let builder = GraphBuilder {
                nodes: nodes.min(1 << 62) as usize,
                edges: cx.runs[scope].length,
                traits,
                relation,
                keeps_order: failures % 3 == 1 || by_position || (keyed && !traits.directed),
            };
            let Some(mut built) = links::edges(cx, solver, scope, &builder) else {
                solver.blame(&self.span);
                return Err(Stuck::DeadEnd);
            };
            // The first end must be distinct, so the child goes there: a tree has each child once.
            if relation.is_none() && !self.traits.directed && system.is_distinct(self.ends[0]) {
                built.iter_mut().for_each(|edge| edge.reverse());
            }
            for (side, &end) in self.ends.iter().enumerate() {
                let labels = built.iter().map(|edge| self.first + edge[side] as i128);
                cx.plans[end] = ColumnPlan::Required(labels.collect());
            }
            let all = Interval::new(self.first, self.first + nodes - 1);
            RunPlan::valid_if(!keyed && self.ends.iter().all(|&end| solver.domains[end] == all))
        }

        /// When shrinking lowers the count of nodes, this merges each node that is cut into a
        /// neighbour, and lowers the count of edges by those that are lost.
        fn cut(&self, cutter: &mut Cutter, scope: ScopeId, removed: &mut [bool]) -> bool {
            if scope != self.scope || !cutter.is_lowered(&self.nodes) {
                return false;
            }
            let (model, before, gone) = (cutter.model, cutter.before, cutter.items.clone());
            let (traits, parent) = (self.traits, self.group(model));
            let mut counts = model.vars_in(&model.scopes[scope].count).into_iter();
            let edge_count = (counts.rfind(|&var| var != cutter.var))
                .filter(|&var| model.vars[var].scope == parent && !model.is_text(var));
            let relation = model.relation(self.ends);
            for parent_row in cutter.rows(parent) {
                let run = before.run(scope, parent_row);
                let mut edges = Vec::from_iter(run.clone().map(|row| Some(self.edge(before, row))));
                if cutter.values == Values::Positions || traits.tree {
                    contract(&mut edges, &gone, traits);
                }
                let (mut seen, mut lost) = (HashSet::new(), 0);
                for (row, edge) in run.zip(edges) {
                    if let Some(edge) = edge
                        && !edge.iter().any(|end| gone.contains(end))
                        && (!traits.simple || seen.insert(traits.key(edge)))
                    {
                        let moved = edge.map(|end| cutter.moved(end as i128) as usize);
                        self.set_edge(&mut cutter.input, row, moved, relation);
                    } else {
                        removed[row] = true;
                        lost += 1;
                    }
                }
                if let Some(var) = edge_count {
                    let count = before.columns[var].get(parent_row).unwrap_or(0);
                    cutter.input.columns[var].set(parent_row, count - lost);
                }
            }
            true
        }

        /// Numbers the nodes in depth-first order from the first, so that a path reads 1 2, 2 3.
        fn simpler(&self, system: &System, before: &Input, row: usize) -> Vec<Input> {
            let (model, parent) = (&system.model, self.group(&system.model));
            let count = match self.nodes {
                Expr::Var(count) if model.vars[count].scope == parent => count,
                _ => return Vec::new(),
            };
            let nodes = before.columns[count].get(row).unwrap_or(0);
            if nodes > (MAX_NODES_A_VALUE * edit::weight(model, before)) as i128 {
                return Vec::new();
            }
            let (run, mut input) = (before.run(self.scope, row), before.clone());
            let edges = Vec::from_iter(run.clone().map(|it| self.edge(before, it)));
            let order = preorder(&graphs::neighbours(nodes as usize, &edges));
            let mut numbers = vec![0; order.len()];
            for (&node, number) in order.iter().zip(self.first..) {
                numbers[node] = number;
            }
            for var in positions_below(model, count) {
                let rows = before.rows_under(model, model.vars[var].scope, (parent, row));
                input.columns[var].update(rows, |old| {
                    let node = usize::try_from(old - self.first).ok();
                    *node.and_then(|node| numbers.get(node)).unwrap_or(&old)
                });
            }
            for row in run.clone() {
                let edge = self.edge(&input, row);
                self.set_edge(&mut input, row, edge, Some(Cmp::Le));
            }
            let mut sorted: Vec<usize> = run.collect();
            sorted.sort_by_key(|&edge| self.edge(&input, edge));
            // Arrays that have a value for each node follow the new numbers.
            for &scope in &model.scopes[parent].children {
                let run = before.run(scope, row);
                if scope != self.scope
                    && model.scopes[scope].count == self.nodes
                    && run.len() == order.len()
                {
                    let rows = Vec::from_iter(order.iter().map(|node| run.start + node));
                    edit::reorder(model, &mut input, scope, row, &rows);
                }
            }
            edit::reorder(model, &mut input, self.scope, row, &sorted);
            vec![input]
        }
    }

    /// Merges each of the nodes `gone` into a neighbour, and drops the edge between them.
    fn contract(edges: &mut [Option<Edge>], gone: &Range<usize>, traits: Traits) {
        let last = edges.iter().flatten().flatten().max();
        let nodes = last.map_or(0, |last| last + 1);
        if nodes > MAX_SPARSENESS * edges.len() {
            return;
        }
        let mut merged = Components::new(nodes);
        // In a directed tree, a node must merge into its parent if it has one. So a first pass
        // looks only at side 1 of each edge, the child.
        let heads: &[usize] = if traits.directed { &[1] } else { &[] };
        for sides in [heads, &[1, 0]] {
            for slot in edges.iter_mut() {
                let Some(ends) = slot.map(|ends| ends.map(|end| merged.leader(end))) else {
                    continue;
                };
                let mut leaving = sides.iter().filter(|&&side| gone.contains(&ends[side]));
                if leaving.any(|&side| merged.join(ends[side], ends[1 - side])) {
                    *slot = None;
                }
            }
        }
        for slot in edges {
            let was_loop = slot.is_some_and(|[u, v]| u == v);
            *slot = slot
                .map(|ends| ends.map(|end| merged.leader(end)))
                .filter(|[u, v]| u != v || was_loop);
        }
    }

    /// The nodes in the order of a depth-first search.
    fn preorder(neighbours: &[Vec<usize>]) -> Vec<usize> {
        let (mut order, mut seen) = (Vec::new(), vec![false; neighbours.len()]);
        let mut waiting = Vec::from_iter((0..neighbours.len()).rev());
        while let Some(node) = waiting.pop() {
            if !std::mem::replace(&mut seen[node], true) {
                order.push(node);
                waiting.extend(neighbours[node].iter().rev());
            }
        }
        order
    }
}
