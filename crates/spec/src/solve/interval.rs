//! Interval arithmetic. `i128::MIN` and `i128::MAX` stand for the infinities.

use crate::language::expr::{Cmp, Op};
use crate::language::number::floor_div;

const LOWEST: i128 = i128::MIN;
const HIGHEST: i128 = i128::MAX;

/// The integers from `lo` to `hi`, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interval {
    pub lo: i128,
    pub hi: i128,
}

fn infinite(value: i128) -> bool {
    value == LOWEST || value == HIGHEST
}

fn negate(value: i128) -> i128 {
    if infinite(value) { !value } else { -value }
}

/// `dominant` is the infinity that wins if the two meet.
fn add(a: i128, b: i128, dominant: i128) -> i128 {
    match (a, b) {
        _ if a == dominant || b == dominant => dominant,
        _ if a == !dominant || b == !dominant => !dominant,
        _ => a.saturating_add(b),
    }
}

fn multiply(a: i128, b: i128) -> i128 {
    match (i64::try_from(a), i64::try_from(b)) {
        (Ok(a), Ok(b)) => i128::from(a) * i128::from(b),
        _ if a == 0 || b == 0 => 0,
        _ if infinite(a) || infinite(b) => {
            if (a < 0) == (b < 0) {
                HIGHEST
            } else {
                LOWEST
            }
        }
        _ => a.saturating_mul(b),
    }
}

/// `b` is not zero.
fn divide_down(a: i128, b: i128) -> i128 {
    if infinite(a) {
        multiply(a, b)
    } else {
        floor_div(a, b).unwrap_or(HIGHEST)
    }
}

fn divide_up(a: i128, b: i128) -> i128 {
    negate(divide_down(negate(a), b))
}

impl Interval {
    pub const ALL: Interval = Interval::new(LOWEST, HIGHEST);
    pub const EMPTY: Interval = Interval::new(HIGHEST, LOWEST);
    pub const TRUE: Interval = Interval::point(1);
    pub const FALSE: Interval = Interval::point(0);
    pub const EITHER: Interval = Interval::new(0, 1);

    pub const fn new(lo: i128, hi: i128) -> Self {
        Interval { lo, hi }
    }

    pub const fn point(value: i128) -> Self {
        Interval::new(value, value)
    }

    pub const fn at_least(lo: i128) -> Self {
        Interval::new(lo, HIGHEST)
    }

    pub const fn at_most(hi: i128) -> Self {
        Interval::new(LOWEST, hi)
    }

    pub fn is_empty(self) -> bool {
        self.lo > self.hi
    }

    pub fn is_bounded(self) -> bool {
        !infinite(self.lo) && !infinite(self.hi)
    }

    pub fn value(self) -> Option<i128> {
        (self.lo == self.hi && !infinite(self.lo)).then_some(self.lo)
    }

    pub fn contains(self, value: i128) -> bool {
        self.lo <= value && value <= self.hi
    }

    /// How many values there are, saturating.
    pub fn size(self) -> i128 {
        self.hi.saturating_sub(self.lo).saturating_add(1).max(0)
    }

    /// The member nearest to `value`.
    pub fn nearest(self, value: i128) -> i128 {
        value.min(self.hi).max(self.lo)
    }

    pub fn meet(self, other: Interval) -> Interval {
        Interval::new(self.lo.max(other.lo), self.hi.min(other.hi))
    }

    pub fn hull(self, other: Interval) -> Interval {
        match (self.is_empty(), other.is_empty()) {
            (true, _) => other,
            (_, true) => self,
            _ => Interval::new(self.lo.min(other.lo), self.hi.max(other.hi)),
        }
    }

    pub fn negated(self) -> Interval {
        Interval::new(negate(self.hi), negate(self.lo))
    }

    pub fn abs(self) -> Interval {
        self.hull(self.negated())
            .meet(Interval::at_least(self.lo.max(negate(self.hi)).max(0)))
    }

    /// The members whose absolute values lie in `size`.
    pub fn with_abs(self, size: Interval) -> Interval {
        let size = size.meet(Interval::at_least(0));
        self.meet(size).hull(self.meet(size.negated()))
    }

