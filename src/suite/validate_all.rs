//! The work of `judge validate`: every input, and a package's tests of its validators and checker.

use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;

use super::validation::locate;
use super::{Preparation, ReadyCase, Suite, Validation};
use crate::data::Data;
use crate::error::{Error, Result};
use crate::input::Spacing;
use crate::problem::{Case, Problem, SelfTest, SelfTestKind};
use crate::trial::{Engine, Event, Harness, Needs, Trial};
use crate::verdict::Verdict;

/// The body of a report of kind `validate`.
#[derive(Default, Serialize, JsonSchema)]
pub struct ValidateResult {
    pub problems: Vec<Validated>,
}

/// What `validate` found for one problem.
#[derive(Serialize, JsonSchema)]
pub struct Validated {
    pub name: String,
    pub inputs: Vec<ValidatedInput>,
    /// How many tests of the validators and the checker the package brings.
    pub self_tests: usize,
    pub failed_self_tests: Vec<Error>,
    /// The validators whose toolchain is missing.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub skipped: Vec<Error>,
    /// The groups of `judge.toml`, in order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub groups: Vec<String>,
}

/// Whether one input is valid.
#[derive(Serialize, JsonSchema)]
pub struct ValidatedInput {
    pub name: String,
    pub valid: bool,
    /// The groups that a valid input belongs to.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub groups: Vec<String>,
    /// Why it is not valid.
    #[serde(flatten)]
    pub objection: Option<Error>,
}

pub fn validate_all(engine: &Engine, all: &[Problem], result: &mut ValidateResult) -> Result<()> {
    let problems = Vec::from_iter(all.iter().filter(|it| !it.cases.is_empty()));
    if problems.is_empty() {
        let error = Error::new("nothing to validate: there are no cases");
        return Err(error.help("name input files, or use --cases"));
    }
    let can_validate = |it: &&Problem| !it.validators.is_empty() || has_other_checks(it);
    if !problems.iter().any(can_validate) {
        let message = "nothing to validate with: there is no description and no validator";
        return Err(Error::new(message).help("name one with --spec or --validator"));
    }
    for problem in problems {
        if can_validate(&problem) {
            result.problems.push(validate(engine, problem)?);
        } else {
            let message = format!("{} has no description and no validator", problem.name);
            engine.warn(&Error::new(message));
        }
    }
    Ok(())
}

fn validate(engine: &Engine, problem: &Problem) -> Result<Validated> {
    let tests_checker = |test: &SelfTest| matches!(test.kind, SelfTestKind::Output { .. });
    let needs = Needs {
        checker: problem.self_tests.iter().any(tests_checker),
        reference: false,
        ..Needs::ALL
    };
    let (harness, _) = Harness::new(engine, problem, needs, &[])?;
    if !has_other_checks(problem) && harness.validators.iter().all(Option::is_none) {
        let message = format!("no validator of {} can be built here", problem.name);
        return Err(Error::new(message));
    }
    let preparation = Preparation {
        validation: None,
        ..Preparation::INPUTS_ONLY
    };
    let suite = Suite::prepare(&harness, preparation)?;
    let validation = Validation::new(&harness, Spacing::Strict);
    engine.stage(&problem.name, "validating", suite.cases.len());
    let examine = |(case, ready): (&Case, &ReadyCase)| {
        let trial = harness.trial(&ready.input, &case.options);
        let objection = match validation.objection(case, trial, ready.key) {
            Ok(None) => objection_to_answer(&harness, case, trial),
            found => found,
        };
        let objection = objection.map_err(|error| error.during(format!("case {}", case.name)))?;
        engine.tell(Event::Advanced(1));
        Ok(ValidatedInput {
            name: case.name.to_string(),
            valid: objection.is_none(),
            groups: match objection {
                None => validation.groups_of(case, trial, ready.key)?,
                Some(_) => Vec::new(),
            },
            objection,
        })
    };
    let inputs = problem.cases.par_iter().zip(&suite.cases).map(examine);
    let failure = |test| run_self_test(&harness, test).transpose();
    let failures = problem.self_tests.par_iter().filter_map(failure);
    Ok(Validated {
        name: problem.name.clone(),
        groups: problem.subtasks.iter().map(|it| it.name.clone()).collect(),
        skipped: harness.skipped_validators(),
        self_tests: problem.self_tests.len(),
        failed_self_tests: failures.collect::<Result<_>>()?,
        inputs: inputs.collect::<Result<_>>()?,
    })
}

/// Whether anything but a validator program can find an input illegal.
fn has_other_checks(problem: &Problem) -> bool {
    problem.description.is_some() || problem.complete.is_some() || problem.skip_answer.is_some()
}

fn objection_to_answer(harness: &Harness, case: &Case, trial: Trial) -> Result<Option<Error>> {
    let answer = match &case.answer {
        _ if harness.problem.skip_answer.is_none() => return Ok(None),
        Some(path) if !harness.can_build_reference() => harness.read_answer(path, trial)?,
        _ => harness.answer(trial)?,
    };
    let objection = harness.problem.objection_to_answer(&answer);
    Ok(objection.map(|objection| locate(case, objection)))
}

/// How the validators or the checker fail `test`, if they do.
fn run_self_test(harness: &Harness, test: &SelfTest) -> Result<Option<Error>> {
    let input = match test.kind {
        // An input may be invalid for its line ends or its encoding, which `read_text` would fix.
        SelfTestKind::Input if !test.passes => Data::read_raw(&test.input)?,
        _ => Data::read_text(&test.input)?,
    };
    let trial = harness.trial(&input, &test.options);
    let (path, who, objection) = match &test.kind {
        SelfTestKind::Input => {
            let objection = harness.validate(trial, Spacing::Strict)?;
            if objection.is_none() && !test.passes && harness.validators.iter().any(Option::is_none)
            {
                let warning =
                    Error::new("skipped, as a validator that may reject it cannot be run");
                harness.engine.warn(&warning.in_file(&test.input));
                return Ok(None);
            }
            let words = objection.map(|it| it.detail.clone().unwrap_or_default());
            (&test.input, "the validators", words)
        }
        SelfTestKind::Output { output, answer } => {
            let given = Data::read_raw(output)?;
            // An output may be invalid for the very bytes that mending would change.
            let given = if test.passes {
                harness.as_answer(given, trial)?
            } else {
                given
            };
            let ruling = harness.check(trial, &given, &harness.read_answer(answer, trial)?)?;
            if ruling.verdict == Verdict::Je {
                let error = Error::new("the checker failed").detail(ruling.message);
                return Ok(Some(error.in_file(output)));
            }
            let words = (!ruling.accepts()).then_some(ruling.message);
            (output, "the checker", words)
        }
    };
    let error = match (objection, test.passes) {
        (Some(words), true) => {
            Error::new(format!("{who} must accept this, but did not")).detail(words)
        }
        (None, false) => Error::new(format!("{who} must reject this, but did not")),
        _ => return Ok(None),
    };
    Ok(Some(error.in_file(path)))
}
