//! How strong a suite and its checker are, and the cases that would make them stronger.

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

use context::{AuditContext, Judging};
use determinism::FirstOutputs;
use judge_exec::error::{Error, Result};
use judge_judging::problem::Problem;
use judge_judging::trial::Engine;

/// Which mutants are tried.
#[derive(Debug, Clone, Copy)]
pub struct Sampling {
    seed: u64,
    budget: Duration,
}

impl Sampling {
    pub fn new(seed: u64, budget: Option<Duration>) -> Self {
        let budget = budget.unwrap_or(Duration::from_secs(5 * 60));
        Self { seed, budget }
    }
}

pub fn audit(
    engine: &Engine,
    problem: &Problem,
    parts: &[Part],
    sampling: Sampling,
) -> Result<ProblemAudit> {
    let wants = |part| parts.contains(&part);
    let judged = match wants(Part::Submissions) || wants(Part::Time) {
        true => Judging::All,
        false => Judging::Accepted,
    };
    let context = AuditContext::new(engine, problem, judged)?;
    let mut audit = ProblemAudit {
        name: problem.name.clone(),
        suite: context.suite.fingerprint(),
        case_count: context.suite.cases.len(),
        skipped: context.skipped.clone(),
        unjudged: context.unjudged(),
        ..ProblemAudit::default()
    };
    // Taken early, so that the clock has moved on for a program that seeds itself by it.
    let first_outputs = wants(Part::Time).then(|| FirstOutputs::take(&context));
    if wants(Part::Mutants) {
        mutants::try_all(&context, sampling)?.report(&mut audit);
    }
    if wants(Part::Inputs) {
        bounds::audit(&context, &mut audit)?;
        variety::audit(&context, &mut audit)?;
        gaps::audit(&context, &mut audit)?;
    }
    if wants(Part::Submissions) {
        catches::audit(&context, &mut audit)?;
    }
    if wants(Part::Checker) {
        probes::audit_checker(&context, &mut audit)?;
        probes::audit_validators(&context, &mut audit)?;
    }
    if let Some(first_outputs) = first_outputs {
        timing::audit(&context, &mut audit)?;
        audit.findings.extend(first_outputs?.differences(&context)?);
    }
    for finding in audit.findings.iter_mut().chain(&mut audit.gaps) {
        finding.waived = problem.waiver_of(&finding.id).map(|it| it.reason.clone());
    }
    if parts == Part::ALL && audit.skipped.is_empty() {
        warn_of_unused_waivers(
            engine,
            problem,
            &[&audit.findings[..], &audit.gaps].concat(),
        );
    }
    Ok(audit)
}

/// A waiver of one of these is in use, though no audit reports the finding.
const ONLY_IN_HARDEN: [&str; 3] = ["near-miss:all", "uncovered:loops", "uncovered:rare"];

fn warn_of_unused_waivers(engine: &Engine, problem: &Problem, findings: &[Finding]) {
    let ids = findings.iter().map(|it| &*it.id).chain(ONLY_IN_HARDEN);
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
