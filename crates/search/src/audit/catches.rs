//! Audits which cases *catch* each submission that is declared wrong, that is, make it fail. It
//! reports those that at most one case catches, and those that keep points they should lose.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::context::{AuditContext, Solution};
use super::cover::smallest_cover;
use super::{Catches, Caught, Finding, FindingKind, ProblemAudit};
use judge_exec::error::Result;
use judge_exec::process::Start;
use judge_exec::verdict::Verdict;
use judge_judging::problem::Subtask;
use judge_judging::suite::Suite;

pub fn audit(context: &AuditContext, audit: &mut ProblemAudit) -> Result<()> {
    if context.wrong.is_empty() {
        return Ok(());
    }
    let cases = &context.suite.cases;
    let caught = |solution: &Solution| Caught {
        path: solution.name().to_owned(),
        cases: solution.failures().map(|case| case.name.clone()).collect(),
        complete: solution.cases.len() == cases.len(),
    };
    let mut submissions: Vec<Caught> = context.wrong.iter().map(caught).collect();

    // A submission whose failures are slow was stopped early, so it is not `complete`. Try it on
    // the cases that catch the others: if they catch it too, the smallest set need not grow.
    let mut complete = submissions.clone();
    complete.retain(|it| it.complete);
    let needed = smallest_set(&context.suite, &complete);
    let mut few = context.suite.clone();
    few.cases.retain(|case| needed.contains(&case.name));
    for (solution, caught) in context.wrong.iter().zip(&mut submissions) {
        if !caught.complete && !caught.cases.iter().any(|name| needed.contains(name)) {
            caught.cases.extend(failures_on(context, solution, &few)?);
        }
    }

    let findings = submissions.iter().filter_map(finding);
    audit.findings.extend(findings);
    for solution in &context.wrong {
        for group in groups_that_miss(context, solution)? {
            audit
                .findings
                .push(uncaught_in(solution.name(), &group.name));
        }
    }
    audit.catches = Some(Catches {
        smallest_set: smallest_set(&context.suite, &submissions),
        submissions,
    });
    Ok(())
}

/// The groups whose points a wrong solution keeps, though it should lose them. It should if it is
/// declared to fail there, or if it fails a case that meets the group's constraints. If it fails
/// some case and yet loses no points at all, it should lose those of the last group.
pub fn groups_that_miss<'a>(
    context: &AuditContext<'a>,
    solution: &Solution,
) -> Result<Vec<&'a Subtask>> {
    let problem = context.harness.problem;
    let mut failed = BTreeSet::from_iter(solution.failures().map(|it| it.name.clone()));
    let mut lost = BTreeSet::new();
    let mut kept = Vec::new();
    for group in &problem.subtasks {
        let members = problem.cases_of_group(&group.name)?;
        let fails = |failed: &BTreeSet<Arc<str>>| failed.iter().any(|it| members.contains(&**it));
        // If the solution was stopped early, run it on the group's remaining cases.
        if !fails(&failed) && solution.cases.len() < context.suite.cases.len() {
            let mut rest = context.suite.clone();
            rest.cases.drain(..solution.cases.len());
            rest.cases.retain(|case| members.contains(&*case.name));
            failed.extend(failures_on(context, solution, &rest)?);
        }
        if fails(&failed) || group.requires.iter().any(|it| lost.contains(it)) {
            lost.insert(&group.name);
        } else if group.points > 0.0 {
            kept.push(group);
        }
    }
    let declared = problem.groups_to_fail(&solution.submission);
    let mut missing = Vec::new();
    for &group in &kept {
        let mut should_lose = declared.iter().any(|it| it.name == group.name);
        for case in &context.suite.cases {
            if !should_lose && group.description.is_some() && failed.contains(&case.name) {
                should_lose = group.objection(&case.input)?.is_none();
            }
        }
        if should_lose {
            missing.push(group);
        }
    }
    let scored = problem.subtasks.iter().filter(|it| it.points > 0.0);
    if missing.is_empty() && !failed.is_empty() && kept.len() == scored.count() {
        // The last group is usually the one with no further constraints.
        missing.extend(kept.last());
    }
    Ok(missing)
}

fn failures_on(
    context: &AuditContext,
    solution: &Solution,
    suite: &Suite,
) -> Result<Vec<Arc<str>>> {
    let submission = std::slice::from_ref(&solution.submission);
    let builds = [Ok(solution.runnable.clone())];
    let results = context.judge(suite, submission, &builds, Start::Cold)?;
    let runs = results.into_iter().flat_map(|result| result.cases);
    let failures = runs.filter(|case| case.verdict != Verdict::Ac);
    Ok(failures.map(|case| case.name).collect())
}

/// The fewest cases that together catch all of `submissions` that the whole suite catches.
fn smallest_set(suite: &Suite, submissions: &[Caught]) -> Vec<Arc<str>> {
    let failed = Vec::from_iter(submissions.iter().map(|it| BTreeSet::from_iter(&it.cases)));
    let caught_by =
        |name| BTreeSet::from_iter((0..failed.len()).filter(|&i| failed[i].contains(name)));
    let sets: Vec<_> = suite.cases.iter().map(|it| caught_by(&it.name)).collect();
    let chosen = smallest_cover(&sets).into_iter();
    chosen.map(|i| suite.cases[i].name.clone()).collect()
}

fn finding(caught: &Caught) -> Option<Finding> {
    let path = &caught.path;
    match &caught.cases[..] {
        [] => Some(uncaught(path)),
        [only] => {
            let message = format!("only case {only} catches {path}");
            Some(about(path, FindingKind::LoneCatch, message))
        }
        _ => None,
    }
}

pub fn uncaught(path: &str) -> Finding {
    let message = format!("{path} is declared wrong, but passes every case");
    about(path, FindingKind::Uncaught, message)
}

pub fn uncaught_in(path: &str, group: &str) -> Finding {
    let message = format!("{path} is wrong, but keeps the points of group {group}");
    Finding {
        file: Some(path.to_owned()),
        ..Finding::new(FindingKind::Uncaught, &format!("{path}@{group}"), message)
    }
}

fn about(path: &str, kind: FindingKind, message: String) -> Finding {
    Finding {
        file: Some(path.to_owned()),
        ..Finding::new(kind, path, message)
    }
}
