//! Which case catches which wrong submission.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::context::{AuditContext, Solution};
use super::cover::smallest_cover;
use super::{Catches, Caught, Finding, FindingKind, ProblemAudit};
use crate::error::Result;
use crate::exec::Start;
use crate::suite::Suite;
use crate::verdict::Verdict;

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

    // A submission that fails slowly was run on few cases. If the cases that catch the others
    // catch it too, the smallest set need not grow.
    let mut complete = submissions.clone();
    complete.retain(|it| it.complete);
    let needed = smallest_set(&context.suite, &complete);
    let mut few = context.suite.clone();
    few.cases.retain(|case| needed.contains(&case.name));
    for (solution, caught) in context.wrong.iter().zip(&mut submissions) {
        if !caught.complete && !caught.cases.iter().any(|name| needed.contains(name)) {
            let submission = std::slice::from_ref(&solution.submission);
            let builds = [Ok(solution.runnable.clone())];
            let results = context.judge(&few, submission, &builds, Start::Cold)?;
            let runs = results.into_iter().flat_map(|result| result.cases);
            let failures = runs.filter(|case| case.verdict != Verdict::Ac);
            caught.cases.extend(failures.map(|case| case.name));
        }
    }

    let findings = submissions.iter().filter_map(finding);
    audit.findings.extend(findings);
    audit.catches = Some(Catches {
        smallest_set: smallest_set(&context.suite, &submissions),
        submissions,
    });
    Ok(())
}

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

fn about(path: &str, kind: FindingKind, message: String) -> Finding {
    Finding {
        file: Some(path.to_owned()),
        ..Finding::new(kind, path, message)
    }
}
