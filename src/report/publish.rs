//! The trait [`Publish`], which a command's result implements so that it can be written as a report
//! file: Markdown, CSV, JUnit or HTML.

use std::io::{self, Write};
use std::path::PathBuf;

use quick_junit::TestSuite;
use serde::Serialize;

use super::csv::Cell;
use super::{Document, html, junit};

/// A failure or a finding, as the report files list it.
#[derive(Debug, Clone, Serialize)]
pub struct Notice {
    /// The source file that it is about.
    pub file: Option<String>,
    /// Where that file lies on this machine, if `file` may not tell.
    #[serde(skip)]
    pub source: Option<PathBuf>,
    pub line: Option<usize>,
    /// One line.
    pub title: String,
    /// Plain text, as the terminal would show it.
    pub detail: String,
}

impl Notice {
    pub fn new(file: Option<&str>, title: String, detail: String) -> Self {
        Self {
            file: file.map(str::to_owned),
            source: None,
            line: None,
            title,
            detail,
        }
    }
}

/// A result that can be written in every format. The optional methods make some formats richer.
pub trait Publish: Serialize + Sized {
    /// One line that sums it up.
    fn headline(&self) -> String;

    /// Empty if everything is as expected.
    fn notices(&self) -> Vec<Notice>;

    /// Whether its HTML page marks it as a success.
    fn has_passed(&self) -> bool {
        self.notices().is_empty()
    }

    /// Markdown that stands between the headline and the notices.
    fn overview(&self) -> String {
        String::new()
    }

    /// The rows of its CSV file, the headings first.
    fn sheet(&self) -> Vec<Vec<Cell>> {
        let mut rows = vec![vec![Cell::text("finding"), Cell::text("file")]];
        for notice in self.notices() {
            let file = notice.file.unwrap_or_default();
            rows.push(vec![Cell::Text(notice.title), Cell::Text(file)]);
        }
        rows
    }

    /// The contents of its JUnit file.
    fn test_suites(document: &Document<Self>) -> Vec<TestSuite> {
        junit::of_notices(document)
    }

    /// Writes its HTML page.
    fn write_page(out: &mut dyn Write, document: &Document<Self>) -> io::Result<()> {
        html::write_notices(out, document)
    }
}
