//! Fixes the sizes of a row before any of its values, as `draw-version = 2` and the search do.

use super::Drawer;
use super::settings::{Level, Scale, SizePlan};
use super::sizes::{SHARED_ROOM, weight};
use crate::language::expr::Op;
use crate::language::model::{ROOT, ScopeId, VarId};
use crate::roles::Role;
use crate::solve::interval::Interval;
use crate::solve::{Side, Solver};

/// `Level::Few` is up to this far above the least value.
const FEW: i128 = 10;

impl Drawer {
    pub(super) fn plan_sizes(&mut self, solver: &mut Solver, scope: ScopeId) {
        let has_none = scope != ROOT
            && !self
                .roles
                .sizes
                .iter()
                .any(|&it| solver.model.vars[it].scope == scope);
        if self.settings.sizes == SizePlan::Sampled || has_none {
            return;
        }
        let own = self.open_sizes(solver, |it| it == scope);
        if !self.settings.sizes.is_strict() {
            self.fit_nodes_to_family(solver, &own);
        }
        match self.settings.sizes {
            SizePlan::Sampled => {}
            SizePlan::Least => self.plan_least(solver, own),
            SizePlan::Scaled => self.plan_limits(solver, &own),
            SizePlan::Independent => self.plan_independently(solver, scope, &own),
            SizePlan::Greatest | SizePlan::Large => self.plan_greatest(solver, scope, &own),
            SizePlan::OneSmall(var, level) => {
                if scope == ROOT {
                    self.hold_down(solver, var, level, &own);
                }
                self.plan_greatest(solver, scope, &own);
            }
        }
    }

    /// The sizes in the wanted scopes that are still to be chosen, and that no family chooses.
    fn open_sizes(&self, solver: &Solver, wanted: impl Fn(ScopeId) -> bool) -> Vec<VarId> {
        let is_open = |&var: &VarId| {
            let (info, domain) = (&solver.model.vars[var], solver.domains[var]);
            wanted(info.scope)
                && info.guard.is_none()
                && domain.is_bounded()
                && domain.value().is_none()
                && !self.family_chooses(solver.model, var)
        };
        let mut sizes = self.roles.sizes.clone();
        if self.settings.sizes.is_strict() {
            sizes.extend(self.roles.stand_in_size(solver.system));
        }
        sizes.into_iter().filter(is_open).collect()
    }

    fn plan_least(&mut self, solver: &mut Solver, mut own: Vec<VarId>) {
        let first = self.settings.split as usize % own.len().max(1);
        own.rotate_left(first);
        for var in own {
            solver.pin_near(var, i128::MIN, Side::Above);
        }
    }

    /// Gives the sizes that are not counts the scale that counts have.
    fn plan_limits(&mut self, solver: &mut Solver, own: &[VarId]) {
        for &var in own.iter().filter(|&&var| self.roles.of(var) == Role::Limit) {
            let Interval { lo, hi } = solver.domains[var];
            let wanted = match self.settings.scale {
                Scale::UpTo(cap) => lo.max(1) - 1 + self.rng.between(1 + cap / 2, cap),
                Scale::UpperHalf => self.rng.between(hi - (hi - lo) / 2, hi),
                Scale::Anywhere | Scale::Top => self.rng.between(lo, hi),
            };
            solver.pin_near(var, wanted, Side::Above);
        }
    }

    /// In some inputs, makes one size far smaller than the others, or next to a power of two.
    fn plan_independently(&mut self, solver: &mut Solver, scope: ScopeId, own: &[VarId]) {
        // A large limit costs no bytes, and is what brings large values into a small input.
        if !self.rng.one_in(4) {
            self.plan_limits(solver, own);
        }
        let counts = Vec::from_iter(own.iter().copied().filter(|&it| solver.system.sizes[it]));
        if counts.is_empty() || !self.rng.one_in(3) {
            return;
        }
        let var = self.rng.pick(own);
        let most = self.greatest(solver, scope, var).max(1);
        if own.len() > 1 && !self.rng.one_in(4) {
            let few = self.rng.between(1, most.min(1 << 12).isqrt() + 1);
            solver.pin_near(var, few, Side::Above);
            for other in counts {
                self.pin_greatest(solver, scope, other);
            }
        } else if solver.system.sizes[var] {
            let near_power = (1 << most.ilog2()) + self.rng.between(-1, 1);
            solver.pin_near(var, near_power.min(most), Side::Above);
        }
    }

    /// Keeps `var` at `level`, or as little above it as lets the others be at their greatest.
    fn hold_down(&mut self, solver: &mut Solver, var: VarId, level: Level, own: &[VarId]) {
        let (Interval { lo, hi }, mark) = (solver.domains[var], solver.mark());
        for &other in own.iter().filter(|&&other| other != var) {
            self.pin_greatest(solver, ROOT, other);
        }
        let needed = solver.domains[var].lo;
        solver.undo(mark);
        let wanted = match level {
            Level::Half => hi / 2,
            Level::SquareRoot => hi.max(0).isqrt(),
            Level::Few => lo.saturating_add(self.rng.between(1, FEW)),
            Level::Exactly(value) => value,
        };
        at_most(solver, var, wanted.max(needed));
    }

