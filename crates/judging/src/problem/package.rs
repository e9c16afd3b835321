//! A *package* is a problem in another system's format, such as Kattis's, and a *loader* is the
//! function that reads one format. Loaders get files here, so that no path or link leads outside.

use std::cell::RefCell;
use std::collections::HashSet;
use std::fs;
use std::path::{Component, Path, PathBuf};

use super::Problem;
use super::settings::{Node, SettingsFile, Syntax};
use super::sources::files_of;
use super::tree::{self, TreeEntry};
use judge_exec::data::Data;
use judge_exec::error::{Context, Error, Result, shown};
use judge_exec::program::{ExtraFile, Languages};

/// The largest grader or included file, in bytes. Each solution holds a copy in memory.
const EXTRA_LIMIT: u64 = 64 << 20;

/// A folder, or an unpacked zip.
pub struct Package {
    pub name: String,
    /// A canonical path, with no symbolic links in it.
    pub root: PathBuf,
    pub zipped: bool,
    /// The folder around it in which links may lead to shared files: the contest that the user
    /// named, or the Git repository that the package is part of.
    pub shared: Option<PathBuf>,
    /// The table of languages, with the changes of any `judge.toml` in the package.
    pub languages: Languages,
    /// The settings files that its loader has opened.
    opened: RefCell<Vec<Node>>,
}

impl Package {
    pub fn new(name: String, root: PathBuf, zipped: bool) -> Self {
        Self {
            name,
            root,
            zipped,
            shared: None,
            languages: Languages::default(),
            opened: RefCell::default(),
        }
    }

    /// An empty problem with the package's name, folder and languages.
    pub fn problem(&self) -> Problem {
        Problem {
            languages: self.languages.clone(),
            ..Problem::new(&self.name, &self.root)
        }
    }

    /// The language of the program at `path`, if `[languages]` in `judge.toml` has reassigned the
    /// extension of one of its sources.
    pub fn changed_language(&self, path: &Path) -> Option<String> {
        let changed = |file: &PathBuf| {
            let name = &self.languages.of_file(file)?.name;
            let built_in = Languages::default();
            let is_usual = built_in.of_file(file).is_some_and(|it| it.name == *name);
            (!is_usual).then(|| name.clone())
        };
        files_of(path).iter().find_map(changed)
    }

    /// Makes the first of `paths` that is there the statement. No verdict depends on it, so an
    /// error is only a warning.
    pub fn find_statement(&self, paths: &[&str], problem: &mut Problem) {
        let found = self.find_any(paths);
        match found.map_err(|error| error.during("the statement is left out")) {
            Ok(path) => problem.metadata.statement = path,
            Err(warning) => problem.warnings.push(warning),
        }
    }

    /// The file or folder at `path`, if there is one. Fails if it, or a link in it, leads outside.
    pub fn find(&self, path: impl AsRef<Path>) -> Result<Option<PathBuf>> {
        let path = tree::tidy(&self.root.join(path));
        if !path.exists() {
            return Ok(None);
        }
        if path.components().any(|part| part == Component::ParentDir) {
            confine(&self.root, None, &path)?;
        }
        confine(&self.root, self.shared.as_deref(), &path)?;
        Ok(Some(path))
    }

    /// The first of `paths` that is there.
    pub fn find_any(&self, paths: &[&str]) -> Result<Option<PathBuf>> {
        let mut found = paths.iter().filter_map(|path| self.find(path).transpose());
        found.next().transpose()
    }

    /// As [`Self::find`], but the file must be there. `role` names it in the error, as "checker".
    pub fn need(&self, role: &str, path: impl AsRef<Path>) -> Result<PathBuf> {
        let path = path.as_ref();
        self.find(path)?.ok_or_else(|| {
            let message = format!("the {role} {} is missing", shown(&self.root.join(path)));
            Error::new(message).help("put the file back, or fetch the package again")
        })
    }

    /// What the folder at `path` holds; nothing if there is no such folder.
    pub fn children(&self, path: impl AsRef<Path>) -> Result<Vec<TreeEntry>> {
        match self.find(path)? {
            Some(folder) if folder.is_dir() => tree::children(&folder),
            _ => Ok(Vec::new()),
        }
    }

