//! The syntax tree of the expressions in an input's description: its constraints and its counts.
//!
//! The *model* is the parsed description. A *scope* is the file, a repeat or an array. It has a
//! *row* for each repetition, and its rows under one row of its parent are a *run*.
//!
//! Names are already resolved to indices into the model, and reals are scaled to integers. So every
//! expression has an integer value: a condition is 1 if true and 0 if false.

use super::number;

/// The index of a name in the model.
pub type VarId = usize;
/// The index of a scope in the model.
pub type ScopeId = usize;

/// A number or a condition. A `usize` in it is an index into the model's list of such things.
#[derive(Clone, Debug, PartialEq)]
pub enum Expr {
    Const(i128),
    /// A number, or the length of a string.
    Var(VarId),
    /// The position of the current row in its run, from 1.
    Index(ScopeId),
    /// The value in the row before.
    Prev(VarId),
    /// `a[i]` or `a[i][j]`. Positions count from 1, and those before the last pick outer rows.
    Element(VarId, Vec<Expr>),
    /// A substring such as `s[a..b]`, or as a number its length. The last two positions are those
    /// of its first and last letter. Any before them pick the string, as for an element.
    Part(VarId, Vec<Expr>),
    /// How often a text occurs in a `Part`.
    CountIn(Box<Expr>, Vec<u8>),
    /// Whether a `Part` fits one of the model's part patterns.
    PartMatches(Box<Expr>, usize),
    /// `x in values(a)` or `x in earlier(a)`: the values to seek, and the lookup to seek them in.
    Member(Vec<Expr>, usize),
    /// The variable of a `for` or an `exists`, by its [`Quantifier::id`].
    Bound(usize),
    Quantified(Box<Quantifier>),
    /// How often a text occurs in a whole string, as in `count(s, "#")`.
    TextCount(usize),
    /// A total such as `sum n` or `max(a)`.
    Aggregate(usize),
    /// `sum earlier(x)`: a sum over the rows before the current one.
    RunningSum(usize),
    Abs(Box<Expr>),
    Binary(Op, Box<Expr>, Box<Expr>),
    Compare(Cmp, Box<Expr>, Box<Expr>),
    CompareText(Cmp, Text, Text),
    /// Whether a string fits one of the model's patterns.
    Matches(VarId, usize),
    Prime(Box<Expr>),
    Not(Box<Expr>),
    All(Vec<Expr>),
    Any(Vec<Expr>),
}

/// `for` or `exists`, over the integers from `low` to `high`.
#[derive(Clone, Debug, PartialEq)]
pub struct Quantifier {
    pub kind: QuantifierKind,
    /// The index of its variable.
    pub id: usize,
    pub low: Expr,
    pub high: Expr,
    pub body: Expr,
}

/// Whether the body must hold for all values or for one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum QuantifierKind {
    For,
    Exists,
}

impl Quantifier {
    /// The same range, over another body.
    pub fn around(&self, body: Expr) -> Expr {
        Expr::Quantified(Box::new(Quantifier {
            body,
            ..self.clone()
        }))
    }
}

/// One side of a comparison of strings.
#[derive(Clone, Debug, PartialEq)]
pub enum Text {
    Var(VarId),
    Literal(Vec<u8>),
    /// Holds an `Expr::Part`.
    Part(Box<Expr>),
}

/// An operation on two integers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Op {
    Add,
    Sub,
    Mul,
    Div,
    Mod,
    Pow,
    Min,
    Max,
    Gcd,
}

impl Op {
    /// `None` for an overflow, a zero divisor or a negative exponent.
    #[inline]
    pub fn apply(self, a: i128, b: i128) -> Option<i128> {
        match self {
            Op::Add => a.checked_add(b),
            Op::Sub => a.checked_sub(b),
            Op::Mul => a.checked_mul(b),
            Op::Div => number::floor_div(a, b),
            Op::Mod => a.checked_sub(number::floor_div(a, b)?.checked_mul(b)?),
            Op::Pow => a.checked_pow(u32::try_from(b).ok()?),
            Op::Min => Some(a.min(b)),
            Op::Max => Some(a.max(b)),
            Op::Gcd => number::gcd(a, b),
        }
    }
}

/// A comparison operator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cmp {
    Lt,
    Le,
    Eq,
    Ne,
    Ge,
    Gt,
}

impl Cmp {
    #[inline]
    pub fn holds<T: Ord>(self, a: T, b: T) -> bool {
        match self {
            Cmp::Lt => a < b,
            Cmp::Le => a <= b,
            Cmp::Eq => a == b,
            Cmp::Ne => a != b,
            Cmp::Ge => a >= b,
            Cmp::Gt => a > b,
        }
    }

    /// The same relation with its sides exchanged.
    pub fn mirrored(self) -> Cmp {
        match self {
            Cmp::Lt => Cmp::Gt,
            Cmp::Le => Cmp::Ge,
            Cmp::Ge => Cmp::Le,
            Cmp::Gt => Cmp::Lt,
            symmetric => symmetric,
        }
    }
}

