//! `judge`'s end of a supervisor.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Seek};
use std::os::fd::{AsFd, BorrowedFd};
use std::path::{Path, PathBuf};
use std::process::Child;
use std::time::Duration;

use rustix::fs::{MemfdFlags, memfd_create};
use rustix::net::{Shutdown, shutdown, sockopt};

use super::procfs::{self, Pid};
use super::supervisor::{self, Setup};
use super::wire::{self, Channel, Order, Reply, Request};
use super::{Executor, Isolation, Launch, Outcome, Profile, folder};
use crate::data::Data;
use crate::fault::{Context, Fault, Result};

/// Asked now and then during a long run; `true` ends it with [`super::Breach::Cancelled`].
pub type Cancel<'a> = &'a (dyn Fn() -> bool + Sync);
pub const NEVER: Cancel = &|| false;

const CANCEL_POLL: Duration = Duration::from_millis(20);

/// A finished run with what it printed.
#[derive(Debug, Clone)]
pub struct Captured {
    pub outcome: Outcome,
    pub stdout: Data,
    pub stderr: Data,
}

impl Captured {
    /// The last lines of stderr, which say why a program failed.
    pub fn last_words(&self) -> String {
        String::from_utf8_lossy(&self.stderr.tail(4096).unwrap_or_default()).into_owned()
    }

    /// For a program of the problem's that had to succeed; `who` is the sentence's subject.
    pub fn fault(&self, who: impl std::fmt::Display) -> Fault {
        Fault::new(format!("{who} {}", self.outcome.describe())).detail(self.last_words())
    }
}

pub(super) struct Runner {
    pub profile: Profile,
    process: Child,
    channel: Channel,
    folder: PathBuf,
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

/// A supervisor and its working folder. Dropping it ends its run, if any, and empties the folder.
pub struct Lease<'a> {
    executor: &'a Executor,
    runner: Option<Runner>,
    /// Bytes laid in the folder for the guest.
    given: u64,
    has_files: bool,
    /// A run has started and not been heard of since: the runner is not fit for another.
    busy: bool,
}

impl<'a> Lease<'a> {
    pub(super) fn new(executor: &'a Executor, runner: Runner) -> Self {
        Self {
            executor,
            runner: Some(runner),
            given: 0,
            has_files: false,
            busy: false,
        }
    }

    fn runner(&self) -> &Runner {
        self.runner.as_ref().expect("only drop takes the runner")
    }

    fn runner_mut(&mut self) -> &mut Runner {
        self.runner.as_mut().expect("only drop takes the runner")
    }

    pub fn folder(&self) -> &Path {
        &self.runner().folder
    }

    /// Lays a file in the working folder, and returns its path.
    pub fn put(&mut self, name: impl AsRef<Path>, contents: &Data) -> Result<PathBuf> {
        let name = name.as_ref();
        if name.components().count() > 1 {
            self.make_folder(name.parent().unwrap_or(name))?;
        }
        let path = self.claim(name)?;
        self.given += contents.len();
        let written = File::create(&path).and_then(|mut file| contents.write_to(&mut file));
        written.on_path("write", &path)?;
        Ok(path)
    }

    pub fn make_folder(&mut self, name: impl AsRef<Path>) -> Result<()> {
        let path = self.claim(name.as_ref())?;
        fs::create_dir_all(&path).on_path("make", &path)
    }

    fn claim(&mut self, name: &Path) -> Result<PathBuf> {
        use std::path::Component::{CurDir, Normal};
        if !name
            .components()
            .all(|part| matches!(part, Normal(_) | CurDir))
        {
            let message = format!("{} lies outside the working folder", name.display());
            return Err(Fault::new(message));
        }
        self.has_files = true;
        Ok(self.folder().join(name))
    }

    /// A file that the run left in the working folder.
    pub fn take(&self, name: impl AsRef<Path>) -> Result<Option<Data>> {
        if !self.has_files {
            return Ok(None);
        }
        let path = self.folder().join(name);
        folder::collect(&path).on_path("read", &path)
    }

    /// The names in the working folder, sorted.
    pub fn file_names(&self) -> Vec<String> {
        let entries = self.has_files.then(|| fs::read_dir(self.folder()));
        let entries = entries.into_iter().flatten().flatten().flatten();
        let mut names: Vec<String> = entries
            .map(|entry| entry.file_name().to_string_lossy().into_owned())
            .collect();
        names.sort();
        names
    }

