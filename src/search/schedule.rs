//! Chooses the source of each next case, so that all get their shares.

use std::time::Instant;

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
}

/// What each source has used, by its place in the search.
pub struct Schedule {
    pacing: Pacing,
    shares: Vec<Share>,
    used: Vec<f64>,
    /// The source and the start of each case that is under way.
    running: Vec<(usize, Instant)>,
}

impl Schedule {
    pub fn new(pacing: Pacing, shares: Vec<Share>) -> Self {
        Schedule {
            pacing,
            used: vec![0.0; shares.len()],
            shares,
            running: Vec::new(),
        }
    }

    /// The source that is furthest behind its share.
    pub fn next(&self) -> usize {
        let mut used = self.used.clone();
        for (source, start) in &self.running {
            used[*source] += start.elapsed().as_secs_f64() / self.shares[*source].time;
        }
        let least = (0..used.len()).min_by(|&a, &b| used[a].total_cmp(&used[b]));
        least.unwrap_or_default()
    }

    pub fn claim(&mut self, source: usize) {
        if self.pacing == Pacing::Counted {
            self.used[source] += 1.0 / self.shares[source].cases;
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
            self.used[source] += start.elapsed().as_secs_f64() / self.shares[source].time;
        }
    }
}
