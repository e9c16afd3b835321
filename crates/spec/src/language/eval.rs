//! Evaluates the expressions of a description's constraints over an input.
//!
//! A *scope* is the whole file, a repeat or an array. It has a *row* for each repetition, and its
//! rows under one row of its parent are a *run*. A `Cursor` holds the current row of each scope,
//! and a name stands for its value in that row. Loops count their steps, so that a costly
//! constraint is given up and cannot hang validation.

mod keys;
mod totals;

use std::ops::{Range, RangeInclusive};

use super::data::Input;
use super::expr::{Expr, Quantifier, QuantifierKind, Text};
use super::lookup::KeyIndex;
use super::model::{Model, ROOT, ScopeId, VarId};
use super::number;
use super::pattern::{PartialText, Pattern};

/// The most steps that checking one constraint may take: several seconds.
pub const MAX_STEPS: i128 = 200_000_000;
/// Comparing or counting so many letters costs about one step.
pub const LETTERS_A_STEP: i128 = 16;

/// Why an expression has no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Undefined {
    /// It reads a value that this row lacks, such as `prev(a)` in the first row. A constraint holds
    /// wherever this happens.
    Absent,
    /// In an output's constraint, it reads a position that does not exist, an empty part of a
    /// string, or the extreme of an empty list. That breaks the constraint, or `0 0` would meet
    /// `a[i] + a[j] = s`.
    Missing,
    /// It overflows, or divides by zero.
    Arithmetic,
}

/// The value of an expression.
pub type Evaluated = Result<i128, Undefined>;

/// The value of one part of a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum KeyValue<'a> {
    Number(i128),
    Text(&'a [u8]),
}

/// A place in an input: the current row of each scope.
pub struct Cursor<'m> {
    model: &'m Model,
    /// Whether an output has scopes with equal counts (one *shape*), whose rows must move together.
    aligns: bool,
    pub rows: Vec<usize>,
    /// A cache: for each aggregate, the outer row for which it was last evaluated, and the result.
    totals: Vec<Option<(usize, Evaluated)>>,
    /// The value of each variable of a quantifier, while it has one.
    pub bound: Vec<Option<i128>>,
    /// For each lookup, such as `x in values(a)`, the keys of the rows searched so far.
    pub indexes: Vec<KeyIndex>,
    /// For each running sum, its value in each row so far.
    pub running: Vec<Vec<Evaluated>>,
    /// How many more steps the loops may take. Once it is negative they end early, and the caller
    /// must discard the result.
    pub steps_left: i128,
}

impl<'m> Cursor<'m> {
    pub fn new(model: &'m Model) -> Self {
        let mut scopes = model.scopes.iter().enumerate();
        Cursor {
            model,
            aligns: model.is_output && scopes.any(|(id, scope)| scope.shape != id),
            rows: vec![0; model.scopes.len()],
            totals: vec![None; model.aggregates.len()],
            running: vec![Vec::new(); model.running_sums.len()],
            bound: vec![None; model.bound_names.len()],
            indexes: vec![KeyIndex::default(); model.lookups.len()],
            steps_left: i128::MAX,
        }
    }

    /// Counts `steps`, and says whether they are still within the limit.
    #[inline]
    pub fn spend(&mut self, steps: i128) -> bool {
        self.steps_left = self.steps_left.saturating_sub(steps);
        self.steps_left >= 0
    }

    /// Moves to `row` of the scope `target`, and to the rows that enclose it or go with it.
    #[inline]
    pub fn go(&mut self, input: &Input, target: ScopeId, mut row: usize) {
        let mut scope = target;
        while scope != ROOT {
            self.rows[scope] = row;
            let parent = self.model.parent(scope);
            let same_run = parent == ROOT || input.run(scope, self.rows[parent]).contains(&row);
            row = if same_run {
                self.rows[parent]
            } else {
                input.parent_row(scope, row)
            };
            scope = parent;
        }
        if self.aligns {
            self.align_with(input, target);
        }
    }

