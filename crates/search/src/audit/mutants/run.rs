//! Runs *mutants*, which are right solutions with one small fault put in, on the test suite. A case
//! *catches* a mutant that fails it, and the cases likeliest to do so cheaply go first.
//!
//! To save builds, a mutant is first tried in a *batch*: one binary that holds many mutants.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::Mutant;
use super::batch::{Batch, BatchedMutant};
use super::timeout::{Baseline, MutantTimeout};
use crate::audit::Sampling;
use crate::audit::context::AuditContext;
use judge_exec::error::Result;
use judge_exec::process::Start;
use judge_exec::program::Runnable;
use judge_exec::store::{Key, Log, Section};
use judge_exec::verdict::Verdict;
use judge_judging::run::duration;

/// A mutant starts as a fresh process on this many cases, and from a fork server after that. Most
/// are caught before the server would repay its start.
const COLD_CASES: usize = 3;
/// The CPU time that a mutant's runs in a batch may take: about that of a small build.
const BATCH_TIME_MS: f64 = 60.0;

/// What the cache keeps of a mutant, so that it is built and run only once.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct MutantRecord {
    /// The hash of its own build. `None` if it did not compile, or was caught in a batch.
    pub binary: Option<String>,
    pub outcome: MutantOutcome,
    /// How long one worker spent on it.
    pub cost: Duration,
}

/// What the suite made of a mutant.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum MutantOutcome {
    /// It did not build, or built to the binary of an original or of a waived mutant.
    NotRun,
    /// It failed the case with this key. `cut_short` means a timeout below the real time limit.
    Caught { case: String, cut_short: bool },
    /// It passed every case of the suite with this fingerprint.
    Survived { suite: String },
}

/// Returns a record for each of `mutants`, or `None` where the time budget ran out. A mutant whose
/// binary is among `uncounted` (those of originals and of waived mutants) is not run.
pub fn run(
    context: &AuditContext,
    mutants: &[&Mutant],
    uncounted: &HashSet<String>,
    sampling: Sampling,
) -> Result<Vec<Option<MutantRecord>>> {
    let engine = context.harness.engine;
    let log = (engine.store).log(Section::Results, context.harness.key().with("mutants"));
    let stored_record =
        |mutant: &Mutant| (!engine.settings.fresh).then(|| log.get(mutant.key()))?;
    let mut queue: Vec<(usize, Option<MutantRecord>)> = mutants
        .iter()
        .map(|it| stored_record(it))
        .enumerate()
        .collect();
    let new = queue.iter().filter(|(_, record)| record.is_none());
    let batches = Batch::plan(&Vec::from_iter(new.map(|it| (it.0, mutants[it.0]))));
    let shuffled = Key::new("sample").with(sampling.seed.to_le_bytes());
    queue.sort_by_cached_key(|&(index, _)| shuffled.with(mutants[index].id()));
    // One mutant of each batch goes first, so that the batches are built side by side.
    let members = batches
        .iter()
        .flat_map(|batch| batch.indices().map(move |index| (index, batch)));
    let batch_of: HashMap<usize, &Batch> = members.collect();
    let firsts = batches
        .iter()
        .filter_map(|batch| Some((batch.indices().next()?, batch.size())));
    let firsts: HashMap<usize, usize> = firsts.collect();
    queue.sort_by_key(|(index, _)| Reverse(firsts.get(index)));

    // Stored mutants count against the budget with what they once cost, so that a repeated audit
    // takes the same sample.
    let stored = queue.iter().filter_map(|(_, record)| record.as_ref());
    let cases = &context.suite.cases;
    let runner = Runner {
        context,
        log: &log,
        uncounted,
        batch_of,
        fingerprint: context.suite.fingerprint(),
        case_keys: cases.iter().map(|case| case.key.to_string()).collect(),
        statistics: Mutex::new(Statistics {
            spent: stored.map(|record| record.cost).sum(),
            catch_rates: vec![(0, 0); cases.len()],
            outcomes: HashMap::new(),
        }),
    };
    let budget = sampling.budget * engine.settings.jobs as u32;
    context.stage("trying mutants", queue.len());
    let records = engine.map_on_threads(&queue, |(index, stored)| match stored {
        Some(record) if runner.still_holds(record) => Ok(Some(record.clone())),
        None if runner.statistics.lock().spent >= budget => Ok(None),
        _ => runner
            .run(*index, mutants[*index], stored.as_ref())
            .map(Some),
    });
    let mut records: Vec<_> = queue.iter().map(|&(index, _)| index).zip(records).collect();
    records.sort_by_key(|&(index, _)| index);
    records.into_iter().map(|(_, record)| record).collect()
}

struct Runner<'a> {
    context: &'a AuditContext<'a>,
    log: &'a Log,
    uncounted: &'a HashSet<String>,
    /// The batch of each mutant that is in one, by the mutant's index.
    batch_of: HashMap<usize, &'a Batch<'a>>,
    fingerprint: String,
    case_keys: HashSet<String>,
    statistics: Mutex<Statistics>,
}

struct Statistics {
    spent: Duration,
    /// For each case, how many mutants it has caught, and how many it was run on.
    catch_rates: Vec<(u32, u32)>,
    /// The outcome of each binary, since several mutants may build to the same one.
    outcomes: HashMap<Key, MutantOutcome>,
}

