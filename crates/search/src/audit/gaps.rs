//! Finds *gaps* in a test suite: behaviours of the right solutions that no case shows, and
//! *families* of hard inputs, such as star-shaped trees, that it lacks.
//!
//! A fuzzing search shows which behaviours are possible. Each *feedback*, such as branch coverage,
//! turns a run into *signals*, pairs of a key and a value. The *corpus* keeps the best inputs.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Once;
use std::time::{Duration, Instant};

use rayon::prelude::*;

use super::context::AuditContext;
use super::{Finding, FindingKind, ProblemAudit};
use crate::feedback::{Aim, FEEDBACKS, LARGEST_PARENT, RunData, Signal, SignalKind};
use crate::{
    Answer, Candidate, Corpus, Dictionary, Domain, Pacing, Reference, Search, SearchLimits,
    Signals, Sources, Tested, Tracers, Wait,
};
use judge_exec::data::{Data, Excerpt};
use judge_exec::error::{Context, Error, Result};
use judge_exec::process::{Cancel, NEVER, Start};
use judge_exec::program::Program;
use judge_exec::store::Section;
use judge_judging::run::{CaseResult, duration};
use judge_judging::suite::ReadyCase;
use judge_judging::trial::Trial;
use judge_spec::{SearchSize, Strategy};

/// The limits of an audit's search. It adds no cases, so it is brief, and traces only one solution.
const AUDIT_RUNS: u64 = 500;
const AUDIT_TIME: Duration = Duration::from_secs(10);
const FAMILY_TIME: Duration = Duration::from_secs(3);
/// An input is a gap if a loop runs this many times as often as on any case of its size.
const MORE_WORK: u64 = 2;
/// A loop that runs less often than this is no gap, whatever the cases do.
const LEAST_WORK: u64 = 32;
/// How much of an answer is searched for its extremes.
const ANSWER_BYTES: usize = 64 << 10;
/// How much of an input a warning quotes.
const SHOWN_INPUT: usize = 60;
/// The keys of an answer's amounts. Those of branches have a zero in their lowest byte.
const GREATEST_NUMBER: u64 = 1;
const LEAST_NUMBER: u64 = 2;
const ANSWER_LENGTH: u64 = 3;

/// A behaviour: the index of a feedback in [`FEEDBACKS`], and one of its keys.
type Feature = (usize, u64);

/// Runs instrumented builds of the right solutions, to see how they behave on an input.
pub struct Explorer<'a> {
    pub domain: &'a Domain<'a>,
    sources: &'a Sources<'a>,
    tracers: Tracers<'a>,
    programs: usize,
    pub reference: Reference<'a>,
    warned: Once,
}

/// What the right solutions did on an input.
#[derive(Default)]
pub struct Observed {
    pub answer: Data,
    /// How long the reference took.
    pub time: Duration,
    /// Empty for a large input.
    pub signals: Signals,
    /// Keys and their positive amounts, which compare across inputs of any size: how often each busy
    /// branch was taken, and how far the answer's numbers and its length go.
    pub amounts: Vec<(u64, u64)>,
}

impl<'a> Explorer<'a> {
    pub fn new(domain: &'a Domain, sources: &'a Sources, programs: Vec<Program>) -> Result<Self> {
        Ok(Explorer {
            domain,
            sources,
            programs: programs.len(),
            tracers: Tracers::new(domain, programs, sources.sample()?, Pacing::Counted),
            reference: Reference::new(domain.harness)?,
            warned: Once::new(),
        })
    }

