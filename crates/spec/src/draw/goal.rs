//! How large a random input is meant to be. `sizes.rs` turns that into the input's *sizes*: its
//! counts, its strings' lengths, and names that bound other values.

use crate::language::model::VarId;

/// An input with capped sizes may hold this many values for each unit of the cap, and at least
/// `LEAST_ROOM`. That is enough for a few arrays, but not for a full matrix.
const VALUES_AN_ITEM: i128 = 24;
const LEAST_ROOM: i128 = 100;

/// Where the sizes lie in their ranges.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sizes {
    /// The least for which an input exists.
    Least,
    Random,
    /// Random, and in some inputs one size is far below the others or next to a power of two.
    Lopsided,
    UpperHalf,
    /// The greatest that suit the shape being drawn: a grid needs twice as many edges as nodes.
    Full,
    /// The greatest for which an input exists.
    Greatest,
}

impl Sizes {
    /// Whether a rule asked for `min` or `max`, so that no family may change the sizes.
    pub fn is_extreme(self) -> bool {
        matches!(self, Sizes::Least | Sizes::Greatest)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct SizeGoal {
    pub sizes: Sizes,
    /// Each size keeps to this many of its lowest values, unless the constraints force more.
    pub cap: Option<i128>,
    /// The most values that the input should hold.
    pub room: i128,
    /// Picks one of four ways to divide the room among sizes that compete, as in `n*m <= 10^6`.
    pub split: u64,
    /// A size that is held low while the others are full, and about what value it keeps.
    pub held: Option<(VarId, i128)>,
}

impl SizeGoal {
    pub fn uncapped(sizes: Sizes, room: i128) -> SizeGoal {
        SizeGoal {
            sizes,
            cap: None,
            room,
            split: 0,
            held: None,
        }
    }

    pub fn capped(sizes: Sizes, cap: i128) -> SizeGoal {
        SizeGoal {
            cap: Some(cap),
            ..SizeGoal::uncapped(sizes, (VALUES_AN_ITEM * cap).max(LEAST_ROOM))
        }
    }

    /// The highest value that the cap allows to a size whose least is `least`.
    pub fn top(&self, least: i128) -> i128 {
        let top = self.cap.map(|cap| (least.max(1) - 1).saturating_add(cap));
        top.unwrap_or(i128::MAX)
    }
}
