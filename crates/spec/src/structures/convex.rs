//! The constraint `convex (x, y)`: the points are the corners of a convex polygon, in order. This
//! file parses and checks it. The module `generate` builds such polygons, each within a *box* that
//! reaches from the origin to the point `size`.

use std::cmp::Ordering;

use super::points::{Defect, Point, Points, corners, goes_on, turn};
use crate::language::check::{Check, Validation, Violation};
use crate::language::model::{Model, ScopeId};
use crate::language::parser::{Parser, Syntax};

pub const SYNTAX: Syntax = Syntax {
    keywords: &["convex"],
    constraint: |parser, _, span| {
        let points = Points::parse(parser, span)?;
        let mut collinear = parser.eat("collinear");
        let direction = Direction::parse(parser).unwrap_or(Direction::Anticlockwise);
        collinear |= parser.eat("collinear");
        parser.add_structure(Convex {
            points,
            direction,
            collinear,
        });
        Ok(true)
    },
    block: None,
};

/// A convex polygon.
#[derive(Debug)]
pub struct Convex {
    points: Points,
    direction: Direction,
    /// Whether a point may lie on the line between its neighbours.
    collinear: bool,
}

/// Which way round a polygon is listed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Anticlockwise,
    Clockwise,
    Either,
}

impl Direction {
    pub fn parse(parser: &mut Parser) -> Option<Direction> {
        let words = [
            ("anticlockwise", Self::Anticlockwise),
            ("counterclockwise", Self::Anticlockwise),
            ("clockwise", Self::Clockwise),
            ("either", Self::Either),
        ];
        let found = words.iter().find(|(word, _)| parser.eat(word));
        found.map(|&(_, direction)| direction)
    }

    /// How a polygon of this direction turns at its convex corners: `Greater` is to the left.
    pub fn turn(self, points: &[Point]) -> Ordering {
        match self {
            Self::Anticlockwise => Ordering::Greater,
            Self::Clockwise => Ordering::Less,
            // The lexicographically least point of any simple polygon is a convex corner.
            Self::Either => corners(points)
                .min_by_key(|it| it[1])
                .map_or(Ordering::Equal, |[a, b, c]| turn(a, b, c)),
        }
    }
}

impl Convex {
    fn defect(&self, points: &[Point]) -> Option<Defect> {
        if points.len() < 3 {
            return Some((0, "there are fewer than 3 points".to_owned()));
        }
        let wanted = self.direction.turn(points);
        // A path that always turns one way may still wind round twice, like a pentagram. It has one
        // locally leftmost corner for each winding.
        let mut leftmost = 0;
        corners(points).enumerate().find_map(|(at, [a, b, c])| {
            leftmost += usize::from(b < a && b < c);
            let what = match turn(a, b, c) {
                _ if a == b || b == c => "repeats its neighbour",
                Ordering::Equal if !(self.collinear && goes_on(a, b, c)) => {
                    "is in line with its neighbours"
                }
                Ordering::Less if wanted == Ordering::Greater => "turns clockwise",
                Ordering::Greater if wanted == Ordering::Less => "turns anticlockwise",
                _ if leftmost > 1 => "is on a second time round",
                _ => return None,
            };
            Some((at, format!("point {} {what}", at + 1)))
        })
    }
}

impl Check for Convex {
    fn group(&self, _: &Model) -> ScopeId {
        self.points.group
    }

    fn check(&self, validation: &mut Validation, row: usize) -> Option<Violation> {
        self.points.check(validation, row, |it| self.defect(it))
    }
}

#[clippy::msrv = "1.95"]
pub mod generate {
    use super::*;
    use std::cmp::Reverse;
    use std::collections::BinaryHeap;

    use crate::draw::context::Context;
    use crate::language::data::Input;
    use crate::rng::Rng;
    use crate::solve::Solver;
    use crate::solve::implied::Implied;
    use crate::solve::interval::Interval;
    use crate::solve::system::System;
    use crate::structures::points::generate::subset;
    use crate::structures::points::{minus, side};
    use crate::structures::{Planned, Structure};

    impl Direction {
        /// Lists an anticlockwise polygon in this direction, starting at a random corner.
        pub fn arrange(self, mut points: Vec<Point>, rng: &mut Rng) -> Vec<Point> {
            if self == Self::Clockwise || (self == Self::Either && rng.coin()) {
                points.reverse();
            }
            let start = rng.below(points.len());
            points.rotate_left(start);
            points
        }
    }

    impl Structure for Convex {
        fn imply(&self, model: &Model, implied: &mut Implied) {
            self.points.imply_polygon(model, implied);
        }

        fn most_rows(&self, solver: &mut Solver, enough: i128) -> Option<(ScopeId, i128)> {
            let size = self.points.area(&solver.domains, i64::MAX).size;
            let most = if self.collinear {
                2 * i128::from(size[0] + size[1])
            } else {
                capacity(self.points.most_wanted(solver, enough), size)
            };
            Some((self.points.scope, most))
        }

