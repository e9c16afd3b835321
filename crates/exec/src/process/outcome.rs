//! How one run of a program ended, and what time and memory it used.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Start;
use crate::data::Data;
use crate::error::Error;

/// How many bytes of a program's stderr a message quotes: enough for a stack trace.
pub const MESSAGE_LIMIT: usize = 4096;

/// The signals with which users, batch systems and the OOM killer end a process.
pub(super) const STOP_SIGNALS: [i32; 4] =
    [libc::SIGKILL, libc::SIGTERM, libc::SIGINT, libc::SIGHUP];

/// The end and the measurements of one run.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    pub end: End,
    /// The limit that the run exceeded, if any, even if it ended before it could be stopped.
    pub breach: Option<Breach>,
    /// The CPU time, including that of threads and child processes.
    pub cpu: Duration,
    pub wall: Duration,
    /// Peak resident bytes.
    pub memory: u64,
    /// Whether it was really started afresh (cold) or from a preloaded copy (warm).
    pub start: Start,
    /// The last forbidden thing that the program was seen to try.
    pub forbidden: Option<Forbidden>,
}

/// Something that isolation does not let a program do.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Forbidden {
    Network,
    SystemVIpc,
    WriteOutside,
    OtherProcess,
}

impl Forbidden {
    pub(super) const ALL: [Self; 4] = [
        Self::Network,
        Self::SystemVIpc,
        Self::WriteOutside,
        Self::OtherProcess,
    ];

    pub fn describe(self) -> &'static str {
        match self {
            Self::Network => "open a network socket",
            Self::SystemVIpc => "use System V shared memory, semaphores or queues",
            Self::WriteOutside => "write a file outside its working folder",
            Self::OtherProcess => "act on a process that is not its own",
        }
    }
}

/// The exit status or fatal signal of a process.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum End {
    Exited(i32),
    Signaled(i32),
}

/// The limit that a run exceeded.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Breach {
    Cpu,
    Wall,
    Memory,
    Stdout,
    Stderr,
    Files,
    Tasks,
    /// The caller no longer wanted the result.
    Cancelled,
}

impl Outcome {
    /// The exit status of a run that ended by itself, within its budget.
    pub fn exit_code(&self) -> Option<i32> {
        match (self.end, self.breach) {
            (End::Exited(code), None) => Some(code),
            _ => None,
        }
    }

    pub fn succeeded(&self) -> bool {
        self.exit_code() == Some(0)
    }

    pub fn cancelled(&self) -> bool {
        self.breach == Some(Breach::Cancelled)
    }

    /// Whether it ended as if someone else had stopped it: a batch system, or the OOM killer.
    pub fn seems_killed(&self) -> bool {
        let signal = match self.end {
            End::Signaled(signal) => signal,
            // Shells and the JVM report a fatal signal as the exit status 128 plus its number.
            End::Exited(code) => code - 128,
        };
        self.breach.is_none() && STOP_SIGNALS.contains(&signal)
    }

    /// The error for a program that had to succeed; `who` is the sentence's subject.
    pub fn error(&self, who: impl std::fmt::Display, stderr: &Data) -> Error {
        Error::new(format!("{who} {}", self.describe())).detail(stderr.tail_text(MESSAGE_LIMIT))
    }

    /// What happened, as the predicate of a sentence about the program.
    pub fn describe(&self) -> String {
        let seconds = self.wall.as_secs_f64();
        match (self.breach, self.end) {
            (Some(Breach::Cpu), _) => format!("was still running after {seconds:.1} s"),
            (Some(Breach::Wall), _) => format!("had not ended after {seconds:.1} s"),
            (Some(Breach::Memory), _) => "used too much memory".into(),
            (Some(Breach::Stdout), _) => "printed too much".into(),
            (Some(Breach::Stderr), _) => "printed too much to stderr".into(),
            (Some(Breach::Files), _) => "wrote too many or too large files".into(),
            (Some(Breach::Tasks), _) => "started too many processes or threads".into(),
            (Some(Breach::Cancelled), _) => "was interrupted".into(),
            (None, End::Exited(code)) => format!("exited with code {code}"),
            (None, End::Signaled(signal)) => format!("was killed by {}", describe_signal(signal)),
        }
    }
}

fn describe_signal(signal: i32) -> String {
    match signal {
        libc::SIGSEGV => "SIGSEGV (segmentation fault: a bad pointer, index or stack overflow)",
        libc::SIGABRT => "SIGABRT (aborted: a failed assertion or an uncaught exception)",
        libc::SIGFPE => "SIGFPE (arithmetic error, such as a division by zero)",
        libc::SIGBUS => "SIGBUS (bus error: a bad memory access)",
        libc::SIGILL => "SIGILL (illegal instruction, often from a missing return)",
        libc::SIGTRAP => "SIGTRAP (trap)",
        libc::SIGPIPE => "SIGPIPE (it wrote to a pipe that nobody reads)",
        libc::SIGSYS => "SIGSYS (a forbidden system call)",
        libc::SIGALRM => "SIGALRM (an alarm that it did not handle)",
        libc::SIGKILL => "SIGKILL (killed)",
        libc::SIGTERM => "SIGTERM (terminated)",
        libc::SIGINT => "SIGINT (interrupted)",
        other => return format!("signal {other}"),
    }
    .to_owned()
}
