//! Puts the results of `judge audit`, which measures how strong a test suite is, into words for the
//! terminal and the HTML page. A *mutant* is a right solution with a small fault put in, which some
//! case should *catch*. A *waived* finding is one that the author has accepted.

use serde::Serialize;

use judge_judging::run::{counted, show_ms};
use judge_search::audit::{
    Catches, Finding, FindingKind, MutantCounts, Part, ProblemAudit, Skipped, TimedRun, Timing,
};

/// One problem's audit.
#[derive(Serialize)]
pub struct Outline<'a> {
    pub name: &'a str,
    pub cases: String,
    pub sections: Vec<AuditSection<'a>>,
    pub skipped: &'a [Skipped],
}

/// One part of an audit.
#[derive(Serialize)]
pub struct AuditSection<'a> {
    pub title: &'static str,
    /// What was measured. The first line sums it up.
    pub summary: Vec<String>,
    pub shares: Vec<Proportion<'a>>,
    /// The findings that are not waived, grouped by kind, since those of a kind share their advice.
    pub findings: Vec<Vec<&'a Finding>>,
    pub waived: Vec<&'a Finding>,
}

/// How many of a source's mutants are caught, or how many cases catch a submission.
#[derive(Serialize)]
pub struct Proportion<'a> {
    pub path: &'a str,
    pub part: usize,
    pub whole: usize,
    pub text: String,
}

impl<'a> Outline<'a> {
    pub fn of(audit: &'a ProblemAudit) -> Self {
        let sections = Part::ALL.map(|part| AuditSection::of(audit, part));
        let has_content = |it: &AuditSection| !(it.summary.is_empty() && it.findings.is_empty());
        Self {
            name: &audit.name,
            cases: counted(audit.case_count, "case"),
            sections: sections.into_iter().filter(has_content).collect(),
            skipped: &audit.skipped,
        }
    }
}

impl<'a> AuditSection<'a> {
    fn of(audit: &'a ProblemAudit, part: Part) -> Self {
        let (title, summary) = match part {
            Part::Mutants => ("Mutants", audit.mutants.as_ref().map(|it| counts(it.total))),
            Part::Inputs => ("Inputs", bounds(audit)),
            Part::Submissions => (
                "Wrong submissions",
                (audit.catches.as_ref()).map(|it| catches(it, &audit.findings)),
            ),
            Part::Checker => ("Checker and validators", probes(audit)),
            Part::Time => ("Time", audit.time.as_ref().map(timing)),
        };
        let own = audit.findings.iter().filter(|it| it.part == part);
        let (waived, mut open): (Vec<_>, Vec<_>) = own.partition(|it| it.waived.is_some());
        open.sort_by_key(|finding| finding.kind as u8);
        Self {
            title,
            summary: summary.unwrap_or_default(),
            shares: shares(audit, part),
            findings: (open.chunk_by(|a, b| a.kind == b.kind).map(<[_]>::to_vec)).collect(),
            waived,
        }
    }
}

/// Formats a percentage. It is rounded down, so that it never seems to meet a missed `--min-score`.
pub fn percent(score: f64) -> String {
    format!("{}%", (score * 10.0 + 1e-9).floor() / 10.0)
}

fn shares(audit: &ProblemAudit, part: Part) -> Vec<Proportion<'_>> {
    let share = |path, part, whole, unit: &str| Proportion {
        path,
        part,
        whole,
        text: format!("{part} of {whole}{unit}"),
    };
    match (part, &audit.mutants, &audit.catches) {
        (Part::Mutants, Some(mutants), _) => (mutants.sources.iter())
            .map(|it| share(&*it.path, it.counts.caught, it.counts.counted(), ""))
            .collect(),
        (Part::Submissions, _, Some(catches)) => (catches.submissions.iter())
            .map(|it| {
                let unit = if it.complete {
                    " cases"
                } else {
                    " cases or more"
                };
                share(&*it.path, it.cases.len(), audit.case_count, unit)
            })
            .collect(),
        _ => Vec::new(),
    }
}

