//! Runs many small cases in one process, since a fork for each is most of their cost.
//!
//! A *session* is one warm run that goes on for many cases. It has a supervisor of its own, so it is
//! isolated and limited like any run. Beside its three streams it gets a socket to `judge`. On that,
//! it receives two seccomp filters, and sends a byte once they are installed. Then it receives a
//! message for each case: one byte, and the arguments, each ended by NUL. It runs the program on its
//! streams, undoes what the program did, and replies with three numbers of 8 bytes: the exit status,
//! its CPU time so far in microseconds, and its peak memory in KiB. The other side of this is in
//! src/program/warm.
//!
//! A session only ever reports a quick run that ended by itself. If a case crashes, takes long, or
//! does what cannot be undone, the session ends and the case is run in a fork. Some cases are run
//! in both ways, and if the two ever disagree, the program is forked from then on.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Seek};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::fs::FileExt;
use std::time::{Duration, Instant};

use rustix::net::{RecvFlags, recv, sockopt};

use super::connection::Connection;
use super::launch::CommandId;
use super::wire::{self, Finished, Request};
use super::{Budget, Captured, End, Isolation, Launch, Outcome, Profile, Start, sandbox, stream};
use crate::data::Data;

/// Beside the time to read a larger input, in bytes, a fork costs little.
pub const LARGEST_INPUT: u64 = 64 << 10;
/// A case that takes longer is left to a fork, whose limits are exact.
pub const LONGEST_CASE: Duration = Duration::from_millis(50);
/// The limits of a whole session. It ends at any of them, and another one is started.
const SESSION: Budget = Budget {
    cpu: Duration::from_secs(5),
    wall: Duration::from_secs(5),
    memory: 128 << 20,
    output: 1 << 20,
    stderr: 1 << 20,
};
/// How many programs of one worker may have a session. Each takes four processes.
const MAX_SESSIONS: usize = 8;
/// A session that has not been used for this long may give its place to another program.
const IDLE: Duration = Duration::from_millis(200);
/// How many programs are remembered.
const MAX_PROGRAMS: usize = 1024;
/// What a program must earn before its first session, and the most that it can save up, in seconds.
const FIRST_SESSION_PRICE: f64 = 0.003;
const MAX_CREDIT: f64 = 0.5;
/// The share of the time in forks that may be wasted on trying sessions.
const SHARE_FOR_TRIES: f64 = 0.1;
/// A program whose first so many sessions all end at their first case is not tried again.
const MAX_FRUITLESS_SESSIONS: u32 = 5;
/// A program's cases number 1, 2, 4 and so on are run in a fork too, and then one in this many.
const CHECK_INTERVAL: u64 = 1024;

/// What must be the same for two runs to share a session: the command, its number of arguments and
/// the memory limit.
type ProgramKey = (CommandId, usize, u64);

/// The sessions of one worker, and how its programs have fared in them.
#[derive(Default)]
pub struct Sessions(HashMap<ProgramKey, Program>);

/// Whether sessions pay for a program is decided by keeping an account of time.
struct Program {
    /// The seconds that sessions have saved, less those that they have wasted. A session is started
    /// only while this is positive.
    credit: f64,
    /// Its quickest run in a fork, which is what a run in place saves.
    fork_time: Duration,
    runs_in_place: u64,
    ended_sessions: u32,
    is_ruled_out: bool,
    last_used: Instant,
    /// The supervisor outlives a session, since it keeps the fork server.
    supervisor: Option<Connection>,
    session: Option<Session>,
}

struct Session {
    socket: OwnedFd,
    streams: [File; 3],
    cpu_so_far: Duration,
}

/// A run in place.
pub struct RunInPlace {
    pub run: Captured,
    /// Whether the case should be run in a fork too, and both passed to [`Sessions::note_fork`].
    pub needs_check: bool,
}

