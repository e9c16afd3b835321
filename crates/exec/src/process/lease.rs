//! The use of one supervisor and its working folder, for one run.

use std::fs::{self, File};
use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::path::{Component, Path, PathBuf};
use std::sync::atomic::Ordering::Relaxed;

use super::connection::Connection;
use super::in_place::{self, RunInPlace, Sessions};
use super::machine::{self, Inspection};
use super::streams::Streams;
use super::wire::{Finished, Request, Void};
use super::{Budget, Executor, Launch, MESSAGE_LIMIT, Outcome, Start, folder, procfs};
use crate::data::Data;
use crate::error::{Context, Error, Result};
use crate::store::children;

/// Asked now and then during a long run; `true` ends it with [`super::Breach::Cancelled`].
pub type Cancel<'a> = &'a (dyn Fn() -> bool + Sync);
pub const NEVER: Cancel = &|| false;

const PREPARING: &str = "cannot prepare a run";
const READING: &str = "cannot read a program's output";

/// A finished run with what it printed.
#[derive(Debug, Clone)]
pub struct Captured {
    pub outcome: Outcome,
    pub stdout: Data,
    pub stderr: Data,
}

impl Captured {
    /// The last lines of stderr, which say why a program failed.
    pub fn stderr_tail(&self) -> String {
        self.stderr.tail_text(MESSAGE_LIMIT)
    }

    /// For a program of the problem's that had to succeed; `who` is the sentence's subject.
    pub fn error(&self, who: impl std::fmt::Display) -> Error {
        self.outcome.error(who, &self.stderr)
    }
}

/// A supervisor and its working folder. Dropping it ends its run, if any, and empties the folder.
pub struct Lease<'a> {
    executor: &'a Executor,
    connection: Option<Connection>,
    sessions: Sessions,
    /// Whether the last run was a fork server's copy.
    was_forked: bool,
    /// The files, and the folders (`None`), that were made for the guest, in order. They are put
    /// back before a run is tried again.
    provided: Vec<(PathBuf, Option<Data>)>,
    /// Whether anything may be in the working folder. If not, it is never looked at.
    has_files: bool,
    /// A run has started and not finished, so the supervisor cannot be reused.
    busy: bool,
}

impl<'a> Lease<'a> {
    pub(super) fn new(executor: &'a Executor, connection: Connection, sessions: Sessions) -> Self {
        Self {
            executor,
            connection: Some(connection),
            sessions,
            was_forked: false,
            provided: Vec::new(),
            has_files: false,
            busy: false,
        }
    }

    fn connection(&self) -> &Connection {
        self.connection.as_ref().expect("only drop takes it")
    }

    fn connection_mut(&mut self) -> &mut Connection {
        self.connection.as_mut().expect("only drop takes it")
    }

    pub fn folder(&self) -> &Path {
        &self.connection().folder
    }

    /// Puts a file in the working folder, and returns its path.
    pub fn put(&mut self, name: impl AsRef<Path>, contents: &Data) -> Result<PathBuf> {
        let name = name.as_ref();
        if name.components().count() > 1
            && let Some(parent) = name.parent()
        {
            self.make_folder(parent)?;
        }
        let path = self.path_for(name)?;
        self.provided.push((path.clone(), Some(contents.clone())));
        let written = File::create(&path).and_then(|mut file| contents.write_to(&mut file));
        written.on_path("write", &path)?;
        Ok(path)
    }

    pub fn make_folder(&mut self, name: impl AsRef<Path>) -> Result<()> {
        let path = self.path_for(name.as_ref())?;
        self.provided.push((path.clone(), None));
        fs::create_dir_all(&path).on_path("make", &path)
    }

