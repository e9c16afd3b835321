//! Chooses the values of a whole *run* (the rows of one array or repeat) before its rows are drawn.
//!
//! A name's *plan* is the list of values meant for it. Structures such as `tree` plan first, since
//! they must hold. Next comes the *family*, a special kind of input such as primes. A name that is
//! left gets a plan only if it must be distinct or in some order.

use super::context::{Column, ColumnPlan, Context};
use super::families;
use super::sampler::Arrangement;
use super::values::DENSE;
use crate::language::expr::{Expr, Op};
use crate::language::model::{KeyPart, ScopeId, VarId};
use crate::solve::interval::Interval;
use crate::solve::{Solver, Stuck};
use crate::structures::{self, RunPlan};

/// Plans the run that is starting in `scope`, and sets up `cells` for it. Returns whether the plans
/// are sure to be valid, so that `fill` may store them unchecked.
pub fn plan(
    cx: &mut Context,
    solver: &mut Solver,
    scope: ScopeId,
    cells: &mut Cells,
) -> Result<bool, Stuck> {
    let (model, system) = (solver.model, solver.system);
    let mut is_valid = system.scopes[scope].plain;
    for case in &model.cases {
        if model.vars[case.tag].scope == scope {
            plan_forms(cx, case.tag, case.forms.len(), cx.runs[scope].length);
            is_valid = false;
        }
    }
    let mut has_structure = false;
    for structure in structures::of(model) {
        if let Some(plan) = structure.plan_run(cx, solver, scope)? {
            has_structure = true;
            is_valid &= plan == RunPlan::Valid;
        }
    }
    *cells = Cells::default();
    if !has_structure {
        cells.plan(cx, solver, scope);
    }
    plan_common_factors(cx, solver, scope);
    let planned_total = plan_different_values(cx, solver, scope);
    is_valid &= system.scopes[scope]
        .totals
        .iter()
        .eq(planned_total.iter().map(|it| &it.0));
    families::plan(cx, solver, scope);
    for &var in &model.scopes[scope].vars {
        let is_number = !system.sizes[var] && !model.is_text(var);
        if !is_number || model.vars[var].guard.is_some() || !cx.is_unplanned(solver, var) {
            continue;
        }
        let column = cx.column(solver, var);
        if let Some(plan) = structures::of(model).find_map(|it| it.plan_column(cx, system, column))
        {
            cx.plans[var] = plan;
        } else if cx.styles[var].order != Arrangement::Free {
            cx.plans[var] = ColumnPlan::Preferred(cx.sample(column));
        }
        is_valid &= !column.is_distinct || column.domain.size() >= column.length as i128;
    }
    if let Some((id, total)) = planned_total.filter(|_| is_valid) {
        solver.set_total_of_run(id, total);
    }
    Ok(is_valid)
}

/// Writes a run that needs no checks straight into the input, which is far quicker than the solver.
pub fn fill(cx: &mut Context, solver: &mut Solver, scope: ScopeId) -> Result<(), Stuck> {
    for &var in &solver.model.scopes[scope].vars {
        let (domain, decimals) = (solver.bounded(var)?, solver.model.decimals(var));
        let column = &mut solver.input.columns[var];
        match std::mem::take(&mut cx.plans[var]) {
            ColumnPlan::Preferred(values)
            | ColumnPlan::Swappable(values)
            | ColumnPlan::Required(values) => values.into_iter().for_each(|it| column.push(it)),
            ColumnPlan::None => {
                for _ in 0..cx.runs[scope].length {
                    column.push(cx.sampler.value(&cx.styles[var], domain, decimals, cx.rng));
                }
            }
        }
    }
    Ok(())
}

/// Plans which form each `case` line takes, sometimes with one form far more common than the rest.
/// Arranging the tags can put all updates before all queries, say, or make the two take turns.
fn plan_forms(cx: &mut Context, tag: VarId, forms: usize, length: usize) {
    let common = cx.rng.below(forms);
    let is_one_sided = cx.variant > 0 && cx.rng.one_in(3);
    let form = |_| {
        let is_common = is_one_sided && !cx.rng.one_in(16);
        (if is_common {
            common
        } else {
            cx.rng.below(forms)
        }) as i128
    };
    let mut values = Vec::from_iter((0..length).map(form));
    cx.styles[tag].arrange(&mut values, cx.rng);
    cx.plans[tag] = ColumnPlan::Preferred(values);
}

