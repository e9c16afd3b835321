//! Chooses counts and lengths, and shares out sums.

use super::planned_sizes::at_most;
use super::settings::{Scale, Strategy};
use super::{Drawer, FULL_SIZE_ATTEMPTS, tries_any_size};
use crate::SpecError;
use crate::language::expr::Op;
use crate::language::model::{ROOT, ScopeId, VarId};
use crate::roles::Role;
use crate::solve::interval::Interval;
use crate::solve::{Row, Solver, Stuck, SumShare};

/// The room of an input whose counts cannot all be at their largest.
pub(super) const SHARED_ROOM: i128 = 2_000_000;
/// So many characters cost about as much as one number.
const LETTERS_A_VALUE: i128 = 4;
const MAX_VALUES: i128 = 100_000_000;

/// How many values one row of `scope` can hold.
pub(super) fn weight(solver: &mut Solver, scope: ScopeId) -> Interval {
    let model = solver.model;
    let mut total = Interval::point(model.scopes[scope].vars.len().max(1) as i128);
    for &var in model.scopes[scope]
        .vars
        .iter()
        .filter(|&&var| model.is_text(var))
    {
        total = total.plus(solver.domains[var].apply(Op::Div, Interval::point(LETTERS_A_VALUE)));
    }
    for &child in &model.scopes[scope].children {
        total = total.plus(solver.length(child).times(weight(solver, child)));
    }
    total
}

impl Drawer {
    /// Holds all counts down before any value is chosen, or else `k <= n` could force a large `n`.
    pub(super) fn cap_sizes(&self, solver: &mut Solver) -> Result<(), Stuck> {
        if weight(solver, ROOT).lo > MAX_VALUES {
            let span = solver
                .model
                .scopes
                .last()
                .map(|scope| scope.span.clone())
                .unwrap_or_default();
            return Err(SpecError::new(
                span,
                format!("every input has more than {MAX_VALUES} values, too many to draw"),
            )
            .into());
        }
        let Scale::UpTo(cap) = self.settings.scale else {
            return Ok(());
        };
        for var in (0..solver.model.vars.len()).filter(|&var| solver.system.sizes[var]) {
            if solver
                .model
                .patterns_of(var)
                .any(|pattern| pattern.as_class().is_none())
            {
                // A choice of words should not lose its longer ones.
                continue;
            }
            let domain = solver.domains[var];
            let least = domain.lo.max(0);
            let top = if cap == 0 {
                least
            } else {
                (least.max(1) - 1).saturating_add(cap)
            };
            // A count without an upper bound is left for the error that names it.
            if domain.is_bounded() {
                at_most(solver, var, top);
            }
        }
        Ok(())
    }

    /// A count or a length to aim for.
    pub(super) fn size(&mut self, solver: &mut Solver, var: VarId) -> Result<i128, Stuck> {
        let domain = solver.bounded(var)?;
        if let Some(only) = domain.value() {
            return Ok(only);
        }
        let scope = solver.model.vars[var].scope;
        let mut size = match self.settings.scale {
            Scale::UpTo(0) => domain.lo,
            // A large input has many words, and not only long ones.
            Scale::Top | Scale::UpperHalf
                if self.settings.has_families() && self.roles.of(var) == Role::Token =>
            {
                match self.settings.strategy == Strategy::Largest || self.rng.one_in(3) {
                    true => domain.hi,
                    false => self.rng.within(domain),
                }
            }
            _ if self.competes(solver, var) => self.split_size(scope, domain),
            Scale::UpTo(cap) => {
                let domain = domain.meet(Interval::at_most(domain.lo.saturating_add(cap)));
                self.rng.within(domain).max(self.rng.within(domain))
            }
            Scale::Anywhere => self.rng.within(domain),
            Scale::UpperHalf => self.rng.between(domain.hi - domain.size() / 2, domain.hi),
            Scale::Top => domain.hi,
        };
        // Constraints that propagation cannot see through are easier to meet in less space.
        let free_failures = match self.scopes[ROOT].attempt {
            attempt if self.settings.has_families() && tries_any_size(attempt) => attempt,
            attempt => attempt.min(FULL_SIZE_ATTEMPTS - 2),
        };
        for step in 1..(self.failures(solver, scope) - free_failures).min(40) {
            let part = (128 >> step.min(5)).max(4);
            size -= (size - domain.lo)
                .max(0)
                .saturating_add(self.rng.between(0, part - 1))
                / part;
        }
        let room = self.scopes[scope].room;
        let overflows = |solver: &mut Solver, size| {
            solver.assuming(var, Interval::at_least(size), |solver| {
                weight(solver, scope).lo > room
            }) == Some(true)
        };
        while size > domain.lo && weight(solver, scope).hi > room && overflows(solver, size) {
            size -= (size - domain.lo + 3) / 4;
        }
        Ok(size)
    }

