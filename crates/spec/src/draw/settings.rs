//! What kind of input to draw, and how that varies from one case to the next.

use std::fmt;
use std::str::FromStr;

use crate::language::model::VarId;
use crate::rng::Rng;

/// Defines an enum that users choose from by name.
macro_rules! named {
    ($(#[$doc:meta])* $type:ident, $noun:literal, { $($(#[$about:meta])* $variant:ident = $name:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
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
    /// How values are chosen. The order matters: see the methods below.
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
        Broom = "broom",
        KAry = "k-ary",
        Legs = "legs",
        Deep = "deep",
        Shallow = "shallow",
        Hubs = "hubs",
        Grid = "grid",
        Ladder = "ladder",
        Layers = "layers",
        Complete = "complete",
        Cycle = "cycle",
        AntiSpfa = "anti-spfa",
        AntiDijkstra = "anti-dijkstra",
        Palindrome = "palindrome",
        NearPalindrome = "near-palindrome",
        Runs = "runs",
        ThueMorse = "thue-morse",
        Fibonacci = "fibonacci",
        Abacaba = "abacaba",
        NearCopy = "near-copy",
        Shuffle = "shuffle",
        Progression = "progression",
        Primes = "primes",
        PrimePowers = "prime-powers",
        Semiprimes = "semiprimes",
        Squares = "squares",
        HighlyComposite = "highly-composite",
        Pseudoprimes = "pseudoprimes",
        AntiUnorderedMap = "anti-unordered-map",
        AntiDict = "anti-dict",
        AntiQuicksort = "anti-quicksort",
        Repeats = "repeats",
        ShortRanges = "short-ranges",
        LongRanges = "long-ranges",
        Lattice = "lattice",
    }
}

impl Strategy {
    /// Whether it makes inputs of one well-known kind, rather than spreading values in some way.
    pub fn is_family(self) -> bool {
        self >= Strategy::Path
    }

    /// Whether it gives trees or graphs a shape.
    pub(super) fn is_shape(self) -> bool {
        (Strategy::Path..=Strategy::AntiDijkstra).contains(&self)
    }

    /// Whether it needs its sizes in some proportion, and so may keep one below its bound.
    pub(super) fn sets_sizes(self) -> bool {
        (Strategy::Grid..=Strategy::AntiDijkstra).contains(&self)
            || (Strategy::Primes..=Strategy::Pseudoprimes).contains(&self)
            || matches!(self, Strategy::NearCopy | Strategy::Fibonacci)
    }

    /// Whether `draw-version = 1` lacked it.
    pub(super) fn is_new(self) -> bool {
        self > Strategy::Balanced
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
    V2 = 2,
}

impl DrawVersion {
    pub const LATEST: Self = Self::V2;
}

impl FromStr for DrawVersion {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.parse() {
            Ok(1) => Ok(Self::V1),
            Ok(2) => Ok(Self::V2),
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

/// How the sizes of a row are settled before its values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SizePlan {
    /// They are not: each count is drawn by the scale when its turn comes.
    Sampled,
    /// The same, but the sizes that are not counts follow the scale too.
    Scaled,
    /// The same, and in some inputs one size is far smaller than the others.
    Independent,
    Least,
    Greatest,
    /// The greatest that suit the family: a grid needs twice as many edges as nodes.
    Large,
    /// The same, but for one size.
    OneSmall(VarId, Level),
}

impl SizePlan {
    /// Whether the sizes were asked for by name, so that nothing else may change them.
    pub fn is_strict(self) -> bool {
        matches!(self, SizePlan::Least | SizePlan::Greatest)
    }
}

/// How small the one small size is, beside its bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    Half,
    SquareRoot,
    Few,
    Exactly(i128),
}

/// How one input is drawn.
#[derive(Clone, Copy, Debug)]
pub struct DrawSettings {
    pub strategy: Strategy,
    pub scale: Scale,
    /// The most values that the input should hold.
    pub room: i128,
    pub version: DrawVersion,
    pub sizes: SizePlan,
    /// Which form of a family is drawn. The first is the likeliest to expose a fault.
    pub variant: u64,
    /// Which way sizes that compete divide the room.
    pub split: u64,
}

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
            version: DrawVersion::V1,
            sizes: SizePlan::Sampled,
            variant: 0,
            split: 0,
        }
    }

    pub fn has_families(&self) -> bool {
        self.version >= DrawVersion::V2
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

pub fn cycled<T: Copy>(items: &[T], index: u64) -> T {
    items[(index % items.len() as u64) as usize]
}
