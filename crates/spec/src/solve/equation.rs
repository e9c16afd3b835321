//! Decides the comparisons that an equation such as `l = r` settles, like `l != r` or `r - l >= 3`.
//! Intervals cannot: they know nothing of how two names relate until one has a value.

use crate::language::expr::{Cmp, Expr, Op};

/// `condition` with each comparison that `equation` settles replaced by its truth.
pub fn assumed(equation: &Expr, condition: &Expr) -> Expr {
    let Expr::Compare(Cmp::Eq, name, value) = equation else {
        return condition.clone();
    };
    let each = |parts: &[Expr]| parts.iter().map(|it| assumed(equation, it)).collect();
    match condition {
        Expr::All(parts) => Expr::All(each(parts)),
        Expr::Any(parts) => Expr::Any(each(parts)),
        Expr::Not(inner) => Expr::Not(Box::new(assumed(equation, inner))),
        Expr::Compare(cmp, left, right) => match Sum::constant(name, value, left, right) {
            Some(difference) => Expr::Const(cmp.holds(difference, 0).into()),
            None => condition.clone(),
        },
        _ => condition.clone(),
    }
}

/// A constant plus multiples of other expressions, in which `value` stands for `name`.
struct Sum<'a> {
    name: &'a Expr,
    value: &'a Expr,
    constant: i128,
    terms: Vec<(&'a Expr, i128)>,
}

impl<'a> Sum<'a> {
    /// `left - right`, if all but a constant cancels.
    fn constant(name: &Expr, value: &Expr, left: &Expr, right: &Expr) -> Option<i128> {
        let mut sum = Sum {
            name,
            value,
            constant: 0,
            terms: Vec::new(),
        };
        sum.add(left, 1)?;
        sum.add(right, -1)?;
        let cancels = sum.terms.iter().all(|&(_, factor)| factor == 0);
        cancels.then_some(sum.constant)
    }

    /// Adds `factor` times `expr`. `None` on an overflow.
    fn add(&mut self, expr: &'a Expr, factor: i128) -> Option<()> {
        let constant = |it: &Expr| Sum::constant(self.name, self.value, it, &Expr::Const(0));
        match expr {
            Expr::Const(value) => self.add_constant(*value, factor),
            Expr::Binary(Op::Add, a, b) => self.add(a, factor).and(self.add(b, factor)),
            Expr::Binary(Op::Sub, a, b) => {
                self.add(a, factor).and(self.add(b, factor.checked_neg()?))
            }
            Expr::Binary(Op::Mul, a, b) => match (&**a, &**b) {
                (Expr::Const(times), other) | (other, Expr::Const(times)) => {
                    self.add(other, factor.checked_mul(*times)?)
                }
                _ => self.add_term(expr, factor),
            },
            Expr::Abs(inner) => match constant(inner) {
                Some(value) => self.add_constant(value.checked_abs()?, factor),
                None => self.add_term(expr, factor),
            },
            _ if expr == self.name && !self.value.contains(|it| it == expr) => {
                self.add(self.value, factor)
            }
            _ => self.add_term(expr, factor),
        }
    }

    fn add_constant(&mut self, value: i128, factor: i128) -> Option<()> {
        self.constant = self.constant.checked_add(value.checked_mul(factor)?)?;
        Some(())
    }

    fn add_term(&mut self, expr: &'a Expr, factor: i128) -> Option<()> {
        match self.terms.iter_mut().find(|(known, _)| *known == expr) {
            Some((_, total)) => *total = total.checked_add(factor)?,
            None => self.terms.push((expr, factor)),
        }
        Some(())
    }
}
