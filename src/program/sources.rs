//! Gathers a program's sources, and the local files that they name.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use super::cleaning::{cleaned, is_text};
use super::language::{Family, Language, Languages};
use super::staged::Staged;
use super::{Program, imports, java, toolchain};
use crate::data::Data;
use crate::error::{Context, Error, Result, shown};

const MOST_FILES: usize = 5_000;
const MOST_BYTES: u64 = 256 << 20;
const DEEPEST: usize = 32;

/// A program's files, by their absolute paths.
pub struct Sources<'a> {
    program: &'a Program,
    /// The program's folder, or the one that its file is in.
    base: PathBuf,
    /// The program's own files, as opposed to its extras and what it includes.
    own: Vec<PathBuf>,
    imported: Vec<PathBuf>,
    files: BTreeMap<PathBuf, Vec<u8>>,
    bytes: u64,
}

impl<'a> Sources<'a> {
    pub fn gather(program: &'a Program, path: &Path, languages: &Languages) -> Result<Self> {
        let path = normalized(path);
        let is_folder = path.is_dir();
        let base = if is_folder {
            &path
        } else {
            path.parent().unwrap_or(&path)
        };
        let mut sources = Self {
            program,
            base: base.to_owned(),
            own: Vec::new(),
            imported: Vec::new(),
            files: BTreeMap::new(),
            bytes: 0,
        };
        for extra in &program.extras {
            sources
                .files
                .insert(normalized(&base.join(&extra.path)), extra.contents.clone());
        }
        if is_folder {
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
        if self.bytes > MOST_BYTES || self.files.len() >= MOST_FILES {
            let (name, mib) = (self.program.name(), MOST_BYTES >> 20);
            let message = format!("{name} has more than {MOST_FILES} files or {mib} MiB");
            return Err(Error::new(message));
        }
        self.files
            .insert(path.to_owned(), data.to_vec().on_path("read", path)?);
        Ok(())
    }

    fn add_folder(&mut self, folder: &Path, languages: &Languages, depth: usize) -> Result<()> {
        if depth > DEEPEST {
            return Err(Error::new(format!(
                "{} is nested too deeply",
                shown(folder)
            )));
        }
        let entries = std::fs::read_dir(folder).on_path("read", folder)?;
        let mut paths: Vec<PathBuf> = entries.flatten().map(|entry| entry.path()).collect();
        paths.retain(|path| {
            !path
                .file_name()
                .unwrap_or_default()
                .as_encoded_bytes()
                .starts_with(b".")
        });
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
        let super::Origin::Path(path) = &self.program.origin else {
            return false;
        };
        path.is_dir()
            && ["build", "run"]
                .iter()
                .any(|name| self.files.contains_key(&self.base.join(name)))
    }

    /// The language that most of its own files are in; a tie goes to the earlier in the table.
    pub fn language<'l>(&self, languages: &'l Languages) -> Option<&'l Language> {
        let count = |row: &Language| self.own.iter().filter(|file| row.owns(file)).count();
        let rows = languages.iter().filter(|row| count(row) > 0);
        rows.min_by_key(|row| std::cmp::Reverse(count(row)))
    }

    /// The files as they are, for a program that needs no compiler of ours.
    pub fn stage_plain(mut self, main: &Path) -> Staged {
        for contents in self.files.values_mut().filter(|contents| is_text(contents)) {
            *contents = cleaned(contents, Family::Plain, &self.program.replacements);
        }
        let main = self.base.join(main);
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
                self.rename(
                    own,
                    own.with_file_name(module).with_added_extension(extension),
                );
                grader = Some(extra.clone());
            }
            _ => {}
        }
        let main = grader
            .or_else(|| self.main_among(&compiled))
            .ok_or_else(|| {
                Error::new(format!(
                    "{} has no {} source",
                    self.program.name(),
                    language.name
                ))
            })?;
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
        let mut used = include_dirs.iter().map(|_| false).collect::<Vec<_>>();
        while let Some(file) = pending.pop() {
            let source = cleaned(
                &self.files[&file],
                language.family,
                &self.program.replacements,
            );
            for import in imports::named_in(language.family, &file, &source) {
                let beside = [file.parent().unwrap_or(&file), &self.base];
                let beside = beside
                    .into_iter()
                    .filter(|_| import.beside)
                    .map(|dir| (dir, None));
                let searched = include_dirs
                    .iter()
                    .enumerate()
                    .map(|(at, dir)| (&**dir, Some(at)));
                let found = beside.chain(searched).find_map(|(dir, index)| {
                    let path = normalized(&dir.join(&import.path));
                    let fit =
                        self.files.contains_key(&path) || is_importable(&path, index.is_some());
                    (fit && import.path.is_relative()).then_some((path, index))
                });
                let Some((path, index)) = found else { continue };
                index.into_iter().for_each(|index| used[index] = true);
                if !self.files.contains_key(&path) {
                    self.add(&path)?;
                    self.imported.push(path.clone());
                    pending.push(path);
                }
            }
            self.files.insert(file, source);
        }
        let dirs = include_dirs.iter().zip(used).filter(|(_, used)| *used);
        Ok(dirs.map(|(dir, _)| dir.clone()).collect())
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
        let entry = self
            .program
            .entry
            .as_ref()
            .map(|entry| self.base.join(entry));
        let stem_is = |file: &PathBuf, stem: &str| {
            file.file_stem()
                .is_some_and(|own| own.eq_ignore_ascii_case(stem))
        };
        let rank = |file: &&PathBuf| {
            let is_entry = Some(*file) == entry.as_ref();
            (
                !is_entry,
                !stem_is(file, "__main__"),
                !stem_is(file, "main"),
            )
        };
        compiled.iter().min_by_key(rank).cloned()
    }

    /// Keeps the tree's shape from the deepest folder that holds it all, for `#include "../x.h"`.
    fn relative(self, main: &Path, compiled: &[PathBuf], include_dirs: &[PathBuf]) -> Staged {
        let holds_all = |root: &&Path| {
            self.files
                .keys()
                .chain(include_dirs)
                .all(|path| path.starts_with(root))
        };
        let root = self
            .base
            .ancestors()
            .find(holds_all)
            .unwrap_or(Path::new("/"))
            .to_owned();
        let inside = |path: &PathBuf| path.strip_prefix(&root).unwrap_or(path).to_owned();
        Staged {
            main: inside(&main.to_owned()),
            compiled: compiled.iter().map(inside).collect(),
            include_dirs: include_dirs.iter().map(inside).collect(),
            imported: self.imported,
            files: self
                .files
                .into_iter()
                .map(|(path, bytes)| (inside(&path), bytes.into()))
                .collect(),
        }
    }
}

/// PyPy and Python 2 go by other extensions, but their files are mostly `.py` all the same.
fn is_source(language: &Language, file: &Path) -> bool {
    let is_py = file.extension().is_some_and(|extension| extension == "py");
    language.owns(file) || (language.family == Family::Python && is_py)
}

/// A library on the include path may have headers with no extension, as `<atcoder/all>` does.
fn is_importable(path: &Path, on_include_path: bool) -> bool {
    let fit =
        |path: &Path| imports::is_code(path) || (on_include_path && path.extension().is_none());
    path.is_file() && path.canonicalize().is_ok_and(|real| fit(&real))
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
