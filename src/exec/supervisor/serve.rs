//! The supervisor's loop: one run at a time, until `judge` goes away.

use std::collections::HashMap;
use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::time::Instant;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::SeekFrom;

use super::children::{Children, kill, reap};
use super::footprint::Footprint;
use super::spawn::{Guest, Prepared, Spawner};
use super::warm::Servers;
use super::watch::Watch;
use super::{Setup, signals};
use crate::exec::procfs::Pid;
use crate::exec::wire::{Channel, DEFINITIONS_KEPT, Order, Reply, Request};
use crate::exec::{Breach, End, Isolation, Profile, Start};

pub struct Supervisor {
    isolation: Isolation,
    profile: Profile,
    spawner: Spawner,
    commands: HashMap<[u8; 16], Prepared>,
    servers: Servers,
    children: Children,
    child_ended: OwnedFd,
    footprint: Footprint,
}

/// The processes of the run at hand.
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
            isolation: setup.isolation,
            profile: setup.profile,
            spawner: Spawner::new(setup)?,
            commands: HashMap::new(),
            servers: Servers::default(),
            children: Children::new(),
            child_ended: signals::child_ended()?,
            footprint: Footprint::new(),
        })
    }

    pub fn serve(mut self, channel: &mut Channel) -> io::Result<()> {
        while let Some((request, fds)) = channel.receive()? {
            if let Request::Run(order) = request {
                let stdio: Vec<BorrowedFd> = fds.iter().map(AsFd::as_fd).collect();
                let reply = self.run(*order, &stdio, channel);
                // Whoever holds the other end of a pipe must see it closed once the reply is in.
                drop(fds);
                let reply = reply.unwrap_or_else(|cause| Reply::Failed(cause.to_string()));
                channel.send(&reply, &[])?;
            }
        }
        Ok(())
    }

    fn run(
        &mut self,
        mut order: Order,
        stdio: &[BorrowedFd],
        judge: &Channel,
    ) -> io::Result<Reply> {
        if let Some(definition) = order.definition.take() {
            if self.commands.len() == DEFINITIONS_KEPT {
                self.commands.clear();
            }
            self.commands
                .insert(order.command, self.spawner.prepare(definition)?);
            self.footprint.shed();
        }
        if stdio.len() != 3 {
            return Err(io::Error::other("too many files are open"));
        }
        self.spawner.seat.move_to(order.core);
        loop {
            let mut watch = Watch::start(&order, self.profile, stdio);
            let mut run = self.start(&order, stdio)?;
            if order.start == Start::Cold {
                let_go_of_a_pipe(stdio);
            }
            let (end, breach) = self.follow(&mut run, &mut watch, judge)?;
            self.clear_away(&run, &mut watch, end.is_none());
            if run.main.is_none() && breach.is_none() {
                // The server died without making a copy.
                order.start = Start::Cold;
                let _ = rustix::fs::seek(stdio[0], SeekFrom::Start(0));
                continue;
            }
            let end = end.unwrap_or(End::Signaled(libc::SIGKILL));
            return Ok(Reply::Ended {
                outcome: watch.conclude(end, breach, run.start),
                left_files: watch.left_files,
            });
        }
    }

    fn start(&mut self, order: &Order, stdio: &[BorrowedFd]) -> io::Result<Run> {
        let command = self.commands.get_mut(&order.command);
        let command = command.ok_or(io::Error::other("an unknown command"))?;
        // Only seccomp keeps a copy in its server's group, where it can be killed in one stroke.
        if order.start == Start::Warm && command.warm_argv.is_some() && self.isolation.seccomp {
            match self.servers.fork(&mut self.spawner, command, order, stdio) {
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
            as_server: false,
            args: &order.args,
            files: stdio,
            budget: order.budget,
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
        watch: &mut Watch,
        judge: &Channel,
    ) -> io::Result<(Option<End>, Option<Breach>)> {
        let mut next_sample = Instant::now() + watch.tick;
        loop {
            let wake = self.wait(judge, next_sample)?;
            if run.main.is_none() {
                run.main = self
                    .servers
                    .get(run.group)
                    .and_then(|server| server.copy_pid());
            }
            let breach = match wake {
                // A cancellation, or the end of `judge`. The main loop reads it either way.
                Wake::Message => Some(Breach::Cancelled),
                _ if run.main.is_none() => return Ok((None, None)),
                Wake::ChildEnded => match self.collect(run, watch) {
                    Some(end) => return Ok((Some(end), None)),
                    None => None,
                },
                Wake::Tick => {
                    let roots = self.children.all_but(&self.servers.pids());
                    if roots.is_empty() {
                        // The announced process was not ours; a program can forge that.
                        return Ok((None, None));
                    }
                    let breach = watch.sample(run.group, roots);
                    next_sample = Instant::now() + watch.tick;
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
    fn collect(&mut self, run: &Run, watch: &mut Watch) -> Option<End> {
        let _ = rustix::io::read(
            &self.child_ended,
            &mut [0; size_of::<libc::signalfd_siginfo>()],
        );
        // Bounded for the sake of the next sample; whoever is left keeps until the run's end.
        let orphans = std::iter::from_fn(|| reap(-1, false)).take(256);
        for reaped in run
            .main
            .and_then(|main| reap(main, false))
            .into_iter()
            .chain(orphans)
        {
            if !self.servers.forget(reaped.pid) {
                watch.add(&reaped);
            }
            if Some(reaped.pid) == run.main {
                return Some(reaped.end);
            }
        }
        None
    }

    /// Leaves no process of the run. A server shares its copies' group, so it goes with them.
    fn clear_away(&mut self, run: &Run, watch: &mut Watch, unfinished: bool) {
        if !unfinished && self.children.all_but(&self.servers.pids()).is_empty() {
            return;
        }
        kill(-run.group);
        self.servers.forget(run.group);
        for reaped in self.children.kill_all_but(&self.servers.pids()) {
            if !(run.start == Start::Warm && reaped.pid == run.group) {
                watch.add(&reaped);
            }
        }
    }
}

/// A guest that closes a piped stdout must be heard to do so, so our copy becomes one of stderr.
fn let_go_of_a_pipe(stdio: &[BorrowedFd]) {
    use rustix::fs::{FileType, fstat};
    use std::os::fd::AsRawFd;
    if fstat(stdio[1]).is_ok_and(|file| FileType::from_raw_mode(file.st_mode) == FileType::Fifo) {
        // SAFETY: both descriptors are open, and both numbers stay so for their owners to close.
        unsafe { libc::dup3(stdio[2].as_raw_fd(), stdio[1].as_raw_fd(), libc::O_CLOEXEC) };
    }
}
