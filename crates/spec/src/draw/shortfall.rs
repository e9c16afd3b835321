//! Tells whether an input that was to be the smallest or the largest is so.

use super::settings::{Draw, Size, Strategy};
use crate::language::data::Input;
use crate::language::eval::Cursor;
use crate::language::expr::{Expr, Op};
use crate::language::model::{ROOT, VarId};
use crate::roles::Role;
use crate::solve::interval::Interval;
use crate::solve::{Side, Solver};
use crate::{Spec, SpecError, Step};

/// A sum counts as used up within this part of its bound, since its last term may not fit.
const SUM_SLACK: i128 = 10;
/// How many steps may go into showing that no input lies beyond the one that was drawn.
const PROOF_STEPS: usize = 20_000;

impl Spec {
    /// A warning if `input`, drawn for a rule that asks for `min` or `max`, has a size that the
    /// constraints seem to let go further.
    pub(super) fn shortfall(&self, draw: &Draw, input: &Input) -> Option<SpecError> {
        let (word, side) = match draw.size? {
            _ if draw.strategy.is_some_and(Strategy::sets_sizes) => return None,
            Size::Max => ("max", Side::Above),
            Size::Min => ("min", Side::Below),
            _ => return None,
        };
        let model = self.model();
        let mut sizes = self.roles.sizes.iter().copied();
        let (var, drawn, possible) = sizes.find_map(|var| {
            let (drawn, possible) = self.gap(input, var, side)?;
            (!self.is_out_of_reach(input, var, drawn, side)).then_some((var, drawn, possible))
        })?;
        let name = self.size_name(var);
        let message = format!(
            "`size = \"{word}\"` drew {name} = {drawn}, though the bounds allow {possible}"
        );
        let help = "such an input may be too large or too rare to draw, or not exist; state the true bounds, or write a generator program";
        Some(
            self.source
                .placed(SpecError::new(model.vars[var].span.clone(), message).help(help)),
        )
    }

    fn size_name(&self, var: VarId) -> String {
        let name = &self.model().vars[var].name;
        match self.roles.of(var) {
            Role::Text => format!("len({name})"),
            _ => name.clone(),
        }
    }

    /// The sizes outside all repeats, but for `var`, with their values.
    fn other_sizes(&self, input: &Input, var: VarId) -> Vec<(VarId, i128)> {
        let others = self
            .roles
            .sizes
            .iter()
            .filter(|&&it| it != var && self.model().vars[it].scope == ROOT);
        others
            .filter_map(|&it| Some((it, input.columns[it].get(0)?)))
            .collect()
    }

    /// The extreme value of `var` in the input, and the one that the other sizes leave room for.
    fn gap(&self, input: &Input, var: VarId, side: Side) -> Option<(i128, i128)> {
        let mut solver = Solver::new(&self.system);
        for (other, value) in self.other_sizes(input, var) {
            solver.try_restrict(other, from(value, side));
        }
        let values = input.columns[var].numbers();
        let (drawn, extreme, back) = match side {
            Side::Above if self.shares_a_full_sum(input, var) => return None,
            Side::Above => (values.max()?, i128::MAX, Side::Below),
            Side::Below => (values.min()?, i128::MIN, Side::Above),
        };
        solver.pin_near(var, extreme, back);
        let possible = solver.domains[var].value()?;
        (possible != drawn && from(drawn, side).contains(possible)).then_some((drawn, possible))
    }

    /// Whether `var` is a term of a sum that has reached its bound, or counts that sum's terms.
    fn shares_a_full_sum(&self, input: &Input, var: VarId) -> bool {
        let model = self.model();
        model.aggregates.iter().enumerate().any(|(id, sum)| {
            let scopes = (1..model.scopes.len()).filter(|&it| model.encloses(it, sum.scope));
            let mut parts = scopes.map(|it| &model.scopes[it].count).chain([&sum.term]);
            let (bound, mut cursor) = (
                self.system.initial[self.system.total_slot(id)].hi,
                Cursor::new(model),
            );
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

    /// Whether going through all inputs with `var` beyond `drawn` quickly shows that there is none.
    fn is_out_of_reach(&self, input: &Input, var: VarId, drawn: i128, side: Side) -> bool {
        let sign = if side == Side::Above { ">" } else { "<" };
        let others = self.other_sizes(input, var).into_iter();
        let others = String::from_iter(
            others.map(|(it, value)| format!("{} {sign}= {value}\n", self.size_name(it))),
        );
        let Ok(beyond) = self.narrowed(&format!("{others}{} {sign} {drawn}", self.size_name(var)))
        else {
            return true;
        };
        let mut enumeration = beyond.enumerate();
        let step_cost = beyond.system.initial[var].lo.clamp(1, PROOF_STEPS as i128) as usize;
        let steps = (0..PROOF_STEPS / step_cost).map(|_| enumeration.step());
        let last = { steps }.find(|step| !matches!(step, Ok(Step::Nothing)));
        matches!(last, Some(Ok(Step::Finished)))
    }
}

fn from(value: i128, side: Side) -> Interval {
    match side {
        Side::Above => Interval::at_least(value),
        Side::Below => Interval::at_most(value),
    }
}
