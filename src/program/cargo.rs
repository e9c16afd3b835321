//! Binaries of the user's own Cargo packages. Cargo runs unconfined, and does its own caching.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::builder::Builder;
use super::error::{BuildError, Built};
use crate::error::{Error, shown};
use crate::store::{Key, Section, files_below};

/// The part that matters of a line of `--message-format=json`.
#[derive(serde::Deserialize)]
struct Message {
    executable: Option<PathBuf>,
}

impl Builder {
    pub(super) fn build_with_cargo(&self, folder: &Path, bin: &str) -> Built<PathBuf> {
        let binary = (folder.to_owned(), bin.to_owned());
        self.cargo_builds.get(binary, || {
            // Apart from the user's own `target`, whose lock `cargo run` or `cargo test` may hold.
            let key = Key::new("cargo").with(folder.as_os_str().as_encoded_bytes());
            let target = self.store.path(Section::Cargo, key);
            let checked_build = || {
                let binary = run_cargo(folder, bin, &target)?;
                Ok(Some(binary).filter(|binary| is_unchanged(binary)))
            };
            // Cargo trusts its folder, so a failure may come from damage to the cache.
            let was_there = target.exists();
            match checked_build() {
                Ok(Some(binary)) => Ok(binary),
                Err(error) if !was_there || is_about_the_source(&error) => Err(error),
                _ => {
                    let _ = std::fs::remove_dir_all(&target);
                    run_cargo(folder, bin, &target)
                }
            }
        })
    }
}

fn run_cargo(folder: &Path, bin: &str, target: &Path) -> Built<PathBuf> {
    let output = Command::new("cargo")
        .args(["build", "--release", "--quiet", "--color=never"])
        .arg("--message-format=json-render-diagnostics")
        .arg(format!("--bin={bin}"))
        .arg("--manifest-path")
        .arg(folder.join("Cargo.toml"))
        .arg("--target-dir")
        .arg(target)
        .current_dir(folder)
        .stdin(Stdio::null())
        .output()
        .map_err(|cause| {
            let message = format!("cannot run `cargo` in {}: {cause}", shown(folder));
            BuildError::NoToolchain(Error::new(message))
        })?;
    let lines = output.stdout.split(|&byte| byte == b'\n');
    let mut binaries =
        lines.filter_map(|line| serde_json::from_slice::<Message>(line).ok()?.executable);
    let binary = binaries.next_back().filter(|_| output.status.success());
    binary.ok_or_else(|| BuildError::Compile(String::from_utf8_lossy(&output.stderr).into_owned()))
}

fn is_about_the_source(error: &BuildError) -> bool {
    matches!(error, BuildError::Compile(message) if message.contains("--> ") && !message.contains("metadata"))
}

/// Cargo writes its fingerprints after it links, so a binary that is newer than all was changed.
fn is_unchanged(binary: &Path) -> bool {
    let modified = |path: &Path| path.metadata().and_then(|about| about.modified()).ok();
    let fingerprints = binary.with_file_name(".fingerprint");
    let files = files_below(&fingerprints).into_iter();
    let newest = files
        .filter_map(|file| modified(&fingerprints.join(file)))
        .max();
    newest.is_none_or(|newest| modified(binary) <= Some(newest))
}
