//! The terminal reports of `judge gen` and `judge validate`.

use std::io::{self, Write};

use crate::report::blocks;
use crate::report::escape::one_line;
use crate::report::style::{BAD, BOLD, CAUTION, GOOD, paint};
use judge_exec::error::Error;
use judge_judging::diff::Pair;
use judge_judging::run::counted;
use judge_judging::suite::{FileChange, FileChangeKind, GenResult, Validated};

const CHANGES_SHOWN: usize = 20;

/// Says for each problem whether its generated files are up to date, or were updated.
pub fn write_generated(out: &mut dyn Write, result: &GenResult) -> io::Result<()> {
    for problem in &result.problems {
        let files = counted(problem.changes.len(), "file");
        let state = match (problem.changes.len(), result.written) {
            (0, _) => paint(GOOD, "up to date"),
            (_, true) => paint(GOOD, format!("{files} updated")),
            (_, false) => paint(BAD, format!("{files} out of date")),
        };
        let name = paint(BOLD, one_line(&problem.name));
        let cases = counted(problem.case_count, "case");
        let generated = problem.generated_count;
        writeln!(out, "{name}  {cases}, {generated} generated: {state}")?;
        if !result.written {
            write_changes(out, &problem.changes)?;
        }
    }
    if !result.is_up_to_date() {
        writeln!(out, "run `judge gen` to bring the files up to date")?;
    }
    Ok(())
}

fn write_changes(out: &mut dyn Write, changes: &[FileChange]) -> io::Result<()> {
    for change in changes.iter().take(CHANGES_SHOWN) {
        let label = match change.change {
            FileChangeKind::Missing => "missing",
            FileChangeKind::Differs => "differs",
            FileChangeKind::Obsolete => "obsolete",
        };
        blocks::field(out, label, &change.file)?;
        if let Some(diff) = &change.diff {
            let names = Pair {
                answer: "on disk",
                output: "generated",
            };
            blocks::diff(out, diff, names, blocks::BRIEF)?;
        }
    }
    blocks::omitted(out, changes.len().saturating_sub(CHANGES_SHOWN), "")
}

/// Lists a problem's invalid inputs, and the results of its *self-tests*: the tests that a package
/// brings for its own validators and checker.
pub fn write_validated(out: &mut dyn Write, problem: &Validated) -> io::Result<()> {
    let name = paint(BOLD, one_line(&problem.name));
    let mut invalid = 0;
    for input in &problem.inputs {
        if let Some(objection) = &input.objection {
            let place = (objection.file.is_none()).then(|| format!("{}: ", input.name));
            write_failure(out, &place.unwrap_or_default(), objection)?;
            invalid += 1;
        }
    }
    let state = match invalid {
        0 if problem.skipped.is_empty() => paint(GOOD, "all valid"),
        0 => {
            let skipped = counted(problem.skipped.len(), "validator");
            let state = format!("none found invalid, with {skipped} skipped");
            paint(CAUTION, state)
        }
        count => paint(BAD, format!("{count} invalid")),
    };
    let inputs = counted(problem.inputs.len(), "input");
    writeln!(out, "{name}  {inputs}: {state}")?;
    for group in &problem.groups {
        let members = problem.inputs.iter().filter(|it| it.groups.contains(group));
        let inputs = counted(members.count(), "input");
        writeln!(out, "  group {}: {inputs}", one_line(group))?;
    }
    for error in &problem.failed_self_tests {
        write_failure(out, "", error)?;
    }
    if problem.self_tests == 0 {
        return Ok(());
    }
    let state = match problem.failed_self_tests.len() {
        0 => paint(GOOD, "all pass"),
        count => paint(BAD, format!("{count} fail")),
    };
    let tests = counted(problem.self_tests, "self-test");
    writeln!(out, "{name}  {tests}: {state}")
}

fn write_failure(out: &mut dyn Write, place: &str, error: &Error) -> io::Result<()> {
    let line = one_line(&format!("{place}{error}"));
    writeln!(out, "{} {line}", paint(BAD, "✗"))?;
    blocks::text(out, error.detail.as_deref().unwrap_or_default())
}
