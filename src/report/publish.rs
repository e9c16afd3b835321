//! What a result must tell about itself to be written in every format.

use std::io::{self, Write};

use quick_junit::TestSuite;
use serde::Serialize;

use super::{Document, html, junit};

/// Something that a reader has to look at.
#[derive(Debug, Clone, Serialize)]
pub struct Finding {
    /// The source file that it is about.
    pub file: Option<String>,
    pub line: Option<usize>,
    /// One line.
    pub title: String,
    /// Plain text, as the terminal would show it.
    pub detail: String,
}

/// The headline and the findings are enough for every format; the rest makes some of them richer.
pub trait Publish: Serialize + Sized {
    /// One line that sums it up.
    fn headline(&self) -> String;

    /// Empty if all is well.
    fn findings(&self) -> io::Result<Vec<Finding>>;

    /// Markdown that stands between the headline and the findings.
    fn overview(&self) -> String {
        String::new()
    }

    fn test_suites(document: &Document<Self>) -> io::Result<Vec<TestSuite>> {
        junit::of_findings(document)
    }

    fn write_page(out: &mut dyn Write, document: &Document<Self>) -> io::Result<()> {
        html::write_findings(out, document)
    }
}
