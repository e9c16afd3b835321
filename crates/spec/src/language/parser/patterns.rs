//! Parses what follows `in` in a constraint: a pattern for strings, as in `s in [a-z]{1,n}`, or a
//! choice of numbers, as in `x in -1 | 1`.

use super::Parser;
use super::lexer::{Token, TokenKind};
use super::operators::all;
use super::terms::{Term, Typed, compare};
use crate::language::error::{Parsed, SpecError};
use crate::language::expr::{Cmp, Expr, Text};
use crate::language::model::VarId;
use crate::language::pattern::{Atom, Pattern, Piece};

/// Whether what follows `in` describes a string.
pub fn starts_pattern(tokens: &[Token]) -> bool {
    let first = tokens
        .iter()
        .find(|token| !token.is("("))
        .map(|it| &it.kind);
    matches!(first, Some(TokenKind::Class(_) | TokenKind::Quoted(_)))
}

impl Parser<'_> {
    /// Parses what follows `in`. Returns the test that all `subjects`, the terms before it, fit.
    pub fn membership(&mut self, subjects: Vec<Term>) -> Parsed<Expr> {
        if let Some(tests) = self.among_values(&subjects)? {
            return Ok(all(tests));
        }
        if !starts_pattern(&self.tokens[self.at..]) {
            return self.number_choice(subjects);
        }
        let pattern = self.pattern()?;
        let mut tests = Vec::new();
        for subject in subjects {
            match subject.typed {
                Typed::Text(Text::Var(var)) => {
                    self.counts_are_known(&pattern, var, &subject)?;
                    tests.push(self.add_pattern(var, pattern.clone()));
                }
                Typed::Text(Text::Part(part))
                    if pattern
                        .counts()
                        .all(|count| matches!(count, Expr::Const(_))) =>
                {
                    tests.push(Expr::PartMatches(part, self.model.part_patterns.len()));
                    self.model.part_patterns.push(pattern.clone());
                }
                Typed::Text(Text::Part(_)) => {
                    return Err(SpecError::new(
                        subject.span,
                        "a pattern for a part of a string takes plain numbers as counts",
                    ));
                }
                _ => {
                    return Err(SpecError::new(
                        subject.span,
                        "only a name can be matched against a pattern",
                    ));
                }
            }
        }
        Ok(all(tests))
    }

    /// Fails unless each count in `pattern`, such as `n` in `{n}`, has one value for each string of
    /// `var`. The elements of an array below it, for example, would give several.
    fn counts_are_known(&self, pattern: &Pattern, var: VarId, subject: &Term) -> Parsed<()> {
        let model = &self.model;
        let usable = |count: &Expr| {
            model.encloses(model.scope_of(count), model.vars[var].scope)
                && !count.reads_whole_runs()
                && !count.has_free_variable()
        };
        if !pattern.counts().all(usable) {
            return Err(SpecError::new(
                subject.span.clone(),
                "a count in a pattern must have one value for each string",
            ));
        }
        Ok(())
    }

    /// Registers a pattern, and returns the test that `var` matches it.
    pub fn add_pattern(&mut self, var: VarId, pattern: Pattern) -> Expr {
        self.model.patterns.push((var, pattern));
        Expr::Matches(var, self.model.patterns.len() - 1)
    }

    /// Parses a choice such as `1 | 2 | n`, and returns the test that each subject equals one of
    /// them.
    fn number_choice(&mut self, subjects: Vec<Term>) -> Parsed<Expr> {
        let is_unknown = |name: &str| self.lookup(name).or(self.bound_variable(name)).is_none();
        if matches!(self.peek().and_then(Token::name), Some(name) if is_unknown(name)) {
            return Err(self
                .expected("a pattern")
                .help("words are quoted: `w in \"add\" | \"del\"`"));
        }
        let mut choices = vec![self.additive()?];
        while self.eat("|") {
            choices.push(self.additive()?);
        }
        let mut tests = Vec::new();
        for subject in subjects {
            let equal = |choice: &Term| compare(subject.clone(), Cmp::Eq, choice.clone());
            tests.push(Expr::Any(choices.iter().map(equal).collect::<Parsed<_>>()?));
        }
        Ok(all(tests))
    }

    fn pattern(&mut self) -> Parsed<Pattern> {
        let mut choices = vec![self.sequence()?];
        while self.eat("|") {
            choices.push(self.sequence()?);
        }
        Ok(Pattern { choices })
    }

    fn sequence(&mut self) -> Parsed<Vec<Piece>> {
        let mut pieces = Vec::new();
        while let Some(atom) = self.atom()? {
            pieces.push(self.repetition(atom)?);
        }
        if pieces.is_empty() {
            return Err(self.expected("a class such as `[a-z]`, or a quoted word"));
        }
        Ok(pieces)
    }

    fn atom(&mut self) -> Parsed<Option<Atom>> {
        let atom = match self.peek_kind() {
            Some(TokenKind::Class(class)) => Atom::Class(*class),
            Some(TokenKind::Quoted(word)) if word.iter().any(u8::is_ascii_control) => {
                return Err(SpecError::new(
                    self.here(),
                    "a word cannot hold control characters",
                ));
            }
            Some(TokenKind::Quoted(word)) if word.len() == 1 => {
                Atom::Class(word.iter().copied().collect())
            }
            Some(TokenKind::Quoted(word)) => {
                Atom::Group(Pattern::words(std::iter::once(word.as_slice())))
            }
            Some(TokenKind::Symbol("(")) => {
                self.at += 1;
                let group = self.nested(Self::pattern)?;
                return self.expect(")").map(|()| Some(Atom::Group(group)));
            }
            _ => return Ok(None),
        };
        self.at += 1;
        Ok(Some(atom))
    }

    /// Parses the `*`, `+`, `?` or `{...}` after `atom`, if there is one.
    fn repetition(&mut self, atom: Atom) -> Parsed<Piece> {
        let shorthands = [("*", 0, None), ("+", 1, None), ("?", 0, Some(1))];
        if let Some((_, least, most)) = shorthands.iter().find(|(sign, ..)| self.eat(sign)) {
            return Ok(Piece {
                atom,
                least: Expr::Const(*least),
                most: most.map(Expr::Const),
            });
        }
        if !self.eat("{") {
            return Ok(Piece::once(atom));
        }
        let least = self.integer()?;
        let most = if !self.eat(",") {
            Some(least.clone())
        } else if self.sees("}") {
            None
        } else {
            Some(self.integer()?)
        };
        self.expect("}")?;
        Ok(Piece { atom, least, most })
    }
}
