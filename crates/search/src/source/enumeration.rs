//! The source of inputs for `--exhaustive`: every input that the description of the input allows.
//! The enumeration only goes forward, but worker threads ask for inputs by number and out of order.
//! So an input that is passed on the way is kept until its worker asks for it.

use std::collections::HashMap;

use parking_lot::Mutex;

use super::{NextInput, Source, Turn};
use crate::{Candidate, Domain};
use judge_exec::error::{Error, Result};
use judge_judging::run::Shard;
use judge_spec::Step;

/// Inputs further than this behind the requested one are not kept, since no worker lags so far.
const MOST_JOBS: u64 = 4096;

/// Makes the source. Only the inputs that belong to `shard`, this machine's share, are kept.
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
        // A search that goes on after a failure asks again for cancelled inputs, so start afresh.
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
