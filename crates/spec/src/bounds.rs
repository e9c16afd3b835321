//! The bounds that a description sets, whether an input reaches them, and inputs that do.

use std::ops::Range;

use super::draw::{self, DrawSettings, Scale, Strategy};
use super::language::data::Input;
use super::language::eval::Cursor;
use super::language::expr::{Cmp, Expr};
use super::language::model::{Model, Origin, ROOT, RowRule, ScopeId};
use super::language::number::spell;
use super::rng::Rng;
use super::solve::interval::Interval;
use super::solve::system::System;
use super::solve::{ImpossibleRows, Side, Solver};

/// An extreme that the constraints allow.
#[derive(Clone, Debug, PartialEq)]
pub struct Bound {
    /// What is bounded: `n`, `len(s)` or `sum n`.
    pub name: String,
    /// What holds when it is reached: `n = 200`, or `l = r`.
    pub text: String,
    /// The constraint that sets it, in the description.
    pub span: Range<usize>,
    test: Expr,
    scope: ScopeId,
}

/// The name and the decimals of something that can have a bound.
fn subject(model: &Model, expr: &Expr) -> Option<(String, u32)> {
    match *expr {
        Expr::Var(var) if model.is_text(var) => Some((format!("len({})", model.vars[var].name), 0)),
        Expr::Var(var) => Some((model.vars[var].name.clone(), model.decimals(var))),
        Expr::Aggregate(id) => Some((
            model.text(&model.aggregates[id].span).to_owned(),
            model.aggregates[id].decimals,
        )),
        _ => None,
    }
}

/// The limits that comparisons set to each name and sum, and the ends of each name's range.
/// Those that propagation shows to be out of reach are left out.
pub fn bounds(system: &System) -> Vec<Bound> {
    let model = &system.model;
    let mut bounds: Vec<Bound> = Vec::new();
    let mut add = |(name, _): (String, u32), value: String, test: Expr, span: &Range<usize>| {
        let text = format!("{name} = {value}");
        if bounds.iter().all(|bound| bound.text != text) {
            bounds.push(Bound {
                name,
                text,
                span: span.clone(),
                scope: model.scope_of(&test),
                test,
            });
        }
    };
    let totals = (0..model.aggregates.len()).map(|id| (Expr::Aggregate(id), system.total_slot(id)));
    for (expr, slot) in (0..model.vars.len())
        .map(|var| (Expr::Var(var), var))
        .chain(totals)
    {
        let (Some(named), domain) = (subject(model, &expr), system.initial[slot]) else {
            continue;
        };
        // Each end, with the side of it on which the other values lie.
        for (inward, end) in [(Side::Above, domain.lo), (Side::Below, domain.hi)]
            .into_iter()
            .filter(|_| domain.value().is_none())
        {
            let Some(span) = limiting_rule(system, &expr, inward, end) else {
                continue;
            };
            if let Some(end) = attainable(system, slot, end, inward) {
                add(
                    named.clone(),
                    spell(end, named.1, 0),
                    Expr::compare(expr.clone(), Cmp::Eq, Expr::Const(end)),
                    span,
                );
            }
        }
    }
    for rule in model
        .rules
        .iter()
        .filter(|rule| rule.origin == Origin::Written)
    {
        let Expr::Compare(cmp @ (Cmp::Lt | Cmp::Le | Cmp::Ge | Cmp::Gt), a, b) = &rule.test else {
            continue;
        };
        let (Some(left), Some(right)) = (subject(model, a), subject(model, b)) else {
            continue;
        };
        let gap = i128::from(*cmp == Cmp::Gt) - i128::from(*cmp == Cmp::Lt);
        let offset = match gap {
            0 => String::new(),
            1 => format!(" + {}", spell(1, left.1, 0)),
            _ => format!(" - {}", spell(1, left.1, 0)),
        };
        add(
            left,
            right.0 + &offset,
            Expr::compare((**a).clone(), Cmp::Eq, (**b).clone().plus(gap)),
            &rule.span,
        );
    }
    bounds.retain(|bound| bound.scope != ROOT || reached_once(system, bound).is_some());
    bounds
}

