//! `judge describe`: guesses a description of the input's format and constraints, and prints it.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Serialize;

use super::session::{Report, Session};
use judge_exec::error::{Error, Result, shown};
use judge_judging::describe::{Example, Guessed, describe};
use judge_judging::problem::{Problem, Recipe, Rule};
use judge_judging::suite::{Preparation, Suite};
use judge_judging::trial::{Harness, Needs};
use judge_search::missing_constraints;

/// Guess the input description from the cases and the statement
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  judge describe --cases tests --statement statement.txt > a.spec
  judge describe -C package.zip       from its cases and its own statement")]
pub struct Args {
    /// Legal inputs to learn from, beside the cases
    #[arg(value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// The statement as plain text, LaTeX or Markdown [default: statement.txt, or the package's]
    #[arg(long, value_name = "FILE")]
    pub statement: Option<PathBuf>,
}

/// The body of a report of kind `describe`.
#[derive(Default, Serialize, JsonSchema)]
pub struct Described {
    /// The text of the description. Empty if none was found.
    description: String,
    /// How many cases it was guessed from.
    cases: usize,
    /// The statement that was read.
    statement: Option<String>,
    /// Whether a case contradicts the statement. The warnings say where.
    contradicted: bool,
}

pub fn execute(args: &Args, session: &Session, result: &mut Described) -> Result<()> {
    // If there are several problems, these paths tell which one is meant.
    let about = args.inputs.iter().chain([&session.global.directory]);
    let problem = session.problem(&Vec::from_iter(about.map(PathBuf::as_path)))?;
    let has_generator = |rule: &Rule| matches!(rule.recipe, Recipe::Printed { .. });
    let mut examples = if problem.rules.iter().any(has_generator) {
        generated(session, &problem)?
    } else {
        Example::files_of(&problem)?
    };
    for path in &args.inputs {
        examples.push(Example::read(path)?);
    }
    result.cases = examples.len();
    let statement = args.statement.as_deref();
    let guessed = if problem.validators.is_empty() {
        describe(&problem, examples, statement)?
    } else {
        with_validators(session, &problem, examples, statement)?
    };
    guessed.conflicts.iter().for_each(|it| session.warn(it));
    if !guessed.can_draw {
        let warning = Error::new("no input could be drawn from this description");
        session.warn(&warning.help("loosen or remove the constraints that are hard to meet"));
    }
    result.contradicted = !guessed.conflicts.is_empty();
    result.statement = guessed.statement.as_deref().map(shown);
    result.description = guessed.description.text;
    Ok(())
}

/// A guess that the problem's validators have corrected, with the constraints that only they know.
fn with_validators(
    session: &Session,
    problem: &Problem,
    examples: Vec<Example>,
    statement: Option<&Path>,
) -> Result<Guessed> {
    let engine = session.start_untimed(std::slice::from_ref(problem))?;
    engine.executor.allow_runs_in_place(true);
    let needs = Needs {
        checker: false,
        validators: true,
        reference: false,
        generators: false,
    };
    let (harness, _) = Harness::new(&engine, problem, needs, &[])?;
    let inputs = Vec::from_iter(examples.iter().map(|it| it.input.clone()));
    let mut guessed = harness.describe(examples, statement)?;
    for constraint in missing_constraints(&harness, &guessed.description, &inputs) {
        guessed.description.text += &format!("  {constraint}  # guess\n");
    }
    Ok(guessed)
}

/// All the inputs of a problem that has generator programs, which this builds and runs.
fn generated(session: &Session, problem: &Problem) -> Result<Vec<Example>> {
    let engine = session.start_untimed(std::slice::from_ref(problem))?;
    let needs = Needs {
        checker: false,
        // They have a say in which inputs the rules give.
        validators: true,
        reference: false,
        generators: true,
    };
    let (harness, _) = Harness::new(&engine, problem, needs, &[])?;
    let suite = Suite::prepare(&harness, Preparation::UNCHECKED_INPUTS)?;
    let examples = suite.cases.into_iter().map(|case| Example {
        name: PathBuf::from(&*case.name),
        input: case.input,
    });
    Ok(examples.collect())
}

impl Report for Described {
    const KIND: &str = "describe";

    fn as_expected(&self) -> bool {
        !self.contradicted
    }

    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        out.write_all(self.description.as_bytes())
    }
}
