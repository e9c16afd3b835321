//! Warnings about things that change no verdict, but may make one misleading.

use std::path::Path;

use super::counted;
use crate::problem::{FOUND, Problem};
use crate::suite::{DiskUpdate, Suite};
use crate::trial::Harness;
use judge_exec::error::Error;

/// Warns of a case that `--save` or `harden` added, but that no scored group holds. Failing it
/// costs no points, which is easy to miss.
pub fn unscored_find(problem: &Problem) -> Option<Error> {
    let scored = problem.scoring.as_ref()?.cases();
    let mut names = problem.cases.iter().map(|case| &*case.name);
    let name = names.find(|name| Path::new(name).starts_with(FOUND) && !scored.contains(name))?;
    let warning = Error::new(format!(
        "{}: case {name} is in no group, so it costs no points",
        problem.name
    ));
    Some(warning.help(format!(
        "give a group a `where` that it meets, or add \"{FOUND}\" to its `cases`"
    )))
}

/// Warns of the cases that have no answer, so that outputs on them cannot be checked.
pub fn unanswered(problem: &Problem, suite: &Suite) -> Option<Error> {
    let first = (problem.cases.iter()).find(|case| suite.unanswered.contains(&case.name))?;
    let others = match suite.unanswered.len() - 1 {
        0 => String::new(),
        count => format!(", like {}", counted(count, "other case")),
    };
    let name = &first.name;
    let message = format!(
        "case {name} is not checked{others}: it has no answer file, and there is no reference"
    );
    let help = "add a file NAME.ans beside NAME.in, or name a solution with --reference";
    Some(Error::new(message).help(help))
}

/// Tells of the files in `generated/` that are stale, and of the user's own there, which are left
/// out. No verdict depends on a stale file, so that is an error only if `strict`.
pub fn check_generated_files(harness: &Harness, suite: &Suite, strict: bool) {
    let (engine, problem) = (harness.engine, harness.problem);
    let tell_of_stale = |error: Error| {
        if strict {
            engine.left_undone(&error)
        } else {
            engine.warn(&error)
        }
    };
    let update = match DiskUpdate::new(problem, suite) {
        Ok(Some(update)) => update,
        Ok(None) => return,
        Err(error) => return tell_of_stale(error),
    };
    let about = |files: Vec<String>, state: &str, help: &str| {
        let others = counted(files.len().checked_sub(1)?, "other file");
        let message = match files.len() {
            1 => format!("{} is {state}", files[0]),
            _ => format!("{} and {others} are {state}", files[0]),
        };
        Some(Error::new(message).help(help))
    };
    if let Some(stale) = about(
        update.stale(),
        "stale",
        "the cases were made afresh from the rules; `judge gen` writes them",
    ) {
        tell_of_stale(stale);
    }
    let help = "only the rules' cases count in generated/; move your own out of it";
    if !problem.rules.is_empty()
        && let Some(foreign) = about(update.foreign(), "left out", help)
    {
        engine.left_undone(&foreign);
    }
}
