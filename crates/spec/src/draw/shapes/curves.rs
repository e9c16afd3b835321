//! Builds points with integer coordinates on a curve, in a *box* that reaches from the origin to
//! the point `size`. Each curve has several forms, which take turns as `variant` counts up.

use std::collections::HashSet;

use crate::rng::{Rng, cycled};
use crate::structures::convex::generate::roundest;
use crate::structures::points::generate::{cells, scattered};
use crate::structures::points::{Point, turn};

#[derive(Clone, Copy)]
pub enum Curve {
    Circle,
    Parabola,
    Line,
}

impl Curve {
    /// `count` points, which is at least 2. They may repeat where the box is small.
    pub fn points(self, count: usize, size: Point, variant: u64, rng: &mut Rng) -> Vec<Point> {
        let points = match self {
            Curve::Circle if variant.is_multiple_of(2) => largest_hull(count, size, rng),
            Curve::Circle => near_circle(count, size, rng),
            Curve::Parabola => parabola(count, size, variant),
            Curve::Line => line(count, size, variant, rng),
        };
        points.into_iter().cycle().take(count).collect()
    }
}

/// The corners of a round convex polygon. If the box has no room for so many corners, the other
/// points lie inside it, for as long as there is room there.
fn largest_hull(count: usize, size: Point, rng: &mut Rng) -> Vec<Point> {
    let corners = roundest(count, size);
    if corners.len() >= count {
        return corners;
    }
    // The polygon covers most of the box, so twice as many places as are needed will do.
    let places = cells(size).min(2 * count as i128) as usize;
    let mut others = scattered(places, size, rng).unwrap_or_default();
    let taken = HashSet::<_>::from_iter(&corners);
    others.retain(|point| !taken.contains(point));
    let (inside, outside) = others.iter().partition(|&&it| is_inside(&corners, it));
    [corners, inside, outside].concat()
}

/// Whether `point` is within a convex polygon that is listed anticlockwise.
fn is_inside(corners: &[Point], point: Point) -> bool {
    let [first, others @ ..] = corners else {
        return false;
    };
    let at = others.partition_point(|&corner| turn(*first, corner, point).is_ge());
    0 < at && at < others.len() && turn(others[at - 1], others[at], point).is_ge()
}

/// Points that are less than one unit from the largest true circle.
fn near_circle(count: usize, size: Point, rng: &mut Rng) -> Vec<Point> {
    let radius = i128::from(size[0].min(size[1]) / 2);
    let eighth = (radius * radius / 2).isqrt();
    let point = |_| {
        let across = rng.between(-eighth, eighth);
        let along = (radius * radius - across * across).isqrt() * rng.pick(&[-1, 1]);
        let [x, y] = rng.pick(&[[across, along], [along, across]]);
        [size[0] / 2 + x as i64, size[1] / 2 + y as i64]
    };
    (0..count).map(point).collect()
}

/// A parabola that opens upwards, or in odd variants downwards. It is exact if the box is large
/// enough, and else rounded.
fn parabola(count: usize, size: Point, variant: u64) -> Vec<Point> {
    let last = count as i128 - 1;
    // Triangular numbers are the lowest heights at which each point is a corner.
    let height = |step: i128| (step - last / 2) * (step - last / 2 - 1) / 2;
    let top = height(0).max(height(last)).max(1);
    let stretched = |value: i128, most: i128, side: i64| match i128::from(side) / most {
        0 => (value * i128::from(side) / most) as i64,
        factor => (value * factor) as i64,
    };
    let point = |step| {
        let y = stretched(height(step), top, size[1]);
        let y = cycled(&[y, size[1] - y], variant);
        [stretched(step, last, size[0]), y]
    };
    (0..=last).map(point).collect()
}

/// Evenly spaced points on a line that rises, is level, is upright or falls.
fn line(count: usize, size: Point, variant: u64, rng: &mut Rng) -> Vec<Point> {
    let direction = cycled(&[[1, 1], [1, 0], [0, 1], [1, -1]], variant);
    let sides = [0, 1].into_iter().filter(|&axis| direction[axis] != 0);
    let last = sides.fold(count as i64 - 1, |last, axis| last.min(size[axis]));
    let start = [0, 1].map(|axis| match direction[axis] {
        1 => 0,
        0 => rng.between(0, size[axis].into()) as i64,
        _ => size[axis],
    });
    let stride = [0, 1].map(|axis| direction[axis] * (size[axis] / last.max(1)));
    let point = |step| [0, 1].map(|axis| start[axis] + step * stride[axis]);
    (0..=last).map(point).collect()
}
