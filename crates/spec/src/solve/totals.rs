//! Keeps the constraints on sums and other aggregates satisfiable while their terms are chosen.
//!
//! A *scope* is the file, a repeat or an array, and has a *row* for each repetition. An aggregate,
//! or *total*, folds one term from each row of its `scope`, and starts afresh in each row of its
//! `group`, an outer scope. Below, `id` is an index into the model's aggregates.
//!
//! A total has three parts: the finished rows, the current row, and the rows still to come. The
//! current row is narrowed so that the later ones can still reach an allowed total. Under
//! `sum a = 100`, each row thus leaves enough for the rest, and the last takes what remains.

use super::Solver;
use super::interval::{Interval, identity, repeated};

use crate::language::expr::{Expr, Op};
use crate::language::model::{Aggregate, ScopeId};

/// How many terms that each lie in `each` can have a sum in `target`.
fn counts_reaching(target: Interval, each: Interval) -> Interval {
    let counts = |sums: Interval, term: i128| match Interval::point(term) {
        term if term.is_bounded() => sums.factor(term),
        _ => Interval::ALL,
    };
    counts(Interval::at_most(target.hi), each.lo)
        .meet(counts(Interval::at_least(target.lo), each.hi))
}

impl Solver<'_> {
    /// The total of the rows that are finished, within the current row of the aggregate's `group`.
    pub fn done(&self, id: usize) -> Interval {
        let aggregate = &self.model.aggregates[id];
        match self.running[id].last() {
            Some(&(row, total))
                if self.is_open(aggregate.group) && row >= self.first_row_in_group(aggregate) =>
            {
                Interval::point(total)
            }
            _ => identity(aggregate.fold),
        }
    }

    fn first_row_in_group(&self, aggregate: &Aggregate) -> usize {
        let group = (aggregate.group, self.cursor.rows[aggregate.group]);
        self.input
            .rows_under(self.model, aggregate.scope, group)
            .start
    }

    /// Adds the term of the row that has just been finished.
    pub(super) fn add_term(&mut self, id: usize) {
        let aggregate = &self.model.aggregates[id];
        if let Ok(term) = self.cursor.eval(&self.input, &aggregate.term) {
            let total = self.done(id).apply(aggregate.fold, Interval::point(term));
            self.running[id].push((self.cursor.rows[aggregate.scope], total.lo));
        }
    }

    /// Records the total of a run that is filled at once, and is all of the aggregate's group.
    pub fn set_total_of_run(&mut self, id: usize, total: i128) {
        let last_row = self.input.rows(self.model.aggregates[id].scope) - 1;
        self.running[id].push((last_row, total));
    }

    /// The child of `scope` that is, or encloses, the scope of the aggregate's terms.
    fn below(&self, aggregate: &Aggregate, scope: ScopeId) -> ScopeId {
        let mut child = aggregate.scope;
        while self.model.parent(child) != scope {
            child = self.model.parent(child);
        }
        child
    }

    /// Whether the current row has a term, or `None` if that is not known yet. It has none if the
    /// term reads a name that this row's form of a `case` line lacks.
    fn has_term(&self, id: usize) -> Option<bool> {
        let mut has = Some(true);
        self.model.aggregates[id].term.walk(&mut |part| {
            let guard = match part {
                Expr::Var(var) => self.model.vars[*var].guard,
                Expr::TextCount(text_count) => {
                    self.model.vars[self.model.text_counts[*text_count].var].guard
                }
                Expr::Prev(_)
                | Expr::Element(..)
                | Expr::Part(..)
                | Expr::Bound(_)
                | Expr::CompareText(..)
                | Expr::Matches(..)
                    if has != Some(false) =>
                {
                    has = None;
                    None
                }
                _ => None,
            };
            match guard.map(|guard| self.passes(&guard)) {
                Some(Some(false)) => has = Some(false),
                Some(None) if has != Some(false) => has = None,
                _ => {}
            }
        });
        has
    }

    /// The range of what one row of `scope` adds to aggregate `id`, with all the terms under it.
    pub fn share_of_row(&mut self, id: usize, scope: ScopeId) -> Interval {
        let aggregate = &self.model.aggregates[id];
        if scope != aggregate.scope {
            let child = self.below(aggregate, scope);
            let count = self.length(child);
            return repeated(aggregate.fold, count, self.share_of_row(id, child));
        }
        match self.has_term(id) {
            Some(true) => self.range(&aggregate.term),
            Some(false) => identity(aggregate.fold),
            None => self.range(&aggregate.term).hull(identity(aggregate.fold)),
        }
    }

    /// Narrows a total to what its terms can reach, and the current row to what the total allows.
    /// Returns `false` on a conflict.
    pub(super) fn narrow_total(&mut self, id: usize) -> bool {
        let aggregate = &self.model.aggregates[id];
        // Find the innermost scope around the terms that has a row being filled: the current row.
        let mut level = aggregate.scope;
        while level != aggregate.group && !self.is_open(level) {
            level = self.model.parent(level);
        }
        let rest = self
            .done(id)
            .apply(aggregate.fold, self.domains[self.system.pending_slot(id)]);
        // Once the rows under the current one have been started, their terms are part of `rest`.
        let finished = level != aggregate.scope
            && self.input.run_ends[self.below(aggregate, level)].len() > self.cursor.rows[level];
        let current = if finished {
            identity(aggregate.fold)
        } else {
            self.share_of_row(id, level)
        };
        let slot = self.system.total_slot(id);
        let reachable = rest.apply(aggregate.fold, current);
        if reachable.lo == reachable.hi && reachable.value().is_none() {
            // The least or greatest of no values, of which nothing is demanded.
            return true;
        }
        let total = reachable.meet(self.domains[slot]);
        self.narrow_slot(slot, reachable)
            && (finished
                || total == reachable
                || self.narrow_share(id, level, total.operands(aggregate.fold, rest, current).1))
    }

    /// Demands that the current row of `scope` adds a value in `target`. That narrows the counts
    /// under it, and then the term itself.
    fn narrow_share(&mut self, id: usize, scope: ScopeId, target: Interval) -> bool {
        let aggregate = &self.model.aggregates[id];
        if scope == aggregate.scope {
            return self.has_term(id) != Some(true) || self.narrow(&aggregate.term, target);
        }
        let child = self.below(aggregate, scope);
        let info = &self.model.scopes[child];
        let each = self.share_of_row(id, child);
        if aggregate.fold == Op::Add
            && info.guard.is_none()
            && !self.narrow(&info.count, counts_reaching(target, each))
        {
            return false;
        }
        let count = self.length(child);
        let other_rows = count.shifted(-1).meet(Interval::at_least(0));
        let others = repeated(aggregate.fold, other_rows, each);
        let target = target.operands(aggregate.fold, others, each).1;
        if count.lo >= 1 {
            return self.narrow_share(id, child, target);
        }
        // The child may have no rows. So outer names must not be narrowed, and a conflict is fine.
        self.narrowable.depth = self.narrowable.depth.max(info.depth);
        self.narrow_share(id, child, target);
        true
    }

    /// Queues the constraints of the totals that `scope` adds to.
    pub(super) fn wake_totals(&mut self, scope: ScopeId) {
        for &id in &self.system.scopes[scope].totals {
            for &watcher in &self.system.slots[self.system.pending_slot(id)].watchers {
                self.wake(watcher);
            }
        }
    }
}
