//! The families: inputs of a well-known shape, each aimed at a kind of fault.
//!
//! A family only makes plans. The solver checks each planned value, and replaces one that does not
//! fit, so a family never has to know the other constraints of a description.

mod adversaries;
pub mod graphs;
mod lattice;
mod numbers;
mod queries;
mod sequences;
mod tokens;

use std::collections::HashSet;

pub use self::queries::Focus;
pub use self::tokens::Vocabulary;
use super::settings::Strategy;
use super::{ColumnPlan, Drawer};
use crate::language::expr::{Expr, Op};
use crate::language::model::{Model, ROOT, ScopeId, VarId};
use crate::roles::{Role, Roles};
use crate::solve::Solver;
use crate::solve::interval::Interval;
use crate::solve::system::System;

/// After this many failures, a row or an input is drawn without its family.
pub const FAMILY_ATTEMPTS: usize = 3;
/// A range with fewer values than this holds too few primes and the like to tell them from others.
const WIDE_RANGE: i128 = 30;
/// Keys must reach this far to collide in a table of any size that matters.
const KEY_RANGE: i128 = 10_000;

/// What a description must have for a strategy to differ from the others.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Prerequisite {
    Nothing,
    /// Edges, parents, or an array that points into itself.
    Links,
    /// Edges or parents.
    Tree,
    /// Edges that may close cycles, or an array that points into itself.
    Cycles,
    Graph,
    WeightedGraph,
    /// A string or an array.
    Sequence,
    TwoSequences,
    Number,
    NumberOrString,
    Array,
    Keys,
    Ranges,
    /// Rows that hold a point or a range.
    Places,
    /// Anything that repeats.
    Rows,
}

/// Every strategy, with the likeliest to expose a fault at full size first.
/// `draw-version = 2` goes through this list, so it must never change.
const STRATEGIES: [(Strategy, Prerequisite); 51] = {
    use {Prerequisite::*, Strategy::*};
    [
        (Uniform, Nothing),
        (Largest, Nothing),
        (Path, Links),
        (Hubs, Links),
        (AntiSpfa, WeightedGraph),
        (AntiDijkstra, WeightedGraph),
        (ShortRanges, Ranges),
        (Sorted, Sequence),
        (Equal, Sequence),
        (Repeats, Rows),
        (LongRanges, Ranges),
        (Lattice, Places),
        (AntiUnorderedMap, Keys),
        (Reversed, Sequence),
        (NearCopy, TwoSequences),
        (Primes, Number),
        (Progression, Array),
        (AntiDict, Keys),
        (AntiQuicksort, Array),
        (Cycle, Cycles),
        (Deep, Tree),
        (Bounds, Nothing),
        (Star, Links),
        (Runs, Sequence),
        (HighlyComposite, Number),
        (Palindrome, Sequence),
        (ThueMorse, Sequence),
        (Crowded, Nothing),
        (Smallest, Nothing),
        (Complete, Graph),
        (Grid, Graph),
        (Broom, Tree),
        (Legs, Tree),
        (Pseudoprimes, Number),
        (Squares, Number),
        (Semiprimes, Number),
        (Fibonacci, NumberOrString),
        (Layers, Graph),
        (Ladder, Graph),
        (Caterpillar, Tree),
        (Balanced, Tree),
        (KAry, Tree),
        (Shallow, Tree),
        (PrimePowers, Number),
        (NearPalindrome, Sequence),
        (Abacaba, Sequence),
        (Shuffle, TwoSequences),
        (Periodic, Sequence),
        (Mixed, Nothing),
        (Magnitudes, Nothing),
        (Pool, Nothing),
    ]
};

