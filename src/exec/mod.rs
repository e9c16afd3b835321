//! Runs one process under limits and isolation, and measures it.
//!
//! `judge` never starts a guest itself: a [`Runner`] asks its supervisor, a small process of its
//! own, to do so. docs/isolation.md gives the reasons. All `unsafe` code lives below this module.

#![allow(unsafe_code)]

mod cores;
mod folder;
mod interrupt;
mod launch;
mod lease;
mod outcome;
mod procfs;
mod runner;
mod sandbox;
mod supervisor;
mod wire;

use std::thread::{self, ThreadId};

use parking_lot::Mutex;

pub use cores::settle_worker;
pub use interrupt::{catch_interrupts, interrupted};
pub use launch::{Budget, Command, Launch, Start};
pub use lease::{Captured, Lease};
pub use outcome::{Breach, End, Outcome};
pub use runner::{Cancel, NEVER};
pub use sandbox::{Isolation, Profile, SandboxMode, readable_paths};
pub use supervisor::serve_if_asked;

use crate::error::Result;
use runner::Runner;
use rustix::process::{Resource, getrlimit, setrlimit};

/// The pool of supervisors. It grows to as many as are in use at once.
pub struct Executor {
    isolation: Isolation,
    idle: Mutex<Vec<(ThreadId, Runner)>>,
}

impl Executor {
    pub fn new(isolation: Isolation) -> Self {
        // Large generated cases are held as open files, and 1,024 of those are soon reached.
        let mut files = getrlimit(Resource::Nofile);
        files.current = files.maximum;
        let _ = setrlimit(Resource::Nofile, files);
        Self {
            isolation,
            idle: Mutex::default(),
        }
    }

    pub fn isolation(&self) -> Isolation {
        self.isolation
    }

    /// A supervisor with an empty working folder, for one run.
    pub fn lease(&self, profile: Profile) -> Result<Lease<'_>> {
        let runner = match self.take_idle(profile) {
            Some(runner) => runner,
            None => Runner::start(self.isolation, profile)?,
        };
        Ok(Lease::new(self, runner))
    }

    /// Prefers the one that this thread used last, whose warm programs it is likely to want.
    fn take_idle(&self, profile: Profile) -> Option<Runner> {
        let me = thread::current().id();
        let mut idle = self.idle.lock();
        let fitting = idle.iter().enumerate();
        let (index, _) = fitting
            .filter(|(_, (_, runner))| runner.profile == profile)
            .max_by_key(|(_, (user, _))| *user == me)?;
        Some(idle.remove(index).1)
    }

    fn give_back(&self, runner: Runner) {
        let mut idle = self.idle.lock();
        idle.push((thread::current().id(), runner));
    }
}

impl Drop for Executor {
    /// All at once, rather than each when the one before has ended.
    fn drop(&mut self) {
        let idle = self.idle.get_mut();
        idle.iter().for_each(|(_, runner)| runner.dismiss());
    }
}

/// The most stack that a guest can be given, if the system caps it.
pub fn stack_ceiling() -> Option<u64> {
    getrlimit(Resource::Stack).maximum
}
