//! `judge export`

use std::io::{self, Write};
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Serialize;

use super::session::{Exit, Report, Session};
use crate::error::{Error, Result, shown};
use crate::export::{self, Draft, Format};
use crate::judging::{counted, infer_time_limit};
use crate::report::Document;
use crate::report::escape::one_line;
use crate::suite::{Preparation, Suite};
use crate::trial::{Harness, Needs};

/// Write the problem as a package for another system
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  judge export kattis sum.zip -p sum    for Kattis or DOMjudge
  judge export plain out/ -C package    cases as oj has them, from any format")]
pub struct Args {
    #[arg(value_name = "FORMAT")]
    target: Format,
    /// A new folder or zip. Several problems get a subfolder each
    #[arg(value_name = "DEST")]
    destination: PathBuf,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct ExportResult {
    problems: Vec<Exported>,
}

#[derive(Serialize, JsonSchema)]
struct Exported {
    name: String,
    path: String,
    cases: usize,
    submissions: usize,
}

pub fn execute(args: &Args, session: &Session) -> Exit {
    session.report(|document| export_all(args, session, document))
}

fn export_all(args: &Args, session: &Session, document: &mut Document<ExportResult>) -> Result<()> {
    let mut problems = session.problems()?;
    let engine = session.engine(&problems)?;
    let draft = Draft::new(&args.destination)?;
    let is_contest = problems.len() > 1;
    let mut exported = Vec::new();
    for problem in &mut problems {
        if problem.cases.is_empty() {
            return Err(Error::new(format!(
                "nothing to export: {} has no cases",
                problem.name
            )));
        }
        infer_time_limit(&engine, problem)?;
        let (harness, _) = Harness::new(&engine, problem, Needs::ALL, &[])?;
        let suite = Suite::prepare(&harness, Preparation::FOR_JUDGING)?;
        let subfolder = if is_contest {
            problem.name.as_str()
        } else {
            ""
        };
        let submissions =
            export::write(args.target, &harness, &suite, &draft.root().join(subfolder))?;
        exported.push(Exported {
            name: problem.name.clone(),
            path: shown(args.destination.join(subfolder).components().as_path()),
            cases: suite.cases.len(),
            submissions,
        });
    }
    draft.publish()?;
    document.body.problems = exported;
    Ok(())
}

impl Report for ExportResult {
    const KIND: &str = "export";

    fn as_expected(&self) -> bool {
        true
    }

    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        self.problems.iter().try_for_each(|problem| {
            let (cases, submissions) = (
                counted(problem.cases, "case"),
                counted(problem.submissions, "submission"),
            );
            let line = format!(
                "{}: {cases} and {submissions} in {}",
                problem.name, problem.path
            );
            writeln!(out, "{}", one_line(&line))
        })
    }
}
