//! `judge`'s end of a supervisor.

use std::collections::HashSet;
use std::io;
use std::os::fd::BorrowedFd;
use std::path::PathBuf;
use std::process::Child;
use std::time::Duration;

use rustix::net::{Shutdown, shutdown, sockopt};

use super::procfs::{self, Pid, Process};
use super::supervisor::{self, Setup};
use super::wire::{self, Channel, Order, Reply, Request};
use super::{Isolation, Launch, Outcome, Profile, cores};
use crate::error::{Context, Error, Result};

/// Asked now and then during a long run; `true` ends it with [`super::Breach::Cancelled`].
pub type Cancel<'a> = &'a (dyn Fn() -> bool + Sync);
pub const NEVER: Cancel = &|| false;

const CANCEL_POLL: Duration = Duration::from_millis(20);

pub(super) struct Runner {
    pub profile: Profile,
    process: Child,
    pub channel: Channel,
    pub folder: PathBuf,
    defined: HashSet<[u8; 16]>,
}

impl Runner {
    pub fn start(isolation: Isolation, profile: Profile) -> Result<Self> {
        let temp = std::env::temp_dir();
        let temp = temp
            .canonicalize()
            .on_path("use the temporary folder", &temp)?;
        // The supervisor makes the folder, so that there is no moment at which `judge` could be
        // killed with a folder made and nobody to remove it.
        let folder = temp.join(format!("judge-{:016x}", rand::random::<u64>()));
        let setup = Setup {
            isolation,
            profile,
            folder: folder.clone().into(),
        };
        let launch = || {
            let (ours, theirs) = wire::socket_pair()?;
            let process = supervisor::start(theirs)?;
            let mut runner = Self {
                profile,
                process,
                channel: Channel::new(ours),
                folder,
                defined: HashSet::new(),
            };
            runner.channel.send(&setup, &[])?;
            let ready = runner.channel.receive::<Result<(), String>>()?;
            ready.ok_or_else(gone)?.0.map_err(io::Error::other)?;
            let timeout = Some(CANCEL_POLL);
            sockopt::set_socket_timeout(&runner.channel, sockopt::Timeout::Recv, timeout)?;
            io::Result::Ok(runner)
        };
        launch().context("cannot start a supervisor")
    }

    /// Starts a run. `given` is how many bytes were laid in its folder.
    pub fn order(&mut self, launch: Launch, given: u64, stdio: [BorrowedFd; 3]) -> Result<()> {
        let command = launch.command;
        let is_new = !self.defined.contains(&command.id);
        if is_new {
            if self.defined.len() == wire::DEFINITIONS_KEPT {
                self.defined.clear();
            }
            self.defined.insert(command.id);
        }
        let order = Request::Run(Box::new(Order {
            command: command.id,
            definition: is_new.then(|| command.definition.clone()),
            args: launch.args.to_vec(),
            budget: launch.budget,
            given,
            start: launch.start,
            core: cores::home(),
        }));
        let sent = self.channel.send(&order, &stdio);
        sent.context("cannot start a program")
    }

    /// Waits for the run's end. Also says whether it left files.
    pub fn outcome(&mut self, cancel: Cancel) -> Result<(Outcome, bool)> {
        let reply = loop {
            match self.channel.receive::<Reply>() {
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {
                    if cancel() {
                        // If the supervisor is gone, the next receive says so.
                        let _ = self.channel.send(&Request::Cancel, &[]);
                    }
                }
                other => break other.and_then(|reply| reply.ok_or_else(gone)),
            }
        };
        match reply.context("lost a supervisor")?.0 {
            Reply::Failed(cause) => Err(Error::new(cause)),
            Reply::Ended {
                outcome,
                left_files,
            } => Ok((outcome, left_files)),
        }
    }

    /// The processes of the run at hand.
    pub fn guests(&self) -> Vec<Process> {
        let family = procfs::family(vec![self.process.id() as Pid], 1024);
        // The first two are the supervisor's own.
        family.into_iter().skip(2).collect()
    }

    /// Tells the supervisor to end. Dropping the runner waits for that.
    pub fn dismiss(&self) {
        let _ = shutdown(&self.channel, Shutdown::Both);
    }
}

impl Drop for Runner {
    fn drop(&mut self) {
        self.dismiss();
        let _ = self.process.wait();
    }
}

fn gone() -> io::Error {
    io::Error::other("it ended unexpectedly")
}
