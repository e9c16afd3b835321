//! The last phase of shrinking: random guesses, to get out of a local minimum where no single step
//! gives a simpler input that still fails. The seed is fixed, so the result repeats.
//!
//! A smaller failing input may differ from this one in several values. So a guess removes an item
//! and changes others at once, or is a new small input altogether.

use super::Shrinker;
use crate::draw::Recipe;
use crate::language::data::Input;
use crate::mutate::{Amount, Mutator};
use crate::rng::Rng;

/// How many guesses are run before giving up. The count restarts whenever the input gets smaller.
const GUESSES: usize = 2500;
/// Guesses are made until this many in a row were invalid, no simpler, or tried before.
const MAX_WASTED: usize = 300;
/// Guesses almost never improve an input with more values than this.
const MAX_WEIGHT: usize = 200;

impl Shrinker<'_> {
    pub(super) fn guess(&mut self) {
        let mut rng = Rng::new(0, "shrink", 0);
        let (mut guesses, mut wasted) = (0, 0);
        let mut can_draw = true;
        while guesses < GUESSES
            && wasted < MAX_WASTED
            && !self.stopped
            && self.weight() <= MAX_WEIGHT
        {
            let (weight, tried) = (self.weight(), self.tried.len());
            let guess = if can_draw && rng.one_in(3) {
                self.new_input(&mut rng)
            } else {
                Some(self.variation(&mut rng))
            };
            can_draw &= guess.is_some();
            self.guessing = true;
            let improved = guess.is_some_and(|guess| self.attempt(guess));
            self.guessing = false;
            let was_run = self.tried.len() > tried;
            guesses += usize::from(was_run);
            wasted = if was_run { 0 } else { wasted + 1 };
            if improved {
                self.run_passes();
                guesses = if self.weight() < weight { 0 } else { guesses };
            }
        }
    }

    /// The best input so far with a few values changed, and usually with an item or two removed.
    fn variation(&self, rng: &mut Rng) -> Input {
        let mut mutator = Mutator {
            system: self.system,
            rng,
            input: self.best.clone(),
        };
        if !mutator.rng.one_in(8) {
            mutator.cut(Amount::Little);
        }
        for _ in 0..mutator.rng.pick(&[1, 1, 1, 2, 3]) {
            match mutator.rng.below(8) {
                0 => mutator.overwrite_stretch(),
                1..4 => mutator.change_value(),
                _ => mutator.redraw_row(),
            };
        }
        mutator.input
    }

    /// An input whose counts are below the best one's. `None` if none can be drawn.
    fn new_input(&self, rng: &mut Rng) -> Option<Input> {
        let sizes = (0..self.model.vars.len()).filter(|&var| self.system.sizes[var]);
        let counts = sizes.flat_map(|var| self.best.columns[var].numbers());
        let largest = counts.max().unwrap_or(1);
        let cap = (rng.between(largest / 2, largest - 1)).clamp(1, MAX_WEIGHT as i128);
        self.spec.draw_input(&Recipe::plain(cap, rng), rng)
    }
}
