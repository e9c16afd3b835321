//! Builds a valid input one value at a time.
//!
//! The solver keeps an interval for each name, and narrows them all after each choice, so
//! most dead ends are never entered. A [`Chooser`] makes the choices: at random, in order, or
//! close to another input. In each row, the single values are chosen before the runs under them.

mod cost;
pub mod implied;
mod instances;
pub mod interval;
mod members;
mod narrow;
pub mod system;
mod totals;
mod walk;

use std::collections::VecDeque;

use self::interval::Interval;
use self::narrow::Narrowable;
use self::system::{ConstraintKind, Slot, System};
pub use self::walk::{Chooser, Row, Stuck, SumShare};
use super::language::data::Input;
use super::language::error::{Span, SpecError};
use super::language::eval::{Cursor, occurrences};
use super::language::lookup::KeyIndex;
use super::language::model::{Model, VarId};

/// The cursor's row in a scope that is not being filled. No column reaches it.
const CLOSED: usize = usize::MAX / 2;
/// An input is started afresh after this many failures, and so many more for each value chosen.
const FREE_FAILURES: usize = 4000;
const FAILURES_A_VALUE: usize = 30;
/// Enough halvings to go down and up a range of 128 bits.
const SEEK_STEPS: usize = 260;
/// Later rounds of the first propagation see which repeats cannot be empty.
const PREPARING_ROUNDS: usize = 3;

/// The side of a value that is searched first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Above,
    Below,
}

/// Whether a repeat may have constraints that no row can meet, so that it must stay empty.
/// In a description that is a mistake. Under further constraints it is not.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ImpossibleRows {
    Refused,
    Allowed,
}

/// Why a value was not taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    Conflict,
    /// It would repeat a key that must be distinct.
    Repeat,
}

/// A partly filled input, and the values that each name can still take.
pub struct Solver<'s> {
    pub system: &'s System,
    pub model: &'s Model,
    pub input: Input,
    pub domains: Vec<Interval>,
    pub cursor: Cursor<'s>,
    /// The earlier domains, for undoing.
    trail: Vec<(Slot, Interval)>,
    queue: VecDeque<usize>,
    queued: Vec<bool>,
    narrowable: Narrowable<'s>,
    /// For each aggregate, its value after each finished row.
    running: Vec<Vec<(usize, i128)>>,
    /// For each unique key, its values in the finished rows.
    keys: Vec<KeyIndex>,
    /// How often each constraint has refused a choice.
    blamed: Vec<(Span, usize)>,
    /// The first constraint that could not hold, even if only in rows that need not exist.
    never_met: Option<usize>,
    failures: usize,
    values: usize,
}

/// Narrows the initial domains of `system`, or finds its constraints contradictory.
pub fn prepare(system: &mut System, rows: ImpossibleRows) -> Result<(), SpecError> {
    let mut solver = Solver::new(system);
    for _ in 0..PREPARING_ROUNDS {
        for id in 0..system.constraints.len() {
            solver.wake(id);
            let possible = solver.propagate();
            let is_error = !possible || rows == ImpossibleRows::Refused;
            if let Some(broken) = solver.never_met.take().filter(|_| is_error) {
                return Err(contradiction(system, broken, id));
            }
        }
    }
    cost::check(&mut solver)?;
    system.initial = solver.domains;
    Ok(())
}

/// Names the constraint whose arrival showed the conflict, and those that share its names.
fn contradiction(system: &System, broken: usize, newest: usize) -> SpecError {
    let model = &system.model;
    let span_of = |id: usize| &system.constraints[id].span;
    let is_written = |span: &Span| {
        let is_key = system.unique.iter().any(|key| key.span == *span);
        is_key || model.rules.iter().any(|rule| rule.span == *span)
    };
    let mut related = vec![newest, broken];
    for slot in system
        .slots
        .iter()
        .filter(|slot| slot.watchers.contains(&broken))
    {
        related.extend(&slot.watchers);
    }
    if let ConstraintKind::Total(aggregate) = system.constraints[broken].kind {
        related.splice(
            0..0,
            system.slots[system.total_slot(aggregate)]
                .watchers
                .iter()
                .copied(),
        );
    }
    let mut spans: Vec<&Span> = Vec::new();
    for span in related
        .into_iter()
        .map(span_of)
        .filter(|span| is_written(span))
    {
        if !spans.contains(&span) && spans.len() < 4 {
            spans.push(span);
        }
    }
    // The constraint that was written last is likeliest to be the mistake.
    spans.sort_by_key(|span| span.start);
    let culprit = spans.pop().unwrap_or(span_of(broken));
    let others: Vec<String> = spans
        .iter()
        .map(|span| format!("`{}`", model.text(span)))
        .collect();
    let message = match others.is_empty() {
        true => format!("`{}` can never hold", model.text(culprit)),
        false => format!(
            "`{}` cannot hold together with {}",
            model.text(culprit),
            others.join(" and ")
        ),
    };
    SpecError::new(culprit.clone(), message)
}

