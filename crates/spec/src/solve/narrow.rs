//! Constraint propagation. Each name or total has a *slot*, whose *domain* is the interval of
//! values that it can still take. *Revising* a constraint cuts impossible values off the ends of
//! domains, and this goes on until no constraint can cut any more.
//!
//! A *scope* is an array or a `repeat`, with a *row* for each repetition, and is *open* while a row
//! is being filled. A *guard* limits a name or a constraint to some forms of a `case` line.
//!
//! `range` computes the values that an expression can take, from the leaves up. `narrow` pushes a
//! demand on an expression down to its names. Every change goes on a trail, so that `undo` can take
//! it back.

use super::interval::Interval;
use super::system::{Constraint, ConstraintKind, Slot};
use super::{CLOSED, Solver};
use crate::language::expr::{Cmp, Expr, Quantifier, QuantifierKind};
use crate::language::model::{Guard, KeyPart, ROOT, ScopeId, VarId};
use crate::language::number::is_prime;

/// One propagation revises constraints at most `BASE_STEPS` times, plus `STEPS_PER_CONSTRAINT` for
/// each in the system. Otherwise `a < b; b < a` would shrink its domains one value at a time.
const BASE_STEPS: usize = 100;
const STEPS_PER_CONSTRAINT: usize = 20;

/// Which domains the constraint being revised may narrow. A constraint on the rows of an array says
/// nothing about outer names if the array may be empty. Likewise, one on a form of a `case` line
/// says nothing about names that other forms have too.
#[derive(Clone, Copy, Default)]
pub struct Narrowable<'s> {
    /// Only the names of scopes at least this deep.
    pub depth: usize,
    /// Only the names that exist solely in these forms.
    pub guards: &'s [Guard],
}

fn opposite(cmp: Cmp) -> Cmp {
    match cmp {
        Cmp::Lt => Cmp::Ge,
        Cmp::Le => Cmp::Gt,
        Cmp::Eq => Cmp::Ne,
        Cmp::Ne => Cmp::Eq,
        Cmp::Ge => Cmp::Lt,
        Cmp::Gt => Cmp::Le,
    }
}

/// The possible values of a condition, where 0 is false and 1 is true.
fn truth(can_be_false: bool, can_be_true: bool) -> Interval {
    Interval::new((!can_be_false).into(), can_be_true.into())
}

impl<'s> Solver<'s> {
    /// Narrows a domain and all that follows from it. On `false`, the caller must undo.
    pub fn restrict(&mut self, slot: Slot, to: Interval) -> bool {
        self.narrowable = Narrowable::default();
        self.narrow_slot(slot, to) && self.propagate()
    }

    /// Narrows a domain if the constraints allow it.
    pub fn try_restrict(&mut self, slot: Slot, to: Interval) -> bool {
        let mark = self.mark();
        let possible = self.restrict(slot, to);
        if !possible {
            self.undo(mark);
        }
        possible
    }

    /// Narrows the names in `expr` so that it lies in `to`, if the constraints allow it.
    pub fn try_narrow(&mut self, expr: &Expr, to: Interval) {
        let mark = self.mark();
        self.narrowable = Narrowable::default();
        if !(self.narrow(expr, to) && self.propagate()) {
            self.undo(mark);
        }
    }

    /// A point on the trail, for `undo`.
    pub fn mark(&self) -> usize {
        self.trail.len()
    }

    /// Restores the domains as they were at `mark`, and empties the queue.
    pub fn undo(&mut self, mark: usize) {
        for (slot, domain) in self.trail.drain(mark..).rev() {
            self.domains[slot] = domain;
        }
        while let Some(id) = self.queue.pop_front() {
            self.queued[id] = false;
        }
    }

    /// Replaces a domain, and queues the constraints that read it. In an open row, plain bounds on
    /// the slot itself are skipped, since every value in its domain meets them.
    pub(super) fn set(&mut self, slot: Slot, domain: Interval) {
        self.trail
            .push((slot, std::mem::replace(&mut self.domains[slot], domain)));
        let info = &self.system.slots[slot];
        let chosen_now = self.is_open(info.scope);
        for &id in &info.watchers {
            if !(chosen_now && self.system.constraints[id].bounds == Some(slot)) {
                self.wake(id);
            }
        }
    }

