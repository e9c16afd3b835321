//! Finds compilers and interpreters, wherever a version manager keeps them.

use std::ffi::OsString;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use super::installation::{installation_of, is_executable};
use crate::data::Data;
use crate::store::Key;

const SYSTEM_PATH: [&str; 3] = ["/usr/local/bin", "/usr/bin", "/bin"];

/// The well-known compilers and interpreters, separated by spaces.
const TOOLCHAINS: &str = "python pypy gcc g++ clang clang++ rustc java javac kotlinc go node";

/// An installed program.
#[derive(Debug, Clone)]
pub struct Tool {
    pub path: PathBuf,
    /// The paths that the sandbox must let it read, beyond the system's files.
    pub(super) roots: Vec<PathBuf>,
    /// Changes when it is replaced or upgraded.
    pub(super) identity: Key,
}

impl Tool {
    /// Finds a tool by its path, or else on the user's `PATH`. A path may come from a stranger's
    /// problem, which must not be able to make just any folder readable. So the installation around
    /// such a path joins `roots` only if the tool is a known toolchain.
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
        let mut lines = text
            .lines()
            .filter(|line| !line.is_empty() && !line.contains("warning"));
        lines.next().map(|line| line.trim().to_owned())
    }
}

/// The `PATH=...` entry for the environment of a process that uses `tools`.
pub(super) fn search_path(tools: &[Tool]) -> OsString {
    let own = tools.iter().filter_map(|tool| tool.path.parent());
    let folders = own.filter(|folder| !SYSTEM_PATH.iter().any(|system| folder == system));
    let list = std::env::join_paths(folders.chain(SYSTEM_PATH.map(Path::new)));
    OsString::from_iter(["PATH=".into(), list.unwrap_or_default()])
}

/// The real program, if `found` is a shim of pyenv, rustup or the like, and else `found` itself. A
/// shim is slow to start and needs the user's environment. `None` if it has nothing behind it.
fn behind_shim(name: &str, found: PathBuf) -> Option<PathBuf> {
    let in_shims = found.parent()?.ends_with("shims");
    // The arguments that make the tool print where it is, and what to append to its answer.
    let (question, suffix): (&[&str], _) = match name {
        "rustc" => (&["--print", "sysroot"], "/bin/rustc"),
        "go" => (&["env", "GOROOT"], "/bin/go"),
        "node" => (&["-p", "process.execPath"], ""),
        _ if name.starts_with("python") || name.starts_with("pypy") => {
            // Without `site`, which can take longer than all the rest of the start.
            (&["-S", "-c", "import sys; print(sys.executable)"], "")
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

/// Runs `tool` with the arguments `question`, outside the sandbox. It runs in `/`, since in the
/// shell's folder a stranger's rust-toolchain.toml could make rustup start any program.
pub(super) fn ask(tool: &Path, question: &[&str]) -> Option<Output> {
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
