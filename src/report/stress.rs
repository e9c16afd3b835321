//! The report of `judge stress` and `judge shrink` in the file formats, such as Markdown and HTML.
//! Its text is taken from the terminal's report, so that all formats agree.

use std::io::{self, Write};

use super::style::unstyled;
use super::{Document, Notice, Publish, html, markdown, terminal};
use judge_search::StressResult;

impl Publish for StressResult {
    fn headline(&self) -> String {
        let text = terminal_text(self);
        let first_line = text.lines().next().unwrap_or_default();
        match first_line.split_once(' ') {
            Some((_mark, headline)) => headline.to_owned(),
            None => "nothing was tried".to_owned(),
        }
    }

    fn notices(&self) -> Vec<Notice> {
        let failed = self.counterexample.is_some() || self.compile_error.is_some();
        let finding = || Notice {
            source: None,
            file: Some(self.solution.clone()),
            line: None,
            title: self.headline(),
            detail: terminal_text(self)
                .split_inclusive('\n')
                .filter(|line| is_detail(line))
                .collect(),
        };
        Vec::from_iter(failed.then(finding))
    }

    fn overview(&self) -> String {
        notes(self)
            .iter()
            .map(|note| markdown::text(note) + "\n\n")
            .collect()
    }

    fn write_page(out: &mut dyn Write, document: &Document<Self>) -> io::Result<()> {
        html::write_stress(out, document)
    }
}

/// Where the input that is shown came from, and how far the search went.
pub(super) fn notes(result: &StressResult) -> Vec<String> {
    let text = terminal_text(result);
    let notes = text.lines().skip(1).filter(|line| !is_detail(line));
    notes.map(str::to_owned).collect()
}

/// The terminal's report without colours: a headline, indented details of the input, and notes.
fn terminal_text(result: &StressResult) -> String {
    unstyled(|out| terminal::write_stress(out, result))
}

fn is_detail(line: &str) -> bool {
    line.starts_with(' ')
}
