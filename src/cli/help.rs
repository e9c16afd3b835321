//! `--help`: which flags each command lists, and in what order.
//!
//! Every command accepts all the global flags, but lists only those that matter to it.

use clap::{Arg, Command, CommandFactory};

use super::Cli;
use super::options::{COMMON, MACHINE};
use super::session::Exit;

/// Prints the help or the version that this process's arguments ask for.
pub fn print() -> Exit {
    if let Err(help) = command().try_get_matches() {
        let _ = help.print();
    }
    Exit::AsExpected
}

/// The clap command, arranged for help and completions. It is too slow to build on every start.
pub fn command() -> Command {
    let judge = Cli::command();
    let globals = Vec::from_iter(judge.get_arguments().cloned());
    arrange(judge.mut_subcommands(|mut command| {
        // clap would add these too, but only after the command's own flags.
        for global in &globals {
            if !command
                .get_arguments()
                .any(|own| own.get_id() == global.get_id())
            {
                command = command.arg(global);
            }
        }
        arrange(command)
    }))
}

/// Hides the global flags that do not matter to `command`, and sorts its headings.
fn arrange(mut command: Command) -> Command {
    let mut args = Vec::from_iter(command.get_arguments().cloned());
    args.sort_by_key(place_of_heading);
    for arg in args {
        let id = arg.get_id().as_str();
        let is_hidden =
            arg.is_hide_set() || arg.is_global_set() && !matters(command.get_name(), id);
        // This moves the argument to the end, and headings are printed in the arguments' order.
        command = command.mut_arg(id, |arg| arg.hide(is_hidden));
    }
    command
}

/// The rank of the heading that `arg` is listed under. The flags that are used most come first.
fn place_of_heading(arg: &Arg) -> u8 {
    match arg.get_help_heading() {
        None => 0,
        Some(COMMON) => 1,
        Some("Problem") => 2,
        Some("Limits") => 3,
        Some("Reports") => 5,
        Some("Many machines") => 6,
        Some(MACHINE) => 7,
        Some(_) => 4,
    }
}

/// Whether the global flag with this id changes what `command` does.
fn matters(command: &str, flag: &str) -> bool {
    let among = |flags: &str| flags.split(' ').any(|it| it == flag);
    match command {
        "judge" => among("directory problem jobs format verbose"),
        "completions" | "schema" => false,
        "merge" => among("format"),
        "describe" => among("directory problem format verbose cases"),
        "init" | "receive" => among("directory format"),
        "cache" => among("format cache_limit"),
        "doctor" => among("directory format sandbox"),
        "check" => {
            among("directory problem format verbose spec reference")
                || among("checker checker_protocol output_spec objective")
        }
        "validate" => {
            among("directory problem jobs format verbose fresh strict cases spec")
                || among("validators validator_protocol reference skip_answer complete sandbox")
        }
        "batch" => {
            among("directory problem jobs verbose fresh sanitize sandbox allow_read cache_limit")
                || among("checker time_limit memory_limit output_limit time_multiplier")
        }
        "gen" => !among("fresh strict sanitize visualizer cache_limit"),
        "export" => !among("fresh sanitize visualizer cache_limit"),
        "diff" | "harden" => !among("strict visualizer cache_limit"),
        "stress" => !among("cache_limit"),
        "shrink" => !among("strict cache_limit"),
        _ => true,
    }
}
