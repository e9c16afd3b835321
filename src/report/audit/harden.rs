//! The report of `judge harden`: the test cases that it added, and the findings that remain. A
//! *finding* is a weakness of the test suite, such as a faulty copy of a solution (a *mutant*) that
//! passes every case. A new case *settles* a finding if it removes that weakness.

use std::collections::HashSet;
use std::io::{self, Write};

use super::sections::caught_share;
use super::text::{write_finding, write_skipped, write_title};
use super::{joined, notice};
use crate::report::escape::one_line;
use crate::report::style::{BOLD, CAUTION, DIM, GOOD, paint, unstyled, write_line};
use crate::report::{Notice, Publish, blocks, terminal};
use judge_judging::run::counted;
use judge_search::audit::{Added, FindingKind, HardenResult, ProblemHardening, Resisted};

/// The most findings listed under an added case. Its `.desc` file and the JSON report list all.
const CATCHES_SHOWN: usize = 3;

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
        let note = format!("mutants before: {before}; {tried} tried");
        write_title(out, &problem.name, &note)?;
        for case in &problem.added {
            write_added(out, case)?;
            writeln!(out)?;
        }
        if problem.mutants.untried > 0 {
            let untried = counted(problem.mutants.untried, "mutant");
            let advice = "a larger --budget goes on from here";
            writeln!(out, "{mark} {untried} not tried: {advice}\n")?;
        }
        if !problem.resisted.is_empty() {
            let title = paint(BOLD, "No case was found for these");
            writeln!(out, "{mark} {title}")?;
            for it in &problem.resisted {
                write_finding(out, &it.finding)?;
                writeln!(out, "    {}", paint(DIM, resistance(it)))?;
            }
            let advice = "read each; then waive it in judge.toml, or raise --runs and --budget";
            blocks::field(out, "to do", advice)?;
            writeln!(out)?;
        }
        write_skipped(out, &problem.skipped)?;
        if let Some(guess) = &problem.guess {
            terminal::write_guess(out, guess)?;
        }
    }
    write_line(out, BOLD, one_line(&result.headline()))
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
        FindingKind::Mutant => format!("possibly equivalent: {tried} tried"),
        _ => format!("{tried} tried"),
    }
}
