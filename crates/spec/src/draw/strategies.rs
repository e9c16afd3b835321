//! The table of strategies, the ways to draw an input's values: the name of each, when it applies,
//! and what it does. A *family* is a strategy that makes inputs of one well-known kind, such as a
//! star. The others only spread the values in some way.
//!
//! To add a family, write a function in `families/` that gives its values, add a row here, and name
//! it in docs/drawing.md. Rules, the search and `harden` then use it wherever it applies.

use std::fmt;
use std::str::FromStr;

use super::context::Aim::{Always, AtFirst};
use super::context::{Focus, Method};
use super::families::{adversaries, extremes, lattice, numbers, points};
use super::sampler::{Arrangement as Order, Distribution as Values};
use super::shapes::curves::Curve;
use super::shapes::cyclic::GraphFamily as Graph;
use super::shapes::graphs::TreeShape as Tree;
use super::shapes::sequences::SequenceFamily as Sequence;
use crate::language::model::{ROOT, VarId};
use crate::roles::{Role, Roles};
use crate::solve::system::System;

/// Numbers must reach this far for primes and the like to differ from other numbers.
const WIDE_RANGE: i128 = 30;
/// Keys must reach this far to collide in a hash table of any size that matters.
const KEY_RANGE: i128 = 10_000;

/// Defines [`Strategy`] and its table. A row has the variant, its name, what it [`Needs`], and a
/// [`Method`], written as a base and the fields that differ from it.
macro_rules! strategies {
    ($($variant:ident $name:literal, $needs:ident =>
        $base:ident { $($field:ident: $value:expr),* })*) => {
        /// How values are chosen. docs/drawing.md describes each strategy.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Strategy {
            $($variant,)*
        }

        impl Strategy {
            pub const NAMES: &[&str] = &[$($name),*];
        }

        static TABLE: &[(Strategy, Needs, Method)] =
            &[$((Strategy::$variant, Needs::$needs, Method { $($field: $value,)* ..$base })),*];
    };
}

