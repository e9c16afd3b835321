//! Guesses a description of the input's format and constraints, so that `stress`, `shrink` and
//! `harden` can make inputs for a problem that has none.

use std::path::Path;

use super::session::Session;
use judge_exec::error::{Error, Result};
use judge_judging::describe::Example;
use judge_judging::problem::Problem;
use judge_judging::trial::{Engine, Harness, Needs};
use judge_search::Guess;

/// What a description is guessed from, beside the problem's cases.
#[derive(Clone, Copy, Default)]
pub struct Clues<'a> {
    pub statement: Option<&'a Path>,
    /// A further legal input.
    pub input: Option<&'a Path>,
}

/// Gives `problem` a guessed description, unless it has a description or generators, and returns
/// the guess for the report. A failure is only a warning, since the problem's own cases can still
/// be tried, unless the user named a statement.
pub fn guess_description(
    session: &Session,
    engine: &Engine,
    problem: &mut Problem,
    clues: Clues,
) -> Result<Option<Guess>> {
    if problem.description.is_some() || !problem.rules.is_empty() {
        return Ok(None);
    }
    let mut examples = Example::files_of(problem)?;
    // The command reads this input again later, so a pipe must not be used up here.
    let input = clues.input.filter(|it| it.is_file());
    examples.extend(input.map(Example::read).transpose()?);
    if examples.is_empty() {
        return Ok(None);
    }
    session.progress.status("guessing a description");
    let needs = Needs {
        generators: false,
        ..Needs::ALL
    };
    let (harness, _) = Harness::new(engine, problem, needs, &[])?;
    let mut guessed = harness.describe(examples, clues.statement);
    if guessed.as_ref().is_ok_and(|it| !it.can_draw) {
        let error = Error::new("no input could be drawn from the guess");
        guessed = Err(error.help("`judge describe` shows it"));
    }
    let guessed = match guessed {
        Err(error) if clues.statement.is_none() => {
            session.warn(&error.during("no description was guessed"));
            return Ok(None);
        }
        other => other?,
    };
    guessed.conflicts.iter().for_each(|it| session.warn(it));
    // The report shows a `judge describe` command that saves the same guess to a file.
    let statement = clues
        .statement
        .map(|it| format!("--statement={}", it.display()));
    let input = input.map(|it| Path::new(".").join(it).display().to_string());
    let mut words = vec!["describe"];
    words.extend(statement.as_deref());
    words.extend(input.as_deref());
    let guess = Guess {
        description: guessed.description.text.clone(),
        guessed: guessed.guessed,
        broken: Vec::new(),
        unread: guessed.unread,
        loose: guessed.loose,
        validated: !problem.validators.is_empty(),
        save: format!("{} > guess.spec", session.replay(problem, &words)),
    };
    problem.description = Some(guessed.description);
    Ok(Some(guess))
}
