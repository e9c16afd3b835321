//! Refuses a description of an output that is too weak to be a checker.
//!
//! If it only gave the format and the bounds, it would accept every well-formed output, and wrong
//! solutions would pass unnoticed. This file looks for names that nothing checks, `constant` for
//! one output that passes every case, and `reading` for errors that are lost in reading.

mod constant;
mod reading;

pub use self::reading::insist_on_exact_reading;
use crate::SpecError;
use crate::language::error::Span;
use crate::language::expr::{Cmp, Expr, Op, VarId};
use crate::language::model::{Block, Model, RowRule};
use crate::language::output::OutputModel;
use crate::language::parser::lexer::{self, ANSWER, Line, Token};
use crate::structures::graph::Graph;

/// Fails unless the description can tell a right output from a wrong one.
pub fn insist_on_a_check(output: &OutputModel) -> Result<(), SpecError> {
    insist_on_exact_reading(output)?;
    let models = &output.models;
    let description = Description::of(output)?;
    let model = description.model;
    let tokens = Vec::from_iter(description.lines.iter().flat_map(|line| &line.tokens));
    let checking = Vec::from_iter(
        (description.statements().flatten()).filter(|token| !description.is_about_format(token)),
    );

    for var in description.value_names() {
        let name = &model.vars[var].name;
        let is_checked = checking.iter().any(|token| token.is(name))
            || models.answer_names.contains(name)
            || description.has_implied_check(var);
        if !is_checked {
            let message = format!("any `{name}` within its bounds would be accepted");
            let help =
                format!("add a constraint such as `{name} = {ANSWER}{name}`, or name a `checker`");
            return Err(
                SpecError::new(description.in_text(&model.vars[var].span), message).help(help),
            );
        }
    }

    let input_names = &model.vars[output.input_names()];
    let uses_input = (tokens.iter()).any(|token| input_names.iter().any(|var| token.is(&var.name)));
    if uses_input || output.uses_answer() || description.has_single_choice() {
        return constant::refuse_constant_output(&description);
    }
    let message = "this uses neither the input nor the answer, so one output would pass every case";
    let help = format!("use the input's names or `{ANSWER}NAME`, or name a `checker`");
    Err(SpecError::new(0..0, message).help(help))
}

/// An output's description, both parsed and as tokens. Structures leave no rule in the model, so
/// only the tokens show which names they mention.
struct Description<'m> {
    model: &'m Model,
    /// The output's first name. The model's earlier names are the input's and the answer's.
    first_name: VarId,
    /// Where its text starts in the model's source.
    start: usize,
    lines: Vec<Line>,
}

impl<'m> Description<'m> {
    fn of(output: &'m OutputModel) -> Result<Self, SpecError> {
        let models = &output.models;
        let (model, first_name, start) = match &models.after_answer {
            Some(model) => {
                let answer = &models.alone;
                (model, answer.vars.len(), answer.source.len() + 1)
            }
            None => (&models.alone, output.input_names().end, models.text.start),
        };
        Ok(Description {
            model,
            first_name,
            start,
            lines: lexer::lines(&model.source, start..start + models.text.len())?,
        })
    }

    /// The tokens of each constraint, except for `decimals`.
    fn statements(&self) -> impl Iterator<Item = &[Token]> {
        let lines = self.lines.iter();
        lines
            .skip_while(|line| !line.tokens[0].is("where"))
            .flat_map(|line| line.tokens.split(|token| token.is(";")))
            .filter(|statement| !statement.iter().any(|token| token.is("decimals")))
    }

    /// The output's names, except for those that only count rows or choose a form.
    fn value_names(&self) -> impl Iterator<Item = VarId> + '_ {
        let model = self.model;
        (self.first_name..model.vars.len()).filter(move |&var| {
            !model.vars[var].hidden && !model.decides_layout(var) && model.case_of(var).is_none()
        })
    }

    /// Whether an `either` or a `case` is at the top level, where it is compared with the answer.
    fn has_single_choice(&self) -> bool {
        let is_choice = |block: &Block| matches!(block, Block::Either { .. } | Block::Case(_));
        self.model.layout.iter().any(is_choice)
    }

    /// Whether `var` is an end of a graph's edges, which the graph checks with no written
    /// constraint.
    fn has_implied_check(&self, var: VarId) -> bool {
        let mut graphs = self.model.all::<Graph>();
        graphs.any(|graph| graph.ends.contains(&var))
    }

    /// Whether the constraint that holds `token` only gives a format. A structure, such as
    /// `distinct`, has no rule, and always counts as a real check.
    fn is_about_format(&self, token: &Token) -> bool {
        let rules = self.model.rules.iter();
        let mut own = rules
            .filter(|rule| rule.span.contains(&token.span.start))
            .peekable();
        own.peek().is_some() && own.all(|rule: &RowRule| self.is_format(&rule.test))
    }

    /// Whether `test` only gives a format: a pattern, a choice of constants, or a plain bound.
    /// Bounds such as `x >= 1`, `x >= -n` and `x <= n` are plain, where `n` is from the input. But
    /// `x >= n` is a real check.
    fn is_format(&self, test: &Expr) -> bool {
        let is_name = |expr: &Expr| matches!(expr, Expr::Var(var) if *var >= self.first_name);
        let is_constant = |expr: &Expr| matches!(expr, Expr::Const(_));
        let is_limit = |expr: &Expr| {
            let mut names = self.model.vars_in(expr).into_iter();
            !expr.reads_whole_runs() && names.all(|var| var < self.first_name)
        };
        let is_bound = |low: &Expr, high: &Expr| {
            let is_negated =
                matches!(low, Expr::Binary(Op::Sub, zero, _) if **zero == Expr::Const(0));
            let is_lower_bound = is_name(high) && (is_constant(low) || is_negated && is_limit(low));
            is_lower_bound || is_name(low) && is_limit(high)
        };
        match test {
            Expr::Matches(..) => true,
            Expr::All(parts) | Expr::Any(parts) => parts.iter().all(|part| self.is_format(part)),
            Expr::Compare(Cmp::Lt | Cmp::Le, low, high)
            | Expr::Compare(Cmp::Gt | Cmp::Ge, high, low) => is_bound(low, high),
            Expr::Compare(_, a, b) => is_name(a) && is_constant(b) || is_constant(a) && is_name(b),
            _ => false,
        }
    }

    /// Turns a span of the model's source into one of the output's description alone.
    fn in_text(&self, span: &Span) -> Span {
        span.start - self.start..span.end - self.start
    }
}
