//! Measures the cache on disk, and deletes old entries to keep it under its size limit.

use std::fs::{self, DirEntry, File};
use std::io;
use std::sync::atomic::Ordering;
use std::time::{Duration, SystemTime};

use super::{DRAFTS, Section, Store, children};
use crate::error::{Context, Result};

/// A *draft* is an entry that is still being written. One this old was left by a killed process.
const ABANDONED: Duration = Duration::from_secs(3600);

/// The size of one section of the cache.
#[derive(Debug, Clone, Copy, Default, serde::Serialize, schemars::JsonSchema)]
pub struct Usage {
    pub entries: usize,
    pub bytes: u64,
}

impl Store {
    pub fn usage(&self, section: Section) -> Usage {
        let sizes = Vec::from_iter(children(&self.folder(section)).map(|entry| size_of(&entry)));
        Usage {
            entries: sizes.len(),
            bytes: sizes.iter().sum(),
        }
    }

    /// Every process that uses the cache holds a shared lock on this file.
    fn lock_file(&self) -> io::Result<File> {
        File::create(self.root.join("in-use"))
    }

    /// While the returned file is open, no process trims the cache.
    pub fn hold(&self) -> Option<File> {
        let file = self.lock_file().ok()?;
        file.lock_shared().ok().map(|()| file)
    }

    /// Drops the least recently used entries until at most `cap` bytes are left. Does nothing if
    /// this process added none, or while any process has a [hold](Self::hold) on the cache.
    pub fn trim(&self, cap: u64) {
        let lock = self.lock_file();
        let alone = lock.as_ref().is_ok_and(|lock| lock.try_lock().is_ok());
        if !alone || !self.grown.load(Ordering::Relaxed) {
            return;
        }
        for draft in children(&self.root.join(DRAFTS)) {
            if last_used(&draft).elapsed().is_ok_and(|age| age > ABANDONED) {
                let _ = fs::remove_dir_all(draft.path());
            }
        }
        // The newest counterexample stays: a replay command that names it was just printed.
        let newest = children(&self.folder(Section::Counterexamples)).max_by_key(last_used);
        let kept = newest.map(|entry| entry.path());
        let folders = Section::ALL.map(|(section, _)| self.folder(section));
        let mut entries = Vec::from_iter(folders.iter().flat_map(|folder| children(folder)));
        entries.retain(|entry| Some(entry.path()) != kept);
        entries.sort_by_cached_key(|entry| std::cmp::Reverse(last_used(entry)));
        let mut total = 0;
        for entry in entries {
            total += size_of(&entry);
            if total > cap {
                let _ = self.discard(&entry.path());
            }
        }
    }

    /// Removes every entry, once no other process uses the cache.
    pub fn clear(&self) -> Result<()> {
        let lock = self.lock_file();
        // Some network file systems have no locks; the clean-up is wanted all the same.
        let _ = lock.as_ref().map(File::lock);
        let sections = Section::ALL.map(|(_, name)| name);
        for name in sections.into_iter().chain([DRAFTS]) {
            let folder = self.root.join(name);
            self.discard(&folder)
                .or_else(|_| fs::remove_dir_all(&folder))
                .on_path("remove", &folder)?;
        }
        Ok(())
    }
}

fn last_used(entry: &DirEntry) -> SystemTime {
    let modified = entry.metadata().and_then(|about| about.modified());
    modified.unwrap_or_else(|_| SystemTime::now())
}

fn size_of(entry: &DirEntry) -> u64 {
    match entry.metadata() {
        Ok(about) if about.is_dir() => children(&entry.path()).map(|child| size_of(&child)).sum(),
        about => about.map_or(0, |about| about.len()),
    }
}
