//! Shares out the judging of submissions on cases among rayon's threads.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::submission_run::SubmissionRun;
use judge_exec::error::Result;
use judge_exec::process::interrupted;

/// Judges each submission on the cases before index `end` that it still needs, or until Ctrl-C. A
/// result is *doubtful* if a busy machine may have caused it. So parallel passes alternate with
/// reruns of the doubtful cases, one at a time on an idle machine.
pub fn run(runs: &[SubmissionRun], end: usize) -> Result<()> {
    loop {
        parallel_pass(runs, end)?;
        let mut reran = false;
        for run in runs {
            while !interrupted() && run.rerun_if_doubtful()? {
                reran = true;
            }
        }
        if !reran {
            return Ok(());
        }
    }
}

/// Each thread takes a submission of its own while there are any, and then helps with the others.
/// That way few cases are run past a failure, and a thread keeps forking the same loaded program.
fn parallel_pass(runs: &[SubmissionRun], end: usize) -> Result<()> {
    let untouched = AtomicUsize::new(0);
    let error = OnceLock::new();
    let abandon = || error.get().is_some() || interrupted();
    rayon::broadcast(|_| {
        let own = std::iter::from_fn(|| runs.get(untouched.fetch_add(1, Ordering::Relaxed)));
        for run in own.chain(runs) {
            while !abandon()
                && let Some(case) = run.claim(end)
            {
                if let Err(cause) = run.judge(case, &abandon) {
                    error.get_or_init(|| cause);
                }
            }
        }
    });
    // An interrupt may end a program in a way that looks like an error.
    match error.into_inner() {
        Some(error) if !interrupted() => Err(error),
        _ => Ok(()),
    }
}
