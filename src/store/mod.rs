//! The content-addressed cache. Anything in it may be damaged or deleted at any time.
//!
//! An entry is a folder that is renamed into place whole, or a [`Log`] of checksummed records.

mod key;
mod log;
mod usage;

use std::fs::{self, File};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::SystemTime;

pub use key::Key;
pub use log::Log;
pub use usage::Usage;

use crate::data::Data;
use crate::error::{Context, Error, Result};

/// Holds the digest of all else in an entry.
const SEAL: &str = ".seal";
const DRAFTS: &str = "drafts";

/// The kinds of entry. Nothing outside their folders is ever deleted.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shelf {
    Builds,
    Cases,
    Results,
    Packages,
    Cargo,
    Counterexamples,
}

impl Shelf {
    pub const ALL: [Self; 6] = [
        Self::Builds,
        Self::Cases,
        Self::Results,
        Self::Packages,
        Self::Cargo,
        Self::Counterexamples,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Builds => "builds",
            Self::Cases => "cases",
            Self::Results => "results",
            Self::Packages => "packages",
            Self::Cargo => "cargo",
            Self::Counterexamples => "counterexamples",
        }
    }
}

#[derive(Debug)]
pub struct Store {
    root: PathBuf,
    grown: AtomicBool,
}

impl Store {
    /// Opens `JUDGE_CACHE_DIR`, else the user's cache folder.
    pub fn open() -> Result<Self> {
        let folder = |name| std::env::var_os(name).filter(|path| !path.is_empty());
        let root = folder("JUDGE_CACHE_DIR")
            .map(PathBuf::from)
            .or_else(|| Some(Path::new(&folder("XDG_CACHE_HOME")?).join("judge")))
            .or_else(|| Some(std::env::home_dir()?.join(".cache/judge")));
        let remedy = "set JUDGE_CACHE_DIR to a folder that you can write";
        let root = root.ok_or(Error::new("there is no home folder for the cache").help(remedy))?;
        Self::at(&root).map_err(|error| error.help(remedy))
    }

    pub fn at(root: &Path) -> Result<Self> {
        // Private, since it holds answers. The subfolder names the layout, and keeps clean-ups away
        // from whatever else the given folder holds.
        let root = root.join("judge-cache-1");
        let made = fs::DirBuilder::new()
            .recursive(true)
            .mode(0o700)
            .create(&root);
        let root = made
            .and_then(|()| root.canonicalize())
            .on_path("make the cache", &root)?;
        Ok(Self {
            root,
            grown: AtomicBool::new(false),
        })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Where an entry lies or would lie. Marks it as used.
    pub fn path(&self, shelf: Shelf, key: Key) -> PathBuf {
        let path = self.root.join(shelf.name()).join(key.to_string());
        if File::open(&path)
            .and_then(|entry| entry.set_modified(SystemTime::now()))
            .is_err()
        {
            self.grown.store(true, Ordering::Relaxed);
        }
        path
    }

    /// The entry's folder, if it is there and whole.
    pub fn find(&self, shelf: Shelf, key: Key) -> Option<PathBuf> {
        Some(self.path(shelf, key)).filter(|entry| is_whole(entry))
    }

    /// The digest of the files of an entry that was found or inserted.
    pub fn digest(entry: &Path) -> String {
        fs::read_to_string(entry.join(SEAL)).unwrap_or_default()
    }

    /// Makes an entry of what `fill` writes to the folder it is given.
    pub fn insert(
        &self,
        shelf: Shelf,
        key: Key,
        fill: impl FnOnce(&Path) -> Result<()>,
    ) -> Result<PathBuf> {
        let draft = self.draft().on_path("write to the cache", &self.root)?;
        fill(draft.path())?;
        let entry = self.path(shelf, key);
        let publish = || {
            fs::write(draft.path().join(SEAL), digest_of(draft.path())?)?;
            make_folder(&self.root.join(shelf.name()))?;
            // Another process may have made the same entry, and be using it: then ours is dropped.
            for _ in 0..3 {
                if fs::rename(draft.path(), &entry).is_ok() || is_whole(&entry) {
                    return Ok(());
                }
                self.discard(&entry)?;
            }
            fs::rename(draft.path(), &entry)
        };
        publish().on_path("write to the cache", &entry)?;
        Ok(entry)
    }

    pub fn find_or_insert(
        &self,
        shelf: Shelf,
        key: Key,
        fill: impl FnOnce(&Path) -> Result<()>,
    ) -> Result<PathBuf> {
        self.find(shelf, key)
            .map_or_else(|| self.insert(shelf, key, fill), Ok)
    }

    /// An entry of one file, named `name`. Returns the file's path.
    pub fn keep_file(&self, shelf: Shelf, key: Key, name: &str, data: &Data) -> Result<PathBuf> {
        let entry = self.find_or_insert(shelf, key, |folder| data.save(&folder.join(name)))?;
        Ok(entry.join(name))
    }

    pub fn log(&self, shelf: Shelf, key: Key) -> Log {
        // A failure shows when the log is written, which is never needed for a right result.
        let _ = make_folder(&self.root.join(shelf.name()));
        Log::new(self.path(shelf, key))
    }

    fn draft(&self) -> io::Result<tempfile::TempDir> {
        let drafts = self.root.join(DRAFTS);
        make_folder(&drafts)?;
        tempfile::tempdir_in(drafts)
    }

    /// Takes an entry away in one step, so that nobody finds half of it.
    fn discard(&self, entry: &Path) -> io::Result<()> {
        match fs::rename(entry, self.draft()?.path().join("discarded")) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
            _ => Ok(()),
        }
    }
}

fn make_folder(path: &Path) -> io::Result<()> {
    if path.is_file() {
        fs::remove_file(path)?;
    }
    fs::create_dir_all(path)
}

fn is_whole(entry: &Path) -> bool {
    let seal = fs::read(entry.join(SEAL));
    seal.is_ok_and(|seal| digest_of(entry).is_ok_and(|digest| seal == digest.as_bytes()))
}

fn digest_of(entry: &Path) -> io::Result<String> {
    fn add(folder: &Path, key: &mut Key) -> io::Result<()> {
        let mut entries = fs::read_dir(folder)?.collect::<io::Result<Vec<_>>>()?;
        entries.sort_by_key(fs::DirEntry::file_name);
        for entry in entries.iter().filter(|entry| entry.file_name() != SEAL) {
            let (path, about) = (entry.path(), entry.metadata()?);
            let executable = about.permissions().mode() & 0o100 != 0;
            *key = key
                .with(entry.file_name().as_bytes())
                .with([u8::from(executable)]);
            if about.is_dir() {
                add(&path, key)?;
            } else if about.is_file() {
                let digest = blake3::Hasher::new()
                    .update_reader(File::open(path)?)?
                    .finalize();
                *key = key.with(digest.as_bytes());
            }
        }
        Ok(())
    }
    let mut key = Key::new("seal");
    add(entry, &mut key)?;
    Ok(key.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_damaged_entry_is_not_found_and_is_replaced() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::at(folder.path()).unwrap();
        let key = Key::new("test");
        let keep = || {
            store
                .keep_file(Shelf::Cases, key, "a", &"right".into())
                .unwrap()
        };
        fs::write(keep(), "wrong").unwrap();
        assert_eq!(store.find(Shelf::Cases, key), None);
        assert_eq!(fs::read(keep()).unwrap(), b"right");
    }
}
