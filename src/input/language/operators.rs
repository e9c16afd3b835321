//! Parses operators, from `or` down to `^`, and checks the types of their operands.

use super::error::{Span, SpecError};
use super::expr::{Cmp, Expr, Op, Text};
use super::lexer::{Kind, Token};
use super::parser::{Parsed, Parser};

/// Chains and lists copy their operands, so a short line could grow without this.
const MAX_NODES: usize = 4000;
/// How many more decimals a quotient of reals has than its dividend.
const QUOTIENT_DECIMALS: u32 = 9;

const RELATIONS: [(&str, Cmp); 6] = [
    ("<", Cmp::Lt),
    ("<=", Cmp::Le),
    ("=", Cmp::Eq),
    ("!=", Cmp::Ne),
    (">=", Cmp::Ge),
    (">", Cmp::Gt),
];

#[derive(Clone)]
pub struct Term {
    pub typed: Typed,
    pub span: Span,
}

#[derive(Clone)]
pub enum Typed {
    /// A count of 10^-d, with d.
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

    fn truth(self) -> Parsed<Expr> {
        match self.typed {
            Typed::Truth(expr) => Ok(expr),
            _ => {
                Err(SpecError::new(self.span, "expected a condition")
                    .help("such as `1 <= n <= 100`"))
            }
        }
    }
}

impl Parser<'_> {
    pub fn term(&self, start: usize, typed: Typed) -> Term {
        Term {
            typed,
            span: self.since(start),
        }
    }

    pub fn condition(&mut self) -> Parsed<Expr> {
        self.disjunction()?.truth()
    }

    pub fn integer(&mut self) -> Parsed<Expr> {
        self.additive()?.integer()
    }

    pub fn disjunction(&mut self) -> Parsed<Term> {
        self.joined("or", Expr::Any, |parser| {
            parser.joined("and", Expr::All, Self::negation)
        })
    }

    fn joined(
        &mut self,
        word: &str,
        join: fn(Vec<Expr>) -> Expr,
        part: fn(&mut Self) -> Parsed<Term>,
    ) -> Parsed<Term> {
        let first = part(self)?;
        if !self.sees(word) {
            return Ok(first);
        }
        let start = first.span.start;
        let mut parts = vec![first.truth()?];
        while self.eat(word) {
            parts.push(part(self)?.truth()?);
        }
        Ok(self.term(start, Typed::Truth(join(parts))))
    }

    fn negation(&mut self) -> Parsed<Term> {
        let start = self.here().start;
        let test = if self.eat_keyword("not") {
            Expr::Not(Box::new(self.nested(Self::negation)?.truth()?))
        } else if self.eat_keyword("prime") {
            let prime = |term: Term| Ok(Expr::Prime(Box::new(term.integer()?)));
            all(self.list()?.into_iter().map(prime).collect::<Parsed<_>>()?)
        } else {
            return self.chain();
        };
        Ok(self.term(start, Typed::Truth(test)))
    }

    /// Terms separated by commas.
    pub fn list(&mut self) -> Parsed<Vec<Term>> {
        let mut terms = vec![self.additive()?];
        while self.eat(",") {
            terms.push(self.additive()?);
        }
        Ok(terms)
    }

    fn relation(&mut self) -> Option<Cmp> {
        RELATIONS
            .iter()
            .find(|(sign, _)| self.eat(sign))
            .map(|(_, cmp)| *cmp)
    }

    fn chain(&mut self) -> Parsed<Term> {
        let start = self.here().start;
        let mut left = self.list()?;
        if self.eat("in") {
            let test = self.membership(left)?;
            return Ok(self.term(start, Typed::Truth(test)));
        }
        let mut links = Vec::new();
        let mut nodes = 0;
        while let Some(cmp) = self.relation() {
            if !links.is_empty() {
                no_constant_among(&left)?;
            }
            let right = self.list()?;
            for (a, b) in left.iter().flat_map(|a| right.iter().map(move |b| (a, b))) {
                let link = compare(a.clone(), cmp, b.clone())?;
                link.walk(&mut |_| nodes += 1);
                if nodes > MAX_NODES {
                    return Err(SpecError::new(
                        self.since(start),
                        "this comparison is too large",
                    ));
                }
                links.push(link);
            }
            left = right;
        }
        Ok(match (links.is_empty(), left.len()) {
            (true, 1) => left.remove(0),
            (true, _) => self.term(start, Typed::Tuple(left)),
            (false, _) => self.term(start, Typed::Truth(all(links))),
        })
    }

    pub fn additive(&mut self) -> Parsed<Term> {
        self.left_to_right(&[("+", Op::Add), ("-", Op::Sub)], Self::product)
    }

    pub fn product(&mut self) -> Parsed<Term> {
        self.left_to_right(
            &[("*", Op::Mul), ("/", Op::Div), ("%", Op::Mod)],
            Self::signed,
        )
    }

    pub fn left_to_right(
        &mut self,
        signs: &[(&str, Op)],
        operand: fn(&mut Self) -> Parsed<Term>,
    ) -> Parsed<Term> {
        let mut left = operand(self)?;
        while let Some((_, op)) = signs.iter().find(|(sign, _)| self.eat(sign)) {
            left = arithmetic(*op, left, operand(self)?)?;
        }
        Ok(left)
    }

    pub fn signed(&mut self) -> Parsed<Term> {
        let start = self.here().start;
        if self.eat("-") {
            let zero = self.term(start, Typed::Number(Expr::Const(0), 0));
            return arithmetic(Op::Sub, zero, self.nested(Self::signed)?);
        }
        let numeral = matches!(self.peek_kind(), Some(Kind::Number(..)));
        let base = self.nested(Self::primary)?;
        let touching = self.peek().filter(|next| next.span.start == base.span.end);
        let touches_name = touching.and_then(Token::name).is_some();
        if numeral && touches_name {
            arithmetic(Op::Mul, base, self.nested(Self::signed)?)
        } else if self.eat("^") {
            power(base, self.nested(Self::signed)?)
        } else {
            Ok(base)
        }
    }
}

pub fn all(mut tests: Vec<Expr>) -> Expr {
    if tests.len() == 1 {
        tests.remove(0)
    } else {
        Expr::All(tests)
    }
}

/// `1 <= n <= 9, 1 <= m` parses as one chain through the list `9, 1`, which nobody means.
fn no_constant_among(list: &[Term]) -> Parsed<()> {
    let constant = |term: &Term| matches!(term.typed, Typed::Number(Expr::Const(_), _));
    match list {
        [first, .., last] if list.iter().any(constant) => Err(SpecError::new(
            first.span.start..last.span.end,
            "a comma does not separate constraints",
        )
        .help("use `;` or a new line; and write large numbers without commas")),
        _ => Ok(()),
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

fn power(base: Term, exponent: Term) -> Parsed<Term> {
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
