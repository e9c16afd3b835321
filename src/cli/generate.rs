//! `judge gen`: writes the generated cases to disk, or checks that those on disk are up to date.

use std::io::{self, Write};

use super::session::{Report, Session};
use crate::report::terminal;
use judge_exec::error::Result;
use judge_judging::suite::{self, GenMode, GenResult};

/// Write the generated cases and their answers
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  judge gen           bring cases/*/generated/ up to date
  judge gen --check   in CI: fail with a diff if it is not
  judge gen --redraw  replace the pinned cases with what this release draws")]
pub struct Args {
    /// Write nothing, and fail if the files on disk differ; a pinned case may be absent
    #[arg(long)]
    check: bool,
    /// Draw every case again, even where a file pins it
    #[arg(long)]
    redraw: bool,
}

pub fn execute(args: &Args, session: &Session, result: &mut GenResult) -> Result<()> {
    let problems = session.problems()?;
    let mut engine = session.start_untimed(&problems)?;
    // These files get committed, so they must not come from the cache.
    engine.settings.fresh = true;
    let mode = if args.check {
        GenMode::Check
    } else {
        GenMode::Write
    };
    suite::generate(&engine, &problems, mode, args.redraw, result)
}

impl Report for GenResult {
    const KIND: &str = "gen";

    fn as_expected(&self) -> bool {
        self.is_up_to_date()
    }

    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        terminal::write_generated(out, self)
    }
}
