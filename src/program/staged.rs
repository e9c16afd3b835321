//! The private copy of a program's files that a build works on.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::data::Data;
use crate::error::{Context, Result};
use crate::store::Key;

/// Files by their paths in the build's folder.
#[derive(Debug, Default)]
pub struct Staged {
    pub files: BTreeMap<PathBuf, Data>,
    pub main: PathBuf,
    /// What the compiler is given; `main` is among them.
    pub compiled: Vec<PathBuf>,
    pub include_dirs: Vec<PathBuf>,
    /// Where the files lie that came in only because a source names them.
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

    pub fn text(&self, file: &Path) -> String {
        let bytes = self.files.get(file).and_then(|data| data.to_vec().ok());
        String::from_utf8_lossy(&bytes.unwrap_or_default()).into_owned()
    }

    pub fn add_to(&self, key: Key) -> Result<Key> {
        self.files.iter().try_fold(key, |key, (path, data)| {
            let digest = data.digest().on_path("read", path)?;
            Ok(key
                .with(path.as_os_str().as_encoded_bytes())
                .with(digest.as_bytes()))
        })
    }
}
