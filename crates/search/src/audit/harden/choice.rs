//! Turns the inputs that a search has found into as few and as small cases as will do.
//!
//! A *goal* is something that the suite lacks, such as a case that catches a certain mutant. It is
//! *open* until a new case meets it. To *pack* an input is to mutate it to meet more goals.

use std::time::Duration;

use rayon::prelude::*;

use super::goals::{AnsweredCase, GoalSet, Goals};
use crate::audit::cover::smallest_cover;
use crate::shrink::shrink;
use crate::source::Turn;
use crate::{Candidate, Corpus, Search, SearchLimits, ShrinkLimits, Source, Sources, Tested};
use judge_exec::data::Data;
use judge_exec::error::Result;
use judge_exec::process::{Cancel, Start};
use judge_spec::Changes;

/// The time that each new case gets for meeting more goals, and then for getting smaller.
const PACKING_TIME: Duration = Duration::from_secs(5);
const SHRINKING_TIME: Duration = Duration::from_secs(15);
/// How many changes to an input may gain nothing before packing gives up.
const PACKING_TRIES: u64 = 300;

/// The fewest found inputs that together meet all reachable goals, each with its open goals.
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
            goals.context.advance(1);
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

    /// The next case to add, with the goals that it meets, as confirmed in fresh (cold) processes.
    pub fn next_case(&mut self) -> Result<Option<(AnsweredCase, GoalSet)>> {
        loop {
            let open = GoalSet::from_iter(self.chosen.iter().flat_map(|(_, met)| met.clone()));
            self.chosen.sort_by_key(|(_, met)| met.len());
            let Some((found, met)) = self.chosen.pop().filter(|(_, met)| !met.is_empty()) else {
                return Ok(None);
            };
            let (packed, packed_goals) = self.pack(found.clone(), met.clone(), &open)?;
            let shrunk = self.shrink(&packed, &packed_goals)?;
            // A fault that depends on uninitialised memory may not survive packing and shrinking.
            // The input as it was found is then taken, for whatever goals it still meets.
            for (input, required) in [(&shrunk, &met), (&found.input, &GoalSet::new())] {
                let Some(case) = self.goals.confirm(input)? else {
                    continue;
                };
                let met = self.goals.met_by(&case, &open, Start::Cold)?;
                if !met.is_empty() && met.is_superset(required) {
                    for (_, own) in &mut self.chosen {
                        *own = &*own - &met;
                    }
                    self.goals.context.advance(met.len());
                    return Ok(Some((case, met)));
                }
            }
        }
    }

    /// Mutates `best` step by step, so that it meets more `open` goals and loses none of `met`.
    fn pack(
        &self,
        mut best: Candidate,
        mut met: GoalSet,
        open: &GoalSet,
    ) -> Result<(Candidate, GoalSet)> {
        let goals = self.goals;
        let limits = SearchLimits::new(goals.jobs(), Some(PACKING_TRIES), Some(PACKING_TIME));
        let mutator = &self.sources.mutator;
        while met != *open {
            let changes = Source::new(
                "packing",
                |Turn {
                     label,
                     number,
                     cancel,
                     ..
                 }| {
                    let child =
                        mutator.neighbour(&best.input, Changes::Any, label, number, cancel)?;
                    Ok(child.into())
                },
            );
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
                Search::new(limits, vec![changes], Corpus::default()).next_find(&test)?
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
        // The goal that was last missed is tested first, since it is likely to be missed again.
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
