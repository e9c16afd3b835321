//! The text report of `judge run`: a table for each problem, then the details of each *surprise*,
//! which is a submission that did not get its expected verdict or score.

use std::io::{self, Write};

use crate::report::blocks::{self, ANSWER_AND_OUTPUT, BRIEF, Table};
use crate::report::escape::one_line;
use crate::report::style::{self, BAD, BOLD, CAUTION, DIM, GOOD, paint, write_line};
use judge_exec::verdict::Verdict;
use judge_judging::run::baseline::Change;
use judge_judging::run::{
    CaseResult, Evidence, ProblemResult, RunResult, Status, SubmissionResult,
};
use judge_judging::run::{show_kib, show_ms, show_score};

/// The lines shown of a compiler's or a sanitizer's message.
const MESSAGE_LINES: usize = 30;
/// The lines shown of the one test that failed, which is meant to be read whole.
const TEST_LINES: usize = 30;

pub fn write_run(out: &mut dyn Write, run: &RunResult) -> io::Result<()> {
    for problem in &run.problems {
        write_table(out, problem)?;
        writeln!(out)?;
    }
    if run.shows_output {
        for (_, submission) in run.submissions() {
            write_passes(out, submission)?;
        }
    }
    for submission in run.surprises() {
        let path = paint(BOLD, one_line(&submission.path));
        let headline = one_line(&submission.headline());
        writeln!(out, "{} {path}: {headline}", mark(submission))?;
        write_surprise(out, submission)?;
        writeln!(out)?;
    }
    for (_, submission) in run.submissions() {
        write_unchecked(out, submission)?;
    }
    if let Some(changes) = &run.baseline {
        write_changes(out, changes)?;
    }
    if run.submissions().any(|(_, s)| is_stored(s)) {
        let note = "* stored from an earlier run; --fresh runs everything again";
        write_line(out, DIM, note)?;
    }
    let style = style::of_success(run.is_as_expected());
    write_line(out, style.bold(), run.tally())
}

fn write_table(out: &mut dyn Write, problem: &ProblemResult) -> io::Result<()> {
    let name = paint(BOLD, one_line(&problem.name));
    writeln!(out, "{name}  {}", paint(DIM, problem.outline()))?;
    // A title that starts with `>` aligns its column to the right.
    let titles = [
        "  submission",
        "verdict",
        "expected",
        ">time ",
        ">memory",
        "case",
    ];
    let mut table = Table::new(&titles);
    for submission in &problem.submissions {
        let stored = if is_stored(submission) { "*" } else { " " };
        let style = submission.verdict.map_or(CAUTION, style::of_verdict);
        let case = submission.deciding_case();
        table.row([
            format!("{} {}", mark(submission), one_line(&submission.path)),
            paint(style, submission.result()),
            one_line(&submission.expected),
            (submission.slowest_ms()).map_or_else(String::new, |ms| show_ms(ms) + stored),
            submission.peak_kib().map(show_kib).unwrap_or_default(),
            case.map(|case| one_line(&case.name)).unwrap_or_default(),
        ]);
    }
    table.write(out, &["case"])?;
    for submission in &problem.submissions {
        write_groups(out, submission)?;
        write_failures(out, submission)?;
    }
    Ok(())
}

/// The scores by group of a submission that is not as expected.
fn write_groups(out: &mut dyn Write, submission: &SubmissionResult) -> io::Result<()> {
    if !submission.is_surprise() || submission.groups.is_empty() {
        return Ok(());
    }
    writeln!(out, "\n{} by group", one_line(&submission.path))?;
    let mut table = Table::new(&["  group", ">score", ">best"]);
    for group in &submission.groups {
        let best = group.max_score.map(show_score);
        table.row([
            format!("  {}", one_line(&group.name)),
            show_score(group.score),
            best.unwrap_or_default(),
        ]);
    }
    table.write(out, &[])
}

/// The failing cases of a submission that is not as expected, if there are several.
fn write_failures(out: &mut dyn Write, submission: &SubmissionResult) -> io::Result<()> {
    const NAMED: usize = 20;
    let failed = Vec::from_iter(submission.cases.iter().filter(|c| c.verdict != Verdict::Ac));
    if !submission.is_surprise() || failed.len() < 2 {
        return Ok(());
    }
    let path = one_line(&submission.path);
    let all = submission.cases.len();
    writeln!(out, "\n{path} fails {} of {all} cases", failed.len())?;
    let mut table = Table::new(&["  case", "verdict", ">time", ">memory"]);
    for case in failed.iter().take(NAMED) {
        table.row([
            format!("  {}", one_line(&case.name)),
            paint(style::of_verdict(case.verdict), case.verdict),
            show_ms(case.cpu_ms),
            show_kib(case.memory_kib),
        ]);
    }
    table.write(out, &[])?;
    blocks::omitted(out, failed.len().saturating_sub(NAMED), "")
}

/// All that is kept of what a submission printed on each case that it passes.
fn write_passes(out: &mut dyn Write, submission: &SubmissionResult) -> io::Result<()> {
    for case in submission
        .cases
        .iter()
        .filter(|it| it.verdict == Verdict::Ac)
    {
        let Some(evidence) = &case.evidence else {
            continue;
        };
        let what = format!("{}: case {}", submission.path, case.name);
        writeln!(out, "{} {}", paint(GOOD, "✓"), one_line(&what))?;
        match &evidence.transcript {
            Some(transcript) => blocks::tail(out, "dialogue", transcript, usize::MAX)?,
            None => blocks::head(out, "output", &evidence.output, usize::MAX)?,
        }
        if !evidence.stderr.text.is_empty() {
            blocks::tail(out, "stderr", &evidence.stderr, usize::MAX)?;
        }
        writeln!(out)?;
    }
    Ok(())
}

