//! The text of an audit, which the terminal and the HTML page share.

use serde::Serialize;

use judge_judging::run::{counted, show_ms};
use judge_search::audit::{
    Catches, Finding, MutantCounts, Part, ProblemAudit, Skipped, TimedRun, Timing,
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
    /// The findings that are not waived, in runs that share their advice.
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
        let sections = Part::ALL
            .into_iter()
            .map(|part| AuditSection::of(audit, part));
        let has_content = |it: &AuditSection| !(it.summary.is_empty() && it.findings.is_empty());
        Self {
            name: &audit.name,
            cases: counted(audit.case_count, "case"),
            sections: sections.filter(has_content).collect(),
            skipped: &audit.skipped,
        }
    }
}

impl<'a> AuditSection<'a> {
    fn of(audit: &'a ProblemAudit, part: Part) -> Self {
        let (title, summary) = match part {
            Part::Mutants => ("Mutants", audit.mutants.as_ref().map(|it| counts(it.total))),
            Part::Inputs => ("Inputs", bounds(audit)),
            Part::Submissions => ("Wrong submissions", audit.catches.as_ref().map(catches)),
            Part::Checker => ("Checker and validators", Some(probes(audit))),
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

/// Rounded down, so that a score never seems to meet a `--min-score` that it misses.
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
                let unit = if it.complete { "" } else { " or more" };
                share(
                    &*it.path,
                    it.cases.len(),
                    audit.case_count,
                    &format!(" cases{unit}"),
                )
            })
            .collect(),
        _ => Vec::new(),
    }
}

pub fn counts(counts: MutantCounts) -> Vec<String> {
    let (caught, counted, cut_short) = (counts.caught, counts.counted(), counts.cut_short);
    let mut lines = vec![match counts.score() {
        Some(score) => format!("{caught} of {counted} caught ({})", percent(score)),
        None => "none to count".to_owned(),
    }];
    if cut_short > 0 {
        lines.push(format!(
            "{cut_short} of those ran so long that they were cut short"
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
    let gaps = audit.gaps.iter().filter(|gap| gap.waived.is_none());
    let gaps = gaps.map(|gap| format!("`judge harden` can close {}: {}", gap.id, gap.message));
    Some(
        [format!("{} of {total} reached", bounds.reached)]
            .into_iter()
            .chain(gaps)
            .collect(),
    )
}

fn catches(catches: &Catches) -> Vec<String> {
    let all = &catches.submissions;
    let caught = all.iter().filter(|it| !it.cases.is_empty()).count();
    let mut lines = vec![format!("{caught} of {} caught", all.len())];
    if caught > 0 {
        let set = catches.smallest_set.join(", ");
        lines.push(format!("the fewest cases that catch them: {set}"));
    }
    lines
}

fn probes(audit: &ProblemAudit) -> Vec<String> {
    let shown = [
        (audit.checker_probes, "altered output"),
        (audit.validator_probes, "altered input"),
    ];
    let shown = shown.map(|(count, noun)| count.map(|count| counted(count, noun)));
    let shown = Vec::from_iter(shown.into_iter().flatten());
    Vec::from_iter((!shown.is_empty()).then(|| format!("{} tried", shown.join(" and "))))
}

fn timing(timing: &Timing) -> Vec<String> {
    let from = show_ms(timing.from_ms);
    let range = match timing.to_ms {
        None => format!("any limit from {from} will do"),
        Some(to) if to < timing.from_ms => "no limit leaves a margin on both sides".to_owned(),
        Some(to) => format!("any limit from {from} to {} will do", show_ms(to)),
    };
    let suggestion = match timing.suggested_ms == timing.limit_ms {
        true => format!("keep {}", show_ms(timing.limit_ms)),
        false => format!("try {}", show_ms(timing.suggested_ms)),
    };
    let measured = |who: &str, it: &TimedRun| {
        let (over, time) = (if it.stopped { "over " } else { "" }, show_ms(it.cpu_ms));
        format!("{who}: {}, {over}{time} on {}", it.path, it.case)
    };
    let mut lines = vec![
        format!("{range}; {suggestion}"),
        measured("slowest accepted", &timing.slowest_accepted),
    ];
    lines.extend((timing.fastest_too_slow.iter()).map(|it| measured("fastest too slow", it)));
    lines
}
