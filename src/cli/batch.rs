//! `judge batch`: judges the requests on stdin, and writes a reply to each.

use parking_lot::Mutex;

use super::session::{Exit, Session};
use crate::batch::{self, Requests, Round};
use crate::report::Severity;
use crate::report::terminal::write_error;
use judge_exec::error::{Context, Result};
use judge_exec::store::PrivateFolder;
use judge_judging::problem::{Problem, SHELL_FOLDER};
use judge_judging::run::Shard;

/// Judge sources that come as lines of JSON, for an online judge or any other program
#[derive(clap::Args)]
#[command(after_help = r#"Examples:
  echo '{"id": 7, "language": "python", "source": "print(3)", "cases": [{"input": "", "answer": "3"}]}' | judge batch
  judge batch -C problems/ < requests.jsonl > replies.jsonl

`judge schema batch-request` and `judge schema batch-reply` list the fields."#)]
pub struct Args {
    /// Run every case, even after a failure
    #[arg(long)]
    all: bool,
    /// Judge only part K of N of the requests
    #[arg(long, value_name = "K/N", help_heading = "Many machines")]
    shard: Option<Shard>,
}

pub fn execute(args: &Args, session: &Session) -> Exit {
    match serve(args, session) {
        Ok(()) => Exit::AsExpected,
        Err(error) => {
            let _ = write_error(&mut anstream::stderr(), &error, Severity::Error);
            Exit::Error
        }
    }
}

fn serve(args: &Args, session: &Session) -> Result<()> {
    session.insist_on_isolation()?;
    let sources = PrivateFolder::new()?;
    let root = sources
        .path()
        .canonicalize()
        .on_path("use", sources.path())?;
    session.hide(&root);
    let requests = Mutex::new(Requests::new(args.shard.unwrap_or(Shard::WHOLE)));
    while !requests.lock().has_ended() {
        // The shell's folder need not hold a problem, unless a request names one.
        let problems = match session.problems() {
            Err(error) if session.global.directory.as_os_str() != SHELL_FOLDER => {
                return Err(error);
            }
            problems => problems,
        };
        let loaded = problems.as_deref().unwrap_or_default();
        let mut blank = Problem::new("request", &root);
        if let Some(problem) = loaded.first() {
            blank.languages = problem.languages.clone();
        }
        session.global.overrides.apply_to_blank(&mut blank)?;
        let round = Round::new(session.start_untimed(loaded)?, blank, problems, args.all);
        batch::serve(&round, &requests)?;
    }
    Ok(())
}