    /// Makes the sizes so large that none can grow. `split` decides between those that compete.
    fn plan_greatest(&mut self, solver: &mut Solver, scope: ScopeId, own: &[VarId]) {
        let model = solver.model;
        if self.settings.scale != Scale::Top {
            self.plan_limits(solver, own);
        }
        let inner = self.open_sizes(solver, |it| it != scope && model.encloses(scope, it));
        if scope == ROOT {
            self.lower_room_if_exceeded(solver, &[own, &inner].concat());
        }
        for (at, &var) in own.iter().enumerate() {
            let beside = &own[at + 1..];
            if inner.is_empty() && beside.is_empty() {
                break;
            }
            let most = self.greatest(solver, scope, var);
            let least = self.greatest_after(solver, scope, var, &inner);
            if least < most {
                // One huge test comes first, and then very many small ones.
                let least = least.max(least_to_fill_sums(solver, var)).min(most);
                let [mean, any] = self.between(least, most);
                let wanted = self.by_split([least, most, mean, any]);
                solver.pin_near(var, wanted, Side::Above);
            } else {
                // A square comes first, and then a single row or column.
                let least = self.greatest_after(solver, scope, var, beside).min(most);
                let [mean, any] = self.between(least, most);
                let wanted = self.by_split([mean, most, least, any]);
                solver.try_restrict(var, Interval::at_least(wanted));
            }
        }
        for &var in own.iter().rev() {
            self.pin_greatest(solver, scope, var);
        }
    }

    /// The geometric mean, and a value of any order of size.
    fn between(&mut self, least: i128, most: i128) -> [i128; 2] {
        let mean = least
            .max(1)
            .saturating_mul(most.max(0))
            .isqrt()
            .clamp(least, most);
        [mean, self.rng.log_uniform(Interval::new(least, most))]
    }

    fn by_split(&self, options: [i128; 4]) -> i128 {
        options[self.settings.split as usize % options.len()]
    }

    /// An input that cannot be drawn at its true size need not be huge either.
    fn lower_room_if_exceeded(&mut self, solver: &mut Solver, sizes: &[VarId]) {
        let mark = solver.mark();
        for &var in sizes {
            solver.pin_near(var, i128::MAX, Side::Below);
        }
        let room = &mut self.scopes[ROOT].room;
        if weight(solver, ROOT).lo > *room {
            *room = SHARED_ROOM.min(*room);
        }
        solver.undo(mark);
    }

    /// The most that `var` can be in a row of `scope` that keeps within its room.
    fn greatest(&self, solver: &mut Solver, scope: ScopeId, var: VarId) -> i128 {
        let (Interval { mut lo, mut hi }, room) = (solver.domains[var], self.scopes[scope].room);
        let mut size = hi;
        while lo < hi {
            let fits = |solver: &mut Solver| weight(solver, scope).lo <= room;
            match solver.assuming(var, Interval::at_least(size), fits) {
                Some(true) => lo = size,
                _ => hi = size - 1,
            }
            size = hi - (hi - lo) / 2;
        }
        lo
    }

    fn pin_greatest(&self, solver: &mut Solver, scope: ScopeId, var: VarId) {
        let most = self.greatest(solver, scope, var);
        solver.pin_near(var, most, Side::Below);
    }

    /// The most that `var` can be once its rivals are at their greatest.
    fn greatest_after(
        &self,
        solver: &mut Solver,
        scope: ScopeId,
        var: VarId,
        rivals: &[VarId],
    ) -> i128 {
        let mark = solver.mark();
        // With no rows at all, the sizes in them would be no rivals.
        solver.try_restrict(var, Interval::at_least(1));
        for &rival in rivals {
            self.pin_greatest(solver, scope, rival);
        }
        let most = self.greatest(solver, scope, var);
        solver.undo(mark);
        most
    }
}

/// Lowers the upper bound of `var` to `wanted`, or as near as the constraints allow.
pub(super) fn at_most(solver: &mut Solver, var: VarId, wanted: i128) {
    solver.seek(var, wanted, Side::Above, &mut |solver, top| {
        solver.try_restrict(var, Interval::at_most(top))
    });
}

/// The least that `var` must be for each bounded sum to reach its bound.
fn least_to_fill_sums(solver: &mut Solver, var: VarId) -> i128 {
    let sums = solver.model.aggregates.iter().enumerate();
    let least = sums
        .filter(|(_, sum)| sum.fold == Op::Add)
        .filter_map(|(id, _)| {
            let slot = solver.system.total_slot(id);
            let full = Interval::at_least(solver.domains[slot].hi);
            solver.assuming(slot, full, |solver| solver.domains[var].lo)
        });
    least.max().unwrap_or(i128::MIN)
}
