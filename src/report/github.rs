//! Annotations and the step summary of GitHub Actions.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use super::escape::{for_terminal, one_line};
use super::{Document, Notice, Publish, Severity, markdown};
use judge_exec::error::{Context, Error, Result};

/// GitHub shows at most this many errors for one step, and as many warnings.
const MOST_ANNOTATIONS: usize = 10;
/// In bytes; GitHub cuts at 4,096 characters.
const LONGEST_MESSAGE: usize = 4000;
/// GitHub drops a step's whole summary past 1 MiB, and one step may run several commands.
const LONGEST_SUMMARY: usize = 300 << 10;

pub fn is_running() -> bool {
    std::env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true")
}

/// Prints an annotation for each error, failure and warning of a report.
pub fn annotate<T: Publish>(out: &mut dyn Write, document: &Document<T>) -> io::Result<()> {
    let mut errors = Vec::from_iter(document.errors.iter().map(of_error));
    errors.extend(document.body.notices());
    let warnings = Vec::from_iter(document.warnings.iter().map(of_error));
    for (severity, notices) in [(Severity::Error, errors), (Severity::Warning, warnings)] {
        for mut notice in notices.into_iter().take(MOST_ANNOTATIONS) {
            let source = notice.source.as_deref();
            notice.file = notice.file.map(|it| document.in_repository(&it, source));
            writeln!(out, "{}", command(severity, &notice))?;
        }
    }
    Ok(())
}

/// Adds the report, as Markdown, to the step's summary. It does nothing outside GitHub Actions.
pub fn append_summary<T: Publish>(document: &Document<T>) -> Result<()> {
    let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY").filter(|path| !path.is_empty()) else {
        return Ok(());
    };
    let append = || {
        let mut summary = Vec::new();
        markdown::write_within(&mut summary, document, LONGEST_SUMMARY)?;
        let mut file = File::options().create(true).append(true).open(&path)?;
        file.write_all(&summary)
    };
    append().on_path("append to", Path::new(&path))
}

fn of_error(error: &Error) -> Notice {
    let mut parts = vec![error.message.as_str()];
    parts.extend(error.detail.as_deref());
    parts.extend(error.help.as_deref());
    Notice {
        file: error.file.clone(),
        source: None,
        line: error.line,
        title: "judge".to_owned(),
        detail: parts.join("\n"),
    }
}

/// The workflow command that makes an annotation, as in `::error file=a.cpp,line=1::message`.
fn command(severity: Severity, notice: &Notice) -> String {
    let mut properties = Vec::new();
    if let Some(file) = &notice.file {
        properties.push(format!("file={}", escape_property(file)));
        properties.push(format!("line={}", notice.line.unwrap_or(1)));
    }
    properties.push(format!("title={}", escape_property(&notice.title)));
    let message = match notice.detail.trim_end() {
        "" => for_terminal(&notice.title),
        detail => for_terminal(detail),
    };
    let message = escape_message(&message[..message.floor_char_boundary(LONGEST_MESSAGE)]);
    format!("::{} {}::{message}", severity.word(), properties.join(","))
}

fn escape_message(text: &str) -> String {
    text.replace('%', "%25").replace('\n', "%0A")
}

fn escape_property(text: &str) -> String {
    escape_message(&one_line(text))
        .replace(':', "%3A")
        .replace(',', "%2C")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_annotation_is_one_line_whatever_it_holds() {
        let notice = Notice {
            file: Some("a,b.cpp".into()),
            source: None,
            line: None,
            title: "WA: 50%".into(),
            detail: "one\r\n::error::two".into(),
        };
        assert_eq!(
            command(Severity::Error, &notice),
            r"::error file=a%2Cb.cpp,line=1,title=WA%3A 50%25::one\r%0A\::error::two"
        );
    }
}
