//! Chooses one number of a random input, or which form a `case` line takes. The solver refuses any
//! value that breaks a constraint.
//!
//! A *run* is the rows (repetitions) of one array or repeat. A variable may have a *plan*, which
//! proposes its value in each row of the run. Otherwise it is sampled by its *style*, a
//! distribution.

use super::context::{ColumnPlan, Context, SIZE_ATTEMPTS, STRATEGY_ATTEMPTS};
use super::sampler::{Distribution, jittered};
use crate::language::expr::Expr;
use crate::language::model::{Model, ROOT, ScopeId, VarId};
use crate::solve::interval::Interval;
use crate::solve::{Refusal, Side, Solver, Stuck};

/// How many random values are tried for a number, before the solver searches near the last one.
const VALUE_ATTEMPTS: usize = 5;
/// How many values of `a` are tried for `x`, under a constraint such as `x in values(a)`.
const MEMBER_ATTEMPTS: usize = 12;
/// How often a planned value that does not fit changes places with a later one.
const SWAP_ATTEMPTS: usize = 20;
/// How many planned values are looked at for one that fits. Looking at all would be quadratic.
const SWAP_DISTANCE: usize = 256;
/// Distinct values are taken from a shuffled list once they fill 1/`DENSE` of their range.
pub const DENSE: i128 = 4;

pub struct ValueDrawer {
    /// For each `distinct` variable that is running out of values, a shuffled list of untried ones.
    leftovers: Vec<Vec<i128>>,
    /// For each lookup such as `x in values(a)`, the entry of `a` that the current row copies.
    copied: Vec<Option<usize>>,
}

impl ValueDrawer {
    pub fn new(model: &Model) -> Self {
        ValueDrawer {
            leftovers: vec![Vec::new(); model.vars.len()],
            copied: vec![None; model.lookups.len()],
        }
    }

    pub fn draw_number(
        &mut self,
        cx: &mut Context,
        solver: &mut Solver,
        var: VarId,
    ) -> Result<(), Stuck> {
        let domain = solver.bounded(var)?;
        let (scope, decimals) = (solver.model.vars[var].scope, solver.model.decimals(var));
        if let Some(template) = &cx.template
            && cx.follows_family(scope)
            && let Some(value) = template.head_value(solver, var)
            && solver.try_near(var, value, Side::Below)
        {
            return Ok(());
        }
        let window = window(cx, solver, scope, domain);
        if follow_plan(cx, solver, var, window)? {
            return Ok(());
        }
        // A row that keeps failing gives up its style, unless that has just been chosen anew.
        let failures = cx.runs[scope].attempt;
        let has_new_style = scope == ROOT && (STRATEGY_ATTEMPTS..SIZE_ATTEMPTS).contains(&failures);
        let mut value = domain.lo;
        for attempt in 0..VALUE_ATTEMPTS {
            let mut style = cx.styles[var];
            if failures >= 2 && !has_new_style {
                style.distribution = Distribution::Any;
            }
            value = cx.sampler.value(&style, window, decimals, cx.rng);
            match solver.try_number(var, value) {
                Ok(()) => return Ok(()),
                Err(Refusal::Repeat) if attempt > 1 && self.take_leftover(cx, solver, var) => {
                    return Ok(());
                }
                Err(Refusal::Repeat) if attempt > 0 => cx.styles[var].widen(),
                Err(Refusal::Repeat) => {}
                Err(Refusal::Conflict) => break,
            }
        }
        // Where few values fit, as with the divisors of a number, a bound is often one.
        let found = solver.try_near(var, value, cx.rng.pick(&[Side::Above, Side::Below]))
            || solver.try_number(var, domain.lo).is_ok()
            || solver.try_number(var, domain.hi).is_ok();
        found.then_some(()).ok_or(Stuck::DeadEnd)
    }

    /// Tries all values in random order, if `var` is `distinct` and has used much of its range.
    fn take_leftover(&mut self, cx: &mut Context, solver: &mut Solver, var: VarId) -> bool {
        let (system, domain) = (solver.system, solver.domains[var]);
        let mut keys = system.completes[var].iter();
        let is_a_key = keys.any(|&key| system.unique[key].parts.len() == 1);
        if !is_a_key || domain.size() > DENSE * solver.input.columns[var].rows() as i128 {
            return false;
        }
        // The list may stem from an earlier run, so a fresh one gets a turn too.
        let leftovers = &mut self.leftovers[var];
        (0..2).any(|_| {
            if leftovers.is_empty() {
                *leftovers = cx.rng.shuffled(domain.lo..=domain.hi);
            }
            std::iter::from_fn(|| leftovers.pop())
                .any(|value| solver.try_number(var, value).is_ok())
        })
    }

