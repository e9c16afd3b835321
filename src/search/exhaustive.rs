//! Numbers the inputs of an enumeration, for workers that ask for them out of order.

use std::collections::HashMap;

use parking_lot::Mutex;

use super::{Candidate, NextInput, Shard, Sources};
use crate::error::{Error, Result};
use crate::exec::Cancel;
use crate::input::{Enumeration, Step};
use crate::problem::Description;

/// No worker lags behind another by more cases than this.
const MOST_JOBS: u64 = 4096;

pub struct Exhaustive<'a> {
    sources: &'a Sources<'a>,
    description: &'a Description,
    shard: Shard,
    state: Mutex<State>,
}

struct State {
    enumeration: Enumeration,
    next: u64,
    /// Inputs of this shard that no worker has fetched yet.
    waiting: HashMap<u64, Vec<u8>>,
}

impl<'a> Exhaustive<'a> {
    pub fn new(sources: &'a Sources<'a>, shard: Shard) -> Result<Self> {
        let description = sources.harness.problem.description.as_ref();
        let description = description.ok_or_else(|| {
            Error::new("--exhaustive needs a description of the input").help("name one with --spec")
        })?;
        let state = Mutex::new(State {
            enumeration: description.spec.enumerate(),
            next: 0,
            waiting: HashMap::new(),
        });
        Ok(Exhaustive {
            sources,
            description,
            shard,
            state,
        })
    }

    pub fn offer(&self, case: u64, cancel: Cancel) -> Result<NextInput> {
        let mut state = self.state.lock();
        // A hunt that resumes asks again for the cases that were under way when it stopped.
        if case < state.next && !state.waiting.contains_key(&case) {
            *state = State {
                enumeration: self.description.spec.enumerate(),
                next: 0,
                waiting: HashMap::new(),
            };
        }
        while state.next <= case {
            match state
                .enumeration
                .step()
                .map_err(|error| self.description.error(error))?
            {
                Step::Finished => return Ok(NextInput::End),
                Step::Nothing if cancel() => return Ok(NextInput::Nothing),
                Step::Nothing => {}
                Step::Input(bytes) => {
                    let number = state.next;
                    state.next += 1;
                    if self.shard.holds(number) && (case - number) / self.shard.count < MOST_JOBS {
                        state.waiting.insert(number, bytes);
                    }
                }
            }
        }
        let bytes = state.waiting.remove(&case).unwrap_or_default();
        drop(state);
        self.sources
            .vetted(Candidate::new(bytes, "the description"), cancel)
    }
}
