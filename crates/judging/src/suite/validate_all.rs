//! The work of `judge validate`: checks every input and any answers that have validators, and runs
//! a package's *self-tests*, the examples that its validators and checker must accept or reject.

use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;

use super::answer_checks::{self, AnswerChecks};
use super::self_tests;
use super::validation::locate;
use super::{Preparation, ReadyCase, Suite, Validation};

use crate::problem::{Case, Problem, SelfTest, SelfTestKind};
use crate::trial::{Engine, Event, Harness, Needs, Trial};
use judge_exec::error::{Error, Result};
use judge_spec::Spacing;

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
    /// The validators whose toolchain is missing, and the package's other checks that were not made.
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
    let can_validate = |it: &&Problem| {
        !it.validators.is_empty() || has_other_checks(it) || !it.unchecked.is_empty()
    };
    if !problems.iter().any(can_validate) {
        let message = "nothing to validate with: there is no description and no validator";
        return Err(Error::new(message).help("name one with --spec or --validator"));
    }
    for problem in problems {
        if can_validate(&problem) {
            result.problems.push(validate(engine, problem)?);
        } else {
            let message = format!("{} has no description and no validator", problem.name);
            engine.left_undone(
                &Error::new(message).help("give it one, or choose the others with -p"),
            );
        }
    }
    Ok(())
}

fn validate(engine: &Engine, problem: &Problem) -> Result<Validated> {
    let tests_checker = |test: &SelfTest| !matches!(test.kind, SelfTestKind::Input);
    let checks_answers = checks_answers(problem);
    let needs = Needs {
        checker: checks_answers || problem.self_tests.iter().any(tests_checker),
        reference: checks_answers,
        ..Needs::ALL
    };
    let (harness, _) = Harness::new(engine, problem, needs, &[])?;
    if !has_other_checks(problem) && harness.validators.iter().all(Option::is_none) {
        problem.unchecked.iter().for_each(|it| engine.warn(it));
        let message = format!("no validator of {} can be built here", problem.name);
        return Err(Error::new(message));
    }
    let preparation = Preparation {
        answers: checks_answers,
        ..Preparation::UNVALIDATED
    };
    let suite = Suite::prepare(&harness, preparation)?;
    // Answer validators run as the input validators of a stand-in problem.
    let of_answers = answer_checks::problem_of_answers(problem);
    let answers = AnswerChecks::new(&harness, &of_answers)?;
    let validation = Validation::new(&harness, Spacing::Strict);
    engine.stage(&problem.name, "validating", suite.cases.len());
    let examine = |(case, ready): (&Case, &ReadyCase)| {
        let trial = harness.trial(&ready.input, &ready.options);
        let key = super::input_key(trial)?;
        let mut objection = validation.objection(case, trial, key);
        if matches!(objection, Ok(None)) {
            objection = objection_to_answer(&harness, case, trial);
        }
        if matches!(objection, Ok(None)) {
            objection = answers.objection(case, ready);
        }
        let objection = objection.map_err(|error| error.during(format!("case {}", case.name)))?;
        engine.tell(Event::Advanced(1));
        Ok(ValidatedInput {
            name: case.name.to_string(),
            valid: objection.is_none(),
            groups: match objection {
                None => validation.groups_of(case, trial, key)?,
                Some(_) => Vec::new(),
            },
            objection,
        })
    };
    let inputs = problem.cases.par_iter().zip(&suite.cases).map(examine);
    let failure = |test| self_tests::failure(&harness, &answers, test).transpose();
    let failures = problem.self_tests.par_iter().filter_map(failure);
    Ok(Validated {
        name: problem.name.clone(),
        groups: problem.subtasks.iter().map(|it| it.name.clone()).collect(),
        skipped: [
            super::skipped_checks(&harness),
            answers.validators.skipped_validators(),
        ]
        .concat(),
        self_tests: problem.self_tests.len(),
        failed_self_tests: failures.collect::<Result<_>>()?,
        inputs: inputs.collect::<Result<_>>()?,
    })
}

fn checks_answers(problem: &Problem) -> bool {
    problem
        .cases
        .iter()
        .any(|case| answer_checks::apply_to(problem, case))
}

/// Whether anything but an input validator can find a case invalid.
fn has_other_checks(problem: &Problem) -> bool {
    problem.description.is_some()
        || problem.complete.is_some()
        || problem.skip_answer.is_some()
        || checks_answers(problem)
}

/// An error if the case's answer holds the `skip-answer` line, which marks its input as illegal.
fn objection_to_answer(harness: &Harness, case: &Case, trial: Trial) -> Result<Option<Error>> {
    let answer = match &case.answer {
        _ if harness.problem.skip_answer.is_none() => return Ok(None),
        Some(path) if !harness.can_build_reference() => harness.read_answer(path, trial)?,
        _ => harness.answer(trial)?,
    };
    let objection = harness.problem.objection_to_answer(&answer);
    Ok(objection.map(|objection| locate(case, objection)))
}
