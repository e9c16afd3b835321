//! The constraint `permutation p`: each of 1 to the length of `p` occurs once (or from 0, with
//! `from 0`). It is parsed into a range and a `distinct`, so it needs no check of its own.

use super::distinct::Distinct;
use crate::language::error::{Parsed, Span, SpecError};
use crate::language::expr::Expr;
use crate::language::model::KeyPart;
use crate::language::parser::{Parser, Syntax};

pub const SYNTAX: Syntax = Syntax {
    keywords: &["permutation"],
    constraint: parse,
    block: None,
};

fn parse(parser: &mut Parser, _: &str, span: &Span) -> Parsed<bool> {
    let (vars, first) = (parser.names()?, parser.first_number()?);
    for var in vars {
        if !parser.model.is_integer(var) {
            let message = "a permutation is made of integers";
            return Err(SpecError::new(span.clone(), message));
        }
        let key = parser.key(vec![KeyPart::Number(Expr::Var(var))], None, span)?;
        let count = parser.model.scopes[key.scope].count.clone();
        parser.add_range(var, first, &count, span)?;
        parser.add_structure(Distinct(key));
    }
    Ok(true)
}
