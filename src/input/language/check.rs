//! Checks the values of an input against the constraints.

use std::any::Any;
use std::fmt::Debug;

use super::data::Input;
use super::error::Span;
use super::eval::{Cursor, KeyValue, Undefined};
use super::expr::{Cmp, Expr};
use super::model::{Key, Model, ROOT, RowRule, ScopeId, VarId};
use super::number;

/// The part of a structure that validates. Exported validators have only this part.
pub trait Check: AsAny + Debug + Send + Sync {
    /// The scope in each of whose rows the structure holds afresh.
    fn group(&self, model: &Model) -> ScopeId;

    /// What is wrong in `row` of that scope. The cursor is already there.
    fn check(&self, validation: &mut Validation, row: usize) -> Option<Violation>;
}

/// Lets a structure be found by its type. Rust 1.63 cannot turn a `dyn Check` into a `dyn Any`.
pub trait AsAny: Any {
    fn as_any(&self) -> &dyn Any;
}

impl<T: Any> AsAny for T {
    fn as_any(&self) -> &dyn Any {
        self
    }
}

/// A broken constraint.
#[derive(Clone, Debug)]
pub struct Violation {
    pub message: String,
    /// The value to blame, as a name and a row.
    pub place: Option<(VarId, usize)>,
    pub span: Span,
}

/// How much of an input has been read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    Whole,
    /// Only single rows can be judged.
    Partial,
}

/// The first violation of each constraint.
pub fn violations<'a>(
    model: &'a Model,
    input: &'a Input,
    extent: Extent,
) -> impl Iterator<Item = Violation> + 'a {
    let start = move || Validation {
        model,
        input,
        cursor: Cursor::new(model),
        extent,
    };
    let rules = model
        .rules
        .iter()
        .filter_map(move |rule| start().rule(rule));
    rules.chain(
        model
            .structures
            .iter()
            .filter_map(move |it| start().structure(&**it)),
    )
}

/// The state of checking one constraint on one input.
pub struct Validation<'a> {
    pub model: &'a Model,
    pub input: &'a Input,
    pub cursor: Cursor<'a>,
    pub extent: Extent,
}

impl<'a> Validation<'a> {
    fn structure(&mut self, structure: &dyn Check) -> Option<Violation> {
        let group = structure.group(self.model);
        (0..self.input.rows(group)).find_map(|row| {
            self.cursor.go(self.input, group, row);
            structure.check(self, row)
        })
    }

    fn rule(&mut self, rule: &RowRule) -> Option<Violation> {
        let model = self.model;
        let is_total = |part: &Expr| matches!(part, Expr::Aggregate(_));
        if self.extent == Extent::Partial && rule.test.contains(is_total) {
            return None;
        }
        let bound = rule
            .test
            .solved_for_names()
            .into_iter()
            .find(|(_, _, other)| model.scope_of(other) != rule.scope);
        let row = match bound {
            Some((var, cmp, limit)) => self.first_beyond(var, cmp, limit)?,
            None => (0..self.input.rows(rule.scope)).find(|&row| {
                self.cursor.go(self.input, rule.scope, row);
                !self.cursor.holds(self.input, &rule.test)
            })?,
        };
        self.cursor.go(self.input, rule.scope, row);
        let verb = match self.cursor.eval(self.input, &rule.test) {
            Err(Undefined::Arithmetic) => "overflows or divides by zero in",
            _ => "breaks",
        };
        Some(self.violation(&rule.test, verb, &rule.span))
    }

    /// The first row where `var` breaks a limit that is the same throughout each run.
    fn first_beyond(&mut self, var: VarId, cmp: Cmp, limit: &Expr) -> Option<usize> {
        let scope = self.model.vars[var].scope;
        let parent = self.model.parent(scope);
        let column = &self.input.columns[var];
        (0..self.input.rows(parent)).find_map(|parent_row| {
            self.cursor.go(self.input, parent, parent_row);
            let mut run = self.input.run(scope, parent_row);
            match self.cursor.eval(self.input, limit) {
                Ok(limit) => run.find(
                    |&row| matches!(column.get(row), Some(value) if !cmp.holds(value, limit)),
                ),
                Err(Undefined::Arithmetic) => run.find(|&row| column.get(row).is_some()),
                Err(Undefined::Absent) => None,
            }
        })
    }

