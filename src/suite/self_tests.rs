//! A package's tests of its own validators and checker.

use crate::data::Data;
use crate::error::{Error, Result};
use crate::input::Spacing;
use crate::problem::{SelfTest, SelfTestKind};
use crate::trial::Harness;
use crate::verdict::Verdict;

/// How the validators or the checker fail `test`, if they do.
pub fn run_self_test(harness: &Harness, test: &SelfTest) -> Result<Option<Error>> {
    let (path, who, objection) = match &test.kind {
        SelfTestKind::Input => {
            // An invalid input may be so for the very bytes that mending would change.
            let read = if test.passes {
                Data::read_text
            } else {
                Data::read_raw
            };
            let input = read(&test.input)?;
            let objection =
                harness.validate(harness.trial(&input, &test.options), Spacing::Strict)?;
            (
                &test.input,
                "the validators",
                objection.map(|it| it.detail.clone().unwrap_or_default()),
            )
        }
        SelfTestKind::Output { output, answer } => {
            let input = Data::read_text(&test.input)?;
            let trial = harness.trial(&input, &test.options);
            let given = harness.as_answer(Data::read_raw(output)?, trial)?;
            let ruling = harness.check(trial, &given, &harness.read_answer(answer, trial)?)?;
            if ruling.verdict == Verdict::Je {
                return Ok(Some(
                    Error::new("the checker failed")
                        .detail(ruling.message)
                        .in_file(output),
                ));
            }
            (
                output,
                "the checker",
                (!ruling.accepts()).then_some(ruling.message),
            )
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
