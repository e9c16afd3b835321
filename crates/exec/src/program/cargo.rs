//! Builds binaries of the Cargo packages that the user trusts. Cargo runs outside the sandbox, and
//! does its own caching.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::time::Instant;

use super::builder::Builder;
use super::error::{BuildError, Built};
use super::{Owner, Program};
use crate::error::{Context, Error, Result, shown};
use crate::store::{Key, Section, files_below};
use crate::verdict::show_duration;

/// The environment variable that lists folders whose packages are built even without `--cargo`.
const TRUST_VARIABLE: &str = "JUDGE_TRUST_CARGO";
/// Its value when `judge` itself was built. Whoever built it has already let Cargo work there.
const TRUSTED_AT_BUILD: Option<&str> = option_env!("JUDGE_TRUST_CARGO");

/// The part that matters of a line that Cargo prints under `--message-format=json`.
#[derive(serde::Deserialize)]
struct Message {
    executable: Option<PathBuf>,
}

/// The part that matters of the output of `cargo metadata`.
#[derive(serde::Deserialize)]
struct CargoMetadata {
    packages: Vec<CargoPackage>,
}

#[derive(serde::Deserialize)]
struct CargoPackage {
    targets: Vec<CargoTarget>,
}

#[derive(serde::Deserialize)]
struct CargoTarget {
    name: String,
    kind: Vec<String>,
    src_path: PathBuf,
}

/// The folder of the Cargo package that holds a Rust `source`.
pub fn package_of(source: &Path) -> Option<&Path> {
    source.extension().filter(|extension| *extension == "rs")?;
    (source.ancestors()).find(|folder| folder.join("Cargo.toml").is_file())
}

impl Builder {
    /// Fails unless the user trusts the package in `folder`. A build script can do all that the
    /// user can, so it is not enough that a problem declares it.
    pub(super) fn check_cargo_is_allowed(&self, folder: &Path) -> Result<()> {
        let list = std::env::var_os(TRUST_VARIABLE).or(TRUSTED_AT_BUILD.map(Into::into));
        // A relative path would trust whichever folder the shell is in.
        let listed = list.iter().flat_map(std::env::split_paths);
        let absolute = listed.filter(|root| root.is_absolute());
        let mut trusted = absolute.flat_map(|root| root.canonicalize());
        let real = folder.canonicalize().on_path("find", folder)?;
        if self.visibility.cargo || trusted.any(|root| real.starts_with(root)) {
            return Ok(());
        }
        let message = format!("Cargo would build {} outside the sandbox", shown(folder));
        Err(Error::new(message).help(format!(
            "if you trust that package, add --cargo, or put its full path in {TRUST_VARIABLE}"
        )))
    }

    /// The package folder and the name of the binary whose main file is `source`. `None` if there
    /// is none, or if Cargo may not build `program`.
    pub(super) fn cargo_binary_of(
        &self,
        program: &Program,
        source: &Path,
    ) -> Built<Option<(PathBuf, String)>> {
        // Cargo builds what is on disk, and would leave out a grader or a mutation.
        if !self.visibility.cargo || program.owner != Owner::User || !program.extras.is_empty() {
            return Ok(None);
        }
        let Some(folder) = package_of(source) else {
            return Ok(None);
        };
        let arguments = ["metadata", "--no-deps", "--format-version=1"].map(OsStr::new);
        let output = cargo(folder, &arguments)?;
        let metadata: CargoMetadata =
            serde_json::from_slice(&output.stdout).map_err(|_| failure(&output))?;
        let real = source.canonicalize().ok();
        let mut targets = metadata.packages.into_iter().flat_map(|it| it.targets);
        let target =
            targets.find(|it| it.kind == ["bin"] && it.src_path.canonicalize().ok() == real);
        Ok(target.map(|target| (folder.to_owned(), target.name)))
    }

    /// Builds the binary `bin` of the package in `folder`, and returns its path.
    pub(super) fn build_with_cargo(&self, folder: &Path, bin: &str) -> Built<PathBuf> {
        let binary = (folder.to_owned(), bin.to_owned());
        self.cargo_builds.get(binary, || {
            // Not in the user's own `target`, whose lock `cargo run` or `cargo test` may hold.
            let key = Key::new("cargo").with(folder.as_os_str().as_encoded_bytes());
            let target = self.store.path(Section::Cargo, key);
            // Cargo does not check its folder for damage. If there are signs of any, start afresh.
            let was_there = target.exists();
            match run_cargo(folder, bin, &target) {
                Ok(binary) if is_unchanged(&binary) => Ok(binary),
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
    let bin = format!("--bin={bin}");
    let format = "--message-format=json-render-diagnostics";
    let words = ["build", "--release", &bin, format, "--target-dir"].map(OsStr::new);
    let started = Instant::now();
    let output = cargo(folder, &[&words[..], &[target.as_os_str()]].concat())?;
    let time = show_duration(started.elapsed());
    tracing::info!(
        "the build took {time}: {} with `cargo build --release {bin}`",
        shown(folder)
    );
    let lines = output.stdout.split(|&byte| byte == b'\n');
    let mut binaries =
        lines.filter_map(|line| serde_json::from_slice::<Message>(line).ok()?.executable);
    match binaries.next_back() {
        Some(binary) if output.status.success() => Ok(binary),
        _ => Err(failure(&output)),
    }
}

fn cargo(folder: &Path, arguments: &[&OsStr]) -> Built<Output> {
    let output = Command::new("cargo")
        .args(arguments)
        .args(["--quiet", "--color=never", "--manifest-path"])
        .arg(folder.join("Cargo.toml"))
        .current_dir(folder)
        .output();
    output.map_err(|cause| {
        let message = format!("cannot run `cargo` in {}: {cause}", shown(folder));
        BuildError::NoToolchain(Error::new(message))
    })
}

fn failure(output: &Output) -> BuildError {
    BuildError::Compile(String::from_utf8_lossy(&output.stderr).into_owned())
}

/// Whether rustc's message points at a place in the source, and not at a damaged crate's metadata.
fn is_about_the_source(error: &BuildError) -> bool {
    let BuildError::Compile(message) = error else {
        return false;
    };
    message.contains("--> ") && !message.contains("metadata")
}

/// Whether `binary` is as Cargo left it. Cargo writes its fingerprints after it links, so a binary
/// that is newer than all of them has been changed since.
fn is_unchanged(binary: &Path) -> bool {
    let modified = |path: &Path| path.metadata().and_then(|about| about.modified()).ok();
    let fingerprints = binary.with_file_name(".fingerprint");
    let files = files_below(&fingerprints).into_iter();
    let newest = files
        .filter_map(|file| modified(&fingerprints.join(file)))
        .max();
    newest.is_none_or(|newest| modified(binary) <= Some(newest))
}
