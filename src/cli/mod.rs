//! The command line: turns arguments into calls, and results into an exit status.
//!
//! Each command has a file, with its flags and an `execute` function. Shared code is in `session`.

mod audit;
mod batch;
mod cache;
mod check;
mod command_line;
mod completions;
mod describe;
mod diff;
mod doctor;
mod export;
mod generate;
mod grade;
mod guess;
mod harden;
mod help;
mod implied;
mod init;
mod merge;
mod options;
mod receive;
mod reports;
mod run;
mod schema;
mod search;
mod session;
mod shrink;
mod spread;
mod stress;
mod validate;
mod watch;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::report::{Document, json};
use command_line::CommandLine;
use judge_exec::error::Error;
use judge_exec::store::Store;
use judge_judging::problem::StatementUse;
use options::Global;
use session::{Exit, Session};

/// Judges solutions, generates test suites, and shrinks a wrong solution to its smallest
/// counterexample.
#[derive(Parser)]
#[command(name = "judge", version, max_term_width = 100, after_help = AFTER_HELP)]
#[command(args_override_self = true)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    global: Global,
}

const AFTER_HELP: &str = "\
Examples:
  judge init && judge run
  judge run a.cpp --cases tests/ --time-limit 2s
  judge stress a.cpp --reference brute.py --spec a.spec

Exit status: 0 all is as expected; 1 a verdict, diff or counterexample says otherwise;
2 the harness or the problem is at fault.";

#[derive(Subcommand)]
enum Command {
    Run(run::Args),
    Gen(generate::Args),
    Check(check::Args),
    Validate(validate::Args),
    Diff(diff::Args),
    Init(init::Args),
    Receive(receive::Args),
    Describe(describe::Args),
    Export(export::Args),
    Stress(stress::Args),
    Shrink(shrink::Args),
    Audit(audit::Args),
    Harden(harden::Args),
    Grade(grade::Args),
    Batch(batch::Args),
    Merge(merge::Args),
    Doctor(doctor::Args),
    Cache(cache::Args),
    Completions(completions::Args),
    Schema(schema::Args),
}

impl Command {
    /// Only the commands that try out one's own solution let a statement fill in for settings.
    fn statement_use(&self) -> StatementUse {
        let named = match self {
            Self::Run(_) => &None,
            Self::Describe(args) => &args.statement,
            Self::Stress(args) => &args.statement,
            Self::Shrink(args) => &args.statement,
            _ => return StatementUse::Ignored,
        };
        named
            .clone()
            .map_or(StatementUse::Found, StatementUse::Named)
    }
}

/// Runs the `judge` command with this process's arguments.
///
/// Call it first in `main`: `judge` starts its own executable again to supervise programs.
pub fn main() -> ExitCode {
    judge_exec::process::serve_if_asked();
    let mut command = Cli::command();
    let parsed = command.try_get_matches_from_mut(std::env::args_os());
    let exit = match parsed.and_then(|matches| Ok((Cli::from_arg_matches(&matches)?, matches))) {
        Ok((mut cli, matches)) => {
            cli.global.overrides.statement = cli.command.statement_use();
            let command_line = CommandLine::new(&command, &matches);
            let shows_bar = !matches!(cli.command, Command::Batch(_));
            dispatch(
                cli.command,
                &Session::new(cli.global, command_line, shows_bar),
            )
        }
        Err(error) if error.use_stderr() => refuse_usage(&error),
        // clap reports `--help` and `--version` as errors too.
        Err(_) => help::print(),
    };
    Store::remove_temporary();
    ExitCode::from(exit as u8)
}

fn dispatch(command: Command, session: &Session) -> Exit {
    match command {
        Command::Run(args) => run::execute(&args, session),
        Command::Gen(args) => session.run(&args, generate::execute),
        Command::Check(args) => session.run(&args, check::execute),
        Command::Validate(args) => session.run(&args, validate::execute),
        Command::Diff(args) => diff::execute(&args, session),
        Command::Init(args) => session.run(&args, init::execute),
        Command::Completions(args) => session.run(&args, completions::execute),
        Command::Receive(args) => session.run(&args, receive::execute),
        Command::Describe(args) => session.run(&args, describe::execute),
        Command::Export(args) => export::execute(&args, session),
        Command::Stress(args) => stress::execute(&args, session),
        Command::Shrink(args) => shrink::execute(&args, session),
        Command::Audit(args) => audit::execute(&args, session),
        Command::Schema(args) => schema::execute(&args),
        Command::Harden(args) => harden::execute(&args, session),
        Command::Grade(args) => grade::execute(&args, session),
        Command::Batch(args) => batch::execute(&args, session),
        Command::Merge(args) => merge::execute(&args, session),
        Command::Doctor(args) => session.run(&args, doctor::execute),
        Command::Cache(args) => session.run(&args, cache::execute),
    }
}

/// Prints a usage error. A script that asked for JSON gets its document even so.
fn refuse_usage(error: &clap::Error) -> Exit {
    let _ = error.print();
    let words: Vec<_> = std::env::args_os().skip(1).collect();
    if words.windows(2).any(|pair| pair == ["--format", "json"])
        || words.contains(&"--format=json".into())
    {
        let commands = Cli::command();
        let command = words.iter().find_map(|word| commands.find_subcommand(word));
        let kind = command.map_or("usage", clap::Command::get_name);
        let mut document = Document::new(kind, serde_json::Map::new());
        let text = error.render().to_string();
        let paragraph = text.split("\n\n").next().unwrap_or_default();
        // The first word is `error:`.
        let cause = Vec::from_iter(paragraph.split_whitespace().skip(1));
        document.errors.push(Error::new(cause.join(" ")));
        let _ = json::write(&mut std::io::stdout(), &document);
    }
    Exit::Error
}
