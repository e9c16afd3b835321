//! A settings file, kept so that errors can point into it.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::de::DeserializeOwned;

use judge_exec::data::read_document;
use judge_exec::error::{Error, Result, nearest};

/// The path and the text of a settings file.
#[derive(Clone)]
pub struct SettingsFile {
    pub path: PathBuf,
    pub text: Arc<str>,
}

/// A place in a settings file.
#[derive(Debug, Clone)]
pub struct Location {
    file: SettingsFile,
    span: Range<usize>,
}

impl Location {
    /// Makes `error` point here, unless it points into another file already.
    pub fn locate(&self, error: Error) -> Error {
        if error.file.is_some() {
            return error;
        }
        let SettingsFile { path, text } = &self.file;
        error.in_file(path).at_span(text, self.span.clone())
    }
}

impl SettingsFile {
    pub fn new(path: impl Into<PathBuf>, text: &str) -> Self {
        Self {
            path: path.into(),
            text: text.into(),
        }
    }

    pub fn read(path: &Path) -> Result<Self> {
        Ok(Self::new(path, &read_document(path)?))
    }

    pub fn location(&self, span: Range<usize>) -> Location {
        let file = self.clone();
        Location { file, span }
    }

    pub fn error(&self, span: Range<usize>, message: impl Into<String>) -> Error {
        self.location(span).locate(Error::new(message))
    }

    pub fn parse_toml<T: DeserializeOwned>(&self) -> Result<T> {
        toml::from_str(&self.text).map_err(|error| {
            let location = self.location(error.span().unwrap_or_default());
            location.locate(reworded(error.message()))
        })
    }
}

impl std::fmt::Debug for SettingsFile {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.path.fmt(f)
    }
}

/// Turns serde's "unknown field" and "unknown variant" into errors that suggest the right word.
/// Serde gives the expected names only within its message, so they are read from there.
fn reworded(message: &str) -> Error {
    let noun = match message {
        _ if message.starts_with("unknown field") => "key",
        _ if message.starts_with("unknown variant") => "value",
        _ => return Error::new(message.replace("missing field", "missing key")),
    };
    // The words in backticks are the unknown one, and then those that were expected.
    let mut quoted = message.split('`').skip(1).step_by(2);
    let word = quoted.next().unwrap_or_default();
    unknown(noun, word, &Vec::from_iter(quoted))
}

/// Says that `word` is none of the `known` ones, and which was probably meant.
pub fn unknown(noun: &str, word: &str, known: &[&str]) -> Error {
    let error = Error::new(format!("unknown {noun} `{word}`"));
    match nearest(word, known.iter().copied()) {
        Some(meant) => error.help(format!("did you mean `{meant}`?")),
        None if known.is_empty() => error,
        None => error.help(format!("use one of: {}", known.join(", "))),
    }
}
