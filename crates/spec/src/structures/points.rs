//! What the constraints on points, such as `convex (x, y)`, share: parsing the pair of variables,
//! exact geometry, and placing random points.
//!
//! The points lie in a repeat or in arrays, their `scope`. Each repetition (*row*) of the enclosing
//! scope, their `group`, has one list of points, called a *run*.

use std::cmp::Ordering;

use crate::language::check::{Validation, Violation};
use crate::language::data::Input;
use crate::language::error::{Parsed, Span, SpecError};
use crate::language::model::{ROOT, ScopeId, VarId};
use crate::language::parser::Parser;

/// With coordinates up to this size, cross and dot products fit in 128 bits.
const MAX_COORDINATE: i128 = 1 << 61;

/// A point or a vector. Reals are scaled to integers, which changes no turn.
pub type Point = [i64; 2];

/// The index of the point that breaks a constraint, and what is wrong with it.
pub type Defect = (usize, String);

/// The two variables that hold the coordinates of some points.
#[derive(Debug)]
pub struct Points {
    pub axes: [VarId; 2],
    pub scope: ScopeId,
    pub group: ScopeId,
    pub span: Span,
}

/// Parses `(x, y)`: two numbers that repeat together. Returns them and their scope.
pub fn parse_pair(parser: &mut Parser, span: &Span) -> Parsed<([VarId; 2], ScopeId)> {
    parser.expect("(")?;
    let first = parser.var()?;
    parser.expect(",")?;
    let pair = [first, parser.var()?];
    parser.expect(")")?;
    let (model, scope) = (&parser.model, parser.model.vars[first].scope);
    let fits = |&var: &VarId| {
        !model.is_text(var)
            && model.vars[var].scope == scope
            && model.vars[var].guard.is_none()
            && !model.decides_layout(var)
    };
    if scope == ROOT || model.scopes[scope].optional || pair[0] == pair[1] || !pair.iter().all(fits)
    {
        let error = SpecError::new(span.clone(), "this needs two numbers that repeat together");
        return Err(error.help("as in `repeat n: x y`, or `x[n]` and `y[n]`"));
    }
    Ok((pair, scope))
}

impl Points {
    pub fn parse(parser: &mut Parser, span: &Span) -> Parsed<Points> {
        let (axes, scope) = parse_pair(parser, span)?;
        Ok(Points {
            axes,
            scope,
            group: parser.model.parent(scope),
            span: span.clone(),
        })
    }

    /// The run of points in `row` of the group. `None` if a coordinate exceeds `MAX_COORDINATE`.
    pub fn read(&self, input: &Input, row: usize) -> Option<Vec<Point>> {
        let at = |axis: usize, row: usize| {
            let value = input.columns[self.axes[axis]].get(row)?;
            let is_near = (-MAX_COORDINATE..=MAX_COORDINATE).contains(&value);
            is_near.then_some(value as i64)
        };
        let run = input.run(self.scope, row);
        run.map(|row| Some([at(0, row)?, at(1, row)?])).collect()
    }

    pub fn check(
        &self,
        validation: &Validation,
        row: usize,
        defect: impl Fn(&[Point]) -> Option<Defect>,
    ) -> Option<Violation> {
        let (at, what) = match self.read(validation.input, row) {
            Some(points) => defect(&points)?,
            None => (0, "a coordinate is beyond 2^61".to_owned()),
        };
        let place = validation.input.run(self.scope, row).nth(at);
        Some(validation.breaks(&what, place.map(|row| (self.axes[1], row)), &self.span))
    }
}

pub fn minus(a: Point, b: Point) -> Point {
    [a[0] - b[0], a[1] - b[1]]
}

fn product(a: i64, b: i64) -> i128 {
    i128::from(a) * i128::from(b)
}

/// `Greater` if `b` points to the left of `a`.
pub fn side(a: Point, b: Point) -> Ordering {
    product(a[0], b[1]).cmp(&product(a[1], b[0]))
}

/// `Greater` if the way from `a` through `b` to `c` turns left.
pub fn turn(a: Point, b: Point, c: Point) -> Ordering {
    side(minus(b, a), minus(c, b))
}

/// Whether the way from `a` through `b` to `c` turns by less than a right angle.
pub fn goes_on(a: Point, b: Point, c: Point) -> bool {
    let (u, v) = (minus(b, a), minus(c, b));
    product(u[0], v[0]) + product(u[1], v[1]) > 0
}

/// Each point of a closed path, as `[previous, point, next]`.
pub fn corners(points: &[Point]) -> impl Iterator<Item = [Point; 3]> + '_ {
    let last = points.len().saturating_sub(1);
    (0..points.len()).map(move |at| {
        let before = if at == 0 { last } else { at - 1 };
        let after = if at == last { 0 } else { at + 1 };
        [points[before], points[at], points[after]]
    })
}

#[clippy::msrv = "1.95"]
pub mod generate {
    use super::*;
    use std::collections::HashSet;

    use crate::draw::context::{ColumnPlan, Context};
    use crate::draw::sampler::Distribution;
    use crate::language::expr::Expr;
    use crate::language::model::Model;
    use crate::rng::Rng;
    use crate::solve::implied::Implied;
    use crate::solve::interval::Interval;
    use crate::solve::system::System;
    use crate::solve::{Solver, Stuck};
    use crate::structures::{Planned, RunPlan};

