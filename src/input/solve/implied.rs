//! Constraints that follow from a description, stated so that the solver sees them early.

use crate::input::language::error::Span;
use crate::input::language::expr::{Cmp, Expr, Op};
use crate::input::language::model::{Demand, Graph, KeyPart, Listing, Model, ScopeId, VarId};

pub struct Test {
    pub test: Expr,
    pub scope: ScopeId,
    pub span: Span,
    /// Whether a planned column or graph meets it by construction.
    pub planned: bool,
}

impl Test {
    fn new(test: Expr, scope: ScopeId, span: &Span) -> Test {
        Test {
            test,
            scope,
            span: span.clone(),
            planned: false,
        }
    }

    fn at_most(a: Expr, b: Expr, scope: ScopeId, span: &Span) -> Test {
        Test::new(Expr::compare(a, Cmp::Le, b), scope, span)
    }
}

/// The model's own rules, and all that they imply.
pub fn rules(model: &Model, sorted_afterwards: &[usize]) -> Vec<Test> {
    let mut tests = Vec::new();
    for scope in model
        .scopes
        .iter()
        .skip(1)
        .filter(|scope| scope.guard.is_none())
    {
        tests.push(Test::at_most(
            Expr::Const(0),
            scope.count.clone(),
            scope.parent,
            &scope.span,
        ));
    }
    for var in (0..model.vars.len()).filter(|&var| model.is_text(var)) {
        tests.extend(string_rules(model, var));
    }
    for rule in &model.rules {
        tests.push(Test::new(rule.test.clone(), rule.scope, &rule.span));
        tests.extend(
            per_element(model, &rule.test, rule.scope)
                .map(|(test, scope)| Test::new(test, scope, &rule.span)),
        );
    }
    for graph in &model.graphs {
        tests.extend(graph_rules(model, graph));
    }
    for (id, listing) in model.listings.iter().enumerate() {
        if let (Demand::Sorted, [KeyPart::Number(Expr::Var(var))]) =
            (listing.demand, &listing.key[..])
            && !sorted_afterwards.contains(&id)
        {
            let test = Test::at_most(
                Expr::Prev(*var),
                Expr::Var(*var),
                listing.scope,
                &listing.span,
            );
            tests.push(Test {
                planned: true,
                ..test
            });
        }
    }
    tests
}

fn string_rules(model: &Model, var: VarId) -> Vec<Test> {
    let (scope, span) = (model.vars[var].scope, &model.vars[var].span);
    let at_most = |a: Expr, b: Expr| Test::at_most(a, b, scope, span);
    let mut tests = vec![at_most(Expr::Const(0), Expr::Var(var))];
    let mut letters = Expr::Const(0);
    let mut counted = Vec::new();
    for (id, tally) in model
        .tallies
        .iter()
        .enumerate()
        .filter(|(_, tally)| tally.var == var)
    {
        tests.extend([
            at_most(Expr::Const(0), Expr::Tally(id)),
            at_most(Expr::Tally(id), Expr::Var(var)),
        ]);
        if let [letter] = tally.needle[..] {
            letters = Expr::binary(Op::Add, Expr::Tally(id), letters);
            counted.push(letter);
        }
    }
    if !counted.is_empty() {
        let all_counted = required_patterns(model, var).any(|pattern| {
            model.patterns[pattern]
                .1
                .alphabet()
                .bytes()
                .all(|letter| counted.contains(&letter))
        });
        let cmp = if all_counted { Cmp::Eq } else { Cmp::Le };
        tests.push(Test::new(
            Expr::compare(letters, cmp, Expr::Var(var)),
            scope,
            span,
        ));
    }
    tests
}

/// The patterns that `var` must match whatever else holds.
pub fn required_patterns(model: &Model, var: VarId) -> impl Iterator<Item = usize> {
    model.rules.iter().filter_map(move |rule| match rule.test {
        Expr::Matches(subject, pattern) if subject == var => Some(pattern),
        _ => None,
    })
}

/// Restates a rule about `a[k]` as one about the row where `index(a) = k`.
fn per_element(
    model: &Model,
    test: &Expr,
    scope: ScopeId,
) -> impl Iterator<Item = (Expr, ScopeId)> {
    const MOST: usize = 8;
    let mut restated = Vec::new();
    test.walk(&mut |element| {
        if let Expr::Element(var, position) = element {
            let array = model.vars[*var].scope;
            if model.encloses(scope, array) && restated.len() < MOST {
                let here = Expr::compare(Expr::Index(array), Cmp::Eq, (**position).clone());
                restated.push((
                    here.implies(replaced(test, element, &Expr::Var(*var))),
                    array,
                ));
            }
        }
    });
    restated.into_iter()
}

