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
mod in_place;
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

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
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
use in_place::Sessions;

/// The pool of supervisors. It grows to as many as are in use at once.
pub struct Executor {
    isolation: Isolation,
    /// See [`Self::allow_runs_in_place`].
    runs_in_place: AtomicBool,
    /// The supervisors that are not leased, each with the thread that used it last.
    idle: Mutex<Vec<Idle>>,
}

/// A supervisor that nobody is using. `sessions` has the processes that run many inputs in place.
struct Idle {
    last_user: ThreadId,
    connection: Connection,
    sessions: Sessions,
}

impl Executor {
    pub fn new(isolation: Isolation) -> Self {
        machine::lift_soft_limits();
        machine::release_freed_memory();
        Self {
            isolation,
            runs_in_place: AtomicBool::new(false),
            idle: Mutex::default(),
        }
    }

    pub fn isolation(&self) -> Isolation {
        self.isolation
    }

    /// Sets whether small inputs may run *in place*: one after another in a single preloaded
    /// process, with no fork for each. It is for searches, which confirm a failure by an ordinary
    /// run. Returns the previous setting.
    pub fn allow_runs_in_place(&self, allowed: bool) -> bool {
        self.runs_in_place.swap(allowed, Relaxed)
    }

    /// A supervisor with an empty working folder, for one run.
    pub fn lease(&self, profile: Profile) -> Result<Lease<'_>> {
        if let Some(idle) = self.take_idle(profile) {
            return Ok(Lease::new(self, idle.connection, idle.sessions));
        }
        let connection = Connection::start(self.isolation, profile)?;
        Ok(Lease::new(self, connection, Sessions::default()))
    }

    /// Takes an idle supervisor. It prefers one that this thread used last, since that is likely to
    /// have the thread's programs loaded already.
    fn take_idle(&self, profile: Profile) -> Option<Idle> {
        let me = thread::current().id();
        let mut idle = self.idle.lock();
        let (index, _) = (idle.iter().enumerate())
            .filter(|(_, it)| it.connection.profile == profile)
            .max_by_key(|(_, it)| it.last_user == me)?;
        Some(idle.remove(index))
    }

    fn give_back(&self, connection: Connection, sessions: Sessions) {
        self.idle.lock().push(Idle {
            last_user: thread::current().id(),
            connection,
            sessions,
        });
    }
}

impl Drop for Executor {
    /// Tells all supervisors to end before waiting for any, so that they end in parallel.
    fn drop(&mut self) {
        for idle in self.idle.get_mut() {
            idle.connection.shut_down();
            idle.sessions.shut_down();
        }
    }
}
