//! What the report files (CSV, JUnit, Markdown and HTML) say of `judge run`. A *surprise* is a
//! submission that did not get its expected verdict or score.

use std::io::{self, Write};

use quick_junit::TestSuite;

use super::csv::Cell;
use super::style::unstyled;
use super::{Document, Notice, Publish, html, junit, location, markdown, terminal};
use judge_exec::verdict::Verdict;
use judge_judging::run::RunResult;
use judge_judging::run::baseline::ChangeKind;

impl Publish for RunResult {
    fn headline(&self) -> String {
        self.tally()
    }

    fn notices(&self) -> Vec<Notice> {
        let mut notices = Vec::new();
        for submission in self.surprises() {
            let title = format!("{}: {}", submission.path, submission.headline());
            let detail = unstyled(|out| terminal::write_surprise(out, submission));
            let line = || location::line_of_error(&submission.message, submission.path.as_ref());
            notices.push(Notice {
                source: submission.source.clone(),
                line: (submission.verdict == Some(Verdict::Ce))
                    .then(line)
                    .flatten(),
                ..Notice::new(Some(&submission.path), title, detail)
            });
        }
        let changes = self.baseline.iter().flatten();
        for change in changes.filter(|it| it.kind == ChangeKind::Slower) {
            let title = format!("{}: slower than the baseline", change.path);
            notices.push(Notice::new(Some(&change.path), title, change.description()));
        }
        notices
    }

    fn overview(&self) -> String {
        markdown::of_run(self)
    }

    fn sheet(&self) -> Vec<Vec<Cell>> {
        let headings = "problem submission verdict expected as_expected score max_score \
                        cpu_ms memory_kib case";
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
        junit::of_run(document)
    }

    fn write_page(out: &mut dyn Write, document: &Document<Self>) -> io::Result<()> {
        html::write_run(out, document)
    }
}