/// The outputs for cases that have no answer, which only a person can judge.
fn write_unchecked(out: &mut dyn Write, submission: &SubmissionResult) -> io::Result<()> {
    const SHOWN: usize = 5;
    let mut unchecked = submission.cases.iter().filter(|case| case.unchecked);
    for case in unchecked.by_ref().take(SHOWN) {
        let what = format!("{}: not checked on case {}", submission.path, case.name);
        writeln!(out, "{} {}", paint(CAUTION, "?"), one_line(&what))?;
        if let Some(evidence) = &case.evidence {
            blocks::head(out, "input", &evidence.input, BRIEF)?;
            blocks::head(out, "output", &evidence.output, BRIEF)?;
        }
        writeln!(out)?;
    }
    blocks::omitted(out, unchecked.count(), "\n")
}

fn write_changes(out: &mut dyn Write, changes: &[Change]) -> io::Result<()> {
    write_line(out, BOLD, "since the baseline")?;
    if changes.is_empty() {
        writeln!(out, "  nothing changed")?;
    }
    for change in changes {
        let style = style::of_success(!change.kind.is_regression());
        let label = paint(style, format!("{:13}", change.kind.label()));
        let what = one_line(&format!("{}: {}", change.path, change.description()));
        writeln!(out, "  {label}  {what}")?;
    }
    writeln!(out)
}

/// Whether any of its results came from the cache.
fn is_stored(submission: &SubmissionResult) -> bool {
    submission.cases.iter().any(|case| case.stored)
}

fn mark(submission: &SubmissionResult) -> String {
    match submission.status {
        Status::Skipped => paint(CAUTION, "-"),
        _ if submission.is_surprise() => paint(BAD, "✗"),
        _ => paint(GOOD, "✓"),
    }
}

/// Why a submission is not as expected.
pub fn write_surprise(out: &mut dyn Write, submission: &SubmissionResult) -> io::Result<()> {
    let case = submission.deciding_case();
    if case.is_none_or(|case| case.message != submission.message) {
        write_message(out, &submission.message)?;
    }
    case.map_or(Ok(()), |case| write_case(out, case))
}

/// A failing case: its message, input and diff, and the command that replays it.
pub fn write_case(out: &mut dyn Write, case: &CaseResult) -> io::Result<()> {
    write_details(out, case, BRIEF)?;
    match &case.evidence {
        Some(evidence) if !evidence.replay.is_empty() => {
            blocks::field(out, "replay", &evidence.replay)
        }
        _ => Ok(()),
    }
}

/// A case's message and evidence, with up to `input_lines` of its input.
pub(super) fn write_details(
    out: &mut dyn Write,
    case: &CaseResult,
    input_lines: usize,
) -> io::Result<()> {
    write_message(out, &case.message)?;
    if case.verdict == Verdict::Tle {
        let [cpu, wall] = [case.cpu_ms, case.wall_ms].map(show_ms);
        blocks::field(out, "time", &format!("{cpu} of CPU, {wall} of wall clock"))?;
    }
    match &case.evidence {
        Some(evidence) => write_evidence(out, evidence, case.verdict, input_lines),
        None => Ok(()),
    }
}

fn write_evidence(
    out: &mut dyn Write,
    evidence: &Evidence,
    verdict: Verdict,
    input_lines: usize,
) -> io::Result<()> {
    blocks::head(out, "input", &evidence.input, input_lines)?;
    if let Some(test) = &evidence.test {
        blocks::head(out, &test.title(), &test.input, TEST_LINES)?;
    }
    if let Some(transcript) = &evidence.transcript {
        blocks::tail(out, "dialogue", transcript, BRIEF)?;
    }
    let output_matters = matches!(verdict, Verdict::Wa | Verdict::Ole | Verdict::Je);
    if let (Some(diff), Verdict::Wa) = (&evidence.diff, verdict) {
        blocks::diff(out, diff, ANSWER_AND_OUTPUT, BRIEF)?;
    } else if output_matters && evidence.transcript.is_none() {
        blocks::head(out, "output", &evidence.output, BRIEF)?;
    }
    write_accepted_by(out, evidence)?;
    if !evidence.stderr.text.is_empty() {
        let lines = match verdict {
            Verdict::Re => MESSAGE_LINES,
            _ => BRIEF,
        };
        blocks::tail(out, "stderr", &evidence.stderr, lines)?;
    }
    Ok(())
}

/// A hint that names another built-in checker, if one would accept the output.
fn write_accepted_by(out: &mut dyn Write, evidence: &Evidence) -> io::Result<()> {
    match &evidence.accepted_by {
        Some(name) => blocks::field(out, "hint", &format!("--checker {name} would accept it")),
        None => Ok(()),
    }
}

/// The start of a message that may be long, such as a compiler's.
pub(super) fn write_message(out: &mut dyn Write, message: &str) -> io::Result<()> {
    let mut lines = message.split_inclusive('\n');
    blocks::text(out, &String::from_iter(lines.by_ref().take(MESSAGE_LINES)))?;
    blocks::omitted(out, lines.count(), " lines")
}
