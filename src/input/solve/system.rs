//! What the solver needs to know of a description, worked out once.

use super::implied;
use super::interval::Interval;
use crate::input::language::error::Span;
use crate::input::language::expr::{Cmp, Expr};
use crate::input::language::model::{Demand, Guard, KeyPart, Listing, Model, ScopeId, VarId};

/// Indexes a domain. The first slots are those of the names; a string's holds its length.
pub type Slot = usize;

/// A description as a system of constraints over intervals.
#[derive(Debug)]
pub struct System {
    pub model: Model,
    pub constraints: Vec<Constraint>,
    /// The model's listings, and those that its graphs imply.
    pub listings: Vec<Listing>,
    /// The listings that are met by sorting whole rows afterwards.
    pub sorted_afterwards: Vec<usize>,
    /// For each pattern, the shortest and the longest length.
    pub lengths: Vec<(Expr, Option<Expr>)>,
    pub slots: Vec<SlotInfo>,
    pub scopes: Vec<ScopeInfo>,
    /// For each name, whether it decides how large the input is.
    pub sizes: Vec<bool>,
    /// For each name, the `distinct` listings whose key it completes.
    pub completes: Vec<Vec<usize>>,
    /// The domains before anything is chosen.
    pub initial: Vec<Interval>,
}

#[derive(Debug)]
pub struct Constraint {
    pub kind: Kind,
    pub scope: ScopeId,
    pub span: Span,
    /// The forms of `case` lines in which it applies.
    pub guards: Vec<Guard>,
    /// Values from other rows, without which it says nothing.
    pub needs: Vec<Expr>,
    /// The name that it merely bounds by outer values, so that any value in the domain meets it.
    pub bounds: Option<VarId>,
    /// Whether a planned column or graph meets it by construction.
    pub planned: bool,
}

#[derive(Debug)]
pub enum Kind {
    Test(Expr),
    /// Ties an aggregate to its terms.
    Total(usize),
    /// A run of distinct keys is no longer than the number of keys.
    Capacity(usize),
}

#[derive(Clone, Debug)]
pub struct SlotInfo {
    pub scope: ScopeId,
    pub guard: Option<Guard>,
    pub watchers: Vec<usize>,
}

#[derive(Debug, Default)]
pub struct ScopeInfo {
    /// The names in the order of choosing: tags, then sizes, then the rest.
    pub order: Vec<VarId>,
    /// The constraints that depend on the position of a row.
    pub positional: Vec<usize>,
    /// The model's rules that can be judged only when a row is complete.
    pub closing: Vec<usize>,
    /// The aggregates that a row of this scope is one part of.
    pub totals: Vec<usize>,
    /// Whether rows are independent numbers, so that whole columns can be filled at once.
    pub plain: bool,
}

impl System {
    pub fn new(model: Model) -> System {
        let mut system = System {
            listings: model
                .listings
                .iter()
                .cloned()
                .chain(implied::listings(&model))
                .collect(),
            lengths: model
                .patterns
                .iter()
                .map(|(_, pattern)| pattern.lengths())
                .collect(),
            sorted_afterwards: implied::sorted_afterwards(&model),
            sizes: sizes(&model),
            completes: vec![Vec::new(); model.vars.len()],
            constraints: Vec::new(),
            slots: slots(&model),
            scopes: Vec::new(),
            initial: Vec::new(),
            model,
        };
        system.initial = vec![Interval::ALL; system.slots.len()];
        for rule in implied::rules(&system.model, &system.sorted_afterwards) {
            system.add_test(rule);
        }
        system.add_totals();
        system.scopes = (0..system.model.scopes.len())
            .map(|scope| system.scope_info(scope))
            .collect();
        system.add_listings();
        system
    }

    pub fn tally_slot(&self, tally: usize) -> Slot {
        self.model.vars.len() + tally
    }

    pub fn total_slot(&self, aggregate: usize) -> Slot {
        self.tally_slot(self.model.tallies.len()) + 2 * aggregate
    }

    /// Holds what the rows after the current ones can add to an aggregate.
    pub fn pending_slot(&self, aggregate: usize) -> Slot {
        self.total_slot(aggregate) + 1
    }

