//! Carries bytes between a solution and an interactor, and keeps the end of what they said.
//!
//! `judge` holds both ends of every pipe. So neither program ever gets SIGPIPE, and each sees the
//! end of its input only when it is told to.

use std::collections::VecDeque;
use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::os::fd::{AsFd, BorrowedFd};

use rustix::event::{PollFd, PollFlags};
use rustix::io::{ioctl_fionbio, ioctl_fionread};

use judge_exec::data::Excerpt;

/// How many bytes the writer may get ahead of the reader, beyond what the pipes hold.
const BACKLOG: usize = 1 << 20;
/// The bytes read at once: what a Linux pipe holds.
const CHUNK: usize = 64 << 10;
/// The bytes kept of the end of a dialogue, for reports.
const TRANSCRIPT: usize = 16 << 10;

/// One direction of a dialogue: writing program → `source` → `backlog` → `sink` → reading program.
pub struct Relay {
    /// The character that starts its lines in the transcript, such as `>`.
    mark: u8,
    source: Option<PipeReader>,
    sink: Option<PipeWriter>,
    /// The other end of `sink`, which is the reading program's stdin.
    reader_end: PipeReader,
    backlog: VecDeque<u8>,
    buffer: Box<[u8]>,
    pub bytes_relayed: u64,
}

impl Relay {
    /// Returns the relay, and the pipe to give the writing program as its stdout.
    pub fn new(mark: u8) -> io::Result<(Self, PipeWriter)> {
        let (source, writer_end) = io::pipe()?;
        let (reader_end, sink) = io::pipe()?;
        ioctl_fionbio(&source, true)?;
        ioctl_fionbio(&sink, true)?;
        let relay = Self {
            mark,
            source: Some(source),
            sink: Some(sink),
            reader_end,
            backlog: VecDeque::new(),
            buffer: vec![0; CHUNK].into(),
            bytes_relayed: 0,
        };
        Ok((relay, writer_end))
    }

    pub fn reader_stdin(&self) -> BorrowedFd<'_> {
        self.reader_end.as_fd()
    }

    /// The events to poll for: bytes to read while there is room, and room to write the backlog.
    pub fn interests(&self) -> impl Iterator<Item = PollFd<'_>> {
        let source = self.source.iter().filter(|_| !self.is_full());
        let sink = self.sink.iter().filter(|_| !self.backlog.is_empty());
        let readable = source.map(|pipe| PollFd::new(pipe, PollFlags::IN));
        readable.chain(sink.map(|pipe| PollFd::new(pipe, PollFlags::OUT)))
    }

    /// Moves what can be moved without waiting.
    pub fn pump(&mut self, transcript: &mut Transcript) -> io::Result<()> {
        if !self.is_full()
            && let Some(pipe) = &mut self.source
        {
            match unless_blocked(pipe.read(&mut self.buffer))? {
                None => {}
                Some(0) => self.source = None,
                Some(count) => {
                    transcript.add(self.mark, &self.buffer[..count]);
                    self.backlog.extend(&self.buffer[..count]);
                    self.bytes_relayed += count as u64;
                }
            }
        }
        match &mut self.sink {
            None => self.backlog.clear(),
            Some(_) if self.backlog.is_empty() => {}
            Some(pipe) => {
                let written = unless_blocked(pipe.write(self.backlog.as_slices().0))?;
                self.backlog.drain(..written.unwrap_or(0));
            }
        }
        Ok(())
    }

    /// Whether the writer has closed its stdout, and all its bytes are with the reader.
    pub fn is_finished(&self) -> bool {
        self.source.is_none() && self.backlog.is_empty()
    }

    /// Whether the writer is as far ahead as it may get.
    pub fn is_full(&self) -> bool {
        self.backlog.len() >= BACKLOG
    }

    /// Whether the reader has taken all that it was given.
    pub fn is_drained(&self) -> bool {
        ioctl_fionread(&self.reader_end) == Ok(0)
    }

    /// Ends the reader's input. What the writer sends from now on is dropped.
    pub fn close(&mut self) {
        self.sink = None;
    }

    pub fn is_closed(&self) -> bool {
        self.sink.is_none()
    }
}

fn unless_blocked(result: io::Result<usize>) -> io::Result<Option<usize>> {
    use io::ErrorKind::{Interrupted, WouldBlock};
    match result {
        Err(error) if matches!(error.kind(), WouldBlock | Interrupted) => Ok(None),
        other => other.map(Some),
    }
}

/// The end of a dialogue, each line marked with who said it.
#[derive(Debug, Clone, Default)]
pub struct Transcript {
    text: Vec<u8>,
    dropped: u64,
    /// The mark of the last line, if that line is not finished.
    open_line: Option<u8>,
}

impl Transcript {
    fn add(&mut self, mark: u8, bytes: &[u8]) {
        for line in bytes.split_inclusive(|&byte| byte == b'\n') {
            if self.open_line != Some(mark) {
                self.close_line();
                self.text.extend([mark, b' ']);
            }
            self.text.extend_from_slice(line);
            self.open_line = (!line.ends_with(b"\n")).then_some(mark);
        }
        // Trimming moves the text, so it waits until there is much to drop.
        if self.text.len() > 4 * TRANSCRIPT {
            self.dropped += self.text.drain(..self.text.len() - TRANSCRIPT).len() as u64;
        }
    }

    /// Adds a heading, for a problem that runs the solution several times on one case.
    pub fn begin_pass(&mut self, number: usize) {
        self.close_line();
        self.text.extend(format!("--- pass {number}\n").bytes());
    }

    fn close_line(&mut self) {
        if self.open_line.take().is_some() {
            self.text.push(b'\n');
        }
    }

    pub fn excerpt(&self) -> Excerpt {
        let mut excerpt = Excerpt::tail(&self.text.clone().into(), TRANSCRIPT);
        excerpt.bytes += self.dropped;
        excerpt.truncated |= self.dropped > 0;
        excerpt
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_marked_however_they_arrive() {
        let mut transcript = Transcript::default();
        for (mark, bytes) in [(b'<', "1"), (b'<', "0\n2\n3"), (b'>', "x\n")] {
            transcript.add(mark, bytes.as_bytes());
        }
        assert_eq!(transcript.excerpt().text, "< 10\n< 2\n< 3\n> x\n");
    }

    #[test]
    fn only_the_end_of_a_long_dialogue_is_kept() {
        let mut transcript = Transcript::default();
        (0..100_000).for_each(|turn| transcript.add(b'>', format!("{turn}\n").as_bytes()));
        let excerpt = transcript.excerpt();
        assert!(excerpt.truncated && excerpt.text.ends_with("> 99999\n"));
        assert!(transcript.text.len() <= 4 * TRANSCRIPT);
    }
}
