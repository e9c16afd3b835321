//! Presents the folders and zips of students' hand-ins as one kind of tree, read in place. Nothing
//! is unpacked, so no entry of a zip can replace another, climb out of its folder or fill the disk.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashSet};
use std::fs::{self, File};
use std::io::{self, BufReader, Read, Seek};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use zip::ZipArchive;
use zip::unstable::read::ZipIterable;

/// The most components that a path in a zip may have, which bounds the recursion over its folders.
const MOST_PARTS: usize = 32;

type Zip = Rc<RefCell<ZipArchive<BufReader<File>>>>;

/// A file or a folder.
#[derive(Clone)]
pub struct Entry {
    /// Bytes that are not UTF-8 are escaped, so that different names stay different.
    pub name: String,
    kind: Kind,
}

#[derive(Clone)]
enum Kind {
    Folder(PathBuf),
    File(PathBuf),
    /// A symbolic link, with its own path. A link inside a zip has none.
    Link(Option<PathBuf>),
    ZippedFolder(Rc<Vec<Entry>>),
    /// A zip, and the file's index in it.
    ZippedFile(Zip, usize),
    /// An entry that cannot be used. The text says why, and follows the entry's name in a note.
    Flawed(&'static str),
}

impl Entry {
    /// The folder or file at `path`. If that is a symbolic link, it is followed.
    pub fn at(path: &Path) -> Self {
        let name = escaped_name(path.file_name().unwrap_or_default().as_encoded_bytes());
        let kind = if path.is_dir() {
            Kind::Folder(path.to_owned())
        } else if path.is_file() {
            Kind::File(path.to_owned())
        } else {
            Kind::Flawed("is neither a file nor a folder")
        };
        Self { name, kind }
    }

    /// What it leads to, if it is a link on the disk.
    pub fn followed(self) -> Self {
        match &self.kind {
            Kind::Link(Some(path)) => Self::at(path),
            _ => self,
        }
    }

    pub fn is_folder(&self) -> bool {
        matches!(self.kind, Kind::Folder(_) | Kind::ZippedFolder(_))
    }

    pub fn is_link(&self) -> bool {
        matches!(self.kind, Kind::Link(_))
    }

    pub fn is_zip(&self) -> bool {
        let is_file = matches!(self.kind, Kind::File(_) | Kind::ZippedFile(..));
        is_file && self.name.to_ascii_lowercase().ends_with(".zip")
    }

    pub fn flaw(&self) -> Option<&'static str> {
        match self.kind {
            Kind::Flawed(flaw) => Some(flaw),
            _ => None,
        }
    }

    /// What a folder holds, sorted by name. A file holds nothing.
    pub fn children(&self) -> io::Result<Vec<Entry>> {
        let folder = match &self.kind {
            Kind::Folder(folder) => folder,
            Kind::ZippedFolder(children) => return Ok(children.to_vec()),
            _ => return Ok(Vec::new()),
        };
        let mut children = Vec::new();
        for child in fs::read_dir(folder)? {
            let child = child?;
            let mut entry = Self::at(&child.path());
            if child.file_type()?.is_symlink() {
                entry.kind = Kind::Link(Some(child.path()));
            }
            children.push(entry);
        }
        children.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(children)
    }

    /// A file's bytes, unless there are more than `limit`.
    pub fn read(&self, limit: u64) -> io::Result<Option<Vec<u8>>> {
        let mut bytes = Vec::new();
        let length = self.copy_to(&mut bytes, limit + 1)?;
        Ok((length <= limit).then_some(bytes))
    }

    /// What a folder or a zip holds. A zip inside a zip is first copied to a temporary file, and
    /// its size is taken from `room`, the bytes that such copies may still use.
    pub fn open(&self, room: &mut u64) -> io::Result<Vec<Entry>> {
        if !self.is_zip() {
            return self.children();
        }
        if let Kind::File(path) = &self.kind {
            return list_zip(File::open(path)?);
        }
        let mut copy = tempfile::tempfile()?;
        let length = self.copy_to(&mut copy, *room)?;
        *room -= length;
        list_zip(copy)
    }

    fn copy_to(&self, sink: &mut dyn io::Write, most: u64) -> io::Result<u64> {
        match &self.kind {
            Kind::File(path) => io::copy(&mut File::open(path)?.take(most), sink),
            Kind::ZippedFile(zip, index) => {
                io::copy(&mut zip.borrow_mut().by_index(*index)?.take(most), sink)
            }
            _ => Err(io::ErrorKind::InvalidInput.into()),
        }
    }
}

