//! The values of one input, stored as a column for each name of its description.
//!
//! A *scope* is the whole file, a `repeat` or an array, and has a *row* for each repetition. A
//! *run* is the rows that a scope has under one row of its parent: for `repeat t: a[n]`, the array
//! has `t` runs. Rows are numbered through the whole file, so a column holds all runs back to back.

use std::ops::Range;

use super::model::{Guard, Model, ROOT, ScopeId, VarId};

/// Marks a row that lacks this name, because its `case` line has a form without it. There is one
/// mark for 64-bit and one for 128-bit columns.
const ABSENT: i64 = i64::MIN;
const WIDE_ABSENT: i128 = i128::MIN;

/// The values of one input.
#[derive(Clone, Debug, PartialEq)]
pub struct Input {
    pub columns: Vec<Column>,
    /// `run_ends[scope][p]` is the end of the range of rows that `scope` has under parent row `p`.
    pub run_ends: Vec<Vec<usize>>,
}

/// The values of one name, one for each row. A string's length is stored as its number.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Column {
    /// The numbers, while all fit in 64 bits. That halves the memory of a large input.
    narrow: Vec<i64>,
    /// Takes over from `narrow` once a value needs more than 64 bits.
    wide: Vec<i128>,
    /// The letters of all strings back to back, and where each row's string ends.
    bytes: Vec<u8>,
    text_ends: Vec<usize>,
    /// How many decimals each real was written with. Empty for values that were not read.
    pub places: Vec<u8>,
}

impl Column {
    #[inline]
    pub fn rows(&self) -> usize {
        self.narrow.len() + self.wide.len()
    }

    /// `None` if the row lacks this name, or does not exist yet.
    #[inline]
    pub fn get(&self, row: usize) -> Option<i128> {
        match self.narrow.get(row) {
            Some(&ABSENT) => None,
            Some(&value) => Some(value.into()),
            None => self
                .wide
                .get(row)
                .copied()
                .filter(|&value| value != WIDE_ABSENT),
        }
    }

    pub fn text(&self, row: usize) -> Option<&[u8]> {
        let length = self.get(row)? as usize;
        let end = *self.text_ends.get(row)?;
        Some(&self.bytes[end - length..end])
    }

    #[inline]
    pub fn push(&mut self, value: i128) {
        match self.narrowed(value) {
            Some(value) => self.narrow.push(value),
            None => self.wide.push(value),
        }
    }

    pub fn push_text(&mut self, text: &[u8]) {
        self.push(text.len() as i128);
        self.bytes.extend_from_slice(text);
        // `push_absent` adds no end, so this also fills in those of absent rows before this one.
        self.text_ends.resize(self.rows(), self.bytes.len());
    }

    pub fn push_absent(&mut self) {
        if self.wide.is_empty() {
            self.narrow.push(ABSENT);
        } else {
            self.wide.push(WIDE_ABSENT);
        }
    }

    /// Replaces a number.
    pub fn set(&mut self, row: usize, value: i128) {
        match self.narrowed(value) {
            Some(value) => self.narrow[row] = value,
            None => self.wide[row] = value,
        }
    }

    /// The letters of the string in `row`, or none if it is absent.
    pub fn text_mut(&mut self, row: usize) -> &mut [u8] {
        match (self.get(row), self.text_ends.get(row)) {
            (Some(length), Some(&end)) => &mut self.bytes[end - length as usize..end],
            _ => &mut [],
        }
    }

    /// Replaces the numbers that `rows` have.
    pub fn update(&mut self, rows: Range<usize>, change: impl Fn(i128) -> i128) {
        for row in rows {
            if let Some(old) = self.get(row) {
                self.set(row, change(old));
            }
        }
    }

