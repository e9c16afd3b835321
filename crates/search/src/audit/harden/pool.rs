//! The inputs that `harden` chooses from, each with its answer and its features.

use std::collections::{BTreeMap, HashSet};
use std::time::Duration;

use parking_lot::Mutex;
use rayon::prelude::*;

use crate::audit::bounds::BoundTracker;
use crate::audit::context::AuditContext;
use crate::audit::gaps::{Explorer, Observed};
use crate::candidate::{digest, read};
use crate::feedback::{Aim, FEEDBACKS, LARGEST_PARENT, SignalKind, branches::BRANCHES};
use crate::{Candidate, Corpus, Search, SearchLimits, Signals, Source, Tested};
use judge_exec::data::Data;
use judge_exec::error::Result;
use judge_exec::process::{Cancel, NEVER};
use judge_judging::problem::Subtask;
use judge_judging::suite::ReadyCase;
use judge_spec::{Corner, Strategy};

/// An input on which the right solutions take more steps counts as large, whatever its size.
const MANY_STEPS: u64 = 2_000_000;

/// Something that a good suite has in some case.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Feature {
    /// It catches the suspect with this index.
    Catch(usize),
    /// It reaches the bound with this index in [`Pool::bounds`].
    Bound(usize),
    /// A large input of a strategy that is no family. Wrong solutions often depend on an order or
    /// a range of values that right ones do not notice.
    Strategy(Strategy),
    /// A key of the feedback with this index, such as a branch or a class of answer.
    Behaviour(usize, u64),
    /// Roughly how often a small input takes a branch.
    Count(u64),
    /// A key of [`Observed::amounts`] of a large input, and the order of magnitude of its amount.
    Magnitude(u64, u32),
    /// It comes near the pool's highest value for a key of the feedback with this index.
    Record(usize, u64),
    /// The same for a key of [`Observed::amounts`].
    Extreme(u64),
    Corner(Corner),
}

/// A valid input that the reference answers.
#[derive(Clone)]
pub struct Entry {
    pub candidate: Candidate,
    pub case: ReadyCase,
    /// The reference's time on it.
    pub time: Duration,
    pub is_in_suite: bool,
    pub is_large: bool,
    /// The indices in [`Pool::scopes`] of those that it belongs to.
    pub scopes: Vec<usize>,
    /// The groups that it would belong to as a new case.
    pub groups: Vec<String>,
    /// Whether a solution that failed it would lose points.
    pub costs_points: bool,
    pub features: Vec<Feature>,
    /// Its value for each `Record` and `Extreme`.
    pub values: Vec<(Feature, u64)>,
}

/// The suite's cases, and then the new inputs. No two of the new ones are equal, or equal a case.
pub struct Pool<'a> {
    pub context: &'a AuditContext<'a>,
    pub explorer: &'a Explorer<'a>,
    pub entries: Vec<Entry>,
    /// What is hardened: the whole problem, and then each subtask that has constraints and points.
    pub scopes: Vec<BoundTracker<'a>>,
    /// The bounds that the suite misses, each with its scope.
    pub bounds: Vec<(usize, String)>,
    /// The signals of each case of the suite.
    in_suite: Vec<Signals>,
    digests: HashSet<[u8; 32]>,
}

impl<'a> Pool<'a> {
    pub fn of_suite(context: &'a AuditContext, explorer: &'a Explorer) -> Result<Self> {
        let harness = &context.harness;
        let mut scopes = vec![BoundTracker::new(harness)];
        let subtasks = harness.problem.subtasks.iter();
        scopes.extend(subtasks.filter_map(|it| BoundTracker::of_group(harness, it)));
        let mut bounds = Vec::new();
        let mut members = Vec::new();
        for (index, scope) in scopes.iter().enumerate() {
            let missed = scope.of_suite(context)?.into_iter().filter(|it| !it.1);
            bounds.extend(missed.map(|(bound, _)| (index, bound)));
            let cases_of = |group: &Subtask| harness.problem.cases_of_group(&group.name);
            members.push(scope.group.map(cases_of).transpose()?);
        }
        let mut pool = Pool {
            context,
            explorer,
            entries: Vec::new(),
            scopes,
            bounds,
            in_suite: Vec::new(),
            digests: HashSet::new(),
        };
        let observed = explorer.observe_suite(context)?;
        for (case, observed) in context.suite.cases.iter().zip(observed) {
            let mut entry = pool.entry(Candidate::of_case(case, None), case.clone(), &observed)?;
            let lacks_it =
                |at: &usize| matches!(&members[*at], Some(it) if !it.contains(&*case.name));
            entry.scopes = (0..members.len()).filter(|at| !lacks_it(at)).collect();
            entry.is_in_suite = true;
            pool.digests.insert(*digest(&case.input)?.as_bytes());
            pool.entries.push(entry);
            pool.in_suite.push(observed.signals);
        }
        Ok(pool)
    }

    /// A corpus of the suite's cases in this scope.
    pub fn corpus(&self, scope: usize) -> Corpus {
        let mut corpus = Corpus::default();
        for (entry, signals) in self.entries.iter().zip(&self.in_suite) {
            if entry.scopes.contains(&scope) {
                corpus.add(entry.candidate.clone(), signals);
            }
        }
        corpus
    }

