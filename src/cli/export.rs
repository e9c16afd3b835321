//! `judge export`: writes problems as packages for another judge system. They go to a temporary
//! folder first, and reach the destination only if every problem succeeds.

use std::cell::Cell;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Serialize;

use super::session::{Exit, Report, Session};
use crate::report::Document;
use crate::report::escape::one_line;
use judge_exec::error::{Error, Result, shown};
use judge_judging::export::{self, Format, StagedExport};
use judge_judging::run::{check_generated_files, counted};
use judge_judging::suite::{Preparation, Suite};
use judge_judging::trial::{Harness, Needs};

/// Write the problem as a package for another system
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  judge export kattis sum.zip -p sum    for Kattis or DOMjudge
  judge export kattis-2025 sum -p sum   for BAPCtools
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
    session.print(&session.document(|document| export_all(args, session, document)))
}

fn export_all(args: &Args, session: &Session, document: &mut Document<ExportResult>) -> Result<()> {
    let draft = StagedExport::new(&args.destination)?;
    let (mut exported, is_contest) = (Vec::new(), Cell::new(false));
    // This hook sees all problems before any is exported. It keeps them all, and only counts them.
    let count = |problems: Vec<_>| {
        is_contest.set(problems.len() > 1);
        Ok(problems)
    };
    document.errors = session.for_each_problem(count, |engine, problem| {
        let name = problem.name.clone();
        if problem.cases.is_empty() {
            return Err(Error::new(format!(
                "nothing to export: {name} has no cases"
            )));
        }
        let mut folders = args
            .destination
            .ancestors()
            .map(|it| Path::new(".").join(it));
        let parent = folders
            .find_map(|it| it.canonicalize().ok())
            .unwrap_or_default();
        let cases = problem
            .cases_dir
            .as_ref()
            .and_then(|it| it.canonicalize().ok());
        if cases.is_some_and(|it| it != problem.root && parent.starts_with(it)) {
            return Err(
                Error::new("an export among the cases would be read as more cases")
                    .help("choose another DEST"),
            );
        }
        problem.refuse_empty_groups()?;
        let (harness, _) = Harness::new(engine, problem, Needs::ALL, &[])?;
        let suite = Suite::prepare(&harness, Preparation::FOR_JUDGING)?;
        check_generated_files(&harness, &suite, session.global.strict);
        let subfolder = if is_contest.get() { &*name } else { "" };
        let folder = draft.root().join(subfolder);
        let destination = args.destination.join(subfolder);
        if let Some(objection) = args.target.objection_to_name(&destination) {
            engine.warn(&objection);
        }
        exported.push(Exported {
            path: shown(destination.components().as_path()),
            cases: suite.cases.len(),
            submissions: export::write(args.target, &harness, &suite, &folder)?,
            name,
        });
        Ok(Vec::new())
    })?;
    if document.errors.is_empty() {
        draft.publish()?;
        document.body.problems = exported;
    }
    Ok(())
}

impl Report for ExportResult {
    const KIND: &str = "export";

    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        self.problems.iter().try_for_each(|problem| {
            let cases = counted(problem.cases, "case");
            let submissions = counted(problem.submissions, "submission");
            let Exported { name, path, .. } = problem;
            let line = format!("{name}: {cases} and {submissions} in {path}");
            writeln!(out, "{}", one_line(&line))
        })
    }
}
