//! Climbs towards the input that takes longest: draws at full size, and mutates the slowest.

use std::time::Duration;

use parking_lot::Mutex;

use super::{Candidate, NextInput, Sources};
use crate::error::{Context, Result};
use crate::exec::Cancel;
use crate::input::{Draw, Size};

/// How many inputs are kept to mutate. Several, since one may owe its place to noise.
const KEPT: usize = 4;
/// The cases that try every strategy before the climb begins.
const SURVEY: u64 = 28;

pub struct Climb<'a> {
    sources: &'a Sources<'a>,
    seed: u64,
    /// Slowest first.
    leaders: Mutex<Vec<(Duration, Candidate)>>,
}

impl<'a> Climb<'a> {
    pub fn new(sources: &'a Sources<'a>, seed: u64) -> Self {
        Climb {
            sources,
            seed,
            leaders: Mutex::default(),
        }
    }

    pub fn offer(&self, case: u64, cancel: Cancel) -> Result<NextInput> {
        let Some(spec) = self.sources.spec() else {
            return self.sources.offer(self.seed, case, cancel);
        };
        let (round, turn) = (case / 4, case % 4);
        let bytes = match turn {
            3 if case >= SURVEY => None,
            1 | 2 if case >= SURVEY => {
                let leaders = self.leaders();
                let leader = leaders.get(if turn == 1 { 0 } else { round as usize % KEPT });
                let bytes = leader
                    .map(|leader| leader.input.to_vec())
                    .transpose()
                    .context("cannot read an input")?;
                bytes.and_then(|bytes| spec.mutate(&bytes, self.seed ^ case.rotate_left(32)))
            }
            _ => {
                let index = if case < SURVEY { case } else { SURVEY + round };
                spec.draw(&Draw {
                    seed: self.seed,
                    index,
                    size: Some(Size::Max),
                    ..Draw::default()
                })
                .ok()
            }
        };
        match bytes {
            Some(bytes) => self
                .sources
                .vetted(Candidate::new(bytes, "the description"), cancel),
            None => self
                .sources
                .offer(self.seed, if turn == 3 { round } else { case }, cancel),
        }
    }

    /// Whether an input that took `time` would be among the leaders.
    pub fn is_promising(&self, time: Duration) -> bool {
        self.leaders
            .lock()
            .get(KEPT - 1)
            .is_none_or(|(slowest, _)| time > *slowest)
    }

    pub fn record(&self, time: Duration, candidate: &Candidate) {
        let digest = candidate.input.digest().ok();
        let mut leaders = self.leaders.lock();
        let is_twin = |other: &Candidate| {
            other.input.len() == candidate.input.len() && other.input.digest().ok() == digest
        };
        if !leaders.iter().any(|(_, other)| is_twin(other)) {
            let place = leaders.partition_point(|(other, _)| *other >= time);
            leaders.insert(place, (time, candidate.clone()));
            leaders.truncate(KEPT);
        }
    }

    pub fn leaders(&self) -> Vec<Candidate> {
        self.leaders
            .lock()
            .iter()
            .map(|(_, candidate)| candidate.clone())
            .collect()
    }
}