impl Sessions {
    /// `None` if the case must be run in a fork.
    pub fn run(
        &mut self,
        isolation: Isolation,
        launch: Launch,
        input: &Data,
    ) -> Option<RunInPlace> {
        let key = key_of(launch);
        let known = self.0.get(&key)?;
        if known.is_ruled_out || known.session.is_none() && known.credit < 0.0 {
            return None;
        }
        if known.supervisor.is_none() && !self.make_room() {
            return None;
        }
        let program = self.0.get_mut(&key)?;
        let started = Instant::now();
        program.last_used = started;
        let Ok(run) = program.run(isolation, launch, input) else {
            program.end_session();
            program.credit -= started.elapsed().as_secs_f64();
            return None;
        };
        program.earn(program.fork_time.as_secs_f64());
        program.runs_in_place += 1;
        let number = program.runs_in_place;
        let needs_check = number.is_power_of_two() || number.is_multiple_of(CHECK_INTERVAL);
        Some(RunInPlace { run, needs_check })
    }

    /// Takes note of a run in a fork. `in_place` is the same case in a session, if it ran there too.
    pub fn note_fork(&mut self, launch: Launch, forked: &Captured, in_place: Option<&Captured>) {
        if self.0.len() >= MAX_PROGRAMS {
            self.0.retain(|_, program| program.runs_in_place > 0);
        }
        let program = self.0.entry(key_of(launch)).or_insert_with(Program::new);
        let time = forked.outcome.wall;
        program.fork_time = program.fork_time.min(time);
        if time < LONGEST_CASE {
            program.earn(program.fork_time.as_secs_f64() * SHARE_FOR_TRIES);
        }
        if let Some(in_place) = in_place
            && !forked.outcome.cancelled()
            && !agree(in_place, forked)
        {
            tracing::info!("a program gives other results in place, so it is forked for each case");
            program.rule_out();
        }
    }

    /// Whether another program may have a supervisor. It stops an idle one if need be.
    fn make_room(&mut self) -> bool {
        let hosted = Vec::from_iter(self.0.values_mut().filter(|it| it.supervisor.is_some()));
        if hosted.len() < MAX_SESSIONS {
            return true;
        }
        let oldest = hosted.into_iter().min_by_key(|program| program.last_used);
        let Some(idle) = oldest.filter(|program| program.last_used.elapsed() > IDLE) else {
            return false;
        };
        idle.session = None;
        idle.supervisor = None;
        idle.credit = -FIRST_SESSION_PRICE;
        true
    }

    /// Tells their supervisors to end. Dropping the sessions waits for that.
    pub fn shut_down(&self) {
        for program in self.0.values() {
            program.supervisor.as_ref().inspect(|it| it.shut_down());
        }
    }
}

impl Drop for Sessions {
    fn drop(&mut self) {
        for program in self.0.values().filter(|it| it.runs_in_place > 0) {
            let (runs, ended) = (program.runs_in_place, program.ended_sessions);
            tracing::info!("{runs} runs of a program were in place, and it left {ended} to forks");
        }
    }
}

impl Program {
    fn new() -> Self {
        Self {
            credit: -FIRST_SESSION_PRICE,
            fork_time: LONGEST_CASE,
            runs_in_place: 0,
            ended_sessions: 0,
            is_ruled_out: false,
            last_used: Instant::now(),
            supervisor: None,
            session: None,
        }
    }

    fn earn(&mut self, seconds: f64) {
        self.credit = MAX_CREDIT.min(self.credit + seconds);
    }

    fn rule_out(&mut self) {
        self.is_ruled_out = true;
        self.session = None;
        self.supervisor = None;
    }

    fn run(&mut self, isolation: Isolation, launch: Launch, input: &Data) -> io::Result<Captured> {
        let session = match &mut self.session {
            Some(session) => session,
            none => {
                let supervisor = match &mut self.supervisor {
                    Some(supervisor) => supervisor,
                    none => {
                        let started = Connection::start(isolation, Profile::Run);
                        none.insert(started.map_err(io::Error::other)?)
                    }
                };
                none.insert(Session::start(supervisor, launch)?)
            }
        };
        session.run(launch, input)
    }

    /// Stops the session's process, and keeps its supervisor if that is fit for another session.
    fn end_session(&mut self) {
        self.ended_sessions += 1;
        let was_started = self.session.take().is_some();
        let is_fit = was_started && self.supervisor.as_mut().is_some_and(stop_run);
        if !is_fit || self.runs_in_place == 0 && self.ended_sessions >= MAX_FRUITLESS_SESSIONS {
            tracing::info!("a program cannot run in place, so it is forked for each case");
            self.rule_out();
        }
    }
}

