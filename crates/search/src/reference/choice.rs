//! Chooses the *reference*, the solution whose outputs a search takes for the right answers, where
//! a package has several accepted ones. A quicker reference lets the search try more inputs.

use std::iter;
use std::ops::Range;
use std::time::Duration;

use judge_exec::data::Data;
use judge_exec::error::Result;
use judge_exec::process::interrupted;
use judge_exec::program::{Built, Program};
use judge_judging::problem::{InputSource, Problem};
use judge_judging::trial::{Engine, Harness, Needs};
use judge_spec::SearchSize;

/// A program that takes longer than this on a tiny case, say to fill a table, slows a search much.
const QUICK: Duration = Duration::from_millis(5);
/// No further input is timed once the first reference has taken this long in all.
const LONGEST_TIMING: Duration = Duration::from_millis(500);
/// The indices of the small random inputs that are timed. Earlier ones are smaller than usual.
const TIMED_DRAWS: Range<u64> = 50..62;
/// How many other references are timed. Each must be built first.
const MOST_RIVALS: usize = 3;

/// Sets `problem.reference` to the first candidate that is not `solution`, the program under test.
/// If that is slow on small inputs and others take less than half its time, the quickest is set. So
/// it is if the first cannot be built here, or fails on the smallest case.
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
    let (Some((_, path, case)), false) = (files.min_by_key(|it| it.0), rivals.is_empty()) else {
        return Ok(());
    };
    // The search needs these builds anyway, and they are made side by side here.
    let (harness, builds) = Harness::new(engine, problem, needs, &[first, solution])?;
    let time = |built: &Built, input: &Data| {
        let trial = harness.trial(input, &case.options);
        let attempt = harness.attempt(built.as_ref().ok()?, trial, 0).ok()?;
        attempt.failure.is_none().then_some(attempt.outcome.cpu)
    };
    let mut inputs = Vec::new();
    let mut first_total = Duration::ZERO;
    for input in iter::once(Data::read_text(path)?).chain(small_draws(problem)) {
        // The reference may fail on a random input, since no validator has checked it.
        let Some(time) = time(&builds[0], &input) else {
            break;
        };
        inputs.push(input);
        first_total += time;
        if first_total > LONGEST_TIMING {
            break;
        }
    }
    if inputs.is_empty() {
        inputs.push(Data::read_text(path)?);
        first_total = Duration::MAX;
    }
    if first_total <= QUICK * inputs.len() as u32 {
        return Ok(());
    }
    let total_if_quicker = |built: &Built| {
        inputs.iter().try_fold(Duration::ZERO, |total, input| {
            Some(total + time(built, input)?).filter(|&it| 2 * it < first_total)
        })
    };
    let rivals = &rivals[..rivals.len().min(MOST_RIVALS)];
    let builds = engine.build_all(rivals, &problem.languages);
    let timed = builds
        .iter()
        .zip(rivals)
        .filter_map(|(built, it)| Some((total_if_quicker(built)?, it)));
    if let Some((_, quickest)) = timed.min_by_key(|it| it.0) {
        problem.reference = Some(quickest.clone());
    }
    Ok(())
}

/// Inputs like most of a search's. Their numbers may be far larger than those of a sample.
fn small_draws(problem: &Problem) -> impl Iterator<Item = Data> {
    TIMED_DRAWS.filter_map(|index| {
        let spec = &problem.description.as_ref()?.spec;
        let drawn = spec.draw_for_search(0, index, SearchSize::Small, &interrupted);
        Some(drawn.ok()??.bytes.into())
    })
}
