//! GitHub-flavoured Markdown, for a step summary or a comment on a pull request.

use std::io::{self, Write};

use super::escape::{for_terminal, one_line};
use super::{Document, Notice, Publish};
use judge_judging::run::{RunResult, Status, show_kib, show_ms};

/// The most bytes of each part of a report. GitHub drops a step's whole summary past 1 MiB, and one
/// step may run several commands.
const PART_LIMIT: usize = 200 << 10;

/// Writes a report: its headline, errors, overview, and a section for each failure or finding.
pub fn write<T: Publish>(out: &mut dyn Write, document: &Document<T>) -> io::Result<()> {
    let notices = document.body.notices();
    let passed = notices.is_empty() && document.errors.is_empty();
    let sign = if passed { "✅" } else { "❌" };
    writeln!(out, "## {sign} judge {}\n", document.kind)?;
    writeln!(out, "{}\n", text(&document.body.headline()))?;

    let errors = document.plain_errors().map(|(text, _)| fenced(&text));
    write_within_limit(out, errors)?;
    write_within_limit(out, document.body.overview().split_inclusive('\n'))?;
    let section = |it: &Notice| format!("#### {}\n\n{}", text(&it.title), fenced(&it.detail));
    write_within_limit(out, notices.iter().map(section))
}

fn write_within_limit(
    out: &mut dyn Write,
    pieces: impl IntoIterator<Item = impl AsRef<str>>,
) -> io::Result<()> {
    let mut size = 0;
    for piece in pieces {
        size += piece.as_ref().len();
        if size > PART_LIMIT {
            let note = "More is left out here; the JSON report has it all.";
            return writeln!(out, "\n*{note}*\n");
        }
        out.write_all(piece.as_ref().as_bytes())?;
    }
    Ok(())
}

/// The overview of `judge run`: changes since the `--baseline` run, and a table for each problem.
pub fn of_run(run: &RunResult) -> String {
    let mut lines = Vec::new();
    if let Some(changes) = &run.baseline {
        lines.push("### Since the baseline\n".to_owned());
        for change in changes {
            let path = code(&change.path);
            let what = text(&change.description());
            lines.push(format!("- **{}** {path}: {what}", change.kind.label()));
        }
        if changes.is_empty() {
            lines.push("Nothing changed.".to_owned());
        }
        lines.push(String::new());
    }
    for problem in &run.problems {
        let name = text(&problem.name);
        lines.push(format!("### {name}\n\n{}\n", problem.outline()));
        lines.push("| | Submission | Verdict | Expected | Time | Memory | Case |".to_owned());
        lines.push("|---|---|---|---|--:|--:|---|".to_owned());
        for submission in &problem.submissions {
            let sign = match submission.status {
                Status::Skipped => "⚠️",
                _ if submission.is_surprise() => "❌",
                _ => "✅",
            };
            let cells = [
                sign.to_owned(),
                code(&submission.path).replace('|', r"\|"),
                format!("**{}**", text(&submission.result())),
                text(&submission.expected),
                submission.slowest_ms().map(show_ms).unwrap_or_default(),
                submission.peak_kib().map(show_kib).unwrap_or_default(),
                (submission.deciding_case()).map_or_else(String::new, |case| text(&case.name)),
            ];
            lines.push(format!("| {} |", cells.join(" | ")));
        }
        lines.push(String::new());
    }
    String::from_iter(lines.into_iter().map(|line| line + "\n"))
}

/// Users' text within a line, with all that could be markup escaped.
pub fn text(text: &str) -> String {
    let mut safe = String::new();
    for letter in one_line(text).chars() {
        match letter {
            '<' => safe.push_str("&lt;"),
            '>' => safe.push_str("&gt;"),
            '&' => safe.push_str("&amp;"),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '#' | '$' | '@' => {
                safe.extend(['\\', letter])
            }
            _ => safe.push(letter),
        }
    }
    safe
}

fn code(text: &str) -> String {
    match longest_run_of_backticks(text) {
        0 => format!("`{}`", one_line(text)),
        longest => format!("{0} {1} {0}", "`".repeat(longest + 1), one_line(text)),
    }
}

/// A code block. Its fence is longer than any run of backticks in `text`, which so cannot close it.
fn fenced(text: &str) -> String {
    let fence = "`".repeat(longest_run_of_backticks(text).max(2) + 1);
    let text = for_terminal(text.trim_end());
    format!("{fence}text\n{text}\n{fence}\n\n")
}

fn longest_run_of_backticks(text: &str) -> usize {
    let runs = text.split(|letter| letter != '`');
    runs.map(str::len).max().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_cannot_leave_its_place() {
        assert_eq!(text("<b>|[a](b)\n"), r"&lt;b&gt;\|\[a\](b)\\n");
        assert_eq!(code("a`b"), "`` a`b ``");
        assert_eq!(fenced("```\n<b>"), "````text\n```\n<b>\n````\n\n");
    }
}
