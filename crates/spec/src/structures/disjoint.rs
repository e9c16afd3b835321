//! `disjoint (l, r)`: each row (repetition) of `l r` is an interval, and no two share a point.
//!
//! The first half of the file parses and checks this, and `generate` draws and repairs such inputs.

use super::points::parse_pair;
use crate::language::check::{Check, Validation, Violation};
use crate::language::data::Input;
use crate::language::error::{Parsed, Span, SpecError};
use crate::language::expr::Expr;
use crate::language::model::{Model, Origin, ScopeId, VarId};
use crate::language::parser::{Parser, Syntax};

pub const SYNTAX: Syntax = Syntax {
    keywords: &["disjoint"],
    constraint: parse,
    block: None,
};

/// Intervals that do not overlap, in any order.
#[derive(Debug)]
pub struct Disjoint {
    ends: [VarId; 2],
    scope: ScopeId,
    /// The least distance from the end of one to the start of the next: 0 if they may touch.
    gap: i128,
    /// Only rows that agree in this name are compared.
    by: Option<VarId>,
    span: Span,
}

fn parse(parser: &mut Parser, _: &str, span: &Span) -> Parsed<bool> {
    let (ends, scope) = parse_pair(parser, span)?;
    let gap = i128::from(!parser.eat("touching"));
    let by = parser.eat("by").then(|| parser.var()).transpose()?;
    let model = &parser.model;
    let refuse = |message: &str| Err(SpecError::new(span.clone(), message));
    if model.decimals(ends[0]) != model.decimals(ends[1]) {
        return refuse("both ends need the same decimals");
    }
    if matches!(by, Some(var) if model.is_text(var) || model.vars[var].scope != scope) {
        return refuse("`by` takes a number that repeats with the ends");
    }
    let is_ordered = Expr::Var(ends[0]).at_most(Expr::Var(ends[1]));
    parser.add_rule(is_ordered, span, Origin::Implied)?;
    parser.add_structure(Disjoint {
        ends,
        scope,
        gap,
        by,
        span: span.clone(),
    });
    Ok(true)
}

/// The interval in one row. The order of the fields sorts intervals by line, and then by start.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Placed {
    /// Its value of the name after `by`. Intervals on different lines may overlap.
    line: Option<i128>,
    ends: [i128; 2],
    row: usize,
}

impl Disjoint {
    /// The intervals under `row` of the enclosing scope, such as those of one test, sorted.
    fn sorted(&self, input: &Input, row: usize) -> Vec<Placed> {
        let placed = |row| Placed {
            line: self.by.and_then(|var| input.columns[var].get(row)),
            ends: self.ends.map(|it| input.columns[it].get(row).unwrap_or(0)),
            row,
        };
        let mut all = Vec::from_iter(input.run(self.scope, row).map(placed));
        all.sort_unstable();
        all
    }

    fn overlap(&self, a: &Placed, b: &Placed) -> bool {
        a.line == b.line && b.ends[0].saturating_sub(a.ends[1]) < self.gap
    }
}

impl Check for Disjoint {
    fn group(&self, model: &Model) -> ScopeId {
        model.parent(self.scope)
    }

    fn check(&self, validation: &mut Validation, row: usize) -> Option<Violation> {
        let (model, input) = (validation.model, validation.input);
        let all = self.sorted(input, row);
        let pair = all.windows(2).find(|it| self.overlap(&it[0], &it[1]))?;
        let (first, last) = (pair[0].row.min(pair[1].row), pair[0].row.max(pair[1].row));
        let show = |row| {
            let ends = self.ends.map(|var| input.show(model, var, row));
            ends.map(Option::unwrap_or_default).join(" ")
        };
        let what = format!("the interval {} meets {}", show(last), show(first));
        Some(validation.breaks(&what, Some((self.ends[1], last)), &self.span))
    }
}

#[clippy::msrv = "1.95"]
mod generate {
    use super::*;
    use crate::draw::context::{Column, ColumnPlan, Context};
    use crate::draw::sampler::Arrangement;
    use crate::language::expr::Cmp;
    use crate::rng::Rng;
    use crate::solve::interval::Interval;
    use crate::solve::system::System;
    use crate::solve::{Solver, Stuck};
    use crate::structures::{Planned, RunPlan, Structure};

