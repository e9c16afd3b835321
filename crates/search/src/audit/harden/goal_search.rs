//! Searches for inputs that meet the goals of `judge harden`.
//!
//! A *goal* is something that the suite fails to do: to catch a mutant or a wrong submission, or to
//! reach a bound of the input. A *group* is a few goals that are searched for together.

use std::collections::HashSet;
use std::time::Instant;

use parking_lot::Mutex;

use super::goals::{AnsweredCase, GoalSet, Goals};
use super::rarity::RareDraws;
use crate::candidate::digest;
use crate::{Candidate, Corpus, Guidance, Search, SearchLimits, Source, Sources, Tested};
use judge_exec::error::Result;
use judge_exec::process::{Cancel, Start};

/// How many random inputs each goal is tried on, of those on which solutions behave most unusually.
const RAREST: usize = 400;

/// The results of the search.
pub struct Searched {
    /// Each input, with the goals that it was the first to meet.
    pub finds: Vec<(AnsweredCase, GoalSet)>,
    /// How many distinct inputs each goal was tried on.
    pub tried: Vec<u64>,
}

/// Searches for each group of goals in turn, with an equal part of the time that is left. A group
/// is tried first on promising inputs, such as those of `corpus` and `draws`, and then on new ones.
pub fn search_for(
    goals: &Goals,
    sources: &Sources,
    corpus: &Corpus,
    draws: &RareDraws,
    limits: SearchLimits,
) -> Result<Searched> {
    let mut searched = Searched {
        finds: Vec::new(),
        tried: vec![0; goals.list.len()],
    };
    let seed = sources.mutator.seed;
    let at_bounds = goals.at_bounds(seed)?;
    let groups = goals.groups();
    // Interleave the two lists, since a group's time may not suffice for the whole of either.
    let kinds = [corpus.inputs(), draws.rarest(RAREST)];
    let mut promising = Vec::from_iter(kinds.iter().flat_map(|it| it.iter().enumerate()));
    promising.sort_by_key(|&(rank, _)| rank);
    goals.context.stage("searching", groups.len());
    for (index, mut open) in groups.iter().cloned().enumerate() {
        let mut limits = limits;
        if let Some(end) = &mut limits.deadline {
            let now = Instant::now();
            *end = now + end.saturating_duration_since(now) / (groups.len() - index) as u32;
        }
        let mut known = at_bounds.clone();
        // An input that met one goal is likely to meet others.
        known.extend(searched.finds.iter().map(|it| it.0.candidate.clone()));
        known.extend(promising.iter().map(|&(_, &it)| it.clone()));
        let all_known = SearchLimits {
            runs: u64::MAX,
            ..limits
        };
        let list = vec![Source::list("Known", &known)];
        searched.run(
            goals,
            &mut open,
            Search::new(all_known, list, Corpus::default()),
        )?;

        // The goals of a subtask need inputs from its own description.
        let subtask = groups[index]
            .first()
            .and_then(|&goal| goals.list[goal].subtask);
        let description = subtask.and_then(|it| it.description.as_ref());
        let domain = goals.domain.under(description);
        let sources = match description {
            Some(_) => &Sources::new(&domain, seed, None, sources.mutator.dictionary)?,
            None => sources,
        };
        let mut list = sources.for_faults(limits, Guidance::Feedback);
        if list.is_empty() {
            list = sources.for_exploring(limits);
        }
        searched.run(goals, &mut open, Search::new(limits, list, corpus.clone()))?;
        goals.context.advance(1);
    }
    Ok(searched)
}

impl Searched {
    /// Runs a search until it ends or `open` is empty. Goals that are met are removed from `open`.
    fn run(
        &mut self,
        goals: &Goals,
        open: &mut GoalSet,
        search: Search<(AnsweredCase, GoalSet)>,
    ) -> Result<()> {
        // The digests of the inputs that have met no goal.
        let useless = Mutex::new(HashSet::new());
        while !open.is_empty() {
            let test = |candidate: &Candidate, _: Cancel| {
                let digest = digest(&candidate.input)?;
                if !useless.lock().contains(&digest)
                    && let Some(case) = goals.answered(candidate.clone(), Start::Warm)?
                {
                    let met = goals.met_by(&case, open, Start::Warm)?;
                    if !met.is_empty() {
                        return Ok(Tested::unguided(Some((case, met))));
                    }
                }
                useless.lock().insert(digest);
                Ok(Tested::unguided(None))
            };
            let before = useless.lock().len();
            let find = search.next_find(&test)?;
            for &goal in open.iter() {
                self.tried[goal] += (useless.lock().len() - before) as u64;
            }
            let Some((case, met)) = find.map(|it| it.found) else {
                break;
            };
            // Tests run in parallel, so an earlier find may have met some of these goals since.
            let met = &met & open;
            *open = &*open - &met;
            if !met.is_empty() {
                self.finds.push((case, met));
            }
        }
        Ok(())
    }
}
