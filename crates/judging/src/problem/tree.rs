//! Lists folders and matches globs, with limits on depth and size. A glob's matches come in natural
//! order, in which 2 comes before 10. Plain listings come in the byte order of names.

use std::cmp::Ordering;
use std::fs;
use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobMatcher};

use judge_exec::data::Data;
use judge_exec::error::{Context, Error, Result, shown};

/// The deepest that folders may nest.
pub const DEPTH_LIMIT: usize = 32;
/// The most entries that one walk lists.
const ENTRY_LIMIT: usize = 4_000_000;

/// A file or folder in a listing.
pub struct TreeEntry {
    /// Its path from where the listing began, with `/` between the parts.
    pub name: String,
    pub path: PathBuf,
    pub is_dir: bool,
    pub is_link: bool,
}

/// The entries of `folder`, in the byte order of their names. Hidden files, editors' backups and
/// the `__MACOSX` folder of a zip file are left out.
pub fn children(folder: &Path) -> Result<Vec<TreeEntry>> {
    let mut entries = Vec::new();
    for entry in fs::read_dir(folder).on_path("list", folder)? {
        let entry = entry.on_path("list", folder)?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if name.starts_with(['.', '#']) || name.ends_with('~') || name == "__MACOSX" {
            continue;
        }
        let mut path = entry.path();
        // A suite may have 200,000 files, and joining leaves room for as much again.
        path.shrink_to_fit();
        let kind = entry.file_type().on_path("read", &path)?;
        entries.push(TreeEntry {
            name,
            is_dir: kind.is_dir() || kind.is_symlink() && path.is_dir(),
            is_link: kind.is_symlink(),
            path,
        });
    }
    entries.sort_unstable_by(|a, b| a.name.cmp(&b.name));
    Ok(entries)
}

/// Files and folders down to `depth` levels below `root`.
fn walk(root: &Path, depth: usize) -> Result<Vec<TreeEntry>> {
    let mut entries = Vec::new();
    descend(root, "", depth, &mut entries)?;
    Ok(entries)
}

fn descend(folder: &Path, prefix: &str, depth: usize, found: &mut Vec<TreeEntry>) -> Result<()> {
    if prefix.matches('/').count() >= DEPTH_LIMIT {
        return Err(too_deep(folder));
    }
    for mut entry in children(folder)? {
        entry.name.insert_str(0, prefix);
        let inside = (entry.is_dir && depth > 1).then(|| (entry.path.clone(), entry.name.clone()));
        found.push(entry);
        if found.len() > ENTRY_LIMIT {
            let message = format!("there are more than {ENTRY_LIMIT} files");
            return Err(Error::new(message).in_file(folder));
        }
        if let Some((path, name)) = inside {
            descend(&path, &format!("{name}/"), depth - 1, found)?;
        }
    }
    Ok(())
}

pub fn too_deep(folder: &Path) -> Error {
    let message = format!("folders nest more than {DEPTH_LIMIT} deep, or a link forms a loop");
    Error::new(message).in_file(folder)
}

/// Every file below `root`.
pub fn files(root: &Path) -> Result<Vec<TreeEntry>> {
    let mut entries = walk(root, usize::MAX)?;
    entries.retain(|entry| !entry.is_dir);
    Ok(entries)
}

/// Every `.in` file below `root`.
pub fn input_files(root: &Path) -> Result<Vec<TreeEntry>> {
    let mut entries = files(root)?;
    entries.retain(|entry| entry.name.ends_with(".in"));
    Ok(entries)
}

/// Splits `a/b/c` into `a/b/` and `c`.
pub fn split_folder(path: &str) -> (&str, &str) {
    path.split_at(path.rfind('/').map_or(0, |at| at + 1))
}

/// A pattern in which `*` stops at `/`, and `**` does not.
pub fn glob(pattern: &str) -> Result<GlobMatcher> {
    let mut builder = GlobBuilder::new(pattern);
    builder.literal_separator(true).empty_alternates(true);
    let wrong = |error: globset::Error| format!("`{pattern}` is not a pattern: {}", error.kind());
    let glob = builder.build().map_err(|it| Error::new(wrong(it)))?;
    Ok(glob.compile_matcher())
}

/// Whether `name`, or a folder that it lies in, matches.
pub fn matches_within(matcher: &GlobMatcher, name: &str) -> bool {
    let mut paths = Path::new(name).ancestors();
    paths.any(|path| !path.as_os_str().is_empty() && matcher.is_match(path))
}

