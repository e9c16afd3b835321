//! `judge harden`, which adds cases to a suite to close the gaps that an audit finds. This file has
//! its flags and its exit status.

use std::io::{self, Write};
use std::time::Duration;

use super::guess::{Clues, guess_description};
use super::reports::Reports;
use super::session::{Exit, Report, Session};
use crate::report::{self, Document};
use judge_exec::verdict::{parse_duration, parse_size};
use judge_search::audit::{self, FindingKind, HardenResult, Hardening};

/// The time for the search, unless `--budget` gives another.
const SEARCH_BUDGET: Duration = Duration::from_secs(12);

/// Add the cases that make the suite strongest, within a budget
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  judge harden --dry-run                    show the cases, and write nothing
  judge harden --max-cases 40 --budget 2m   a smaller suite, from a longer search")]
pub struct Args {
    /// Only show the cases
    #[arg(long)]
    dry_run: bool,
    /// The most cases that the whole suite may have
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u32).range(1..))]
    max_cases: u32,
    /// The most that the whole suite may take up, with its answers
    #[arg(long, value_name = "SIZE", default_value = "64MiB", value_parser = parse_size)]
    max_size: u64,
    /// Search for about this long [default: 12s, or no limit with --runs]
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    budget: Option<Duration>,
    /// Try this many small inputs, whatever time that takes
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
        seed: args.seed,
        budget: args.budget.or(args.runs.is_none().then_some(SEARCH_BUDGET)),
        max_cases: args.max_cases as usize,
        max_size: args.max_size,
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
