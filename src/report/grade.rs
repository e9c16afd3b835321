//! A class's grades: the table, the sheet, and each student's page.

use std::io::{self, Write};
use std::path::Path;

use rayon::prelude::*;
use serde::Serialize;

use super::blocks::Table;
use super::csv::Cell;
use super::escape::one_line;
use super::html::{self, Page};
use super::style::{BOLD, CAUTION, paint};
use super::{Document, Notice, Publish};
use crate::data::Data;
use crate::error::{Context, Error, Result};
use crate::grade::{GradeResult, StudentResult};
use crate::judging::{counted, show_score};
use crate::verdict::Verdict;

pub fn write_text(out: &mut dyn Write, result: &GradeResult) -> io::Result<()> {
    if result.problems.is_empty() {
        return Ok(());
    }
    let problems = result
        .problems
        .iter()
        .map(|it| format!(">{}", one_line(&it.name)));
    let problems = Vec::from_iter(problems);
    let titles = ["student"]
        .into_iter()
        .chain(problems.iter().map(String::as_str));
    let mut table = Table::new(&Vec::from_iter(titles.chain([">total"])));
    for student in &result.students {
        let scores = student
            .grades
            .iter()
            .map(|it| it.score)
            .chain([student.total]);
        table.row(
            [one_line(&student.name)]
                .into_iter()
                .chain(scores.map(show_score)),
        );
    }
    table.write(out, &[])?;
    writeln!(out)?;
    for student in &result.students {
        for remark in student.remarks() {
            let line = one_line(&format!("{}: {remark}", student.name));
            writeln!(out, "{} {line}", paint(CAUTION, "!"))?;
        }
    }
    writeln!(out, "{}", paint(BOLD, result.headline()))
}

impl Publish for GradeResult {
    fn headline(&self) -> String {
        let (students, problems) = (self.students.len(), self.problems.len());
        format!(
            "{} graded on {}",
            counted(students, "student"),
            counted(problems, "problem")
        )
    }

    fn notices(&self) -> Vec<Notice> {
        let notice =
            |it: &StudentResult| Notice::new(None, it.name.clone(), it.remarks().join("\n"));
        self.students
            .iter()
            .map(notice)
            .filter(|it| !it.detail.is_empty())
            .collect()
    }

    fn sheet(&self) -> Vec<Vec<Cell>> {
        let problems = self.problems.iter().map(|it| &*it.name);
        let headings = ["student"]
            .into_iter()
            .chain(problems)
            .chain(["total", "notes"]);
        let mut rows = vec![headings.map(Cell::text).collect()];
        for student in &self.students {
            let mut row = vec![Cell::text(&student.name)];
            row.extend(student.grades.iter().map(|it| Cell::Number(it.score)));
            row.extend([
                Cell::Number(student.total),
                Cell::Text(student.remarks().join(" | ")),
            ]);
            rows.push(row);
        }
        rows
    }
}

/// All that one student's page is made from.
#[derive(Serialize)]
struct FeedbackPage<'a> {
    student: &'a StudentResult,
    /// For each grade, such as `40 of 100`.
    scores: Vec<String>,
}

impl Publish for FeedbackPage<'_> {
    fn headline(&self) -> String {
        format!(
            "{}: {} points",
            self.student.name,
            show_score(self.student.total)
        )
    }

    fn notices(&self) -> Vec<Notice> {
        let failed = self
            .student
            .grades
            .iter()
            .filter(|it| it.verdict != Some(Verdict::Ac));
        failed
            .map(|it| Notice::new(None, it.problem.clone(), String::new()))
            .collect()
    }
}

/// Writes a page for each student into `folder`.
pub fn write_feedback(result: &GradeResult, folder: &Path) -> Result<()> {
    result.students.par_iter().try_for_each(|student| {
        // The name may come from a stored report.
        if student.page.contains('/') || !student.page.ends_with(".html") {
            return Err(Error::new(format!(
                "`{}` cannot name a feedback page",
                student.page
            )));
        }
        let scores = student.grades.iter().map(|it| match it.max_score {
            Some(best) => format!("{} of {}", show_score(it.score), show_score(best)),
            None => show_score(it.score),
        });
        let scores = scores.collect();
        // A document of its own, since the class's errors and warnings may name other students.
        let document = Document::new("feedback", FeedbackPage { student, scores });
        let page = Page {
            template: include_str!("html/assets/feedback.html"),
            scripts: &[],
            data: &document.body,
        };
        let path = folder.join(&student.page);
        let text = Data::spool(|out| html::write(out, &document, &page));
        text.on_path("write", &path)?.save(&path)
    })
}
