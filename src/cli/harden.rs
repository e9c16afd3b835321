//! `judge harden`, which adds cases to a suite to close the gaps that an audit finds. This file has
//! its flags and its exit status.

use std::io::{self, Write};
use std::time::Duration;

use super::guess::{Clues, guess_description};
use super::reports::Reports;
use super::session::{Exit, Report, Session};
use crate::report::{self, Document};
use judge_exec::verdict::parse_duration;
use judge_search::audit::{self, FindingKind, HardenResult, Hardening, Sampling};

/// The time for each search, unless `--budget` gives another.
const SEARCH_BUDGET: Duration = Duration::from_secs(60);

/// Add the cases that the audit shows to be missing
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  judge harden --dry-run                   show the cases, and write nothing
  judge harden --runs 200000 --budget 10m  search for longer")]
pub struct Args {
    /// Only show the cases
    #[arg(long)]
    dry_run: bool,
    /// The time for the mutants, and for each of the three searches [default: 5m, then 1m]
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    budget: Option<Duration>,
    /// Stop searching after this many inputs [default: 20000]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=1 << 40))]
    #[arg(help_heading = "Search")]
    runs: Option<u64>,
    /// Another seed gives other inputs, and another sample of mutants
    #[arg(long, value_name = "N", default_value_t = 0, help_heading = "Search")]
    seed: u64,
    #[command(flatten)]
    reports: Reports,
}

impl Report for HardenResult {
    const KIND: &str = "harden";

    /// Of the findings that no new case settled, only an uncaught wrong submission is a failure. A
    /// mutant (an accepted solution with a small change) may well be still correct.
    fn as_expected(&self) -> bool {
        let mut resisted = self.problems.iter().flat_map(|it| &it.resisted);
        resisted.all(|it| it.finding.kind != FindingKind::Uncaught)
    }

    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        report::audit::write_hardening(out, self)
    }
}

pub fn execute(args: &Args, session: &Session) -> Exit {
    let plan = Hardening {
        sampling: Sampling::new(args.seed, args.budget),
        budget: args.budget.unwrap_or(SEARCH_BUDGET),
        runs: args.runs,
        dry_run: args.dry_run,
    };
    let work = |document: &mut Document<HardenResult>| {
        document.body.dry_run = plan.dry_run;
        let problems = &mut document.body.problems;
        document.errors = session.for_each_problem(Ok, |engine, problem| {
            // For speed, many runs on small inputs may share one process.
            engine.executor.allow_runs_in_place(true);
            let guess = guess_description(session, engine, problem, Clues::default())?;
            problems.push(audit::harden(engine, problem, guess, plan)?);
            Ok(Vec::new())
        })?;
        Ok(())
    };
    args.reports.report(session, work)
}
