//! Finds what changed since an earlier run, the *baseline*: verdicts that flipped, and cases that
//! became slower. A submission *fails* here if it is a *surprise*: its result is not the expected
//! one. `then` is always the baseline's result, and `now` this run's.

use std::collections::HashMap;

pub use super::results::{Change, ChangeKind};
use super::{CaseResult, ProblemResult, RunResult, Status, SubmissionResult, show_ms};
use judge_exec::verdict::Verdict;

/// A case is clearly slower only if its CPU time has grown by this factor and also by `SLOWER_MS`,
/// since machines differ and short times are noisy.
const SLOWER_FACTOR: f64 = 2.0;
const SLOWER_MS: f64 = 100.0;

impl ChangeKind {
    pub fn is_regression(self) -> bool {
        self != Self::NewlyPassing
    }
}

/// The changes from `before` to `after`, regressions first.
pub fn changes(before: &RunResult, after: &RunResult) -> Vec<Change> {
    let mut changes = Vec::new();
    for problem in &after.problems {
        // A problem may be named after its folder, which can differ between two checkouts. So if
        // each run has only one problem, the two are matched whatever their names.
        let name_matters = before.problems.len() != 1 || after.problems.len() != 1;
        let earlier = BaselineIndex::new(before, name_matters.then_some(&problem.name));
        for now in problem.submissions.iter().filter(|it| is_judged(it)) {
            let then = earlier.find(now);
            let cases = then.iter().flat_map(|then| &then.cases);
            let cases: HashMap<_, _> = cases.map(|case| (&case.name, case)).collect();
            let cases = (now.cases.iter()).filter_map(|it| Some((*cases.get(&it.name)?, it)));
            let pair = ResultPair {
                problem: &problem.name,
                then,
                now,
                cases: cases.collect(),
            };
            changes.extend(pair.of_verdict().into_iter().chain(pair.of_time()));
        }
    }
    changes.sort_by_key(|change| change.kind as u8);
    changes
}

pub(super) fn is_clearly_slower(then: &CaseResult, now: &CaseResult) -> bool {
    [then.verdict, now.verdict] == [Verdict::Ac; 2]
        && now.cpu_ms >= (then.cpu_ms * SLOWER_FACTOR).max(then.cpu_ms + SLOWER_MS)
}

fn is_judged(submission: &SubmissionResult) -> bool {
    submission.status == Status::Judged
}

/// The submissions that a baseline judged for one problem, by their paths.
pub(super) struct BaselineIndex<'a>(HashMap<&'a str, &'a SubmissionResult>);

impl<'a> BaselineIndex<'a> {
    /// `problem` is `None` to take all of the baseline's problems.
    pub fn new(before: &'a RunResult, problem: Option<&str>) -> Self {
        let judged = (before.submissions())
            .filter(|(own, it)| problem.is_none_or(|name| own.name == name) && is_judged(it));
        Self(judged.map(|(_, it)| (plain_path(it), it)).collect())
    }

    pub fn find(&self, now: &SubmissionResult) -> Option<&'a SubmissionResult> {
        self.0.get(plain_path(now)).copied()
    }
}

fn plain_path(submission: &SubmissionResult) -> &str {
    submission.path.trim_start_matches("./")
}

/// One submission's results in the baseline and now.
struct ResultPair<'a> {
    problem: &'a str,
    then: Option<&'a SubmissionResult>,
    now: &'a SubmissionResult,
    /// The cases that both runs judged: then, and now.
    cases: Vec<(&'a CaseResult, &'a CaseResult)>,
}

