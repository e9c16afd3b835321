//! The report of `judge harden`: the test cases that it added, and the findings that remain. A
//! *finding* is a weakness of the test suite, such as a faulty copy of a solution (a *mutant*) that
//! passes every case. A new case *settles* a finding if it removes that weakness.

use std::collections::HashSet;
use std::io::{self, Write};

use super::sections::caught_share;
use super::text::{write_finding, write_more, write_skipped, write_title};
use super::{joined, notice};
use crate::report::escape::one_line;
use crate::report::style::{BOLD, CAUTION, DIM, GOOD, paint, unstyled, write_line};
use crate::report::{Notice, Publish, blocks, terminal};
use judge_judging::run::{counted, show_kib};
use judge_search::audit::{Added, FindingKind, HardenResult, ProblemHardening, Resisted};

/// The most findings listed under an added case. Its `.desc` file and the JSON report list all.
const CATCHES_SHOWN: usize = 3;
/// These keep a problem's report on one screen.
const CASES_SHOWN: usize = 4;
const RESISTED_SHOWN: usize = 3;

impl Publish for HardenResult {
    fn headline(&self) -> String {
        let verb = if self.dry_run { "would add" } else { "added" };
        let verdict = |problem: &ProblemHardening| {
            let catches = problem.added.iter().flat_map(|case| &case.catches);
            let settled = HashSet::<_>::from_iter(catches.map(|it| &it.id)).len();
            let cases = counted(problem.added.len(), "case");
            let name = &problem.name;
            let left = problem.resisted.len();
            if settled == 0 && left == 0 {
                return format!("{name}: nothing to add");
            }
            let findings = counted(settled, "finding");
            format!("{name}: {verb} {cases} for {findings}, {left} left")
        };
        joined(self.problems.iter().map(verdict), "nothing was hardened")
    }

    /// A notice for each remaining finding, and in a dry run for each case that is still to add.
    fn notices(&self) -> Vec<Notice> {
        let mut findings = Vec::new();
        for problem in &self.problems {
            if self.dry_run {
                for case in &problem.added {
                    let title = format!("{} lacks a case", problem.name);
                    let detail = unstyled(|out| write_added(out, case));
                    findings.push(Notice::new(None, title, detail));
                }
            }
            findings.extend(problem.resisted.iter().map(|it| Notice {
                title: format!("{} ({})", it.finding.message, resistance(it)),
                ..notice(&it.finding)
            }));
        }
        findings
    }
}

pub fn write_hardening(out: &mut dyn Write, result: &HardenResult) -> io::Result<()> {
    if result.problems.is_empty() {
        return Ok(());
    }
    let mark = paint(CAUTION, "!");
    for problem in &result.problems {
        let before = caught_share(problem.mutants);
        let tried = counted(problem.inputs_tried as usize, "input");
        write_title(
            out,
            &problem.name,
            &format!("mutants before: {before}; {tried} tried"),
        )?;
        if !problem.resisted.is_empty() {
            writeln!(out, "{mark} {}", paint(BOLD, "No case was added for these"))?;
            for it in problem.resisted.iter().take(RESISTED_SHOWN) {
                write_finding(out, &it.finding)?;
                writeln!(out, "    {}", paint(DIM, resistance(it)))?;
            }
            write_more(out, problem.resisted.len(), RESISTED_SHOWN)?;
            let advice = "read each; then waive it in judge.toml, or raise --budget";
            blocks::field(out, "to do", advice)?;
            writeln!(out)?;
        }
        for case in problem.added.iter().take(CASES_SHOWN) {
            let name = paint(BOLD, one_line(case.path.as_deref().unwrap_or("a new case")));
            let reason = case.catches.first().map(|it| one_line(&it.message));
            writeln!(
                out,
                "{} {name}  {}",
                paint(GOOD, "+"),
                reason.unwrap_or_default()
            )?;
        }
        write_more(out, problem.added.len(), CASES_SHOWN)?;
        for note in notes(problem, result.dry_run) {
            writeln!(out, "{note}")?;
        }
        writeln!(out)?;
        write_skipped(out, &problem.skipped)?;
        if let Some(guess) = &problem.guess {
            terminal::write_guess(out, guess)?;
        }
    }
    write_line(out, BOLD, one_line(&result.headline()))
}

/// What became of the suite as a whole.
fn notes(problem: &ProblemHardening, dry_run: bool) -> Vec<String> {
    let (cases, size) = (
        counted(problem.case_count, "case"),
        show_kib(problem.bytes.div_ceil(1024)),
    );
    let mut notes = vec![format!(
        "The suite {} {cases}, of {size}.",
        if dry_run { "would have" } else { "has" }
    )];
    if problem.is_unchanged {
        notes.push("Nothing has changed since the last run. Another --seed searches again.".into());
    } else if problem.kept + problem.removed.len() > 0 {
        let (kept, removed) = (problem.kept, problem.removed.len());
        notes.push(format!(
            "Of the cases of earlier runs, {kept} stay and {removed} go."
        ));
    }
    if problem.was_over_budget && !problem.is_unchanged {
        let note = "It was already over --max-cases or --max-size, so it gets only what catches a survivor.";
        notes.push(note.into());
    }
    if problem.mutants.untried > 0 {
        let untried = counted(problem.mutants.untried, "mutant");
        notes.push(format!(
            "The --budget was too short to try {untried} on the whole suite."
        ));
    }
    notes
}

fn write_added(out: &mut dyn Write, case: &Added) -> io::Result<()> {
    let name = case.path.as_deref().unwrap_or("a new case, not written");
    writeln!(out, "{} {}", paint(GOOD, "+"), paint(BOLD, one_line(name)))?;
    blocks::head(out, "input", &case.input, blocks::BRIEF)?;
    blocks::head(out, "answer", &case.answer, blocks::BRIEF)?;
    for finding in case.catches.iter().take(CATCHES_SHOWN) {
        blocks::field(out, "settles", &finding.message)?;
    }
    match case.catches.len().saturating_sub(CATCHES_SHOWN) {
        0 => Ok(()),
        more => blocks::text(out, &format!("and {more} more")),
    }
}

/// How hard the search tried to find a case for a finding.
fn resistance(resisted: &Resisted) -> String {
    let tried = counted(resisted.inputs_tried as usize, "input");
    match resisted.finding.kind {
        _ if resisted.is_beyond_budget => {
            "an input was found, but not added; see --max-cases and --max-size".into()
        }
        FindingKind::Mutant => format!("possibly equivalent: {tried} tried"),
        _ => format!("{tried} tried"),
    }
}
