//! The constraint `polygon (x, y)`: the points, in order, are the vertices of a simple polygon.
//!
//! The first part parses and checks it. `generate` draws such polygons, and repairs edited ones.

use std::cmp::Ordering;
use std::collections::BTreeSet;
use std::ops::Bound::{Excluded, Unbounded};

use super::convex::Direction;
use super::points::{Defect, Point, Points, corners, goes_on, turn};
use crate::language::check::{Check, Validation, Violation};
use crate::language::model::{Model, ScopeId};
use crate::language::parser::Syntax;

pub const SYNTAX: Syntax = Syntax {
    keywords: &["polygon"],
    constraint: |parser, _, span| {
        let points = Points::parse(parser, span)?;
        let mut strict = parser.eat("strict");
        let direction = Direction::parse(parser).unwrap_or(Direction::Either);
        strict |= parser.eat("strict");
        parser.add_structure(Polygon {
            points,
            direction,
            strict,
        });
        Ok(true)
    },
    block: None,
};

/// A polygon whose sides meet only where one ends and the next starts.
#[derive(Debug)]
pub struct Polygon {
    points: Points,
    direction: Direction,
    /// Whether no point may lie on the line between its neighbours.
    strict: bool,
}

impl Polygon {
    /// What keeps `points` from being such a polygon, if anything, with a point to blame.
    fn defect(&self, points: &[Point]) -> Option<Defect> {
        if points.len() < 3 {
            return Some((0, "there are fewer than 3 points".to_owned()));
        }
        let is_flat =
            |[a, b, c]: [Point; 3]| turn(a, b, c).is_eq() && (self.strict || !goes_on(a, b, c));
        if let Some(at) = corners(points).position(is_flat) {
            let what = format!("point {} is in line with its neighbours", at + 1);
            return Some((at, what));
        }
        if let Some([a, b]) = crossing(points) {
            let what = format!("the sides from points {} and {} meet", a + 1, b + 1);
            return Some((b, what));
        }
        let is_reversed = self.direction.turn(points) != Direction::Either.turn(points);
        is_reversed.then(|| (0, "the points go the other way round".to_owned()))
    }
}

impl Check for Polygon {
    fn group(&self, _: &Model) -> ScopeId {
        self.points.group
    }

    fn check(&self, validation: &mut Validation, row: usize) -> Option<Violation> {
        self.points.check(validation, row, |it| self.defect(it))
    }
}

/// The side from point `index` to the next, with its lesser end first.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Segment {
    ends: [Point; 2],
    index: usize,
}

/// Orders from bottom to top two segments that the sweep line cuts and that have not crossed yet.
impl Ord for Segment {
    fn cmp(&self, other: &Self) -> Ordering {
        let ([a, b], [c, d]) = (self.ends, other.ends);
        let order = match a.cmp(&c) {
            Ordering::Less => turn(a, b, c).reverse(),
            Ordering::Equal => turn(a, b, d).reverse(),
            Ordering::Greater => turn(c, d, a),
        };
        // Only segments that touch can tie. They end up adjacent, so the sweep compares them.
        order.then(self.index.cmp(&other.index))
    }
}

impl PartialOrd for Segment {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Segment {
    fn meets(&self, other: &Segment) -> bool {
        let ([a, b], [c, d]) = (self.ends, other.ends);
        let apart = |first: Ordering, second: Ordering| first == second && first.is_ne();
        a <= d
            && c <= b
            && !apart(turn(a, b, c), turn(a, b, d))
            && !apart(turn(c, d, a), turn(c, d, b))
    }
}

/// Finds two sides that meet and are not neighbours, by Shamos and Hoey's sweep. Returns their
/// indices, the lower first.
fn crossing(points: &[Point]) -> Option<[usize; 2]> {
    let count = points.len();
    let mut order: Vec<usize> = (0..count).collect();
    order.sort_unstable_by_key(|&at| (points[at], at));
    if let Some(pair) = order.windows(2).find(|it| points[it[0]] == points[it[1]]) {
        return Some([pair[0], pair[1]]);
    }
    let meeting = |a: Option<&Segment>, b: Option<&Segment>| {
        let (a, b) = (a?, b?);
        let pair = [a.index.min(b.index), a.index.max(b.index)];
        (![1, count - 1].contains(&(pair[1] - pair[0])) && a.meets(b)).then_some(pair)
    };
    // The sides that the sweep line cuts.
    let mut cut = BTreeSet::new();
    for at in order {
        let mut sides = [(at + count - 1) % count, at].map(|index| {
            let (a, b) = (points[index], points[(index + 1) % count]);
            Segment {
                ends: [a.min(b), a.max(b)],
                index,
            }
        });
        // A side that ends here leaves before one that starts here enters.
        sides.sort_by_key(|side| side.ends[0]);
        for side in sides {
            let starts = side.ends[0] == points[at];
            let below = cut.range(..side).next_back();
            let above = cut.range((Excluded(side), Unbounded)).next();
            let found = if starts {
                meeting(below, Some(&side)).or_else(|| meeting(Some(&side), above))
            } else {
                meeting(below, above)
            };
            if found.is_some() {
                return found;
            }
            if starts {
                cut.insert(side);
            } else {
                cut.remove(&side);
            }
        }
    }
    None
}

#[clippy::msrv = "1.95"]
mod generate {
    use super::*;
    use crate::draw::context::Context;
    use crate::language::data::Input;
    use crate::rng::Rng;
    use crate::solve::Solver;
    use crate::solve::implied::Implied;
    use crate::solve::system::System;
    use crate::structures::convex::generate::polygon;
    use crate::structures::points::generate::{cells, scattered};
    use crate::structures::{Planned, Structure};

