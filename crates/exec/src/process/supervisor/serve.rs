//! The loop of the *supervisor*, the process that runs programs for `judge`. It starts one run at a
//! time, follows it to its end and replies, until `judge` goes away.
//!
//! A *cold* run is a new process. A *warm* run uses a *server* that has the program loaded: a *fork
//! server* forks a *copy* of itself for the run, and a *host* runs the program in its own process.

use std::collections::HashMap;
use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::time::Instant;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{FileType, fstat};

use super::children::{Children, kill, reap, try_reap};
use super::clock::Clock;
use super::code_pages::CodePages;
use super::monitor::Monitor;
use super::notes::Notes;
use super::signals;
use super::spawn::{Guest, Prepared, Spawner};
use super::warm::{Server, Servers};
use crate::process::launch::CommandId;
use crate::process::outcome::STOP_SIGNALS;
use crate::process::procfs::{self, Pid, Process};
use crate::process::wire::{Channel, Finished, Job, MAX_DEFINITIONS, Request, Void, is_session};
use crate::process::{Breach, End, Outcome, Start};

/// Reaping stops after this many children, so that it cannot put off the next sample for long.
const MAX_REAPS: usize = 256;
/// Each failure of a warm server costs a new server and a cold run. So a command starts cold once
/// it has had more than `FREE_FAILURES` of them, plus one for each `RUNS_PER_FAILURE` warm runs.
const FREE_FAILURES: u32 = 2;
const RUNS_PER_FAILURE: u32 = 10;

/// The state of the inner supervisor process.
pub struct Supervisor {
    spawner: Spawner,
    commands: HashMap<CommandId, KnownCommand>,
    servers: Servers,
    children: Children,
    /// Becomes readable when a child process ends.
    child_ended: OwnedFd,
    code_pages: CodePages,
    notes: &'static Notes,
}

/// A command, and how its warm runs have gone.
struct KnownCommand {
    command: Prepared,
    warm_runs: u32,
    failures: u32,
}

/// The processes of the current run.
struct Run<'a> {
    /// The id of its process group, which a warm run shares with its server.
    group: Pid,
    /// The process whose end ends the run. For a fork server's copy, the id is read from the
    /// server's socket at the first wake-up. A run in a host has none.
    main: Option<Pid>,
    server: Option<&'a Server>,
}

impl<'a> Run<'a> {
    /// The server, if it runs the program in its own process.
    fn host(&self) -> Option<&'a Server> {
        self.server.filter(|server| server.streams.is_some())
    }
}

/// Why the supervisor stopped following a run.
#[derive(Clone, Copy)]
enum Stop {
    Ended(End),
    Breached(Breach),
    ServerFailed,
}

/// What ended the supervisor's wait during a run.
enum Wake {
    ChildEnded,
    Message,
    HostReplied,
    Tick,
}

