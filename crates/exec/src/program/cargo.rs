//! Binaries of the packages that the user trusts. Cargo runs unconfined, and does its own caching.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use super::builder::Builder;
use super::error::{BuildError, Built};
use super::{Languages, Owner, Program, Runnable};
use crate::error::{Context, Error, Result, shown};
use crate::store::{Key, Section, files_below};

/// Lists the folders whose packages a problem may have built without `--cargo`.
const TRUST_VARIABLE: &str = "JUDGE_TRUST_CARGO";
/// Its value when `judge` itself was built. Whoever built it has already let Cargo work there.
const TRUSTED_AT_BUILD: Option<&str> = option_env!("JUDGE_TRUST_CARGO");

/// The part that matters of a line of `--message-format=json`.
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
    /// A build script can do all that the user can, so a problem's own word is not enough.
    pub(super) fn check_cargo_is_allowed(&self, folder: &Path) -> Result<()> {
        let list = std::env::var_os(TRUST_VARIABLE).or(TRUSTED_AT_BUILD.map(Into::into));
        // A relative path would trust whichever folder the shell is in.
        let listed = list
            .iter()
            .flat_map(std::env::split_paths)
            .filter(|it| it.is_absolute());
        let mut trusted = listed.flat_map(|root| root.canonicalize());
        let real = folder.canonicalize().on_path("find", folder)?;
        if self.visibility.cargo || trusted.any(|root| real.starts_with(root)) {
            return Ok(());
        }
        let message = format!("Cargo would build {} outside the sandbox", shown(folder));
        Err(Error::new(message).help(format!(
            "if you trust that package, add --cargo, or put its full path in {TRUST_VARIABLE}"
        )))
    }

    /// The package and the binary whose source `program` is, if the user lets Cargo build it.
    pub(super) fn cargo_binary_of(
        &self,
        program: &Program,
        source: &Path,
    ) -> Built<Option<(PathBuf, String)>> {
        // Cargo builds what is on disk, and would leave out a grader or a mutation.
        let is_allowed = self.visibility.cargo && program.owner == Owner::User;
        let Some(folder) = package_of(source).filter(|_| is_allowed && program.extras.is_empty())
        else {
            return Ok(None);
        };
        let output = cargo(
            folder,
            &["metadata", "--no-deps", "--format-version=1"].map(OsStr::new),
        )?;
        let metadata: CargoMetadata =
            serde_json::from_slice(&output.stdout).map_err(|_| failure(&output))?;
        let real = source.canonicalize().ok();
        let mut targets = metadata.packages.into_iter().flat_map(|it| it.targets);
        let target =
            targets.find(|it| it.kind == ["bin"] && it.src_path.canonicalize().ok() == real);
        Ok(target.map(|target| (folder.to_owned(), target.name)))
    }

    pub(super) fn build_cargo_binary(&self, folder: &Path, bin: &str) -> Built<Runnable> {
        let binary = self.build_with_cargo(folder, bin)?;
        self.build_path(&Program::at(&binary), &binary, &Languages::default())
    }

    fn build_with_cargo(&self, folder: &Path, bin: &str) -> Built<PathBuf> {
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
    let (bin, format) = (
        format!("--bin={bin}"),
        "--message-format=json-render-diagnostics",
    );
    let words = ["build", "--release", &bin, format, "--target-dir"].map(OsStr::new);
    let output = cargo(folder, &[&words[..], &[target.as_os_str()]].concat())?;
    let lines = output.stdout.split(|&byte| byte == b'\n');
    let mut binaries =
        lines.filter_map(|line| serde_json::from_slice::<Message>(line).ok()?.executable);
    let binary = binaries.next_back().filter(|_| output.status.success());
    binary.ok_or_else(|| failure(&output))
}

fn cargo(folder: &Path, arguments: &[&OsStr]) -> Built<Output> {
    let mut command = Command::new("cargo");
    command
        .args(arguments)
        .args(["--quiet", "--color=never", "--manifest-path"]);
    let output = command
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