    fn path_for(&mut self, name: &Path) -> Result<PathBuf> {
        let stays_inside = |part| matches!(part, Component::Normal(_) | Component::CurDir);
        if !name.components().all(stays_inside) {
            let message = format!("{} lies outside the working folder", name.display());
            return Err(Error::new(message));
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
        if !self.has_files {
            return Vec::new();
        }
        let name_of = |entry: fs::DirEntry| entry.file_name().to_string_lossy().into_owned();
        let mut names = Vec::from_iter(children(self.folder()).map(name_of));
        names.sort();
        names
    }

    /// Undoes what a run did to the working folder.
    fn restore_folder(&self) -> io::Result<()> {
        let mode = |(path, _): &(PathBuf, _)| fs::metadata(path).ok().map(|it| it.permissions());
        let modes = Vec::from_iter(self.provided.iter().map(mode));
        folder::empty(self.folder())?;
        for ((path, contents), mode) in self.provided.iter().zip(modes) {
            match contents {
                Some(contents) => contents.write_to(&mut File::create(path)?)?,
                None => fs::create_dir_all(path)?,
            }
            if let Some(mode) = mode {
                fs::set_permissions(path, mode)?;
            }
        }
        Ok(())
    }

    /// Runs to the end, with `stdin` as input. A failure that the machine caused is an error.
    pub fn run(&mut self, launch: Launch, stdin: &Data, cancel: Cancel) -> Result<Captured> {
        let may_be_in_place = launch.start == Start::Warm
            && !self.has_files
            && launch.budget.cpu >= in_place::LONGEST_CASE
            && stdin.len() <= in_place::LARGEST_INPUT
            && self.executor.runs_in_place.load(Relaxed);
        if !may_be_in_place {
            return self.run_as_process(launch, stdin, cancel);
        }
        let to_check = match self.sessions.run(self.executor.isolation, launch, stdin) {
            Some(RunInPlace {
                run,
                needs_check: false,
            }) => return Ok(run),
            other => other.map(|it| it.run),
        };
        let run = self.run_as_process(launch, stdin, cancel)?;
        if self.was_forked {
            self.sessions.note_fork(launch, &run, to_check.as_ref());
        }
        Ok(run)
    }

    /// If a warm server fails or the run is killed from outside, it is tried once more, cold.
    fn run_as_process(
        &mut self,
        mut launch: Launch,
        stdin: &Data,
        cancel: Cancel,
    ) -> Result<Captured> {
        let mut result = self.try_run(launch, stdin, cancel)?;
        if let Err(Void::ServerFailed | Void::Killed) = result {
            self.restore_folder().on_path("restore", self.folder())?;
            launch.start = Start::Cold;
            result = self.try_run(launch, stdin, cancel)?;
        }
        self.inspect(result.map_err(void_error)?, launch.budget)
    }

    /// Gives an error in place of a run that a ulimit or a full disk broke.
    pub fn inspect(&self, run: Captured, budget: Budget) -> Result<Captured> {
        let inspection = Inspection {
            run: &run,
            budget,
            profile: self.connection().profile,
            folder: self.folder(),
            has_files: self.has_files,
        };
        inspection.machine_error().map_or(Ok(run), Err)
    }

    fn try_run(
        &mut self,
        launch: Launch,
        stdin: &Data,
        cancel: Cancel,
    ) -> Result<Result<Captured, Void>> {
        let command = launch.command.id;
        let spares = &mut self.connection_mut().spare_streams;
        let mut streams = if launch.start == Start::Warm
            && let Some(spare) = spares.take(command)
        {
            spare
        } else {
            Streams::new().context(PREPARING)?
        };
        streams.set_input(stdin).context(PREPARING)?;
        self.start(launch, streams.fds())?;
        let outcome = self.wait(cancel)?;
        let [stdout, stderr] = streams.outputs().context(READING)?;
        if outcome.is_ok_and(|it| it.start == Start::Warm) {
            self.connection_mut().spare_streams.keep(command, streams);
        }
        Ok(outcome.map(|outcome| Captured {
            outcome,
            stdout,
            stderr,
        }))
    }

    /// Starts a run on the given stdin, stdout and stderr, such as pipes to another run. The
    /// lease polls as readable once the run has ended; [`Self::finish`] must follow.
    pub fn start(&mut self, launch: Launch, stdio: [BorrowedFd; 3]) -> Result<()> {
        self.busy = true;
        let provided_files = self.provided.iter().flat_map(|(_, data)| data);
        let provided_bytes = provided_files.map(Data::len).sum();
        let sent = self
            .connection_mut()
            .start_run(launch, provided_bytes, &stdio);
        sent.context("cannot start a program")
    }

    /// Waits for the run that [`Self::start`] began.
    pub fn finish(&mut self, cancel: Cancel) -> Result<Outcome> {
        self.wait(cancel)?.map_err(void_error)
    }

    fn wait(&mut self, cancel: Cancel) -> Result<Result<Outcome, Void>> {
        let channel = &mut self.connection_mut().channel;
        let finished = loop {
            match channel.reply::<Finished>() {
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
                reply => break reply.context("lost a supervisor")?.map_err(Error::new)?,
            }
            if cancel() {
                // If the supervisor is gone, the next receive says so.
                let _ = channel.send(&Request::Cancel, &[]);
            }
        };
        self.busy = false;
        self.has_files |= finished.left_files;
        self.was_forked = finished.was_forked;
        Ok(finished.outcome)
    }

    /// Whether a started run has processes, and all of them are asleep, as in a blocked read.
    pub fn is_waiting(&self) -> bool {
        let guests = self.connection().guests();
        !guests.is_empty() && !procfs::is_busy(&guests)
    }

    /// Whether some process of a started run is blocked in a read of a pipe.
    pub fn is_reading(&self) -> bool {
        self.waits_in(&["pipe_read", "pipe_wait"])
    }

    /// Whether some process of a started run has asked to sleep for a time.
    pub fn is_sleeping(&self) -> bool {
        self.waits_in(&["nanosleep"])
    }

    fn waits_in(&self, functions: &[&str]) -> bool {
        let guests = self.connection().guests();
        guests.iter().any(|guest| guest.waits_in(functions))
    }
}

fn void_error(void: Void) -> Error {
    match void {
        Void::ServerFailed | Void::Killed => machine::killed_from_outside(),
        Void::Starved => Error::new("the machine is too busy to run the program")
            .help("try a lower -j, or again later"),
    }
}

impl AsFd for Lease<'_> {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.connection().channel.as_fd()
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        let reusable = !self.busy && (!self.has_files || folder::empty(self.folder()).is_ok());
        // Not worth marking if `judge` put files here: it is likely to do so for the next run too.
        if reusable && self.has_files && self.provided.is_empty() {
            let _ = folder::mark_empty(self.folder());
        }
        if reusable && let Some(connection) = self.connection.take() {
            self.executor
                .give_back(connection, std::mem::take(&mut self.sessions));
        }
    }
}
