//! Tries numbered inputs in parallel, and reports the lowest number that fails.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::{Candidate, NextInput};
use crate::error::Result;
use crate::exec::{Cancel, interrupted};
use crate::judging::Shard;

/// Which cases to try, and for how long.
#[derive(Clone, Copy)]
pub struct Plan<'a> {
    pub jobs: usize,
    pub shard: Shard,
    /// Cases are numbered from `first` up to, but not including, `end`.
    pub first: u64,
    pub end: u64,
    /// No case is started after this.
    pub deadline: Option<Instant>,
    /// Told the number of runs so far, about ten times a second.
    pub progress: &'a (dyn Fn(u64) + Sync),
}

impl Plan<'_> {
    /// The first `cases` cases, however long they take.
    pub fn new(jobs: usize, cases: u64) -> Self {
        Plan {
            jobs,
            shard: Shard::WHOLE,
            first: 0,
            end: cases,
            deadline: None,
            progress: &|_| {},
        }
    }
}

pub struct Hunted<T> {
    /// The inputs tried, up to the one that failed.
    pub runs: u64,
    /// The lowest failing case: its number, its input, and what the test made of it.
    pub found: Option<(u64, Candidate, T)>,
    /// Whether the inputs ran out.
    pub exhausted: bool,
}

/// Gives `test` the inputs of `offer` until it returns something. Once a case fails or has a
/// fault, higher ones are cancelled and lower ones finish, so the number of jobs changes nothing.
pub fn hunt<T: Send>(
    plan: Plan,
    offer: &(dyn Fn(u64, Cancel) -> Result<NextInput> + Sync),
    test: &(dyn Fn(&Candidate, Cancel) -> Result<Option<T>> + Sync),
) -> Result<Hunted<T>> {
    let hunt = Hunt {
        plan,
        next: AtomicU64::new((plan.first + plan.shard.count - plan.shard.index) / plan.shard.count),
        last: AtomicU64::new(u64::MAX),
        tally: Mutex::new(Tally {
            runs: 0,
            recent: Vec::new(),
            ending: None,
            reported: Instant::now(),
        }),
    };
    rayon::scope(|scope| (0..plan.jobs).for_each(|_| scope.spawn(|_| hunt.work(offer, test))));
    let mut tally = hunt.tally.lock();
    let last = hunt.last.load(Relaxed);
    let runs = tally.runs - tally.recent.iter().filter(|&&case| case > last).count() as u64;
    match tally.ending.take().transpose()? {
        Some(Some((candidate, failure))) => Ok(Hunted {
            runs: runs + 1,
            found: Some((last, candidate, failure)),
            exhausted: false,
        }),
        ending => Ok(Hunted {
            runs,
            found: None,
            exhausted: ending.is_some() && !interrupted(),
        }),
    }
}

/// How many passed cases are remembered, so as not to count those that overtook a failure.
const RECENT: usize = 1 << 20;

struct Hunt<'a, T> {
    plan: Plan<'a>,
    /// The next position within the shard.
    next: AtomicU64,
    /// The lowest case that has ended the hunt.
    last: AtomicU64,
    tally: Mutex<Tally<T>>,
}

struct Tally<T> {
    runs: u64,
    recent: Vec<u64>,
    /// What case `last` gave: an error, a failure, or no input.
    ending: Option<Result<Option<(Candidate, T)>>>,
    reported: Instant,
}

impl<T: Send> Hunt<'_, T> {
    fn work(
        &self,
        offer: &(dyn Fn(u64, Cancel) -> Result<NextInput> + Sync),
        test: &(dyn Fn(&Candidate, Cancel) -> Result<Option<T>> + Sync),
    ) {
        // The clock is read before a case is claimed, so that no case below a failure is left out.
        while self
            .plan
            .deadline
            .is_none_or(|deadline| Instant::now() < deadline)
        {
            let case = self.plan.shard.case(self.next.fetch_add(1, Relaxed));
            let is_moot = || case > self.last.load(Relaxed) || interrupted();
            if case >= self.plan.end || is_moot() {
                return;
            }
            let ending = match offer(case, &is_moot) {
                Ok(NextInput::Input(candidate)) => test(&candidate, &is_moot)
                    .transpose()
                    .map(|failure| Ok(Some((candidate, failure?)))),
                Ok(NextInput::Nothing) => continue,
                Ok(NextInput::End) => Some(Ok(None)),
                Err(error) => Some(Err(error)),
            };
            let mut tally = self.tally.lock();
            match ending {
                _ if is_moot() => return,
                None => self.count(&mut tally, case),
                Some(_) => {
                    self.last.store(case, Relaxed);
                    tally.ending = ending;
                }
            }
        }
    }

    fn count(&self, tally: &mut Tally<T>, case: u64) {
        if tally.recent.len() == RECENT {
            tally.recent.drain(..RECENT / 2);
        }
        tally.recent.push(case);
        tally.runs += 1;
        if tally.reported.elapsed() > Duration::from_millis(100) {
            tally.reported = Instant::now();
            (self.plan.progress)(tally.runs);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Every third case has no input, and those from 40 on fail.
    fn search(plan: Plan) -> (u64, Option<u64>) {
        let offer = |case: u64, _: Cancel| {
            Ok(if case.is_multiple_of(3) {
                NextInput::Nothing
            } else {
                NextInput::Input(Candidate::new(vec![0; case as usize], ""))
            })
        };
        let hunted = hunt(plan, &offer, &|candidate, _| {
            Ok((candidate.input.len() >= 40).then_some(()))
        })
        .unwrap();
        (hunted.runs, hunted.found.map(|(case, ..)| case))
    }

    #[test]
    fn the_lowest_failure_and_the_count_do_not_depend_on_the_jobs() {
        for jobs in [1, 2, 16] {
            assert_eq!(search(Plan::new(jobs, 1000)), (27, Some(40)));
            assert_eq!(search(Plan::new(jobs, 30)), (20, None));
        }
    }

    #[test]
    fn shards_split_the_cases_and_can_resume() {
        let of_shard = |index, first| {
            search(Plan {
                shard: Shard { index, count: 4 },
                first,
                ..Plan::new(2, 1000)
            })
            .1
        };
        assert_eq!(
            [1, 2, 3, 4].map(|index| of_shard(index, 0)),
            [40, 41, 46, 43].map(Some)
        );
        assert_eq!([1, 2].map(|index| of_shard(index, 41)), [44, 41].map(Some));
    }
}
