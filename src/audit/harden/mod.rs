//! Adds the cases that an audit shows to be missing.
//!
//! One stream of inputs is tried on every gap at once. The fewest of the finds that close them all
//! are then made to close more, and shrunk for as long as they still do.

mod gap;
mod near_miss;
mod results;
mod settle;
mod stream;
mod sweep;

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

pub use results::*;

use super::context::{AuditContext, Judged};
use super::{Finding, Sampling, mutants};
use crate::data::{EMBED_LIMIT, Excerpt};
use crate::error::{Error, Result, shown};
use crate::problem::Problem;
use crate::suite::{ReadyCase, save_found};
use crate::trial::Engine;
use gap::Goals;
use settle::Settler;
use stream::Stream;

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
        let error = Error::new("this is a package, and `judge` never changes one");
        return Err(error.help("--dry-run shows the cases that it lacks"));
    }
    let context = AuditContext::new(engine, problem, Judged::All)?;
    let stream = Stream::new(&context, plan.sampling.seed)?;
    let outcomes = mutants::try_all(&context, plan.sampling)?;
    let goals = Goals::new(&context, &stream.sources, &outcomes)?;
    let swept = sweep::sweep(&goals, &stream, plan)?;

    let (mut added, mut closed) = (Vec::new(), BTreeSet::new());
    let mut settler = Settler::new(&goals, &stream, &swept.finds)?;
    while let Some((candidate, gaps)) = settler.next_case()? {
        let findings = gaps.iter().map(|&gap| goals.gaps[gap].finding.clone());
        added.push(plan.add(problem, &candidate.case, findings.collect())?);
        closed.extend(gaps);
    }
    for (candidate, finding) in near_miss::find(&goals, &stream, Instant::now() + plan.budget)? {
        added.push(plan.add(problem, &candidate.case, vec![finding])?);
    }
    let open = (0..goals.gaps.len()).filter(|gap| !closed.contains(gap));
    Ok(ProblemHardening {
        name: problem.name.clone(),
        mutants: outcomes.counts(),
        inputs_tried: swept.inputs,
        resisted: Vec::from_iter(open.map(|gap| Resisted {
            finding: goals.gaps[gap].finding.clone(),
            inputs_tried: swept.tried[gap],
        })),
        added,
        skipped: [&context.skipped[..], &outcomes.skipped].concat(),
    })
}

impl Hardening {
    /// Each case is written whole as soon as it is ready, so an interruption loses only later ones.
    fn add(self, problem: &Problem, case: &ReadyCase, catches: Vec<Finding>) -> Result<Added> {
        let mut note = "Added by `judge harden`, to settle these findings:".to_owned();
        note.extend(catches.iter().map(|it| format!("\n- {}", it.message)));
        let save = || save_found(problem, "harden", &case.input, &case.answer, &note);
        Ok(Added {
            path: (!self.dry_run).then(save).transpose()?.map(|it| shown(&it)),
            input: Excerpt::head(&case.input, EMBED_LIMIT),
            answer: Excerpt::head(&case.answer, EMBED_LIMIT),
            catches,
        })
    }
}
