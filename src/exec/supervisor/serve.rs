//! The supervisor's loop: one run at a time, until `judge` goes away.

use std::collections::HashMap;
use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::time::Instant;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::SeekFrom;

use super::children::{Children, kill, try_reap};
use super::code_pages::CodePages;
use super::monitor::Monitor;
use super::spawn::{Guest, Prepared, Spawner};
use super::warm::Servers;
use super::{Setup, signals};
use crate::exec::procfs::Pid;
use crate::exec::wire::{Channel, Finished, Job, MAX_DEFINITIONS, Request};
use crate::exec::{Breach, End, Start};

/// Reaping stops after this many children, so that it cannot put off the next sample for long.
const MAX_REAPS: usize = 256;

/// The state of the inner supervisor process.
pub struct Supervisor {
    spawner: Spawner,
    commands: HashMap<[u8; 16], Prepared>,
    servers: Servers,
    children: Children,
    child_ended: OwnedFd,
    code_pages: CodePages,
}

/// The processes of the current run.
struct Run {
    group: Pid,
    /// The process whose end is the run's. A warm copy's is read only once it is needed.
    main: Option<Pid>,
    start: Start,
}

enum Wake {
    ChildEnded,
    Message,
    Tick,
}

impl Supervisor {
    pub fn new(setup: &Setup) -> io::Result<Self> {
        Ok(Self {
            spawner: Spawner::new(setup)?,
            commands: HashMap::new(),
            servers: Servers::default(),
            children: Children::new(),
            child_ended: signals::child_ended()?,
            code_pages: CodePages::new(),
        })
    }

    pub fn serve(mut self, channel: &mut Channel) -> io::Result<()> {
        while let Some((request, fds)) = channel.receive()? {
            if let Request::Run(job) = request {
                let stdio: Vec<BorrowedFd> = fds.iter().map(AsFd::as_fd).collect();
                let reply = self.run(*job, &stdio, channel);
                // Whoever holds the other end of a pipe must see it closed once the reply is in.
                drop(fds);
                channel.send(&reply.map_err(|cause| cause.to_string()), &[])?;
            }
        }
        Ok(())
    }

    fn run(&mut self, mut job: Job, stdio: &[BorrowedFd], judge: &Channel) -> io::Result<Finished> {
        if let Some(definition) = job.definition.take() {
            if self.commands.len() == MAX_DEFINITIONS {
                self.commands.clear();
            }
            self.commands
                .insert(job.command, self.spawner.prepare(definition)?);
            self.code_pages.unload();
        }
        if stdio.len() != 3 {
            return Err(io::Error::other("too many files are open"));
        }
        self.spawner.affinity.move_to(job.core);
        loop {
            let mut monitor = Monitor::start(&job, self.spawner.setup.profile, stdio);
            let mut run = self.start(&job, stdio)?;
            if job.start == Start::Cold {
                close_piped_stdout(stdio);
            }
            let (end, breach) = self.follow(&mut run, &mut monitor, judge)?;
            self.kill_remaining(&run, &mut monitor, end);
            if run.main.is_none() && breach.is_none() {
                // The server died without making a copy.
                job.start = Start::Cold;
                let _ = rustix::fs::seek(stdio[0], SeekFrom::Start(0));
                continue;
            }
            let end = end.unwrap_or(End::Signaled(libc::SIGKILL));
            return Ok(Finished {
                outcome: monitor.conclude(end, breach, run.start),
                left_files: monitor.left_files,
            });
        }
    }

    fn start(&mut self, job: &Job, stdio: &[BorrowedFd]) -> io::Result<Run> {
        let command = self.commands.get_mut(&job.command);
        let command = command.ok_or(io::Error::other("an unknown command"))?;
        // Only seccomp keeps a copy in its server's group, where it can be killed in one stroke.
        if job.start == Start::Warm
            && command.warm_argv.is_some()
            && self.spawner.setup.isolation.seccomp
        {
            match self.servers.fork(&mut self.spawner, command, job, stdio) {
                Ok(group) => {
                    return Ok(Run {
                        group,
                        main: None,
                        start: Start::Warm,
                    });
                }
                Err(_) => command.warm_argv = None,
            }
        }
        let spawned = self.spawner.spawn(&Guest {
            command,
            start: Start::Cold,
            job,
            files: stdio,
        });
        let pid = spawned.map_err(|cause| {
            let program = command.argv[0].to_string_lossy();
            io::Error::other(format!("cannot start {program}: {cause}"))
        })?;
        Ok(Run {
            group: pid,
            main: Some(pid),
            start: Start::Cold,
        })
    }