    /// `known` is the input's answer, if the caller has that. `None` if the input has no answer,
    /// since the reference is too slow for it or fails.
    pub fn observe(
        &self,
        candidate: &Candidate,
        known: Option<&Data>,
        cancel: Cancel,
    ) -> Result<Option<Observed>> {
        let trial = self.domain.trial(&candidate.input, Start::Warm, cancel);
        let started = Instant::now();
        let answer = match known {
            Some(known) => Some(known.clone()),
            None => self.answer(trial),
        };
        let Some(answer) = answer else {
            return Ok(None);
        };
        let time = started.elapsed();
        let is_large = candidate.input.len() > LARGEST_PARENT;
        let programs = if is_large {
            self.programs.min(1)
        } else {
            self.programs
        };
        let trace = |program| Ok(self.tracers.trace(program, &candidate.input, cancel)?.trace);
        let traces: Vec<_> = (0..programs).map(trace).collect::<Result<_>>()?;
        let data = RunData {
            answer: Some(&answer),
            traces: &traces,
            ..RunData::new(candidate, self.sources.mutator.dictionary)?
        };
        let edges = traces.iter().take(1).flatten().flat_map(|it| &it.edges);
        let busy = edges.filter(|it| it.1 >= LEAST_WORK);
        let mut amounts = Vec::from_iter(busy.map(|&(edge, count)| (edge << 8, count)));
        amounts.extend(amounts_of(&answer)?);
        Ok(Some(Observed {
            signals: data.signals(),
            answer,
            time,
            amounts,
        }))
    }

    /// The reference's answer. The first input on which it fails gets a warning.
    fn answer(&self, trial: Trial) -> Option<Data> {
        let wait = Wait::Rationed(trial.limits.time);
        let cause = match self.reference.answer(trial, wait) {
            Ok(Answer::TooHard) => "it runs out of time or memory".to_owned(),
            Ok(Answer::Crashed(crash)) => crash.error.message.clone(),
            Ok(answer) => return answer.given(),
            Err(error) => error.message.clone(),
        };
        self.warned.call_once(|| {
            let input = Excerpt::head(trial.input, SHOWN_INPUT).text;
            let warning =
                Error::new("the reference fails on some valid inputs, so they are left out")
                    .detail(format!("{cause}, on an input that starts:\n{input}"))
                    .help("`judge stress` on the reference shrinks such an input");
            self.domain.harness.engine.warn(&warning);
        });
        None
    }

    fn signals(&self, candidate: &Candidate, cancel: Cancel) -> Result<Signals> {
        let observed = self.observe(candidate, None, cancel)?;
        Ok(observed.unwrap_or_default().signals)
    }

    /// What they do on each case of the suite.
    pub fn observe_suite(&self, context: &AuditContext) -> Result<Vec<Observed>> {
        let runs = &context.accepted[0].cases;
        let observe = |(case, run): (&ReadyCase, &CaseResult)| {
            let observed =
                self.observe(&Candidate::of_case(case, None), Some(&case.answer), NEVER)?;
            Ok(Observed {
                time: duration(run.cpu_ms),
                ..observed.unwrap_or_default()
            })
        };
        context
            .suite
            .cases
            .par_iter()
            .zip(runs)
            .map(observe)
            .collect()
    }

    /// Searches, starting from the suite's cases, whose signals are `in_suite`.
    fn explore(
        &self,
        context: &AuditContext,
        in_suite: &[Signals],
        limits: SearchLimits,
    ) -> Result<Corpus> {
        let mut corpus = Corpus::default();
        for (case, signals) in context.suite.cases.iter().zip(in_suite) {
            corpus.add(Candidate::of_case(case, None), signals);
        }
        let sources = self.sources.for_exploring(limits);
        let search = Search::new(limits, sources, corpus).skipping_repeats(&self.reference.cache);
        let test = |candidate: &Candidate, cancel: Cancel| {
            Ok(Tested::<()> {
                signals: self.signals(candidate, cancel)?,
                found: None,
            })
        };
        search.next_find(&test)?;
        Ok(search.finish())
    }

    /// The families whose input of full size takes some amount much further than any case does.
    fn missing_families(&self, in_suite: &[Observed]) -> Result<Vec<String>> {
        let Some(spec) = self.domain.spec() else {
            return Ok(Vec::new());
        };
        let mut highest = BTreeMap::new();
        for &(key, amount) in in_suite.iter().flat_map(|it| &it.amounts) {
            let known = highest.entry(key).or_insert(LEAST_WORK);
            *known = amount.max(*known);
        }
        let is_beyond = |&(key, amount): &(u64, u64)| {
            amount / MORE_WORK > *highest.get(&key).unwrap_or(&LEAST_WORK)
        };
        let end = Instant::now() + FAMILY_TIME;
        let is_over = || Instant::now() > end;
        let missing = |family: Strategy| {
            if !is_over()
                && let Ok(Some(drawn)) = spec.draw_family(family, 0, 0, SearchSize::Full, &is_over)
                && let Some(valid) = self.domain.admit(Candidate::new(drawn.bytes, ""), NEVER)?
                && let Some(observed) = self.observe(&valid, None, NEVER)?
                && observed.amounts.iter().any(is_beyond)
            {
                return Ok(Some(family.to_string()));
            }
            Ok(None)
        };
        let families = spec.families().into_par_iter().map(missing);
        Ok(families
            .collect::<Result<Vec<_>>>()?
            .into_iter()
            .flatten()
            .collect())
    }

