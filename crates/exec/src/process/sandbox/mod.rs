//! The sandbox for *guests*, the programs that `judge` runs under a helper, the *supervisor*. It
//! needs no privileges: Landlock confines their files, and seccomp their other system calls.

pub(super) mod brokered;
mod files;
mod filter;
mod in_place;
mod syscalls;

use serde::{Deserialize, Serialize};

pub use files::readable_paths;
pub(super) use files::{restrict_files, ruleset};
pub(super) use filter::PASSWORD;
pub use in_place::filters as in_place_filters;
pub(super) use syscalls::{install_filters, install_signal_filter};

use crate::error::{Error, Result};

/// From this Landlock ABI (Linux 6.12) on, it also stops a guest from signalling other processes.
const ABI_WITH_SIGNALS: u8 = 6;

/// The value of `--sandbox`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum SandboxMode {
    /// Use what the kernel has, and warn of what it lacks
    #[default]
    Auto,
    /// Refuse to run without full isolation; turns warm start off
    Require,
    /// No isolation, for debugging; limits still hold
    Off,
}

/// The parts of the sandbox that are in force.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Isolation {
    /// The version of Landlock's interface, or 0 without Landlock.
    pub landlock_abi: u8,
    pub seccomp: bool,
    /// Whether there is a *broker*: the part of a supervisor that answers some system calls.
    pub broker: bool,
}

/// What kind of guest a supervisor serves.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Profile {
    Run,
    /// A compiler. Unlike a run, it needs to make links and many files, and to set files' modes.
    Build,
}

impl Isolation {
    /// Finds out what the kernel offers. `JUDGE_LANDLOCK_ABI` caps the Landlock version, to try out
    /// how an older kernel behaves.
    pub fn detect(mode: SandboxMode) -> Result<Self> {
        if mode == SandboxMode::Off {
            return Ok(Self::default());
        }
        let cap = std::env::var("JUDGE_LANDLOCK_ABI").ok();
        let cap = cap.and_then(|abi| abi.parse().ok()).unwrap_or(u8::MAX);
        let landlock_abi = files::kernel_abi().min(cap);
        let seccomp = syscalls::available();
        let found = Self {
            landlock_abi,
            seccomp,
            // Every kernel with Landlock has all that the broker uses.
            broker: seccomp && landlock_abi > 0 && brokered::is_possible(),
        };
        match found.shortfall() {
            Some(lack) if mode == SandboxMode::Require => {
                let message = format!("--sandbox require cannot be met: {lack}");
                Err(Error::new(message).help("use Linux 5.13 or later with Landlock enabled"))
            }
            _ => Ok(found),
        }
    }

    /// What is missing, and what that lets a program do.
    pub fn shortfall(self) -> Option<&'static str> {
        match (self.landlock_abi, self.seccomp) {
            (0, false) => Some("without Landlock and seccomp, programs can do all that you can"),
            (0, true) => Some("without Landlock, programs can read and write all of your files"),
            (_, false) => Some("without seccomp, programs can use the network"),
            _ => None,
        }
    }

    /// A warning about what correct programs cannot do here, because there is no broker.
    pub fn limitation(self) -> Option<&'static str> {
        if self.broker || !self.seccomp {
            return None;
        }
        Some(match self.landlock_abi {
            0 => "without Landlock, `multiprocessing` may fail and Unix sockets do not work",
            _ => {
                "another program holds the seccomp listener, as in some containers and in WSL 2 \
                 with mirrored networking, so `multiprocessing`, `tmpfile()` and Unix sockets fail"
            }
        })
    }

    pub fn level(self) -> &'static str {
        match (self.landlock_abi, self.seccomp) {
            (0, false) => "none",
            (1.., true) => "full",
            _ => "partial",
        }
    }

    /// Whether it is left to seccomp to keep a guest's signals from other processes.
    pub(super) fn needs_signal_filter(self) -> bool {
        self.seccomp && self.landlock_abi < ABI_WITH_SIGNALS
    }
}
