//! Sets the time limit of a problem that states none, by timing the submissions that must fit it.

use std::time::Duration;

use super::{Options, SubmissionResult, judge};
use crate::problem::{Problem, Submission, TimeRule};
use crate::suite::{Preparation, Suite};
use crate::trial::{Engine, Harness, Needs};
use judge_exec::error::{Error, Result};
use judge_exec::verdict::{Requirement, Verdict, VerdictSet, show_duration};

/// The time limit under which those submissions run while the real one is unknown.
const PROVISIONAL: Duration = Duration::from_secs(20);

/// Sets the problem's time limit by its rule, if it has one. The runs are stored like any others,
/// so the limit stays the same from one command to the next.
pub fn infer_time_limit(engine: &Engine, problem: &mut Problem) -> Result<()> {
    let rule = match problem.time_rule.take() {
        Some(rule) if !problem.cases.is_empty() => rule,
        _ => return Ok(()),
    };
    tracing::info!("{}: measuring the time limit", problem.name);
    let fallback = std::mem::replace(&mut problem.limits.time, PROVISIONAL);
    // Scoring is turned off meanwhile, or a submission would go on after a timeout.
    let scoring = problem.scoring.take();
    let slowest = slowest_run(engine, problem, &rule)?;
    problem.scoring = scoring;
    problem.time_is_inferred = true;
    problem.limits.time = slowest.map_or(fallback, |slowest| rule.limit_for(slowest));
    let name = &problem.name;
    let limit = show_duration(problem.limits.time);
    tracing::info!("{name}: the time limit is {limit}");
    if slowest.is_none() {
        let message = format!("{name}: no submission gives a time limit, so it is {limit}");
        engine.warn(&Error::new(message).help("set one with --time-limit"));
    }
    Ok(())
}

/// The CPU time of the slowest case among the submissions that must fit the limit.
fn slowest_run(engine: &Engine, problem: &Problem, rule: &TimeRule) -> Result<Option<Duration>> {
    // A wrong answer still has a time, so only a timeout stops a submission.
    let permitted = Verdict::EARNED.into_iter().filter(|it| *it != Verdict::Tle);
    let in_time = Requirement {
        permitted: VerdictSet::from_iter(permitted),
        ..Requirement::default()
    };
    let programs = Vec::from_iter(rule.timed.iter().map(|(it, _)| &it.program));
    let (harness, builds) = Harness::new(engine, problem, Needs::ALL, &programs)?;
    let suite = Suite::prepare(&harness, Preparation::UNVALIDATED)?;
    let built = rule.timed.iter().zip(builds).filter(|it| it.1.is_ok());
    let (timed, builds): (Vec<_>, Vec<_>) = built.unzip();
    let submissions = Vec::from_iter(timed.iter().map(|(submission, _)| Submission {
        expectation: in_time.clone().into(),
        ..submission.clone()
    }));
    let is_timed = |submission: usize, case: usize| {
        let scope = timed[submission].1.as_ref();
        scope.is_none_or(|scope| scope.cases.contains(&*suite.cases[case].name))
    };
    let options = Options {
        share: Some(&is_timed),
        ..Options::default()
    };

    let results = judge(&harness, &suite, &submissions, &builds, options)?.result;
    let times = results.submissions.iter().filter_map(unscaled_slowest);
    Ok(times.max())
}

/// A submission's slowest time, divided by the multipliers of its language and of the machine.
/// `None` if it timed out, since its true time is then unknown.
fn unscaled_slowest(result: &SubmissionResult) -> Option<Duration> {
    if result.cases.iter().any(|case| case.verdict == Verdict::Tle) {
        return None;
    }
    Some(PROVISIONAL.mul_f64(result.slowest_ms()? / result.time_limit_ms))
}

impl TimeRule {
    /// `factor` times `slowest`, rounded up to a positive multiple of `step`.
    fn limit_for(&self, slowest: Duration) -> Duration {
        let least = slowest.mul_f64(self.factor);
        let steps = least.as_micros().div_ceil(self.step.as_micros());
        self.step * u32::try_from(steps.max(1)).unwrap_or(u32::MAX)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_limit_is_the_least_multiple_of_the_step_that_will_do() {
        for (slowest, factor, step, limit) in [
            (700, 2.0, 1000, 2000),
            (0, 5.0, 1000, 1000),
            (250, 2.0, 500, 500),
        ] {
            let (step, timed) = (Duration::from_millis(step), Vec::new());
            let rule = TimeRule {
                factor,
                step,
                timed,
            };
            assert_eq!(
                rule.limit_for(Duration::from_millis(slowest)).as_millis(),
                limit
            );
        }
    }
}
