//! What a problem says about itself. None of it bears on a verdict.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

/// What loaders read, and exports carry, beside the cases and programs.
#[derive(Debug, Clone, Default)]
pub struct Metadata {
    pub title: Option<String>,
    pub author: Option<String>,
    pub license: Option<String>,
    /// A file or a folder.
    pub statement: Option<PathBuf>,
    /// The names of the cases that contestants are shown. `None` goes by the names alone.
    pub samples: Option<BTreeSet<Arc<str>>>,
}

impl Metadata {
    pub fn is_sample(&self, case: &str) -> bool {
        let is_called = |word| case.to_lowercase().starts_with(word);
        match &self.samples {
            Some(samples) => samples.contains(case),
            None => is_called("sample") || is_called("example"),
        }
    }
}
