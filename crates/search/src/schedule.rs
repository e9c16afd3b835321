//! Chooses the source of each next case, so that all get their shares.

use std::time::{Duration, Instant};

/// A timed search lets every source in after this long, however few cases it has tried.
const LONGEST_OPENING: Duration = Duration::from_millis(1500);
/// A rare source comes more often at first, so that a short search meets it too. Its first gap is
/// this many cases of a source of weight 1, and each gap is longer than the last by the next figure.
const FIRST_GAP: f64 = 5.0;
const GAP_GROWTH: f64 = 3.0;
/// A share that fades is halved after this many turns, and falls no lower than the last figure.
const HALVING_TURNS: f64 = 60.0;
const LEAST_SHARE: f64 = 0.2;

/// What the shares of the sources are shares of.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pacing {
    /// Of the cases. The search is then the same on any machine and with any number of jobs.
    Counted,
    /// Of the time, so that slow cases cannot crowd out quick ones.
    Timed,
}

/// A source's weight under each pacing.
#[derive(Clone, Copy)]
pub struct Share {
    pub cases: f64,
    pub time: f64,
    /// The first case that it may have. The first source of a search needs none.
    pub from: u64,
    /// Whether its share of the time falls as it has more turns, and so runs out of new kinds of input.
    pub fades: bool,
    /// Whether it makes up for the time before its first case, ahead of the other sources.
    pub catches_up: bool,
}

/// What each source has used, by its place in the search.
pub struct Schedule {
    pacing: Pacing,
    shares: Vec<Share>,
    used: Vec<f64>,
    /// Each source's present share of the time.
    time_shares: Vec<f64>,
    started: Instant,
    /// Whether the opening has taken too long.
    is_late: bool,
    /// The source and the start of each case that is under way.
    running: Vec<(usize, Instant)>,
}

impl Schedule {
    pub fn new(pacing: Pacing, shares: Vec<Share>) -> Self {
        Schedule {
            pacing,
            used: vec![0.0; shares.len()],
            time_shares: shares.iter().map(|it| it.time).collect(),
            shares,
            started: Instant::now(),
            is_late: false,
            running: Vec::new(),
        }
    }

    /// The source that is furthest behind its share.
    pub fn next(&mut self, case: u64) -> usize {
        let was_late = self.is_late;
        self.is_late = self.pacing == Pacing::Timed && self.started.elapsed() > LONGEST_OPENING;
        let mut least = (0, self.used_so_far(0));
        for source in 1..self.shares.len() {
            let is_early = case < self.shares[source].from;
            // A waiting source is owed nothing. The first late call counts too, since the slow
            // case that ended the opening was still running at the call before.
            if is_early && !was_late && !self.shares[source].catches_up {
                self.used[source] = self.used[0];
            }
            if (!is_early || self.is_late) && self.used_so_far(source) < least.1 {
                least = (source, self.used_so_far(source));
            }
        }
        least.0
    }

    fn used_so_far(&self, source: usize) -> f64 {
        let running = self.running.iter().filter(|it| it.0 == source);
        let seconds: f64 = running
            .map(|(_, start)| start.elapsed().as_secs_f64())
            .sum();
        self.used[source] + seconds / self.time_shares[source]
    }

    pub fn claim(&mut self, source: usize, turn: u64) {
        if self.pacing == Pacing::Counted {
            let gap = 1.0 / self.shares[source].cases;
            self.used[source] += gap.min(FIRST_GAP + GAP_GROWTH * turn as f64);
        } else if self.shares[source].fades {
            let left = HALVING_TURNS / (HALVING_TURNS + turn as f64);
            self.time_shares[source] = self.shares[source].time * left.max(LEAST_SHARE);
        }
    }

    pub fn start(&mut self, source: usize) -> Instant {
        let now = Instant::now();
        self.running
            .extend((self.pacing == Pacing::Timed).then_some((source, now)));
        now
    }

    pub fn finish(&mut self, source: usize, start: Instant) {
        if let Some(at) = self.running.iter().position(|it| *it == (source, start)) {
            self.running.swap_remove(at);
            self.used[source] += start.elapsed().as_secs_f64() / self.time_shares[source];
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn after_a_slow_opening_the_source_that_catches_up_goes_first() {
        let share = |from, catches_up| Share {
            cases: 1.0,
            time: 1.0,
            from,
            fades: false,
            catches_up,
        };
        let shares = vec![share(0, false), share(256, false), share(256, true)];
        let mut schedule = Schedule::new(Pacing::Timed, shares);
        schedule.started -= 2 * LONGEST_OPENING;
        schedule.used[0] = 3.0;
        let order = [1, 2, 3, 4, 5].map(|case| {
            let source = schedule.next(case);
            schedule.used[source] += 1.0;
            source
        });
        assert_eq!(order, [2, 2, 2, 0, 1]);
    }
}
