//! Reads the bytes of an input as its description lays them out, and then checks the values.
//!
//! A *scope* is the file, a repeat or an array. It has a *row* for each repetition, and its rows
//! under one row of its parent are a *run*. This file follows the layout's blocks and lines.
//! `words` reads the single values and the blanks between them, and `output` adapts the reader to
//! outputs.

pub mod output;
mod words;

use std::ops::Range;

use self::words::trim_end;
use super::check::{self, Extent};
use super::data::{Column, Input};
use super::error::{Invalid, quote};
use super::eval::Cursor;
use super::model::{Block, Guard, Item, Model, ROOT, ScopeId, VarId};

/// How exact the blanks of an input must be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spacing {
    /// Single spaces between values, and no other blanks.
    Strict,
    /// Stray spaces, tabs and blank lines are skipped.
    Lenient,
}

/// Reads and validates `bytes`, whose lines all end in a line feed.
pub fn read(model: &Model, bytes: &[u8], spacing: Spacing) -> Result<Input, Invalid> {
    let start = || InputReader::new(model, bytes, spacing);
    let mut reader = start();
    let misread = reader.file().err();
    checked(reader, misread, start)
}

/// The bytes that each row of the repeat `scope` takes up. `None` if the input does not have the
/// description's layout. Its constraints are not checked.
pub fn row_spans(model: &Model, bytes: &[u8], scope: ScopeId) -> Option<Vec<Range<usize>>> {
    let mut reader = InputReader::new(model, bytes, Spacing::Lenient);
    reader.spanned = Some(scope);
    reader.file().ok()?;
    Some(reader.spans)
}

/// Checks the values that `reader` has read, and reports the error on the earliest line. `misread`
/// is the error that stopped the reading, if any. `start` gives a fresh reader of the same bytes.
fn checked<'a>(
    mut reader: InputReader<'a>,
    misread: Option<Invalid>,
    start: impl FnOnce() -> InputReader<'a>,
) -> Result<Input, Invalid> {
    let model = reader.model;
    let extent = misread.as_ref().map_or(Extent::Whole, |_| Extent::Partial);
    let broken: Vec<_> = check::violations(model, &reader.input, extent).collect();
    if broken.is_empty() {
        return misread.map_or(Ok(reader.input), Err);
    }
    // Noting the line of every value is slow, so an invalid input is read a second time for that.
    reader = start();
    reader.lines = vec![Vec::new(); model.vars.len()];
    let misread = reader.file().err();
    let located = broken.into_iter().map(|violation| {
        let line = violation
            .place
            .and_then(|(var, row)| reader.lines[var].get(row));
        Invalid {
            line: line.copied().unwrap_or(1),
            message: violation.message,
            is_undecided: violation.is_undecided,
        }
    });
    // On one line, a violation wins over the reading error, whose likely cause is a bad count.
    located
        .chain(misread)
        .min_by_key(|invalid| (invalid.is_undecided, invalid.line))
        .map_or(Ok(reader.input), Err)
}

/// What is being read.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Subject {
    Input,
    /// An output whose lines must be as described.
    OutputLines,
    /// An output whose line ends count as spaces.
    OutputWords,
}

struct InputReader<'a> {
    model: &'a Model,
    subject: Subject,
    bytes: &'a [u8],
    lenient: bool,
    /// The offset of the next byte, and the number of its line, from 1.
    at: usize,
    line: usize,
    /// Whether the current line has given a value yet.
    line_has_value: bool,
    /// The innermost repeat around the current line.
    repeat: ScopeId,
    input: Input,
    /// The current row of each scope, in which counts are evaluated.
    cursor: Cursor<'a>,
    /// For each name, whether its strings may hold spaces, and so end only with the line.
    may_hold_spaces: Vec<bool>,
    /// For each name, the line of each of its values. Empty unless an error is being located.
    lines: Vec<Vec<usize>>,
    /// A repeat whose rows are being located, and the bytes of each so far.
    spanned: Option<ScopeId>,
    spans: Vec<Range<usize>>,
}

impl<'a> InputReader<'a> {
    fn new(model: &'a Model, bytes: &'a [u8], spacing: Spacing) -> Self {
        InputReader {
            model,
            subject: Subject::Input,
            bytes,
            lenient: spacing == Spacing::Lenient,
            at: 0,
            line: 1,
            line_has_value: false,
            repeat: ROOT,
            input: Input::empty(model),
            cursor: Cursor::new(model),
            may_hold_spaces: (0..model.vars.len())
                .map(|var| model.may_hold(var, b' '))
                .collect(),
            lines: Vec::new(),
            spanned: None,
            spans: Vec::new(),
        }
    }

    fn invalid<T>(&self, message: impl Into<String>) -> Result<T, Invalid> {
        Err(Invalid {
            line: self.line,
            message: message.into(),
            is_undecided: false,
        })
    }

