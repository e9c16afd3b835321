//! Reads an output by its description, which is the core of a checker.
//!
//! The *answer* is the jury's output for the same input. It is read first, so that constraints can
//! refer to its values as `answer.NAME`. A *form* is an alternative of an `either` or a variant of
//! a `case` line, as where an output is either `-1` or a path.

use std::fmt::Write;
use std::ops::Range;

use super::data::Input;
use super::error::{Invalid, Parsed};
use super::expr::Expr;
use super::model::{Block, Form, Item, Model, ROOT, ScopeId, VarId};
use super::parser::output::Models;
use super::parser::{self, Syntax};
use super::{number, read};

/// A parsed description of an output, with that of the input if there is one.
#[derive(Debug)]
pub struct OutputModel {
    input: Option<Model>,
    pub models: Models,
}

/// An output or an answer that is as described.
pub struct Output<'m> {
    pub model: &'m Model,
    /// The values of all names: the input's, the answer's if they are used, and the output's.
    pub values: Input,
    /// The names that belong to the output itself.
    pub names: Range<VarId>,
    input_names: Range<VarId>,
    answer_names: &'m [String],
}

/// The form that an output has chosen, at one place where it has a choice.
pub struct Choice {
    /// The number of the test, from 1, if the place lies in a repeat.
    pub test: Option<usize>,
    /// The fixed text of a form that has no names, such as `-1`. No constraint can verify such a
    /// claim, so it must be compared with the answer.
    pub claim: Option<String>,
    /// The form's number, if constraints compare its names with the answer's. They can do that only
    /// where the answer has the same form.
    pub compared_form: Option<usize>,
}

/// How a form of an output is checked against the answer.
enum FormRole {
    /// It is only this fixed text, which the answer must have too.
    Claim(String),
    /// Some name of it occurs as `answer.NAME`.
    Compared,
    /// The constraints check it without the answer.
    Free,
}

impl OutputModel {
    /// Parses the description `text`, which may use the names of `input`. Errors point into `text`.
    pub fn parse(input: Option<Model>, text: &str, syntax: &'static [Syntax]) -> Parsed<Self> {
        let models = parser::output::parse(input.as_ref(), text, syntax)?;
        Ok(OutputModel { input, models })
    }

    /// Whether a constraint uses `answer.NAME`.
    pub fn uses_answer(&self) -> bool {
        self.models.after_answer.is_some()
    }

    /// Whether the description alone cannot judge an output that has no answer beside it.
    pub fn needs_answer(&self) -> bool {
        let is_choice = |block: &&Block| matches!(block, Block::Either { .. } | Block::Case(_));
        self.uses_answer() || self.models.alone.blocks().iter().any(is_choice)
    }

    pub fn read_input(&self, bytes: &[u8]) -> Result<Input, Invalid> {
        match &self.input {
            Some(model) => read::read(model, bytes, read::Spacing::Lenient),
            None => Ok(Input::empty(&self.models.alone)),
        }
    }

    pub fn read_answer(&self, input: &Input, bytes: &[u8]) -> Result<Output<'_>, Invalid> {
        self.read(&self.models.alone, self.input_names().end, input, bytes)
    }

    pub fn read_output(
        &self,
        input: &Input,
        answer: &Output,
        bytes: &[u8],
    ) -> Result<Output<'_>, Invalid> {
        match &self.models.after_answer {
            Some(model) => self.read(model, answer.names.end, &answer.values, bytes),
            None => self.read_answer(input, bytes),
        }
    }

    /// Reads `bytes` by `model`. The names before `first` take their values from `known`.
    fn read<'m>(
        &'m self,
        model: &'m Model,
        first: VarId,
        known: &Input,
        bytes: &[u8],
    ) -> Result<Output<'m>, Invalid> {
        Ok(Output {
            model,
            values: read::output::read(model, known, bytes)?,
            names: first..model.vars.len(),
            input_names: self.input_names(),
            answer_names: &self.models.answer_names,
        })
    }

    pub fn input_names(&self) -> Range<VarId> {
        0..self.input.as_ref().map_or(0, |model| model.vars.len())
    }
}

