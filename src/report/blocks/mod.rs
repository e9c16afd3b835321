//! The pieces that every terminal report is made of: text, streams, diffs and tables.
//!
//! All but [`Table`] escape what they are given, and indent it by two columns.

mod diff;
mod table;

use std::io::{self, Write};

use super::escape::{for_terminal, one_line};
use super::style::{DIM, LABEL, paint, width};
pub use diff::{ANSWER_AND_OUTPUT, diff, diff_side_by_side};
use judge_exec::verdict::show_size;
use judge_judging::diff::Span;
use judge_judging::run::Excerpt;
pub use table::Table;

/// The lines shown of a stream, unless the caller wants more.
pub const BRIEF: usize = 10;

/// A message of any number of lines.
pub fn text(out: &mut dyn Write, text: &str) -> io::Result<()> {
    for line in for_terminal(&text.replace("\r\n", "\n")).lines() {
        writeln!(out, "  {line}")?;
    }
    Ok(())
}

/// `label: value`, never cut, so that a command can be pasted.
pub fn field(out: &mut dyn Write, label: &str, value: &str) -> io::Result<()> {
    let label = paint(LABEL, format_args!("{label}:"));
    writeln!(out, "  {label} {}", one_line(value))
}

/// The first `most` lines of a stream.
pub fn head(out: &mut dyn Write, label: &str, stream: &Excerpt, most: usize) -> io::Result<()> {
    let lines = Vec::from_iter(stream.text.split_terminator('\n'));
    let shown = &lines[..lines.len().min(most)];
    heading(out, label, stream, shown.len() < lines.len())?;
    let room = width() - "  | ".len();
    for line in shown {
        let (text, marked) = (one_line(line), false);
        let spans = diff::fit(&[Span { text, marked }], 0, room);
        quote(out, &String::from_iter(spans.into_iter().map(|it| it.text)))?;
    }
    match stream.truncated || shown.len() < lines.len() {
        true => quote(out, &paint(DIM, "…")),
        false => Ok(()),
    }
}

/// The last `most` lines of a stream, uncut: that is where a program says why it died.
pub fn tail(out: &mut dyn Write, label: &str, stream: &Excerpt, most: usize) -> io::Result<()> {
    const LONGEST: usize = 500;
    let lines = Vec::from_iter(stream.text.lines());
    let shown = &lines[lines.len().saturating_sub(most)..];
    heading(out, label, stream, shown.len() < lines.len())?;
    if stream.truncated || shown.len() < lines.len() {
        quote(out, &paint(DIM, "…"))?;
    }
    for line in shown {
        let start = line.ceil_char_boundary(line.len().saturating_sub(LONGEST));
        let cut = if start > 0 { "…" } else { "" };
        quote(out, &format!("{cut}{}", for_terminal(&line[start..])))?;
    }
    Ok(())
}

fn heading(out: &mut dyn Write, label: &str, stream: &Excerpt, cut: bool) -> io::Result<()> {
    let note = match stream.text.is_empty() {
        true => paint(DIM, " (empty)"),
        false if cut || stream.truncated => paint(DIM, format!(" ({})", show_size(stream.bytes))),
        false => String::new(),
    };
    writeln!(out, "  {}{note}", paint(LABEL, label))
}

fn quote(out: &mut dyn Write, line: &str) -> io::Result<()> {
    writeln!(out, "  {} {line}", paint(DIM, "│"))
}
