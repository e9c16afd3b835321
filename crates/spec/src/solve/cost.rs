//! Refuses an input description whose largest inputs would take too long to validate.
//!
//! It sets the sizes to their greatest values, and estimates the steps of each constraint that
//! loops. So the author hears of a quadratic check when the description is loaded. A *scope* is the
//! whole file, a repeat or an array, and a constraint is checked in each of its *rows*
//! (repetitions).

use super::{Side, Solver};
use crate::language::error::{Span, SpecError};
use crate::language::eval::{LETTERS_A_STEP, MAX_STEPS};
use crate::language::expr::{Expr, ScopeId, VarId};
use crate::language::model::ROOT;

pub fn check(solver: &mut Solver) -> Result<(), SpecError> {
    let model = solver.model;
    let system = solver.system;
    let has_loop = |part: &Expr| match part {
        // A substring `s[a..b]`. The last two positions are `a` and `b`, equal for one letter.
        Expr::Part(_, at) => at[at.len() - 2] != at[at.len() - 1],
        Expr::Aggregate(id) => model.aggregates[*id].term.has_quantifier(),
        _ => matches!(part, Expr::Quantified(_)),
    };
    for rule in model.rules.iter().filter(|it| it.test.contains(has_loop)) {
        let steps = worst_case_steps(solver, &rule.test, rule.scope, |it| steps(it, &rule.test));
        within_limit(steps, &rule.span)?;
    }
    for (scope, span) in &system.implied.pairwise {
        let count = &model.scopes[*scope].count;
        let steps = worst_case_steps(solver, count, *scope, |it| least(it, count));
        within_limit(steps, span)?;
    }
    Ok(())
}

fn within_limit(steps: i128, span: &Span) -> Result<(), SpecError> {
    if steps <= MAX_STEPS {
        return Ok(());
    }
    let message = format!(
        "checking this takes {:.0e} steps on the largest input, and the limit is {:.0e}",
        steps as f64, MAX_STEPS as f64
    );
    Err(SpecError::new(span.clone(), message).help(
        "lower the bounds, use `distinct`, `sorted`, `prev` or a structure, or check it in a validator program",
    ))
}

/// The most steps that checking `expr` in all rows of `scope` can take. `each` gives the steps of
/// one row. Sizes can compete, as `t` and `n` do under `sum n <= 10^5`, so they are maximised once
/// in each order.
fn worst_case_steps(
    solver: &mut Solver,
    expr: &Expr,
    scope: ScopeId,
    each: impl Fn(&mut Solver) -> i128,
) -> i128 {
    let model = solver.model;
    // A range is widest when the variables in its lower end are least.
    let mut starts: Vec<VarId> = Vec::new();
    expr.walk(&mut |part| match part {
        Expr::Quantified(it) => starts.extend(model.vars_in(&it.low)),
        Expr::Part(_, at) => starts.extend(model.vars_in(&at[at.len() - 2])),
        _ => {}
    });
    let used = model.vars_in(expr);
    let mut vars = Vec::from_iter(
        (0..model.vars.len()).filter(|var| used.contains(var) || solver.system.sizes[*var]),
    );
    let mut worst = i128::MIN;
    for _ in 0..2 {
        let mark = solver.mark();
        vars.reverse();
        for &var in &vars {
            let domain = solver.domains[var];
            if domain.is_bounded() && starts.contains(&var) && !solver.system.sizes[var] {
                solver.pin_near(var, domain.lo, Side::Above);
            } else if domain.is_bounded() {
                solver.pin_near(var, domain.hi, Side::Below);
            }
        }
        let total = rows(solver, scope, ROOT).saturating_mul(each(solver));
        solver.undo(mark);
        worst = worst.max(total);
    }
    worst
}

/// How many rows of `scope` lie under one row of `outer`, at least.
fn rows(solver: &mut Solver, scope: ScopeId, outer: ScopeId) -> i128 {
    if scope == outer {
        return 1;
    }
    let length = solver.length(scope).lo;
    length.saturating_mul(rows(solver, solver.model.parent(scope), outer))
}

fn least(solver: &mut Solver, expr: &Expr) -> i128 {
    solver.range(expr).lo.max(0)
}

/// The steps of the costliest part of `expr`, with each loop variable in the middle of its range.
fn steps(solver: &mut Solver, expr: &Expr) -> i128 {
    let mut most = 1;
    expr.walk(&mut |part| {
        let cost = match part {
            Expr::Quantified(it) => {
                let width = solver.range(&it.high).minus(solver.range(&it.low));
                let values = width.lo.max(0);
                let middle = solver.range(&it.low).lo.saturating_add(values / 2);
                solver.cursor.bound[it.id] = Some(middle);
                let each = steps(solver, &it.body);
                solver.cursor.bound[it.id] = None;
                values.saturating_mul(each)
            }
            Expr::Part(_, at) => {
                let [first, last] = [2, 1].map(|back| solver.range(&at[at.len() - back]));
                last.minus(first).lo / LETTERS_A_STEP
            }
            Expr::Aggregate(id) => {
                let total = &solver.model.aggregates[*id];
                let is_cached = !total.term.has_free_variable() && !total.term.has_quantifier();
                if is_cached {
                    1
                } else {
                    rows(solver, total.scope, total.group)
                        .saturating_mul(steps(solver, &total.term))
                }
            }
            _ => 1,
        };
        most = most.max(cost);
    });
    most
}