    /// Queues a constraint to be revised, unless it is queued already.
    pub(super) fn wake(&mut self, id: usize) {
        if !std::mem::replace(&mut self.queued[id], true) {
            self.queue.push_back(id);
        }
    }

    /// Whether a row of `scope` is being filled.
    pub(super) fn is_open(&self, scope: ScopeId) -> bool {
        self.cursor.rows[scope] != CLOSED
    }

    /// Revises the queued constraints until none is left. Returns `false` on a conflict.
    pub(super) fn propagate(&mut self) -> bool {
        let mut steps = BASE_STEPS + STEPS_PER_CONSTRAINT * self.queued.len();
        while let Some(id) = self.queue.pop_front() {
            self.queued[id] = false;
            if steps > 0 && !self.revise(id) {
                self.blame(&self.system.constraints[id].span);
                return false;
            }
            steps = steps.saturating_sub(1);
        }
        true
    }

    /// Whether the current form of a `case` line passes `guard`, if the form is known.
    pub(super) fn passes(&self, guard: &Guard) -> Option<bool> {
        self.domains[self.system.form_slot(guard.case)]
            .value()
            .map(|form| guard.includes(form as usize))
    }

    /// How many rows `scope` can have under one row of its parent.
    pub fn length(&mut self, scope: ScopeId) -> Interval {
        let scope = &self.model.scopes[scope];
        let exists = scope.guard.map_or(Some(true), |guard| self.passes(&guard));
        if exists == Some(false) {
            return Interval::point(0);
        }
        let length = self.range(&scope.count).meet(Interval::at_least(0));
        match exists {
            Some(_) => length,
            None => length.hull(Interval::point(0)),
        }
    }

    /// Walks outwards from `scope` to the first scope that may have no rows. Gives `ROOT` if there
    /// is none, so that the input is sure to have a row of `scope`.
    fn sure_within(&mut self, mut scope: ScopeId) -> ScopeId {
        while !self.is_open(scope) && scope != ROOT && self.length(scope).lo >= 1 {
            scope = self.model.parent(scope);
        }
        if self.is_open(scope) { ROOT } else { scope }
    }

    /// Narrows the domains by one constraint. Returns `false` if it cannot hold, and the rows that
    /// it applies to cannot be avoided either.
    fn revise(&mut self, id: usize) -> bool {
        let constraint: &'s Constraint = &self.system.constraints[id];
        let guards = &constraint.guards;
        if guards.iter().any(|it| self.passes(it) == Some(false)) {
            return true;
        }
        // Skip it until the values that it reads from other rows, such as `prev(a)`, exist.
        for need in &constraint.needs {
            if !self.is_open(constraint.scope) || self.cursor.eval(&self.input, need).is_err() {
                return true;
            }
        }
        // While the form is not chosen, a conflict only rules that form out.
        let certain = guards.iter().all(|it| self.passes(it).is_some());
        let within = self.sure_within(constraint.scope);
        self.narrowable = Narrowable {
            depth: self.model.scopes[within].depth,
            guards: if certain { &[] } else { &constraint.guards },
        };
        let possible = match &constraint.kind {
            ConstraintKind::Test(test) => self.narrow(test, Interval::TRUE),
            ConstraintKind::Total(aggregate) => self.narrow_total(*aggregate),
            ConstraintKind::Capacity(key) => self.narrow_capacity(*key),
        };
        if !possible {
            self.never_met.get_or_insert(id);
        }
        possible || !certain || self.forbid_rows(within)
    }

    /// Demands that `scope` has no rows, since none could meet its constraints.
    fn forbid_rows(&mut self, scope: ScopeId) -> bool {
        let info = &self.model.scopes[scope];
        if scope == ROOT {
            return false;
        }
        if info.guard.is_some_and(|it| self.passes(&it) != Some(true)) {
            return true;
        }
        let within = self.sure_within(info.parent);
        self.narrowable = Narrowable {
            depth: self.model.scopes[within].depth,
            guards: &[],
        };
        self.narrow(&info.count, Interval::at_most(0)) || self.forbid_rows(within)
    }

