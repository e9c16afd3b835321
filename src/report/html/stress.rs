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
use judge_search::StressResult;

#[derive(Serialize)]
struct Stress<'a> {
    notes: Vec<String>,
    found: Option<Found<'a>>,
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

pub fn write_stress(out: &mut dyn Write, document: &Document<StressResult>) -> io::Result<()> {
    let result = &document.body;
    let mut texts = Texts::default();
    let not_compiled = result.compile_error.as_ref().map(|words| Found {
        title: "It does not compile",
        verdict: Verdict::Ce,
        message: for_page(words),
        facts: Vec::new(),
        evidence: None,
    });
    let found = result.shown().map(|shown| {
        let case = &shown.case;
        let file = shown.saved.as_ref().unwrap_or(&shown.path);
        Found {
            title: match result.counterexample {
                Some(_) => "Counterexample",
                None => "Slowest input",
            },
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
    });
    let page = Page {
        template: include_str!("assets/stress.html"),
        scripts: &[DOM, EVIDENCE, include_str!("assets/stress.js")],
        data: Stress {
            notes: notes(result).iter().map(|note| one_line(note)).collect(),
            found: found.or(not_compiled),
            texts: texts.into_list(),
        },
    };
    super::write(out, document, &page)
}
