//! Warm servers: programs that are loaded once and then run for many cases, to save their start-up.
//! They are kept by the *supervisor*, the helper process that starts and measures runs. A *cold*
//! run uses no server, and starts a new process.
//!
//! A server holds a socket as descriptor 3, and sends one byte on it when it is ready, which tells
//! its kind. A request is a file size limit and the core to work on (or -1), in 8 bytes each, and
//! then the arguments, each ended by NUL. The other side of this is in src/program/warm.
//!
//! A *fork server* (`!`) gets stdin, stdout and stderr attached to each request. It forks with
//! `CLONE_PARENT`, so that the copy is the supervisor's child and is measured like any other. The
//! copy sends its process id, takes back all cores, puts the arguments in place of the last ones it
//! was started with, and runs the program. If a fourth descriptor is attached, the copy stays on its
//! core, and runs many cases [in place](crate::process::in_place).
//!
//! A *host* (`=`) is for a runtime that cannot fork. It runs the program itself, on the streams
//! that it was started with, and then sends the exit status. If it cannot do that just as a new
//! process would, it ends, and the run is made again cold.
//!
//! A server lives inside the program, so a hostile one could carry state from case to case, or work
//! where no run is measured. A warm run therefore only screens: its failure is confirmed cold, and
//! its result is never reused as a cold one.

use std::fs::File;
use std::io::{self, Seek};
use std::os::fd::{AsFd, BorrowedFd, FromRawFd, OwnedFd};
use std::rc::Rc;
use std::time::Duration;

use rustix::net::{RecvFlags, recv, sockopt};

use super::children::{kill, reap};
use super::spawn::{Guest, Prepared, Spawner, total_memory};
use crate::process::launch::CommandId;
use crate::process::procfs::{Pid, Process};
use crate::process::sandbox::PASSWORD;
use crate::process::wire::{self, Job};
use crate::process::{Start, cores};

/// How many threads the servers of one supervisor may have in all. A fork server has one, so
/// `harden` can keep a server for each of a hundred mutants. A JVM has about 15.
pub const MAX_SERVER_THREADS: usize = 128;
/// The servers of all supervisors together may take about a quarter of the machine's memory.
const MEMORY_DIVISOR: u64 = 4;
const REPLY_TIMEOUT: Duration = Duration::from_secs(30);
/// The byte with which a host announces itself.
const HOST: u8 = b'=';

/// All that is fixed when a server starts: the command, its number of arguments, and the memory
/// limit, which sets its stack size.
type ServerKey = (CommandId, usize, u64);

/// A running server.
pub struct Server {
    /// Its process id, which is also the process group of its runs.
    pub pid: Pid,
    pub socket: OwnedFd,
    /// The stdin, stdout and stderr of a host. A fork server has none.
    pub streams: Option<[File; 3]>,
}

impl Server {
    fn start(spawner: &mut Spawner, command: &Prepared, job: &Job) -> io::Result<Self> {
        let (socket, theirs) = wire::socket_pair()?;
        sockopt::set_socket_timeout(&socket, sockopt::Timeout::Recv, Some(REPLY_TIMEOUT))?;
        let streams = [stream()?, stream()?, stream()?];
        let [stdin, stdout, stderr] = streams.each_ref().map(AsFd::as_fd);
        let pid = spawner.spawn(&Guest {
            command,
            start: Start::Warm,
            job,
            files: &[stdin, stdout, stderr, theirs.as_fd()],
        })?;
        drop(theirs);
        let mut kind = [0];
        if recv(&socket, &mut kind, RecvFlags::empty()) != Ok((1, 1)) {
            stop(pid);
            return Err(io::Error::other("the program is no server"));
        }
        let streams = (kind == [HOST]).then_some(streams);
        Ok(Self {
            pid,
            socket,
            streams,
        })
    }

    /// Asks for a run on `stdio`. A host needs those to be files.
    pub fn request(&self, spawner: &Spawner, job: &Job, stdio: &[BorrowedFd]) -> io::Result<()> {
        let mut request = spawner.file_size_limit(job).to_ne_bytes().to_vec();
        request.extend(job.core.map_or(-1, |core| core as i64).to_ne_bytes());
        let request = wire::with_arguments(request, &job.args)?;
        let Some([stdin, ..]) = &self.streams else {
            return wire::send_bytes(self.socket.as_fd(), &request, stdio);
        };
        self.clear_streams()?;
        copy(stdio[0], stdin.as_fd())?;
        (&*stdin).rewind()?;
        wire::send_bytes(self.socket.as_fd(), &request, &[])
    }