    /// For `x` in a lookup such as `x in values(a)`, copies a value of `a`, and says whether it
    /// did. It always tries if the lookup must succeed, and half the time if it need not.
    pub fn copy_member(&mut self, cx: &mut Context, solver: &mut Solver, var: VarId) -> bool {
        solver.lookups_for(var).any(|id| {
            let entries = solver.members(id).unwrap_or_default();
            let is_chosen = |part: &Expr| {
                matches!(part, Expr::Var(_)) && solver.cursor.eval(&solver.input, part).is_ok()
            };
            if solver.model.lookups[id].needle.iter().any(is_chosen) {
                // The rest of a tuple follows its first member.
                let entry = self.copied[id].filter(|entry| entries.contains(entry));
                return entry.is_some_and(|entry| solver.try_member(id, entry, var));
            }
            self.copied[id] = None;
            let is_found = solver.domains[solver.system.lookup_slot(id)];
            let is_planned = matches!(cx.plans[var], ColumnPlan::Swappable(_));
            if entries.is_empty()
                || is_found.hi == 0
                || is_found.lo == 0 && (is_planned || cx.rng.coin())
            {
                return false;
            }
            self.copied[id] = (0..MEMBER_ATTEMPTS).find_map(|attempt| {
                // The latest value makes chains, and the first one makes a hub.
                let entry = match cx.styles[var].distribution {
                    Distribution::High if attempt == 0 => entries.end - 1,
                    Distribution::Low if attempt == 0 => entries.start,
                    _ => entries.start + cx.rng.below(entries.len()),
                };
                solver.try_member(id, entry, var).then_some(entry)
            });
            self.copied[id].is_some()
        })
    }
}

pub fn draw_form(cx: &mut Context, solver: &mut Solver, case: usize) -> Result<(), Stuck> {
    let model = solver.model;
    let (tag, forms) = (model.cases[case].tag, model.cases[case].forms.len());
    let run = cx.runs[model.vars[tag].scope];
    let followed = cx.template.as_ref().and_then(|it| it.form(model, case));
    let first = match (followed, &cx.plans[tag]) {
        _ if run.attempt > 0 => cx.rng.below(forms),
        (Some(form), _) => form,
        (None, ColumnPlan::Preferred(values)) => values[run.position] as usize,
        (None, _) => cx.sampler.alternative(&cx.styles[tag], forms, cx.rng),
    };
    let chosen = (0..forms).any(|step| solver.try_form(case, (first + step) % forms).is_ok());
    chosen.then_some(()).ok_or(Stuck::DeadEnd)
}

/// The part of `domain` to sample from. Where each row must exceed the one before, free choices
/// soon reach the end of the range. So after a failure, each value takes only its share of what is
/// left, from one end or the other.
fn window(cx: &Context, solver: &Solver, scope: ScopeId, domain: Interval) -> Interval {
    if scope == ROOT || solver.system.scopes[scope].positional.is_empty() {
        return domain;
    }
    let run = &cx.runs[scope];
    let values_left = (run.length - run.position + 1) * solver.model.scopes[scope].vars.len();
    let part = domain.size() / values_left.max(1) as i128;
    match run.outer_failures % 3 {
        0 => domain,
        1 => Interval::new(domain.lo, domain.lo + part),
        _ => Interval::new(domain.hi - part, domain.hi),
    }
}

/// Tries to give `var` its planned value. `false` if it has no plan, or the value does not fit.
fn follow_plan(
    cx: &mut Context,
    solver: &mut Solver,
    var: VarId,
    domain: Interval,
) -> Result<bool, Stuck> {
    let run = cx.runs[solver.model.vars[var].scope];
    let at = run.position;
    match &mut cx.plans[var] {
        ColumnPlan::Required(values) if solver.try_number(var, values[at]).is_ok() => Ok(true),
        ColumnPlan::Required(_) => Err(Stuck::DeadEnd),
        ColumnPlan::Preferred(values) if solver.system.is_sorted(var) => {
            Ok(run.attempt < 2 && solver.try_near(var, values[at], Side::Above))
        }
        ColumnPlan::Preferred(values) if run.attempt == 0 && domain.contains(values[at]) => {
            let value = jittered(values[at], cx.styles[var].spread, domain, cx.rng);
            Ok(solver.try_number(var, value).is_ok())
        }
        ColumnPlan::Preferred(_) | ColumnPlan::None => Ok(false),
        ColumnPlan::Swappable(values) => {
            for step in 0..SWAP_ATTEMPTS {
                if step + run.attempt > 0 {
                    let start = at + cx.rng.below(values.len() - at);
                    let mut later = (start..values.len()).chain(at..start).take(SWAP_DISTANCE);
                    let Some(fitting) = later.find(|&other| domain.contains(values[other])) else {
                        break;
                    };
                    values.swap(at, fitting);
                }
                if solver.try_number(var, values[at]).is_ok() {
                    return Ok(true);
                }
            }
            Ok(false)
        }
    }
}