/// The files and folders that match `pattern`, which is relative to `base`, in natural order. A
/// pattern that contains `**` matches only files.
pub fn matches(base: &Path, pattern: &str) -> Result<Vec<TreeEntry>> {
    let wild = pattern.find(['*', '?', '[', '{']).unwrap_or(pattern.len());
    // Only the folder before the first wildcard is searched.
    let (fixed, _) = split_folder(&pattern[..wild]);
    let rest = &pattern[fixed.len()..];
    let matcher = glob(rest)?;
    let start = tidy(&base.join(fixed));
    let mut entries = if !start.is_dir() {
        Vec::new()
    } else if rest.contains("**") {
        files(&start)?
    } else {
        walk(&start, rest.split('/').count())?
    };
    entries.retain(|entry| matcher.is_match(&entry.name));
    entries.sort_by(|a, b| natural(&a.name, &b.name));
    for entry in &mut entries {
        entry.name.insert_str(0, fixed);
    }
    Ok(entries)
}

/// Joins `path` to `base`. If the result does not exist, it fails, with a hint at a likely typo.
pub fn existing(base: &Path, path: impl AsRef<Path>) -> Result<PathBuf> {
    let path = tidy(&base.join(path));
    if path.exists() {
        return Ok(path);
    }
    let error = Error::new(format!("{} does not exist", shown(&path)));
    let with_slashes = shown(&path).replace('\\', "/");
    if Path::new(&with_slashes).exists() {
        return Err(error.help("separate folders with `/`, not with `\\`"));
    }
    let siblings = path.parent().and_then(|folder| children(folder).ok());
    let name = file_name(&path);
    let names = siblings.iter().flatten().map(|entry| entry.name.as_str());
    Err(match judge_exec::error::nearest(&name, names) {
        Some(meant) if meant != name => error.help(format!("did you mean `{meant}`?")),
        _ => error,
    })
}

/// `path` without a trailing slash, and without `.` parts other than a leading one.
pub fn tidy(path: &Path) -> PathBuf {
    path.components().collect()
}

/// Whether `path` is a file that starts with `#!` or an ELF header. It need not be executable.
pub fn is_script_or_binary(path: &Path) -> bool {
    path.is_file() && Data::read_raw(path).is_ok_and(|file| file.is_script_or_binary())
}

pub fn same_file(a: &Path, b: &Path) -> bool {
    matches!((a.canonicalize(), b.canonicalize()), (Ok(a), Ok(b)) if a == b)
}

pub fn file_name(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default();
    name.to_string_lossy().into_owned()
}

/// Orders runs of digits by their value, so that 2 comes before 10.
pub fn natural(a: &str, b: &str) -> Ordering {
    natural_key(a).cmp(&natural_key(b))
}

/// A key whose byte order is the [`natural`] order. Each run of digits becomes `0`, its length and
/// its digits, leading zeros aside. The `0` sorts it as a digit among other characters, and the
/// length puts shorter numbers first. The name itself comes last, to break ties such as `01` and
/// `1`.
pub fn natural_key(name: &str) -> Vec<u8> {
    let mut key = Vec::with_capacity(2 * name.len() + 8);
    let same_kind = |a: &u8, b: &u8| a.is_ascii_digit() == b.is_ascii_digit();
    for run in name.as_bytes().chunk_by(same_kind) {
        let mut kept = run;
        if run[0].is_ascii_digit() {
            kept = &run[run.iter().take_while(|&&byte| byte == b'0').count()..];
            key.extend([b'0', u8::try_from(kept.len()).unwrap_or(u8::MAX)]);
        }
        key.extend_from_slice(kept);
    }
    key.push(0);
    key.extend_from_slice(name.as_bytes());
    key
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_sort_by_value_however_long() {
        let sorted = Vec::from_iter("01 1 2 10 99999999999999999999999 a a2/b a10".split(' '));
        let mut names = sorted.clone();
        names.reverse();
        names.sort_by(|a, b| natural(a, b));
        assert_eq!(names, sorted);
    }

    #[test]
    fn a_loop_of_links_is_refused() {
        let folder = tempfile::tempdir().unwrap();
        std::os::unix::fs::symlink(".", folder.path().join("again")).unwrap();
        let error = files(folder.path()).err().unwrap();
        assert!(error.message.contains("loop"), "{error}");
    }
}
