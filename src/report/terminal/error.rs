//! Prints errors and warnings, with the line of the file that they point at.

use std::io::{self, Write};

use crate::report::escape::{for_terminal, one_line};
use crate::report::style::{BAD, CAUTION, DIM, LABEL, columns, paint};
use judge_exec::error::{Error, Quote};

/// How many bytes of a long line are quoted before the error's start. Twice as many follow it.
const AROUND: usize = 50;

/// Whether a message is an error or a warning.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
}

impl Severity {
    pub fn word(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
        }
    }
}

pub fn write_error(out: &mut dyn Write, error: &Error, severity: Severity) -> io::Result<()> {
    let style = match severity {
        Severity::Error => BAD,
        Severity::Warning => CAUTION,
    };
    let label = paint(style.bold(), format_args!("{}:", severity.word()));
    writeln!(out, "{label} {}", for_terminal(&error.to_string()))?;
    if let (Some(quote), Some(line)) = (&error.quote, error.line) {
        write_quote(out, quote, line)?;
    }
    for line in error.detail.iter().flat_map(|detail| detail.lines()) {
        writeln!(out, "  {} {}", paint(DIM, "│"), for_terminal(line))?;
    }
    match &error.help {
        Some(help) => writeln!(out, "  {} {}", paint(LABEL, "help:"), for_terminal(help)),
        None => Ok(()),
    }
}

/// Quotes the part of line number `line` around the error's span, and underlines the span.
fn write_quote(out: &mut dyn Write, Quote { text, span }: &Quote, line: usize) -> io::Result<()> {
    let edge = |at: usize| text.floor_char_boundary(at);
    let from = edge(span.start.saturating_sub(AROUND));
    let to = edge(span.start + 2 * AROUND);
    let dots = |is_cut: bool| if is_cut { "…" } else { "" };
    let shown_to = |end: usize| {
        let part = text[from..edge(end).clamp(from, to)].replace('\t', "    ");
        format!("{}{}", dots(from > 0), one_line(&part))
    };
    let indent = columns(&shown_to(span.start));
    let width = columns(&shown_to(span.end)).saturating_sub(indent).max(1);
    let quoted = shown_to(to) + dots(to < text.len());
    writeln!(out, "  {} │ {quoted}", paint(DIM, line))?;
    let margin = " ".repeat(line.to_string().len());
    let underline = paint(BAD.bold(), "─".repeat(width));
    writeln!(out, "  {margin} · {}{underline}", " ".repeat(indent))
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::report::style::unstyled;

    #[test]
    fn quotes_the_line_and_gives_the_remedy() {
        let error = Error::new("unknown key")
            .in_file(Path::new("judge.toml"))
            .at_span("a = 1\n\x1b tme = 2\n", 8..11)
            .detail("first\nsecond")
            .help("did you mean `time`?");
        let text = unstyled(|out| write_error(out, &error, Severity::Error));
        let lines = Vec::from_iter(text.lines().map(str::trim_end));
        insta::assert_snapshot!(lines.join("\n"), @r"
        error: judge.toml:2:3: unknown key
          2 │ \x1b tme = 2
            ·      ───
          │ first
          │ second
          help: did you mean `time`?
        ");
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            ..ProptestConfig::default()
        })]

        #[test]
        fn any_span_of_any_line_is_drawn(
            text in "[a:é\t\r#\\[]{0,200}",
            a in 0..300usize,
            b in 0..300usize,
        ) {
            let error = Error::new("no").at_span(&text, a..b);
            let drawn = unstyled(|out| write_error(out, &error, Severity::Warning));
            prop_assert_eq!(drawn.lines().count(), 3);
        }
    }
}
