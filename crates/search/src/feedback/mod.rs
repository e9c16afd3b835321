//! Feedbacks tell a search which inputs are worth keeping, as coverage does in a fuzzer.
//!
//! Each turns the runs on an input into *signals*, which are pairs of a key and a value. The
//! *corpus*, whose inputs the search mutates, keeps the input with the highest value for each key.

pub mod answer;
pub mod branches;
pub mod comparison;
pub mod loops;
pub mod seed;
pub mod time;
pub mod work;

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::time::Duration;

use super::size::InputSize;
use super::{Candidate, Dictionary};
use judge_exec::data::Data;
use judge_exec::error::{Context, Result};
use judge_exec::program::Trace;

/// Every feedback. The corpus keeps inputs for each, and the search mutates them by its aim.
pub static FEEDBACKS: &[&Feedback] = &[
    &seed::SEED,
    &answer::ANSWER,
    &branches::BRANCHES,
    &comparison::COMPARISON,
    &loops::LOOPS,
    &work::WORK,
    &time::TIME,
];

/// The most bytes in an input that is kept to be mutated. One change to a larger one costs much,
/// and tells little.
pub const LARGEST_PARENT: u64 = 16 << 10;

/// One way to tell that an input is worth keeping.
pub struct Feedback {
    pub name: &'static str,
    /// Why an input was kept, for reports. It completes the phrase "an input that".
    pub reason: &'static str,
    pub aim: Aim,
    pub observe: fn(&RunData, &mut Vec<Signal>),
}

/// What the inputs of a feedback are mutated for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Aim {
    /// Behaviour that no input has shown yet.
    Novelty,
    /// More counted work, at a small size.
    Work,
    /// More time, at any size.
    Time,
}

/// What is known of the runs on one input.
#[derive(Clone, Copy)]
pub struct RunData<'a> {
    pub candidate: &'a Candidate,
    /// The number of values in the input.
    pub values: u64,
    /// The literals in the programs' sources.
    pub dictionary: &'a Dictionary,
    pub answer: Option<&'a Data>,
    /// The branches and comparisons of each program that guides the search, if it was traced.
    pub traces: &'a [Option<Trace>],
    /// The solution's time, where a search goes by the clock.
    pub cpu: Option<Duration>,
}

/// One thing that a run showed. An input is kept for a new key, or for a higher value.
#[derive(Clone, Copy)]
pub struct Signal {
    pub key: u64,
    pub value: u64,
    pub kind: SignalKind,
}

/// What a signal's value means.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SignalKind {
    /// The value is unused. The key is a behaviour, which some case of a good suite shows.
    Feature,
    /// A higher value is better.
    Score,
    /// A score whose highest known value some case of a good suite should reach too.
    Record,
    /// A score that cannot rise, so its input is not worth mutating.
    Full,
    /// A score for how close a comparison came to equality. It holds the two operands.
    Operands(i64, i64),
}

/// All that the runs on one input showed.
#[derive(Clone, Default)]
pub struct Signals {
    /// In the order of [`FEEDBACKS`], or empty.
    pub by_feedback: Vec<Vec<Signal>>,
    /// The steps that the programs took.
    pub steps: u64,
    /// How long the case took, in a timed search. Nothing else shows the cost of a program that
    /// has no instrumented build.
    pub time: Duration,
}

impl<'a> RunData<'a> {
    pub fn new(candidate: &'a Candidate, dictionary: &'a Dictionary) -> Result<Self> {
        let head = candidate.input.head(LARGEST_PARENT as usize);
        let values = InputSize::of(&head.context("cannot read an input")?).values;
        Ok(RunData {
            candidate,
            values,
            dictionary,
            answer: None,
            traces: &[],
            cpu: None,
        })
    }

    /// Asks every feedback for its signals. Only those that aim at time are asked of a large input.
    pub fn signals(&self) -> Signals {
        let is_small = self.candidate.input.len() <= LARGEST_PARENT;
        if !is_small && self.cpu.is_none() {
            return Signals::default();
        }
        let observe = |feedback: &&Feedback| {
            let mut signals = Vec::new();
            if is_small || feedback.aim == Aim::Time {
                (feedback.observe)(self, &mut signals);
            }
            signals
        };
        Signals {
            by_feedback: FEEDBACKS.iter().map(observe).collect(),
            steps: self.traced().map(|(_, trace)| trace.steps).sum(),
            time: Duration::ZERO,
        }
    }

    /// Each trace, with a base for its keys that has the program's number in the top byte. A
    /// feedback puts the branch or comparison in the middle bytes, and uses the lowest as it likes.
    fn traced(&self) -> impl Iterator<Item = (u64, &Trace)> {
        let numbered = self.traces.iter().zip(0..);
        numbered.filter_map(|(trace, program)| Some((program << 56, trace.as_ref()?)))
    }
}

impl Signal {
    pub fn feature(key: u64) -> Self {
        Signal {
            key,
            value: 0,
            kind: SignalKind::Feature,
        }
    }

    pub fn score(key: u64, value: u64) -> Self {
        Signal {
            key,
            value,
            kind: SignalKind::Score,
        }
    }
}

impl Signals {
    /// Each signal, with the place of its feedback.
    pub fn all(&self) -> impl Iterator<Item = (usize, &Signal)> {
        let feedbacks = self.by_feedback.iter().enumerate();
        feedbacks.flat_map(|(at, own)| own.iter().map(move |signal| (at, signal)))
    }

    /// The signals of one feedback alone.
    pub fn of(feedback: &Feedback, signals: Vec<Signal>) -> Self {
        let mut by_feedback = vec![Vec::new(); FEEDBACKS.len()];
        by_feedback[feedback.index()] = signals;
        Signals {
            by_feedback,
            ..Signals::default()
        }
    }
}

impl Feedback {
    /// Its place in [`FEEDBACKS`].
    pub fn index(&self) -> usize {
        let place = FEEDBACKS.iter().position(|it| it.name == self.name);
        place.expect("every feedback is listed")
    }
}

/// Hashes anything to a key, which is the same in every run of one build of `judge`.
fn key_of(parts: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(parts)
}

/// A coarse logarithm: it keeps the order of numbers, but only their four leading bits. Without it,
/// a value with a wide range would give endless tiny gains.
fn rounded(number: u64) -> u64 {
    let dropped = number.max(8).ilog2() - 3;
    u64::from(dropped) * 8 + (number >> dropped)
}
