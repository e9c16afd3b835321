//! Works out which files of a toolchain a sandboxed program may read.
//!
//! A toolchain is installed under a *prefix*, the folder above its `bin`. A rule of Landlock, the
//! kernel's file sandbox, covers all that is below a folder. So the whole prefix is made readable
//! only if it seems to hold none of the user's own files. Otherwise only `bin` and the like are.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use super::reach::is_shared;
use crate::store::children;

/// What a toolchain may read of a prefix that holds the user's other files too.
const PREFIX_PARTS: [&str; 5] = ["bin", "lib", "lib64", "libexec", "include"];
/// Where conda's toolchains keep the rest of their files, beside folders named for a target.
const CONDA_PARTS: [&str; 6] = ["etc", "share", "ssl", "go", "opt", "compiler_compat"];
const VENV_SETTINGS: &str = "pyvenv.cfg";

/// The paths that the tool at `path` needs to read. Up to three programs add their prefixes, each
/// only if `is_granted` accepts it: the tool, the target of its link, and the base interpreter of
/// its Python virtual environment.
pub fn installation_of(path: &Path, is_granted: fn(&Path) -> bool) -> Option<Vec<PathBuf>> {
    let real = path.canonicalize().ok()?;
    // A virtual environment uses its base interpreter's library, and its settings say where that
    // is. They are also sought above the link's target, since pipx links to scripts inside one.
    let read = |it: &Path| std::fs::read_to_string(it.ancestors().nth(2)?.join(VENV_SETTINGS)).ok();
    let settings = read(path).or_else(|| read(&real));
    let home =
        (settings.iter().flat_map(|it| it.lines())).find_map(|it| it.strip_prefix("home = "));
    let original = home.map(|home| Path::new(home).join("python3"));
    let places = [path, &real].into_iter().chain(original.as_deref());
    let places = places.filter(|place| is_executable(place) && is_granted(place));
    Some(places.flat_map(prefix_of).chain([real.clone()]).collect())
}

/// Keeps a problem's files unreadable: returns the readable `roots`, with any that holds one of the
/// `problem_folders` replaced by its [`PREFIX_PARTS`].
pub fn apart_from(roots: &[PathBuf], problem_folders: &[PathBuf]) -> Vec<PathBuf> {
    let narrowed = |root: &PathBuf| {
        let real = root.canonicalize().unwrap_or_else(|_| root.clone());
        if problem_folders.iter().any(|it| it.starts_with(&real)) {
            return PREFIX_PARTS.map(|part| root.join(part)).into();
        }
        vec![root.clone()]
    };
    roots.iter().flat_map(narrowed).collect()
}

/// What may be read of the prefix of `program`. Nothing, if it is not in a `bin` folder.
fn prefix_of(program: &Path) -> Vec<PathBuf> {
    let bin = program.parent().filter(|folder| folder.ends_with("bin"));
    let Some(prefix) = bin.and_then(Path::parent) else {
        return Vec::new();
    };
    if prefix.join(VENV_SETTINGS).is_file() {
        return virtual_environment(prefix);
    }
    let mut parts = Vec::from(PREFIX_PARTS.map(|part| prefix.join(part)));
    if prefix.join("conda-meta").is_dir() {
        let entries = children(prefix).map(|entry| entry.path());
        parts.extend(entries.filter(|it| it.to_string_lossy().ends_with("-linux-gnu")));
        parts.extend(CONDA_PARTS.map(|part| prefix.join(part)));
        parts.sort();
        return parts;
    }
    let home = std::env::home_dir().unwrap_or_default();
    let is_users =
        is_shared(prefix) || home.join(".local") == prefix || home.join(".cargo") == prefix;
    // A link to a program that is installed elsewhere says nothing about the folder that it is in.
    let is_installed_here = match (program.canonicalize(), prefix.canonicalize()) {
        (Ok(program), Ok(prefix)) => program.starts_with(prefix),
        _ => true,
    };
    if is_users || !is_installed_here || !prefix.join("lib").is_dir() {
        return parts;
    }
    vec![prefix.to_owned()]
}

/// The interpreter and the packages of a virtual environment. It may have been made in any folder,
/// even one whose `bin` and `lib` hold the user's own files.
fn virtual_environment(prefix: &Path) -> Vec<PathBuf> {
    let folders = ["bin", "lib", "lib64"].map(|name| prefix.join(name));
    let entries = folders
        .iter()
        .filter(|it| !it.is_symlink())
        .flat_map(|it| children(it));
    let own = entries.filter(|entry| {
        let name = entry.file_name().to_string_lossy().into_owned();
        let starts = ["python", "pypy", "libpython", "libpypy"];
        starts.iter().any(|start| name.starts_with(start))
    });
    let mut parts = Vec::from_iter(own.map(|entry| entry.path()));
    parts.extend([VENV_SETTINGS, "site-packages"].map(|name| prefix.join(name)));
    parts.sort();
    parts
}

pub fn is_executable(path: &Path) -> bool {
    path.metadata()
        .is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_to_a_script_in_a_virtual_environment_opens_its_interpreter() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        for program in ["python/bin/python3", "venv/bin/tool"] {
            let path = root.join(program);
            std::fs::create_dir_all(path.with_file_name("")).unwrap();
            std::fs::create_dir(path.parent().unwrap().with_file_name("lib")).unwrap();
            std::fs::write(&path, "").unwrap();
            std::fs::set_permissions(&path, PermissionsExt::from_mode(0o755)).unwrap();
        }
        let settings = format!("home = {}\n", root.join("python/bin").display());
        std::fs::write(root.join("venv/pyvenv.cfg"), settings).unwrap();
        std::os::unix::fs::symlink(root.join("venv/bin/tool"), root.join("tool")).unwrap();
        let roots = installation_of(&root.join("tool"), |_| true).unwrap();
        assert!(roots.contains(&root.join("venv/pyvenv.cfg")));
        assert!(roots.contains(&root.join("python")));
    }

    #[test]
    fn a_tool_in_the_home_folder_does_not_open_the_home_folder() {
        let home = std::env::home_dir().unwrap();
        for bin in ["bin", ".local/bin"] {
            let roots = prefix_of(&home.join(bin).join("g++"));
            assert!(roots.contains(&home.join(bin)));
            let private = home.join(".local/share");
            assert!(!roots.iter().any(|root| private.starts_with(root)));
        }
        let own = tempfile::tempdir().unwrap();
        std::fs::create_dir(own.path().join("lib")).unwrap();
        assert_eq!(prefix_of(&own.path().join("bin/g++")), [own.path()]);
    }
}
