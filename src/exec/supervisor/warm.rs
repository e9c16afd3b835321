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
use crate::exec::procfs::Pid;
use crate::exec::wire::{self, Order};

/// Enough for a solution, a reference, a checker and some validators.
const SERVERS_KEPT: usize = 8;
const LONGEST_REQUEST: usize = 4096;
const PATIENCE: Duration = Duration::from_secs(10);

/// All that is fixed when a server starts: the command, its number of arguments and its stack size.
type Identity = ([u8; 16], usize, u64);

pub struct Server {
    identity: Identity,
    /// Also the process group of its copies.
    pub pid: Pid,
    socket: OwnedFd,
}

impl Server {
    fn start(spawner: &mut Spawner, command: &Prepared, order: &Order) -> io::Result<Self> {
        let (socket, theirs) = wire::socket_pair()?;
        sockopt::set_socket_timeout(&socket, sockopt::Timeout::Recv, Some(PATIENCE))?;
        let null = File::options().read(true).write(true).open("/dev/null")?;
        let pid = spawner.spawn(&Guest {
            command,
            as_server: true,
            args: &order.args,
            files: &[null.as_fd(), null.as_fd(), null.as_fd(), theirs.as_fd()],
            budget: order.budget,
        })?;
        drop(theirs);
        let server = Self {
            identity: identity(order),
            pid,
            socket,
        };
        if !matches!(
            recv(&server.socket, &mut [0], RecvFlags::empty()),
            Ok((1, _))
        ) {
            server.stop();
            return Err(io::Error::other("the program is no fork server"));
        }
        Ok(server)
    }

    /// The process id that the latest copy announced.
    pub fn copy_pid(&self) -> Option<Pid> {
        let mut pid = [0; 4];
        let (len, _) = recv(&self.socket, &mut pid, RecvFlags::empty()).ok()?;
        Some(Pid::from_ne_bytes(pid)).filter(|&pid| len == 4 && pid > 1)
    }

    fn stop(&self) {
        kill(-self.pid);
        reap(self.pid, true);
    }
}

/// The least recently used comes first.
#[derive(Default)]
pub struct Servers(Vec<Server>);

impl Servers {
    /// Asks the order's server, started if need be, for a copy.
    pub fn fork(
        &mut self,
        spawner: &mut Spawner,
        command: &Prepared,
        order: &Order,
        stdio: &[BorrowedFd],
    ) -> io::Result<Pid> {
        let mut request = file_size_limit(order.budget).to_ne_bytes().to_vec();
        request.extend(order.core.map_or(-1, |core| core as i64).to_ne_bytes());
        request.extend(order.args.iter().flat_map(|arg| arg.bytes().chain([0])));
        if request.len() > LONGEST_REQUEST {
            return Err(io::Error::other(
                "the arguments are too long for a fork server",
            ));
        }
        let wanted = identity(order);
        let server = match self.0.iter().position(|server| server.identity == wanted) {
            Some(index) => self.0.remove(index),
            None => Server::start(spawner, command, order)?,
        };
        if self.0.len() == SERVERS_KEPT {
            self.0.remove(0).stop();
        }
        wire::send_bytes(server.socket.as_fd(), &request, stdio).inspect_err(|_| server.stop())?;
        let pid = server.pid;
        self.0.push(server);
        Ok(pid)
    }

    pub fn get(&self, pid: Pid) -> Option<&Server> {
        self.0.iter().find(|server| server.pid == pid)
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

fn identity(order: &Order) -> Identity {
    (order.command, order.args.len(), order.budget.memory)
}
