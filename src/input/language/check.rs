//! Checks the values of an input against the constraints.

use std::ops::Range;

use super::data::Input;
use super::error::Span;
use super::eval::{Cursor, KeyValue, Undefined};
use super::expr::{Cmp, Expr};
use super::graph;
use super::model::{Demand, Graph, KeyPart, Listing, Model, ROOT, Rule, VarId};
use super::number;

/// A broken constraint.
#[derive(Clone, Debug)]
pub struct Violation {
    pub message: String,
    /// The value to blame, as a name and a row.
    pub place: Option<(VarId, usize)>,
    pub span: Span,
}

/// The first violation of each constraint. Of an input that was not read to its end
/// (`whole` is false), only single rows are judged.
pub fn violations<'a>(
    model: &'a Model,
    input: &'a Input,
    whole: bool,
) -> impl Iterator<Item = Violation> + 'a {
    let checker = move || Checker {
        model,
        input,
        cursor: Cursor::new(model),
    };
    let local = |rule: &Rule| {
        !rule
            .test
            .contains(|part| matches!(part, Expr::Aggregate(_)))
    };
    let rules = model.rules.iter().filter(move |rule| whole || local(rule));
    let graphs = model.graphs.iter().filter(move |_| whole);
    (rules.filter_map(move |rule| checker().rule(rule)))
        .chain(
            model
                .listings
                .iter()
                .filter_map(move |listing| checker().listing(listing)),
        )
        .chain(graphs.filter_map(move |graph| checker().graph(graph)))
}

struct Checker<'a> {
    model: &'a Model,
    input: &'a Input,
    cursor: Cursor<'a>,
}

impl Checker<'_> {
    fn rule(&mut self, rule: &Rule) -> Option<Violation> {
        let model = self.model;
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

    fn listing(&mut self, listing: &Listing) -> Option<Violation> {
        let row = (0..self.input.rows(listing.group)).find_map(|group_row| {
            let rows = self
                .input
                .rows_under(self.model, listing.scope, (listing.group, group_row));
            match listing.key.as_slice() {
                [KeyPart::Number(Expr::Var(var))]
                    if self.model.vars[*var].scope == listing.scope =>
                {
                    let column = &self.input.columns[*var];
                    let at = first_out_of_place(
                        listing.demand,
                        rows.clone().filter_map(|row| column.get(row)),
                    )?;
                    rows.filter(|&row| column.get(row).is_some()).nth(at)
                }
                _ => self.first_misplaced_key(listing, rows),
            }
        })?;
        self.cursor.go(self.input, listing.scope, row);
        let verb = match listing.demand {
            Demand::Distinct => "occurred before, which breaks",
            Demand::Sorted => "is out of order, which breaks",
        };
        let key = Expr::All(listing.key.iter().map(KeyPart::as_expr).collect());
        Some(self.violation(&key, verb, &listing.span))
    }

    fn first_misplaced_key(&mut self, listing: &Listing, rows: Range<usize>) -> Option<usize> {
        let mut keys: Vec<KeyValue> = Vec::new();
        let keyed: Vec<usize> = rows
            .filter(|&row| {
                self.cursor.go(self.input, listing.scope, row);
                self.cursor.key(self.input, &listing.key, &mut keys)
            })
            .collect();
        first_out_of_place(listing.demand, keys.chunks(listing.key.len())).map(|at| keyed[at])
    }

    fn graph(&mut self, graph: &Graph) -> Option<Violation> {
        let parent = self.model.parent(graph.scope);
        (0..self.input.rows(parent)).find_map(|parent_row| {
            self.cursor.go(self.input, parent, parent_row);
            let nodes = u128::try_from(self.cursor.eval(self.input, &graph.nodes).ok()?).ok()?;
            let run = self.input.run(graph.scope, parent_row);
            // An end that is out of range breaks a rule of its own.
            let end = |side: usize, row: usize| {
                let number = self.input.columns[graph.ends[side]]
                    .get(row)?
                    .checked_sub(graph.first)?;
                u128::try_from(number).ok().filter(|&node| node < nodes)
            };
            let edges = run
                .clone()
                .map(|row| Some([end(0, row)?, end(1, row)?]))
                .collect::<Option<_>>()?;
            let (edge, error) = graph::flaw(graph.traits, nodes, edges)?;
            let show = |side: usize, at: usize| {
                self.input
                    .show(self.model, graph.ends[side], run.start + at)
            };
            let subject = match edge {
                Some(at) => format!("the edge {} {}", show(0, at)?, show(1, at)?),
                None => "the graph".to_owned(),
            };
            let row = edge
                .map(|at| run.start + at)
                .or_else(|| run.clone().next_back());
            let place = row
                .map(|row| (graph.ends[0], row))
                .or_else(|| self.blame(&graph.nodes));
            let message = format!(
                "{subject} {error}, which breaks `{}`",
                self.model.text(&graph.span)
            );
            Some(Violation {
                message,
                place,
                span: graph.span.clone(),
            })
        })
    }

    fn violation(&mut self, expr: &Expr, verb: &str, span: &Span) -> Violation {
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
    fn blame(&self, expr: &Expr) -> Option<(VarId, usize)> {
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

fn first_out_of_place<T: Ord>(
    demand: Demand,
    keys: impl Iterator<Item = T> + Clone,
) -> Option<usize> {
    match demand {
        Demand::Distinct => graph::first_repeat(keys),
        Demand::Sorted => keys
            .clone()
            .zip(keys.skip(1))
            .position(|(a, b)| a > b)
            .map(|at| at + 1),
    }
}
