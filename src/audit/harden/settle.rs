//! Turns the finds of a search into as few and as small cases as will do.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use rayon::prelude::*;

use super::gap::{Bench, Candidate, Run};
use super::stream::Stream;
use super::sweep::Find;
use crate::audit::cover::smallest_cover;
use crate::data::Data;
use crate::fault::Result;
use crate::search::{Effort, Specimen, reduce};
use crate::trial::Event;

/// For each new case.
const PACKING_TIME: Duration = Duration::from_secs(5);
const SHRINKING_TIME: Duration = Duration::from_secs(15);
/// How many changes to an input may gain nothing before it counts as full.
const PACKING_TRIES: u64 = 300;

type Gaps = BTreeSet<usize>;

pub struct Settler<'a> {
    bench: &'a Bench<'a>,
    stream: &'a Stream<'a>,
    /// The fewest finds that close every gap that any does, each with the open ones that it closes.
    chosen: Vec<(Specimen, Gaps)>,
}

impl<'a> Settler<'a> {
    pub fn new(bench: &'a Bench, stream: &'a Stream, finds: &[Find]) -> Result<Self> {
        let closable = Gaps::from_iter(finds.iter().flat_map(|find| find.gaps.clone()));
        bench.standing.stage("choosing cases", finds.len());
        let mut sets = Vec::new();
        for find in finds {
            let own = Gaps::from_iter(find.gaps.clone());
            sets.push(&closed_by(bench, &find.candidate, &(&closable - &own))? | &own);
            bench.standing.harness.engine.tell(Event::Advanced(1));
        }
        let cover = smallest_cover(&sets).into_iter();
        let chosen = cover.map(|i| (finds[i].candidate.specimen.clone(), sets[i].clone()));
        bench.standing.stage("shrinking", closable.len());
        Ok(Self {
            bench,
            stream,
            chosen: chosen.collect(),
        })
    }

    /// The next case to add, with the gaps that a cold run confirms it to close.
    pub fn next_case(&mut self) -> Result<Option<(Candidate, Vec<usize>)>> {
        loop {
            let open = Gaps::from_iter(self.chosen.iter().flat_map(|(_, gaps)| gaps.clone()));
            self.chosen.sort_by_key(|(_, gaps)| gaps.len());
            let Some((found, gaps)) = self.chosen.pop().filter(|(_, gaps)| !gaps.is_empty()) else {
                return Ok(None);
            };
            let (packed, packed_gaps) = self.pack(found.clone(), gaps.clone(), &open)?;
            let shrunk = self.shrink(&packed, &packed_gaps)?;
            // A fault that depends on leftover memory may not outlast the changes.
            for input in [&shrunk, &found.input] {
                let confirmed = self.bench.confirm(input, &Vec::from_iter(open.clone()))?;
                let will_do = |(_, closed): &(_, Vec<usize>)| {
                    let is_last_resort = std::ptr::eq(input, &found.input) && !closed.is_empty();
                    is_last_resort || gaps.iter().all(|gap| closed.contains(gap))
                };
                if let Some((case, closed)) = confirmed.filter(will_do) {
                    for (_, gaps) in &mut self.chosen {
                        gaps.retain(|gap| !closed.contains(gap));
                    }
                    let engine = self.bench.standing.harness.engine;
                    engine.tell(Event::Advanced(closed.len() as u64));
                    return Ok(Some((case, closed)));
                }
            }
        }
    }

    /// Changes an input step by step, so that it closes more of the `open` gaps and none fewer.
    fn pack(&self, mut best: Specimen, mut gaps: Gaps, open: &Gaps) -> Result<(Specimen, Gaps)> {
        let (bench, start) = (self.bench, Instant::now());
        let (mut index, mut last_gain) = (0, 0);
        while gaps != *open && index < last_gain + PACKING_TRIES && start.elapsed() < PACKING_TIME {
            index += 1;
            let child = self.stream.child(&best.input, index)?;
            let child = child.map(|child| bench.candidate(child, Run::Warm));
            let Some(child) = child.transpose()?.flatten() else {
                continue;
            };
            let gained = closed_by(bench, &child, &(open - &gaps))?;
            if !gained.is_empty() && closed_by(bench, &child, &gaps)? == gaps {
                (best, last_gain) = (child.specimen, index);
                gaps.extend(gained);
            }
        }
        Ok((best, gaps))
    }

    fn shrink(&self, original: &Specimen, gaps: &Gaps) -> Result<Data> {
        let bench = self.bench;
        let mut fussiest_first = Vec::from_iter(gaps.clone());
        let effort = Effort::new(SHRINKING_TIME);
        let reduced = reduce(bench.supply, original, effort, &mut |input, _| {
            let specimen = Specimen::new(input.clone(), "shrinking");
            let Some(smaller) = bench.candidate(specimen, Run::Warm)? else {
                return Ok(false);
            };
            for (rank, &gap) in fussiest_first.iter().enumerate() {
                if !bench.closes(gap, &smaller, Run::Warm)? {
                    fussiest_first[..=rank].rotate_right(1);
                    return Ok(false);
                }
            }
            Ok(true)
        })?;
        Ok(reduced.input)
    }
}

fn closed_by(bench: &Bench, candidate: &Candidate, gaps: &Gaps) -> Result<Gaps> {
    let closed = |&gap: &usize| Ok(bench.closes(gap, candidate, Run::Warm)?.then_some(gap));
    let closed = gaps.par_iter().filter_map(|gap| closed(gap).transpose());
    closed.collect()
}
