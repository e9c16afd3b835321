//! `judge diff`: finds where two solutions' outputs differ, when neither is known to be right.

mod files;
mod solutions;

use schemars::JsonSchema;
use serde::Serialize;

use crate::check::Ruling;
use crate::diff::{Diff, Pair};
use crate::trial::{Harness, Trial};
pub use files::pair_files;
use judge_exec::data::{Data, Excerpt};
use judge_exec::error::{Error, Result};
use judge_exec::verdict::Verdict;

/// How many differences come with their input and diff. Later ones have only their message.
const DETAILED: usize = 20;

/// The body of a report of kind `diff`.
#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Comparison {
    /// The first solution, file or folder. A diff calls its side the answer.
    pub a: String,
    /// The second. A diff calls its side the output.
    pub b: String,
    /// The number of cases or pairs of files.
    pub compared: usize,
    pub differences: Vec<Difference>,
    #[serde(skip)]
    pub side_by_side: bool,
}

/// One case or pair of files that differs.
#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Difference {
    /// Of the case or the file.
    pub name: String,
    pub message: String,
    pub input: Option<Excerpt>,
    pub diff: Option<Diff>,
}

impl Comparison {
    /// Whether the next difference will be shown in full.
    fn wants_detail(&self) -> bool {
        self.differences.len() < DETAILED
    }

    /// Counts one more case or pair of files.
    fn add(&mut self, difference: Option<Difference>) {
        self.compared += 1;
        if let Some(mut difference) = difference {
            if !self.wants_detail() {
                difference.input = None;
                difference.diff = None;
            }
            self.differences.push(difference);
        }
    }
}

/// The reason why the checker does not find two outputs equally good, or `None` if it does.
///
/// A checker program may trust the answer without checking it, so it is run both ways round.
fn disagreement(harness: &Harness, trial: Trial, outputs: Pair<&Data>) -> Result<Option<String>> {
    let check = |output: &Data, answer: &Data| {
        harness.check(trial, output, &harness.as_answer(answer.clone(), trial)?)
    };
    let is_program = !harness.checker.is_builtin();
    let are_same = || (outputs.try_map(Data::digest)).is_ok_and(|it| it.answer == it.output);
    if is_program && are_same() {
        return Ok(None);
    }
    let rejects =
        |which, ruling: Ruling| format!("the checker rejects the {which}: {}", ruling.message);
    let forward = check(outputs.output, outputs.answer)?;
    match forward.verdict {
        Verdict::Wa if is_program => return Ok(Some(rejects("second", forward))),
        Verdict::Wa => return Ok(Some(forward.message)),
        Verdict::Ac if !is_program => return Ok(None),
        _ => {}
    }
    let backward = check(outputs.answer, outputs.output)?;
    let failed = |ruling: Ruling| Err(Error::new("the checker failed").detail(ruling.message));
    match (forward.verdict, backward.verdict) {
        (_, Verdict::Wa) => Ok(Some(rejects("first", backward))),
        (Verdict::Je, _) => failed(forward),
        (_, Verdict::Je) => failed(backward),
        _ if forward.credit == backward.credit => Ok(None),
        _ => Ok(Some("the checker scores them differently".into())),
    }
}
