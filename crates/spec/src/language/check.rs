//! Checks the values of an input against the constraints.

use std::any::Any;
use std::fmt::Debug;

use super::data::Input;
use super::error::{Span, quote};
use super::eval::{Cursor, KeyValue, MAX_STEPS, Undefined};
use super::expr::{Cmp, Expr, QuantifierKind};
use super::model::{Key, KeyPart, Model, ROOT, RowRule, ScopeId, VarId};
use super::number;

/// The steps after which checking a constraint is given up. It lies above `MAX_STEPS`, which is
/// held against an estimate, so that the largest input of a description can still be checked.
const STEP_LIMIT: i128 = MAX_STEPS * 3 / 2;

/// The part of a structure that validates. Exported validators have only this part.
pub trait Check: AsAny + Debug + Send + Sync {
    /// The scope in each of whose rows the structure holds afresh.
    fn group(&self, model: &Model) -> ScopeId;

    /// The worst input that it can judge.
    fn needs(&self) -> Extent {
        Extent::Whole
    }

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
    /// Whether checking took too long, so that the constraint may hold after all.
    pub is_undecided: bool,
}

/// How sound an input is known to be, from best to worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd)]
pub enum Extent {
    /// It was read to its end.
    Whole,
    /// The same, but it breaks a rule. Its values may be out of bounds, so costly checks are left out.
    Broken,
    /// Only single rows can be judged.
    Partial,
}

enum Checked<'a> {
    Rule(&'a RowRule),
    Structure(&'a dyn Check),
}

/// The first violation of each constraint.
pub fn violations<'a>(
    model: &'a Model,
    input: &'a Input,
    mut extent: Extent,
) -> impl Iterator<Item = Violation> + 'a {
    let start = move |extent| {
        let mut cursor = Cursor::new(model);
        cursor.steps_left = STEP_LIMIT;
        Validation {
            model,
            input,
            cursor,
            extent,
        }
    };
    let rules = |quantified: bool| {
        model
            .rules
            .iter()
            .filter(move |rule| rule.test.has_quantifier() == quantified)
    };
    let simple = rules(false).map(Checked::Rule);
    let structures = model.structures.iter().map(|it| Checked::Structure(&**it));
    let all = simple
        .chain(structures)
        .chain(rules(true).map(Checked::Rule));
    all.filter_map(move |constraint| match constraint {
        Checked::Structure(structure) => start(extent).structure(structure),
        Checked::Rule(rule) => {
            let violation = start(extent).rule(rule)?;
            if extent == Extent::Whole && !rule.test.has_quantifier() {
                extent = Extent::Broken;
            }
            Some(violation)
        }
    })
}

/// The state of checking one constraint on one input.
pub struct Validation<'a> {
    pub model: &'a Model,
    pub input: &'a Input,
    pub cursor: Cursor<'a>,
    extent: Extent,
}

impl<'a> Validation<'a> {
    /// Says that `what` breaks the structure at `span`.
    pub fn breaks(&self, what: &str, place: Option<(VarId, usize)>, span: &Span) -> Violation {
        let message = format!("{what}, which breaks `{}`", self.model.text(span));
        Violation {
            message,
            place,
            span: span.clone(),
            is_undecided: false,
        }
    }

    /// Says that checking the constraint at `span` ran out of steps.
    pub fn too_long(&self, span: &Span) -> Violation {
        let message = format!(
            "checking `{}` takes more than {:.0e} steps; bound its counts more tightly",
            self.model.text(span),
            MAX_STEPS as f64
        );
        Violation {
            message,
            place: None,
            span: span.clone(),
            is_undecided: true,
        }
    }

    fn structure(&mut self, structure: &dyn Check) -> Option<Violation> {
        if self.extent > structure.needs() {
            return None;
        }
        let group = structure.group(self.model);
        (0..self.input.rows(group)).find_map(|row| {
            self.cursor.go(self.input, group, row);
            structure.check(self, row)
        })
    }

