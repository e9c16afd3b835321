//! Parses a description of a problem's input into a `Model`, by recursive descent.
//!
//! A description is a layout, the word `where`, and constraints. `layout` and `constraints` parse
//! those two parts. This file holds the parser's state and the helpers that all parts share.
//!
//! A *scope* is the whole file, a `repeat` or an array, and has one *row* for each repetition. A
//! *rule* is a condition that must hold in every row of a scope.

mod alternatives;
mod case;
mod constraints;
pub mod layout;
pub mod lexer;
mod operands;
mod operators;
pub mod output;
mod patterns;
pub mod quantifiers;
mod terms;

use std::collections::HashMap;
use std::sync::Arc;

use self::lexer::{Line, Token, TokenKind};
use super::check::Check;
use super::error::{Parsed, Span, SpecError};
use super::expr::Expr;
use super::forms::NeededForm;
use super::model::{Block, Model, Origin, ROOT, RowRule, Scope, ScopeId, VarId, VarKind};
use super::number::MAX_DECIMALS;

/// Bounds the time and the memory that parsing takes.
const MAX_SOURCE_BYTES: usize = 64 << 10;
/// How deep blocks and brackets may nest. Each level takes several stack frames.
const MAX_NESTING: usize = 24;
/// Each rule is a pass over the input, so their number bounds the time to check one.
const MAX_RULES: usize = 2000;

/// The parsers of one structure, such as `distinct` or `graph`. The caller supplies a list of
/// these, so the language itself knows no structure.
pub struct Syntax {
    /// The words that start it after `where`.
    pub keywords: &'static [&'static str],
    /// Parses what follows a keyword, given that keyword and the span of the whole constraint. It
    /// returns `false` to leave the constraint to another structure with the same keyword.
    pub constraint: fn(&mut Parser, &str, &Span) -> Parsed<bool>,
    /// Parses a block of the layout, such as `graph n m: u v`, that the language does not know.
    pub block: Option<BlockParser>,
}

/// Takes the lines indented under the current one, and the scope around it. It returns `None` if
/// the line belongs to another structure.
pub type BlockParser = for<'t> fn(&mut Parser<'t>, &'t [Line], ScopeId) -> Parsed<Option<Block>>;

/// Parses a description. From byte `narrowing` on, `source` holds constraints that were appended to
/// it, such as those of a subtask.
pub fn parse(source: &str, narrowing: usize, syntax: &'static [Syntax]) -> Parsed<Model> {
    check_size(source)?;
    let (layout, constraints) = sections(lexer::lines(source, 0..narrowing)?);
    let narrowed = lexer::lines(source, narrowing..source.len())?;
    if layout.is_empty() {
        return Err(SpecError::new(0..0, "the description names no input")
            .help("list the names on each line of the input, then `where` and their constraints"));
    }

    let mut parser = Parser::new(source, kinds(constraints.iter().chain(&narrowed)), syntax);
    parser.model.layout = parser.blocks(&layout, ROOT)?;
    parser.constraints(&constraints, None)?;
    parser.constraints(&narrowed, None)?;
    parser.confine_inner_strings()?;
    Ok(parser.model)
}

fn check_size(source: &str) -> Parsed<()> {
    if source.len() > MAX_SOURCE_BYTES {
        return Err(SpecError::new(
            0..0,
            format!("a description has at most {} KiB", MAX_SOURCE_BYTES >> 10),
        ));
    }
    Ok(())
}

/// The lines before `where`, and those after it.
fn sections(mut layout: Vec<Line>) -> (Vec<Line>, Vec<Line>) {
    let split = layout
        .iter()
        .position(|line| line.tokens[0].is("where"))
        .unwrap_or(layout.len());
    let mut constraints = layout.split_off(split);
    if let Some(first) = constraints.first_mut() {
        let has_colon = matches!(first.tokens.get(1), Some(colon) if colon.is(":"));
        first.tokens.drain(..=usize::from(has_colon));
    }
    constraints.retain(|line| !line.tokens.is_empty());
    (layout, constraints)
}

