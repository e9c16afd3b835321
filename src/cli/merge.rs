//! `judge merge`: joins the reports of *shards*, the parts of a command that `--shard` has split.

use std::path::PathBuf;

use serde::de::DeserializeOwned;

use super::grade;
use super::reports::Reports;
use super::session::{Exit, Report, Session};
use super::spread::join;
use crate::cluster::{ShardReport, Sharded};
use crate::grade::GradeResult;
use crate::report::Document;
use crate::report::stored::{StoredReport, against_baseline};
use judge_exec::error::{Error, Result};
use judge_judging::run::RunResult;
use judge_search::StressResult;

/// Join the JSON reports of shards, with the verdicts and exit status of an unsharded run
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  judge run --shard 1/2 --json 1.json
  judge run --shard 2/2 --json 2.json
  judge merge 1.json 2.json --html report.html")]
pub struct Args {
    /// Reports of `run`, `stress` or `grade` with `--shard`, in any order
    #[arg(value_name = "REPORT", required = true)]
    parts: Vec<PathBuf>,
    /// List what changed since this JSON report, and fail only on regressions
    #[arg(long, value_name = "REPORT")]
    baseline: Option<PathBuf>,
    /// For reports of `grade`: write a page for each student into this folder
    #[arg(long, value_name = "DIR")]
    feedback: Option<PathBuf>,
    #[command(flatten)]
    reports: Reports,
}

pub fn execute(args: &Args, session: &Session) -> Exit {
    let parts = args.parts.iter().map(|path| StoredReport::read(path));
    let parts: Result<Vec<_>> = parts.collect();
    let are_of = |kind| parts.as_ref().is_ok_and(|parts| parts[0].is_of(kind));
    if are_of(GradeResult::KIND) {
        let document = session.document(|document| merge(&parts?, session, document));
        return grade::deliver(
            session,
            args.reports.clone(),
            args.feedback.as_deref(),
            document,
        );
    }
    if are_of(StressResult::KIND) && args.feedback.is_none() {
        let work = |document: &mut Document<StressResult>| merge(&parts?, session, document);
        return args.reports.report(session, work);
    }
    // An error, such as a report that cannot be read, goes into a report of kind `run` too.
    args.reports.report(session, |document| {
        against_baseline(
            args.baseline.as_deref(),
            document,
            |document, _: Option<&RunResult>| {
                let parts = parts?;
                if args.feedback.is_some() {
                    return Err(Error::new("--feedback is for the reports of `judge grade`"));
                }
                merge(&parts, session, document)
            },
        )
    })
}

fn merge<T: Report + Sharded + DeserializeOwned>(
    parts: &[StoredReport],
    session: &Session,
    document: &mut Document<T>,
) -> Result<()> {
    let parse = |part: &StoredReport| {
        Ok(ShardReport {
            path: part.path.to_owned(),
            document: part.parse(T::KIND)?,
        })
    };
    let parts = parts.iter().map(parse).collect::<Result<_>>()?;
    join(parts, session, document)
}
