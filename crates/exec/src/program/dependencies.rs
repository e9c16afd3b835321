//! Tracks the files that a build read besides its own copy of the sources, such as system headers.
//!
//! They are known only once the compiler has run, so they cannot be part of the build's cache key.
//! Instead, the build's *entry* (its folder in the cache) lists them with a *stamp*, a hash of
//! their sizes and times. The stamp is checked whenever the entry is found.

use std::env::consts::ARCH;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::toolchain::Tool;
use crate::data::Data;
use crate::error::Result;
use crate::process::Lease;
use crate::store::Key;

/// The name of the list of dependencies, both in the compiler's working folder and in an entry.
pub const FILE: &str = ".dependencies";
/// These variables make GCC and Clang list each header in [`FILE`], even if a script starts them.
pub const ENV: [&str; 3] = [
    "SUNPRO_DEPENDENCIES=.dependencies",
    "CC_PRINT_HEADERS=1",
    "CC_PRINT_HEADERS_FILE=.dependencies",
];

/// The absolute paths of what one build depends on.
pub struct Dependencies(Vec<PathBuf>);

impl Dependencies {
    /// Reads the report that the compiler, run as `argv`, left in its folder. Files of the `cache`
    /// are left out, since the key covers them.
    pub fn reported(argv: &[OsString], tools: &[Tool], lease: &Lease, cache: &Path) -> Self {
        let folder = lease.folder();
        let report = lease.take(FILE).ok().flatten();
        let report = report.and_then(|it| it.to_vec().ok()).unwrap_or_default();
        // The report is a makefile rule: paths are separated by spaces, and a space in one is
        // escaped.
        let report = String::from_utf8_lossy(&report).replace("\\ ", "\0");
        let words = report.split_whitespace().map(|it| it.replace('\0', " "));
        let mut paths = Vec::from_iter(words.map(PathBuf::from));
        paths.retain(|it| it.is_absolute() && !it.starts_with(folder) && !it.starts_with(cache));
        let mut dependencies = Self(paths);
        // A new header could take the place of one that was read, or satisfy a `__has_include`.
        if !dependencies.0.is_empty() {
            dependencies.add_system_folders(tools, "include");
        }
        // The linker reports nothing, so a build that names a library depends on all libraries. The
        // standard `-lm` does not count, nor does `-l-`, which is an option of Free Pascal.
        let mut words = argv.iter().filter_map(|word| word.to_str());
        if words.any(|word| word.starts_with("-l") && !["-lm", "-l-"].contains(&word)) {
            dependencies.add_system_folders(tools, "lib");
        }
        dependencies
    }

    /// Adds what could make a failed build succeed: a new header, a new library or a new `judge`.
    pub fn of_failure(mut self, tools: &[Tool]) -> Self {
        self.add_system_folders(tools, "include");
        self.add_system_folders(tools, "lib");
        self.0.push("/proc/self/exe".into());
        self
    }

    /// Adds the system's and the toolchains' folders called `name`.
    fn add_system_folders(&mut self, tools: &[Tool], name: &str) {
        let usual = [
            format!("/usr/local/{name}"),
            format!("/usr/{name}"),
            format!("/usr/{name}64"),
            format!("/usr/{name}/{ARCH}-linux-gnu"),
        ];
        self.0.extend(usual.map(PathBuf::from));
        let prefixes = tools.iter().filter_map(|tool| tool.path.ancestors().nth(2));
        self.0.extend(prefixes.map(|prefix| prefix.join(name)));
    }

    /// Writes their stamp and then their paths to `entry`, for a build that began at `start`.
    pub fn save(mut self, entry: &Path, start: SystemTime) -> Result<()> {
        self.0.sort();
        self.0.dedup();
        let mut text = self.stamp().to_string();
        // The compiler may have read the old text of a file that was saved while it ran. An empty
        // stamp never matches, so such a build is made again.
        let during_build = start..=SystemTime::now();
        let mut times = (self.0.iter()).flat_map(|it| it.metadata().and_then(|it| it.modified()));
        if times.any(|time| during_build.contains(&time)) {
            text.clear();
        }
        for path in &self.0 {
            text += &format!("\n{}", path.display());
        }
        Data::from(text.as_str()).save(&entry.join(FILE))
    }

    /// The present stamp of what `entry` lists, if that has changed since the entry was made.
    pub fn changed_since(entry: &Path) -> Option<Key> {
        let text = fs::read_to_string(entry.join(FILE)).ok()?;
        let (recorded, paths) = text.split_once('\n')?;
        let stamp = Self(paths.lines().map(PathBuf::from).collect()).stamp();
        (stamp.to_string() != recorded).then_some(stamp)
    }

    fn stamp(&self) -> Key {
        let start = Key::new("dependencies");
        self.0.iter().fold(start, |key, path| key.with_stamp(path))
    }
}
