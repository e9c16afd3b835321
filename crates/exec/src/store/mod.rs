//! The cache on disk. Each entry is found by a [`Key`], a digest of all that it depends on.
//! Anything in the cache may be damaged or deleted at any time.
//!
//! An entry is a folder that is renamed into place whole, or a [`Log`] of checksummed records.

mod key;
mod log;
mod private;
mod stamp;
mod usage;

use std::fs::{self, File};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::SystemTime;

use parking_lot::Mutex;
use rustix::fs::Access;

pub use key::Key;
pub use log::Log;
pub use private::PrivateFolder;
pub use usage::Usage;

use crate::data::Data;
use crate::error::{Context, Error, Result};

/// The file in each entry that holds the digest of its other files, by which damage is found.
const DIGEST: &str = ".digest";
/// How often to replace a damaged entry that other processes are replacing too.
const PUBLISH_ATTEMPTS: usize = 3;
/// The folder of the entries that are still being written.
const DRAFTS: &str = "drafts";

/// The folder of the temporary cache, once it has been needed. One command opens the cache several
/// times, and goes on using paths in it after it has dropped the [`Store`].
static TEMPORARY: Mutex<Option<PrivateFolder>> = Mutex::new(None);

/// A folder of the cache, for one kind of entry. Nothing outside these is ever deleted.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Section {
    Builds,
    Cases,
    Results,
    Packages,
    Cargo,
    Counterexamples,
}

impl Section {
    /// Each section with the name of its folder, in the enum's order, by which `folder` indexes it.
    pub const ALL: [(Self, &str); 6] = [
        (Self::Builds, "builds"),
        (Self::Cases, "cases"),
        (Self::Results, "results"),
        (Self::Packages, "packages"),
        (Self::Cargo, "cargo"),
        (Self::Counterexamples, "counterexamples"),
    ];
}

/// The cache's folder.
#[derive(Debug)]
pub struct Store {
    root: PathBuf,
    /// Whether this process has added an entry.
    grown: AtomicBool,
    /// The digest of the `judge` binary, once it has been needed.
    own_digest: OnceLock<Vec<u8>>,
    warning: Option<Error>,
}

impl Store {
    /// Opens `JUDGE_CACHE_DIR`, else the user's cache folder. If the latter cannot be written, it
    /// opens a temporary cache, and has a [warning](Self::warning).
    pub fn open() -> Result<Self> {
        let store = match path_from("JUDGE_CACHE_DIR") {
            Some(root) => Self::at(&root),
            None => Self::of_user().or_else(Self::temporary),
        };
        store.map_err(|error| error.help("set JUDGE_CACHE_DIR to a folder that you can write"))
    }

    fn of_user() -> Result<Self> {
        let caches = path_from("XDG_CACHE_HOME")
            .or_else(|| Some(std::env::home_dir()?.join(".cache")))
            .ok_or(Error::new("there is no home folder for the cache"))?;
        let store = Self::at(&caches.join("judge"))?;
        // The cache may have been made before the home folder became read-only.
        rustix::fs::access(&store.root, Access::WRITE_OK)
            .map_err(io::Error::from)
            .on_path("write to the cache", &store.root)?;
        Ok(store)
    }

    /// Opens this process's temporary cache. `cause` says why the user's own cannot be used.
    fn temporary(cause: Error) -> Result<Self> {
        let mut shared = TEMPORARY.lock();
        let folder = match &mut *shared {
            Some(folder) => folder,
            None => shared.insert(PrivateFolder::new()?),
        };
        let warning = Error::new(format!("using a temporary cache: {}", cause.message)).help(
            "to keep builds, results and counterexamples, set JUDGE_CACHE_DIR to a folder that you can write",
        );
        Ok(Self {
            warning: Some(warning),
            ..Self::at(folder.path())?
        })
    }

    /// Removes the temporary cache, if there is one. Call it when the process is about to end.
    pub fn remove_temporary() {
        *TEMPORARY.lock() = None;
    }

    /// What to tell the user if this cache is a temporary one.
    pub fn warning(&self) -> Option<&Error> {
        self.warning.as_ref()
    }