    /// Intersects a domain with `target`, if `narrowable` permits. Returns `false` if they are
    /// disjoint.
    pub(super) fn narrow_slot(&mut self, slot: Slot, target: Interval) -> bool {
        let narrowed = self.domains[slot].meet(target);
        if narrowed.is_empty() || narrowed == self.domains[slot] {
            return !narrowed.is_empty();
        }
        let info = &self.system.slots[slot];
        let implies = |other: &Guard| {
            info.guard
                .is_some_and(|own| own.case == other.case && own.forms & !other.forms == 0)
        };
        if self.model.scopes[info.scope].depth >= self.narrowable.depth
            && self.narrowable.guards.iter().all(implies)
        {
            self.set(slot, narrowed);
        }
        true
    }

    /// The values that `expr` can still take.
    pub fn range(&mut self, expr: &Expr) -> Interval {
        match expr {
            Expr::Const(value) => Interval::point(*value),
            Expr::Var(var) => self.domains[*var],
            Expr::TextCount(text_count) => self.domains[self.system.text_count_slot(*text_count)],
            Expr::Aggregate(aggregate) => self.domains[self.system.total_slot(*aggregate)],
            Expr::Index(scope) if !self.is_open(*scope) => {
                Interval::new(1, self.length(*scope).hi.max(1))
            }
            Expr::Index(_)
            | Expr::Prev(_)
            | Expr::RunningSum(_)
            | Expr::Element(..)
            | Expr::Part(..)
            | Expr::CountIn(..)
            | Expr::Bound(_) => self.known(expr).unwrap_or(Interval::ALL),
            Expr::CompareText(..) | Expr::PartMatches(..) => {
                self.known(expr).unwrap_or(Interval::EITHER)
            }
            Expr::Member(needle, id) => self
                .known(expr)
                .unwrap_or_else(|| self.member_range(needle, *id)),
            // On a partly filled input, a missing element cannot be told from one that is to come.
            Expr::Quantified(_) => Interval::EITHER,
            Expr::Matches(var, pattern) => self.known(expr).unwrap_or_else(|| {
                let lengths = self.pattern_lengths(*pattern);
                truth(true, !self.domains[*var].meet(lengths).is_empty())
            }),
            Expr::Abs(a) => match self.range(a) {
                range if range.is_empty() => Interval::EMPTY,
                range => range.abs(),
            },
            Expr::Binary(op, a, b) => self.range(a).apply(*op, self.range(b)),
            Expr::Compare(cmp, a, b) => {
                let (a, b) = (self.range(a), self.range(b));
                let possible = |cmp| !b.is_empty() && !a.related(cmp, b).is_empty();
                truth(possible(opposite(*cmp)), possible(*cmp))
            }
            Expr::Prime(a) => self.range(a).value().map_or(Interval::EITHER, |value| {
                Interval::point(is_prime(value).into())
            }),
            Expr::Not(a) => Interval::TRUE.minus(self.range(a)),
            Expr::All(parts) => parts.iter().fold(Interval::TRUE, |all, part| {
                let part = self.range(part);
                Interval::new(all.lo.min(part.lo), all.hi.min(part.hi))
            }),
            Expr::Any(parts) => parts.iter().fold(Interval::FALSE, |any, part| {
                let part = self.range(part);
                Interval::new(any.lo.max(part.lo), any.hi.max(part.hi))
            }),
        }
    }

    /// The value of `expr`, if all that it reads has been chosen.
    fn known(&mut self, expr: &Expr) -> Option<Interval> {
        let value = self.cursor.eval(&self.input, expr).ok()?;
        Some(Interval::point(value))
    }

    fn pattern_lengths(&mut self, pattern: usize) -> Interval {
        let (shortest, longest) = &self.system.lengths[pattern];
        let lo = self.range(shortest).lo.max(0);
        match longest {
            Some(longest) => Interval::new(lo, self.range(longest).hi),
            None => Interval::at_least(lo),
        }
    }

