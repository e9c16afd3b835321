//! Chooses the reference of a search, where a package has several that are equally right.

use std::time::Duration;

use crate::data::Data;
use crate::error::Result;
use crate::problem::{InputSource, Problem};
use crate::program::{Built, Program};
use crate::trial::{Engine, Harness, Needs};

/// A program that takes longer than this on a tiny case, say to fill a table, slows a search much.
const QUICK: Duration = Duration::from_millis(3);
/// Each of the others must be built before it can be timed.
const MOST_RIVALS: usize = 3;

/// Keeps the problem's reference unless it is `solution` itself, or is slow on the smallest case
/// and another takes less than half its time.
pub fn choose_reference(
    engine: &Engine,
    problem: &mut Problem,
    needs: Needs,
    solution: &Program,
) -> Result<()> {
    let mut all = std::mem::take(&mut problem.possible_references);
    all.retain(|it| it.origin != solution.origin);
    let Some((first, rivals)) = all.split_first() else {
        return Ok(());
    };
    problem.reference = Some(first.clone());
    let files = problem.cases.iter().filter_map(|case| match &case.input {
        InputSource::File(path) => Some((path.metadata().ok()?.len(), path, case)),
        _ => None,
    });
    let Some((_, path, case)) = files.min_by_key(|it| it.0).filter(|_| !rivals.is_empty()) else {
        return Ok(());
    };
    // The search needs these builds anyway, and they are made side by side here.
    let (harness, builds) = Harness::new(engine, problem, needs, &[first, solution])?;
    let input = Data::read_text(path)?;
    let time = |built: &Built| {
        let run = || {
            harness
                .attempt(
                    built.as_ref().ok()?,
                    harness.trial(&input, &case.options),
                    0,
                )
                .ok()
        };
        let runs = [run()?, run()?].into_iter();
        runs.filter(|it| it.failure.is_none())
            .map(|it| it.outcome.cpu)
            .min()
    };
    let Some(usual) = time(&builds[0]).filter(|&it| it > QUICK) else {
        return Ok(());
    };
    let rivals = &rivals[..rivals.len().min(MOST_RIVALS)];
    let builds = engine.build_all(rivals, &problem.languages);
    let timed = builds
        .iter()
        .zip(rivals)
        .filter_map(|(built, it)| Some((time(built)?, it)));
    if let Some((_, quickest)) = timed.filter(|it| 2 * it.0 < usual).min_by_key(|it| it.0) {
        problem.reference = Some(quickest.clone());
    }
    Ok(())
}
