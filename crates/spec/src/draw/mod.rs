//! *Draws* inputs: makes random ones that meet an input description (a [`Spec`]), and are likely to
//! expose faults. A *strategy* is a way to choose the values. A *family* is a strategy for one
//! well-known shape, such as a star, and its forms are numbered *variants*.
//!
//! [`schedule`] decides the strategy and the sizes of each input, and [`strategies`] is the table
//! that says what a strategy does. [`attempts`] starts the input afresh until one is valid. In each
//! attempt, the solver walks through the layout and asks the [`drawer`] for one value at a time.
//!
//! One release draws the same bytes on every machine, so nothing here may depend on the order of
//! a hash table, on floating point or on a clock.

mod attempts;
mod columns;
pub mod context;
mod drawer;
pub mod families;
pub mod goal;
mod patterns;
pub mod sampler;
pub mod schedule;
pub mod shapes;
mod shortfall;
mod sizes;
pub mod strategies;
mod strings;
mod template;
mod values;

use std::cell::Cell;

use self::drawer::Cancel;
pub use self::drawer::Recipe;
use self::goal::{SizeGoal, Sizes};
use self::schedule::{Draw, Schedule, SearchSize, Size};
use self::strategies::Strategy;
use self::template::Template;
use crate::language::data::Input;
use crate::language::error::SpecError;
use crate::rng::Rng;
use crate::spec::Spec;

/// A test case that was drawn for a `generate` rule of `judge.toml`.
pub struct RuleCase {
    pub bytes: Vec<u8>,
    /// The strategy of the attempt that succeeded.
    pub strategy: Strategy,
    /// The size of the rule, or else the one whose turn it was.
    pub size: Size,
    /// A warning, if the rule asks for `min` or `max` and the case seems to fall short of that.
    pub shortfall: Option<SpecError>,
}

/// An input that was drawn for a search, such as that of `judge stress`.
#[derive(Debug)]
pub struct Drawn {
    pub bytes: Vec<u8>,
    /// The strategy of the attempt that succeeded.
    pub strategy: Strategy,
}

/// `None` if the drawing was cancelled.
type SearchDraw = Result<Option<Drawn>, SpecError>;

impl Spec {
    /// Draws one case of a `generate` rule. An error's span points into the description, or if
    /// `in_narrowing` is set, into the constraints that were added to it.
    pub fn draw(&self, draw: &Draw) -> Result<Vec<u8>, SpecError> {
        Ok(self.draw_case(draw, &|| false)?.bytes)
    }

    /// Like [`Spec::draw`], and tells what drew the case. Being cancelled is an error.
    pub fn draw_case(&self, draw: &Draw, cancel: Cancel) -> Result<RuleCase, SpecError> {
        let (recipe, size) = Schedule::of(self).case_of_rule(draw);
        let mut rng = Rng::new(draw.seed, "rule", draw.index);
        let (input, strategy) = attempts::draw(self, &recipe, &mut rng, cancel)?;
        Ok(RuleCase {
            bytes: self.print(&input),
            strategy,
            size,
            shortfall: shortfall::warning(self, recipe.goal.sizes, draw, &input),
        })
    }

    /// Whether the description has what `strategy` works on, such as a tree for `star`.
    pub fn suits(&self, strategy: Strategy) -> bool {
        strategies::applicable(&self.system, &self.roles).contains(&strategy)
    }

    /// What to draw in place of `draw`, once it has given `repeats` inputs that a suite has.
    pub fn another_draw(&self, draw: &Draw, repeats: u64) -> Draw {
        Schedule::of(self).another_draw(draw, repeats)
    }

    /// Draws input number `index` of the sequence that a search tries at this `size`.
    pub fn draw_for_search(
        &self,
        seed: u64,
        index: u64,
        size: SearchSize,
        cancel: Cancel,
    ) -> SearchDraw {
        let label = match size {
            SearchSize::Small => "small",
            SearchSize::Medium => "medium",
            // A preview is a cheap stand-in for a full-size input, so it gets the same seed.
            SearchSize::Full | SearchSize::Preview => "full",
        };
        let mut rng = Rng::new(seed, label, index);
        let recipe = Schedule::of(self).input_of_search(index, size, &mut rng);
        self.draw_recipe(&recipe, rng, cancel)
    }

    /// The families that apply to this description, the likeliest to expose a fault first.
    pub fn families(&self) -> Vec<Strategy> {
        Schedule::of(self).families
    }

    /// One input of a family. Variant 0 is the likeliest to expose a fault.
    pub fn draw_family(
        &self,
        strategy: Strategy,
        seed: u64,
        variant: u64,
        size: SearchSize,
        cancel: Cancel,
    ) -> SearchDraw {
        let recipe = Recipe::new(strategy, variant, size.goal());
        self.draw_recipe(&recipe, Rng::new(seed, "family", variant), cancel)
    }

    /// Inputs of one strategy, with counts that start at 16 and double up to half a million.
    pub fn draw_smaller(
        &self,
        seed: u64,
        strategy: Strategy,
        cancel: Cancel,
    ) -> impl Iterator<Item = Vec<u8>> {
        const INPUTS_A_SIZE: u64 = 3;
        (0..16 * INPUTS_A_SIZE).filter_map(move |turn| {
            let goal = SizeGoal::capped(Sizes::Lopsided, 16 << (turn / INPUTS_A_SIZE));
            let recipe = Recipe::new(strategy, turn % INPUTS_A_SIZE, goal);
            let drawn = self.draw_recipe(&recipe, Rng::new(seed, "smaller", turn), cancel);
            Some(drawn.ok()??.bytes)
        })
    }

    /// Enlarges the input `bytes` to full size, keeping its pattern. Consecutive seeds go through
    /// the ways to do so. `None` if it is invalid, or the drawing fails or is cancelled.
    pub fn scale_up(&self, bytes: &[u8], seed: u64, cancel: Cancel) -> Option<Vec<u8>> {
        let input = self.read(bytes).ok()?;
        let mut rng = Rng::new(seed, "scale up", 0);
        let mut recipe = Recipe::new(Strategy::Uniform, 0, SearchSize::Full.goal());
        // `split` picks one of four ways in which competing sizes share the room.
        recipe.goal.split = seed / template::ENLARGEMENTS % 4;
        // An input may be slow because one size is small, so the last way keeps the least as it is.
        let sizes = self.roles.outer_sizes(self.model(), &input);
        if sizes.len() > 1 && recipe.goal.split == 3 {
            recipe.goal.held = sizes.into_iter().min_by_key(|&(_, value)| value);
        }
        recipe.template = Some(Template::new(&input, &self.roles, seed, &mut rng));
        Some(self.draw_recipe(&recipe, rng, cancel).ok()??.bytes)
    }

    /// An input that is not printed yet, if one is found.
    pub(crate) fn draw_input(&self, recipe: &Recipe, rng: &mut Rng) -> Option<Input> {
        Some(attempts::draw(self, recipe, rng, &|| false).ok()?.0)
    }

    fn draw_recipe(&self, recipe: &Recipe, mut rng: Rng, cancel: Cancel) -> SearchDraw {
        let cancelled = Cell::new(false);
        let watched_cancel = || {
            cancelled.set(cancel());
            cancelled.get()
        };
        let (input, strategy) = match attempts::draw(self, recipe, &mut rng, &watched_cancel) {
            Err(_) if cancelled.get() => return Ok(None),
            drawn => drawn?,
        };
        let bytes = self.print(&input);
        Ok(Some(Drawn { bytes, strategy }))
    }
}
