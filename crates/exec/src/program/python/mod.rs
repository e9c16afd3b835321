//! Lets a sandboxed Python program import the same modules that it could in the user's shell.
//!
//! Installed packages are read in place. Any other folder of the search path could hold answers or
//! private files, so the modules that the program imports from it are copied. A *key* is a hash
//! that cached results depend on, and a *stamp* is a key made of files' sizes and times.

mod imports;

use std::collections::HashSet;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

pub use imports::{Imports, is_script};

use super::builder::{BuildStep, Builder};
use super::lookup::{Lookup, SearchDir};
use super::staged::Staged;
use super::toolchain::{Tool, ask};
use super::{Runnable, dependencies};
use crate::store::{Key, Store, children};

/// The file that the script of [`question`] writes.
const ANSWER: &str = "search-path";

/// What an interpreter can import besides a program's own files.
pub(super) struct Environment {
    standard_modules: HashSet<String>,
    /// The folders of installed packages.
    installed: Vec<PathBuf>,
    /// What `pip install --user` installs into.
    user_base: Option<OsString>,
    /// Changes when a package is installed or removed.
    key: Key,
}

impl Builder {
    /// Asks the first Python among `tools` where it seeks modules, and adds the places to `lookup`.
    pub(super) fn python(&self, tools: &[Tool], lookup: &mut Lookup) -> Option<Environment> {
        let tool = tools.iter().find(|tool| tool.is_python())?;
        let (user_base, user_folders) = user_packages().unzip();
        let user_base = user_base.map(|base| setting("PYTHONUSERBASE", base));
        let user_folders = user_folders.unwrap_or_default();
        let env = Vec::from_iter(user_base.iter().map(|it| it.to_string_lossy().into_owned()));
        let entry = self.perform(&BuildStep {
            argv: vec![tool.path.clone().into(), "-c".into(), question().into()],
            env: &env,
            tools: std::slice::from_ref(tool),
            inputs: user_folders.clone(),
            product: Some(ANSWER),
            ..BuildStep::new(&Staged::default())
        });
        let entry = entry.ok()?;
        let answer = fs::read_to_string(entry.join(ANSWER)).ok()?;
        let (standard_modules, folders) = answer.split_once('\n')?;

        let mut key = Key::new("python").with(Store::digest(&entry));
        let mut installed = Vec::new();
        for folder in lookup.folders_in("PYTHONPATH") {
            // The sandbox may never read a folder that holds a problem, even one with packages.
            let as_list = std::slice::from_ref(&folder);
            let is_open = || self.readable(as_list).contains(&folder);
            if lookup.is_readable(&folder) || (is_installation(&folder) && is_open()) {
                key = key.with_stamp(&folder);
                installed.push(folder.clone());
                lookup.readable.push(folder.clone());
            }
            lookup.dirs.push(SearchDir::new(folder));
        }
        for folder in folders.lines().map(PathBuf::from) {
            if user_folders.contains(&folder) || lookup.is_readable(&folder) {
                installed.push(folder);
            } else {
                // A `.pth` file names it, as after `pip install --editable`.
                lookup.dirs.push(SearchDir::new(folder));
            }
        }
        Some(Environment {
            standard_modules: standard_modules.split(' ').map(str::to_owned).collect(),
            installed,
            user_base,
            key,
        })
    }

    /// Lets `runnable` import from `environment`, and makes its key depend on what it may import.
    /// `sources` are its files and their folder in the cache, if they are known to be all its code.
    pub(super) fn add_python(
        &self,
        runnable: &mut Runnable,
        environment: &Environment,
        lookup: &Lookup,
        sources: Option<(&Staged, &Path)>,
    ) {
        let search_path = match sources {
            Some((staged, entry)) => {
                runnable.key = runnable.key.with_settings(&staged.search_dirs);
                Vec::from_iter(staged.search_dirs.iter().map(|dir| entry.join(&dir.path)))
            }
            None => lookup.dirs.iter().map(|dir| dir.path.clone()).collect(),
        };
        let invocation = &mut runnable.invocation;
        invocation.variables.extend(environment.user_base.clone());
        let search_path = std::env::join_paths(search_path).unwrap_or_default();
        if !search_path.is_empty() {
            (invocation.variables).push(setting("PYTHONPATH", search_path));
        }
        (invocation.readable).extend(self.readable(&environment.installed));
        invocation.readable.sort();
        (invocation.readable).dedup_by(|inner, outer| inner.starts_with(outer));

        // A program that uses any package depends on all, since they import one another. Others are
        // spared that stamp, which can take a tenth of a second.
        let packages = if sources.is_none_or(|(staged, _)| environment.is_needed_by(staged)) {
            self.packages_stamp(environment)
        } else {
            environment.key
        };
        runnable.key = runnable.key.with(packages);
    }

