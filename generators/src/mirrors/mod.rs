//! Mirrors layouts, and the families of them that break wrong solutions.

pub mod circuit;
pub mod maze;
pub mod ray;
pub mod trap;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use rand::RngExt;

use crate::Rng;

pub const MAX_MIRRORS: usize = 200;
pub const MAX_COORDINATE: i32 = 1_000_000;
pub const ORIGIN: Point = (0, 0);

pub type Point = (i32, i32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mirror {
    pub at: Point,
    /// `/` rather than `\`.
    pub rising: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layout {
    pub mirrors: Vec<Mirror>,
    pub target: Point,
}

impl Layout {
    /// `count` mirrors and a target on so few points that rays bounce often.
    pub fn crowded(count: usize, rng: &mut Rng) -> Self {
        let radius = (count / 2).isqrt() as i32 + 1;
        let mut taken = BTreeSet::from([ORIGIN]);
        let mut free_point = |rng: &mut Rng| loop {
            let mut coordinate = || rng.random_range(-radius..=radius);
            let point = (coordinate(), coordinate());
            if taken.insert(point) {
                return point;
            }
        };
        let target = free_point(rng);
        let mirrors = (0..count).map(|_| Mirror {
            at: free_point(rng),
            rising: rng.random(),
        });
        Self {
            mirrors: mirrors.collect(),
            target,
        }
    }

    pub fn flip(&mut self, index: usize) {
        self.mirrors[index].rising ^= true;
    }

    /// Spreads the layout to the edges of the plane. The order of coordinates stays, and with it
    /// every ray's course.
    pub fn stretch(&mut self, rng: &mut Rng) {
        let xs = spread(self.points().map(|point| point.0).collect(), rng);
        let ys = spread(self.points().map(|point| point.1).collect(), rng);
        let mirrors = self.mirrors.iter_mut().map(|mirror| &mut mirror.at);
        for point in mirrors.chain([&mut self.target]) {
            *point = (xs[&point.0], ys[&point.1]);
        }
    }

    /// Fills the layout up to `count` with mirrors that share no row or column, so that no ray
    /// meets them. The last mirror stays last.
    pub fn pad(&mut self, count: usize, rng: &mut Rng) {
        while self.mirrors.len() < count {
            let mut coordinate = || rng.random_range(-MAX_COORDINATE..=MAX_COORDINATE);
            let at = (coordinate(), coordinate());
            if self.points().all(|(x, y)| x != at.0 && y != at.1) {
                let place = rng.random_range(0..self.mirrors.len());
                let rising = rng.random();
                self.mirrors.insert(place, Mirror { at, rising });
            }
        }
    }

    /// The mirrors' places, the target and the origin.
    pub fn points(&self) -> impl Iterator<Item = Point> {
        let mirrors = self.mirrors.iter().map(|mirror| mirror.at);
        mirrors.chain([self.target, ORIGIN])
    }
}

/// An increasing map of `values` that keeps 0 and sends the outermost to the limits.
fn spread(values: BTreeSet<i32>, rng: &mut Rng) -> BTreeMap<i32, i32> {
    let mut map = BTreeMap::from([(0, 0)]);
    let positive: Vec<_> = values.range(1..).collect();
    let negative: Vec<_> = values.range(..0).rev().collect();
    for outwards in [positive, negative] {
        let mut distances = BTreeSet::from([MAX_COORDINATE]);
        while distances.len() < outwards.len() {
            distances.insert(rng.random_range(1..MAX_COORDINATE));
        }
        for (&value, distance) in outwards.into_iter().zip(distances) {
            map.insert(value, distance * value.signum());
        }
    }
    map
}

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (a, b) = self.target;
        writeln!(f, "{} {a} {b}", self.mirrors.len())?;
        for &Mirror { at: (x, y), rising } in &self.mirrors {
            writeln!(f, "{x} {y} {}", if rising { '/' } else { '\\' })?;
        }
        Ok(())
    }
}
