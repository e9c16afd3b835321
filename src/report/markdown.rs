//! GitHub-flavoured Markdown, for a step summary or a comment on a pull request.

use std::io::{self, Write};

use super::escape::{for_terminal, one_line};
use super::{Document, Notice, Publish};
use judge_judging::run::{RunResult, Status, show_kib, show_ms};

/// In bytes. GitHub refuses a comment of over 65,536 characters, and a bot may add a few lines.
const LONGEST_COMMENT: usize = 60_000;
/// In bytes, so that one failure cannot take the room of all others.
const LONGEST_BLOCK: usize = 6000;

/// Writes a report that fits in a comment on a pull request.
pub fn write<T: Publish>(out: &mut dyn Write, document: &Document<T>) -> io::Result<()> {
    write_within(out, document, LONGEST_COMMENT)
}

/// Writes about `limit` bytes at most: the headline, errors, overview, and a section for each
/// failure or finding.
pub fn write_within<T: Publish>(
    out: &mut dyn Write,
    document: &Document<T>,
    limit: usize,
) -> io::Result<()> {
    let notices = document.body.notices();
    let passed = notices.is_empty() && document.errors.is_empty();
    let sign = if passed { "✅" } else { "❌" };
    let headline = text(&document.body.headline());
    let mut page = format!("## {sign} judge {}\n\n{headline}\n\n", document.kind);

    let errors = document.plain_errors().map(|(text, _)| fenced(&text));
    fill(&mut page, errors, limit / 4);
    let overview = document.body.overview();
    fill(&mut page, overview.split_inclusive('\n'), 2 * limit / 3);
    let section = |it: &Notice| format!("#### {}\n\n{}", text(&it.title), fenced(&it.detail));
    fill(&mut page, notices.iter().map(section), limit);
    out.write_all(page.as_bytes())
}

/// Adds `pieces` to `page` for as long as it stays within `limit` bytes.
fn fill(page: &mut String, pieces: impl IntoIterator<Item = impl AsRef<str>>, limit: usize) {
    for piece in pieces {
        if page.len() + piece.as_ref().len() > limit {
            return page.push_str("\n*More is left out here; the JSON report has it all.*\n\n");
        }
        page.push_str(piece.as_ref());
    }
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
    let whole = for_terminal(text.trim_end());
    let text = &whole[..whole.floor_char_boundary(LONGEST_BLOCK)];
    let dots = if text.len() < whole.len() { "…" } else { "" };
    let fence = "`".repeat(longest_run_of_backticks(text).max(2) + 1);
    format!("{fence}text\n{text}{dots}\n{fence}\n\n")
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
