//! Checks the types of operands in a description's constraints, and builds comparisons and
//! arithmetic. All arithmetic is on integers, so a real is an integer with a count of decimals.

use crate::language::error::{Parsed, Span, SpecError};
use crate::language::expr::{Cmp, Expr, Op, Text};

/// How many more decimals a quotient of reals has than its dividend.
const QUOTIENT_DECIMALS: u32 = 9;

/// An operand and its place in the description.
#[derive(Clone)]
pub struct Term {
    pub typed: Typed,
    pub span: Span,
}

/// An operand, by its type.
#[derive(Clone)]
pub enum Typed {
    /// A number scaled to an integer, and its decimals: 2.5 is `(25, 1)`.
    Number(Expr, u32),
    Truth(Expr),
    Text(Text),
    Tuple(Vec<Term>),
}

impl Term {
    /// The expression and its decimals. A condition counts as 0 or 1.
    pub fn number(self) -> Parsed<(Expr, u32)> {
        match self.typed {
            Typed::Number(expr, decimals) => Ok((expr, decimals)),
            Typed::Truth(expr) => Ok((expr, 0)),
            Typed::Text(_) => Err(
                SpecError::new(self.span, "expected a number, found a string")
                    .help("`len(s)` is the length of a string"),
            ),
            Typed::Tuple(_) => Err(SpecError::new(
                self.span,
                "expected a number, found a tuple",
            )),
        }
    }

    pub fn integer(self) -> Parsed<Expr> {
        let span = self.span.clone();
        match self.number()? {
            (expr, 0) => Ok(expr),
            _ => Err(SpecError::new(span, "expected an integer, found a real")),
        }
    }

    pub fn truth(self) -> Parsed<Expr> {
        match self.typed {
            Typed::Truth(expr) => Ok(expr),
            _ => {
                Err(SpecError::new(self.span, "expected a condition")
                    .help("such as `1 <= n <= 100`"))
            }
        }
    }
}

pub fn compare(a: Term, cmp: Cmp, b: Term) -> Parsed<Expr> {
    let span = a.span.start..b.span.end;
    match (&a.typed, &b.typed) {
        (Typed::Text(a), Typed::Text(b)) => Ok(Expr::CompareText(cmp, a.clone(), b.clone())),
        (Typed::Tuple(a), Typed::Tuple(b)) if a.len() == b.len() => {
            let parts = a
                .iter()
                .zip(b)
                .map(|(a, b)| compare(a.clone(), cmp, b.clone()));
            match cmp {
                Cmp::Eq => Ok(Expr::All(parts.collect::<Parsed<_>>()?)),
                Cmp::Ne => Ok(Expr::Any(parts.collect::<Parsed<_>>()?)),
                _ => Err(SpecError::new(
                    span,
                    "tuples are compared with `=` and `!=` only",
                )),
            }
        }
        (Typed::Tuple(_), _) | (_, Typed::Tuple(_)) => Err(SpecError::new(
            span,
            "a tuple is compared with a tuple of the same length",
        )),
        (Typed::Number(..), Typed::Text(Text::Literal(_))) => Err(SpecError::new(
            span,
            "this compares a number with a string",
        )
        .help("a name is an integer unless `in` makes it a string, as in `s in [a-z]{1,9}`")),
        _ => {
            let (a, b, _) = aligned(a.number()?, b.number()?, &span)?;
            Ok(Expr::compare(a, cmp, b))
        }
    }
}

/// Builds `a op b`. Fails on a division by zero, or if two constants overflow.
fn checked(op: Op, a: Expr, b: Expr, span: &Span) -> Parsed<Expr> {
    let constant = matches!((&a, &b), (Expr::Const(_), Expr::Const(_)));
    match Expr::binary(op, a, b) {
        Expr::Binary(Op::Div | Op::Mod, _, divisor) if *divisor == Expr::Const(0) => {
            Err(SpecError::new(span.clone(), "this divides by zero"))
        }
        Expr::Binary(..) if constant => Err(too_wide(span)),
        expr => Ok(expr),
    }
}

fn too_wide(span: &Span) -> SpecError {
    SpecError::new(span.clone(), "this does not fit in 128 bits")
        .help("describe a longer number as a string: `x in [1-9][0-9]{0,99}`")
}

/// Multiplies `expr` by 10^`digits`.
fn scaled(expr: Expr, digits: u32, span: &Span) -> Parsed<Expr> {
    let factor = 10i128.checked_pow(digits).ok_or_else(|| too_wide(span))?;
    checked(Op::Mul, expr, Expr::Const(factor), span)
}

/// Brings two numbers to the same decimals.
fn aligned(a: (Expr, u32), b: (Expr, u32), span: &Span) -> Parsed<(Expr, Expr, u32)> {
    let decimals = a.1.max(b.1);
    Ok((
        scaled(a.0, decimals - a.1, span)?,
        scaled(b.0, decimals - b.1, span)?,
        decimals,
    ))
}

/// A number, with no more decimals than it needs if it is a constant: `2.5*10^5` is an integer.
pub fn number(mut expr: Expr, mut decimals: u32, span: Span) -> Parsed<Term> {
    if let Expr::Const(value) = &mut expr {
        while decimals > 0 && *value % 10 == 0 {
            *value /= 10;
            decimals -= 1;
        }
    }
    if 10i128.checked_pow(decimals).is_none() {
        return Err(too_wide(&span));
    }
    Ok(Term {
        typed: Typed::Number(expr, decimals),
        span,
    })
}

pub fn arithmetic(op: Op, a: Term, b: Term) -> Parsed<Term> {
    let span = a.span.start..b.span.end;
    let (a, b) = (a.number()?, b.number()?);
    // `a` and `b` are each an expression and its decimals. A dividend is scaled up before a
    // division of reals, so that integer division keeps some decimals of the quotient.
    let (a, b, decimals) = match op {
        Op::Mul => (a.0, b.0, a.1 + b.1),
        Op::Div if a.1 + b.1 > 0 => (
            scaled(a.0, b.1 + QUOTIENT_DECIMALS, &span)?,
            b.0,
            a.1 + QUOTIENT_DECIMALS,
        ),
        _ => aligned(a, b, &span)?,
    };
    number(checked(op, a, b, &span)?, decimals, span)
}

/// Builds `base ^ exponent`. A power of ten fits in an `i128` up to the exponent 38.
pub fn power(base: Term, exponent: Term) -> Parsed<Term> {
    let span = base.span.start..exponent.span.end;
    match (base.number()?, exponent.integer()?) {
        ((Expr::Const(10), 0), Expr::Const(exponent @ -38..=-1)) => {
            number(Expr::Const(1), -exponent as u32, span)
        }
        (_, Expr::Const(i128::MIN..=-1)) => Err(SpecError::new(
            span,
            "only 10 can be raised to a negative power",
        )),
        ((base, 0), exponent) => number(checked(Op::Pow, base, exponent, &span)?, 0, span),
        ((base, decimals), Expr::Const(exponent @ 0..=38)) => number(
            checked(Op::Pow, base, Expr::Const(exponent), &span)?,
            decimals * exponent as u32,
            span,
        ),
        _ => Err(SpecError::new(
            span,
            "a real can be raised only to a small constant power",
        )),
    }
}
