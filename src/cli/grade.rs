//! `judge grade`: judges a class's hand-ins, and writes the grades and the feedback pages. The
//! *export* is the folder or zip of hand-ins that a course site provides.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::reports::Reports;
use super::session::{Exit, Report, Session};
use super::spread::Spread;
use crate::grade::{Class, GradeResult, Gradebook, Grading};
use crate::report::{self, Document};
use judge_exec::error::{Error, Result, shown};
use judge_exec::process::{catch_interrupts, interrupted};
use judge_judging::problem::{self, Problem};

/// Grade a class's hand-ins, for a sheet of scores and a page of feedback for each student
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  judge grade submissions.zip --csv grades.csv --feedback feedback/
  judge grade class/ --roster names.txt --feedback feedback/ --counterexamples
  judge grade submissions.zip --roster worksheet.csv --gradebook upload.csv")]
pub struct Args {
    /// A course site's export, or any folder or zip with a folder for each student
    export: PathBuf,
    /// The class's names, one a line or as CSV, so that those who handed in nothing get a row
    #[arg(long, value_name = "FILE")]
    roster: Option<PathBuf>,
    /// Write the roster with the totals filled in, if it is Moodle's worksheet or Canvas's gradebook
    #[arg(
        long,
        value_name = "FILE",
        requires = "roster",
        conflicts_with = "shard"
    )]
    gradebook: Option<PathBuf>,
    /// The heading of the gradebook's column for the totals
    #[arg(long, value_name = "NAME", requires = "gradebook")]
    column: Option<String>,
    /// Write a page for each student into this folder
    #[arg(long, value_name = "DIR")]
    feedback: Option<PathBuf>,
    /// Find a small failing input for each wrong solution, which is none of the secret cases
    #[arg(long)]
    counterexamples: bool,
    /// In a problem without groups, give points for the samples too
    #[arg(long)]
    score_samples: bool,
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
    // `reports` stays empty until the checks below pass, since even a report of their error could
    // overwrite an input.
    let mut reports = Reports::default();
    let document = session.document(|document| {
        let inputs = Vec::from_iter(args.roster.iter().chain([&args.export]).cloned());
        args.refuse_to_replace(&inputs)?;
        args.refuse_to_write_into_export()?;
        let problems = session.problems();
        let files = problems.iter().flatten().flat_map(Problem::files);
        args.refuse_to_replace(&Vec::from_iter(files))?;
        reports = args.reports.clone();
        let problems = problems?;
        let names = Vec::from_iter(problems.iter().map(|it| it.name.clone()));
        let gradebook = match (&args.gradebook, &args.roster) {
            (Some(path), Some(roster)) => Some((
                path,
                Gradebook::open(roster, args.column.as_deref(), &names)?,
            )),
            _ => None,
        };
        match args.spread.on {
            Some(_) => args.spread.on_cluster(session, document)?,
            None => grade(args, session, &problems, document)?,
        }
        if let Some((path, gradebook)) = gradebook
            && document.body.is_whole()
        {
            let filled = gradebook.filled(&document.body)?;
            filled.lack.inspect(|lack| session.left_undone(lack));
            filled.change.inspect(|change| session.warn(change));
            super::reports::save(path, &|out| filled.text.write_to(out))?;
        }
        Ok(())
    });
    deliver(session, reports, args.feedback.as_deref(), document)
}

/// Prints the grades and writes the report files. If some problem was not graded, the feedback
/// pages, the CSV and the HTML are not written, so that earlier, complete ones survive.
pub fn deliver(
    session: &Session,
    mut reports: Reports,
    feedback: Option<&Path>,
    mut document: Document<GradeResult>,
) -> Exit {
    let mut may_replace = document.body.is_whole();
    if let Some(folder) = feedback
        && may_replace
    {
        let written = report::grade::write_feedback(&document.body, folder);
        may_replace = written.is_ok();
        document.errors.extend(written.err());
        if let Some(warning) = report::grade::stale_pages(&document.body, folder) {
            session.warn(&warning);
            document.warnings.push(warning);
        }
    }
    if !may_replace {
        (reports.csv, reports.html) = (None, None);
    }
    reports.deliver(session, document)
}

