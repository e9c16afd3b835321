//! The families: inputs of a well-known shape, such as a star or a palindrome, each aimed at a kind
//! of fault. The table in `strategies.rs` says which of these functions a family uses.
//!
//! A *run* is the rows of one array or one `repeat`. A family only makes a *plan* for a name, which
//! is the values meant for it in a run. The solver replaces those that do not fit, so a family
//! never has to know the other constraints.

pub mod adversaries;
pub mod extremes;
pub mod lattice;
pub mod links;
pub mod numbers;
pub mod points;
mod queries;

use super::context::{Column, ColumnPlan, Context};
use super::shapes::sequences::SequenceFamily;
use crate::language::model::{ROOT, ScopeId};
use crate::solve::Solver;

/// An array in a pattern has at most this many different values, like a string of small letters.
const SYMBOLS: i128 = 26;

/// Makes plans for the names of `scope` that have none yet, in the run that is starting.
pub(super) fn plan(cx: &mut Context, solver: &Solver, scope: ScopeId) {
    let (model, method) = (solver.model, cx.method);
    if !cx.follows_family(model.parent(scope)) {
        return;
    }
    if cx.template.is_some() {
        return plan_from_template(cx, solver, scope);
    }
    if let Some(plan_rows) = method.rows {
        plan_rows(cx, solver, scope);
    }
    if let Some(curve) = method.curve {
        points::plan(cx, solver, scope, curve);
    }
    if method.shapes_links() {
        links::plan(cx, solver, scope);
    }
    queries::plan(cx, solver, scope);
    if !method.is_family || (cx.runs[scope].length < 2 && !method.picks_numbers()) {
        return;
    }
    for &var in &model.scopes[scope].vars {
        if cx.is_unplanned(solver, var) && cx.roles.is_free_integer(model, var) {
            let column = cx.column(solver, var);
            let values = match (method.column, method.sequence) {
                (Some(plan_column), _) => plan_column(cx, column),
                (None, Some(family)) => sequence_of_numbers(cx, solver, column, family),
                (None, None) => None,
            };
            if let Some(values) = values {
                cx.adopt(solver, var, values);
            }
        }
    }
}

/// Plans an innermost run by enlarging that of the template, a small input that is being scaled up.
fn plan_from_template(cx: &mut Context, solver: &Solver, scope: ScopeId) {
    let info = &solver.model.scopes[scope];
    if scope == ROOT || !info.children.is_empty() {
        return;
    }
    links::plan_undeclared_edges(cx, solver, scope);
    for &var in &info.vars {
        if cx.is_unplanned(solver, var)
            && let Some(template) = &cx.template
            && let Some(values) = template.enlarged_column(solver, var, cx.runs[scope].length)
        {
            cx.adopt(solver, var, values);
        }
    }
}

/// An array in the pattern `family`, made of consecutive small numbers or else of random ones.
fn sequence_of_numbers(
    cx: &mut Context,
    solver: &Solver,
    column: Column,
    family: SequenceFamily,
) -> Option<Vec<i128>> {
    let Column { domain, length, .. } = column;
    let original = if family.copies() {
        earlier_array(cx, solver, column)
    } else {
        None
    };
    if column.is_distinct && original.is_none() {
        return None;
    }
    let count = domain.size().min(SYMBOLS);
    let first = domain.nearest(1).min(domain.hi - count + 1);
    let mut symbols = Vec::from_iter(first..first + count);
    if cx.variant % 2 == 1 {
        symbols.fill_with(|| cx.rng.within(domain));
    }
    Some(family.items(&symbols, length, original, 0, cx.variant, cx.rng))
}

/// The plan or the latest values of the nearest earlier array that has the same role.
fn earlier_array(cx: &Context, solver: &Solver, column: Column) -> Option<Vec<i128>> {
    let alike = (0..column.var).filter(|&other| cx.roles.of(other) == cx.roles.of(column.var));
    let mut arrays = alike.map(|other| match &cx.plans[other] {
        ColumnPlan::Preferred(values) | ColumnPlan::Swappable(values) => values.clone(),
        _ => {
            let drawn = &solver.input.columns[other];
            let latest = drawn.rows().saturating_sub(column.length)..drawn.rows();
            latest.filter_map(|row| drawn.get(row)).collect()
        }
    });
    arrays.rfind(|values| values.len() > 1)
}
