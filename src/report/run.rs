//! A run, as the file formats see it.

use std::io::{self, Write};

use quick_junit::TestSuite;

use super::style::unstyled;
use super::{Document, Finding, Publish, html, junit, markdown, terminal};
use crate::judging::baseline::ChangeKind;
use crate::judging::{ProblemResult, RunResult, SubmissionResult};

impl Publish for RunResult {
    fn headline(&self) -> String {
        self.tally()
    }

    fn findings(&self) -> io::Result<Vec<Finding>> {
        let mut findings = Vec::new();
        for (_, submission) in self
            .submissions()
            .filter(|(p, s)| self.needs_attention(p, s))
        {
            findings.push(Finding {
                file: Some(submission.path.clone()),
                line: None,
                title: format!("{}: {}", submission.path, submission.headline()),
                detail: unstyled(|out| terminal::write_surprise(out, submission))?,
            });
        }
        let changes = self.baseline.iter().flatten();
        findings.extend(
            changes
                .filter(|change| change.kind == ChangeKind::Slower)
                .map(|change| Finding {
                    file: Some(change.path.clone()),
                    line: None,
                    title: format!("{}: slower than the baseline", change.path),
                    detail: change.description(),
                }),
        );
        Ok(findings)
    }

    fn overview(&self) -> String {
        markdown::of_run(self)
    }

    fn test_suites(document: &Document<Self>) -> io::Result<Vec<TestSuite>> {
        junit::of_run(&document.body)
    }

    fn write_page(out: &mut dyn Write, document: &Document<Self>) -> io::Result<()> {
        html::write_run(out, document)
    }
}

impl RunResult {
    /// With a baseline, only regressions count against a run.
    pub fn is_well(&self) -> bool {
        let mut changes = self.baseline.iter().flatten();
        !self
            .submissions()
            .any(|(problem, it)| self.needs_attention(problem, it))
            && !changes.any(|change| change.kind.is_regression())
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
