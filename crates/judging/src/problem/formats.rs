//! Tells which format a problem package (a folder or a zip) is in, and finds packages in a folder.

use std::path::{Path, PathBuf};

use super::package::Package;
use super::tree::{self, natural};
use super::{Problem, archive, cms, kattis, library_checker, manifest, polygon};
use judge_exec::error::{Context, Error, Result, shown};

/// Reads a package in another system's format.
type Loader = fn(&Package) -> Result<Problem>;

/// Each format's loader, with the files that mark a package as its own. The first match wins.
#[rustfmt::skip]
const FORMATS: &[(Loader, &[&str])] = &[
    (polygon::load, &["problem.xml"]),
    (kattis::load, &["problem.yaml", "domjudge-problem.ini", ".timelimit"]),
    (library_checker::load, &["info.toml"]),
    (cms::load, &["task.yaml", "task.yaml.orig", "task.toml"]),
];

/// The names of all files that mark a folder as a package.
fn markers() -> Vec<&'static str> {
    let of_formats = FORMATS.iter().flat_map(|(_, markers)| *markers).copied();
    of_formats.chain([manifest::FILE_NAME]).collect()
}

/// The loader for `folder`, if it is in another system's format. It may have a `judge.toml` too.
pub fn loader_of(folder: &Path) -> Option<Loader> {
    let has = |path: &str| folder.join(path).exists();
    if let Some((loader, _)) = FORMATS.iter().find(|it| it.1.iter().any(|it| has(it))) {
        return Some(*loader);
    }
    // A package may lack its settings file. Taken for a plain folder, it would lose its checker.
    if has("data/secret") && (has("submissions") || has("output_validators")) {
        return Some(kattis::load);
    }
    (has("input/input0.txt") && (has("check") || has("cor"))).then_some(cms::load)
}

pub fn is_package(folder: &Path) -> bool {
    folder.join(manifest::FILE_NAME).exists() || loader_of(folder).is_some()
}

/// Opens a folder, a zip, or the folder of a settings file.
pub fn open(path: &Path) -> Result<Package> {
    let path = path.canonicalize().on_path("open", path)?;
    let name = name_of(&path);
    if archive::is_zip(&path) {
        let root = without_wrapper(archive::unpack(&path)?)?;
        return Ok(Package::new(name, root, true));
    }
    if path.is_dir() {
        return Ok(Package::new(name, path, false));
    }
    match path.parent() {
        Some(folder) if markers().iter().any(|marker| path.ends_with(marker)) => open(folder),
        _ => Err(Error::new(format!(
            "{} is neither a folder nor a zip",
            shown(&path)
        ))),
    }
}

/// The Git repository that the package in `folder` is part of.
pub fn repository(folder: &Path) -> Option<PathBuf> {
    let mut files = markers().into_iter().map(|marker| folder.join(marker));
    let marker = files.find(|file| file.is_file())?;
    super::package::repository_of(&marker).map(Path::to_owned)
}

/// What a problem at `path` is called.
pub fn name_of(path: &Path) -> String {
    match path.file_stem() {
        Some(stem) if archive::is_zip(path) => stem.to_string_lossy().into_owned(),
        _ => tree::file_name(path),
    }
}

/// Steps into the single folder that many zips have around their contents.
fn without_wrapper(root: PathBuf) -> Result<PathBuf> {
    match &tree::children(&root)?[..] {
        [it] if it.is_dir && !it.is_link && !is_package(&root) => without_wrapper(it.path.clone()),
        _ => Ok(root),
    }
}

/// The packages that lie in `folder`, or up to `depth` folders below it, in natural order. A folder
/// called `problems` is searched even beyond that depth.
pub fn packages_in(folder: &Path, depth: usize) -> Vec<PathBuf> {
    // The folder may be anything, such as a home with parts that cannot be read.
    let mut entries = tree::children(folder).unwrap_or_default();
    entries.sort_by(|a, b| natural(&a.name, &b.name));
    let mut found = Vec::new();
    for entry in entries {
        if entry.is_dir && is_package(&entry.path) {
            found.push(entry.path);
        } else if entry.is_dir && (depth > 0 || entry.name == "problems" && !entry.is_link) {
            found.extend(packages_in(&entry.path, depth.saturating_sub(1)));
        } else if archive::is_zip(&entry.path) && archive::holds(&entry.path, &markers()) {
            // A zip beside the folder that it was made from is the same problem.
            if !is_package(&entry.path.with_extension("")) {
                found.push(entry.path);
            }
        }
    }
    found
}