    /// Holds the index of the form that a `case` line has.
    pub fn form_slot(&self, case: usize) -> Slot {
        self.total_slot(self.model.aggregates.len()) + case
    }

    /// Whether `var` alone must be distinct or sorted within each of its runs.
    pub fn demands(&self, demand: Demand, var: VarId) -> bool {
        self.model
            .listings
            .iter()
            .any(|listing| listing.demand == demand && self.lone_key(listing) == Some(var))
    }

    fn lone_key(&self, listing: &Listing) -> Option<VarId> {
        match listing.key[..] {
            [KeyPart::Number(Expr::Var(var))]
                if listing.group == self.model.parent(listing.scope) =>
            {
                Some(var)
            }
            _ => None,
        }
    }

    pub fn guards_in(&self, expr: &Expr) -> Vec<Guard> {
        self.model
            .vars_in(expr)
            .into_iter()
            .filter_map(|var| self.model.vars[var].guard)
            .collect()
    }

    fn slots_in(&self, expr: &Expr) -> Vec<Slot> {
        let mut slots = self.model.vars_in(expr);
        slots.extend(
            self.guards_in(expr)
                .iter()
                .map(|guard| self.form_slot(guard.case)),
        );
        expr.walk(&mut |part| match *part {
            Expr::Tally(tally) => slots.push(self.tally_slot(tally)),
            Expr::Aggregate(aggregate) => slots.push(self.total_slot(aggregate)),
            Expr::Index(scope) => slots.extend(self.model.vars_in(&self.model.scopes[scope].count)),
            _ => {}
        });
        slots
    }

    fn add(&mut self, constraint: Constraint, mut watched: Vec<Slot>) {
        // Whether a form's array exists is news to all that is said of it.
        watched.extend(
            self.model.scopes[constraint.scope]
                .guard
                .map(|guard| self.form_slot(guard.case)),
        );
        watched.sort_unstable();
        watched.dedup();
        for slot in watched {
            self.slots[slot].watchers.push(self.constraints.len());
        }
        self.constraints.push(constraint);
    }

    fn add_test(&mut self, rule: implied::Test) {
        let implied::Test {
            test,
            scope,
            span,
            planned,
        } = rule;
        let model = &self.model;
        let mut needs = Vec::new();
        test.walk(&mut |part| {
            needs.extend(matches!(part, Expr::Prev(_) | Expr::Element(..)).then(|| part.clone()))
        });
        let is_fixed = |limit: &Expr| {
            model.scopes_in(limit).iter().all(|&outer| outer != scope)
                && !limit.contains(reads_whole_runs)
        };
        let bounds = (test.solved_for_names().into_iter())
            .find(|&(var, cmp, limit)| {
                cmp != Cmp::Ne && model.vars[var].scope == scope && is_fixed(limit)
            })
            .map(|(var, ..)| var);
        let (guards, watched) = (self.guards_in(&test), self.slots_in(&test));
        self.add(
            Constraint {
                kind: Kind::Test(test),
                scope,
                span,
                guards,
                needs,
                bounds,
                planned,
            },
            watched,
        );
    }

    fn add_totals(&mut self) {
        for id in 0..self.model.aggregates.len() {
            let aggregate = &self.model.aggregates[id];
            let mut watched = self.slots_in(&aggregate.term);
            watched.extend([self.total_slot(id), self.pending_slot(id)]);
            let mut scope = aggregate.scope;
            while scope != aggregate.group {
                watched.extend(self.slots_in(&self.model.scopes[scope].count));
                watched.extend(
                    self.model.scopes[scope]
                        .guard
                        .map(|guard| self.form_slot(guard.case)),
                );
                scope = self.model.parent(scope);
            }
            let constraint = Constraint::global(Kind::Total(id), aggregate.group, &aggregate.span);
            let pending = self.pending_slot(id);
            self.initial[pending] = super::totals::identity(aggregate.fold);
            self.add(constraint, watched);
        }
    }

