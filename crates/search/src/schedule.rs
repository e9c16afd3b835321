//! Chooses the *source* of each case of a search, so that all get their shares. A source is one way
//! to make inputs, such as small random draws or mutation, and each of its cases is a *turn*.
//!
//! A source is charged for each of its cases, and the charge is divided by its weight. The source
//! that has been charged least goes next.

use std::time::{Duration, Instant};

/// After this long, a timed search stops making sources wait for their [`Share::first_case`].
const LONGEST_OPENING: Duration = Duration::from_millis(1500);
/// The most that a source is charged for its first counted case, where a small draw costs 1. A
/// costly source thus comes more often at first, so that a short search meets it too.
const FIRST_CHARGE: f64 = 5.0;
/// How much that limit rises with each of its turns.
const CHARGE_GROWTH: f64 = 3.0;
/// A weight that fades is halved after this many turns.
const HALVING_TURNS: f64 = 60.0;
/// The part of its weight that a fading source always keeps.
const LEAST_FADED: f64 = 0.2;

/// How the cost of a case is measured.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pacing {
    /// By a fixed cost for each source. The search is then the same on any machine, with any
    /// number of jobs.
    Counted,
    /// By the clock, so that slow cases cannot crowd out quick ones.
    Timed,
}

/// A source's claim on a search.
#[derive(Clone, Copy)]
pub struct Share {
    /// Its share of the total cost, relative to the other sources.
    pub weight: f64,
    /// What one of its cases costs under [`Pacing::Counted`], where a small draw costs 1.
    pub cost: f64,
    /// It waits until the search has reached this case. The first source of a search never waits.
    pub first_case: u64,
    /// Whether its weight falls with its turns, because it runs out of new kinds of input.
    pub fades: bool,
    /// Whether it is owed the turns that it missed while waiting, and takes them first.
    pub catches_up: bool,
}

impl Share {
    pub const fn new(weight: f64, cost: f64, first_case: u64) -> Self {
        Share {
            weight,
            cost,
            first_case,
            fades: false,
            catches_up: false,
        }
    }

    pub const fn fading(mut self) -> Self {
        self.fades = true;
        self
    }

    pub const fn catching_up(mut self) -> Self {
        self.catches_up = true;
        self
    }

    fn weight_at(self, turn: u64) -> f64 {
        let left = HALVING_TURNS / (HALVING_TURNS + turn as f64);
        let kept = if self.fades { left } else { 1.0 };
        self.weight * kept.max(LEAST_FADED)
    }
}

/// What each source has been charged. A source is known by its index in `shares`.
pub struct Schedule {
    pacing: Pacing,
    shares: Vec<Share>,
    charged: Vec<f64>,
    started: Instant,
    /// Whether [`LONGEST_OPENING`] has passed, so that no source waits any more.
    is_overdue: bool,
    /// The source, the weight and the start of each timed case that is under way.
    running: Vec<(usize, f64, Instant)>,
}

impl Schedule {
    pub fn new(pacing: Pacing, shares: Vec<Share>) -> Self {
        Schedule {
            pacing,
            charged: vec![0.0; shares.len()],
            shares,
            started: Instant::now(),
            is_overdue: false,
            running: Vec::new(),
        }
    }

    /// The source that is furthest behind its share.
    pub fn next(&mut self, case: u64) -> usize {
        let was_overdue = self.is_overdue;
        self.is_overdue = self.pacing == Pacing::Timed && self.started.elapsed() > LONGEST_OPENING;
        let mut best = 0;
        let mut least = self.charged_so_far(0);
        for (source, share) in self.shares.iter().enumerate().skip(1) {
            let is_early = case < share.first_case;
            // A source that waits is kept level with the first one, or it would take over once it
            // starts. That is done once more when the opening becomes overdue, since the slow case
            // that made it so has only now been charged.
            if is_early && !was_overdue && !share.catches_up {
                self.charged[source] = self.charged[0];
            }
            if (!is_early || self.is_overdue) && self.charged_so_far(source) < least {
                best = source;
                least = self.charged_so_far(source);
            }
        }
        best
    }

    /// A source's charge, including its running cases, so that a slow one cannot take every worker.
    fn charged_so_far(&self, source: usize) -> f64 {
        let running = self.running.iter().filter(|case| case.0 == source);
        let charges = running.map(|(_, weight, start)| start.elapsed().as_secs_f64() / weight);
        self.charged[source] + charges.sum::<f64>()
    }

    /// Charges a counted case, once, when it is first claimed.
    pub fn count(&mut self, source: usize, turn: u64) {
        if self.pacing == Pacing::Counted {
            let share = self.shares[source];
            let most = FIRST_CHARGE + CHARGE_GROWTH * turn as f64;
            self.charged[source] += (share.cost / share.weight_at(turn)).min(most);
        }
    }

    /// Charges a timed case from `now` until it [finishes](Self::finish).
    pub fn start(&mut self, source: usize, turn: u64, now: Instant) {
        if self.pacing == Pacing::Timed {
            let weight = self.shares[source].weight_at(turn);
            self.running.push((source, weight, now));
        }
    }

    pub fn finish(&mut self, source: usize, start: Instant) {
        let is_it = |case: &(usize, f64, Instant)| case.0 == source && case.2 == start;
        if let Some(at) = self.running.iter().position(is_it) {
            let (_, weight, _) = self.running.swap_remove(at);
            self.charged[source] += start.elapsed().as_secs_f64() / weight;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn after_a_slow_opening_the_source_that_catches_up_goes_first() {
        let waiting = Share::new(1.0, 1.0, 256);
        let shares = vec![Share::new(1.0, 1.0, 0), waiting, waiting.catching_up()];
        let mut schedule = Schedule::new(Pacing::Timed, shares);
        schedule.started -= 2 * LONGEST_OPENING;
        schedule.charged[0] = 3.0;
        let order = [1, 2, 3, 4, 5].map(|case| {
            let source = schedule.next(case);
            schedule.charged[source] += 1.0;
            source
        });
        assert_eq!(order, [2, 2, 2, 0, 1]);
    }

    #[test]
    fn a_counted_source_gets_cases_by_its_weight_over_its_cost() {
        let shares = vec![Share::new(1.0, 1.0, 0), Share::new(2.0, 8.0, 100)];
        let mut schedule = Schedule::new(Pacing::Counted, shares);
        let mut turns = [0, 0];
        for case in 0..600 {
            let source = schedule.next(case);
            schedule.count(source, turns[source]);
            turns[source] += 1;
        }
        assert_eq!(turns, [500, 100]);
    }
}
