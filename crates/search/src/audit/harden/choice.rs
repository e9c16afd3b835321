//! Turns the finds of a search into as few and as small cases as will do.

use std::time::Duration;

use rayon::prelude::*;

use super::goals::{AnsweredCase, GoalSet, Goals};
use crate::audit::cover::smallest_cover;
use crate::{
    Candidate, Corpus, Search, SearchLimits, ShrinkLimits, Source, Sources, Tested, shrink,
};
use judge_exec::data::Data;
use judge_exec::error::Result;
use judge_exec::process::{Cancel, Start};
use judge_judging::trial::Event;
use judge_spec::Changes;

/// For each new case.
const PACKING_TIME: Duration = Duration::from_secs(5);
const SHRINKING_TIME: Duration = Duration::from_secs(15);
/// How many changes to an input may gain nothing before it counts as full.
const PACKING_TRIES: u64 = 300;

/// The fewest finds that meet every goal that any does, each with the open goals that it meets.
pub struct CaseChoice<'a> {
    goals: &'a Goals<'a>,
    sources: &'a Sources<'a>,
    chosen: Vec<(Candidate, GoalSet)>,
}

impl<'a> CaseChoice<'a> {
    pub fn new(
        goals: &'a Goals,
        sources: &'a Sources,
        finds: &[(AnsweredCase, GoalSet)],
    ) -> Result<Self> {
        let reachable = GoalSet::from_iter(finds.iter().flat_map(|(_, met)| met.clone()));
        goals.context.stage("choosing cases", finds.len());
        let all_met = |(case, met): &(AnsweredCase, GoalSet)| {
            goals.context.harness.engine.tell(Event::Advanced(1));
            Ok(&goals.met_by(case, &(&reachable - met), Start::Warm)? | met)
        };
        let sets: Vec<GoalSet> = finds.par_iter().map(all_met).collect::<Result<_>>()?;
        let cover = smallest_cover(&sets).into_iter();
        let chosen = cover.map(|i| (finds[i].0.candidate.clone(), sets[i].clone()));
        goals.context.stage("shrinking", reachable.len());
        Ok(Self {
            goals,
            sources,
            chosen: chosen.collect(),
        })
    }

    /// The next case to add, with the goals that cold runs confirm it to meet.
    pub fn next_case(&mut self) -> Result<Option<(AnsweredCase, GoalSet)>> {
        loop {
            let open = GoalSet::from_iter(self.chosen.iter().flat_map(|(_, met)| met.clone()));
            self.chosen.sort_by_key(|(_, met)| met.len());
            let Some((found, met)) = self.chosen.pop().filter(|(_, met)| !met.is_empty()) else {
                return Ok(None);
            };
            let (packed, packed_goals) = self.pack(found.clone(), met.clone(), &open)?;
            let shrunk = self.shrink(&packed, &packed_goals)?;
            // A fault that depends on leftover memory may not outlast the changes.
            for (input, least) in [(&shrunk, &met), (&found.input, &GoalSet::new())] {
                let confirmed = self.goals.confirm(input, &open)?;
                if let Some((case, met)) =
                    confirmed.filter(|(_, met)| !met.is_empty() && met.is_superset(least))
                {
                    self.chosen
                        .iter_mut()
                        .for_each(|(_, own)| *own = &*own - &met);
                    self.goals
                        .context
                        .harness
                        .engine
                        .tell(Event::Advanced(met.len() as u64));
                    return Ok(Some((case, met)));
                }
            }
        }
    }

    /// Changes an input step by step, so that it meets more of the `open` goals and none fewer.
    fn pack(
        &self,
        mut best: Candidate,
        mut met: GoalSet,
        open: &GoalSet,
    ) -> Result<(Candidate, GoalSet)> {
        let goals = self.goals;
        let limits = SearchLimits::new(goals.jobs(), Some(PACKING_TRIES), Some(PACKING_TIME));
        while met != *open {
            let changes = Source::new(|turn, _, cancel| {
                Ok(self
                    .sources
                    .mutations
                    .neighbour(&best.input, Changes::Any, turn, cancel)?
                    .into())
            });
            let test = |child: &Candidate, _: Cancel| {
                let mut found = None;
                if let Some(child) = goals.answered(child.clone(), Start::Warm)? {
                    let gained = goals.met_by(&child, &(open - &met), Start::Warm)?;
                    let is_gain =
                        !gained.is_empty() && goals.met_by(&child, &met, Start::Warm)? == met;
                    found = is_gain.then_some(gained);
                }
                Ok(Tested::unguided(found))
            };
            let Some(find) =
                Search::new(limits, vec![changes], Corpus::default()).next_find(&test, &|_| {})?
            else {
                break;
            };
            best = find.candidate;
            met.extend(find.found);
        }
        Ok((best, met))
    }

    fn shrink(&self, original: &Candidate, met: &GoalSet) -> Result<Data> {
        let goals = self.goals;
        let mut hardest_first = Vec::from_iter(met.clone());
        let limits = ShrinkLimits::new(SHRINKING_TIME);
        let shrunk = shrink(goals.domain, original, limits, &mut |input, _| {
            let Some(smaller) =
                goals.answered(Candidate::new(input.clone(), "shrinking"), Start::Warm)?
            else {
                return Ok(false);
            };
            for (rank, &goal) in hardest_first.iter().enumerate() {
                if !goals.is_met(goal, &smaller, Start::Warm)? {
                    hardest_first[..=rank].rotate_right(1);
                    return Ok(false);
                }
            }
            Ok(true)
        })?;
        Ok(shrunk.input)
    }
}
