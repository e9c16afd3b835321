//! Reads the bytes of an input as its description lays them out.

pub mod output;

use super::check::{self, Extent};
use super::data::{Column, Input};
use super::error::{Invalid, quote};
use super::eval::Cursor;
use super::model::{Block, Guard, Item, Model, ROOT, ScopeId, VarId};
use super::number;
use super::pattern::PartialText;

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

/// Checks the values that `reader` has read. `start` gives a reader that reads the same again.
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
    // Only now is it worth noting the line of every value.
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
    // A bad count is the likely cause of a misreading, so it goes first on its line.
    located
        .chain(misread)
        .min_by_key(|invalid| (invalid.is_undecided, invalid.line))
        .map_or(Ok(reader.input), Err)
}

/// What is being read.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Subject {
    Input,
    OutputLines,
    /// An output whose line ends count as spaces.
    OutputWords,
}

struct InputReader<'a> {
    model: &'a Model,
    subject: Subject,
    bytes: &'a [u8],
    lenient: bool,
    at: usize,
    line: usize,
    /// Whether the current line has given a value yet.
    started: bool,
    /// The innermost repeat around the current line.
    repeat: ScopeId,
    input: Input,
    cursor: Cursor<'a>,
    /// For each name, whether its strings may hold spaces, and so end only with the line.
    spaced: Vec<bool>,
    /// The line of each value, if this is not empty.
    lines: Vec<Vec<usize>>,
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
            started: false,
            repeat: ROOT,
            input: Input::empty(model),
            cursor: Cursor::new(model),
            spaced: (0..model.vars.len())
                .map(|var| model.may_hold(var, b' '))
                .collect(),
            lines: Vec::new(),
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
        let read = self.blocks(body);
        self.repeat = outer;
        read
    }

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
        // Every row takes a byte, which keeps a wild count from costing time or memory.
        let possible = length.min((self.bytes.len() - self.at) as i128 + 1);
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
            let (row, start) = (self.input.rows(scope), self.at);
            match closing {
                None if self.at == self.bytes.len() => return Ok(row - first),
                Some(closing)
                    if (self.model).is_same_word(trim_end(self.rest_of_line()), closing) =>
                {
                    self.at += closing.len();
                    self.started = true;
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
            (self.at, self.line, self.started) = (at, line, false);
            for (var, &rows) in rows.iter().enumerate() {
                self.input.columns[var].truncate(rows);
                if let Some(lines) = self.lines.get_mut(var) {
                    lines.truncate(rows);
                }
            }
            for (ends, &runs) in self.input.run_ends.iter_mut().zip(&runs) {
                ends.truncate(runs);
            }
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

    /// Reads values up to the end of the line, or up to the fixed text that is `next`.
    fn list(&mut self, count: VarId, var: VarId, next: Option<&Item>) -> Result<(), Invalid> {
        let scope = self.model.vars[var].scope;
        let first = self.input.rows(scope);
        self.input.add_run(scope, 0);
        if self.subject == Subject::OutputWords && !self.started {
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
            Some(guard) => guard.case == id && guard.forms >> form & 1 == 0,
            None => false,
        };
        let scope = &model.scopes[model.vars[case.tag].scope];
        for &var in scope
            .vars
            .iter()
            .filter(|&&var| lacks(model.vars[var].guard))
        {
            self.input.columns[var].push_absent();
            self.note_line(var, self.line);
        }
        for &child in scope
            .children
            .iter()
            .filter(|&&child| lacks(model.scopes[child].guard))
        {
            self.input.add_run(child, 0);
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

    fn literal(&mut self, text: &[u8]) -> Result<(), Invalid> {
        self.separator(&String::from_utf8_lossy(text))?;
        let ahead = self.bytes.get(self.at..self.at + text.len());
        if !matches!(ahead, Some(found) if self.model.is_same_word(found, text)) {
            let (expected, found) = (quote(text), quote(self.token()));
            return self.invalid(format!("expected {expected}, found {found}"));
        }
        self.at += text.len();
        Ok(())
    }

    #[inline]
    fn value(&mut self, var: VarId) -> Result<(), Invalid> {
        let model = self.model;
        if model.is_text(var) {
            self.text(var)?;
        } else {
            self.separator(&model.vars[var].name)?;
            match number::parse_short(&self.bytes[self.at..]) {
                Some((value, length)) if model.decimals(var) == 0 => {
                    self.input.columns[var].push(value.into());
                    self.at += length;
                }
                _ => self.unusual_number(var)?,
            }
        }
        self.note_line(var, self.line);
        Ok(())
    }

    fn unusual_number(&mut self, var: VarId) -> Result<(), Invalid> {
        let (token, decimals) = (self.token(), self.model.decimals(var));
        let parsed = match self.subject {
            Subject::Input => number::parse(token, decimals),
            _ => output::parse_number(token, decimals),
        };
        let (value, places) = match parsed {
            Ok(parsed) => parsed,
            Err(error) => {
                return self.invalid(format!(
                    "{} = {} {error}",
                    self.model.vars[var].name,
                    quote(token)
                ));
            }
        };
        self.at += token.len();
        let column = &mut self.input.columns[var];
        column.push(value);
        if decimals > 0 {
            column.places.resize(column.rows(), places);
        }
        Ok(())
    }

    fn text(&mut self, var: VarId) -> Result<(), Invalid> {
        if self.is_empty_string(var) {
            self.input.columns[var].push_text(b"");
            return Ok(());
        }
        let keeps_spaces =
            self.spaced[var] && self.bytes.get(self.at + usize::from(self.started)) == Some(&b' ');
        if keeps_spaces {
            self.at += usize::from(std::mem::replace(&mut self.started, true));
        } else {
            self.separator(&self.model.vars[var].name)?;
        }
        let text = if self.spaced[var] {
            self.rest_of_line()
        } else {
            self.token()
        };
        self.at += text.len();
        self.input.columns[var].push_text(text);
        Ok(())
    }

    /// An empty string takes no room, so it can be recognised only at the end of a line.
    fn is_empty_string(&mut self, var: VarId) -> bool {
        let empty = PartialText::whole(&[]);
        matches!(self.bytes.get(self.at), None | Some(b'\n'))
            && self
                .model
                .patterns_of(var)
                .any(|pattern| self.cursor.matches(&self.input, pattern, empty) == Ok(true))
    }

    /// Moves to the start of the next value, which is called `name`.
    #[inline]
    fn separator(&mut self, name: &str) -> Result<(), Invalid> {
        let gap = usize::from(self.started);
        let plain = matches!(self.bytes.get(self.at + gap), Some(&byte) if byte > b' ')
            && (gap == 0 || self.bytes[self.at] == b' ');
        if plain {
            self.at += gap;
        } else {
            self.unusual_separator(name)?;
        }
        self.started = true;
        Ok(())
    }

    fn unusual_separator(&mut self, name: &str) -> Result<(), Invalid> {
        if self.subject == Subject::OutputWords && self.bytes.get(self.at) == Some(&b'\n') {
            self.started = false;
        }
        if !self.started {
            self.skip_blank_lines();
        }
        let blanks = self.blanks();
        self.at += blanks.len();
        match self.bytes.get(self.at) {
            None => self.invalid(format!(
                "expected `{name}`, found the end of the {}",
                self.noun()
            )),
            Some(b'\n') if self.started => {
                self.invalid(format!("expected `{name}`, found the end of the line"))
            }
            Some(b'\n') => self.invalid(format!("expected `{name}`, found a blank line")),
            Some(_) if self.started && blanks.is_empty() => {
                self.invalid(format!("expected a space before `{name}`"))
            }
            Some(_) if self.lenient || blanks == &b" "[..usize::from(self.started)] => Ok(()),
            Some(_) => self.invalid(format!("stray space before `{name}`")),
        }
    }

    #[inline]
    fn end_line(&mut self) -> Result<(), Invalid> {
        let started = std::mem::replace(&mut self.started, false);
        if self.bytes.get(self.at) != Some(&b'\n') {
            let blanks = self.blanks().len();
            let blank = matches!(self.bytes.get(self.at + blanks), None | Some(b'\n'));
            match (blank, self.lenient) {
                (true, true) => self.at += blanks,
                (false, true) if blanks > 0 && self.subject == Subject::OutputWords => {
                    self.at += blanks;
                    return Ok(());
                }
                // An empty line may have been left out.
                (false, true) if !started => return Ok(()),
                (true, false) if blanks > 0 => {
                    return self.invalid("stray space at the end of the line");
                }
                (true, false) if started => return self.invalid("the last line has no line end"),
                (true, false) => {
                    return self.invalid("expected an empty line, found the end of the input");
                }
                (false, _) => {
                    let found = quote(&self.rest_of_line()[blanks..]);
                    return self.invalid(format!("expected the end of the line, found {found}"));
                }
            }
        }
        self.at = self.bytes.len().min(self.at + 1);
        self.line += 1;
        Ok(())
    }

    fn skip_blank_lines(&mut self) {
        while self.lenient && self.at < self.bytes.len() {
            let end = self.at + self.blanks().len();
            if !matches!(self.bytes.get(end), None | Some(b'\n')) {
                break;
            }
            self.at = self.bytes.len().min(end + 1);
            self.line += 1;
        }
    }

    #[inline]
    fn note_line(&mut self, var: VarId, line: usize) {
        if let Some(lines) = self.lines.get_mut(var) {
            lines.push(line);
        }
    }

    fn ahead(&self, stop: impl Fn(u8) -> bool) -> &'a [u8] {
        let rest = &self.bytes[self.at..];
        &rest[..rest
            .iter()
            .position(|&byte| stop(byte))
            .unwrap_or(rest.len())]
    }

    fn blanks(&self) -> &'a [u8] {
        self.ahead(|byte| !is_blank(byte))
    }

    fn token(&self) -> &'a [u8] {
        self.ahead(|byte| is_blank(byte) || byte == b'\n')
    }

    fn rest_of_line(&self) -> &'a [u8] {
        self.ahead(|byte| byte == b'\n')
    }
}

fn is_blank(byte: u8) -> bool {
    byte == b' ' || byte == b'\t'
}

fn trim_end(text: &[u8]) -> &[u8] {
    &text[..text
        .iter()
        .rposition(|&byte| !is_blank(byte))
        .map_or(0, |last| last + 1)]
}