        fn plan_run(&self, cx: &mut Context, solver: &mut Solver, scope: ScopeId) -> Planned {
            if scope != self.points.scope {
                return Ok(None);
            }
            let count = cx.runs[scope].length;
            let build = if self.collinear {
                with_flat_sides
            } else {
                polygon
            };
            self.points
                .plan(cx, solver, ample_side(count), |size, rng| {
                    Some(self.direction.arrange(build(count, size, rng)?, rng))
                })
        }

        /// Replaces the points by their convex hull, with new corners added to keep their number.
        fn repair(&self, _: &System, input: &mut Input, _: &mut Rng) {
            self.points.repair(input, |points| {
                self.defect(&points)?;
                let mut mended = hull(points.clone());
                while mended.len() < points.len() {
                    mended = with_bumps(&mended, points.len() - mended.len())?;
                }
                if self.direction.turn(&points) == Ordering::Less {
                    mended.reverse();
                }
                let start = mended.iter().position(|&point| point == points[0]);
                mended.rotate_left(start.unwrap_or(0));
                Some(mended)
            });
        }

        fn simpler(&self, system: &System, input: &Input, row: usize) -> Vec<Input> {
            let count = input.run(self.points.scope, row).len();
            let mut points = smallest(count, [ample_side(count); 2]);
            points.truncate(count);
            if self.direction == Direction::Clockwise {
                points.reverse();
            }
            vec![self.points.replaced(system, input, row, &points)]
        }
    }

    /// The side of a box that holds a polygon of `count` corners with room to spare. The least
    /// side grows as about `count^1.5 / 6`.
    fn ample_side(count: usize) -> i64 {
        (count * (count.isqrt() + 1) / 3 + 2) as i64
    }

    /// The most corners, up to `wanted`, of a strictly convex polygon that is drawn in a box.
    pub fn capacity(wanted: i128, size: Point) -> i128 {
        /// More corners than this are not worth the time to count.
        const MOST_CORNERS: i128 = 10_000_000;
        let count = wanted.clamp(0, MOST_CORNERS) as usize;
        if size[0].min(size[1]) >= ample_side(count) {
            return wanted;
        }
        smallest(count, size).len() as i128
    }

    /// A strictly convex polygon, anticlockwise: irregular, round, flat, or an arc and its chord.
    pub fn polygon(count: usize, size: Point, rng: &mut Rng) -> Option<Vec<Point>> {
        let shape = rng.below(6);
        let (is_irregular, is_arc, is_flat) = (shape < 3, shape == 3, shape == 4);
        if is_irregular
            && let Some(points) = subset(irregular(count + count / 8, size, rng), count, rng)
        {
            return Some(points);
        }
        let mut points = smallest(if is_arc { 3 * count } else { count }, size);
        if is_arc && points.len() > count {
            let start = rng.below(points.len());
            points.rotate_left(start);
            points.truncate(count);
        }
        let points = subset(points, count, rng)?;
        Some(stretched(points, size, is_flat.then(|| rng.below(2))))
    }

    /// A round convex polygon that fills the box, anticlockwise. It has at least `count` corners,
    /// or else as many as fit.
    pub fn roundest(count: usize, size: Point) -> Vec<Point> {
        stretched(smallest(count, size), size, None)
    }

    /// Enlarges a polygon by whole factors to fill the box, except along the axis `flat`.
    fn stretched(mut points: Vec<Point>, size: Point, flat: Option<usize>) -> Vec<Point> {
        let extent = to_origin(&mut points);
        for axis in [0, 1].into_iter().filter(|&axis| Some(axis) != flat) {
            let factor = size[axis] / extent[axis].max(1);
            points.iter_mut().for_each(|point| point[axis] *= factor);
        }
        points
    }

    /// A convex polygon of `count` points, some of which may lie on its sides. It subdivides the
    /// sides of a polygon with fewer corners, or of a rectangle if no such polygon fits.
    fn with_flat_sides(count: usize, size: Point, rng: &mut Rng) -> Option<Vec<Point>> {
        let corner_count = rng.log_uniform(Interval::new(3, count as i128)) as usize;
        let pieces = count.div_ceil(corner_count) as i64;
        let (outline, pieces) = match polygon(corner_count, size.map(|side| side / pieces), rng) {
            Some(outline) => {
                let enlarged = outline.iter().map(|it| it.map(|at| at * pieces));
                (enlarged.collect(), [pieces; 2])
            }
            None => {
                let [w, h] = size.map(|side| side.min(count as i64));
                (vec![[0, 0], [w, 0], [w, h], [0, h]], [w, h])
            }
        };
        // Tag each point with its side and its step along that side, so that sorting orders them.
        let (mut all, mut between) = (Vec::new(), Vec::new());
        for (at, [_, a, b]) in corners(&outline).enumerate() {
            let (edge, pieces) = (minus(b, a), pieces[at % 2]);
            let point = |step| [0, 1].map(|axis| a[axis] + edge[axis] / pieces * step);
            all.push(((at, 0), a));
            between.extend((1..pieces).map(|step| ((at, step), point(step))));
        }
        rng.shuffle(&mut between);
        all.extend(between.get(..count.checked_sub(outline.len())?)?);
        all.sort_unstable();
        (size[0] > 0 && size[1] > 0).then(|| all.into_iter().map(|it| it.1).collect())
    }

