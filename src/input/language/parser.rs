//! The parser's state, and the order of its work. The grammar is in `layout`,
//! `constraints`, `operators`, `functions` and the `_syntax` files.

use std::collections::HashMap;

use super::error::{Span, SpecError};
use super::expr::Expr;
use super::lexer::{self, Kind, Line, Token};
use super::model::{Model, ROOT, Rule, Scope, ScopeId, VarId, VarKind};
use super::number::MAX_DECIMALS;

pub const MAX_SOURCE_BYTES: usize = 64 << 10;
const MAX_NESTING: usize = 24;
const MAX_RULES: usize = 2000;

pub type Parsed<T> = Result<T, SpecError>;

/// Parses a description. From byte `narrowing` on, `source` holds only further constraints.
pub fn parse(source: &str, narrowing: usize) -> Parsed<Model> {
    if source.len() > MAX_SOURCE_BYTES {
        return Err(SpecError::new(
            0..0,
            format!("a description has at most {} KiB", MAX_SOURCE_BYTES >> 10),
        ));
    }
    let mut layout = lexer::lines(source, 0..narrowing)?;
    let split = layout
        .iter()
        .position(|line| line.tokens[0].is("where"))
        .unwrap_or(layout.len());
    let mut constraints = layout.split_off(split);
    if let Some(first) = constraints.first_mut() {
        let keyword = if matches!(first.tokens.get(1), Some(colon) if colon.is(":")) {
            2
        } else {
            1
        };
        first.tokens.drain(..keyword);
    }
    constraints.retain(|line| !line.tokens.is_empty());
    let narrowed = lexer::lines(source, narrowing..source.len())?;
    if layout.is_empty() {
        return Err(SpecError::new(0..0, "the description names no input")
            .help("list the names on each line of the input, then `where` and their constraints"));
    }

    let mut parser = Parser::new(source, kinds(constraints.iter().chain(&narrowed)));
    parser.model.layout = parser.blocks(&layout, ROOT)?;
    parser.constraints(&constraints, None)?;
    parser.constraints(&narrowed, None)?;
    parser.confine_inner_strings()?;
    Ok(parser.model)
}

/// Finds the strings and the reals ahead of time, since constraints come in any order.
fn kinds<'a>(lines: impl Iterator<Item = &'a Line>) -> HashMap<String, VarKind> {
    let mut kinds = HashMap::new();
    for tokens in lines.flat_map(|line| line.tokens.split(|token| token.is(";"))) {
        if let [
            first,
            names @ ..,
            Token {
                kind: Kind::Number(decimals, 0),
                ..
            },
        ] = tokens
        {
            if first.is("decimals")
                && names
                    .iter()
                    .all(|name| name.name().is_some() || name.is(","))
            {
                let kind = VarKind::Number {
                    decimals: (*decimals).min(MAX_DECIMALS.into()) as u32,
                };
                for name in names.iter().filter_map(Token::name) {
                    kinds.entry(name.to_owned()).or_insert(kind);
                }
            }
        }
        for at in (1..tokens.len()).filter(|&at| tokens[at].is("in")) {
            let next = tokens[at + 1..].iter().find(|token| !token.is("("));
            if !matches!(
                next,
                Some(Token {
                    kind: Kind::Class(_) | Kind::Quoted(_),
                    ..
                })
            ) {
                continue;
            }
            for pair in tokens[..at].rchunks(2) {
                kinds.extend(
                    pair[pair.len() - 1]
                        .name()
                        .map(|name| (name.to_owned(), VarKind::Text)),
                );
                if !pair[0].is(",") {
                    break;
                }
            }
        }
    }
    kinds
}

pub struct Parser<'t> {
    pub model: Model,
    pub kinds: HashMap<String, VarKind>,
    /// The line being parsed, and the place in it.
    pub tokens: &'t [Token],
    pub at: usize,
    nesting: usize,
    /// While a count is parsed, the repeat whose position is called `i`.
    pub repeat: Option<ScopeId>,
}

impl<'t> Parser<'t> {
    fn new(source: &str, kinds: HashMap<String, VarKind>) -> Self {
        let root = Scope {
            parent: ROOT,
            depth: 0,
            count: Expr::Const(1),
            span: 0..0,
            guard: None,
            vars: Vec::new(),
            children: Vec::new(),
        };
        let model = Model {
            source: source.to_owned(),
            scopes: vec![root],
            ..Model::default()
        };
        Parser {
            model,
            kinds,
            tokens: &[],
            at: 0,
            nesting: 0,
            repeat: None,
        }
    }

    pub fn start_line(&mut self, line: &'t Line) {
        self.tokens = &line.tokens;
        self.at = 0;
    }