    /// Moves each scope that has the shape of `leader`, or of a scope around it, to the matching
    /// position. A scope whose form is not taken gets the row after its last, which has no values.
    pub fn align_with(&mut self, input: &Input, leader: ScopeId) {
        let model = self.model;
        for scope in 1..model.scopes.len() {
            let twin = match model.counterpart(scope, leader) {
                Some(twin) if twin != scope => twin,
                _ => continue,
            };
            let position = if model.scopes[scope].optional {
                0
            } else {
                self.rows[twin].saturating_sub(self.run(input, twin).start)
            };
            let row = self.run(input, scope).nth(position);
            self.rows[scope] = row.unwrap_or_else(|| input.rows(scope));
        }
    }

    /// Must be called when values that an aggregate has read change.
    pub fn forget_totals(&mut self) {
        self.totals.fill(None);
    }

    /// The current row of `var`.
    #[inline]
    pub fn row_of(&self, var: VarId) -> usize {
        self.rows[self.model.vars[var].scope]
    }

    /// Whether `test` is true here, or does not apply.
    #[inline]
    pub fn holds(&mut self, input: &Input, test: &Expr) -> bool {
        match self.eval(input, test) {
            Ok(truth) => truth != 0,
            Err(undefined) => undefined == Undefined::Absent,
        }
    }

    pub fn eval(&mut self, input: &Input, expr: &Expr) -> Evaluated {
        let at = |var: VarId, row: usize| input.columns[var].get(row).ok_or(Undefined::Absent);
        Ok(match expr {
            Expr::Const(value) => *value,
            Expr::Var(var) => at(*var, self.row_of(*var))?,
            Expr::Index(scope) => (self.rows[*scope] - self.run(input, *scope).start) as i128 + 1,
            Expr::Prev(var) => {
                let start = self.run(input, self.model.vars[*var].scope).start;
                let mut before = (start..self.row_of(*var)).rev();
                before
                    .find_map(|row| input.columns[*var].get(row))
                    .ok_or(Undefined::Absent)?
            }
            Expr::Element(var, positions) => at(*var, self.locate(input, *var, positions)?)?,
            Expr::Part(..) => self.letters(input, expr)?.len() as i128,
            Expr::CountIn(part, needle) => occurrences(self.letters(input, part)?, needle) as i128,
            Expr::PartMatches(part, pattern) => {
                let text = PartialText::whole(self.letters(input, part)?);
                self.matches(input, &self.model.part_patterns[*pattern], text)?
                    .into()
            }
            Expr::Member(needle, id) => self.is_member(input, needle, *id)?.into(),
            Expr::Bound(id) => self.bound[*id].ok_or(Undefined::Absent)?,
            Expr::Quantified(quantifier) => {
                let found = self.deciding_value(input, quantifier);
                self.bound[quantifier.id] = None;
                (found? == (quantifier.kind == QuantifierKind::Exists)).into()
            }
            Expr::TextCount(id) => {
                let text_count = &self.model.text_counts[*id];
                occurrences(self.text(input, text_count.var)?, &text_count.needle) as i128
            }
            Expr::Aggregate(id) => self.aggregate(input, *id)?,
            Expr::RunningSum(id) => self.running_sum(input, *id)?,
            Expr::Abs(a) => self
                .eval(input, a)?
                .checked_abs()
                .ok_or(Undefined::Arithmetic)?,
            Expr::Binary(op, a, b) => {
                let (a, b) = both(self.eval(input, a), self.eval(input, b))?;
                op.apply(a, b).ok_or(Undefined::Arithmetic)?
            }
            Expr::Compare(cmp, a, b) => {
                let (a, b) = both(self.eval(input, a), self.eval(input, b))?;
                cmp.holds(a, b).into()
            }
            Expr::CompareText(cmp, a, b) => {
                let (a, b) = both(self.side(input, a), self.side(input, b))?;
                cmp.holds(a, b).into()
            }
            Expr::Matches(var, pattern) => {
                let subject = PartialText::whole(self.text(input, *var)?);
                self.matches(input, &self.model.patterns[*pattern].1, subject)?
                    .into()
            }
            Expr::Prime(a) => number::is_prime(self.eval(input, a)?).into(),
            Expr::Not(a) => (self.eval(input, a)? == 0).into(),
            Expr::All(parts) => self.decide(input, parts, 0)?,
            Expr::Any(parts) => self.decide(input, parts, 1)?,
        })
    }

