//! Builds a valid input one value at a time. docs/design-solver.md has the overview.
//!
//! Each name, and each derived value such as a sum, has a *slot* that holds its *domain*: the
//! interval of the values that it can still take. After each choice the constraints narrow all
//! domains, so most dead ends are never entered. A [`Chooser`] makes the choices: at random, in
//! order, or close to another input. A *scope* is the file, a repeat or an array, and has a *row*
//! for each repetition.

mod cost;
mod equation;
pub mod implied;
mod instances;
pub mod interval;
mod kinds;
mod members;
mod narrow;
pub mod one_row;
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
use super::language::model::{Model, Var, VarId};

/// The cursor's row in a scope that is not being filled. It lies past the end of every column, so
/// the scope's names have no value there.
const CLOSED: usize = usize::MAX / 2;
/// An input is started afresh after `BASE_FAILURES` failed choices, plus `FAILURES_PER_VALUE` for
/// each value that it holds. So a large input is not thrown away for a few bad rows.
const BASE_FAILURES: usize = 4000;
const FAILURES_PER_VALUE: usize = 30;
/// The most intervals that `seek` tries on each side: enough to bisect 128 bits down and back up.
const SEEK_STEPS: usize = 260;
/// How often `prepare` goes through all constraints. Later rounds know which repeats cannot be
/// empty, and so narrow outer names further.
const PREPARING_ROUNDS: usize = 3;
/// The most constraints that the message about a contradiction quotes.
const MAX_QUOTED: usize = 4;

/// The side of a value that is searched first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Above,
    Below,
}

/// Whether a repeat may have constraints that no row can meet, so that it must stay empty. In a
/// description that is a mistake. It is fine if constraints that are added later cause it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ImpossibleRows {
    Refused,
    Allowed,
}

/// Why a value was not taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// It would break a constraint.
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
    /// The earlier domain of each slot that has changed, oldest first, for `undo`.
    trail: Vec<(Slot, Interval)>,
    /// The constraints that wait to be propagated. `queued` says for each whether it is among them.
    queue: VecDeque<usize>,
    queued: Vec<bool>,
    /// Which names the constraint that is being propagated may narrow.
    narrowable: Narrowable<'s>,
    /// For each aggregate: every finished row, with the total up to and including it.
    running: Vec<Vec<(usize, i128)>>,
    /// For each value or tuple that must be distinct, what it has been in the finished rows.
    keys: Vec<KeyIndex>,
    /// How often each constraint has refused a choice.
    blamed: Vec<(Span, usize)>,
    /// The first constraint that could not hold, even if only in rows that need not exist.
    never_met: Option<usize>,
    /// How many choices have failed, and how many values the input holds.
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
            if let Some(broken) = solver.never_met.take()
                && is_error
            {
                return Err(contradiction(system, broken, id));
            }
        }
    }
    solver.bound_by_kinds();
    cost::check(&mut solver)?;
    system.initial = solver.domains;
    Ok(())
}