    /// The behaviours that inputs of the corpus show, and that the suite lacks.
    fn gaps(&self, corpus: &Corpus, in_suite: &[Signals]) -> Result<BTreeSet<Feature>> {
        let inputs = corpus.inputs().into_par_iter();
        let signals: Vec<_> = inputs
            .map(|it| self.signals(it, NEVER))
            .collect::<Result<_>>()?;
        let have = best_values(in_suite);
        let possible = best_values(&signals);
        let is_gap = |&(feature, best): &(Feature, u64)| {
            let have = have.get(&feature);
            match FEEDBACKS[feature.0].aim {
                Aim::Work => best >= LEAST_WORK.max(have.map_or(0, |it| it * MORE_WORK)),
                _ => have.is_none(),
            }
        };
        Ok(possible.into_iter().filter(is_gap).map(|it| it.0).collect())
    }
}

/// How far the numbers and the length of an answer go.
fn amounts_of(answer: &Data) -> Result<impl Iterator<Item = (u64, u64)> + use<>> {
    let head = answer.head(ANSWER_BYTES).context("cannot read an answer")?;
    let tokens = head.split(u8::is_ascii_whitespace);
    let numbers = tokens.filter_map(|it| str::from_utf8(it).ok()?.parse::<f64>().ok());
    let (least, greatest) = numbers.fold((0.0, 0.0), |ends: (f64, f64), it| {
        (ends.0.min(it), ends.1.max(it))
    });
    let amounts = [
        (GREATEST_NUMBER, greatest as u64),
        (LEAST_NUMBER, -least as u64),
        (ANSWER_LENGTH, answer.len()),
    ];
    Ok(amounts.into_iter().filter(|it| it.1 > 0))
}

/// The signals that some case should match, with their values: behaviours that are merely present,
/// and counts of work.
fn values(signals: &Signals) -> impl Iterator<Item = (Feature, u64)> {
    let is_wanted = |(feedback, signal): &(usize, &Signal)| {
        FEEDBACKS[*feedback].aim == Aim::Work || signal.kind == SignalKind::Feature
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

/// The finding that the suite lacks a behaviour of the feedback with this index.
pub fn finding(feedback: usize) -> Finding {
    let feedback = FEEDBACKS[feedback];
    let message = format!("some input {}, and no small case does so", feedback.reason);
    Finding::new(FindingKind::Uncovered, feedback.name, message)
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
    let log = (engine.store).log(Section::Results, harness.key().with("gaps and families"));
    let key = first.runnable.key.with(&description.text);
    let key = key.with(context.suite.fingerprint());
    context.stage("exploring", 1);
    let (feedbacks, families): (BTreeSet<usize>, Vec<String>) =
        context.cached(&log, key, || {
            let explorer = Explorer::new(&domain, &sources, programs)?;
            let observed = explorer.observe_suite(context)?;
            let families = explorer.missing_families(&observed)?;
            let in_suite = Vec::from_iter(observed.into_iter().map(|it| it.signals));
            let limits =
                SearchLimits::new(engine.settings.jobs, Some(AUDIT_RUNS), Some(AUDIT_TIME));
            let gaps = explorer.gaps(&explorer.explore(context, &in_suite, limits)?, &in_suite)?;
            Ok((gaps.into_iter().map(|it| it.0).collect(), families))
        })?;
    audit.gaps = feedbacks.into_iter().map(finding).collect();
    audit.gaps.extend(families.iter().map(|family| {
        let message = format!("the family `{family}` takes the solution further than any case");
        Finding::new(FindingKind::Family, family, message)
    }));
    Ok(())
}
