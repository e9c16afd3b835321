//! Crowded layouts, drawn until one shows a situation that solutions tend to get wrong.

use super::ray::{Fate, Heading, Leg, Ray};
use super::{Layout, ORIGIN};
use crate::Rng;

const ATTEMPTS: usize = 1_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trap {
    /// The ray, as given, heads for the target but a mirror is in the way.
    Hidden,
    /// The same happens only after a flip that comes before the answer.
    HiddenAfterFlip,
    /// The answer's ray crosses the origin.
    ThroughOrigin,
    /// The answer's ray meets the target with a mirror further on.
    BeforeMirror,
    /// The answer's ray meets its first mirror on both sides.
    BothSides,
    /// The ray, as given, does so and arrives.
    BothSidesAsGiven,
    /// Several flips work, and the lowest is neither the first nor the last that the ray meets.
    SeveralFlips,
    /// Only the last mirror works.
    LastMirror,
}

impl Trap {
    pub const NAMED: [(&str, Self); 8] = [
        ("hidden", Self::Hidden),
        ("hidden-after-flip", Self::HiddenAfterFlip),
        ("through-origin", Self::ThroughOrigin),
        ("before-mirror", Self::BeforeMirror),
        ("both-sides", Self::BothSides),
        ("both-sides-as-given", Self::BothSidesAsGiven),
        ("several-flips", Self::SeveralFlips),
        ("last-mirror", Self::LastMirror),
    ];

    /// A layout of `count` mirrors that sets this trap, on a leg with the given heading if there is
    /// one. Too few mirrors cannot set every trap.
    pub fn set(self, count: usize, heading: Option<Heading>, rng: &mut Rng) -> Option<Layout> {
        std::iter::repeat_with(|| Layout::crowded(count, rng))
            .take(ATTEMPTS)
            .find(|layout| self.is_set(layout, heading))
    }

    fn is_set(self, layout: &Layout, heading: Option<Heading>) -> bool {
        let given = layout.ray();
        if given.fate == Fate::Arrives {
            return self == Self::BothSidesAsGiven && meets_first_mirror_twice(&given);
        }
        let cures = layout.cures();
        let Some(&answer) = cures.iter().min() else {
            return false;
        };
        let cured = layout.ray_after_flip(answer);
        let has_leg = |ray: &Ray, test: &dyn Fn(&Leg) -> bool| {
            let headed = |leg: &Leg| heading.is_none_or(|heading| leg.heading == heading);
            ray.legs.iter().any(|leg| headed(leg) && test(leg))
        };
        let faces_target =
            |ray: &Ray| has_leg(ray, &|leg| leg.distance_to(layout.target).is_some());
        match self {
            Self::Hidden => faces_target(&given),
            Self::HiddenAfterFlip => {
                let mut earlier = given.bounces().filter(|&index| index < answer);
                !faces_target(&given) && earlier.any(|i| faces_target(&layout.ray_after_flip(i)))
            }
            Self::ThroughOrigin => has_leg(&cured, &|leg| leg.passes(ORIGIN)),
            Self::BeforeMirror => has_leg(&cured, &|leg| {
                leg.passes(layout.target) && leg.mirror.is_some()
            }),
            Self::BothSides => meets_first_mirror_twice(&cured),
            Self::BothSidesAsGiven => false,
            Self::SeveralFlips => cures[0] != answer && cures[cures.len() - 1] != answer,
            Self::LastMirror => answer + 1 == layout.mirrors.len(),
        }
    }
}

fn meets_first_mirror_twice(ray: &Ray) -> bool {
    let mut bounces = ray.bounces();
    let first = bounces.next();
    bounces.any(|index| Some(index) == first)
}
