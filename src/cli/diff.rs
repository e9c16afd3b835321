//! `judge diff`: compares the outputs of two solutions, or two files or folders of outputs. The
//! checker is given the first as the answer, and the second as the output to be judged.

use std::io::{self, Write};
use std::path::PathBuf;

use super::reports::Reports;
use super::session::{Exit, Report, Session};
use crate::report::comparison;
use judge_exec::error::{Error, Result, shown};
use judge_judging::diff::Pair;
use judge_judging::problem::Problem;
use judge_judging::run::comparison::{Comparison, pair_files};
use judge_judging::suite::selection::problem_of;

/// Show where the outputs of two solutions differ, by the problem's checker
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  judge diff old.cpp new.cpp --cases tests/       the cases need no answers
  judge diff --outputs a.txt b.txt --side-by-side
  judge diff --outputs old/ new/ --checker exact  every byte counts")]
pub struct Args {
    /// The first solution; with --outputs, a file or a folder
    a: PathBuf,
    /// The second
    b: PathBuf,
    /// Compare two files, or the files of two folders, and run no solution
    #[arg(long)]
    outputs: bool,
    /// The input that the files are for, which a checker program needs [default: the case that has
    /// their name]
    #[arg(long, value_name = "FILE", requires = "outputs")]
    input: Option<PathBuf>,
    /// Show the two sides in columns
    #[arg(short = 'y', long)]
    side_by_side: bool,
    #[command(flatten)]
    reports: Reports,
}

impl Report for Comparison {
    const KIND: &str = "diff";

    fn as_expected(&self) -> bool {
        self.differences.is_empty()
    }

    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        comparison::write_text(out, self)
    }
}

pub fn execute(args: &Args, session: &Session) -> Exit {
    args.reports.report(session, |document| {
        document.body = Comparison {
            a: shown(&args.a),
            b: shown(&args.b),
            side_by_side: args.side_by_side,
            ..Comparison::default()
        };
        let paths = Pair {
            answer: &*args.a,
            output: &*args.b,
        };
        if args.outputs {
            let pairs = pair_files(paths)?;
            let problem = problem_of_outputs(args, session)?;
            let engine = session.start_untimed(std::slice::from_ref(&problem))?;
            return (document.body).of_files(&engine, &problem, &pairs, args.input.as_deref());
        }
        let mut problem = session.problem(&[&args.a, &args.b])?;
        let solutions = paths.try_map(|path| problem.submission_at(path))?;
        let engine = session.start(&mut problem)?;
        document.body.of_solutions(&engine, &problem, solutions)
    })
}

/// The problem whose checker `--outputs` uses: the one that the files belong to. If that is not
/// clear, a checker named by a flag is used, or else the default one, with a warning.
fn problem_of_outputs(args: &Args, session: &Session) -> Result<Problem> {
    let mut problems = session.problems()?;
    let hints = args.input.iter().chain([&args.a, &args.b]);
    let index = problem_of(&problems, &Vec::from_iter(hints.map(PathBuf::as_path))).ok();
    let problem = problems.swap_remove(index.unwrap_or(0));
    if index.is_some() || session.global.overrides.brings_checker() {
        return Ok(problem);
    }
    let message = "there are several problems here, so the files are compared by tokens";
    session.warn(&Error::new(message).help("choose a problem's checker with -p NAME"));
    Ok(Problem::new(problem.name, &problem.root))
}