    /// A fork server's process id of its copy, or a host's exit status.
    pub fn reply(&self) -> Option<i32> {
        let mut number = [0; 4];
        let (len, _) = recv(&self.socket, &mut number, RecvFlags::empty()).ok()?;
        (len == 4).then_some(i32::from_ne_bytes(number))
    }

    /// Moves what a host has printed to `stdio`.
    pub fn hand_over_output(&self, stdio: &[BorrowedFd]) -> io::Result<()> {
        for (own, wanted) in self.streams.iter().flatten().zip(stdio).skip(1) {
            copy(own.as_fd(), *wanted)?;
        }
        self.clear_streams()
    }

    fn clear_streams(&self) -> io::Result<()> {
        self.streams.iter().flatten().try_for_each(|mut stream| {
            stream.set_len(0)?;
            stream.rewind()
        })
    }
}

/// A file in memory. `PASSWORD` lets the call past the supervisor's own seccomp filter.
fn stream() -> io::Result<File> {
    let (name, flags) = (c"stream".as_ptr(), libc::MFD_CLOEXEC);
    // SAFETY: the name is a C string, and nothing else owns the new descriptor.
    unsafe {
        match libc::syscall(libc::SYS_memfd_create, name, flags, *PASSWORD) {
            -1 => Err(io::Error::last_os_error()),
            fd => Ok(File::from_raw_fd(fd as libc::c_int)),
        }
    }
}

fn copy(from: BorrowedFd, to: BorrowedFd) -> io::Result<()> {
    let mut offset = 0;
    while rustix::fs::sendfile(to, from, Some(&mut offset), i32::MAX as usize)? > 0 {}
    Ok(())
}

fn stop(server: Pid) {
    kill(-server);
    reap(server);
}

/// A running server, with the threads and the bytes of memory that it uses.
struct KeptServer {
    key: ServerKey,
    server: Rc<Server>,
    threads: usize,
    memory: u64,
}

/// A supervisor's servers, the least recently used first.
pub struct Servers {
    kept: Vec<KeptServer>,
    max_memory: u64,
}

impl Servers {
    pub fn new() -> Self {
        Self {
            kept: Vec::new(),
            max_memory: total_memory() / MEMORY_DIVISOR / cores::count() as u64,
        }
    }

    /// The job's server, started if need be.
    pub fn get(
        &mut self,
        spawner: &mut Spawner,
        command: &Prepared,
        job: &Job,
    ) -> io::Result<Rc<Server>> {
        let key = (job.command, job.args.len(), job.budget.memory);
        if let Some(index) = self.kept.iter().rposition(|kept| kept.key == key) {
            self.kept[index..].rotate_left(1);
            return Ok(self.kept[self.kept.len() - 1].server.clone());
        }
        let server = Rc::new(Server::start(spawner, command, job)?);
        self.kept.push(KeptServer {
            key,
            server: server.clone(),
            threads: 1,
            memory: 0,
        });
        if let Some(process) = Process::read(server.pid) {
            self.make_room_for(&process);
        }
        Ok(server)
    }

    /// Records the size of `process`, the server used last. Then it stops the least recently used
    /// others until all fit the limits on threads and memory.
    pub fn make_room_for(&mut self, process: &Process) {
        if let Some(last) = self.kept.last_mut() {
            last.threads = process.threads;
            last.memory = process.resident;
        }
        while let [oldest, _, ..] = &self.kept[..]
            && (self.kept.iter().map(|it| it.threads).sum::<usize>() > MAX_SERVER_THREADS
                || self.kept.iter().map(|it| it.memory).sum::<u64>() > self.max_memory)
        {
            stop(oldest.server.pid);
            self.kept.remove(0);
        }
    }

    pub fn pids(&self) -> Vec<Pid> {
        self.kept.iter().map(|kept| kept.server.pid).collect()
    }

    /// Forgets a server that has been killed or has died. Returns whether `pid` was one.
    pub fn forget(&mut self, pid: Pid) -> bool {
        let before = self.kept.len();
        self.kept.retain(|kept| kept.server.pid != pid);
        self.kept.len() < before
    }
}
