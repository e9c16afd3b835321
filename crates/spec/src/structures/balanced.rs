//! The constraint `balanced s`: the brackets of the string `s` match. Other letters are ignored.
//! This file parses it, checks it, and in `generate` repairs random strings so that they meet it.

use crate::language::check::{Check, Validation, Violation};
use crate::language::error::{Parsed, Span, SpecError, quote};
use crate::language::model::{Model, ScopeId, VarId};
use crate::language::parser::lexer::TokenKind;
use crate::language::parser::{Parser, Syntax};

pub const SYNTAX: Syntax = Syntax {
    keywords: &["balanced"],
    constraint: parse,
    block: None,
};

/// A string in which each closing bracket matches the last one that is still open.
#[derive(Debug)]
pub struct Balanced {
    var: VarId,
    /// Each opening bracket, and then its closing one.
    pairs: Vec<u8>,
    span: Span,
}

fn parse(parser: &mut Parser, _: &str, span: &Span) -> Parsed<bool> {
    let mut vars = vec![parser.string()?];
    while parser.eat(",") {
        vars.push(parser.string()?);
    }
    let mut pairs = b"()[]{}".to_vec();
    if let Some(TokenKind::Quoted(own)) = parser.peek_kind() {
        let repeats = (0..own.len()).any(|at| own[..at].contains(&own[at]));
        if own.is_empty() || own.len() % 2 == 1 || repeats {
            let error = SpecError::new(parser.here(), "expected pairs of different letters");
            return Err(error.help("as in `balanced s \"()<>\"`"));
        }
        pairs = own.clone();
        parser.at += 1;
    }
    for var in vars {
        parser.add_structure(Balanced {
            var,
            pairs: pairs.clone(),
            span: span.clone(),
        });
    }
    Ok(true)
}

impl Balanced {
    /// The index of `letter` in `pairs`, which is even for an opening bracket.
    fn bracket(&self, letter: u8) -> Option<usize> {
        self.pairs.iter().position(|&it| it == letter)
    }

    /// The index in `text` of a bracket that has no partner.
    fn unmatched(&self, text: &[u8]) -> Option<usize> {
        let mut open = Vec::new();
        for (at, &letter) in text.iter().enumerate() {
            match self.bracket(letter) {
                Some(kind) if kind % 2 == 0 => open.push(at),
                Some(kind) if open.pop().map(|it| text[it]) != Some(self.pairs[kind - 1]) => {
                    return Some(at);
                }
                _ => {}
            }
        }
        open.pop()
    }
}

impl Check for Balanced {
    fn group(&self, model: &Model) -> ScopeId {
        model.vars[self.var].scope
    }

    fn check(&self, validation: &mut Validation, row: usize) -> Option<Violation> {
        let text = validation.input.columns[self.var].text(row)?;
        let at = self.unmatched(text)?;
        let name = &validation.model.vars[self.var].name;
        let bracket = quote(&text[at..=at]);
        let what = format!("{name}[{}] = {bracket} has no partner", at + 1);
        Some(validation.breaks(&what, Some((self.var, row)), &self.span))
    }
}

#[clippy::msrv = "1.95"]
mod generate {
    use super::*;
    use crate::language::data::Input;
    use crate::language::expr::{Cmp, Expr, Op};
    use crate::letters;
    use crate::rng::Rng;
    use crate::solve::implied::Implied;
    use crate::solve::system::System;
    use crate::structures::Structure;

    impl Structure for Balanced {
        /// Tells the solver that a string of brackets alone has an even length. In an expression, a
        /// string's variable stands for its length.
        fn imply(&self, model: &Model, implied: &mut Implied) {
            let letters = letters::of(model, self.var);
            if letters.iter().all(|letter| self.pairs.contains(letter)) {
                let parity = Expr::binary(Op::Mod, Expr::Var(self.var), Expr::Const(2));
                let is_even = Expr::compare(parity, Cmp::Eq, Expr::Const(0));
                implied.add(is_even, self.group(model), &self.span);
            }
        }

        /// Balances each string, and changes only the brackets that cannot stay, so that its shape
        /// survives: `((((` becomes `(())`, and `))))` becomes `()()`.
        fn repair(&self, system: &System, input: &mut Input, rng: &mut Rng) {
            let letters = letters::of(&system.model, self.var);
            let is_usable = |pair: &[u8]| pair.iter().all(|letter| letters.contains(letter));
            let usable = Vec::from_iter(self.pairs.chunks(2).map(is_usable));
            let Some(fallback) = usable.iter().position(|&it| it) else {
                return;
            };
            let filler = letters.iter().find(|letter| !self.pairs.contains(letter));
            for row in 0..input.columns[self.var].rows() {
                let text = input.columns[self.var].text_mut(row);
                let mut places =
                    Vec::from_iter((0..text.len()).filter(|&at| self.pairs.contains(&text[at])));
                if let (1, Some(&filler)) = (places.len() % 2, filler) {
                    text[places.remove(rng.below(places.len()))] = filler;
                }
                // `open` holds the closing brackets that are due. `left` counts the places to fill.
                let mut open = Vec::new();
                for (&at, left) in places.iter().zip((1..=places.len()).rev()) {
                    let kind = self.bracket(text[at]).unwrap_or(0);
                    let closes = kind % 2 == 1 || open.len() >= left;
                    text[at] = open.pop_if(|_| closes).unwrap_or_else(|| {
                        let pair = if usable[kind / 2] { kind / 2 } else { fallback };
                        open.push(self.pairs[2 * pair + 1]);
                        self.pairs[2 * pair]
                    });
                }
            }
        }
    }
}
