//! `judge validate`

use std::io::{self, Write};
use std::path::PathBuf;

use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;

use super::session::{Exit, Report, Session, owner};
use crate::error::{Error, Result, shown};
use crate::input::Spacing;
use crate::judging::counted;
use crate::problem::{Case, InputSource, Problem, SelfTestKind};
use crate::report::escape::one_line;
use crate::report::style::{BAD, BOLD, GOOD, paint};
use crate::report::{Document, blocks};
use crate::suite::{Preparation, ReadyCase, Suite, Validation, run_self_test};
use crate::trial::{Engine, Event, Harness, Needs};

/// Check inputs against the input description and the validators
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  judge validate                        every case of the suite
  judge validate 1.in 2.in --spec a.spec")]
pub struct Args {
    /// Input files [default: the suite's]
    #[arg(value_name = "INPUT")]
    inputs: Vec<PathBuf>,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct ValidateResult {
    problems: Vec<Validated>,
}

#[derive(Serialize, JsonSchema)]
struct Validated {
    name: String,
    inputs: Vec<Input>,
    /// How many tests of the validators and the checker the package brings.
    self_tests: usize,
    failed_self_tests: Vec<Error>,
}

#[derive(Serialize, JsonSchema)]
struct Input {
    name: String,
    valid: bool,
    /// Why it is not valid.
    #[serde(flatten)]
    objection: Option<Error>,
}

pub fn execute(args: &Args, session: &Session) -> Exit {
    session.report(|document| validate_all(args, session, document))
}

fn validate_all(
    args: &Args,
    session: &Session,
    document: &mut Document<ValidateResult>,
) -> Result<()> {
    let mut problems = session.problems()?;
    let engine = session.engine(&problems)?;
    if !args.inputs.is_empty() {
        let mut given = vec![Vec::new(); problems.len()];
        for path in &args.inputs {
            let index = owner(&problems, path)?;
            let options = problems[index].options_for(path);
            given[index].push(Case::new(
                &shown(path),
                InputSource::File(path.clone()),
                &options,
            ));
        }
        for (problem, cases) in problems.iter_mut().zip(given) {
            (problem.cases, problem.rules) = (cases, Vec::new());
            problem.self_tests.clear();
        }
    }
    problems.retain(|problem| !problem.cases.is_empty());
    if problems.is_empty() {
        return Err(Error::new("nothing to validate: there are no cases")
            .help("name input files, or use --cases"));
    }
    let has_rules =
        |problem: &Problem| problem.description.is_some() || !problem.validators.is_empty();
    if !problems.iter().any(has_rules) {
        let error =
            Error::new("nothing to validate with: there is no description and no validator");
        return Err(error.help("name one with --spec or --validator"));
    }
    for problem in &problems {
        match has_rules(problem) {
            true => document.body.problems.push(validate(&engine, problem)?),
            false => engine.warn(&Error::new(format!(
                "{} has no description and no validator",
                problem.name
            ))),
        }
    }
    Ok(())
}

fn validate(engine: &Engine, problem: &Problem) -> Result<Validated> {
    let needs = Needs {
        checker: problem
            .self_tests
            .iter()
            .any(|test| matches!(test.kind, SelfTestKind::Output { .. })),
        reference: false,
        ..Needs::ALL
    };
    let (harness, _) = Harness::new(engine, problem, needs, &[])?;
    if problem.description.is_none() && harness.validators.iter().all(Option::is_none) {
        return Err(Error::new(format!(
            "no validator of {} can be built here",
            problem.name
        )));
    }
    let preparation = Preparation {
        validation: None,
        answers: false,
        stand_ins: true,
    };
    let suite = Suite::prepare(&harness, preparation)?;
    let validation = Validation::new(&harness, Spacing::Strict);
    engine.stage(&problem.name, "validating", suite.cases.len());
    let examine = |(case, ready): (&Case, &ReadyCase)| {
        let objection =
            validation.objection(case, harness.trial(&ready.input, &case.options), ready.key);
        let objection = objection.map_err(|error| error.during(format!("case {}", case.name)))?;
        engine.tell(Event::Advanced(1));
        Ok(Input {
            name: case.name.to_string(),
            valid: objection.is_none(),
            objection,
        })
    };
    let self_tests = problem
        .self_tests
        .par_iter()
        .filter_map(|test| run_self_test(&harness, test).transpose());
    Ok(Validated {
        self_tests: problem.self_tests.len(),
        failed_self_tests: self_tests.collect::<Result<_>>()?,
        name: problem.name.clone(),
        inputs: problem
            .cases
            .par_iter()
            .zip(&suite.cases)
            .map(examine)
            .collect::<Result<_>>()?,
    })
}

impl Validated {
    fn write_self_tests(&self, out: &mut dyn Write) -> io::Result<()> {
        for error in &self.failed_self_tests {
            writeln!(out, "{} {}", paint(BAD, "✗"), one_line(&error.to_string()))?;
            blocks::text(out, error.detail.as_deref().unwrap_or_default())?;
        }
        let state = match self.failed_self_tests.len() {
            _ if self.self_tests == 0 => return Ok(()),
            0 => paint(GOOD, "all pass"),
            count => paint(BAD, format!("{count} fail")),
        };
        let name = paint(BOLD, one_line(&self.name));
        writeln!(
            out,
            "{name}  {}: {state}",
            counted(self.self_tests, "self-test")
        )
    }
}

impl Report for ValidateResult {
    const KIND: &str = "validate";

    fn as_expected(&self) -> bool {
        self.problems.iter().all(|problem| {
            problem.inputs.iter().all(|input| input.valid) && problem.failed_self_tests.is_empty()
        })
    }

    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        for problem in &self.problems {
            let invalid = problem
                .inputs
                .iter()
                .filter_map(|input| Some((&input.name, input.objection.as_ref()?)));
            for (name, objection) in invalid.clone() {
                let place = objection.file.is_none().then(|| format!("{name}: "));
                let line = format!("{}{objection}", place.unwrap_or_default());
                writeln!(out, "{} {}", paint(BAD, "✗"), one_line(&line))?;
                blocks::text(out, objection.detail.as_deref().unwrap_or_default())?;
            }
            let state = match invalid.count() {
                0 => paint(GOOD, "all valid"),
                count => paint(BAD, format!("{count} invalid")),
            };
            let name = paint(BOLD, one_line(&problem.name));
            writeln!(
                out,
                "{name}  {}: {state}",
                counted(problem.inputs.len(), "input")
            )?;
            problem.write_self_tests(out)?;
        }
        Ok(())
    }
}
