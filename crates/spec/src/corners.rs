//! The *corners* of a description: inputs in which several names are at an end of their range at
//! once, such as the greatest `n` with the least `k`. Wrong solutions often need such a pair.

use crate::draw::Recipe;
use crate::draw::goal::{SizeGoal, Sizes};
use crate::draw::schedule::LARGE_ROOM;
use crate::draw::strategies::Strategy;
use crate::language::expr::{Cmp, Expr};
use crate::language::model::{Origin, RowRule, VarId};
use crate::rng::Rng;
use crate::solve::interval::Interval;
use crate::spec::Spec;

/// How many names one corner fixes, and how many of a description's names have corners.
const MOST_FIXED: usize = 3;
const MOST_NAMES: usize = 8;
/// How far above its least a value still counts as low.
const LOW: i128 = 3;

/// Where all values of a name lie in its range. For a string, the value is its length.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum End {
    Least,
    Greatest,
    Low,
    High,
}

impl End {
    /// The narrowest come first.
    const ALL: [End; 4] = [End::Least, End::Greatest, End::Low, End::High];

    /// The least and the greatest value of this part of `range`.
    fn of(self, range: Interval) -> (i128, i128) {
        let Interval { lo, hi } = range;
        match self {
            End::Least => (lo, lo),
            End::Low => (lo + 1, (lo + LOW).min(hi)),
            End::High => (hi - (hi - lo) / 4, hi),
            End::Greatest => (hi, hi),
        }
    }
}

/// Up to three names, each at an end of its range.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Corner([(u8, End); MOST_FIXED]);

impl Spec {
    /// The names that have two ends, with their ranges.
    fn ranges(&self) -> Vec<(VarId, Interval)> {
        let model = self.model();
        let ranges = (0..model.vars.len()).map(|var| (var, self.system.initial[var]));
        let has_ends = |(var, range): &(VarId, Interval)| {
            range.is_bounded() && range.lo < range.hi && model.case_of(*var).is_none()
        };
        ranges.filter(has_ends).take(MOST_NAMES).collect()
    }

    /// The corners that a valid input lies in.
    pub fn corners(&self, bytes: &[u8]) -> Vec<Corner> {
        let Ok(input) = self.read(bytes) else {
            return Vec::new();
        };
        let mut ends = Vec::new();
        for (index, (var, range)) in (0..).zip(self.ranges()) {
            let values = || input.columns[var].numbers();
            if let (Some(least), Some(greatest)) = (values().min(), values().max()) {
                let holds = |end: &End| end.of(range).0 <= least && greatest <= end.of(range).1;
                ends.extend(End::ALL.into_iter().find(holds).map(|end| (index, end)));
            }
        }
        // A corner of fewer names repeats its last one.
        let mut corners = Vec::new();
        for (at, &first) in ends.iter().enumerate() {
            corners.push(Corner([first; MOST_FIXED]));
            for (next, &second) in ends.iter().enumerate().skip(at + 1) {
                corners.extend(ends[next..].iter().map(|&it| Corner([first, second, it])));
            }
        }
        corners
    }

    /// An input in a random corner, if that has one. Unless `is_large`, its counts are small.
    pub fn draw_corner(&self, seed: u64, is_large: bool) -> Option<Vec<u8>> {
        let mut rng = Rng::new(seed, "corner", 0);
        let mut model = self.model().clone();
        for (var, range) in rng.shuffled(self.ranges()).into_iter().take(MOST_FIXED) {
            let end = match self.system.sizes[var] && !is_large {
                true => rng.pick(&[End::Least, End::Low]),
                false => rng.pick(&End::ALL),
            };
            let (least, greatest) = end.of(range);
            for (cmp, limit) in [(Cmp::Ge, least), (Cmp::Le, greatest)] {
                let test = Expr::compare(Expr::Var(var), cmp, Expr::Const(limit));
                model.rules.push(RowRule {
                    scope: model.scope_of(&test),
                    test,
                    span: 0..0,
                    origin: Origin::Implied,
                });
            }
        }
        let goal = match is_large {
            true => SizeGoal::uncapped(Sizes::Full, LARGE_ROOM),
            false => SizeGoal::capped(Sizes::Random, 5),
        };
        let recipe = Recipe::new(Strategy::Uniform, 0, goal);
        let input = self.with_model(model)?.draw_input(&recipe, &mut rng)?;
        Some(self.print(&input))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Spacing;

    #[test]
    fn a_long_street_with_one_house_at_its_far_end_is_a_corner() {
        let text = "n k\nh[k]\nwhere\n 1 <= k <= n <= 10^5; 1 <= h <= n";
        let spec = Spec::parse(text).unwrap();
        assert_eq!(spec.corners(b"5000 5\n7 70 700 7 7\n"), []);
        let wanted = spec.corners(b"100000 1\n99000\n");
        assert_eq!(wanted.len(), 7);
        let drawn = Vec::from_iter((0..400).filter_map(|seed| spec.draw_corner(seed, false)));
        for input in &drawn {
            spec.validate(input, Spacing::Strict).unwrap();
        }
        assert!(drawn.iter().any(|it| spec.corners(it) == wanted));
    }
}
