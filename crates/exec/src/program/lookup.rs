//! Where a program's imports are sought, and which files it may import.
//!
//! A compiler cannot read the user's folders, so what a source imports from them is copied for it.
//! Only source code is: `#include "1.ans"` finds nothing.

use std::path::{Path, PathBuf};

use super::reach::{Reach, Refusal, is_code, is_header};
use super::{Owner, Program};
use crate::data::Data;

/// The variables of the user's shell that decide what a program can import.
pub const IMPORT_VARIABLES: [&str; 6] = [
    "CPATH",
    "C_INCLUDE_PATH",
    "CPLUS_INCLUDE_PATH",
    "PYTHONPATH",
    "PYTHONUSERBASE",
    "PYTHONNOUSERSITE",
];

/// GCC's options that name a folder of headers, each with its short form.
const FOLDER_OPTIONS: [(&str, &str); 6] = [
    ("-I", "-I"),
    ("-iquote", "-iquote"),
    ("-isystem", "-isystem"),
    ("-idirafter", "-idirafter"),
    ("--include-directory-after", "-idirafter"),
    ("--include-directory", "-I"),
];
/// GCC's options that name a header to be read before the source.
const HEADER_OPTIONS: [&str; 3] = ["-include", "-imacros", "--include"];

/// What confined programs may read besides the system's files, and what they never may.
#[derive(Debug, Default)]
pub struct Visibility {
    /// The paths of `--allow-read`.
    pub allowed: Vec<PathBuf>,
    /// Folders that hold answers, and stay unreadable even below a readable one.
    pub hidden: Vec<PathBuf>,
    /// The cases' files that have no extension, and so could be mistaken for headers.
    pub cases: Vec<PathBuf>,
    /// Whether Cargo, which is not confined, may build whatever the user or a problem names.
    pub cargo: bool,
}

impl Visibility {
    /// The hidden folders that exist, with links resolved.
    pub(super) fn real_hidden(&self) -> Vec<PathBuf> {
        Vec::from_iter(self.hidden.iter().flat_map(|path| path.canonicalize()))
    }
}

/// A folder of headers or modules.
#[derive(Debug, Clone, PartialEq, Hash)]
pub struct SearchDir {
    /// The option that gives it to a C compiler, which decides its place in the order of search.
    pub option: &'static str,
    pub path: PathBuf,
}

impl SearchDir {
    pub fn new(path: PathBuf) -> Self {
        Self { option: "-I", path }
    }
}

/// The search path of one program, and the limits on what it may import.
pub struct Lookup<'a> {
    pub dirs: Vec<SearchDir>,
    /// Files to copy though no source plainly names them, such as those of `#include MACRO`.
    pub wanted: Vec<PathBuf>,
    /// The paths that its compiler and its runs can read directly, with no copy.
    pub readable: Vec<PathBuf>,
    program: &'a Program,
    visibility: &'a Visibility,
}

impl<'a> Lookup<'a> {
    pub fn new(program: &'a Program, visibility: &'a Visibility, readable: Vec<PathBuf>) -> Self {
        Self {
            dirs: Vec::new(),
            wanted: Vec::new(),
            readable,
            program,
            visibility,
        }
    }

    /// Moves the folders of headers from a C compiler's `flags` to `dirs`. A relative one is sought
    /// in `base`, and then in each folder above it.
    pub fn take_include_flags(&mut self, flags: &mut Vec<String>, base: &Path) {
        let holder = |name: &str| base.ancestors().find(|it| it.join(name).exists());
        let mut words = std::mem::take(flags).into_iter();
        while let Some(word) = words.next() {
            // The value of `option`, if this word is that option: `-I x`, `-Ix` or `--option=x`.
            let mut value_of = |option: &str| match word.strip_prefix(option)? {
                "" => words.next(),
                value if option.starts_with("--") => value.strip_prefix('=').map(str::to_owned),
                value => Some(value.to_owned()),
            };
            let mut folders = FOLDER_OPTIONS.iter();
            let mut headers = HEADER_OPTIONS.iter();
            if let Some((option, name)) = folders.find_map(|it| Some((it.1, value_of(it.0)?))) {
                if let Some(folder) = holder(&name) {
                    let path = folder.join(&name);
                    self.dirs.push(SearchDir { option, path });
                }
            } else if let Some((option, name)) = headers.find_map(|it| Some((it, value_of(it)?))) {
                // The flag stays, and the header is copied like one that a source includes.
                if let Some(folder) = holder(&name) {
                    self.dirs.push(SearchDir {
                        option: "-iquote",
                        path: folder.to_owned(),
                    });
                }
                self.wanted.push(name.clone().into());
                flags.extend([option.to_string(), name]);
            } else {
                flags.push(word);
            }
        }
    }

