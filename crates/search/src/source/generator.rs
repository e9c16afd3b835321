//! Inputs that generator programs print.

use std::path::Path;
use std::sync::Arc;

use crate::candidate::MadeBy;
use crate::{Candidate, Domain};
use judge_exec::error::{Context, Error, Result};
use judge_exec::process::{Cancel, Start};
use judge_exec::program::{Program, Runnable};
use judge_judging::problem;
use judge_spec::Spacing;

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
pub struct GeneratorCall {
    pub program: Arc<Runnable>,
    pub args: Vec<String>,
}

impl GeneratorCall {
    pub fn is_seed(arg: &str) -> bool {
        arg.contains(SEED)
    }

    /// What it prints. That it fails, or prints an invalid input, is an error.
    pub fn print(&self, domain: &Domain, seed: u64, cancel: Cancel) -> Result<Candidate> {
        let harness = domain.harness;
        let args = Vec::from_iter(
            self.args
                .iter()
                .map(|arg| arg.replace(SEED, &seed.to_string())),
        );
        let origin = format!(
            "`{}`",
            [std::slice::from_ref(&self.program.name), &args]
                .concat()
                .join(" ")
        );
        let input = harness
            .generate(&self.program, &args, Start::Warm, cancel)?
            .stdout;
        let objection =
            match harness.validate(domain.trial(&input, Start::Warm, cancel), Spacing::Lenient)? {
                None if input.is_empty() => Error::new("it is empty"),
                None => {
                    domain.admitted.note(&input);
                    domain.printed.note(&input);
                    return Ok(Candidate {
                        made_by: MadeBy::Generator(self.clone(), seed),
                        ..Candidate::new(input, origin)
                    });
                }
                Some(objection) => objection,
            };
        let place = objection
            .line
            .map_or(String::new(), |line| format!(", at line {line}"));
        Err(objection.during(format!(
            "the generator {origin} printed an invalid input{place}"
        )))
    }
}

/// Below 2^31, as for `generate` rules. Seed 0 counts 1, 2, 3, as a shell loop would.
pub fn generator_seed(seed: u64, index: u64) -> u64 {
    seed.wrapping_mul(1_000_000_007).wrapping_add(index + 1) % (1 << 31)
}
