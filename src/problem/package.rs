//! The files of a package, read so that no path or link leads outside it.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::tree::{self, TreeEntry};
use super::{Problem, yaml};
use crate::data::Data;
use crate::error::{Context, Error, Result, shown};
use crate::program::ExtraFile;

/// The largest grader or included file.
const EXTRA_LIMIT: u64 = 64 << 20;

/// A folder, or an unpacked zip.
pub struct Package {
    pub name: String,
    /// Has no links in it.
    pub root: PathBuf,
    pub zipped: bool,
}

impl Package {
    pub fn problem(&self) -> Problem {
        Problem::new(&self.name, &self.root)
    }

    /// The file or folder at `path`, if there is one, once all that it leads to is known to lie
    /// inside.
    pub fn find(&self, path: impl AsRef<Path>) -> Result<Option<PathBuf>> {
        let path = tree::tidy(&self.root.join(path));
        if !path.exists() {
            return Ok(None);
        }
        confine(&self.root, &path)?;
        Ok(Some(path))
    }

    /// The first of `paths` that is there.
    pub fn find_any(&self, paths: &[&str]) -> Result<Option<PathBuf>> {
        let mut found = paths.iter().filter_map(|path| self.find(path).transpose());
        found.next().transpose()
    }

    /// `role` is what the file is to the problem, such as "checker".
    pub fn need(&self, role: &str, path: impl AsRef<Path>) -> Result<PathBuf> {
        let path = path.as_ref();
        self.find(path)?.ok_or_else(|| {
            let message = format!("the {role} {} is missing", shown(&self.root.join(path)));
            Error::new(message).help("put the file back, or fetch the package again")
        })
    }

    /// What the folder at `path` holds; nothing if there is no such folder.
    pub fn children(&self, path: impl AsRef<Path>) -> Result<Vec<TreeEntry>> {
        match self.find(path)? {
            Some(folder) if folder.is_dir() => tree::children(&folder),
            _ => Ok(Vec::new()),
        }
    }

    pub fn yaml(&self, path: impl AsRef<Path>) -> Result<Option<yaml::Node>> {
        self.find(path)?.map_or(Ok(None), |path| yaml::read(&path))
    }
}

/// Refuses `path` if it, or any link that can be reached from it, leads outside `root`.
pub fn confine(root: &Path, path: &Path) -> Result<()> {
    let mut pending = vec![path.to_owned()];
    let mut seen = HashSet::new();
    while let Some(path) = pending.pop() {
        // A broken link exposes no file.
        let Ok(real) = path.canonicalize() else {
            continue;
        };
        if !real.starts_with(root) {
            let message = format!("{} leads outside the package", shown(&path));
            return Err(Error::new(message).help("put a copy of the file in the package"));
        }
        if real.is_dir() && seen.insert(real.clone()) {
            for entry in fs::read_dir(&real).on_path("list", &real)? {
                let entry = entry.on_path("list", &real)?;
                if !entry.file_type().is_ok_and(|kind| kind.is_file()) {
                    pending.push(entry.path());
                }
            }
        }
    }
    Ok(())
}

/// The file at `path`, to be laid beside a solution under `name`.
pub fn extra(name: &str, path: &Path) -> Result<ExtraFile> {
    let data = Data::read_raw(path)?;
    if data.len() > EXTRA_LIMIT {
        let message = format!("the file is larger than {} MiB", EXTRA_LIMIT >> 20);
        return Err(Error::new(message).in_file(path));
    }
    Ok(ExtraFile {
        path: name.into(),
        contents: data.to_vec().on_path("read", path)?,
        compiled: true,
    })
}

/// A feature that could change a verdict, and that judge lacks.
pub fn unsupported(feature: &str) -> Error {
    Error::new(format!(
        "{feature} is not supported, and verdicts would be wrong without it"
    ))
}