/// Finds the strings and the reals by scanning the constraints for `s in PATTERN` and
/// `decimals x 6`. The layout is parsed first, and needs to know the type of each name.
fn kinds<'a>(lines: impl Iterator<Item = &'a Line>) -> HashMap<String, VarKind> {
    let mut kinds = HashMap::new();
    for tokens in lines.flat_map(|line| line.tokens.split(|token| token.is(";"))) {
        if let [first, names @ .., last] = tokens {
            let only_names = names.iter().all(|it| it.name().is_some() || it.is(","));
            if let (true, TokenKind::Number(decimals, 0)) =
                (first.is("decimals") && only_names, &last.kind)
            {
                let decimals = (*decimals).min(MAX_DECIMALS.into()) as u32;
                for name in names.iter().filter_map(Token::name) {
                    kinds
                        .entry(name.to_owned())
                        .or_insert(VarKind::Number { decimals });
                }
            }
        }
        for at in (1..tokens.len()).filter(|&at| tokens[at].is("in")) {
            if !patterns::starts_pattern(&tokens[at + 1..]) {
                continue;
            }
            // Walk back over the names in `a, b, c in PATTERN`.
            for pair in tokens[..at].rchunks(2) {
                let name = pair[pair.len() - 1].name();
                kinds.extend(name.map(|name| (name.to_owned(), VarKind::Text)));
                if !pair[0].is(",") {
                    break;
                }
            }
        }
    }
    kinds
}

/// The model so far, and the place in the description.
pub struct Parser<'t> {
    pub model: Model,
    kinds: HashMap<String, VarKind>,
    syntax: &'static [Syntax],
    /// The line being parsed, and the place in it.
    pub tokens: &'t [Token],
    pub at: usize,
    nesting: usize,
    /// While a count such as that of `a[i]` is parsed, the repeat whose position `i` stands for.
    pub repeat: Option<ScopeId>,
    /// The variables of each `for` and `exists` around this place, as indices into `bound_names`.
    bound: Vec<usize>,
}

impl<'t> Parser<'t> {
    fn new(source: &str, kinds: HashMap<String, VarKind>, syntax: &'static [Syntax]) -> Self {
        let model = Model {
            source: source.to_owned(),
            scopes: vec![Scope::new(ROOT, 0, Expr::Const(1), 0..0)],
            ..Model::default()
        };
        Parser {
            model,
            kinds,
            syntax,
            tokens: &[],
            at: 0,
            nesting: 0,
            repeat: None,
            bound: Vec::new(),
        }
    }

    pub fn start_line(&mut self, line: &'t Line) {
        self.tokens = &line.tokens;
        self.at = 0;
    }

