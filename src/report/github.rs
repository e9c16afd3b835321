//! Annotations and the step summary of GitHub Actions.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::escape::{for_terminal, one_line};
use super::{Document, Notice, Publish, Severity, markdown};
use judge_exec::error::{Context, Error, Result};

/// GitHub shows at most this many errors for one step, and as many warnings.
const MOST_ANNOTATIONS: usize = 10;
/// In bytes; GitHub cuts at 4,096 characters.
const LONGEST_MESSAGE: usize = 4000;

pub fn is_running() -> bool {
    std::env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true")
}

/// Prints an annotation for each error, failure and warning of a report. The files that they name
/// are sought from the current folder, and then from `root`.
pub fn annotate<T: Publish>(
    out: &mut dyn Write,
    document: &Document<T>,
    root: &Path,
) -> io::Result<()> {
    let mut errors = Vec::from_iter(document.errors.iter().map(of_error));
    errors.extend(document.body.notices());
    let warnings = Vec::from_iter(document.warnings.iter().map(of_error));
    for (severity, notices) in [(Severity::Error, errors), (Severity::Warning, warnings)] {
        for notice in notices.iter().take(MOST_ANNOTATIONS) {
            writeln!(out, "{}", command(severity, notice, root))?;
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
        markdown::write(&mut summary, document)?;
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
        line: error.line,
        title: "judge".to_owned(),
        detail: parts.join("\n"),
    }
}

/// The workflow command that makes an annotation, as in `::error file=a.cpp,line=1::message`.
fn command(severity: Severity, notice: &Notice, root: &Path) -> String {
    let mut properties = Vec::new();
    if let Some(file) = &notice.file {
        let file = in_repository(Path::new(file), root);
        properties.push(format!("file={}", escape_property(&file.to_string_lossy())));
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

/// GitHub wants a path from the top of the checkout, wherever the step runs.
fn in_repository(file: &Path, root: &Path) -> PathBuf {
    let top = std::env::var_os("GITHUB_WORKSPACE").unwrap_or_else(|| ".".into());
    let relative = || {
        let in_root = |_| root.join(file).canonicalize();
        let found = file.canonicalize().or_else(in_root).ok()?;
        let top = Path::new(&top).canonicalize().ok()?;
        Some(found.strip_prefix(top).ok()?.to_owned())
    };
    relative().unwrap_or_else(|| file.to_owned())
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
            line: None,
            title: "WA: 50%".into(),
            detail: "one\r\n::error::two".into(),
        };
        assert_eq!(
            command(Severity::Error, &notice, Path::new(".")),
            r"::error file=a%2Cb.cpp,line=1,title=WA%3A 50%25::one\r%0A\::error::two"
        );
    }
}
