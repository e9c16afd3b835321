//! The supervisor: a second copy of this binary that starts, watches and ends *guest* programs.
//!
//! It forks into two processes. The inner one (`serve`) runs the guests. The outer one (`broker`)
//! answers the system calls that seccomp hands to it. When the inner one ends, for whatever reason,
//! the outer one kills all that is left and removes the working folder.
//!
//! Forking also leaves the inner one with almost no resident memory. That matters because Linux
//! starts a child's peak memory at its parent's size.

mod broker;
mod children;
mod clock;
mod code_pages;
mod elf;
mod monitor;
mod notes;
mod priority;
mod serve;
mod signals;
mod spawn;
mod tracer;
mod warm;

use std::fs::DirBuilder;
use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::fs::DirBuilderExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use rustix::event::{PollFd, PollFlags, poll};
use rustix::process::{Resource, getpid, set_child_subreaper, setsid};

use super::cores::Affinity;
use super::folder;
use super::procfs::{self, Pid};
use super::wire::{self, Channel, Setup};
use broker::Broker;
use children::Children;
use notes::Notes;
use serve::Supervisor;
use spawn::{Spawner, set_limit};

/// The hidden argument that makes this binary act as a supervisor.
const ARGUMENT: &str = "--supervise-runs";

/// Starts a supervisor, which gets its end of the socket as stdin.
pub(super) fn start(socket: OwnedFd) -> io::Result<Child> {
    Command::new("/proc/self/exe")
        .arg0("judge")
        .arg(ARGUMENT)
        .stdin(socket)
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
}

/// Does not return if this process was started as a supervisor. Call it before any thread starts.
pub fn serve_if_asked() {
    if std::env::args_os().nth(1) == Some(ARGUMENT.into()) {
        std::process::exit(i32::from(supervise().is_err()));
    }
}

/// The supervisor's `main`: makes the working folder, forks, and cleans up in the outer process.
fn supervise() -> io::Result<()> {
    // In a session of its own, it gets no signal from the terminal or for `judge`'s process group.
    setsid()?;
    signals::reset_and_block();
    close_inherited_files();
    Affinity::unpin_from_worker();
    // `pkill judge` must spare the processes that clean up.
    rustix::thread::set_name(c"run-supervisor")?;
    let mut channel = Channel::new(io::stdin().as_fd().try_clone_to_owned()?);
    let Some((setup, _)) = channel.receive::<Setup>()? else {
        return Ok(());
    };
    let folder = Path::new(&setup.folder);
    if let Err(cause) = DirBuilder::new().mode(0o700).create(folder) {
        let cause = format!("cannot make {}: {cause}", folder.display());
        return channel.send(&Err::<(), _>(cause), &[]);
    }
    // The mark later shows cheaply whether a guest has written to the folder.
    let _ = folder::mark_empty(folder);
    set_child_subreaper(Some(getpid()))?;
    let notes = Notes::shared()?;
    let (from_inner, to_outer) = wire::socket_pair()?;
    // SAFETY: this process has one thread.
    match unsafe { libc::fork() } {
        0 => return serve(&setup, &mut channel, notes, Channel::new(to_outer)),
        -1 => {}
        inner => {
            drop(to_outer);
            let _ = broker_until_end(inner, &setup, notes, Channel::new(from_inner));
        }
    }
    Children::new().kill_all();
    folder::empty(folder)?;
    std::fs::remove_dir(folder)
}

/// The outer process: answers the guests' system calls until the `inner` process ends.
fn broker_until_end(
    inner: Pid,
    setup: &Setup,
    notes: &Notes,
    mut from_inner: Channel,
) -> io::Result<()> {
    // The inner process sends the seccomp listener, if there is one.
    let message = from_inner.receive::<bool>()?;
    let Some(listener) = message.and_then(|(_, mut fds)| fds.pop()) else {
        children::reap(inner);
        return Ok(());
    };
    priority::raise();
    let broker = Broker {
        listener,
        setup,
        notes,
    };
    let child_ended = signals::child_ended()?;
    let mut sources = [broker.listener.as_fd(), child_ended.as_fd()]
        .map(|source| PollFd::from_borrowed_fd(source, PollFlags::IN));
    loop {
        signals::acknowledge(&child_ended);
        if std::iter::from_fn(|| tracer::take_event(notes)).any(|pid| pid == inner) {
            return Ok(());
        }
        rustix::io::retry_on_intr(|| poll(&mut sources, None))?;
        if sources[0].revents().contains(PollFlags::IN) {
            broker.serve_one();
        }
    }
}

/// The inner process: confines itself, tells `judge` that it is ready, and then serves its runs.
fn serve(
    setup: &Setup,
    channel: &mut Channel,
    notes: &'static Notes,
    to_outer: Channel,
) -> io::Result<()> {
    let prepare = || {
        set_child_subreaper(Some(getpid()))?;
        std::env::set_current_dir(&setup.folder)?;
        set_limit(Resource::Core, 0)?;
        priority::limit_threads();
        priority::raise();
        let (spawner, listener) = Spawner::new(setup)?;
        to_outer.send(&true, listener.as_ref().map(AsFd::as_fd).as_slice())?;
        Supervisor::new(spawner, notes)
    };
    let supervisor = prepare();
    let ready = supervisor.as_ref().map(drop).map_err(ToString::to_string);
    channel.send(&ready, &[])?;
    supervisor?.serve(channel)
}

/// Whatever started `judge` may have left files open, which no guest should get.
fn close_inherited_files() {
    let open = procfs::numbered_entries("/proc/self/fd");
    for fd in open.into_iter().filter(|&fd| fd > 2) {
        // SAFETY: nothing in this process owns a descriptor above 2 yet.
        unsafe { libc::close(fd) };
    }
}
