//! `judge validate`: checks that inputs are legal, without running any solution.

use std::io::{self, Write};
use std::path::PathBuf;

use super::session::{Report, Session};
use crate::report::terminal;
use judge_exec::error::Result;
use judge_judging::suite::{self, ValidateResult, selection};

/// Check inputs against the input description and the validators
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  judge validate                        every case of the suite
  judge validate 1.in 2.in --spec a.spec")]
pub struct Args {
    /// Input files [default: the suite's]
    #[arg(value_name = "INPUT")]
    inputs: Vec<PathBuf>,
}

pub fn execute(args: &Args, session: &Session, result: &mut ValidateResult) -> Result<()> {
    let mut problems = session.problems()?;
    let engine = session.start_untimed(&problems)?;
    selection::use_inputs(&mut problems, &args.inputs)?;
    suite::validate_all(&engine, &problems, result)?;
    for skipped in result.problems.iter().flat_map(|problem| &problem.skipped) {
        session.left_undone(skipped);
    }
    Ok(())
}

impl Report for ValidateResult {
    const KIND: &str = "validate";

    fn as_expected(&self) -> bool {
        self.problems.iter().all(|problem| {
            problem.inputs.iter().all(|input| input.valid) && problem.failed_self_tests.is_empty()
        })
    }

    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        (self.problems.iter()).try_for_each(|problem| terminal::write_validated(out, problem))
    }
}
