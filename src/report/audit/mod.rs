//! The reports of `judge audit` and `judge harden`.

mod harden;
mod sections;
mod text;

use std::io::{self, Write};

use super::html::{self, Page};
use super::{Document, Finding, Publish};
use crate::audit::{self, AuditResult, ProblemAudit};
use crate::judging::counted;
pub use harden::write_hardening;
use sections::{Outline, percent};
pub use text::write_audit;

impl Publish for AuditResult {
    fn headline(&self) -> String {
        let verdict = |problem: &ProblemAudit| {
            let findings = counted(problem.open_findings().count(), "finding");
            let caught = (problem.score).map(|it| format!("{} of mutants caught", percent(it)));
            let gate = (self.min_score.filter(|_| self.is_below_the_gate(problem)))
                .map(|least| format!("short of {}", percent(least)));
            let parts = Vec::from_iter([caught, gate, Some(findings)].into_iter().flatten());
            format!("{}: {}", problem.name, parts.join(", "))
        };
        match &self.problems[..] {
            [] => "nothing was audited".to_owned(),
            problems => Vec::from_iter(problems.iter().map(verdict)).join("; "),
        }
    }

    fn findings(&self) -> io::Result<Vec<Finding>> {
        let open = self.problems.iter().flat_map(ProblemAudit::open_findings);
        Ok(open.map(published).collect())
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

fn published(finding: &audit::Finding) -> Finding {
    let remedy = format!("{}, or waive \"{}\"", finding.advice, finding.id);
    let lines = Vec::from_iter(finding.detail.iter().cloned().chain([remedy]));
    Finding {
        file: finding.file.clone(),
        line: finding.line,
        title: finding.message.clone(),
        detail: lines.join("\n"),
    }
}
