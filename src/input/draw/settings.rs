//! What kind of input to draw, and how that varies from one case to the next.

use std::fmt;
use std::str::FromStr;

use crate::input::rng::Rng;

/// Defines an enum that users choose from by name.
macro_rules! named {
    ($(#[$doc:meta])* $type:ident, $noun:literal, { $($(#[$about:meta])* $variant:ident = $name:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $type {
            $($(#[$about])* $variant,)*
        }

        impl $type {
            pub const NAMES: &[&str] = &[$($name),*];
        }

        impl FromStr for $type {
            type Err = String;

            fn from_str(name: &str) -> Result<Self, String> {
                match name {
                    $($name => Ok(Self::$variant),)*
                    _ => Err(format!("unknown {} `{name}`; choose from {}", $noun, Self::NAMES.join(", "))),
                }
            }
        }

        impl fmt::Display for $type {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str(Self::NAMES[*self as usize])
            }
        }
    };
}

named! {
    /// How values are chosen.
    Strategy, "strategy", {
        /// Each name follows a strategy of its own.
        Mixed = "mixed",
        Uniform = "uniform",
        /// From a narrow window around zero.
        Crowded = "crowded",
        /// From a few values that all names share.
        Pool = "pool",
        Bounds = "bounds",
        Largest = "largest",
        Smallest = "smallest",
        /// Of every order of magnitude, and next to powers of two and ten.
        Magnitudes = "magnitudes",
        Equal = "equal",
        Sorted = "sorted",
        Reversed = "reversed",
        Periodic = "periodic",
        Path = "path",
        Star = "star",
        Caterpillar = "caterpillar",
        Balanced = "balanced",
    }
}

named! {
    /// How large counts and lengths are.
    Size, "size", {
        Min = "min",
        Tiny = "tiny",
        Small = "small",
        Medium = "medium",
        Large = "large",
        Max = "max",
    }
}

/// Which planners and strategies are switched on. A released version keeps its bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum DrawVersion {
    #[default]
    V1 = 1,
}

impl DrawVersion {
    pub const LATEST: Self = Self::V1;
}

impl FromStr for DrawVersion {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.parse() {
            Ok(1) => Ok(Self::V1),
            _ => Err(format!(
                "there is no draw version {text}: the latest that this judge knows is {}",
                Self::LATEST as u32
            )),
        }
    }
}

/// One case of a `generate` rule.
#[derive(Clone, Copy, Debug, Default)]
pub struct Draw {
    pub version: DrawVersion,
    pub seed: u64,
    /// The position in the rule, from 0. It decides whichever of the next two is not given.
    pub index: u64,
    pub strategy: Option<Strategy>,
    pub size: Option<Size>,
}

/// Where a count lies in its range.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scale {
    /// Among this many of its lowest values.
    UpTo(i128),
    Anywhere,
    UpperHalf,
    Top,
}

/// How one input is drawn.
#[derive(Clone, Copy, Debug)]
pub struct DrawSettings {
    pub strategy: Strategy,
    pub scale: Scale,
    /// The most values that the input should hold.
    pub room: i128,
}

/// Strategies that differ most on large inputs, in the order in which they are tried there.
const AT_FULL_SIZE: [Strategy; 13] = {
    use Strategy::*;
    [
        Uniform,
        Largest,
        Path,
        Sorted,
        Equal,
        Reversed,
        Bounds,
        Star,
        Crowded,
        Smallest,
        Mixed,
        Periodic,
        Caterpillar,
    ]
};

impl DrawSettings {
    pub fn new(strategy: Strategy, scale: Scale) -> DrawSettings {
        let room = match scale {
            Scale::UpTo(cap) => cap.saturating_mul(24).max(100),
            _ => 12_000_000,
        };
        DrawSettings {
            strategy,
            scale,
            room,
        }
    }

