//! Edits single letters and numbers of a drawn input to meet the rules that the solver leaves out.
//! The solver chooses values in order, so it cannot meet an `exists`, a rule about single letters,
//! or a search among later values.
//!
//! Each false comparison is made true by changing the last value that it reads. Earlier values
//! stay, so one pass in order meets most rules. The caller must check the result.

use crate::language::data::Input;
use crate::language::eval::Cursor;
use crate::language::expr::{Cmp, Expr, Op, Quantifier, QuantifierKind};
use crate::language::model::{KeyPart, Model, ROOT, RowRule, VarId};
use crate::rng::Rng;
use crate::solve::implied;
use crate::solve::system::System;
use crate::{edit, letters};

/// One rule's changes may break another, so all are gone through up to this many times.
const ROUNDS: usize = 6;
/// How many values of an `exists` are tried, and how many random values for one number.
const ATTEMPTS: usize = 12;

pub fn mend(system: &System, input: &mut Input, rng: &mut Rng) {
    let model = &system.model;
    let has_letters = |rule: &RowRule| rule.test.contains(|it| matches!(it, Expr::Part(..)));
    let is_open = |rule: &&RowRule| has_letters(rule) || implied::is_deferred(model, rule);
    let rules = Vec::from_iter(model.rules.iter().filter(is_open));
    if rules.is_empty() {
        return;
    }
    let alphabets = Vec::from_iter((0..model.vars.len()).map(|var| letters::of(model, var)));
    let mut mender = Mender {
        system,
        model,
        input,
        rng,
        cursor: Cursor::new(model),
        alphabets,
        round: 0,
        changed: true,
        is_single: false,
    };
    while mender.round < ROUNDS && std::mem::take(&mut mender.changed) {
        for rule in &rules {
            mender.cursor = Cursor::new(model);
            mender.is_single = false;
            for row in 0..mender.input.rows(rule.scope) {
                mender.cursor.go(mender.input, rule.scope, row);
                mender.meet(&rule.test);
            }
        }
        mender.round += 1;
    }
}

struct Mender<'a> {
    system: &'a System,
    model: &'a Model,
    input: &'a mut Input,
    rng: &'a mut Rng,
    cursor: Cursor<'a>,
    /// For each name, the letters that it may hold.
    alphabets: Vec<Vec<u8>>,
    round: usize,
    changed: bool,
    /// Whether one change will meet the rule, as for a plain `exists`. That change can then afford
    /// the slower checks in `row_is_valid`.
    is_single: bool,
}

