//! Searches for inputs that meet the goals.

use std::collections::HashSet;
use std::time::Instant;

use parking_lot::Mutex;

use super::goals::{AnsweredCase, GoalSet, Goals};
use super::rarity::RareDraws;
use crate::{Candidate, Corpus, Guidance, Search, SearchLimits, Source, Sources, Tested};
use judge_exec::error::{Context, Result};
use judge_exec::process::{Cancel, Start};
use judge_judging::trial::Event;

/// How many of the rare draws each goal is tried on.
const RAREST: usize = 400;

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
    corpus: &Corpus,
    draws: &RareDraws,
    seed: u64,
    limits: SearchLimits,
) -> Result<Pursuit> {
    let mut pursuit = Pursuit {
        finds: Vec::new(),
        tried: vec![0; goals.list.len()],
    };
    let (at_bounds, groups) = (goals.at_bounds(seed)?, goals.groups());
    // The two kinds take turns, since a group's time may not suffice for either.
    let kinds = [corpus.inputs(), draws.rarest(RAREST)];
    let mut promising = Vec::from_iter(kinds.iter().flat_map(|it| it.iter().enumerate()));
    promising.sort_by_key(|&(rank, _)| rank);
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
        // An input that met one goal is likely to meet others.
        let found = pursuit.finds.iter().map(|(case, _)| case.candidate.clone());
        let known = Vec::from_iter(
            at_bounds
                .iter()
                .cloned()
                .chain(found)
                .chain(promising.iter().map(|&(_, &it)| it.clone())),
        );
        let subtask = open.first().and_then(|&goal| goals.list[goal].subtask);
        let narrowed = subtask.and_then(|it| it.description.as_ref());
        let domain = goals.domain.under(narrowed);
        let own = narrowed
            .map(|_| Sources::new(&domain, seed, None, sources.mutations.dictionary.clone()));
        let own = own.transpose()?;
        let sources = own.as_ref().unwrap_or(sources);
        let searching = match sources.for_faults(&limits, Guidance::Feedback) {
            none if none.is_empty() => sources.for_exploring(),
            some => some,
        };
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
                Ok(Tested::unguided(found))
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
