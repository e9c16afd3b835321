//! Tells a brute force that refuses large inputs, as by `assert(n <= 20)`, from a broken reference.
//! The *reference* is the trusted solution that gives a search its answers.
//!
//! A crash is excused if its input has more values, or a greater number, than every input that the
//! reference has answered. Later answers can take that excuse away, so the crashes are kept.

use crate::size::InputSize;
use crate::tally::FEWEST_INPUTS;
use judge_exec::data::Data;
use judge_exec::error::Error;

/// What a reference has answered, and the smallest inputs on which it has crashed.
#[derive(Default)]
pub struct Crashes {
    answers: u64,
    /// The most values and the greatest number among the answered inputs.
    reach: InputSize,
    smallest: Vec<Crash>,
}

/// A crash of the reference.
#[derive(Clone)]
pub struct Crash {
    pub input: Data,
    pub size: InputSize,
    pub error: Error,
}

impl Crashes {
    pub fn note_answer(&mut self, size: InputSize) {
        self.answers += 1;
        self.reach.values = self.reach.values.max(size.values);
        self.reach.magnitude = self.reach.magnitude.max(size.magnitude);
    }

    /// Whether a crash on an input of this size is excused, going by the answers so far.
    pub fn excuses(&self, size: InputSize) -> bool {
        self.answers > 0 && !size.is_trivial() && !size.is_within(self.reach)
    }

    /// Whether a kept crash has an input no larger than `size`. That crash would lose its excuse
    /// first, so one of this size need not be kept.
    pub fn has_one_within(&self, size: InputSize) -> bool {
        self.smallest.iter().any(|it| it.size.is_within(size))
    }

    pub fn keep(&mut self, crash: Crash) {
        self.smallest.push(crash);
    }

    /// For the end of a search: a crash that its size does not explain after all. If the reference
    /// has answered only a few inputs, no crash is excused.
    pub fn unexcused(&self) -> Option<Crash> {
        let is_unexcused = |it: &&Crash| self.answers < FEWEST_INPUTS || !self.excuses(it.size);
        self.smallest.iter().find(is_unexcused).cloned()
    }
}
