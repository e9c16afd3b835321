//! The stdin, stdout and stderr of a run, as files in memory.

use std::fs::File;
use std::io::{self, Seek};
use std::os::fd::{AsFd, BorrowedFd};
use std::sync::Arc;

use rustix::fs::{MemfdFlags, OFlags, fcntl_setfl, memfd_create};

use super::launch::CommandId;
use crate::data::Data;

/// For how many commands streams are kept for reuse. Each set takes three file descriptors.
const MAX_KEPT: usize = 8;

/// A file in memory. Unlike a pipe it never blocks, and `/dev/stdout` can reopen it.
pub fn stream() -> io::Result<File> {
    Ok(memfd_create("stream", MemfdFlags::CLOEXEC)?.into())
}

/// The three streams of a run.
pub struct Streams([Arc<File>; 3]);

impl Streams {
    pub fn new() -> io::Result<Self> {
        Ok(Self([stream()?, stream()?, stream()?].map(Arc::new)))
    }

    pub fn set_input(&mut self, input: &Data) -> io::Result<()> {
        let [stdin, ..] = &mut self.0;
        input.write_to(stdin)?;
        stdin.rewind()
    }

    pub fn fds(&self) -> [BorrowedFd<'_>; 3] {
        self.0.each_ref().map(AsFd::as_fd)
    }

    /// What a finished run wrote to stdout and stderr.
    pub fn outputs(&self) -> io::Result<[Data; 2]> {
        let [_, stdout, stderr] = &self.0;
        Ok([
            Data::from_open(stdout.clone())?,
            Data::from_open(stderr.clone())?,
        ])
    }

    /// Undoes all that a run can do to them.
    fn reset(&mut self) -> io::Result<()> {
        self.0.iter_mut().try_for_each(|file| {
            fcntl_setfl(&**file, OFlags::empty())?;
            file.set_len(0)?;
            file.rewind()
        })
    }
}

/// Streams kept for each command's next *warm* run, the oldest first. A warm run is forked from a
/// server, which is a loaded copy of the program. Making and freeing streams takes a tenth of a
/// short run's time. A hostile server could keep them open, so they are never reused for another
/// command or for a run that starts afresh.
#[derive(Default)]
pub struct SpareStreams(Vec<(CommandId, Streams)>);

impl SpareStreams {
    pub fn take(&mut self, command: CommandId) -> Option<Streams> {
        let index = self.0.iter().position(|(owner, _)| *owner == command)?;
        Some(self.0.remove(index).1)
    }

    pub fn keep(&mut self, command: CommandId, mut streams: Streams) {
        // A large output is not copied out of its stream. A `Data` still reads it, so it must stay.
        if streams.0.iter().any(|file| Arc::strong_count(file) > 1) {
            return;
        }
        if self.0.len() == MAX_KEPT {
            self.0.remove(0);
        }
        if streams.reset().is_ok() {
            self.0.push((command, streams));
        }
    }
}
