//! Prints a diff of an answer and an output for the terminal, unified or side by side. A line is
//! made of *spans*, and those that differ are *marked*. `room` is the width left for a line's text.

use std::io::{self, Write};

use anstyle::Style;
use unicode_width::UnicodeWidthChar;

use crate::report::escape::one_line;
use crate::report::style::{BAD, DIM, GOOD, LABEL, PLAIN, columns, paint, width};
use judge_judging::diff::{Diff, Line, Pair, Row, Span};

/// What the sides of a diff are called, unless they are two solutions.
pub const ANSWER_AND_OUTPUT: Pair<&str> = Pair {
    answer: "answer",
    output: "output",
};

const SIGNS: Pair<(char, Style)> = Pair {
    answer: ('-', GOOD),
    output: ('+', BAD),
};

/// The first `most` rows of a diff, one side below the other.
pub fn diff(out: &mut dyn Write, diff: &Diff, names: Pair<&str>, most: usize) -> io::Result<()> {
    let rows = &diff.rows[..diff.rows.len().min(most)];
    let legend = legend(diff, names);
    let label = paint(LABEL, "diff");
    writeln!(out, "  {label} {} {}", legend.answer, legend.output)?;
    let digits = number_width(rows);
    // The literal is as wide as the indent, the sign and the bar that stand before the text.
    let room = width() - "  +  | ".len() - digits;
    let mut first_difference = true;
    for (at, run) in rows.chunk_by(|a, b| !is_gap(a, b)).enumerate() {
        if at > 0 {
            writeln!(out, "    {}", paint(DIM, format!("{:>digits$}", "…")))?;
        }
        for row in run {
            let lines = fit_row(row, room);
            if !row.differs {
                let line = lines.output.or(lines.answer);
                writeln!(out, "  {}", cell(line.as_ref(), (' ', PLAIN), digits))?;
                continue;
            }
            let sides = lines.zip(SIGNS);
            for (line, sign) in [sides.answer, sides.output] {
                let Some(line) = line else { continue };
                writeln!(out, "  {}", cell(Some(&line), sign, digits))?;
                if first_difference && let Some(carets) = carets(&line) {
                    let carets = paint(sign.1, carets);
                    writeln!(out, "    {:digits$} {} {carets}", "", paint(DIM, "│"))?;
                }
            }
            first_difference = false;
        }
    }
    diff_end(out, diff.truncated || rows.len() < diff.rows.len())
}

/// A diff in two columns.
pub fn diff_side_by_side(out: &mut dyn Write, diff: &Diff, names: Pair<&str>) -> io::Result<()> {
    let digits = number_width(&diff.rows);
    let margin = "+  | ".len() + digits;
    let room = ((width() - 4) / 2).saturating_sub(margin);
    let left_lines = diff.rows.iter().filter_map(|row| row.answer.as_ref());
    let widest = left_lines
        .map(|line| columns(&line.text()))
        .fold(columns(names.answer), usize::max);
    let left = margin + widest.min(room);
    let mut write = |cells: Pair<String>| {
        let padding = left.saturating_sub(columns(&cells.answer));
        writeln!(out, "  {}{:padding$}  {}", cells.answer, "", cells.output)
    };
    write(legend(diff, names))?;
    for (at, run) in diff.rows.chunk_by(|a, b| !is_gap(a, b)).enumerate() {
        if at > 0 {
            write(SIGNS.map(|_| paint(DIM, format!("  {:>digits$}", "…"))))?;
        }
        for row in run {
            let lines = fit_row(row, room);
            let signs = SIGNS.map(|sign| if row.differs { sign } else { (' ', PLAIN) });
            write((lines.zip(signs)).map(|(line, sign)| cell(line.as_ref(), sign, digits)))?;
        }
    }
    diff_end(out, diff.truncated)
}

fn diff_end(out: &mut dyn Write, truncated: bool) -> io::Result<()> {
    if truncated {
        writeln!(out, "    {}", paint(DIM, "… later lines are not shown"))?;
    }
    Ok(())
}