    /// Blames the first key under `group_row` that `S` finds to be out of place.
    pub fn keys<S: KeySearch>(&mut self, key: &Key, group_row: usize) -> Option<Violation> {
        let (model, input) = (self.model, self.input);
        let rows = input.rows_under(model, key.scope, (key.group, group_row));
        let row = if let Some(var) = key.var() {
            let column = &input.columns[var];
            let at = S::first_misplaced(rows.clone().filter_map(|row| column.get(row)))?;
            rows.filter(|&row| column.get(row).is_some()).nth(at)?
        } else {
            let mut values: Vec<KeyValue> = Vec::new();
            let has_key = |row: &usize| {
                self.cursor.go(input, key.scope, *row);
                self.cursor.key(input, &key.parts, &mut values)
            };
            let keyed: Vec<usize> = rows.filter(has_key).collect();
            keyed[S::first_misplaced(values.chunks(key.parts.len()))?]
        };
        self.cursor.go(input, key.scope, row);
        Some(self.violation(&key.as_expr(), S::VERB, &key.span))
    }

    /// Says that the values of `expr` in the current row `verb` the constraint at `span`.
    pub fn violation(&mut self, expr: &Expr, verb: &str, span: &Span) -> Violation {
        let values = self.values(expr);
        let subject = if values.is_empty() {
            "the input".to_owned()
        } else {
            values.join(", ")
        };
        let message = format!("{subject} {verb} `{}`", self.model.text(span));
        Violation {
            message,
            place: self.blame(expr),
            span: span.clone(),
        }
    }

    /// What the names in `expr` stand for in the current row.
    fn values(&mut self, expr: &Expr) -> Vec<String> {
        let (model, input) = (self.model, self.input);
        let mut values = Vec::new();
        for var in model.vars_in(expr) {
            let row = self.cursor.row_of(var);
            if let Some(shown) = input.show(model, var, row) {
                let length = input.columns[var].text(row).filter(|text| text.len() > 8);
                let length =
                    length.map_or(String::new(), |text| format!(" (length {})", text.len()));
                values.push(format!("{} = {shown}{length}", model.vars[var].name));
            }
        }
        expr.walk(&mut |part| {
            let (name, decimals) = match part {
                Expr::Aggregate(id) => (
                    model.text(&model.aggregates[*id].span).to_owned(),
                    model.aggregates[*id].decimals,
                ),
                Expr::Prev(var) => (
                    format!("prev({})", model.vars[*var].name),
                    model.decimals(*var),
                ),
                Expr::Element(var, position) => {
                    let position = self.cursor.eval(input, position).unwrap_or(0);
                    (
                        format!("{}[{position}]", model.vars[*var].name),
                        model.decimals(*var),
                    )
                }
                _ => return,
            };
            if let Ok(value) = self.cursor.eval(input, part) {
                values.push(format!("{name} = {}", number::spell(value, decimals, 0)));
            }
        });
        values
    }

    /// The value in `expr` that the file gives last.
    pub fn blame(&self, expr: &Expr) -> Option<(VarId, usize)> {
        let model = self.model;
        let mut last = model
            .vars_in(expr)
            .pop()
            .map(|var| (var, self.cursor.row_of(var)));
        expr.walk(&mut |part| {
            let (var, group) = match part {
                Expr::Aggregate(id) => (
                    model.vars_in(&model.aggregates[*id].term).pop(),
                    model.aggregates[*id].group,
                ),
                Expr::Element(var, _) => (Some(*var), model.parent(model.vars[*var].scope)),
                _ => (None, ROOT),
            };
            if let Some(var) = var.filter(|&var| model.encloses(group, model.vars[var].scope)) {
                let mut rows = self.input.rows_under(
                    model,
                    model.vars[var].scope,
                    (group, self.cursor.rows[group]),
                );
                last = last.max(rows.next_back().map(|row| (var, row)));
            }
        });
        last
    }
}

/// A demand on a sequence of keys, of whatever type.
pub trait KeySearch {
    /// What a message says of the key that is found.
    const VERB: &'static str;

    fn first_misplaced<T: Ord>(keys: impl Iterator<Item = T> + Clone) -> Option<usize>;
}