/// The strategies that apply to a description, the likeliest to expose a fault first.
pub fn applicable(system: &System, roles: &Roles) -> Vec<Strategy> {
    let model = &system.model;
    let vars = || 0..model.vars.len();
    let repeats = |var: VarId| model.vars[var].scope != ROOT;
    let is_weight = |var| roles.edge_lists.iter().any(|it| it.weight == Some(var));
    let numbers =
        Vec::from_iter(vars().filter(|&var| takes_numbers(model, roles, var) && !is_weight(var)));
    let arrays = Vec::from_iter(numbers.iter().copied().filter(|&var| repeats(var)));
    let strings = Vec::from_iter(roles.all(Role::Text).chain(roles.all(Role::Token)));
    let sequences = [&arrays[..], &strings].concat();
    let reaches = |vars: &[VarId], least| vars.iter().any(|&var| system.initial[var].hi >= least);
    let tree = !roles.edge_lists.is_empty() || roles.all(Role::Parent).next().is_some();
    let pointers = vars().any(|var| roles.points_into_itself(model, var));
    let graphs = || roles.edge_lists.iter().filter(|it| it.may_have_cycles);
    let has = |needs| match needs {
        Prerequisite::Nothing => true,
        Prerequisite::Links => tree || pointers,
        Prerequisite::Tree => tree,
        Prerequisite::Cycles => graphs().next().is_some() || pointers,
        Prerequisite::Graph => graphs().next().is_some(),
        Prerequisite::WeightedGraph => graphs().any(|it| it.weight.is_some()),
        Prerequisite::Sequence => !sequences.is_empty() || vars().any(is_weight),
        Prerequisite::TwoSequences => {
            sequences.len() > 1 || strings.iter().any(|&var| repeats(var))
        }
        Prerequisite::Number => reaches(&numbers, WIDE_RANGE),
        Prerequisite::NumberOrString => reaches(&numbers, WIDE_RANGE) || !strings.is_empty(),
        Prerequisite::Array => !arrays.is_empty() || roles.ranges.iter().any(|it| repeats(it[0])),
        Prerequisite::Keys => reaches(&arrays, KEY_RANGE),
        Prerequisite::Ranges => !roles.ranges.is_empty(),
        Prerequisite::Places => {
            (1..model.scopes.len()).any(|it| !lattice::axes(system, roles, it).is_empty())
        }
        Prerequisite::Rows => vars().any(|var| repeats(var) && roles.of(var) != Role::EdgeEnd),
    };
    let strategies = STRATEGIES.iter().filter(|(_, needs)| has(*needs));
    strategies.map(|(strategy, _)| *strategy).collect()
}

/// Whether `var` is an integer that has no part in a graph or a range.
fn takes_numbers(model: &Model, roles: &Roles, var: VarId) -> bool {
    let is_node = roles.edge_lists.iter().any(|it| {
        it.ends.contains(&var) || (it.nodes.is_some() && it.nodes == roles.bounded_by(var))
    });
    let is_free = match roles.of(var) {
        Role::Value | Role::Position => !is_node && !roles.is_range_end(var),
        Role::Limit => model.scopes.len() == 1,
        _ => false,
    };
    is_free && model.is_integer(var)
}

impl Drawer {
    /// Whether the plans of `draw-version = 2` apply to the runs under the current row of `scope`.
    pub(super) fn plans_families(&self, solver: &Solver, scope: ScopeId) -> bool {
        self.settings.has_families() && self.failures(solver, scope) < FAMILY_ATTEMPTS
    }

    /// Whether the family, rather than the plan for sizes, decides this size.
    pub(super) fn family_chooses(&self, model: &Model, var: VarId) -> bool {
        let strategy = self.settings.strategy;
        !self.settings.sizes.is_strict()
            && match self.roles.of(var) {
                Role::Limit => numbers::KINDS.contains(&strategy) && model.scopes.len() == 1,
                Role::Text => {
                    sequences::is_copy(strategy) && self.earlier_text(model, var).is_some()
                }
                _ => false,
            }
    }

