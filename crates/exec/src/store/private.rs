//! A temporary folder for files that other users must not see, such as answers and students' sources.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use tempfile::TempDir;

use crate::error::{Context, Result};

const PREFIX: &str = "judge-private-";

/// A temporary folder that only the user can open. It is removed when it is dropped. If the process
/// is killed, the next process that makes such a folder removes it.
pub struct PrivateFolder {
    folder: TempDir,
    /// An exclusive lock on the folder, which tells other processes that it is in use.
    _lock: File,
}

impl PrivateFolder {
    pub fn new() -> Result<Self> {
        remove_abandoned();
        let failure = "cannot make a temporary folder";
        let folder = tempfile::Builder::new()
            .prefix(PREFIX)
            .permissions(Permissions::from_mode(0o700))
            .tempdir()
            .context(failure)?;
        let lock = File::open(folder.path()).context(failure)?;
        // On a file system without locks this fails, but then no folder counts as abandoned either.
        let _ = lock.lock();
        Ok(Self {
            folder,
            _lock: lock,
        })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

/// Removes the folders of killed runs, which are those that nobody has locked.
fn remove_abandoned() {
    let entries = fs::read_dir(std::env::temp_dir()).into_iter().flatten();
    for entry in entries.flatten() {
        let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
        if !is_folder || !entry.file_name().to_string_lossy().starts_with(PREFIX) {
            continue;
        }
        // An empty one may be so new that it is not locked yet.
        let has_files = fs::read_dir(entry.path()).is_ok_and(|mut files| files.next().is_some());
        if has_files && File::open(entry.path()).is_ok_and(|folder| folder.try_lock().is_ok()) {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}
