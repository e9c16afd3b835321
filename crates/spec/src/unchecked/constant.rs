//! Refuses an output description that one constant output would meet on every input, as `-1` does
//! in `x = -1 or n % x = 0`. Used as a checker, it would accept a solution that only prints that.
//!
//! The search tries the constants that a name is compared with, and 0 for a count. Constraints are
//! evaluated with the input and the answer unknown. So a constraint that ties the name to either is
//! not known to hold, and the description is accepted.

use super::Description;
use crate::SpecError;
use crate::language::expr::{Expr, Op, QuantifierKind, ScopeId, Text, VarId};
use crate::language::model::{Block, Origin, ROOT, RowRule};
use crate::language::number;
use crate::language::parser::lexer::Token;

/// The most combinations of values that are tried, which keeps loading quick.
const MAX_TRIES: usize = 2000;

/// Fails if some constant values meet all the constraints, whatever the input.
pub fn refuse_constant_output(description: &Description) -> Result<(), SpecError> {
    let model = description.model;
    let names = description.first_name..model.vars.len();
    let mut search = Search {
        description,
        candidates: Vec::from_iter(names.flat_map(|var| candidates(description, var))),
        in_structures: names_in_structures(description),
        values: vec![None; model.vars.len()],
        tries_left: MAX_TRIES,
    };
    if !search.extend_from(0) {
        return Ok(());
    }
    let mut shown = Vec::new();
    let mut span = 0..0;
    for (var, value) in search.values.iter().enumerate() {
        let value = match value {
            Some(Constant::Number(value)) => number::spell(*value, model.decimals(var), 0),
            Some(Constant::Text(text)) => crate::quote(text),
            None => continue,
        };
        shown.push(format!("{} = {value}", model.vars[var].name));
        span = description.in_text(&model.vars[var].span);
    }
    let shown = shown.join(", ");
    let message = format!("an output with {shown} would be accepted whatever the input");
    let help = "make \"no solution\" a form of its own, as in `either: -1`, which is compared with \
                the answer; or add a constraint that rules this out";
    Err(SpecError::new(span, message).help(help))
}

#[derive(Clone, PartialEq)]
enum Constant {
    Number(i128),
    Text(Vec<u8>),
}

/// The values to try for `var`. A name that selects the form of a `case` or an `either` has none,
/// since that choice is compared with the answer's.
fn candidates(description: &Description, var: VarId) -> Vec<(VarId, Constant)> {
    let model = description.model;
    let selects =
        |block: &&Block| matches!(block, Block::Either { selector, .. } if *selector == var);
    if model.case_of(var).is_some() || model.blocks().iter().any(selects) {
        return Vec::new();
    }
    let mut values = Vec::new();
    if model.decides_layout(var) {
        values.push(Constant::Number(0));
    }
    let mut add_compared = |test: &Expr| {
        for (name, _, other) in test.solved_for_names() {
            if let (true, Expr::Const(value)) = (name == var, other) {
                let near = [0, -1, 1].map(|step| Constant::Number(value.saturating_add(step)));
                values.extend(near);
            }
        }
        if let Expr::CompareText(_, Text::Var(name), Text::Literal(text))
        | Expr::CompareText(_, Text::Literal(text), Text::Var(name)) = test
            && *name == var
        {
            values.push(Constant::Text(text.clone()));
        }
    };
    for rule in &model.rules {
        let has_alternatives = rule
            .test
            .contains(|part| matches!(part, Expr::Any(_) | Expr::Not(_)));
        if has_alternatives && !description.is_format(&rule.test) {
            rule.test.walk(&mut add_compared);
        }
    }
    let mut candidates = Vec::new();
    for value in values {
        let candidate = (var, value);
        if !candidates.contains(&candidate) {
            candidates.push(candidate);
        }
    }
    candidates
}

/// The output's names that a structure such as `distinct` checks. A structure leaves no written
/// rule in the model, so it is recognised as a statement that matches none.
fn names_in_structures(description: &Description) -> Vec<VarId> {
    let model = description.model;
    let written = Vec::from_iter(model.rules.iter().filter(|it| it.origin == Origin::Written));
    let is_structure = |statement: &&[Token]| {
        let Some(last) = statement.last() else {
            return false;
        };
        !last.is(":") && !written.iter().any(|rule| rule.span.end == last.span.end)
    };
    let tokens = Vec::from_iter(description.statements().filter(is_structure).flatten());
    let is_named = |var: VarId| tokens.iter().any(|token| token.is(&model.vars[var].name));
    let names = description.value_names();
    Vec::from_iter(names.filter(|&var| is_named(var) || description.has_implied_check(var)))
}

