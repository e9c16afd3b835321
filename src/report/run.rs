//! What the report files say of a run.

use std::io::{self, Write};

use quick_junit::TestSuite;

use super::csv::Cell;
use super::style::unstyled;
use super::{Document, Notice, Publish, html, junit, markdown, terminal};
use crate::judging::baseline::ChangeKind;
use crate::judging::{ProblemResult, RunResult, SubmissionResult};

impl Publish for RunResult {
    fn headline(&self) -> String {
        self.tally()
    }

    fn notices(&self) -> Vec<Notice> {
        let surprises = self.surprises().map(|it| {
            let detail = unstyled(|out| terminal::write_surprise(out, it));
            Notice::new(
                Some(&it.path),
                format!("{}: {}", it.path, it.headline()),
                detail,
            )
        });
        let changes = self.baseline.iter().flatten();
        let slower = changes
            .filter(|it| it.kind == ChangeKind::Slower)
            .map(|it| {
                let title = format!("{}: slower than the baseline", it.path);
                Notice::new(Some(&it.path), title, it.description())
            });
        surprises.chain(slower).collect()
    }

    fn overview(&self) -> String {
        markdown::of_run(self)
    }

    fn sheet(&self) -> Vec<Vec<Cell>> {
        let headings = "problem submission verdict expected as_expected score max_score cpu_ms memory_kib case";
        let mut rows = vec![headings.split(' ').map(Cell::text).collect()];
        rows.extend(self.submissions().map(|(problem, it)| {
            vec![
                Cell::text(&problem.name),
                Cell::text(&it.path),
                Cell::text(it.outcome()),
                Cell::text(&it.expected),
                Cell::text(it.as_expected),
                Cell::number(it.score),
                Cell::number(it.max_score),
                Cell::number(it.slowest_ms()),
                Cell::number(it.peak_kib().map(|kib| kib as f64)),
                Cell::text(it.deciding_case().map_or("", |case| &case.name)),
            ]
        }));
        rows
    }

    fn test_suites(document: &Document<Self>) -> Vec<TestSuite> {
        junit::of_run(&document.body)
    }

    fn write_page(out: &mut dyn Write, document: &Document<Self>) -> io::Result<()> {
        html::write_run(out, document)
    }
}

impl RunResult {
    /// With a baseline, only regressions count against a run.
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
