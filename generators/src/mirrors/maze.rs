//! The longest courses: a ray that follows the wall of a perfect maze.
//!
//! The maze is a grid of square rooms, turned by 45°, with a mirror in the middle of every wall.
//! A mirror that lies along its wall keeps the ray in the room; one set across it is a door. When
//! the doors form a spanning tree, a single circuit runs through all four corners of every room and
//! meets each inner mirror on both sides. 9 × 10 rooms take 199 mirrors and give 360 bounces.

use rand::RngExt;
use rand::seq::SliceRandom;

use super::Mirror;
use super::circuit::Circuit;
use crate::Rng;

type Room = (i32, i32);

/// The most rooms along the shorter side that the limit on mirrors allows.
pub const MAX_SIDE: usize = 9;

impl Circuit {
    /// A maze of `side × (side + 1)` rooms.
    pub fn maze(side: usize, rng: &mut Rng) -> Self {
        let (width, height) = (side as i32, side as i32 + 1);
        let number = |(u, v): Room| {
            ((0..width).contains(&u) && (0..height).contains(&v)).then(|| (u * height + v) as usize)
        };
        let mut walls: Vec<(Room, Room)> = (0..=width)
            .flat_map(|u| (0..=height).map(move |v| (u, v)))
            .flat_map(|(u, v)| [((u - 1, v), (u, v)), ((u, v - 1), (u, v))])
            .filter(|&(a, b)| number(a).or(number(b)).is_some())
            .collect();
        walls.shuffle(rng);

        // The origin sits on the top side of this room's square of mirrors.
        let home = centre((rng.random_range(0..width), rng.random_range(0..height)));
        let origin = (home.0, home.1 + 2);
        let mut regions: Vec<usize> = (0..side * (side + 1)).collect();
        let mirrors = walls.into_iter().map(|(a, b)| {
            let rooms = number(a).zip(number(b));
            let is_door = rooms.is_some_and(|(a, b)| join(&mut regions, a, b));
            let wall_rises = a.0 == b.0;
            let (a, b) = (centre(a), centre(b));
            Mirror {
                at: ((a.0 + b.0) / 2 - origin.0, (a.1 + b.1) / 2 - origin.1),
                rising: wall_rises != is_door,
            }
        });
        Self(mirrors.collect())
    }
}

fn centre((u, v): Room) -> (i32, i32) {
    (4 * (u - v), 4 * (u + v))
}

/// Merges the regions of two rooms, and tells whether they were apart.
fn join(regions: &mut [usize], a: usize, b: usize) -> bool {
    let (kept, absorbed) = (regions[a], regions[b]);
    for region in regions.iter_mut().filter(|region| **region == absorbed) {
        *region = kept;
    }
    kept != absorbed
}