    /// The numbers of all rows that have one.
    pub fn numbers(&self) -> impl Iterator<Item = i128> + '_ {
        (0..self.rows()).filter_map(|row| self.get(row))
    }

    pub fn truncate(&mut self, rows: usize) {
        self.narrow.truncate(rows);
        self.wide.truncate(rows);
        self.places.truncate(rows);
        self.text_ends.truncate(rows);
        self.bytes
            .truncate(self.text_ends.last().copied().unwrap_or(0));
    }

    /// `value` as an `i64`, if it belongs in `narrow`. Otherwise it moves all values to `wide` and
    /// returns `None`.
    #[inline]
    fn narrowed(&mut self, value: i128) -> Option<i64> {
        match i64::try_from(value) {
            Ok(value) if value != ABSENT && self.wide.is_empty() => return Some(value),
            _ if !self.narrow.is_empty() => self.widen(),
            _ => {}
        }
        None
    }

    #[cold]
    fn widen(&mut self) {
        for value in std::mem::take(&mut self.narrow) {
            self.wide.push(match value {
                ABSENT => WIDE_ABSENT,
                _ => value.into(),
            });
        }
    }
}

impl Input {
    /// An input with no values yet.
    pub fn empty(model: &Model) -> Input {
        let mut run_ends = vec![Vec::new(); model.scopes.len()];
        run_ends[ROOT].push(1);
        Input {
            columns: vec![Column::default(); model.vars.len()],
            run_ends,
        }
    }

    /// How many rows `scope` has in the whole input.
    #[inline]
    pub fn rows(&self, scope: ScopeId) -> usize {
        self.run_ends[scope].last().copied().unwrap_or(0)
    }

    /// The rows of `scope` under the given rows of its parent.
    #[inline]
    pub fn runs(&self, scope: ScopeId, parents: Range<usize>) -> Range<usize> {
        let ends = &self.run_ends[scope];
        let start_of = |parent: usize| match parent.min(ends.len()) {
            0 => 0,
            runs_before => ends[runs_before - 1],
        };
        start_of(parents.start)..start_of(parents.end)
    }

    #[inline]
    pub fn run(&self, scope: ScopeId, parent: usize) -> Range<usize> {
        self.runs(scope, parent..parent + 1)
    }

    /// The rows of `scope` under `outer`, which is an enclosing scope and one of its rows.
    pub fn rows_under(
        &self,
        model: &Model,
        scope: ScopeId,
        outer: (ScopeId, usize),
    ) -> Range<usize> {
        if scope == outer.0 || scope == ROOT {
            return outer.1..outer.1 + 1;
        }
        self.runs(scope, self.rows_under(model, model.parent(scope), outer))
    }

    /// The row of the parent scope that `row` lies under.
    pub fn parent_row(&self, scope: ScopeId, row: usize) -> usize {
        self.run_ends[scope].partition_point(|&end| end <= row)
    }

    /// Starts the next run of `scope`.
    pub fn add_run(&mut self, scope: ScopeId, length: usize) {
        let end = self.rows(scope) + length;
        self.run_ends[scope].push(end);
    }

    /// The index of the form that the `case` line numbered `case` has in `row`, going by its tag.
    pub fn form(&self, model: &Model, case: usize, row: usize) -> Option<usize> {
        let case = &model.cases[case];
        let tags = &self.columns[case.tag];
        case.forms.iter().position(|form| match form.number {
            Some(number) => tags.get(row) == Some(number),
            None => tags.text(row) == Some(&form.label),
        })
    }

    /// Whether the `case` line in `row` has one of the forms that `guard` lists, so that the name
    /// or array with this guard is present. With no guard, it always is.
    #[inline]
    pub fn admits(&self, model: &Model, guard: Option<Guard>, row: usize) -> bool {
        let guard = match guard {
            Some(guard) => guard,
            None => return true,
        };
        matches!(self.form(model, guard.case, row), Some(form) if guard.includes(form))
    }

    /// A value as a message shows it.
    pub fn show(&self, model: &Model, var: VarId, row: usize) -> Option<String> {
        let column = &self.columns[var];
        if model.is_text(var) {
            return column.text(row).map(super::error::quote);
        }
        column
            .get(row)
            .map(|value| super::number::spell(value, model.decimals(var), 0))
    }
}