    /// A key that changes whenever any file of an installed package does.
    pub(super) fn packages_stamp(&self, environment: &Environment) -> Key {
        let stamps = environment.installed.iter().map(|it| self.tree_stamp(it));
        stamps.fold(environment.key, Key::with)
    }
}

impl Environment {
    /// Whether the sources import a module that is neither standard nor among them.
    fn is_needed_by(&self, staged: &Staged) -> bool {
        let parts = staged.files.keys().flatten();
        let local: HashSet<_> = parts.filter_map(|it| Path::new(it).file_stem()).collect();
        let first_parts = staged.named.iter().filter_map(|path| path.iter().next());
        let mut modules = first_parts.filter_map(|part| Path::new(part).file_stem());
        let is_standard = |name: &OsStr| self.standard_modules.contains(&*name.to_string_lossy());
        modules.any(|name| !local.contains(name) && !is_standard(name))
    }
}

/// Whether the user's Python has a module called `name`, in its own library or in a package.
pub(super) fn is_installed(name: &str) -> bool {
    static MODULES: LazyLock<HashSet<String>> = LazyLock::new(|| {
        let question = "import pkgutil, sys
print(' '.join([it[1] for it in pkgutil.iter_modules()] + list(sys.builtin_module_names)))";
        let interpreters = ["python3", "pypy3", "python2"];
        let python = interpreters.into_iter().find_map(Tool::find);
        let answer = python.and_then(|tool| ask(&tool.path, &["-E", "-c", question]));
        let names = answer.map(|output| output.stdout).unwrap_or_default();
        let names = String::from_utf8_lossy(&names);
        names.split_whitespace().map(str::to_owned).collect()
    });
    name == "__main__" || MODULES.contains(name)
}

/// A script, for Python 2 and 3, that writes the names of the standard modules and then the other
/// folders of `sys.path`. It reports the folders of packages as dependencies, so that its cached
/// answer expires when one changes.
fn question() -> String {
    format!(
        "import os, sys
lib = os.path.dirname(os.__file__)
own = [it for it in (lib, lib + '/lib-dynload') if os.path.isdir(it)]
names = [name.split('.')[0] for it in own for name in sorted(os.listdir(it))]
names += sys.builtin_module_names
rest = [it for it in sys.path if os.path.isdir(it) and it not in own + [os.getcwd()]]
with open('{ANSWER}', 'w') as out:
    out.write(' '.join(names) + '\\n' + '\\n'.join(rest))
with open('{}', 'w') as out:
    out.write(' '.join(it.replace(' ', '\\\\ ') for it in rest if it.endswith('-packages')))",
        dependencies::FILE
    )
}

/// The base of `pip install --user`, and its folder of packages for each version of Python.
fn user_packages() -> Option<(PathBuf, Vec<PathBuf>)> {
    let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty());
    let named = variable("PYTHONUSERBASE").map(PathBuf::from);
    let base = named.or_else(|| Some(std::env::home_dir()?.join(".local")))?;
    let base = base.canonicalize().ok()?;
    let versions = children(&base.join("lib")).map(|it| it.path().join("site-packages"));
    let mut folders = Vec::from_iter(versions.filter(|folder| folder.is_dir()));
    folders.sort();
    (!folders.is_empty() && variable("PYTHONNOUSERSITE").is_none()).then_some((base, folders))
}

/// Whether an installer has filled the folder, as `pip install --target` does.
fn is_installation(folder: &Path) -> bool {
    let is_record = |name: OsString| name.as_encoded_bytes().ends_with(b".dist-info");
    folder.ends_with("site-packages") || children(folder).any(|it| is_record(it.file_name()))
}

fn setting(name: &str, value: impl AsRef<OsStr>) -> OsString {
    OsString::from_iter([name.as_ref(), "=".as_ref(), value.as_ref()])
}
