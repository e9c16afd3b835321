//! Plans the values of a whole run ahead, where they depend on one another.

use super::sampler::Arrangement;
use super::{ColumnPlan, Drawer};
use crate::language::expr::Expr;
use crate::language::model::{KeyPart, ScopeId, VarId};
use crate::solve::interval::Interval;
use crate::solve::{Solver, Stuck};
use crate::structures::{self, RunPlan};

/// Distinct values are taken from a shuffled list once they fill this part of their range.
const DENSE: i128 = 4;

/// The keys of a `distinct` tuple that nearly fills its range, in the order to try them.
#[derive(Default)]
pub struct Cells {
    pub vars: Vec<(VarId, Interval)>,
    pub unused: Vec<usize>,
}

impl Drawer {
    /// Plans each name that needs it. Says whether the plans are sure to be valid as they are.
    pub(super) fn plan_run(
        &mut self,
        solver: &mut Solver,
        scope: ScopeId,
        length: usize,
    ) -> Result<bool, Stuck> {
        let model = solver.model;
        let mut valid = solver.system.scopes[scope].plain;
        let mut has_structure = false;
        for structure in structures::of(model) {
            if let Some(plan) = structure.plan_run(self, solver, scope, length)? {
                has_structure = true;
                valid &= plan == RunPlan::Valid;
            }
        }
        if !has_structure {
            self.plan_cells(solver, scope, length);
        }
        self.plan_family(solver, scope, length);
        for &var in &model.scopes[scope].vars {
            let domain = solver.domains[var];
            let is_value =
                !solver.system.sizes[var] && !model.is_text(var) && model.vars[var].guard.is_none();
            if is_value && domain.is_bounded() && matches!(self.plans[var], ColumnPlan::None) {
                self.plans[var] = self.plan_column(solver, var, length);
                valid &= !solver.system.is_distinct(var) || domain.size() >= length as i128;
            }
        }
        Ok(valid)
    }

    fn plan_column(&mut self, solver: &Solver, var: VarId, length: usize) -> ColumnPlan {
        let mut structures = structures::of(solver.model);
        match structures.find_map(|it| it.plan_column(self, solver, var, length)) {
            Some(plan) => plan,
            None if self.styles[var].order == Arrangement::Free => ColumnPlan::None,
            None => ColumnPlan::Preferred(self.column(solver, var, solver.domains[var], length)),
        }
    }

    /// Values from `domain`, in the style of `var`.
    pub fn column(
        &mut self,
        solver: &Solver,
        var: VarId,
        domain: Interval,
        length: usize,
    ) -> Vec<i128> {
        let (style, decimals) = (self.styles[var], solver.model.decimals(var));
        let mut values: Vec<i128> = (0..length)
            .map(|_| self.sampler.value(&style, domain, decimals, &mut self.rng))
            .collect();
        style.arrange(&mut values, &mut self.rng);
        values
    }

    fn plan_cells(&mut self, solver: &Solver, scope: ScopeId, length: usize) {
        let model = solver.model;
        let own = |part: &KeyPart| match *part {
            KeyPart::Number(Expr::Var(var))
                if model.vars[var].scope == scope && model.vars[var].guard.is_none() =>
            {
                Some((var, solver.domains[var]))
            }
            _ => None,
        };
        let keys = solver.system.unique.iter();
        let tuples = keys.filter(|key| key.scope == scope && key.parts.len() > 1);
        for vars in tuples.filter_map(|key| key.parts.iter().map(own).collect::<Option<Vec<_>>>()) {
            let cells = vars.iter().fold(1i128, |cells, (_, domain)| {
                cells.saturating_mul(domain.size())
            });
            if cells <= DENSE * length as i128 {
                let mut unused: Vec<usize> = (0..cells as usize).collect();
                self.rng.shuffle(&mut unused);
                vars.iter()
                    .for_each(|&(var, _)| self.plans[var] = ColumnPlan::Required(vec![0; length]));
                self.scopes[scope].cells = Cells { vars, unused };
                return;
            }
        }
    }

    /// Plans the next unused cell for the row at `position`.
    pub(super) fn take_cell(&mut self, scope: ScopeId, position: usize) {
        let cells = &mut self.scopes[scope].cells;
        let Some(cell) = cells.unused.pop() else {
            return;
        };
        let mut cell = cell as i128;
        for &(var, domain) in &cells.vars {
            if let ColumnPlan::Required(values) = &mut self.plans[var] {
                values[position] = domain.lo + cell % domain.size();
            }
            cell /= domain.size();
        }
    }

    /// Goes through the values of a distinct name that has used up much of its range.
    pub(super) fn take_leftover(&mut self, solver: &mut Solver, var: VarId) -> bool {
        let domain = solver.domains[var];
        let alone = solver.system.completes[var]
            .iter()
            .any(|&key| solver.system.unique[key].parts.len() == 1);
        if !alone || domain.size() > DENSE * solver.input.columns[var].rows() as i128 {
            return false;
        }
        let leftovers = &mut self.leftovers[var];
        (0..2).any(|_| {
            if leftovers.is_empty() {
                leftovers.extend(domain.lo..=domain.hi);
                self.rng.shuffle(leftovers);
            }
            std::iter::from_fn(|| leftovers.pop())
                .any(|value| solver.try_number(var, value).is_ok())
        })
    }

    /// Stores a run whose rows need no checks.
    pub(super) fn fill_columns(
        &mut self,
        solver: &mut Solver,
        scope: ScopeId,
        length: usize,
    ) -> Result<(), Stuck> {
        for &var in &solver.model.scopes[scope].vars {
            let (domain, decimals) = (solver.bounded(var)?, solver.model.decimals(var));
            let column = &mut solver.input.columns[var];
            match std::mem::replace(&mut self.plans[var], ColumnPlan::None) {
                ColumnPlan::Preferred(values)
                | ColumnPlan::Swappable(values)
                | ColumnPlan::Required(values) => {
                    values.into_iter().for_each(|value| column.push(value));
                }
                ColumnPlan::None => (0..length).for_each(|_| {
                    column.push(self.sampler.value(
                        &self.styles[var],
                        domain,
                        decimals,
                        &mut self.rng,
                    ))
                }),
            }
        }
        Ok(())
    }
}
