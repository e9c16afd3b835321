//! Adds to a failure what takes further work to find out: the test that failed in an input of many,
//! and the line at which a program in C or C++ crashed. This is done only for a failure that a
//! report shows in full, and never changes a verdict.

use super::{CaseResult, Excerpt, FailedTest};
use crate::check::Checker;
use crate::describe::{Example, describe};
use crate::diff::Diff;
use crate::problem::{InputSource, Problem};
use crate::suite::ReadyCase;
use crate::trial::{Harness, Trial};
use judge_exec::data::Data;
use judge_exec::process::interrupted;
use judge_exec::program::{Program, Runnable};
use judge_exec::verdict::Verdict;
use judge_spec::Spec;

/// No test is sought in a longer input or answer, since both are read into memory.
const LARGEST_CASE: u64 = 32 << 20;
/// A layout is guessed from no longer input than this, so that the report is not kept waiting.
const LARGEST_GUESSED: u64 = 4 << 20;
/// The *samples* are the problem's first few cases that are small and have an answer file.
const MOST_SAMPLES: usize = 10;
const LARGEST_SAMPLE: u64 = 64 << 10;
/// The bytes kept of the test that failed.
const TEST_BYTES: usize = 16 << 10;

/// If `result` is a crash, runs it again under the sanitizers and leads its message with what they
/// find. It may wait for a build, so a rayon task must not call it.
pub fn locate_crash(
    harness: &Harness,
    program: &Program,
    solution: &Runnable,
    mut trial: Trial,
    result: &mut CaseResult,
) {
    // A program that chose its exit code has not crashed. A stored result has only its message.
    let has_crashed = result.verdict == Verdict::Re && result.message.contains("was killed by");
    if !has_crashed || interrupted() {
        return;
    }
    trial.cancel = &interrupted;
    if let Some(finding) = harness.sanitized_finding(program, solution, trial) {
        let source = "the first line is what a rerun with --sanitize found";
        result.message = format!("{finding}\n{}\nnote: {source}", result.message);
    }
}

/// If `result` is a wrong answer to an input of many tests, adds the first test that is wrong to its
/// evidence. It adds none unless it is certain which lines of the answer belong to which test.
pub fn name_failed_test(harness: &Harness, case: &ReadyCase, result: &mut CaseResult) {
    // Under a checker program, the first line that differs may well be right.
    if matches!(harness.checker, Checker::Builtin(_))
        && let Some(evidence) = &mut result.evidence
        && let Some(diff) = &evidence.diff
        && let Some(line) = rejected_line(diff, &result.message)
    {
        evidence.test = test_of_line(harness.problem, case, line);
    }
}

/// The first line of the answer that the output gets wrong, from 1. The checker's `message` must
/// point there too: one that takes lines in any order, say, rejects no line in particular.
fn rejected_line(diff: &Diff, message: &str) -> Option<usize> {
    let mut rows = diff.rows.iter().skip_while(|row| !row.differs);
    let line = rows.find_map(|row| row.answer.as_ref())?.number;
    let place = message.split([':', ',']).next()?;
    let agrees = place == format!("line {line}") || place == "the output ends early";
    agrees.then_some(line as usize)
}

fn test_of_line(problem: &Problem, case: &ReadyCase, line: usize) -> Option<FailedTest> {
    if case.input.len().max(case.answer.len()) > LARGEST_CASE {
        return None;
    }
    let input = case.input.to_vec().ok()?;
    let answer = case.answer.to_vec().ok()?;
    let answer = lines(&answer);
    if answer.len() < 2 {
        return None;
    }
    let samples = samples(problem);
    let spec = match &problem.description {
        Some(description) => description.spec.clone(),
        None => guessed_layout(problem, case, &input, &samples)?,
    };
    let tests = spec.test_spans(&input).filter(|tests| tests.len() > 1)?;
    let number = match headed_test(&answer, tests.len(), line) {
        Some(number) => number,
        None => line.div_ceil(lines_a_test(
            &spec,
            &input,
            answer.len(),
            tests.len(),
            &samples,
        )?),
    };
    let span = tests.get(number.checked_sub(1)?)?.clone();
    let lines_before = input[..span.start]
        .iter()
        .filter(|&&it| it == b'\n')
        .count();
    Some(FailedTest {
        number,
        count: tests.len(),
        line: lines_before + 1,
        input: Excerpt::head(&Data::from(input[span].to_vec()), TEST_BYTES),
    })
}

/// The test that `line` belongs to, if the answer to each test starts with a heading as in `Case 3`.
fn headed_test(answer: &[&[u8]], tests: usize, line: usize) -> Option<usize> {
    let headings = |lines: &[&[u8]]| lines.iter().filter(|it| it.starts_with(b"Case ")).count();
    if headings(answer) != tests {
        return None;
    }
    Some(headings(answer.get(..line)?))
}

/// How many lines answer each test, if that is the same for all. No sample may say otherwise. Several
/// lines may be a mere average, as of `NO` and of `YES` with two more, so a sample must confirm it.
fn lines_a_test(
    spec: &Spec,
    input: &[u8],
    answer_lines: usize,
    tests: usize,
    samples: &[Sample],
) -> Option<usize> {
    if !answer_lines.is_multiple_of(tests) {
        return None;
    }
    let each = answer_lines / tests;
    let mut is_confirmed = each == 1;
    for sample in samples.iter().filter(|it| it.input != input) {
        if spec.test_spans(&sample.input)?.len() * each != sample.answer_lines {
            return None;
        }
        is_confirmed = true;
    }
    is_confirmed.then_some(each)
}

/// A guessed description, if the input starts as one of many tests does: with their count alone.
fn guessed_layout(
    problem: &Problem,
    case: &ReadyCase,
    input: &[u8],
    samples: &[Sample],
) -> Option<Spec> {
    let first_line = input.split(|&byte| byte == b'\n').next()?;
    let count: usize = str::from_utf8(first_line).ok()?.trim().parse().ok()?;
    if count < 2 || case.input.len() > LARGEST_GUESSED {
        return None;
    }
    let others = samples
        .iter()
        .map(|it| &it.input[..])
        .filter(|it| *it != input);
    let examples = others.chain([input]).map(|input| Example {
        name: "a case".into(),
        input: input.to_vec().into(),
    });
    Some(
        describe(problem, examples.collect(), None)
            .ok()?
            .description
            .spec,
    )
}

struct Sample {
    input: Vec<u8>,
    answer_lines: usize,
}

fn samples(problem: &Problem) -> Vec<Sample> {
    let read = |path: &std::path::Path| {
        if path.metadata().ok()?.len() > LARGEST_SAMPLE {
            return None;
        }
        Data::read_text(path).ok()?.to_vec().ok()
    };
    let samples = problem.cases.iter().filter_map(|case| {
        let InputSource::File(path) = &case.input else {
            return None;
        };
        Some(Sample {
            input: read(path)?,
            answer_lines: lines(&read(case.answer.as_ref()?)?).len(),
        })
    });
    samples.take(MOST_SAMPLES).collect()
}

/// The lines of a text, without the blank ones at its end.
fn lines(text: &[u8]) -> Vec<&[u8]> {
    text.trim_ascii_end()
        .split_inclusive(|&byte| byte == b'\n')
        .collect()
}