    pub fn plus(self, other: Interval) -> Interval {
        Interval::new(
            add(self.lo, other.lo, LOWEST),
            add(self.hi, other.hi, HIGHEST),
        )
    }

    pub fn minus(self, other: Interval) -> Interval {
        self.plus(other.negated())
    }

    pub fn shifted(self, amount: i128) -> Interval {
        self.plus(Interval::point(amount))
    }

    pub fn times(self, other: Interval) -> Interval {
        self.corners(other, multiply, multiply)
    }

    fn corners(
        self,
        other: Interval,
        low: fn(i128, i128) -> i128,
        high: fn(i128, i128) -> i128,
    ) -> Interval {
        let corners = [
            (self.lo, other.lo),
            (self.lo, other.hi),
            (self.hi, other.lo),
            (self.hi, other.hi),
        ];
        corners.into_iter().fold(Interval::EMPTY, |all, (a, b)| {
            Interval::new(all.lo.min(low(a, b)), all.hi.max(high(a, b)))
        })
    }

    /// The hull of `of` over the negative and the positive members.
    fn by_sign(self, of: impl Fn(Interval) -> Interval) -> Interval {
        let halves = [
            self.meet(Interval::at_most(-1)),
            self.meet(Interval::at_least(1)),
        ];
        halves
            .into_iter()
            .filter(|half| !half.is_empty())
            .map(of)
            .fold(Interval::EMPTY, Interval::hull)
    }

    /// The values that give a product in `self` with some member of `known`.
    pub fn factor(self, known: Interval) -> Interval {
        if self.contains(0) && known.contains(0) {
            return Interval::ALL;
        }
        known.by_sign(|divisor| self.corners(divisor, divide_up, divide_down))
    }

    /// The results of `op` on members of the two.
    pub fn apply(self, op: Op, other: Interval) -> Interval {
        if self.is_empty() || other.is_empty() {
            return Interval::EMPTY;
        }
        if let (Some(a), Some(b)) = (self.value(), other.value()) {
            return op.apply(a, b).map_or(Interval::EMPTY, Interval::point);
        }
        match op {
            Op::Add => self.plus(other),
            Op::Sub => self.minus(other),
            Op::Mul => self.times(other),
            Op::Div => other.by_sign(|divisor| self.corners(divisor, divide_down, divide_down)),
            Op::Mod => self.remainder(other),
            Op::Pow => self.power(other.meet(Interval::at_least(0))),
            Op::Min => Interval::new(self.lo.min(other.lo), self.hi.min(other.hi)),
            Op::Max => Interval::new(self.lo.max(other.lo), self.hi.max(other.hi)),
            Op::Gcd if self.contains(0) || other.contains(0) => {
                Interval::new(0, self.abs().hi.max(other.abs().hi))
            }
            Op::Gcd => Interval::new(1, self.abs().hi.min(other.abs().hi)),
        }
    }

    fn remainder(self, divisor: Interval) -> Interval {
        if self.lo >= 0 && self.hi < divisor.lo {
            return self;
        }
        divisor.by_sign(|half| match half.lo > 0 {
            true => Interval::new(
                0,
                half.shifted(-1)
                    .hi
                    .min(if self.lo >= 0 { self.hi } else { HIGHEST }),
            ),
            false => Interval::new(half.shifted(1).lo, 0),
        })
    }

    fn power(self, exponent: Interval) -> Interval {
        let raise = |base: i128, exponent: i128| base.saturating_pow(exponent.clamp(0, 128) as u32);
        let size = self.abs();
        let largest = raise(size.hi, exponent.hi).max(1);
        if self.lo >= 0 || exponent.value().is_some_and(|exponent| exponent % 2 == 0) {
            return Interval::new(
                if size.lo == 0 {
                    0
                } else {
                    raise(size.lo, exponent.lo)
                },
                largest,
            );
        }
        Interval::new(negate(largest), largest)
    }

