//! Audits the time limit: finds the range of limits that accepted submissions meet, and that those
//! declared too slow exceed, both by a margin.

use std::time::Duration;

use super::context::{AuditContext, Solution};
use super::{Finding, FindingKind, ProblemAudit, TimedRun, Timing};
use judge_exec::error::Result;
use judge_exec::store::{Log, Section};
use judge_exec::verdict::{Verdict, VerdictSet};
use judge_judging::run::{CaseResult, milliseconds, show_ms};
use judge_judging::suite::ReadyCase;
use judge_judging::trial::retime;

/// ICPC's package format asks for a limit of at least this many times the slowest accepted run.
const ACCEPTED_MARGIN: f64 = 2.0;
/// It also asks that a too-slow submission take at least this many times the limit.
const TOO_SLOW_MARGIN: f64 = 1.5;
/// How many of each submission's slowest cases are timed again.
const SLOWEST_CASES: usize = 2;
/// Limits are suggested in whole steps of the first of these that fits.
const STEPS_MS: [f64; 4] = [1000.0, 500.0, 100.0, 10.0];

pub fn audit(context: &AuditContext, audit: &mut ProblemAudit) -> Result<()> {
    let harness = &context.harness;
    let too_slow = Vec::from_iter(context.wrong.iter().filter(|it| is_too_slow(it)));
    context.stage("timing", context.accepted.len() + too_slow.len());
    let log = (harness.engine.store).log(Section::Results, harness.key().with("timings"));
    let by_time = |a: &TimedRun, b: &TimedRun| a.cpu_ms.total_cmp(&b.cpu_ms);
    let mut accepted = Vec::new();
    for solution in &context.accepted {
        accepted.extend(slowest_run(context, solution, &log)?);
    }
    let Some(slowest_accepted) = accepted.into_iter().max_by(by_time) else {
        return Ok(());
    };
    let limit_ms = milliseconds(harness.limits.time);
    let is_tight = limit_ms < slowest_accepted.cpu_ms * ACCEPTED_MARGIN;
    let mut slow = Vec::new();
    for solution in too_slow {
        // A run known to exceed the margin is timed again only if the limit has to rise.
        match stopped_run(context, solution) {
            Some(stopped) if !is_tight => slow.push(stopped),
            _ => slow.extend(slowest_run(context, solution, &log)?),
        }
    }
    let fastest_too_slow = slow.into_iter().min_by(by_time);
    let timing = Timing::between(slowest_accepted, fastest_too_slow, limit_ms);
    audit.findings.extend(timing.finding());
    audit.time = Some(timing);
    Ok(())
}

fn is_too_slow(solution: &Solution) -> bool {
    let timeout = VerdictSet::of(&[Verdict::Tle]);
    solution.submission.expectation.requires(timeout)
}

/// A run of `solution` that is already known to have exceeded the limit by `TOO_SLOW_MARGIN`.
fn stopped_run(context: &AuditContext, solution: &Solution) -> Option<TimedRun> {
    let harness = &context.harness;
    let allowed = milliseconds(harness.time_limit(&solution.runnable, harness.limits));
    let is_stopped =
        |run: &&CaseResult| run.verdict == Verdict::Tle && run.cpu_ms >= allowed * TOO_SLOW_MARGIN;
    Some(TimedRun {
        path: solution.name().to_owned(),
        case: solution.failures().find(is_stopped)?.name.clone(),
        cpu_ms: milliseconds(harness.limits.time) * TOO_SLOW_MARGIN,
        stopped: true,
    })
}

/// A solution's slowest run. Its slowest cases are timed again for this, one at a time.
fn slowest_run(context: &AuditContext, solution: &Solution, log: &Log) -> Result<Option<TimedRun>> {
    let mut runs = Vec::from_iter(solution.cases.iter().zip(&context.suite.cases));
    runs.sort_by(|a, b| b.0.cpu_ms.total_cmp(&a.0.cpu_ms));
    let mut slowest: Option<TimedRun> = None;
    for (_, case) in runs.into_iter().take(SLOWEST_CASES) {
        let key = solution.runnable.key.with(case.key);
        let time = context.cached(log, key, || least_time(context, solution, case))?;
        // A solution that sleeps or is blocked fails under any limit, so it gives no bound.
        let Some((cpu_ms, stopped)) = time else {
            slowest = None;
            break;
        };
        if slowest.as_ref().is_none_or(|it| it.cpu_ms < cpu_ms) {
            slowest = Some(TimedRun {
                path: solution.name().to_owned(),
                case: case.name.clone(),
                cpu_ms,
                stopped,
            });
        }
        if stopped {
            break;
        }
    }
    context.advance(1);
    Ok(slowest)
}

