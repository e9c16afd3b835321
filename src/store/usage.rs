//! How large the cache is, and keeping it under its cap.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::time::{Duration, SystemTime};

use super::{DRAFTS, Shelf, Store};
use crate::error::{Context, Result};

/// A draft this old belongs to a process that was killed.
const ABANDONED: Duration = Duration::from_secs(3600);
/// Every process that uses the cache holds a shared lock on this file.
const LOCK: &str = "in-use";

#[derive(Debug, Clone, Copy, Default, serde::Serialize, schemars::JsonSchema)]
pub struct Usage {
    pub entries: usize,
    pub bytes: u64,
}

struct Entry {
    path: PathBuf,
    used: SystemTime,
}

impl Store {
    pub fn usage(&self, shelf: Shelf) -> Usage {
        let entries = self.entries(shelf.name());
        Usage {
            entries: entries.len(),
            bytes: entries.iter().map(|entry| size_of(&entry.path)).sum(),
        }
    }

    /// While the returned file is open, no process trims the cache.
    pub fn hold(&self) -> Option<fs::File> {
        let file = fs::File::create(self.root.join(LOCK)).ok()?;
        file.lock_shared().ok().map(|()| file)
    }

    /// Drops the entries used longest ago until `cap` bytes are left. Does nothing if this process
    /// added none, or while the cache is held: the last process to leave does it.
    pub fn trim(&self, cap: u64) {
        let lock = fs::File::create(self.root.join(LOCK));
        let alone = lock.as_ref().is_ok_and(|lock| lock.try_lock().is_ok());
        if !alone || !self.grown.load(Ordering::Relaxed) {
            return;
        }
        for draft in self.entries(DRAFTS) {
            if draft.used.elapsed().is_ok_and(|age| age > ABANDONED) {
                let _ = fs::remove_dir_all(draft.path);
            }
        }
        let shelves = Shelf::ALL.iter();
        let mut entries: Vec<Entry> = shelves
            .flat_map(|shelf| self.entries(shelf.name()))
            .collect();
        entries.sort_by_key(|entry| std::cmp::Reverse(entry.used));
        let mut total = 0;
        // The newest counterexample stays: a replay command that names it was just printed.
        let counterexamples = self.root.join(Shelf::Counterexamples.name());
        if let Some(newest) = entries
            .iter()
            .position(|entry| entry.path.starts_with(&counterexamples))
        {
            entries.remove(newest);
        }
        for entry in entries {
            total += size_of(&entry.path);
            if total > cap {
                let _ = self.discard(&entry.path);
            }
        }
    }

    /// Removes every entry, once no other process uses the cache.
    pub fn clear(&self) -> Result<()> {
        let lock = fs::File::create(self.root.join(LOCK));
        // Some network file systems have no locks; the clean-up is wanted all the same.
        let _ = lock.as_ref().map(fs::File::lock);
        for folder in Shelf::ALL.map(Shelf::name).into_iter().chain([DRAFTS]) {
            let folder = self.root.join(folder);
            self.discard(&folder)
                .or_else(|_| fs::remove_dir_all(&folder))
                .on_path("remove", &folder)?;
        }
        Ok(())
    }

    fn entries(&self, folder: &str) -> Vec<Entry> {
        let entries = fs::read_dir(self.root.join(folder))
            .into_iter()
            .flatten()
            .flatten();
        let entry = |entry: fs::DirEntry| {
            Some(Entry {
                used: entry.metadata().ok()?.modified().ok()?,
                path: entry.path(),
            })
        };
        entries.filter_map(entry).collect()
    }
}

fn size_of(path: &Path) -> u64 {
    match path.symlink_metadata() {
        Ok(about) if about.is_dir() => {
            let entries = fs::read_dir(path).into_iter().flatten().flatten();
            entries.map(|entry| size_of(&entry.path())).sum()
        }
        about => about.map_or(0, |about| about.len()),
    }
}
