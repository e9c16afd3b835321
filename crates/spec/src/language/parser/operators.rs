//! Parses the operators of a description's constraints by recursive descent. From the loosest to
//! the tightest: `or`, `and`, `not` and quantifiers, comparisons, `+ -`, `* / %`, unary minus, `^`.

use super::Parser;
use super::lexer::{Token, TokenKind};
use super::terms::{Term, Typed, arithmetic, compare, power};
use crate::language::error::{Parsed, SpecError};
use crate::language::expr::{Cmp, Expr, Op, QuantifierKind};

/// The most expression nodes in one chain of comparisons. `a, b <= c, d` compares every pair, so a
/// short line could otherwise grow very large.
const MAX_NODES: usize = 4000;

const RELATIONS: [(&str, Cmp); 6] = [
    ("<", Cmp::Lt),
    ("<=", Cmp::Le),
    ("=", Cmp::Eq),
    ("!=", Cmp::Ne),
    (">=", Cmp::Ge),
    (">", Cmp::Gt),
];

impl Parser<'_> {
    /// A parsed expression with its span, which runs from byte `start` to the last token taken.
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

    /// Parses one or more `part`s with `word` between them, and combines several by `join`.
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
        } else if self.eat_keyword("for") {
            self.quantified(QuantifierKind::For)?
        } else if self.eat_keyword("exists") {
            self.quantified(QuantifierKind::Exists)?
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

    /// Parses a chain such as `1 <= a, b <= n`, a test with `in`, or a plain value or tuple.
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
        Ok(if !links.is_empty() {
            self.term(start, Typed::Truth(all(links)))
        } else if left.len() == 1 {
            left.remove(0)
        } else {
            self.term(start, Typed::Tuple(left))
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

    /// Parses `operand`s with any of the left-associative operators `signs` between them.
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

    /// Parses a unary minus, a power, or an implied product such as `2n`.
    pub fn signed(&mut self) -> Parsed<Term> {
        let start = self.here().start;
        if self.eat("-") {
            let zero = self.term(start, Typed::Number(Expr::Const(0), 0));
            return arithmetic(Op::Sub, zero, self.nested(Self::signed)?);
        }
        let numeral = matches!(self.peek_kind(), Some(TokenKind::Number(..)));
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

/// The conjunction of `tests`.
pub fn all(mut tests: Vec<Expr>) -> Expr {
    if tests.len() == 1 {
        tests.remove(0)
    } else {
        Expr::All(tests)
    }
}

/// Refuses a constant in a comma list in the middle of a chain. `1 <= n <= 9, 1 <= m` parses as one
/// chain through the list `9, 1`, which nobody means.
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
