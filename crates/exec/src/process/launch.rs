//! What to run, and under which limits. A *supervisor*, a helper process, does the running.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Profile;

/// How many bytes a compiler may write to files. A program can have up to 2 GiB of initialised
/// data, and both its object file and its binary hold a copy.
const BUILD_FILE_BYTES: u64 = 5 << 30;

/// A digest of a command's definition.
pub(super) type CommandId = [u8; 16];

/// A program with its environment and readable files, prepared once and launched many times.
#[derive(Debug, Clone)]
pub struct Command {
    /// Names this command to supervisors, which are sent its definition only once.
    pub(super) id: CommandId,
    pub(super) definition: Definition,
}

/// What a supervisor needs to start a command.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Definition {
    pub argv: Vec<OsString>,
    pub warm_argv: Option<Vec<OsString>>,
    pub env: Vec<OsString>,
    pub readable: Vec<OsString>,
}

impl Command {
    /// `argv[0]` is the executable's path. `env` holds `NAME=value` entries: the whole environment,
    /// except for `HOME` and `TMPDIR`. `warm_argv` starts the server for [`Start::Warm`], if any.
    pub fn new(
        argv: Vec<OsString>,
        warm_argv: Option<Vec<OsString>>,
        env: Vec<OsString>,
        readable: Vec<PathBuf>,
    ) -> Self {
        let definition = Definition {
            argv,
            warm_argv,
            env,
            readable: readable.into_iter().map(OsString::from).collect(),
        };
        let mut id = [0; 16];
        let mut hasher = blake3::Hasher::new();
        hasher.update(format!("{definition:?}").as_bytes());
        hasher.finalize_xof().fill(&mut id);
        Self { id, definition }
    }
}

/// One run of a command.
#[derive(Debug, Clone, Copy)]
pub struct Launch<'a> {
    pub command: &'a Command,
    pub args: &'a [String],
    pub budget: Budget,
    pub start: Start,
}

/// How a program is started.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Start {
    /// As a new process, like on any other judge.
    #[default]
    Cold,
    /// Forked from a server that has the program loaded already, if the program allows that.
    Warm,
}

/// The limits at which a run is stopped. Sizes are in bytes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Budget {
    pub cpu: Duration,
    /// Time spent waiting for a core or the disk does not count.
    pub wall: Duration,
    pub memory: u64,
    /// Applies to stdout, and separately to the files that the run writes.
    pub output: u64,
    pub stderr: u64,
}

impl Budget {
    /// For the problem's own programs and for compilers: generous, but it ends a hang.
    pub fn roomy(time: Duration) -> Self {
        Self {
            cpu: time,
            wall: time,
            memory: 4 << 30,
            output: 1 << 30,
            stderr: 1 << 30,
        }
    }

    /// How much a run may write to files.
    pub(super) fn file_bytes(self, profile: Profile) -> u64 {
        match profile {
            Profile::Run => self.output.max(self.stderr),
            Profile::Build => BUILD_FILE_BYTES,
        }
    }
}
