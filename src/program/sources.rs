//! Gathers a program's sources, and the local files that they name.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::path::{Component, Path, PathBuf};

use super::cleaning::{cleaned, is_text};
use super::language::{Family, Language, Languages};
use super::staged::Staged;
use super::{Program, imports, java, toolchain};
use crate::data::Data;
use crate::error::{Context, Error, Result, shown};

/// Limits that stop a whole home folder, named by mistake, from being read into memory.
const MAX_FILES: usize = 5_000;
const MAX_BYTES: u64 = 256 << 20;
const MAX_DEPTH: usize = 32;

/// A program's files, by their absolute paths.
pub struct SourceFiles<'a> {
    program: &'a Program,
    /// The program's file or folder.
    path: PathBuf,
    /// The program's folder, or the one that its file is in.
    base: PathBuf,
    /// The program's own files, as opposed to its extras and what it includes.
    own: Vec<PathBuf>,
    imported: Vec<PathBuf>,
    files: BTreeMap<PathBuf, Vec<u8>>,
    bytes: u64,
}

impl<'a> SourceFiles<'a> {
    pub fn gather(program: &'a Program, path: &Path, languages: &Languages) -> Result<Self> {
        let path = normalized(path);
        let base = path.parent().filter(|_| !path.is_dir()).unwrap_or(&path);
        let mut sources = Self {
            program,
            path: path.clone(),
            base: base.to_owned(),
            own: Vec::new(),
            imported: Vec::new(),
            files: BTreeMap::new(),
            bytes: 0,
        };
        for extra in &program.extras {
            let file = normalized(&base.join(&extra.path));
            sources.files.insert(file, extra.contents.clone());
        }
        if path == base {
            sources.add_folder(&path, languages, 0)?;
        } else {
            sources.add(&path)?;
            sources.own.push(path);
        }
        Ok(sources)
    }

    fn add(&mut self, path: &Path) -> Result<()> {
        if self.files.contains_key(path) {
            return Ok(());
        }
        let data = Data::read_raw(path)?;
        self.bytes += data.len();
        if self.bytes > MAX_BYTES || self.files.len() >= MAX_FILES {
            let (name, mib) = (self.program.name(), MAX_BYTES >> 20);
            let message = format!("{name} has more than {MAX_FILES} files or {mib} MiB");
            return Err(Error::new(message));
        }
        self.files
            .insert(path.to_owned(), data.to_vec().on_path("read", path)?);
        Ok(())
    }

    fn add_folder(&mut self, folder: &Path, languages: &Languages, depth: usize) -> Result<()> {
        if depth > MAX_DEPTH {
            let message = format!("{} is nested too deeply", shown(folder));
            return Err(Error::new(message));
        }
        let entries = std::fs::read_dir(folder).on_path("read", folder)?;
        let mut paths: Vec<PathBuf> = entries.flatten().map(|entry| entry.path()).collect();
        paths.retain(|path| !path.file_name().is_some_and(is_hidden));
        paths.sort();
        for path in paths {
            if path.is_dir() && !path.is_symlink() {
                self.add_folder(&path, languages, depth + 1)?;
            } else if path.is_file() && (!path.is_symlink() || links_to_code(&path, languages)) {
                self.add(&path)?;
                self.own.push(path);
            }
        }
        Ok(())
    }

    /// Whether the program is a folder with a `build` or `run` script.
    pub fn is_scripted(&self) -> bool {
        let has = |name: &&str| self.files.contains_key(&self.base.join(name));
        self.path == self.base && ["build", "run"].iter().any(has)
    }

