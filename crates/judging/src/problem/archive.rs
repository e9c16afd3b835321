//! Unpacks a zipped package into the cache, and refuses a zip that is too large or that would
//! write outside its own folder.

use std::fs::{self, File};
use std::io::{self, BufReader, Read};
use std::os::unix::fs::{OpenOptionsExt, symlink};
use std::path::{Component, Path, PathBuf};

use zip::ZipArchive;

use super::package::confine;
use judge_exec::data::Data;
use judge_exec::error::{Context, Error, Result};
use judge_exec::store::{Key, Section, Store};
use judge_exec::verdict::show_size;

/// The most bytes, and the most files, that a zip may unpack to. Both guard against zip bombs.
const SIZE_LIMIT: u64 = 4 << 30;
const ENTRY_LIMIT: usize = 1_000_000;
/// The longest target of a symbolic link, in bytes: Linux's `PATH_MAX`.
const LINK_LIMIT: u64 = 4096;

type Zip = ZipArchive<BufReader<File>>;

pub fn is_zip(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    (extension == "zip" || extension == "kpp") && path.is_file()
}

/// Whether the zip has a file with one of these names, at its top or one folder down.
pub fn holds(path: &Path, names: &[&str]) -> bool {
    let is_wanted = |name: &str| names.contains(&name.split_once('/').map_or(name, |it| it.1));
    open(path).is_ok_and(|zip| zip.file_names().flatten().any(|name| is_wanted(&name)))
}

/// Unpacks the zip, unless the cache has it already, and returns the folder with its contents.
pub fn unpack(path: &Path) -> Result<PathBuf> {
    let digest = Data::read_raw(path)?.digest().on_path("read", path)?;
    let mut zip = open(path)?;
    let key = Key::new("zip").with(digest.as_bytes());
    let fill = |entry: &Path| extract(&mut zip, &entry.join("zip"), SIZE_LIMIT);
    let entry = Store::open()?.find_or_insert(Section::Packages, key, fill);
    Ok(entry.map_err(|error| error.in_file(path))?.join("zip"))
}

fn open(path: &Path) -> Result<Zip> {
    let file = File::open(path).on_path("open", path)?;
    ZipArchive::new(BufReader::new(file)).on_path("unzip", path)
}

fn extract(zip: &mut Zip, root: &Path, size_limit: u64) -> Result<()> {
    let too_large = || {
        let size = show_size(size_limit);
        Error::new(format!(
            "the zip unpacks to more than {size} or {ENTRY_LIMIT} files"
        ))
        .help("if you trust it, unpack it yourself and give the folder to -C")
    };
    if zip.len() > ENTRY_LIMIT || zip.decompressed_size() > Some(size_limit.into()) {
        return Err(too_large());
    }
    if zip.has_duplicate_names() {
        return Err(Error::new("the zip has two entries with the same name"));
    }
    fs::create_dir_all(root).on_path("make", root)?;
    let mut room = size_limit;
    let mut links = Vec::new();
    for index in 0..zip.len() {
        let mut entry = zip.by_index(index).context("cannot unzip")?;
        let name = with_slashes(&entry.name().context("cannot unzip")?);
        let failed = format!("cannot unzip `{name}`");
        let path = root.join(within(Path::new(&name)).ok_or_else(|| outside(&name))?);
        let is_dir = name.ends_with('/');
        let parent = path.parent().unwrap_or(&path);
        fs::create_dir_all(if is_dir { path.as_path() } else { parent }).context(&failed)?;
        if entry.is_symlink() {
            let target = io::read_to_string(entry.take(LINK_LIMIT)).context(&failed)?;
            links.push((name, path, target));
        } else if !is_dir {
            // The sizes that a zip declares may be false, so count the bytes as they are written.
            let mode = entry.unix_mode().unwrap_or_default();
            let written = write(&path, mode, &mut entry.by_ref().take(room + 1));
            let written = written.context(&failed)?;
            room = room.checked_sub(written).ok_or_else(too_large)?;
        }
    }
    // Links are made last, so that nothing is ever written through one.
    for (name, path, target) in links {
        within(&Path::new(&name).with_file_name(&target)).ok_or_else(|| outside(&name))?;
        symlink(target, path).context(&format!("cannot unzip `{name}`"))?;
    }
    confine(&root.canonicalize().on_path("open", root)?, None, root)
}

/// Some Windows tools put backslashes between folders. In a name that has slashes too, a backslash
/// is an ordinary character.
fn with_slashes(name: &str) -> String {
    if name.contains('/') {
        name.to_owned()
    } else {
        name.replace('\\', "/")
    }
}

fn write(path: &Path, mode: u32, contents: &mut dyn Read) -> io::Result<u64> {
    let mut options = File::options();
    // Two names, such as `a/b` and `a/./b`, must not share a path.
    options.write(true).create_new(true);
    options.mode(if mode & 0o111 != 0 { 0o755 } else { 0o644 });
    io::copy(contents, &mut options.open(path)?)
}

/// `path` with `.` and `..` resolved. `None` if it is absolute, climbs out, or nests too deep.
fn within(path: &Path) -> Option<PathBuf> {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::Normal(name) => plain.push(name),
            Component::CurDir => {}
            Component::ParentDir if plain.pop() => {}
            _ => return None,
        }
    }
    (plain.iter().count() <= super::tree::DEPTH_LIMIT).then_some(plain)
}

fn outside(name: &str) -> Error {
    Error::new(format!(
        "the entry `{name}` leads outside the zip, or lies too deep"
    ))
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use zip::write::{SimpleFileOptions, ZipWriter};

    use super::*;

    /// Entries are `NAME=TEXT` for files and `NAME>TARGET` for links.
    fn extracted(entries: &[&str]) -> Result<tempfile::TempDir> {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.zip");
        let mut zip = ZipWriter::new(File::create(&path).unwrap());
        let options = SimpleFileOptions::default();
        for entry in entries {
            if let Some((name, target)) = entry.split_once('>') {
                zip.add_symlink(name, target, options).unwrap();
            } else if let Some((name, text)) = entry.split_once('=') {
                zip.start_file(name, options).unwrap();
                zip.write_all(text.as_bytes()).unwrap();
            }
        }
        zip.finish().unwrap();
        let result = extract(&mut open(&path)?, &folder.path().join("out"), 20);
        assert!(!folder.path().join("x").exists());
        result.map(|()| folder)
    }

    #[test]
    fn links_inside_and_windows_slashes_work() {
        let folder = extracted(&["b/link>../a/1.in", "a\\1.in=7"]).unwrap();
        assert_eq!(fs::read(folder.path().join("out/b/link")).unwrap(), b"7");
    }

    #[test]
    fn nothing_leads_outside() {
        for entries in [
            &["../x=1"][..],
            &["a>../a.zip"],
            &["a>..", "a/x=1"],
            &["a>.", "b>a/../a.zip"],
        ] {
            assert!(extracted(entries).is_err(), "{entries:?}");
        }
    }

    #[test]
    fn no_two_entries_share_a_path() {
        for other in ["a/./b=2", "a\\b=2", "c/../a/b=2", "a/b/c=2", "a//b>c"] {
            assert!(extracted(&["a/b=1", other]).is_err(), "{other}");
        }
    }

    #[test]
    fn too_much_is_refused() {
        let error = extracted(&["a=0123456789", "b=0123456789!"]).unwrap_err();
        assert!(error.message.contains("more than 20 B"), "{error}");
    }
}
