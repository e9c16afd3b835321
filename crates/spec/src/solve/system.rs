//! Compiles an input description into the solver's tables, once for all the inputs that it makes.
//!
//! The solver keeps a *domain*, an interval of possible values, in a *slot* for each variable (or
//! *name*), and constraints narrow the domains. A *scope* is the whole file, a repeat or an array,
//! with a *row* for each repetition. A *run* is its rows under one row of the parent scope. A *key*
//! is a value or tuple by which rows are compared, and an *aggregate* is a total such as `sum n`.

use super::implied::{self, Implied, ImpliedRule};
use super::interval::{Interval, identity};
use crate::language::error::Span;
use crate::language::expr::{Cmp, Expr};
use crate::language::model::{Block, Guard, Key, Model, RowRule, ScopeId, VarId};

/// The index of a domain. The names come first, and a string's slot holds its length. Then come
/// terms like `count(s, "a")`, two slots for each aggregate, the `case` lines, and the lookups such
/// as `x in values(a)`.
pub type Slot = usize;

/// A description as a system of constraints over intervals.
#[derive(Debug)]
pub struct System {
    pub model: Model,
    pub constraints: Vec<Constraint>,
    /// The keys that no two rows share.
    pub unique: Vec<Key>,
    pub implied: Implied,
    /// For each pattern, the shortest and the longest length.
    pub lengths: Vec<(Expr, Option<Expr>)>,
    pub slots: Vec<SlotInfo>,
    pub scopes: Vec<ScopeInfo>,
    /// For each name, whether it decides how large the input is.
    pub sizes: Vec<bool>,
    /// For each name, the unique keys of which it is the last part to be chosen.
    pub completes: Vec<Vec<usize>>,
    /// The domains before anything is chosen.
    pub initial: Vec<Interval>,
}

/// Something that narrows domains.
#[derive(Debug)]
pub struct Constraint {
    pub kind: ConstraintKind,
    pub scope: ScopeId,
    pub span: Span,
    /// The forms of `case` lines in which it applies.
    pub guards: Vec<Guard>,
    /// The values from other rows that it reads, such as `prev(a)`. It is skipped until all exist.
    pub needs: Vec<Expr>,
    /// The name that it bounds, if it only compares that name with outer values. Every value in the
    /// name's domain then meets it.
    pub bounds: Option<VarId>,
    /// Whether it holds by construction when a whole array or graph is built at once.
    pub planned: bool,
}

/// How a constraint narrows.
#[derive(Debug)]
pub enum ConstraintKind {
    Test(Expr),
    /// Ties the aggregate with this index to its terms.
    Total(usize),
    /// A run has no more rows than the key with this index in `unique` has possible values.
    Capacity(usize),
}

/// The scope and `case` forms in which a slot exists, and the constraints that read it.
#[derive(Clone, Debug)]
pub struct SlotInfo {
    pub scope: ScopeId,
    pub guard: Option<Guard>,
    pub watchers: Vec<usize>,
}

/// How the rows of a scope are filled.
#[derive(Debug, Default)]
pub struct ScopeInfo {
    /// The names in the order in which they are chosen: tags of `case` lines, sizes, and the rest.
    pub order: Vec<VarId>,
    /// The constraints that depend on the position of a row.
    pub positional: Vec<usize>,
    /// The model's rules that are checked when a row is complete, since propagation cannot decide
    /// them.
    pub closing: Vec<usize>,
    /// The aggregates that a row of this scope adds to.
    pub totals: Vec<usize>,
    /// Whether rows are numbers that only `totals` tie together, so that whole columns can be
    /// filled at once.
    pub plain: bool,
}

impl System {
    pub fn new(model: Model, implied: Implied) -> System {
        let mut system = System {
            unique: [&implied.unique[..], &implied.planned_unique].concat(),
            lengths: model
                .patterns
                .iter()
                .map(|(_, pattern)| pattern.lengths())
                .collect(),
            sizes: sizes(&model, &implied),
            completes: vec![Vec::new(); model.vars.len()],
            constraints: Vec::new(),
            slots: slots(&model),
            scopes: Vec::new(),
            initial: Vec::new(),
            model,
            implied,
        };
        system.initial = vec![Interval::ALL; system.slots.len()];
        let first_lookup = system.lookup_slot(0);
        system.initial[first_lookup..].fill(Interval::EITHER);
        for rule in [implied::rules(&system.model), system.implied.rules.clone()].concat() {
            system.add_test(rule);
        }
        system.add_totals();
        system.scopes = (0..system.model.scopes.len())
            .map(|scope| system.scope_info(scope))
            .collect();
        system.add_unique_keys();
        system
    }

    pub fn text_count_slot(&self, text_count: usize) -> Slot {
        self.model.vars.len() + text_count
    }

    pub fn total_slot(&self, aggregate: usize) -> Slot {
        self.text_count_slot(self.model.text_counts.len()) + 2 * aggregate
    }

    /// The slot for what the rows after the current ones can add to an aggregate.
    pub fn pending_slot(&self, aggregate: usize) -> Slot {
        self.total_slot(aggregate) + 1
    }

