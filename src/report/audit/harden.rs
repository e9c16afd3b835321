//! What hardening added, and what resisted it.

use std::collections::HashSet;
use std::io::{self, Write};

use super::published;
use super::sections::tally;
use super::text::{write_finding, write_skipped, write_title};
use crate::audit::{Added, FindingKind, HardenResult, ProblemHardening, Resisted};
use crate::judging::counted;
use crate::report::escape::one_line;
use crate::report::style::{BOLD, CAUTION, DIM, GOOD, paint, unstyled};
use crate::report::{Finding, Publish, blocks};

/// The note beside a case, and the JSON report, list them all.
const CATCHES_SHOWN: usize = 3;

impl Publish for HardenResult {
    fn headline(&self) -> String {
        let verb = if self.dry_run { "would add" } else { "added" };
        let verdict = |problem: &ProblemHardening| {
            let catches = problem.added.iter().flat_map(|case| &case.catches);
            let settled = HashSet::<_>::from_iter(catches.map(|it| &it.id)).len();
            let cases = counted(problem.added.len(), "case");
            let (name, left) = (&problem.name, problem.resisted.len());
            match (settled, left) {
                (0, 0) => format!("{name}: nothing to add"),
                _ => format!(
                    "{name}: {verb} {cases} for {}, {left} left",
                    counted(settled, "finding")
                ),
            }
        };
        match &self.problems[..] {
            [] => "nothing was hardened".to_owned(),
            problems => Vec::from_iter(problems.iter().map(verdict)).join("; "),
        }
    }

    /// In a dry run the missing cases are still to be added, so they count too.
    fn findings(&self) -> io::Result<Vec<Finding>> {
        let mut findings = Vec::new();
        for problem in &self.problems {
            for case in problem.added.iter().filter(|_| self.dry_run) {
                findings.push(Finding {
                    file: None,
                    line: None,
                    title: format!("{} lacks a case", problem.name),
                    detail: unstyled(|out| write_added(out, case))?,
                });
            }
            findings.extend(problem.resisted.iter().map(|it| Finding {
                title: format!("{} ({})", it.finding.message, resistance(it)),
                ..published(&it.finding)
            }));
        }
        Ok(findings)
    }
}

pub fn write_hardening(out: &mut dyn Write, result: &HardenResult) -> io::Result<()> {
    if result.problems.is_empty() {
        return Ok(());
    }
    for problem in &result.problems {
        let (before, tried) = (&tally(problem.mutants)[0], problem.inputs_tried as usize);
        let note = format!(
            "mutants before: {before}; {} tried",
            counted(tried, "input")
        );
        write_title(out, &problem.name, &note)?;
        for case in &problem.added {
            write_added(out, case)?;
            writeln!(out)?;
        }
        if problem.mutants.untried > 0 {
            let untried = counted(problem.mutants.untried, "mutant");
            let advice = "a larger --budget goes on from here";
            writeln!(
                out,
                "{} {untried} not tried: {advice}\n",
                paint(CAUTION, "!")
            )?;
        }
        if !problem.resisted.is_empty() {
            writeln!(
                out,
                "{} {}",
                paint(CAUTION, "!"),
                paint(BOLD, "No case was found for these")
            )?;
            for it in &problem.resisted {
                write_finding(out, &it.finding)?;
                writeln!(out, "    {}", paint(DIM, resistance(it)))?;
            }
            let advice = "read each; then waive it in judge.toml, or raise --runs and --budget";
            blocks::field(out, "to do", advice)?;
            writeln!(out)?;
        }
        write_skipped(out, &problem.skipped)?;
    }
    writeln!(out, "{}", paint(BOLD, one_line(&result.headline())))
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

fn resistance(resisted: &Resisted) -> String {
    let tried = counted(resisted.inputs_tried as usize, "input");
    match resisted.finding.kind {
        FindingKind::Mutant => format!("possibly equivalent: {tried} tried"),
        _ => format!("{tried} tried"),
    }
}
