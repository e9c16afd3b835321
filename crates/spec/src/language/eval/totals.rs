//! Evaluates aggregates such as `sum a` and `max(a)`, and running sums such as `sum earlier(a)`.
//! Both are cached, since a constraint may read them in every row.
//!
//! Each combines a *term* over the rows of an array or a repeat. Its *group* is the enclosing scope
//! in each row of which it starts afresh, such as the repeat of test cases.

use super::{Cursor, Evaluated, Undefined};
use crate::language::data::Input;
use crate::language::expr::Op;
use crate::language::model::Aggregate;

impl Cursor<'_> {
    /// The value of running sum `id`: the total of its term over the earlier rows of the group.
    pub(super) fn running_sum(&mut self, input: &Input, id: usize) -> Evaluated {
        let model = self.model;
        let sum = &model.running_sums[id];
        let wanted = self.rows[sum.scope];
        if wanted >= input.rows(sum.scope) {
            return Err(Undefined::Absent);
        }
        if wanted >= self.running[id].len() {
            let place = self.rows.clone();
            for row in self.running[id].len()..=wanted {
                self.go(input, sum.scope, row);
                let group = (sum.group, self.rows[sum.group]);
                let total = if row == input.rows_under(model, sum.scope, group).start {
                    Ok(0)
                } else {
                    self.go(input, sum.scope, row - 1);
                    match (self.running[id][row - 1], self.eval(input, &sum.term)) {
                        (total, Err(Undefined::Absent)) => total,
                        (total, term) => {
                            total.and_then(|it| it.checked_add(term?).ok_or(Undefined::Arithmetic))
                        }
                    }
                };
                self.running[id].push(total);
            }
            self.rows = place;
        }
        self.running[id][wanted]
    }

    /// The value of aggregate `id` over the current row of its group. Absent terms are skipped.
    pub(super) fn aggregate(&mut self, input: &Input, id: usize) -> Evaluated {
        let aggregate = &self.model.aggregates[id];
        let group_row = self.rows[aggregate.group];
        match self.totals[id] {
            Some((row, total)) if row == group_row => return total,
            _ => {}
        }
        let place = self.rows.clone();
        let rows = input.rows_under(self.model, aggregate.scope, (aggregate.group, group_row));
        // Only a sum has a value with no terms. The others are `Absent` until their first term.
        let mut total = if aggregate.fold == Op::Add {
            Ok(0)
        } else if rows.is_empty() && self.has_empty_list(input, aggregate) {
            Err(self.out_of_range())
        } else {
            Err(Undefined::Absent)
        };
        // A term with the variable of a `for` or `exists` cannot be cached, so it costs steps.
        if aggregate.term.has_free_variable() && !self.spend(rows.len() as i128) {
            return Err(Undefined::Arithmetic);
        }
        for row in rows {
            self.go(input, aggregate.scope, row);
            total = match (total, self.eval(input, &aggregate.term)) {
                (total, Err(Undefined::Absent)) => total,
                (Ok(total), Ok(term)) => aggregate
                    .fold
                    .apply(total, term)
                    .ok_or(Undefined::Arithmetic),
                (Err(Undefined::Absent), term) => term,
                (Err(undefined), _) | (_, Err(undefined)) => Err(undefined),
            };
        }
        self.rows = place;
        if !aggregate.term.has_free_variable() {
            self.totals[id] = Some((group_row, total));
        }
        total
    }

    /// Whether an aggregate has no rows because its list is empty. The other cause is that the list
    /// is not there at all, since it belongs to a form of a `case` or `either` that was not taken.
    fn has_empty_list(&self, input: &Input, aggregate: &Aggregate) -> bool {
        let group = (aggregate.group, self.rows[aggregate.group]);
        let parent = self.model.parent(aggregate.scope);
        let mut parents = input.rows_under(self.model, parent, group);
        if parents.is_empty() {
            return parent != aggregate.group && !self.model.scopes[parent].optional;
        }
        parents.any(|row| self.has_list(input, aggregate.scope, row))
    }
}