    /// This must never change: see `draw-version`.
    pub fn of_rule(draw: &Draw) -> DrawSettings {
        use {Size::*, Strategy::*};
        // The lengths share no factor, so a long rule meets every pair.
        const SIZES: [Size; 9] = [Tiny, Small, Medium, Max, Small, Large, Max, Medium, Max];
        const STRATEGIES: [Strategy; 14] = [
            Crowded, Pool, Mixed, Uniform, Bounds, Crowded, Largest, Sorted, Equal, Mixed,
            Magnitudes, Periodic, Reversed, Smallest,
        ];
        let (sizes, strategies) = match draw.version {
            DrawVersion::V1 => (&SIZES, &STRATEGIES),
        };
        let strategy = draw.strategy.unwrap_or(cycled(strategies, draw.index));
        let scale = match draw.size.unwrap_or(cycled(sizes, draw.index)) {
            _ if draw.size.is_none() && draw.strategy == Some(Uniform) => Scale::Anywhere,
            Min => Scale::UpTo(0),
            Tiny => Scale::UpTo(3),
            Small => Scale::UpTo(10),
            Medium => Scale::UpTo(100),
            Large => Scale::UpperHalf,
            Max => Scale::Top,
        };
        DrawSettings::new(strategy, scale)
    }

    /// The settings for case `index` of a search. Small inputs run fastest and shrink best, so
    /// they come first and stay the most common.
    pub fn of_search(index: u64, rng: &mut Rng) -> DrawSettings {
        const WARM_UP: u64 = 48;
        const GROWTH_STEPS: u64 = 6;
        if let Some(turn) = index.checked_sub(WARM_UP).and_then(full_size_turn) {
            let strategy = cycled(&AT_FULL_SIZE, turn);
            return DrawSettings {
                room: 5_000_000,
                ..DrawSettings::new(strategy, Scale::Top)
            };
        }
        if let Some(step) = index
            .checked_sub(WARM_UP - GROWTH_STEPS)
            .filter(|&step| step < GROWTH_STEPS)
        {
            // These sizes show that a brute force is slow, and cost far less than full size.
            return DrawSettings::new(Strategy::Uniform, Scale::UpTo(32 << (2 * step)));
        }
        if index < 4 {
            // Small numbers come first, since a brute force may be slow on large ones.
            return DrawSettings::new(Strategy::Crowded, Scale::UpTo(1));
        }
        let cap = match index {
            0..WARM_UP => 1 + i128::from(index) / 6,
            _ if rng.one_in(2) => rng.between(2, 8),
            _ => {
                let mut cap = 12;
                while cap < 1 << 17 && rng.below(100) < if cap < 48 { 60 } else { 45 } {
                    cap *= 2;
                }
                cap
            }
        };
        DrawSettings::varied(cap, rng)
    }

    /// Some strategy, for counts up to `cap`.
    pub fn varied(cap: i128, rng: &mut Rng) -> DrawSettings {
        use Strategy::*;
        let strategy = match rng.below(10) {
            0..4 => Crowded,
            4..6 => Mixed,
            6 => Pool,
            _ => rng.pick(&[
                Uniform, Uniform, Bounds, Bounds, Largest, Smallest, Magnitudes, Equal, Sorted,
                Reversed, Periodic,
            ]),
        };
        DrawSettings::new(strategy, Scale::UpTo(cap))
    }
}

/// How many cases of full size come before this one, if it is one too. They are costly, so the
/// gaps between them grow.
fn full_size_turn(index: u64) -> Option<u64> {
    const GROWING: u64 = 30;
    let place = |turn: u64| 8 * turn * (turn + 2);
    match index.checked_sub(place(GROWING)) {
        Some(later) => later.is_multiple_of(500).then_some(GROWING + later / 500),
        None => Some((index / 8 + 1).isqrt() - 1).filter(|&turn| place(turn) == index),
    }
}

fn cycled<T: Copy>(items: &[T], index: u64) -> T {
    items[(index % items.len() as u64) as usize]
}