/// Times `solution` on `case`, under twice the limit. Returns the least CPU time in milliseconds,
/// divided by any time multiplier, and whether it was stopped. `None` if it sleeps or is blocked.
fn least_time(
    context: &AuditContext,
    solution: &Solution,
    case: &ReadyCase,
) -> Result<Option<(f64, bool)>> {
    let harness = &context.harness;
    let mut trial = harness.trial(&case.input, &case.options);
    trial.limits.time *= 2;
    let allowed = harness.time_limit(&solution.runnable, trial.limits);
    let unscaled =
        |time: Duration| milliseconds(time) * trial.limits.time.div_duration_f64(allowed);
    let run = retime(|| harness.judge(&solution.runnable, trial, &case.answer))?;
    let cpu = run.attempt.outcome.cpu;
    let stopped = run.was_stopped_for_time();
    let is_blocked = stopped && cpu < allowed;
    Ok((!is_blocked).then(|| (unscaled(cpu), stopped)))
}

impl Timing {
    fn between(accepted: TimedRun, too_slow: Option<TimedRun>, limit_ms: f64) -> Self {
        let from_ms = accepted.cpu_ms * ACCEPTED_MARGIN;
        let slow_ms = too_slow.as_ref().map(|it| it.cpu_ms);
        let to_ms = slow_ms.map(|ms| (ms / TOO_SLOW_MARGIN * 1e3).round() / 1e3);
        let fits = |limit: &f64| from_ms <= *limit && to_ms.is_none_or(|to| *limit <= to);
        let rounded = STEPS_MS.map(|step| (from_ms / step).ceil().max(1.0) * step);
        // Where no limit has both margins, the best one has the same ratio to either side.
        let balanced = slow_ms.map(|ms| (ms * accepted.cpu_ms).sqrt());
        let suggested = [limit_ms].into_iter().chain(rounded).find(fits);
        Self {
            limit_ms,
            from_ms,
            to_ms,
            suggested_ms: suggested.or(balanced).unwrap_or(from_ms),
            slowest_accepted: accepted,
            fastest_too_slow: too_slow,
        }
    }

    fn finding(&self) -> Option<Finding> {
        let (near, side) = match (&self.fastest_too_slow, self.to_ms) {
            _ if self.limit_ms < self.from_ms => (&self.slowest_accepted, "tight"),
            (Some(too_slow), Some(to)) if self.limit_ms > to => (too_slow, "loose"),
            _ => return None,
        };
        let [limit, time, suggested] = [self.limit_ms, near.cpu_ms, self.suggested_ms].map(show_ms);
        let message = format!(
            "the limit of {limit} is {side}: {} takes {time} on case {}; try {suggested}",
            near.path, near.case
        );
        Some(Finding::new(FindingKind::TimeLimit, side, message))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn advice(accepted: f64, too_slow: Option<f64>, limit: f64) -> (f64, Option<String>) {
        let measured = |cpu_ms| TimedRun {
            path: "a.c".into(),
            case: "1".into(),
            cpu_ms,
            stopped: false,
        };
        let timing = Timing::between(measured(accepted), too_slow.map(measured), limit);
        (timing.suggested_ms, timing.finding().map(|it| it.id))
    }

    #[test]
    fn a_limit_with_both_margins_is_kept_and_any_other_is_moved() {
        let [tight, loose] = ["tight", "loose"].map(|side| Some(format!("time-limit:{side}")));
        assert_eq!(advice(100.0, Some(3000.0), 1500.0), (1500.0, None));
        assert_eq!(advice(700.0, None, 1000.0), (2000.0, tight.clone()));
        assert_eq!(advice(60.0, Some(600.0), 1000.0), (200.0, loose));
        assert_eq!(advice(800.0, Some(1800.0), 1000.0), (1200.0, tight));
    }
}
