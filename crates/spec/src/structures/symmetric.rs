//! A symmetric matrix of numbers, written `for i, j in 1..n: a[i][j] = a[j][i]`.
//!
//! The general `for` would give the same meaning. But this form is common and its matrices are
//! large, so it has a check of its own, and `generate` draws it one matrix row at a time.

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

/// Takes the constraint only if it has just that form, and leaves any other to the quantifier.
fn parse(parser: &mut Parser, _: &str, span: &Span) -> Parsed<bool> {
    let matrix = symmetric_matrix(parser);
    if let Some(var) = matrix {
        parser.at = parser.tokens.len();
        let span = span.clone();
        parser.add_structure(Symmetric { var, span });
    }
    Ok(matrix.is_some())
}

/// The matrix `a`, if the tokens after `for` have just that form, and `a` is `n` by `n`.
fn symmetric_matrix(parser: &Parser) -> Option<VarId> {
    let (model, tokens) = (&parser.model, &parser.tokens[parser.at..]);
    let words = Vec::from_iter(tokens.iter().map(|it| model.text(&it.span)));
    let (i, j, n, a) = match words[..] {
        [i, ",", j, "in", "1", "..", n, ":", a, ..] if i != j => (i, j, n, a),
        _ => return None,
    };
    let equation = words[8..].join(" ").replace(" == ", " = ");
    let mirrored = |r, c| format!("{a} [ {r} ] [ {c} ] = {a} [ {c} ] [ {r} ]");
    if equation != mirrored(i, j) && equation != mirrored(j, i) {
        return None;
    }
    let var = parser.lookup(a)?;
    let side = match parser.lookup(n) {
        Some(count) => Expr::Var(count),
        None => Expr::Const(n.parse().ok()?),
    };
    let scope = &model.scopes[model.vars[var].scope];
    let is_square =
        scope.depth >= 2 && scope.count == side && model.scopes[scope.parent].count == side;
    let is_guarded = model.vars[var].guard.is_some() || scope.guard.is_some();
    let is_plain = !model.is_text(var) && !is_guarded && !model.decides_layout(var);
    (is_square && is_plain && !parser.is_nested()).then_some(var)
}

impl Check for Symmetric {
    /// The scope that holds one whole matrix: two levels above its cells.
    fn group(&self, model: &Model) -> ScopeId {
        model.ancestor(self.var, 2)
    }

    fn check(&self, validation: &mut Validation, row: usize) -> Option<Violation> {
        let (model, input) = (validation.model, validation.input);
        let side = input.run(model.ancestor(self.var, 1), row).len();
        let place = (self.group(model), row);
        let cells = input.rows_under(model, model.vars[self.var].scope, place);
        let cell = |i, j| cells.start + i * side + j;
        let (column, name) = (&input.columns[self.var], &model.vars[self.var].name);
        let mut below = (0..side).flat_map(|i| (0..i).map(move |j| (i, j)));
        let (i, j) = below.find(|&(i, j)| column.get(cell(i, j)) != column.get(cell(j, i)))?;
        let show = |i: usize, j: usize| {
            let value = input.show(model, self.var, cell(i, j)).unwrap_or_default();
            format!("{name}[{}][{}] = {value}", i + 1, j + 1)
        };
        let what = format!("{} but {}", show(i, j), show(j, i));
        Some(validation.breaks(&what, Some((self.var, cell(i, j))), &self.span))
    }
}

#[clippy::msrv = "1.95"]
mod generate {
    use super::*;
    use crate::draw::context::{ColumnPlan, Context};
    use crate::language::expr::Cmp;
    use crate::solve::Solver;
    use crate::solve::implied::Implied;
    use crate::structures::{Planned, RunPlan, Structure};

    impl Structure for Symmetric {
        /// Gives the solver the rule `a[i][j] = a[j][i]`, which repair and enumeration rely on too.
        fn imply(&self, model: &Model, implied: &mut Implied) {
            let [inner, outer] = [0, 1].map(|level| model.ancestor(self.var, level));
            let mirror = Expr::Element(self.var, vec![Expr::Index(inner), Expr::Index(outer)]);
            let is_equal = Expr::compare(Expr::Var(self.var), Cmp::Eq, mirror);
            implied.add_planned(is_equal, inner, &self.span);
        }

        /// Plans row `i` of the matrix: column `i` of the rows above it, and then new values.
        fn plan_run(&self, cx: &mut Context, solver: &mut Solver, scope: ScopeId) -> Planned {
            let var = self.var;
            if scope != solver.model.vars[var].scope {
                return Ok(None);
            }
            let (domain, drawn) = (solver.bounded(var)?, &solver.input.columns[var]);
            let side = cx.runs[scope].length;
            let done = cx.runs[solver.model.parent(scope)].position;
            let first = drawn.rows() - done * side;
            let above = (0..done).filter_map(|row| drawn.get(first + row * side + done));
            let mut values = Vec::from_iter(above);
            let is_in_range = values.iter().all(|&it| domain.contains(it));
            let mut column = cx.column(solver, var);
            column.length -= done;
            values.extend(cx.sample(column));
            cx.plans[var] = ColumnPlan::Preferred(values);
            RunPlan::valid_if(is_in_range && !column.is_distinct && !solver.system.is_sorted(var))
        }
    }
}