    /// Runs to the end, with `stdin` as input.
    pub fn run(&mut self, launch: Launch, stdin: &Data, cancel: Cancel) -> Result<Captured> {
        let streams = || {
            let mut input = Self::stream()?;
            if !stdin.is_empty() {
                stdin.write_to(&mut input)?;
                input.rewind()?;
            }
            io::Result::Ok([input, Self::stream()?, Self::stream()?])
        };
        let [input, stdout, stderr] = streams().context("cannot prepare a run")?;
        self.start(launch, [input.as_fd(), stdout.as_fd(), stderr.as_fd()])?;
        drop(input);
        Ok(Captured {
            outcome: self.finish(cancel)?,
            stdout: Self::contents(stdout)?,
            stderr: Self::contents(stderr)?,
        })
    }

    /// A file in memory. Unlike a pipe it never blocks, and `/dev/stdout` can reopen it.
    pub fn stream() -> io::Result<File> {
        Ok(memfd_create("stream", MemfdFlags::CLOEXEC)?.into())
    }

    /// What a finished run wrote to a [`Self::stream`].
    pub fn contents(stream: File) -> Result<Data> {
        let len = rustix::fs::fstat(&stream).map(|about| about.st_size as u64);
        let data = len.map_err(io::Error::from);
        let data = data.and_then(|len| Data::from_open(stream, len));
        data.context("cannot read a program's output")
    }

    /// Starts a run on the given stdin, stdout and stderr, such as pipes to another run. The lease
    /// polls as readable once the run has ended; [`Self::finish`] must follow.
    pub fn start(&mut self, launch: Launch, stdio: [BorrowedFd; 3]) -> Result<()> {
        self.busy = true;
        let given = self.given;
        let runner = self.runner_mut();
        let command = launch.command;
        let is_new = !runner.defined.contains(&command.id);
        if is_new {
            if runner.defined.len() == wire::DEFINITIONS_KEPT {
                runner.defined.clear();
            }
            runner.defined.insert(command.id);
        }
        let order = Request::Run(Box::new(Order {
            command: command.id,
            definition: is_new.then(|| command.definition.clone()),
            args: launch.args.to_vec(),
            budget: launch.budget,
            given,
            warm: launch.warm,
        }));
        let sent = runner.channel.send(&order, &stdio);
        sent.context("cannot start a program")
    }

    pub fn finish(&mut self, cancel: Cancel) -> Result<Outcome> {
        let channel = &mut self.runner_mut().channel;
        let reply = loop {
            match channel.receive::<Reply>() {
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {
                    if cancel() {
                        // If the supervisor is gone, the next receive says so.
                        let _ = channel.send(&Request::Cancel, &[]);
                    }
                }
                other => break other.and_then(|reply| reply.ok_or_else(gone)),
            }
        };
        match reply.context("lost a supervisor")?.0 {
            Reply::Failed(cause) => Err(Fault::new(cause)),
            Reply::Ended {
                outcome,
                left_files,
            } => {
                self.busy = false;
                self.has_files |= left_files;
                Ok(outcome)
            }
        }
    }

    /// Whether a started run has processes, and all of them are asleep, as in a blocked read.
    pub fn is_waiting(&self) -> bool {
        let family = procfs::family(vec![self.runner().process.id() as Pid], 1024);
        // The first two are the supervisor's own.
        family.len() > 2 && !family[2..].iter().any(procfs::Process::is_busy)
    }

    /// Whether some process of a started run is blocked in a read of a pipe.
    pub fn is_reading(&self) -> bool {
        let family = procfs::family(vec![self.runner().process.id() as Pid], 1024);
        family.iter().skip(2).any(procfs::Process::waits_on_a_pipe)
    }
}

impl AsFd for Lease<'_> {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.runner().channel.as_fd()
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        let reusable = !self.busy && (!self.has_files || folder::empty(self.folder()).is_ok());
        // Files that `judge` lays in will be laid in again, so a mark would be of no use then.
        if reusable && self.has_files && self.given == 0 {
            let _ = folder::mark_empty(self.folder());
        }
        if let Some(runner) = self.runner.take().filter(|_| reusable) {
            self.executor.give_back(runner);
        }
    }
}

fn gone() -> io::Error {
    io::Error::other("it ended unexpectedly")
}
