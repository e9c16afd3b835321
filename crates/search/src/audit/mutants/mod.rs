//! Builds the mutants of the accepted solutions, and tries them on the suite.
//!
//! A *mutant* is a right solution with one small fault put in. It *survives* if no case catches it,
//! and is *waived* if the setter has accepted that in `judge.toml`.

mod batch;
mod build;
mod generate;
mod run;
mod timeout;

use std::collections::HashSet;

pub use build::build_all;
use generate::Mutant;
pub use timeout::{Baseline, MutantTimeout};

use super::context::AuditContext;
use super::{MutantCounts, Mutants, ProblemAudit, Sampling, Skipped, SourceCounts};
use judge_exec::error::Result;
use run::{MutantOutcome, MutantRecord};

/// Every mutant, in the order of the sources, with its status.
pub struct Outcomes<'a> {
    mutants: Vec<(Mutant<'a>, MutantStatus)>,
    skipped: Vec<Skipped>,
}

/// What became of a mutant. [`MutantCounts`] explains each status, and `cut_short`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum MutantStatus {
    Caught { cut_short: bool },
    Survived,
    Unbuilt,
    SameBinary,
    Waived,
    Untried,
}

/// Tries as many mutants as the budget allows.
pub fn try_all<'a>(context: &'a AuditContext, sampling: Sampling) -> Result<Outcomes<'a>> {
    let (mutants, skipped) = generate::of(context)?;
    let is_waived = |mutant: &Mutant| context.is_waived(&mutant.id());
    let wanted: Vec<&Mutant> = mutants.iter().filter(|it| !is_waived(it)).collect();
    let mut binaries = uncounted_binaries(context, &mutants)?;
    let mut records = run::run(context, &wanted, &binaries, sampling)?.into_iter();
    let with_status = |mutant| {
        let status = if is_waived(&mutant) {
            MutantStatus::Waived
        } else {
            status(records.next().flatten(), &mut binaries)
        };
        (mutant, status)
    };
    let mutants = mutants.into_iter().map(with_status).collect();
    Ok(Outcomes { mutants, skipped })
}

/// A mutant's status, from the record of its run if it had one. `binaries` holds the keys of the
/// binaries seen so far and gains this one's, so that each binary counts only once.
fn status(record: Option<MutantRecord>, binaries: &mut HashSet<String>) -> MutantStatus {
    let Some(record) = record else {
        return MutantStatus::Untried;
    };
    let is_new = record.binary.map(|binary| binaries.insert(binary));
    match (record.outcome, is_new) {
        (MutantOutcome::NotRun, None) => MutantStatus::Unbuilt,
        (MutantOutcome::NotRun, _) | (_, Some(false)) => MutantStatus::SameBinary,
        (MutantOutcome::Caught { cut_short, .. }, _) => MutantStatus::Caught { cut_short },
        (MutantOutcome::Survived { .. }, _) => MutantStatus::Survived,
    }
}

/// The keys of the originals' binaries, and of those of mutants that are waived by their exact id.
/// Another mutant with the same binary would otherwise be reported in their place.
fn uncounted_binaries(context: &AuditContext, mutants: &[Mutant]) -> Result<HashSet<String>> {
    let harness = &context.harness;
    let is_named = |mutant: &&Mutant| {
        let id = mutant.id();
        harness.problem.waiver_of(&id).is_some_and(|it| it.id == id)
    };
    let waived = Vec::from_iter(mutants.iter().filter(is_named));
    context.stage("building waived mutants", waived.len());
    let builds = (harness.engine).map_on_threads(&waived, |it| it.build_unless_refused(harness));
    let mut keys = Vec::from_iter(context.accepted.iter().map(|it| it.runnable.key));
    for built in builds {
        keys.extend(built?.map(|built| built.key));
    }
    Ok(keys.iter().map(ToString::to_string).collect())
}

impl<'a> Outcomes<'a> {
    fn counts(&self) -> MutantCounts {
        counts(&self.mutants)
    }

    pub fn report(self, audit: &mut ProblemAudit) {
        let by_source = self.mutants.chunk_by(|a, b| a.0.path() == b.0.path());
        let sources = by_source.map(|mutants| SourceCounts {
            path: mutants[0].0.path().to_owned(),
            counts: counts(mutants),
        });
        let total = self.counts();
        audit.score = total.score();
        audit.mutants = Some(Mutants {
            total,
            sources: sources.collect(),
        });
        let noted = (self.mutants.iter()).filter(|(_, outcome)| {
            matches!(outcome, MutantStatus::Survived | MutantStatus::Waived)
        });
        audit.findings.extend(noted.map(|it| it.0.finding()));
        audit.skipped.extend(self.skipped);
    }
}

fn counts(mutants: &[(Mutant, MutantStatus)]) -> MutantCounts {
    let count = |outcome| mutants.iter().filter(|it| it.1 == outcome).count();
    let cut_short = count(MutantStatus::Caught { cut_short: true });
    MutantCounts {
        caught: cut_short + count(MutantStatus::Caught { cut_short: false }),
        cut_short,
        survived: count(MutantStatus::Survived),
        unbuilt: count(MutantStatus::Unbuilt),
        same_binary: count(MutantStatus::SameBinary),
        waived: count(MutantStatus::Waived),
        untried: count(MutantStatus::Untried),
    }
}
