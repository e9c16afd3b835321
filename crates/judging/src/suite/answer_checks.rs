//! Checks a problem's own answers. Its *answer validators* must accept each answer, and its checker
//! must accept the *shown output*: what the statement prints as the output of a sample.

use crate::problem::{Case, CaseOptions, CheckerConfig, Problem, ShownOutput, ValidatorProtocol};
use crate::trial::{Harness, Needs, Trial};
use judge_exec::data::Data;
use judge_exec::error::{Context, Error, Result};
use judge_exec::verdict::Verdict;

use super::ReadyCase;

/// The name under which an answer validator finds the input.
const INPUT_FILE: &str = "testcase.in";

/// Whether any of these checks applies to `case`. An input that the user named has no answer.
pub fn apply_to(problem: &Problem, case: &Case) -> bool {
    let is_shown = match case.shown_output {
        Some(ShownOutput::File(_)) => true,
        // A built-in checker always accepts the answer itself, so only a program needs the check.
        Some(ShownOutput::Answer) => matches!(problem.checker, CheckerConfig::Programs(..)),
        None => false,
    };
    let has_answer = case.answer.is_some() || problem.has_checker();
    case.made.is_none() && has_answer && (is_shown || !problem.answer_validators.is_empty())
}

/// A problem whose inputs are the answers of `problem`, so that its answer validators run as any
/// validator does.
pub fn problem_of_answers(problem: &Problem) -> Problem {
    Problem {
        validators: problem.answer_validators.clone(),
        languages: problem.languages.clone(),
        limits: problem.limits,
        ..Problem::new(&problem.name, &problem.root)
    }
}

/// Checks the answers of one problem.
pub struct AnswerChecks<'a> {
    harness: &'a Harness<'a>,
    pub validators: Harness<'a>,
}

impl<'a> AnswerChecks<'a> {
    /// `answers` comes from [`problem_of_answers`].
    pub fn new(harness: &'a Harness<'a>, answers: &'a Problem) -> Result<Self> {
        let (validators, _) = Harness::new(harness.engine, answers, Needs::ALL, &[])?;
        Ok(Self {
            harness,
            validators,
        })
    }

    /// What is wrong with the answer of a case, or with the output that is shown for it.
    pub fn objection(&self, case: &Case, ready: &ReadyCase) -> Result<Option<Error>> {
        if !apply_to(self.harness.problem, case) {
            return Ok(None);
        }
        let in_answer = |error: Error| match &case.answer {
            Some(path) => error.in_file(path),
            None => error.during("the generated answer"),
        };
        let trial = self.harness.trial(&ready.input, &ready.options);
        if let Some(objection) = self.by_validators(trial, &ready.answer)? {
            return Ok(Some(in_answer(objection)));
        }
        Ok(match &case.shown_output {
            None => None,
            Some(ShownOutput::Answer) => self
                .by_checker(trial, &ready.answer, &ready.answer)?
                .map(in_answer),
            Some(ShownOutput::File(path)) => {
                let output = self.harness.as_answer(Data::read_raw(path)?, trial)?;
                self.by_checker(trial, &output, &ready.answer)?
                    .map(|it| it.in_file(path))
            }
        })
    }

    /// The answer validators' objection, if any. Each is called as
    /// `validator INPUT ARG... < ANSWER`.
    pub fn by_validators(&self, trial: Trial, answer: &Data) -> Result<Option<Error>> {
        let validators = &self.validators.problem.validators;
        if validators.is_empty() {
            return Ok(None);
        }
        let folder = tempfile::tempdir().context("cannot make a temporary folder")?;
        let input = folder.path().join(INPUT_FILE);
        trial.input.save(&input)?;
        let mut options = CaseOptions {
            files: vec![(INPUT_FILE.to_owned(), input)],
            ..CaseOptions::default()
        };
        for (index, validator) in validators.iter().enumerate() {
            let own = trial.options.answer_validator_args.get(index).cloned();
            options.validator_args.push(match validator.protocol {
                ValidatorProtocol::Kattis => {
                    [vec![INPUT_FILE.to_owned()], own.unwrap_or_default()].concat()
                }
                // A checktestdata script, which reads only the answer.
                ValidatorProtocol::Testlib => Vec::new(),
            });
        }
        self.validators
            .validate_by_programs(self.validators.trial(answer, &options))
    }

    /// The checker's objection to `output`, if it has one.
    pub fn by_checker(&self, trial: Trial, output: &Data, answer: &Data) -> Result<Option<Error>> {
        let ruling = self.harness.check(trial, output, answer)?;
        let message = match ruling.verdict {
            Verdict::Je => "the checker failed",
            _ if ruling.accepts() => return Ok(None),
            _ => "the checker rejects this as an output",
        };
        Ok(Some(Error::new(message).detail(ruling.message)))
    }
}
