//! Builds every mutant for a caller that runs them itself, as far as possible in batches.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Instant;

use super::batch::Batch;
use super::generate;
use crate::audit::context::AuditContext;
use crate::audit::mutation::Change;
use crate::audit::{Finding, MutantCounts, Skipped};
use judge_exec::error::Result;
use judge_exec::program::Runnable;
use judge_exec::store::Key;

/// A mutant that is ready to be run.
pub struct BuiltMutant {
    pub finding: Finding,
    pub program: Arc<Runnable>,
    /// The same build without the fault.
    pub control: Arc<Runnable>,
}

/// The mutants that build before `deadline`, in an order that `seed` chooses. Also returns the
/// counts of the others, and the sources that are not wholly mutated.
pub fn build_all(
    context: &AuditContext,
    seed: u64,
    deadline: Option<Instant>,
) -> Result<(Vec<BuiltMutant>, MutantCounts, Vec<Skipped>)> {
    let (mutants, skipped) = generate::of(context)?;
    let mut wanted = Vec::from_iter(mutants.iter().enumerate());
    wanted.retain(|(_, mutant)| !context.is_waived(&mutant.id()));
    let mut counts = MutantCounts {
        waived: mutants.len() - wanted.len(),
        ..MutantCounts::default()
    };
    let batches = Batch::plan(&wanted);
    let members = batches
        .iter()
        .flat_map(|batch| batch.indices().map(move |it| (it, batch)));
    let batch_of: HashMap<usize, &Batch> = members.collect();
    // One mutant of each batch goes first, so that the batches are built side by side. Of those
    // that need a build of their own, the narrower types matter most.
    let shuffled = Key::new("sample").with(seed.to_le_bytes());
    wanted.sort_by_cached_key(|&(index, mutant)| {
        let batch = batch_of.get(&index);
        let first = batch.filter(|it| it.indices().next() == Some(index));
        let is_narrower = mutant.mutation.change == Change::NarrowerType;
        let urgency = (first.map(|it| it.size()), batch.is_none(), is_narrower);
        (Reverse(urgency), shuffled.with(mutant.id()))
    });
    context.stage("building mutants", wanted.len());
    let is_late = || deadline.is_some_and(|end| Instant::now() > end);
    // `None` if there was no time for it, and `Some(None)` if it does not compile.
    let builds = context
        .harness
        .engine
        .map_on_threads(&wanted, |&(index, mutant)| -> Result<_> {
            let batch = batch_of.get(&index);
            if is_late() && !batch.is_some_and(|it| it.is_built()) {
                return Ok(None);
            }
            Ok(Some(match batch {
                Some(batch) => batch
                    .choice(context, index)?
                    .map(|it| (it.control(), it.program)),
                None => {
                    let built = mutant.build_unless_refused(&context.harness)?;
                    built.map(|it| (mutant.original.runnable.clone(), it))
                }
            }))
        });
    let mut binaries = HashSet::<_>::from_iter(context.accepted.iter().map(|it| it.runnable.key));
    let mut built = Vec::new();
    for ((_, mutant), build) in wanted.iter().zip(builds) {
        match build? {
            None => counts.untried += 1,
            Some(None) => counts.unbuilt += 1,
            Some(Some((_, program))) if !binaries.insert(program.key) => counts.same_binary += 1,
            Some(Some((control, program))) => built.push(BuiltMutant {
                finding: mutant.finding(),
                program,
                control,
            }),
        }
    }
    Ok((built, counts, skipped))
}
