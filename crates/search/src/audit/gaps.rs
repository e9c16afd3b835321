//! What the right solutions can do and no case makes them do, and the families of hard inputs that
//! the suite lacks. A search with feedback shows what is possible.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::time::Duration;

use rayon::prelude::*;

use super::context::AuditContext;
use super::{Finding, FindingKind, ProblemAudit};
use crate::feedback::{Aim, FEEDBACKS, LARGEST_PARENT, RunData, SignalKind, loops::LOOPS};
use crate::{
    Candidate, Corpus, Dictionary, Domain, Oracle, Pacing, Search, SearchLimits, Signals, Sources,
    Tested, Tracers, Wait,
};
use judge_exec::data::Data;
use judge_exec::error::{Error, Result};
use judge_exec::process::{Cancel, NEVER, Start};
use judge_exec::program::Program;
use judge_exec::store::Section;
use judge_judging::problem::Recipe;
use judge_judging::run::counted;
use judge_judging::suite::ReadyCase;
use judge_spec::{SearchSize, Strategy};

/// An audit only reports, so it searches briefly, and with the first solution alone.
const AUDIT_RUNS: u64 = 500;
const AUDIT_TIME: Duration = Duration::from_secs(10);
/// An input is a gap if a loop runs this many times as often as on any case of its size, and at
/// least as often as the second figure.
const MORE_WORK: u64 = 2;
const LEAST_WORK: u64 = 32;
/// Where inputs hold only this many tokens of this length, no family is harder than another.
const FEW_TOKENS: usize = 20;
const SHORT_TOKEN: usize = 4;

/// A key of a feedback, after the place of that feedback.
pub type Feature = (usize, u64);

/// Runs the right solutions for their feedback.
pub struct Explorer<'a> {
    domain: &'a Domain<'a>,
    sources: &'a Sources<'a>,
    tracers: Tracers<'a>,
    programs: usize,
    oracle: Oracle<'a>,
}

impl<'a> Explorer<'a> {
    pub fn new(domain: &'a Domain, sources: &'a Sources, programs: Vec<Program>) -> Result<Self> {
        Ok(Explorer {
            domain,
            sources,
            programs: programs.len(),
            tracers: Tracers::new(domain, programs, sources.sample()?, Pacing::Counted),
            oracle: Oracle::new(domain.harness)?,
        })
    }

    /// Empty if the input has no answer, since the reference is too slow for it or fails.
    pub fn signals(
        &self,
        candidate: &Candidate,
        known: Option<&Data>,
        cancel: Cancel,
    ) -> Result<Signals> {
        let trial = self.domain.trial(&candidate.input, Start::Warm, cancel);
        if candidate.input.len() > LARGEST_PARENT {
            return Ok(Signals::default());
        }
        let ask = || self.oracle.answer(trial, Wait::Rationed(trial.limits.time));
        let answer = known
            .map_or_else(ask, |it| Ok(Some(it.clone())))
            .unwrap_or_else(|_| {
                let warning = Error::new("the reference fails on some valid inputs")
                    .help("`judge stress` on the reference shrinks such an input");
                self.domain.harness.engine.warn(&warning);
                None
            });
        if answer.is_none() {
            return Ok(Signals::default());
        }
        let trace = |program| Ok(self.tracers.trace(program, &candidate.input, cancel)?.trace);
        let traces: Vec<_> = (0..self.programs).map(trace).collect::<Result<_>>()?;
        let data = RunData::new(candidate, &self.sources.mutations.dictionary)?;
        Ok(RunData {
            answer: answer.as_ref(),
            traces: &traces,
            ..data
        }
        .signals())
    }

    /// Searches from the suite's cases. Returns the corpus, and what those cases show.
    pub fn explore(
        &self,
        context: &AuditContext,
        limits: SearchLimits,
    ) -> Result<(Corpus, Vec<Signals>)> {
        let cases = &context.suite.cases;
        let seeds = Vec::from_iter(cases.iter().map(Candidate::of_case));
        let signals = |(seed, case): (_, &ReadyCase)| self.signals(seed, Some(&case.answer), NEVER);
        let shown: Vec<_> = seeds
            .par_iter()
            .zip(cases)
            .map(signals)
            .collect::<Result<_>>()?;
        let mut corpus = Corpus::default();
        seeds
            .into_iter()
            .zip(&shown)
            .for_each(|(seed, signals)| corpus.add(seed, signals));
        let search = Search::new(limits, self.sources.for_exploring(), corpus);
        let test = |candidate: &Candidate, cancel: Cancel| {
            Ok(Tested::<()> {
                signals: self.signals(candidate, None, cancel)?,
                found: None,
            })
        };
        search.next_find(&test, &|_| {})?;
        Ok((search.into_corpus(), shown))
    }

    /// The inputs of the corpus that show something which `shown` does not, each with what that is.
    pub fn gaps(
        &self,
        corpus: &Corpus,
        shown: &[Signals],
    ) -> Result<Vec<(Candidate, BTreeSet<Feature>)>> {
        let inputs = corpus.inputs();
        let signals: Vec<_> = inputs
            .par_iter()
            .map(|it| self.signals(it, None, NEVER))
            .collect::<Result<_>>()?;
        let (have, possible) = (best_values(shown), best_values(&signals));
        let is_gap = |&(feature, value): &(Feature, u64)| {
            let (have, best) = (have.get(&feature), possible[&feature]);
            match FEEDBACKS[feature.0].aim {
                // An input that comes close will do, so that one case serves many loops.
                Aim::Work => {
                    4 * value >= 3 * best
                        && value >= LEAST_WORK.max(have.map_or(0, |it| it * MORE_WORK))
                }
                _ => value == best && have.is_none_or(|&it| it < best),
            }
        };
        let own = |signals| BTreeSet::from_iter(values(signals).filter(is_gap).map(|it| it.0));
        let gaps = inputs.into_iter().cloned().zip(signals.iter().map(own));
        Ok(gaps.filter(|(_, features)| !features.is_empty()).collect())
    }
}

