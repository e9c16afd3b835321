//! Searches for inputs that meet the goals.

use std::collections::HashSet;
use std::time::Instant;

use parking_lot::Mutex;

use super::goals::{AnsweredCase, GoalSet, Goals};
use crate::error::{Context, Result};
use crate::exec::{Cancel, Start};
use crate::search::{
    Candidate, Corpus, Feedback, Search, SearchLimits, Signal, Source, Sources, Tested,
};
use crate::trial::Event;

/// Changing one value of a larger input costs much and tells little.
const LARGEST_PARENT: u64 = 64 << 10;

/// The results of the search.
pub struct Pursuit {
    /// Each input, with the goals that it was the first to meet.
    pub finds: Vec<(AnsweredCase, GoalSet)>,
    /// How many distinct inputs each goal was tried on.
    pub tried: Vec<u64>,
}

/// Each group of goals gets an equal part of the time that is left.
pub fn pursue(
    goals: &Goals,
    sources: &Sources,
    seed: u64,
    limits: SearchLimits,
) -> Result<Pursuit> {
    let mut pursuit = Pursuit {
        finds: Vec::new(),
        tried: vec![0; goals.list.len()],
    };
    let mut corpus = Corpus::default();
    let keep = |corpus: &mut Corpus, parent: &Candidate| {
        if parent.input.len() <= LARGEST_PARENT {
            corpus.add(parent.clone(), &[Signal::seed(parent)]);
        }
    };
    for case in &goals.context.suite.cases {
        keep(
            &mut corpus,
            &Candidate::new(case.input.clone(), &*case.name),
        );
    }
    let (at_bounds, groups) = (goals.at_bounds(seed)?, goals.groups());
    goals.context.stage("searching", groups.len());
    for (index, mut open) in groups.iter().cloned().enumerate() {
        let share = |end: Instant| {
            Instant::now()
                + end.saturating_duration_since(Instant::now()) / (groups.len() - index) as u32
        };
        let limits = SearchLimits {
            deadline: limits.deadline.map(share),
            ..limits
        };
        // An input that met one goal is likely to meet others, or to lie near one that does.
        let found = pursuit.finds.iter().map(|(case, _)| case.candidate.clone());
        let known = Vec::from_iter(found.chain(at_bounds.iter().cloned()));
        let mut searching = sources.blind();
        searching.push(sources.mutations(Feedback::Seed));
        let whole = SearchLimits {
            runs: u64::MAX,
            ..limits
        };
        pursuit.search(
            goals,
            &mut open,
            Search::new(whole, vec![Source::list(&known)], Corpus::default()),
        )?;
        pursuit.search(
            goals,
            &mut open,
            Search::new(limits, searching, corpus.clone()),
        )?;
        pursuit
            .finds
            .iter()
            .for_each(|(case, _)| keep(&mut corpus, &case.candidate));
        goals.context.harness.engine.tell(Event::Advanced(1));
    }
    Ok(pursuit)
}

impl Pursuit {
    fn search(
        &mut self,
        goals: &Goals,
        open: &mut GoalSet,
        search: Search<(AnsweredCase, GoalSet)>,
    ) -> Result<()> {
        let useless = Mutex::new(HashSet::new());
        while !open.is_empty() {
            let test = |candidate: &Candidate, _: Cancel| {
                let digest = candidate.input.digest().context("cannot read an input")?;
                let mut found = None;
                if !useless.lock().contains(&digest)
                    && let Some(case) = goals.answered(candidate.clone(), Start::Warm)?
                {
                    let met = goals.met_by(&case, open, Start::Warm)?;
                    found = (!met.is_empty()).then_some((case, met));
                }
                useless.lock().extend(found.is_none().then_some(digest));
                Ok(Tested {
                    signals: Vec::new(),
                    found,
                })
            };
            let before = useless.lock().len();
            let find = search.next_find(&test, &|_| {})?;
            for &goal in open.iter() {
                self.tried[goal] += (useless.lock().len() - before) as u64;
            }
            let Some((case, met)) = find.map(|it| it.found) else {
                break;
            };
            // The test may have run before an earlier case met some of these.
            let met = &met & open;
            *open = &*open - &met;
            self.finds.extend((!met.is_empty()).then_some((case, met)));
        }
        Ok(())
    }
}