    fn at(root: &Path) -> Result<Self> {
        // Only the user may read the cache, since it holds answers. The subfolder's name gives the
        // layout's version, and keeps clean-ups away from whatever else the given folder holds.
        let root = root.join("judge-cache-1");
        let mut folders = fs::DirBuilder::new();
        let made = folders.recursive(true).mode(0o700).create(&root);
        made.on_path("make the cache", &root)?;
        let root = root.canonicalize().on_path("make the cache", &root)?;
        Ok(Self {
            root,
            grown: AtomicBool::new(false),
            own_digest: OnceLock::new(),
            warning: None,
        })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    fn folder(&self, section: Section) -> PathBuf {
        self.root.join(Section::ALL[section as usize].1)
    }

    /// Where an entry lies or would lie. Sets its modification time, to mark it as used.
    pub fn path(&self, section: Section, key: Key) -> PathBuf {
        let path = self.folder(section).join(key.to_string());
        let touched = File::open(&path).and_then(|entry| entry.set_modified(SystemTime::now()));
        if touched.is_err() {
            // It is not there, so the caller is about to add it.
            self.grown.store(true, Ordering::Relaxed);
        }
        path
    }

    /// The entry's folder, if it is there and undamaged.
    pub fn find(&self, section: Section, key: Key) -> Option<PathBuf> {
        Some(self.path(section, key)).filter(|entry| is_intact(entry))
    }

    /// The digest of the files of an entry that was found or inserted.
    pub fn digest(entry: &Path) -> String {
        fs::read_to_string(entry.join(DIGEST)).unwrap_or_default()
    }

    /// Makes an entry of what `fill` writes to the folder it is given.
    pub fn insert(
        &self,
        section: Section,
        key: Key,
        fill: impl FnOnce(&Path) -> Result<()>,
    ) -> Result<PathBuf> {
        let draft = self.draft().on_path("write to the cache", &self.root)?;
        fill(draft.path())?;
        let entry = self.path(section, key);
        let publish = || {
            fs::write(draft.path().join(DIGEST), digest_of(draft.path())?)?;
            make_folder(&self.folder(section))?;
            // Another process may have made the same entry, and be using it: then ours is dropped.
            for _ in 0..PUBLISH_ATTEMPTS {
                if fs::rename(draft.path(), &entry).is_ok() || is_intact(&entry) {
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
        section: Section,
        key: Key,
        fill: impl FnOnce(&Path) -> Result<()>,
    ) -> Result<PathBuf> {
        self.find(section, key)
            .map_or_else(|| self.insert(section, key, fill), Ok)
    }

    /// An entry of one file, named `name`. Returns the file's path.
    pub fn keep_file(
        &self,
        section: Section,
        key: Key,
        name: &str,
        data: &Data,
    ) -> Result<PathBuf> {
        let entry = self.find_or_insert(section, key, |folder| data.save(&folder.join(name)))?;
        Ok(entry.join(name))
    }

    /// Opens a log. The key includes a digest of `judge` itself, since another build of it may give
    /// other results.
    pub fn log(&self, section: Section, key: Key) -> Log {
        let key = key.with(self.own_digest.get_or_init(|| self.digest_of_judge()));
        // If this fails, the log stays empty, which costs only time.
        let _ = make_folder(&self.folder(section));
        Log::new(self.path(section, key))
    }

    /// A digest of the running binary. Reading the binary takes longer than a small run, so the
    /// digest is itself cached.
    fn digest_of_judge(&self) -> Vec<u8> {
        let binary = Path::new("/proc/self/exe");
        let stamp = Key::new("judge").with_stamp(binary);
        let entry = self.find_or_insert(Section::Builds, stamp, |folder| {
            let digest = Data::read_raw(binary)?.digest().on_path("read", binary)?;
            Data::from(digest.to_hex().as_str()).save(&folder.join("judge"))
        });
        let digest = entry.ok().and_then(|it| fs::read(it.join("judge")).ok());
        digest.unwrap_or_else(|| stamp.as_ref().to_vec())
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

/// The path in an environment variable, unless that is unset or empty.
fn path_from(variable: &str) -> Option<PathBuf> {
    let path = std::env::var_os(variable).filter(|path| !path.is_empty());
    path.map(PathBuf::from)
}

/// Makes a folder of the cache, even where damage has left a file in its place.
fn make_folder(path: &Path) -> io::Result<()> {
    if path.is_file() {
        fs::remove_file(path)?;
    }
    fs::create_dir_all(path)
}

fn is_intact(entry: &Path) -> bool {
    let recorded = Store::digest(entry);
    !recorded.is_empty() && digest_of(entry).is_ok_and(|digest| digest == recorded)
}

fn digest_of(entry: &Path) -> io::Result<String> {
    let mut key = Key::new("entry");
    for name in files_below(entry).iter().filter(|name| *name != DIGEST) {
        let file = File::open(entry.join(name))?;
        let executable = file.metadata()?.permissions().mode() & 0o100 != 0;
        let digest = blake3::Hasher::new().update_reader(file)?.finalize();
        key = key.with(name.as_os_str().as_bytes());
        key = key.with([u8::from(executable)]).with(digest.as_bytes());
    }
    Ok(key.to_string())
}

/// The regular files in `root` and its subfolders, by their paths from `root`, sorted.
pub fn files_below(root: &Path) -> Vec<PathBuf> {
    let (mut files, mut folders) = (Vec::new(), vec![PathBuf::new()]);
    while let Some(folder) = folders.pop() {
        for entry in children(&root.join(&folder)) {
            match entry.file_type() {
                Ok(kind) if kind.is_dir() => folders.push(folder.join(entry.file_name())),
                Ok(kind) if kind.is_file() => files.push(folder.join(entry.file_name())),
                _ => {}
            }
        }
    }
    files.sort();
    files
}

/// The entries of a folder. Those that cannot be read are left out, and a missing folder has none.
pub fn children(folder: &Path) -> impl Iterator<Item = fs::DirEntry> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten()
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
                .keep_file(Section::Cases, key, "a", &"right".into())
                .unwrap()
        };
        fs::write(keep(), "wrong").unwrap();
        assert_eq!(store.find(Section::Cases, key), None);
        assert_eq!(fs::read(keep()).unwrap(), b"right");
    }
}
