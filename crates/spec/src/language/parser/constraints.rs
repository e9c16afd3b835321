//! Parses the constraints that follow `where` in a description of an input or an output.
//!
//! A *scope* is the whole file, a `repeat` or an array, and has a *row* for each repetition. A
//! *key* is the value or tuple by which a constraint such as `distinct (x, y)` compares rows. Its
//! *group* is the outer scope, such as one test, within which they are compared.

use super::Parser;
use super::layout::first_block;
use super::lexer::{Line, TokenKind};
use super::quantifiers::quantify;
use super::terms::{Term, Typed};
use crate::language::error::{Parsed, Span, SpecError};
use crate::language::expr::{Expr, QuantifierKind, Text};
use crate::language::model::{Key, KeyPart, Origin, ROOT, ScopeId, VarId, VarKind};
use crate::language::number::MAX_DECIMALS;

impl<'t> Parser<'t> {
    /// Parses `lines`, which apply only when `condition` holds.
    pub fn constraints(&mut self, mut lines: &'t [Line], condition: Option<&Expr>) -> Parsed<()> {
        while let Some((line, body, rest)) = first_block(lines) {
            let opens_block = matches!(line.tokens.last(), Some(last) if last.is(":"));
            lines = if opens_block { rest } else { &lines[1..] };
            let statements = line.tokens.split(|token| token.is(";"));
            for tokens in statements.filter(|tokens| !tokens.is_empty()) {
                self.tokens = tokens;
                self.at = 0;
                self.constraint(self.here().start, condition, body)?;
            }
        }
        Ok(())
    }

    /// Parses one constraint, which starts at byte `start`. `body` is the lines indented under it.
    fn constraint(
        &mut self,
        start: usize,
        condition: Option<&Expr>,
        body: &'t [Line],
    ) -> Parsed<()> {
        if self.eat_keyword("if") {
            let test = self.condition()?;
            let test = match condition {
                Some(outer) => Expr::All(vec![outer.clone(), test]),
                None => test,
            };
            self.expect(":")?;
            return self.inner_constraints(start, Some(&test), body);
        }
        let whole = start..self.tokens[self.tokens.len() - 1].span.end;
        if self.declaration(&whole)? {
            if self.is_nested() {
                return Err(SpecError::new(
                    whole,
                    "only a condition can follow `if` or `for`",
                ));
            }
        } else if self.eat_keyword("for") {
            // Parse the body as plain rules, and then put each of them under the quantifiers.
            let ranges = self.ranges(QuantifierKind::For)?;
            let first = self.model.rules.len();
            self.inner_constraints(start, None, body)?;
            self.unbind(&ranges);
            for rule in self.model.rules.split_off(first) {
                self.add_conditional(quantify(&ranges, rule.test), condition, &rule.span)?;
            }
            return Ok(());
        } else {
            let test = self.condition()?;
            self.add_conditional(test, condition, &whole)?;
        }
        match self.peek() {
            Some(_) => Err(self
                .expected("the end of the constraint")
                .help("`;` or a new line separates constraints")),
            None => Ok(()),
        }
    }

    /// What follows a colon: the rest of the line, or the lines under it.
    fn inner_constraints(
        &mut self,
        start: usize,
        condition: Option<&Expr>,
        body: &'t [Line],
    ) -> Parsed<()> {
        self.nested(|parser| match parser.peek() {
            None if !body.is_empty() => parser.constraints(body, condition),
            _ => parser.constraint(start, condition, body),
        })
    }

    /// Adds the rule "if `condition`, then `test`", once for each conjunct of `test`.
    fn add_conditional(&mut self, test: Expr, condition: Option<&Expr>, span: &Span) -> Parsed<()> {
        match (test, condition) {
            (test, None) => self.add_rule(test, span, Origin::Written),
            (Expr::All(parts), _) => parts
                .into_iter()
                .try_for_each(|part| self.add_conditional(part, condition, span)),
            (test, Some(condition)) => {
                self.add_rule(condition.clone().implies(test), span, Origin::Written)
            }
        }
    }

    /// Parses `decimals`, `ignore case` or a structure such as `sorted a`. Returns `false`, having
    /// read nothing, if the constraint is none of these.
    fn declaration(&mut self, span: &Span) -> Parsed<bool> {
        if self.eat_keyword("decimals") {
            return self.decimals().map(|()| true);
        }
        if self.sees("ignore") && self.then_sees("case") {
            if !self.model.is_output {
                let message = "only the description of an output can ignore case";
                return Err(SpecError::new(span.clone(), message));
            }
            self.at += 2;
            self.model.ignores_case = true;
            return Ok(true);
        }
        let start = self.at;
        for syntax in self.syntax {
            for word in syntax.keywords {
                if self.eat_keyword(word) && (syntax.constraint)(self, word, span)? {
                    return Ok(true);
                }
                self.at = start;
            }
        }
        Ok(false)
    }

