//! Decides which of the user's source files a program may import or include.
//!
//! A program can print whatever it imports. So it gets the files of the project that it lies in,
//! and none of the user's others. A solution also gets none of the problem's programs.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::error::shown;

const HEADER_EXTENSIONS: &str = "h H hh hpp hxx h++ inc inl ipp tcc tpp txx def";
const SOURCE_EXTENSIONS: &str = "c C cc cpp cxx c++ rs py java js mjs cjs pas pp";

/// The files that one program may import, beyond those of its search path.
#[derive(Clone)]
pub struct Reach {
    /// The program's own file or folder. All paths here are real: they have their links resolved.
    own: PathBuf,
    /// Its folder, its problem's folder and its Git repository.
    folders: Vec<PathBuf>,
    /// The programs that it may not import, such as the reference.
    off_limits: Arc<Vec<PathBuf>>,
}

/// A file that a source names, and that it may not import.
#[derive(Debug, Clone)]
pub struct Withheld {
    pub file: PathBuf,
    pub reason: Refusal,
}

/// Why a file may not be imported.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Refusal {
    NotCode,
    /// The program is a student's, and the file is not part of what the student handed in.
    NotHandedIn,
    AnotherProgram,
    OutsideProject,
}

impl Reach {
    /// For the source file or folder at `path`. Only the `problem_folders` that hold it count.
    pub fn new(path: &Path, problem_folders: &[PathBuf], off_limits: Arc<Vec<PathBuf>>) -> Self {
        let own = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let mut folders = Vec::new();
        // If the source is a link, the project around the link and that around its target count.
        for place in [path, &own] {
            let folder = place.ancestors().find(|it| it.is_dir());
            let Some(folder) = folder.and_then(|it| it.canonicalize().ok()) else {
                continue;
            };
            let problems = problem_folders.iter().filter(|it| folder.starts_with(it));
            folders.extend(problems.cloned());
            let mut private = folder.ancestors().take_while(|it| !is_shared(it));
            let repository = private.find(|it| it.join(".git").exists());
            folders.extend(repository.map(Path::to_owned));
            folders.push(folder);
        }
        Self {
            own,
            folders,
            off_limits,
        }
    }

    /// Whether the file with the path `real` belongs to a program that this one may not use.
    pub fn is_another_program(&self, real: &Path) -> bool {
        let mut programs = self.off_limits.iter();
        !real.starts_with(&self.own)
            && programs.any(|other| real.starts_with(other) && !self.own.starts_with(other))
    }

    /// Whether `file`, whose real path is `real`, is in the project. Contestants often keep headers
    /// above their contests' folders, or link to them. So a header also counts if it has a folder
    /// in common with its `importer`, other than a shared one such as the home folder.
    pub fn covers(&self, file: &Path, real: &Path, importer: &Path) -> bool {
        let is_inside = |path: &Path| self.folders.iter().any(|folder| path.starts_with(folder));
        let is_near = || {
            let common = importer.ancestors().find(|folder| file.starts_with(folder));
            is_inside(file) || common.is_some_and(|folder| !is_shared(folder))
        };
        is_inside(real) || is_header(real) && is_near()
    }
}

impl Withheld {
    /// Whether a compiler's or a runtime's `message` seems to be about this file.
    pub fn is_named_in(&self, message: &str) -> bool {
        let module: &Path = match self.file.parent() {
            Some(package) if self.file.ends_with("__init__.py") => package,
            _ => &self.file,
        };
        let stem = module.file_stem().unwrap_or_default().to_string_lossy();
        let is_word = |(at, _): (usize, &str)| {
            !message[..at].ends_with(char::is_alphanumeric)
                && !message[at + stem.len()..].starts_with(char::is_alphanumeric)
        };
        message.match_indices(&*stem).any(is_word)
    }

    /// Why it is withheld, and what helps.
    pub fn explain(&self) -> String {
        let file = shown(&self.file);
        let allow = format!("`--allow-read {file}` lets it read this file too");
        match self.reason {
            Refusal::NotCode => format!("a build can read only source code; {allow}"),
            Refusal::NotHandedIn => "a student's program can import only its own files".into(),
            Refusal::AnotherProgram => format!(
                "a solution cannot import {file}, which is another solution or one of the \
                 problem's programs; move the code that they share to a file of its own"
            ),
            Refusal::OutsideProject => format!(
                "a program can import only from its own folder, problem and repository; {allow}"
            ),
        }
    }
}

/// Whether `folder` holds unrelated files: it is the home or temporary folder, or above one.
pub fn is_shared(folder: &Path) -> bool {
    let home = std::env::home_dir().unwrap_or_default();
    let shared = [home, std::env::temp_dir(), "/tmp".into(), "/home".into()];
    shared.iter().any(|it| {
        it.starts_with(folder) || it.canonicalize().is_ok_and(|real| real.starts_with(folder))
    })
}

pub fn is_code(path: &Path) -> bool {
    has_extension(path, SOURCE_EXTENSIONS) || is_header(path)
}

pub fn is_header(path: &Path) -> bool {
    has_extension(path, HEADER_EXTENSIONS)
}

fn has_extension(path: &Path, list: &str) -> bool {
    (path.extension()).is_some_and(|extension| list.split(' ').any(|it| extension == it))
}
