//! Shares the cases out among rayon's threads.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::entrant::Entrant;
use crate::exec::interrupted;
use crate::fault::{Fault, Result};

/// Parallel passes, and between them reruns with the machine otherwise idle.
pub fn run(entrants: &[Entrant]) -> Result<()> {
    loop {
        parallel_pass(entrants)?;
        let mut reran = false;
        for entrant in entrants {
            while entrant.settle_doubt()? {
                reran = true;
            }
        }
        if !reran {
            return Ok(());
        }
    }
}

/// Each thread takes a submission of its own while there are any, and then helps with the others.
/// So little is run past a failure, and a thread's warm programs stay in use.
fn parallel_pass(entrants: &[Entrant]) -> Result<()> {
    let untouched = AtomicUsize::new(0);
    let fault = OnceLock::new();
    let abandon = || fault.get().is_some() || interrupted();
    rayon::broadcast(|_| {
        let own = std::iter::from_fn(|| entrants.get(untouched.fetch_add(1, Ordering::Relaxed)));
        for entrant in own.chain(entrants) {
            while let Some(case) = (!abandon()).then(|| entrant.claim()).flatten() {
                if let Err(cause) = entrant.judge(case, &abandon) {
                    fault.get_or_init(|| cause);
                }
            }
        }
    });
    let fault = fault
        .into_inner()
        .or_else(|| interrupted().then(|| Fault::new("interrupted")));
    fault.map_or(Ok(()), Err)
}
