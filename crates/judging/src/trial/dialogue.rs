//! Runs a solution and an interactor against each other, so that no verdict depends on a race.
//!
//! Which of the two exits first is luck, so the verdict never goes by that. What counts is whether
//! the interactor ended on what the solution sent, or only on seeing the end of its input. To tell,
//! its input is kept open until it has read everything and tries to read more.

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};

use super::relay::{Relay, Transcript};
use judge_exec::data::Data;
use judge_exec::error::{Context, Result};
use judge_exec::process::{self, Breach, Budget, Cancel, Captured, Launch, Lease, NEVER, Outcome};

/// How often both programs are checked for being asleep.
const POLL_INTERVAL: Duration = Duration::from_millis(5);
/// Where the kernel does not say what an interactor waits for, one that has slept this long is
/// assumed to be reading.
const UNSEEN_READ: Duration = Duration::from_secs(1);
const PIPE_ERROR: &str = "cannot connect the solution to the interactor";

/// One of the two programs.
struct Party<'l, 'e> {
    /// The use of the supervisor, the helper process that runs the program in a sandbox.
    lease: &'l mut Lease<'e>,
    budget: Budget,
    stderr: File,
    outcome: Option<Outcome>,
}

impl<'l, 'e> Party<'l, 'e> {
    fn start(
        (lease, launch): SideSetup<'l, 'e, '_>,
        stdin: BorrowedFd,
        stdout: impl AsFd,
    ) -> Result<Self> {
        let stderr = process::stream().context(PIPE_ERROR)?;
        lease.start(launch, [stdin, stdout.as_fd(), stderr.as_fd()])?;
        Ok(Self {
            lease,
            budget: launch.budget,
            stderr,
            outcome: None,
        })
    }

    /// What to poll to learn that the program has ended. `None` once that is known.
    fn interest(&self) -> Option<PollFd<'_>> {
        self.outcome
            .is_none()
            .then(|| PollFd::new(&*self.lease, PollFlags::IN))
    }

    fn is_idle(&self) -> bool {
        self.outcome.is_some() || self.lease.is_waiting()
    }

    /// Ends its run, if that still goes on.
    fn stop(self) -> Result<Captured> {
        let cancel = || self.lease.finish(&|| true);
        let run = Captured {
            outcome: self.outcome.map_or_else(cancel, Ok)?,
            stdout: Default::default(),
            stderr: Data::from_open(self.stderr).context("cannot read a program's output")?,
        };
        self.lease.inspect(run, self.budget)
    }
}

/// Where a program is to run, and how.
pub type SideSetup<'l, 'e, 'c> = (&'l mut Lease<'e>, Launch<'c>);

/// When a dialogue is stopped.
pub struct DialogueLimits<'a> {
    /// The interactor's exit statuses that let the solution go on to its own end.
    pub accepting_codes: &'a [i32],
    /// The solution's CPU time, past which it has failed even if it ends well.
    pub time: Duration,
    /// How long both programs may be asleep, in all.
    pub idle_timeout: Duration,
    /// How long the interactor may sleep on, once the solution has ended.
    pub interactor_timeout: Duration,
    pub cancel: Cancel<'a>,
}

/// How a dialogue ended.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Ending {
    /// The interactor ended before it could know that the solution had.
    InteractorFirst,
    /// The interactor was told that the solution had ended well, having sent this many bytes.
    SolutionFirst(u64),
    /// The solution failed while the interactor waited for more.
    SolutionFailed,
    /// Each waited for the other, or one slept.
    Deadlocked,
    /// The solution kept sending queries, or a relay stayed full, until the time was used up.
    Endless,
    /// The interactor never ended, though the solution had.
    InteractorHung,
    Cancelled,
}

/// The runs of both programs, and how their dialogue ended.
pub struct DialogueResult {
    pub solution: Captured,
    pub interactor: Captured,
    pub ending: Ending,
}

struct Dialogue<'l, 'e, 't> {
    solution: Party<'l, 'e>,
    interactor: Party<'l, 'e>,
    /// From the solution to the interactor.
    queries: Relay,
    replies: Relay,
    limits: DialogueLimits<'t>,
    ending: Ending,
    /// How long both have been asleep in all.
    idle: Duration,
    /// How long both have been asleep since the last byte.
    quiet: Duration,
    /// Whether both were asleep at the last look.
    asleep: bool,
    last_sample: Instant,
    last_query: Instant,
}

/// Starts both programs, and relays between them until the verdict is known.
pub fn run<'l, 'e>(
    solution: SideSetup<'l, 'e, '_>,
    interactor: SideSetup<'l, 'e, '_>,
    limits: DialogueLimits,
    transcript: &mut Transcript,
) -> Result<DialogueResult> {
    let (queries, solution_stdout) = Relay::new(b'>').context(PIPE_ERROR)?;
    let (replies, interactor_stdout) = Relay::new(b'<').context(PIPE_ERROR)?;
    let mut dialogue = Dialogue {
        interactor: Party::start(interactor, queries.reader_stdin(), interactor_stdout)?,
        solution: Party::start(solution, replies.reader_stdin(), solution_stdout)?,
        queries,
        replies,
        limits,
        ending: Ending::InteractorFirst,
        idle: Duration::ZERO,
        quiet: Duration::ZERO,
        asleep: false,
        last_sample: Instant::now(),
        last_query: Instant::now(),
    };
    while !dialogue.is_over() {
        dialogue.step(transcript)?;
    }
    Ok(DialogueResult {
        solution: dialogue.solution.stop()?,
        interactor: dialogue.interactor.stop()?,
        ending: dialogue.ending,
    })
}

