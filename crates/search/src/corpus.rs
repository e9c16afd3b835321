//! The corpus of a fuzzing search: the inputs worth keeping, and the choice of one to mutate.
//!
//! A *feedback*, such as branch coverage, turns the runs on an input into *signals*. Each has a
//! *key* that names a behaviour, and a value. The corpus keeps the best input for each key.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;

use super::candidate::MadeBy;
use super::feedback::{Aim, FEEDBACKS, Feedback, Signal, SignalKind};
use super::{Candidate, Signals};

/// The cost of running an input starts at 1. It gains 1 for each so many bytes of input, so many
/// branches taken by the instrumented programs, and so many seconds.
const COSTLY_BYTES: f64 = 1000.0;
const COSTLY_STEPS: f64 = 200_000.0;
const COSTLY_SECONDS: f64 = 0.003;
/// A new input counts as tried this often already. It would otherwise get all the mutations of a
/// batch.
const HEAD_START: f64 = 6.0;

/// Inputs that showed something new. One is kept for as long as it has the best value for a key.
#[derive(Clone)]
pub struct Corpus {
    /// In the order of [`FEEDBACKS`].
    tables: Vec<KeyTable>,
}

/// The inputs that are kept for one feedback.
#[derive(Clone, Default)]
struct KeyTable {
    /// For each key, its index in `slots`.
    places: HashMap<u64, usize>,
    slots: Vec<Kept>,
}

/// The best input for one key.
#[derive(Clone)]
struct Kept {
    candidate: Arc<Candidate>,
    value: u64,
    kind: SignalKind,
    /// The cost of running the input, from 1 up: see [`COSTLY_BYTES`].
    cost: f64,
    /// How often, since its value last rose, it was mutated or another input did as well. A high
    /// count marks a behaviour that is common or has been explored.
    tries: u64,
}

/// An input to mutate, and why it was kept.
pub struct Parent<'a> {
    pub candidate: &'a Candidate,
    pub feedback: &'static Feedback,
    pub kind: SignalKind,
    /// The value for `made_by` in the inputs mutated from it, by which its tries are counted.
    pub(super) lineage: MadeBy,
}

impl Default for Corpus {
    fn default() -> Self {
        Corpus {
            tables: vec![KeyTable::default(); FEEDBACKS.len()],
        }
    }
}

impl Corpus {
    /// Keeps `candidate` for each key that is new, or for which it has a higher value, or the same
    /// value with fewer bytes. Returns whether it is kept for any.
    pub fn add(&mut self, candidate: Candidate, signals: &Signals) -> bool {
        if let MadeBy::Mutation { feedback, slot } = candidate.made_by
            && let Some(parent) = self.tables[feedback].slots.get_mut(slot)
        {
            parent.tries += 1;
        }
        let bytes = candidate.input.len();
        let candidate = Arc::new(candidate);
        let cost = 1.0
            + bytes as f64 / COSTLY_BYTES
            + signals.steps as f64 / COSTLY_STEPS
            + signals.time.as_secs_f64() / COSTLY_SECONDS;
        for (table, signals) in self.tables.iter_mut().zip(&signals.by_feedback) {
            for signal in signals {
                let Signal { key, value, kind } = *signal;
                let new = |tries| Kept {
                    candidate: Arc::clone(&candidate),
                    value,
                    kind,
                    cost,
                    tries,
                };
                let place = *table.places.entry(key).or_insert(table.slots.len());
                match table.slots.get_mut(place) {
                    None => table.slots.push(new(0)),
                    Some(slot) if value > slot.value => *slot = new(0),
                    Some(slot) if value == slot.value => {
                        // A tie counts as a try, except at a comparison whose operands have never
                        // been equal. That stays worth mutating for, however often it is reached.
                        slot.tries += u64::from(!matches!(kind, SignalKind::Operands(..)));
                        if bytes < slot.candidate.input.len() {
                            *slot = new(slot.tries);
                        }
                    }
                    Some(_) => {}
                }
            }
        }
        Arc::strong_count(&candidate) > 1
    }

    /// The inputs kept for one feedback, once each, highest value first.
    pub fn ranked(&self, feedback: &Feedback) -> Vec<&Candidate> {
        distinct(self.by_value(feedback))
    }

    /// The input and the value of each key of one feedback, highest value first.
    pub fn scored(&self, feedback: &Feedback) -> Vec<(&Candidate, u64)> {
        let slots = self.by_value(feedback).into_iter();
        slots.map(|slot| (&*slot.candidate, slot.value)).collect()
    }

    fn by_value(&self, feedback: &Feedback) -> Vec<&Kept> {
        let mut slots = Vec::from_iter(&self.tables[feedback.index()].slots);
        slots.sort_by_key(|slot| Reverse(slot.value));
        slots
    }

    /// Every input that is kept, once.
    pub fn inputs(&self) -> Vec<&Candidate> {
        distinct(self.tables.iter().flat_map(|table| &table.slots))
    }

    /// A random input to mutate, from the feedbacks with this `aim`. It prefers inputs whose keys
    /// are new or seldom reached, and under `Aim::Novelty` also those that are cheap to run.
    pub fn promising(&self, aim: Aim, rng: &mut ChaCha8Rng) -> Option<Parent<'_>> {
        let weight = |slot: &Kept| match aim {
            _ if slot.kind == SignalKind::Full => 0.0,
            Aim::Novelty => 1.0 / ((HEAD_START + slot.tries as f64).powi(2) * slot.cost),
            Aim::Work | Aim::Time => 1.0 / (HEAD_START + slot.tries as f64),
        };
        let mut weights = vec![0.0; FEEDBACKS.len()];
        for (at, table) in self.tables.iter().enumerate() {
            if FEEDBACKS[at].aim == aim {
                // The square root keeps a feedback with thousands of keys from crowding out others.
                weights[at] = table.slots.iter().map(weight).sum::<f64>().sqrt();
            }
        }
        let feedback = *Vec::from_iter(0..weights.len())
            .choose_weighted(rng, |&at| weights[at])
            .ok()?;
        let slots = &self.tables[feedback].slots;
        let slot = slots.choose_weighted(rng, weight).ok()?;
        Some(Parent {
            candidate: &slot.candidate,
            feedback: FEEDBACKS[feedback],
            kind: slot.kind,
            lineage: MadeBy::Mutation {
                feedback,
                slot: slots.element_offset(slot)?,
            },
        })
    }
}

fn distinct<'a>(slots: impl IntoIterator<Item = &'a Kept>) -> Vec<&'a Candidate> {
    let mut seen = HashSet::new();
    let slots = slots
        .into_iter()
        .filter(|slot| seen.insert(Arc::as_ptr(&slot.candidate)));
    slots.map(|slot| &*slot.candidate).collect()
}
