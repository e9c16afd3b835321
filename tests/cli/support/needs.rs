//! Skips a test that needs more than Rust, g++ and Python.

use std::io::Write;
use std::path::{Path, PathBuf};

use super::checkout;

/// Ends the test here, and names it as skipped, unless all these programs are installed. Under
/// `scripts/test --all` it fails instead, so each of them must also be listed in `scripts/setup`.
macro_rules! needs {
    ($($program:expr),+) => {
        if !$crate::support::are_installed(&[$($program),+]) {
            return;
        }
    };
}

/// The path of `../shared/data/NAME`. Where there is no such public data at all, it ends the test
/// here and names it as skipped.
macro_rules! shared_data {
    ($name:expr) => {
        match $crate::support::find_shared_data($name) {
            Some(path) => path,
            None => return,
        }
    };
}

pub(crate) use {needs, shared_data};

pub fn are_installed(programs: &[&str]) -> bool {
    let path = std::env::var_os("PATH").unwrap_or_default();
    // Debian keeps Slurm's daemons outside a user's `PATH`.
    let folders = Vec::from_iter(std::env::split_paths(&path).chain(["/usr/sbin".into()]));
    let is_installed = |name: &&str| folders.iter().any(|it| it.join(name).is_file());
    let Some(missing) = programs.iter().find(|name| !is_installed(name)) else {
        return true;
    };
    let reason = format!("`{missing}` is not installed");
    assert!(std::env::var_os("JUDGE_TEST_ALL").is_none(), "{reason}");
    announce_skip(&reason);
    false
}

pub fn find_shared_data(name: impl AsRef<Path>) -> Option<PathBuf> {
    let data = checkout().join("../shared/data");
    if !data.is_dir() {
        announce_skip("there is no ../shared/data");
        return None;
    }
    Some(data.join(name))
}

/// Not through `eprintln!`, which the test harness hides when a test passes.
fn announce_skip(reason: &str) {
    let thread = std::thread::current();
    let line = format!("skipped {}: {reason}\n", thread.name().unwrap_or("a test"));
    std::io::stderr().write_all(line.as_bytes()).unwrap();
}
