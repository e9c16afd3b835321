//! Gathers the data that `assets/stress.js` shows on the page of `judge stress` and `judge shrink`.

use std::io::{self, Write};

use serde::Serialize;

use super::texts::{Shown, Texts};
use super::{DOM, EVIDENCE, Page};
use crate::report::Document;
use crate::report::escape::{for_page, one_line};
use crate::report::stress::notes;
use judge_exec::verdict::Verdict;
use judge_judging::run::{show_kib, show_ms};
use judge_search::{ReportedInput, StressResult};

#[derive(Serialize)]
struct Stress<'a> {
    notes: Vec<String>,
    /// The input that the search ended with, and then any legal one that it was shrunk from.
    found: Vec<Found<'a>>,
    /// The input, the output and the like, which `evidence` refers to by index.
    texts: Vec<String>,
}

/// The counterexample, the slowest input or a compile error. `facts` holds labels and values.
#[derive(Serialize)]
struct Found<'a> {
    title: &'static str,
    verdict: Verdict,
    message: String,
    facts: Vec<(&'static str, String)>,
    evidence: Option<Shown<'a>>,
}

pub fn write_stress<'a>(
    out: &mut dyn Write,
    document: &'a Document<StressResult>,
) -> io::Result<()> {
    let result = &document.body;
    let mut texts = Texts::default();
    let not_compiled = result.compile_error.as_ref().map(|words| Found {
        title: "It does not compile",
        verdict: Verdict::Ce,
        message: for_page(words),
        facts: Vec::new(),
        evidence: None,
    });
    let mut card = |title, shown: &'a ReportedInput| {
        let case = &shown.case;
        let file = shown.saved.as_ref().unwrap_or(&shown.path);
        Found {
            title,
            verdict: case.verdict,
            message: for_page(&case.message),
            facts: vec![
                ("Problem", one_line(&result.problem)),
                ("CPU time", show_ms(case.cpu_ms)),
                ("Wall time", show_ms(case.wall_ms)),
                ("Memory", show_kib(case.memory_kib)),
                ("Input file", one_line(file)),
            ],
            evidence: (case.evidence.as_ref()).map(|evidence| texts.show(evidence, usize::MAX)),
        }
    };
    let mut found = Vec::from_iter(not_compiled);
    if let Some(counterexample) = &result.counterexample {
        found.push(card("Counterexample", &counterexample.shown));
        let title = "The legal input that it was shrunk from";
        found.extend(counterexample.original.iter().map(|it| card(title, it)));
    } else if let Some(slowest) = &result.slowest {
        found.push(card("Slowest input", slowest));
    }
    let page = Page {
        template: include_str!("assets/stress.html"),
        scripts: &[DOM, EVIDENCE, include_str!("assets/stress.js")],
        data: Stress {
            notes: notes(result).iter().map(|note| one_line(note)).collect(),
            found,
            texts: texts.into_list(),
        },
    };
    super::write(out, document, &page)
}
