//! Tries batch after batch of inputs on the gaps that are still open.

use std::collections::{BTreeMap, HashSet};
use std::time::{Duration, Instant};

use rayon::prelude::*;

use super::Hardening;
use super::gap::{AnsweredCase, Goals};
use super::stream::Stream;
use crate::data::Data;
use crate::error::{Context, Result};
use crate::exec::{NEVER, Start};
use crate::search::Candidate;
use crate::trial::Event;

/// Enough to repay the start of each program's fork server, and few enough to keep in memory.
const BATCH: u64 = 128;
/// The longest that one gap spends on a batch, so that a slow program does not starve the rest.
const SLICE: Duration = Duration::from_secs(2);

/// An input, and the gaps that it was the first to close.
pub struct Find {
    pub candidate: AnsweredCase,
    pub gaps: Vec<usize>,
}

pub struct Swept {
    pub finds: Vec<Find>,
    /// How many distinct inputs there were, and how many of them each gap was tried on.
    pub inputs: u64,
    pub tried: Vec<u64>,
}

pub fn sweep(goals: &Goals, stream: &Stream, plan: Hardening) -> Result<Swept> {
    let context = goals.context;
    let mut swept = Swept {
        finds: Vec::new(),
        inputs: 0,
        tried: vec![0; goals.gaps.len()],
    };
    let mut open = Vec::from_iter(0..goals.gaps.len());
    let mut parents = Vec::from_iter(context.suite.cases.iter().map(|it| it.input.clone()));
    let mut seen = HashSet::new();
    unseen(&mut seen, parents.clone(), |input| input)?;
    let mut specimens = Vec::new();
    for specimen in goals.at_bounds(plan.sampling.seed) {
        specimens.extend((goals.sources.accepts(&specimen.input, NEVER)?).then_some(specimen));
    }

    let deadline = Instant::now() + plan.budget;
    context.stage("searching", plan.runs as usize);
    for first in (0..plan.runs).step_by(BATCH as usize) {
        if open.is_empty() || Instant::now() >= deadline {
            break;
        }
        let indices = (first..plan.runs.min(first + BATCH)).into_par_iter();
        let drawn = indices.filter(|_| Instant::now() < deadline);
        let drawn = drawn.filter_map(|index| stream.input(index, &parents).transpose());
        specimens.extend(drawn.collect::<Result<Vec<_>>>()?);
        let fresh = unseen(&mut seen, std::mem::take(&mut specimens), |it| &it.input)?;
        let finds = swept.try_batch(goals, &open, answered(goals, fresh, deadline)?)?;
        open.retain(|gap| !finds.iter().any(|find| find.gaps.contains(gap)));
        // An input that closed one gap is likely to lie near those that close others.
        parents.extend(finds.iter().map(|find| find.candidate.case.input.clone()));
        swept.finds.extend(finds);
        context.harness.engine.tell(Event::Advanced(BATCH));
    }
    Ok(swept)
}

fn unseen<T>(
    seen: &mut HashSet<blake3::Hash>,
    items: Vec<T>,
    input: fn(&T) -> &Data,
) -> Result<Vec<T>> {
    let mut fresh = Vec::new();
    for item in items {
        if seen.insert(input(&item).digest().context("cannot read an input")?) {
            fresh.push(item);
        }
    }
    Ok(fresh)
}

fn answered(
    goals: &Goals,
    specimens: Vec<Candidate>,
    deadline: Instant,
) -> Result<Vec<AnsweredCase>> {
    let in_time = specimens
        .into_par_iter()
        .filter(|_| Instant::now() < deadline);
    let candidates = in_time.filter_map(|it| goals.candidate(it, Start::Warm).transpose());
    candidates.collect()
}

impl Swept {
    fn try_batch(
        &mut self,
        goals: &Goals,
        open: &[usize],
        batch: Vec<AnsweredCase>,
    ) -> Result<Vec<Find>> {
        let attempts = open.par_iter().with_max_len(1);
        let attempts = attempts.map(|&gap| first_to_close(goals, gap, &batch));
        let attempts: Vec<_> = attempts.collect::<Result<_>>()?;
        self.inputs += batch.len() as u64;
        let mut closed = BTreeMap::<usize, Vec<usize>>::new();
        for (&gap, (tried, closer)) in open.iter().zip(attempts) {
            self.tried[gap] += tried as u64;
            if let Some(place) = closer {
                closed.entry(place).or_default().push(gap);
            }
        }
        let find = |(place, candidate)| closed.remove(&place).map(|gaps| Find { candidate, gaps });
        Ok(batch.into_iter().enumerate().filter_map(find).collect())
    }
}

/// How many of the batch were tried on the gap, and which one closed it.
fn first_to_close(
    goals: &Goals,
    gap: usize,
    batch: &[AnsweredCase],
) -> Result<(usize, Option<usize>)> {
    let start = Instant::now();
    for (place, candidate) in batch.iter().enumerate() {
        if start.elapsed() > SLICE {
            return Ok((place, None));
        }
        if goals.closes(gap, candidate, Start::Warm)? {
            return Ok((place + 1, Some(place)));
        }
    }
    Ok((batch.len(), None))
}
