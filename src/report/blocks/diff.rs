//! A diff for the terminal, unified or side by side.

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
    let (legend, digits) = (legend(names), digits(rows));
    let (label, note) = (paint(LABEL, "diff"), spacing_note(diff));
    writeln!(out, "  {label} {} {}{note}", legend.answer, legend.output)?;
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
                    let (bar, carets) = (paint(DIM, "│"), paint(sign.1, carets));
                    writeln!(out, "    {:digits$} {bar} {carets}", "")?;
                }
            }
            first_difference = false;
        }
    }
    diff_end(out, diff.truncated || rows.len() < diff.rows.len())
}

/// A diff in two columns.
pub fn diff_side_by_side(out: &mut dyn Write, diff: &Diff, names: Pair<&str>) -> io::Result<()> {
    let digits = digits(&diff.rows);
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
    let mut legend = legend(names);
    legend.output += &spacing_note(diff);
    write(legend)?;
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
    match truncated {
        true => writeln!(out, "    {}", paint(DIM, "… later lines are not shown")),
        false => Ok(()),
    }
}

fn legend(names: Pair<&str>) -> Pair<String> {
    (names.zip(SIGNS))
        .map(|(name, (sign, style))| paint(style, format!("{sign}{}", one_line(name))))
}

fn spacing_note(diff: &Diff) -> String {
    match diff.spacing_only {
        true => paint(DIM, " (only the spacing differs)"),
        false => String::new(),
    }
}

fn digits(rows: &[Row]) -> usize {
    let lines = rows.iter().flat_map(|row| [&row.answer, &row.output]);
    let highest = lines.flatten().map(|line| line.number).max();
    highest.unwrap_or(0).to_string().len()
}

/// Whether lines were left out between two rows.
fn is_gap(before: &Row, after: &Row) -> bool {
    matches!((&before.output, &after.output), (Some(a), Some(b)) if b.number.abs_diff(a.number) > 1)
}

fn cell(line: Option<&Line>, (sign, style): (char, Style), digits: usize) -> String {
    let bar = paint(DIM, "│");
    let Some(line) = line else {
        return format!("  {:digits$} {bar}", "");
    };
    let text = line.text();
    // What a CI service would obey may span several marks, so such a line is left unmarked.
    let body = match one_line(&text) {
        escaped if escaped != text => paint(style, escaped),
        _ => String::from_iter(line.spans.iter().map(|span| match span.marked {
            true => paint(style.bold().invert(), &span.text),
            false => paint(style, &span.text),
        })),
    };
    let number = paint(DIM, format!("{:>digits$}", line.number));
    format!("{} {number} {bar} {body}", paint(style, sign))
}

/// Points at the marks for those who see no colour, unless the whole line is one mark.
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
    let scroll = first_mark
        .filter(|&at: &usize| at > room * 2 / 3)
        .map_or(0, |at| at - room / 3);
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
    let (cut_before, cut_after) = (scroll > 0, span_columns(spans) > scroll + room);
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
        kept.push(span(
            it.text.chars().filter(&mut in_view).collect(),
            it.marked,
        ));
    }
    kept.extend(ellipsis(cut_after));
    kept
}
