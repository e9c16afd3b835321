//! Interval arithmetic over integers. `i128::MIN` and `i128::MAX` stand for the infinities.
//!
//! `apply` works forwards, from the operands to the result, and `operands` works backwards. Either
//! may return too wide an interval, but never leaves out a possible value.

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
    match value {
        LOWEST => HIGHEST,
        HIGHEST => LOWEST,
        _ => -value,
    }
}

/// `a + b`, where either may be infinite. The sum of opposite infinities is `dominant`.
fn add(a: i128, b: i128, dominant: i128) -> i128 {
    if a == dominant || b == dominant {
        dominant
    } else if infinite(a) || infinite(b) {
        negate(dominant)
    } else {
        a.saturating_add(b)
    }
}

fn multiply(a: i128, b: i128) -> i128 {
    match (i64::try_from(a), i64::try_from(b)) {
        (Ok(a), Ok(b)) => i128::from(a) * i128::from(b),
        _ if a == 0 || b == 0 => 0,
        _ if !infinite(a) && !infinite(b) => a.saturating_mul(b),
        _ if (a < 0) == (b < 0) => HIGHEST,
        _ => LOWEST,
    }
}

/// `a / b`, rounded down. `b` is not zero.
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
    /// The range of a condition whose truth is not known yet.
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

    /// The only member, if there is exactly one and it is finite.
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

    /// The intersection.
    pub fn meet(self, other: Interval) -> Interval {
        Interval::new(self.lo.max(other.lo), self.hi.min(other.hi))
    }

    /// The smallest interval that holds both.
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

    /// The range of a monotonic operation, found by trying it on the four pairs of ends. `low` is
    /// the operation as rounded for the lower end, and `high` for the upper.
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

    /// Applies `of` to the negative and to the positive members, and joins the results. That leaves
    /// out a divisor of zero.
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

    /// The values `x` for which `x * k` can lie in `self`, with `k` in `known`.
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
        // The remainder has the divisor's sign, and is no greater than a dividend that is positive.
        let greatest = if self.lo >= 0 { self.hi } else { HIGHEST };
        divisor.by_sign(|half| {
            if half.lo > 0 {
                Interval::new(0, half.shifted(-1).hi.min(greatest))
            } else {
                Interval::new(half.shifted(1).lo, 0)
            }
        })
    }

    fn power(self, exponent: Interval) -> Interval {
        let raise = |base: i128, exponent: i128| base.saturating_pow(exponent.clamp(0, 128) as u32);
        let size = self.abs();
        let largest = raise(size.hi, exponent.hi).max(1);
        if self.lo >= 0 || exponent.value().is_some_and(|exponent| exponent % 2 == 0) {
            let least = match size.lo {
                0 => 0,
                base => raise(base, exponent.lo),
            };
            return Interval::new(least, largest);
        }
        Interval::new(negate(largest), largest)
    }

    /// What the operands of `op` can be, given that its result lies in `self`.
    pub fn operands(self, op: Op, a: Interval, b: Interval) -> (Interval, Interval) {
        let from_lo = Interval::at_least(self.lo);
        let up_to_hi = Interval::at_most(self.hi);
        // For `min` and `max`: if the other operand cannot be the result, this one must be.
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
            Op::Mod => match b.value() {
                Some(modulus @ 1..) => (a.with_remainder(modulus, self), Interval::ALL),
                _ => (a, Interval::ALL),
            },
            Op::Min => (extreme(b, from_lo), extreme(a, from_lo)),
            Op::Max => (extreme(b, up_to_hi), extreme(a, up_to_hi)),
            Op::Gcd => match self.value() {
                Some(gcd @ 2..) => (a.multiples_of(gcd), b.multiples_of(gcd)),
                _ => (a, b),
            },
            Op::Pow if b == Interval::point(2) && self.hi >= 0 => (a.with_abs(self.roots()), b),
            Op::Div | Op::Pow => (a, b),
        }
    }

    /// The numbers from 0 up whose squares are members. `self.hi` is not negative.
    fn roots(self) -> Interval {
        let least = match self.lo {
            ..=0 => 0,
            square => (square - 1).isqrt() + 1,
        };
        match self.hi {
            HIGHEST => Interval::at_least(least),
            square => Interval::new(least, square.isqrt()),
        }
    }

    fn multiples_of(self, factor: i128) -> Interval {
        self.with_remainder(factor, Interval::point(0))
    }

    /// Moves both ends inwards until their remainders modulo `modulus` lie in `allowed`.
    fn with_remainder(self, modulus: i128, allowed: Interval) -> Interval {
        // Moves `end` up (`sign` is 1) or down (-1) to the nearest number with the remainder `to`.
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
        let below = centre.saturating_sub(self.lo);
        let above = self.hi.saturating_sub(centre);
        // The order alternates between the two sides until the shorter one is used up.
        let shorter = below.min(above);
        let distance = rank / 2 + rank % 2;
        if distance <= shorter {
            centre + if rank % 2 == 1 { distance } else { -distance }
        } else if above > below {
            centre + (rank - shorter)
        } else {
            centre - (rank - shorter)
        }
    }
}

/// The result of folding no terms with `fold`, which is `Add`, `Min`, `Max` or `Gcd`.
pub fn identity(fold: Op) -> Interval {
    Interval::point(match fold {
        Op::Min => i128::MAX,
        Op::Max => i128::MIN,
        _ => 0,
    })
}

/// The possible results of folding `count` terms with `fold`, if every term lies in `each`.
pub fn repeated(fold: Op, count: Interval, each: Interval) -> Interval {
    match fold {
        _ if count.hi <= 0 => identity(fold),
        Op::Add => count.times(each),
        _ if count.lo >= 1 => identity(fold).apply(fold, each),
        _ => identity(fold).apply(fold, each).hull(identity(fold)),
    }
}
