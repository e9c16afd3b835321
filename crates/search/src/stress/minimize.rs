//! Shrinks a confirmed failure to a smaller one with the same verdict, which is confirmed too.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use super::confirm::{Failure, confirm};
use super::tester::{AnswerFrom, Outcome, Run, Tester};
use crate::shrink::shrink;
use crate::{Candidate, ShrinkLimits, Shrinking};
use judge_exec::data::Data;
use judge_exec::error::{Error, Result};
use judge_exec::process::{Breach, Cancel, NEVER, Start};
use judge_exec::verdict::Verdict;
use judge_judging::trial::Trial;

/// A TLE on an input of up to this many bytes is likely a hang, which a short limit shows too.
const HANG_BYTES: u64 = 8 << 10;
/// That short limit is the time limit divided by this, in a thorough and in a brisk shrinking.
const THOROUGH_DIVISOR: u32 = 10;
const BRISK_DIVISOR: u32 = 50;
/// `stress` shows a TLE within three time limits of finding it. It needs 1.7 of those to confirm a
/// shrunk hang, and has this many to shrink it.
const HANG_SHRINKING_LIMITS: f64 = 1.1;
/// A shrunk TLE must take 1.5 times the limit on any later run, so it is held to a little more.
const TLE_MARGIN: f64 = 1.7;
/// A run that did not end, and yet used less CPU time than the limit divided by this, was blocked.
const BLOCKED_DIVISOR: u32 = 8;
/// A smaller input is not waited for once it has taken this many times as long as the original,
/// plus the slack. It would fail in some other way.
const SLOWDOWN: u32 = 10;
const SLOWDOWN_SLACK: Duration = Duration::from_millis(200);
/// How many of the last steps of shrinking are kept, in case a cold run passes the very last.
const STEPS_KEPT: usize = 64;

/// Returns the smallest failure, how shrinking ended, and how many inputs it tried.
///
/// The first round uses warm runs, unless `start` is cold. If cold runs do not reproduce its result,
/// a cold round follows.
pub fn minimize(
    tester: &Tester,
    mut best: Failure,
    start: Start,
    limits: ShrinkLimits,
) -> Result<(Failure, Shrinking, u64)> {
    let started = Instant::now();
    let original = best.run.clone();
    let mut rounds = &[Start::Cold][..];
    if start == Start::Warm {
        if original.verdict() == Verdict::Tle
            && let Some(shrunk) = shrink_hang(tester, &best.candidate, limits)?
        {
            return Ok(shrunk);
        }
        rounds = &[Start::Warm, Start::Cold];
    }
    let mut runs = 0;
    for &round in rounds {
        let mut left = limits;
        left.runs = limits.runs.saturating_sub(runs);
        left.time = limits.time.saturating_sub(started.elapsed());
        // The smaller failures, the latest first.
        let mut steps = VecDeque::new();
        let mut fails = |input: &Data, cancel: Cancel| {
            let Some(run) = fails_like(tester, &original, round, input, cancel)? else {
                return Ok(false);
            };
            steps.push_front((input.clone(), run));
            steps.truncate(STEPS_KEPT);
            Ok(true)
        };
        let shrunk = shrink(&tester.domain, &best.candidate, left, &mut fails)?;
        runs += shrunk.runs;
        let is_final = confirm_a_late_step(tester, &steps, &mut best)?;
        if is_final || steps.is_empty() || round == Start::Cold {
            return Ok((best, shrunk.shrinking, runs));
        }
    }
    Ok((best, Shrinking::Stopped, runs))
}

/// Shrinks a small input on which a warm run has timed out, on the guess that the solution hangs.
/// It returns the result if a cold run times out on that too, which also confirms the failure.
pub fn shrink_hang(
    tester: &Tester,
    original: &Candidate,
    mut limits: ShrinkLimits,
) -> Result<Option<(Failure, Shrinking, u64)>> {
    if original.input.len() > HANG_BYTES {
        return Ok(None);
    }
    let harness = tester.domain.harness;
    let mut divisor = THOROUGH_DIVISOR;
    // The other half is for a slow solution that does not hang after all.
    limits.time /= 2;
    if limits.is_brisk() {
        let time_limit = harness.time_limit(tester.solution, harness.limits);
        limits.time = time_limit.mul_f64(HANG_SHRINKING_LIMITS);
        divisor = BRISK_DIVISOR;
    }
    let mut hangs = |input: &Data, cancel: Cancel| {
        let mut trial = tester.domain.trial(input, Start::Warm, cancel);
        trial.limits.time /= divisor;
        Ok(clear_timeout(tester, trial)?.is_some())
    };
    let shrunk = shrink(&tester.domain, original, limits, &mut hangs)?;
    let run = clear_timeout(
        tester,
        tester.domain.trial(&shrunk.input, Start::Cold, NEVER),
    )?;
    Ok(run.map(|run| {
        let failure = Failure {
            candidate: Candidate::new(shrunk.input, ""),
            run,
            flaky: false,
        };
        (failure, shrunk.shrinking, shrunk.runs)
    }))
}

