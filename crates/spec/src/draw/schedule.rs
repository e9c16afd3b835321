//! Decides the strategy and the sizes of each random input of a `generate` rule or a search.
//!
//! A *strategy* says how values are chosen. A *family* is a strategy for one well-known kind of
//! input, such as a path, and a *variant* numbers its forms. The *sizes* are the counts and
//! lengths. Where they compete, a *split* picks, say, one huge test or many small ones.
//!
//! Inputs of full size are costly, so they go through the strategies in the order of their table.
//! Smaller ones mostly take a strategy of the [`MIX`], and now and then a family.

use std::fmt;
use std::str::FromStr;

use super::drawer::Recipe;
use super::goal::{SizeGoal, Sizes};
use super::strategies::{self, MIX, Strategy};
use crate::rng::{Rng, cycled};
use crate::roles::Role;
use crate::spec::Spec;

/// The most values in a case at `max`: enough for a grid of 5000 by 5000.
const MAX_ROOM: i128 = 26_000_000;
/// The most values in a case that is large, but need not be the largest.
pub const LARGE_ROOM: i128 = 12_000_000;
/// The most values in a search's input of each size, unless the description demands more.
const MEDIUM_ROOM: i128 = 8_000;
const FULL_ROOM: i128 = 5_000_000;
const PREVIEW_ROOM: i128 = 100_000;
/// A preview's largest count. Quadratic work on it takes 0.1 s, and linear work next to nothing.
const PREVIEW_COUNT: i128 = 16_000;
/// A search's first this many small inputs use no family, and grow by one item every six inputs.
const WARM_UP: u64 = 42;
/// Variants from this one on repeat earlier ones, with other random numbers.
const VARIANTS: usize = 12;
/// A case that repeats another is drawn this many times with only a new seed. Up to the second
/// number of times it keeps its size, and up to the third it stays small.
const REPEATS_ALIKE: u64 = 2;
const REPEATS_AT_SIZE: u64 = 8;
const REPEATS_SMALL: u64 = 24;

/// How large the counts and lengths of a rule's case are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Size {
    Min,
    Tiny,
    Small,
    Medium,
    Large,
    Max,
}

impl Size {
    pub const NAMES: &[&str] = &["min", "tiny", "small", "medium", "large", "max"];

    fn goal(self) -> SizeGoal {
        match self {
            Size::Min => SizeGoal::capped(Sizes::Least, 0),
            Size::Tiny => SizeGoal::capped(Sizes::Random, 3),
            Size::Small => SizeGoal::capped(Sizes::Random, 10),
            Size::Medium => SizeGoal::capped(Sizes::Random, 100),
            Size::Large => SizeGoal::uncapped(Sizes::UpperHalf, LARGE_ROOM),
            Size::Max => SizeGoal::uncapped(Sizes::Greatest, MAX_ROOM),
        }
    }
}

impl FromStr for Size {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        use Size::*;
        let position = strategies::position_of("size", Size::NAMES, name)?;
        Ok([Min, Tiny, Small, Medium, Large, Max][position])
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(Size::NAMES[*self as usize])
    }
}

/// How large an input a search wants.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SearchSize {
    /// Up to some dozens of values.
    Small,
    /// Up to some thousands.
    Medium,
    /// With at least one size at its bound.
    Full,
    /// Like the input of full size that has its index, but with counts of some thousands.
    Preview,
}

impl SearchSize {
    /// The largest inputs of this size.
    pub(super) fn goal(self) -> SizeGoal {
        match self {
            SearchSize::Small => quick_goal(Sizes::Full, 12),
            SearchSize::Medium => quick_goal(Sizes::Full, 2048),
            SearchSize::Full => SizeGoal::uncapped(Sizes::Full, FULL_ROOM),
            SearchSize::Preview => SizeGoal {
                room: PREVIEW_ROOM,
                ..SizeGoal::capped(Sizes::Full, PREVIEW_COUNT)
            },
        }
    }
}

