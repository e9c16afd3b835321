//! Builds a valid input one value at a time.
//!
//! The solver keeps an interval for each name, and narrows them all after each choice, so
//! most dead ends are never entered. A [`Source`] makes the choices: at random, in order, or
//! after a model. In each row, the single values are chosen before the runs under them.

pub mod implied;
pub mod interval;
mod narrow;
pub mod system;
mod totals;
mod walk;

use std::collections::{HashSet, VecDeque};

use self::interval::Interval;
use self::narrow::Reach;
use self::system::{Kind, Slot, System};
pub use self::walk::{Row, Share, Source, Stuck};
use super::language::data::Input;
use super::language::error::{Span, SpecError};
use super::language::eval::{Cursor, KeyValue, occurrences};
use super::language::model::{Form, Model, VarId};

/// The cursor's row in a scope that is not being filled. No column reaches it.
const CLOSED: usize = usize::MAX / 2;
/// How many failures are allowed outright, and how many more for each value that is gained.
const PATIENCE: (usize, usize) = (4000, 30);
const SEEK_STEPS: usize = 260;

/// Why a value was not taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    Conflict,
    /// It would repeat a key that must be distinct.
    Repeat,
}

#[derive(Clone, Default)]
struct Keys {
    digests: HashSet<u128>,
    /// The same in the order of their rows, for undoing.
    by_row: Vec<(usize, u128)>,
}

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
    reach: Reach<'s>,
    /// For each aggregate, its value after each finished row.
    running: Vec<Vec<(usize, i128)>>,
    /// For each listing, the keys of the finished rows.
    keys: Vec<Keys>,
    /// How often each constraint has refused a choice.
    blamed: Vec<(Span, usize)>,
    /// The first constraint that could not hold, even if only in rows that need not exist.
    never_met: Option<usize>,
    failures: usize,
    values: usize,
}

/// Narrows the initial domains of `system`, or finds its constraints contradictory. A
/// `narrowed` one may well leave a repeat no possible row; a description may not.
pub fn prepare(system: &mut System, narrowed: bool) -> Result<(), SpecError> {
    let mut solver = Solver::new(system);
    // Later rounds see which repeats cannot be empty.
    for _ in 0..3 {
        for id in 0..system.constraints.len() {
            solver.wake(id);
            let possible = solver.propagate();
            if let Some(broken) = solver.never_met.take().filter(|_| !possible || !narrowed) {
                return Err(contradiction(system, broken, id));
            }
        }
    }
    system.initial = solver.domains;
    Ok(())
}

/// Names the constraint whose arrival showed the conflict, and those that share its names.
fn contradiction(system: &System, broken: usize, newest: usize) -> SpecError {
    let model = &system.model;
    let span_of = |id: usize| &system.constraints[id].span;
    let is_written = |span: &Span| {
        let is_listed = model.listings.iter().any(|listing| listing.span == *span);
        is_listed || model.rules.iter().any(|rule| rule.span == *span)
    };
    let mut related = vec![newest, broken];
    for slot in system
        .slots
        .iter()
        .filter(|slot| slot.watchers.contains(&broken))
    {
        related.extend(&slot.watchers);
    }
    if let Kind::Total(aggregate) = system.constraints[broken].kind {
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
            reach: Reach::default(),
            running: vec![Vec::new(); model.aggregates.len()],
            keys: vec![Keys::default(); system.listings.len()],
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
        self.settle(var, value)
    }

    pub fn try_text(&mut self, var: VarId, text: &[u8]) -> Result<(), Refusal> {
        self.input.columns[var].push_text(text);
        self.settle(var, text.len() as i128)
    }

    fn settle(&mut self, var: VarId, number: i128) -> Result<(), Refusal> {
        let (mark, row) = (self.mark(), self.cursor.row_of(var));
        let repeated = (self.system.completes[var].iter().copied()).find(|&listing| {
            self.key(listing)
                .is_some_and(|key| self.keys[listing].digests.contains(&key))
        });
        let refusal = if let Some(listing) = repeated {
            self.blame(&self.system.listings[listing].span);
            Refusal::Repeat
        } else if self.domains[var].contains(number) && self.adopt(var, number) {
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
    fn adopt(&mut self, var: VarId, number: i128) -> bool {
        let (model, row) = (self.model, self.cursor.row_of(var));
        self.reach = Reach::default();
        self.set(var, Interval::point(number));
        for (id, tally) in model
            .tallies
            .iter()
            .enumerate()
            .filter(|(_, tally)| tally.var == var)
        {
            let count = occurrences(
                self.input.columns[var].text(row).unwrap_or_default(),
                &tally.needle,
            );
            if !self.narrow_slot(self.system.tally_slot(id), Interval::point(count as i128)) {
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
        match &case.forms[form] {
            Form {
                number: Some(number),
                ..
            } => self.try_number(case.tag, *number),
            form => self.try_text(case.tag, &form.label),
        }
    }

    /// A digest of the current row's key and group. At 128 bits, two never collide.
    fn key(&mut self, listing: usize) -> Option<u128> {
        const ODD: u128 = 0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c835;
        let listing = &self.system.listings[listing];
        let mix = |digest: u128, part: u128| (digest.rotate_left(61) ^ part).wrapping_mul(ODD);
        let mut parts = Vec::new();
        let whole = self.cursor.key(&self.input, &listing.key, &mut parts);
        whole.then(|| {
            parts.iter().fold(
                mix(ODD, self.cursor.rows[listing.group] as u128),
                |digest, part| match part {
                    KeyValue::Number(number) => mix(digest, *number as u128),
                    KeyValue::Text(text) => text
                        .iter()
                        .fold(mix(digest, text.len() as u128), |digest, &byte| {
                            mix(digest, byte.into())
                        }),
                },
            )
        })
    }

    /// Gives `var` a permitted value near `wanted`, looking on the side `upward` first.
    pub fn try_near(&mut self, var: VarId, wanted: i128, upward: bool) -> bool {
        self.seek(var, wanted, upward, &mut |solver, value| {
            solver.try_number(var, value).is_ok()
        })
    }

    /// Offers `accept` the values of a slot outwards from `wanted`. Halving passes over the
    /// stretches that propagation can rule out as a whole.
    pub fn seek(
        &mut self,
        slot: Slot,
        wanted: i128,
        upward: bool,
        accept: &mut dyn FnMut(&mut Self, i128) -> bool,
    ) -> bool {
        let wanted = self.domains[slot].nearest(wanted);
        if accept(self, wanted) {
            return true;
        }
        [upward, !upward].into_iter().any(|upward| {
            let beyond = |value: i128| match upward {
                true => Interval::at_least(value.saturating_add(1)),
                false => Interval::at_most(value.saturating_sub(1)),
            };
            let mut stretches = vec![beyond(wanted)];
            for _ in 0..SEEK_STEPS {
                let Some(stretch) = stretches.pop() else {
                    break;
                };
                let Some(stretch) = self.supposing(slot, stretch, |solver| solver.domains[slot])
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
                    stretches.extend([halves[usize::from(upward)], halves[usize::from(!upward)]]);
                }
            }
            false
        })
    }

    /// What `look` sees with a slot narrowed for a moment; `None` if it cannot be.
    pub fn supposing<T>(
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

    /// About how many choices have been made.
    pub fn effort(&self) -> usize {
        self.failures + self.values
    }

    /// Whether so much has failed that starting afresh is the better bet.
    pub fn is_weary(&self) -> bool {
        self.failures > PATIENCE.0 + PATIENCE.1 * self.values
    }
}
