//! Builds the mutants of the accepted solutions, and tries them on the suite.

mod brood;
mod leash;
mod record;
mod trial;

use std::collections::HashSet;

pub use brood::Mutant;
pub use leash::{Leash, Usual};

use super::standing::Standing;
use super::{Mutants, ProblemAudit, Sampling, Skipped, SourceTally, Tally};
use crate::fault::Result;
use record::Fate;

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
    let waiver = |mutant: &Mutant| standing.harness.problem.waiver_of(&mutant.id());
    // One that is waived by name is built all the same, or its twins would come up in its place.
    let is_wanted = |mutant: &Mutant| waiver(mutant).is_none_or(|it| it.id == mutant.id());
    let wanted: Vec<&Mutant> = mutants.iter().filter(|it| is_wanted(it)).collect();
    let mut records = trial::run(standing, &wanted, sampling)?.into_iter();

    let originals = standing.accepted.iter().map(|it| it.runnable.key);
    let mut binaries: HashSet<String> = originals.map(|key| key.to_string()).collect();
    let mutants = mutants.into_iter().map(|mutant| {
        let record = is_wanted(&mutant)
            .then(|| records.next())
            .flatten()
            .flatten();
        let binary = record.as_ref().and_then(|record| record.binary.clone());
        let is_new = binary.map(|binary| binaries.insert(binary));
        let outcome = match (record.map(|record| record.fate), is_new) {
            _ if waiver(&mutant).is_some() => Outcome::Waived,
            (None, _) => Outcome::Untried,
            (_, None) => Outcome::Unbuilt,
            (_, Some(false)) | (Some(Fate::NotRun), _) => Outcome::SameBinary,
            (Some(Fate::Caught { cut_short, .. }), _) => Outcome::Caught { cut_short },
            (Some(Fate::Survived { .. }), _) => Outcome::Survived,
        };
        (mutant, outcome)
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
