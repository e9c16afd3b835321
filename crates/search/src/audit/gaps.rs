//! Finds *gaps* in a test suite: behaviours of the right solutions that no case shows, and
//! *families* of hard inputs, such as star-shaped trees, that it lacks.
//!
//! A fuzzing search shows which behaviours are possible. Each *feedback*, such as branch coverage,
//! turns a run into *signals*, pairs of a key and a value. The *corpus* keeps the best inputs.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use rayon::prelude::*;

use super::context::AuditContext;
use super::{Finding, FindingKind, ProblemAudit};
use crate::feedback::{Aim, FEEDBACKS, LARGEST_PARENT, RunData, Signal, SignalKind, loops::LOOPS};
use crate::{
    Answer, Candidate, Corpus, Dictionary, Domain, Pacing, Reference, Search, SearchLimits,
    Signals, Sources, Tested, Tracers, Wait,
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

/// The limits of an audit's search. It adds no cases, so it is brief, and traces only one solution.
const AUDIT_RUNS: u64 = 500;
const AUDIT_TIME: Duration = Duration::from_secs(10);
/// An input is a gap if a loop runs this many times as often as on any case of its size.
const MORE_WORK: u64 = 2;
/// A loop that runs less often than this is no gap, whatever the cases do.
const LEAST_WORK: u64 = 32;
/// A family is not worth a case if its input has at most this many tokens, of at most this length.
const FEW_TOKENS: usize = 20;
const SHORT_TOKEN: usize = 4;

/// A behaviour: the index of a feedback in [`FEEDBACKS`], and one of its keys.
pub type Feature = (usize, u64);

/// Runs instrumented builds of the right solutions, to see how they behave on an input.
pub struct Explorer<'a> {
    domain: &'a Domain<'a>,
    sources: &'a Sources<'a>,
    tracers: Tracers<'a>,
    programs: usize,
    reference: Reference<'a>,
}

impl<'a> Explorer<'a> {
    pub fn new(domain: &'a Domain, sources: &'a Sources, programs: Vec<Program>) -> Result<Self> {
        Ok(Explorer {
            domain,
            sources,
            programs: programs.len(),
            tracers: Tracers::new(domain, programs, sources.sample()?, Pacing::Counted),
            reference: Reference::new(domain.harness)?,
        })
    }

