//! The constraint `noncollinear (x, y)`: the points are distinct, and no three are in line. The
//! first part of the file checks this, and `generate` makes and repairs such points. There, `size`
//! is the width and height of the box that they must fit in.

use super::points::{Defect, Point, Points, minus, side};
use crate::language::check::{Check, Validation, Violation};
use crate::language::model::{Model, ScopeId};
use crate::language::parser::Syntax;

pub const SYNTAX: Syntax = Syntax {
    keywords: &["noncollinear"],
    constraint: |parser, _, span| {
        let points = Points::parse(parser, span)?;
        parser.add_structure(Noncollinear(points));
        Ok(true)
    },
    block: None,
};

/// Points in general position.
#[derive(Debug)]
pub struct Noncollinear(Points);

impl Check for Noncollinear {
    fn group(&self, _: &Model) -> ScopeId {
        self.0.group
    }

    fn check(&self, validation: &mut Validation, row: usize) -> Option<Violation> {
        let count = validation.input.run(self.0.scope, row).len() as i128;
        if !validation.cursor.spend(count * count) {
            return Some(validation.too_long(&self.0.span));
        }
        self.0.check(validation, row, |points| {
            (0..points.len()).find_map(|at| conflict(&points[..at], points[at]))
        })
    }
}

/// The defect, if `point` repeats one of `earlier` or is in line with two of them.
fn conflict(earlier: &[Point], point: Point) -> Option<Defect> {
    let at = earlier.len();
    if let Some(twin) = earlier.iter().position(|&other| other == point) {
        return Some((at, format!("point {} repeats point {}", at + 1, twin + 1)));
    }
    // Sort the directions from `point` by angle, flipped to point right. Equal ones are in line.
    let rightwards = |&other: &Point| minus(other.max(point), other.min(point));
    let mut lines: Vec<(Point, usize)> = earlier.iter().map(rightwards).zip(1..).collect();
    lines.sort_unstable_by(|a, b| side(a.0, b.0));
    let pair = lines.windows(2).find(|it| side(it[0].0, it[1].0).is_eq())?;
    let (a, b) = (pair[0].1.min(pair[1].1), pair[0].1.max(pair[1].1));
    Some((at, format!("points {a}, {b} and {} are in line", at + 1)))
}

#[clippy::msrv = "1.95"]
mod generate {
    use super::*;
    use crate::draw::context::Context;
    use crate::language::data::Input;
    use crate::language::number::is_prime;
    use crate::rng::Rng;
    use crate::solve::Solver;
    use crate::solve::implied::Implied;
    use crate::solve::system::System;
    use crate::structures::convex::generate::{capacity, polygon};
    use crate::structures::points::generate::{random_point, scattered};
    use crate::structures::{Planned, Structure};

    /// Up to this many points are placed or moved by trial and error, which costs a sort per try.
    const MAX_BY_TRIAL: usize = 100;
    /// How many places are tried for each of them.
    const ATTEMPTS: usize = 20;

    impl Structure for Noncollinear {
        fn imply(&self, _: &Model, implied: &mut Implied) {
            implied.pairwise.push((self.0.scope, self.0.span.clone()));
        }

        fn most_rows(&self, solver: &mut Solver, enough: i128) -> Option<(ScopeId, i128)> {
            let size = self.0.area(&solver.domains, i64::MAX).size;
            let wanted = self.0.most_wanted(solver, enough);
            let modular = modulus(size);
            let most = if modular >= wanted {
                modular
            } else {
                modular.max(capacity(wanted, size)).max(2)
            };
            Some((self.0.scope, most))
        }

        fn plan_run(&self, cx: &mut Context, solver: &mut Solver, scope: ScopeId) -> Planned {
            if scope != self.0.scope {
                return Ok(None);
            }
            let count = cx.runs[scope].length;
            self.0.plan(cx, solver, count as i64 + 1, |size, rng| {
                let first = match rng.below(6) {
                    0 if count >= 3 => polygon(count, size, rng),
                    _ if count <= MAX_BY_TRIAL => by_trial(count, size, rng),
                    _ => None,
                };
                let mut points = first
                    .or_else(|| modular_parabola(count, size, rng))
                    .or_else(|| polygon(count.max(3), size, rng))?;
                rng.shuffle(&mut points);
                points.truncate(count);
                Some(points)
            })
        }

        /// Moves each point that is in line with earlier ones to a place nearby.
        fn repair(&self, system: &System, input: &mut Input, rng: &mut Rng) {
            let domains = self.0.axes.map(|axis| system.initial[axis]);
            self.0.repair(input, |mut points| {
                for at in 0..points.len().min(MAX_BY_TRIAL) {
                    let old = points[at];
                    let mut near = (0..ATTEMPTS as i128).map(|tries| {
                        let reach = (tries + 3) / 4;
                        let mut moved =
                            |axis: usize| i128::from(old[axis]) + rng.between(-reach, reach);
                        [0, 1].map(|axis| domains[axis].nearest(moved(axis)) as i64)
                    });
                    points[at] = near.find(|&new| conflict(&points[..at], new).is_none())?;
                }
                Some(points)
            });
        }
    }

    /// Random points, of which each is kept if it is in line with no two earlier ones.
    fn by_trial(count: usize, size: Point, rng: &mut Rng) -> Option<Vec<Point>> {
        let mut points = Vec::new();
        for _ in 0..count * ATTEMPTS {
            let point = random_point(size, rng);
            if conflict(&points, point).is_none() {
                points.push(point);
            }
            if points.len() == count {
                return Some(points);
            }
        }
        None
    }

    /// The greatest prime `p` such that a `p` by `p` grid of points fits in the box, or else 1.
    fn modulus(size: Point) -> i128 {
        let most = i128::from(size[0].min(size[1])) + 1;
        (2..=most).rfind(|&it| is_prime(it)).unwrap_or(1)
    }

    /// Points of a parabola modulo a prime. They look random, and a line has at most two of them.
    fn modular_parabola(count: usize, size: Point, rng: &mut Rng) -> Option<Vec<Point>> {
        let prime = modulus(size);
        let [a, b, c] = [1, 0, 0].map(|least| rng.between(least, prime - 1));
        let xs = scattered(count, [prime as i64 - 1, 0], rng)?;
        let y = |x: i128| ((a * x + b) % prime * x + c) % prime;
        Some(xs.iter().map(|&[x, _]| [x, y(x.into()) as i64]).collect())
    }
}