/// The constraint behind one end of the range of `expr`, if that end is worth reaching: a
/// position need not reach the largest count that any input may have.
fn limiting_rule<'a>(
    system: &'a System,
    expr: &Expr,
    inward: Side,
    end: i128,
) -> Option<&'a Range<usize>> {
    let model = &system.model;
    let mut written = model
        .rules
        .iter()
        .filter(|rule| rule.origin == Origin::Written && end != i128::MIN && end != i128::MAX);
    let limits = |test: &Expr| {
        let Expr::Compare(cmp, a, b) = test else {
            return false;
        };
        let mut sides = [(a, *cmp, b), (b, cmp.mirrored(), a)].into_iter();
        sides.any(|(side, cmp, limit)| {
            let both_ways = matches!(&**side, Expr::Abs(inner) if **inner == *expr);
            let facing = if inward == Side::Below || both_ways {
                matches!(cmp, Cmp::Lt | Cmp::Le)
            } else {
                matches!(cmp, Cmp::Gt | Cmp::Ge)
            };
            (both_ways || **side == *expr) && facing && matches!(**limit, Expr::Const(_))
        })
    };
    let direct = written.clone().find(|rule| limits(&rule.test));
    let indirect = || match *expr {
        Expr::Var(var) if system.sizes[var] && model.case_of(var).is_none() => {
            written.find(|rule| model.vars_in(&rule.test).contains(&var))
        }
        _ => None,
    };
    direct.or_else(indirect).map(|rule| &rule.span)
}

/// The value nearest to `end` that propagation does not rule out.
fn attainable(system: &System, slot: usize, end: i128, inward: Side) -> Option<i128> {
    if system.slots[slot].scope != ROOT {
        // Narrowing a name that repeats would demand the value in all of its rows.
        return Some(end);
    }
    let mut found = None;
    Solver::new(system).seek(slot, end, inward, &mut |solver, value| {
        found = solver.assuming(slot, Interval::point(value), |_| value);
        found.is_some()
    });
    found
}

impl Bound {
    pub(super) fn is_reached(&self, model: &Model, input: &Input) -> bool {
        let mut cursor = Cursor::new(model);
        (0..input.rows(self.scope)).any(|row| {
            cursor.go(input, self.scope, row);
            cursor.eval(input, &self.test) == Ok(1)
        })
    }
}

/// The description with the bound reached in the first row of each run, unless that is contradictory.
fn reached_once(system: &System, bound: &Bound) -> Option<System> {
    let model = &system.model;
    let mut test = bound.test.clone();
    let mut scope = bound.scope;
    while scope != ROOT {
        test = Expr::compare(Expr::Index(scope), Cmp::Eq, Expr::Const(1)).implies(test);
        scope = model.parent(scope);
    }
    with_rule(system, test, bound)
}

fn with_rule(system: &System, test: Expr, bound: &Bound) -> Option<System> {
    let mut model = system.model.clone();
    model.rules.push(RowRule {
        test,
        scope: bound.scope,
        span: bound.span.clone(),
        origin: Origin::Implied,
    });

    super::prepared(model, ImpossibleRows::Allowed).ok()
}

/// An input that reaches `bound`, and is otherwise small.
pub fn reaching(system: &System, bound: &Bound, seed: u64) -> Option<Input> {
    let (everywhere, once) = (
        with_rule(system, bound.test.clone(), bound),
        reached_once(system, bound),
    );
    let strategies = [
        Strategy::Mixed,
        Strategy::Bounds,
        Strategy::Largest,
        Strategy::Smallest,
    ];
    let attempts = [
        (everywhere.as_ref(), Scale::UpTo(1)),
        (once.as_ref(), Scale::UpTo(5)),
        (Some(system), Scale::Top),
    ];
    let mut stream = 0;
    attempts.into_iter().find_map(|(narrowed, scale)| {
        let drawn = strategies.iter().map_while(|&strategy| {
            stream += 1;
            draw::draw(
                narrowed?,
                DrawSettings::new(strategy, scale),
                Rng::new(seed, stream),
            )
            .ok()
        });
        { drawn }.find(|input| bound.is_reached(&system.model, input))
    })
}
