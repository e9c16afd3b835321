//! Makes a failing input as small as it can, while it still meets its description.
//!
//! A *pass* proposes one kind of edit, such as removing rows. Each edit goes through
//! [`Shrinker::attempt`], which repairs it, insists that it is simpler than the best so far, and
//! asks the caller whether it still fails. Since simplicity is a total order, shrinking ends.

mod guess;
mod numbers;
mod order;
mod rows;
mod texts;

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};
use std::ops::Range;

use crate::language::data::Input;
use crate::language::error::Invalid;
use crate::language::model::Model;
use crate::solve::system::System;
use crate::spec::Spec;
use crate::{edit, repair};

/// For each round of all passes, how many fruitless tries in a row end a pass. The first rounds
/// take only the large steps, which matters when a try costs seconds and the caller stops early.
const MAX_MISSES: [usize; 3] = [2, 12, 150];
/// On a large input, a pass gives up after tries that add up to this many values.
const WASTED_VALUES: usize = 30_000;

/// The caller's verdict on a smaller input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Probe {
    /// It fails in the same way.
    Fails,
    Passes,
    /// Shrink no further.
    Stop,
}

/// A valid input to try.
pub struct Proposal<'a> {
    pub bytes: &'a [u8],
    /// Whether the systematic passes are over, and this is a guess. Guesses seldom succeed,
    /// so a caller with slow programs may stop here.
    pub is_guess: bool,
}

struct Shrinker<'a> {
    spec: &'a Spec,
    system: &'a System,
    model: &'a Model,
    best: Input,
    /// Digests of the inputs that have been tried.
    tried: HashSet<u64>,
    hasher: RandomState,
    probe: &'a mut dyn FnMut(Proposal) -> Probe,
    round: usize,
    /// How many fruitless tries in a row end the current pass.
    max_misses: usize,
    guessing: bool,
    stopped: bool,
    /// How often the best input has been replaced.
    steps: usize,
}

impl Spec {
    /// Shrinks the failing input `bytes`, and returns the simplest one found for which `probe` says
    /// [`Probe::Fails`]. The same answers from `probe` give the same result.
    pub fn shrink(
        &self,
        bytes: &[u8],
        probe: &mut dyn FnMut(Proposal) -> Probe,
    ) -> Result<Vec<u8>, Invalid> {
        let mut shrinker = Shrinker {
            spec: self,
            system: &self.system,
            model: self.model(),
            best: self.read(bytes)?,
            tried: HashSet::new(),
            hasher: RandomState::new(),
            probe,
            round: 0,
            max_misses: 0,
            guessing: false,
            stopped: false,
            steps: 0,
        };
        for round in 0..MAX_MISSES.len() {
            shrinker.round = round;
            shrinker.run_passes();
        }
        shrinker.guess();
        Ok(self.print(&shrinker.best))
    }
}

impl Shrinker<'_> {
    /// Runs all passes, again and again until none of them gains anything.
    fn run_passes(&mut self) {
        let passes = [
            Self::cut_items,
            Self::cut_at_extremes,
            Self::compress_numbers,
            Self::flatten_numbers,
            Self::simplify_letters,
            Self::simplify_structures,
            Self::lower_equal_numbers,
            Self::shift_numbers,
            Self::simplify_forms,
            Self::lower_each_number,
            Self::merge_neighbours,
            Self::lower_pairs,
            Self::sort_rows,
        ];
        let mut before = None;
        while before != Some(self.steps) {
            before = Some(self.steps);
            for pass in passes {
                if !self.stopped {
                    self.max_misses =
                        MAX_MISSES[self.round].min(3 + WASTED_VALUES / (1 + self.weight()));
                    pass(self);
                }
            }
        }
    }

    /// Makes `edited`, or the nearest valid input, the best if it is simpler and still fails.
    fn attempt(&mut self, edited: Input) -> bool {
        if self.stopped || edited == self.best {
            return false;
        }
        let Some(input) = repair::repaired(self.system, edited) else {
            return false;
        };
        if !order::is_simpler(self.model, &input, &self.best) {
            return false;
        }
        let bytes = self.spec.print(&input);
        if !self.tried.insert(self.hasher.hash_one(&bytes)) {
            return false;
        }
        let verdict = (self.probe)(Proposal {
            bytes: &bytes,
            is_guess: self.guessing,
        });
        self.stopped = verdict == Probe::Stop;
        if verdict == Probe::Fails {
            self.best = input;
            self.steps += 1;
        }
        verdict == Probe::Fails
    }

    fn try_edit(&mut self, change: impl FnOnce(&mut Input)) -> bool {
        let mut edited = self.best.clone();
        change(&mut edited);
        self.attempt(edited)
    }

    /// Calls `step` on each item, until too many in a row have brought nothing.
    fn each<T>(&mut self, items: impl IntoIterator<Item = T>, mut step: impl FnMut(&mut Self, T)) {
        let mut misses = 0;
        for item in items {
            let before = self.steps;
            if misses >= self.max_misses || self.stopped {
                break;
            }
            step(self, item);
            misses = if self.steps == before { misses + 1 } else { 0 };
        }
    }

    /// Calls `step` on all of `0..length`, then on its halves, its quarters, and so on.
    fn each_chunk(&mut self, length: usize, mut step: impl FnMut(&mut Self, Range<usize>)) {
        let mut size = length;
        while size > 0 {
            self.each((0..length).step_by(size), |shrinker, start| {
                step(shrinker, start..length.min(start + size))
            });
            if size == 1 || (!self.is_thorough() && size <= length / 8) {
                break;
            }
            size = size.div_ceil(2);
        }
    }

    /// Whether to try the steps that are small or seldom succeed. The first round leaves them out.
    fn is_thorough(&self) -> bool {
        self.round > 0
    }

    fn weight(&self) -> usize {
        edit::weight(self.model, &self.best)
    }
}