/// How many mutants were caught, as in `9 of 10 caught (90%)`.
pub fn caught_share(counts: MutantCounts) -> String {
    let Some(score) = counts.score() else {
        return "none to count".to_owned();
    };
    let all = counts.counted();
    format!("{} of {all} caught ({})", counts.caught, percent(score))
}

fn counts(counts: MutantCounts) -> Vec<String> {
    let mut lines = vec![caught_share(counts)];
    if counts.cut_short > 0 {
        let some = counts.cut_short;
        lines.push(format!(
            "{some} of those ran so long that they were cut short"
        ));
    }
    let uncounted = [
        (counts.unbuilt, "failed to build"),
        (counts.same_binary, "built to the same binary"),
        (counts.waived, "waived"),
        (counts.untried, "beyond the --budget"),
    ];
    let uncounted = uncounted.iter().filter(|(count, _)| *count > 0);
    let uncounted = Vec::from_iter(uncounted.map(|(count, why)| format!("{count} {why}")));
    if !uncounted.is_empty() {
        lines.push(format!("not counted: {}", uncounted.join(", ")));
    }
    lines
}

fn bounds(audit: &ProblemAudit) -> Option<Vec<String>> {
    let bounds = audit.bounds?;
    let total = counted(bounds.total, "bound");
    let mut lines = vec![format!("{} of {total} reached", bounds.reached)];
    let gaps = audit.gaps.iter().filter(|gap| gap.waived.is_none());
    let ids = Vec::from_iter(gaps.map(|gap| &*gap.id));
    if !ids.is_empty() {
        lines.push(format!("`judge harden` can close {}", shortened(&ids)));
    }
    Some(lines)
}

/// The first few of `items`, and how many follow.
fn shortened(items: &[&str]) -> String {
    const SHOWN: usize = 4;
    match items.split_at_checked(SHOWN) {
        Some((shown, rest)) if !rest.is_empty() => {
            format!("{} and {} more", shown.join(", "), rest.len())
        }
        _ => items.join(", "),
    }
}

fn catches(catches: &Catches, findings: &[Finding]) -> Vec<String> {
    let all = &catches.submissions;
    let uncaught = findings
        .iter()
        .filter(|it| it.kind == FindingKind::Uncaught);
    let is_caught = |path: &String| uncaught.clone().all(|it| it.file.as_ref() != Some(path));
    let caught = all.iter().filter(|it| is_caught(&it.path)).count();
    let mut lines = vec![format!("{caught} of {} caught", all.len())];
    if caught > 0 {
        let set = shortened(&Vec::from_iter(catches.smallest_set.iter().map(|it| &**it)));
        lines.push(format!("the fewest cases that catch them: {set}"));
    }
    lines
}

fn probes(audit: &ProblemAudit) -> Option<Vec<String>> {
    let outputs = audit.checker_probes.map(|n| counted(n, "altered output"));
    let inputs = audit.validator_probes.map(|n| counted(n, "altered input"));
    let tried = Vec::from_iter(outputs.into_iter().chain(inputs)).join(" and ");
    (!tried.is_empty()).then(|| vec![format!("{tried} tried")])
}

fn timing(timing: &Timing) -> Vec<String> {
    let from = show_ms(timing.from_ms);
    let range = match timing.to_ms {
        None => format!("any limit from {from} will do"),
        Some(to) if to < timing.from_ms => "no limit leaves a margin on both sides".to_owned(),
        Some(to) => format!("any limit from {from} to {} will do", show_ms(to)),
    };
    let is_right = timing.suggested_ms == timing.limit_ms;
    let verb = if is_right { "keep" } else { "try" };
    let measured = |who: &str, it: &TimedRun| {
        let over = if it.stopped { "over " } else { "" };
        let time = show_ms(it.cpu_ms);
        format!("{who}: {}, {over}{time} on {}", it.path, it.case)
    };
    let mut lines = vec![
        format!("{range}; {verb} {}", show_ms(timing.suggested_ms)),
        measured("slowest accepted", &timing.slowest_accepted),
    ];
    lines.extend((timing.fastest_too_slow.iter()).map(|it| measured("fastest too slow", it)));
    lines
}
