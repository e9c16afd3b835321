//! The solver's main loop, which fills an input depth first and backtracks. A *scope* is the file,
//! a repeat or an array. It has a *row* for each repetition, and its rows under one row of its
//! parent are a *run*. A *domain* is the interval of values that a name or a total can still take.
//!
//! A row gets its single values first, and then the runs under it. A row that reaches a dead end is
//! discarded and tried again. When its attempts are used up, the row around it fails in turn.

use super::interval::{Interval, repeated};
use super::{CLOSED, Solver};
use crate::language::error::SpecError;
use crate::language::model::{ROOT, ScopeId, VarId};

/// The most rows that one scope may have. A column of so many takes 800 MB.
const MAX_ROWS: i128 = 100_000_000;

/// Why an input could not be filled.
pub enum Stuck {
    /// Other choices may succeed.
    DeadEnd,
    Fatal(SpecError),
}

impl From<SpecError> for Stuck {
    fn from(error: SpecError) -> Self {
        Stuck::Fatal(error)
    }
}

/// Picks the values. The solver calls it for each name in each row, and it answers by calling
/// methods such as `Solver::try_number`.
pub trait Chooser {
    /// Gives `var` a value in the current row.
    fn choose(&mut self, solver: &mut Solver, var: VarId) -> Result<(), Stuck>;

    /// How often a row of `scope` is tried before the row around it is given up.
    fn attempts(&self, _scope: ScopeId) -> usize {
        1
    }

    /// Is called before each run that has rows. It may fill the whole run at once, and then returns
    /// `true`.
    fn start_run(
        &mut self,
        _solver: &mut Solver,
        _scope: ScopeId,
        _length: usize,
    ) -> Result<bool, Stuck> {
        Ok(false)
    }

    fn start_row(&mut self, _solver: &mut Solver, _row: &Row) {}
}

/// One attempt at a row. `length` is that of its run, and `attempt` counts from 0.
pub struct Row<'a> {
    pub scope: ScopeId,
    /// Its place in the run, from 0.
    pub position: usize,
    pub length: usize,
    pub attempt: usize,
    pub shares: &'a [SumShare],
}

/// What is known of an aggregate, such as `sum n`, when a run starts.
pub struct SumShare {
    pub aggregate: usize,
    /// What one row can add.
    pub each: Interval,
    /// What the rows after this run can add.
    pub later: Interval,
}