    /// Valtr's method: random steps that add up to zero on each axis, in the order of their angles.
    /// Parallel steps merge, so there may be fewer than `count` corners.
    fn irregular(count: usize, size: Point, rng: &mut Rng) -> Vec<Point> {
        let [xs, mut ys] = size.map(|side| {
            let mut cuts = Vec::from_iter((2..count).map(|_| rng.between(0, side.into()) as i64));
            cuts.sort_unstable();
            let (mut steps, mut ends) = (Vec::with_capacity(count), [0, 0]);
            for cut in cuts {
                let chain = rng.below(2);
                steps.push((cut - std::mem::replace(&mut ends[chain], cut)) * [1, -1][chain]);
            }
            steps.extend([side - ends[0], ends[1] - side]);
            steps
        });
        rng.shuffle(&mut ys);
        from_edges(xs.into_iter().zip(ys).map(|(x, y)| [x, y]).collect())
    }

    /// The polygon whose sides are the shortest vectors of different directions. It has `count`
    /// corners, rounded up to an even number, or as many as fit in the box.
    fn smallest(count: usize, size: Point) -> Vec<Point> {
        // The Stern-Brocot tree gives each direction once, as the sum of two before it. The heap
        // yields first the vector that takes the least share of the box's width and height.
        let entry = |a: Point, b: Point| {
            let share = |axis: usize| i128::from(a[axis] + b[axis]) * i128::from(size[1 - axis]);
            Reverse((share(0) + share(1), a, b))
        };
        let mut waiting = BinaryHeap::from([entry([1, 0], [0, 1])]);
        let slanted = std::iter::from_fn(|| {
            let Reverse((_, a, b)) = waiting.pop()?;
            let [x, y] = [a[0] + b[0], a[1] + b[1]];
            waiting.extend([entry(a, [x, y]), entry([x, y], b)]);
            Some([[x, y], [-x, y]])
        });
        let mut left = size;
        let mut edges = Vec::new();
        for edge in [[1, 0], [0, 1]].into_iter().chain(slanted.flatten()) {
            left = minus(left, edge.map(i64::abs));
            if edges.len() >= count || left[0] < 0 || left[1] < 0 {
                break;
            }
            edges.extend([edge, minus([0, 0], edge)]);
        }
        from_edges(edges)
    }

    /// The polygon that has these sides, which add up to zero.
    fn from_edges(mut edges: Vec<Point>) -> Vec<Point> {
        edges.retain(|&edge| edge != [0, 0]);
        let by_angle =
            |a: &Point, b: &Point| (*a < [0, 0]).cmp(&(*b < [0, 0])).then_with(|| side(*b, *a));
        edges.sort_unstable_by(by_angle);
        let (mut points, mut at) = (Vec::new(), [0, 0]);
        for parallel in edges.chunk_by(|a, b| by_angle(a, b).is_eq()) {
            at = (parallel.iter()).fold(at, |at, edge| [at[0] + edge[0], at[1] + edge[1]]);
            points.push(at);
        }
        to_origin(&mut points);
        points
    }

    /// Moves the points so that they touch both axes, and returns their extent.
    fn to_origin(points: &mut [Point]) -> Point {
        [0, 1].map(|axis| {
            let low = points.iter().map(|it| it[axis]).min().unwrap_or(0);
            points.iter_mut().for_each(|it| it[axis] -= low);
            points.iter().map(|it| it[axis]).max().unwrap_or(0)
        })
    }

    /// The corners of the convex hull, anticlockwise.
    fn hull(mut points: Vec<Point>) -> Vec<Point> {
        points.sort_unstable();
        let mut all = Vec::new();
        for _ in 0..2 {
            let mut chain: Vec<Point> = Vec::new();
            for &point in &points {
                while matches!(chain[..], [.., a, b] if turn(a, b, point).is_le()) {
                    chain.pop();
                }
                chain.push(point);
            }
            chain.pop();
            all.append(&mut chain);
            points.reverse();
        }
        all
    }

    /// Adds up to `most` corners, each just outside the middle of a side. `None` if none fits.
    fn with_bumps(points: &[Point], most: usize) -> Option<Vec<Point>> {
        let mut all: Vec<Point> = Vec::new();
        for (at, [before, a, b]) in corners(points).enumerate() {
            let before = all.last().copied().unwrap_or(before);
            all.push(a);
            let after = match all.get(1) {
                Some(&second) if at + 1 == points.len() => second,
                _ => points[(at + 2) % points.len()],
            };
            let [x, y] = [a[0].midpoint(b[0]), a[1].midpoint(b[1])];
            let near = [[x, y], [x + 1, y], [x - 1, y], [x, y + 1], [x, y - 1]];
            let fits = |&new: &Point| {
                let turns = [turn(before, a, new), turn(a, new, b), turn(new, b, after)];
                turns == [Ordering::Greater; 3]
            };
            if all.len() <= at + most {
                all.extend(near.into_iter().find(fits));
            }
        }
        (all.len() > points.len()).then_some(all)
    }
}
