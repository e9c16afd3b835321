//! Meets *lookups*, the constraints `x in values(a)` and `x in earlier(a)`, by copying a value of
//! `a` that is already chosen. `x` is the *needle*, and may be a tuple. Each lookup has an *index*,
//! with an entry for each different value of `a`, in the order in which they first occur.

use super::Solver;
use super::implied::is_filled_before;
use super::interval::Interval;
use crate::language::expr::{Expr, VarId};
use crate::language::model::{Among, KeyPart};

impl<'s> Solver<'s> {
    /// The ids of the lookups that have `var` in their needle, and search values chosen before it.
    pub fn lookups_for(&self, var: VarId) -> impl Iterator<Item = usize> + use<'s> {
        let model = self.model;
        (0..model.lookups.len()).filter(move |&id| {
            let lookup = &model.lookups[id];
            lookup.needle.contains(&Expr::Var(var))
                && (lookup.among == Among::Earlier
                    || is_filled_before(model, lookup.key.scope, model.vars[var].scope))
        })
    }

    /// The different values that lookup `id` can find from the current row, as a range of the
    /// entries of its index.
    pub fn members(&mut self, id: usize) -> Option<std::ops::Range<usize>> {
        let rows = self.cursor.searched_rows(&self.input, id).ok()?;
        let index = &self.cursor.indexes[id];
        Some(index.entries_before(rows.start)..index.entries_before(rows.end))
    }

    /// Tries to give `var` the value at `entry` of the index of lookup `id`. If the needle is a
    /// tuple, `var` takes the matching part.
    pub fn try_member(&mut self, id: usize, entry: usize, var: VarId) -> bool {
        let lookup = &self.model.lookups[id];
        let (row, _) = self.cursor.indexes[id].entries[entry];
        let mut parts = lookup.needle.iter().zip(&lookup.key.parts);
        match parts.find(|(wanted, _)| **wanted == Expr::Var(var)) {
            Some((_, &KeyPart::Text(column))) => {
                let text = self.input.columns[column].text(row);
                let text = text.unwrap_or_default().to_vec();
                self.try_text(var, &text).is_ok()
            }
            Some((_, &KeyPart::Number(Expr::Var(column)))) => {
                let number = self.input.columns[column].get(row);
                number.is_some_and(|it| self.try_number(var, it).is_ok())
            }
            _ => false,
        }
    }

    /// The solver's variable (its *slot*) for whether lookup `id` succeeds. `None` if `needle` is
    /// not the lookup's own, or uses the variable of a `for` or an `exists`.
    pub(super) fn member_slot(&self, needle: &[Expr], id: usize) -> Option<usize> {
        let is_fixed =
            self.model.lookups[id].needle == needle && !needle.iter().any(Expr::has_free_variable);
        is_fixed.then(|| self.system.lookup_slot(id))
    }

    /// The truth values that a lookup can still take, while its needle is not chosen yet.
    /// `x in earlier(a)` is false if there is no earlier value.
    pub(super) fn member_range(&mut self, needle: &[Expr], id: usize) -> Interval {
        let is_first = self.model.lookups[id].among == Among::Earlier
            && self.members(id).is_some_and(|entries| entries.is_empty());
        match self.member_slot(needle, id) {
            _ if is_first => Interval::FALSE,
            Some(slot) => self.domains[slot],
            None => Interval::EITHER,
        }
    }
}
