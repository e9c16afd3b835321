//! Parses the description of an output, as a continuation of the input's model.
//!
//! The output's names come after the input's, so constraints may use both. An output's
//! `repeat t` is the same scope as the input's, which gives each test its own values.

use super::lexer::{self, Line, Token, TokenKind};
use super::{Parser, Syntax, check_size, kinds, sections};
use crate::input::language::check::{Check, Validation, Violation};
use crate::input::language::error::{Parsed, Span, SpecError};
use crate::input::language::eval::Undefined;
use crate::input::language::expr::Expr;
use crate::input::language::model::{Model, ROOT, ScopeId, VarId};

/// What the names of the answer start with.
pub const ANSWER: &str = "answer.";

/// What `answer.NAME` stands for.
#[derive(Clone, Copy)]
enum Answer {
    /// The text is the answer, so it is NAME.
    Itself,
    /// A name that the model has already.
    Known,
}

/// The model for reading an answer, and if `text` uses the answer's names, the one for reading
/// an output after it.
pub fn parse(
    input: Option<&Model>,
    text: &str,
    syntax: &'static [Syntax],
) -> Parsed<(Model, Option<Model>)> {
    check_size(text)?;
    let input = match input {
        Some(model) => model.clone(),
        None => Parser::new("", Default::default(), syntax).model,
    };
    let first = input.vars.len();
    let alone = extend(input, text, Answer::Itself, syntax)?;
    let lines = lexer::lines(text, 0..text.len())?;
    let mut tokens = lines.iter().flat_map(|line| &line.tokens);
    if tokens.all(|token| of_answer(token).is_none()) {
        return Ok((alone, None));
    }
    let mut known = alone.clone();
    for var in &mut known.vars[first..] {
        var.name.insert_str(0, ANSWER);
    }
    Ok((alone, Some(extend(known, text, Answer::Known, syntax)?)))
}

/// NAME, if the token is `answer.NAME`.
fn of_answer(token: &Token) -> Option<&str> {
    token.name()?.strip_prefix(ANSWER)
}

/// Keeps the names of `model`, and replaces its layout and constraints by those of `text`.
fn extend(
    mut model: Model,
    text: &str,
    answer: Answer,
    syntax: &'static [Syntax],
) -> Parsed<Model> {
    model.source.push('\n');
    let start = model.source.len();
    model.source.push_str(text);
    model.rules.clear();
    model.structures.clear();
    parse_from(model, start, answer, syntax).map_err(|mut error| {
        error.span = error.span.start.saturating_sub(start)..error.span.end.saturating_sub(start);
        error
    })
}

fn parse_from(
    model: Model,
    start: usize,
    answer: Answer,
    syntax: &'static [Syntax],
) -> Parsed<Model> {
    let mut lines = lexer::lines(&model.source, start..model.source.len())?;
    for line in &mut lines {
        resolve_answer(&model, line, answer);
    }
    let (layout, constraints) = sections(lines);
    if layout.is_empty() {
        return Err(
            SpecError::new(0..0, "the description names no output").help(
                "list the names on each line of the output, then `where` and their constraints",
            ),
        );
    }
    let (first_var, first_total) = (model.vars.len(), model.aggregates.len());
    let mut parser = Parser::new("", kinds(constraints.iter()), syntax);
    parser.model = model;
    parser.model.layout = parser.blocks(&layout, ROOT)?;
    parser.constraints(&constraints, None)?;
    parser.confine_inner_strings()?;
    for subscript in subscripts(&parser.model, first_var, first_total) {
        parser.add_structure(subscript);
    }
    Ok(parser.model)
}

fn resolve_answer(model: &Model, line: &mut Line, answer: Answer) {
    for mut token in std::mem::take(&mut line.tokens) {
        let mut subscript = Vec::new();
        match (of_answer(&token), answer) {
            (None, _) => {}
            (Some(name), Answer::Itself) => token.kind = TokenKind::Name(name.to_owned()),
            // The answer's alternatives lie apart from the output's. Their only row can be named.
            (Some(_), Answer::Known) => {
                let var = model.vars.iter().position(|var| token.is(&var.name));
                let var = var.filter(|&var| !model.is_text(var));
                let mut scope = var.map_or(ROOT, |var| model.vars[var].scope);
                while model.scopes[scope].optional {
                    let (open, close) = (TokenKind::Symbol("["), TokenKind::Symbol("]"));
                    subscript.extend([open, TokenKind::Number(1, 0), close]);
                    scope = model.parent(scope);
                }
            }
        }
        let span = token.span.clone();
        line.tokens.push(token);
        line.tokens.extend(subscript.into_iter().map(|kind| Token {
            kind,
            span: span.clone(),
        }));
    }
}

/// An element or a letter that the output chooses. It must exist: a constraint demands nothing
/// of a value that is not there, so `0 0` would otherwise meet `a[i] + a[j] = s`.
#[derive(Debug)]
struct Subscript {
    element: Expr,
    positions: Vec<Expr>,
    scope: ScopeId,
    span: Span,
}

/// Those in totals, and in rules that have no condition which could guard them.
fn subscripts(model: &Model, first_var: VarId, first_total: usize) -> Vec<Subscript> {
    let rules = (model.rules.iter()).map(|it| (&it.test, it.scope, &it.span));
    let totals = (model.aggregates[first_total..].iter()).map(|it| (&it.term, it.scope, &it.span));
    let may_guard = |part: &Expr| matches!(part, Expr::Any(_) | Expr::All(_) | Expr::Quantified(_));
    let mut found = Vec::new();
    for (expr, scope, span) in rules.chain(totals).filter(|it| !it.0.contains(may_guard)) {
        expr.walk(&mut |part| {
            if let Expr::Element(_, positions) | Expr::Part(_, positions) = part {
                let mut vars = positions.iter().flat_map(|it| model.vars_in(it));
                if vars.any(|var| var >= first_var) {
                    found.push(Subscript {
                        element: part.clone(),
                        positions: positions.clone(),
                        scope,
                        span: span.clone(),
                    });
                }
            }
        });
    }
    found
}

impl Check for Subscript {
    fn group(&self, _: &Model) -> ScopeId {
        self.scope
    }

    fn check(&self, validation: &mut Validation, _: usize) -> Option<Violation> {
        let (input, cursor) = (validation.input, &mut validation.cursor);
        let mut is_absent = |expr: &Expr| cursor.eval(input, expr) == Err(Undefined::Absent);
        let is_missing = is_absent(&self.element) && !self.positions.iter().any(is_absent);
        is_missing.then(|| {
            let positions = Expr::All(self.positions.clone());
            validation.violation(&positions, "is out of range in", &self.span)
        })
    }
}
