//! Stamps: hashes (`Key`s) of files' paths, sizes and times. Comparing two stamps tells whether
//! files outside the cache have changed, without reading them.

use std::fs::{DirEntry, Metadata};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::{Key, children};

/// Looking at more files than this would take longer than most runs that it could save.
const MAX_FILES: usize = 200_000;
/// Folders that change often, and that no program's behaviour depends on.
const IGNORED: [&str; 2] = ["__pycache__", ".git"];

impl Key {
    /// Adds the state of a file, or of the files directly in a folder, or that neither is there.
    pub fn with_stamp(self, path: &Path) -> Self {
        let about = path.metadata().ok();
        let key = self.with_metadata(path, about.as_ref());
        match about {
            Some(about) if about.is_dir() => {
                (listing(path).iter()).fold(key, |key, entry| key.with_file(&entry.path()))
            }
            _ => key,
        }
    }

    /// Adds the state of all that lies in `root` but not in `skipped`. With too many files the key
    /// is made unique instead, so that the tree counts as changed every time.
    pub fn with_tree_stamp(self, root: &Path, skipped: &[PathBuf]) -> Self {
        let (mut key, mut files) = (self.with_file(root), 0);
        let mut folders = vec![root.to_owned()];
        while let Some(folder) = folders.pop() {
            if files > MAX_FILES {
                return key.with_settings((std::process::id(), SystemTime::now()));
            }
            if skipped.contains(&folder) {
                continue;
            }
            for entry in listing(&folder) {
                files += 1;
                key = key.with_file(&entry.path());
                if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                    folders.push(entry.path());
                }
            }
        }
        key
    }

    fn with_file(self, path: &Path) -> Self {
        self.with_metadata(path, path.metadata().ok().as_ref())
    }

    /// Adds `path`, with a file's size and times. A folder's own are left out: its files tell more.
    fn with_metadata(self, path: &Path, about: Option<&Metadata>) -> Self {
        let about = about.filter(|about| about.is_file());
        // The change time shows an edit that restored the modification time. It is left out for
        // the system's files, where it differs between two runs of one CI image.
        let is_system = path.starts_with("/usr");
        let state = about.map(|it| {
            let changed = (!is_system).then(|| (it.ctime(), it.ctime_nsec()));
            (it.size(), it.mtime(), it.mtime_nsec(), changed)
        });
        self.with_settings((path.as_os_str().as_bytes(), state))
    }
}

fn listing(folder: &Path) -> Vec<DirEntry> {
    let is_ignored = |entry: &DirEntry| IGNORED.iter().any(|name| entry.file_name() == *name);
    let mut entries = Vec::from_iter(children(folder).filter(|entry| !is_ignored(entry)));
    entries.sort_by_cached_key(DirEntry::file_name);
    entries
}