    impl Disjoint {
        /// The range in which intervals can lie, and the least `r - l`: 1 under `l < r`, else 0.
        fn room(&self, model: &Model, domains: &[Interval]) -> (Interval, i128) {
            let [start, end] = self.ends.map(|var| domains[var]);
            let mut forms = model.rules.iter().flat_map(|it| it.test.solved_for_names());
            let is_strict =
                forms.any(|form| form == (self.ends[0], Cmp::Lt, &Expr::Var(self.ends[1])));
            (Interval::new(start.lo, end.hi), is_strict.into())
        }
    }

    impl Structure for Disjoint {
        fn most_rows(&self, solver: &mut Solver, _: i128) -> Option<(ScopeId, i128)> {
            let (room, length) = self.room(solver.model, &solver.domains);
            let lines = self.by.map_or(1, |var| solver.domains[var].size());
            let each = (room.size() - 1 + self.gap).checked_div(length + self.gap)?;
            Some((self.scope, each.saturating_mul(lines)))
        }

        fn plan_run(&self, cx: &mut Context, solver: &mut Solver, scope: ScopeId) -> Planned {
            if scope != self.scope {
                return Ok(None);
            }
            solver.bounded(self.ends[0])?;
            solver.bounded(self.ends[1])?;
            let count = cx.runs[scope].length;
            let (mut room, length) = self.room(solver.model, &solver.domains);
            let step = length + self.gap;
            room.hi -= step * count as i128 - self.gap;
            // With `by`, the intervals are mostly drawn with no plan, and `repair` separates them.
            if self.by.is_some() && (room.is_empty() || cx.method.is_family || cx.rng.coin()) {
                return Ok(Some(RunPlan::Unchecked));
            }
            if room.is_empty() {
                solver.blame(&self.span);
                return Err(Stuck::DeadEnd);
            }
            // Pairs of sorted values become disjoint when each is moved past those before it.
            let mut values = cx.sample(Column {
                domain: room,
                length: 2 * count,
                ..cx.column(solver, self.ends[0])
            });
            values.sort_unstable();
            let spread =
                |(pair, at): (&[i128], i128)| [pair[0] + at * step, pair[1] + at * step + length];
            let mut intervals = Vec::from_iter(values.chunks(2).zip(0..).map(spread));
            match cx.styles[self.ends[0]].order {
                // Some rule depends on the order of the rows, so leave them ascending.
                _ if !solver.system.scopes[scope].positional.is_empty() => {}
                Arrangement::Ascending => {}
                Arrangement::Descending => intervals.reverse(),
                _ => cx.rng.shuffle(&mut intervals),
            }
            let column = |side: usize| intervals.iter().map(|it| it[side]).collect();
            cx.plans[self.ends[0]] = ColumnPlan::Required(column(0));
            // The ends are only preferred: a rule may need a shorter interval, which is safe too.
            cx.plans[self.ends[1]] = ColumnPlan::Preferred(column(1));
            Ok(Some(RunPlan::Unchecked))
        }

        /// Ends each interval before the next starts, and moves those that have no room.
        fn repair(&self, system: &System, input: &mut Input, _: &mut Rng) {
            let (_, length) = self.room(&system.model, &system.initial);
            for row in 0..input.rows(self.group(&system.model)) {
                let mut all = self.sorted(input, row);
                // The bounds may depend on other values, so the range in use is the safe one.
                let low = all.iter().map(|it| it.ends[0]).min().unwrap_or(0);
                let high = all.iter().map(|it| it.ends[1]).max().unwrap_or(0);
                for line in all.chunk_by_mut(|a, b| a.line == b.line) {
                    let step = length + self.gap;
                    // Forwards, each start leaves room for the interval before it.
                    let mut free = low;
                    for it in line.iter_mut() {
                        it.ends[0] = it.ends[0].max(free);
                        free = it.ends[0].saturating_add(step);
                    }
                    // Backwards, each end keeps clear of the next start.
                    let mut last =
                        high.max(low.saturating_add(step * line.len() as i128 - self.gap));
                    for it in line.iter_mut().rev() {
                        it.ends[1] = it.ends[1].max(it.ends[0].saturating_add(length)).min(last);
                        it.ends[0] = it.ends[0].min(it.ends[1] - length);
                        last = it.ends[0].saturating_sub(self.gap);
                        for (var, value) in self.ends.into_iter().zip(it.ends) {
                            input.columns[var].set(it.row, value);
                        }
                    }
                }
            }
        }
    }
}
