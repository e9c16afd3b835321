//! Runs a few passing inputs again from a cold start, before a search is called a success.
//!
//! A warm run leaves out the program's start and end, where time may go and faults may lie.

use std::collections::BTreeMap;
use std::time::Duration;

use parking_lot::Mutex;

use super::candidate::MadeBy;
use super::examine::{Examiner, Failure};
use super::{Candidate, Wait};
use judge_exec::data::Data;
use judge_exec::error::Result;
use judge_exec::process::{NEVER, Start, interrupted};

/// Inputs of up to this many bytes are grouped by their answers, and longer ones by their length.
const TINY_BYTES: u64 = 64;
/// How many groups the answers of tiny inputs are hashed into.
const ANSWER_GROUPS: u64 = 3;
/// The longest input of a group is this many times as long as the shortest.
const LENGTH_RATIO: u64 = 32;

/// The slowest passing input of each group, and so the slowest of all among them.
#[derive(Default)]
pub struct Passes(Mutex<BTreeMap<Group, Pass>>);

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Group {
    Tiny { answer: u64 },
    Longer { length: u32 },
}

struct Pass {
    candidate: Candidate,
    answer: Option<Data>,
    cpu: Duration,
}

/// What the cold runs showed.
pub enum Recheck {
    Agrees,
    Fails(Box<Failure>),
    /// A warm answer was not the cold one, so the warm search has compared the wrong things.
    Disagrees,
}

impl Passes {
    pub fn note(&self, candidate: &Candidate, answer: Option<&Data>, cpu: Duration) {
        let length = candidate.input.len();
        let group = if length <= TINY_BYTES {
            let start = answer.and_then(|it| it.head(8).ok()).unwrap_or_default();
            let sum = start.into_iter().map(u64::from).sum::<u64>();
            Group::Tiny {
                answer: sum % ANSWER_GROUPS,
            }
        } else {
            Group::Longer {
                length: length.ilog(LENGTH_RATIO),
            }
        };
        let mut passes = self.0.lock();
        if passes.get(&group).is_none_or(|known| known.cpu < cpu) {
            let (candidate, answer) = (candidate.clone(), answer.cloned());
            passes.insert(
                group,
                Pass {
                    candidate,
                    answer,
                    cpu,
                },
            );
        }
    }

    /// Takes the passes so far, and tries them smallest first.
    pub fn recheck(&self, examiner: &Examiner) -> Result<Recheck> {
        let passes = std::mem::take(&mut *self.0.lock());
        for pass in passes.into_values().take_while(|_| !interrupted()) {
            match pass.recheck(&examiner.for_input(&pass.candidate))? {
                Recheck::Agrees => {}
                other => return Ok(other),
            }
        }
        Ok(Recheck::Agrees)
    }
}

impl Pass {
    fn recheck(&self, examiner: &Examiner) -> Result<Recheck> {
        let (domain, input) = (&examiner.domain, &self.candidate.input);
        // The search may have spared the validators.
        if !domain.passes_validators(input, NEVER)? {
            return Ok(Recheck::Agrees);
        }
        let trial = domain.trial(input, Start::Cold, NEVER);
        let is_stored = matches!(
            self.candidate.made_by,
            MadeBy::Suite {
                answer: Some(_),
                ..
            }
        );
        let answer = match &self.answer {
            Some(_) if !is_stored => examiner.oracle.confirmed_answer(trial, Wait::Long)?,
            known => known.clone(),
        };
        let run = examiner.observe(trial, answer)?;
        if let Some(seen) = examiner.failure(run.clone(), trial)? {
            let failure = examiner.confirm(self.candidate.clone(), &seen)?;
            return Ok(failure.map_or(Recheck::Agrees, |it| Recheck::Fails(it.into())));
        }
        let (Some(warm_answer), Some(_)) = (&self.answer, &run.answer) else {
            return Ok(Recheck::Agrees);
        };
        let warm_run = examiner.concluded(run.judged.attempt, trial, Some(warm_answer.clone()));
        Ok(match warm_run {
            Ok(run) if run.judged.ruling.accepts() => Recheck::Agrees,
            _ => Recheck::Disagrees,
        })
    }
}