impl<'s> Solver<'s> {
    pub fn new(system: &'s System) -> Self {
        let model = &system.model;
        let mut cursor = Cursor::new(model);
        cursor.rows[1..].fill(CLOSED);
        Solver {
            system,
            model,
            input: Input::empty(model),
            domains: system.initial.clone(),
            cursor,
            trail: Vec::new(),
            queue: VecDeque::new(),
            queued: vec![false; system.constraints.len()],
            narrowable: Narrowable::default(),
            running: vec![Vec::new(); model.aggregates.len()],
            keys: vec![KeyIndex::default(); system.unique.len()],
            blamed: Vec::new(),
            never_met: None,
            failures: 0,
            values: 0,
        }
    }

    /// The domain of `var`, which must be finite for a value to be chosen.
    pub fn bounded(&self, var: VarId) -> Result<Interval, SpecError> {
        let domain = self.domains[var];
        if domain.is_bounded() {
            return Ok(domain);
        }
        let (name, span) = (
            &self.model.vars[var].name,
            self.model.vars[var].span.clone(),
        );
        let (lacks, example) = match (domain.lo == i128::MIN, domain.hi == i128::MAX) {
            _ if self.model.is_text(var) => ("greatest length", format!("len({name}) <= 100")),
            (true, true) => ("bounds", format!("1 <= {name} <= 100")),
            (true, false) => ("lower bound", format!("{name} >= 0")),
            _ => ("upper bound", format!("{name} <= 100")),
        };
        Err(SpecError::new(
            span,
            format!("`{name}` has no {lacks}, so it cannot be drawn"),
        )
        .help(format!("add a constraint such as `{example}`")))
    }

    /// Gives `var` its value in the current row, if the constraints allow it.
    pub fn try_number(&mut self, var: VarId, value: i128) -> Result<(), Refusal> {
        self.input.columns[var].push(value);
        self.accept_value(var, value)
    }

    pub fn try_text(&mut self, var: VarId, text: &[u8]) -> Result<(), Refusal> {
        self.input.columns[var].push_text(text);
        self.accept_value(var, text.len() as i128)
    }

    fn accept_value(&mut self, var: VarId, number: i128) -> Result<(), Refusal> {
        let (mark, row) = (self.mark(), self.cursor.row_of(var));
        let repeated = (self.system.completes[var].iter().copied()).find(|&key| {
            let digest = self.cursor.digest(&self.input, &self.system.unique[key]);
            digest.is_some_and(|it| self.keys[key].first_row(it).is_some())
        });
        let refusal = if let Some(key) = repeated {
            self.blame(&self.system.unique[key].span);
            Refusal::Repeat
        } else if self.domains[var].contains(number) && self.propagate_value(var, number) {
            self.values += 1;
            return Ok(());
        } else {
            Refusal::Conflict
        };
        self.undo(mark);
        self.input.columns[var].truncate(row);
        self.failures += 1;
        Err(refusal)
    }