impl Supervisor {
    pub fn new(spawner: Spawner, notes: &'static Notes) -> io::Result<Self> {
        Ok(Self {
            spawner,
            commands: HashMap::new(),
            servers: Servers::new(),
            children: Children::new(),
            child_ended: signals::child_ended()?,
            code_pages: CodePages::new(),
            notes,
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
            let command = self.spawner.prepare(definition)?;
            let known = KnownCommand {
                command,
                warm_runs: 0,
                failures: 0,
            };
            self.commands.insert(job.command, known);
            self.code_pages.unload();
        }
        // Descriptors sent over a socket are dropped if this process has too many open files.
        if stdio.len() < 3 {
            return Err(io::Error::other("too many files are open"));
        }
        self.spawner.affinity.move_to(job.core);
        let known = self.commands.get_mut(&job.command);
        let known = known.ok_or(io::Error::other("an unknown command"))?;
        let mut server = None;
        if job.start == Start::Warm
            && known.command.warm_argv.is_some()
            && known.failures <= FREE_FAILURES + known.warm_runs / RUNS_PER_FAILURE
            && self.spawner.allows_servers()
        {
            known.warm_runs += 1;
            match self.servers.get(&mut self.spawner, &known.command, &job) {
                Ok(running) => server = Some(running),
                // A command that cannot be started as a server stays cold from now on.
                Err(_) => known.command.warm_argv = None,
            }
        }
        // A host copies its streams before and after a run, so it cannot hold a dialogue.
        server.take_if(|it| it.streams.is_some() && is_pipe(stdio[0]));
        // A fourth descriptor asks for many cases to be run in one process: see `in_place`.
        if is_session(stdio) && server.as_ref().is_none_or(|it| it.streams.is_some()) {
            return Err(io::Error::other(
                "only a fork server can run cases in place",
            ));
        }
        let finished = self.supervise(&job, server.as_deref(), stdio, judge)?;
        if finished.outcome == Err(Void::ServerFailed)
            && let Some(known) = self.commands.get_mut(&job.command)
        {
            known.failures += 1;
        }
        Ok(finished)
    }

    /// Starts a run, follows it to its end, and leaves no process of it.
    fn supervise(
        &mut self,
        job: &Job,
        server: Option<&Server>,
        stdio: &[BorrowedFd],
        judge: &Channel,
    ) -> io::Result<Finished> {
        let mut run = Run {
            group: server.map_or(0, |server| server.pid),
            main: None,
            server,
        };
        let host_streams = server.and_then(|server| server.streams.as_ref());
        let host_streams = host_streams.map(|files| files.each_ref().map(AsFd::as_fd));
        let streams = host_streams.as_ref().map_or(stdio, |streams| streams);
        let earlier_cpu = run.host().and_then(|host| procfs::own_cpu(host.pid));
        let clock = Clock::start(earlier_cpu.unwrap_or_default());
        let profile = self.spawner.setup.profile;
        let mut monitor = Monitor::start(job, profile, streams, self.notes, clock);
        monitor.add_memory(self.commands[&job.command].command.initialised_data);
        let stop = match server.map(|server| server.request(&self.spawner, job, stdio)) {
            Some(Err(_)) => Stop::ServerFailed,
            Some(Ok(())) => {
                close_piped_stdout(stdio);
                self.follow(&mut run, &mut monitor, judge)?
            }
            None => {
                run.group = self.spawn(job, stdio)?;
                run.main = Some(run.group);
                self.follow(&mut run, &mut monitor, judge)?
            }
        };
        if let Some(process) = run.host().and_then(|host| Process::read(host.pid)) {
            monitor.add_host(&process);
            self.servers.make_room_for(&process);
        }
        self.kill_remaining(&run, &mut monitor, stop);
        let (end, breach) = match stop {
            Stop::Ended(end) => (end, None),
            Stop::Breached(breach) => (End::Signaled(libc::SIGKILL), Some(breach)),
            Stop::ServerFailed => (End::Signaled(libc::SIGKILL), None),
        };
        let outcome = monitor.conclude(end, breach, server.map_or(Start::Cold, |_| Start::Warm));
        if let Some(host) = run.host() {
            host.hand_over_output(stdio)?;
        }
        // What a host has kept from earlier runs counts towards these limits. So such a breach may
        // not be this run's fault, and the run is made again cold.
        let is_shared_limit = matches!(
            outcome.breach,
            Some(Breach::Memory | Breach::Tasks | Breach::Files)
        );
        let outcome = match stop {
            Stop::ServerFailed => Err(Void::ServerFailed),
            _ if is_shared_limit && run.host().is_some() => Err(Void::ServerFailed),
            _ if monitor.starved => Err(Void::Starved),
            _ if self.was_killed_from_outside(outcome) => Err(Void::Killed),
            _ => Ok(outcome),
        };
        Ok(Finished {
            outcome,
            left_files: monitor.left_files,
            was_forked: server.is_some() && run.host().is_none(),
        })
    }

    fn spawn(&mut self, job: &Job, stdio: &[BorrowedFd]) -> io::Result<Pid> {
        let command = &self.commands[&job.command].command;
        let spawned = self.spawner.spawn(&Guest {
            command,
            start: Start::Cold,
            job,
            files: stdio,
        });
        close_piped_stdout(stdio);
        spawned.map_err(|cause| {
            let program = command.argv[0].to_string_lossy();
            io::Error::other(format!("cannot start {program}: {cause}"))
        })
    }

    /// Whether the run died of a signal that it did not send itself. That is known only if there is
    /// a broker, the process that sees the run's `kill` calls.
    fn was_killed_from_outside(&self, outcome: Outcome) -> bool {
        let is_foreign = |signal| STOP_SIGNALS.contains(&signal) && !self.notes.has_signal(signal);
        self.spawner.setup.isolation.broker
            && outcome.breach.is_none()
            && matches!(outcome.end, End::Signaled(signal) if is_foreign(signal))
    }

    /// Waits until the run ends, or has to be stopped.
    fn follow(
        &mut self,
        run: &mut Run,
        monitor: &mut Monitor,
        judge: &Channel,
    ) -> io::Result<Stop> {
        let host = run.host();
        let mut next_sample = Instant::now() + monitor.tick;
        loop {
            let wake = self.wait(judge, host, next_sample)?;
            if run.main.is_none() && host.is_none() {
                run.main = run.server.and_then(Server::reply).filter(|&copy| copy > 1);
            }
            let stop = match wake {
                // A cancellation, or the end of `judge`. The main loop reads it either way.
                Wake::Message => Some(Stop::Breached(Breach::Cancelled)),
                _ if run.main.is_none() && host.is_none() => Some(Stop::ServerFailed),
                Wake::HostReplied => {
                    let end = host.and_then(Server::reply).map(End::Exited);
                    Some(end.map_or(Stop::ServerFailed, Stop::Ended))
                }
                Wake::ChildEnded => self.reap_ended(run, monitor).map(Stop::Ended),
                Wake::Tick => {
                    let mut roots = self.children.all_but(&self.servers.pids());
                    roots.extend(host.map(|host| host.pid));
                    if roots.is_empty() {
                        // The id that the server sent is no child of ours. A hostile program can
                        // send any.
                        return Ok(Stop::ServerFailed);
                    }
                    let breach = monitor.sample(run.group, roots);
                    next_sample = Instant::now() + monitor.tick;
                    breach.map(Stop::Breached)
                }
            };
            if let Some(stop) = stop {
                return Ok(stop);
            }
        }
    }

    fn wait(&self, judge: &Channel, host: Option<&Server>, until: Instant) -> io::Result<Wake> {
        // Checked first, or a stream of dying children would put off every sample.
        let Some(left) = until.checked_duration_since(Instant::now()) else {
            return Ok(Wake::Tick);
        };
        let timeout = Timespec::try_from(left).map_err(io::Error::other)?;
        let host_socket = host.map_or(judge.as_fd(), |host| host.socket.as_fd());
        let mut sources = [judge.as_fd(), self.child_ended.as_fd(), host_socket]
            .map(|source| PollFd::from_borrowed_fd(source, PollFlags::IN));
        let count = 2 + usize::from(host.is_some());
        rustix::io::retry_on_intr(|| poll(&mut sources[..count], Some(&timeout)))?;
        Ok(match sources.map(|source| !source.revents().is_empty()) {
            [true, ..] => Wake::Message,
            [.., true] => Wake::HostReplied,
            [_, true, _] => Wake::ChildEnded,
            _ => Wake::Tick,
        })
    }

    /// Reaps the children that have ended. Returns how the main process ended, if it has.
    fn reap_ended(&mut self, run: &Run, monitor: &mut Monitor) -> Option<End> {
        signals::acknowledge(&self.child_ended);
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

    /// Kills and reaps what is left of the run. A server is in the same process group as its runs,
    /// so it dies with them, unless there is only a single copy to kill.
    fn kill_remaining(&mut self, run: &Run, monitor: &mut Monitor, stop: Stop) {
        let mut others = self.children.all_but(&self.servers.pids());
        let mut has_ended = matches!(stop, Stop::Ended(_));
        if run.server.is_some()
            && monitor.saw_one_process()
            && let [copy] = others[..]
            && run.main == Some(copy)
        {
            kill(copy);
            reap(copy).inspect(|reaped| monitor.add(reaped));
            has_ended = true;
            others = self.children.all_but(&self.servers.pids());
        }
        if has_ended && others.is_empty() {
            return;
        }
        kill(-run.group);
        self.servers.forget(run.group);
        for reaped in self.children.kill_all_but(&self.servers.pids()) {
            if !(run.server.is_some() && reaped.pid == run.group) {
                monitor.add(&reaped);
            }
        }
    }
}

fn is_pipe(stream: BorrowedFd) -> bool {
    fstat(stream).is_ok_and(|file| FileType::from_raw_mode(file.st_mode) == FileType::Fifo)
}

/// Replaces our copy of a piped stdout, so that the reader sees it end when the guest closes it.
fn close_piped_stdout(stdio: &[BorrowedFd]) {
    if is_pipe(stdio[1]) {
        // SAFETY: both descriptors are open, and both numbers stay so for their owners to close.
        unsafe { libc::dup3(stdio[2].as_raw_fd(), stdio[1].as_raw_fd(), libc::O_CLOEXEC) };
    }
}
