//! Runs a program again: to confirm a failure, or to get a truer time. A *warm* run is forked from
//! an already loaded copy of the program, and a *cold* one starts afresh. Warm runs are faster, but
//! only a cold failure is trusted.

use std::time::{Duration, Instant};

use super::{Harness, Judged, Trial};
use judge_exec::data::Data;
use judge_exec::error::Result;
use judge_exec::process::{Start, interrupted};
use judge_exec::program::Runnable;
use judge_exec::verdict::Verdict;

/// A failure is rerun to see whether it is flaky. A slow program gets up to this many reruns, for
/// as long as they fit in `SLOW_RERUNS_TIME`.
const SLOW_RERUNS: usize = 5;
const SLOW_RERUNS_TIME: Duration = Duration::from_secs(3);
/// A quick program gets up to this many, for as long as they fit in `QUICK_RERUNS_TIME`.
const QUICK_RERUNS: usize = 12;
const QUICK_RERUNS_TIME: Duration = Duration::from_millis(150);
/// Enough readings that one of them is likely to be undisturbed.
const TIMINGS: usize = 3;

/// A failure that a cold run reproduced.
pub struct Confirmation {
    pub judged: Judged,
    /// Whether other cold runs got another verdict.
    pub flaky: bool,
}

impl Harness<'_> {
    /// As [`Self::judge`], but a warm run that fails is replaced by a cold one.
    pub fn judge_confirmed(
        &self,
        solution: &Runnable,
        trial: Trial,
        answer: &Data,
    ) -> Result<Judged> {
        let judged = self.judge(solution, trial, answer)?;
        // A warm checker may be what failed the run, even if the solution started cold.
        let has_warm_checker = trial.start == Start::Warm && judged.attempt.failure.is_none();
        let was_warm = judged.attempt.outcome.start == Start::Warm
            || has_warm_checker && !self.checker.is_builtin();
        if judged.ruling.accepts() || !was_warm || (trial.cancel)() {
            return Ok(judged);
        }
        let start = Start::Cold;
        self.judge(solution, Trial { start, ..trial }, answer)
    }
}

/// Confirms the failure `seen` by calling `rerun`, which must run cold while nothing else runs.
/// `None` if no cold run fails.
pub fn confirm_failure(
    seen: &Judged,
    mut rerun: impl FnMut() -> Result<Judged>,
) -> Result<Option<Confirmation>> {
    // `doubtful` means that a busy machine may have caused the failure.
    let is_trusted = seen.attempt.outcome.start == Start::Cold && !seen.attempt.doubtful;
    let mut runs = Vec::new();
    if seen.ruling.verdict == Verdict::Tle {
        // Times always vary, so one run decides.
        runs.push(if is_trusted { seen.clone() } else { rerun()? });
    } else {
        let started = Instant::now();
        loop {
            runs.push(rerun()?);
            let has_failed = is_trusted || runs.iter().any(|run| !run.ruling.accepts());
            let time = started.elapsed();
            let is_cheap =
                time < QUICK_RERUNS_TIME || runs.len() < SLOW_RERUNS && time < SLOW_RERUNS_TIME;
            if runs.len() == QUICK_RERUNS || has_failed && (!is_cheap || interrupted()) {
                break;
            }
        }
        runs.extend(is_trusted.then(|| seen.clone()));
    }
    // A failure with the verdict that was first seen is preferred.
    let failures = runs.iter().filter(|run| !run.ruling.accepts());
    let failure = failures.min_by_key(|run| run.ruling.verdict != seen.ruling.verdict);
    Ok(failure.map(|failure| Confirmation {
        flaky: runs
            .iter()
            .any(|run| run.ruling.verdict != failure.ruling.verdict),
        judged: failure.clone(),
    }))
}

/// The fastest of a few runs, since noise only ever adds time. Call it while nothing else runs.
pub fn retime(mut run: impl FnMut() -> Result<Judged>) -> Result<Judged> {
    let mut fastest = run()?;
    for _ in 1..TIMINGS {
        if fastest.was_stopped_for_time() || interrupted() {
            break;
        }
        fastest = std::cmp::min_by_key(fastest, run()?, |it| it.attempt.outcome.cpu);
    }
    Ok(fastest)
}

impl Judged {
    /// Whether it was still running well past the time limit, so that its true time is unknown.
    pub fn was_stopped_for_time(&self) -> bool {
        self.ruling.verdict == Verdict::Tle && self.attempt.outcome.breach.is_some()
    }
}
