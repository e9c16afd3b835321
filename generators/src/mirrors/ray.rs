//! A ray's whole course, which the generators inspect to tell what a layout tests.

use super::{Layout, ORIGIN, Point};

/// A step of length one.
pub type Heading = (i32, i32);

pub const RIGHT: Heading = (1, 0);
pub const UP: Heading = (0, 1);
pub const LEFT: Heading = (-1, 0);
pub const DOWN: Heading = (0, -1);

/// A straight part of the course.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Leg {
    pub from: Point,
    pub heading: Heading,
    /// The index of the mirror that ends it, unless it runs on for ever.
    pub mirror: Option<usize>,
    length: i32,
}

impl Leg {
    /// How far ahead `point` lies, if it is in line, whatever stands between.
    pub fn distance_to(&self, point: Point) -> Option<i32> {
        let (x, y) = (point.0 - self.from.0, point.1 - self.from.1);
        ((x.signum(), y.signum()) == self.heading).then_some((x + y).abs())
    }

    pub fn passes(&self, point: Point) -> bool {
        self.distance_to(point).is_some_and(|far| far < self.length)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    Arrives,
    Escapes,
    Loops,
}

#[derive(Clone, Debug)]
pub struct Ray {
    pub legs: Vec<Leg>,
    pub fate: Fate,
}

impl Ray {
    /// The mirrors that it bounces off, in order.
    pub fn bounces(&self) -> impl Iterator<Item = usize> {
        let finished = &self.legs[..self.legs.len() - 1];
        finished.iter().filter_map(|leg| leg.mirror)
    }
}

impl Layout {
    pub fn ray(&self) -> Ray {
        let mut legs = Vec::new();
        let mut leg = self.leg(ORIGIN, RIGHT);
        let fate = loop {
            legs.push(leg);
            if leg.passes(self.target) {
                break Fate::Arrives;
            }
            // Motion is reversible, so a loop must come back to the ray's very first state.
            if leg.heading == RIGHT && leg.passes(ORIGIN) {
                break Fate::Loops;
            }
            let Some(index) = leg.mirror else {
                break Fate::Escapes;
            };
            let mirror = self.mirrors[index];
            let (x, y) = leg.heading;
            leg = self.leg(mirror.at, if mirror.rising { (y, x) } else { (-y, -x) });
        };
        Ray { legs, fate }
    }

    pub fn ray_after_flip(&self, index: usize) -> Ray {
        let mut flipped = self.clone();
        flipped.flip(index);
        flipped.ray()
    }

    /// The mirrors on the ray's course whose flip makes it arrive, in the order it meets them.
    pub fn cures(&self) -> Vec<usize> {
        let mut cures = Vec::new();
        for index in self.ray().bounces() {
            if !cures.contains(&index) && self.ray_after_flip(index).fate == Fate::Arrives {
                cures.push(index);
            }
        }
        cures
    }

    fn leg(&self, from: Point, heading: Heading) -> Leg {
        let mut leg = Leg {
            from,
            heading,
            mirror: None,
            length: i32::MAX,
        };
        for (index, mirror) in self.mirrors.iter().enumerate() {
            if let Some(length) = leg.distance_to(mirror.at).filter(|&far| far < leg.length) {
                (leg.mirror, leg.length) = (Some(index), length);
            }
        }
        leg
    }
}
