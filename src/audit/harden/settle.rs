//! Turns the finds of a search into as few and as small cases as will do.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use rayon::prelude::*;

use super::gap::{AnsweredCase, Goals};
use super::stream::Stream;
use super::sweep::Find;
use crate::audit::cover::smallest_cover;
use crate::data::Data;
use crate::error::Result;
use crate::exec::Start;
use crate::search::{Candidate, Effort, reduce};
use crate::trial::Event;

/// For each new case.
const PACKING_TIME: Duration = Duration::from_secs(5);
const SHRINKING_TIME: Duration = Duration::from_secs(15);
/// How many changes to an input may gain nothing before it counts as full.
const PACKING_TRIES: u64 = 300;

type GoalSet = BTreeSet<usize>;

pub struct Settler<'a> {
    goals: &'a Goals<'a>,
    stream: &'a Stream<'a>,
    /// The fewest finds that close every gap that any does, each with the open ones that it closes.
    chosen: Vec<(Candidate, GoalSet)>,
}

impl<'a> Settler<'a> {
    pub fn new(goals: &'a Goals, stream: &'a Stream, finds: &[Find]) -> Result<Self> {
        let closable = GoalSet::from_iter(finds.iter().flat_map(|find| find.gaps.clone()));
        goals.context.stage("choosing cases", finds.len());
        let mut sets = Vec::new();
        for find in finds {
            let own = GoalSet::from_iter(find.gaps.clone());
            sets.push(&closed_by(goals, &find.candidate, &(&closable - &own))? | &own);
            goals.context.harness.engine.tell(Event::Advanced(1));
        }
        let cover = smallest_cover(&sets).into_iter();
        let chosen = cover.map(|i| (finds[i].candidate.specimen.clone(), sets[i].clone()));
        goals.context.stage("shrinking", closable.len());
        Ok(Self {
            goals,
            stream,
            chosen: chosen.collect(),
        })
    }

    /// The next case to add, with the gaps that a cold run confirms it to close.
    pub fn next_case(&mut self) -> Result<Option<(AnsweredCase, Vec<usize>)>> {
        loop {
            let open = GoalSet::from_iter(self.chosen.iter().flat_map(|(_, gaps)| gaps.clone()));
            self.chosen.sort_by_key(|(_, gaps)| gaps.len());
            let Some((found, gaps)) = self.chosen.pop().filter(|(_, gaps)| !gaps.is_empty()) else {
                return Ok(None);
            };
            let (packed, packed_gaps) = self.pack(found.clone(), gaps.clone(), &open)?;
            let shrunk = self.shrink(&packed, &packed_gaps)?;
            // A fault that depends on leftover memory may not outlast the changes.
            for input in [&shrunk, &found.input] {
                let confirmed = self.goals.confirm(input, &Vec::from_iter(open.clone()))?;
                let will_do = |(_, closed): &(_, Vec<usize>)| {
                    let is_last_resort = std::ptr::eq(input, &found.input) && !closed.is_empty();
                    is_last_resort || gaps.iter().all(|gap| closed.contains(gap))
                };
                if let Some((case, closed)) = confirmed.filter(will_do) {
                    for (_, gaps) in &mut self.chosen {
                        gaps.retain(|gap| !closed.contains(gap));
                    }
                    let engine = self.goals.context.harness.engine;
                    engine.tell(Event::Advanced(closed.len() as u64));
                    return Ok(Some((case, closed)));
                }
            }
        }
    }

    /// Changes an input step by step, so that it closes more of the `open` gaps and none fewer.
    fn pack(
        &self,
        mut best: Candidate,
        mut gaps: GoalSet,
        open: &GoalSet,
    ) -> Result<(Candidate, GoalSet)> {
        let (goals, start) = (self.goals, Instant::now());
        let (mut index, mut last_gain) = (0, 0);
        while gaps != *open && index < last_gain + PACKING_TRIES && start.elapsed() < PACKING_TIME {
            index += 1;
            let child = self.stream.child(&best.input, index)?;
            let child = child.map(|child| goals.candidate(child, Start::Warm));
            let Some(child) = child.transpose()?.flatten() else {
                continue;
            };
            let gained = closed_by(goals, &child, &(open - &gaps))?;
            if !gained.is_empty() && closed_by(goals, &child, &gaps)? == gaps {
                (best, last_gain) = (child.specimen, index);
                gaps.extend(gained);
            }
        }
        Ok((best, gaps))
    }

    fn shrink(&self, original: &Candidate, gaps: &GoalSet) -> Result<Data> {
        let goals = self.goals;
        let mut fussiest_first = Vec::from_iter(gaps.clone());
        let effort = Effort::new(SHRINKING_TIME);
        let reduced = reduce(goals.sources, original, effort, &mut |input, _| {
            let specimen = Candidate::new(input.clone(), "shrinking");
            let Some(smaller) = goals.candidate(specimen, Start::Warm)? else {
                return Ok(false);
            };
            for (rank, &gap) in fussiest_first.iter().enumerate() {
                if !goals.closes(gap, &smaller, Start::Warm)? {
                    fussiest_first[..=rank].rotate_right(1);
                    return Ok(false);
                }
            }
            Ok(true)
        })?;
        Ok(reduced.input)
    }
}

fn closed_by(goals: &Goals, candidate: &AnsweredCase, gaps: &GoalSet) -> Result<GoalSet> {
    let closed = |&gap: &usize| Ok(goals.closes(gap, candidate, Start::Warm)?.then_some(gap));
    let closed = gaps.par_iter().filter_map(|gap| closed(gap).transpose());
    closed.collect()
}
