//! The command lines of generator programs, and the seeds that they are given.

use std::path::Path;
use std::sync::Arc;

use crate::error::{Context, Result};
use crate::problem;
use crate::program::{Program, Runnable};

const SEED: &str = "{seed}";

/// A generator named on the command line.
pub struct Generator {
    pub program: Program,
    pub(super) args: Vec<String>,
}

impl Generator {
    /// Reads `gen.py` or `gen.py --size 10 {seed}`. With no `{seed}`, the seed goes last.
    pub fn parse(line: &str) -> Result<Generator> {
        let words =
            shlex::split(line).filter(|words| !words.is_empty() && !Path::new(line).exists());
        let mut words = words.unwrap_or_else(|| vec![line.to_owned()]);
        let own = words
            .iter()
            .position(|word| Path::new(word).exists())
            .map_or(words.len(), |file| file + 1);
        let mut args = words.split_off(
            words
                .iter()
                .position(|word| word.contains(SEED))
                .unwrap_or(own)
                .clamp(1, own),
        );
        if !args.iter().any(|arg| arg.contains(SEED)) {
            args.push(SEED.to_owned());
        }
        let command = match &words[..] {
            [path] => path.clone(),
            _ => shlex::try_join(words.iter().map(String::as_str)).context("--gen")?,
        };
        let program =
            problem::program_at(Path::new(&command)).map_err(|error| error.during("--gen"))?;
        Ok(Generator { program, args })
    }
}

/// A command line of a generator, with `{seed}` still in it.
#[derive(Clone)]
pub struct Line {
    pub program: Arc<Runnable>,
    pub args: Vec<String>,
}

impl Line {
    pub fn words(&self, seed: u64) -> Vec<String> {
        self.args
            .iter()
            .map(|arg| arg.replace(SEED, &seed.to_string()))
            .collect()
    }

    pub fn is_seed(arg: &str) -> bool {
        arg.contains(SEED)
    }
}

/// Below 2^31, as for `generate` rules. Seed 0 counts 1, 2, 3, as a shell loop would.
pub fn generator_seed(seed: u64, index: u64) -> u64 {
    seed.wrapping_mul(1_000_000_007).wrapping_add(index + 1) % (1 << 31)
}
