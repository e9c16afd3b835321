//! A program as a problem describes it, before anything is built.

use std::path::PathBuf;

use crate::error::shown;

/// Where a program's sources are, and how to build them.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Program {
    pub origin: Origin,
    /// A key of the language table. `None` goes by the file's extension.
    pub language: Option<String>,
    /// Added to the compiler's command line, or to the interpreter's.
    pub flags: Vec<String>,
    /// The main file or class of a program of several files.
    pub entry: Option<String>,
    /// Folders that are searched for `#include`d headers. Only the headers in use are copied.
    pub include_dirs: Vec<PathBuf>,
    /// Files laid over the sources before the build, such as graders and generated headers.
    pub extras: Vec<ExtraFile>,
    /// The name under which a grader among the extras imports it, in Python or Pascal. The grader
    /// is then the main file.
    pub module: Option<String>,
    /// Pairs of a pattern and its replacement, applied to every source file.
    pub replacements: Vec<(String, String)>,
    /// Whether to build it with ASan and UBSan, if it is in C or C++.
    pub sanitize: bool,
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

/// A file that the build sees, whatever the disk holds at its path.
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
            language: None,
            flags: Vec::new(),
            entry: None,
            include_dirs: Vec::new(),
            extras: Vec::new(),
            module: None,
            replacements: Vec::new(),
            sanitize: false,
        }
    }

    pub fn at(path: impl Into<PathBuf>) -> Self {
        Self::new(Origin::Path(path.into()))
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