    fn noun(&self) -> &'static str {
        match self.subject {
            Subject::Input => "input",
            _ => "output",
        }
    }

    fn file(&mut self) -> Result<(), Invalid> {
        self.blocks(&self.model.layout)?;
        self.skip_blank_lines();
        match self.rest_of_line() {
            _ if self.at == self.bytes.len() => Ok(()),
            [] => self.invalid("expected the end of the input, found a blank line"),
            rest => self.invalid(format!(
                "expected the end of the {}, found {}",
                self.noun(),
                quote(rest)
            )),
        }
    }

    fn blocks(&mut self, blocks: &[Block]) -> Result<(), Invalid> {
        for block in blocks {
            match block {
                Block::Line(items) => self.items(items)?,
                Block::Repeat(scope, body) => {
                    self.each_row(*scope, |reader| reader.body(*scope, body))?
                }
                Block::Until {
                    count,
                    scope,
                    closing,
                    body,
                } => {
                    let rows = self.until(*scope, closing.as_deref(), body)?;
                    self.input.columns[*count].push(rows as i128);
                    self.note_line(*count, self.line.max(2) - 1);
                }
                Block::Case(case) => self.case(*case)?,
                Block::Either {
                    selector,
                    alternatives,
                } => self.either(*selector, alternatives)?,
            }
        }
        Ok(())
    }

    /// Reads the lines of the current row of `scope`.
    fn body(&mut self, scope: ScopeId, body: &[Block]) -> Result<(), Invalid> {
        let outer = std::mem::replace(&mut self.repeat, self.model.repeating(scope));
        let start = self.at;
        let read = self.blocks(body);
        if self.spanned == Some(scope) {
            self.spans.push(start..self.at);
        }
        self.repeat = outer;
        read
    }

    /// Evaluates the count of `scope`, and calls `row` with the cursor on each row of the new run.
    #[inline]
    fn each_row(
        &mut self,
        scope: ScopeId,
        mut row: impl FnMut(&mut Self) -> Result<(), Invalid>,
    ) -> Result<(), Invalid> {
        let parent_row = self.cursor.rows[self.model.parent(scope)];
        let info = &self.model.scopes[scope];
        if self.model.is_output {
            self.cursor.align_with(&self.input, info.parent);
        }
        let length = match self.cursor.eval(&self.input, &info.count) {
            Ok(length) if length >= 0 => length,
            other => {
                let value = other.map_or("has no value".to_owned(), |it| format!("is {it}"));
                let count = self.model.text(&info.span);
                return self.invalid(format!("the count `{count}` {value}"));
            }
        };
        // Each row takes at least a byte. Capping by that keeps a huge count from costing memory.
        let possible = length.min((self.bytes.len() - self.at) as i128 + 1);
        // Arrays with the same count share a scope, so an earlier one may have added this run.
        if self.input.run_ends[scope].len() == parent_row {
            self.input.add_run(scope, possible as usize);
        }
        for at in self.input.run(scope, parent_row) {
            self.cursor.rows[scope] = at;
            row(self)?;
        }
        if possible < length {
            return self.invalid(format!("the {} ends too soon", self.noun()));
        }
        Ok(())
    }

    /// Reads rows up to the `closing` line, or else to the end of the file, and returns their
    /// number.
    fn until(
        &mut self,
        scope: ScopeId,
        closing: Option<&[u8]>,
        body: &[Block],
    ) -> Result<usize, Invalid> {
        let first = self.input.rows(scope);
        self.input.add_run(scope, 0);
        loop {
            self.skip_blank_lines();
            let row = self.input.rows(scope);
            let start = self.at;
            match closing {
                None if self.at == self.bytes.len() => return Ok(row - first),
                Some(closing)
                    if (self.model).is_same_word(trim_end(self.rest_of_line()), closing) =>
                {
                    self.at += closing.len();
                    self.line_has_value = true;
                    return self.end_line().map(|()| row - first);
                }
                Some(closing) if self.at == self.bytes.len() => {
                    return self.invalid(format!("expected the closing line {}", quote(closing)));
                }
                _ => {}
            }
            self.add_row(scope);
            self.body(scope, body)?;
            if self.at == start {
                return self.invalid(format!("unexpected {}", quote(self.rest_of_line())));
            }
        }
    }

    /// Reads the first alternative that fits the lines ahead. Fixed text is tried first, so that
    /// `-1` is not taken for a count. If none fits, the one that got furthest gives the error.
    fn either(&mut self, selector: VarId, alternatives: &[Block]) -> Result<(), Invalid> {
        let mut order: Vec<usize> = (0..alternatives.len()).collect();
        order.sort_by_key(|&at| match alternatives[at] {
            Block::Repeat(scope, _) => {
                let scope = &self.model.scopes[scope];
                !(scope.vars.is_empty() && scope.children.is_empty())
            }
            _ => true,
        });
        let (at, line) = (self.at, self.line);
        let rows = Vec::from_iter(self.input.columns.iter().map(Column::rows));
        let runs = Vec::from_iter(self.input.run_ends.iter().map(Vec::len));
        let mut furthest = (0, Ok(()));
        for index in order {
            // Undo whatever the previous attempt has read.
            (self.at, self.line, self.line_has_value) = (at, line, false);
            for (var, &rows) in rows.iter().enumerate() {
                self.input.columns[var].truncate(rows);
                if let Some(lines) = self.lines.get_mut(var) {
                    lines.truncate(rows);
                }
            }
            for (ends, &runs) in self.input.run_ends.iter_mut().zip(&runs) {
                ends.truncate(runs);
            }
            // Each alternative is a repeat that has one row if the selector names it, and else
            // none.
            self.input.columns[selector].push(index as i128 + 1);
            self.note_line(selector, line);
            match self.blocks(alternatives) {
                Ok(()) => return Ok(()),
                error if self.at >= furthest.0 => furthest = (self.at, error),
                _ => {}
            }
        }
        furthest.1
    }

    /// Reads values of `var` up to the end of the line, or up to the fixed text that is `next`.
    /// Their number becomes the value of `count`.
    fn list(&mut self, count: VarId, var: VarId, next: Option<&Item>) -> Result<(), Invalid> {
        let scope = self.model.vars[var].scope;
        let first = self.input.rows(scope);
        self.input.add_run(scope, 0);
        if self.subject == Subject::OutputWords && !self.line_has_value {
            self.skip_blank_lines();
        }
        loop {
            let start = self.at;
            self.at += self.blanks().len();
            let token = self.token();
            self.at = start;
            let closes = |text: &[u8]| {
                let first_word = text.split(|&byte| byte == b' ').next();
                (self.model).is_same_word(token, first_word.unwrap_or_default())
            };
            if token.is_empty() || matches!(next, Some(Item::Literal(text)) if closes(text)) {
                break;
            }
            self.add_row(scope);
            self.value(var)?;
        }
        let length = self.input.rows(scope) - first;
        self.input.columns[count].push(length as i128);
        self.note_line(count, self.line);
        Ok(())
    }

    /// Lengthens the last run of `scope` by a row, and moves there.
    fn add_row(&mut self, scope: ScopeId) {
        let row = self.input.rows(scope);
        self.cursor.rows[scope] = row;
        self.input.run_ends[scope].pop();
        self.input.run_ends[scope].push(row + 1);
    }

    /// Reads a `case` line. The names and arrays of its other forms are marked as absent.
    fn case(&mut self, id: usize) -> Result<(), Invalid> {
        let model = self.model;
        let case = &model.cases[id];
        let row = self.cursor.row_of(case.tag);
        self.value(case.tag)?;
        if model.ignores_case && model.is_text(case.tag) {
            let tag = self.input.columns[case.tag].text_mut(row);
            let mut labels = case.forms.iter().map(|form| &form.label);
            if let Some(label) = labels.find(|label| model.is_same_word(tag, label)) {
                tag.copy_from_slice(label);
            }
        }
        let form = match self.input.form(model, id, row) {
            Some(form) => form,
            None => return self.invalid(format!("`{}` names no form", model.vars[case.tag].name)),
        };
        let lacks = |guard: Option<Guard>| match guard {
            Some(guard) => guard.case == id && !guard.includes(form),
            None => false,
        };
        let scope = &model.scopes[model.vars[case.tag].scope];
        for &var in &scope.vars {
            if lacks(model.vars[var].guard) {
                self.input.columns[var].push_absent();
                self.note_line(var, self.line);
            }
        }
        for &child in &scope.children {
            if lacks(model.scopes[child].guard) {
                self.input.add_run(child, 0);
            }
        }
        self.items(&case.forms[form].items)
    }

    fn items(&mut self, items: &[Item]) -> Result<(), Invalid> {
        for (at, item) in items.iter().enumerate() {
            match item {
                Item::List { count, var } => self.list(*count, *var, items.get(at + 1))?,
                Item::Value(var) => self.value(*var)?,
                Item::Array(var) => {
                    self.each_row(self.model.vars[*var].scope, |reader| reader.value(*var))?
                }
                Item::Literal(text) if self.subject == Subject::Input => self.literal(text)?,
                Item::Literal(text) => {
                    let first_row = self.cursor.run(&self.input, self.repeat).start;
                    let position = self.cursor.rows[self.repeat] - first_row + 1;
                    let text = self.model.spelled(text, position);
                    let mut words = text.split(|&byte| byte == b' ').filter(|it| !it.is_empty());
                    words.try_for_each(|word| self.literal(word))?
                }
            }
        }
        self.end_line()
    }

    #[inline]
    fn note_line(&mut self, var: VarId, line: usize) {
        if let Some(lines) = self.lines.get_mut(var) {
            lines.push(line);
        }
    }
}