    /// A box in which to draw. Shapes are built from the origin up to `size`, and moved by `low`.
    pub struct Area {
        pub low: Point,
        pub size: Point,
    }

    impl Points {
        /// The most points that are asked for: their count's bound, or `enough` if it has none.
        pub fn most_wanted(&self, solver: &mut Solver, enough: i128) -> i128 {
            let length = solver.length(self.scope);
            if length.is_bounded() {
                length.hi
            } else {
                length.nearest(enough)
            }
        }

        /// Tells the solver that there are at least three points.
        pub fn imply_polygon(&self, model: &Model, implied: &mut Implied) {
            let count = model.scopes[self.scope].count.clone();
            implied.add(Expr::Const(3).at_most(count), self.group, &self.span);
        }

        /// The box nearest to zero, with sides up to `side`, within the coordinates' `domains`.
        pub fn area(&self, domains: &[Interval], side: i64) -> Area {
            // Half the limit leaves room for sums of sides.
            let limit = Interval::new(-MAX_COORDINATE / 2, MAX_COORDINATE / 2);
            let domains = self.axes.map(|axis| domains[axis].meet(limit));
            let size = domains.map(|it| (it.size() - 1).clamp(0, side.into()));
            let low = [0, 1].map(|axis| {
                let lows = Interval::new(domains[axis].lo, domains[axis].hi - size[axis]);
                lows.nearest(-size[axis] / 2) as i64
            });
            Area {
                low,
                size: size.map(|it| it as i64),
            }
        }

        /// Fixes the next run's points to those that `build` makes, given the size of a box. The
        /// distribution of `x` decides whether the box is as large as allowed, has just the `side`
        /// that the shape needs, or lies between. If `build` fails, it is tried on the largest box.
        pub fn plan(
            &self,
            cx: &mut Context,
            solver: &mut Solver,
            side: i64,
            build: impl Fn(Point, &mut Rng) -> Option<Vec<Point>>,
        ) -> Planned {
            let [x, y] = self.axes;
            let widest = solver.bounded(x)?.size().max(solver.bounded(y)?.size());
            let sides = Interval::new(side.into(), widest.min(MAX_COORDINATE).max(side.into()));
            let side = match cx.styles[x].distribution {
                Distribution::Crowded | Distribution::Pool | Distribution::Low => side,
                Distribution::Magnitudes => cx.rng.log_uniform(sides) as i64,
                _ => i64::MAX,
            };
            for area in [side, i64::MAX].map(|side| self.area(&solver.domains, side)) {
                if let Some(points) = build(area.size, cx.rng) {
                    for (axis, &var) in self.axes.iter().enumerate() {
                        let values = points.iter().map(|it| (it[axis] + area.low[axis]).into());
                        cx.plans[var] = ColumnPlan::Required(values.collect());
                    }
                    return Ok(Some(RunPlan::Valid));
                }
            }
            solver.blame(&self.span);
            Err(Stuck::DeadEnd)
        }

        fn write(&self, input: &mut Input, row: usize, points: &[Point]) {
            for (row, point) in input.run(self.scope, row).zip(points) {
                for (axis, &var) in self.axes.iter().enumerate() {
                    input.columns[var].set(row, point[axis].into());
                }
            }
        }

        /// Calls `mended` on each run, and replaces the run's points if it returns new ones.
        pub fn repair(
            &self,
            input: &mut Input,
            mut mended: impl FnMut(Vec<Point>) -> Option<Vec<Point>>,
        ) {
            for row in 0..input.rows(self.group) {
                if let Some(points) = self.read(input, row).and_then(&mut mended) {
                    self.write(input, row, &points);
                }
            }
        }

        /// The input with a run replaced by `points`, moved as near to zero as they can be.
        pub fn replaced(
            &self,
            system: &System,
            input: &Input,
            row: usize,
            points: &[Point],
        ) -> Input {
            let mut input = input.clone();
            let low = self.area(&system.initial, 0).low;
            let moved = points.iter().map(|it| [it[0] + low[0], it[1] + low[1]]);
            self.write(&mut input, row, &Vec::from_iter(moved));
            input
        }
    }

    /// `count` different points of a box, unless it has too few.
    pub fn scattered(count: usize, size: Point, rng: &mut Rng) -> Option<Vec<Point>> {
        if cells(size) <= 2 * count as i128 {
            let all = rng.shuffled((0..=size[0]).flat_map(|x| (0..=size[1]).map(move |y| [x, y])));
            return all.get(..count).map(<[Point]>::to_vec);
        }
        let mut seen = HashSet::new();
        let random = std::iter::repeat_with(|| random_point(size, rng));
        Some(random.filter(|&it| seen.insert(it)).take(count).collect())
    }

    pub fn random_point(size: Point, rng: &mut Rng) -> Point {
        size.map(|side| rng.between(0, side.into()) as i64)
    }

    /// How many points a box has.
    pub fn cells(size: Point) -> i128 {
        product(size[0] + 1, size[1] + 1)
    }

    /// A random `count` of `points`, in their order.
    pub fn subset(mut points: Vec<Point>, mut count: usize, rng: &mut Rng) -> Option<Vec<Point>> {
        let mut left = points.len();
        if left < count {
            return None;
        }
        points.retain(|_| {
            let stays = rng.below(left) < count;
            left -= 1;
            count -= usize::from(stays);
            stays
        });
        Some(points)
    }
}
