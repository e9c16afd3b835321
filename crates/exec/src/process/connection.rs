//! `judge`'s end of the socket to a *supervisor*: the helper process that starts, limits and
//! measures programs for it. The processes of those programs are called *guests*.

use std::collections::HashSet;
use std::io;
use std::os::fd::BorrowedFd;
use std::path::PathBuf;
use std::process::Child;
use std::time::Duration;

use rustix::net::{Shutdown, shutdown, sockopt};

use super::launch::{CommandId, Definition};
use super::procfs::{self, Pid, Process};
use super::streams::SpareStreams;
use super::wire::{self, Channel, Job, Request, Setup};
use super::{Command, Isolation, Launch, Profile, cores, supervisor};
use crate::error::{Context, Result};

/// How often a worker that waits for a run asks whether to cancel it.
const CANCEL_POLL: Duration = Duration::from_millis(20);
/// Where a listing of a run's processes is cut off. No run may have this many.
const MAX_LISTED_PROCESSES: usize = 1024;

/// A running supervisor, with its socket and its working folder.
pub(super) struct Connection {
    pub profile: Profile,
    process: Child,
    pub channel: Channel,
    pub folder: PathBuf,
    pub spare_streams: SpareStreams,
    /// The commands whose definitions (how to start them) have been sent to the supervisor.
    defined: HashSet<CommandId>,
}

impl Connection {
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
        let connect = || {
            let (ours, theirs) = wire::socket_pair()?;
            let mut connection = Self {
                profile,
                process: supervisor::start(theirs)?,
                channel: Channel::new(ours),
                folder,
                spare_streams: SpareStreams::default(),
                defined: HashSet::new(),
            };
            let channel = &mut connection.channel;
            channel.send(&setup, &[])?;
            channel.reply::<()>()?.map_err(io::Error::other)?;
            sockopt::set_socket_timeout(channel, sockopt::Timeout::Recv, Some(CANCEL_POLL))?;
            io::Result::Ok(connection)
        };
        connect().context("cannot start a supervisor")
    }

    /// Asks for a run on the descriptors `stdio`. `provided_bytes` is the size of the files that
    /// `judge` itself has put in the working folder.
    pub fn start_run(
        &mut self,
        launch: Launch,
        provided_bytes: u64,
        stdio: &[BorrowedFd],
    ) -> io::Result<()> {
        let job = Job {
            command: launch.command.id,
            definition: self.definition_to_send(launch.command),
            args: launch.args.to_vec(),
            budget: launch.budget,
            provided_bytes,
            start: launch.start,
            core: cores::pinned_core(),
        };
        self.channel.send(&Request::Run(Box::new(job)), stdio)
    }

    /// The definition to send with a run of `command`, unless the supervisor has it.
    fn definition_to_send(&mut self, command: &Command) -> Option<Definition> {
        if self.defined.contains(&command.id) {
            return None;
        }
        // The supervisor forgets all definitions at this same count.
        if self.defined.len() == wire::MAX_DEFINITIONS {
            self.defined.clear();
        }
        self.defined.insert(command.id);
        Some(command.definition.clone())
    }

    /// The processes of the current run.
    pub fn guests(&self) -> Vec<Process> {
        let tree = procfs::process_tree(vec![self.process.id() as Pid], MAX_LISTED_PROCESSES);
        // The first two are the supervisor's own.
        tree.into_iter().skip(2).collect()
    }

    /// Tells the supervisor to end. Dropping the connection waits for that.
    pub fn shut_down(&self) {
        let _ = shutdown(&self.channel, Shutdown::Both);
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.shut_down();
        let _ = self.process.wait();
    }
}