    fn add_listings(&mut self) {
        for id in 0..self.listings.len() {
            let listing = &self.listings[id];
            if listing.demand != Demand::Distinct {
                continue;
            }
            let key = Expr::All(listing.key.iter().map(KeyPart::as_expr).collect());
            let vars = self.model.vars_in(&key);
            if let Some(&last) = self.scopes[listing.scope]
                .order
                .iter()
                .rfind(|var| vars.contains(var))
            {
                self.completes[last].push(id);
            }
            let scope = &self.model.scopes[listing.scope];
            if self.guards_in(&key).is_empty() && scope.guard.is_none() {
                let watched = [self.slots_in(&key), self.slots_in(&scope.count)].concat();
                self.add(
                    Constraint::global(Kind::Capacity(id), scope.parent, &listing.span),
                    watched,
                );
            }
        }
    }

    fn scope_info(&self, scope: ScopeId) -> ScopeInfo {
        let model = &self.model;
        let mut order = model.scopes[scope].vars.clone();
        order.sort_by_key(|&var| {
            (
                model.case_of(var).is_none(),
                !self.sizes[var],
                model.is_text(var),
            )
        });
        let tests = || {
            self.constraints
                .iter()
                .enumerate()
                .filter(|(_, constraint)| constraint.scope == scope)
        };
        let by_position =
            |part: &Expr| matches!(part, Expr::Index(_) | Expr::Prev(_) | Expr::Element(..));
        let positional = tests()
            .filter(|(_, c)| matches!(&c.kind, Kind::Test(test) if test.contains(by_position)));
        let closing = (0..model.rules.len())
            .filter(|&rule| home(model, &model.rules[rule].test) == Some(scope));
        let totals: Vec<usize> = (0..model.aggregates.len())
            .filter(|&id| {
                let aggregate = &model.aggregates[id];
                aggregate.group != scope
                    && model.encloses(aggregate.group, scope)
                    && model.encloses(scope, aggregate.scope)
            })
            .collect();
        let plain = model.scopes[scope].children.is_empty()
            && totals.is_empty()
            && order
                .iter()
                .all(|&var| !model.is_text(var) && model.vars[var].guard.is_none())
            && tests().all(|(_, constraint)| constraint.bounds.is_some() || constraint.planned)
            && model
                .listings
                .iter()
                .all(|listing| listing.scope != scope || self.lone_key(listing).is_some());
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
    fn global(kind: Kind, scope: ScopeId, span: &Span) -> Constraint {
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

fn reads_whole_runs(expr: &Expr) -> bool {
    matches!(expr, Expr::Aggregate(_) | Expr::Element(..))
}

/// The outermost scope of which `test` reads whole runs, if it reads any.
fn home(model: &Model, test: &Expr) -> Option<ScopeId> {
    let mut homes = Vec::new();
    test.walk(&mut |part| match part {
        Expr::Aggregate(id) => homes.push(model.aggregates[*id].group),
        Expr::Element(var, _) => homes.push(model.parent(model.vars[*var].scope)),
        _ => {}
    });
    homes.into_iter().min()
}

fn sizes(model: &Model) -> Vec<bool> {
    let mut sizes: Vec<bool> = (0..model.vars.len())
        .map(|var| model.is_text(var))
        .collect();
    let counts = (model.scopes.iter().map(|scope| &scope.count))
        .chain(model.graphs.iter().map(|graph| &graph.nodes))
        .chain(
            model
                .patterns
                .iter()
                .flat_map(|(_, pattern)| pattern.counts()),
        );
    for var in counts.flat_map(|count| model.vars_in(count)) {
        sizes[var] = true;
    }
    for case in &model.cases {
        sizes[case.tag] = false;
    }
    sizes
}

fn slots(model: &Model) -> Vec<SlotInfo> {
    let of_var = |var: VarId| (model.vars[var].scope, model.vars[var].guard);
    ((0..model.vars.len()).map(of_var))
        .chain(model.tallies.iter().map(|tally| of_var(tally.var)))
        .chain(
            model
                .aggregates
                .iter()
                .flat_map(|aggregate| [(aggregate.group, None); 2]),
        )
        .chain(model.cases.iter().map(|case| of_var(case.tag)))
        .map(|(scope, guard)| SlotInfo {
            scope,
            guard,
            watchers: Vec::new(),
        })
        .collect()
}