/// The error for constraints that contradict each other. `broken` failed when `newest` was
/// propagated. The message quotes those two, and others that share names with `broken`.
fn contradiction(system: &System, broken: usize, newest: usize) -> SpecError {
    let model = &system.model;
    let span_of = |id: usize| &system.constraints[id].span;
    let is_written = |span: &Span| {
        let is_key = system.unique.iter().any(|key| key.span == *span);
        is_key || model.rules.iter().any(|rule| rule.span == *span)
    };
    let mut related: Vec<usize> = Vec::new();
    if let ConstraintKind::Total(aggregate) = system.constraints[broken].kind {
        related.extend(&system.slots[system.total_slot(aggregate)].watchers);
    }
    related.extend([newest, broken]);
    for slot in &system.slots {
        if slot.watchers.contains(&broken) {
            related.extend(&slot.watchers);
        }
    }
    let mut spans: Vec<&Span> = Vec::new();
    for span in related.into_iter().map(span_of) {
        if is_written(span) && !spans.contains(&span) && spans.len() < MAX_QUOTED {
            spans.push(span);
        }
    }
    // The constraint that was written last is likeliest to be the mistake.
    spans.sort_by_key(|span| span.start);
    let culprit = spans.pop().unwrap_or(span_of(broken));
    let quoted = |span: &Span| format!("`{}`", model.text(span));
    let others = Vec::from_iter(spans.into_iter().map(quoted)).join(" and ");
    let message = if others.is_empty() {
        format!("{} can never hold", quoted(culprit))
    } else {
        format!("{} cannot hold together with {others}", quoted(culprit))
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
        let Var { name, span, .. } = &self.model.vars[var];
        let (lacks, example) = match (domain.lo == i128::MIN, domain.hi == i128::MAX) {
            _ if self.model.is_text(var) => ("greatest length", format!("len({name}) <= 100")),
            (true, true) => ("bounds", format!("1 <= {name} <= 100")),
            (true, false) => ("lower bound", format!("{name} >= 0")),
            _ => ("upper bound", format!("{name} <= 100")),
        };
        let message = format!("`{name}` has no {lacks}, so it cannot be drawn");
        let help = format!("add a constraint such as `{example}`");
        Err(SpecError::new(span.clone(), message).help(help))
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

    /// Keeps the value that has just been pushed on the column of `var`, or else takes it off
    /// again. For a string, `number` is its length.
    fn accept_value(&mut self, var: VarId, number: i128) -> Result<(), Refusal> {
        let mark = self.mark();
        let row = self.cursor.row_of(var);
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

    /// Narrows all domains by the value that has just been stored. Returns `false` on a conflict.
    fn propagate_value(&mut self, var: VarId, number: i128) -> bool {
        let model = self.model;
        let row = self.cursor.row_of(var);
        self.narrowable = Narrowable::default();
        self.set(var, Interval::point(number));
        for (id, counted) in model.text_counts_of(var) {
            let text = self.input.columns[var].text(row).unwrap_or_default();
            let count = occurrences(text, &counted.needle);
            let slot = self.system.text_count_slot(id);
            if !self.narrow_slot(slot, Interval::point(count as i128)) {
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

    /// Gives the `case` line with this index one of its forms, by setting the line's tag.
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

    /// Offers `accept` the values of a slot outwards from `wanted` until it takes one, on `side`
    /// first and then on the other side.
    pub fn seek(
        &mut self,
        slot: Slot,
        wanted: i128,
        side: Side,
        accept: &mut dyn FnMut(&mut Self, i128) -> bool,
    ) -> bool {
        let wanted = self.domains[slot].nearest(wanted);
        accept(self, wanted)
            || self.seek_beyond(slot, wanted, side == Side::Above, accept)
            || self.seek_beyond(slot, wanted, side == Side::Below, accept)
    }

    /// Searches one side of `start`, nearest values first. It bisects what is left, so that
    /// propagation can rule out a whole interval at once.
    fn seek_beyond(
        &mut self,
        slot: Slot,
        start: i128,
        upward: bool,
        accept: &mut dyn FnMut(&mut Self, i128) -> bool,
    ) -> bool {
        let beyond = |value: i128| {
            if upward {
                Interval::at_least(value.saturating_add(1))
            } else {
                Interval::at_most(value.saturating_sub(1))
            }
        };
        let mut stack = vec![beyond(start)];
        for _ in 0..SEEK_STEPS {
            let Some(next) = stack.pop() else {
                break;
            };
            let Some(possible) = self.assuming(slot, next, |solver| solver.domains[slot]) else {
                continue;
            };
            let nearest = if upward { possible.lo } else { possible.hi };
            if accept(self, nearest) {
                return true;
            }
            let rest = possible.meet(beyond(nearest));
            if !rest.is_empty() {
                let middle = (rest.lo >> 1) + (rest.hi >> 1);
                let low = rest.meet(Interval::at_most(middle));
                let high = rest.meet(Interval::at_least(middle + 1));
                stack.extend(if upward { [high, low] } else { [low, high] });
            }
        }
        false
    }

    /// Narrows a slot, calls `look`, and undoes the narrowing. `None` if the narrowing conflicts.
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

    /// Counts a refused choice against the constraint at `span`, for the message if drawing fails.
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

    /// Narrows a slot to the single value nearest to `wanted` that propagation allows.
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
        self.failures > BASE_FAILURES + FAILURES_PER_VALUE * self.values
    }
}