impl Runner<'_> {
    /// Whether a stored record is true of the present suite.
    fn still_holds(&self, record: &MutantRecord) -> bool {
        match &record.outcome {
            MutantOutcome::NotRun => {
                (record.binary.iter()).all(|binary| self.uncounted.contains(binary))
            }
            MutantOutcome::Caught { case, .. } => self.case_keys.contains(case),
            MutantOutcome::Survived { suite } => *suite == self.fingerprint,
        }
    }

    fn run(
        &self,
        index: usize,
        mutant: &Mutant,
        outdated: Option<&MutantRecord>,
    ) -> Result<MutantRecord> {
        let start = Instant::now();
        let batch = self.batch_of.get(&index);
        let choice = batch.map_or(Ok(None), |batch| batch.choice(self.context, index))?;
        let caught = choice.map_or(Ok(None), |choice| self.catch_in_batch(mutant, &choice))?;
        let (binary, outcome) = match caught {
            Some(outcome) => (None, outcome),
            None => self.run_own_build(mutant)?,
        };
        let record = MutantRecord {
            binary,
            outcome,
            cost: outdated.map_or_else(|| start.elapsed(), |record| record.cost),
        };
        if outdated.is_none() {
            self.statistics.lock().spent += record.cost;
        }
        self.log.put(mutant.key(), &record);
        Ok(record)
    }

    /// Runs a mutant in its batch on the likeliest cases, while that costs less than its own build.
    fn catch_in_batch(
        &self,
        mutant: &Mutant,
        choice: &BatchedMutant,
    ) -> Result<Option<MutantOutcome>> {
        let mut spent_ms = 0.0;
        for (rank, index) in self.likeliest_first(mutant).into_iter().enumerate() {
            let Some((verdict, timeout)) = choice.verdict(self.context, index, start_at(rank))?
            else {
                break;
            };
            if let Some(caught) = self.count(index, verdict, timeout) {
                return Ok(Some(caught));
            }
            spent_ms += run_time_ms(mutant, index);
            if spent_ms > BATCH_TIME_MS {
                break;
            }
        }
        Ok(None)
    }

    /// Builds a mutant alone and runs it. Returns the hash of its binary, and its outcome.
    fn run_own_build(&self, mutant: &Mutant) -> Result<(Option<String>, MutantOutcome)> {
        let Some(built) = mutant.build_unless_refused(&self.context.harness)? else {
            return Ok((None, MutantOutcome::NotRun));
        };
        let binary = built.key.to_string();
        let known = self.statistics.lock().outcomes.get(&built.key).cloned();
        let outcome = match known {
            _ if self.uncounted.contains(&binary) => MutantOutcome::NotRun,
            Some(outcome) => outcome,
            None => self.outcome(mutant, &built)?,
        };
        (self.statistics.lock().outcomes).insert(built.key, outcome.clone());
        Ok((Some(binary), outcome))
    }

    /// Notes a mutant's verdict on case `index`, and returns its outcome if that has caught it.
    fn count(
        &self,
        index: usize,
        verdict: Verdict,
        timeout: MutantTimeout,
    ) -> Option<MutantOutcome> {
        let (catches, tries) = &mut self.statistics.lock().catch_rates[index];
        *tries += 1;
        *catches += u32::from(verdict != Verdict::Ac);
        let is_shortened = timeout.shortened(&self.context.harness).is_some();
        (verdict != Verdict::Ac).then(|| MutantOutcome::Caught {
            case: self.context.suite.cases[index].key.to_string(),
            cut_short: verdict == Verdict::Tle && is_shortened,
        })
    }

    /// Runs a mutant's own build until some case catches it.
    fn outcome(&self, mutant: &Mutant, built: &Runnable) -> Result<MutantOutcome> {
        let harness = &self.context.harness;
        let runs = &mutant.original.cases;
        let cold_start = self.context.cold_start(mutant.original)?;
        let (_, quickest) = mutant.original.quickest();
        for (rank, index) in self.likeliest_first(mutant).into_iter().enumerate() {
            let case = &self.context.suite.cases[index];
            let start = start_at(rank);
            let timeout = MutantTimeout {
                baseline: Some(Baseline {
                    time: cold_start + duration(runs[index].cpu_ms),
                    quickest: cold_start + quickest,
                    credit: runs[index].credit,
                }),
                start,
            };
            let verdict = timeout.verdict(harness, built, case)?;
            if let Some(caught) = self.count(index, verdict, timeout) {
                return Ok(caught);
            }
        }
        let suite = self.fingerprint.clone();
        Ok(MutantOutcome::Survived { suite })
    }

    /// The indices of the cases, the one with the least expected running time per catch first.
    fn likeliest_first(&self, mutant: &Mutant) -> Vec<usize> {
        let catch_rates = self.statistics.lock().catch_rates.clone();
        let time_per_catch = |index: usize| {
            let (catches, runs) = catch_rates[index];
            // Laplace's rule: a case that has not been run yet catches one mutant in two.
            run_time_ms(mutant, index) * f64::from(runs + 2) / f64::from(catches + 1)
        };
        let mut indices = Vec::from_iter(0..catch_rates.len());
        indices.sort_by(|&a, &b| time_per_catch(a).total_cmp(&time_per_catch(b)));
        indices
    }
}

/// The time that a mutant can be expected to take on a case, with a millisecond for judging it.
fn run_time_ms(mutant: &Mutant, index: usize) -> f64 {
    1.0 + mutant.original.cases[index].cpu_ms
}

/// How a mutant starts on the case that is at this place in its order.
fn start_at(rank: usize) -> Start {
    match rank {
        0..COLD_CASES => Start::Cold,
        _ => Start::Warm,
    }
}
