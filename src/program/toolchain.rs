//! Finds compilers and interpreters, wherever a version manager keeps them.

use std::ffi::OsString;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use crate::data::Data;
use crate::store::Key;

const SYSTEM_PATH: [&str; 3] = ["/usr/local/bin", "/usr/bin", "/bin"];
/// What a toolchain may read of a prefix that holds the user's other files too.
const PREFIX_PARTS: [&str; 5] = ["bin", "lib", "lib64", "libexec", "include"];

const TOOLCHAINS: &str = "python pypy gcc g++ clang clang++ rustc java javac kotlinc go node";

/// An installed program.
#[derive(Debug, Clone)]
pub struct Tool {
    pub path: PathBuf,
    /// All that it needs to read, beyond the system's files.
    pub(super) roots: Vec<PathBuf>,
    /// Changes when it is replaced or upgraded.
    pub(super) identity: Key,
}

impl Tool {
    /// Looks on the user's `PATH`. A name with a slash may come from a problem's files, which must
    /// not open just any folder to programs: only a known toolchain is granted more than itself.
    pub fn find(name: &str) -> Option<Self> {
        if name.contains('/') {
            let path = std::path::absolute(name).ok()?;
            let mut roots = installation_of(&path, is_toolchain)?;
            roots.retain(|root| !root.is_symlink());
            return Self::at(path, roots).filter(|tool| is_executable(&tool.path));
        }
        let folders = std::env::var_os("PATH")?;
        let candidates = std::env::split_paths(&folders).map(|folder| folder.join(name));
        let mut installed = candidates.filter(|path| path.is_absolute() && is_executable(path));
        installed.find_map(|found| {
            let path = behind_shim(name, found)?;
            let roots = installation_of(&path, |_| true)?;
            Self::at(path, roots)
        })
    }

    fn at(path: PathBuf, roots: Vec<PathBuf>) -> Option<Self> {
        let about = path.metadata().ok()?;
        // Not the inode or its change time, which differ between two runs of one CI image.
        let stamp = (about.size(), about.mtime(), about.mtime_nsec());
        let identity = Key::new("tool").with_settings((&path, path.canonicalize().ok()?, stamp));
        Some(Self {
            path,
            roots,
            identity,
        })
    }

    pub(super) fn is_python(&self) -> bool {
        let name = self.path.file_name().unwrap_or_default().to_string_lossy();
        name.starts_with("python") || name.starts_with("pypy")
    }

    /// The first line that it prints of its version.
    pub fn version(&self) -> Option<String> {
        let name = self.path.file_name()?.to_string_lossy();
        let flag = match &*name {
            "java" | "javac" | "kotlinc" => "-version",
            "go" => "version",
            "fpc" => "-iV",
            _ => "--version",
        };
        let output = ask(&self.path, &[flag])?;
        let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        let mut lines = text.lines().filter(|line| !line.contains("warning"));
        lines.next().map(|line| line.trim().to_owned())
    }
}

/// The `PATH` of a process that uses `tools`.
pub(super) fn search_path(tools: &[Tool]) -> OsString {
    let own = tools.iter().filter_map(|tool| tool.path.parent());
    let folders = own.filter(|folder| !SYSTEM_PATH.iter().any(|system| folder == system));
    let list = std::env::join_paths(folders.chain(SYSTEM_PATH.map(Path::new)));
    OsString::from_iter(["PATH=".into(), list.unwrap_or_default()])
}

pub(super) fn is_executable(path: &Path) -> bool {
    path.metadata()
        .is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
}

/// The real program behind a shim of pyenv, rustup and the like, which is slow to start and needs
/// the user's environment. `None` if the shim has nothing behind it.
fn behind_shim(name: &str, found: PathBuf) -> Option<PathBuf> {
    let in_shims = found.parent()?.ends_with("shims");
    let (question, suffix): (&[&str], _) = match name {
        "rustc" => (&["--print", "sysroot"], "/bin/rustc"),
        "go" => (&["env", "GOROOT"], "/bin/go"),
        "node" => (&["-p", "process.execPath"], ""),
        _ if name.starts_with("python") || name.starts_with("pypy") => {
            (&["-c", "import sys; print(sys.executable)"], "")
        }
        // What pip installs lies beside the interpreter.
        _ if in_shims => {
            let python = behind_shim("python3", found.with_file_name("python3"));
            let beside = python.map(|it| it.with_file_name(name));
            return beside.filter(|it| is_executable(it)).or(Some(found));
        }
        _ => return Some(found),
    };
    let start = Data::read_raw(&found).ok()?.head(2).ok()?;
    let is_proxy = name == "rustc" && found.with_file_name("rustup").exists();
    if !(in_shims || is_proxy || (start == b"#!" && name != "rustc")) {
        return Some(found);
    }
    let answer = ask(&found, question)?;
    let real = format!("{}{suffix}", str::from_utf8(&answer.stdout).ok()?.trim());
    Some(PathBuf::from(real)).filter(|real| answer.status.success() && is_executable(real))
}

/// Not in the shell's folder, where a stranger's rust-toolchain.toml could name any program.
fn ask(tool: &Path, question: &[&str]) -> Option<Output> {
    let mut command = Command::new(tool);
    command.args(question).current_dir("/").output().ok()
}

/// Whether `path` is a well-known compiler or interpreter in its `bin` folder, going by its name.
pub(super) fn is_toolchain(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let mut words = name.split(|letter: char| !letter.is_alphabetic() && letter != '+');
    path.parent().is_some_and(|folder| folder.ends_with("bin"))
        && words.any(|word| TOOLCHAINS.split(' ').any(|known| known == word))
}

/// What the program at `path` needs to read. Each place that it leads to counts if `is_granted`.
fn installation_of(path: &Path, is_granted: fn(&Path) -> bool) -> Option<Vec<PathBuf>> {
    let real = path.canonicalize().ok()?;
    // A virtual environment that holds a copy of the interpreter still uses the original's library.
    // So does a script in one, to which pipx makes a link.
    let read = |it: &Path| std::fs::read_to_string(it.ancestors().nth(2)?.join("pyvenv.cfg")).ok();
    let settings = read(path).or_else(|| read(&real));
    let home =
        (settings.iter().flat_map(|it| it.lines())).find_map(|it| it.strip_prefix("home = "));
    let original = home.map(|home| Path::new(home).join("python3"));
    let places = [path, &real].into_iter().chain(original.as_deref());
    let places = places.filter(|place| is_executable(place) && is_granted(place));
    Some(places.flat_map(prefix_of).chain([real.clone()]).collect())
}

/// The installation that a program in a `bin` folder belongs to.
fn prefix_of(program: &Path) -> Vec<PathBuf> {
    let bin = program.parent().filter(|folder| folder.ends_with("bin"));
    let Some(prefix) = bin.and_then(Path::parent) else {
        return Vec::new();
    };
    let home = std::env::home_dir().unwrap_or_default();
    let shared = [
        &home.join(".local"),
        &home.join(".cargo"),
        &home,
        &std::env::temp_dir(),
    ];
    let is_installation = prefix.join("lib").is_dir();
    if !is_installation || shared.iter().any(|folder| folder.starts_with(prefix)) {
        return PREFIX_PARTS.map(|part| prefix.join(part)).into();
    }
    vec![prefix.to_owned()]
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
        assert!(roots.contains(&root.join("venv")) && roots.contains(&root.join("python")));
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
        let conda = tempfile::tempdir().unwrap();
        std::fs::create_dir(conda.path().join("lib")).unwrap();
        assert_eq!(prefix_of(&conda.path().join("bin/g++")), [conda.path()]);
    }
}