impl Output<'_> {
    /// The choices to compare with the answer's. Only those that every output for this input must
    /// make are listed, so the lists of two outputs line up.
    pub fn choices(&self) -> Vec<Choice> {
        let model = self.model;
        let mut choices = Vec::new();
        for block in model.blocks() {
            let (tag, forms) = match block {
                Block::Either {
                    selector,
                    alternatives,
                } => {
                    let forms = alternatives.iter().map(|it| self.alternative_form(it));
                    (*selector, Vec::from_iter(forms))
                }
                Block::Case(case) => {
                    let case = &model.cases[*case];
                    let forms = case.forms.iter().map(|it| self.tagged_form(it));
                    (case.tag, Vec::from_iter(forms))
                }
                _ => continue,
            };
            let scope = model.vars[tag].scope;
            let is_free = |form: &FormRole| matches!(form, FormRole::Free);
            if !self.is_counted_by_input(scope) || forms.iter().all(is_free) {
                continue;
            }
            for row in 0..self.values.rows(scope) {
                let form = match block {
                    Block::Case(case) => self.values.form(model, *case, row),
                    _ => self.values.columns[tag].get(row).map(|it| it as usize - 1),
                };
                let (claim, compared_form) = match form.map(|form| &forms[form]) {
                    Some(FormRole::Claim(text)) => (Some(text.clone()), None),
                    Some(FormRole::Compared) => (None, form),
                    Some(FormRole::Free) | None => (None, None),
                };
                choices.push(Choice {
                    test: (scope != ROOT).then_some(row + 1),
                    claim,
                    compared_form,
                });
            }
        }
        choices
    }

    fn alternative_form(&self, alternative: &Block) -> FormRole {
        match (fixed_text(alternative), alternative) {
            (Some(text), _) => FormRole::Claim(text),
            (None, Block::Repeat(scope, _)) => {
                let is_inside =
                    |var: &VarId| self.model.encloses(*scope, self.model.vars[*var].scope);
                self.role_of(self.names.clone().filter(is_inside))
            }
            (None, _) => FormRole::Free,
        }
    }

    fn tagged_form(&self, form: &Form) -> FormRole {
        let name = |item: &Item| match item {
            Item::Value(var) | Item::Array(var) | Item::List { var, .. } => Some(*var),
            Item::Literal(_) => None,
        };
        if form.items.iter().any(|item| name(item).is_some()) {
            return self.role_of(form.items.iter().filter_map(name));
        }
        let mut words = vec![String::from_utf8_lossy(&form.label).into_owned()];
        words.extend(fixed_text(&Block::Line(form.items.clone())).filter(|it| !it.is_empty()));
        FormRole::Claim(words.join(" "))
    }

    fn role_of(&self, mut names: impl Iterator<Item = VarId>) -> FormRole {
        if names.any(|var| self.answer_names.contains(&self.model.vars[var].name)) {
            FormRole::Compared
        } else {
            FormRole::Free
        }
    }

    /// Whether the input alone decides how many rows `scope` has, so that all outputs agree on it.
    fn is_counted_by_input(&self, scope: ScopeId) -> bool {
        let count = self.model.vars_in(&self.model.scopes[scope].count);
        scope == ROOT
            || count.iter().all(|var| self.input_names.contains(var))
                && self.is_counted_by_input(self.model.parent(scope))
    }

    /// How many test cases the output answers, if it is one repeat over the input's `t`. The name
    /// matters, because the layout alone cannot tell test cases from, say, `n` points.
    pub fn test_count(&self) -> Option<usize> {
        let model = self.model;
        let scope = match model.layout[..] {
            [Block::Repeat(scope, _)] if model.tests.contains(&scope) => scope,
            _ => return None,
        };
        match model.scopes[scope].count {
            Expr::Var(count) if model.vars[count].name.eq_ignore_ascii_case("t") => {
                Some(self.values.rows(scope))
            }
            _ => None,
        }
    }

    /// Whether it holds any value that does more than choose a form.
    pub fn has_values(&self) -> bool {
        let is_value =
            |&var: &VarId| !self.model.vars[var].hidden && self.model.case_of(var).is_none();
        let mut names = self.names.clone().filter(is_value);
        names.any(|var| self.values.columns[var].numbers().next().is_some())
    }

    /// What a scoring program reads: `{"input": {...}, "output": {...}}`.
    pub fn json(&self) -> String {
        let mut json = String::from("{\"input\":");
        self.write_object(&mut json, self.input_names.clone());
        json.push_str(",\"output\":");
        self.write_object(&mut json, self.names.clone());
        json + "}\n"
    }

    fn write_object(&self, json: &mut String, names: Range<VarId>) {
        json.push('{');
        let written = names.filter(|&var| !self.model.vars[var].hidden);
        for (at, var) in written.enumerate() {
            json.push_str(if at > 0 { "," } else { "" });
            write_string(json, self.model.vars[var].name.as_bytes());
            json.push(':');
            let depth = self.model.scopes[self.model.vars[var].scope].depth;
            self.write_value(json, var, depth, 0);
        }
        json.push('}');
    }

    /// Writes the values of `var` under `row` of the scope that lies `levels` above its own.
    fn write_value(&self, json: &mut String, var: VarId, levels: usize, row: usize) {
        let model = self.model;
        let values = &self.values;
        if levels == 0 {
            let column = &values.columns[var];
            return match (column.get(row), column.text(row), model.decimals(var)) {
                (None, ..) => json.push_str("null"),
                (_, Some(text), _) => write_string(json, text),
                (Some(integer), _, 0) => write!(json, "{integer}").unwrap_or_default(),
                (Some(real), _, decimals) => json.push_str(&number::spell(real, decimals, 1)),
            };
        }
        let id = model.ancestor(var, levels - 1);
        let scope = &model.scopes[id];
        let run = values.run(id, row);
        if (scope.optional && run.is_empty()) || !values.admits(model, scope.guard, row) {
            return json.push_str("null");
        }
        if scope.optional {
            return self.write_value(json, var, levels - 1, run.start);
        }
        json.push('[');
        for row in run.clone() {
            json.push_str(if row > run.start { "," } else { "" });
            self.write_value(json, var, levels - 1, row);
        }
        json.push(']');
    }
}

/// The words of an alternative that has no names.
fn fixed_text(alternative: &Block) -> Option<String> {
    let words = match alternative {
        Block::Repeat(_, body) => Option::<Vec<_>>::from_iter(body.iter().map(fixed_text)),
        Block::Line(items) => Option::from_iter(items.iter().map(|item| match item {
            Item::Literal(text) => Some(String::from_utf8_lossy(text).into_owned()),
            _ => None,
        })),
        _ => None,
    };
    words.map(|words| words.join(" "))
}

/// Writes `text` as a JSON string.
fn write_string(json: &mut String, text: &[u8]) {
    json.push('"');
    for letter in String::from_utf8_lossy(text).chars() {
        match letter {
            '"' | '\\' => json.extend(['\\', letter]),
            '\0'..='\x1f' => write!(json, "\\u{:04x}", letter as u32).unwrap_or_default(),
            _ => json.push(letter),
        }
    }
    json.push('"');
}
