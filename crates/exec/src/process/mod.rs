//! Runs one process under limits and isolation, and measures it.
//!
//! `judge` never starts such a process (a *guest*) itself. It asks a *supervisor*, a small helper
//! process, over a socket. There are three reasons. Linux starts a child's peak memory at its
//! parent's size, so the parent must be small. A supervisor is a subreaper, so no descendant of a
//! guest gets away. And it kills all that is left when the socket closes, however `judge` ended.
//!
//! All `unsafe` code lives below this module.

#![allow(unsafe_code)]

mod connection;
mod cores;
mod folder;
mod interrupt;
mod launch;
mod lease;
mod machine;
mod outcome;
mod procfs;
mod sandbox;
mod streams;
mod supervisor;
mod wire;

use std::thread::{self, ThreadId};

use parking_lot::Mutex;

pub use cores::settle_worker;
pub use interrupt::{catch_interrupts, interrupted};
pub use launch::{Budget, Command, Launch, Start};
pub use lease::{Cancel, Captured, Lease, NEVER};
pub use machine::{DISK_FULL, OUT_OF_MEMORY, inherited_limits, stack_ceiling};
pub use outcome::{Breach, End, Forbidden, MESSAGE_LIMIT, Outcome};
pub use sandbox::{Isolation, Profile, SandboxMode, readable_paths};
pub use streams::stream;
pub use supervisor::serve_if_asked;

use crate::error::Result;
use connection::Connection;

/// The pool of supervisors. It grows to as many as are in use at once.
pub struct Executor {
    isolation: Isolation,
    /// The supervisors that are not leased, each with the thread that used it last.
    idle: Mutex<Vec<(ThreadId, Connection)>>,
}

impl Executor {
    pub fn new(isolation: Isolation) -> Self {
        machine::lift_soft_limits();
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
        let connection = match self.take_idle(profile) {
            Some(idle) => idle,
            None => Connection::start(self.isolation, profile)?,
        };
        Ok(Lease::new(self, connection))
    }

    /// Prefers the one that this thread used last, whose warm programs it is likely to want.
    fn take_idle(&self, profile: Profile) -> Option<Connection> {
        let me = thread::current().id();
        let mut idle = self.idle.lock();
        let fitting = idle.iter().enumerate();
        let (index, _) = fitting
            .filter(|(_, (_, connection))| connection.profile == profile)
            .max_by_key(|(_, (user, _))| *user == me)?;
        Some(idle.remove(index).1)
    }

    fn give_back(&self, connection: Connection) {
        self.idle.lock().push((thread::current().id(), connection));
    }
}

impl Drop for Executor {
    /// Tells all supervisors to end before waiting for any, so that they end in parallel.
    fn drop(&mut self) {
        for (_, connection) in self.idle.get_mut().iter() {
            connection.shut_down();
        }
    }
}
