//! Messages between `judge` and a *supervisor*, the process that starts and watches sandboxed runs.
//! Each is one datagram on a Unix socket, with file descriptors attached.

use std::ffi::OsString;
use std::io::{self, IoSlice, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};

use rustix::io::retry_on_intr;
use rustix::net::{
    self, AddressFamily, RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags, SocketFlags, SocketType,
};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::launch::{Budget, CommandId, Definition};
use super::{Isolation, Outcome, Profile};

/// The largest message, in bytes. A datagram must fit in the kernel's default socket buffer.
const MAX_MESSAGE: usize = 200 << 10;
/// The size in bytes of a warm server's buffer for a request.
const MAX_SERVER_REQUEST: usize = 4096;
/// A supervisor remembers how to start each command (its `Definition`), and forgets all once it has
/// this many. `judge` counts along, so that it knows when to send one again.
pub const MAX_DEFINITIONS: usize = 256;

/// The first message to a supervisor. It answers with a `Result<(), String>`.
#[derive(Clone, Serialize, Deserialize)]
pub struct Setup {
    pub isolation: Isolation,
    pub profile: Profile,
    /// The working folder, which the supervisor makes and in the end removes.
    pub folder: OsString,
}

/// What `judge` asks of a supervisor.
#[derive(Serialize, Deserialize)]
pub enum Request {
    /// Comes with stdin, stdout and stderr. A run of [many cases](super::in_place) adds a socket.
    Run(Box<Job>),
    /// Ignored if the run has ended in the meantime.
    Cancel,
}

/// One run to start.
#[derive(Serialize, Deserialize)]
pub struct Job {
    pub command: CommandId,
    /// Sent only with the first run of a command.
    pub definition: Option<Definition>,
    pub args: Vec<String>,
    pub budget: Budget,
    /// Bytes that `judge` itself put in the working folder.
    pub provided_bytes: u64,
    pub start: super::Start,
    /// The core that the thread of `judge` which asks for the run is pinned to.
    pub core: Option<usize>,
}

/// The reply to a [`Job`].
#[derive(Serialize, Deserialize)]
pub struct Finished {
    pub outcome: Result<Outcome, Void>,
    /// Whether the working folder has to be emptied.
    pub left_files: bool,
    /// Whether the run was forked from a server that has the program loaded.
    pub was_forked: bool,
}

/// Why a run has no outcome: something other than the program decided how it ended.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Void {
    /// The server with the preloaded program died, or could not run it as a new process would.
    ServerFailed,
    /// It died of a signal that no process of the run had sent.
    Killed,
    /// It waited for a core so long that it was given up.
    Starved,
}

/// One end of the socket.
pub struct Channel {
    socket: OwnedFd,
    buffer: Vec<u8>,
}

impl Channel {
    pub fn new(socket: OwnedFd) -> Self {
        let buffer = vec![0; MAX_MESSAGE];
        Self { socket, buffer }
    }

    pub fn send(&self, message: &impl Serialize, fds: &[BorrowedFd]) -> io::Result<()> {
        let bytes = postcard::to_stdvec(message).map_err(io::Error::other)?;
        if bytes.len() > MAX_MESSAGE {
            return Err(io::Error::other("its command line is too long"));
        }
        send_bytes(self.socket.as_fd(), &bytes, fds)
    }

    /// `None` once the other end has closed.
    pub fn receive<T: DeserializeOwned>(&mut self) -> io::Result<Option<(T, Vec<OwnedFd>)>> {
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(4))];
        let mut control = RecvAncillaryBuffer::new(&mut space);
        let parts = &mut [IoSliceMut::new(&mut self.buffer)];
        let flags = RecvFlags::CMSG_CLOEXEC;
        let len = retry_on_intr(|| net::recvmsg(&self.socket, parts, &mut control, flags))?.bytes;
        if len == 0 {
            return Ok(None);
        }
        let mut fds = Vec::new();
        for attachment in control.drain() {
            if let RecvAncillaryMessage::ScmRights(rights) = attachment {
                fds.extend(rights);
            }
        }
        let message = postcard::from_bytes(&self.buffer[..len]).map_err(io::Error::other)?;
        Ok(Some((message, fds)))
    }

    /// Receives a supervisor's reply. The inner error is a failure that the supervisor reports.
    pub fn reply<T: DeserializeOwned>(&mut self) -> io::Result<Result<T, String>> {
        let closed = || io::Error::other("it ended unexpectedly");
        Ok(self.receive()?.ok_or_else(closed)?.0)
    }
}

impl AsFd for Channel {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.socket.as_fd()
    }
}

/// Whether the descriptors of a run include the socket of a session in place.
pub fn is_session(stdio: &[BorrowedFd]) -> bool {
    stdio.len() > 3
}

/// A request to a warm server: `head`, and then the arguments, each ended by NUL.
pub fn with_arguments(mut head: Vec<u8>, args: &[String]) -> io::Result<Vec<u8>> {
    head.extend(args.iter().flat_map(|arg| arg.bytes().chain([0])));
    if head.len() > MAX_SERVER_REQUEST {
        return Err(io::ErrorKind::ArgumentListTooLong.into());
    }
    Ok(head)
}

pub fn socket_pair() -> io::Result<(OwnedFd, OwnedFd)> {
    let (kind, flags) = (SocketType::SEQPACKET, SocketFlags::CLOEXEC);
    Ok(net::socketpair(AddressFamily::UNIX, kind, flags, None)?)
}

pub fn send_bytes(socket: BorrowedFd, bytes: &[u8], fds: &[BorrowedFd]) -> io::Result<()> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(4))];
    let mut control = SendAncillaryBuffer::new(&mut space);
    if !fds.is_empty() {
        control.push(SendAncillaryMessage::ScmRights(fds));
    }
    let parts = &[IoSlice::new(bytes)];
    retry_on_intr(|| net::sendmsg(socket, parts, &mut control, SendFlags::NOSIGNAL))?;
    Ok(())
}