/// A backtracking search that gives constants to more and more names.
struct Search<'d> {
    description: &'d Description<'d>,
    candidates: Vec<(VarId, Constant)>,
    in_structures: Vec<VarId>,
    /// For each name, the constant that it has in all its rows, if one has been chosen.
    values: Vec<Option<Constant>>,
    tries_left: usize,
}

impl Search<'_> {
    /// Adds candidates from `first` on until all constraints are met, and says whether they are.
    fn extend_from(&mut self, first: usize) -> bool {
        let rules = &self.description.model.rules;
        for at in first..self.candidates.len() {
            let (var, value) = self.candidates[at].clone();
            if self.values[var].is_some() || self.tries_left == 0 {
                continue;
            }
            self.tries_left -= 1;
            self.values[var] = Some(value);
            let is_broken = rules.iter().any(|rule| self.truth(rule) == Some(0));
            if !is_broken && (self.meets_all() || self.extend_from(at + 1)) {
                return true;
            }
            self.values[var] = None;
        }
        false
    }

    /// Whether the chosen constants meet all constraints. A bound or a pattern counts as met, since
    /// it only gives a format. A structure is met only by an empty list.
    fn meets_all(&self) -> bool {
        let model = self.description.model;
        let is_met =
            |rule: &RowRule| self.truth(rule) == Some(1) || self.description.is_format(&rule.test);
        let has_no_rows = |&var: &VarId| self.is_empty(model.vars[var].scope);
        model.rules.iter().all(is_met) && self.in_structures.iter().all(has_no_rows)
    }

    /// 1 if the chosen constants meet `rule`, 0 if they break it, and `None` if that is unknown.
    fn truth(&self, rule: &RowRule) -> Option<i128> {
        if self.is_empty(rule.scope) {
            return Some(1);
        }
        self.eval(&rule.test)
    }

    /// Whether the chosen constants leave the scope `id` with no rows.
    fn is_empty(&self, id: ScopeId) -> bool {
        let scope = &self.description.model.scopes[id];
        id != ROOT && (self.eval(&scope.count) == Some(0) || self.is_empty(scope.parent))
    }

    /// `None` if the value depends on more than the chosen constants.
    fn eval(&self, expr: &Expr) -> Option<i128> {
        match expr {
            Expr::Const(value) => Some(*value),
            Expr::Var(var) => match self.values[*var].as_ref()? {
                Constant::Number(value) => Some(*value),
                Constant::Text(text) => Some(text.len() as i128),
            },
            Expr::Abs(a) => self.eval(a)?.checked_abs(),
            Expr::Binary(op, a, b) => op.apply(self.eval(a)?, self.eval(b)?),
            Expr::Compare(cmp, a, b) => Some(cmp.holds(self.eval(a)?, self.eval(b)?).into()),
            Expr::CompareText(cmp, a, b) => Some(cmp.holds(self.text(a)?, self.text(b)?).into()),
            Expr::Not(a) => Some((self.eval(a)? == 0).into()),
            Expr::All(parts) => self.decide(parts, 0),
            Expr::Any(parts) => self.decide(parts, 1),
            Expr::Aggregate(id) => {
                let total = &self.description.model.aggregates[*id];
                (total.fold == Op::Add && self.is_empty(total.scope)).then_some(0)
            }
            Expr::Quantified(range) if range.kind == QuantifierKind::For => {
                let ends = self.eval(&range.low).zip(self.eval(&range.high));
                let is_empty = ends.is_some_and(|(low, high)| low > high);
                (is_empty || self.eval(&range.body) == Some(1)).then_some(1)
            }
            _ => None,
        }
    }

    fn text<'t>(&'t self, side: &'t Text) -> Option<&'t [u8]> {
        match side {
            Text::Literal(text) => Some(text),
            Text::Var(var) => match &self.values[*var] {
                Some(Constant::Text(text)) => Some(text),
                _ => None,
            },
            Text::Part(_) => None,
        }
    }

    /// Evaluates `and` (`decisive` is 0) or `or` (1). One part with the decisive value settles the
    /// result, even if others are unknown.
    fn decide(&self, parts: &[Expr], decisive: i128) -> Option<i128> {
        let values = Vec::from_iter(parts.iter().map(|part| self.eval(part)));
        if values.contains(&Some(decisive)) {
            return Some(decisive);
        }
        values.iter().all(Option::is_some).then_some(1 - decisive)
    }
}