    /// What the operands of `op` can be, given that its result lies in `self`.
    pub fn operands(self, op: Op, a: Interval, b: Interval) -> (Interval, Interval) {
        // If the other operand cannot be the result, this one must be.
        let extreme = |other: Interval, bound: Interval| {
            if other.meet(self).is_empty() {
                self
            } else {
                bound
            }
        };
        match op {
            Op::Add => (self.minus(b), self.minus(a)),
            Op::Sub => (self.plus(b), a.minus(self)),
            Op::Mul => (self.factor(b), self.factor(a)),
            Op::Div if b.lo > 0 => {
                let next = self.shifted(1).times(b).shifted(-1);
                (Interval::new(self.times(b).lo, next.hi), Interval::ALL)
            }
            Op::Mod => (
                b.value()
                    .filter(|&b| b > 0)
                    .map_or(a, |b| a.with_remainder(b, self)),
                Interval::ALL,
            ),
            Op::Min => (
                extreme(b, Interval::at_least(self.lo)),
                extreme(a, Interval::at_least(self.lo)),
            ),
            Op::Max => (
                extreme(b, Interval::at_most(self.hi)),
                extreme(a, Interval::at_most(self.hi)),
            ),
            Op::Gcd => match self.value().filter(|&gcd| gcd > 1) {
                Some(gcd) => (
                    a.with_remainder(gcd, Interval::FALSE),
                    b.with_remainder(gcd, Interval::FALSE),
                ),
                None => (a, b),
            },
            Op::Pow if b == Interval::point(2) && self.hi >= 0 => {
                let least = if self.lo > 0 {
                    (self.lo - 1).isqrt() + 1
                } else {
                    0
                };
                (
                    a.with_abs(Interval::new(
                        least,
                        if infinite(self.hi) {
                            HIGHEST
                        } else {
                            self.hi.isqrt()
                        },
                    )),
                    b,
                )
            }
            Op::Div | Op::Pow => (a, b),
        }
    }

    /// Moves both ends inwards until their remainders lie in `allowed`.
    fn with_remainder(self, modulus: i128, allowed: Interval) -> Interval {
        let step = |end: i128, to: i128, sign: i128| {
            let remainder = end.rem_euclid(modulus);
            if infinite(end) || allowed.contains(remainder) {
                return end;
            }
            end.saturating_add(
                sign * (sign * to.saturating_sub(remainder).max(-HIGHEST)).rem_euclid(modulus),
            )
        };
        Interval::new(
            step(self.lo, allowed.lo.max(0), 1),
            step(self.hi, allowed.hi.min(modulus - 1), -1),
        )
    }

    /// The members that stand in relation `cmp` to some member of `other`.
    pub fn related(self, cmp: Cmp, other: Interval) -> Interval {
        self.meet(match cmp {
            Cmp::Lt => Interval::at_most(other.shifted(-1).hi),
            Cmp::Le => Interval::at_most(other.hi),
            Cmp::Eq => other,
            Cmp::Ge => Interval::at_least(other.lo),
            Cmp::Gt => Interval::at_least(other.shifted(1).lo),
            Cmp::Ne => match other.value() {
                Some(hole) => Interval::new(
                    self.lo + i128::from(self.lo == hole),
                    self.hi - i128::from(self.hi == hole),
                ),
                None => self,
            },
        })
    }

    /// The member at `rank` in the order of simplicity: 0, 1, -1, 2, -2 and so on.
    pub fn by_rank(self, rank: i128) -> i128 {
        let centre = self.nearest(0);
        let (below, above) = (
            centre.saturating_sub(self.lo),
            self.hi.saturating_sub(centre),
        );
        let both = below.min(above);
        match rank {
            _ if rank / 2 + rank % 2 <= both => {
                centre
                    + if rank % 2 == 1 {
                        rank / 2 + 1
                    } else {
                        -rank / 2
                    }
            }
            _ if above > below => centre + (rank - both),
            _ => centre - (rank - both),
        }
    }
}

/// The aggregate of no terms.
pub fn identity(fold: Op) -> Interval {
    Interval::point(match fold {
        Op::Min => i128::MAX,
        Op::Max => i128::MIN,
        _ => 0,
    })
}

/// The aggregate of `count` terms that each lie in `each`.
pub fn repeated(fold: Op, count: Interval, each: Interval) -> Interval {
    match fold {
        _ if count.hi <= 0 => identity(fold),
        Op::Add => count.times(each),
        _ if count.lo >= 1 => identity(fold).apply(fold, each),
        _ => identity(fold).apply(fold, each).hull(identity(fold)),
    }
}
