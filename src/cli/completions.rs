//! `judge completions`: prints a completion script for a shell.

use std::io::{self, Write};

use clap_complete::Shell;
use schemars::JsonSchema;
use serde::Serialize;

use super::help;
use super::session::{Report, Session};
use judge_exec::error::Result;

/// Print a script that completes judge's commands and flags in a shell
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  judge completions bash > ~/.local/share/bash-completion/completions/judge
  judge completions fish > ~/.config/fish/completions/judge.fish
  judge completions zsh > ~/.zfunc/_judge")]
pub struct Args {
    /// The shell that the script is for
    shell: Shell,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct Completions {
    script: String,
}

pub fn execute(args: &Args, _: &Session, result: &mut Completions) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut help::command(), "judge", &mut script);
    result.script = String::from_utf8_lossy(&script).into_owned();
    Ok(())
}

impl Report for Completions {
    const KIND: &str = "completions";

    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        out.write_all(self.script.as_bytes())
    }
}