    /// Whether `var` at its largest would keep another count from its own largest.
    fn competes(&self, solver: &mut Solver, var: VarId) -> bool {
        let (model, scope) = (solver.model, solver.model.vars[var].scope);
        let is_open = |&other: &VarId| {
            other != var
                && solver.system.sizes[other]
                && model.encloses(scope, model.vars[other].scope)
                && solver.domains[other].value().is_none()
        };
        let rivals: Vec<(VarId, i128)> = (0..model.vars.len())
            .filter(is_open)
            .map(|other| (other, solver.domains[other].hi))
            .collect();
        if rivals.is_empty() {
            return false;
        }
        let room = self.scopes[scope].room;
        let largest = Interval::at_least(solver.domains[var].hi);
        let squeezed = solver.assuming(var, largest, |solver| {
            let fixed = rivals
                .iter()
                .all(|&(other, _)| solver.domains[other].value().is_some());
            rivals
                .iter()
                .any(|&(other, hi)| solver.domains[other].hi < hi)
                || (!fixed && weight(solver, scope).hi > room)
        });
        squeezed.unwrap_or(true)
    }

    /// One huge test, very many small ones, or something between.
    fn split_size(&mut self, scope: ScopeId, domain: Interval) -> i128 {
        let fewest = domain.nearest(1);
        let size = match self.rng.below(8) {
            0..3 => return fewest,
            3 => domain.hi,
            4 | 5 => domain.nearest(domain.hi.max(0).isqrt()),
            _ => self.rng.log_uniform(Interval::new(fewest, domain.hi)),
        };
        self.scopes[scope].room = self.scopes[scope].room.min(SHARED_ROOM);
        size
    }

    /// Keeps a row near its part of a sum, so that the first rows neither use it all up nor
    /// leave it all to the last.
    pub(super) fn share_out(&mut self, solver: &mut Solver, row: &Row, share: &SumShare) {
        let (id, rows) = (share.aggregate, (row.length - row.position) as i128);
        let share_factor = self.scopes[row.scope].share_factor;
        if rows == 1 || solver.model.aggregates[id].fold != Op::Add || !share.each.is_bounded() {
            return;
        }
        let open = solver.domains[solver.system.total_slot(id)].minus(solver.done(id));
        let (left, possible) = (
            open.minus(share.later),
            share.each.times(Interval::point(rows)),
        );
        let mut part = |slack: i128| {
            slack
                .saturating_mul(share_factor)
                .saturating_add(self.rng.between(0, rows - 1))
                / rows
        };
        let mut pending = Interval::ALL;
        if left.hi < possible.hi {
            let most = share
                .each
                .lo
                .saturating_add(part(left.hi.saturating_sub(possible.lo)));
            pending.lo = open.hi.saturating_sub(most);
        }
        if left.lo > possible.lo {
            let least = share
                .each
                .hi
                .saturating_sub(part(possible.hi.saturating_sub(left.lo)));
            pending.hi = open.lo.saturating_sub(least);
        }
        solver.try_restrict(solver.system.pending_slot(id), pending);
    }
}