// The likeliest to expose a fault at full size come first.
strategies! {
    Uniform "uniform", Nothing => UNAIMED { tree: Some(Tree::Random) }
    Largest "largest", Nothing => PLAIN { values: &[Values::High], aim: AtFirst(Focus::LongRanges) }
    Extremes "extremes", Links => ROWS {
        values: &[Values::High], rows: Some(extremes::plan),
        tree: Some(Tree::Path), graph: Some(Graph::Path), sets_sizes: true
    }
    Path "path", Links => TREE { tree: Some(Tree::Path), aim: AtFirst(Focus::Deepest) }
    Hubs "hubs", Links =>
        TREE { tree: Some(Tree::Hubs), graph: Some(Graph::Hubs), aim: Always(Focus::Hubs) }
    AntiSpfa "anti-spfa", WeightedGraph => GRAPH { graph: Some(Graph::AntiSpfa) }
    AntiDijkstra "anti-dijkstra", WeightedGraph => GRAPH { graph: Some(Graph::AntiDijkstra) }
    ShortRanges "short-ranges", Ranges => FAMILY { aim: Always(Focus::ShortRanges) }
    Circle "circle", Points => ROWS { curve: Some(Curve::Circle) }
    Sorted "sorted", Sequence => ORDERED { orders: &[Order::Ascending] }
    Equal "equal", Sequence => ORDERED { values: ANY_VALUES, orders: &[Order::Equal] }
    Repeats "repeats", Rows => FAMILY { aim: Always(Focus::Repeats) }
    LongRanges "long-ranges", Ranges => FAMILY { aim: Always(Focus::LongRanges) }
    Lattice "lattice", Places => ROWS { values: &[Values::Crowded], rows: Some(lattice::plan) }
    Line "line", Points => ROWS { curve: Some(Curve::Line) }
    AntiUnorderedMap "anti-unordered-map", Keys =>
        FAMILY { column: Some(adversaries::unordered_map_keys) }
    Reversed "reversed", Sequence => ORDERED { orders: &[Order::Descending] }
    Parabola "parabola", Points => ROWS { curve: Some(Curve::Parabola) }
    NearCopy "near-copy", TwoSequences =>
        FAMILY { sequence: Some(Sequence::NearCopy), sets_sizes: true }
    Primes "primes", Number => NUMBERS { column: Some(numbers::primes) }
    Progression "progression", Array => ROWS { rows: Some(numbers::plan_progressions) }
    AntiDict "anti-dict", Keys => FAMILY { column: Some(adversaries::dict_keys) }
    AntiQuicksort "anti-quicksort", Array => FAMILY { column: Some(adversaries::quicksort_order) }
    Cycle "cycle", Cycles => GRAPH { graph: Some(Graph::Cycle) }
    Deep "deep", Tree =>
        TREE { tree: Some(Tree::Deep), graph: Some(Graph::Deep), aim: Always(Focus::Deepest) }
    Bounds "bounds", Nothing => UNAIMED { values: &[Values::Bounds] }
    Star "star", Links => TREE { tree: Some(Tree::Star), aim: AtFirst(Focus::Hubs) }
    Runs "runs", Sequence => FAMILY { sequence: Some(Sequence::Runs) }
    HighlyComposite "highly-composite", Number => NUMBERS { column: Some(numbers::composites) }
    Palindrome "palindrome", Sequence => FAMILY { sequence: Some(Sequence::Palindrome) }
    ThueMorse "thue-morse", Sequence => FAMILY { sequence: Some(Sequence::ThueMorse) }
    Crowded "crowded", Nothing => UNAIMED { values: &[Values::Crowded] }
    Smallest "smallest", Nothing => UNAIMED { values: &[Values::Low] }
    Complete "complete", Graph => GRAPH { graph: Some(Graph::Complete) }
    Grid "grid", Graph => GRAPH { graph: Some(Graph::Grid), aim: AtFirst(Focus::Deepest) }
    Broom "broom", Tree => TREE { tree: Some(Tree::Broom), aim: AtFirst(Focus::Deepest) }
    Legs "legs", Tree => TREE { tree: Some(Tree::Legs), aim: AtFirst(Focus::Deepest) }
    Pseudoprimes "pseudoprimes", Number => NUMBERS { column: Some(numbers::pseudoprimes) }
    Squares "squares", Number => NUMBERS { column: Some(numbers::squares) }
    Semiprimes "semiprimes", Number => NUMBERS { column: Some(numbers::semiprimes) }
    Fibonacci "fibonacci", NumberOrString =>
        NUMBERS { column: Some(numbers::fibonacci), sequence: Some(Sequence::Fibonacci) }
    Layers "layers", Graph => GRAPH { graph: Some(Graph::Layers) }
    Ladder "ladder", Graph => GRAPH { graph: Some(Graph::Ladder), aim: AtFirst(Focus::Deepest) }
    Caterpillar "caterpillar", Tree =>
        TREE { tree: Some(Tree::Caterpillar), aim: AtFirst(Focus::Deepest) }
    Balanced "balanced", Tree => TREE { tree: Some(Tree::Binary) }
    KAry "k-ary", Tree => TREE { tree: Some(Tree::KAry) }
    Shallow "shallow", Tree => TREE { tree: Some(Tree::Shallow), aim: AtFirst(Focus::Hubs) }
    PrimePowers "prime-powers", Number => NUMBERS { column: Some(numbers::prime_powers) }
    NearPalindrome "near-palindrome", Sequence =>
        FAMILY { sequence: Some(Sequence::NearPalindrome) }
    Abacaba "abacaba", Sequence => FAMILY { sequence: Some(Sequence::Abacaba) }
    Shuffle "shuffle", TwoSequences => FAMILY { sequence: Some(Sequence::Shuffle) }
    Periodic "periodic", Sequence => PLAIN { values: VARIED_VALUES, orders: &[Order::Periodic] }
    Mixed "mixed", Nothing => PLAIN { values: ANY_VALUES, orders: ANY_ORDER }
    Magnitudes "magnitudes", Nothing => PLAIN { values: &[Values::Magnitudes] }
    Pool "pool", Nothing => UNAIMED { values: &[Values::Pool] }
}

/// The base of a strategy that is no family. [`Method`] explains the fields.
const PLAIN: Method = Method {
    is_family: false,
    values: &[Values::Uniform],
    orders: &[Order::Free],
    aim: AtFirst(Focus::Anywhere),
    tree: None,
    graph: None,
    sequence: None,
    curve: None,
    column: None,
    rows: None,
    sets_sizes: false,
};
/// A base that never aims queries at special places, such as deep nodes or long ranges.
const UNAIMED: Method = Method {
    aim: Always(Focus::Anywhere),
    ..PLAIN
};
const ORDERED: Method = Method {
    values: VARIED_VALUES,
    aim: AtFirst(Focus::LongRanges),
    ..PLAIN
};
const FAMILY: Method = Method {
    is_family: true,
    ..PLAIN
};
/// The base of a family that chooses all the values of a line together, queries included.
const ROWS: Method = Method {
    is_family: true,
    ..UNAIMED
};
const NUMBERS: Method = Method {
    sets_sizes: true,
    ..FAMILY
};
const TREE: Method = Method {
    values: VARIED_VALUES,
    ..FAMILY
};
const GRAPH: Method = Method {
    sets_sizes: true,
    ..TREE
};

// Each name picks from such a list, so an entry that occurs twice is twice as likely.
const VARIED_VALUES: &[Values] = &[Values::Uniform, Values::Uniform, Values::Crowded];
const ANY_VALUES: &[Values] = {
    use Values::*;
    &[
        Uniform, Uniform, Crowded, Crowded, Crowded, Pool, Pool, Bounds, High, Low, Magnitudes, Any,
    ]
};
const ANY_ORDER: &[Order] = {
    use Order::*;
    &[
        Free, Free, Free, Free, Free, Free, Free, Equal, Outlier, Ascending, Descending, Periodic,
        Peak, Palindrome,
    ]
};

