//! `judge grade`

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::reports::Reports;
use super::session::{Exit, Report, Session};
use super::spread::Spread;
use crate::error::Result;
use crate::grade::{Class, GradeResult, Grading};
use crate::report::{self, Document};

/// Grade a class's hand-ins, for a sheet of scores and a page of feedback for each student
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  judge grade submissions.zip --csv grades.csv --feedback feedback/
  judge grade class/ --roster names.txt --feedback feedback/ --counterexamples")]
pub struct Args {
    /// A folder or zip from Moodle, Canvas or GitHub Classroom, or with a folder for each student
    export: PathBuf,
    /// The class's names, one a line or as CSV, so that those who handed in nothing get a row
    #[arg(long, value_name = "FILE")]
    roster: Option<PathBuf>,
    /// Write a page for each student into this folder
    #[arg(long, value_name = "DIR")]
    feedback: Option<PathBuf>,
    /// Find a small failing input for each wrong solution, which is none of the secret cases
    #[arg(long)]
    counterexamples: bool,
    #[command(flatten)]
    spread: Spread,
    #[command(flatten)]
    reports: Reports,
}

impl Report for GradeResult {
    const KIND: &str = "grade";

    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        report::grade::write_text(out, self)
    }
}

pub fn execute(args: &Args, session: &Session) -> Exit {
    args.reports.report(session, |document| {
        match args.spread.on {
            Some(_) => args.spread.on_cluster(session, document)?,
            None => grade(args, session, document)?,
        }
        write_feedback(&document.body, args.feedback.as_deref())
    })
}

pub fn write_feedback(result: &GradeResult, folder: Option<&Path>) -> Result<()> {
    let folder = folder.filter(|_| !result.problems.is_empty());
    folder.map_or(Ok(()), |folder| {
        report::grade::write_feedback(result, folder)
    })
}

fn grade(args: &Args, session: &Session, document: &mut Document<GradeResult>) -> Result<()> {
    let settings = Grading {
        export: &args.export,
        roster: args.roster.as_deref(),
        shard: args.spread.shard,
        counterexamples: args.counterexamples,
        strict: session.global.strict,
    };
    let problems = session.problems()?;
    let (class, warnings) = Class::read(settings, &problems, &mut document.body)?;
    warnings.iter().for_each(|warning| session.warn(warning));
    session.hide(&args.export);
    let result = &mut document.body;
    let work = |engine: &_, problem: &mut _| class.grade(engine, problem, result);
    document.errors = session.for_each_problem(Ok, work)?;
    Ok(())
}
