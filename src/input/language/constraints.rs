//! Parses the constraints that follow `where`.

use super::error::{Span, SpecError};
use super::expr::{Cmp, Expr, Text};
use super::layout::first_block;
use super::lexer::{Kind, Line, Token};
use super::model::{Demand, KeyPart, Listing, ROOT, ScopeId, Traits, VarId, VarKind};
use super::number::MAX_DECIMALS;
use super::parser::{Parsed, Parser};
use super::terms::{Term, Typed};

impl<'t> Parser<'t> {
    /// Parses `lines`, which apply only when `condition` holds.
    pub fn constraints(&mut self, mut lines: &'t [Line], condition: Option<&Expr>) -> Parsed<()> {
        while let Some((line, body, rest)) = first_block(lines) {
            let opens_block = matches!(line.tokens.last(), Some(last) if last.is(":"));
            lines = if opens_block { rest } else { &lines[1..] };
            for tokens in line
                .tokens
                .split(|token| token.is(";"))
                .filter(|tokens| !tokens.is_empty())
            {
                (self.tokens, self.at) = (tokens, 0);
                self.constraint(self.here().start, condition, body)?;
            }
        }
        Ok(())
    }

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
            return self.nested(|parser| match parser.peek() {
                None if !body.is_empty() => parser.constraints(body, Some(&test)),
                _ => parser.constraint(start, Some(&test), body),
            });
        }
        let whole = start..self.tokens[self.tokens.len() - 1].span.end;
        if self.declaration(&whole)? {
            if condition.is_some() {
                return Err(SpecError::new(whole, "only a condition can follow `if`"));
            }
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

    fn add_conditional(&mut self, test: Expr, condition: Option<&Expr>, span: &Span) -> Parsed<()> {
        match (test, condition) {
            (test, None) => self.add_rule(test, span, true),
            (Expr::All(parts), _) => parts
                .into_iter()
                .try_for_each(|part| self.add_conditional(part, condition, span)),
            (test, Some(condition)) => self.add_rule(condition.clone().implies(test), span, true),
        }
    }

    /// Parses a constraint that starts with a keyword, if this is one.
    fn declaration(&mut self, span: &Span) -> Parsed<bool> {
        if self.eat_keyword("distinct") {
            self.listings(Demand::Distinct, span)?;
        } else if self.eat_keyword("sorted") {
            self.listings(Demand::Sorted, span)?;
        } else if self.eat_keyword("permutation") {
            self.permutations(span)?;
        } else if self.eat_keyword("decimals") {
            self.decimals()?;
        } else {
            return self.graph_traits(span);
        }
        Ok(true)
    }

    fn listings(&mut self, demand: Demand, span: &Span) -> Parsed<()> {
        let terms = self.list()?;
        let per = self.per()?;
        for term in terms {
            let mut key = Vec::new();
            key_parts(term, &mut key)?;
            let scope =
                self.common_scope(&Expr::All(key.iter().map(KeyPart::as_expr).collect()), span)?;
            let group = self.group_of(scope, per, span)?;
            self.model.listings.push(Listing {
                demand,
                key,
                scope,
                group,
                span: span.clone(),
            });
        }
        Ok(())
    }

    /// The scope of the name after `per`, if there is one.
    pub fn per(&mut self) -> Parsed<Option<ScopeId>> {
        if !self.eat("per") {
            return Ok(None);
        }
        let var = self.var()?;
        Ok(Some(self.model.vars[var].scope))
    }

    /// The scope in each of whose rows a listing of `scope` starts afresh.
    pub fn group_of(&self, scope: ScopeId, per: Option<ScopeId>, span: &Span) -> Parsed<ScopeId> {
        let group = per.unwrap_or_else(|| self.model.parent(scope));
        if scope == ROOT {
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

    fn names(&mut self) -> Parsed<Vec<VarId>> {
        let bracketed = self.eat("(");
        let mut vars = vec![self.var()?];
        while self.eat(",")
            || matches!(self.peek().and_then(Token::name), Some(name) if self.lookup(name).is_some())
        {
            vars.push(self.var()?);
        }
        if bracketed {
            self.expect(")")?;
        }
        Ok(vars)
    }

    fn permutations(&mut self, span: &Span) -> Parsed<()> {
        let vars = self.names()?;
        let first = self.first_number()?;
        for var in vars {
            if self.model.vars[var].kind != (VarKind::Number { decimals: 0 }) {
                return Err(SpecError::new(
                    span.clone(),
                    "a permutation is made of integers",
                ));
            }
            let scope = self.model.vars[var].scope;
            let group = self.group_of(scope, None, span)?;
            let last = self.model.scopes[scope].count.clone().plus(first - 1);
            self.add_rule(
                Expr::compare(Expr::Const(first), Cmp::Le, Expr::Var(var)),
                span,
                false,
            )?;
            self.add_rule(Expr::compare(Expr::Var(var), Cmp::Le, last), span, false)?;
            let key = vec![KeyPart::Number(Expr::Var(var))];
            self.model.listings.push(Listing {
                demand: Demand::Distinct,
                key,
                scope,
                group,
                span: span.clone(),
            });
        }
        Ok(())
    }

    /// The names already have their decimals, so this only finds mistakes.
    fn decimals(&mut self) -> Parsed<()> {
        let vars = self.names()?;
        let decimals = match self.peek_kind() {
            Some(Kind::Number(decimals, 0)) if *decimals <= MAX_DECIMALS.into() => *decimals as u32,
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

    /// `simple` and its like apply to the graphs whose ends are named, or else to all.
    fn graph_traits(&mut self, span: &Span) -> Parsed<bool> {
        let mut words = Vec::new();
        while let Some(word) = Traits::WORDS.iter().find(|word| self.eat_keyword(word)) {
            words.push(*word);
            self.eat(",");
        }
        if words.is_empty() {
            return Ok(false);
        }
        let ends = if self.peek().is_some() {
            self.names()?
        } else {
            Vec::new()
        };
        let mut found = false;
        for graph in self
            .model
            .graphs
            .iter_mut()
            .filter(|graph| ends.iter().all(|end| graph.ends.contains(end)))
        {
            for word in &words {
                found |= graph.traits.set(word);
            }
        }
        if !found {
            return Err(
                SpecError::new(span.clone(), format!("`{}` needs a graph", words[0]))
                    .help("as in `graph n m: u v`"),
            );
        }
        Ok(true)
    }
}

fn key_parts(term: Term, key: &mut Vec<KeyPart>) -> Parsed<()> {
    match term.typed {
        Typed::Number(expr, _) => key.push(KeyPart::Number(expr)),
        Typed::Text(Text::Var(var)) => key.push(KeyPart::Text(var)),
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