fn replaced(expr: &Expr, old: &Expr, new: &Expr) -> Expr {
    let inner = |part: &Expr| Box::new(replaced(part, old, new));
    let each = |parts: &[Expr]| parts.iter().map(|part| replaced(part, old, new)).collect();
    match expr {
        _ if expr == old => new.clone(),
        Expr::Abs(a) => Expr::Abs(inner(a)),
        Expr::Prime(a) => Expr::Prime(inner(a)),
        Expr::Not(a) => Expr::Not(inner(a)),
        Expr::Binary(op, a, b) => Expr::Binary(*op, inner(a), inner(b)),
        Expr::Compare(cmp, a, b) => Expr::Compare(*cmp, inner(a), inner(b)),
        Expr::All(parts) => Expr::All(each(parts)),
        Expr::Any(parts) => Expr::Any(each(parts)),
        _ => expr.clone(),
    }
}

/// The relation that a rule sets between the two ends of each edge, if any.
pub fn end_relation(model: &Model, graph: &Graph) -> Option<Cmp> {
    let [u, v] = graph.ends;
    let forms = model
        .rules
        .iter()
        .flat_map(|rule| rule.test.solved_for_names());
    let relations = forms
        .filter(|&(var, _, other)| var == u && *other == Expr::Var(v))
        .map(|(_, cmp, _)| cmp);
    relations.min_by_key(|&cmp| cmp == Cmp::Ne)
}

/// Whether `distinct (u, v)` is said of the ends.
pub fn has_distinct_ends(model: &Model, graph: &Graph) -> bool {
    let ends = graph.ends.map(|end| KeyPart::Number(Expr::Var(end)));
    let of_ends = |key: &[KeyPart]| key.len() == 2 && ends.iter().all(|end| key.contains(end));
    model
        .listings
        .iter()
        .any(|listing| listing.demand == Demand::Distinct && of_ends(&listing.key))
}

fn graph_rules(model: &Model, graph: &Graph) -> Vec<Test> {
    let (traits, scope) = (graph.traits, &model.scopes[graph.scope]);
    let at_most =
        |a: &Expr, b: &Expr| Test::at_most(a.clone(), b.clone(), scope.parent, &graph.span);
    let (edges, spanning) = (&scope.count, graph.nodes.clone().plus(-1));
    let mut tests = vec![at_most(&Expr::Const(0), &graph.nodes)];
    if traits.simple || traits.acyclic || traits.tree {
        let apart = Expr::compare(Expr::Var(graph.ends[0]), Cmp::Ne, Expr::Var(graph.ends[1]));
        tests.push(Test {
            planned: true,
            ..Test::new(apart, graph.scope, &graph.span)
        });
    }
    if traits.tree {
        return tests;
    }
    let ordered = matches!(end_relation(model, graph), Some(Cmp::Lt | Cmp::Gt));
    if traits.simple || (ordered && has_distinct_ends(model, graph)) {
        let pairs = Expr::binary(Op::Mul, graph.nodes.clone(), spanning.clone());
        let both_ways = traits.directed && !traits.acyclic && !ordered;
        tests.push(at_most(
            edges,
            &Expr::binary(Op::Div, pairs, Expr::Const(if both_ways { 1 } else { 2 })),
        ));
    }
    if traits.connected {
        tests.push(at_most(&spanning, edges));
    }
    if traits.acyclic && !traits.directed {
        tests.push(at_most(
            edges,
            &Expr::binary(Op::Max, spanning, Expr::Const(0)),
        ));
    }
    tests
}

/// No edge of a simple graph or a forest occurs twice.
pub fn listings(model: &Model) -> impl Iterator<Item = Listing> {
    model.graphs.iter().filter_map(|graph| {
        let traits = graph.traits;
        let [u, v] = graph.ends.map(Expr::Var);
        let key = match traits.directed {
            true => [u, v],
            false => [Op::Min, Op::Max].map(|op| Expr::binary(op, u.clone(), v.clone())),
        };
        (traits.simple || traits.tree || (traits.acyclic && !traits.directed)).then(|| Listing {
            demand: Demand::Distinct,
            key: key.map(KeyPart::Number).to_vec(),
            scope: graph.scope,
            group: model.parent(graph.scope),
            span: graph.span.clone(),
        })
    })
}

/// The `sorted` listings that are best met by sorting finished rows, which keeps all that
/// holds within a row. A lone column of numbers is simply drawn in order.
pub fn sorted_afterwards(model: &Model) -> Vec<usize> {
    let sorted = || {
        model
            .listings
            .iter()
            .enumerate()
            .filter(|(_, listing)| listing.demand == Demand::Sorted)
    };
    let by_position = |scope: ScopeId| {
        let positional = |part: &Expr| matches!(part, Expr::Index(_) | Expr::Prev(_));
        model
            .rules
            .iter()
            .any(|rule| rule.scope == scope && rule.test.contains(positional))
    };
    let afterwards = |listing: &Listing| {
        let scope = &model.scopes[listing.scope];
        let is_column = matches!(listing.key[..], [KeyPart::Number(Expr::Var(_))]);
        let rivals = sorted()
            .filter(|(_, other)| other.scope == listing.scope && other.key != listing.key)
            .count();
        !is_column || (scope.vars.len() > 1 && rivals == 0 && !by_position(listing.scope))
    };
    sorted()
        .filter(|(_, listing)| afterwards(listing))
        .map(|(id, _)| id)
        .collect()
}
