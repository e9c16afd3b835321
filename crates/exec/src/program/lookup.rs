//! Where a program's imports are sought, and which files it may import.
//!
//! A compiler cannot read the user's folders, so what a source imports from them is copied for it.
//! Only source code is: `#include "1.ans"` finds nothing.

use std::path::{Path, PathBuf};

use super::builder::Visibility;
use super::reach::{Reach, Refusal};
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

const HEADER_EXTENSIONS: &str = "h H hh hpp hxx h++ inc inl ipp tcc tpp txx def";
const SOURCE_EXTENSIONS: &str = "c C cc cpp cxx c++ rs py java js mjs cjs pas pp";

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
    /// Files that it needs though no source plainly names them, such as those of `#include MACRO`.
    pub wanted: Vec<PathBuf>,
    /// What its compiler and its runs can read in place.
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

    /// Moves the folders of headers out of a C compiler's `flags`. A relative one is sought from
    /// `base` upwards.
    pub fn take_include_flags(&mut self, flags: &mut Vec<String>, base: &Path) {
        let holder = |name: &str| base.ancestors().find(|it| it.join(name).exists());
        let mut words = std::mem::take(flags).into_iter();
        while let Some(word) = words.next() {
            let mut value_of = |option: &str| match word.strip_prefix(option)? {
                "" => words.next(),
                value if option.starts_with("--") => value.strip_prefix('=').map(str::to_owned),
                value => Some(value.to_owned()),
            };
            let mut folders = FOLDER_OPTIONS.iter();
            if let Some((option, name)) = folders.find_map(|it| Some((it.1, value_of(it.0)?))) {
                let path = holder(&name).map(|folder| folder.join(&name));
                self.dirs
                    .extend(path.map(|path| SearchDir { option, path }));
                continue;
            }
            let mut headers = HEADER_OPTIONS.iter();
            match headers.find_map(|option| Some((option, value_of(option)?))) {
                None => flags.push(word),
                Some((option, name)) => {
                    let (option, path) = (option.to_string(), holder(&name).map(Path::to_owned));
                    self.dirs.extend(path.map(|path| SearchDir {
                        option: "-iquote",
                        path,
                    }));
                    self.wanted.push(name.clone().into());
                    flags.extend([option, name]);
                }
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

    /// The folders that an environment variable lists. The user's own library is not a student's.
    pub fn folders_in(&self, variable: &str) -> Vec<PathBuf> {
        let list = std::env::var_os(variable).filter(|list| !list.is_empty());
        let list = list.filter(|_| !matches!(self.program.owner, Owner::Student(_)));
        // An empty item stands for the shell's folder.
        let items = list.iter().flat_map(std::env::split_paths);
        let folders = items.flat_map(|item| Path::new(".").join(item).canonicalize());
        folders.collect()
    }

    pub fn is_readable(&self, path: &Path) -> bool {
        let real = path.canonicalize().unwrap_or_default();
        self.readable.iter().any(|root| real.starts_with(root))
    }

    /// Why `file`, which `importer` names, may not be copied into the build. `dir` is the search
    /// folder that it was found in.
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
        // Not all that a program can read: in /proc, `judge` would see more than the program does.
        let mut allowed = self.visibility.allowed.iter();
        if allowed.any(|root| real.starts_with(root)) && self.is_readable(&real) {
            return None;
        }
        let dir = dir.and_then(|dir| dir.canonicalize().ok());
        let library = dir.filter(|dir| real.starts_with(dir));
        let is_bare_header = || {
            library
                .as_ref()
                .is_some_and(|it| self.is_bare_header(&real, it))
        };
        if matches!(&self.program.owner, Owner::Student(own) if !is_inside(&real, own)) {
            // A library that holds a problem or the class's files could hold solutions too.
            let mut hidden = self
                .visibility
                .hidden
                .iter()
                .flat_map(|it| it.canonicalize());
            let is_apart = |dir: &PathBuf| !hidden.any(|it| it.starts_with(dir));
            let is_allowed =
                library.as_ref().is_some_and(is_apart) && (is_header(&real) || is_bare_header());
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

    /// A library may have headers with no extension, as `<atcoder/all>` is. So may a case, or any
    /// other file of a user whose include path holds the home folder.
    fn is_bare_header(&self, file: &Path, library: &Path) -> bool {
        let mut parts = file.strip_prefix(library).unwrap_or(file).iter();
        let mut cases = self
            .visibility
            .cases
            .iter()
            .flat_map(|it| it.canonicalize());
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
            && !cases.any(|case| case == file)
    }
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

/// Whether `file` is `root` or lies in it, wherever links lead. `root` itself may not be a link.
pub fn is_inside(file: &Path, root: &Path) -> bool {
    let real = file.canonicalize().unwrap_or_default();
    !root.is_symlink() && root.canonicalize().is_ok_and(|root| real.starts_with(root))
}
