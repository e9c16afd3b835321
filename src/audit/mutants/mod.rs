//! Builds the mutants of the accepted solutions, and tries them on the suite.

mod brood;
mod record;
mod trial;

use std::collections::HashSet;

pub use brood::Mutant;
pub use trial::Leash;

use super::standing::Standing;
use super::{Mutants, ProblemAudit, Sampling, Skipped, SourceTally, Tally};
use crate::fault::Result;
use record::{Fate, Record};

/// Every mutant, in the order of the sources, with what became of it.
pub struct Outcomes<'a> {
    mutants: Vec<(Mutant<'a>, Outcome)>,
    pub skipped: Vec<Skipped>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Outcome {
    Caught { cut_short: bool },
    Survived,
    Unbuilt,
    SameBinary,
    Waived,
    Untried,
}

pub fn try_all<'a>(standing: &'a Standing, sampling: Sampling) -> Result<Outcomes<'a>> {
    let (mutants, skipped) = brood::of(standing)?;
    let is_waived = |mutant: &Mutant| standing.harness.problem.waiver_of(&mutant.id()).is_some();
    let wanted: Vec<&Mutant> = mutants.iter().filter(|it| !is_waived(it)).collect();
    let mut records = trial::run(standing, &wanted, sampling)?.into_iter();

    let originals = standing
        .accepted
        .iter()
        .map(|it| it.runnable.key.to_string());
    let mut binaries: HashSet<String> = originals.collect();
    let mut outcome = |record: Option<Record>| match record {
        None => Outcome::Untried,
        Some(Record { binary: None, .. }) => Outcome::Unbuilt,
        Some(Record { binary, .. }) if !binaries.insert(binary.clone().unwrap_or_default()) => {
            Outcome::SameBinary
        }
        Some(record) => match record.fate {
            Fate::Caught { cut_short, .. } => Outcome::Caught { cut_short },
            Fate::Survived { .. } | Fate::NotRun => Outcome::Survived,
        },
    };
    let mutants = mutants.into_iter().map(|mutant| match is_waived(&mutant) {
        true => (mutant, Outcome::Waived),
        false => (mutant, outcome(records.next().flatten())),
    });
    Ok(Outcomes {
        mutants: mutants.collect(),
        skipped,
    })
}

impl<'a> Outcomes<'a> {
    pub fn survivors(&self) -> impl Iterator<Item = &Mutant<'a>> {
        let survivors = self.mutants.iter().filter(|it| it.1 == Outcome::Survived);
        survivors.map(|(mutant, _)| mutant)
    }

    pub fn tally(&self) -> Tally {
        tally(&self.mutants)
    }

    pub fn report(self, audit: &mut ProblemAudit) {
        let by_source = self.mutants.chunk_by(|a, b| a.0.path() == b.0.path());
        let sources = by_source.map(|mutants| SourceTally {
            path: mutants[0].0.path().to_owned(),
            tally: tally(mutants),
        });
        let total = self.tally();
        audit.score = total.score();
        audit.mutants = Some(Mutants {
            total,
            sources: sources.collect(),
        });
        let noted = (self.mutants.iter())
            .filter(|(_, outcome)| matches!(outcome, Outcome::Survived | Outcome::Waived));
        audit.findings.extend(noted.map(|it| it.0.finding()));
        audit.skipped.extend(self.skipped);
    }
}

fn tally(mutants: &[(Mutant, Outcome)]) -> Tally {
    let count = |outcome| mutants.iter().filter(|it| it.1 == outcome).count();
    let cut_short = count(Outcome::Caught { cut_short: true });
    Tally {
        caught: cut_short + count(Outcome::Caught { cut_short: false }),
        cut_short,
        survived: count(Outcome::Survived),
        unbuilt: count(Outcome::Unbuilt),
        same_binary: count(Outcome::SameBinary),
        waived: count(Outcome::Waived),
        untried: count(Outcome::Untried),
    }
}