/// Meets `gcd(a) > 1` with the multiples of one number, since chance never would.
fn plan_common_factors(cx: &mut Context, solver: &Solver, scope: ScopeId) {
    for (id, total) in solver.model.aggregates.iter().enumerate() {
        let (Op::Gcd, &Expr::Var(var)) = (total.fold, &total.term) else {
            continue;
        };
        let allowed = solver.domains[solver.system.total_slot(id)];
        if total.scope != scope || allowed.lo < 2 || !cx.is_unplanned(solver, var) {
            continue;
        }
        let column = cx.column(solver, var);
        let needed = if column.is_distinct { column.length } else { 1 };
        let largest = allowed.nearest(column.domain.size() / needed as i128);
        let factor = cx.rng.log_uniform(Interval::new(allowed.lo, largest));
        let least = (column.domain.lo + factor - 1).div_euclid(factor);
        let domain = Interval::new(least, column.domain.hi.div_euclid(factor).max(least));
        let quotients = if column.is_distinct {
            let ascending = cx.sample_distinct(Column { domain, ..column });
            cx.rng.shuffled(ascending)
        } else {
            cx.sample(Column { domain, ..column })
        };
        cx.adopt(solver, var, quotients.iter().map(|it| it * factor));
    }
}

/// Meets `count(distinct a) = k` with `k` values and repeats of them. By chance, the last new
/// values would take about `k` tries each. Returns the aggregate and `k`, if it made such a plan.
fn plan_different_values(
    cx: &mut Context,
    solver: &Solver,
    scope: ScopeId,
) -> Option<(usize, i128)> {
    let (model, system) = (solver.model, solver.system);
    let (id, var) = system.scopes[scope].totals.iter().find_map(|&id| {
        let total = &model.aggregates[id];
        let var = model.different_values_in(total)?;
        (total.scope == scope && total.group == model.parent(scope)).then_some((id, var))
    })?;
    let column = cx.column(solver, var);
    let count = solver.domains[system.total_slot(id)].value()?;
    let is_free = !model.is_text(var) && !system.is_sorted(var) && !column.is_distinct;
    if !is_free
        || !cx.is_unplanned(solver, var)
        || !(1..=column.domain.size().min(column.length as i128)).contains(&count)
    {
        return None;
    }
    let length = count as usize;
    let mut values = cx.sample_distinct(Column { length, ..column });
    let repeats = Vec::from_iter((length..column.length).map(|_| cx.rng.pick(&values)));
    values.extend(repeats);
    cx.plans[var] = ColumnPlan::Swappable(cx.rng.shuffled(values));
    Some((id, count))
}

/// All possible values (*cells*) of a `distinct` tuple that nearly fills its range, shuffled. Rows
/// take them in turn, since a tuple drawn at random would mostly be taken already.
#[derive(Clone, Default)]
pub struct Cells {
    vars: Vec<(VarId, Interval)>,
    /// Each cell is a mixed-radix number, with one digit for each of `vars`.
    unused: Vec<usize>,
}

impl Cells {
    fn plan(&mut self, cx: &mut Context, solver: &Solver, scope: ScopeId) {
        let (model, length) = (solver.model, cx.runs[scope].length);
        let own_name = |part: &KeyPart| match *part {
            KeyPart::Number(Expr::Var(var))
                if model.vars[var].scope == scope && model.vars[var].guard.is_none() =>
            {
                Some((var, solver.domains[var]))
            }
            _ => None,
        };
        let keys = solver.system.unique.iter();
        for key in keys.filter(|key| key.scope == scope && key.parts.len() > 1) {
            // An unordered pair has a cell for each order. The solver refuses the later of the two.
            let (parts, cells_a_key) = match key.unordered_names() {
                Some(names) => (names.map(|var| KeyPart::Number(Expr::Var(var))).to_vec(), 2),
                None => (key.parts.clone(), 1),
            };
            let Some(vars) = parts.iter().map(own_name).collect::<Option<Vec<_>>>() else {
                continue;
            };
            let sizes = vars.iter().map(|(_, domain)| domain.size());
            let cells = sizes.fold(1, i128::saturating_mul);
            if cells <= DENSE * cells_a_key * length as i128 {
                for &(var, _) in &vars {
                    cx.plans[var] = ColumnPlan::Required(vec![0; length]);
                }
                let unused = cx.rng.shuffled(0..cells as usize);
                *self = Cells { vars, unused };
                return;
            }
        }
    }

    pub fn has_unused(&self) -> bool {
        !self.unused.is_empty()
    }

    /// Plans the next unused cell for the row at `position`.
    pub fn plan_next(&mut self, plans: &mut [ColumnPlan], position: usize) {
        let Some(mut digits) = self.unused.pop().map(|cell| cell as i128) else {
            return;
        };
        for &(var, domain) in &self.vars {
            if let ColumnPlan::Required(values) = &mut plans[var] {
                values[position] = domain.lo + digits % domain.size();
            }
            digits /= domain.size();
        }
    }
}