    /// The row of `var` that `var[p1][p2]...` stands for. Each position counts from 1 in its run.
    pub fn locate(
        &mut self,
        input: &Input,
        var: VarId,
        positions: &[Expr],
    ) -> Result<usize, Undefined> {
        let mut row = self.rows[self.model.ancestor(var, positions.len())];
        for (level, position) in (0..positions.len()).rev().zip(positions) {
            let scope = self.model.ancestor(var, level);
            let skip = usize::try_from(self.eval(input, position)?.saturating_sub(1));
            row = match skip.ok().and_then(|skip| input.run(scope, row).nth(skip)) {
                Some(found) => found,
                None if self.has_list(input, scope, row) => return Err(self.out_of_range()),
                None => return Err(Undefined::Absent),
            };
        }
        Ok(row)
    }

    /// Whether the array or repeat `scope` exists under `parent_row`, even if it is empty. It does
    /// not if that row has taken another form.
    fn has_list(&self, input: &Input, scope: ScopeId, parent_row: usize) -> bool {
        let scope = &self.model.scopes[scope];
        !scope.optional
            && parent_row < input.rows(scope.parent)
            && input.admits(self.model, scope.guard, parent_row)
    }

    /// Reading past the end of a list breaks a constraint on an output, but not one on an input.
    fn out_of_range(&self) -> Undefined {
        if self.model.is_output {
            Undefined::Missing
        } else {
            Undefined::Absent
        }
    }

    /// The name, the row and the range of letters that a substring such as `s[a..b]` stands for.
    pub fn locate_part(
        &mut self,
        input: &Input,
        part: &Expr,
    ) -> Result<(VarId, usize, Range<usize>), Undefined> {
        if let Expr::Part(var, positions) = part {
            if let [outer @ .., first, last] = &positions[..] {
                let row = self.locate(input, *var, outer)?;
                let (first, last) = (self.eval(input, first)?, self.eval(input, last)?);
                let length = input.columns[*var].get(row).ok_or(Undefined::Absent)?;
                // An empty part would let an output meet any condition on its letters.
                let fewest_letters = i128::from(self.model.is_output);
                if 1 <= first && first - 1 + fewest_letters <= last && last <= length {
                    return Ok((*var, row, first as usize - 1..last as usize));
                }
                return Err(self.out_of_range());
            }
        }
        Err(Undefined::Absent)
    }

