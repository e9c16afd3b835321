//! Errors of `judge` itself or of the problem: everything that ends in exit status 2.
//!
//! A submission's failure is never an error; it is a verdict.

use std::fmt::{self, Display};
use std::ops::Range;
use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A result whose error ends the command.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The Jaro-Winkler similarity from which a word is suggested. Below it, suggestions are noise.
const MIN_SIMILARITY: f64 = 0.75;

/// An error or a warning. Boxed, so that a `Result` stays small on the hot path.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Error(Box<Diagnosis>);

/// What went wrong, where, and what to do about it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Diagnosis {
    pub message: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// Counted from 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    /// Counted from 1, in characters.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub column: Option<usize>,
    /// The remedy.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub help: Option<String>,
    /// The words of another program, such as a compiler or a generator that crashed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
    #[serde(skip)]
    pub quote: Option<Quote>,
}

/// The line that an error points at, and the bytes of it to underline.
#[derive(Debug, Clone, PartialEq)]
pub struct Quote {
    pub text: String,
    pub span: Range<usize>,
}

impl Error {
    pub fn new(message: impl Into<String>) -> Self {
        Self(Box::new(Diagnosis {
            message: message.into(),
            ..Diagnosis::default()
        }))
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.0.help = Some(help.into());
        self
    }

    pub fn detail(mut self, detail: impl AsRef<str>) -> Self {
        let detail = detail.as_ref().trim_end();
        self.0.detail = (!detail.is_empty()).then(|| detail.to_owned());
        self
    }

    /// Says what was being done, ahead of the cause.
    pub fn during(mut self, activity: impl Display) -> Self {
        self.0.message = format!("{activity}: {}", self.0.message);
        self
    }

    pub fn in_file(mut self, path: &Path) -> Self {
        self.0.file = Some(shown(path));
        self
    }

    pub fn at_line(mut self, line: usize) -> Self {
        self.0.line = Some(line);
        self
    }

    /// Points at the bytes `span` of `text`, the contents of the error's file.
    pub fn at_span(mut self, text: &str, span: Range<usize>) -> Self {
        let start = text.floor_char_boundary(span.start);
        let line_start = text[..start].rfind('\n').map_or(0, |at| at + 1);
        let line_end = text[start..].find('\n').map_or(text.len(), |at| start + at);
        let end = text.floor_char_boundary(span.end).clamp(start, line_end);
        self.0.column = Some(text[line_start..start].chars().count() + 1);
        self.0.quote = Some(Quote {
            text: text[line_start..line_end].to_owned(),
            span: start - line_start..end - line_start,
        });
        self.at_line(text[..start].matches('\n').count() + 1)
    }
}

impl std::ops::Deref for Error {
    type Target = Diagnosis;

    fn deref(&self) -> &Diagnosis {
        &self.0
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(file) = &self.file {
            write!(f, "{file}:")?;
            for position in [self.line, self.column].into_iter().flatten() {
                write!(f, "{position}:")?;
            }
            write!(f, " ")?;
        }
        write!(f, "{}", self.message)
    }
}

impl std::error::Error for Error {}

/// Turns any other error type into an [`Error`] that says what was being done.
pub trait Context<T> {
    fn context(self, activity: &str) -> Result<T>;

    /// Gives "cannot VERB PATH: CAUSE".
    fn on_path(self, verb: &str, path: &Path) -> Result<T>;
}

impl<T, E: Display> Context<T> for Result<T, E> {
    fn context(self, activity: &str) -> Result<T> {
        self.map_err(|cause| Error::new(format!("{activity}: {cause}")))
    }

    fn on_path(self, verb: &str, path: &Path) -> Result<T> {
        self.map_err(|cause| Error::new(format!("cannot {verb} {}: {cause}", shown(path))))
    }
}

/// A path as the user would type it: relative to the shell's folder where it lies inside.
pub fn shown(path: &Path) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    let relative = path.strip_prefix(&here).unwrap_or(path);
    match relative.strip_prefix(".").unwrap_or(relative) {
        empty if empty.as_os_str().is_empty() => ".".to_owned(),
        relative => relative.to_string_lossy().into_owned(),
    }
}

/// The known word that `word` is most likely a misspelling of.
pub fn nearest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    known
        .into_iter()
        .map(|candidate| (strsim::jaro_winkler(word, candidate), candidate))
        .filter(|(similarity, _)| *similarity > MIN_SIMILARITY)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, candidate)| candidate)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_span_becomes_a_line_and_a_column_in_characters() {
        let error = Error::new("no")
            .in_file(Path::new("a.toml"))
            .at_span("x\né = 1\n", 7..8);
        assert_eq!(error.to_string(), "a.toml:2:5: no");
    }

    #[test]
    fn a_span_outside_the_text_is_clamped() {
        assert_eq!(Error::new("no").at_span("é", 1..9).line, Some(1));
    }
}
