//! `judge shrink`

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::reports::Reports;
use super::search::{Inputs, Job, SHRINK_BUDGET};
use super::session::{Exit, Session};
use crate::data::Data;
use crate::error::{Context, Error, Result, shown};
use crate::exec::NEVER;
use crate::input::Spacing;
use crate::report::Document;
use crate::search::{Candidate, Effort, Mode, Sources, StressResult};
use crate::verdict::parse_duration;

/// Shrink an input on which a solution fails
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  judge shrink a.cpp big.in --reference brute.py --spec a.spec
  judge shrink a.cpp big.in -C package.zip       by lines and tokens, as its validator allows")]
pub struct Args {
    /// A source file, folder or executable
    solution: PathBuf,
    /// The failing input
    input: PathBuf,
    /// Try at most this many smaller inputs; 0 only judges the given one
    #[arg(long, value_name = "N")]
    runs: Option<u64>,
    /// Stop shrinking after this long [default: 30s]
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    budget: Option<Duration>,
    /// Add the result to the suite, under found/
    #[arg(long)]
    save: bool,
    #[command(flatten)]
    reports: Reports,
}

pub fn execute(args: &Args, session: &Session) -> Exit {
    args.reports
        .report(session, |document| shrink(args, session, document))
}

fn shrink(args: &Args, session: &Session, document: &mut Document<StressResult>) -> Result<()> {
    let problem = session.problem(&[&args.solution, &args.input])?;
    let input = Data::read_text(&args.input)?;
    let job = Job {
        solution: &args.solution,
        inputs: Inputs::Given(&args.input),
        effort: Effort {
            runs: args.runs.unwrap_or(u64::MAX),
            ..Effort::new(args.budget.unwrap_or(SHRINK_BUDGET))
        },
        save: args.save,
        illustrate: args.reports.html.is_some(),
    };
    job.run(session, problem, &mut document.body, |stress, result| {
        let input = vetted(stress.sources, input, &args.input)?;
        stress.shrink(Candidate::new(input, shown(&args.input)), result)?;
        result.mode = Some(Mode::Shrink);
        if result.counterexample.is_some()
            && args.runs != Some(0)
            && stress.sources.spec().is_none()
            && !stress.sources.has_validators()
        {
            let warning = Error::new(
                "the input is not shrunk, since nothing says which smaller ones are valid",
            );
            session.warn(
                &warning.help("describe the input with --spec, or name a program with --validator"),
            );
        }
        Ok(())
    })
}

/// The input as programs get it. A solution cannot be blamed for an invalid one.
fn vetted(sources: &Sources, mut input: Data, path: &Path) -> Result<Data> {
    let harness = sources.harness;
    let invalid = |objection: Error| objection.in_file(path).during("invalid input");
    if let Some(objection) = harness.validate_by_description(&input, Spacing::Lenient)? {
        return Err(invalid(objection));
    }
    if let Some((spec, objection)) = sources
        .spec()
        .zip(harness.validate_by_description(&input, Spacing::Strict)?)
    {
        harness.engine.warn(
            &objection
                .in_file(path)
                .help("stray spaces and blank lines are left out"),
        );
        input = spec
            .respaced(&input.to_vec().on_path("read", path)?)
            .on_path("read", path)?
            .into();
    }
    match harness.validate_by_programs(sources.trial(&input, NEVER))? {
        Some(objection) => Err(invalid(objection)),
        None => Ok(input),
    }
}
