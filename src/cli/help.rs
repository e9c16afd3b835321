//! `--help`. Every command accepts all the global flags, but lists only those that matter to it.

use clap::{Arg, Command, CommandFactory};

use super::Cli;
use super::session::Exit;

/// Prints the help or the version that this process's arguments ask for.
pub fn print() -> Exit {
    if let Err(help) = command().try_get_matches() {
        let _ = help.print();
    }
    Exit::AsExpected
}

/// The command line as help and completions show it. It is too slow to build on every start.
pub fn command() -> Command {
    let trim = |command: Command| {
        let name = command.get_name().to_owned();
        let is_idle = |arg: &Arg| arg.is_global_set() && !matters(&name, arg.get_id().as_str());
        command.mut_args(|arg| if is_idle(&arg) { arg.hide(true) } else { arg })
    };
    let mut command = Cli::command();
    // This copies the global flags into each subcommand.
    command.build();
    trim(command.mut_subcommands(trim))
}

fn matters(command: &str, flag: &str) -> bool {
    let among = |flags: &str| flags.split(' ').any(|it| it == flag);
    match command {
        "judge" => among("directory problem jobs format"),
        "completions" | "schema" => false,
        "merge" => among("format"),
        "describe" => among("directory problem format cases"),
        "init" | "receive" => among("directory format"),
        "cache" => among("format cache_limit"),
        "doctor" => among("directory format sandbox"),
        "check" => among(
            "directory problem format spec reference checker checker_protocol output_spec objective",
        ),
        "validate" => {
            among("directory problem jobs format fresh cases spec validators validator_protocol")
                || among("strict reference skip_answer complete")
        }
        "gen" | "export" => !among("fresh strict sanitize cargo visualizer cache_limit"),
        "diff" | "harden" => !among("strict visualizer cache_limit"),
        "stress" => !among("cache_limit"),
        "shrink" => !among("strict cache_limit"),
        _ => true,
    }
}
