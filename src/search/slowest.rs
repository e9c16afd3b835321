//! Climbs towards the input that takes longest: draws at full size, and mutates the slowest.

use std::time::Duration;

use parking_lot::Mutex;

use super::{Offer, Specimen, Supply};
use crate::exec::Cancel;
use crate::fault::{Context, Result};
use crate::input::{Draw, Size};

/// How many inputs are kept to mutate. Several, since one may owe its place to noise.
const KEPT: usize = 4;
/// The cases that try every strategy before the climb begins.
const SURVEY: u64 = 28;

pub struct Climb<'a> {
    supply: &'a Supply<'a>,
    seed: u64,
    /// Slowest first.
    leaders: Mutex<Vec<(Duration, Specimen)>>,
}

impl<'a> Climb<'a> {
    pub fn new(supply: &'a Supply<'a>, seed: u64) -> Self {
        Climb {
            supply,
            seed,
            leaders: Mutex::default(),
        }
    }

    pub fn offer(&self, case: u64, cancel: Cancel) -> Result<Offer> {
        let Some(spec) = self.supply.spec() else {
            return self.supply.offer(self.seed, case, cancel);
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
                    strategy: None,
                    size: Some(Size::Max),
                })
                .ok()
            }
        };
        match bytes {
            Some(bytes) => self
                .supply
                .vetted(Specimen::new(bytes, "the description"), cancel),
            None => self
                .supply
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

    pub fn record(&self, time: Duration, specimen: &Specimen) {
        let digest = specimen.input.digest().ok();
        let mut leaders = self.leaders.lock();
        let is_twin = |other: &Specimen| {
            other.input.len() == specimen.input.len() && other.input.digest().ok() == digest
        };
        if !leaders.iter().any(|(_, other)| is_twin(other)) {
            let place = leaders.partition_point(|(other, _)| *other >= time);
            leaders.insert(place, (time, specimen.clone()));
            leaders.truncate(KEPT);
        }
    }

    pub fn leaders(&self) -> Vec<Specimen> {
        self.leaders
            .lock()
            .iter()
            .map(|(_, specimen)| specimen.clone())
            .collect()
    }
}