/// The name of each side with its sign, followed by a note if only the spacing differs.
fn legend(diff: &Diff, names: Pair<&str>) -> Pair<String> {
    let sides = names.zip(SIGNS);
    let mut legend =
        sides.map(|(name, (sign, style))| paint(style, format!("{sign}{}", one_line(name))));
    if diff.spacing_only {
        legend.output += &paint(DIM, " (only the spacing differs)");
    }
    legend
}

/// The digits of the highest line number.
fn number_width(rows: &[Row]) -> usize {
    let lines = rows.iter().flat_map(|row| [&row.answer, &row.output]);
    let highest = lines.flatten().map(|line| line.number).max();
    highest.unwrap_or(0).to_string().len()
}

/// Whether lines were left out between two rows.
fn is_gap(before: &Row, after: &Row) -> bool {
    match (&before.output, &after.output) {
        (Some(a), Some(b)) => b.number.abs_diff(a.number) > 1,
        _ => false,
    }
}

/// One line as it is shown: its sign, its number, and its text with the differences marked.
fn cell(line: Option<&Line>, (sign, style): (char, Style), digits: usize) -> String {
    let bar = paint(DIM, "│");
    let Some(line) = line else {
        return format!("  {:digits$} {bar}", "");
    };
    let text = line.text();
    let escaped = one_line(&text);
    // Text that a CI service would obey may straddle spans, so a line with escapes has no marks.
    let body = if escaped == text {
        let marked = style.bold().invert();
        let painted = |span: &Span| paint(if span.marked { marked } else { style }, &span.text);
        String::from_iter(line.spans.iter().map(painted))
    } else {
        paint(style, escaped)
    };
    let number = paint(DIM, format!("{:>digits$}", line.number));
    format!("{} {number} {bar} {body}", paint(style, sign))
}

/// A line of `^` under the marks, for those who see no colour. `None` if all or nothing is marked.
fn carets(line: &Line) -> Option<String> {
    let under = |span: &Span| if span.marked { "^" } else { " " }.repeat(columns(&span.text));
    let carets = String::from_iter(line.spans.iter().map(under));
    (carets.contains('^') && carets.contains(' ')).then(|| carets.trim_end().to_owned())
}

/// Cuts both lines to `room` columns, scrolled alike so that the first mark is in view.
fn fit_row(row: &Row, room: usize) -> Pair<Option<Line>> {
    let lines = Pair {
        answer: row.answer.as_ref(),
        output: row.output.as_ref(),
    };
    let overflowing = [lines.answer, lines.output].into_iter().flatten();
    let first_mark = overflowing
        .filter(|line| columns(&line.text()) > room)
        .filter_map(|line| {
            let unmarked = line.spans.iter().position(|span| span.marked)?;
            Some(span_columns(&line.spans[..unmarked]))
        })
        .min();
    let scroll = match first_mark {
        // A mark beyond two thirds of the width is moved to one third.
        Some(column) if column > room * 2 / 3 => column - room / 3,
        _ => 0,
    };
    let fitted = |line: &Line| Line {
        number: line.number,
        spans: fit(&line.spans, scroll, room),
    };
    lines.map(|line| line.map(fitted))
}

fn span_columns(spans: &[Span]) -> usize {
    spans.iter().map(|span| columns(&span.text)).sum()
}

/// The columns from `scroll` to `scroll + room`, with `…` at an edge that hides some.
pub(super) fn fit(spans: &[Span], scroll: usize, room: usize) -> Vec<Span> {
    let cut_before = scroll > 0;
    let cut_after = span_columns(spans) > scroll + room;
    let view = scroll + usize::from(cut_before)..=(scroll + room).saturating_sub(cut_after.into());
    let mut column = 0;
    let mut in_view = |letter: &char| {
        let start = column;
        column += letter.width().unwrap_or(0);
        view.contains(&start) && view.contains(&column)
    };
    let span = |text: String, marked| Span { text, marked };
    let ellipsis = |cut: bool| cut.then(|| span("…".to_owned(), false));
    let mut kept = Vec::from_iter(ellipsis(cut_before));
    for it in spans {
        let text = it.text.chars().filter(&mut in_view).collect();
        kept.push(span(text, it.marked));
    }
    kept.extend(ellipsis(cut_after));
    kept
}
