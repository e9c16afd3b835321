//! The use of one supervisor and its working folder, for one run.

use std::fs::{self, File};
use std::io::{self, Seek};
use std::os::fd::{AsFd, BorrowedFd};
use std::path::{Path, PathBuf};

use rustix::fs::{MemfdFlags, memfd_create};

use super::procfs::Process;
use super::runner::{Cancel, Runner};
use super::{Executor, Launch, Outcome, folder};
use crate::data::Data;
use crate::error::{Context, Error, Result};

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
        String::from_utf8_lossy(&self.stderr.tail(4096).unwrap_or_default()).into_owned()
    }

    /// For a program of the problem's that had to succeed; `who` is the sentence's subject.
    pub fn error(&self, who: impl std::fmt::Display) -> Error {
        Error::new(format!("{who} {}", self.outcome.describe())).detail(self.stderr_tail())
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
        self.runner_mut().order(launch, given, stdio)
    }

    pub fn finish(&mut self, cancel: Cancel) -> Result<Outcome> {
        let (outcome, left_files) = self.runner_mut().outcome(cancel)?;
        self.busy = false;
        self.has_files |= left_files;
        Ok(outcome)
    }

    /// Whether a started run has processes, and all of them are asleep, as in a blocked read.
    pub fn is_waiting(&self) -> bool {
        let guests = self.runner().guests();
        !guests.is_empty() && !guests.iter().any(Process::is_busy)
    }

    /// Whether some process of a started run is blocked in a read of a pipe.
    pub fn is_reading(&self) -> bool {
        self.waits_in(&["pipe_read", "pipe_wait"])
    }

    /// Whether some process of a started run has asked to sleep for a time.
    pub fn is_napping(&self) -> bool {
        self.waits_in(&["nanosleep"])
    }

    fn waits_in(&self, functions: &[&str]) -> bool {
        let guests = self.runner().guests();
        guests.iter().any(|guest| guest.waits_in(functions))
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
