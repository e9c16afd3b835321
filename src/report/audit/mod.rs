//! The reports of `judge audit`, which lists the weaknesses (*findings*) of a test suite, and of
//! `judge harden`, which adds cases to remove them.

mod harden;
mod sections;
mod text;

use std::io::{self, Write};

use super::html::{self, Page};
use super::{Document, Notice, Publish};
pub use harden::write_hardening;
use judge_judging::run::counted;
use judge_search::audit::{AuditResult, Finding, ProblemAudit};
use sections::{Outline, percent};
pub use text::write_audit;

impl Publish for AuditResult {
    fn headline(&self) -> String {
        let verdict = |problem: &ProblemAudit| {
            let mut parts = Vec::new();
            if let Some(score) = problem.score {
                parts.push(format!("{} of mutants caught", percent(score)));
            }
            if let Some(least) = self.min_score
                && self.is_below_min_score(problem)
            {
                parts.push(format!("short of {}", percent(least)));
            }
            parts.push(counted(problem.open_findings().count(), "finding"));
            format!("{}: {}", problem.name, parts.join(", "))
        };
        joined(self.problems.iter().map(verdict), "nothing was audited")
    }

    fn notices(&self) -> Vec<Notice> {
        let open = self.problems.iter().flat_map(ProblemAudit::open_findings);
        open.map(notice).collect()
    }

    fn write_page(out: &mut dyn Write, document: &Document<Self>) -> io::Result<()> {
        let page = Page {
            template: include_str!("../html/assets/audit.html"),
            scripts: &[],
            data: Vec::from_iter(document.body.problems.iter().map(Outline::of)),
        };
        html::write(out, document, &page)
    }
}

/// The problems' headlines on one line.
fn joined(headlines: impl Iterator<Item = String>, if_none: &str) -> String {
    let line = headlines.reduce(|a, b| a + "; " + &b);
    line.unwrap_or_else(|| if_none.to_owned())
}

/// A finding in the form that CI reports show. To *waive* one is to accept it in `judge.toml`.
fn notice(finding: &Finding) -> Notice {
    let remedy = format!("{}, or waive \"{}\"", finding.advice, finding.id);
    let lines = Vec::from_iter(finding.detail.iter().cloned().chain([remedy]));
    Notice {
        source: None,
        file: finding.file.clone(),
        line: finding.line,
        title: finding.message.clone(),
        detail: lines.join("\n"),
    }
}
