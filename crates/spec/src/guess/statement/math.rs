//! Parses the formulas in a sentence of a problem's statement, so that the input's constraints can
//! be guessed. It finds expressions, and *chains* of comparisons such as `1 ≤ a, b ≤ n`.

use super::tokens::{Name, Notation, Token, tokens};
use crate::guess::expr::Expr;

/// An expression as a statement writes it.
pub type Formula = Expr<Name>;

/// The function names in the `Expr::Call`s that stand for `|x|`, for `∑` and for `…`.
pub const ABS: &str = "abs";
pub const SUM: &str = "sum";
pub const DOTS: &str = "…";

/// The most tokens in one formula. It bounds the depth of recursion, and also the time, since a
/// failed parse starts again from the next token.
const MAX_TOKENS: usize = 120;

/// A chain such as `1 ≤ a, b ≤ n`: lists of formulas, with a relation between each and the next.
#[derive(Clone, Debug)]
pub struct Chain {
    pub operands: Vec<Vec<Formula>>,
    /// With `∈` or `∉`, the last list holds the members of the set.
    pub relations: Vec<char>,
    /// The position of its first token in the sentence.
    pub at: usize,
    /// The position of the first token after it.
    pub end: usize,
    /// False if an operator that is not understood stands before or after it.
    pub is_whole: bool,
}

/// All the chains in a sentence.
pub fn chains(tokens: &[Token]) -> Vec<Chain> {
    let mut found = Vec::new();
    let mut at = 0;
    while at < tokens.len() {
        let mut parser = Parser::new(&tokens[at..]);
        let Some((operands, relations)) = parser.chain() else {
            // Skipping what was read in vain keeps the time linear.
            at += if parser.at > MAX_TOKENS / 4 {
                parser.at
            } else {
                1
            };
            continue;
        };
        let around = [tokens[..at].last(), tokens.get(at + parser.at)];
        // Operators such as `\bmod` and `\sqrt` have been replaced by `?`, and `!` is a factorial.
        let is_whole = !around.iter().flatten().any(|it| it.is('?') || it.is('!'));
        found.push(Chain {
            operands,
            relations,
            at,
            end: at + parser.at,
            is_whole,
        });
        at += parser.at;
    }
    // Some write `$1 ≤ p$, $q ≤ 9$` for `1 ≤ p, q ≤ 9`.
    found.dedup_by(|next, first| {
        let is_open = |chain: &Chain| chain.relations == ['≤'];
        let is_split = is_open(first)
            && is_open(next)
            && first.operands[0].iter().all(|it| it.constant().is_some())
            && next.operands[0]
                .iter()
                .all(|it| matches!(it, Expr::Name(_)))
            && tokens[first.end..next.at]
                .iter()
                .all(|it| it.is('$') || it.is(','));
        if is_split {
            first.operands[1].extend(next.operands.remove(0));
            first.operands.append(&mut next.operands);
            first.relations.push('≤');
            first.end = next.end;
        }
        is_split
    });
    found
}

/// The formula that `tokens` start with, and how many of them it takes.
pub fn formula(tokens: &[Token]) -> Option<(Formula, usize)> {
    let mut parser = Parser::new(tokens);
    parser.sum().map(|formula| (formula, parser.at))
}

/// The formula that is the whole of `text`.
pub fn formula_of(text: &str) -> Option<Formula> {
    let tokens = tokens(text, Notation::Formula, &Default::default());
    formula(&tokens).and_then(|(formula, length)| (length == tokens.len()).then_some(formula))
}

struct Parser<'a> {
    tokens: &'a [Token],
    at: usize,
}

impl Chain {
    /// The names that it is about: in `1 ≤ l ≤ r ≤ n`, these are `l` and `r`.
    pub fn subjects(&self) -> impl Iterator<Item = &Name> {
        let lists = match &self.operands[..] {
            [_, inner @ .., _] if !inner.is_empty() => inner,
            [left, _] if left.iter().all(|it| it.names().is_empty()) => &self.operands[1..],
            _ => &self.operands[..1],
        };
        lists.iter().flatten().filter_map(|member| match member {
            Expr::Name(name) => Some(name),
            Expr::Call(ABS, inner) if let [Expr::Name(name)] = &inner[..] => Some(name),
            _ => None,
        })
    }
}

impl<'a> Parser<'a> {
    fn new(tokens: &'a [Token]) -> Self {
        let tokens = &tokens[..tokens.len().min(MAX_TOKENS)];
        Self { tokens, at: 0 }
    }

