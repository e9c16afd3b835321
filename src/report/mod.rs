//! Writes a command's result for people and for programs, with a module for each format.
//!
//! A [`Document`] holds the result with its errors and warnings. A result that implements
//! [`Publish`] can be written as HTML, Markdown, JUnit XML, CSV and GitHub annotations.

pub mod audit;
pub mod blocks;
pub mod comparison;
pub mod csv;
pub mod escape;
pub mod github;
pub mod grade;
pub mod html;
pub mod json;
pub mod junit;
mod location;
pub mod markdown;
mod progress;
mod publish;
mod run;
pub mod stored;
mod stress;
pub mod style;
pub mod terminal;

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use judge_exec::error::Error;
pub use progress::Progress;
pub use publish::{Notice, Publish};
pub use terminal::Severity;

/// The version of the JSON reports. Fields may be added within one version.
pub const VERSION: u32 = 1;

/// All that one command has to say.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Document<T> {
    pub version: u32,
    /// What sort of report this is, such as `run` or `stress`.
    pub kind: String,
    /// Faults of the harness or of the problem. Any of them makes the exit status 2.
    pub errors: Vec<Error>,
    #[serde(default)]
    pub warnings: Vec<Error>,
    #[serde(flatten)]
    pub body: T,
    /// The folder of `-C`, from which the paths of a problem's files start.
    #[serde(skip)]
    pub root: PathBuf,
}

impl<T> Document<T> {
    pub fn new(kind: &str, body: T) -> Self {
        Self {
            version: VERSION,
            kind: kind.to_owned(),
            errors: Vec::new(),
            warnings: Vec::new(),
            body,
            root: PathBuf::new(),
        }
    }

    /// What a CI service calls the file that a report calls `name`, and that may lie at `source`.
    fn in_repository(&self, name: &str, source: Option<&Path>) -> String {
        let file = source.unwrap_or(name.as_ref());
        location::in_repository(file, &self.root).unwrap_or_else(|| name.to_owned())
    }

    /// The errors and then the warnings, as the terminal shows them but without colour.
    fn plain_errors(&self) -> impl Iterator<Item = (String, Severity)> {
        let errors = self.errors.iter().map(|error| (error, Severity::Error));
        let all = errors.chain(self.warnings.iter().map(|error| (error, Severity::Warning)));
        all.map(|(error, severity)| {
            let text = style::unstyled(|out| terminal::write_error(out, error, severity));
            (text, severity)
        })
    }
}
