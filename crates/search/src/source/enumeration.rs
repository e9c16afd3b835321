//! Every input that a description allows, numbered for workers that ask out of order.

use std::collections::HashMap;

use parking_lot::Mutex;

use super::{NextInput, Source, Turn};
use crate::{Candidate, Domain};
use judge_exec::error::{Error, Result};
use judge_judging::run::Shard;
use judge_spec::Step;

/// No worker lags behind another by more cases than this.
const MOST_JOBS: u64 = 4096;

/// The source of `--exhaustive`.
pub fn enumeration<'a>(domain: &'a Domain, shard: Shard) -> Result<Source<'a>> {
    let description = domain.description.ok_or_else(|| {
        Error::new("--exhaustive needs a description of the input").help("name one with --spec")
    })?;
    // The enumeration, the number of its next input, and the inputs that no worker has fetched yet.
    let start = || (description.spec.enumerate(), 0, HashMap::new());
    let state = Mutex::new(start());
    Ok(Source::new("Enumeration", move |turn| {
        let Turn {
            number: case,
            cancel,
            ..
        } = turn;
        let mut state = state.lock();
        let (_, next, waiting) = &*state;
        // A search that goes on after a find asks again for the cases that were cancelled.
        if case < *next && !waiting.contains_key(&case) {
            *state = start();
        }
        let (enumeration, next, waiting) = &mut *state;
        while *next <= case {
            match enumeration.step().map_err(|it| description.error(it))? {
                Step::Finished => return Ok(NextInput::End),
                Step::Nothing if cancel() => return Ok(NextInput::Nothing),
                Step::Nothing => {}
                Step::Input(bytes) => {
                    if shard.holds(*next) && (case - *next) / shard.count < MOST_JOBS {
                        waiting.insert(*next, bytes);
                    }
                    *next += 1;
                }
            }
        }
        let candidate =
            Candidate::new(waiting.remove(&case).unwrap_or_default(), "the description");
        drop(state);
        Ok(domain.admit(candidate, cancel)?.into())
    }))
}
