//! Gets inputs for a search by running a generator program with one seed after another.

use std::path::Path;

use crate::candidate::{GeneratorCall, MadeBy};
use crate::{Candidate, Domain};
use judge_exec::error::{Context, Error, Result};
use judge_exec::process::{Cancel, Start};
use judge_exec::program::Program;
use judge_judging::problem;
use judge_spec::Spacing;

/// Stands for the seed among a generator's arguments.
const SEED: &str = "{seed}";

/// A generator named on the command line.
pub struct Generator {
    pub program: Program,
    pub(super) args: Vec<String>,
}

impl Generator {
    /// Reads `gen.py` or `gen.py --size 10 {seed}`. With no `{seed}`, the seed goes last.
    pub fn parse(line: &str) -> Result<Generator> {
        let exists = |path: &str| Path::new(path).exists();
        let mut words = match shlex::split(line) {
            Some(words) if !words.is_empty() && !exists(line) => words,
            _ => vec![line.to_owned()],
        };
        // The program may take several words, as `python3 gen.py` does. Its arguments start after
        // the first word that names a file, or at the first with `{seed}` if that comes earlier.
        let file = words.iter().position(|word| exists(word));
        let after_file = file.map_or(words.len(), |file| file + 1);
        let seed = words.iter().position(|word| word.contains(SEED));
        let mut args = words.split_off(seed.unwrap_or(after_file).clamp(1, after_file));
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

impl GeneratorCall {
    pub fn is_seed(arg: &str) -> bool {
        arg.contains(SEED)
    }

    /// Runs the generator with `seed`, and returns the input that it prints. It is an error if the
    /// generator fails, or if the input is empty or not valid for the problem of `domain`.
    pub fn print(&self, domain: &Domain, seed: u64, cancel: Cancel) -> Result<Candidate> {
        let harness = domain.harness;
        let with_seed = |arg: &String| arg.replace(SEED, &seed.to_string());
        let args = Vec::from_iter(self.args.iter().map(with_seed));
        let words = [std::slice::from_ref(&self.program.name), &args].concat();
        let origin = format!("`{}`", words.join(" "));
        let printed = harness.generate(&self.program, &args, Start::Warm, cancel)?;
        let input = printed.stdout;
        let trial = domain.trial(&input, Start::Warm, cancel);
        let objection = match harness.validate(trial, Spacing::Lenient)? {
            Some(objection) => objection,
            None if input.is_empty() => Error::new("it is empty"),
            None => {
                domain.admitted.note(&input);
                domain.printed.note(&input);
                return Ok(Candidate {
                    made_by: MadeBy::Generator(self.clone(), seed),
                    ..Candidate::new(input, origin)
                });
            }
        };
        let place = objection
            .line
            .map_or(String::new(), |line| format!(", at line {line}"));
        Err(objection.during(format!(
            "the generator {origin} printed an invalid input{place}"
        )))
    }
}

/// The generator's seed for input number `index` of a search with `seed`. It is below 2^31, as for
/// the `generate` rules of `judge.toml`. Under `--seed 0` these count 1, 2, 3, like a shell loop.
pub fn generator_seed(seed: u64, index: u64) -> u64 {
    seed.wrapping_mul(1_000_000_007).wrapping_add(index + 1) % (1 << 31)
}