/// Whether the run has ended and left nothing behind.
fn stop_run(supervisor: &mut Connection) -> bool {
    let _ = supervisor.channel.send(&Request::Cancel, &[]);
    loop {
        match supervisor.channel.reply::<Finished>() {
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
            Ok(Ok(finished)) => return finished.was_forked && !finished.left_files,
            _ => return false,
        }
    }
}

impl Session {
    fn start(supervisor: &mut Connection, mut launch: Launch) -> io::Result<Self> {
        let (socket, theirs) = wire::socket_pair()?;
        let streams = [stream()?, stream()?, stream()?];
        for filter in sandbox::in_place_filters()? {
            wire::send_bytes(socket.as_fd(), &filter, &[])?;
        }
        // The memory limit is also the size of the stack, which must be what a fork has.
        launch.budget = Budget {
            memory: launch.budget.memory,
            ..SESSION
        };
        let [stdin, stdout, stderr] = streams.each_ref().map(AsFd::as_fd);
        supervisor.start_run(launch, 0, &[stdin, stdout, stderr, theirs.as_fd()])?;
        drop(theirs);
        // The process says when it is ready, which takes as long as starting its server.
        sockopt::set_socket_timeout(&socket, sockopt::Timeout::Recv, Some(SESSION.wall))?;
        let _ = recv(&socket, &mut [0], RecvFlags::empty());
        sockopt::set_socket_timeout(&socket, sockopt::Timeout::Recv, Some(LONGEST_CASE))?;
        Ok(Self {
            socket,
            streams,
            cpu_so_far: Duration::ZERO,
        })
    }

    /// Fails unless the case ends by itself, and within its budget.
    fn run(&mut self, launch: Launch, input: &Data) -> io::Result<Captured> {
        let started = Instant::now();
        let budget = launch.budget;
        let [stdin, stdout, stderr] = &mut self.streams;
        stdin.write_all_at(&input.to_vec()?, 0)?;
        stdin.set_len(input.len())?;
        stdin.rewind()?;
        let request = wire::with_arguments(b"!".into(), launch.args)?;
        wire::send_bytes(self.socket.as_fd(), &request, &[])?;
        let mut reply = [[0; 8]; 3];
        let (len, _) = recv(&self.socket, reply.as_flattened_mut(), RecvFlags::empty())?;
        let [status, cpu, peak_kib] = reply.map(u64::from_ne_bytes);
        let cpu_so_far = Duration::from_micros(cpu);
        let outcome = Outcome {
            end: End::Exited(status as i32),
            breach: None,
            cpu: cpu_so_far.saturating_sub(self.cpu_so_far),
            wall: started.elapsed(),
            memory: peak_kib.saturating_mul(1024),
            start: Start::Warm,
            forbidden: None,
        };
        self.cpu_so_far = cpu_so_far;
        let max_memory = budget.memory.min(SESSION.memory);
        if len != size_of_val(&reply) || outcome.cpu > budget.cpu || outcome.memory > max_memory {
            return Err(io::Error::other("the session ended, or passed a limit"));
        }
        Ok(Captured {
            outcome,
            stdout: take_output(stdout, budget.output.min(SESSION.output))?,
            stderr: take_output(stderr, budget.stderr.min(SESSION.stderr))?,
        })
    }
}

/// What a case wrote to a stream. The file is only rewound, since freeing its page would take as
/// long as a small case.
fn take_output(stream: &mut File, limit: u64) -> io::Result<Data> {
    let len = stream.stream_position()?;
    if len > limit {
        return Err(io::ErrorKind::FileTooLarge.into());
    }
    let mut bytes = vec![0; len as usize];
    if len > 0 {
        stream.read_exact_at(&mut bytes, 0)?;
        stream.rewind()?;
    }
    Ok(bytes.into())
}

fn key_of(launch: Launch) -> ProgramKey {
    (launch.command.id, launch.args.len(), launch.budget.memory)
}

/// Stderr is left out, since programs print their running times there.
fn agree(in_place: &Captured, forked: &Captured) -> bool {
    in_place.outcome.exit_code() == forked.outcome.exit_code()
        && in_place.stdout.digest().ok() == forked.stdout.digest().ok()
}