    /// The language that it is declared in, else the one that most of its own files are in, where
    /// a tie goes to the earlier in the table. `None` if it is to be run as it is.
    pub fn language<'l>(&self, languages: &'l Languages) -> Result<Option<&'l Language>> {
        let count = |row: &Language| self.own.iter().filter(|file| row.owns(file)).count();
        let rows = languages.iter().filter(|row| count(row) > 0);
        Ok(match &self.program.language {
            _ if self.is_scripted() => None,
            Some(name) => Some(languages.named(name)?),
            None => rows.min_by_key(|row| std::cmp::Reverse(count(row))),
        })
    }

    /// The files as they are, for a program in no language of the table.
    pub fn stage_plain(mut self) -> Staged {
        for contents in self.files.values_mut().filter(|contents| is_text(contents)) {
            *contents = cleaned(contents, Family::Plain, &self.program.replacements);
        }
        let script = self.is_scripted().then(|| self.base.join("run"));
        let main = script.unwrap_or_else(|| self.path.clone());
        self.relative(&main, &[], &[])
    }

    pub fn stage(mut self, language: &Language, include_dirs: &[PathBuf]) -> Result<Staged> {
        let include_dirs: Vec<PathBuf> = include_dirs.iter().map(|dir| normalized(dir)).collect();
        let mut compiled = self.own.clone();
        if compiled.len() > 1 {
            compiled.retain(|file| is_source(language, file));
        }
        let extras = self.program.extras.iter().filter(|extra| extra.compiled);
        let extras = extras.map(|extra| normalized(&self.base.join(&extra.path)));
        let extras: Vec<PathBuf> = extras
            .filter(|file| is_source(language, file) && !compiled.contains(file))
            .collect();
        compiled.extend(extras);
        let used_dirs = self.follow_imports(language, &compiled, &include_dirs)?;
        let mut grader = None;
        match (language.family, &self.program.module, &mut compiled[..]) {
            _ if self.own.len() != 1 => {}
            (Family::Java, _, [own, ..]) => self.name_after_class(own),
            (Family::Python | Family::Pascal, Some(module), [own, extra]) => {
                let extension = own.extension().unwrap_or_default();
                let renamed = own.with_file_name(module).with_added_extension(extension);
                self.rename(own, renamed);
                grader = Some(extra.clone());
            }
            _ => {}
        }
        let Some(main) = grader.or_else(|| self.main_among(&compiled)) else {
            let (name, language) = (self.program.name(), &language.name);
            return Err(Error::new(format!("{name} has no {language} source")));
        };
        Ok(self.relative(&main, &compiled, &used_dirs))
    }

    /// Cleans each source, and adds the local files that it names. Returns the include folders
    /// in which something was found.
    fn follow_imports(
        &mut self,
        language: &Language,
        compiled: &[PathBuf],
        include_dirs: &[PathBuf],
    ) -> Result<Vec<PathBuf>> {
        let mut pending: Vec<PathBuf> = self.files.keys().cloned().collect();
        pending.retain(|file| imports::is_code(file) || compiled.contains(file));
        let mut used = BTreeSet::<usize>::new();
        while let Some(file) = pending.pop() {
            let replacements = &self.program.replacements;
            let source = cleaned(&self.files[&file], language.family, replacements);
            for import in imports::named_in(language.family, &file, &source) {
                let beside = [file.parent().unwrap_or(&file), &self.base];
                let beside = beside.into_iter().filter(|_| import.beside);
                let beside = beside.map(|dir| (dir, None));
                let searched = (include_dirs.iter().zip(0..)).map(|(dir, at)| (&**dir, Some(at)));
                let found = beside.chain(searched).find_map(|(dir, index)| {
                    let path = normalized(&dir.join(&import.path));
                    let fit = self.files.contains_key(&path)
                        || is_code_file(&path)
                        || (index.is_some() && is_bare_header(&path));
                    (fit && import.path.is_relative()).then_some((path, index))
                });
                let Some((path, index)) = found else { continue };
                used.extend(index);
                if !self.files.contains_key(&path) {
                    self.add(&path)?;
                    self.imported.push(path.clone());
                    pending.push(path);
                }
            }
            self.files.insert(file, source);
        }
        Ok(used.iter().map(|&at| include_dirs[at].clone()).collect())
    }

    fn name_after_class(&mut self, file: &mut PathBuf) {
        let class = java::public_type(&String::from_utf8_lossy(&self.files[file]));
        let renamed = match class {
            Some(class) => file.with_file_name(class + ".java"),
            None => file.with_extension("java"),
        };
        self.rename(file, renamed);
    }

    fn rename(&mut self, file: &mut PathBuf, renamed: PathBuf) {
        if !self.files.contains_key(&renamed) {
            let source = self.files.remove(file).unwrap_or_default();
            self.files.insert(renamed.clone(), source);
            *file = renamed;
        }
    }

    fn main_among(&self, compiled: &[PathBuf]) -> Option<PathBuf> {
        let entry = self.program.entry.as_ref().map(|it| self.base.join(it));
        let rank = |file: &&PathBuf| {
            let stem = file.file_stem().unwrap_or_default().to_ascii_lowercase();
            let is_entry = Some(*file) == entry.as_ref();
            (!is_entry, stem != "__main__", stem != "main")
        };
        compiled.iter().min_by_key(rank).cloned()
    }

    /// Keeps the tree's shape from the deepest folder that holds it all, for `#include "../x.h"`.
    fn relative(self, main: &Path, compiled: &[PathBuf], include_dirs: &[PathBuf]) -> Staged {
        let paths = || self.files.keys().chain(include_dirs);
        let holds_all = |root: &&Path| paths().all(|path| path.starts_with(root));
        let root = self.base.ancestors().find(holds_all).unwrap_or(&self.base);
        let inside = |path: &PathBuf| path.strip_prefix(root).unwrap_or(path).to_owned();
        let files = self.files.into_iter();
        Staged {
            main: inside(&main.to_owned()),
            compiled: compiled.iter().map(inside).collect(),
            include_dirs: include_dirs.iter().map(inside).collect(),
            imported: self.imported,
            files: files.map(|(at, text)| (inside(&at), text.into())).collect(),
        }
    }
}

fn is_hidden(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".")
}

/// PyPy and Python 2 go by other extensions, but their files are mostly `.py` all the same.
fn is_source(language: &Language, file: &Path) -> bool {
    let is_py = file.extension().is_some_and(|extension| extension == "py");
    language.owns(file) || (language.family == Family::Python && is_py)
}

fn is_code_file(path: &Path) -> bool {
    path.is_file()
        && path
            .canonicalize()
            .is_ok_and(|real| imports::is_code(&real))
}

/// A library on the include path may have headers with no extension, as `<atcoder/all>` does.
fn is_bare_header(path: &Path) -> bool {
    path.is_file() && path.canonicalize().is_ok_and(|it| it.extension().is_none())
}

/// Any other link in a submission's folder could bring an answer into the build.
fn links_to_code(link: &Path, languages: &Languages) -> bool {
    link.canonicalize().is_ok_and(|real| {
        let is_script = real.extension().is_none() && toolchain::is_executable(&real);
        imports::is_code(&real) || languages.of_file(&real).is_some() || is_script
    })
}

/// Resolves `.` and `..` by name alone, as they will resolve in the private copy.
fn normalized(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => drop(plain.pop()),
            Component::CurDir => {}
            other => plain.push(other),
        }
    }
    plain
}
