//! Arithmetic expressions, for guessing an input description: the formulas in a problem's
//! statement, and the lengths of the arrays and repeats in the guessed format.

/// An expression whose variables are of type `N`: names as a statement writes them, or indices.
#[derive(Clone, Debug, PartialEq)]
pub enum Expr<N> {
    Int(i128),
    Real(String),
    Name(N),
    /// The position in the innermost repeat, from 1.
    Position,
    Negated(Box<Self>),
    /// The operator is one of `+`, `-`, `*`, `/` and `^`.
    Binary(Box<Self>, char, Box<Self>),
    /// A function's name and its arguments. With an empty name, it is a tuple.
    Call(&'static str, Vec<Self>),
}

impl<N> Expr<N> {
    pub fn with(self, operator: char, right: Self) -> Self {
        Self::Binary(Box::new(self), operator, Box::new(right))
    }

    /// Adds `amount`, and merges it with a trailing constant: `n-1` plus 1 is `n`.
    pub fn plus(self, amount: i128) -> Self {
        match self {
            Self::Int(value) => Self::Int(value.saturating_add(amount)),
            Self::Binary(left, sign @ ('+' | '-'), right) if let Self::Int(own) = *right => {
                left.plus(amount.saturating_add(if sign == '+' { own } else { -own }))
            }
            _ if amount == 0 => self,
            _ if amount < 0 => self.with('-', Self::Int(amount.saturating_neg())),
            _ => self.with('+', Self::Int(amount)),
        }
    }

    /// Replaces each variable by what `name` gives for it. `None` if it gives nothing for one.
    pub fn resolve<M>(&self, name: &mut impl FnMut(&N) -> Option<Expr<M>>) -> Option<Expr<M>> {
        Some(match self {
            Self::Int(value) => Expr::Int(*value),
            Self::Real(digits) => Expr::Real(digits.clone()),
            Self::Name(own) => name(own)?,
            Self::Position => Expr::Position,
            Self::Negated(inner) => Expr::Negated(Box::new(inner.resolve(name)?)),
            Self::Binary(left, sign, right) => {
                left.resolve(name)?.with(*sign, right.resolve(name)?)
            }
            Self::Call(function, arguments) => {
                let arguments = arguments.iter().map(|it| it.resolve(name));
                Expr::Call(function, arguments.collect::<Option<_>>()?)
            }
        })
    }

    pub fn names(&self) -> Vec<&N> {
        match self {
            Self::Int(_) | Self::Real(_) | Self::Position => Vec::new(),
            Self::Name(name) => vec![name],
            Self::Negated(inner) => inner.names(),
            Self::Binary(left, _, right) => [left.names(), right.names()].concat(),
            Self::Call(_, arguments) => arguments.iter().flat_map(Self::names).collect(),
        }
    }

    /// The integer value, given the row's `position` and the value of each `name`. Reals and
    /// function calls have none.
    pub fn value(&self, position: i128, name: &impl Fn(&N) -> Option<i128>) -> Option<i128> {
        match self {
            Self::Int(value) => Some(*value),
            Self::Name(own) => name(own),
            Self::Position => Some(position),
            Self::Negated(inner) => inner.value(position, name)?.checked_neg(),
            Self::Binary(left, sign, right) => {
                let (left, right) = (left.value(position, name)?, right.value(position, name)?);
                match sign {
                    '+' => left.checked_add(right),
                    '-' => left.checked_sub(right),
                    '*' => left.checked_mul(right),
                    '/' => left.checked_div_euclid(right),
                    _ => left.checked_pow(right.try_into().ok()?),
                }
            }
            Self::Real(_) | Self::Call(..) => None,
        }
    }

    /// Whether its value differs from row to row.
    pub fn has_position(&self) -> bool {
        self.value(1, &|_| Some(1)) != self.value(2, &|_| Some(1))
    }

    pub fn constant(&self) -> Option<i128> {
        self.value(0, &|_| None)
    }

    /// The expression in the input language, with only the brackets that it needs.
    pub fn text(&self, name: &impl Fn(&N) -> String) -> String {
        let operand = |inner: &Self, least: u8| {
            if inner.precedence() < least {
                return format!("({})", inner.text(name));
            }
            inner.text(name)
        };
        let own = self.precedence();
        match self {
            Self::Int(value) => value.to_string(),
            Self::Real(digits) => digits.clone(),
            Self::Name(own) => name(own),
            Self::Position => "i".to_owned(),
            Self::Negated(inner) => format!("-{}", operand(inner, own + 1)),
            Self::Binary(left, sign, right) => {
                let left = operand(left, own + u8::from(*sign == '^'));
                format!("{left}{sign}{}", operand(right, own + 1))
            }
            Self::Call(function, arguments) => {
                let arguments = Vec::from_iter(arguments.iter().map(|it| it.text(name)));
                format!("{function}({})", arguments.join(", "))
            }
        }
    }

    fn precedence(&self) -> u8 {
        match self {
            Self::Binary(_, '+' | '-', _) | Self::Negated(_) => 0,
            Self::Binary(_, '*' | '/', _) => 1,
            Self::Binary(..) => 2,
            _ => 3,
        }
    }
}
