//! Parses the expressions that read several rows (repetitions of an array or a `repeat`): `for`,
//! `exists`, `in values(a)`, `in earlier(a)`, `sum earlier(a)` and `count(distinct a)`.

use super::Parser;
use super::terms::{Term, Typed};
use crate::language::error::{Parsed, Span, SpecError};
use crate::language::expr::{Expr, Op, Quantifier, QuantifierKind, Text};
use crate::language::model::{Aggregate, Among, Key, KeyPart, Lookup};

/// The most variables that can be bound at once. Each is a level of recursion.
const MAX_BOUND: usize = 8;

impl Parser<'_> {
    /// The variable of an enclosing quantifier that is called `name`.
    pub fn bound_variable(&self, name: &str) -> Option<usize> {
        let mut ids = self.bound.iter().copied();
        ids.rfind(|&id| self.model.bound_names[id] == name)
    }

    /// Parses `i, j in 1..n, k in i..j:`, outermost first. The variables stay in scope until
    /// `unbind`.
    pub fn ranges(&mut self, kind: QuantifierKind) -> Parsed<Vec<Quantifier>> {
        let mut ranges = Vec::new();
        loop {
            let mut names = vec![self.name()?];
            while self.eat(",") {
                names.push(self.name()?);
            }
            self.expect("in")?;
            let low = self.integer()?;
            self.expect("..")
                .map_err(|error| error.help("as in `for i in 1..n: a[i] > 0`"))?;
            let high = self.integer()?;
            for (name, span) in names {
                if self.bound.len() == MAX_BOUND {
                    return Err(SpecError::new(
                        span,
                        format!("more than {MAX_BOUND} variables at once"),
                    ));
                }
                let id = self.model.bound_names.len();
                self.model.bound_names.push(name.to_owned());
                self.bound.push(id);
                ranges.push(Quantifier {
                    kind,
                    id,
                    low: low.clone(),
                    high: high.clone(),
                    // `quantify` puts the real body in its place.
                    body: Expr::Const(1),
                });
            }
            if !self.eat(",") {
                return self.expect(":").map(|()| ranges);
            }
        }
    }

    pub fn unbind(&mut self, ranges: &[Quantifier]) {
        self.bound.truncate(self.bound.len() - ranges.len());
    }

    /// Parses a quantifier within a condition. Its body extends as far to the right as it can.
    pub fn quantified(&mut self, kind: QuantifierKind) -> Parsed<Expr> {
        let ranges = self.ranges(kind)?;
        let body = self.nested(Self::condition)?;
        self.unbind(&ranges);
        Ok(quantify(&ranges, body))
    }

    /// After `in`: if `values(...)` or `earlier(...)` follows, parses it and returns a test for
    /// each of `subjects`.
    pub fn among_values(&mut self, subjects: &[Term]) -> Parsed<Option<Vec<Expr>>> {
        let among = if self.then_sees("(") && self.eat("values") {
            Among::All
        } else if self.then_sees("(") && self.eat("earlier") {
            Among::Earlier
        } else {
            return Ok(None);
        };
        self.at += 1;
        let key = self.column_key()?;
        self.expect(")")?;
        let test = |subject: &Term| {
            let needle = self.needle(subject, &key)?;
            Ok(self.add_lookup(needle, key.clone(), among))
        };
        subjects.iter().map(test).collect::<Parsed<_>>().map(Some)
    }

    /// Parses the rest of `count(distinct a)`, which began at byte `start`. It becomes a sum that
    /// counts each row whose value did not occur earlier.
    pub fn distinct_count(&mut self, start: usize) -> Parsed<Typed> {
        let key = self.column_key()?;
        let scope = key.scope;
        let group = key.group;
        let span = start..self.here().end;
        let needle = key.parts.iter().map(KeyPart::as_expr).collect();
        let term = Expr::Not(Box::new(self.add_lookup(needle, key, Among::Earlier)));
        self.aggregate(Aggregate {
            fold: Op::Add,
            term,
            decimals: 0,
            scope,
            group,
            span,
        })
    }

    /// Parses the brackets after `sum earlier`, which began at byte `start`.
    pub fn running_sum(&mut self, start: usize) -> Parsed<Typed> {
        self.expect("(")?;
        let (term, decimals) = self.disjunction()?.number()?;
        let per = self.per()?;
        self.expect(")")?;
        let span = self.since(start);
        if term.has_free_variable() || term.has_quantifier() || term.reads_whole_runs() {
            return Err(SpecError::new(
                span,
                "a running sum can add up only the values of each row",
            ));
        }
        let scope = self.common_scope(&term, &span)?;
        let group = self.group_of(scope, per, &span)?;
        let id = self.model.running_sums.len();
        self.model.running_sums.push(Aggregate {
            fold: Op::Add,
            term,
            decimals,
            scope,
            group,
            span,
        });
        Ok(Typed::Number(Expr::RunningSum(id), decimals))
    }

    /// Parses the names whose values are searched, as a `Key`. They must repeat together. A `per n`
    /// after them means that all rows under the same `n` are searched.
    fn column_key(&mut self) -> Parsed<Key> {
        let start = self.here().start;
        let mut parts = Vec::new();
        for var in self.names()? {
            parts.push(if self.model.is_text(var) {
                KeyPart::Text(var)
            } else {
                KeyPart::Number(Expr::Var(var))
            });
        }
        let per = self.per()?;
        self.key(parts, per, &self.since(start))
    }

    /// The values to search for, one for each part of `key`. Fails unless their types match.
    fn needle(&self, subject: &Term, key: &Key) -> Parsed<Vec<Expr>> {
        let terms = match &subject.typed {
            Typed::Tuple(terms) => &terms[..],
            _ => std::slice::from_ref(subject),
        };
        let error = |span: &Span| {
            let message = format!(
                "this is not of the same kind as `{}`",
                self.model.text(&key.span)
            );
            SpecError::new(span.clone(), message)
                .help("strings need a pattern on both sides, and reals the same decimals")
        };
        if terms.len() != key.parts.len() {
            return Err(error(&subject.span));
        }
        let value = |(term, part): (&Term, &KeyPart)| match (&term.typed, part) {
            (Typed::Number(expr, decimals), KeyPart::Number(Expr::Var(var)))
                if *decimals == self.model.decimals(*var) =>
            {
                Ok(expr.clone())
            }
            (Typed::Text(Text::Var(var)), KeyPart::Text(_)) => Ok(Expr::Var(*var)),
            (Typed::Text(Text::Part(part)), KeyPart::Text(_)) => Ok((**part).clone()),
            _ => Err(error(&term.span)),
        };
        terms.iter().zip(&key.parts).map(value).collect()
    }

    fn add_lookup(&mut self, needle: Vec<Expr>, key: Key, among: Among) -> Expr {
        let test = Expr::Member(needle.clone(), self.model.lookups.len());
        self.model.lookups.push(Lookup { needle, key, among });
        test
    }
}

/// Puts `body` under `ranges`, of which the first is the outermost.
pub fn quantify(ranges: &[Quantifier], body: Expr) -> Expr {
    ranges
        .iter()
        .rev()
        .fold(body, |body, range| range.around(body))
}
