//! The command line that all generators share: `[--NAME VALUE]... [SEED]`.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::ops::RangeInclusive;
use std::process::ExitCode;

use rand::SeedableRng;

use crate::Rng;

/// The options that a generator has not yet asked for.
pub struct Args(BTreeMap<String, String>);

impl Args {
    fn parse(mut words: impl Iterator<Item = String>) -> Result<(Self, u64), String> {
        let mut options = BTreeMap::new();
        let mut seed = 0;
        while let Some(word) = words.next() {
            if let Some(name) = word.strip_prefix("--") {
                let value = words.next().ok_or(format!("{word} needs a value"))?;
                options.insert(name.to_owned(), value);
            } else {
                seed = word.parse().map_err(|_| format!("{word} is not a seed"))?;
            }
        }
        Ok((Self(options), seed))
    }

    /// The value of `--name`, if it was given.
    pub fn number(
        &mut self,
        name: &str,
        range: RangeInclusive<usize>,
    ) -> Result<Option<usize>, String> {
        let Some(value) = self.0.remove(name) else {
            return Ok(None);
        };
        match value.parse() {
            Ok(number) if range.contains(&number) => Ok(Some(number)),
            _ => Err(format!(
                "--{name} takes a number from {} to {}, not {value}",
                range.start(),
                range.end()
            )),
        }
    }

    /// The choice that `--name` names; the first one if it was not given.
    pub fn choice<T: Copy>(&mut self, name: &str, choices: &[(&str, T)]) -> Result<T, String> {
        let value = self.0.remove(name);
        let chosen = choices
            .iter()
            .find(|(word, _)| value.as_deref().is_none_or(|value| value == *word));
        chosen.map(|&(_, choice)| choice).ok_or_else(|| {
            let words: Vec<_> = choices.iter().map(|(word, _)| *word).collect();
            format!("--{name} takes one of {}", words.join(", "))
        })
    }
}

/// Prints what `generate` makes of the command line, or else the mistake in it.
pub fn run<T: Display>(generate: fn(&mut Args, &mut Rng) -> Result<T, String>) -> ExitCode {
    let input = Args::parse(std::env::args().skip(1)).and_then(|(mut args, seed)| {
        let input = generate(&mut args, &mut Rng::seed_from_u64(seed))?;
        match args.0.keys().next() {
            Some(unused) => Err(format!("--{unused} has no meaning here")),
            None => Ok(input),
        }
    });
    match input {
        Ok(input) => {
            print!("{input}");
            ExitCode::SUCCESS
        }
        Err(mistake) => {
            eprintln!("error: {mistake}");
            ExitCode::from(2)
        }
    }
}
