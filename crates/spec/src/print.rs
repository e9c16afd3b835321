//! Writes an input's values as text, in the layout that its description gives. A *scope* is the
//! whole file, a `repeat` or an array, and it has one *row* for each repetition.

use crate::language::data::Input;
use crate::language::model::{Block, Item, Model, ROOT, ScopeId, VarId};
use crate::language::number;

pub fn print(model: &Model, input: &Input) -> Vec<u8> {
    let mut printer = Printer {
        model,
        input,
        rows: vec![0; model.scopes.len()],
        repeat: ROOT,
        bytes: Vec::new(),
    };
    printer.blocks(&model.layout);
    printer.bytes
}

struct Printer<'a> {
    model: &'a Model,
    input: &'a Input,
    /// For each scope, the row that is being printed.
    rows: Vec<usize>,
    /// The innermost repeat around the current line.
    repeat: ScopeId,
    /// The text so far. A space follows each value, and `line` turns the last one into a newline.
    bytes: Vec<u8>,
}

impl Printer<'_> {
    fn blocks(&mut self, blocks: &[Block]) {
        for block in blocks {
            let start = self.bytes.len();
            match block {
                Block::Line(items) => self.line(start, items),
                Block::Repeat(scope, body) => self.repeated(*scope, body),
                Block::Until {
                    scope,
                    closing,
                    body,
                    ..
                } => {
                    self.repeated(*scope, body);
                    self.bytes
                        .extend(closing.iter().flat_map(|line| line.iter().chain(b"\n")));
                }
                Block::Either { alternatives, .. } => self.blocks(alternatives),
                Block::Case(id) => {
                    let case = &self.model.cases[*id];
                    let form = self.input.form(
                        self.model,
                        *id,
                        self.rows[self.model.vars[case.tag].scope],
                    );
                    self.value(case.tag);
                    self.line(start, form.map_or(&[], |form| &case.forms[form].items));
                }
            }
        }
    }

    fn repeated(&mut self, scope: ScopeId, body: &[Block]) {
        let outer = std::mem::replace(&mut self.repeat, self.model.repeating(scope));
        self.each_row(scope, |printer| printer.blocks(body));
        self.repeat = outer;
    }

    fn each_row(&mut self, scope: ScopeId, mut print_row: impl FnMut(&mut Self)) {
        for row in self.input.run(scope, self.rows[self.model.parent(scope)]) {
            self.rows[scope] = row;
            print_row(self);
        }
    }

    /// Prints `items` and ends the line, which began at offset `start` of `bytes`.
    fn line(&mut self, start: usize, items: &[Item]) {
        for item in items {
            match item {
                Item::Value(var) => self.value(*var),
                Item::Array(var) | Item::List { var, .. } => {
                    self.each_row(self.model.vars[*var].scope, |printer| printer.value(*var))
                }
                Item::Literal(text) => {
                    let parent_row = self.rows[self.model.parent(self.repeat)];
                    let first_row = self.input.run(self.repeat, parent_row).start;
                    let position = self.rows[self.repeat] - first_row + 1;
                    self.word(&self.model.spelled(text, position));
                }
            }
        }
        if self.bytes.len() > start {
            self.bytes.pop();
        }
        self.bytes.push(b'\n');
    }

    fn word(&mut self, text: &[u8]) {
        if !text.is_empty() {
            self.bytes.extend_from_slice(text);
            self.bytes.push(b' ');
        }
    }

    #[inline]
    fn value(&mut self, var: VarId) {
        let (column, row) = (
            &self.input.columns[var],
            self.rows[self.model.vars[var].scope],
        );
        if self.model.is_text(var) {
            return self.word(column.text(row).unwrap_or_default());
        }
        let (value, decimals) = (
            column.get(row).unwrap_or_default(),
            self.model.decimals(var),
        );
        match i64::try_from(value) {
            Ok(value) if decimals == 0 => self.word(itoa::Buffer::new().format(value).as_bytes()),
            _ => {
                let places = column
                    .places
                    .get(row)
                    .map_or(decimals as usize, |&places| places.into());
                self.word(number::spell(value, decimals, places).as_bytes());
            }
        }
    }
}
