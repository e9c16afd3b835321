//! `judge receive`: listens for problems that a browser extension sends, and saves each in a
//! folder. A *batch* is what one click sends: a single problem, or a whole contest.

use std::io::{self, Write};
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Serialize;

use super::options::OutputFormat;
use super::session::{Report, Session};
use crate::receive::{Arrival, Received, Receiver, Template};
use crate::report::escape::one_line;
use judge_exec::error::Result;
use judge_exec::process::{catch_interrupts, interrupted};

/// Make a folder for each problem that the browser extension Competitive Companion sends
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  judge receive --template ~/template.cpp     until Ctrl-C
  judge receive --once -C round               one problem or contest, into round/")]
pub struct Args {
    /// The source that each folder starts with [default: an empty C++ program]
    #[arg(
        long,
        value_name = "FILE",
        env = "JUDGE_TEMPLATE",
        hide_env_values = true
    )]
    template: Option<PathBuf>,
    /// Listen on this port of 127.0.0.1 [default: the first free one that the extension knows]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Stop after one problem, or one whole contest
    #[arg(long)]
    once: bool,
}

/// The body of a report of kind `receive`.
#[derive(Default, Serialize, JsonSchema)]
pub struct Receipts {
    problems: Vec<Received>,
}

pub fn execute(args: &Args, session: &Session, result: &mut Receipts) -> Result<()> {
    let template = Template::read(args.template.as_deref())?;
    let mut receiver = Receiver::bind(args.port, &session.global.directory, template)?;
    catch_interrupts();
    let port = receiver.port()?;
    let _ = writeln!(
        io::stderr(),
        "Listening on 127.0.0.1:{port}. Click Competitive Companion's button; Ctrl-C stops."
    );
    let mut failure = None;
    while !interrupted() {
        let Some(arrival) = receiver.poll()? else {
            continue;
        };
        let ends_batch = match arrival {
            Arrival::Refused(reason) => {
                session.warn(&reason);
                false
            }
            Arrival::Problem {
                folder: Ok(problem),
                ends_batch,
            } => {
                problem.warnings.iter().for_each(|it| session.warn(it));
                if session.global.format == OutputFormat::Text {
                    let _ = writeln!(io::stdout(), "{}", one_line(&announcement(&problem)));
                }
                result.problems.push(problem);
                ends_batch
            }
            Arrival::Problem {
                folder: Err(error),
                ends_batch,
            } => {
                session.warn(&error);
                failure = Some(error.during("a problem was not saved"));
                ends_batch
            }
        };
        if args.once && ends_batch {
            break;
        }
    }
    failure.map_or(Ok(()), Err)
}

fn announcement(problem: &Received) -> String {
    let Received {
        name,
        folder,
        samples,
        ..
    } = problem;
    match (problem.created, samples) {
        (false, _) => format!("{folder}: {name} is there already, and is left as it is"),
        (true, 1) => format!("{folder}: {name}, 1 sample"),
        (true, _) => format!("{folder}: {name}, {samples} samples"),
    }
}

impl Report for Receipts {
    const KIND: &str = "receive";

    /// Writes nothing, since each problem was announced when it arrived.
    fn write_text(&self, _: &mut dyn Write) -> io::Result<()> {
        Ok(())
    }
}
