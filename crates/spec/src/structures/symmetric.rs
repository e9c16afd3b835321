//! `for i, j in 1..n: a[i][j] = a[j][i]`, of a square matrix of numbers.
//!
//! The general quantifier means the same. This form is common and large, so it is checked and
//! drawn a row at a time.

use crate::language::check::{Check, Validation, Violation};
use crate::language::error::{Parsed, Span};
use crate::language::expr::Expr;
use crate::language::model::{Model, ScopeId, VarId};
use crate::language::parser::{Parser, Syntax};

pub const SYNTAX: Syntax = Syntax {
    keywords: &["for"],
    constraint: parse,
    block: None,
};

/// A square matrix that equals its transpose.
#[derive(Debug)]
pub struct Symmetric {
    var: VarId,
    span: Span,
}

fn parse(parser: &mut Parser, _: &str, span: &Span) -> Parsed<bool> {
    let model = &parser.model;
    let words = Vec::from_iter(
        parser.tokens[parser.at..]
            .iter()
            .map(|it| model.text(&it.span)),
    );
    let var = match words[..] {
        [
            i,
            ",",
            j,
            "in",
            "1",
            "..",
            n,
            ":",
            a,
            "[",
            r,
            "]",
            "[",
            c,
            "]",
            "=" | "==",
            b,
            "[",
            s,
            "]",
            "[",
            d,
            "]",
        ] if a == b && i != j && [r, c] == [d, s] && ([r, c] == [i, j] || [r, c] == [j, i]) => {
            let count = parser
                .lookup(n)
                .map(Expr::Var)
                .or_else(|| n.parse().ok().map(Expr::Const));
            let is_side = |var, level| {
                Some(&model.scopes[model.ancestor(var, level)].count) == count.as_ref()
            };
            let is_square = |&var: &VarId| {
                model.scopes[model.vars[var].scope].depth >= 2 && is_side(var, 0) && is_side(var, 1)
            };
            parser.lookup(a).filter(is_square)
        }
        _ => None,
    };
    let is_plain = |&var: &VarId| {
        let guard = model.vars[var]
            .guard
            .or(model.scopes[model.vars[var].scope].guard);
        !model.is_text(var) && guard.is_none() && !model.decides_layout(var) && !parser.is_nested()
    };
    Ok(match var.filter(is_plain) {
        Some(var) => {
            parser.at = parser.tokens.len();
            parser.add_structure(Symmetric {
                var,
                span: span.clone(),
            });
            true
        }
        None => false,
    })
}

impl Check for Symmetric {
    fn group(&self, model: &Model) -> ScopeId {
        model.ancestor(self.var, 2)
    }

    fn check(&self, validation: &mut Validation, row: usize) -> Option<Violation> {
        let (model, input) = (validation.model, validation.input);
        let side = input.run(model.ancestor(self.var, 1), row).len();
        let first = input
            .rows_under(model, model.vars[self.var].scope, (self.group(model), row))
            .start;
        let (column, cell) = (&input.columns[self.var], |i, j| first + i * side + j);
        let mut below = (0..side).flat_map(|i| (0..i).map(move |j| (i, j)));
        let (i, j) = below.find(|&(i, j)| column.get(cell(i, j)) != column.get(cell(j, i)))?;
        let show = |i: usize, j: usize| {
            let value = input.show(model, self.var, cell(i, j)).unwrap_or_default();
            format!(
                "{}[{}][{}] = {value}",
                model.vars[self.var].name,
                i + 1,
                j + 1
            )
        };
        let what = format!("{} but {}", show(i, j), show(j, i));
        Some(validation.breaks(&what, Some((self.var, cell(i, j))), &self.span))
    }
}

#[clippy::msrv = "1.95"]
mod generate {
    use super::*;
    use crate::draw::{ColumnPlan, Drawer};
    use crate::language::expr::Cmp;
    use crate::solve::implied::Implied;
    use crate::solve::{Solver, Stuck};
    use crate::structures::{RunPlan, Structure};

    impl Structure for Symmetric {
        /// This rule is also what repairs a changed matrix, and what enumeration follows.
        fn imply(&self, model: &Model, implied: &mut Implied) {
            let [inner, outer] = [0, 1].map(|level| model.ancestor(self.var, level));
            let mirror = Expr::Element(self.var, vec![Expr::Index(inner), Expr::Index(outer)]);
            implied.add_planned(
                Expr::compare(Expr::Var(self.var), Cmp::Eq, mirror),
                inner,
                &self.span,
            );
        }

        /// A row starts with the column above it, and goes on with new values.
        fn plan_run(
            &self,
            drawer: &mut Drawer,
            solver: &mut Solver,
            scope: ScopeId,
            side: usize,
        ) -> Result<Option<RunPlan>, Stuck> {
            let (model, system, var) = (solver.model, solver.system, self.var);
            if scope != model.vars[var].scope {
                return Ok(None);
            }
            let (domain, column) = (solver.bounded(var)?, &solver.input.columns[var]);
            let row_scope = model.parent(scope);
            let done = solver.cursor.rows[row_scope]
                - solver
                    .input
                    .run(row_scope, solver.cursor.rows[self.group(model)])
                    .start;
            let first = column.rows() - done * side;
            let mut values =
                Vec::from_iter((0..done).filter_map(|row| column.get(first + row * side + done)));
            let fits = values.iter().all(|&it| domain.contains(it))
                && !system.is_distinct(var)
                && !system.is_sorted(var);
            values.extend(drawer.column(solver, var, domain, side - done));
            drawer.plans[var] = ColumnPlan::Preferred(values);
            Ok(Some(if fits {
                RunPlan::Valid
            } else {
                RunPlan::Unchecked
            }))
        }
    }
}
