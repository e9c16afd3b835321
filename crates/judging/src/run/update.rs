//! `run --update`: writes a program's outputs as the answers of the hand-written cases.

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::AnswerUpdate;
use crate::diff::{Diff, Pair};
use crate::problem::{Case, FOUND, InputSource, Problem, new_answer};
use crate::suite::{Preparation, ReadyCase, Suite};
use crate::trial::{Engine, Event, Harness, Needs};
use judge_exec::data::Data;
use judge_exec::error::{Context, Error, Result, shown};
use judge_exec::program::Runnable;

/// The most rows in the diff of one answer.
const DIFF_ROWS: usize = 60;

/// An output that differs from its case's answer.
struct NewAnswer {
    path: PathBuf,
    output: Data,
    update: AnswerUpdate,
}

/// Records the outputs of the problem's only submission, and lists each change in `updates`.
/// A run that fails records nothing. No file is written until all runs have ended.
pub fn update_answers(
    engine: &Engine,
    problem: &mut Problem,
    updates: &mut Vec<AnswerUpdate>,
) -> Result<()> {
    if problem.cases_dir.is_none() || !problem.verify_answers {
        return Err(Error::new("--update never changes a package or a zip"));
    }
    if problem.interactor.is_some() || problem.passes > 1 {
        let message = "--update cannot record a problem that is interactive or has several passes";
        return Err(Error::new(message));
    }
    let mut own = problem.clone();
    own.cases.retain(is_hand_written);
    own.unfiltered_cases = None;
    let needs = Needs {
        generators: false,
        ..Needs::ALL
    };
    let (harness, builds) = Harness::new(engine, &own, needs, &[&own.submissions[0].program])?;
    // The judging that follows says why it cannot be built.
    let Ok(program) = &builds[0] else {
        return Ok(());
    };
    let suite = Suite::prepare(&harness, Preparation::INPUTS_ONLY)?;
    engine.stage(&own.name, "recording", own.cases.len());
    let record = |(case, ready): (&Case, _)| {
        engine.tell(Event::Advanced(1));
        let recorded = record(&harness, program, case, ready);
        recorded.map_err(|error| error.during(format!("case {}", case.name)))
    };
    let cases = own.cases.par_iter().zip(&suite.cases);
    let recorded: Vec<_> = cases.map(record).collect::<Result<_>>()?;
    let cases = problem.cases.iter_mut().filter(|it| is_hand_written(it));
    for (case, new) in cases.zip(recorded) {
        if let Some(new) = new {
            new.output.save(&new.path)?;
            case.answer = Some(new.path);
            updates.push(new.update);
        }
    }
    Ok(())
}

fn is_hand_written(case: &Case) -> bool {
    matches!(case.input, InputSource::File(_)) && !Path::new(&*case.name).starts_with(FOUND)
}

/// Runs the program on one case. `None` if it fails, or prints the answer that is there.
fn record(
    harness: &Harness,
    program: &Runnable,
    case: &Case,
    ready: &ReadyCase,
) -> Result<Option<NewAnswer>> {
    let problem = harness.problem;
    let trial = harness.trial(&ready.input, &ready.options);
    let read = |path: &PathBuf| harness.read_answer(path, trial);
    let old = case.answer.as_ref().map(read).transpose()?;
    let attempt = harness.attempt(program, trial, old.as_ref().map_or(0, Data::len))?;
    if attempt.failure.is_some() {
        return Ok(None);
    }
    let new = harness.as_answer(attempt.output.clone(), trial)?;
    let texts = Pair {
        answer: &old.clone().unwrap_or_default(),
        output: &new,
    };
    let diff = Diff::first(texts, DIFF_ROWS).context("cannot compare an answer")?;
    if diff.is_none() && old.is_some() {
        return Ok(None);
    }
    if problem.reference.is_some() {
        let complaint = "nothing is updated, since the program and the reference disagree";
        harness.insist(trial, &harness.answer(trial)?, &new, complaint)?;
    }
    let input = case.files().next();
    let path = (case.answer.clone()).or_else(|| new_answer(problem, input?));
    let path = path.ok_or_else(|| Error::new("it lies outside the folder of cases"))?;
    let update = AnswerUpdate {
        path: shown(&path),
        is_new: old.is_none(),
        diff,
    };
    Ok(Some(NewAnswer {
        path,
        output: attempt.output,
        update,
    }))
}
