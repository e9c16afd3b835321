//! Parses the description of an output. It extends the *model*, the parsed description of the
//! input. Its constraints may refer to a value in the jury's answer, as `answer.NAME`.
//!
//! The output's names come after the input's, so constraints may use both. An output's
//! `repeat t` is the same scope as the input's, which gives each test its own values.

use super::lexer::{self, ANSWER, Token, TokenKind};
use super::{Parser, Syntax, check_size, kinds, sections};
use crate::language::error::{Parsed, Span, SpecError};
use crate::language::model::{Model, ROOT};

/// What `answer.NAME` stands for.
#[derive(Clone, Copy)]
enum Answer {
    /// The file being read is the answer itself, so `answer.NAME` is just NAME.
    Itself,
    /// The answer has been read, and the model has its names with that prefix.
    Known,
}

/// A parsed description of an output.
#[derive(Debug)]
pub struct Models {
    /// The model for reading a file with no answer to refer to, such as the answer itself.
    pub alone: Model,
    /// The model for reading an output after its answer. `None` if there is no `answer.NAME`.
    pub after_answer: Option<Model>,
    /// Each NAME that occurs as `answer.NAME`.
    pub answer_names: Vec<String>,
    /// Where the output's description lies in `alone.source`, which starts with the input's.
    pub text: Span,
}

pub fn parse(input: Option<&Model>, text: &str, syntax: &'static [Syntax]) -> Parsed<Models> {
    check_size(text)?;
    let input = match input {
        Some(model) => model.clone(),
        None => Parser::new("", Default::default(), syntax).model,
    };
    let first = input.vars.len();
    let start = input.source.len() + 1;
    let alone = extend(input, text, Answer::Itself, syntax)?;
    let lines = lexer::lines(text, 0..text.len())?;
    let tokens = lines.iter().flat_map(|line| &line.tokens);
    let answer_names = Vec::from_iter(tokens.filter_map(of_answer).map(str::to_owned));
    let mut after_answer = None;
    if !answer_names.is_empty() {
        // Rename the output's names to `answer.NAME`, and parse the text again for a second set.
        let mut known = alone.clone();
        for var in &mut known.vars[first..] {
            var.name.insert_str(0, ANSWER);
        }
        after_answer = Some(extend(known, text, Answer::Known, syntax)?);
    }
    Ok(Models {
        alone,
        after_answer,
        answer_names,
        text: start..start + text.len(),
    })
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
    model.is_output = true;
    model.rules.clear();
    model.structures.clear();
    parse_from(model, start, answer, syntax).map_err(|mut error| {
        error.span = error.span.start.saturating_sub(start)..error.span.end.saturating_sub(start);
        error
    })
}

/// Parses the model's source from byte `start` on.
fn parse_from(
    model: Model,
    start: usize,
    answer: Answer,
    syntax: &'static [Syntax],
) -> Parsed<Model> {
    let mut lines = lexer::lines(&model.source, start..model.source.len())?;
    for token in lines.iter_mut().flat_map(|line| &mut line.tokens) {
        if let (Some(name), Answer::Itself) = (of_answer(token), answer) {
            token.kind = TokenKind::Name(name.to_owned());
        }
    }
    let (layout, constraints) = sections(lines);
    if layout.is_empty() {
        return Err(
            SpecError::new(0..0, "the description names no output").help(
                "list the names on each line of the output, then `where` and their constraints",
            ),
        );
    }
    let mut parser = Parser::new("", kinds(constraints.iter()), syntax);
    parser.model = model;
    parser.model.layout = parser.blocks(&layout, ROOT)?;
    parser.constraints(&constraints, None)?;
    parser.confine_inner_strings()?;
    Ok(parser.model)
}