impl ResultPair<'_> {
    /// The change in the submission's verdict, if there is one to report.
    fn of_verdict(&self) -> Option<Change> {
        let now = self.now;
        let overall = |kind, case| {
            let before = self.then.map(|then| then.outcome().to_owned());
            Some(self.change(kind, case, before, now.outcome().to_owned()))
        };
        // Only a submission that already failed in the baseline needs a closer look.
        let then = match self.then {
            Some(then) if !then.as_expected => then,
            _ if now.as_expected => return None,
            _ => return overall(ChangeKind::NewlyFailing, now.deciding_case()),
        };
        if now.as_expected {
            return overall(ChangeKind::NewlyPassing, None);
        }
        if now.verdict == Some(Verdict::Ce) && then.verdict != now.verdict {
            return overall(ChangeKind::NewlyFailing, None);
        }
        // A known failure must not hide a new one on a case that used to pass.
        let flipped = |kind, passed_then: bool| {
            let mut cases = self.cases.iter();
            let (then, now) = cases.find(|(then, now)| {
                [then.verdict, now.verdict].map(|v| v == Verdict::Ac) == [passed_then, !passed_then]
            })?;
            let (before, after) = (then.verdict.to_string(), now.verdict.to_string());
            Some(self.change(kind, Some(now), Some(before), after))
        };
        flipped(ChangeKind::NewlyFailing, true).or_else(|| flipped(ChangeKind::NewlyPassing, false))
    }

    /// The change for the case that lost most time, among those that are clearly slower.
    fn of_time(&self) -> Option<Change> {
        let loss = |(then, now): &&(&CaseResult, &CaseResult)| now.cpu_ms - then.cpu_ms;
        let (then, now) = (self.cases.iter())
            .filter(|(then, now)| is_clearly_slower(then, now))
            .max_by(|a, b| loss(a).total_cmp(&loss(b)))?;
        let before = Some(show_ms(then.cpu_ms));
        Some(self.change(ChangeKind::Slower, Some(now), before, show_ms(now.cpu_ms)))
    }

    fn change(
        &self,
        kind: ChangeKind,
        case: Option<&CaseResult>,
        before: Option<String>,
        after: String,
    ) -> Change {
        Change {
            kind,
            problem: self.problem.to_owned(),
            path: self.now.path.clone(),
            case: case.map(|case| case.name.to_string()),
            before,
            after,
        }
    }
}

impl RunResult {
    /// Whether the run succeeds: it has no regression, and no surprise that the baseline lacks.
    pub fn is_as_expected(&self) -> bool {
        let mut changes = self.baseline.iter().flatten();
        self.surprises().next().is_none() && !changes.any(|change| change.kind.is_regression())
    }

    /// The submissions that need attention.
    pub fn surprises(&self) -> impl Iterator<Item = &SubmissionResult> {
        let all = self.submissions();
        all.filter_map(|(problem, it)| self.needs_attention(problem, it).then_some(it))
    }

    /// Whether it is a surprise that the baseline, if there is one, does not already know of.
    pub fn needs_attention(&self, problem: &ProblemResult, submission: &SubmissionResult) -> bool {
        let is_known = self.baseline.as_ref().is_some_and(|changes| {
            let mut new = changes
                .iter()
                .filter(|c| c.kind == ChangeKind::NewlyFailing);
            submission.verdict.is_some()
                && !new.any(|c| c.problem == problem.name && c.path == submission.path)
        });
        submission.is_surprise() && !is_known
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::ChangeKind::*;
    use super::*;

    fn run(cases: &[(&str, f64)]) -> RunResult {
        let verdict = cases.iter().map(|case| case.0).find(|v| *v != "AC");
        let cases = cases.iter().enumerate().map(|(at, (verdict, ms))| {
            json!({
                "name": at.to_string(), "verdict": verdict,
                "cpu_ms": ms, "wall_ms": ms, "memory_kib": 1,
            })
        });
        let submission = json!({
            "path": "a.cpp", "status": "judged", "verdict": verdict.unwrap_or("AC"),
            "as_expected": verdict.is_none(), "cases": Vec::from_iter(cases),
        });
        let problem = json!({"name": "p", "suite": "", "submissions": [submission]});
        serde_json::from_value(json!({"problems": [problem]})).unwrap()
    }

    fn kinds(before: &[(&str, f64)], after: &[(&str, f64)]) -> Vec<ChangeKind> {
        let changes = changes(&run(before), &run(after));
        changes.iter().map(|change| change.kind).collect()
    }

    #[test]
    fn a_known_failure_is_no_change_but_a_new_one_is() {
        let (ac, wa) = (("AC", 1.0), ("WA", 1.0));
        assert_eq!(kinds(&[ac, wa], &[ac, wa]), []);
        assert_eq!(kinds(&[ac, ac], &[ac, wa]), [NewlyFailing]);
        assert_eq!(kinds(&[ac, wa], &[wa]), [NewlyFailing]);
        assert_eq!(kinds(&[wa], &[ac, wa]), [NewlyPassing]);
        assert_eq!(kinds(&[wa], &[ac, ac]), [NewlyPassing]);
    }

    #[test]
    fn a_failing_submission_that_the_baseline_lacks_is_newly_failing() {
        let found = changes(&RunResult::default(), &run(&[("WA", 1.0)]));
        assert_eq!((found[0].kind, &found[0].before), (NewlyFailing, &None));
    }

    #[test]
    fn noise_is_not_slower() {
        assert_eq!(kinds(&[("AC", 1.0)], &[("AC", 30.0)]), []);
        assert_eq!(kinds(&[("AC", 48.0)], &[("AC", 101.0)]), []);
        assert_eq!(kinds(&[("AC", 500.0)], &[("AC", 700.0)]), []);
        assert_eq!(kinds(&[("AC", 40.0)], &[("AC", 200.0)]), [Slower]);
    }
}
