//! The private copy of a program's files that a build works on.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::lookup::SearchDir;
use super::reach::Withheld;
use crate::data::Data;
use crate::error::{Context, Result};
use crate::store::Key;

/// The files of a build, by their paths in the build's folder, and the part that each plays.
#[derive(Debug, Default)]
pub struct Staged {
    pub files: BTreeMap<PathBuf, Data>,
    pub main: PathBuf,
    /// Whether `main`, the entry point, is the problem's grader and not a file of the program.
    pub has_grader: bool,
    /// What the compiler is given; `main` is among them.
    pub compiled: Vec<PathBuf>,
    /// The folders of the header search path that are in use. An absolute one is not copied.
    pub search_dirs: Vec<SearchDir>,
    /// The names of all the files that the sources may import, as they spell them.
    pub named: BTreeSet<PathBuf>,
    /// Files that a source tries to import but is not allowed to read, each with the reason.
    pub withheld: Vec<Withheld>,
    /// The original paths of the files that are here only because a source imports them.
    pub imported: Vec<PathBuf>,
}

impl Staged {
    pub fn single(name: &str, contents: Data) -> Self {
        Self {
            files: [(name.into(), contents)].into(),
            main: name.into(),
            compiled: vec![name.into()],
            ..Self::default()
        }
    }

    /// The main file's name without its extension.
    pub fn stem(&self) -> Cow<'_, str> {
        self.main.file_stem().unwrap_or_default().to_string_lossy()
    }

    pub fn text(&self, file: &Path) -> String {
        let bytes = self.files.get(file).and_then(|data| data.to_vec().ok());
        String::from_utf8_lossy(&bytes.unwrap_or_default()).into_owned()
    }

    /// Makes the cache key `key` depend on the names and contents of all the files.
    pub fn add_to(&self, key: Key) -> Result<Key> {
        self.files.iter().try_fold(key, |key, (path, data)| {
            let digest = data.digest().on_path("read", path)?;
            let name = path.as_os_str().as_encoded_bytes();
            Ok(key.with(name).with(digest.as_bytes()))
        })
    }
}
