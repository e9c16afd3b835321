//! Runs a solution and an interactor against each other, so that no verdict depends on a race.
//!
//! Which of the two ends first is luck, and so it is never asked. What counts is whether the
//! interactor came to its end from the solution's words alone, or only once those had run out.
//! To tell, the end of its input is held back until it has read everything and asks for more.

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};

use super::relay::{Relay, Transcript};
use crate::error::{Context, Result};
use crate::exec::{Breach, Cancel, Captured, Launch, Lease, NEVER, Outcome};

/// How often the programs are looked at.
const GLANCE: Duration = Duration::from_millis(5);
/// An interactor that is asleep this long is taken to be reading, where the kernel does not say.
const UNSEEN_READ: Duration = Duration::from_secs(1);
const PLUMBING: &str = "cannot connect the solution to the interactor";

/// One of the two programs.
pub struct Party<'l, 'e> {
    lease: &'l mut Lease<'e>,
    stderr: File,
    outcome: Option<Outcome>,
}

impl<'l, 'e> Party<'l, 'e> {
    fn start(
        (lease, launch): Seat<'l, 'e, '_>,
        stdin: BorrowedFd,
        stdout: impl AsFd,
    ) -> Result<Self> {
        let stderr = Lease::stream().context(PLUMBING)?;
        lease.start(launch, [stdin, stdout.as_fd(), stderr.as_fd()])?;
        let outcome = None;
        Ok(Self {
            lease,
            stderr,
            outcome,
        })
    }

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
        Ok(Captured {
            outcome: self
                .outcome
                .map_or_else(|| self.lease.finish(&|| true), Ok)?,
            stdout: Default::default(),
            stderr: Lease::contents(self.stderr)?,
        })
    }
}

/// Where a program is to run, and how.
pub type Seat<'l, 'e, 'c> = (&'l mut Lease<'e>, Launch<'c>);

pub struct Terms<'a> {
    /// The interactor's exit statuses that let the solution go on to its own end.
    pub acceptance: &'a [i32],
    /// The solution's CPU time, past which it has failed even if it ends well.
    pub time: Duration,
    /// How long both programs may be asleep, in all.
    pub idleness: Duration,
    /// How long the interactor may sleep on, once the solution has ended.
    pub patience: Duration,
    pub cancel: Cancel<'a>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Ending {
    /// The interactor ended before it could know that the solution had.
    Unprompted,
    /// The interactor was told that the solution had ended well, having said this many bytes.
    Prompted {
        said: u64,
    },
    /// The solution failed while the interactor waited for more.
    Abandoned,
    /// Each waited for the other, or one slept.
    Stalled,
    /// The solution kept asking until the interactor had used up the time.
    Endless,
    /// The interactor never ended, though the solution had.
    Lingered,
    Cancelled,
}

pub struct Record {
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
    terms: Terms<'t>,
    ending: Ending,
    /// How long both have been asleep, in all and since the last byte.
    idle: Duration,
    quiet: Duration,
    /// Whether both were asleep at the last look.
    asleep: bool,
    last_glance: Instant,
    last_query: Instant,
}

pub fn hold<'l, 'e>(
    solution: Seat<'l, 'e, '_>,
    interactor: Seat<'l, 'e, '_>,
    terms: Terms,
    transcript: &mut Transcript,
) -> Result<Record> {
    let (queries, solution_stdout) = Relay::new(b'>').context(PLUMBING)?;
    let (replies, interactor_stdout) = Relay::new(b'<').context(PLUMBING)?;
    let mut dialogue = Dialogue {
        interactor: Party::start(interactor, queries.listener_stdin(), interactor_stdout)?,
        solution: Party::start(solution, replies.listener_stdin(), solution_stdout)?,
        queries,
        replies,
        terms,
        ending: Ending::Unprompted,
        idle: Duration::ZERO,
        quiet: Duration::ZERO,
        asleep: false,
        last_glance: Instant::now(),
        last_query: Instant::now(),
    };
    while !dialogue.is_over() {
        dialogue.step(transcript)?;
    }
    Ok(Record {
        solution: dialogue.solution.stop()?,
        interactor: dialogue.interactor.stop()?,
        ending: dialogue.ending,
    })
}

