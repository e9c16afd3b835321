//! Errors and warnings, with the line that they point at.

use std::fmt::{self, Display};
use std::io::{self, Write};

use miette::{
    Diagnostic, GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteError,
    MietteSpanContents, SourceCode, SourceSpan, SpanContents,
};

use crate::error::{Error, Quote};
use crate::report::Severity;
use crate::report::escape::{for_terminal, one_line};
use crate::report::style::{BAD, CAUTION, DIM, LABEL, paint};

/// The bytes of a long line that are quoted on each side of the start of the span.
const AROUND: usize = 50;

pub fn write_error(out: &mut dyn Write, error: &Error, severity: Severity) -> io::Result<()> {
    let style = match severity {
        Severity::Error => BAD,
        Severity::Warning => CAUTION,
    };
    let label = paint(style.bold(), format_args!("{}:", severity.word()));
    writeln!(out, "{label} {}", for_terminal(&error.to_string()))?;
    if let (Some(quote), Some(line)) = (&error.quote, error.line) {
        write_quote(out, &QuotedLine::new(quote, line))?;
    }
    for line in error.detail.iter().flat_map(|detail| detail.lines()) {
        writeln!(out, "  {} {}", paint(DIM, "│"), for_terminal(line))?;
    }
    match &error.help {
        Some(help) => writeln!(out, "  {} {}", paint(LABEL, "help:"), for_terminal(help)),
        None => Ok(()),
    }
}

fn write_quote(out: &mut dyn Write, line: &QuotedLine) -> io::Result<()> {
    let mut drawing = String::new();
    GraphicalReportHandler::new_themed(GraphicalTheme::unicode())
        .render_report(&mut drawing, line)
        .map_err(io::Error::other)?;
    // The message is already written, on one line that a script can find; only the source is new.
    let source = drawing.lines().skip_while(|row| !row.contains('╭')).skip(1);
    for row in source.take(2) {
        writeln!(out, " {row}")?;
    }
    Ok(())
}

/// One line of a file, posing as the whole of it.
#[derive(Debug)]
struct QuotedLine {
    text: String,
    span: SourceSpan,
    number: usize,
}

impl QuotedLine {
    fn new(Quote { text, span }: &Quote, number: usize) -> Self {
        let edge = |at: usize| text.floor_char_boundary(at);
        let (from, to) = (
            edge(span.start.saturating_sub(AROUND)),
            edge(span.start + 2 * AROUND),
        );
        let (start, end) = (edge(span.start), edge(span.end.max(span.start)).min(to));
        let shown = |end: usize| one_line(&text[from..end].replace('\t', "    "));
        let dots = |cut: bool| if cut { "…" } else { "" };
        let lead = dots(from > 0);
        let (start, end) = (
            lead.len() + shown(start).len(),
            lead.len() + shown(end).len(),
        );
        // The space gives a span at the very end of the line something to point at.
        let text = format!("{lead}{}{} ", shown(to), dots(to < text.len()));
        let start = text.floor_char_boundary(start);
        let end = text.ceil_char_boundary(end.max(start + 1));
        Self {
            span: (start..end).into(),
            text,
            number,
        }
    }
}

impl Display for QuotedLine {
    fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
        Ok(())
    }
}

impl std::error::Error for QuotedLine {}

impl Diagnostic for QuotedLine {
    fn source_code(&self) -> Option<&dyn SourceCode> {
        Some(self)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        Some(Box::new([LabeledSpan::underline(self.span)].into_iter()))
    }
}

impl SourceCode for QuotedLine {
    fn read_span<'a>(
        &'a self,
        _: &SourceSpan,
        _: usize,
        _: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let (bytes, line) = (self.text.as_bytes(), self.number.saturating_sub(1));
        let whole = (0..bytes.len()).into();
        Ok(Box::new(MietteSpanContents::new(bytes, whole, line, 0, 1)))
    }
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
        let text = unstyled(|out| write_error(out, &error, Severity::Error)).unwrap();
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
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn any_span_of_any_line_is_drawn(text in "[a:é\t\r#\\[]{0,200}", a in 0..300usize, b in 0..300usize) {
            let error = Error::new("no").at_span(&text, a..b);
            let drawn = unstyled(|out| write_error(out, &error, Severity::Warning)).unwrap();
            prop_assert_eq!(drawn.lines().count(), 3);
        }
    }
}