    /// Narrows the names in `expr` so that its value can lie in `target`. Returns `false` if it
    /// cannot.
    pub(super) fn narrow(&mut self, expr: &Expr, target: Interval) -> bool {
        // For a condition, the second member is the truth that is demanded, if only one will do.
        match (expr, target.meet(Interval::EITHER).value()) {
            (Expr::Var(var), _) => self.narrow_slot(*var, target),
            (Expr::TextCount(text_count), _) => {
                self.narrow_slot(self.system.text_count_slot(*text_count), target)
            }
            (Expr::Aggregate(aggregate), _) => {
                self.narrow_slot(self.system.total_slot(*aggregate), target)
            }
            (Expr::Abs(a), _) => {
                let allowed = self.range(a).with_abs(target);
                self.narrow(a, allowed)
            }
            (Expr::Binary(op, a, b), _) => {
                let (left, right) = (self.range(a), self.range(b));
                let all = left.apply(*op, right);
                let result = all.meet(target);
                if result.is_empty() || result == all {
                    return !result.is_empty();
                }
                let (left, right) = result.operands(*op, left, right);
                self.narrow(a, left) && self.narrow(b, right)
            }
            (Expr::Compare(cmp, a, b), Some(wanted)) => {
                self.relate(a, if wanted == 1 { *cmp } else { opposite(*cmp) }, b)
            }
            (Expr::Not(a), Some(wanted)) => self.narrow(a, Interval::point(1 - wanted)),
            (Expr::All(parts), Some(wanted @ 1)) | (Expr::Any(parts), Some(wanted @ 0)) => parts
                .iter()
                .all(|part| self.narrow(part, Interval::point(wanted))),
            (Expr::All(parts) | Expr::Any(parts), Some(wanted)) => {
                self.narrow_one_of(parts, wanted)
            }
            (Expr::Member(needle, id), Some(_)) if self.range(expr) == Interval::EITHER => {
                let slot = self.member_slot(needle, *id);
                slot.is_none_or(|slot| self.narrow_slot(slot, target))
            }
            (Expr::Quantified(it), Some(1)) if it.kind == QuantifierKind::For => {
                self.narrow_each(it)
            }
            (Expr::Prime(a), Some(1)) => {
                let primes = primes_within(self.range(a));
                self.narrow(a, primes)
            }
            (Expr::Matches(var, pattern), Some(1)) => match self.known(expr) {
                Some(matched) => matched == Interval::TRUE,
                None => {
                    let (shortest, longest) = &self.system.lengths[*pattern];
                    let length = Expr::Var(*var);
                    self.relate(shortest, Cmp::Le, &length)
                        && longest
                            .iter()
                            .all(|longest| self.relate(&length, Cmp::Le, longest))
                }
            },
            _ => !self.range(expr).meet(target).is_empty(),
        }
    }

    /// Narrows by the body of a `for`, at each index where the elements that it reads are known.
    fn narrow_each(&mut self, quantifier: &Quantifier) -> bool {
        let Ok(mut values) = self.cursor.values(&self.input, quantifier) else {
            return true;
        };
        let mut elements = Vec::new();
        if !quantifier.body.has_quantifier() {
            quantifier
                .body
                .walk(&mut |part| elements.extend(self.model.base_of(part).map(|_| part)));
        }
        let possible = values.all(|value| {
            self.cursor.bound[quantifier.id] = Some(value);
            elements.iter().any(|it| self.known(it).is_none())
                || self.narrow(&quantifier.body, Interval::TRUE)
        });
        self.cursor.bound[quantifier.id] = None;
        possible
    }

    /// Narrows both sides so that `a cmp b` can hold.
    fn relate(&mut self, a: &Expr, cmp: Cmp, b: &Expr) -> bool {
        let (left, right) = (self.range(a), self.range(b));
        let new_left = left.related(cmp, right);
        let new_right = right.related(cmp.mirrored(), left);
        !new_left.is_empty()
            && !new_right.is_empty()
            && (new_left == left || self.narrow(a, new_left))
            && (new_right == right || self.narrow(b, new_right))
    }