    /// Parses a list of keys, as in `a, (x, y) per n`.
    pub fn keys(&mut self, span: &Span) -> Parsed<Vec<Key>> {
        let terms = self.list()?;
        let per = self.per()?;
        let mut keys = Vec::new();
        for term in terms {
            let mut parts = Vec::new();
            key_parts(term, &mut parts)?;
            keys.push(self.key(parts, per, span)?);
        }
        Ok(keys)
    }

    pub fn key(&self, parts: Vec<KeyPart>, per: Option<ScopeId>, span: &Span) -> Parsed<Key> {
        let mut key = Key {
            parts,
            scope: ROOT,
            group: ROOT,
            span: span.clone(),
        };
        key.scope = self.common_scope(&key.as_expr(), span)?;
        key.group = self.group_of(key.scope, per, span)?;
        Ok(key)
    }

    /// Parses an optional `per NAME`, and returns the scope of that name.
    pub fn per(&mut self) -> Parsed<Option<ScopeId>> {
        if !self.eat("per") {
            return Ok(None);
        }
        let var = self.var()?;
        Ok(Some(self.model.vars[var].scope))
    }

    /// The group of a key or a total over the rows of `scope`. It starts afresh in each row of the
    /// group, which is the scope of the name after `per`, or else the parent of `scope`.
    pub fn group_of(&self, scope: ScopeId, per: Option<ScopeId>, span: &Span) -> Parsed<ScopeId> {
        let repeating = self.model.repeating(scope);
        let group = match per {
            Some(per) => self.model.counterpart(per, scope).unwrap_or(per),
            None => self.model.parent(repeating),
        };
        if repeating == ROOT {
            return Err(
                SpecError::new(span.clone(), "this needs a name that repeats")
                    .help("single values are compared as `a != b` or `a <= b`"),
            );
        }
        if group == scope || !self.model.encloses(group, scope) {
            return Err(SpecError::new(
                span.clone(),
                "the name after `per` must lie outside the values that it groups",
            ));
        }
        Ok(group)
    }

    /// Parses a list of declared names, with or without commas and brackets.
    pub fn names(&mut self) -> Parsed<Vec<VarId>> {
        let bracketed = self.eat("(");
        let mut vars = vec![self.var()?];
        while self.eat(",") || self.sees_declared_name() {
            vars.push(self.var()?);
        }
        if bracketed {
            self.expect(")")?;
        }
        Ok(vars)
    }

    fn sees_declared_name(&self) -> bool {
        let name = self.peek().and_then(|token| token.name());
        matches!(name, Some(name) if self.lookup(name).is_some())
    }

    /// Parses `decimals x, y 6`. It only reports mistakes, since `kinds` gave the names their types
    /// before the layout was parsed.
    fn decimals(&mut self) -> Parsed<()> {
        let vars = self.names()?;
        let decimals = match self.peek_kind() {
            Some(TokenKind::Number(decimals, 0)) if *decimals <= MAX_DECIMALS.into() => {
                *decimals as u32
            }
            _ => return Err(self.expected(&format!("a number of decimals up to {MAX_DECIMALS}"))),
        };
        if let Some(&var) = vars
            .iter()
            .find(|&&var| self.model.vars[var].kind != VarKind::Number { decimals })
        {
            let name = &self.model.vars[var].name;
            return Err(SpecError::new(
                self.here(),
                format!("`{name}` is a string, or has other decimals"),
            )
            .help("the form is `decimals x, y 6`"));
        }
        self.at += 1;
        Ok(())
    }
}

/// Appends the members of `term` to `key`, flattening tuples.
fn key_parts(term: Term, key: &mut Vec<KeyPart>) -> Parsed<()> {
    match term.typed {
        Typed::Number(expr, _) | Typed::Truth(expr) => key.push(KeyPart::Number(expr)),
        Typed::Text(Text::Var(var)) => key.push(KeyPart::Text(var)),
        Typed::Text(Text::Part(_)) => {
            let error = SpecError::new(term.span, "a key cannot hold a part of a string");
            return Err(error.help("compare the parts with `for i, j in 1..n: ...`"));
        }
        Typed::Tuple(parts) => return parts.into_iter().try_for_each(|part| key_parts(part, key)),
        _ => {
            return Err(SpecError::new(
                term.span,
                "expected a name, or names in brackets",
            ));
        }
    }
    Ok(())
}