    /// Untangling takes a sweep for each crossing, so larger polygons are built in other ways.
    const MAX_UNTANGLED: usize = 60;
    /// How many shapes are tried, since collinear points spoil some. It is also how many crossings
    /// are undone in a large polygon.
    const ATTEMPTS: usize = 8;

    impl Polygon {
        /// The points in this polygon's direction, if they then have no defect.
        fn accepted(&self, mut points: Vec<Point>) -> Option<Vec<Point>> {
            if self.direction.turn(&points) != Direction::Either.turn(&points) {
                points.reverse();
            }
            self.defect(&points).is_none().then_some(points)
        }
    }

    impl Structure for Polygon {
        fn imply(&self, model: &Model, implied: &mut Implied) {
            self.points.imply_polygon(model, implied);
        }

        fn most_rows(&self, solver: &mut Solver, _: i128) -> Option<(ScopeId, i128)> {
            let size = self.points.area(&solver.domains, i64::MAX).size;
            Some((self.points.scope, cells(size)))
        }

        fn plan_run(&self, cx: &mut Context, solver: &mut Solver, scope: ScopeId) -> Planned {
            if scope != self.points.scope {
                return Ok(None);
            }
            let count = cx.runs[scope].length;
            self.points.plan(cx, solver, count as i64, |size, rng| {
                let mut points = (0..ATTEMPTS).find_map(|_| {
                    self.accepted(match rng.below(7) {
                        0 => polygon(count, size, rng)?,
                        1 => skyline(count, size, rng)?,
                        2 | 3 => fan(scattered(count, size, rng)?),
                        4 | 5 if count <= MAX_UNTANGLED => untangled(scattered(count, size, rng)?),
                        _ => monotone(scattered(count, size, rng)?),
                    })
                })?;
                if self.direction == Direction::Either && rng.coin() {
                    points.reverse();
                }
                points.rotate_left(rng.below(count));
                Some(points)
            })
        }

        fn repair(&self, _: &System, input: &mut Input, _: &mut Rng) {
            self.points.repair(input, |points| {
                if points.len() < 3 || self.defect(&points).is_none() {
                    return None;
                }
                self.accepted(untangled(points.clone()))
                    .or_else(|| self.accepted(monotone(points)))
            });
        }
    }

    /// Undoes crossings by 2-opt: reversing the path between two sides that cross shortens the
    /// polygon. It gives up after a number of rounds, so some crossings may remain.
    fn untangled(mut points: Vec<Point>) -> Vec<Point> {
        let is_small = points.len() <= MAX_UNTANGLED;
        let rounds = if is_small { 4 * points.len() } else { ATTEMPTS };
        for _ in 0..rounds {
            let Some([a, b]) = crossing(&points) else {
                break;
            };
            points[a + 1..=b].reverse();
        }
        points
    }

    /// Orders the points into an x-monotone polygon. It goes from the least point to the greatest
    /// on one side of the line between them, and back on the other.
    fn monotone(mut points: Vec<Point>) -> Vec<Point> {
        points.sort_unstable();
        let (first, last) = (points[0], points[points.len() - 1]);
        let any_above = points.iter().any(|&it| turn(first, last, it).is_gt());
        let far_side = if any_above {
            Ordering::Greater
        } else {
            Ordering::Less
        };
        let is_far = |&point: &Point| turn(first, last, point) == far_side;
        let (back, mut there): (Vec<_>, Vec<_>) = points.into_iter().partition(is_far);
        there.extend(back.iter().rev());
        there
    }

    /// Orders the points by their angle around the least one, which gives long spikes.
    fn fan(mut points: Vec<Point>) -> Vec<Point> {
        points.sort_unstable();
        let centre = points[0];
        points[1..].sort_by(|&a, &b| turn(centre, b, a));
        // The last ray is followed back towards the centre.
        let last = points[points.len() - 1];
        let start = points
            .iter()
            .rposition(|&it| turn(centre, last, it).is_ne());
        points[start.map_or(1, |at| at + 1)..].reverse();
        points
    }

    /// A polygon like a histogram: columns of random heights, in a box of `size`.
    fn skyline(count: usize, size: Point, rng: &mut Rng) -> Option<Vec<Point>> {
        let columns = (count / 2 - 1) as i64;
        if count % 2 == 1 || size[0] < columns || size[1] < 2 {
            return None;
        }
        let (width, mut height) = (size[0] / columns, 0);
        let mut points = vec![[0, 0]];
        for column in 0..columns {
            // Each differs from the one before it.
            height = (height + rng.between(0, i128::from(size[1]) - 2) as i64) % size[1] + 1;
            points.extend([[column * width, height], [(column + 1) * width, height]]);
        }
        points.push([columns * width, 0]);
        Some(points)
    }
}
