//! The pieces that every terminal report is made of: text, diffs, tables, and excerpts of *streams*
//! such as a program's input or output.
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

/// Says how many more items a list has than it shows, if any. `suffix` follows the word `more`.
pub fn omitted(out: &mut dyn Write, count: usize, suffix: &str) -> io::Result<()> {
    if count == 0 {
        return Ok(());
    }
    let note = paint(DIM, format!("… and {count} more{suffix}"));
    writeln!(out, "  {note}")
}

/// The first `most` lines of a stream, each cut to the terminal's width.
pub fn head(out: &mut dyn Write, label: &str, stream: &Excerpt, most: usize) -> io::Result<()> {
    let lines = Vec::from_iter(stream.text.split_terminator('\n'));
    let is_cut = stream.truncated || lines.len() > most;
    heading(out, label, stream, is_cut)?;
    let room = width() - "  | ".len();
    for line in lines.iter().take(most) {
        let whole = Span {
            text: one_line(line),
            marked: false,
        };
        let spans = diff::fit(&[whole], 0, room);
        quote(out, &String::from_iter(spans.into_iter().map(|it| it.text)))?;
    }
    if is_cut {
        quote(out, &paint(DIM, "…"))?;
    }
    Ok(())
}

/// The last `most` lines of a stream, which is where a program says why it died. Lines are not cut
/// to the terminal's width.
pub fn tail(out: &mut dyn Write, label: &str, stream: &Excerpt, most: usize) -> io::Result<()> {
    // The bytes kept from the end of a very long line.
    const LONGEST: usize = 500;
    let lines = Vec::from_iter(stream.text.lines());
    let is_cut = stream.truncated || lines.len() > most;
    heading(out, label, stream, is_cut)?;
    if is_cut {
        quote(out, &paint(DIM, "…"))?;
    }
    for line in &lines[lines.len().saturating_sub(most)..] {
        let start = line.ceil_char_boundary(line.len().saturating_sub(LONGEST));
        let cut = if start > 0 { "…" } else { "" };
        quote(out, &format!("{cut}{}", for_terminal(&line[start..])))?;
    }
    Ok(())
}

fn heading(out: &mut dyn Write, label: &str, stream: &Excerpt, is_cut: bool) -> io::Result<()> {
    let note = if stream.text.is_empty() {
        paint(DIM, " (empty)")
    } else if is_cut {
        paint(DIM, format!(" ({})", show_size(stream.bytes)))
    } else {
        String::new()
    };
    writeln!(out, "  {}{note}", paint(LABEL, label))
}

fn quote(out: &mut dyn Write, line: &str) -> io::Result<()> {
    writeln!(out, "  {} {line}", paint(DIM, "│"))
}
