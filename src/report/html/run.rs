//! The data of the HTML page for `judge run`, packed so that 100,000 results stay a small file.
//! `assets/types.d.ts` describes the same shapes to the page's script.
//!
//! The page is a grid of submissions by cases. A cell's *evidence* is its input, output and diff. A
//! submission's *deciding case* is its first with a judge error, or else its first that failed.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, Write};

use serde::Serialize;

use super::texts::{Shown, Texts};
use super::{DOM, EVIDENCE, Page};
use crate::report::Document;
use crate::report::escape::{for_page, one_line};
use judge_exec::verdict::Verdict;
use judge_judging::run::{CaseResult, ProblemResult, RunResult, SubmissionResult};

/// Once a page has this many bytes of text and pictures, only deciding cases get evidence.
const BUDGET: usize = 16 << 20;
/// The bytes kept of the input, the output and the answer of any other case.
const SHORT_EXCERPT: usize = 2 << 10;

pub fn write_run(out: &mut dyn Write, document: &Document<RunResult>) -> io::Result<()> {
    let run = &document.body;
    let mut texts = Texts::default();
    let mut problems = Vec::from_iter(run.problems.iter().map(|p| ProblemView::new(p, &mut texts)));
    // Failures come first, in case the budget runs out.
    for accepted in [false, true] {
        for submission in problems.iter_mut().flat_map(|p| &mut p.submissions) {
            submission.add_evidence(|verdict| (verdict == Verdict::Ac) == accepted, &mut texts);
        }
    }
    let changes = run.baseline.as_ref().map(|changes| {
        Vec::from_iter(changes.iter().map(|change| ChangeView {
            label: change.kind.label(),
            regression: change.kind.is_regression(),
            text: one_line(&format!("{}: {}", change.path, change.description())),
        }))
    });
    let page = Page {
        template: include_str!("assets/run.html"),
        scripts: &[
            DOM,
            EVIDENCE,
            include_str!("assets/grid.js"),
            include_str!("assets/plot.js"),
            include_str!("assets/drawer.js"),
            include_str!("assets/run.js"),
        ],
        data: RunView {
            problems,
            changes,
            texts: texts.into_list(),
        },
    };
    super::write(out, document, &page)
}

#[derive(Serialize)]
struct RunView<'a> {
    problems: Vec<ProblemView<'a>>,
    changes: Option<Vec<ChangeView>>,
    texts: Vec<String>,
}

#[derive(Serialize)]
struct ChangeView {
    label: &'static str,
    regression: bool,
    text: String,
}

#[derive(Serialize)]
struct ProblemView<'a> {
    name: String,
    outline: String,
    cases: Vec<String>,
    /// The notes of the cases that have one, by column.
    notes: BTreeMap<usize, NoteView>,
    submissions: Vec<SubmissionView<'a>>,
}

/// What drew a case, and its groups. Either may be empty.
#[derive(Serialize)]
struct NoteView {
    drawn: String,
    groups: String,
}

#[derive(Serialize)]
struct SubmissionView<'a> {
    #[serde(skip)]
    source: &'a SubmissionResult,
    path: String,
    outcome: &'static str,
    result: String,
    expected: String,
    headline: String,
    surprise: bool,
    message: String,
    limit: f64,
    /// The column of its deciding case.
    deciding: Option<usize>,
    cells: Vec<GridCell<'a>>,
}

/// One submission's result on one case, as an array to keep the page small: the column, verdict,
/// CPU and wall time in ms, memory in KiB, 1 if cached, the index of the message, and the evidence.
#[derive(Serialize)]
struct GridCell<'a>(
    usize,
    Verdict,
    f64,
    f64,
    u64,
    u8,
    usize,
    Option<Box<Shown<'a>>>,
);

impl<'a> ProblemView<'a> {
    fn new(problem: &'a ProblemResult, texts: &mut Texts) -> Self {
        // A submission may have run only some cases, so the longest list orders the columns.
        let mut by_length = Vec::from_iter(&problem.submissions);
        by_length.sort_by_key(|submission| std::cmp::Reverse(submission.cases.len()));
        let mut cases = Vec::new();
        let mut columns = HashMap::new();
        for case in by_length.iter().flat_map(|submission| &submission.cases) {
            columns.entry(&*case.name).or_insert_with(|| {
                cases.push(one_line(&case.name));
                cases.len() - 1
            });
        }
        let notes = problem.case_notes.iter().filter_map(|note| {
            let view = NoteView {
                drawn: one_line(note.drawn_by.as_deref().unwrap_or_default()),
                groups: one_line(&note.groups.join(", ")),
            };
            Some((*columns.get(&*note.name)?, view))
        });
        let view = |submission| SubmissionView::new(submission, &columns, texts);
        Self {
            name: one_line(&problem.name),
            outline: problem.outline(),
            cases,
            notes: notes.collect(),
            submissions: problem.submissions.iter().map(view).collect(),
        }
    }
}

impl<'a> SubmissionView<'a> {
    fn new(
        source: &'a SubmissionResult,
        columns: &HashMap<&str, usize>,
        texts: &mut Texts,
    ) -> Self {
        let deciding = source.deciding_case().map(|case| columns[&*case.name]);
        let rounded = |ms: f64| (ms * 100.0).round() / 100.0;
        let cell = |case: &'a CaseResult| {
            let column = columns[&*case.name];
            let evidence = case.evidence.as_ref().filter(|_| deciding == Some(column));
            GridCell(
                column,
                case.verdict,
                rounded(case.cpu_ms),
                rounded(case.wall_ms),
                case.memory_kib,
                case.stored.into(),
                texts.add(&case.message),
                evidence.map(|evidence| Box::new(texts.show(evidence, usize::MAX))),
            )
        };
        Self {
            source,
            path: one_line(&source.path),
            outcome: source.outcome(),
            result: source.result(),
            expected: one_line(&source.expected),
            headline: one_line(&source.headline()),
            surprise: source.is_surprise(),
            message: for_page(&source.message),
            limit: source.time_limit_ms,
            deciding,
            cells: source.cases.iter().map(cell).collect(),
        }
    }

    /// Adds short evidence to the cells that have none yet, while the page's budget lasts.
    fn add_evidence(&mut self, is_wanted: impl Fn(Verdict) -> bool, texts: &mut Texts) {
        for (case, GridCell(.., shown)) in self.source.cases.iter().zip(&mut self.cells) {
            if let (None, Some(evidence)) = (&shown, &case.evidence)
                && is_wanted(case.verdict)
                && texts.spent < BUDGET
            {
                *shown = Some(Box::new(texts.show(evidence, SHORT_EXCERPT)));
            }
        }
    }
}
