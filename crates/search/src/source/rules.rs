//! Makes a search's inputs by running the problem's `generate` rules with new seeds. A rule either
//! *draws* random inputs from the input's description, or has a generator program *print* them.

use super::Turn;
use super::draws::Draws;
use super::generator::{Generator, generator_seed};
use crate::candidate::GeneratorCall;
use crate::size::Numbers;
use crate::{Candidate, Domain};
use judge_exec::error::{Error, Result};
use judge_exec::program::BuildError;
use judge_judging::problem::{InputSource, Recipe};
use judge_spec::SearchSize;

/// In each cycle of this many draws from one rule, the last is of full size and the one before it
/// of medium size. The rest are small.
const SIZE_CYCLE: u64 = 16;

enum InputRule<'a> {
    Drawn(Draws<'a>),
    Printed(GeneratorCall),
}

/// The problem's rules that run a generator, or that narrow the description with `where`. They take
/// turns to make an input. A rule without either would only repeat the search's own draws from the
/// description, so it is left out.
pub struct InputRules<'a> {
    domain: &'a Domain<'a>,
    seed: u64,
    list: Vec<InputRule<'a>>,
}

impl<'a> InputRules<'a> {
    /// Collects the problem's rules. If `generator` is given, it is used instead of them all.
    pub fn new(domain: &'a Domain, seed: u64, generator: Option<&Generator>) -> Result<Self> {
        let mut rules = InputRules {
            domain,
            seed,
            list: Vec::new(),
        };
        match generator {
            Some(Generator { program, args }) => {
                let call = GeneratorCall {
                    program: domain.harness.build("generator", program)?,
                    args: args.clone(),
                };
                rules.list.push(InputRule::Printed(call));
            }
            None => {
                (0..domain.harness.problem.rules.len()).try_for_each(|index| rules.add(index))?
            }
        }
        Ok(rules)
    }

    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    /// Adds the problem's rule at `index`. A generator gets one entry for each of its command
    /// lines.
    fn add(&mut self, index: usize) -> Result<()> {
        let Self { domain, seed, .. } = *self;
        let engine = domain.harness.engine;
        let problem = domain.harness.problem;
        let rule = &problem.rules[index];
        let (program, lines) = match &rule.recipe {
            Recipe::Printed { program, args } => (program, args),
            Recipe::Drawn { constraints, .. } if constraints.is_empty() => return Ok(()),
            Recipe::Drawn { description, .. } => {
                let origin = format!("the rule {}", rule.name);
                self.list.push(InputRule::Drawn(Draws {
                    domain,
                    description,
                    origin,
                    seed,
                }));
                return Ok(());
            }
        };
        let who = format!("the generator {}", program.name());
        let program = match engine.builder.build(program, &problem.languages) {
            Err(BuildError::NoToolchain(error)) => {
                engine.left_undone(&error.during(format!("{who} is skipped")));
                return Ok(());
            }
            built => built.map_err(|error| error.into_error(&who))?,
        };
        // A package's generator may list no command lines in its rule. Then use those of the cases
        // that it printed.
        let of_cases = problem.cases.iter().filter_map(|case| match &case.input {
            InputSource::Printed {
                rule,
                args,
                pick: None,
            } if *rule == index && lines.is_empty() => Some(args),
            _ => None,
        });
        for args in lines.iter().chain(of_cases).cloned() {
            let program = program.clone();
            self.list
                .push(InputRule::Printed(GeneratorCall { program, args }));
        }
        Ok(())
    }

    /// Makes an input with the rule whose turn it is, or gives `None` if that rule makes none now.
    pub fn input(&self, turn: Turn) -> Result<Option<Candidate>> {
        let Turn {
            label,
            number,
            cancel,
            ..
        } = turn;
        let domain = self.domain;
        let count = self.list.len() as u64;
        let call = match &self.list[(number % count) as usize] {
            InputRule::Printed(call) => call,
            InputRule::Drawn(draws) => {
                // How many turns this rule has had. Full and medium draws are numbered by cycle, so
                // that their indices have no gaps.
                let own_turn = number / count;
                let (index, size) = match SIZE_CYCLE - own_turn % SIZE_CYCLE {
                    1 => (own_turn / SIZE_CYCLE, SearchSize::Full),
                    2 => (own_turn / SIZE_CYCLE, SearchSize::Medium),
                    _ => (own_turn, SearchSize::Small),
                };
                return draws.draw(label, index, size, Numbers::Any, cancel);
            }
        };
        match call.print(domain, generator_seed(self.seed, number), cancel) {
            // A package from another system has no `cases_dir`. Its generators may fail on seeds
            // other than its own, which is only a warning if there are other entries to try.
            Err(_) if domain.harness.problem.cases_dir.is_none() && count > 1 && !cancel() => {
                let name = &call.program.name;
                let message = format!(
                    "the generator {name} makes no valid input for some seeds, which are left out"
                );
                domain.harness.engine.warn(&Error::new(message));
                Ok(None)
            }
            printed => printed.map(Some),
        }
    }
}
