//! The folder that holds copies of students' sources while they are built.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use tempfile::TempDir;

use judge_exec::error::{Context, Result};

const PREFIX: &str = "judge-class-";

/// Only the user can open it. It is removed when it is dropped, or after a kill by the next one.
pub struct Copies {
    folder: TempDir,
    /// Tells other processes that the folder is in use.
    _lock: File,
}

impl Copies {
    pub fn new() -> Result<Self> {
        remove_abandoned();
        let make = || {
            let mut builder = tempfile::Builder::new();
            let folder = builder
                .prefix(PREFIX)
                .permissions(Permissions::from_mode(0o700))
                .tempdir()?;
            let lock = File::open(folder.path())?;
            // Not every file system has locks. Where there are none, nothing is taken for abandoned.
            let _ = lock.lock();
            Ok::<_, std::io::Error>(Self {
                folder,
                _lock: lock,
            })
        };
        make().context("cannot make a temporary folder")
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

fn remove_abandoned() {
    for entry in fs::read_dir(std::env::temp_dir())
        .into_iter()
        .flatten()
        .flatten()
    {
        let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
        if !is_folder
            || !entry
                .file_name()
                .as_encoded_bytes()
                .starts_with(PREFIX.as_bytes())
        {
            continue;
        }
        // An empty one may be so new that it is not locked yet.
        let has_files = fs::read_dir(entry.path()).is_ok_and(|mut files| files.next().is_some());
        if has_files && File::open(entry.path()).is_ok_and(|folder| folder.try_lock().is_ok()) {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}
