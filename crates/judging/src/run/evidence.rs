//! Turns a judged run into a case's result. Its *evidence* is what a report shows of the case:
//! excerpts of the input, the output and the answer, and a diff.

use super::{CaseResult, Evidence, Excerpt, milliseconds};
use crate::check::{Checker, Ruling};
use crate::compare::Comparer;
use crate::suite::ReadyCase;
use crate::trial::{Harness, Judged, Trial, drop_sanitizer_dump};
use judge_exec::error::Result;
use judge_exec::process::Start;
use judge_exec::program::Runnable;
use judge_exec::verdict::Verdict;

/// The bytes kept of each stream of a failed case. `abridge` cuts all but a submission's first.
const FULL: usize = 16 << 10;
/// The bytes kept of each stream of any other case.
const BRIEF: usize = 512;

/// A case's result with its evidence.
pub fn case_result(harness: &Harness, case: &ReadyCase, judged: Judged) -> CaseResult {
    let size = if judged.ruling.accepts() { BRIEF } else { FULL };
    result_with_evidence(harness, case, judged, size)
}

/// A case's result with `size` bytes of each stream.
pub(super) fn result_with_evidence(
    harness: &Harness,
    case: &ReadyCase,
    judged: Judged,
    size: usize,
) -> CaseResult {
    CaseResult {
        evidence: Some(Box::new(Evidence::gather(harness, case, &judged, size))),
        ..bare_result(case, judged)
    }
}

/// A case's result without evidence.
pub(super) fn bare_result(case: &ReadyCase, judged: Judged) -> CaseResult {
    let outcome = judged.attempt.outcome;
    CaseResult {
        cpu_ms: milliseconds(outcome.cpu),
        wall_ms: milliseconds(outcome.wall),
        memory_kib: outcome.memory >> 10,
        ..CaseResult::untimed(case, judged.ruling)
    }
}

impl CaseResult {
    /// A result that has only the verdict, message and credit: no measurements and no evidence.
    pub(super) fn untimed(case: &ReadyCase, ruling: Ruling) -> Self {
        Self {
            name: case.name.clone(),
            verdict: ruling.verdict,
            message: ruling.message,
            credit: ruling.credit,
            cpu_ms: 0.0,
            wall_ms: 0.0,
            memory_kib: 0,
            unchecked: false,
            stored: false,
            evidence: None,
        }
    }
}

/// Runs a solution on a case that has no answer. It passes unless it crashes or breaks a limit.
pub(super) fn run_unchecked(
    harness: &Harness,
    solution: &Runnable,
    trial: Trial,
) -> Result<Judged> {
    let start = Start::Cold;
    let attempt = harness.attempt(solution, Trial { start, ..trial }, 0)?;
    let pass = || Ruling::new(Verdict::Ac, "not checked: the case has no answer");
    let ruling = attempt.failure.clone().unwrap_or_else(pass);
    Ok(Judged { attempt, ruling })
}

impl Evidence {
    fn gather(harness: &Harness, case: &ReadyCase, judged: &Judged, size: usize) -> Self {
        let output = &judged.attempt.output;
        let answer = &case.answer;
        // A diff helps only if the run ended well and the checker rejected its output.
        let is_wrong = judged.ruling.verdict == Verdict::Wa && judged.attempt.failure.is_none();
        let diff = || (harness.checker).diff(answer, output, &case.options.checker_args);
        let mut stderr = Excerpt::tail(&judged.attempt.stderr, size);
        drop_sanitizer_dump(&mut stderr.text);
        Self {
            input: Excerpt::head(&case.input, size),
            output: Excerpt::head(output, size),
            answer: Excerpt::head(answer, size),
            stderr,
            transcript: judged.attempt.transcript.clone().map(|mut it| {
                it.keep_tail(size);
                it
            }),
            diff: is_wrong.then(diff).flatten(),
            accepted_by: match &harness.checker {
                Checker::Builtin(_) if is_wrong => Comparer::nearest_accepting(output, answer),
                _ => None,
            },
            ..Self::default()
        }
    }

    /// Cuts each stream to `BRIEF`. It is for the failures after a submission's first, of which
    /// there may be thousands.
    pub(super) fn abridge(&mut self) {
        for stream in [&mut self.input, &mut self.output, &mut self.answer] {
            stream.keep_head(BRIEF);
        }
        for stream in self.transcript.iter_mut().chain([&mut self.stderr]) {
            stream.keep_tail(BRIEF);
        }
    }
}