    /// Adds the folders of headers that the problem and the user's shell name.
    pub fn add_include_dirs(&mut self, language: &str) {
        let declared = self.program.include_dirs.iter().cloned();
        self.dirs.splice(..0, declared.map(SearchDir::new));
        let for_c = (language == "c").then_some(("C_INCLUDE_PATH", "-isystem"));
        let variables = [("CPATH", "-I"), ("CPLUS_INCLUDE_PATH", "-isystem")];
        for (variable, option) in for_c.into_iter().chain(variables) {
            for path in self.folders_in(variable) {
                if !self.dirs.iter().any(|known| known.path == path) {
                    self.dirs.push(SearchDir { option, path });
                }
            }
        }
    }

    /// The folders that an environment variable lists. A student's program gets none, since they
    /// are the teacher's own libraries.
    pub fn folders_in(&self, variable: &str) -> Vec<PathBuf> {
        if matches!(self.program.owner, Owner::Student(_)) {
            return Vec::new();
        }
        let list = std::env::var_os(variable).filter(|list| !list.is_empty());
        // An empty item stands for the shell's folder.
        let items = list.iter().flat_map(std::env::split_paths);
        let folders = items.flat_map(|item| Path::new(".").join(item).canonicalize());
        folders.collect()
    }

    pub fn is_readable(&self, path: &Path) -> bool {
        let real = path.canonicalize().unwrap_or_default();
        self.readable.iter().any(|root| real.starts_with(root))
    }

    /// Why `file`, which `importer` names, may not be copied into the build; `None` if it may.
    /// `dir` is the search folder that it was found in.
    pub fn refusal(
        &self,
        file: &Path,
        importer: &Path,
        dir: Option<&Path>,
        reach: &Reach,
    ) -> Option<Refusal> {
        let Ok(real) = file.canonicalize() else {
            return Some(Refusal::NotCode);
        };
        // A file under `--allow-read` may be copied. It is not enough that the program can read the
        // path: `judge` makes the copy, and in /proc it would see more than the program does.
        let mut allowed = self.visibility.allowed.iter();
        if allowed.any(|root| real.starts_with(root)) && self.is_readable(&real) {
            return None;
        }
        let dir = dir.and_then(|dir| dir.canonicalize().ok());
        let library = dir.filter(|dir| real.starts_with(dir));
        let library = library.as_deref();
        let is_bare_header = || library.is_some_and(|dir| self.is_bare_header(&real, dir));
        if matches!(&self.program.owner, Owner::Student(own) if !is_inside(&real, own)) {
            // A library that holds a problem or the class's files could hold solutions too.
            let hidden = self.visibility.real_hidden();
            let is_apart = |dir: &Path| !hidden.iter().any(|folder| folder.starts_with(dir));
            let is_allowed =
                library.is_some_and(is_apart) && (is_header(&real) || is_bare_header());
            return (!is_allowed).then_some(Refusal::NotHandedIn);
        }
        let is_on_search_path =
            library.is_some() || self.dirs.iter().any(|dir| file.starts_with(&dir.path));
        if !is_code(&real) && !is_bare_header() {
            Some(Refusal::NotCode)
        } else if reach.is_another_program(&real) {
            Some(Refusal::AnotherProgram)
        } else if !is_on_search_path && !reach.covers(file, &real, importer) {
            Some(Refusal::OutsideProject)
        } else {
            None
        }
    }

    /// Whether `file` is a header with no extension, such as `<atcoder/all>`. A case or a private
    /// file may have none either, so it must also look like C, and be neither hidden nor a case.
    fn is_bare_header(&self, file: &Path, library: &Path) -> bool {
        let mut parts = file.strip_prefix(library).unwrap_or(file).iter();
        let is_same = |case: &PathBuf| case.canonicalize().is_ok_and(|case| case == file);
        let looks_like_c = || {
            let text = Data::read_raw(file).ok()?.head(64 << 10).ok()?;
            let text = String::from_utf8_lossy(&text);
            let directives = ["#include", "#define", "#pragma", "#if"];
            let is_c = |line: &str| {
                line.ends_with([';', '}']) || directives.iter().any(|it| line.starts_with(it))
            };
            Some(text.lines().map(str::trim).any(is_c))
        };
        file.extension().is_none()
            && !parts.any(|part| part.as_encoded_bytes().starts_with(b"."))
            && looks_like_c() == Some(true)
            && !self.visibility.cases.iter().any(is_same)
    }
}

/// Whether `file` is `root` or lies in it, wherever links lead. `root` itself may not be a link.
pub fn is_inside(file: &Path, root: &Path) -> bool {
    let real = file.canonicalize().unwrap_or_default();
    !root.is_symlink() && root.canonicalize().is_ok_and(|root| real.starts_with(root))
}