fn grade(
    args: &Args,
    session: &Session,
    problems: &[Problem],
    document: &mut Document<GradeResult>,
) -> Result<()> {
    session.insist_on_isolation()?;
    let all_problems = all_problems(session, problems);
    let settings = Grading {
        all_problems: &all_problems,
        export: &args.export,
        roster: args.roster.as_deref(),
        shard: args.spread.shard,
        counterexamples: args.counterexamples,
        score_samples: args.score_samples,
        strict: session.global.strict,
    };
    let (class, warnings) = Class::read(settings, problems, &mut document.body)?;
    // Ctrl-C must not end the process at once, or the copies of the students' work would stay.
    catch_interrupts();
    warnings.iter().for_each(|warning| session.warn(warning));
    session.hide(&args.export);
    let result = &mut document.body;
    // A package that could not be loaded counts as an ungraded problem.
    if session.has_errors() {
        result
            .ungraded
            .push("a package that cannot be loaded".to_owned());
    }
    let work = |engine: &_, problem: &mut _| class.grade(engine, problem, result);
    document.errors = session.for_each_problem(Ok, work)?;
    if interrupted() && document.errors.is_empty() {
        return Err(Error::new("interrupted"));
    }
    Ok(())
}

/// The names of the problems in `graded` and of those that `-p` has left out, since students name
/// their files after any of them.
fn all_problems(session: &Session, graded: &[Problem]) -> Vec<String> {
    let mut names = Vec::from_iter(graded.iter().map(|it| it.name.clone()));
    if session.global.problem.is_some()
        && let Ok(all) = problem::load(&session.global.directory, None, &Default::default())
        && all.problems.iter().any(|it| names.contains(&it.name))
    {
        names = all.problems.into_iter().map(|it| it.name).collect();
    }
    names
}

impl Args {
    fn outputs(&self) -> impl Iterator<Item = &PathBuf> {
        self.reports
            .paths()
            .chain(&self.gradebook)
            .chain(&self.feedback)
    }

    /// Fails if an output is one of `inputs`, or is another output too.
    fn refuse_to_replace(&self, inputs: &[PathBuf]) -> Result<()> {
        let mut taken = Vec::from_iter(inputs.iter().map(|path| resolved(path)));
        // Several reports may go to one device.
        for output in self.outputs().filter(|path| !path.starts_with("/dev")) {
            if taken.contains(&resolved(output)) {
                let message = format!(
                    "{} is an input or another output, and would be overwritten",
                    shown(output)
                );
                return Err(Error::new(message).help("give the output another name"));
            }
            taken.push(resolved(output));
        }
        Ok(())
    }

    /// Fails if an output lies in the export, where it could replace a hand-in or be taken for one
    /// next time. A report file at the export's top level is allowed.
    fn refuse_to_write_into_export(&self) -> Result<()> {
        let export = resolved(&self.export);
        let is_harmless = |path: &Path| {
            let is_report = ["csv", "html", "json", "md", "xml"]
                .iter()
                .any(|it| path.extension() == Some(it.as_ref()));
            is_report && path.parent() == Some(&export)
        };
        for output in self.outputs() {
            let path = resolved(output);
            if path.starts_with(&export) && !is_harmless(&path) {
                let message = format!("{} lies among the hand-ins", shown(output));
                return Err(Error::new(message).help("write it outside the export"));
            }
        }
        Ok(())
    }
}

/// The real path of a file that need not exist yet.
fn resolved(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or(path.to_owned());
    // The nearest folder above it that exists is resolved, and the rest is kept as it is.
    let real = path.ancestors().find_map(|known| {
        let rest = path.strip_prefix(known).ok()?;
        Some(known.canonicalize().ok()?.join(rest))
    });
    real.unwrap_or(path).components().collect()
}
