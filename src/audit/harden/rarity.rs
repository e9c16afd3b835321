//! The random inputs on which the right solutions behave most unusually.
//!
//! What a search keeps is short and regular, and shows each behaviour once. A random input mixes a
//! rare behaviour with many others, as the faults of real solutions often need.

use std::collections::{BTreeMap, HashMap};

use parking_lot::Mutex;

use super::extension::Extra;
use super::goals::Goals;
use crate::audit::cover::by_gain;
use crate::audit::gaps::{Explorer, Feature};
use crate::audit::{Finding, FindingKind};
use crate::error::{Context, Result};
use crate::exec::Cancel;
use crate::search::feedback::{SignalKind, coverage::COVERAGE};
use crate::search::{Candidate, Corpus, Pacing, Search, SearchLimits, Signals, Sources, Tested};

const DRAWS: u64 = 4000;
const MOST_ADDED: usize = 24;
/// A behaviour is rare if fewer than one draw in this many shows it.
const RARE: usize = 5;
/// What a further case with a rare behaviour is worth, by how many show it already.
const WORTH: [f64; 5] = [1.0, 0.6, 0.36, 0.2, 0.1];

/// `shown` is what the suite's cases show.
pub fn find(
    goals: &Goals,
    sources: &Sources,
    explorer: &Explorer,
    shown: &[Signals],
    limits: SearchLimits,
) -> Result<Vec<Extra>> {
    if sources.is_empty() {
        return Ok(Vec::new());
    }
    goals.context.stage("drawing rare cases", 1);
    let drawn = draw(sources, explorer, limits)?;
    let in_draws = counts(drawn.iter().map(|it| &it.1));
    let in_suite = counts(shown.iter());
    let is_rare = |it: &Feature| in_draws[it] * RARE < drawn.len();
    let rare = |(_, signals): &(_, _)| Vec::from_iter(behaviours(signals).filter(is_rare));
    let gain = |behaviour: &Feature, chosen: usize| {
        let rarity = (drawn.len() as f64 / in_draws[behaviour] as f64).sqrt();
        let cases = chosen + in_suite.get(behaviour).unwrap_or(&0);
        WORTH.get(cases).map_or(0.0, |worth| worth * rarity)
    };
    let message = "few cases show what the right solutions seldom do on random inputs";
    let chosen = by_gain(&Vec::from_iter(drawn.iter().map(rare)), gain, MOST_ADDED);
    Ok(Vec::from_iter(chosen.into_iter().map(|at| Extra {
        candidate: drawn[at].0.clone(),
        signals: drawn[at].1.clone(),
        finding: Finding::new(FindingKind::Uncovered, "rare", message.into()),
    })))
}

/// Distinct inputs with what they show, shortest first.
fn draw(
    sources: &Sources,
    explorer: &Explorer,
    limits: SearchLimits,
) -> Result<Vec<(Candidate, Signals)>> {
    let limits = SearchLimits {
        runs: limits.runs.min(DRAWS),
        pacing: Pacing::Counted,
        ..limits
    };
    let drawn = Mutex::new(BTreeMap::new());
    let test = |candidate: &Candidate, cancel: Cancel| {
        let signals = explorer.signals(candidate, None, cancel)?;
        let digest = candidate.input.digest().context("cannot read an input")?;
        if !signals.by_feedback.is_empty() {
            let order = (candidate.input.len(), *digest.as_bytes());
            drawn.lock().insert(order, (candidate.clone(), signals));
        }
        Ok(Tested::<()>::unguided(None))
    };
    Search::new(limits, sources.assorted(), Corpus::default()).next_find(&test, &|_| {})?;
    Ok(drawn.into_inner().into_values().collect())
}

/// The features of a run, and roughly how often it took each branch.
fn behaviours(signals: &Signals) -> impl Iterator<Item = Feature> {
    (0..).zip(&signals.by_feedback).flat_map(|(at, signals)| {
        let is_coverage = at == COVERAGE.index();
        let wanted = signals
            .iter()
            .filter(move |it| is_coverage || it.kind == SignalKind::Feature);
        wanted.map(move |it| (at, it.key))
    })
}

fn counts<'a>(all: impl Iterator<Item = &'a Signals>) -> HashMap<Feature, usize> {
    let mut counts = HashMap::new();
    for behaviour in all.flat_map(behaviours) {
        *counts.entry(behaviour).or_default() += 1;
    }
    counts
}
