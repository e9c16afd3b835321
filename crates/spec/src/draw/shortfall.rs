//! Warns when an input drawn for `size = "min"` or `size = "max"` falls short of that extreme. A
//! *size* is a name that decides how large the input is, such as a count or a string's length.
//! `side` is the direction in which the sizes were to go: `Above` for `max`, and `Below` for `min`.

use super::goal::Sizes;
use super::schedule::Draw;
use crate::enumerate::Step;
use crate::language::data::Input;
use crate::language::error::SpecError;
use crate::language::eval::Cursor;
use crate::language::expr::{Expr, Op};
use crate::language::model::VarId;
use crate::roles::Role;
use crate::solve::interval::Interval;
use crate::solve::{Side, Solver};
use crate::spec::Spec;

/// A sum counts as used up within 1/`SUM_SLACK` of its bound, since its last term may not fit.
const SUM_SLACK: i128 = 10;
/// Roughly how many values may be enumerated to prove that no more extreme input exists.
const PROOF_VALUES: i128 = 20_000;

/// A warning if `input`, drawn for a rule that asks for `min` or `max`, has a size that the
/// constraints seem to let go further.
pub fn warning(spec: &Spec, sizes: Sizes, draw: &Draw, input: &Input) -> Option<SpecError> {
    let word = draw.size?;
    let side = match sizes {
        _ if draw.strategy.is_some_and(|it| it.method().sets_sizes) => return None,
        Sizes::Greatest => Side::Above,
        Sizes::Least => Side::Below,
        _ => return None,
    };
    for &var in &spec.roles.sizes {
        let mut others = spec.roles.outer_sizes(spec.model(), input);
        others.retain(|&(other, _)| other != var);
        if let Some((drawn, possible)) = gap(spec, input, var, &others, side)
            && !is_out_of_reach(spec, (var, drawn), &others, side)
        {
            let name = size_name(spec, var);
            let message = format!(
                "`size = \"{word}\"` drew {name} = {drawn}, though the bounds allow {possible}"
            );
            let help = "such an input may be too large or too rare to draw, or not exist; \
                state the true bounds, or write a generator program";
            let span = spec.model().vars[var].span.clone();
            return Some(spec.source.placed(SpecError::new(span, message).help(help)));
        }
    }
    None
}

/// A size and its value in the input.
type Reached = (VarId, i128);

fn size_name(spec: &Spec, var: VarId) -> String {
    let name = &spec.model().vars[var].name;
    match spec.roles.of(var) {
        Role::Text => format!("len({name})"),
        _ => name.clone(),
    }
}

/// The most extreme value of `var` in the input, and the most extreme that the solver allows while
/// the `others` are no less extreme than they were drawn. `None` unless the second goes further.
fn gap(
    spec: &Spec,
    input: &Input,
    var: VarId,
    others: &[Reached],
    side: Side,
) -> Option<(i128, i128)> {
    let onwards = |value| match side {
        Side::Above => Interval::at_least(value),
        Side::Below => Interval::at_most(value),
    };
    // Only a structure limits such a size, so it has no stated bound to fall short of.
    if side == Side::Above && !spec.system.initial[var].is_bounded() {
        return None;
    }
    let mut solver = Solver::new(&spec.system);
    for &(other, value) in others {
        solver.try_restrict(other, onwards(value));
    }
    let values = input.columns[var].numbers();
    let (drawn, extreme, back) = match side {
        Side::Above if shares_a_full_sum(spec, input, var) => return None,
        Side::Above => (values.max()?, i128::MAX, Side::Below),
        Side::Below => (values.min()?, i128::MIN, Side::Above),
    };
    solver.pin_near(var, extreme, back);
    let possible = solver.domains[var].value()?;
    (possible != drawn && onwards(drawn).contains(possible)).then_some((drawn, possible))
}

/// Whether `var` is a term of a sum that has reached its bound, or counts that sum's terms.
fn shares_a_full_sum(spec: &Spec, input: &Input, var: VarId) -> bool {
    let model = spec.model();
    model.aggregates.iter().enumerate().any(|(id, sum)| {
        let scopes = (1..model.scopes.len()).filter(|&it| model.encloses(it, sum.scope));
        let mut parts = scopes.map(|it| &model.scopes[it].count).chain([&sum.term]);
        let bound = spec.system.initial[spec.system.total_slot(id)].hi;
        let mut cursor = Cursor::new(model);
        let is_full = |row| {
            cursor.go(input, sum.group, row);
            let total = cursor.eval(input, &Expr::Aggregate(id));
            total.is_ok_and(|total| total >= bound - bound / SUM_SLACK)
        };
        sum.fold == Op::Add
            && parts.any(|part| model.vars_in(part).contains(&var))
            && (0..input.rows(sum.group)).any(is_full)
    })
}

/// Whether a short enumeration proves that no valid input has `var` beyond `drawn`, with the
/// `others` no less extreme than they were drawn.
fn is_out_of_reach(spec: &Spec, (var, drawn): Reached, others: &[Reached], side: Side) -> bool {
    let sign = if side == Side::Above { ">" } else { "<" };
    let mut constraints = String::new();
    for &(other, value) in others {
        constraints += &format!("{} {sign}= {value}\n", size_name(spec, other));
    }
    constraints += &format!("{} {sign} {drawn}", size_name(spec, var));
    let Ok(beyond) = spec.narrowed(&constraints) else {
        return true;
    };
    let mut enumeration = beyond.enumerate();
    let values_per_step = beyond.system.initial[var].lo.clamp(1, PROOF_VALUES);
    let mut steps = (0..PROOF_VALUES / values_per_step).map(|_| enumeration.step());
    let outcome = steps.find(|step| !matches!(step, Ok(Step::Nothing)));
    matches!(outcome, Some(Ok(Step::Finished)))
}