fn escaped_name(name: &[u8]) -> String {
    let chunks = name.utf8_chunks();
    chunks
        .map(|it| format!("{}{}", it.valid(), it.invalid().escape_ascii()))
        .collect()
}

/// Turns a zip's flat list of paths into a tree.
fn list_zip(mut file: File) -> io::Result<Vec<Entry>> {
    let zip = ZipArchive::new(BufReader::new(file.try_clone()?))?;
    let names = zip.file_names().map(|name| Ok(name?.into_owned()));
    let names = names.collect::<io::Result<Vec<String>>>()?;
    // Some Windows tools put backslashes between folders. Elsewhere one is part of a name.
    let separator = if names.iter().any(|name| name.contains('/')) {
        '/'
    } else {
        '\\'
    };
    let mut root = ZipFolder::default();
    if zip.has_duplicate_names() {
        file.rewind()?;
        for name in repeated_names(file)? {
            let flaw = "is in its zip twice, and the later one counts";
            root.add_flawed(&name, separator, flaw);
        }
    }
    let zip = Rc::new(RefCell::new(zip));
    for (index, name) in names.iter().enumerate() {
        let is_link = zip.borrow_mut().by_index_raw(index)?.is_symlink();
        let parts = Vec::from_iter(name.split(separator).filter(|it| !["", "."].contains(it)));
        let climbs = name.split(['/', '\\']).any(|part| part == "..");
        if climbs || parts.len() > MOST_PARTS {
            let flaw = "leaves its folder or lies too deep, and is left out";
            root.add_flawed(name, separator, flaw);
        } else if name.ends_with(separator) {
            root.folder(&parts);
        } else if let Some((last, folders)) = parts.split_last() {
            let kind = if is_link {
                Kind::Link(None)
            } else {
                Kind::ZippedFile(zip.clone(), index)
            };
            let files = &mut root.folder(folders).files;
            if files.contains_key(*last) {
                let flaw = "has the path of another file, and is left out";
                root.add_flawed(name, separator, flaw);
            } else {
                files.insert(last.to_string(), kind);
            }
        }
    }
    Ok(root.into_entries())
}

/// The names that a zip lists more than once. Its index keeps only the last of each.
fn repeated_names(file: File) -> io::Result<Vec<String>> {
    let mut zip = ZipIterable::try_new(BufReader::new(file), Default::default())?;
    let mut seen = HashSet::new();
    let mut repeated = Vec::new();
    for entry in zip.files()? {
        let name = entry?.name()?.into_owned();
        if !name.ends_with('/') && !seen.insert(name.clone()) {
            repeated.push(name);
        }
    }
    Ok(repeated)
}

/// A folder of a zip, while the zip is being listed.
#[derive(Default)]
struct ZipFolder {
    folders: BTreeMap<String, ZipFolder>,
    files: BTreeMap<String, Kind>,
    flawed: Vec<Entry>,
}

impl ZipFolder {
    fn folder(&mut self, parts: &[&str]) -> &mut ZipFolder {
        parts.iter().fold(self, |folder, part| {
            folder.folders.entry(part.to_string()).or_default()
        })
    }

    /// Lists a bad entry in the first folder of its path, so that this folder's student gets the
    /// note about it.
    fn add_flawed(&mut self, path: &str, separator: char, flaw: &'static str) {
        let (folder, name) = match path.split_once(separator) {
            Some((first, rest)) if !["", ".", ".."].contains(&first) => {
                (self.folder(&[first]), rest)
            }
            _ => (self, path),
        };
        folder.flawed.push(Entry {
            name: name.to_owned(),
            kind: Kind::Flawed(flaw),
        });
    }

    fn into_entries(self) -> Vec<Entry> {
        let mut entries = Vec::new();
        for (name, folder) in self.folders {
            let kind = Kind::ZippedFolder(Rc::new(folder.into_entries()));
            entries.push(Entry { name, kind });
        }
        for (name, kind) in self.files {
            entries.push(Entry { name, kind });
        }
        entries.extend(self.flawed);
        entries.sort_by(|a, b| a.name.cmp(&b.name));
        entries
    }
}