impl Mender<'_> {
    fn holds(&mut self, test: &Expr) -> bool {
        self.cursor.holds(self.input, test)
    }

    /// Tries to make `test` hold, and says whether it does.
    fn meet(&mut self, test: &Expr) -> bool {
        match test {
            Expr::Quantified(it) if it.kind == QuantifierKind::For => self.meet_each(it),
            _ if self.holds(test) => true,
            Expr::Quantified(it) => {
                self.is_single = !test.has_free_variable();
                self.meet_one(it)
            }
            Expr::All(parts) => parts.iter().all(|part| self.meet(part)),
            // The consequence of an `if` comes last, and is changed before its condition.
            Expr::Any(parts) => parts.iter().rev().any(|part| self.meet(part)),
            _ => {
                let met = self.copy_text(test)
                    || self.change_letter(test)
                    || self.copy_member(test)
                    || self.change_number(test);
                self.changed |= met;
                met
            }
        }
    }

    fn meet_each(&mut self, quantifier: &Quantifier) -> bool {
        let values = self.cursor.values(self.input, quantifier);
        let met = values.into_iter().flatten().all(|value| {
            self.cursor.bound[quantifier.id] = Some(value);
            self.meet(&quantifier.body)
        });
        self.cursor.bound[quantifier.id] = None;
        met
    }

    fn meet_one(&mut self, quantifier: &Quantifier) -> bool {
        let Ok(values) = self.cursor.values(self.input, quantifier) else {
            return false;
        };
        let (low, high) = (*values.start(), *values.end());
        let met = low <= high
            && (0..ATTEMPTS).any(|_| {
                // Faults often hide at the ends.
                let anywhere = self.rng.between(low, high);
                self.cursor.bound[quantifier.id] =
                    Some(self.rng.pick(&[low, high, anywhere, anywhere]));
                self.meet(&quantifier.body)
                    && self.cursor.eval(self.input, &quantifier.body) == Ok(1)
            });
        self.cursor.bound[quantifier.id] = None;
        met
    }

    /// The parts of strings that `test` reads, each as a name, a row and a range of letters. The
    /// last comes first. After two rounds that order has not helped, so they are shuffled.
    fn parts(&mut self, test: &Expr) -> Vec<(VarId, usize, std::ops::Range<usize>)> {
        let mut parts = Vec::new();
        test.walk(&mut |part| parts.extend(self.cursor.locate_part(self.input, part)));
        parts.sort_by_key(|(var, row, letters)| std::cmp::Reverse((*var, *row, letters.start)));
        if self.round > 1 {
            self.rng.shuffle(&mut parts);
        }
        parts
    }

    /// Meets an equation of several letters by copying one side over the other.
    fn copy_text(&mut self, test: &Expr) -> bool {
        let Expr::CompareText(Cmp::Eq, a, b) = test else {
            return false;
        };
        let parts = self.parts(test);
        let Some((var, row, letters)) = parts.into_iter().next() else {
            return false;
        };
        let own = &self.input.columns[var].text(row).unwrap_or_default()[letters.clone()];
        let sides = [a, b].map(|side| self.cursor.side(self.input, side).ok());
        let is_other = |&side: &&[u8]| side != own && side.len() == own.len() && own.len() > 1;
        let Some(other) = sides
            .into_iter()
            .flatten()
            .find(is_other)
            .map(<[u8]>::to_vec)
        else {
            return false;
        };
        self.input.columns[var].text_mut(row)[letters].copy_from_slice(&other);
        self.holds(test)
    }

    fn change_letter(&mut self, test: &Expr) -> bool {
        self.parts(test).into_iter().any(|(var, row, letters)| {
            let Some(at) = letters.last() else {
                return false;
            };
            let old = self.input.columns[var].text_mut(row)[at];
            let mut choices = self.rng.shuffled(self.alphabets[var].clone());
            choices.sort_by_key(|&letter| letters::is_scarce(self.system, var, letter));
            for new in choices {
                self.input.columns[var].text_mut(row)[at] = new;
                if self.holds(test) {
                    self.keep_counts(var, (row, at), old, new);
                    return true;
                }
            }
            self.input.columns[var].text_mut(row)[at] = old;
            false
        })
    }

    /// Keeps the count of a *scarce* letter, of which the rules allow only a few, like a maze's
    /// start. `new` has replaced `old` at `place` (a row and an offset), so `old` goes elsewhere.
    fn keep_counts(&mut self, var: VarId, place: (usize, usize), old: u8, new: u8) {
        let is_scarce = |letter| letters::is_scarce(self.system, var, letter);
        let (gained, lost) = (is_scarce(new), is_scarce(old));
        if !gained && !lost {
            return;
        }
        let (model, scope) = (self.model, self.model.vars[var].scope);
        let mut terms = model.aggregates.iter().map(|it| &it.term);
        let mut rows = place.0..place.0 + 1;
        if scope != ROOT && terms.any(|term| model.vars_in(term).contains(&var)) {
            rows = self.input.run(scope, self.input.parent_row(scope, place.0));
        }
        let column = &mut self.input.columns[var];
        let can_make_up = |letter| {
            if gained {
                letter == new
            } else {
                !is_scarce(letter)
            }
        };
        let mut others = Vec::new();
        for row in rows {
            let text = column.text(row).unwrap_or_default();
            let cells = (0..text.len()).map(|at| (row, at));
            others.extend(cells.filter(|&cell| cell != place && can_make_up(text[cell.1])));
        }
        if let Some(&(row, at)) = self.rng.choose(&others) {
            column.text_mut(row)[at] = old;
        }
    }

    /// Meets a test such as `x in values(a)`. If `x` repeats, it takes one of the values of `a`. If
    /// it is a single value, it is written into `a`.
    fn copy_member(&mut self, test: &Expr) -> bool {
        let Expr::Member(needle, id) = test else {
            return false;
        };
        let (model, key) = (self.model, &self.model.lookups[*id].key);
        let rows = (self.cursor.searched_rows(self.input, *id)).unwrap_or_default();
        if rows.is_empty() {
            return false;
        }
        let row = rows.start + self.rng.below(rows.len());
        for (wanted, part) in needle.iter().zip(&key.parts) {
            let &KeyPart::Number(Expr::Var(column)) = part else {
                return false;
            };
            let entry = self.input.columns[column].get(row);
            match (wanted, entry, self.cursor.eval(self.input, wanted)) {
                (&Expr::Var(var), Some(value), _)
                    if model.vars[var].scope != key.group && !self.system.sizes[var] =>
                {
                    self.input.columns[var].set(self.cursor.row_of(var), value);
                }
                (_, Some(_), Ok(value)) if !self.system.sizes[column] => {
                    self.input.columns[column].set(row, value);
                    self.cursor.indexes[*id].truncate(row);
                }
                _ => return false,
            }
        }
        self.holds(test)
    }

    fn change_number(&mut self, test: &Expr) -> bool {
        let mut cells = Vec::new();
        test.walk(&mut |part| match part {
            Expr::Var(var) => cells.push((*var, self.cursor.row_of(*var))),
            Expr::Element(var, at) => {
                let row = self.cursor.locate(self.input, *var, at);
                cells.extend(row.map(|row| (*var, row)));
            }
            _ => {}
        });
        let values = edit::value_vars(self.system);
        cells.retain(|(var, _)| values.contains(var) && !self.model.decides_layout(*var));
        cells.sort_unstable();
        cells.into_iter().rev().any(|(var, row)| {
            let Some(old) = self.input.columns[var].get(row) else {
                return false;
            };
            for new in self.candidates(test, var, row, old) {
                self.input.columns[var].set(row, new);
                self.cursor.forget_totals();
                if self.holds(test) && self.row_is_valid(var, row) {
                    return true;
                }
            }
            self.input.columns[var].set(row, old);
            false
        })
    }

    /// New values to try for `var` in `row`. First come those where the two sides of `test` would
    /// be equal if they were linear in it, then its neighbours and bounds, then random ones.
    fn candidates(&mut self, test: &Expr, var: VarId, row: usize, old: i128) -> Vec<i128> {
        let mut values = Vec::new();
        if let Expr::Compare(_, a, b) = test {
            let gap = Expr::binary(Op::Sub, (**a).clone(), (**b).clone());
            let [here, next] = [old, old.saturating_add(1)].map(|value| {
                self.input.columns[var].set(row, value);
                self.cursor.eval(self.input, &gap).unwrap_or(0)
            });
            if let Some(steps) = here.checked_div(next.saturating_sub(here)) {
                let root = old.saturating_sub(steps);
                values.extend([root, root.saturating_add(1), root.saturating_sub(1)]);
            }
        }
        let domain = self.system.initial[var];
        if domain.is_bounded() {
            values.extend([old + 1, old - 1, domain.lo, domain.hi]);
            values.extend((0..ATTEMPTS).map(|_| self.rng.log_uniform(domain)));
        }
        values.retain(|&value| domain.contains(value));
        values
    }

    /// Whether the rules of this row and those around it still hold, as far as is quick to tell.
    fn row_is_valid(&self, var: VarId, row: usize) -> bool {
        let scope = self.model.vars[var].scope;
        let mut cursor = Cursor::new(self.model);
        cursor.go(self.input, scope, row);
        let is_cheap =
            |test: &Expr| !test.has_quantifier() && (self.is_single || !test.reads_whole_runs());
        let rules = self.model.rules.iter();
        let mut local =
            rules.filter(|it| self.model.encloses(it.scope, scope) && is_cheap(&it.test));
        local.all(|rule| cursor.holds(self.input, &rule.test))
    }
}