impl Dialogue<'_, '_, '_> {
    /// Whether the verdict is known. After an interactor accepts, the solution must still end.
    fn is_over(&self) -> bool {
        let accepts = |code| self.limits.accepting_codes.contains(&code);
        let is_forced = !matches!(
            self.ending,
            Ending::InteractorFirst | Ending::SolutionFirst(_)
        );
        let is_final =
            |end: Outcome| self.solution.outcome.is_some() || !end.exit_code().is_some_and(accepts);
        is_forced || self.interactor.outcome.is_some_and(is_final)
    }

    fn step(&mut self, transcript: &mut Transcript) -> Result<()> {
        let timeout = POLL_INTERVAL.saturating_sub(self.last_sample.elapsed());
        let (had_activity, ended) = self.wait(timeout).context(PIPE_ERROR)?;
        if had_activity {
            self.quiet = Duration::ZERO;
            self.asleep = false;
        }
        if self.last_sample.elapsed() >= POLL_INTERVAL {
            self.sample(had_activity).context(PIPE_ERROR)?;
        }
        let sides = [&mut self.solution, &mut self.interactor];
        for (side, has_ended) in sides.into_iter().zip(ended) {
            if has_ended {
                side.outcome = Some(side.lease.finish(NEVER)?);
            }
        }
        let bytes_sent = self.queries.bytes_relayed;
        self.queries.pump(transcript).context(PIPE_ERROR)?;
        self.replies.pump(transcript).context(PIPE_ERROR)?;
        if self.queries.bytes_relayed > bytes_sent {
            self.last_query = Instant::now();
        }
        self.forward_end_of_input();
        self.ending = self.forced_ending().unwrap_or(self.ending);
        Ok(())
    }

    /// Updates `asleep`, `quiet` and `idle`. A wait for this thread to relay bytes is no sleep.
    fn sample(&mut self, had_activity: bool) -> io::Result<()> {
        let are_idle = !had_activity && self.solution.is_idle() && self.interactor.is_idle();
        // An interactor that sleeps briefly before each reply is never silent for a whole interval.
        let is_slow_to_reply =
            are_idle && (!self.queries.is_drained() || self.interactor.lease.is_sleeping());
        self.asleep = are_idle && !self.wait(Duration::ZERO)?.0;
        // A busy machine wakes this thread late, which is no fault of the programs.
        let slept = self.last_sample.elapsed().min(2 * POLL_INTERVAL);
        if self.asleep {
            self.quiet += slept;
        }
        if self.asleep || is_slow_to_reply {
            self.idle += slept;
        }
        self.last_sample = Instant::now();
        Ok(())
    }

    /// Why the dialogue must be stopped now, if it must.
    fn forced_ending(&self) -> Option<Ending> {
        let breach = self.interactor.outcome.and_then(|it| it.breach);
        let is_asking = self.queries.bytes_relayed > 0
            && self.last_query.elapsed() < self.limits.interactor_timeout / 4;
        let is_flooding = self.queries.is_full() || self.replies.is_full();
        match self.solution.outcome {
            _ if (self.limits.cancel)() => Some(Ending::Cancelled),
            None if breach == Some(Breach::Cpu) && is_asking => Some(Ending::Endless),
            None if self.idle <= self.limits.idle_timeout => None,
            None if is_flooding || is_asking && self.quiet < UNSEEN_READ => Some(Ending::Endless),
            None => Some(Ending::Deadlocked),
            Some(_) if self.quiet > self.limits.interactor_timeout => Some(Ending::InteractorHung),
            _ => None,
        }
    }

    /// Whether anything happened, and which of the two programs have just ended.
    fn wait(&self, timeout: Duration) -> io::Result<(bool, [bool; 2])> {
        let sides = [&self.solution, &self.interactor];
        let mut interests = Vec::from_iter(sides.iter().filter_map(|side| side.interest()));
        interests.extend(self.queries.interests().chain(self.replies.interests()));
        let timeout = Timespec::try_from(timeout).map_err(io::Error::other)?;
        let had_activity = match poll(&mut interests, Some(&timeout)) {
            Err(rustix::io::Errno::INTR) => false,
            ready => ready? > 0,
        };
        let mut ready = interests.iter().map(|it| !it.revents().is_empty());
        let ended = sides.map(|side| side.outcome.is_none() && ready.next() == Some(true));
        Ok((had_activity, ended))
    }

    /// Closes each program's input once the other has no more to send.
    fn forward_end_of_input(&mut self) {
        if self.replies.is_finished() || self.solution.outcome.is_some() {
            self.replies.close();
        }
        if self.interactor.outcome.is_some() {
            self.queries.close();
        }
        let Some(outcome) = self.solution.outcome else {
            return;
        };
        if !self.queries.is_finished() || self.queries.is_closed() {
            return;
        }
        let failed = !outcome.succeeded() || outcome.cpu > self.limits.time;
        let bytes_sent = self.queries.bytes_relayed;
        // Only after a failed or silent solution does the verdict depend on who ended first.
        if (failed || bytes_sent == 0) && !self.interactor_wants_more() {
            return;
        }
        self.queries.close();
        self.ending = if failed {
            Ending::SolutionFailed
        } else {
            Ending::SolutionFirst(bytes_sent)
        };
    }

    /// Whether the interactor has read all that was sent, and seems to be blocked reading more.
    fn interactor_wants_more(&self) -> bool {
        let is_reading = || self.queries.is_drained() && self.interactor.lease.is_reading();
        self.asleep && (self.quiet > UNSEEN_READ || is_reading())
    }
}