/// The signals that a suite should match: features, records, and counts of work.
fn values(signals: &Signals) -> impl Iterator<Item = (Feature, u64)> {
    signals
        .by_feedback
        .iter()
        .enumerate()
        .flat_map(|(feedback, signals)| {
            let is_work = FEEDBACKS[feedback].aim == Aim::Work;
            let wanted = signals.iter().filter(move |it| {
                is_work || matches!(it.kind, SignalKind::Feature | SignalKind::Record)
            });
            wanted.map(move |it| ((feedback, it.key), it.value))
        })
}

fn best_values(all: &[Signals]) -> BTreeMap<Feature, u64> {
    let mut best = BTreeMap::new();
    for (feature, value) in all.iter().flat_map(values) {
        best.entry(feature)
            .and_modify(|it| *it = value.max(*it))
            .or_insert(value);
    }
    best
}

/// One finding for each feedback among `features`.
pub fn findings<'a>(features: impl IntoIterator<Item = &'a Feature>) -> Vec<Finding> {
    let features = Vec::from_iter(BTreeSet::from_iter(features));
    let finding = |alike: &[&Feature]| {
        let feedback = FEEDBACKS[alike[0].0];
        let ways = counted(alike.len(), "way");
        let message = format!(
            "some input {}, and no small case does so ({ways})",
            feedback.reason
        );
        Finding::new(FindingKind::Uncovered, feedback.name, message)
    };
    features.chunk_by(|a, b| a.0 == b.0).map(finding).collect()
}

/// The start of the name of a case that `harden` adds for a family.
pub fn family_label(family: Strategy) -> String {
    format!("harden-{family}")
}

/// The families that apply, and that neither a rule names nor `harden` has added.
pub fn missing_families(domain: &Domain) -> Vec<(Strategy, Finding)> {
    let problem = domain.harness.problem;
    let is_missing = |&family: &Strategy| {
        let names_it = |recipe: &Recipe| matches!(recipe, Recipe::Drawn { strategy, .. } if *strategy == Some(family));
        let label = family_label(family);
        let is_added = |name: &str| {
            name.rsplit_once('-')
                .is_some_and(|it| it.0.ends_with(&label))
        };
        !problem.rules.iter().any(|rule| names_it(&rule.recipe))
            && !problem.cases.iter().any(|case| is_added(&case.name))
    };
    let is_telling = |&family: &Strategy| {
        let drawn = domain
            .spec()
            .map(|it| it.draw_family(family, 0, 0, SearchSize::Medium, NEVER));
        drawn.and_then(Result::ok).flatten().is_some_and(|drawn| {
            let mut tokens = drawn.bytes.split(u8::is_ascii_whitespace);
            tokens.clone().count() > FEW_TOKENS || tokens.any(|it| it.len() > SHORT_TOKEN)
        })
    };
    let families = domain.spec().into_iter().flat_map(|spec| spec.families());
    let finding = |family: Strategy| {
        let message = format!("no case is of the family `{family}`");
        (
            family,
            Finding::new(FindingKind::Family, &family.to_string(), message),
        )
    };
    families
        .filter(is_missing)
        .filter(is_telling)
        .map(finding)
        .collect()
}

pub fn audit(context: &AuditContext, audit: &mut ProblemAudit) -> Result<()> {
    let harness = &context.harness;
    let domain = Domain::new(harness, Path::new(""));
    let (Some(description), Some(first), true) = (
        domain.description,
        context.accepted.first(),
        harness.can_build_reference(),
    ) else {
        return Ok(());
    };
    let programs = vec![first.submission.program.clone()];
    // A description that only validates has nothing to search.
    let Ok(sources) = Sources::new(&domain, 0, None, Dictionary::of(&programs)) else {
        return Ok(());
    };
    let log = harness
        .engine
        .store
        .log(Section::Results, harness.key().with("gaps"));
    let key = first
        .runnable
        .key
        .with(&description.text)
        .with(context.suite.fingerprint());
    context.stage("exploring", 1);
    let features: BTreeSet<Feature> = context.cached(&log, key, || {
        let explorer = Explorer::new(&domain, &sources, programs)?;
        let limits = SearchLimits::new(
            harness.engine.settings.jobs,
            Some(AUDIT_RUNS),
            Some(AUDIT_TIME),
        );
        let (corpus, shown) = explorer.explore(context, limits)?;
        Ok(explorer
            .gaps(&corpus, &shown)?
            .into_iter()
            .flat_map(|it| it.1)
            .collect())
    })?;
    // A search nearly always beats some loop's record, so that is not worth a report.
    audit.gaps = findings(features.iter().filter(|it| it.0 != LOOPS.index()));
    audit
        .gaps
        .extend(missing_families(&domain).into_iter().map(|it| it.1));
    Ok(())
}
