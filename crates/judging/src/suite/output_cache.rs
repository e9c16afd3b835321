//! Caches what one of the problem's own programs printed, so that it need not run again. A small
//! output is a record in the program's *log*, a file in the cache. A large one gets its own file.

use serde::{Deserialize, Serialize};

use crate::trial::Engine;
use judge_exec::data::Data;
use judge_exec::error::{Context, Result};
use judge_exec::store::{Key, Log, Section};

/// Text up to this size lives in the log itself.
const INLINE: u64 = 4 << 10;
const FILE: &str = "data";

/// The stored outputs of one program.
pub struct OutputCache<'a> {
    engine: &'a Engine,
    log: Log,
}

#[derive(Serialize, Deserialize)]
enum CachedOutput {
    Text(String),
    /// The digest of a file that is an entry of its own.
    File(String),
}

impl<'a> OutputCache<'a> {
    /// `key` covers the program, and all settings that its output depends on.
    pub fn open(engine: &'a Engine, key: Key) -> Self {
        let key = key.with_settings(engine.executor.isolation());
        let log = engine.store.log(Section::Cases, key);
        Self { engine, log }
    }

    /// The stored output of the run that `key` identifies, or else that of `make`, which is stored.
    pub fn get_or_make(&self, key: Key, make: impl FnOnce() -> Result<Data>) -> Result<Data> {
        match self.get(key) {
            Some(data) => Ok(data),
            None => self.put(key, make()?),
        }
    }

    fn get(&self, key: Key) -> Option<Data> {
        if self.engine.settings.fresh {
            return None;
        }
        match self.log.get(key)? {
            CachedOutput::Text(text) => Some(text.into_bytes().into()),
            CachedOutput::File(digest) => {
                let entry = self.engine.store.find(Section::Cases, Key::new(&digest))?;
                Data::read_raw(&entry.join(FILE)).ok()
            }
        }
    }

    /// Stores `data` and returns it. Large data comes back as its file, which frees its memory.
    fn put(&self, key: Key, data: Data) -> Result<Data> {
        let small = (data.len() <= INLINE).then(|| data.to_vec().ok()).flatten();
        if let Some(text) = small.and_then(|bytes| String::from_utf8(bytes).ok()) {
            self.log.put(key, &CachedOutput::Text(text));
            return Ok(data);
        }
        let digest = data.digest().context("cannot read a case")?.to_string();
        let path = self
            .engine
            .store
            .keep_file(Section::Cases, Key::new(&digest), FILE, &data)?;
        self.log.put(key, &CachedOutput::File(digest));
        Data::read_raw(&path)
    }
}
