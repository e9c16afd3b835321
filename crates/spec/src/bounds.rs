//! The extremes that a description allows, such as `n = 200`: lists them, tells which an input
//! reaches, and draws inputs that do. `audit` reports those that a suite misses.

use crate::draw::Recipe;
use crate::draw::goal::{SizeGoal, Sizes};
use crate::draw::schedule::LARGE_ROOM;
use crate::draw::strategies::Strategy;
use crate::language::data::Input;
use crate::language::error::{Invalid, Span};
use crate::language::eval::Cursor;
use crate::language::expr::{Cmp, Expr};
use crate::language::model::{Model, Origin, ROOT, RowRule, ScopeId};
use crate::language::number::spell;
use crate::rng::Rng;
use crate::solve::interval::Interval;
use crate::solve::system::System;
use crate::solve::{Side, Solver, one_row};
use crate::spec::Spec;

/// An extreme that the constraints allow.
#[derive(Clone, Debug, PartialEq)]
pub struct Bound {
    /// What is bounded: `n`, `len(s)` or `sum n`.
    pub name: String,
    /// What holds when it is reached: `n = 200`, or `l = r`.
    pub text: String,
    /// The constraint that sets it, in the description.
    pub span: Span,
    /// The condition that reaches it, if it holds in any row (repetition) of `scope`.
    test: Expr,
    scope: ScopeId,
}

impl Bound {
    /// The bound at which `subject` equals `limit`, which is written as `spelled`.
    fn new(
        model: &Model,
        subject: &Expr,
        limit: Expr,
        spelled: &str,
        span: &Span,
    ) -> Option<Bound> {
        let (name, _) = name_and_decimals(model, subject)?;
        let test = Expr::compare(subject.clone(), Cmp::Eq, limit);
        Some(Bound {
            text: format!("{name} = {spelled}"),
            name,
            span: span.clone(),
            scope: model.scope_of(&test),
            test,
        })
    }

    /// Whether a row may reach it. A subtask may rule out its value, or all rows with its name.
    fn fits_a_row(&self, system: &System) -> bool {
        let model = &system.model;
        let has_no_terms = |part: &Expr| {
            let Expr::Aggregate(id) = *part else {
                return false;
            };
            let total = &model.aggregates[id];
            let names = model.vars_in(&total.term);
            !one_row::may_exist(system, total.scope, &names, &Expr::Const(1))
        };
        one_row::may_exist(system, self.scope, &model.vars_in(&self.test), &self.test)
            && !self.test.contains(has_no_terms)
    }

    fn is_reached(&self, model: &Model, input: &Input) -> bool {
        let mut cursor = Cursor::new(model);
        (0..input.rows(self.scope)).any(|row| {
            cursor.go(input, self.scope, row);
            cursor.eval(input, &self.test) == Ok(1)
        })
    }
}

impl Spec {
    /// The extremes that a good suite reaches: the ends of the range of each name and sum, and the
    /// limits that they set to each other. Those that are plainly out of reach are left out.
    pub fn bounds(&self) -> Vec<Bound> {
        let (system, model) = (&*self.system, self.model());
        let names = (0..model.vars.len()).map(|var| (Expr::Var(var), var));
        let totals =
            (0..model.aggregates.len()).map(|id| (Expr::Aggregate(id), system.total_slot(id)));
        let ends = names.chain(totals).flat_map(|(subject, slot)| {
            [Side::Above, Side::Below].map(|inward| end_of_range(system, &subject, slot, inward))
        });
        let relations = written_rules(model).map(|rule| relation(model, rule));
        let mut bounds: Vec<Bound> = Vec::new();
        for bound in ends.chain(relations).flatten() {
            if bounds.iter().all(|known| known.text != bound.text) {
                bounds.push(bound);
            }
        }
        bounds.retain(|it| it.fits_a_row(system));
        bounds.retain(|it| it.scope != ROOT || self.demanding(it.test.clone(), it).is_some());
        bounds
    }

    /// For each of `bounds`, whether some value of the input reaches it.
    pub fn reached(&self, bounds: &[Bound], bytes: &[u8]) -> Result<Vec<bool>, Invalid> {
        let input = self.read(bytes)?;
        let is_reached = |bound: &Bound| bound.is_reached(self.model(), &input);
        Ok(bounds.iter().map(is_reached).collect())
    }

