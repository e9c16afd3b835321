//! Gathers a program's files, and *stages* them: makes the private copy that its compiler works on.
//! A problem may add *extra* files, such as a *grader*, whose `main` calls the solution.
//!
//! [`SourceFiles::gather`] reads the program's own files, and the extras that the problem adds.
//! [`SourceFiles::stage`] then joins them to a grader (`grader`), leaves out tests (`project`),
//! adds the files that they import (`follow`) and picks the main file (`entry`).

mod entry;
mod follow;
mod grader;
mod project;

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{OsStr, OsString};
use std::path::{Component, Path, PathBuf};

use super::cleaning::{cleaned, is_text};
use super::language::{Family, Language, Languages};
use super::lookup::{Lookup, SearchDir, is_inside};
use super::reach::{Reach, Withheld, is_code};
use super::staged::Staged;
use super::{Built, ExtraFile, Owner, Program, installation, java};
use crate::data::Data;
use crate::error::{Context, Error, Result, shown};
use follow::FolderAccess;
pub use project::{ENVIRONMENT_MARK, is_tool_folder};

/// Limits that stop a whole home folder, named by mistake, from being read into memory.
const MAX_FILES: usize = 5_000;
const MAX_BYTES: u64 = 256 << 20;
const MAX_DEPTH: usize = 32;

/// A program's files, by their absolute paths.
#[derive(Clone)]
pub struct SourceFiles<'a> {
    program: &'a Program,
    /// The program's file or folder.
    path: PathBuf,
    /// The program's folder, or the one that its file is in.
    base: PathBuf,
    /// The program's own files, as opposed to its extras and what it includes.
    own: Vec<PathBuf>,
    /// `imported`, `withheld` and `named` are explained in [`Staged`], which takes them over.
    imported: Vec<PathBuf>,
    withheld: Vec<Withheld>,
    named: BTreeSet<PathBuf>,
    /// The files that another one imports.
    in_use: BTreeSet<PathBuf>,
    /// The solution's file that a C or C++ grader includes, and that is not compiled separately.
    included: Option<PathBuf>,
    /// Which of the user's other files it may import.
    reach: Reach,
    files: BTreeMap<PathBuf, Vec<u8>>,
    bytes: u64,
}

impl<'a> SourceFiles<'a> {
    /// Reads the file or folder at `path`. `problem_folders` have their links resolved, and the
    /// program may import from any of them that it lies in.
    pub fn gather(
        program: &'a Program,
        path: &Path,
        languages: &Languages,
        problem_folders: &[PathBuf],
    ) -> Result<Self> {
        let path = normalized(path);
        let base: &Path = match path.parent() {
            Some(folder) if !path.is_dir() => folder,
            _ => &path,
        };
        let mut sources = Self {
            program,
            path: path.clone(),
            base: base.to_owned(),
            own: Vec::new(),
            imported: Vec::new(),
            withheld: Vec::new(),
            named: BTreeSet::new(),
            in_use: BTreeSet::new(),
            included: None,
            reach: Reach::new(&path, problem_folders, program.off_limits.clone()),
            files: BTreeMap::new(),
            bytes: 0,
        };
        let place = |extra: &ExtraFile| normalized(&base.join(&extra.path));
        // A solution that has the name of the grader is moved aside, and not replaced by it.
        let is_source_file = languages.of_file(&path).is_some();
        let is_namesake =
            |extra: &&ExtraFile| is_source_file && extra.compiled && place(extra) == path;
        let namesake = program.extras.iter().find(is_namesake);
        for extra in program.extras.iter().filter(|it| Some(*it) != namesake) {
            sources.files.insert(place(extra), extra.contents.clone());
        }
        if path == base {
            sources.add_folder(&path, languages, 0)?;
        } else {
            sources.add_own(path.clone())?;
        }
        if let Some(grader) = namesake {
            let mut aside = OsString::from("own_");
            aside.push(path.file_name().unwrap_or_default());
            sources.rename(&mut path.clone(), path.with_file_name(aside));
            sources.files.insert(path, grader.contents.clone());
        }
        Ok(sources)
    }

    fn add_own(&mut self, path: PathBuf) -> Result<()> {
        if matches!(&self.program.owner, Owner::Student(root) if !is_inside(&path, root)) {
            let link = shown(&path);
            let message = format!("{link} is a link to a file that was not handed in");
            return Err(Error::new(message));
        }
        self.add(&path)?;
        self.own.push(path);
        Ok(())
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
        let contents = data.to_vec().on_path("read", path)?;
        self.files.insert(path.to_owned(), contents);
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
        let is_environment = folder.join(ENVIRONMENT_MARK).exists();
        for path in paths {
            if path.is_dir() && !path.is_symlink() {
                let name = path.file_name().unwrap_or_default().to_string_lossy();
                if !is_tool_folder(&name, is_environment) {
                    self.add_folder(&path, languages, depth + 1)?;
                }
            } else if path.is_file() && (!path.is_symlink() || self.may_follow(&path, languages)) {
                self.add_own(path)?;
            }
        }
        Ok(())
    }

    /// A link in a program's folder may lead only to code that the program could import.
    fn may_follow(&self, link: &Path, languages: &Languages) -> bool {
        link.canonicalize().is_ok_and(|real| {
            let is_script = real.extension().is_none() && installation::is_executable(&real);
            // A student's link is followed so that `add_own` can report it if it leads outside.
            let is_student = matches!(self.program.owner, Owner::Student(_));
            // A declared submission may be a link to another one, and so may a file in its folder.
            let is_borrowed =
                self.program.owner != Owner::Problem && self.reach.is_another_program(&real);
            let is_in_reach = self.reach.covers(link, &real, link) && !is_borrowed;
            (is_code(&real) || languages.of_file(&real).is_some() || is_script)
                && (is_student || is_in_reach)
        })
    }