/// The run on a smaller input, if it fails with the verdict of `original`.
fn fails_like(
    tester: &Tester,
    original: &Run,
    start: Start,
    input: &Data,
    cancel: Cancel,
) -> Result<Option<Run>> {
    let mut trial = tester.domain.trial(input, start, cancel);
    if original.verdict() == Verdict::Tle {
        return clear_timeout(tester, trial);
    }
    trial.limits.time = (original.cpu() * SLOWDOWN + SLOWDOWN_SLACK).min(trial.limits.time);
    let from = match original.answer {
        Some(_) => AnswerFrom::ParallelReference,
        None => AnswerFrom::Nowhere,
    };
    match tester.test(trial, from) {
        Ok(Outcome::Failed(run)) if run.verdict() == original.verdict() => return Ok(Some(*run)),
        Err(error) if !cancel() => {
            // Without its details, the warning is the same for every input, and is shown once.
            let warning = Error::new(&error.message).during("a smaller input is passed over");
            tester.domain.harness.engine.warn(&warning);
        }
        _ => {}
    }
    Ok(None)
}

/// The run, if it is a TLE by a wide margin.
fn clear_timeout(tester: &Tester, trial: Trial) -> Result<Option<Run>> {
    let harness = tester.domain.harness;
    let mut allowance = harness.allowance(tester.solution, trial, 0);
    allowance.budget.cpu = allowance.time.mul_f64(TLE_MARGIN);
    let attempt = harness.attempt_within(tester.solution, trial, allowance)?;
    let cpu = attempt.outcome.cpu;
    let is_slow = match attempt.outcome.breach {
        Some(Breach::Cpu) => true,
        // The wall clock alone may be a busy machine's doing, unless the solution hardly ran.
        Some(Breach::Wall) if cpu < allowance.time / BLOCKED_DIVISOR => true,
        _ => cpu >= allowance.budget.cpu,
    };
    let verdict = attempt.failure.as_ref().map(|failure| failure.verdict);
    if !is_slow || verdict != Some(Verdict::Tle) || (trial.cancel)() {
        return Ok(None);
    }
    match tester.blame(tester.check(attempt, trial, None)?, trial)? {
        Outcome::Failed(run) => Ok(Some(*run)),
        _ => Ok(None),
    }
}

/// Replaces `best` by a late step that cold runs confirm, if there is one. Returns whether a
/// further round is needless.
///
/// Shrinking ends on the edge of the fault, where a few stack frames or pages can tip the verdict.
/// So this goes back by 1, 2, 4, … steps, and prefers a failure that shows on every run.
fn confirm_a_late_step(
    tester: &Tester,
    steps: &VecDeque<(Data, Run)>,
    best: &mut Failure,
) -> Result<bool> {
    let verdict = best.run.verdict();
    let was_flaky = best.flaky;
    let distances = (0..).map(|power| 1 << power);
    for back in distances.take_while(|&back| back <= steps.len()) {
        let (input, seen) = &steps[back - 1];
        let failure = confirm(tester, Candidate::new(input.clone(), ""), seen)?;
        let Some(failure) = failure.filter(|it| it.run.verdict() == verdict) else {
            continue;
        };
        if was_flaky {
            *best = Failure {
                flaky: true,
                ..failure
            };
            return Ok(true);
        }
        if !failure.flaky {
            let is_final = back == 1 || best.flaky;
            *best = failure;
            return Ok(is_final);
        }
        // The smallest flaky failure stands, unless an earlier step fails every time.
        if !best.flaky {
            *best = failure;
        }
    }
    Ok(best.flaky && !was_flaky)
}
