//! The rules that the solver uses to narrow the ranges of variables: those of the input
//! description, and others that follow from it, such as that a count is not negative.
//!
//! A *scope* is the whole file, a repeat or an array, with a *row* for each repetition. A
//! *structure* is a constraint on many rows, such as `sorted` or `tree`, and may have a *plan* that
//! builds them all at once. A *key* is the value or tuple by which it compares rows.

use super::instances::per_element;
use crate::language::error::Span;
use crate::language::expr::{Cmp, Expr, Op, QuantifierKind};
use crate::language::model::{Among, Key, Model, RowRule, ScopeId, VarId};

/// What the structures of a description tell the solver.
#[derive(Debug, Default)]
pub struct Implied {
    pub rules: Vec<ImpliedRule>,
    /// Keys that no two rows share.
    pub unique: Vec<Key>,
    /// Keys that no two rows share, and that a structure's plan keeps distinct by construction.
    pub planned_unique: Vec<Key>,
    /// Keys that never fall from one row to the next.
    pub ascending: Vec<Key>,
    /// The variables whose values are nodes of a graph, each with the number of nodes.
    pub nodes: Vec<(VarId, Expr)>,
    /// Scopes whose check compares all pairs of rows, each with the span of the structure.
    pub pairwise: Vec<(ScopeId, Span)>,
}

/// A condition that holds in every row of `scope`.
#[derive(Clone, Debug)]
pub struct ImpliedRule {
    pub test: Expr,
    pub scope: ScopeId,
    pub span: Span,
    /// Whether a structure's plan meets it by construction.
    pub planned: bool,
}

impl ImpliedRule {
    pub fn new(test: Expr, scope: ScopeId, span: &Span) -> ImpliedRule {
        ImpliedRule {
            test,
            scope,
            span: span.clone(),
            planned: false,
        }
    }
}

impl Implied {
    pub fn add(&mut self, test: Expr, scope: ScopeId, span: &Span) {
        self.rules.push(ImpliedRule::new(test, scope, span));
    }

    /// Adds a rule that the structure's own plan meets.
    pub fn add_planned(&mut self, test: Expr, scope: ScopeId, span: &Span) {
        let rule = ImpliedRule::new(test, scope, span);
        self.rules.push(ImpliedRule {
            planned: true,
            ..rule
        });
    }
}

/// The model's own rules, and those that follow from its counts and strings.
pub fn rules(model: &Model) -> Vec<ImpliedRule> {
    let mut implied = Implied::default();
    for scope in model.scopes[1..].iter().filter(|it| it.guard.is_none()) {
        let test = Expr::Const(0).at_most(scope.count.clone());
        implied.add(test, scope.parent, &scope.span);
    }
    for var in (0..model.vars.len()).filter(|&var| model.is_text(var)) {
        for test in string_rules(model, var) {
            implied.add(test, model.vars[var].scope, &model.vars[var].span);
        }
    }
    for rule in model.rules.iter().filter(|it| !is_deferred(model, it)) {
        if !(rule.test.has_quantifier() && rule.test.reads_whole_runs()) {
            implied.add(rule.test.clone(), rule.scope, &rule.span);
        }
        for (test, scope) in per_element(model, &rule.test, rule.scope) {
            implied.add(test, scope, &rule.span);
        }
    }
    implied.rules
}

/// Rules that tie the length of the string `var`, which is `Expr::Var(var)`, to terms such as
/// `count(s, "a")`. The counts of single letters add up to at most the length, and to exactly that
/// if they cover the alphabet.
fn string_rules(model: &Model, var: VarId) -> Vec<Expr> {
    let mut tests = vec![Expr::Const(0).at_most(Expr::Var(var))];
    let mut letters = Expr::Const(0);
    let mut counted = Vec::new();
    for (id, count) in model.text_counts_of(var) {
        tests.push(Expr::Const(0).at_most(Expr::TextCount(id)));
        tests.push(Expr::TextCount(id).at_most(Expr::Var(var)));
        if let [letter] = count.needle[..] {
            letters = Expr::binary(Op::Add, Expr::TextCount(id), letters);
            counted.push(letter);
        }
    }
    if !counted.is_empty() {
        let all_counted = required_patterns(model, var).any(|id| {
            let mut alphabet = model.patterns[id].1.alphabet().bytes();
            alphabet.all(|letter| counted.contains(&letter))
        });
        let cmp = if all_counted { Cmp::Eq } else { Cmp::Le };
        tests.push(Expr::compare(letters, cmp, Expr::Var(var)));
    }
    tests
}

/// The indices of the patterns that `var` must match unconditionally.
pub fn required_patterns(model: &Model, var: VarId) -> impl Iterator<Item = usize> {
    model.rules.iter().filter_map(move |rule| match rule.test {
        Expr::Matches(subject, pattern) if subject == var => Some(pattern),
        _ => None,
    })
}

/// Whether the solver leaves a rule to `mend`, which edits the finished input. Choices made in
/// order cannot meet a rule about single letters, an `exists`, or a lookup among later values.
pub fn is_deferred(model: &Model, rule: &RowRule) -> bool {
    let is_late = |part: &Expr| match part {
        Expr::Member(_, id) => {
            let lookup = &model.lookups[*id];
            lookup.among == Among::All && !is_filled_before(model, lookup.key.scope, rule.scope)
        }
        _ => false,
    };
    rule.test.contains(|part| match part {
        Expr::Quantified(it) => it.kind == QuantifierKind::Exists,
        Expr::Part(var, positions) => {
            let scope = model.vars[*var].scope;
            let is_outer = positions.len() == 2 && scope != rule.scope;
            !is_outer && !is_filled_before(model, scope, rule.scope)
        }
        Expr::Aggregate(id) => model.aggregates[*id].term.contains(is_late),
        _ => is_late(part),
    })
}

/// Whether, within the row that holds both, all rows of `first` come before those of `second`.
pub fn is_filled_before(model: &Model, mut first: ScopeId, second: ScopeId) -> bool {
    if model.encloses(first, second) {
        return false;
    }
    while !model.encloses(model.parent(first), second) {
        first = model.parent(first);
    }
    let siblings = &model.scopes[model.parent(first)].children;
    siblings
        .iter()
        .any(|&it| it > first && model.encloses(it, second))
}
