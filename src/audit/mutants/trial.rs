//! Tries mutants on the suite, as cheaply as can be done.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::Mutant;
use super::record::{MutantOutcome, Record};
use super::timeout::{Baseline, MutantTimeout};
use crate::audit::Sampling;
use crate::audit::context::AuditContext;
use crate::error::Result;
use crate::exec::Start;
use crate::judging::duration;
use crate::program::Runnable;
use crate::store::{Key, Log, Shelf};
use crate::verdict::Verdict;

/// Most mutants fail at once, which would not repay the start of a fork server.
const COLD_CASES: usize = 3;

/// A record for each of `mutants`, or `None` where the budget ran out. One that builds to a binary
/// among the `uncounted` is not run.
pub fn run(
    context: &AuditContext,
    mutants: &[&Mutant],
    uncounted: &HashSet<String>,
    sampling: Sampling,
) -> Result<Vec<Option<Record>>> {
    let engine = context.harness.engine;
    let log = (engine.store).log(Shelf::Results, context.harness.key().with("mutants"));
    let recall = |mutant: &Mutant| (!engine.settings.fresh).then(|| log.get(mutant.key()))?;
    let mut queue: Vec<(usize, Option<Record>)> =
        mutants.iter().map(|it| recall(it)).enumerate().collect();
    let shuffled = Key::new("sample").with(sampling.seed.to_le_bytes());
    queue.sort_by_cached_key(|&(index, _)| shuffled.with(mutants[index].id()));

    // Stored mutants are charged what they once cost, so that a repeat has the same sample.
    let stored = queue.iter().filter_map(|(_, record)| record.as_ref());
    let trials = Trials::new(
        context,
        &log,
        uncounted,
        stored.map(|record| record.cost).sum(),
    );
    let budget = sampling.budget * engine.settings.jobs as u32;
    context.stage("trying mutants", queue.len());
    let records = engine.map_on_threads(&queue, |(index, stored)| match stored {
        Some(record) if trials.still_holds(record) => Ok(Some(record.clone())),
        None if trials.ledger.lock().spent >= budget => Ok(None),
        _ => trials.try_out(mutants[*index], stored.as_ref()).map(Some),
    });
    let mut records: Vec<_> = queue.iter().map(|&(index, _)| index).zip(records).collect();
    records.sort_by_key(|&(index, _)| index);
    records.into_iter().map(|(_, record)| record).collect()
}

struct Trials<'a> {
    context: &'a AuditContext<'a>,
    log: &'a Log,
    uncounted: &'a HashSet<String>,
    fingerprint: String,
    /// Each case's place in the suite, by its key.
    places: HashMap<String, usize>,
    ledger: Mutex<Ledger>,
}

struct Ledger {
    spent: Duration,
    /// For each case, how many mutants it has caught, and how many it was run on.
    form: Vec<(u32, u32)>,
    /// By binary, since several mutants may build to the same one.
    fates: HashMap<Key, MutantOutcome>,
}

impl<'a> Trials<'a> {
    fn new(
        context: &'a AuditContext,
        log: &'a Log,
        uncounted: &'a HashSet<String>,
        spent: Duration,
    ) -> Self {
        let cases = &context.suite.cases;
        let keys = cases.iter().map(|case| case.key.to_string());
        Self {
            context,
            log,
            uncounted,
            fingerprint: context.suite.fingerprint(),
            places: keys.zip(0..).collect(),
            ledger: Mutex::new(Ledger {
                spent,
                form: vec![(0, 0); cases.len()],
                fates: HashMap::new(),
            }),
        }
    }

    fn still_holds(&self, record: &Record) -> bool {
        match &record.fate {
            MutantOutcome::NotRun => {
                (record.binary.iter()).all(|binary| self.uncounted.contains(binary))
            }
            MutantOutcome::Caught { case, .. } => self.places.contains_key(case),
            MutantOutcome::Survived { suite } => *suite == self.fingerprint,
        }
    }

    fn try_out(&self, mutant: &Mutant, outdated: Option<&Record>) -> Result<Record> {
        let start = Instant::now();
        let built = mutant.build_unless_refused(&self.context.harness)?;
        let fate = match &built {
            Some(built) if !self.uncounted.contains(&built.key.to_string()) => {
                let of_twin = self.ledger.lock().fates.get(&built.key).cloned();
                let fate = of_twin.map_or_else(|| self.fate(mutant, built), Ok)?;
                self.ledger.lock().fates.insert(built.key, fate.clone());
                fate
            }
            _ => MutantOutcome::NotRun,
        };
        let record = Record {
            binary: built.map(|built| built.key.to_string()),
            fate,
            cost: outdated.map_or_else(|| start.elapsed(), |record| record.cost),
        };
        if outdated.is_none() {
            self.ledger.lock().spent += record.cost;
        }
        self.log.put(mutant.key(), &record);
        Ok(record)
    }

    fn fate(&self, mutant: &Mutant, built: &Runnable) -> Result<MutantOutcome> {
        let harness = &self.context.harness;
        let runs = &mutant.original.cases;
        let cold_start = self.context.cold_start(mutant.original)?;
        let (_, quickest) = mutant.original.quickest();
        for (rank, place) in self.likeliest_first(mutant).into_iter().enumerate() {
            let case = &self.context.suite.cases[place];
            let timeout = MutantTimeout {
                usual: Some(Baseline {
                    time: cold_start + duration(runs[place].cpu_ms),
                    quickest: cold_start + quickest,
                    credit: runs[place].credit,
                }),
                start: if rank < COLD_CASES {
                    Start::Cold
                } else {
                    Start::Warm
                },
            };
            let verdict = timeout.verdict(harness, built, case)?;
            let (catches, tries) = &mut self.ledger.lock().form[place];
            *tries += 1;
            if verdict != Verdict::Ac {
                *catches += 1;
                return Ok(MutantOutcome::Caught {
                    case: case.key.to_string(),
                    cut_short: verdict == Verdict::Tle && timeout.shortened(harness).is_some(),
                });
            }
        }
        let suite = self.fingerprint.clone();
        Ok(MutantOutcome::Survived { suite })
    }

    /// The cases by the time that each can be expected to need for one catch.
    fn likeliest_first(&self, mutant: &Mutant) -> Vec<usize> {
        let form = self.ledger.lock().form.clone();
        let time_per_catch = |place: usize| {
            let (catches, runs) = form[place];
            let time = 1.0 + mutant.original.cases[place].cpu_ms;
            time * f64::from(runs + 2) / f64::from(catches + 1)
        };
        let mut places = Vec::from_iter(0..form.len());
        places.sort_by(|&a, &b| time_per_catch(a).total_cmp(&time_per_catch(b)));
        places
    }
}