/// The strategies for inputs below full size. A rule takes them in order, so each occurs early.
/// A search picks at random, so those that make ties, which expose the most faults, occur often.
pub const MIX: [Strategy; 36] = {
    use Strategy::*;
    [
        Crowded, Pool, Mixed, Uniform, Bounds, Crowded, Largest, Sorted, Equal, Mixed, Magnitudes,
        Periodic, Reversed, Smallest, Crowded, Pool, Mixed, Crowded, Uniform, Crowded, Bounds,
        Crowded, Mixed, Crowded, Pool, Crowded, Mixed, Crowded, Crowded, Mixed, Crowded, Pool,
        Crowded, Mixed, Crowded, Crowded,
    ]
};

impl Strategy {
    /// Whether it makes inputs of one well-known kind, rather than spreading values in some way.
    pub fn is_family(self) -> bool {
        self.method().is_family
    }

    pub(super) fn method(self) -> &'static Method {
        &TABLE[self as usize].2
    }
}

impl FromStr for Strategy {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        Ok(TABLE[position_of("strategy", Strategy::NAMES, name)?].0)
    }
}

impl fmt::Display for Strategy {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(Strategy::NAMES[*self as usize])
    }
}

/// Looks up a name that a user wrote.
pub fn position_of(noun: &str, names: &[&str], name: &str) -> Result<usize, String> {
    let position = names.iter().position(|&it| it == name);
    position.ok_or_else(|| format!("unknown {noun} `{name}`; choose from {}", names.join(", ")))
}

/// What a description must have for a strategy to differ from the others.
#[derive(Clone, Copy)]
enum Needs {
    Nothing,
    /// A graph's edges, an array of parents, or an array of positions in itself (a permutation).
    Links,
    /// Edges or parents.
    Tree,
    /// Edges that may close cycles, or an array that points into itself.
    Cycles,
    Graph,
    WeightedGraph,
    /// A string or an array.
    Sequence,
    TwoSequences,
    Number,
    NumberOrString,
    Array,
    /// An array of numbers that are large enough to collide in a hash table.
    Keys,
    Ranges,
    /// Rows that hold two numbers of like range.
    Points,
    /// Rows that hold a point or a range.
    Places,
    /// Anything that repeats, other than the ends of edges.
    Rows,
}

/// The strategies that apply to a description, in the order of the table.
pub fn applicable(system: &System, roles: &Roles) -> Vec<Strategy> {
    let model = &system.model;
    let vars = || 0..model.vars.len();
    let repeats = |var: VarId| model.vars[var].scope != ROOT;
    let is_weight = |var| roles.edge_lists.iter().any(|it| it.weight == Some(var));
    let is_number = |&var: &VarId| roles.is_free_integer(model, var) && !is_weight(var);
    let numbers = Vec::from_iter(vars().filter(is_number));
    let arrays = Vec::from_iter(numbers.iter().copied().filter(|&var| repeats(var)));
    let strings = Vec::from_iter(roles.all(Role::Text).chain(roles.all(Role::Token)));
    let sequences = arrays.len() + strings.len();
    let reaches = |vars: &[VarId], least| vars.iter().any(|&var| system.initial[var].hi >= least);
    let has_tree = !roles.edge_lists.is_empty() || roles.all(Role::Parent).next().is_some();
    let has_pointers = vars().any(|var| roles.points_into_itself(model, var));
    let graphs = Vec::from_iter(roles.edge_lists.iter().filter(|it| it.may_have_cycles));
    let has_places = |scope| !lattice::axes(system, roles, scope).is_empty();
    let has_points = |scope| !points::pairs(system, roles, scope).is_empty();
    let is_met = |needs| match needs {
        Needs::Nothing => true,
        Needs::Links => has_tree || has_pointers,
        Needs::Tree => has_tree,
        Needs::Cycles => !graphs.is_empty() || has_pointers,
        Needs::Graph => !graphs.is_empty(),
        Needs::WeightedGraph => graphs.iter().any(|it| it.weight.is_some()),
        Needs::Sequence => sequences > 0 || vars().any(is_weight),
        Needs::TwoSequences => sequences > 1 || strings.iter().any(|&var| repeats(var)),
        Needs::Number => reaches(&numbers, WIDE_RANGE),
        Needs::NumberOrString => reaches(&numbers, WIDE_RANGE) || !strings.is_empty(),
        Needs::Array => !arrays.is_empty() || roles.ranges.iter().any(|it| repeats(it[0])),
        Needs::Keys => reaches(&arrays, KEY_RANGE),
        Needs::Ranges => !roles.ranges.is_empty(),
        Needs::Points => (1..model.scopes.len()).any(has_points),
        Needs::Places => (1..model.scopes.len()).any(has_places),
        Needs::Rows => vars().any(|var| repeats(var) && roles.of(var) != Role::EdgeEnd),
    };
    let rows = TABLE.iter().filter(|(_, needs, _)| is_met(*needs));
    rows.map(|&(strategy, ..)| strategy).collect()
}
