//! Fork servers: programs that are loaded once, stopped before their own code, and forked.
//!
//! A server holds a socket as descriptor 3, and sends one byte on it when it is ready. A request is
//! a file size limit and the core to work on (or -1), in 8 bytes each, and then the arguments, each
//! ended by NUL, with stdin, stdout and stderr attached. For each, the server forks with
//! `CLONE_PARENT`, so that the copy is the supervisor's child and is measured like any other. The
//! copy sends its process id, takes back all cores, puts the arguments in place of the last ones it
//! was started with, and runs the program. The other side of this is in src/program/warm.

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::time::Duration;

use rustix::net::{RecvFlags, recv, sockopt};

use super::children::{kill, reap};
use super::spawn::{Guest, Prepared, Spawner, file_size_limit};
use crate::exec::Start;
use crate::exec::procfs::Pid;
use crate::exec::wire::{self, Job};

/// Enough for a solution, a reference, a checker and some validators.
const MAX_SERVERS: usize = 8;
const MAX_REQUEST: usize = 4096;
const REPLY_TIMEOUT: Duration = Duration::from_secs(10);

/// All that is fixed when a server starts: the command, its number of arguments and its stack size.
type ServerKey = ([u8; 16], usize, u64);

/// A running fork server.
struct Server {
    key: ServerKey,
    /// Also the process group of its copies.
    pid: Pid,
    socket: OwnedFd,
}

impl Server {
    fn start(spawner: &mut Spawner, command: &Prepared, job: &Job) -> io::Result<Self> {
        let (socket, theirs) = wire::socket_pair()?;
        sockopt::set_socket_timeout(&socket, sockopt::Timeout::Recv, Some(REPLY_TIMEOUT))?;
        let null = File::options().read(true).write(true).open("/dev/null")?;
        let pid = spawner.spawn(&Guest {
            command,
            start: Start::Warm,
            job,
            files: &[null.as_fd(), null.as_fd(), null.as_fd(), theirs.as_fd()],
        })?;
        drop(theirs);
        let server = Self {
            key: key(job),
            pid,
            socket,
        };
        if recv(&server.socket, &mut [0], RecvFlags::empty()) != Ok((1, 1)) {
            server.stop();
            return Err(io::Error::other("the program is no fork server"));
        }
        Ok(server)
    }

    fn stop(&self) {
        kill(-self.pid);
        reap(self.pid);
    }
}

/// A supervisor's fork servers, the least recently used first.
#[derive(Default)]
pub struct Servers(Vec<Server>);

impl Servers {
    /// Asks the job's server, started if need be, for a copy.
    pub fn fork(
        &mut self,
        spawner: &mut Spawner,
        command: &Prepared,
        job: &Job,
        stdio: &[BorrowedFd],
    ) -> io::Result<Pid> {
        let mut request = file_size_limit(job.budget).to_ne_bytes().to_vec();
        request.extend(job.core.map_or(-1, |core| core as i64).to_ne_bytes());
        request.extend(job.args.iter().flat_map(|arg| arg.bytes().chain([0])));
        if request.len() > MAX_REQUEST {
            return Err(io::ErrorKind::ArgumentListTooLong.into());
        }
        let wanted = key(job);
        let server = match self.0.iter().position(|server| server.key == wanted) {
            Some(index) => self.0.remove(index),
            None => Server::start(spawner, command, job)?,
        };
        if self.0.len() == MAX_SERVERS {
            self.0.remove(0).stop();
        }
        wire::send_bytes(server.socket.as_fd(), &request, stdio).inspect_err(|_| server.stop())?;
        let pid = server.pid;
        self.0.push(server);
        Ok(pid)
    }

    /// The process id that the latest copy of the server `pid` announced.
    pub fn copy_pid(&self, pid: Pid) -> Option<Pid> {
        let server = self.0.iter().find(|server| server.pid == pid)?;
        let mut copy = [0; 4];
        let (len, _) = recv(&server.socket, &mut copy, RecvFlags::empty()).ok()?;
        Some(Pid::from_ne_bytes(copy)).filter(|&copy| len == 4 && copy > 1)
    }

    pub fn pids(&self) -> Vec<Pid> {
        self.0.iter().map(|server| server.pid).collect()
    }

    /// Forgets a server that has been killed or has died. Returns whether `pid` was one.
    pub fn forget(&mut self, pid: Pid) -> bool {
        let before = self.0.len();
        self.0.retain(|server| server.pid != pid);
        self.0.len() < before
    }
}

fn key(job: &Job) -> ServerKey {
    (job.command, job.args.len(), job.budget.memory)
}