/// The goal of a small or medium input of a search. Each size keeps to its `cap` lowest values.
fn quick_goal(sizes: Sizes, cap: i128) -> SizeGoal {
    let mut goal = SizeGoal::capped(sizes, cap);
    goal.room = goal.room.min(MEDIUM_ROOM);
    goal
}

/// One case of a `generate` rule.
#[derive(Clone, Copy, Debug, Default)]
pub struct Draw {
    pub seed: u64,
    /// The position in the rule, from 0. It decides `strategy` and `size` where they are `None`.
    pub index: u64,
    pub strategy: Option<Strategy>,
    pub size: Option<Size>,
}

pub(super) struct Schedule<'a> {
    spec: &'a Spec,
    /// The strategies that apply, the likeliest to expose a fault at full size first.
    strategies: Vec<Strategy>,
    /// Those of them that are families.
    pub families: Vec<Strategy>,
}

impl Schedule<'_> {
    pub fn of(spec: &Spec) -> Schedule<'_> {
        let strategies = strategies::applicable(&spec.system, &spec.roles);
        let families = strategies.iter().copied().filter(|it| it.is_family());
        Schedule {
            spec,
            families: families.collect(),
            strategies,
        }
    }

    /// The strategy and variant of full-size input `turn`. Each round takes the next variant.
    fn in_turn(&self, turn: u64) -> (Strategy, u64) {
        let round = turn / self.strategies.len() as u64;
        (cycled(&self.strategies, turn), round)
    }

    /// How to draw one case of a rule, and its size. A rule that names neither a size nor a
    /// strategy starts with the smallest input and the largest.
    pub fn case_of_rule(mut self, draw: &Draw) -> (Recipe<'static>, Size) {
        use Size::*;
        let names_nothing = draw.size.is_none() && draw.strategy.is_none();
        if names_nothing {
            let extremes = [(Strategy::Smallest, Min), (Strategy::Largest, Max)];
            if draw.index < 2 {
                let (strategy, size) = cycled(&extremes, draw.index);
                return (Recipe::new(strategy, 0, size.goal()), size);
            }
            self.strategies.retain(|&it| it != Strategy::Largest);
        }
        // With no size given, every other case is of full size. `turn` counts those of one kind.
        let (size, turn) = match draw.size {
            Some(size) => (size, draw.index),
            None => {
                let turn = draw.index / 2 - u64::from(names_nothing);
                let smaller = cycled(&[Small, Tiny, Medium, Small, Large], turn);
                (cycled(&[Max, smaller], draw.index), turn)
            }
        };
        let (strategy, variant) = match draw.strategy {
            Some(strategy) => (strategy, turn),
            None if size == Max => self.in_turn(turn),
            None if turn % 3 == 2 && !self.families.is_empty() => {
                (cycled(&self.families, turn / 3), turn)
            }
            None => (cycled(&MIX, turn - turn / 3), turn),
        };
        let mut goal = size.goal();
        let family_sets_sizes = draw.strategy.is_some_and(|it| it.method().sets_sizes);
        if draw.size.is_none() && draw.strategy == Some(Strategy::Uniform) {
            goal = SizeGoal::uncapped(Sizes::Random, LARGE_ROOM);
        } else if size == Max && (draw.size.is_none() || family_sets_sizes) {
            goal.sizes = Sizes::Full;
        }
        // A family shows best in one huge test, which is what the first split gives.
        let is_family_case = names_nothing && strategy.is_family();
        goal.split = if is_family_case { variant } else { turn };
        (Recipe::new(strategy, variant, goal), size)
    }

    /// The draw that follows `repeats` inputs which a suite has already. It moves ever further from
    /// `draw`, but keeps the strategy and the size that the rule names.
    pub fn another_draw(self, draw: &Draw, repeats: u64) -> Draw {
        use Size::*;
        let mut other = *draw;
        // The lower bits are for the case's own seed, and for the tries that a validator refuses.
        other.seed ^= repeats << 48;
        let is_anywhere = draw.strategy == Some(Strategy::Uniform) && draw.size.is_none();
        if repeats <= REPEATS_ALIKE || is_anywhere {
            return other;
        }
        other.index += repeats;
        let size = if repeats <= REPEATS_AT_SIZE {
            self.case_of_rule(draw).1
        } else if repeats <= REPEATS_SMALL {
            cycled(&[Small, Medium], repeats)
        } else {
            cycled(&[Small, Medium, Large, Medium, Max], repeats)
        };
        other.size = draw.size.or(Some(size));
        // Most strategies favour a few inputs. This one finds the last that are left.
        if repeats > REPEATS_AT_SIZE && !repeats.is_multiple_of(3) {
            other.strategy = draw.strategy.or(Some(Strategy::Uniform));
        }
        other
    }

    /// How to draw input `index` of a search. Tiny inputs run fastest and shrink best, so they come
    /// first and stay the most common.
    pub fn input_of_search(self, index: u64, size: SearchSize, rng: &mut Rng) -> Recipe<'static> {
        let (cap, with_family) = match (size, index) {
            (SearchSize::Full | SearchSize::Preview, _) => return self.full(index, size, rng),
            // Small numbers come first, since a brute force may be slow on large ones.
            (SearchSize::Small, 0..4) => {
                return Recipe::new(Strategy::Crowded, 0, quick_goal(Sizes::Random, 1));
            }
            (SearchSize::Small, 4..WARM_UP) => (1 + i128::from(index) / 6, false),
            (SearchSize::Small, _) if rng.one_in(3) => {
                (rng.pick(&[12, 12, 16, 24, 24, 48]), rng.one_in(4))
            }
            (SearchSize::Small, _) => (rng.between(2, 8), rng.one_in(4)),
            // These show that a brute force is slow, and cost far less than full size.
            (SearchSize::Medium, 0..4) => {
                let goal = quick_goal(Sizes::Full, 32 << (2 * index));
                return Recipe::new(Strategy::Uniform, 0, goal);
            }
            (SearchSize::Medium, _) => {
                let caps = [64, 64, 64, 128, 128, 256, 512, 1024, 2048];
                (rng.pick(&caps), rng.coin())
            }
        };
        // Values that are drawn independently are seldom close, so most strategies make no short
        // range and no points that share a line. The family that does gets extra turns.
        let mut close = [Strategy::ShortRanges, Strategy::Lattice].into_iter();
        let strategy = match close.find(|it| self.families.contains(it)) {
            Some(close) if rng.one_in(6) => close,
            _ if with_family && !self.families.is_empty() => rng.pick(&self.families),
            _ => rng.pick(&MIX),
        };
        let variant = rng.below(VARIANTS) as u64;
        Recipe::new(strategy, variant, quick_goal(Sizes::Lopsided, cap))
    }

    /// How to draw an input of full size, or its preview. Two of three have every size at its
    /// bound. If there are several sizes, the third holds one of them down, or takes another split.
    fn full(mut self, index: u64, size: SearchSize, rng: &mut Rng) -> Recipe<'static> {
        if self.spec.roles.all(Role::Token).next().is_some() {
            // Random words are seldom equal, so lookups would find nothing. Put `Repeats` first.
            self.strategies.sort_by_key(|&it| it != Strategy::Repeats);
        }
        let sizes = &self.spec.roles.sizes;
        let mut goal = size.goal();
        let turn = if sizes.len() < 2 {
            index
        } else if index % 3 != 2 {
            index - index / 3
        } else {
            // Each of three levels holds down every size in turn, and then takes one other split.
            let ways = sizes.len() as u64 + 1;
            let (level, way) = (index / 3 / ways % 3, index / 3 % ways);
            if let Some(&var) = sizes.get(way as usize) {
                let domain = self.spec.system.initial[var];
                let most = domain.hi.min(goal.top(domain.lo)).max(0);
                let few = domain.lo.saturating_add(rng.between(1, 10));
                goal.held = Some((var, cycled(&[most.isqrt(), few, most / 2], level)));
            } else {
                goal.split = level + 1;
            }
            index / 3 / (3 * ways)
        };
        let (strategy, variant) = self.in_turn(turn);
        Recipe::new(strategy, variant, goal)
    }
}
