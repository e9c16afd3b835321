//! Writes JUnit XML, in the shape that both GitLab and Jenkins read.
//!
//! A test fails only if its submission is a *surprise*, which means that it did not get its
//! expected verdict. So a wrong solution that is meant to be wrong passes.

use std::collections::HashSet;
use std::io::{self, Write};

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::escape::{for_terminal, one_line};
use super::style::unstyled;
use super::{Document, Notice, Publish, Severity, terminal};
use judge_exec::verdict::Verdict;
use judge_judging::run::{CaseResult, RunResult, Status, SubmissionResult, duration};

/// How many failures come with their input and diff. GitLab refuses a file over 30 MB.
const DETAILED_FAILURES: usize = 2000;

pub fn write<T: Publish>(out: &mut dyn Write, document: &Document<T>) -> io::Result<()> {
    let mut report = Report::new(format!("judge {}", document.kind));
    report.add_test_suites(T::test_suites(document));
    let mut errors = TestSuite::new("judge");
    for (at, error) in document.errors.iter().enumerate() {
        let detail = unstyled(|out| terminal::write_error(out, error, Severity::Error));
        let status = failing(NonSuccessKind::Error, "error", &error.message, &detail);
        errors.add_test_case(test("judge", &format!("error {}", at + 1), status));
    }
    if !document.errors.is_empty() {
        report.add_test_suite(errors);
    }
    report.serialize(out).map_err(io::Error::other)
}

/// A suite with a failing test for each failure or finding of a report, or else one that passes.
pub fn of_notices<T: Publish>(document: &Document<T>) -> Vec<TestSuite> {
    let class = format!("judge.{}", document.kind);
    let mut suite = TestSuite::new(&class);
    let notices = document.body.notices();
    for (at, notice) in notices.iter().enumerate() {
        let Notice { title, detail, .. } = notice;
        let status = failing(NonSuccessKind::Failure, &document.kind, title, detail);
        let test = test(&class, &format!("{}. {title}", at + 1), status);
        let file = notice.file.as_ref();
        let file = file.map(|it| document.in_repository(it, notice.source.as_deref()));
        suite.add_test_case(in_file(test, file.as_deref()));
    }
    if notices.is_empty() && document.errors.is_empty() {
        suite.add_test_case(test(&class, &document.kind, TestCaseStatus::success()));
    }
    vec![suite]
}

/// A suite for each submission, and a test for each case.
pub fn of_run(document: &Document<RunResult>) -> Vec<TestSuite> {
    let mut suites = Vec::new();
    let mut classes = HashSet::new();
    let mut details_left = DETAILED_FAILURES;
    for (problem, submission) in document.body.submissions() {
        // Jenkins splits a class at its last dot, and GitLab drops tests of the same name.
        let mut class = [&problem.name, &submission.path]
            .map(|name| name.replace('.', "_"))
            .join(".");
        while !classes.insert(class.clone()) {
            class.push('_');
        }
        let mut suite = TestSuite::new(one_line(&format!("{}: {}", problem.name, submission.path)));
        let mut tests = Vec::new();
        for case in &submission.cases {
            let status = status_of_case(submission, case, &mut details_left);
            let mut test = test(&class, &case.name, status);
            test.set_time(duration(case.cpu_ms));
            if case.verdict != Verdict::Ac && !submission.is_surprise() {
                test.set_system_out(format!("{}, as expected", case.verdict));
            }
            tests.push(test);
        }
        if tests.is_empty() || (submission.is_surprise() && submission.deciding_case().is_none()) {
            tests.push(test(&class, "(verdict)", status_of_submission(submission)));
        }
        let cpu_ms = submission.cases.iter().map(|case| case.cpu_ms).sum();
        suite.set_time(duration(cpu_ms));
        let file = document.in_repository(&submission.path, submission.source.as_deref());
        suite.add_test_cases(tests.into_iter().map(|it| in_file(it, Some(&file))));
        suites.push(suite);
    }
    suites
}

fn status_of_case(
    submission: &SubmissionResult,
    case: &CaseResult,
    details_left: &mut usize,
) -> TestCaseStatus {
    let kind = match case.verdict {
        Verdict::Je => NonSuccessKind::Error,
        verdict if verdict != Verdict::Ac && submission.is_surprise() => NonSuccessKind::Failure,
        _ => return TestCaseStatus::success(),
    };
    let mut detail = String::new();
    if *details_left > 0 {
        *details_left -= 1;
        detail = unstyled(|out| terminal::write_case(out, case));
    }
    let message = format!(
        "{}, expected {}: {}",
        case.verdict, submission.expected, case.message
    );
    failing(kind, case.verdict.code(), &message, &detail)
}

fn status_of_submission(submission: &SubmissionResult) -> TestCaseStatus {
    let kind = match submission.status {
        Status::Judged if submission.as_expected => return TestCaseStatus::success(),
        Status::Judged => NonSuccessKind::Failure,
        Status::Error => NonSuccessKind::Error,
        Status::Skipped => {
            let mut status = TestCaseStatus::skipped();
            status.set_message(one_line(&submission.message));
            return status;
        }
    };
    let headline = submission.headline();
    failing(kind, submission.outcome(), &headline, &submission.message)
}

/// A failed test's status. Jenkins shows its message and GitLab only its description, so the
/// description repeats the message.
fn failing(kind: NonSuccessKind, label: &str, message: &str, detail: &str) -> TestCaseStatus {
    let message = one_line(message.lines().next().unwrap_or_default());
    let mut status = TestCaseStatus::non_success(kind);
    status
        .set_type(label)
        .set_description(format!("{message}\n{}", for_terminal(detail)));
    status.set_message(message);
    status
}

fn test(class: &str, name: &str, status: TestCaseStatus) -> TestCase {
    let mut test = TestCase::new(one_line(name), status);
    test.set_classname(one_line(class));
    test
}

fn in_file(mut test: TestCase, file: Option<&str>) -> TestCase {
    if let Some(file) = file {
        test.extra.insert("file".into(), one_line(file).into());
    }
    test
}
