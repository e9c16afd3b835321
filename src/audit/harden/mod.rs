//! Adds the cases that an audit shows to be missing.
//!
//! One stream of inputs is tried on every gap at once. The fewest of the finds that close them all
//! are then shrunk, each for as long as it still closes its share.

mod gap;
mod results;
mod stream;
mod sweep;

use std::collections::BTreeSet;
use std::time::Duration;

use rayon::prelude::*;

pub use results::*;

use super::cover::smallest_cover;
use super::standing::Standing;
use super::{Sampling, mutants};
use crate::data::{EMBED_LIMIT, Excerpt};
use crate::fault::{Fault, Result, shown};
use crate::problem::Problem;
use crate::search::{Effort, Specimen, reduce};
use crate::suite::save_found;
use crate::trial::{Engine, Event};
use gap::{Bench, Candidate, Run};
use stream::Stream;

/// For each new case.
const SHRINK_TIME: Duration = Duration::from_secs(20);

#[derive(Debug, Clone, Copy)]
pub struct Hardening {
    pub sampling: Sampling,
    /// The search ends at whichever of these comes first.
    pub budget: Duration,
    pub runs: u64,
    pub dry_run: bool,
}

pub fn harden(engine: &Engine, problem: &Problem, plan: Hardening) -> Result<ProblemHardening> {
    if problem.cases_dir.is_none() && !plan.dry_run {
        let fault = Fault::new("this is a package, and `judge` never changes one");
        return Err(fault.help("--dry-run shows the cases that it lacks"));
    }
    let standing = Standing::take(engine, problem, true)?;
    let stream = Stream::new(&standing, plan.sampling.seed)?;
    let outcomes = mutants::try_all(&standing, plan.sampling)?;
    let bench = Bench::new(&standing, &stream.supply, &outcomes)?;
    let swept = sweep::sweep(&bench, &stream, plan)?;

    let shares = shares(&bench, &swept.finds)?;
    standing.stage("shrinking", shares.len());
    let shrunk = shares.par_iter().map(|(find, gaps)| {
        let case = shrink(&bench, find, gaps)?;
        engine.tell(Event::Advanced(1));
        case.map(|(case, gaps)| Ok((add(&bench, &case, &gaps, plan)?, gaps)))
            .transpose()
    });
    let shrunk: Vec<Option<(Added, Vec<usize>)>> = shrunk.collect::<Result<_>>()?;
    let (added, closed): (Vec<_>, Vec<_>) = shrunk.into_iter().flatten().unzip();
    let closed = BTreeSet::from_iter(closed.concat());
    let open = (0..bench.gaps.len()).filter(|gap| !closed.contains(gap));
    Ok(ProblemHardening {
        name: problem.name.clone(),
        mutants: outcomes.tally(),
        inputs_tried: swept.inputs,
        resisted: Vec::from_iter(open.map(|gap| Resisted {
            finding: bench.gaps[gap].finding.clone(),
            inputs_tried: swept.tried[gap],
        })),
        added,
        skipped: [&standing.skipped[..], &outcomes.skipped].concat(),
    })
}

/// The fewest finds that close every gap that any does, each with the gaps that it answers for.
fn shares<'f>(bench: &Bench, finds: &'f [Find]) -> Result<Vec<(&'f Candidate, Vec<usize>)>> {
    let closable = Vec::from_iter(finds.iter().flat_map(|find| &find.gaps));
    bench.standing.stage("choosing cases", closable.len());
    // Gap by gap, so that each program stays loaded.
    let closers = closable.par_iter().map(|&&gap| {
        let closes = |find: &Find| match find.gaps.contains(&gap) {
            true => Ok(true),
            false => bench.closes(gap, &find.candidate, Run::Warm),
        };
        bench.standing.harness.engine.tell(Event::Advanced(1));
        Ok((gap, finds.iter().map(closes).collect::<Result<Vec<_>>>()?))
    });
    let closers: Vec<(usize, Vec<bool>)> = closers.collect::<Result<_>>()?;
    let closed_by = |find: usize| {
        closers
            .iter()
            .filter(|it| it.1[find])
            .map(|it| it.0)
            .collect()
    };
    let sets: Vec<BTreeSet<usize>> = (0..finds.len()).map(closed_by).collect();
    let mut taken = BTreeSet::new();
    let share = |find: usize| {
        let gaps = sets[find].iter().copied().filter(|&gap| taken.insert(gap));
        (&finds[find].candidate, gaps.collect())
    };
    Ok(smallest_cover(&sets).into_iter().map(share).collect())
}

/// An input, and the gaps that it was the first to close.
struct Find {
    candidate: Candidate,
    gaps: Vec<usize>,
}

/// The smallest form of `find` that closes `gaps`, with those of them that a cold run confirms.
fn shrink(
    bench: &Bench,
    find: &Candidate,
    gaps: &[usize],
) -> Result<Option<(Candidate, Vec<usize>)>> {
    let mut fussiest_first = gaps.to_vec();
    let effort = Effort::new(SHRINK_TIME);
    let reduced = reduce(bench.supply, &find.specimen, effort, &mut |input, _| {
        let Some(smaller) = bench.candidate(Specimen::new(input.clone(), ""), Run::Warm)? else {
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
    // A fault that depends on leftover memory may not outlive shrinking, so the original competes.
    let mut best: Option<(Candidate, Vec<usize>)> = None;
    for input in [&reduced.input, &find.specimen.input] {
        let confirmed = best.as_ref().map_or(0, |(_, closed)| closed.len());
        if confirmed < gaps.len()
            && let Some((case, closed)) = bench.confirm(input, gaps)?
            && closed.len() > confirmed
        {
            best = Some((case, closed));
        }
    }
    Ok(best)
}

/// Each case is written whole as soon as it is ready, so an interruption loses only the later ones.
fn add(bench: &Bench, candidate: &Candidate, gaps: &[usize], plan: Hardening) -> Result<Added> {
    let catches = Vec::from_iter(gaps.iter().map(|&gap| bench.gaps[gap].finding.clone()));
    let lines = Vec::from_iter(catches.iter().map(|it| format!("- {}", it.message)));
    let note = format!(
        "Added by `judge harden`, to settle these findings:\n{}",
        lines.join("\n")
    );
    let (problem, case) = (bench.standing.harness.problem, &candidate.case);
    let save = || save_found(problem, "harden", &case.input, &case.answer, &note);
    Ok(Added {
        path: (!plan.dry_run).then(save).transpose()?.map(|it| shown(&it)),
        input: Excerpt::head(&case.input, EMBED_LIMIT),
        answer: Excerpt::head(&case.answer, EMBED_LIMIT),
        catches,
    })
}
