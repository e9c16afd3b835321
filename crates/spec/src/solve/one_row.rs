//! Tells whether some *row* (repetition) of a scope can meet a condition. Narrowing a name in the
//! solver demands the condition of all rows, which totals and `distinct` may forbid. So this
//! applies only the constraints that a row must meet by itself, to each form of a `case` in turn.

use super::interval::Interval;
use super::system::{ConstraintKind, System};
use super::{Solver, equation};
use crate::language::expr::Expr;
use crate::language::model::{Guard, ROOT, ScopeId, VarId};

/// How often the constraints are applied, since each may narrow what an earlier one reads. Under
/// `l = r` and `2*l <= r`, each round takes one bit off a range.
const ROUNDS: usize = 128;

/// Whether a row of `scope` may have all of `names` and meet `test`. `false` is certain.
pub fn may_exist(system: &System, scope: ScopeId, names: &[VarId], test: &Expr) -> bool {
    let model = &system.model;
    let outer = |&it: &ScopeId| (it != ROOT).then(|| model.parent(it));
    let scopes = Vec::from_iter(std::iter::successors(Some(scope), outer));
    let of_names = names.iter().filter_map(|&var| model.vars[var].guard);
    let of_scopes = scopes.iter().filter_map(|&it| model.scopes[it].guard);
    let guards: Vec<Guard> = of_names.chain(of_scopes).collect();
    let has_a_form = |case: usize| {
        (0..model.cases[case].forms.len()).any(|form| {
            let mut solver = Solver::new(system);
            guards.iter().all(|it| it.case != case || it.includes(form))
                && solver.assume_form(case, form)
                && solver.narrow_row(&scopes, test)
        })
    };
    let is_around = |&case: &usize| scopes.contains(&model.vars[model.cases[case].tag].scope);
    Solver::new(system).narrow_row(&scopes, test)
        && (0..model.cases.len()).filter(is_around).all(has_a_form)
}

impl Solver<'_> {
    /// Gives a `case` line this form, without propagating it. `false` if its tag rules that out.
    fn assume_form(&mut self, case: usize, form: usize) -> bool {
        let line = &self.model.cases[case];
        self.domains[self.system.form_slot(case)] = Interval::point(form as i128);
        let label = &line.forms[form].label;
        let value = line.forms[form].number.unwrap_or_else(|| {
            // A word is compared by its letters, so it has to be in the input.
            self.cursor.rows[self.model.vars[line.tag].scope] = 0;
            self.input.columns[line.tag].push_text(label);
            label.len() as i128
        });
        self.narrow_slot(line.tag, Interval::point(value))
    }

    /// Narrows the domains to those of one row in each of `scopes`, where `test` holds.
    fn narrow_row(&mut self, scopes: &[ScopeId], test: &Expr) -> bool {
        let (system, model) = (self.system, self.model);
        let mut demands = vec![(test.clone(), Interval::TRUE)];
        for &scope in scopes.iter().filter(|&&it| it != ROOT) {
            demands.push((model.scopes[scope].count.clone(), Interval::at_least(1)));
        }
        for constraint in &system.constraints {
            if let ConstraintKind::Test(rule) = &constraint.kind
                && scopes.contains(&constraint.scope)
                && (constraint.guards.iter()).all(|it| self.passes(it) == Some(true))
            {
                demands.push((equation::assumed(test, rule), Interval::TRUE));
            }
        }
        demands.retain(|(expr, _)| !expr.contains(depends_on_other_rows));
        for _ in 0..ROUNDS {
            let before = self.mark();
            if !demands.iter().all(|(expr, to)| self.narrow(expr, *to)) {
                return false;
            }
            if self.mark() == before {
                break;
            }
        }
        true
    }
}

fn depends_on_other_rows(part: &Expr) -> bool {
    use Expr::*;
    matches!(
        part,
        Index(_) | Prev(_) | RunningSum(_) | Element(..) | CountIn(..) | Member(..) | Quantified(_)
    )
}
