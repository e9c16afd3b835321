//! Parses the operands in a description's expressions: numbers, names, brackets, calls and sums.
//!
//! A *scope* is the whole file, a `repeat` or an array, and has one *row* for each repetition. An
//! *aggregate* is a `sum`, `min`, `max` or `gcd` over the rows of a scope. It starts afresh in each
//! row of an outer scope, its *group*. `start` is always the byte at which the operand begins.

use super::Parser;
use super::lexer::TokenKind;
use super::terms::{Term, Typed, arithmetic, number};
use crate::language::error::{Parsed, Span, SpecError};
use crate::language::expr::{Expr, Op, Text};
use crate::language::model::{Aggregate, ROOT, ScopeId, TextCount, VarId};

pub const FUNCTIONS: [&str; 8] = ["abs", "count", "gcd", "index", "len", "max", "min", "prev"];

impl Parser<'_> {
    pub fn primary(&mut self) -> Parsed<Term> {
        let start = self.here().start;
        let typed = match self.peek_kind() {
            Some(TokenKind::Number(digits, decimals)) => {
                self.at += 1;
                return number(Expr::Const(*digits), *decimals, self.since(start));
            }
            Some(TokenKind::Quoted(text)) => {
                self.at += 1;
                Typed::Text(Text::Literal(text.clone()))
            }
            Some(TokenKind::Symbol("(")) => self.bracketed()?.typed,
            Some(TokenKind::Symbol("|")) => {
                return Err(self.expected("a value").help("write `abs(x)` or `len(s)`"));
            }
            Some(TokenKind::Name(name)) => self.named(name, start)?,
            _ => return Err(self.expected("a value")),
        };
        Ok(self.term(start, typed))
    }

    fn bracketed(&mut self) -> Parsed<Term> {
        self.expect("(")?;
        let inner = self.disjunction()?;
        self.expect(")")?;
        Ok(inner)
    }

    /// Parses an operand that starts with a word: a quantifier's variable, a call, `i` or a name.
    fn named(&mut self, name: &str, start: usize) -> Parsed<Typed> {
        if let Some(id) = self.bound_variable(name) {
            self.at += 1;
            return Ok(Typed::Number(Expr::Bound(id), 0));
        }
        if self.eat_keyword("sum") {
            return self.sum(start);
        }
        if FUNCTIONS.contains(&name) && self.then_sees("(") {
            self.at += 2;
            let typed = self.call(name, start)?;
            return self.expect(")").map(|()| typed);
        }
        if let (Some(repeat), "i", None) = (self.repeat, name, self.lookup(name)) {
            self.at += 1;
            return Ok(Typed::Number(Expr::Index(repeat), 0));
        }
        let var = self.var()?;
        self.subscripted(var, start)
    }

    /// Parses the positions in brackets after `var`, if any. For a string, the last one picks a
    /// letter, as in `s[i]`, or several, as in `s[l..r]`.
    fn subscripted(&mut self, var: VarId, start: usize) -> Parsed<Typed> {
        let is_text = self.model.is_text(var);
        let mut positions = Vec::new();
        let mut last = None;
        while last.is_none() && self.eat("[") {
            if self.sees("i") && self.lookup("i").or(self.bound_variable("i")).is_none() {
                let name = &self.model.vars[var].name;
                return Err(
                    SpecError::new(self.here(), "unknown name `i`").help(format!(
                        "write `{name}` alone: a constraint holds for each of its values. \
                     To relate several, start with `for i in 1..n:`"
                    )),
                );
            }
            positions.push(self.integer()?);
            if is_text && self.eat("..") {
                last = Some(self.integer()?);
            }
            self.expect("]")?;
        }
        let depth = self.model.scopes[self.model.vars[var].scope].depth;
        let most = depth + usize::from(is_text);
        if positions.len() > most {
            let name = &self.model.vars[var].name;
            let message = match most {
                0 => format!("`{name}` is not a number that repeats"),
                _ => format!("`{name}` has more positions here than its {most}"),
            };
            return Err(SpecError::new(self.since(start), message));
        }
        let decimals = self.model.decimals(var);
        Ok(match (positions.last().cloned(), is_text) {
            (None, true) => Typed::Text(Text::Var(var)),
            (None, false) => Typed::Number(Expr::Var(var), decimals),
            (Some(_), false) => Typed::Number(Expr::Element(var, positions), decimals),
            (Some(first), true) => {
                positions.push(last.unwrap_or(first));
                Typed::Text(Text::Part(Box::new(Expr::Part(var, positions))))
            }
        })
    }

    /// Fails unless `var` is a number in an array or a repeat.
    fn repeated_number(&self, var: VarId, start: usize) -> Parsed<()> {
        if self.model.is_text(var) || self.model.vars[var].scope == ROOT {
            let name = &self.model.vars[var].name;
            let message = format!("`{name}` is not a number that repeats");
            return Err(SpecError::new(self.since(start), message));
        }
        Ok(())
    }

    /// Parses the arguments of one of `FUNCTIONS`.
    fn call(&mut self, name: &str, start: usize) -> Parsed<Typed> {
        Ok(match name {
            "len" => Typed::Number(Expr::Var(self.string()?), 0),
            "count" if self.eat_keyword("distinct") => self.distinct_count(start)?,
            "count" if self.then_sees(")") => {
                let scope = self.scope_of_repeated_name(start)?;
                Typed::Number(self.model.scopes[scope].count.clone(), 0)
            }
            "count" => Typed::Number(self.text_count()?, 0),
            "abs" => {
                let (expr, decimals) = self.additive()?.number()?;
                Typed::Number(Expr::Abs(Box::new(expr)), decimals)
            }
            "index" => Typed::Number(Expr::Index(self.scope_of_repeated_name(start)?), 0),
            "prev" => {
                let var = self.var()?;
                self.repeated_number(var, start)?;
                Typed::Number(Expr::Prev(var), self.model.decimals(var))
            }
            "min" => self.fold(Op::Min, start)?,
            "max" => self.fold(Op::Max, start)?,
            _ => self.fold(Op::Gcd, start)?,
        })
    }

    /// Takes a name, and returns its scope. Fails unless the name repeats.
    fn scope_of_repeated_name(&mut self, start: usize) -> Parsed<ScopeId> {
        let var = self.var()?;
        let scope = self.model.vars[var].scope;
        self.group_of(scope, None, &self.since(start))?;
        Ok(scope)
    }

    /// Takes the name of a string.
    pub fn string(&mut self) -> Parsed<VarId> {
        let span = self.here();
        let var = self.var()?;
        if !self.model.is_text(var) {
            let name = &self.model.vars[var].name;
            return Err(SpecError::new(span, format!("`{name}` is not a string"))
                .help(format!("say what it is made of, as in `{name} in [a-z]+`")));
        }
        Ok(var)
    }

    /// Parses the arguments of `count(s, "text")`.
    fn text_count(&mut self) -> Parsed<Expr> {
        let start = self.here().start;
        let var = self.string()?;
        let subject = self.subscripted(var, start)?;
        self.expect(",")?;
        let needle = match self.peek_kind() {
            Some(TokenKind::Quoted(needle)) if !needle.is_empty() => needle.clone(),
            _ => return Err(self.expected("the quoted text to count")),
        };
        self.at += 1;
        if let Typed::Text(Text::Part(part)) = subject {
            return Ok(Expr::CountIn(part, needle));
        }
        let text_count = TextCount { var, needle };
        let text_counts = &mut self.model.text_counts;
        let known = text_counts.iter().position(|other| *other == text_count);
        Ok(Expr::TextCount(known.unwrap_or_else(|| {
            text_counts.push(text_count);
            text_counts.len() - 1
        })))
    }

    /// Parses the arguments of `min`, `max` or `gcd`. Several are combined with each other, as in
    /// `min(x, y)`. A single one makes an aggregate, as in `min(a)`.
    fn fold(&mut self, op: Op, start: usize) -> Parsed<Typed> {
        let mut terms = self.list()?;
        let first = terms.remove(0);
        if !terms.is_empty() {
            let mut folded = first;
            for term in terms {
                folded = arithmetic(op, folded, term)?;
            }
            return Ok(folded.typed);
        }
        let span = start..self.here().end;
        let (term, decimals) = first.number()?;
        let scope = self.common_scope(&term, &span)?;
        let per = self.per()?;
        let group = self.group_of(scope, per, &span)?;
        self.aggregate(Aggregate {
            fold: op,
            term,
            decimals,
            scope,
            group,
            span,
        })
    }

    /// Parses what follows `sum`. Without `per`, it runs over the whole of an input, or over one
    /// test case of an output.
    fn sum(&mut self, start: usize) -> Parsed<Typed> {
        if self.then_sees("(") && self.eat("earlier") {
            return self.running_sum(start);
        }
        // In `sum(a) * 2` the bracket ends the term. After a space, as in `sum (a) * 2`, it does
        // not.
        let called = self.sees("(") && self.here().start == self.since(start).end;
        let (term, mut per) = if called {
            self.at += 1;
            let inside = (self.disjunction()?, self.per()?);
            self.expect(")")?;
            inside
        } else {
            (self.summand()?, None)
        };
        if per.is_none() {
            per = self.per()?;
        }
        let span: Span = self.since(start);
        let (term, decimals) = term.number()?;
        let scope = self.common_scope(&term, &span)?;
        let group = match per {
            Some(per) => per,
            None if self.model.is_output => self.model.test_around(scope),
            None => ROOT,
        };
        // The sum would start afresh in each row, so it is just its one term.
        if self.model.counterpart(group, scope) == Some(scope) {
            return Ok(Typed::Number(term, decimals));
        }
        let group = self.group_of(scope, Some(group), &span)?;
        self.aggregate(Aggregate {
            fold: Op::Add,
            term,
            decimals,
            scope,
            group,
            span,
        })
    }

    /// Parses the term of a `sum` without brackets: a product, and the terms after it that repeat
    /// as often. So `sum n + m` adds up both, while `sum a - k` takes `k` from the total.
    fn summand(&mut self) -> Parsed<Term> {
        let mut term = self.left_to_right(&[("*", Op::Mul), ("/", Op::Div)], Self::signed)?;
        let scope = self.model.scope_of(&term.clone().number()?.0);
        while let Some(op) = self.next_summand(scope) {
            self.at += 1;
            term = arithmetic(op, term, self.product()?)?;
        }
        Ok(term)
    }

    /// The `+` or `-` ahead, if the term after it belongs to the sum over `scope`. It does if it
    /// has a name that repeats at least as often, and is no `sum` itself.
    fn next_summand(&self, scope: ScopeId) -> Option<Op> {
        let op = [("+", Op::Add), ("-", Op::Sub)]
            .iter()
            .find(|(sign, _)| self.sees(sign))?
            .1;
        let mut depth = 0;
        let term = self.tokens[self.at + 1..].iter().take_while(|token| {
            depth += i32::from(token.is("(")) - i32::from(token.is(")"));
            let ends = [
                "+", "-", "<", "<=", "=", "!=", ">=", ">", ",", ":", "per", "sum", "and", "or",
            ];
            depth > 0 || (depth == 0 && !ends.iter().any(|end| token.is(end)))
        });
        let mut vars = term.filter_map(|token| self.lookup(token.name()?));
        vars.any(|var| self.model.decides(self.model.vars[var].scope, scope))
            .then_some(op)
    }

    /// Adds an aggregate to the model, or reuses an equal one, and returns it as an operand.
    pub fn aggregate(&mut self, new: Aggregate) -> Parsed<Typed> {
        let spans_terms = |part: &Expr| match part {
            Expr::Aggregate(id) => self.model.aggregates[*id].group != new.scope,
            _ => false,
        };
        if new.term.contains(spans_terms) {
            let message = "a total inside another must start afresh in each of its terms";
            return Err(SpecError::new(new.span, message));
        }
        let decimals = new.decimals;
        let aggregates = &mut self.model.aggregates;
        let same =
            |old: &Aggregate| (old.fold, &old.term, old.group) == (new.fold, &new.term, new.group);
        let id = aggregates.iter().position(same).unwrap_or(aggregates.len());
        if id == aggregates.len() {
            aggregates.push(new);
        }
        Ok(Typed::Number(Expr::Aggregate(id), decimals))
    }
}