    pub fn letters<'i>(&mut self, input: &'i Input, part: &Expr) -> Result<&'i [u8], Undefined> {
        let (var, row, letters) = self.locate_part(input, part)?;
        self.spend(letters.len() as i128 / LETTERS_A_STEP);
        Ok(&input.columns[var].text(row).unwrap_or_default()[letters])
    }

    /// The values that the variable of a quantifier takes.
    pub fn values(
        &mut self,
        input: &Input,
        quantifier: &Quantifier,
    ) -> Result<RangeInclusive<i128>, Undefined> {
        let low = self.eval(input, &quantifier.low)?;
        let high = self.eval(input, &quantifier.high)?;
        // A range that the description leaves unbounded must not make validation hang.
        if high.saturating_sub(low) > MAX_STEPS {
            self.spend(high.saturating_sub(low));
            return Err(Undefined::Arithmetic);
        }
        Ok(low..=high)
    }

    /// Searches for a value that breaks a `for` or meets an `exists`, and says whether there is
    /// one. The variable is left bound to that value, so that a message can show it.
    pub fn deciding_value(
        &mut self,
        input: &Input,
        quantifier: &Quantifier,
    ) -> Result<bool, Undefined> {
        let mut found = Ok(false);
        for value in self.values(input, quantifier)? {
            self.bound[quantifier.id] = Some(value);
            if !self.spend(1) {
                break;
            }
            match (quantifier.kind, self.eval(input, &quantifier.body)) {
                (QuantifierKind::For, Ok(0) | Err(Undefined::Arithmetic)) => return Ok(true),
                (QuantifierKind::For, Err(Undefined::Missing)) => return Err(Undefined::Missing),
                (QuantifierKind::Exists, Ok(1)) => return Ok(true),
                (QuantifierKind::Exists, Err(Undefined::Missing)) => {
                    found = Err(Undefined::Missing)
                }
                _ => {}
            }
        }
        found
    }

    /// Charges the steps that the nested `for` loops of `test` would take, without evaluating their
    /// bodies. That shows quickly when a check has no chance to finish within the limit.
    pub fn spend_on_ranges(&mut self, input: &Input, test: &Expr) {
        let quantifier = match test {
            Expr::Quantified(it) if it.kind == QuantifierKind::For => it,
            _ => return,
        };
        let values = match self.values(input, quantifier) {
            Ok(values) => values,
            Err(_) => return,
        };
        self.spend((values.end().saturating_sub(*values.start()) + 1).max(0));
        if matches!(quantifier.body, Expr::Quantified(_)) {
            for value in values {
                if self.steps_left < 0 {
                    break;
                }
                self.bound[quantifier.id] = Some(value);
                self.spend_on_ranges(input, &quantifier.body);
            }
            self.bound[quantifier.id] = None;
        }
    }

    /// Whether `subject` matches `pattern`. Counts, like the `n` of `[a-z]{n}`, are evaluated here.
    pub fn matches(
        &mut self,
        input: &Input,
        pattern: &Pattern,
        subject: PartialText,
    ) -> Result<bool, Undefined> {
        let mut failure = None;
        let matched = pattern.matches(subject, &mut |count| {
            self.eval(input, count).unwrap_or_else(|undefined| {
                failure = Some(undefined);
                0
            })
        });
        failure.map_or(Ok(matched), Err)
    }

    /// The rows of `scope` under the current row of its parent.
    pub(super) fn run(&self, input: &Input, scope: ScopeId) -> Range<usize> {
        input.run(scope, self.rows[self.model.parent(scope)])
    }

    fn text<'i>(&self, input: &'i Input, var: VarId) -> Result<&'i [u8], Undefined> {
        input.columns[var]
            .text(self.row_of(var))
            .ok_or(Undefined::Absent)
    }

    /// The letters on one side of a comparison of strings.
    pub fn side<'i>(&mut self, input: &'i Input, side: &'i Text) -> Result<&'i [u8], Undefined> {
        match side {
            Text::Var(var) => self.text(input, *var),
            Text::Literal(bytes) => Ok(bytes),
            Text::Part(part) => self.letters(input, part),
        }
    }

    /// Evaluates `and` (`decisive` is 0) or `or` (1). One part with the decisive value settles the
    /// result, even if other parts have no value.
    fn decide(&mut self, input: &Input, parts: &[Expr], decisive: i128) -> Evaluated {
        let mut result = Ok(1 - decisive);
        for part in parts {
            match self.eval(input, part) {
                Ok(value) if value == decisive => return Ok(decisive),
                Err(undefined) if result != Err(Undefined::Absent) => result = Err(undefined),
                _ => {}
            }
        }
        result
    }
}

/// Both values, or else the first error. `Absent` wins over `Missing`, because a constraint on a
/// value that the row lacks does not apply at all.
#[inline]
fn both<T>(a: Result<T, Undefined>, b: Result<T, Undefined>) -> Result<(T, T), Undefined> {
    match (a, b) {
        (Ok(a), Ok(b)) => Ok((a, b)),
        (Err(Undefined::Missing), Err(Undefined::Absent)) => Err(Undefined::Absent),
        (Err(undefined), _) | (_, Err(undefined)) => Err(undefined),
    }
}

/// How often `needle`, which is not empty, occurs in `text` without overlaps.
pub fn occurrences(mut text: &[u8], needle: &[u8]) -> usize {
    if let [wanted] = needle {
        return text.iter().filter(|&byte| byte == wanted).count();
    }
    let mut count = 0;
    while let Some(at) = text
        .windows(needle.len())
        .position(|window| window == needle)
    {
        text = &text[at + needle.len()..];
        count += 1;
    }
    count
}
