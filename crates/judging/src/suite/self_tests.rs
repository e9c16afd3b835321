//! Runs a package's *self-tests*: example inputs, answers and outputs that its own validators or
//! its checker must accept or must reject.

use super::answer_checks::AnswerChecks;
use crate::problem::{SelfTest, SelfTestKind};
use crate::trial::Harness;
use judge_exec::data::Data;
use judge_exec::error::{Error, Result};
use judge_exec::verdict::Verdict;
use judge_spec::Spacing;

/// Runs `test`. Returns `None` if it passes or is skipped, and otherwise what went wrong.
pub fn failure(
    harness: &Harness,
    answers: &AnswerChecks,
    test: &SelfTest,
) -> Result<Option<Error>> {
    let input = match test.kind {
        // An input may be invalid for its line ends or its encoding, which `read_text` would fix.
        SelfTestKind::Input if !test.passes => Data::read_raw(&test.input)?,
        _ => Data::read_text(&test.input)?,
    };
    let trial = harness.trial(&input, &test.options);
    // `objection` is the reason for which `who` rejected the file at `path`, if it did.
    let (path, who, objection) = match &test.kind {
        SelfTestKind::Input => {
            let objection = harness.validate(trial, Spacing::Strict)?;
            if objection.is_none() && !test.passes && is_skipped(harness, test) {
                return Ok(None);
            }
            let words = objection.map(|it| it.detail.clone().unwrap_or_default());
            (&test.input, "the validators", words)
        }
        SelfTestKind::Answer(path) => {
            let answer = Data::read_raw(path)?;
            let mut objection = answers.by_validators(trial, &answer)?;
            if objection.is_none() && harness.problem.interactor.is_none() {
                objection = answers.by_checker(trial, &answer, &answer)?;
            }
            if objection.is_none()
                && (is_skipped(&answers.validators, test) || is_skipped(harness, test))
            {
                return Ok(None);
            }
            (
                path,
                "the answer validators",
                objection.map(|it| it.message.clone()),
            )
        }
        SelfTestKind::Crash { output, answer } => {
            let ruling = harness.check(
                trial,
                &Data::read_raw(output)?,
                &harness.read_answer(answer, trial)?,
            )?;
            let error = Error::new("the checker must fail on this, but did not").in_file(output);
            return Ok((ruling.verdict != Verdict::Je).then_some(error));
        }
        SelfTestKind::Output { output, answer } => {
            let given = Data::read_raw(output)?;
            // `as_answer` normalises line ends and encoding, which could hide why an output is bad.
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

/// Whether to skip, with a warning, a test that should have been rejected and was not. It is
/// skipped if some validator cannot be run here, since that one might have rejected it.
fn is_skipped(harness: &Harness, test: &SelfTest) -> bool {
    if super::skipped_checks(harness).is_empty() {
        return false;
    }
    let warning = Error::new("skipped, as a validator that may reject it cannot be run");
    harness.engine.warn(&warning.in_file(&test.input));
    true
}
