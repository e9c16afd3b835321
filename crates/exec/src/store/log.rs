//! A cache of many small records in one file. A file for each would cost more than running a case.
//!
//! A record is a line, `CHECKSUM KEY JSON`, added whole by a `write` to a file in append mode. So
//! processes can share a log, and a torn or damaged line is only a record that is missing.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Key;

/// Records that come this soon after a write wait for the next one. A kill loses only those.
const BATCH: Duration = Duration::from_millis(10);
/// A shorter log is never compacted. It is quick to read, however many records are superseded.
const MIN_LINES_TO_COMPACT: usize = 1000;

/// An append-only file of JSON values by key.
pub struct Log {
    path: PathBuf,
    /// The records as they were at the first look-up.
    records: OnceLock<HashMap<Box<str>, Box<str>>>,
    file: OnceLock<Option<File>>,
    pending: Mutex<Pending>,
}

/// Lines not yet written, and when the last ones were.
#[derive(Default)]
struct Pending {
    lines: String,
    written: Option<Instant>,
}

impl Log {
    pub(super) fn new(path: PathBuf) -> Self {
        Self {
            path,
            records: OnceLock::new(),
            file: OnceLock::new(),
            pending: Mutex::default(),
        }
    }

    pub fn get<T: DeserializeOwned>(&self, key: Key) -> Option<T> {
        let records = self.records.get_or_init(|| self.load());
        serde_json::from_str(records.get(key.to_string().as_str())?).ok()
    }

    /// Appends a record. A failure is ignored: it only means that the work is done again later.
    pub fn put(&self, key: Key, value: &impl Serialize) {
        let Ok(json) = serde_json::to_string(value) else {
            return;
        };
        let line = self.line(&format!("{key} {json}"));
        let mut pending = self.pending.lock();
        pending.lines += &line;
        let since_last_write = pending.written.map(|written| written.elapsed());
        if since_last_write.is_none_or(|time| time > BATCH) {
            self.write(&std::mem::take(&mut pending.lines));
            pending.written = Some(Instant::now());
        }
    }

    fn write(&self, lines: &str) {
        let mut options = File::options();
        let open = || options.create(true).append(true).open(&self.path).ok();
        if !lines.is_empty()
            && let Some(mut file) = self.file.get_or_init(open).as_ref()
        {
            let _ = file.write_all(lines.as_bytes());
        }
    }

    /// A record as a line of the file. The newline comes first, to end any half line that a killed
    /// writer left.
    fn line(&self, record: &str) -> String {
        format!("\n{} {record}", self.checksum(record))
    }

    /// Covers the log's name too, so that records are invalid in any other log.
    fn checksum(&self, record: &str) -> String {
        let name = self.path.file_name().unwrap_or_default();
        Key::new(record).with(name.as_encoded_bytes()).to_string()
    }

    fn load(&self) -> HashMap<Box<str>, Box<str>> {
        let mut records = HashMap::new();
        let mut lines = 0;
        if let Ok(file) = File::open(&self.path) {
            for line in BufReader::new(file).split(b'\n').map_while(Result::ok) {
                lines += 1;
                records.extend(self.parse(&line));
            }
        }
        if lines > 2 * records.len() + MIN_LINES_TO_COMPACT {
            self.compact(&records);
        }
        records
    }

    fn parse(&self, line: &[u8]) -> Option<(Box<str>, Box<str>)> {
        let (checksum, record) = str::from_utf8(line).ok()?.split_once(' ')?;
        let (key, json) = record.split_once(' ')?;
        (checksum == self.checksum(record)).then(|| (key.into(), json.into()))
    }

    /// Drops superseded records. One that another process adds meanwhile is lost, which is safe.
    fn compact(&self, records: &HashMap<Box<str>, Box<str>>) {
        let lines = records
            .iter()
            .map(|(key, json)| self.line(&format!("{key} {json}")));
        let _ = fs::write(&self.path, lines.collect::<String>());
    }
}

impl Drop for Log {
    fn drop(&mut self) {
        self.write(&self.pending.lock().lines);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn torn_and_altered_records_are_missing_and_the_rest_remain() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("log");
        let [a, b, c, d] = ["a", "b", "c", "d"].map(Key::new);
        let log = Log::new(path.clone());
        for (key, value) in [(a, "old"), (a, "AC"), (b, "WA"), (c, "torn")] {
            log.put(key, &value);
        }
        drop(log);
        let text = fs::read_to_string(&path).unwrap().replace("WA", "AC");
        fs::write(&path, &text[..text.len() - 2]).unwrap();
        Log::new(path.clone()).put(d, &"later");

        let log = Log::new(path);
        let found = [a, b, c, d].map(|key| log.get::<String>(key).unwrap_or_default());
        assert_eq!(found, ["AC", "", "", "later"]);
    }
}
