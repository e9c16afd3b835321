//! What a run shows about its input, as keys and values for the corpus.

pub mod answer;
pub mod comparison;
pub mod cost;
pub mod coverage;
pub mod loops;
pub mod seed;
pub mod time;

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
    &coverage::COVERAGE,
    &comparison::COMPARISON,
    &loops::LOOPS,
    &cost::COST,
    &time::TIME,
];

/// One change to a larger input costs much and tells little.
pub const LARGEST_PARENT: u64 = 16 << 10;

/// One way to tell that an input is worth keeping.
pub struct Feedback {
    pub name: &'static str,
    /// Ends the words "an input that", in reports.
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
    pub dictionary: &'a Dictionary,
    pub answer: Option<&'a Data>,
    /// For each program that guides the search.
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
    /// Nothing: the key is a behaviour, and a good suite has a case that shows it.
    Feature,
    Score,
    /// A score in which a good suite has a case as high as any input.
    Record,
    /// A score that cannot rise, so its input is not worth mutating.
    Full,
    /// How close these operands came to being equal.
    Operands(i64, i64),
}

/// All that the runs on one input showed.
#[derive(Clone, Default)]
pub struct Signals {
    /// In the order of [`FEEDBACKS`], or empty.
    pub by_feedback: Vec<Vec<Signal>>,
    /// The steps that the programs took.
    pub steps: u64,
    /// How long the case took, in a timed search. Only this shows the cost of a program with no trace.
    pub time: Duration,
}

impl<'a> RunData<'a> {
    pub fn new(candidate: &'a Candidate, dictionary: &'a Dictionary) -> Result<Self> {
        let head = candidate
            .input
            .head(LARGEST_PARENT as usize)
            .context("cannot read an input")?;
        let values = InputSize::of(&head).values;
        Ok(RunData {
            candidate,
            values,
            dictionary,
            answer: None,
            traces: &[],
            cpu: None,
        })
    }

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

    /// Each trace, with a number that keeps its program's keys apart from the others'.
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
    pub fn index(&self) -> usize {
        let is_it = |listed: &&Feedback| std::ptr::eq(*listed, self);
        FEEDBACKS
            .iter()
            .position(is_it)
            .expect("every feedback is listed")
    }
}

/// The same in every run of one build.
fn key_of(parts: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(parts)
}

/// Keeps the order of numbers, but only their four leading bits. Without that, a wide range would
/// give endless tiny gains.
fn rounded(number: u64) -> u64 {
    let dropped = number.max(8).ilog2() - 3;
    u64::from(dropped) * 8 + (number >> dropped)
}
