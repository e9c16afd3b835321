//! The command line as the user gave it, for building commands that replay a case or run a shard.

use std::ffi::{OsStr, OsString};

use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, Command};

/// The arguments that the user typed, without defaults or those from the environment.
pub struct CommandLine {
    subcommand: String,
    arguments: Vec<Argument>,
}

struct Argument {
    id: String,
    is_global: bool,
    is_operand: bool,
    words: Vec<OsString>,
}

impl Argument {
    fn is_among(&self, ids: &str) -> bool {
        ids.split(' ').any(|id| id == self.id)
    }
}

impl CommandLine {
    /// `matches` were parsed by `command`.
    pub fn new(command: &Command, matches: &ArgMatches) -> Self {
        let (name, matches) = matches.subcommand().unwrap_or(("", matches));
        let subcommand = command.find_subcommand(name).unwrap_or(command);
        let is_given = |arg: &&Arg| {
            matches.ids().any(|id| id == arg.get_id())
                && matches.value_source(arg.get_id().as_str()) == Some(ValueSource::CommandLine)
        };
        let argument = |arg: &Arg| Argument {
            id: arg.get_id().to_string(),
            is_global: arg.is_global_set(),
            is_operand: arg.is_positional(),
            words: (matches.get_raw(arg.get_id().as_str()).into_iter().flatten())
                .flat_map(|value| spelling(arg, value))
                .collect(),
        };
        Self {
            subcommand: name.to_owned(),
            arguments: Vec::from_iter(subcommand.get_arguments().filter(is_given).map(argument)),
        }
    }

    /// The given flags that every command takes. `skipped` has ids to omit, separated by spaces.
    pub fn global_flags(&self, skipped: &str) -> Vec<OsString> {
        self.words(|argument| argument.is_global && !argument.is_among(skipped))
    }

    /// All that follows `judge`, except the flags in `skipped`, which has ids separated by spaces.
    pub fn without(&self, skipped: &str) -> Vec<OsString> {
        let mut words = vec![self.subcommand.clone().into()];
        words.extend(self.words(|it| !it.is_operand && !it.is_among(skipped)));
        words.push("--".into());
        words.extend(self.words(|it| it.is_operand));
        words
    }

    fn words(&self, wanted: impl Fn(&Argument) -> bool) -> Vec<OsString> {
        let arguments = self.arguments.iter().filter(|argument| wanted(argument));
        arguments.flat_map(|it| it.words.clone()).collect()
    }
}

/// The words that give `arg` this value.
fn spelling(arg: &Arg, value: &OsStr) -> Vec<OsString> {
    let Some(long) = arg.get_long() else {
        return vec![value.into()];
    };
    let long = OsString::from(format!("--{long}"));
    match arg.get_short() {
        _ if !arg.get_action().takes_values() => vec![long],
        _ if value.as_encoded_bytes().starts_with(b"-") => {
            vec![[&*long, value].join(OsStr::new("="))]
        }
        Some(short) => vec![format!("-{short}").into(), value.into()],
        None => vec![long, value.into()],
    }
}

/// Quotes `word` for a shell. Control characters are escaped, since a terminal would not show them.
pub fn quoted(word: &OsStr) -> String {
    let is_plain = |word: &&str| !word.chars().any(char::is_control);
    match word.to_str().filter(is_plain) {
        Some(word) => shlex::try_quote(word).map_or_else(|_| word.to_owned(), String::from),
        None => format!("$'{}'", word.as_encoded_bytes().escape_ascii()),
    }
}
