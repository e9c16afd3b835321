//! What to run, and under which limits.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

/// A program with its environment and readable files, prepared once and launched many times.
#[derive(Debug, Clone)]
pub struct Command {
    /// Names this command to supervisors, which are sent its definition only once.
    pub(super) id: [u8; 16],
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
    /// `argv[0]` is the executable's path. `env` holds `NAME=value`, and is all that the program
    /// gets but for `HOME` and `TMPDIR`. `warm_argv` starts the program as a fork server.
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
    /// As a fork of a loaded copy, where the program allows it.
    Warm,
}

/// The points at which a run is stopped.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Budget {
    pub cpu: Duration,
    /// Stretched while the run is only waiting for a core.
    pub wall: Duration,
    pub memory: u64,
    /// For each of stdout, stderr, and the files written.
    pub output: u64,
}

impl Budget {
    /// For the problem's own programs and for compilers: generous, but it ends a hang.
    pub fn roomy(time: Duration) -> Self {
        Self {
            cpu: time,
            wall: time,
            memory: 4 << 30,
            output: 1 << 30,
        }
    }
}