    pub fn peek(&self) -> Option<&'t Token> {
        self.tokens.get(self.at)
    }

    pub fn peek_kind(&self) -> Option<&'t TokenKind> {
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

    /// Takes `word` if it is a keyword here. Keywords are not reserved: one that has been declared
    /// as a name counts as that name, unless an operand follows it.
    pub fn eat_keyword(&mut self, word: &str) -> bool {
        let operand_follows = match self.tokens.get(self.at + 1) {
            Some(next) if ["and", "or", "in", "per"].iter().any(|word| next.is(word)) => false,
            Some(next) => next.is("(") || !matches!(next.kind, TokenKind::Symbol(_)),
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
        let last = self.tokens[..self.at].last();
        start..last.map_or(start, |last| last.span.end.max(start))
    }

    pub fn expected(&self, what: &str) -> SpecError {
        let found = match self.peek() {
            Some(token) => format!("`{}`", self.model.text(&token.span)),
            None => "the end of the line".to_owned(),
        };
        let error = SpecError::new(self.here(), format!("expected {what}, found {found}"));
        if self.sees("..") {
            return error.help("write a range as `1 <= x <= 9`");
        }
        error
    }

    /// Whether the constraint lies under an `if` or a `for`.
    pub fn is_nested(&self) -> bool {
        self.nesting > 0
    }

    /// Whether the token after the next is `text`.
    pub fn then_sees(&self, text: &str) -> bool {
        matches!(self.tokens.get(self.at + 1), Some(token) if token.is(text))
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
        self.lookup(name)
            .ok_or_else(|| self.unknown_name(name, span))
    }

    /// The error for the undeclared `name` that has just been taken, with a hint.
    fn unknown_name(&self, name: &str, span: Span) -> SpecError {
        let written = self.model.vars.iter().filter(|var| !var.hidden);
        let mut known: Vec<&str> = written.map(|var| var.name.as_str()).collect();
        let error = SpecError::new(span, format!("unknown name `{name}`"));
        if let Some(array) = name.strip_suffix("_i").filter(|it| known.contains(it)) {
            let help = format!("write `{array}`: a constraint holds for each of its values");
            return error.help(help);
        }
        // A longer word before an operand may be a misspelled keyword or function.
        let operand_follows = self.sees("(") || self.peek().and_then(Token::name).is_some();
        if operand_follows && name.len() > 2 {
            known.extend(self.syntax.iter().flat_map(|it| it.keywords));
            known.extend(["decimals", "prime", "sum", "exists"]);
            known.extend(operands::FUNCTIONS);
        }
        error.suggest(name, &known)
    }

    /// The scope in whose rows `expr` is evaluated: the innermost that it reads. Fails if `expr`
    /// also reads a scope whose rows do not pair up with those, as with `a[n]` and `b[m]`.
    pub fn common_scope(&self, expr: &Expr, span: &Span) -> Parsed<ScopeId> {
        let model = &self.model;
        let scope = model.scope_of(expr);
        let mut others = model.scopes_in(expr).into_iter();
        let other = match others.find(|&other| !model.decides(scope, other)) {
            Some(other) => other,
            None => return Ok(scope),
        };
        let is_optional = model.scopes[other].optional || model.scopes[scope].optional;
        if is_optional && !model.is_output {
            let message = "this mixes a name of an alternative with one that lies apart from it";
            return Err(SpecError::new(span.clone(), message));
        }
        let count = |scope| model.text(&model.scopes[model.repeating(scope)].span);
        let message = format!(
            "this mixes names that repeat apart: one `{}` times, one `{}` times",
            count(other),
            count(scope)
        );
        Err(SpecError::new(span.clone(), message).help("compare with `min(a)`, `max(a)` or `a[i]`"))
    }

    pub fn add_structure(&mut self, structure: impl Check) {
        self.model.structures.push(Arc::new(structure));
    }

    /// Adds the implied rule that `var` is one of `count` numbers from `first` on.
    pub fn add_range(&mut self, var: VarId, first: i128, count: &Expr, span: &Span) -> Parsed<()> {
        let var = Expr::Var(var);
        let last = count.clone().plus(first - 1);
        let ends = vec![Expr::Const(first).at_most(var.clone()), var.at_most(last)];
        self.add_rule(Expr::All(ends), span, Origin::Implied)
    }

    /// Adds `test` as one rule for each of its conjuncts.
    pub fn add_rule(&mut self, test: Expr, span: &Span, origin: Origin) -> Parsed<()> {
        if let Expr::All(parts) = test {
            return parts
                .into_iter()
                .try_for_each(|part| self.add_rule(part, span, origin));
        }
        if self.model.rules.len() == MAX_RULES {
            return Err(SpecError::new(
                span.clone(),
                format!("more than {MAX_RULES} conditions"),
            ));
        }
        // A `case` line takes one of several forms, and a name may exist in only some of them.
        let forms = self.model.forms_needed_by(&test);
        let clashes = |a: &NeededForm| forms.iter().any(|b| a.excludes(*b, &self.model));
        if forms.iter().any(clashes) {
            let message = "this mixes names of different forms, so it would never apply";
            return Err(SpecError::new(span.clone(), message).help("write one for each form"));
        }
        let scope = self.common_scope(&test, span)?;
        self.model.rules.push(RowRule {
            test,
            scope,
            span: span.clone(),
            origin,
        });
        Ok(())
    }
}
