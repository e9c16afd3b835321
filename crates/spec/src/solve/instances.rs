//! Restates a constraint on indexed elements as constraints on the current *row* (element) of an
//! array. The solver fills an array one row at a time, and can then meet them as it goes.
//!
//! `a[k] = 0` becomes "if `index(a) = k`, then `a = 0`". Under `for i in 1..n`, `a[i+1] > a[i]`
//! becomes "with `i = index(a) - 1`: if `1 <= i <= n`, then `a > a[i]`".

use crate::language::expr::{Cmp, Expr, Op, Quantifier, QuantifierKind};
use crate::language::model::{Model, ScopeId};
use crate::language::parser::quantifiers::quantify;

/// The most elements of one rule that are restated. The rule itself is still checked.
const MOST_ELEMENTS: usize = 8;

/// A rule in the form "for all `ranges`: if `conditions`, then `body`".
#[derive(Clone)]
struct Instance {
    ranges: Vec<Quantifier>,
    conditions: Vec<Expr>,
    body: Expr,
}

/// Restates `test`, a rule that holds in each row of `scope`. For each element `a[...]` that it
/// reads, this returns an equivalent rule about the rows of `a`, and the scope (the array) of `a`.
pub fn per_element(model: &Model, test: &Expr, scope: ScopeId) -> Vec<(Expr, ScopeId)> {
    let mut restated = Vec::new();
    let Some(general) = Instance::of(model, test) else {
        return restated;
    };
    let mut restate = |element: &Expr| {
        if let Expr::Element(var, _) = element
            && model.encloses(scope, model.vars[*var].scope)
            && restated.len() < MOST_ELEMENTS
            && let Some(test) = general.clone().at(model, element)
        {
            restated.push((test, model.vars[*var].scope));
        }
    };
    for part in general.conditions.iter().chain([&general.body]) {
        part.walk(&mut restate);
    }
    restated
}

impl Instance {
    /// Takes the outer `for`s and `if`s off `test`. `None` if a quantifier is left in the body, or
    /// a total depends on a quantifier's variable.
    fn of(model: &Model, test: &Expr) -> Option<Instance> {
        let mut ranges = Vec::new();
        let mut conditions = Vec::new();
        let mut body = test;
        while body.has_quantifier() {
            match body {
                Expr::Quantified(it) if it.kind == QuantifierKind::For => {
                    ranges.push((**it).clone());
                    body = &it.body;
                }
                // `if c: t` is stored as `not c or t`.
                Expr::Any(parts) => match &parts[..] {
                    [Expr::Not(condition), then] if !condition.has_quantifier() => {
                        conditions.push((**condition).clone());
                        body = then;
                    }
                    _ => return None,
                },
                _ => return None,
            }
        }
        let varies = |part: &Expr| match part {
            Expr::Aggregate(id) => model.aggregates[*id].term.has_free_variable(),
            _ => false,
        };
        (!test.contains(varies)).then(|| Instance {
            ranges,
            conditions,
            body: body.clone(),
        })
    }

    /// The rule with `element` replaced by the value in the current row, under the condition that
    /// this row is at the element's positions. `None` if a position cannot be solved for its
    /// variable.
    fn at(mut self, model: &Model, element: &Expr) -> Option<Expr> {
        let Expr::Element(var, positions) = element else {
            return None;
        };
        // Other elements are left whole, with their positions.
        self.replace(&|part| match part {
            Expr::Element(..) if part == element => Some(Expr::Var(*var)),
            Expr::Element(..) => Some(part.clone()),
            _ => None,
        });
        let mut positions = positions.clone();
        for (at, level) in (0..positions.len()).rev().enumerate() {
            let index = Expr::Index(model.ancestor(*var, level));
            let position = &positions[at];
            let is_variable = matches!(position, Expr::Bound(_));
            let mut solution = None;
            if position.has_free_variable() {
                solution = Some(solved(position, index.clone())?);
            }
            if !is_variable {
                self.conditions
                    .push(Expr::compare(index, Cmp::Eq, position.clone()));
            }
            if let Some((id, value)) = solution {
                // The row decides the variable, so its loop becomes a test of its range.
                let range = self
                    .ranges
                    .remove(self.ranges.iter().position(|it| it.id == id)?);
                self.conditions.extend([
                    range.low.at_most(value.clone()),
                    value.clone().at_most(range.high),
                ]);
                let fill = |part: &Expr| (*part == Expr::Bound(id)).then(|| value.clone());
                self.replace(&fill);
                positions.iter_mut().for_each(|it| it.replace(&fill));
            }
        }
        let condition = match self.conditions.len() {
            1 => self.conditions.remove(0),
            _ => Expr::All(self.conditions),
        };
        Some(quantify(&self.ranges, condition.implies(self.body)))
    }

    fn replace(&mut self, visit: &dyn Fn(&Expr) -> Option<Expr>) {
        let ends = self
            .ranges
            .iter_mut()
            .flat_map(|it| [&mut it.low, &mut it.high]);
        for part in ends.chain(&mut self.conditions).chain([&mut self.body]) {
            part.replace(visit);
        }
    }
}

/// Solves `position = index` for the quantifier's variable in `position`, and returns that variable
/// and its value. So `i + 1 = index` gives `i = index - 1`.
fn solved(position: &Expr, index: Expr) -> Option<(usize, Expr)> {
    let (op, a, b) = match position {
        Expr::Bound(id) => return Some((*id, index)),
        Expr::Binary(op, a, b) => (*op, &**a, &**b),
        _ => return None,
    };
    match (op, a.has_free_variable(), b.has_free_variable()) {
        (Op::Add, true, false) => solved(a, Expr::binary(Op::Sub, index, b.clone())),
        (Op::Add, false, true) => solved(b, Expr::binary(Op::Sub, index, a.clone())),
        (Op::Sub, true, false) => solved(a, Expr::binary(Op::Add, index, b.clone())),
        (Op::Sub, false, true) => solved(b, Expr::binary(Op::Sub, a.clone(), index)),
        (Op::Mul, ..) => match (a, b) {
            (factor @ Expr::Const(1..), rest) | (rest, factor @ Expr::Const(1..)) => {
                solved(rest, Expr::binary(Op::Div, index, factor.clone()))
            }
            _ => None,
        },
        _ => None,
    }
}