impl Solver<'_> {
    /// Fills the whole input. The result still has to be checked as a whole.
    pub fn fill(&mut self, chooser: &mut impl Chooser) -> Result<(), Stuck> {
        self.fill_row(chooser, ROOT)
    }

    fn fill_row(&mut self, chooser: &mut impl Chooser, scope: ScopeId) -> Result<(), Stuck> {
        let model = self.model;
        let info = &self.system.scopes[scope];
        for &var in &info.order {
            match model.vars[var].guard {
                Some(guard) if self.passes(&guard) != Some(true) => {
                    self.input.columns[var].push_absent()
                }
                _ => chooser.choose(self, var)?,
            }
        }
        for &child in &model.scopes[scope].children {
            self.fill_run(chooser, child)?;
        }
        info.closing
            .iter()
            .try_for_each(|&rule| self.check_closing(rule, scope))
    }

    /// Checks a rule that propagation cannot decide, in all its rows under the current row of
    /// `home`. That row must be complete.
    fn check_closing(&mut self, rule: usize, home: ScopeId) -> Result<(), Stuck> {
        let rule = &self.model.rules[rule];
        let place = self.cursor.rows.clone();
        self.cursor.forget_totals();
        let holds = self
            .input
            .rows_under(self.model, rule.scope, (home, place[home]))
            .all(|row| {
                self.cursor.go(&self.input, rule.scope, row);
                self.cursor.holds(&self.input, &rule.test)
            });
        self.cursor.rows = place;
        if !holds {
            self.blame(&rule.span);
            return Err(Stuck::DeadEnd);
        }
        Ok(())
    }

    fn fill_run(&mut self, chooser: &mut impl Chooser, scope: ScopeId) -> Result<(), Stuck> {
        let first = self.input.rows(scope);
        let span = &self.model.scopes[scope].span;
        let length = self.length(scope).value().ok_or(Stuck::DeadEnd)?;
        if length > MAX_ROWS - first as i128 {
            let message = format!(
                "`{}` asks for more than {MAX_ROWS} values, too many to draw",
                self.model.text(span)
            );
            return Err(SpecError::new(span.clone(), message).into());
        }
        let length = length as usize;
        let totals = &self.system.scopes[scope].totals;
        let share = |&aggregate: &usize| SumShare {
            aggregate,
            each: self.share_of_row(aggregate, scope),
            later: self.domains[self.system.pending_slot(aggregate)],
        };
        let shares: Vec<SumShare> = totals.iter().map(share).collect();
        self.input.add_run(scope, length);
        if length > 0 && !chooser.start_run(self, scope, length)? {
            let filled = (0..length).try_for_each(|position| {
                self.cursor.rows[scope] = first + position;
                let row = Row {
                    scope,
                    position,
                    length,
                    attempt: 0,
                    shares: &shares,
                };
                self.attempt_row(chooser, row)
            });
            self.cursor.rows[scope] = CLOSED;
            filled?;
        }
        self.wake_totals(scope);
        self.propagate().then_some(()).ok_or(Stuck::DeadEnd)
    }

    /// Fills one row, with retries. The domains are restored after every attempt, even a good one,
    /// since the next row uses the same slots.
    fn attempt_row(&mut self, chooser: &mut impl Chooser, mut row: Row) -> Result<(), Stuck> {
        let mark = self.mark();
        let values = self.values;
        loop {
            let filled = self.open_row(&row).and_then(|()| {
                chooser.start_row(self, &row);
                self.fill_row(chooser, row.scope)
            });
            self.undo(mark);
            match filled {
                Err(Stuck::DeadEnd) => self.discard(row.scope, self.cursor.rows[row.scope]),
                _ => return filled.map(|()| self.keep_row(row.scope)),
            }
            // Failures lead to a restart, so weigh them by the work lost: one more for each 4
            // values.
            self.failures += 1 + (self.values - values) / 4;
            self.values = values;
            row.attempt += 1;
            if row.attempt >= chooser.attempts(row.scope) || self.should_restart() {
                return Err(Stuck::DeadEnd);
            }
        }
    }

    /// Tells each total what the later rows can add, and propagates what depends on the position.
    fn open_row(&mut self, row: &Row) -> Result<(), Stuck> {
        let left = Interval::point((row.length - row.position - 1) as i128);
        for share in row.shares {
            let fold = self.model.aggregates[share.aggregate].fold;
            let pending = share.later.apply(fold, repeated(fold, left, share.each));
            self.set(self.system.pending_slot(share.aggregate), pending);
        }
        for &id in &self.system.scopes[row.scope].positional {
            self.wake(id);
        }
        self.propagate().then_some(()).ok_or(Stuck::DeadEnd)
    }

    /// Adds the finished row to the totals, and to the indexes of values that must be distinct.
    fn keep_row(&mut self, scope: ScopeId) {
        for &id in &self.system.scopes[scope].totals {
            if self.model.aggregates[id].scope == scope {
                self.cursor.forget_totals();
                self.add_term(id);
            }
        }
        for (id, key) in self.system.unique.iter().enumerate() {
            if key.scope == scope {
                let digest = self.cursor.digest(&self.input, key);
                self.keys[id].add(self.cursor.rows[scope], digest);
            }
        }
    }

    /// Forgets the rows of `scope` from `row` on, and all under them.
    fn discard(&mut self, scope: ScopeId, row: usize) {
        let model = self.model;
        for &var in &model.scopes[scope].vars {
            self.input.columns[var].truncate(row);
        }
        for (running, total) in self.running.iter_mut().zip(&model.aggregates) {
            if total.scope == scope {
                running.truncate(running.partition_point(|&(at, _)| at < row));
            }
        }
        for (values, sum) in self.cursor.running.iter_mut().zip(&model.running_sums) {
            if sum.scope == scope {
                values.truncate(row);
            }
        }
        let unique = self.keys.iter_mut().zip(&self.system.unique);
        let searched = model.lookups.iter().map(|lookup| &lookup.key);
        for (index, key) in unique.chain(self.cursor.indexes.iter_mut().zip(searched)) {
            if key.scope == scope {
                index.truncate(row);
            }
        }
        for &child in &model.scopes[scope].children {
            self.input.run_ends[child].truncate(row);
            self.discard(child, self.input.rows(child));
        }
    }
}