    /// What the right solutions do on an input. `known` is its answer, if the caller has that.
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
        let ask = || {
            self.reference
                .answer(trial, Wait::Rationed(trial.limits.time))
        };
        let answer = match known {
            Some(known) => Some(known.clone()),
            None => ask().and_then(Answer::unless_crashed).unwrap_or_else(|_| {
                let warning = Error::new("the reference fails on some valid inputs")
                    .help("`judge stress` on the reference shrinks such an input");
                self.domain.harness.engine.warn(&warning);
                None
            }),
        };
        if answer.is_none() {
            return Ok(Signals::default());
        }
        let trace = |program| Ok(self.tracers.trace(program, &candidate.input, cancel)?.trace);
        let traces: Vec<_> = (0..self.programs).map(trace).collect::<Result<_>>()?;
        let data = RunData {
            answer: answer.as_ref(),
            traces: &traces,
            ..RunData::new(candidate, self.sources.mutator.dictionary)?
        };
        Ok(data.signals())
    }

    /// Searches, starting from the suite's cases. Returns the corpus, and each case's signals.
    pub fn explore(
        &self,
        context: &AuditContext,
        limits: SearchLimits,
    ) -> Result<(Corpus, Vec<Signals>)> {
        let cases = &context.suite.cases;
        let seeds = Vec::from_iter(cases.iter().map(|case| Candidate::of_case(case, None)));
        let signals = |(seed, case): (_, &ReadyCase)| self.signals(seed, Some(&case.answer), NEVER);
        let in_suite: Vec<_> = seeds
            .par_iter()
            .zip(cases)
            .map(signals)
            .collect::<Result<_>>()?;
        let mut corpus = Corpus::default();
        for (seed, signals) in seeds.into_iter().zip(&in_suite) {
            corpus.add(seed, signals);
        }
        let sources = self.sources.for_exploring(limits);
        let search = Search::new(limits, sources, corpus).skipping_repeats(&self.reference.cache);
        let test = |candidate: &Candidate, cancel: Cancel| {
            Ok(Tested::<()> {
                signals: self.signals(candidate, None, cancel)?,
                found: None,
            })
        };
        search.next_find(&test)?;
        Ok((search.finish(), in_suite))
    }

    /// The inputs of the corpus that fill a gap, each with the behaviours that the suite lacks.
    pub fn gaps(
        &self,
        corpus: &Corpus,
        in_suite: &[Signals],
    ) -> Result<Vec<(Candidate, BTreeSet<Feature>)>> {
        let inputs = corpus.inputs();
        let signals: Vec<_> = inputs
            .par_iter()
            .map(|it| self.signals(it, None, NEVER))
            .collect::<Result<_>>()?;
        let have = best_values(in_suite);
        let possible = best_values(&signals);
        let is_gap = |&(feature, value): &(Feature, u64)| {
            let have = have.get(&feature);
            let best = possible[&feature];
            match FEEDBACKS[feature.0].aim {
                // Three quarters of the best count will do, so that one case can serve many loops.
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

/// The signals that some case should match, with their values: behaviours that are merely present
/// (`Feature`), best scores (`Record`), and counts of work.
fn values(signals: &Signals) -> impl Iterator<Item = (Feature, u64)> {
    let is_wanted = |(feedback, signal): &(usize, &Signal)| {
        FEEDBACKS[*feedback].aim == Aim::Work
            || matches!(signal.kind, SignalKind::Feature | SignalKind::Record)
    };
    let wanted = signals.all().filter(is_wanted);
    wanted.map(|(feedback, signal)| ((feedback, signal.key), signal.value))
}

fn best_values(all: &[Signals]) -> BTreeMap<Feature, u64> {
    let mut best = BTreeMap::new();
    for (feature, value) in all.iter().flat_map(values) {
        let highest = best.entry(feature).or_insert(0);
        *highest = value.max(*highest);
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

/// The families that suit the input, and that no `generate` rule names and `harden` has not added.
pub fn missing_families(domain: &Domain) -> Vec<(Strategy, Finding)> {
    let problem = domain.harness.problem;
    let Some(spec) = domain.spec() else {
        return Vec::new();
    };
    let is_missing = |family: Strategy| {
        let mut of_rules = problem.rules.iter().map(|rule| match rule.recipe {
            Recipe::Drawn { strategy, .. } => strategy,
            Recipe::Printed { .. } => None,
        });
        // The name of an added case is its label, a dash and a digest.
        let mut labels = problem
            .cases
            .iter()
            .filter_map(|it| it.name.rsplit_once('-'));
        let label = family_label(family);
        !of_rules.any(|it| it == Some(family)) && !labels.any(|it| it.0.ends_with(&label))
    };
    let can_be_hard = |family| {
        let Ok(Some(drawn)) = spec.draw_family(family, 0, 0, SearchSize::Medium, NEVER) else {
            return false;
        };
        let mut tokens = drawn.bytes.split(u8::is_ascii_whitespace);
        tokens.clone().count() > FEW_TOKENS || tokens.any(|it| it.len() > SHORT_TOKEN)
    };
    let mut missing = Vec::new();
    for family in spec.families() {
        if is_missing(family) && can_be_hard(family) {
            let message = format!("no case is of the family `{family}`");
            let finding = Finding::new(FindingKind::Family, &family.to_string(), message);
            missing.push((family, finding));
        }
    }
    missing
}

/// Fills in `audit.gaps`. It does nothing without a description, a reference and a right solution.
pub fn audit(context: &AuditContext, audit: &mut ProblemAudit) -> Result<()> {
    let harness = &context.harness;
    let domain = Domain::new(harness);
    let (Some(description), Some(first), true) = (
        domain.description,
        context.accepted.first(),
        harness.can_build_reference(),
    ) else {
        return Ok(());
    };
    let programs = vec![first.submission.program.clone()];
    let dictionary = Dictionary::of(&programs);
    // There is nothing to search if no inputs can be generated from the description.
    let Ok(sources) = Sources::new(&domain, 0, None, &dictionary) else {
        return Ok(());
    };
    let engine = harness.engine;
    let log = (engine.store).log(Section::Results, harness.key().with("gaps"));
    let key = first.runnable.key.with(&description.text);
    let key = key.with(context.suite.fingerprint());
    context.stage("exploring", 1);
    let features: BTreeSet<Feature> = context.cached(&log, key, || {
        let explorer = Explorer::new(&domain, &sources, programs)?;
        let limits = SearchLimits::new(engine.settings.jobs, Some(AUDIT_RUNS), Some(AUDIT_TIME));
        let (corpus, in_suite) = explorer.explore(context, limits)?;
        let gaps = explorer.gaps(&corpus, &in_suite)?.into_iter();
        Ok(gaps.flat_map(|(_, features)| features).collect())
    })?;
    // A search nearly always beats some loop's record, so that is not worth a report.
    audit.gaps = findings(features.iter().filter(|it| it.0 != LOOPS.index()));
    let families = missing_families(&domain).into_iter();
    audit.gaps.extend(families.map(|(_, finding)| finding));
    Ok(())
}
