//! Prints the result of `judge audit` on the terminal: for each problem, a section for each part of
//! the audit, with what was measured and the weaknesses (*findings*) that it showed.

use std::io::{self, Write};

use super::sections::{AuditSection, Outline};
use crate::report::escape::{for_terminal, one_line};
use crate::report::style::{BAD, BOLD, CAUTION, DIM, GOOD, LABEL, columns, paint, write_line};
use crate::report::{Publish, blocks};
use judge_search::audit::{AuditResult, Finding, Skipped};

/// The lines shown from each end of a long detail. A traceback names its cause at the end.
const DETAIL_HEAD: usize = 2;
const DETAIL_TAIL: usize = 3;

pub fn write_audit(out: &mut dyn Write, audit: &AuditResult) -> io::Result<()> {
    if audit.problems.is_empty() {
        return Ok(());
    }
    for outline in audit.problems.iter().map(Outline::of) {
        write_title(out, outline.name, &outline.cases)?;
        for section in &outline.sections {
            write_section(out, section)?;
        }
        write_skipped(out, outline.skipped)?;
    }
    if (audit.problems.iter()).any(|it| it.open_findings().next().is_some()) {
        let how = "To waive a finding, put \"ID\" = \"REASON\" under [problems.NAME.waive] \
                   in judge.toml.";
        write_line(out, DIM, how)?;
    }
    let style = if audit.passes() { BOLD } else { BAD.bold() };
    write_line(out, style, one_line(&audit.headline()))
}

pub(super) fn write_title(out: &mut dyn Write, name: &str, note: &str) -> io::Result<()> {
    let name = paint(BOLD, one_line(name));
    writeln!(out, "{name}  {}\n", paint(DIM, note))
}

fn write_section(out: &mut dyn Write, section: &AuditSection) -> io::Result<()> {
    let mark = if section.findings.is_empty() {
        paint(GOOD, "✓")
    } else {
        paint(CAUTION, "!")
    };
    let mut lines = section.summary.iter();
    let lead = lines.next().map(|line| format!(": {}", one_line(line)));
    let title = paint(BOLD, section.title);
    writeln!(out, "{mark} {title}{}", lead.unwrap_or_default())?;
    for line in lines {
        blocks::text(out, line)?;
    }
    let widest = section.shares.iter().map(|it| columns(&it.text)).max();
    let width = widest.unwrap_or_default();
    for share in &section.shares {
        let text = &share.text;
        writeln!(out, "    {text:width$}  {}", one_line(share.path))?;
    }
    // The findings of one run have the same advice, so that is printed once.
    for run in &section.findings {
        writeln!(out)?;
        for finding in run {
            write_finding(out, finding)?;
        }
        blocks::field(out, "to do", run[0].advice)?;
    }
    writeln!(out)
}

pub(super) fn write_finding(out: &mut dyn Write, finding: &Finding) -> io::Result<()> {
    let id = paint(DIM, one_line(&finding.id));
    let (Some(diff), Some(file)) = (&finding.diff, &finding.file) else {
        writeln!(out, "  {}  {id}", one_line(&finding.message))?;
        let mut lines = Vec::from_iter(finding.detail.iter().flat_map(|it| it.lines()));
        if lines.len() > DETAIL_HEAD + DETAIL_TAIL + 1 {
            lines.splice(DETAIL_HEAD..lines.len() - DETAIL_TAIL, ["…"]);
        }
        for line in lines {
            writeln!(out, "    {}", paint(DIM, for_terminal(line)))?;
        }
        return Ok(());
    };
    let place = paint(LABEL, format!("{}:{}", one_line(file), diff.line));
    writeln!(out, "  {place}  {id}")?;
    for (style, sign, line) in [(BAD, '-', &diff.before), (GOOD, '+', &diff.after)] {
        let line = paint(style, format!("{sign} {}", one_line(line)));
        writeln!(out, "    {line}")?;
    }
    Ok(())
}

pub(super) fn write_skipped(out: &mut dyn Write, skipped: &[Skipped]) -> io::Result<()> {
    for Skipped { name, reason } in skipped {
        let label = paint(CAUTION, "skipped");
        writeln!(out, "{label} {}: {}", one_line(name), one_line(reason))?;
    }
    match skipped {
        [] => Ok(()),
        _ => writeln!(out),
    }
}