    /// Tells the domains of the value that has just been stored.
    fn propagate_value(&mut self, var: VarId, number: i128) -> bool {
        let (model, row) = (self.model, self.cursor.row_of(var));
        self.narrowable = Narrowable::default();
        self.set(var, Interval::point(number));
        for (id, counted) in model.text_counts_of(var) {
            let text = self.input.columns[var].text(row).unwrap_or_default();
            let count = occurrences(text, &counted.needle);
            if !self.narrow_slot(
                self.system.text_count_slot(id),
                Interval::point(count as i128),
            ) {
                return false;
            }
        }
        if let Some(case) = model.case_of(var) {
            let Some(form) = self.input.form(model, case, row) else {
                return false;
            };
            self.set(self.system.form_slot(case), Interval::point(form as i128));
        }
        self.propagate()
    }

    /// Chooses the form of a `case` line.
    pub fn try_form(&mut self, case: usize, form: usize) -> Result<(), Refusal> {
        let case = &self.model.cases[case];
        match case.forms[form].number {
            Some(number) => self.try_number(case.tag, number),
            None => self.try_text(case.tag, &case.forms[form].label),
        }
    }

    /// Gives `var` a permitted value near `wanted`, looking on `side` first.
    pub fn try_near(&mut self, var: VarId, wanted: i128, side: Side) -> bool {
        self.seek(var, wanted, side, &mut |solver, value| {
            solver.try_number(var, value).is_ok()
        })
    }

    /// Offers `accept` the values of a slot outwards from `wanted`. Halving passes over the
    /// stretches that propagation can rule out as a whole.
    pub fn seek(
        &mut self,
        slot: Slot,
        wanted: i128,
        side: Side,
        accept: &mut dyn FnMut(&mut Self, i128) -> bool,
    ) -> bool {
        let wanted = self.domains[slot].nearest(wanted);
        if accept(self, wanted) {
            return true;
        }
        [side == Side::Above, side == Side::Below]
            .into_iter()
            .any(|upward| {
                let beyond = |value: i128| match upward {
                    true => Interval::at_least(value.saturating_add(1)),
                    false => Interval::at_most(value.saturating_sub(1)),
                };
                let mut stretches = vec![beyond(wanted)];
                for _ in 0..SEEK_STEPS {
                    let Some(stretch) = stretches.pop() else {
                        break;
                    };
                    let Some(stretch) = self.assuming(slot, stretch, |solver| solver.domains[slot])
                    else {
                        continue;
                    };
                    let first = if upward { stretch.lo } else { stretch.hi };
                    if accept(self, first) {
                        return true;
                    }
                    let rest = stretch.meet(beyond(first));
                    if !rest.is_empty() {
                        let middle = (rest.lo >> 1) + (rest.hi >> 1);
                        let halves = [
                            rest.meet(Interval::at_most(middle)),
                            rest.meet(Interval::at_least(middle + 1)),
                        ];
                        stretches
                            .extend([halves[usize::from(upward)], halves[usize::from(!upward)]]);
                    }
                }
                false
            })
    }

    /// What `look` sees with a slot narrowed for a moment; `None` if it cannot be.
    pub fn assuming<T>(
        &mut self,
        slot: Slot,
        to: Interval,
        look: impl FnOnce(&mut Self) -> T,
    ) -> Option<T> {
        let mark = self.mark();
        let seen = self.restrict(slot, to).then(|| look(self));
        self.undo(mark);
        seen
    }

    pub fn blame(&mut self, span: &Span) {
        match self.blamed.iter_mut().find(|(blamed, _)| blamed == span) {
            Some((_, times)) => *times += 1,
            None => self.blamed.push((span.clone(), 1)),
        }
    }

    /// The constraint that refused the most choices.
    pub fn most_blamed(&self) -> Option<Span> {
        self.blamed
            .iter()
            .max_by_key(|(_, times)| times)
            .map(|(span, _)| span.clone())
    }

    /// Narrows a slot to the value nearest to `wanted` that propagation allows.
    pub fn pin_near(&mut self, slot: Slot, wanted: i128, side: Side) -> bool {
        self.seek(slot, wanted, side, &mut |solver, value| {
            solver.try_restrict(slot, Interval::point(value))
        })
    }

    /// About how many choices have been made.
    pub fn effort(&self) -> usize {
        self.failures + self.values
    }

    /// Whether so much has failed that starting afresh is likelier to succeed.
    pub fn should_restart(&self) -> bool {
        self.failures > FREE_FAILURES + FAILURES_A_VALUE * self.values
    }
}
