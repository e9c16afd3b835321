//! Evaluates expressions over an input.

use std::ops::{Range, RangeInclusive};

use super::data::Input;
use super::expr::{Expr, Op, Quantifier, QuantifierKind, Text};
use super::lookup::{Among, KeyIndex};
use super::model::{Aggregate, Key, KeyPart, Model, ROOT, ScopeId, VarId};
use super::number;
use super::pattern::{PartialText, Pattern};

/// The most steps that checking one constraint may take: several seconds.
pub const MAX_STEPS: i128 = 200_000_000;
/// Comparing or counting so many letters costs about one step.
pub const LETTERS_A_STEP: i128 = 16;

/// Why an expression has no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Undefined {
    /// It reads a value that this row lacks, so it demands nothing here.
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
    pub(super) model: &'m Model,
    /// Whether some scopes move along with others, as `align_with` has them do.
    aligns: bool,
    pub rows: Vec<usize>,
    /// The last value of each aggregate, with the row of its group.
    totals: Vec<Option<(usize, Evaluated)>>,
    /// The value of each variable of a quantifier, while it has one.
    pub bound: Vec<Option<i128>>,
    /// One for each lookup.
    pub indexes: Vec<KeyIndex>,
    /// For each running sum, its value in each row so far.
    pub running: Vec<Vec<Evaluated>>,
    /// How many more steps the loops may take. Once it is negative they end early, and what was
    /// evaluated means nothing.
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

    /// Moves to `row` of `scope`, and to the rows that enclose it or go with it.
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

    /// The row of `var` at `positions`, of which the last is the place in its run.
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

    /// Whether `scope` is a list of the form that `parent_row` has taken, though it may be empty.
    fn has_list(&self, input: &Input, scope: ScopeId, parent_row: usize) -> bool {
        let scope = &self.model.scopes[scope];
        !scope.optional
            && parent_row < input.rows(scope.parent)
            && input.admits(self.model, scope.guard, parent_row)
    }

    fn out_of_range(&self) -> Undefined {
        if self.model.is_output {
            Undefined::Missing
        } else {
            Undefined::Absent
        }
    }

    /// The name, the row and the letters that an `Expr::Part` stands for.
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
        let (low, high) = (
            self.eval(input, &quantifier.low)?,
            self.eval(input, &quantifier.high)?,
        );
        // A range that the description leaves unbounded must not make validation hang.
        match high.saturating_sub(low) <= MAX_STEPS {
            true => Ok(low..=high),
            false => {
                self.spend(high.saturating_sub(low));
                Err(Undefined::Arithmetic)
            }
        }
    }

    /// Whether there is a value that breaks a `for`, or meets an `exists`. The variable keeps it.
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

    /// Spends the steps that `test` takes if it holds, as far as the ranges of `for` tell them.
    /// That finds a hopeless check long before it has used its steps up.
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

    /// The rows that a lookup searches here. They are then all in its index.
    pub fn searched_rows(&mut self, input: &Input, id: usize) -> Result<Range<usize>, Undefined> {
        let (model, lookup) = (self.model, &self.model.lookups[id]);
        let key = &lookup.key;
        if self.rows[lookup.base()] >= input.rows(lookup.base()) {
            return Err(Undefined::Absent);
        }
        let mut rows = input.rows_under(model, key.scope, (key.group, self.rows[key.group]));
        if lookup.among == Among::Earlier {
            rows.end = self.rows[key.scope];
        }
        if self.indexes[id].rows < rows.end {
            let place = self.rows.clone();
            for row in self.indexes[id].rows..rows.end {
                self.go(input, key.scope, row);
                let digest = self.digest(input, key);
                self.indexes[id].add(row, digest);
            }
            self.rows = place;
        }
        Ok(rows)
    }

    fn is_member(&mut self, input: &Input, needle: &[Expr], id: usize) -> Result<bool, Undefined> {
        let key = &self.model.lookups[id].key;
        let mut values = Vec::new();
        for (wanted, part) in needle.iter().zip(&key.parts) {
            values.push(match (wanted, part) {
                (_, KeyPart::Number(_)) => KeyValue::Number(self.eval(input, wanted)?),
                (Expr::Var(var), _) => KeyValue::Text(self.text(input, *var)?),
                _ => KeyValue::Text(self.letters(input, wanted)?),
            });
        }
        let end = self.searched_rows(input, id)?.end;
        let first = self.indexes[id].first_row(digest(self.rows[key.group], &values));
        Ok(matches!(first, Some(row) if row < end))
    }

    /// A digest of the current row's key and group, unless a part of the key has no value.
    pub fn digest(&mut self, input: &Input, key: &Key) -> Option<u128> {
        let mut values = Vec::new();
        self.key(input, &key.parts, &mut values)
            .then(|| digest(self.rows[key.group], &values))
    }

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

    /// Appends the key of the current row to `into`, unless a part of it has no value.
    pub fn key<'i>(
        &mut self,
        input: &'i Input,
        key: &[KeyPart],
        into: &mut Vec<KeyValue<'i>>,
    ) -> bool {
        let before = into.len();
        for part in key {
            into.extend(match part {
                KeyPart::Number(expr) => self.eval(input, expr).ok().map(KeyValue::Number),
                KeyPart::Text(var) => self.text(input, *var).ok().map(KeyValue::Text),
            });
        }
        let whole = into.len() == before + key.len();
        if !whole {
            into.truncate(before);
        }
        whole
    }

    pub(super) fn run(&self, input: &Input, scope: ScopeId) -> Range<usize> {
        input.run(scope, self.rows[self.model.parent(scope)])
    }

    fn text<'i>(&self, input: &'i Input, var: VarId) -> Result<&'i [u8], Undefined> {
        input.columns[var]
            .text(self.row_of(var))
            .ok_or(Undefined::Absent)
    }

    pub fn side<'i>(&mut self, input: &'i Input, side: &'i Text) -> Result<&'i [u8], Undefined> {
        match side {
            Text::Var(var) => self.text(input, *var),
            Text::Literal(bytes) => Ok(bytes),
            Text::Part(part) => self.letters(input, part),
        }
    }

    /// One part that is `decisive` settles the whole, even if others have no value.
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

    fn running_sum(&mut self, input: &Input, id: usize) -> Evaluated {
        let (model, sum) = (self.model, &self.model.running_sums[id]);
        let wanted = self.rows[sum.scope];
        if wanted >= input.rows(sum.scope) {
            return Err(Undefined::Absent);
        }
        if wanted >= self.running[id].len() {
            let place = self.rows.clone();
            for row in self.running[id].len()..=wanted {
                self.go(input, sum.scope, row);
                let total = if row
                    == input
                        .rows_under(model, sum.scope, (sum.group, self.rows[sum.group]))
                        .start
                {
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

    fn aggregate(&mut self, input: &Input, id: usize) -> Evaluated {
        let aggregate = &self.model.aggregates[id];
        let group_row = self.rows[aggregate.group];
        match self.totals[id] {
            Some((row, total)) if row == group_row => return total,
            _ => {}
        }
        let place = self.rows.clone();
        let rows = input.rows_under(self.model, aggregate.scope, (aggregate.group, group_row));
        let mut total = if aggregate.fold == Op::Add {
            Ok(0)
        } else if rows.is_empty() && self.has_empty_list(input, aggregate) {
            Err(self.out_of_range())
        } else {
            Err(Undefined::Absent)
        };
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

    /// Whether an aggregate with no rows owes that to an empty list, and not to another form.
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

/// Both values. A side that is absent excuses the other for being missing.
#[inline]
fn both<T>(a: Result<T, Undefined>, b: Result<T, Undefined>) -> Result<(T, T), Undefined> {
    match (a, b) {
        (Ok(a), Ok(b)) => Ok((a, b)),
        (Err(Undefined::Missing), Err(Undefined::Absent)) => Err(Undefined::Absent),
        (Err(undefined), _) | (_, Err(undefined)) => Err(undefined),
    }
}

/// At 128 bits, two different keys do not collide in practice.
fn digest(group_row: usize, values: &[KeyValue]) -> u128 {
    const ODD: u128 = 0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c835;
    let mix = |digest: u128, part: u128| (digest.rotate_left(61) ^ part).wrapping_mul(ODD);
    values
        .iter()
        .fold(mix(ODD, group_row as u128), |digest, value| match value {
            KeyValue::Number(number) => mix(digest, *number as u128),
            KeyValue::Text(text) => {
                let start = mix(digest, text.len() as u128);
                text.iter().fold(start, |it, &byte| mix(it, byte.into()))
            }
        })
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