    fn rule(&mut self, rule: &RowRule) -> Option<Violation> {
        let is_total = |part: &Expr| matches!(part, Expr::Aggregate(_) | Expr::Member(..));
        if (self.extent == Extent::Partial && rule.test.contains(is_total))
            || (self.extent != Extent::Whole && rule.test.has_quantifier())
        {
            return None;
        }
        let row = self.first_broken_row(rule);
        if self.cursor.steps_left < 0 {
            return Some(self.too_long(&rule.span));
        }
        self.cursor.go(self.input, rule.scope, row?);
        // Explaining the violation repeats work that has been counted.
        self.cursor.steps_left = i128::MAX;
        let instance = self.broken_instance(&rule.test);
        let verb = match self.cursor.eval(self.input, instance) {
            Err(Undefined::Arithmetic) => "overflows or divides by zero in",
            Err(Undefined::Missing) => "is out of range in",
            _ => "breaks",
        };
        let mut violation = self.violation(instance, verb, &rule.span);
        violation.place = violation.place.or_else(|| self.blame(&rule.test));
        Some(violation)
    }

    /// What it returns means nothing if the cursor has run out of steps.
    fn first_broken_row(&mut self, rule: &RowRule) -> Option<usize> {
        let (model, input) = (self.model, self.input);
        let forms = model.forms_needed_by(&rule.test);
        let is_outside = |scope| scope != rule.scope && model.encloses(scope, rule.scope);
        for (var, cmp, limit) in rule.test.solved_for_names() {
            let is_fixed = model.scopes_in(limit).into_iter().all(is_outside);
            if is_fixed && forms.is_empty() && model.vars[var].scope == rule.scope {
                return self.first_beyond(var, cmp, limit);
            }
        }
        let applies_in = |cursor: &mut Cursor, row: usize| {
            cursor.go(input, rule.scope, row);
            forms.iter().all(|form| form.is_taken(model, input, cursor))
        };
        let mut rows = 0..input.rows(rule.scope);
        if rule.test.has_quantifier() {
            for row in rows.clone() {
                if applies_in(&mut self.cursor, row) {
                    self.cursor.spend_on_ranges(input, &rule.test);
                }
            }
            if self.cursor.steps_left < 0 {
                return None;
            }
            self.cursor.steps_left = STEP_LIMIT;
        }
        rows.find(|&row| {
            applies_in(&mut self.cursor, row)
                && (!self.cursor.holds(input, &rule.test) || self.cursor.steps_left < 0)
        })
    }

