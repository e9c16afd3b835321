//! A scratch folder to run `judge` in, and what came of a run.

mod needs;

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

pub(crate) use needs::{are_installed, find_shared_data, needs, shared_data};

pub const JUDGE: &str = env!("CARGO_BIN_EXE_judge");

/// The checkout, whose judge.toml has the shipped problems.
pub fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// Shared by most tests, and kept between runs, so that each program is built once.
pub fn shared_cache() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache")
}

pub struct Folder {
    temp: tempfile::TempDir,
    own_cache: Option<tempfile::TempDir>,
}

impl Folder {
    pub fn new() -> Self {
        Self {
            temp: tempfile::Builder::new()
                .prefix("problem")
                .tempdir()
                .unwrap(),
            own_cache: None,
        }
    }

    /// Holds the given files, as pairs of a path and its text.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self::new();
        for (name, text) in files {
            folder.write(name, text);
        }
        folder
    }

    /// For tests of the cache itself.
    pub fn with_own_cache(mut self) -> Self {
        self.own_cache = Some(tempfile::tempdir().unwrap());
        self
    }

    pub fn root(&self) -> &Path {
        self.temp.path()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root().join(name)
    }

    pub fn cache(&self) -> PathBuf {
        self.own_cache
            .as_ref()
            .map_or_else(shared_cache, |cache| cache.path().to_owned())
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|cause| panic!("{name}: {cause}"))
    }

    /// Any program, started here with this folder's cache and with `judge` first on its `PATH`.
    pub fn program(&self, program: impl AsRef<OsStr>) -> Command {
        let inherited = std::env::var_os("PATH").unwrap_or_default();
        let mut folders = vec![Path::new(JUDGE).parent().unwrap().to_owned()];
        folders.extend(std::env::split_paths(&inherited));
        // A version manager's shim adds a tenth of a second to each command that uses Python.
        if Path::new("/usr/bin/python3").exists() {
            folders.retain(|folder| !folder.ends_with(".pyenv/shims"));
        }
        let path = std::env::join_paths(folders).unwrap();
        let mut command = Command::new(program);
        command.current_dir(self.root()).stdin(Stdio::null());
        command
            .env("JUDGE_CACHE_DIR", self.cache())
            .env("PATH", path);
        for setting in [
            "GITHUB_ACTIONS",
            "GITHUB_STEP_SUMMARY",
            "CLICOLOR_FORCE",
            "COLUMNS",
        ] {
            command.env_remove(setting);
        }
        command
    }

    /// `judge` with the words of `line`, which is split as a shell would split it.
    pub fn command(&self, line: &str) -> Command {
        let mut command = self.program(JUDGE);
        command.args(shlex::split(line).unwrap());
        command
    }

    pub fn judge(&self, line: &str) -> Ran {
        Ran::of(&mut self.command(line))
    }

    /// As [`Self::judge`], with `--format json`.
    pub fn json(&self, line: &str) -> Ran {
        Ran::of(self.command(line).args(["--format", "json"]))
    }

    /// Exports to `out`, and has the Rust program there built unoptimised, which is far quicker.
    pub fn export_for_a_quick_build(&self, format: &str) {
        self.judge(&format!("export {format} out")).exits(0);
        let edit = "sed -i '/rustc/s/ -O / /' $(grep -rl 'rustc.* -O ' out)";
        self.paste(edit).exits(0);
    }

    /// Runs a line, such as a replay command, as if it were pasted into a shell.
    pub fn paste(&self, line: &str) -> Ran {
        Ran::of(self.program("bash").args(["-c", line]))
    }
}

#[derive(Debug)]
pub struct Ran {
    /// -1 if a signal ended it.
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        Self {
            status: output.status.code().unwrap_or(-1),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, status, "{self}");
        self
    }

    #[track_caller]
    pub fn prints(self, part: &str) -> Self {
        assert!(self.stdout.contains(part), "no `{part}` on stdout\n{self}");
        self
    }

    /// Finds `part` among the errors and warnings.
    #[track_caller]
    pub fn complains(self, part: &str) -> Self {
        // Long messages are wrapped.
        let unwrapped = self.stderr.split_whitespace().collect::<Vec<_>>().join(" ");
        assert!(unwrapped.contains(part), "no `{part}` on stderr\n{self}");
        self
    }

    #[track_caller]
    pub fn document(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|cause| panic!("{cause}\n{self}"))
    }

    /// Those of all problems of a `run` report.
    #[track_caller]
    pub fn submissions(&self) -> Vec<Value> {
        let document = self.document();
        let problems = document["problems"].as_array().unwrap().iter();
        problems
            .flat_map(|problem| problem["submissions"].as_array().unwrap().clone())
            .collect()
    }

    /// Each submission's verdict, or its status where it has none.
    #[track_caller]
    pub fn verdicts(&self) -> Vec<String> {
        let word = |it: &Value| {
            it["verdict"]
                .as_str()
                .or(it["status"].as_str())
                .unwrap()
                .to_owned()
        };
        self.submissions().iter().map(word).collect()
    }

    /// The last case of the only submission, which must have got `verdict`.
    #[track_caller]
    pub fn deciding_case(&self, verdict: &str) -> Value {
        assert_eq!(self.verdicts(), [verdict], "{self}");
        let cases = self.submissions()[0]["cases"].take();
        cases
            .as_array()
            .unwrap()
            .last()
            .cloned()
            .unwrap_or_default()
    }
}

impl std::fmt::Display for Ran {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let stdout = &self.stdout[..self.stdout.floor_char_boundary(8000)];
        write!(
            f,
            "exit {}\n--- stdout\n{stdout}\n--- stderr\n{}",
            self.status, self.stderr
        )
    }
}
