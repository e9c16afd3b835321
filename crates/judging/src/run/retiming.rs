//! Times again the cases that look slower than in a *baseline*, the report of an earlier run.
//!
//! One reading taken beside other work can be twice the true time, and that must not fail a CI job.

use std::collections::HashMap;

use super::baseline::{BaselineIndex, is_clearly_slower};
use super::{CaseResult, ProblemResult, RunResult, milliseconds};
use crate::suite::Suite;
use crate::trial::{self, Harness};
use judge_exec::error::Result;
use judge_exec::program::Built;

/// Corrects the times in `result`, one case at a time. `builds` has an entry for each submission.
pub fn retime(
    harness: &Harness,
    suite: &Suite,
    builds: &[Built],
    baseline: &RunResult,
    result: &mut ProblemResult,
) -> Result<()> {
    // A baseline with a single problem is used whatever that problem is called.
    let name = (baseline.problems.len() != 1).then_some(&*result.name);
    let earlier = BaselineIndex::new(baseline, name);
    let ready: HashMap<_, _> = suite.cases.iter().map(|it| (&it.name, it)).collect();
    for (submission, built) in result.submissions.iter_mut().zip(builds) {
        let (Some(before), Ok(solution)) = (earlier.find(submission), built) else {
            continue;
        };
        let before: HashMap<_, _> = before.cases.iter().map(|it| (&it.name, it)).collect();
        let mut pairs: Vec<_> = (submission.cases.iter_mut())
            .filter_map(|now| Some((*before.get(&now.name)?, now)))
            .collect();
        let loss = |(then, now): &(&CaseResult, &mut CaseResult)| now.cpu_ms - then.cpu_ms;
        pairs.sort_by(|a, b| loss(b).total_cmp(&loss(a)));
        for (then, now) in pairs {
            if !is_clearly_slower(then, now) {
                continue;
            }
            tracing::info!("{}: timing case {} again, alone", solution.name, now.name);
            let case = ready[&now.name];
            let trial = harness.trial(&case.input, &case.options);
            let judged = trial::retime(|| harness.judge(solution, trial, &case.answer))?;
            let outcome = judged.attempt.outcome;
            if judged.ruling.accepts() && milliseconds(outcome.cpu) < now.cpu_ms {
                now.cpu_ms = milliseconds(outcome.cpu);
                now.wall_ms = milliseconds(outcome.wall);
                now.stored = false;
            }
            // One confirmed case is enough to report the submission as slower.
            if is_clearly_slower(then, now) {
                break;
            }
        }
    }
    Ok(())
}
