//! Picks the random inputs on which the right solutions behave most unusually, for `judge harden`
//! to add to the suite. A *behaviour* is something seen in a run, such as a branch being taken.
//!
//! The inputs that a guided search keeps are short and regular, and show each behaviour once. A
//! random input mixes a rare behaviour with many others, as the faults of real solutions often
//! need.

use std::collections::{BTreeMap, HashMap};

use parking_lot::Mutex;

use super::additions::Extra;
use crate::audit::cover::by_gain;
use crate::audit::gaps::{Explorer, Feature};
use crate::audit::{Finding, FindingKind};
use crate::candidate::digest;
use crate::feedback::{Signal, SignalKind, branches::BRANCHES};
use crate::{Candidate, Corpus, Pacing, Search, SearchLimits, Signals, Sources, Tested};
use judge_exec::error::Result;
use judge_exec::process::{Cancel, NEVER};
use judge_spec::SearchSize;

/// The most cases that are added for their rare behaviours.
const MOST_ADDED: usize = 32;
/// A behaviour is rare if fewer than one random input in this many shows it.
const RARE: usize = 5;
/// What a further case with a rare behaviour is worth, by how many show it already.
const WORTH: [f64; 6] = [1.0, 0.6, 0.4, 0.25, 0.15, 0.1];

/// Small and medium random inputs, made with no guidance from earlier runs.
pub struct RareDraws {
    /// Shortest first.
    inputs: Vec<Candidate>,
    /// The rare behaviours of each input.
    behaviours: Vec<Vec<Feature>>,
    /// Greater for a behaviour that fewer inputs show.
    rarity: HashMap<Feature, f64>,
}

impl RareDraws {
    /// Makes the inputs, and runs the right solutions on each to learn its behaviours.
    pub fn new(sources: &Sources, explorer: &Explorer, limits: SearchLimits) -> Result<Self> {
        let drawn = Mutex::new(BTreeMap::new());
        let test = |candidate: &Candidate, cancel: Cancel| {
            let signals = explorer.signals(candidate, None, cancel)?;
            let own = Vec::from_iter(behaviours(&signals));
            if !own.is_empty() {
                let order = (candidate.input.len(), *digest(&candidate.input)?.as_bytes());
                drawn.lock().insert(order, (candidate.clone(), own));
            }
            Ok(Tested::<()>::unguided(None))
        };
        let limits = SearchLimits {
            runs: limits.runs / 2,
            pacing: Pacing::Counted,
            ..limits
        };
        let list = sources.unguided(limits, SearchSize::Medium);
        Search::new(limits, list, Corpus::default()).next_find(&test)?;
        let (inputs, mut behaviours): (Vec<_>, Vec<_>) = drawn.into_inner().into_values().unzip();
        let all = counts(behaviours.iter().flatten().copied());
        let rare = all.into_iter().filter(|it| it.1 * RARE < inputs.len());
        let rarity = |(behaviour, count)| (behaviour, (inputs.len() as f64 / count as f64).sqrt());
        let rarity = HashMap::from_iter(rare.map(rarity));
        for own in &mut behaviours {
            own.retain(|it| rarity.contains_key(it));
        }
        Ok(Self {
            inputs,
            behaviours,
            rarity,
        })
    }

    /// The inputs with the most and the rarest behaviours, rarest first.
    pub fn rarest(&self, most: usize) -> Vec<&Candidate> {
        let chosen = by_gain(&self.behaviours, |it, _| self.rarity[it], most);
        Vec::from_iter(chosen.into_iter().map(|at| &self.inputs[at]))
    }

    /// The inputs whose rare behaviours the suite lacks most. `in_suite` is what its cases show.
    pub fn extras(&self, explorer: &Explorer, in_suite: &[Signals]) -> Result<Vec<Extra>> {
        let held = counts(in_suite.iter().flat_map(behaviours));
        let gain = |behaviour: &Feature, chosen: usize| {
            let cases = chosen + held.get(behaviour).unwrap_or(&0);
            WORTH.get(cases).unwrap_or(&0.0) * self.rarity[behaviour]
        };
        let message = "few cases show what the right solutions seldom do on random inputs";
        let extra = |at: usize| {
            Ok(Extra {
                candidate: self.inputs[at].clone(),
                signals: explorer.signals(&self.inputs[at], None, NEVER)?,
                finding: Finding::new(FindingKind::Uncovered, "rare", message.into()),
            })
        };
        let chosen = by_gain(&self.behaviours, gain, MOST_ADDED);
        chosen.into_iter().map(extra).collect()
    }
}

/// The features of a run, and roughly how often it took each branch.
fn behaviours(signals: &Signals) -> impl Iterator<Item = Feature> {
    let branches = BRANCHES.index();
    let is_wanted = move |&(at, signal): &(usize, &Signal)| {
        at == branches || signal.kind == SignalKind::Feature
    };
    let wanted = signals.all().filter(is_wanted);
    wanted.map(|(at, signal)| (at, signal.key))
}

fn counts(behaviours: impl Iterator<Item = Feature>) -> HashMap<Feature, usize> {
    let mut counts = HashMap::new();
    for behaviour in behaviours {
        *counts.entry(behaviour).or_default() += 1;
    }
    counts
}
