//! Prints the result of `judge audit` on the terminal: for each problem, its worst weaknesses
//! (*findings*), and then what each part of the audit measured.

use std::io::{self, Write};

use super::sections::{AuditSection, Outline};
use crate::report::escape::{for_terminal, one_line};
use crate::report::style::{BAD, BOLD, CAUTION, DIM, GOOD, LABEL, paint, write_line};
use crate::report::{Publish, blocks};
use judge_search::audit::{AuditResult, Finding, Skipped};

/// The lines shown from each end of a long detail. A traceback names its cause at the end.
const DETAIL_HEAD: usize = 2;
const DETAIL_TAIL: usize = 1;
/// This keeps a problem's report on one screen.
const FINDINGS_SHOWN: usize = 5;

pub fn write_audit(out: &mut dyn Write, audit: &AuditResult) -> io::Result<()> {
    if audit.problems.is_empty() {
        return Ok(());
    }
    for problem in &audit.problems {
        let outline = Outline::of(problem);
        write_title(out, outline.name, &outline.cases)?;
        write_worst(out, Vec::from_iter(problem.open_findings()))?;
        for section in &outline.sections {
            write_summary(out, section)?;
        }
        writeln!(out)?;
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

/// Prints the worst findings, taking one of each kind before a second of any.
fn write_worst(out: &mut dyn Write, mut findings: Vec<&Finding>) -> io::Result<()> {
    findings.sort_by_key(|it| (it.kind.rank(), it.kind as u8));
    let kinds = Vec::from_iter(findings.chunk_by(|a, b| a.kind == b.kind));
    let mut room = FINDINGS_SHOWN;
    for (at, alike) in kinds.iter().enumerate().take(FINDINGS_SHOWN) {
        let count = alike
            .len()
            .min(room.saturating_sub(kinds.len() - 1 - at).max(1));
        for finding in &alike[..count] {
            write_finding(out, finding)?;
        }
        blocks::field(out, "to do", alike[0].advice)?;
        room -= count;
    }
    write_more(out, findings.len(), FINDINGS_SHOWN - room)?;
    if findings.is_empty() {
        Ok(())
    } else {
        writeln!(out)
    }
}

/// Says how many of a list's items are not shown, if any.
pub(super) fn write_more(out: &mut dyn Write, count: usize, shown: usize) -> io::Result<()> {
    match count.saturating_sub(shown) {
        0 => Ok(()),
        more => write_line(
            out,
            DIM,
            format!("  and {more} more; --html and --json list all"),
        ),
    }
}

fn write_summary(out: &mut dyn Write, section: &AuditSection) -> io::Result<()> {
    let mark = if section.findings.is_empty() {
        paint(GOOD, "✓")
    } else {
        paint(CAUTION, "!")
    };
    let mut lines = section.summary.iter();
    let lead = lines.next().map(|line| format!(": {}", one_line(line)));
    let title = paint(BOLD, section.title);
    writeln!(out, "{mark} {title}{}", lead.unwrap_or_default())?;
    lines.try_for_each(|line| blocks::text(out, line))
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
