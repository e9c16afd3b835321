//! What a path holds: one problem's files in some format, or a contest of them.

use std::path::{Path, PathBuf};

use super::package::Package;
use super::tree::{self, natural};
use super::{archive, manifest};
use crate::error::{Context, Result, shown};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Format {
    Manifest,
    Kattis,
    Polygon,
    LibraryChecker,
    Cms,
}

/// The file that gives each format away. The first that is there wins.
const MARKERS: [(&str, Format); 8] = [
    (manifest::FILE_NAME, Format::Manifest),
    ("problem.xml", Format::Polygon),
    ("problem.yaml", Format::Kattis),
    ("domjudge-problem.ini", Format::Kattis),
    (".timelimit", Format::Kattis),
    ("info.toml", Format::LibraryChecker),
    ("task.yaml", Format::Cms),
    ("task.yaml.orig", Format::Cms),
];

/// A folder, or an unpacked zip.
pub struct Place {
    pub package: Package,
    /// `None` for a plain folder or a contest.
    pub format: Option<Format>,
    pub zipped: bool,
}

impl Place {
    pub fn open(path: &Path) -> Result<Self> {
        let path = path.canonicalize().on_path("open", path)?;
        let name = name_of(&path);
        let zipped = archive::is_zip(&path);
        let root = if zipped {
            unwrapped(archive::unpack(&path)?)?
        } else if path.is_dir() {
            path
        } else if let Some(folder) = path.parent().filter(|_| is_marker(&path)) {
            return Self::open(folder);
        } else {
            let message = format!("{} is neither a folder nor a zip", shown(&path));
            return Err(crate::error::Error::new(message));
        };
        Ok(Self {
            format: format_of(&root),
            package: Package { name, root },
            zipped,
        })
    }
}

/// What a problem at `path` is called.
pub fn name_of(path: &Path) -> String {
    match path.file_stem().filter(|_| archive::is_zip(path)) {
        Some(stem) => stem.to_string_lossy().into_owned(),
        None => tree::file_name(path),
    }
}

fn is_marker(path: &Path) -> bool {
    MARKERS.iter().any(|(marker, _)| path.ends_with(marker))
}

fn format_of(folder: &Path) -> Option<Format> {
    let has_manifest = folder.join(manifest::FILE_NAME).exists();
    has_manifest
        .then_some(Format::Manifest)
        .or_else(|| foreign_format(folder))
}

/// The format of another system that `folder` is in, whether or not it has a `judge.toml` too.
pub fn foreign_format(folder: &Path) -> Option<Format> {
    let has = |path| folder.join(path).exists();
    if let Some((_, format)) = MARKERS[1..].iter().find(|(marker, _)| has(*marker)) {
        return Some(*format);
    }
    // Settings get left out. Taken for a plain folder, such a package would lose its checker.
    if has("data/secret") && (has("submissions") || has("output_validators")) {
        return Some(Format::Kattis);
    }
    (has("input/input0.txt") && (has("check") || has("cor"))).then_some(Format::Cms)
}

/// Zips often hold one folder that holds everything.
fn unwrapped(root: PathBuf) -> Result<PathBuf> {
    match &tree::children(&root)?[..] {
        [only] if only.is_dir && !only.is_link && format_of(&root).is_none() => {
            unwrapped(only.path.clone())
        }
        _ => Ok(root),
    }
}

/// The packages that lie in `folder`, or up to `depth` folders below it, in natural order.
pub fn packages_in(folder: &Path, depth: usize) -> Vec<PathBuf> {
    // The folder may be anything, such as a home with parts that cannot be read.
    let mut entries = tree::children(folder).unwrap_or_default();
    entries.sort_by(|a, b| natural(&a.name, &b.name));
    let markers = MARKERS.map(|(marker, _)| marker);
    let mut found = Vec::new();
    for entry in entries {
        if entry.is_dir && format_of(&entry.path).is_some() {
            found.push(entry.path);
        } else if entry.is_dir && (depth > 0 || entry.name == "problems" && !entry.is_link) {
            found.extend(packages_in(&entry.path, depth.saturating_sub(1)));
        } else if archive::is_zip(&entry.path) && archive::holds(&entry.path, &markers) {
            // A zip beside the folder that it was made from is the same problem.
            if format_of(&entry.path.with_extension("")).is_none() {
                found.push(entry.path);
            }
        }
    }
    found
}
