//! Parses `either:` and `or:`, which give alternative layouts with no tag to tell them apart.
//!
//! A name, the *selector*, holds the number of the alternative that is taken. Each alternative
//! becomes a scope, like the body of a `repeat`, whose count is the condition
//! `selector = its number`. That counts as 1 or 0, so the alternative occurs once or not at all.

use super::Parser;
use super::layout::{NameSite, first_block};
use super::lexer::Line;
use crate::language::error::{Parsed, SpecError};
use crate::language::expr::{Cmp, Expr};
use crate::language::model::{Block, ScopeId};

impl<'t> Parser<'t> {
    pub fn starts_either(&self) -> bool {
        self.sees("either") && self.tokens.iter().any(|token| token.is(":"))
    }

    /// Parses the alternatives that `lines` start with, and returns the lines after them.
    pub fn either(&mut self, mut lines: &'t [Line], outer: ScopeId) -> Parsed<(Block, &'t [Line])> {
        let span = self.here();
        let site = NameSite::plain(outer);
        let indent = lines[0].indent;
        self.at += 1;
        let selector = if self.sees(":") {
            self.declare_hidden("the alternative".to_owned(), span.clone(), site)?
        } else {
            let name = self.name()?;
            self.declare(name, site)?
        };
        let mut alternatives = Vec::new();
        while let Some((head, body, rest)) = first_block(lines) {
            if !alternatives.is_empty() {
                self.start_line(head);
                if head.indent != indent || !(self.then_sees(":") && self.eat("or")) {
                    break;
                }
            }
            let number = Expr::Const(alternatives.len() as i128 + 1);
            let count = Expr::compare(Expr::Var(selector), Cmp::Eq, number);
            let scope = self.new_scope(site, count, head.tokens[0].span.clone());
            self.model.scopes[scope].optional = true;
            // Its rows pair up with those of the scope around it, as if it were no repeat.
            self.model.scopes[scope].shape = self.model.scopes[outer].shape;
            alternatives.push(Block::Repeat(scope, self.body(body, scope)?));
            lines = rest;
        }
        if alternatives.len() < 2 {
            let error = SpecError::new(span, "`either` needs a second alternative");
            return Err(error.help("add a line that starts with `or:`, aligned with it"));
        }
        if !self.model.is_integer(selector) {
            return Err(SpecError::new(
                span,
                "the name after `either` must be an integer",
            ));
        }
        self.add_range(selector, 1, &Expr::Const(alternatives.len() as i128), &span)?;
        Ok((
            Block::Either {
                selector,
                alternatives,
            },
            lines,
        ))
    }
}