    /// Inputs made for the missing bounds, which a search would seldom hit by chance.
    pub fn at_bounds(&self, seed: u64) -> Result<Vec<Candidate>> {
        let reaching = |(scope, bound): &(usize, String)| {
            let drawn = self.scopes[*scope].draw_reaching(bound, seed);
            let drawn = drawn.map(|it| Candidate::new(it, format!("a draw with {bound}")));
            drawn.map_or(Ok(None), |it| self.explorer.domain.admit(it, NEVER))
        };
        let drawn = self.bounds.par_iter().map(reaching);
        drawn.filter_map(Result::transpose).collect()
    }

    /// Adds those of these valid inputs that are new and have an answer.
    pub fn offer(&mut self, candidates: Vec<Candidate>) -> Result<()> {
        let limits = SearchLimits::new(self.context.harness.engine.settings.jobs, None, None);
        let list = vec![Source::list("Known", &candidates)];
        self.grow(list, limits, Corpus::default()).map(drop)
    }

    /// Adds the inputs of a search that starts from `corpus`, and returns what that has become.
    pub fn grow(
        &mut self,
        sources: Vec<Source>,
        limits: SearchLimits,
        corpus: Corpus,
    ) -> Result<Corpus> {
        self.context.stage("making inputs", 1);
        // In the order of their digests, which does not depend on the workers.
        let new = Mutex::new(BTreeMap::<_, Entry>::new());
        let test = |candidate: &Candidate, cancel: Cancel| {
            let digest = *digest(&candidate.input)?.as_bytes();
            let mut signals = Signals::default();
            if let Some(observed) = self.explorer.observe(candidate, None, cancel)? {
                if !self.digests.contains(&digest)
                    && let Some(entry) = self.new_entry(candidate, &observed)?
                {
                    let mut new = new.lock();
                    let known = new.get(&digest).map(|it| &it.candidate.origin);
                    if known.is_none_or(|origin| candidate.origin < *origin) {
                        new.insert(digest, entry);
                    }
                }
                signals = observed.signals;
            }
            Ok(Tested::<()> {
                signals,
                found: None,
            })
        };
        let search = Search::new(limits, sources, corpus);
        let search = search.skipping_repeats(&self.explorer.reference.cache);
        search.next_find(&test)?;
        let corpus = search.finish();
        for (digest, entry) in new.into_inner() {
            self.digests.insert(digest);
            self.entries.push(entry);
        }
        Ok(corpus)
    }

    /// `None` if the input may not be added to the suite's folder `found/`.
    pub fn new_entry(&self, candidate: &Candidate, observed: &Observed) -> Result<Option<Entry>> {
        let Ok(placement) = self.context.harness.problem.place_found(&candidate.input) else {
            return Ok(None);
        };
        let case = ReadyCase {
            name: "found".into(),
            options: self.explorer.domain.options.clone(),
            input: candidate.input.clone(),
            answer: observed.answer.clone(),
            key: judge_exec::store::Key::new("found"),
            generated: true,
        };
        let mut entry = self.entry(candidate.clone(), case, observed)?;
        entry.groups = placement.groups.iter().map(|it| it.name.clone()).collect();
        entry.costs_points = placement.costs_points();
        for (index, scope) in self.scopes.iter().enumerate() {
            if matches!(scope.group, Some(group) if !entry.groups.contains(&group.name)) {
                continue;
            }
            entry.scopes.push(index);
            if self.bounds.iter().any(|it| it.0 == index) {
                let reached = scope.of_case(&entry.case)?;
                let is_reached = |(own, bound): &(usize, String)| {
                    *own == index && reached.get(bound) == Some(&true)
                };
                let bounds = (0..self.bounds.len()).filter(|&at| is_reached(&self.bounds[at]));
                entry.features.extend(bounds.map(Feature::Bound));
            }
        }
        Ok(Some(entry))
    }

    fn entry(&self, candidate: Candidate, case: ReadyCase, observed: &Observed) -> Result<Entry> {
        let is_large = case.input.len() > LARGEST_PARENT || observed.signals.steps > MANY_STEPS;
        let mut features = Vec::new();
        let mut values = Vec::new();
        for (feedback, signal) in observed.signals.all() {
            if signal.kind == SignalKind::Feature {
                features.push(Feature::Behaviour(feedback, signal.key));
            } else if feedback == BRANCHES.index() {
                features.push(Feature::Count(signal.key));
            } else if signal.kind == SignalKind::Record || FEEDBACKS[feedback].aim == Aim::Work {
                values.push((Feature::Record(feedback, signal.key), signal.value));
            }
        }
        for &(key, amount) in &observed.amounts {
            values.push((Feature::Extreme(key), amount));
            features.extend(is_large.then(|| Feature::Magnitude(key, amount.ilog(4))));
        }
        let strategy = candidate
            .strategy()
            .filter(|it| is_large && !it.is_family());
        features.extend(strategy.map(Feature::Strategy));
        if let Some(spec) = self.explorer.domain.spec() {
            let corners = spec.corners(&read(&case.input)?);
            features.extend(corners.into_iter().map(Feature::Corner));
        }
        Ok(Entry {
            candidate,
            case,
            time: observed.time,
            is_in_suite: false,
            is_large,
            scopes: Vec::new(),
            groups: Vec::new(),
            costs_points: true,
            features,
            values,
        })
    }
}

impl Entry {
    /// The size of its input and its answer.
    pub fn bytes(&self) -> u64 {
        self.case.input.len() + self.case.answer.len()
    }

    pub fn input(&self) -> &Data {
        &self.case.input
    }
}
