//! Caches the results of a *scoring program*, a checker that prints the value of an output. Each
//! case's answer is then scored once, however many outputs are compared with it.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use parking_lot::Mutex;

use super::described::Scored;
use judge_exec::error::Result;
use judge_exec::store::Key;

/// A search may score any number of outputs, so the cache is emptied at about this many bytes.
const CAPACITY: usize = 64 << 20;
/// What an entry takes besides its text.
const ENTRY_BYTES: usize = 128;

/// What the program printed for each output that it accepted. A failure is not kept, since its
/// cause may be that the run was cancelled, or was forked from a preloaded copy of the program.
#[derive(Debug, Default)]
pub struct ScoreCache {
    entries: Mutex<HashMap<Key, Arc<Mutex<Option<String>>>>>,
    bytes: AtomicUsize,
}

impl ScoreCache {
    /// The cached result for `key`, or else that of `run`. Other threads that ask for the same key
    /// meanwhile wait for it.
    pub fn get_or_run(&self, key: Key, run: impl FnOnce() -> Result<Scored>) -> Result<Scored> {
        let entry = Arc::clone(self.entries.lock().entry(key).or_default());
        let mut entry = entry.lock();
        if let Some(printed) = &*entry {
            // The outer `Ok` says that nothing went wrong, and the inner that the program accepted.
            return Ok(Ok(printed.clone()));
        }
        let scored = run()?;
        *entry = scored.as_ref().ok().cloned();
        let size = ENTRY_BYTES + entry.as_ref().map_or(0, String::len);
        if self.bytes.fetch_add(size, Ordering::Relaxed) > CAPACITY {
            self.entries.lock().clear();
            self.bytes.store(0, Ordering::Relaxed);
        }
        Ok(scored)
    }
}
