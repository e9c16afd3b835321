//! A program as a problem describes it, before anything is built.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::BuildError;
use crate::error::{Error, shown};

/// Where a program's sources are, and how to build them.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Program {
    pub origin: Origin,
    pub owner: Owner,
    /// A key of the language table. `None` goes by the file's extension.
    pub language: Option<String>,
    /// Added to the compiler's command line, or to the interpreter's.
    pub flags: Vec<String>,
    /// The main file or class of a program of several files.
    pub entry: Option<String>,
    /// Folders that are searched for `#include`d headers. Only the headers in use are copied.
    pub include_dirs: Vec<PathBuf>,
    /// Files added to the sources before the build, such as generated headers and graders (the
    /// problem's code that calls a solution's).
    pub extras: Vec<ExtraFile>,
    /// Files that lie in its working folder when it runs.
    pub working_files: Vec<ExtraFile>,
    /// The module name by which a grader among the extras imports it, if the problem's format fixes
    /// one (for Python, Pascal or Rust). Otherwise the name is read from the grader's source.
    pub module: Option<String>,
    /// The real paths of the programs that it may not import. Its own may be among them.
    pub off_limits: Arc<Vec<PathBuf>>,
    /// Pairs of a pattern and its replacement, applied to every source file.
    pub replacements: Vec<(String, String)>,
    /// Whether to build it with ASan and UBSan, if it is in C or C++.
    pub sanitize: bool,
    /// Whether to build it so that it reports its branches and comparisons.
    pub instrument: bool,
    /// Whether to leave out the check of a Python script's syntax, so that an error shows as RE.
    pub skips_syntax_check: bool,
    /// If set, only this [version of its language](super::Runnable::standard) is tried.
    pub standard: Option<usize>,
}

/// Whose code a program is, which decides what its build may use.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Owner {
    /// A problem declares it.
    Problem,
    /// The user has named it on the command line. Only such a source can be built by Cargo.
    User,
    /// A student has handed it in as this file or folder. It may import only from there, and
    /// headers of the problem's libraries.
    Student(PathBuf),
}

/// Where a program comes from. Paths are absolute.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Origin {
    /// A source file, an executable, or a folder (with `build` and `run` scripts, or without).
    Path(PathBuf),
    /// A command line whose relative paths start from `base`.
    Command { words: Vec<String>, base: PathBuf },
    /// A binary of the Cargo package in `folder`.
    Cargo { folder: PathBuf, bin: String },
}

/// A file that is supplied from memory. It takes the place of any file on disk at its path.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct ExtraFile {
    /// Absolute, or relative to the folder of the program's sources.
    pub path: PathBuf,
    pub contents: Vec<u8>,
    /// Whether it is compiled with the sources, if it is in their language.
    pub compiled: bool,
}

impl Program {
    pub fn new(origin: Origin) -> Self {
        Self {
            origin,
            owner: Owner::Problem,
            language: None,
            flags: Vec::new(),
            entry: None,
            include_dirs: Vec::new(),
            extras: Vec::new(),
            working_files: Vec::new(),
            module: None,
            off_limits: Arc::default(),
            replacements: Vec::new(),
            sanitize: false,
            instrument: false,
            skips_syntax_check: false,
            standard: None,
        }
    }

    pub fn at(path: impl Into<PathBuf>) -> Self {
        Self::new(Origin::Path(path.into()))
    }

    /// The real paths of the files and folders that hold its code.
    pub fn source_paths(&self) -> Vec<PathBuf> {
        let paths = match &self.origin {
            Origin::Path(path) => vec![path.clone()],
            Origin::Command { words, base } => {
                let named = words.iter().map(|word| base.join(word));
                named.filter(|path| path.is_file()).collect()
            }
            Origin::Cargo { folder, bin } => {
                let usual = [
                    "src/main.rs",
                    &format!("src/bin/{bin}.rs"),
                    &format!("src/bin/{bin}"),
                ];
                usual.map(|path| folder.join(path)).into()
            }
        };
        paths.iter().flat_map(|path| path.canonicalize()).collect()
    }

    /// The error for a folder in which each of `mains` could be the program's start.
    pub(super) fn several_programs(&self, mains: &[impl AsRef<Path>]) -> BuildError {
        let name = |main: &Path| match &self.origin {
            Origin::Path(folder) if let Ok(inside) = main.strip_prefix(folder) => {
                inside.display().to_string()
            }
            _ => main.display().to_string(),
        };
        let mains = Vec::from_iter(mains.iter().map(|main| name(main.as_ref())));
        let list = mains.join(", ");
        let message = format!("{} holds several programs: {list}", self.name());
        let help = "name one of the files, or set `entry` for the folder in judge.toml";
        let error = Error::new(message).help(help);
        BuildError::Ambiguous { mains, error }
    }

    /// What messages call it.
    pub fn name(&self) -> String {
        match &self.origin {
            Origin::Path(path) => shown(path),
            Origin::Command { words, .. } => words.join(" "),
            Origin::Cargo { bin, .. } => bin.clone(),
        }
    }
}
