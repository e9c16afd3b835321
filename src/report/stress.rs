//! A search, as the file formats see it. They use the terminal's words, so that all agree.

use std::io::{self, Write};

use super::style::unstyled;
use super::{Document, Notice, Publish, html, markdown, terminal};
use judge_search::StressResult;

impl Publish for StressResult {
    fn headline(&self) -> String {
        let terminal_text = terminal_text(self);
        let after_mark = terminal_text
            .lines()
            .next()
            .and_then(|line| line.split_once(' '));
        after_mark
            .map_or("nothing was tried", |(_, rest)| rest)
            .to_owned()
    }

    fn notices(&self) -> Vec<Notice> {
        let failed = self.counterexample.is_some() || self.compile_error.is_some();
        let finding = || Notice {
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
    let terminal_text = terminal_text(result);
    terminal_text
        .lines()
        .skip(1)
        .filter(|line| !is_detail(line))
        .map(str::to_owned)
        .collect()
}

/// A headline, the details of the input, which are indented, and notes.
fn terminal_text(result: &StressResult) -> String {
    unstyled(|out| terminal::write_stress(out, result))
}

fn is_detail(line: &str) -> bool {
    line.starts_with(' ')
}