    /// The slot for the index of the form that a `case` line takes.
    pub fn form_slot(&self, case: usize) -> Slot {
        self.total_slot(self.model.aggregates.len()) + case
    }

    /// The slot for whether a lookup finds its value.
    pub fn lookup_slot(&self, lookup: usize) -> Slot {
        self.form_slot(self.model.cases.len()) + lookup
    }

    /// Whether `var` alone must be distinct within each of its runs.
    pub fn is_distinct(&self, var: VarId) -> bool {
        self.unique
            .iter()
            .any(|key| key.column(&self.model) == Some(var))
    }

    /// Whether `var` alone must be sorted within each of its runs.
    pub fn is_sorted(&self, var: VarId) -> bool {
        let mut keys = self.implied.ascending.iter();
        keys.any(|key| key.column(&self.model) == Some(var))
    }

    /// The number of nodes, if the values of `var` are labels of nodes.
    pub fn node_count(&self, var: VarId) -> Option<&Expr> {
        let found = self.implied.nodes.iter().find(|(end, _)| *end == var);
        found.map(|(_, count)| count)
    }

    fn guards_in(&self, expr: &Expr) -> Vec<Guard> {
        self.model
            .vars_in(expr)
            .into_iter()
            .filter_map(|var| self.model.vars[var].guard)
            .collect()
    }

    /// The slots whose domains the range of `expr` depends on.
    fn slots_in(&self, expr: &Expr) -> Vec<Slot> {
        let mut slots = self.model.vars_in(expr);
        for guard in self.guards_in(expr) {
            slots.push(self.form_slot(guard.case));
        }
        expr.walk(&mut |part| match *part {
            Expr::TextCount(text_count) => slots.push(self.text_count_slot(text_count)),
            Expr::Aggregate(aggregate) => slots.push(self.total_slot(aggregate)),
            Expr::Member(_, id) => slots.push(self.lookup_slot(id)),
            Expr::Index(scope) => slots.extend(self.model.vars_in(&self.model.scopes[scope].count)),
            _ => {}
        });
        slots
    }

    /// The slot of the `case` line whose form decides whether `scope` exists, if there is one.
    fn guard_slot(&self, scope: ScopeId) -> Option<Slot> {
        let guard = self.model.scopes[scope].guard?;
        Some(self.form_slot(guard.case))
    }

    /// Adds a constraint that is revised whenever one of the `watched` slots changes.
    fn add(&mut self, constraint: Constraint, mut watched: Vec<Slot>) {
        watched.extend(self.guard_slot(constraint.scope));
        watched.sort_unstable();
        watched.dedup();
        for slot in watched {
            self.slots[slot].watchers.push(self.constraints.len());
        }
        self.constraints.push(constraint);
    }

    fn add_test(&mut self, rule: ImpliedRule) {
        let test = rule.test;
        let scope = rule.scope;
        let model = &self.model;
        let mut needs = Vec::new();
        test.walk(&mut |part| {
            if matches!(
                part,
                Expr::Prev(_) | Expr::RunningSum(_) | Expr::Element(..) | Expr::Part(..)
            ) && !part.has_free_variable()
            {
                needs.push(part.clone());
            }
        });
        let is_fixed = |limit: &Expr| {
            model.scopes_in(limit).iter().all(|&outer| outer != scope)
                && !limit.reads_whole_runs()
                && !limit.has_quantifier()
        };
        let bounds = (test.solved_for_names().into_iter())
            .find(|&(var, cmp, limit)| {
                cmp != Cmp::Ne && model.vars[var].scope == scope && is_fixed(limit)
            })
            .map(|(var, ..)| var);
        let watched = self.slots_in(&test);
        let constraint = Constraint {
            guards: self.guards_in(&test),
            needs,
            bounds,
            planned: rule.planned,
            ..Constraint::new(ConstraintKind::Test(test), scope, &rule.span)
        };
        self.add(constraint, watched);
    }

    fn add_totals(&mut self) {
        for id in 0..self.model.aggregates.len() {
            let aggregate = &self.model.aggregates[id];
            let mut watched = self.slots_in(&aggregate.term);
            watched.extend([self.total_slot(id), self.pending_slot(id)]);
            let mut scope = aggregate.scope;
            while scope != aggregate.group {
                watched.extend(self.slots_in(&self.model.scopes[scope].count));
                watched.extend(self.guard_slot(scope));
                scope = self.model.parent(scope);
            }
            let constraint =
                Constraint::new(ConstraintKind::Total(id), aggregate.group, &aggregate.span);
            let pending = self.pending_slot(id);
            self.initial[pending] = identity(aggregate.fold);
            self.add(constraint, watched);
        }
    }

    fn add_unique_keys(&mut self) {
        for id in 0..self.unique.len() {
            let key = &self.unique[id];
            let expr = self.unique[id].as_expr();
            let vars = self.model.vars_in(&expr);
            let order = &self.scopes[key.scope].order;
            if let Some(&last) = order.iter().rfind(|var| vars.contains(var)) {
                self.completes[last].push(id);
            }
            let scope = &self.model.scopes[key.scope];
            if self.guards_in(&expr).is_empty() && scope.guard.is_none() {
                let watched = [self.slots_in(&expr), self.slots_in(&scope.count)].concat();
                self.add(
                    Constraint::new(ConstraintKind::Capacity(id), scope.parent, &key.span),
                    watched,
                );
            }
        }
    }

