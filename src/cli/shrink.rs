//! `judge shrink`: makes a given failing input smaller, by the same job as `judge stress` uses.

use std::path::PathBuf;
use std::time::Duration;

use super::guess::Clues;
use super::implied::use_brute_force;
use super::reports::Reports;
use super::search::{SHRINK_BUDGET, StressJob};
use super::session::{Exit, Session};
use crate::report::Document;
use judge_exec::error::{Error, Result};
use judge_exec::verdict::parse_duration;
use judge_judging::trial::Needs;
use judge_search::{ShrinkLimits, Shrinking, StressResult};

/// Shrink an input on which a solution fails
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  judge shrink a.cpp big.in --reference brute.py --spec a.spec
  judge shrink a.cpp big.in -C package.zip       as its validator allows")]
pub struct Args {
    /// A source file, folder or executable
    solution: PathBuf,
    /// The failing input
    input: PathBuf,
    /// Add the result to the suite, under found/
    #[arg(long)]
    save: bool,
    /// Stop shrinking after this long [default: 30s]
    #[arg(long, value_name = "TIME", value_parser = parse_duration, help_heading = "Shrinking")]
    budget: Option<Duration>,
    /// Try at most this many smaller inputs; 0 only judges the given one
    #[arg(long, value_name = "N", help_heading = "Shrinking")]
    runs: Option<u64>,
    /// Use only inputs that belong to this group
    #[arg(long, value_name = "NAME", help_heading = "Shrinking")]
    group: Option<String>,
    /// The statement to guess from [default: statement.txt, or the package's]
    #[arg(long, value_name = "FILE", help_heading = "Shrinking")]
    pub statement: Option<PathBuf>,
    #[command(flatten)]
    reports: Reports,
}

pub fn execute(args: &Args, session: &Session) -> Exit {
    args.reports
        .report(session, |document| shrink(args, session, document))
}

fn shrink(args: &Args, session: &Session, document: &mut Document<StressResult>) -> Result<()> {
    let mut problem = session.problem(&[&args.solution, &args.input])?;
    use_brute_force(&mut problem, &args.solution)?;
    let job = StressJob {
        solution: &args.solution,
        group: args.group.as_deref(),
        input: &args.input,
        // What to guess the input's format from. `--runs 0` shrinks nothing, so it needs no format.
        clues: (args.runs != Some(0)).then_some(Clues {
            statement: args.statement.as_deref(),
            input: Some(&args.input),
        }),
        needs: Needs {
            generators: false,
            ..Needs::ALL
        },
        shrinking: ShrinkLimits {
            runs: args.runs.unwrap_or(u64::MAX),
            ..ShrinkLimits::new(args.budget.unwrap_or(SHRINK_BUDGET))
        },
        save: args.save,
        illustrate: args.reports.html.is_some(),
    };
    let result = &mut document.body;
    job.run(session, problem, result, |stress, _| {
        stress.shrink(&args.input)
    })?;
    let shrinking = result.counterexample.as_ref().map(|found| found.shrinking);
    if shrinking == Some(Shrinking::Impossible) && args.runs != Some(0) {
        let message = "the input is not shrunk, since nothing says which smaller ones are valid";
        let help = "describe the input with --spec, or name a program with --validator";
        session.warn(&Error::new(message).help(help));
    }
    Ok(())
}