    /// Opens the settings file at `path`, if there is one.
    pub fn settings(&self, path: impl AsRef<Path>, syntax: Syntax) -> Result<Option<Node>> {
        let open = |path: PathBuf| self.open_settings(SettingsFile::read(&path)?, syntax);
        self.find(path)?.map(open).transpose()
    }

    pub fn need_settings(&self, path: &str, syntax: Syntax) -> Result<Node> {
        let file = SettingsFile::read(&self.need("settings file", path)?)?;
        self.open_settings(file, syntax)
    }

    /// Parses a settings file. The loader must then read each of its keys, or declare it harmless.
    pub fn open_settings(&self, file: SettingsFile, syntax: Syntax) -> Result<Node> {
        let root = syntax.parse(file)?;
        self.opened.borrow_mut().push(root.clone());
        Ok(root)
    }

    /// Runs the package's loader. Fails if that leaves a key unread in any file that it opened.
    pub fn load_with(&self, loader: fn(&Self) -> Result<Problem>) -> Result<Problem> {
        let loaded = loader(self);
        let opened = self.opened.take();
        let problem =
            loaded.map_err(|error| opened.iter().find_map(Node::misspelling).unwrap_or(error))?;
        opened.iter().try_for_each(Node::refuse_unread)?;
        Ok(problem)
    }
}

/// The Git repository that tracks `file`. A package that merely lies in the user's repository, as a
/// stranger's might, is no part of it.
pub fn repository_of(file: &Path) -> Option<&Path> {
    let root = file.ancestors().find(|it| it.join(".git").exists())?;
    let index = fs::read(root.join(".git/index")).ok()?;
    // In Git's index, each path follows the low byte of its length, and ends in a NUL. Git itself
    // is not asked, since a repository's settings can make it run programs.
    let path = file.strip_prefix(root).ok()?.as_os_str().as_encoded_bytes();
    let entry = [&[path.len() as u8], path, &[0]].concat();
    memchr::memmem::find(&index, &entry).map(|_| root)
}

/// Refuses `path` if it, or any link that can be reached from it, leads outside `root`. It may also
/// lead into `shared`, except to hidden files such as `.git/config`.
pub fn confine(root: &Path, shared: Option<&Path>, path: &Path) -> Result<()> {
    let mut pending = vec![path.to_owned()];
    let mut seen = HashSet::new();
    while let Some(path) = pending.pop() {
        // A broken link exposes no file.
        let Ok(real) = path.canonicalize() else {
            continue;
        };
        let in_shared = shared.and_then(|folder| real.strip_prefix(folder).ok());
        let is_hidden = |name: &std::ffi::OsStr| name.as_encoded_bytes().starts_with(b".");
        let is_visible = |path: &Path| !path.iter().any(is_hidden);
        if !real.starts_with(root) && !in_shared.is_some_and(is_visible) {
            let message = format!("{} leads outside the package", shown(&path));
            let help = "put a copy of the file in the package, or name a folder that holds both \
                        with -C, and the problem with -p";
            return Err(Error::new(message).help(help));
        }
        if real.is_dir() && seen.insert(real.clone()) {
            for entry in fs::read_dir(&real).on_path("list", &real)? {
                let entry = entry.on_path("list", &real)?;
                if !entry.file_type().is_ok_and(|kind| kind.is_file()) {
                    pending.push(entry.path());
                }
            }
        }
    }
    Ok(())
}

/// The file at `path`, to be laid beside a solution under `name`.
pub fn extra(name: &str, path: &Path) -> Result<ExtraFile> {
    let data = Data::read_raw(path)?;
    if data.len() > EXTRA_LIMIT {
        let message = format!("the file is larger than {} MiB", EXTRA_LIMIT >> 20);
        return Err(Error::new(message).in_file(path));
    }
    Ok(ExtraFile {
        path: name.into(),
        contents: data.to_vec().on_path("read", path)?,
        compiled: true,
    })
}

/// The error for a feature that judge lacks, and that could change a verdict.
pub fn unsupported(feature: &str) -> Error {
    Error::new(format!(
        "{feature} is not supported, and verdicts would be wrong without it"
    ))
}
