//! `judge diff`

mod outputs;

use std::io::{self, Write};
use std::path::PathBuf;

use super::reports::Reports;
use super::session::{Exit, Report, Session};
use crate::diff::Pair;
use crate::error::{Error, Result, shown};
use crate::judging::comparison::{Comparison, has_no_outputs};
use crate::judging::infer_time_limit;
use crate::report::comparison;
use crate::suite::{Preparation, Suite};
use crate::trial::{Harness, Needs};

const INPUTS_ONLY: Preparation = Preparation {
    answers: false,
    ..Preparation::FOR_JUDGING
};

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
        match args.outputs {
            true => outputs::compare(args, session, &mut document.body),
            false => compare_solutions(args, session, &mut document.body),
        }
    })
}

fn compare_solutions(args: &Args, session: &Session, comparison: &mut Comparison) -> Result<()> {
    let mut problem = session.problem(&[&args.a, &args.b])?;
    let (a, b) = (
        problem.submission_at(&args.a)?,
        problem.submission_at(&args.b)?,
    );
    if problem.cases.is_empty() {
        let help = "name a folder of NAME.in files with --cases; for two files, add --outputs";
        return Err(Error::new("nothing to compare: there are no cases").help(help));
    }
    let engine = session.engine(std::slice::from_ref(&problem))?;
    infer_time_limit(&engine, &mut problem)?;
    let answers = has_no_outputs(&problem);
    let needs = Needs {
        reference: answers,
        ..Needs::ALL
    };
    let (harness, builds) = Harness::new(&engine, &problem, needs, &[&a.program, &b.program])?;
    let solutions = Pair {
        answer: (&a, &builds[0]),
        output: (&b, &builds[1]),
    };
    let solutions = solutions.try_map(|(solution, built)| {
        built
            .as_deref()
            .map_err(|error| error.clone().into_error(&solution.name))
    })?;
    let suite = Suite::prepare(
        &harness,
        Preparation {
            answers,
            ..INPUTS_ONLY
        },
    )?;
    comparison.of_solutions(&harness, &suite, solutions)
}
