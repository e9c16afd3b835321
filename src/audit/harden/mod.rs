//! Adds the cases that an audit shows to be missing.
//!
//! Each finding that a case could settle is a goal. The fewest finds of a search that meet them all
//! are made to meet more, and shrunk for as long as they still do.

mod choice;
mod goals;
mod near_miss;
mod pursuit;
mod results;

use std::path::Path;
use std::time::Duration;

pub use results::*;

use super::context::{AuditContext, Judged};
use super::{Finding, Sampling, mutants};
use crate::data::{EMBED_LIMIT, Excerpt};
use crate::error::{Error, Result, shown};
use crate::problem::Problem;
use crate::search::{Domain, SearchLimits, Sources};
use crate::suite::{ReadyCase, save_found};
use crate::trial::{Engine, Harness};
use choice::Choice;
use goals::{GoalSet, Goals};

/// The most inputs that a goal is tried on, unless the user says otherwise.
const DEFAULT_RUNS: u64 = 20_000;

/// The settings of `harden`.
#[derive(Debug, Clone, Copy)]
pub struct Hardening {
    pub sampling: Sampling,
    /// The search ends at whichever of these comes first.
    pub budget: Duration,
    pub runs: Option<u64>,
    pub dry_run: bool,
}

pub fn harden(engine: &Engine, problem: &Problem, plan: Hardening) -> Result<ProblemHardening> {
    if problem.cases_dir.is_none() && !plan.dry_run {
        let error = Error::new("this is a package, and `judge` never changes one");
        return Err(error.help("--dry-run shows the cases that it lacks"));
    }
    let context = AuditContext::new(engine, problem, Judged::All)?;
    let (domain, seed) = (
        Domain::new(&context.harness, Path::new("")),
        plan.sampling.seed,
    );
    context.harness.reference()?;
    let sources = Sources::new(&domain, seed, None)?;
    if sources.is_empty() && (!domain.has_validators() || problem.cases.is_empty()) {
        return Err(Sources::lack());
    }
    let outcomes = mutants::try_all(&context, plan.sampling)?;
    let goals = Goals::new(&context, &domain, &outcomes)?;
    let limits = SearchLimits {
        runs: plan.runs.unwrap_or(DEFAULT_RUNS),
        ..SearchLimits::new(goals.jobs(), plan.runs, Some(plan.budget))
    };
    let pursuit = pursuit::pursue(&goals, &sources, seed, limits)?;

    let (mut added, mut open) = (Vec::new(), GoalSet::from_iter(0..goals.list.len()));
    let mut choice = Choice::new(&goals, &pursuit.finds)?;
    while let Some((answered, met)) = choice.next_case()? {
        let findings = met.iter().map(|&goal| goals.list[goal].finding.clone());
        added.push(plan.add(&context.harness, &answered.case, findings.collect())?);
        open = &open - &met;
    }
    for (answered, finding) in near_miss::find(&goals, &sources, plan.budget)? {
        added.push(plan.add(&context.harness, &answered.case, vec![finding])?);
    }
    Ok(ProblemHardening {
        name: problem.name.clone(),
        mutants: outcomes.counts(),
        inputs_tried: pursuit.tried.iter().copied().max().unwrap_or(0),
        resisted: Vec::from_iter(open.into_iter().map(|goal| Resisted {
            finding: goals.list[goal].finding.clone(),
            inputs_tried: pursuit.tried[goal],
        })),
        added,
        skipped: [&context.skipped[..], &outcomes.skipped].concat(),
    })
}

impl Hardening {
    /// Each case is written whole as soon as it is ready, so an interruption loses only later ones.
    fn add(self, harness: &Harness, case: &ReadyCase, catches: Vec<Finding>) -> Result<Added> {
        let mut note = "Added by `judge harden`, to settle these findings:".to_owned();
        note.extend(catches.iter().map(|it| format!("\n- {}", it.message)));
        let save = || save_found(harness, "harden", &case.input, &case.answer, &note);
        Ok(Added {
            path: (!self.dry_run).then(save).transpose()?.map(|it| shown(&it)),
            input: Excerpt::head(&case.input, EMBED_LIMIT),
            answer: Excerpt::head(&case.answer, EMBED_LIMIT),
            catches,
        })
    }
}
