//! Checks the values of an input against the constraints, and writes a message for each violation.
//! A *scope* is the file, a repeat or an array. It has a *row* for each repetition, and its rows
//! under one row of its parent are a *run*. A *quantifier* is a `for` or an `exists`.
//!
//! A constraint is either a *rule*, which is an expression that must hold in every row, or a
//! *structure* such as `distinct` or a graph, which implements `Check`.

use std::any::Any;
use std::fmt::Debug;

use super::data::Input;
use super::error::{Span, quote};
use super::eval::{Cursor, KeyValue, MAX_STEPS, Undefined};
use super::expr::{Cmp, Expr, QuantifierKind};
use super::model::{Aggregate, Key, KeyPart, Model, RowRule, ScopeId, VarId};
use super::number;

/// The steps after which checking a constraint is given up. A description is accepted if an
/// estimate of its cost is within `MAX_STEPS`, so this leaves a margin for that estimate's error.
const STEP_LIMIT: i128 = MAX_STEPS * 3 / 2;

/// A message gives the length of any longer string, so that the reader need not count its letters.
const SHORT_TEXT_BYTES: usize = 8;

/// The part of a structure that validates. Exported validators have only this part.
pub trait Check: AsAny + Debug + Send + Sync {
    /// The scope for each of whose rows the structure is checked separately.
    fn group(&self, model: &Model) -> ScopeId;

    /// The worst state of an input in which this can be checked safely. On a worse one it is
    /// skipped.
    fn needs(&self) -> Extent {
        Extent::Whole
    }

    /// What is wrong in `row` of the scope that `group` gives. The cursor is already at that row.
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
    /// It was read to its end but breaks a rule. Its values may be out of bounds, so costly checks
    /// are left out.
    Broken,
    /// Reading failed part of the way through, so totals and whole runs cannot be checked.
    Partial,
}

enum Checked<'a> {
    Rule(&'a RowRule),
    Structure(&'a dyn Check),
}

/// The first violation of each constraint. Rules without quantifiers go first: they hold the bounds
/// that keep the structures and the quantified rules cheap to check.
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

    /// The first row in which `rule` is false. The result is meaningless if the steps have run out.
    fn first_broken_row(&mut self, rule: &RowRule) -> Option<usize> {
        let (model, input) = (self.model, self.input);
        let forms = model.forms_needed_by(&rule.test);
        let is_outside = |scope| scope != rule.scope && model.encloses(scope, rule.scope);
        // The fast path for a plain bound such as `a <= 10^9`, whose limit is evaluated once a run.
        for (var, cmp, limit) in rule.test.solved_for_names() {
            let is_fixed = model.scopes_in(limit).into_iter().all(is_outside);
            if is_fixed && forms.is_empty() && model.vars[var].scope == rule.scope {
                return self.first_beyond(var, cmp, limit);
            }
        }
        let applies_in = |cursor: &mut Cursor, row: usize| {
            cursor.go(input, rule.scope, row);
            forms
                .iter()
                .all(|form| form.is_taken(model, input, &cursor.rows))
        };
        let mut rows = 0..input.rows(rule.scope);
        if rule.test.has_quantifier() {
            // First only count the loops' steps, to give up at once if there are too many.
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

    /// The innermost part of `test` that is false. On the way, it sets the variable of each `for`
    /// to a value for which the body fails, so that the message can show that value.
    fn broken_instance<'e>(&mut self, test: &'e Expr) -> &'e Expr {
        match test {
            Expr::Quantified(it) if it.kind == QuantifierKind::For => {
                match self.cursor.deciding_value(self.input, it) {
                    Ok(true) | Err(Undefined::Missing) => self.broken_instance(&it.body),
                    _ => test,
                }
            }
            // `if c: x` is stored as `not c or x`, so the last part is the consequence.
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

    /// Checks a structure such as `distinct` in one row of its group. A *key* is the value or tuple
    /// by which rows are compared, and `S` finds the first one that is out of place.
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

    /// A text such as `n = 5` for each name, element and total that `expr` reads in the current
    /// row.
    fn values(&mut self, expr: &Expr) -> Vec<String> {
        let (model, input) = (self.model, self.input);
        let bound = model.bound_names.iter().zip(&self.cursor.bound);
        let mut values = Vec::from_iter(
            bound.filter_map(|(name, value)| Some(format!("{name} = {}", (*value)?))),
        );
        for var in model.vars_in(expr) {
            let row = self.cursor.row_of(var);
            if let Some(shown) = input.show(model, var, row) {
                let length = match input.columns[var].text(row) {
                    Some(text) if text.len() > SHORT_TEXT_BYTES => {
                        format!(" (length {})", text.len())
                    }
                    _ => String::new(),
                };
                values.push(format!("{} = {shown}{length}", model.vars[var].name));
            }
        }
        expr.walk(&mut |part| {
            let of_total = |total: &Aggregate| (model.text(&total.span).to_owned(), total.decimals);
            let (name, decimals) = match part {
                Expr::Aggregate(id) => of_total(&model.aggregates[*id]),
                Expr::RunningSum(id) => of_total(&model.running_sums[*id]),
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

    /// The value whose line a message points to: of those that `expr` reads, the last in the file.
    pub fn blame(&mut self, expr: &Expr) -> Option<(VarId, usize)> {
        let mut last = self.last_name_in(expr);
        expr.walk(&mut |part| {
            let place = self.exact_place(part).or_else(|| self.end_of_list(part));
            last = last.max(place);
        });
        last
    }

    /// The last name that `expr` reads, with its current row.
    fn last_name_in(&self, expr: &Expr) -> Option<(VarId, usize)> {
        let var = self.model.vars_in(expr).pop()?;
        Some((var, self.cursor.row_of(var)))
    }

    /// The one value that an element, a running sum or a part of a string points to.
    fn exact_place(&mut self, part: &Expr) -> Option<(VarId, usize)> {
        match part {
            Expr::Element(var, at) => Some((*var, self.cursor.locate(self.input, *var, at).ok()?)),
            Expr::RunningSum(id) => self.last_name_in(&self.model.running_sums[*id].term),
            _ => {
                let (var, row, _) = self.cursor.locate_part(self.input, part).ok()?;
                Some((var, row))
            }
        }
    }

    /// The last value of the list that a total runs over, or that a position falls outside of.
    fn end_of_list(&self, part: &Expr) -> Option<(VarId, usize)> {
        let model = self.model;
        let (var, group) = match part {
            Expr::Aggregate(id) => {
                let total = &model.aggregates[*id];
                (model.vars_in(&total.term).pop()?, total.group)
            }
            Expr::Element(var, _) | Expr::Part(var, _) => (*var, model.base_of(part)?),
            _ => return None,
        };
        let scope = model.vars[var].scope;
        if !model.encloses(group, scope) {
            return None;
        }
        let outer = (group, self.cursor.rows[group]);
        Some((var, self.input.rows_under(model, scope, outer).next_back()?))
    }
}

/// A structure that is checked by scanning a sequence of keys, such as `distinct` or `sorted`.
/// Implementing this also implements `Check`.
pub trait KeySearch {
    /// What a message says of the key that is found.
    const VERB: &'static str;

    fn key(&self) -> &Key;

    /// The position of the first key that breaks the structure.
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
