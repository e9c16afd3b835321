//! Bounds a name that has bounds only for each *kind* of row, as `y` has under `if op = 1: y <= 9`
//! and `if op = 2: y <= 100`. Propagation learns nothing from those until `op` is chosen, but
//! planning a column, mutating and shrinking all need a range for `y` before that.

use super::Solver;
use super::interval::Interval;
use super::narrow::Narrowable;
use super::system::ConstraintKind;
use crate::language::expr::Expr;
use crate::language::model::VarId;

/// A name with more values than this is not taken for a kind. A `case` may have as many forms.
const MOST_KINDS: i128 = 64;

impl<'s> Solver<'s> {
    /// Narrows each unbounded number to the range that it has over all kinds together.
    pub(super) fn bound_by_kinds(&mut self) {
        let model = self.model;
        for var in (0..model.vars.len()).filter(|&var| !model.is_text(var)) {
            if self.domains[var].is_bounded() {
                continue;
            }
            let tests = self.tests_beside(var);
            let names = tests.iter().map(|test| model.vars_in(test));
            let mut kinds = Vec::from_iter(names.filter(|it| it.contains(&var)).flatten());
            kinds.sort_unstable();
            kinds.dedup();
            for kind in kinds {
                let case = model.case_of(kind);
                let values = match case {
                    Some(case) => Interval::new(0, model.cases[case].forms.len() as i128 - 1),
                    None => self.domains[kind],
                };
                if model.is_text(kind) || values.size() > MOST_KINDS {
                    continue;
                }
                let mut range = Interval::EMPTY;
                for index in values.lo..=values.hi {
                    let value = case.map_or(Some(index), |case| self.tag_with(var, case, index));
                    if let Some(value) = value {
                        range = range.hull(self.range_under(var, (kind, value), &tests));
                    }
                }
                if !range.is_empty() {
                    self.try_restrict(var, range);
                }
            }
        }
    }

    /// The tag of this form of a `case` line, unless the form lacks `var`.
    fn tag_with(&self, var: VarId, case: usize, form: i128) -> Option<i128> {
        let form = form as usize;
        match self.model.vars[var].guard {
            Some(guard) if guard.case == case && !guard.includes(form) => None,
            _ => self.model.cases[case].forms[form].number,
        }
    }

    /// The conditions that hold in every row that has `var`, whatever the other rows hold.
    fn tests_beside(&self, var: VarId) -> Vec<&'s Expr> {
        let own = &self.model.vars[var];
        let mut tests = Vec::new();
        for constraint in &self.system.constraints {
            if let ConstraintKind::Test(test) = &constraint.kind
                && constraint.scope == own.scope
                && constraint.needs.is_empty()
                && constraint.guards.iter().all(|&it| Some(it) == own.guard)
            {
                tests.push(test);
            }
        }
        tests
    }

    /// The range of `var` in a row where `kind` has this value. Nothing is propagated beyond
    /// `tests`, since a total or a `distinct` would take the value to be that of all rows.
    fn range_under(
        &mut self,
        var: VarId,
        (kind, value): (VarId, i128),
        tests: &[&Expr],
    ) -> Interval {
        let mark = self.mark();
        self.narrowable = Narrowable::default();
        let is_possible = self.narrow_slot(kind, Interval::point(value))
            && tests.iter().all(|test| self.narrow(test, Interval::TRUE));
        let range = if is_possible {
            self.domains[var]
        } else {
            Interval::EMPTY
        };
        self.undo(mark);
        range
    }
}