    fn scope_info(&self, scope: ScopeId) -> ScopeInfo {
        let model = &self.model;
        let mut order = model.scopes[scope].vars.clone();
        let is_tag = |var: VarId| model.case_of(var).is_some();
        order.sort_by_key(|&var| (!is_tag(var), !self.sizes[var], model.is_text(var)));
        let tests = || {
            self.constraints
                .iter()
                .enumerate()
                .filter(|(_, constraint)| constraint.scope == scope)
        };
        let by_position = |part: &Expr| {
            matches!(
                part,
                Expr::Index(_)
                    | Expr::Prev(_)
                    | Expr::RunningSum(_)
                    | Expr::Element(..)
                    | Expr::Member(..)
            )
        };
        let positional = tests().filter(
            |(_, c)| matches!(&c.kind, ConstraintKind::Test(test) if test.contains(by_position)),
        );
        let closing = (0..model.rules.len())
            .filter(|&rule| checked_in(model, &model.rules[rule]) == Some(scope));
        let totals: Vec<usize> = (0..model.aggregates.len())
            .filter(|&id| {
                let aggregate = &model.aggregates[id];
                aggregate.group != scope
                    && model.encloses(aggregate.group, scope)
                    && model.encloses(scope, aggregate.scope)
            })
            .collect();
        let plain = model.scopes[scope].children.is_empty()
            && order
                .iter()
                .all(|&var| !model.is_text(var) && model.vars[var].guard.is_none())
            && tests().all(|(_, constraint)| constraint.bounds.is_some() || constraint.planned)
            && (self.implied.unique.iter().chain(&self.implied.ascending))
                .all(|key| key.scope != scope || key.column(model).is_some());
        ScopeInfo {
            order,
            positional: positional.map(|(id, _)| id).collect(),
            closing: closing.collect(),
            totals,
            plain,
        }
    }
}

impl Constraint {
    fn new(kind: ConstraintKind, scope: ScopeId, span: &Span) -> Constraint {
        Constraint {
            kind,
            scope,
            span: span.clone(),
            guards: Vec::new(),
            needs: Vec::new(),
            bounds: None,
            planned: false,
        }
    }
}

/// The scope at the end of whose rows `rule` is checked. `None` if narrowing alone decides the
/// rule, or if it is left until the whole input is filled.
fn checked_in(model: &Model, rule: &RowRule) -> Option<ScopeId> {
    let mut scopes = Vec::new();
    rule.test.walk(&mut |part| match part {
        Expr::Aggregate(id) => scopes.push(model.aggregates[*id].group),
        Expr::Element(..) => scopes.extend(model.base_of(part)),
        Expr::Quantified(_) => scopes.push(rule.scope),
        _ => {}
    });
    if implied::is_deferred(model, rule) {
        return None;
    }
    scopes.into_iter().min()
}

/// For each name, whether it is a size: a string, or a part of some count. The tag of a `case` and
/// the selector of an `either` are not, though counts use them.
fn sizes(model: &Model, implied: &Implied) -> Vec<bool> {
    let mut sizes: Vec<bool> = (0..model.vars.len())
        .map(|var| model.is_text(var))
        .collect();
    let rows = model.scopes.iter().map(|scope| &scope.count);
    let nodes = implied.nodes.iter().map(|(_, count)| count);
    let letters = model.patterns.iter().flat_map(|(_, it)| it.counts());
    let counts = rows.chain(nodes).chain(letters);
    for var in counts.flat_map(|count| model.vars_in(count)) {
        sizes[var] = true;
    }
    for case in &model.cases {
        sizes[case.tag] = false;
    }
    for block in model.blocks() {
        if let Block::Either { selector, .. } = block {
            sizes[*selector] = false;
        }
    }
    sizes
}

/// All slots in the order of their indices, with no watchers yet.
fn slots(model: &Model) -> Vec<SlotInfo> {
    let slot = |scope: ScopeId, guard: Option<Guard>| SlotInfo {
        scope,
        guard,
        watchers: Vec::new(),
    };
    let of_var = |var: VarId| slot(model.vars[var].scope, model.vars[var].guard);
    let mut slots = Vec::from_iter((0..model.vars.len()).map(of_var));
    slots.extend(model.text_counts.iter().map(|count| of_var(count.var)));
    for aggregate in &model.aggregates {
        slots.extend([slot(aggregate.group, None), slot(aggregate.group, None)]);
    }
    slots.extend(model.cases.iter().map(|case| of_var(case.tag)));
    for lookup in &model.lookups {
        let needle = Expr::All(lookup.needle.clone());
        let vars = model.vars_in(&needle);
        let guard = vars.iter().find_map(|&var| model.vars[var].guard);
        slots.push(slot(model.scope_of(&needle).max(lookup.base()), guard));
    }
    slots
}
