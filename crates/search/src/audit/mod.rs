//! Measures how strong a suite and its checker are (`audit`), and adds the cases that would make
//! the suite stronger (`harden`). A *mutant* is a right solution with one small fault, which the
//! suite should catch. Each weakness is a *finding*, which the user can accept with a *waiver*.

mod bounds;
mod catches;
mod context;
mod cover;
mod damage;
mod determinism;
mod finding;
mod gaps;
mod harden;
mod mutants;
mod mutation;
mod probes;
mod results;
mod timing;
mod variety;
mod wrong_outputs;

use std::time::Duration;

pub use finding::{Finding, FindingKind, Part};
pub use harden::{Added, HardenResult, Hardening, ProblemHardening, Resisted, harden};
pub use results::*;

use crate::timed;
use context::{AuditContext, Judging};
use determinism::FirstOutputs;
use judge_exec::error::{Error, Result};
use judge_judging::problem::Problem;
use judge_judging::trial::Engine;

/// The time for a problem's mutants, unless the user says otherwise.
const MUTANT_BUDGET: Duration = Duration::from_secs(5 * 60);

/// Which mutants are tried: as many as fit in the budget, in an order that the seed chooses.
#[derive(Debug, Clone, Copy)]
pub struct Sampling {
    seed: u64,
    budget: Duration,
}

impl Sampling {
    pub fn new(seed: u64, budget: Option<Duration>) -> Self {
        let budget = budget.unwrap_or(MUTANT_BUDGET);
        Self { seed, budget }
    }
}

/// Audits these parts of one problem.
pub fn audit(
    engine: &Engine,
    problem: &Problem,
    parts: &[Part],
    sampling: Sampling,
) -> Result<ProblemAudit> {
    let wants = |part| parts.contains(&part);
    let judged = if wants(Part::Submissions) || wants(Part::Time) {
        Judging::All
    } else {
        Judging::Accepted
    };
    let context = timed("judging", || AuditContext::new(engine, problem, judged))?;
    let mut audit = ProblemAudit {
        name: problem.name.clone(),
        suite: context.suite.fingerprint(),
        case_count: context.suite.cases.len(),
        skipped: context.skipped.clone(),
        unjudged: context.unjudged(),
        ..ProblemAudit::default()
    };
    // To detect nondeterminism, programs run now and again at the end, once the clock has moved on.
    let first_outputs = wants(Part::Time).then(|| FirstOutputs::take(&context));
    if wants(Part::Mutants) {
        timed("mutants", || mutants::try_all(&context, sampling))?.report(&mut audit);
    }
    if wants(Part::Inputs) {
        timed("bounds", || bounds::audit(&context, &mut audit))?;
        variety::audit(&context, &mut audit)?;
        timed("gaps", || gaps::audit(&context, &mut audit))?;
    }
    if wants(Part::Submissions) {
        timed("catches", || catches::audit(&context, &mut audit))?;
    }
    if wants(Part::Checker) {
        timed("the checker", || {
            probes::audit_checker(&context, &mut audit)
        })?;
        timed("validators", || {
            probes::audit_validators(&context, &mut audit)
        })?;
    }
    if let Some(first_outputs) = first_outputs {
        timed("timing", || timing::audit(&context, &mut audit))?;
        audit.findings.extend(first_outputs?.differences(&context)?);
    }
    for finding in audit.findings.iter_mut().chain(&mut audit.gaps) {
        finding.waived = problem.waiver_of(&finding.id).map(|it| it.reason.clone());
    }
    if parts == Part::ALL && audit.skipped.is_empty() {
        warn_of_unused_waivers(engine, problem, &audit);
    }
    Ok(audit)
}

/// The ids of findings that only `harden` makes. An audit must not call their waivers unused.
const ONLY_IN_HARDEN: [&str; 4] = [
    "uncovered:loops",
    "uncovered:rare",
    "uncovered:large",
    "uncovered:extremes",
];

fn warn_of_unused_waivers(engine: &Engine, problem: &Problem, audit: &ProblemAudit) {
    let findings = audit.findings.iter().chain(&audit.gaps);
    let ids = findings.map(|it| &*it.id).chain(ONLY_IN_HARDEN);
    for waiver in &problem.waivers {
        if !ids.clone().any(|id| waiver.covers(id)) {
            let warning = Error::new("this waiver matches no finding").help("remove it");
            engine.warn(&waiver.site.locate(warning));
        }
    }
}

/// Up to `count` of `items`, evenly spread, with the first and the last among them.
fn spread<T>(items: &[T], count: usize) -> impl Iterator<Item = &T> {
    let count = count.min(items.len());
    (0..count).map(move |i| &items[i * (items.len() - 1) / (count - 1).max(1)])
}