    fn peek(&self) -> Option<&'a Token> {
        self.tokens.get(self.at)
    }

    /// Consumes and returns the next token, if it is one of the characters of `symbols`.
    fn eat(&mut self, symbols: &str) -> Option<char> {
        let symbol = symbols
            .chars()
            .find(|it| self.peek() == Some(&Token::Symbol(*it)))?;
        self.at += 1;
        Some(symbol)
    }

    /// Leaves the position as it was if `parse` fails.
    fn attempt<T>(&mut self, parse: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let start = self.at;
        let parsed = parse(self);
        if parsed.is_none() {
            self.at = start;
        }
        parsed
    }

    fn chain(&mut self) -> Option<(Vec<Vec<Formula>>, Vec<char>)> {
        let mut operands = vec![self.list("=≠")?];
        let mut relations = Vec::new();
        if self.eat("∉").is_some() {
            self.eat("{")?;
            operands.push(self.arguments("}")?);
            return Some((operands, vec!['∉']));
        }
        if self.eat("∈").is_some() {
            if self.eat("[").is_some() {
                let [low, high] = self.arguments("])")?.try_into().ok()?;
                let is_open = self.tokens[self.at - 1].is(')');
                operands.insert(0, vec![low]);
                operands.push(vec![high]);
                return Some((operands, vec!['≤', if is_open { '<' } else { '≤' }]));
            }
            self.eat("{")?;
            operands.push(self.arguments("}")?);
            relations.push('∈');
        }
        while let Some(relation) = self.peek().and_then(Token::relation) {
            let operand = self.attempt(|parser| {
                parser.at += 1;
                match relation {
                    '=' | '≠' => parser.sum().map(|it| vec![it]),
                    _ if relations.is_empty() => parser.list("=≠"),
                    _ => parser.list("=≠<>"),
                }
            });
            let Some(operand) = operand else { break };
            operands.push(operand);
            relations.push(relation);
        }
        (!relations.is_empty()).then_some((operands, relations))
    }

    /// Parses a list such as `u, v`. A comma may also separate two chains, as in
    /// `1 ≤ u, v ≤ n, u ≠ v`. So only names form a list, and none that one of `signs` follows.
    fn list(&mut self, signs: &str) -> Option<Vec<Formula>> {
        let is_member = |it: &Formula| matches!(it, Expr::Name(_) | Expr::Call(ABS | DOTS, _));
        let mut members = vec![self.sum()?];
        while is_member(&members[0])
            && let Some(member) = self.attempt(|parser| {
                parser.eat(",")?;
                let member = parser.sum().filter(is_member)?;
                parser.eat(signs).is_none().then_some(member)
            })
        {
            members.push(member);
        }
        Some(members)
    }

    fn sum(&mut self) -> Option<Formula> {
        let mut sum = match self.eat("-") {
            Some(_) => Expr::Negated(Box::new(self.product()?)),
            None => self.product()?,
        };
        while let Some((sign, term)) = self.attempt(|it| Some((it.eat("+-")?, it.product()?))) {
            sum = sum.with(sign, term);
        }
        Some(sum)
    }

    fn product(&mut self) -> Option<Formula> {
        let mut product = self.power()?;
        while let Some((sign, factor)) = self.attempt(|parser| {
            let is_implied = parser
                .peek()
                .is_some_and(|it| it.is('(') || it.name().is_some());
            let sign = parser.eat("*/").or(is_implied.then_some('*'))?;
            Some((sign, parser.power()?))
        }) {
            product = product.with(sign, factor);
        }
        Some(product)
    }

    fn power(&mut self) -> Option<Formula> {
        let base = self.atom()?;
        Some(match self.eat("^") {
            Some(_) => base.with('^', self.atom()?),
            None => base,
        })
    }

    fn atom(&mut self) -> Option<Formula> {
        let token = self.peek()?;
        self.at += 1;
        match token {
            Token::Number(digits) => {
                Some(digits.parse().map_or(Expr::Real(digits.clone()), Expr::Int))
            }
            Token::Name(name) => Some(Expr::Name(name.clone())),
            Token::Symbol('…') => Some(Expr::Call(DOTS, Vec::new())),
            Token::Symbol('|') => Some(Expr::Call(ABS, self.arguments("|")?)),
            Token::Symbol('(' | '{') => {
                let mut members = self.arguments(")}")?;
                match members.len() {
                    1 => members.pop(),
                    // A tuple is a call with no name.
                    _ => Some(Expr::Call("", members)),
                }
            }
            Token::Symbol('∑') => {
                // Skip the limits of the sum.
                while self.eat("_^").is_some() {
                    let is_braced = self.peek()?.is('{');
                    let ahead = self.tokens[self.at..].iter();
                    self.at += 1 + ahead.take_while(|it| is_braced && !it.is('}')).count();
                }
                Some(Expr::Call(SUM, vec![self.product()?]))
            }
            _ => {
                let function = ["min", "max", "gcd", ABS]
                    .into_iter()
                    .find(|it| token.is_word(it))?;
                self.eat("({")?;
                let arguments = match &self.arguments(")}")?[..] {
                    [Expr::Call("", members)] => members.clone(),
                    members => members.to_vec(),
                };
                Some(Expr::Call(function, arguments))
            }
        }
    }

    fn arguments(&mut self, closers: &str) -> Option<Vec<Formula>> {
        let mut arguments = vec![self.sum()?];
        while self.eat(",").is_some() {
            arguments.push(self.sum()?);
        }
        self.eat(closers).map(|_| arguments)
    }
}