    /// Demands that at least one of `parts` has the truth `wanted`. If only one still can, it must.
    fn narrow_one_of(&mut self, parts: &[Expr], wanted: i128) -> bool {
        let mut open = Vec::new();
        for part in parts {
            match self.range(part) {
                range if range.value() == Some(wanted) => return true,
                range if range.contains(wanted) => open.push(part),
                _ => {}
            }
        }
        match open[..] {
            [] => false,
            [only] => self.narrow(only, Interval::point(wanted)),
            _ if wanted == 1 => self.narrow_to_hull(&open),
            _ => true,
        }
    }

    /// Bounds a name that each of the alternatives bounds, as in `x = 1 or 5 <= x <= 9`.
    fn narrow_to_hull(&mut self, alternatives: &[&Expr]) -> bool {
        let mut first = alternatives[0];
        while let Expr::All(parts) = first {
            first = &parts[0];
        }
        first.solved_for_names().into_iter().all(|(var, ..)| {
            let hull = alternatives
                .iter()
                .map(|part| self.allowed_by(part, var))
                .fold(Interval::EMPTY, Interval::hull);
            self.narrow_slot(var, hull)
        })
    }

    /// The part of the domain of `var` that the plain comparisons in `test` leave.
    fn allowed_by(&mut self, test: &Expr, var: VarId) -> Interval {
        let domain = self.domains[var];
        match test {
            Expr::All(parts) => parts
                .iter()
                .fold(domain, |all, part| all.meet(self.allowed_by(part, var))),
            Expr::Compare(cmp, a, b) if **a == Expr::Var(var) => {
                domain.related(*cmp, self.range(b))
            }
            Expr::Compare(cmp, a, b) if **b == Expr::Var(var) => {
                domain.related(cmp.mirrored(), self.range(a))
            }
            _ => domain,
        }
    }

    /// The pigeonhole principle for `distinct`: there are no more rows than values of `key`.
    fn narrow_capacity(&mut self, key: usize) -> bool {
        let key = &self.system.unique[key];
        if self.is_open(key.scope) {
            return true;
        }
        let keys = match key.unordered_names() {
            Some(names) => self.pair_count(names),
            None => key.parts.iter().fold(1i128, |keys, part| {
                keys.saturating_mul(match part {
                    KeyPart::Number(expr) => self.range(expr).size(),
                    KeyPart::Text(var) => self.string_count(*var),
                })
            }),
        };
        self.narrow(&self.model.scopes[key.scope].count, Interval::at_most(keys))
    }

    /// An upper bound on the number of different unordered pairs that two names can be.
    fn pair_count(&self, names: [VarId; 2]) -> i128 {
        let [u, v] = names.map(|var| self.domains[var]);
        let ordered = u.size().saturating_mul(v.size());
        if ordered == i128::MAX {
            return ordered;
        }
        // Two values that both names can take make the same pair in either order.
        let shared = u.meet(v).size();
        let must_differ = self.model.relation(names).is_some_and(|it| !it.holds(0, 0));
        ordered - shared * (shared - 1) / 2 - if must_differ { shared } else { 0 }
    }

    /// An upper bound on the number of different strings that `var` can be.
    fn string_count(&mut self, var: VarId) -> i128 {
        let lengths = self.domains[var].meet(Interval::at_least(0));
        let counts = super::implied::required_patterns(self.model, var).map(|pattern| {
            match self.model.patterns[pattern].1.alphabet().bytes().count() as i128 {
                1 => lengths.size(),
                // Two letters already give more strings than an `i128` can count.
                _ if lengths.hi > 128 => i128::MAX,
                letters => (lengths.lo..=lengths.hi).fold(0, |all: i128, length| {
                    all.saturating_add(letters.saturating_pow(length as u32))
                }),
            }
        });
        counts.min().unwrap_or(i128::MAX)
    }
}

/// `range` with both ends moved inwards to a prime. An infinite end stays.
fn primes_within(range: Interval) -> Interval {
    let range = range.meet(Interval::at_least(2));
    let lo = (range.lo..=range.hi).find(|&value| is_prime(value));
    let hi = (range.lo..=range.hi).rfind(|&value| value == i128::MAX || is_prime(value));
    lo.zip(hi)
        .map_or(Interval::EMPTY, |(lo, hi)| Interval::new(lo, hi))
}
