//! What a problem says about itself. None of it bears on a verdict.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

/// The details that are read from a package and written to exports, beside cases and programs.
#[derive(Debug, Clone, Default)]
pub struct Metadata {
    pub title: Option<String>,
    pub author: Option<String>,
    pub license: Option<String>,
    /// A file or a folder.
    pub statement: Option<PathBuf>,
    /// The names of the cases that contestants are shown. With `None`, a case's name decides.
    pub samples: Option<BTreeSet<Arc<str>>>,
}

impl Metadata {
    pub fn is_sample(&self, case: &str) -> bool {
        match &self.samples {
            Some(samples) => samples.contains(case),
            None => is_named_as_sample(case),
        }
    }
}

/// Whether the name alone marks a case as a sample. `sample`, `Example-2b` and `samples/big` do,
/// but `sampled-large` and `examples_hidden/1` do not.
fn is_named_as_sample(case: &str) -> bool {
    let first = case.split('/').next().unwrap_or(case).to_lowercase();
    let words = first.split(|letter: char| !letter.is_alphabetic());
    let mut words = words.filter(|word| word.chars().count() > 1);
    let is_sample = |word: &str| ["sample", "samples", "example", "examples"].contains(&word);
    first.starts_with(['s', 'e']) && words.next().is_some_and(is_sample) && words.next().is_none()
}