    /// Plans the names of a run that no structure has planned.
    pub(super) fn plan_family(&mut self, solver: &mut Solver, scope: ScopeId, length: usize) {
        let model = solver.model;
        if self.settings.has_families() {
            self.plan_common_factors(solver, scope, length);
        }
        if !self.plans_families(solver, model.parent(scope)) {
            return;
        }
        if self.template.is_some() {
            return self.plan_from_template(solver, scope, length);
        }
        if self.settings.strategy == Strategy::Lattice {
            return self.plan_lattice(solver, scope, length);
        }
        self.plan_links(solver, scope, length);
        self.plan_queries(solver, scope, length);
        for &var in &model.scopes[scope].vars {
            let is_range_end =
                self.roles.is_range_end(var) && self.settings.strategy == Strategy::Progression;
            if self.is_unplanned(solver, var)
                && (is_range_end || takes_numbers(model, &self.roles, var))
                && let Some(values) = self.family_column(solver, var, length)
            {
                self.adopt(solver, var, values);
            }
        }
    }

    fn family_column(&mut self, solver: &Solver, var: VarId, length: usize) -> Option<Vec<i128>> {
        let (strategy, variant, domain) = (
            self.settings.strategy,
            self.settings.variant,
            solver.domains[var],
        );
        match strategy {
            _ if numbers::KINDS.contains(&strategy) => self.special_numbers(solver, var, length),
            _ if length < 2 => None,
            Strategy::Progression => Some(self.progression(solver, var, length)),
            Strategy::AntiUnorderedMap => {
                let keys =
                    adversaries::unordered_map_keys(domain, length, solver.system.is_distinct(var));
                keys.map(|keys| keys.values(length, &mut self.rng))
            }
            Strategy::AntiDict => adversaries::dict_keys(domain, length),
            Strategy::AntiQuicksort => Some(adversaries::quicksort_order(domain, length, variant)),
            _ => self.sequence_of_numbers(solver, var, length),
        }
    }

    pub(super) fn is_unplanned(&self, solver: &Solver, var: VarId) -> bool {
        matches!(self.plans[var], ColumnPlan::None) && solver.domains[var].is_bounded()
    }

    /// Makes `values` the plan for `var`, unless they repeat where they must not.
    pub(super) fn adopt(&mut self, solver: &Solver, var: VarId, mut values: Vec<i128>) {
        let (system, domain) = (solver.system, solver.domains[var]);
        values
            .iter_mut()
            .for_each(|value| *value = domain.nearest(*value));
        if system.is_distinct(var) && HashSet::<_>::from_iter(&values).len() < values.len() {
            return;
        }
        if system.is_sorted(var) {
            values.sort_unstable();
        }
        self.plans[var] = match system.is_distinct(var) && !system.is_sorted(var) {
            true => ColumnPlan::Swappable(values),
            false => ColumnPlan::Preferred(values),
        };
    }

    /// Meets `gcd(a) > 1` with the multiples of one number, since chance never would.
    fn plan_common_factors(&mut self, solver: &Solver, scope: ScopeId, length: usize) {
        for (id, total) in solver.model.aggregates.iter().enumerate() {
            let (Op::Gcd, &Expr::Var(var)) = (total.fold, &total.term) else {
                continue;
            };
            let (domain, allowed) = (
                solver.domains[var],
                solver.domains[solver.system.total_slot(id)],
            );
            if total.scope != scope || allowed.lo < 2 || !self.is_unplanned(solver, var) {
                continue;
            }
            let needed = if solver.system.is_distinct(var) {
                length as i128
            } else {
                1
            };
            let largest = allowed.hi.min(domain.size() / needed).max(allowed.lo);
            let factor = self.rng.log_uniform(Interval::new(allowed.lo, largest));
            let lo = (domain.lo + factor - 1).div_euclid(factor);
            let quotients =
                Interval::new(lo, (domain.hi.div_euclid(factor) - (needed - 1)).max(lo));
            let mut values = self.column(solver, var, quotients, length);
            if needed > 1 {
                values.sort_unstable();
                values
                    .iter_mut()
                    .zip(0..)
                    .for_each(|(value, rank)| *value += rank);
                self.rng.shuffle(&mut values);
            }
            self.adopt(
                solver,
                var,
                values.into_iter().map(|it| it * factor).collect(),
            );
        }
    }
}
