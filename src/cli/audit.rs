//! `judge audit`, which measures how strong a test suite is: its flags, and the checks that they
//! ask for. The score is the share of *mutants* (right solutions with a small fault put in) caught.

use std::io::{self, Write};
use std::time::Duration;

use super::reports::Reports;
use super::session::{Exit, Report, Session};
use crate::report::{self, Document};
use judge_exec::error::{Error, Result};
use judge_exec::verdict::parse_duration;
use judge_judging::run;
use judge_search::audit::{self, AuditResult, Part, Sampling};

/// Measure how strong the suite and the checker are
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  judge audit --html audit.html  everything, with a page to read
  judge audit --min-score 95     in CI: fail if under 95% of the mutants are caught
  judge audit --only checker     just try the checker and the validators")]
pub struct Args {
    /// Exit with 1 if a suite catches a smaller share of its mutants
    #[arg(long, value_name = "PERCENT", value_parser = percentage)]
    min_score: Option<f64>,
    /// Only these parts of the audit
    #[arg(long, value_name = "PART", value_enum, value_delimiter = ',')]
    only: Vec<Part>,
    /// The time for each problem's mutants; if they need more, a sample is taken [default: 5m]
    #[arg(long, value_name = "TIME", value_parser = parse_duration, help_heading = "Mutants")]
    budget: Option<Duration>,
    /// Chooses the sample
    #[arg(long, value_name = "N", default_value_t = 0, help_heading = "Mutants")]
    seed: u64,
    #[command(flatten)]
    reports: Reports,
}

impl Report for AuditResult {
    const KIND: &str = "audit";

    fn as_expected(&self) -> bool {
        self.passes()
    }

    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        report::audit::write_audit(out, self)
    }
}

pub fn execute(args: &Args, session: &Session) -> Exit {
    (args.reports).report(session, |document| audit_all(args, session, document))
}

fn audit_all(args: &Args, session: &Session, document: &mut Document<AuditResult>) -> Result<()> {
    document.body.min_score = args.min_score;
    document.body.strict = session.global.strict;
    let mut parts = Part::ALL.to_vec();
    parts.retain(|part| args.only.is_empty() || args.only.contains(part));
    let sampling = Sampling::new(args.seed, args.budget);
    let audits = &mut document.body.problems;
    document.errors = session.for_each_problem(Ok, |engine, problem| {
        // For speed, let runs on small inputs share a process.
        engine.executor.allow_runs_in_place(true);
        if problem.cases.is_empty() {
            let help = "name their folder with --cases, or let `judge harden` find some";
            return Err(Error::new("nothing to audit: there are no cases").help(help));
        }
        let audit = audit::audit(engine, problem, &parts, sampling)?;
        // A score from only some mutants cannot pass `--min-score`: `left_undone` rules out exit 0.
        let counts = audit.mutants.as_ref().map(|it| it.total);
        if let Some(counts) = counts.filter(|it| args.min_score.is_some() && it.untried > 0) {
            let name = &problem.name;
            let untried = counts.untried;
            let sample = run::counted(counts.counted(), "mutant");
            let message =
                format!("{name}: --min-score goes by a sample of {sample}, with {untried} untried");
            engine.left_undone(&Error::new(message).help("a larger --budget carries on from here"));
        }
        if session.global.strict {
            audit.unjudged.iter().for_each(|it| engine.left_undone(it));
        }
        let mut errors = Vec::new();
        if audit.score.is_none() && (args.min_score.is_some() || parts == [Part::Mutants]) {
            let lack = match args.min_score {
                Some(_) => "--min-score has no score to go by",
                None => "nothing was audited",
            };
            let help = "it needs the part `mutants`, and an accepted solution to mutate";
            errors.push(Error::new(format!("{lack}: no mutant was tried")).help(help));
        }
        audits.push(audit);
        Ok(errors)
    })?;
    Ok(())
}

/// Reads `95`, `95%` or `0.95`. Nobody would ask for one per cent, so `1` means 100%.
fn percentage(text: &str) -> Result<f64, String> {
    let invalid = || "it must be a percentage from 0 to 100, such as 95".to_owned();
    let digits = text.strip_suffix('%').unwrap_or(text);
    let mut percent = digits.parse::<f64>().map_err(|_| invalid())?;
    if percent <= 1.0 && !text.ends_with('%') {
        // Rounded, so that 0.57 is exactly 57.
        percent = (percent * 1e8).round() / 1e6;
    }
    let is_valid = (0.0..=100.0).contains(&percent);
    is_valid.then_some(percent).ok_or_else(invalid)
}
