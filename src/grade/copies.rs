//! The folder that holds copies of students' sources while they are built.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use tempfile::TempDir;

use judge_exec::error::{Context, Result};

const PREFIX: &str = "judge-class-";

/// A temporary folder that only the user can open. It is removed when it is dropped. If the process
/// is killed, the next `judge grade` removes it.
pub struct Copies {
    folder: TempDir,
    /// An exclusive lock on the folder, which tells other processes that it is in use.
    _lock: File,
}

impl Copies {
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