    /// Gives the variables of `for` the values at which `test` is false, and returns the body.
    fn broken_instance<'e>(&mut self, test: &'e Expr) -> &'e Expr {
        match test {
            Expr::Quantified(it) if it.kind == QuantifierKind::For => {
                match self.cursor.deciding_value(self.input, it) {
                    Ok(true) | Err(Undefined::Missing) => self.broken_instance(&it.body),
                    _ => test,
                }
            }
            Expr::Any(parts) => match parts.last() {
                Some(last @ Expr::Quantified(_)) => self.broken_instance(last),
                _ => test,
            },
            _ => test,
        }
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
                Err(Undefined::Absent) => None,
                Err(_) => run.find(|&row| column.get(row).is_some()),
            }
        })
    }

    /// Blames the first key under `group_row` that `S` finds to be out of place.
    fn keys<S: KeySearch>(&mut self, key: &Key, group_row: usize) -> Option<Violation> {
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
            let keyed: Vec<usize> = rows.clone().filter(has_key).collect();
            if keyed.len() < rows.len() && rows.into_iter().any(|row| self.is_missing(key, row)) {
                return Some(self.violation(&key.as_expr(), "is out of range in", &key.span));
            }
            keyed[S::first_misplaced(values.chunks(key.parts.len()))?]
        };
        self.cursor.go(input, key.scope, row);
        Some(self.violation(&key.as_expr(), S::VERB, &key.span))
    }

    /// Moves to `row`, and says whether its key reads a position that does not exist.
    fn is_missing(&mut self, key: &Key, row: usize) -> bool {
        self.cursor.go(self.input, key.scope, row);
        let mut parts = key.parts.iter().map(KeyPart::as_expr);
        parts.any(|part| self.cursor.eval(self.input, &part) == Err(Undefined::Missing))
    }

    /// Says that the values of `expr` in the current row `verb` the constraint at `span`.
    pub fn violation(&mut self, expr: &Expr, verb: &str, span: &Span) -> Violation {
        let values = self.values(expr);
        let subject = if !values.is_empty() {
            values.join(", ")
        } else if self.model.is_output {
            "the output".to_owned()
        } else {
            "the input".to_owned()
        };
        let message = format!("{subject} {verb} `{}`", self.model.text(span));
        Violation {
            message,
            place: self.blame(expr),
            span: span.clone(),
            is_undecided: false,
        }
    }

    /// What the names in `expr` stand for in the current row.
    fn values(&mut self, expr: &Expr) -> Vec<String> {
        let (model, input) = (self.model, self.input);
        let bound = model.bound_names.iter().zip(&self.cursor.bound);
        let mut values = Vec::from_iter(
            bound.filter_map(|(name, value)| Some(format!("{name} = {}", (*value)?))),
        );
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
                Expr::RunningSum(id) => {
                    let sum = &model.running_sums[*id];
                    (model.text(&sum.span).to_owned(), sum.decimals)
                }
                Expr::Prev(var) => (
                    format!("prev({})", model.vars[*var].name),
                    model.decimals(*var),
                ),
                Expr::Element(var, positions) => {
                    (self.subscripted(*var, positions), model.decimals(*var))
                }
                Expr::Part(var, positions) => {
                    if let Ok(letters) = self.cursor.letters(input, part) {
                        let mut name = self.subscripted(*var, &positions[..positions.len() - 1]);
                        if letters.len() != 1 {
                            let last = self.cursor.eval(input, &positions[positions.len() - 1]);
                            name.insert_str(name.len() - 1, &format!("..{}", last.unwrap_or(0)));
                        }
                        values.push(format!("{name} = {}", quote(letters)));
                    }
                    return;
                }
                _ => return,
            };
            if let Ok(value) = self.cursor.eval(input, part) {
                values.push(format!("{name} = {}", number::spell(value, decimals, 0)));
            }
        });
        values
    }

    fn subscripted(&mut self, var: VarId, positions: &[Expr]) -> String {
        let mut name = self.model.vars[var].name.clone();
        for position in positions {
            name += &format!("[{}]", self.cursor.eval(self.input, position).unwrap_or(0));
        }
        name
    }

    /// The value in `expr` that the file gives last.
    pub fn blame(&mut self, expr: &Expr) -> Option<(VarId, usize)> {
        let model = self.model;
        let mut last = model
            .vars_in(expr)
            .pop()
            .map(|var| (var, self.cursor.row_of(var)));
        expr.walk(&mut |part| {
            let exact = match part {
                Expr::Element(var, at) => self
                    .cursor
                    .locate(self.input, *var, at)
                    .ok()
                    .map(|row| (*var, row)),
                Expr::RunningSum(id) => model
                    .vars_in(&model.running_sums[*id].term)
                    .pop()
                    .map(|var| (var, self.cursor.row_of(var))),
                _ => self
                    .cursor
                    .locate_part(self.input, part)
                    .ok()
                    .map(|it| (it.0, it.1)),
            };
            if let Some(place) = exact {
                last = last.max(Some(place));
                return;
            }
            let (var, group) = match part {
                Expr::Aggregate(id) => (
                    model.vars_in(&model.aggregates[*id].term).pop(),
                    model.aggregates[*id].group,
                ),
                Expr::Element(var, _) | Expr::Part(var, _) => {
                    (Some(*var), model.base_of(part).unwrap_or(ROOT))
                }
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

    fn key(&self) -> &Key;

    fn first_misplaced<T: Ord>(keys: impl Iterator<Item = T> + Clone) -> Option<usize>;
}

impl<S: KeySearch + Debug + Send + Sync + 'static> Check for S {
    fn group(&self, _: &Model) -> ScopeId {
        self.key().group
    }

    fn needs(&self) -> Extent {
        Extent::Partial
    }

    fn check(&self, validation: &mut Validation, row: usize) -> Option<Violation> {
        validation.keys::<S>(self.key(), row)
    }
}