    /// An input that reaches `bound` and is otherwise small, if one can be found.
    pub fn draw_reaching(&self, bound: &Bound, seed: u64) -> Option<Vec<u8>> {
        use Strategy::*;
        // The same test, demanded only in the first row of each enclosing repeat or array.
        let (mut in_first_rows, mut scope) = (bound.test.clone(), bound.scope);
        while scope != ROOT {
            let is_first = Expr::compare(Expr::Index(scope), Cmp::Eq, Expr::Const(1));
            in_first_rows = is_first.implies(in_first_rows);
            scope = self.model().parent(scope);
        }
        // First demand the bound in all rows of a tiny input, then in the first rows of a small
        // one. Last comes a large input, which may reach it by chance.
        let ways = [
            (
                self.demanding(bound.test.clone(), bound),
                SizeGoal::capped(Sizes::Random, 1),
            ),
            (
                self.demanding(in_first_rows, bound),
                SizeGoal::capped(Sizes::Random, 5),
            ),
            (
                Some(self.clone()),
                SizeGoal::uncapped(Sizes::Full, LARGE_ROOM),
            ),
        ];
        let mut rng = Rng::new(seed, "bound", 0);
        for (spec, goal) in ways {
            for (variant, strategy) in (1..).zip([Mixed, Bounds, Largest, Smallest]) {
                let recipe = Recipe::new(strategy, variant, goal);
                match spec
                    .as_ref()
                    .and_then(|it| it.draw_input(&recipe, &mut rng))
                {
                    Some(input) if bound.is_reached(self.model(), &input) => {
                        return Some(self.print(&input));
                    }
                    Some(_) => {}
                    None => break,
                }
            }
        }
        None
    }

    /// The description with `test` as a further rule for the rows of `bound`, if that can hold.
    fn demanding(&self, test: Expr, bound: &Bound) -> Option<Spec> {
        let mut model = self.model().clone();
        model.rules.push(RowRule {
            test,
            scope: bound.scope,
            span: bound.span.clone(),
            origin: Origin::Implied,
        });
        self.with_model(model)
    }
}

fn written_rules(model: &Model) -> impl Iterator<Item = &RowRule> {
    model.rules.iter().filter(|it| it.origin == Origin::Written)
}

/// How a name or a sum is written, and how many decimals it has. `None` for any other expression.
fn name_and_decimals(model: &Model, expr: &Expr) -> Option<(String, u32)> {
    match *expr {
        Expr::Var(var) if model.is_text(var) => Some((format!("len({})", model.vars[var].name), 0)),
        Expr::Var(var) => Some((model.vars[var].name.clone(), model.decimals(var))),
        Expr::Aggregate(id) => {
            let aggregate = &model.aggregates[id];
            Some((model.text(&aggregate.span).to_owned(), aggregate.decimals))
        }
        _ => None,
    }
}

/// The bound at one end of the range of `subject`, whose variable in the solver is `slot`. `inward`
/// is the side on which its other values lie, so `Above` asks for the lower end.
fn end_of_range(system: &System, subject: &Expr, slot: usize, inward: Side) -> Option<Bound> {
    let domain = system.initial[slot];
    let mut end = if inward == Side::Above {
        domain.lo
    } else {
        domain.hi
    };
    if domain.value().is_some() || !Interval::point(end).is_bounded() {
        return None;
    }
    let rule = limiting_rule(system, subject, inward)?;
    // Narrowing a name that repeats would demand the value in all of its rows.
    if system.slots[slot].scope == ROOT {
        let mut solver = Solver::new(system);
        if !solver.pin_near(slot, end, inward) {
            return None;
        }
        end = solver.domains[slot].lo;
    }
    let spelled = spell(end, name_and_decimals(&system.model, subject)?.1, 0);
    Bound::new(
        &system.model,
        subject,
        Expr::Const(end),
        &spelled,
        &rule.span,
    )
}

/// The constraint behind one end of the range of `subject`, if that end is worth reaching. It is if
/// a constant sets it, or `subject` is a size. Under `i <= n <= 200`, `i` need not reach 200.
fn limiting_rule<'a>(system: &'a System, subject: &Expr, inward: Side) -> Option<&'a RowRule> {
    let model = &system.model;
    let sets_a_constant = |rule: &&RowRule| {
        let (Expr::Compare(Cmp::Lt | Cmp::Le, less, more)
        | Expr::Compare(Cmp::Gt | Cmp::Ge, more, less)) = &rule.test
        else {
            return false;
        };
        match (&**less, &**more) {
            (Expr::Abs(inner), Expr::Const(_)) if **inner == *subject => true,
            (less, Expr::Const(_)) => inward == Side::Below && less == subject,
            (Expr::Const(_), more) => inward == Side::Above && more == subject,
            _ => false,
        }
    };
    let direct = written_rules(model).find(sets_a_constant);
    match *subject {
        Expr::Var(var) if direct.is_none() && system.sizes[var] && model.case_of(var).is_none() => {
            written_rules(model).find(|rule| model.vars_in(&rule.test).contains(&var))
        }
        _ => direct,
    }
}

/// The bound at which a rule between two names or sums is tight: `l = r - 1` for `l < r`.
fn relation(model: &Model, rule: &RowRule) -> Option<Bound> {
    let Expr::Compare(cmp, left, right) = &rule.test else {
        return None;
    };
    let step = spell(1, name_and_decimals(model, left)?.1, 0);
    let (other, _) = name_and_decimals(model, right)?;
    let (gap, spelled) = match cmp {
        Cmp::Le | Cmp::Ge => (0, other),
        Cmp::Gt => (1, format!("{other} + {step}")),
        Cmp::Lt => (-1, format!("{other} - {step}")),
        _ => return None,
    };
    Bound::new(
        model,
        left,
        (**right).clone().plus(gap),
        &spelled,
        &rule.span,
    )
}
