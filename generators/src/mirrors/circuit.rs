//! Closed courses through the origin, and the questions that can be asked about one.

use rand::RngExt;
use rand::seq::SliceRandom;

use super::ray::Fate;
use super::{Layout, Mirror, Point};
use crate::Rng;

/// Mirrors that send the ray round for ever. All their coordinates are even, which leaves room for
/// a target between any two.
pub struct Circuit(pub(super) Vec<Mirror>);

/// Where the target goes, and what is done to the circuit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Twist {
    /// The ray loops and no flip helps: -1.
    Sealed,
    /// The ray loops, and a flip lets it out to the target.
    Exit,
    /// The target lies just behind the origin, so the ray needs its whole course: 0.
    Lap,
    /// The same, but mirror 1 must first be flipped back into place: 1.
    MendFirst,
    /// The same with the last mirror: n.
    MendLast,
    /// The ray escapes, loops once mirror 1 is flipped, and no flip helps: -1.
    FlipSeals,
    /// The ray escapes, loops once mirror 1 is flipped, and a later flip helps.
    FlipSealsThenExit,
}

impl Twist {
    pub const NAMED: [(&str, Self); 7] = [
        ("sealed", Self::Sealed),
        ("exit", Self::Exit),
        ("lap", Self::Lap),
        ("mend-first", Self::MendFirst),
        ("mend-last", Self::MendLast),
        ("flip-seals", Self::FlipSeals),
        ("flip-seals-then-exit", Self::FlipSealsThenExit),
    ];
}

/// On no row or column of a mirror.
const UNREACHABLE: Point = (1, 1);
const BEHIND_ORIGIN: Point = (-1, 0);

impl Circuit {
    /// A polygon with `2 * pairs` corners, at least four. Each row and column holds just two, so
    /// the sides may cross but never meet another corner.
    pub fn polygon(pairs: usize, rng: &mut Rng) -> Self {
        let reach = pairs as i32;
        let mut shuffled = || {
            let mut values: Vec<i32> = (-reach..=reach).filter(|&v| v != 0).collect();
            values.shuffle(rng);
            values.truncate(pairs);
            values
        };
        let mut ys = shuffled();
        ys[0] = 0;
        // The side along y = 0 must cross the origin rightwards.
        let xs = loop {
            let xs = shuffled();
            if xs[pairs - 1] < 0 && 0 < xs[0] {
                break xs;
            }
        };
        let corner = |i: usize| (2 * xs[i / 2 % pairs], 2 * ys[i.div_ceil(2) % pairs]);
        let mirrors = (2 * pairs..4 * pairs).map(|i| {
            let (before, after) = (corner(i - 1), corner(i + 1));
            Mirror {
                at: corner(i),
                // `/` joins two sides that together run along its own diagonal.
                rising: (after.0 > before.0) == (after.1 > before.1),
            }
        });
        Self(mirrors.collect())
    }

    pub fn layout(self, twist: Twist, rng: &mut Rng) -> Layout {
        let mut layout = Layout {
            mirrors: self.0,
            target: UNREACHABLE,
        };
        layout.mirrors.shuffle(rng);
        let exits = exits(&layout);
        let (first_exit, last_exit) = (exits[0].0, exits[exits.len() - 1].0);
        let early_exit = exits[rng.random_range(0..exits.len() - 1)].1;
        let last = layout.mirrors.len() - 1;
        let (target, breakage) = match twist {
            Twist::Sealed => (UNREACHABLE, None),
            Twist::Exit => (early_exit, None),
            Twist::Lap => (BEHIND_ORIGIN, None),
            Twist::MendFirst => (BEHIND_ORIGIN, Some((first_exit, 0))),
            Twist::MendLast => (BEHIND_ORIGIN, Some((first_exit, last))),
            Twist::FlipSeals => (UNREACHABLE, Some((last_exit, 0))),
            Twist::FlipSealsThenExit => (early_exit, Some((last_exit, 0))),
        };
        layout.target = target;
        if let Some((broken, place)) = breakage {
            layout.flip(broken);
            layout.mirrors.swap(broken, place);
        }
        layout
    }
}

/// The mirrors whose flip lets the ray out, in the order it meets them, each with a point that the
/// escaping ray passes.
fn exits(layout: &Layout) -> Vec<(usize, Point)> {
    let exit = |index| {
        let ray = layout.ray_after_flip(index);
        let leg = ray.legs.last().filter(|_| ray.fate == Fate::Escapes)?;
        let beyond = (leg.from.0 + leg.heading.0, leg.from.1 + leg.heading.1);
        Some((index, beyond))
    };
    layout.ray().bounces().filter_map(exit).collect()
}