    pub fn peek(&self) -> Option<&'t Token> {
        self.tokens.get(self.at)
    }

    pub fn peek_kind(&self) -> Option<&'t Kind> {
        self.peek().map(|token| &token.kind)
    }

    pub fn sees(&self, text: &str) -> bool {
        matches!(self.peek(), Some(token) if token.is(text))
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.sees(text);
        self.at += usize::from(found);
        found
    }

    pub fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) {
            Ok(())
        } else {
            Err(self.expected(&format!("`{text}`")))
        }
    }

    /// Takes `word` if it is a keyword here. It is not if it has been declared as a name,
    /// and no operand follows.
    pub fn eat_keyword(&mut self, word: &str) -> bool {
        let operand_follows = match self.tokens.get(self.at + 1) {
            Some(next) if ["and", "or", "in", "per"].iter().any(|word| next.is(word)) => false,
            Some(next) => next.is("(") || !matches!(next.kind, Kind::Symbol(_)),
            None => false,
        };
        self.sees(word) && (operand_follows || self.lookup(word).is_none()) && self.eat(word)
    }

    /// Where the next token is, or the end of the line.
    pub fn here(&self) -> Span {
        match self.peek() {
            Some(token) => token.span.clone(),
            None => self
                .tokens
                .last()
                .map_or(0..0, |last| last.span.end..last.span.end),
        }
    }

    /// From byte `start` to the end of the last token taken.
    pub fn since(&self, start: usize) -> Span {
        start
            ..self.tokens[..self.at]
                .last()
                .map_or(start, |last| last.span.end.max(start))
    }

    pub fn expected(&self, what: &str) -> SpecError {
        let found = match self.peek() {
            Some(token) => format!("`{}`", self.model.text(&token.span)),
            None => "the end of the line".to_owned(),
        };
        SpecError::new(self.here(), format!("expected {what}, found {found}"))
    }

    /// Runs `parse` one level deeper, within the limit that protects the stack.
    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.nesting == MAX_NESTING {
            return Err(SpecError::new(
                self.here(),
                format!("nested more than {MAX_NESTING} deep"),
            ));
        }
        self.nesting += 1;
        let parsed = parse(self);
        self.nesting -= 1;
        parsed
    }

    pub fn name(&mut self) -> Parsed<(&'t str, Span)> {
        let name = self
            .peek()
            .and_then(Token::name)
            .ok_or_else(|| self.expected("a name"))?;
        let span = self.here();
        self.at += 1;
        Ok((name, span))
    }

    pub fn lookup(&self, name: &str) -> Option<VarId> {
        self.model.vars.iter().position(|var| var.name == name)
    }

    /// Takes a name that has been declared.
    pub fn var(&mut self) -> Parsed<VarId> {
        let (name, span) = self.name()?;
        self.lookup(name).ok_or_else(|| {
            let mut known: Vec<&str> = self
                .model
                .vars
                .iter()
                .map(|var| var.name.as_str())
                .collect();
            let error = SpecError::new(span, format!("unknown name `{name}`"));
            if let Some(array) = name
                .strip_suffix("_i")
                .filter(|array| known.contains(array))
            {
                return error.help(format!(
                    "write `{array}`: a constraint holds for each of its values"
                ));
            }
            if matches!(self.peek_kind(), Some(Kind::Name(_) | Kind::Symbol("("))) && name.len() > 2
            {
                known.extend([
                    "distinct",
                    "sorted",
                    "permutation",
                    "decimals",
                    "prime",
                    "sum",
                ]);
                known.extend(super::functions::NAMES);
            }
            error.suggest(name, &known)
        })
    }

    /// The innermost scope of `expr`, provided that the others enclose it.
    pub fn common_scope(&self, expr: &Expr, span: &Span) -> Parsed<ScopeId> {
        let model = &self.model;
        let scope = model.scope_of(expr);
        match model
            .scopes_in(expr)
            .into_iter()
            .find(|&other| !model.encloses(other, scope))
        {
            None => Ok(scope),
            Some(other) => {
                let count = |scope: ScopeId| model.text(&model.scopes[scope].span);
                let message = format!(
                    "this mixes names that repeat apart: one `{}` times, one `{}` times",
                    count(other),
                    count(scope)
                );
                Err(SpecError::new(span.clone(), message)
                    .help("compare with `min(a)`, `max(a)` or `a[i]`"))
            }
        }
    }

    /// Adds `test` as one rule for each of its conjuncts.
    pub fn add_rule(&mut self, test: Expr, span: &Span, written: bool) -> Parsed<()> {
        if let Expr::All(parts) = test {
            return parts
                .into_iter()
                .try_for_each(|part| self.add_rule(part, span, written));
        }
        if self.model.rules.len() == MAX_RULES {
            return Err(SpecError::new(
                span.clone(),
                format!("more than {MAX_RULES} conditions"),
            ));
        }
        let scope = self.common_scope(&test, span)?;
        self.model.rules.push(Rule {
            test,
            scope,
            span: span.clone(),
            written,
        });
        Ok(())
    }
}