impl Expr {
    /// Folds constants, so that `2*10^5` costs nothing when it is checked a million times.
    pub fn binary(op: Op, a: Expr, b: Expr) -> Expr {
        let folded = match (op, &a, &b) {
            (_, Expr::Const(a), Expr::Const(b)) => op.apply(*a, *b),
            (Op::Add | Op::Sub, _, Expr::Const(0)) | (Op::Mul, _, Expr::Const(1)) => return a,
            // Write `x*x` as `x^2`, or the solver's interval arithmetic would let it be negative.
            (Op::Mul, _, _) if a == b => return Expr::binary(Op::Pow, a, Expr::Const(2)),
            _ => None,
        };
        folded.map_or_else(|| Expr::Binary(op, Box::new(a), Box::new(b)), Expr::Const)
    }

    pub fn plus(self, amount: i128) -> Expr {
        Expr::binary(Op::Add, self, Expr::Const(amount))
    }

    pub fn compare(a: Expr, cmp: Cmp, b: Expr) -> Expr {
        Expr::Compare(cmp, Box::new(a), Box::new(b))
    }

    pub fn at_most(self, limit: Expr) -> Expr {
        Expr::compare(self, Cmp::Le, limit)
    }

    pub fn implies(self, consequence: Expr) -> Expr {
        Expr::Any(vec![Expr::Not(Box::new(self)), consequence])
    }

    /// Visits this expression and all within it, but not the terms of aggregates.
    pub fn walk<'a>(&'a self, visit: &mut dyn FnMut(&'a Expr)) {
        visit(self);
        match self {
            Expr::Abs(a)
            | Expr::Prime(a)
            | Expr::Not(a)
            | Expr::CountIn(a, _)
            | Expr::PartMatches(a, _) => a.walk(visit),
            Expr::Binary(_, a, b) | Expr::Compare(_, a, b) => {
                a.walk(visit);
                b.walk(visit);
            }
            Expr::CompareText(_, a, b) => {
                for side in [a, b] {
                    if let Text::Part(part) = side {
                        part.walk(visit);
                    }
                }
            }
            Expr::All(parts)
            | Expr::Any(parts)
            | Expr::Element(_, parts)
            | Expr::Part(_, parts)
            | Expr::Member(parts, _) => parts.iter().for_each(|part| part.walk(visit)),
            Expr::Quantified(it) => {
                for part in [&it.low, &it.high, &it.body] {
                    part.walk(visit);
                }
            }
            _ => {}
        }
    }

    /// Replaces each outermost part for which `visit` gives a new one.
    pub fn replace(&mut self, visit: &dyn Fn(&Expr) -> Option<Expr>) {
        if let Some(new) = visit(self) {
            *self = new;
            return;
        }
        match self {
            Expr::Abs(a)
            | Expr::Prime(a)
            | Expr::Not(a)
            | Expr::CountIn(a, _)
            | Expr::PartMatches(a, _) => a.replace(visit),
            Expr::Binary(_, a, b) | Expr::Compare(_, a, b) => {
                a.replace(visit);
                b.replace(visit);
            }
            Expr::CompareText(_, a, b) => {
                for side in [a, b] {
                    if let Text::Part(part) = side {
                        part.replace(visit);
                    }
                }
            }
            Expr::All(parts)
            | Expr::Any(parts)
            | Expr::Element(_, parts)
            | Expr::Part(_, parts)
            | Expr::Member(parts, _) => parts.iter_mut().for_each(|part| part.replace(visit)),
            Expr::Quantified(it) => {
                for part in [&mut it.low, &mut it.high, &mut it.body] {
                    part.replace(visit);
                }
            }
            _ => {}
        }
    }

    /// Whether this expression, or one within it, is `wanted`.
    pub fn contains(&self, wanted: impl Fn(&Expr) -> bool) -> bool {
        let mut found = false;
        self.walk(&mut |part| found |= wanted(part));
        found
    }

    /// Whether it can be evaluated only once whole runs are known.
    pub fn reads_whole_runs(&self) -> bool {
        self.contains(|part| {
            matches!(
                part,
                Expr::Aggregate(_)
                    | Expr::RunningSum(_)
                    | Expr::Element(..)
                    | Expr::Part(..)
                    | Expr::Member(..)
            )
        })
    }

    pub fn has_quantifier(&self) -> bool {
        self.contains(|part| matches!(part, Expr::Quantified(_)))
    }

    /// Whether it reads the variable of a quantifier that lies outside it.
    pub fn has_free_variable(&self) -> bool {
        let mut own = Vec::new();
        let mut found = false;
        self.walk(&mut |part| match part {
            Expr::Quantified(quantifier) => own.push(quantifier.id),
            Expr::Bound(id) => found |= !own.contains(id),
            _ => {}
        });
        found
    }

    /// Rewrites a comparison as `(name, relation, other side)`, once for each side that is a bare
    /// name. So `1 <= n` gives `(n, >=, 1)`. Any other expression gives nothing.
    pub fn solved_for_names(&self) -> Vec<(VarId, Cmp, &Expr)> {
        let mut forms = Vec::new();
        if let Expr::Compare(cmp, a, b) = self {
            for (side, cmp, other) in [(a, *cmp, b), (b, cmp.mirrored(), a)] {
                if let Expr::Var(var) = **side {
                    forms.push((var, cmp, &**other));
                }
            }
        }
        forms
    }
}