impl Dialogue<'_, '_, '_> {
    fn is_over(&self) -> bool {
        let accepts = |code| self.terms.acceptance.contains(&code);
        match (self.ending, self.interactor.outcome) {
            (
                Ending::Abandoned
                | Ending::Stalled
                | Ending::Endless
                | Ending::Lingered
                | Ending::Cancelled,
                _,
            ) => true,
            (_, None) => false,
            (_, Some(end)) => {
                self.solution.outcome.is_some() || !end.exit_code().is_some_and(accepts)
            }
        }
    }

    fn step(&mut self, transcript: &mut Transcript) -> Result<()> {
        let timeout = GLANCE.saturating_sub(self.last_glance.elapsed());
        let (stirred, ended) = self.wait(timeout).context(PLUMBING)?;
        if stirred {
            (self.quiet, self.asleep) = (Duration::ZERO, false);
        }
        if self.last_glance.elapsed() >= GLANCE {
            self.glance(stirred).context(PLUMBING)?;
        }
        for (party, has_ended) in [&mut self.solution, &mut self.interactor]
            .into_iter()
            .zip(ended)
        {
            if has_ended {
                party.outcome = Some(party.lease.finish(NEVER)?);
            }
        }
        let said = self.queries.carried;
        self.queries.pump(transcript).context(PLUMBING)?;
        self.replies.pump(transcript).context(PLUMBING)?;
        if self.queries.carried > said {
            self.last_query = Instant::now();
        }
        self.pass_on_ends();
        self.ending = self.forced_ending().unwrap_or(self.ending);
        Ok(())
    }

    /// Counts the time in which both sleep, unless it is this thread that they wait for.
    fn glance(&mut self, stirred: bool) -> io::Result<()> {
        let are_idle = !stirred && self.solution.is_idle() && self.interactor.is_idle();
        // An interactor that dawdles between its replies wakes too often to be caught in silence.
        let dawdles =
            are_idle && (!self.queries.is_drained() || self.interactor.lease.is_napping());
        self.asleep = are_idle && !self.wait(Duration::ZERO)?.0;
        // A busy machine wakes this thread late, which is no fault of the programs.
        let slept = self.last_glance.elapsed().min(2 * GLANCE);
        if self.asleep {
            self.quiet += slept;
        }
        if self.asleep || dawdles {
            self.idle += slept;
        }
        self.last_glance = Instant::now();
        Ok(())
    }

    fn forced_ending(&self) -> Option<Ending> {
        let is_worn_out = self
            .interactor
            .outcome
            .is_some_and(|it| it.breach == Some(Breach::Cpu));
        let is_asking =
            self.queries.carried > 0 && self.last_query.elapsed() < self.terms.patience / 4;
        let is_flooding = self.queries.is_full() || self.replies.is_full();
        match self.solution.outcome {
            _ if (self.terms.cancel)() => Some(Ending::Cancelled),
            None if is_worn_out && is_asking => Some(Ending::Endless),
            None if self.idle > self.terms.idleness && is_asking && self.quiet < UNSEEN_READ => {
                Some(Ending::Endless)
            }
            None if self.idle > self.terms.idleness && is_flooding => Some(Ending::Endless),
            None if self.idle > self.terms.idleness => Some(Ending::Stalled),
            Some(_) if self.quiet > self.terms.patience => Some(Ending::Lingered),
            _ => None,
        }
    }

    /// Whether anything happened, and which of the two programs have just ended.
    fn wait(&self, timeout: Duration) -> io::Result<(bool, [bool; 2])> {
        let parties = [&self.solution, &self.interactor];
        let mut interests = Vec::from_iter(parties.iter().filter_map(|party| party.interest()));
        interests.extend(self.queries.interests().chain(self.replies.interests()));
        let timeout = Timespec::try_from(timeout).map_err(io::Error::other)?;
        let stirred = match poll(&mut interests, Some(&timeout)) {
            Err(rustix::io::Errno::INTR) => false,
            ready => ready? > 0,
        };
        let mut ready = interests
            .iter()
            .map(|interest| !interest.revents().is_empty());
        Ok((
            stirred,
            parties.map(|party| party.outcome.is_none() && ready.next() == Some(true)),
        ))
    }

    fn pass_on_ends(&mut self) {
        if self.replies.is_spent() || self.solution.outcome.is_some() {
            self.replies.hang_up();
        }
        if self.interactor.outcome.is_some() {
            self.queries.hang_up();
        }
        let is_due = self.queries.is_spent() && !self.queries.has_hung_up();
        let Some(outcome) = self.solution.outcome.filter(|_| is_due) else {
            return;
        };
        let failed = !outcome.succeeded() || outcome.cpu > self.terms.time;
        let said = self.queries.carried;
        // Only then does the verdict depend on why the interactor ended.
        if (failed || said == 0) && !self.interactor_wants_more() {
            return;
        }
        self.queries.hang_up();
        self.ending = if failed {
            Ending::Abandoned
        } else {
            Ending::Prompted { said }
        };
    }

    fn interactor_wants_more(&self) -> bool {
        let is_reading = || self.queries.is_drained() && self.interactor.lease.is_reading();
        self.asleep && (self.quiet > UNSEEN_READ || is_reading())
    }
}
