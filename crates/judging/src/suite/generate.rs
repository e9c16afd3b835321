//! The work of `judge gen`: makes the cases that the problem's rules define, and writes them to
//! `generated/`. With `--check`, it only reports how the files there differ.

use schemars::JsonSchema;
use serde::Serialize;

use super::{DiskUpdate, FileChange, Preparation, Suite};
use crate::problem::Problem;
use crate::trial::{Engine, Harness, Needs};
use judge_exec::error::{Error, Result};

/// Whether `gen` changes the files, or only compares them.
#[derive(Clone, Copy, PartialEq)]
pub enum GenMode {
    Write,
    Check,
}

/// The body of a report of kind `gen`.
#[derive(Default, Serialize, JsonSchema)]
pub struct GenResult {
    /// Whether the changes were made, or only found.
    pub written: bool,
    pub problems: Vec<Generated>,
}

/// What `gen` found for one problem.
#[derive(Serialize, JsonSchema)]
pub struct Generated {
    pub name: String,
    /// The suite's fingerprint.
    pub suite: String,
    pub case_count: usize,
    pub generated_count: usize,
    pub changes: Vec<FileChange>,
}

impl GenResult {
    pub fn is_up_to_date(&self) -> bool {
        self.written || self.problems.iter().all(|it| it.changes.is_empty())
    }
}

/// Runs `gen` on all `problems`, and writes nothing until the cases of each have been made. A case
/// drawn from the description is normally kept as it is on disk; `redraw` draws it anew.
pub fn generate(
    engine: &Engine,
    problems: &[Problem],
    mode: GenMode,
    redraw: bool,
    result: &mut GenResult,
) -> Result<()> {
    let make =
        |problem| make(engine, problem, mode, redraw).map_err(|error| error.during(&problem.name));
    let made: Vec<_> = problems.iter().map(make).collect::<Result<_>>()?;
    if (made.iter()).all(|(it, _)| it.case_count == 0 && it.changes.is_empty()) {
        let help = "add a [[problems.NAME.generate]] rule to judge.toml; `judge init` writes one";
        return Err(Error::new("nothing to generate: there are no rules and no cases").help(help));
    }
    result.written = mode == GenMode::Write;
    for (generated, update) in made {
        if let Some(update) = update
            && result.written
        {
            update.apply()?.iter().for_each(|it| engine.warn(it));
        }
        result.problems.push(generated);
    }
    Ok(())
}

/// Makes one problem's cases. Returns its report and, unless it is a package, what to write.
fn make(
    engine: &Engine,
    problem: &Problem,
    mode: GenMode,
    redraw: bool,
) -> Result<(Generated, Option<DiskUpdate>)> {
    let (harness, _) = Harness::new(engine, problem, Needs::ALL, &[])?;
    let preparation = Preparation {
        keeps_pins: !redraw,
        ..Preparation::FOR_WRITING
    };
    let suite = Suite::prepare(&harness, preparation)?;
    super::skipped_checks(&harness)
        .iter()
        .for_each(|it| engine.left_undone(it));
    let update = DiskUpdate::new(problem, &suite)?;
    if update.is_none() {
        let message = format!(
            "{} is a package, so its cases are made but not written",
            problem.name
        );
        engine.warn(&Error::new(message).help("`judge export plain DEST` writes them out"));
    }
    let generated = Generated {
        name: problem.name.clone(),
        suite: suite.fingerprint(),
        case_count: suite.cases.len(),
        generated_count: suite.cases.iter().filter(|case| case.generated).count(),
        changes: match &update {
            Some(update) => update.changes(mode == GenMode::Write)?,
            None => Vec::new(),
        },
    };
    Ok((generated, update))
}