    /// Waits until the main process ends, or the run has to be stopped.
    fn follow(
        &mut self,
        run: &mut Run,
        monitor: &mut Monitor,
        judge: &Channel,
    ) -> io::Result<(Option<End>, Option<Breach>)> {
        let mut next_sample = Instant::now() + monitor.tick;
        loop {
            let wake = self.wait(judge, next_sample)?;
            if run.main.is_none() {
                run.main = self.servers.copy_pid(run.group);
            }
            let breach = match wake {
                // A cancellation, or the end of `judge`. The main loop reads it either way.
                Wake::Message => Some(Breach::Cancelled),
                _ if run.main.is_none() => return Ok((None, None)),
                Wake::ChildEnded => match self.collect(run, monitor) {
                    Some(end) => return Ok((Some(end), None)),
                    None => None,
                },
                Wake::Tick => {
                    let roots = self.children.all_but(&self.servers.pids());
                    if roots.is_empty() {
                        // The announced process was not ours; a program can forge that.
                        return Ok((None, None));
                    }
                    let breach = monitor.sample(run.group, roots);
                    next_sample = Instant::now() + monitor.tick;
                    breach
                }
            };
            if breach.is_some() {
                return Ok((None, breach));
            }
        }
    }

    fn wait(&self, judge: &Channel, until: Instant) -> io::Result<Wake> {
        // Checked first, or a stream of dying children would put off every sample.
        let Some(left) = until.checked_duration_since(Instant::now()) else {
            return Ok(Wake::Tick);
        };
        let timeout = Timespec::try_from(left).map_err(io::Error::other)?;
        let mut sources = [self.child_ended.as_fd(), judge.as_fd()]
            .map(|source| PollFd::from_borrowed_fd(source, PollFlags::IN));
        rustix::io::retry_on_intr(|| poll(&mut sources, Some(&timeout)))?;
        Ok(match sources.map(|source| !source.revents().is_empty()) {
            [_, true] => Wake::Message,
            [true, _] => Wake::ChildEnded,
            _ => Wake::Tick,
        })
    }

    /// Reaps the children that have ended, up to the main process if that is among them.
    fn collect(&mut self, run: &Run, monitor: &mut Monitor) -> Option<End> {
        let mut signal = [0; size_of::<libc::signalfd_siginfo>()];
        let _ = rustix::io::read(&self.child_ended, &mut signal);
        let orphans = std::iter::from_fn(|| try_reap(-1)).take(MAX_REAPS);
        for reaped in run.main.and_then(try_reap).into_iter().chain(orphans) {
            if !self.servers.forget(reaped.pid) {
                monitor.add(&reaped);
            }
            if Some(reaped.pid) == run.main {
                return Some(reaped.end);
            }
        }
        None
    }

    /// Leaves no process of the run. A server shares its copies' group, so it goes with them.
    fn kill_remaining(&mut self, run: &Run, monitor: &mut Monitor, end: Option<End>) {
        if end.is_some() && self.children.all_but(&self.servers.pids()).is_empty() {
            return;
        }
        kill(-run.group);
        self.servers.forget(run.group);
        for reaped in self.children.kill_all_but(&self.servers.pids()) {
            if !(run.start == Start::Warm && reaped.pid == run.group) {
                monitor.add(&reaped);
            }
        }
    }
}

/// Replaces our copy of a piped stdout, so that the reader sees it end when the guest closes it.
fn close_piped_stdout(stdio: &[BorrowedFd]) {
    use rustix::fs::{FileType, fstat};
    use std::os::fd::AsRawFd;
    if fstat(stdio[1]).is_ok_and(|file| FileType::from_raw_mode(file.st_mode) == FileType::Fifo) {
        // SAFETY: both descriptors are open, and both numbers stay so for their owners to close.
        unsafe { libc::dup3(stdio[2].as_raw_fd(), stdio[1].as_raw_fd(), libc::O_CLOEXEC) };
    }
}