    /// Whether the program is a folder with a `build` or `run` script.
    pub fn is_scripted(&self) -> bool {
        let has = |name: &&str| self.files.contains_key(&self.base.join(name));
        self.path == self.base && ["build", "run"].iter().any(has)
    }

    /// The folder that its relative paths start from.
    pub fn base(&self) -> &Path {
        &self.base
    }

    /// The files as they are, for a program in no language of the table.
    pub fn stage_plain(mut self) -> Staged {
        for contents in self.files.values_mut().filter(|contents| is_text(contents)) {
            *contents = cleaned(contents, Family::Plain, &self.program.replacements);
        }
        let script = self.is_scripted().then(|| self.base.join("run"));
        let main = script.unwrap_or_else(|| self.path.clone());
        self.into_staged(&main, &[], &[])
    }

    /// The sources as `language`'s compiler wants them, with all that they import.
    pub fn stage(mut self, language: &Language, lookup: &Lookup) -> Built<Staged> {
        let family = language.family;
        let extras = self.program.extras.iter().filter(|extra| extra.compiled);
        let extras = extras.map(|extra| normalized(&self.base.join(&extra.path)));
        let mut extras = Vec::from_iter(extras.filter(|file| is_source(language, file)));
        if family == Family::Java {
            for file in &mut extras {
                self.name_after_class(file);
            }
        }
        // This comes before imports are followed. Otherwise the grader's import could find another
        // file that lies beside the solution.
        let grader = self.join_grader(language, &extras)?;
        let mut compiled = self.own_sources(language);
        self.leave_out_tests(family, &mut compiled);
        extras.retain(|file| !compiled.contains(file));
        compiled.extend_from_slice(&extras);
        let used_dirs = self.follow_imports(family, &compiled, lookup)?;
        if family == Family::Java {
            for file in &mut compiled {
                if self.own.contains(file) {
                    self.name_after_class(file);
                }
            }
        }
        compiled.retain(|file| Some(file) != self.included.as_ref());
        if family == Family::C && compiled.iter().any(|file| !self.in_use.contains(file)) {
            // A source that another includes would be defined twice.
            compiled.retain(|file| !self.in_use.contains(file) || !self.own.contains(file));
        }
        let main = match &grader {
            // The linker finds the entry of a C program.
            Some(grader) if family != Family::C => grader.clone(),
            _ => self.main_among(language, &compiled)?,
        };
        if family == Family::Python && self.own.contains(&main) {
            self.refuse_idle_grader(&extras)?;
        }
        // If the main file is known, its other files that have a `main` are separate programs.
        if family == Family::C && self.starts_at(&main, &compiled) {
            compiled
                .retain(|file| *file == main || !self.own.contains(file) || !self.has_main(file));
        }
        if family == Family::C && grader.is_some() {
            self.yield_main();
        }
        Ok(self.into_staged(&main, &compiled, &used_dirs))
    }

    /// The program's own files that are in `language`. A single file counts whatever its name.
    fn own_sources(&self, language: &Language) -> Vec<PathBuf> {
        let mut sources = self.own.clone();
        if sources.len() > 1 {
            sources.retain(|file| is_source(language, file));
        }
        sources
    }

    /// Gives a Java source the file name that `javac` demands.
    fn name_after_class(&mut self, file: &mut PathBuf) {
        let renamed = file.with_file_name(java::file_name(&self.text(file), file));
        self.rename(file, renamed);
    }

    /// Renames `file`, and updates the caller's path, unless the new name is taken.
    fn rename(&mut self, file: &mut PathBuf, renamed: PathBuf) {
        if !self.files.contains_key(&renamed) {
            let source = self.files.remove(file).unwrap_or_default();
            self.files.insert(renamed.clone(), source);
            if let Some(own) = self.own.iter_mut().find(|own| *own == file) {
                own.clone_from(&renamed);
            }
            *file = renamed;
        }
    }

    fn text(&self, file: &Path) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.files[file])
    }

    /// The staged files, with paths relative to the deepest folder that holds them all. That keeps
    /// the tree's shape, so that `#include "../x.h"` still works.
    fn into_staged(
        self,
        main: &Path,
        compiled: &[PathBuf],
        dirs: &[(SearchDir, FolderAccess)],
    ) -> Staged {
        let copied = dirs.iter().filter(|it| it.1 == FolderAccess::Copied);
        let paths = self.files.keys().chain(copied.map(|it| &it.0.path));
        let holds_all = |root: &&Path| paths.clone().all(|path| path.starts_with(root));
        let root = self.base.ancestors().find(holds_all).unwrap_or(&self.base);
        let inside = |path: &PathBuf| path.strip_prefix(root).unwrap_or(path).to_owned();
        let search_dirs = dirs.iter().map(|(dir, placement)| match placement {
            FolderAccess::InPlace => dir.clone(),
            _ => SearchDir {
                path: Path::new(".").join(inside(&dir.path)),
                ..*dir
            },
        });
        let files = self.files.into_iter();
        Staged {
            main: inside(&main.to_owned()),
            compiled: compiled.iter().map(inside).collect(),
            search_dirs: search_dirs.collect(),
            has_grader: !self.own.iter().any(|own| own == main),
            named: self.named,
            withheld: self.withheld,
            imported: self.imported,
            files: files.map(|(at, text)| (inside(&at), text.into())).collect(),
        }
    }
}

fn is_hidden(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".")
}

/// Whether `file` is in `language`. Any Python accepts `.py`, even if it has another extension too.
fn is_source(language: &Language, file: &Path) -> bool {
    let is_py = file.extension().is_some_and(|extension| extension == "py");
    language.owns(file) || (language.family == Family::Python && is_py)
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
