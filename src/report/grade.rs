//! Reports a class's grades: as a terminal table, a CSV sheet, and HTML pages of feedback.

use std::collections::HashSet;
use std::io::{self, Write};
use std::path::Path;

use rayon::prelude::*;
use serde::Serialize;
use serde_json::json;

use super::blocks::Table;
use super::csv::Cell;
use super::escape::one_line;
use super::html::{self, Page};
use super::style::{BOLD, CAUTION, DIM, paint, write_line};
use super::{Document, Notice, Publish};
use crate::grade::{GradeResult, StudentResult};
use judge_exec::data::Data;
use judge_exec::error::{Context, Error, Result};
use judge_exec::verdict::Verdict;
use judge_judging::run::{counted, show_score};

pub fn write_text(out: &mut dyn Write, result: &GradeResult) -> io::Result<()> {
    if result.problems.is_empty() {
        return Ok(());
    }
    let mut titles = vec!["student".to_owned()];
    for problem in &result.problems {
        // A `>` before a title aligns its column to the right.
        titles.push(format!(">{}", one_line(&problem.name)));
    }
    titles.push(">total".to_owned());
    let mut table = Table::new(&Vec::from_iter(titles.iter().map(String::as_str)));
    for student in &result.students {
        let name = one_line(&student.name);
        table.row([name].into_iter().chain(shown_scores(student)));
    }
    table.write(out, &[])?;
    writeln!(out)?;
    for student in &result.students {
        for remark in student.remarks() {
            let line = one_line(&format!("{}: {remark}", student.name));
            writeln!(out, "{} {line}", paint(CAUTION, "!"))?;
        }
    }
    for problem in result.problems.iter().filter(|it| !it.samples.is_empty()) {
        let name = &problem.name;
        let samples = problem.samples.join(", ");
        let line = format!("{name}: feedback shows these samples in full: {samples}");
        write_line(out, DIM, one_line(&line))?;
    }
    write_line(out, BOLD, one_line(&result.headline()))
}

fn shown_score(score: Option<f64>) -> String {
    score.map_or("?".to_owned(), show_score)
}

/// The student's score on each problem, and then their total.
fn shown_scores(student: &StudentResult) -> Vec<String> {
    let scores = student.grades.iter().map(|grade| grade.score);
    scores.chain([student.total]).map(shown_score).collect()
}

impl Publish for GradeResult {
    fn headline(&self) -> String {
        let students = counted(self.students.len(), "student");
        let problems = counted(self.problems.len(), "problem");
        let mut headline = format!("{students} graded on {problems}");
        if !self.ungraded.is_empty() {
            headline += &format!(", but not on {}", self.ungraded.join(", "));
        }
        headline
    }

    fn notices(&self) -> Vec<Notice> {
        let notice =
            |it: &StudentResult| Notice::new(None, it.name.clone(), it.remarks().join("\n"));
        let notices = self.students.iter().map(notice);
        notices.filter(|it| !it.detail.is_empty()).collect()
    }

    /// The id and the late mark have columns only where the site or the roster gave any.
    fn sheet(&self) -> Vec<Vec<Cell>> {
        let has_ids = self.students.iter().any(|it| it.id.is_some());
        let has_late = self.students.iter().any(|it| it.late);
        let mut headings = vec!["student"];
        headings.extend(self.problems.iter().map(|it| &*it.name));
        headings.push("total");
        headings.extend(has_ids.then_some("id"));
        headings.extend(has_late.then_some("late"));
        headings.push("notes");
        let mut rows = vec![headings.into_iter().map(Cell::text).collect()];
        for student in &self.students {
            let mut row = vec![Cell::text(&student.name)];
            row.extend(student.grades.iter().map(|it| Cell::number(it.score)));
            row.push(Cell::number(student.total));
            row.extend(has_ids.then(|| Cell::text(student.id.as_deref().unwrap_or_default())));
            row.extend(has_late.then(|| Cell::text(if student.late { "late" } else { "" })));
            row.push(Cell::Text(student.remarks().join(" | ")));
            rows.push(row);
        }
        rows
    }

    fn write_page(out: &mut dyn Write, document: &Document<Self>) -> io::Result<()> {
        let students = &document.body.students;
        let rows = Vec::from_iter(students.iter().map(|student| {
            json!({
                "name": student.name,
                "id": student.id,
                "late": student.late,
                "scores": shown_scores(student),
                "remarks": student.remarks(),
            })
        }));
        let has_ids = students.iter().any(|it| it.id.is_some());
        let page = Page {
            template: include_str!("html/assets/grades.html"),
            scripts: &[],
            data: json!({ "problems": document.body.problems, "has_ids": has_ids, "rows": rows }),
        };
        html::write(out, document, &page)
    }

    /// Grading has succeeded if every student has a total, whatever notes there are about them.
    fn has_passed(&self) -> bool {
        self.students.iter().all(|student| student.total.is_some())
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
        match self.student.total {
            Some(total) => format!("{}: {} points", self.student.name, show_score(total)),
            None => format!("{}: not fully graded yet", self.student.name),
        }
    }

    fn notices(&self) -> Vec<Notice> {
        let grades = self.student.grades.iter();
        let failed = grades.filter(|it| it.verdict != Some(Verdict::Ac));
        failed
            .map(|it| Notice::new(None, it.problem.clone(), String::new()))
            .collect()
    }
}

/// Writes a page for each student into `folder`.
pub fn write_feedback(result: &GradeResult, folder: &Path) -> Result<()> {
    result.students.par_iter().try_for_each(|student| {
        // The name may come from a JSON report on disk, so it could lead out of `folder`.
        if student.page.contains('/') || !student.page.ends_with(".html") {
            let message = format!("`{}` cannot name a feedback page", student.page);
            return Err(Error::new(message));
        }
        let scores = student.grades.iter().map(|it| match it.max_score {
            Some(best) => format!("{} of {}", shown_score(it.score), show_score(best)),
            None => shown_score(it.score),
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

/// A warning about pages in `folder` that an earlier run wrote for a student who has since been
/// renamed or removed. If they were handed out, they could reach a namesake.
pub fn stale_pages(result: &GradeResult, folder: &Path) -> Option<Error> {
    if result.shard.is_some() {
        return None;
    }
    let current = HashSet::<&str>::from_iter(result.students.iter().map(|it| &*it.page));
    let is_page = |name: &str| {
        let text = std::fs::read_to_string(folder.join(name)).unwrap_or_default();
        text.contains("<title>judge feedback")
    };
    let entries = folder.read_dir().ok()?.flatten();
    let mut stale = Vec::from_iter(entries.filter_map(|it| it.file_name().into_string().ok()));
    stale.retain(|name| name.ends_with(".html") && !current.contains(&**name) && is_page(name));
    if stale.is_empty() {
        return None;
    }
    stale.sort();
    let names = stale.join(", ");
    let message = format!("these pages are from an earlier run, and are nobody's now: {names}");
    let help = "delete them before you hand out the feedback";
    Some(Error::new(message).in_file(folder).help(help))
}
