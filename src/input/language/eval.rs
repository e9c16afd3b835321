//! Evaluates expressions over an input.

use super::data::Input;
use super::expr::{Expr, Op, Text};
use super::model::{KeyPart, Model, ROOT, ScopeId, VarId};
use super::number;
use super::pattern::{PartialText, Pattern};

/// Why an expression has no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Undefined {
    /// It reads a value that this row lacks, so it demands nothing here.
    Absent,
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
    pub rows: Vec<usize>,
    /// The last value of each aggregate, with the row of its group.
    totals: Vec<Option<(usize, Evaluated)>>,
}

impl<'m> Cursor<'m> {
    pub fn new(model: &'m Model) -> Self {
        Cursor {
            model,
            rows: vec![0; model.scopes.len()],
            totals: vec![None; model.aggregates.len()],
        }
    }

    /// Moves to `row` of `scope`, and to the rows that enclose it.
    #[inline]
    pub fn go(&mut self, input: &Input, mut scope: ScopeId, mut row: usize) {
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
        !matches!(self.eval(input, test), Ok(0) | Err(Undefined::Arithmetic))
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
            Expr::Element(var, position) => {
                let skip = self.eval(input, position)?.saturating_sub(1);
                let mut run = self.run(input, self.model.vars[*var].scope);
                let row = usize::try_from(skip).ok().and_then(|skip| run.nth(skip));
                at(*var, row.ok_or(Undefined::Absent)?)?
            }
            Expr::TextCount(id) => {
                let text_count = &self.model.text_counts[*id];
                occurrences(self.text(input, text_count.var)?, &text_count.needle) as i128
            }
            Expr::Aggregate(id) => self.aggregate(input, *id)?,
            Expr::Abs(a) => self
                .eval(input, a)?
                .checked_abs()
                .ok_or(Undefined::Arithmetic)?,
            Expr::Binary(op, a, b) => op
                .apply(self.eval(input, a)?, self.eval(input, b)?)
                .ok_or(Undefined::Arithmetic)?,
            Expr::Compare(cmp, a, b) => {
                cmp.holds(self.eval(input, a)?, self.eval(input, b)?).into()
            }
            Expr::CompareText(cmp, a, b) => {
                cmp.holds(self.side(input, a)?, self.side(input, b)?).into()
            }
            Expr::Matches(var, pattern) => {
                let known = self.text(input, *var)?;
                let subject = PartialText {
                    known,
                    length: known.len(),
                };
                self.matches(input, &self.model.patterns[*pattern].1, subject)?
                    .into()
            }
            Expr::Prime(a) => number::is_prime(self.eval(input, a)?).into(),
            Expr::Not(a) => (self.eval(input, a)? == 0).into(),
            Expr::All(parts) => self.decide(input, parts, 0)?,
            Expr::Any(parts) => self.decide(input, parts, 1)?,
        })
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

    fn run(&self, input: &Input, scope: ScopeId) -> std::ops::Range<usize> {
        input.run(scope, self.rows[self.model.parent(scope)])
    }

    fn text<'i>(&self, input: &'i Input, var: VarId) -> Result<&'i [u8], Undefined> {
        input.columns[var]
            .text(self.row_of(var))
            .ok_or(Undefined::Absent)
    }

    fn side<'i>(&self, input: &'i Input, side: &'i Text) -> Result<&'i [u8], Undefined> {
        match side {
            Text::Var(var) => self.text(input, *var),
            Text::Literal(bytes) => Ok(bytes),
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

    fn aggregate(&mut self, input: &Input, id: usize) -> Evaluated {
        let aggregate = &self.model.aggregates[id];
        let group_row = self.rows[aggregate.group];
        match self.totals[id] {
            Some((row, total)) if row == group_row => return total,
            _ => {}
        }
        let place = self.rows.clone();
        let mut total = if aggregate.fold == Op::Add {
            Ok(0)
        } else {
            Err(Undefined::Absent)
        };
        for row in input.rows_under(self.model, aggregate.scope, (aggregate.group, group_row)) {
            self.go(input, aggregate.scope, row);
            total = match (total, self.eval(input, &aggregate.term)) {
                (total, Err(Undefined::Absent)) => total,
                (Ok(total), Ok(term)) => aggregate
                    .fold
                    .apply(total, term)
                    .ok_or(Undefined::Arithmetic),
                (Err(Undefined::Absent), term) => term,
                _ => Err(Undefined::Arithmetic),
            };
        }
        self.rows = place;
        self.totals[id] = Some((group_row, total));
        total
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
