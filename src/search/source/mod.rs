//! Where the inputs of a search come from.

mod draws;
mod enumeration;
mod generator;
mod mutation;

pub use enumeration::enumeration;
pub use generator::{Generator, GeneratorCall};
pub use mutation::mutate;

use super::schedule::Share;
use super::{Candidate, Corpus, Domain, Feedback};
use crate::error::{Error, Result};
use crate::exec::Cancel;
use crate::input::{Draw, Size};
use crate::problem::{InputSource, Recipe};
use crate::program::BuildError;
use draws::Draws;
use generator::{RepeatDetector, generator_seed};

/// Results wait for this many others of their source before they enter the corpus. A batch is
/// small where the next inputs depend on it, and else large, so that no worker waits for it.
const BATCH: u64 = 256;
const MUTATION_BATCH: u64 = 16;
/// Beside a description, the problem's rules get this part of a search.
const RULES: Share = Share {
    cases: 0.25,
    time: 0.25,
};
const WHOLE: Share = Share {
    cases: 1.0,
    time: 1.0,
};

/// What a source has for one of its turns.
pub enum NextInput {
    Input(Candidate),
    /// No valid input came of this turn.
    Nothing,
    /// There is none for this turn or any later one, so the search ends.
    End,
}

impl From<Option<Candidate>> for NextInput {
    fn from(candidate: Option<Candidate>) -> Self {
        candidate.map_or(Self::Nothing, Self::Input)
    }
}

type MakeInput<'a> = dyn Fn(u64, &Corpus, Cancel) -> Result<NextInput> + Sync + 'a;

/// A sequence of inputs, each made from its turn and the corpus, and its share of a search.
pub struct Source<'a> {
    pub(super) input: Box<MakeInput<'a>>,
    pub(super) share: Share,
    pub(super) batch: u64,
}

impl<'a> Source<'a> {
    pub fn new(input: impl Fn(u64, &Corpus, Cancel) -> Result<NextInput> + Sync + 'a) -> Self {
        Source {
            input: Box::new(input),
            share: WHOLE,
            batch: BATCH,
        }
    }

    /// For inputs that depend on the corpus.
    pub fn mutating(input: impl Fn(u64, &Corpus, Cancel) -> Result<NextInput> + Sync + 'a) -> Self {
        Source {
            batch: MUTATION_BATCH,
            ..Source::new(input)
        }
    }

    /// These inputs, once each.
    pub fn list(candidates: &'a [Candidate]) -> Self {
        Source::new(|turn, _, _| {
            let candidate = candidates.get(turn as usize).cloned();
            Ok(candidate.map_or(NextInput::End, NextInput::Input))
        })
    }
}

enum Rule<'a> {
    Drawn(Draws<'a>),
    Printed(GeneratorCall),
}

/// All that a problem has to make new inputs from.
pub struct Sources<'a> {
    pub domain: &'a Domain<'a>,
    seed: u64,
    /// The description, if inputs can be drawn from it.
    draws: Option<Draws<'a>>,
    rules: Vec<Rule<'a>>,
    repeats: RepeatDetector,
}

impl<'a> Sources<'a> {
    /// `generator` alone, or else the problem's description and rules.
    pub fn new(domain: &'a Domain, seed: u64, generator: Option<&Generator>) -> Result<Self> {
        let harness = domain.harness;
        let mut sources = Sources {
            domain,
            seed,
            draws: None,
            rules: Vec::new(),
            repeats: RepeatDetector::default(),
        };
        if let Some(Generator { program, args }) = generator {
            let (program, args) = (harness.build("generator", program)?, args.clone());
            sources
                .rules
                .push(Rule::Printed(GeneratorCall { program, args }));
            return Ok(sources);
        }
        for index in 0..harness.problem.rules.len() {
            sources.add_rule(index)?;
        }
        if let Some(description) = domain.description {
            let origin = "the description".to_owned();
            match description
                .spec
                .draw_for_search(0, 0, crate::input::SearchSize::Small, &|| false)
                .map_err(|it| description.error(it))
            {
                Ok(_) => {
                    sources.draws = Some(Draws {
                        description,
                        origin,
                    })
                }
                Err(error) if sources.rules.is_empty() => return Err(error),
                Err(error) => harness
                    .engine
                    .warn(&error.during("only the rules' inputs are tried")),
            }
        }
        Ok(sources)
    }

    fn add_rule(&mut self, index: usize) -> Result<()> {
        let (engine, problem) = (self.domain.harness.engine, self.domain.harness.problem);
        let rule = &problem.rules[index];
        let (program, lines) = match &rule.recipe {
            Recipe::Printed { program, args } => (program, args),
            Recipe::Drawn { constraints, .. } if constraints.is_empty() => return Ok(()),
            Recipe::Drawn { description, .. } => {
                let origin = format!("the rule {}", rule.name);
                self.rules.push(Rule::Drawn(Draws {
                    description,
                    origin,
                }));
                return Ok(());
            }
        };
        let who = format!("the generator {}", program.name());
        let program = match engine.builder.build(program, &problem.languages) {
            Err(BuildError::NoToolchain(error)) => {
                engine.warn(&error.during(format!("{who} is skipped")));
                return Ok(());
            }
            built => built.map_err(|error| error.into_error(&who))?,
        };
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
            self.rules
                .push(Rule::Printed(GeneratorCall { program, args }));
        }
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.draws.is_none() && self.rules.is_empty()
    }

    pub fn lack() -> Error {
        Error::new("there is nothing to make inputs from")
            .help("describe the input with --spec FILE, or name a generator with --gen PROGRAM")
    }

    /// New inputs, which owe nothing to the corpus.
    pub fn blind(&self) -> Vec<Source<'_>> {
        let draws = self.draws.iter().map(|draws| {
            Source::new(|turn, _, cancel| {
                Ok(draws.draw(self.domain, self.seed, turn, cancel)?.into())
            })
        });
        let rules = Source {
            share: RULES,
            ..Source::new(|turn, _, cancel| Ok(self.of_a_rule(turn, cancel)?.into()))
        };
        draws
            .chain((!self.rules.is_empty()).then_some(rules))
            .collect()
    }

    /// Changes to the inputs that are kept for one feedback.
    pub fn mutations(&self, feedback: Feedback) -> Source<'_> {
        Source::mutating(move |turn, corpus, cancel| {
            let parents = corpus.ranked(feedback);
            let Some(parent) = parents.get(turn as usize % parents.len().max(1)) else {
                return Ok(NextInput::Nothing);
            };
            Ok(mutate(
                self.domain,
                &parent.input,
                self.seed ^ turn.rotate_left(32),
                cancel,
            )?
            .into())
        })
    }

    /// Draws of the largest size, with every strategy.
    pub fn full_size(&self) -> Option<Source<'_>> {
        let draws = self.draws.as_ref()?;
        Some(Source::mutating(|index, _, cancel| {
            let draw = Draw {
                seed: self.seed,
                index,
                size: Some(Size::Max),
                ..Draw::default()
            };
            let Ok(bytes) = draws.description.spec.draw(&draw) else {
                return Ok(NextInput::Nothing);
            };
            Ok(self
                .domain
                .admit(Candidate::new(bytes, &draws.origin), cancel)?
                .into())
        }))
    }

    fn of_a_rule(&self, turn: u64, cancel: Cancel) -> Result<Option<Candidate>> {
        let (domain, count) = (self.domain, self.rules.len() as u64);
        let call = match &self.rules[(turn % count) as usize] {
            Rule::Drawn(draws) => return draws.draw(domain, self.seed, turn / count, cancel),
            Rule::Printed(call) => call,
        };
        match call.print(domain, generator_seed(self.seed, turn), cancel) {
            // A package's generators were written for its own seeds, and some take no others.
            Err(_) if domain.harness.problem.cases_dir.is_none() && count > 1 && !cancel() => {
                let name = &call.program.name;
                let message = format!(
                    "the generator {name} makes no valid input for some seeds, which are left out"
                );
                domain.harness.engine.warn(&Error::new(message));
                Ok(None)
            }
            printed => printed
                .inspect(|it| self.repeats.note(domain, &it.input))
                .map(Some),
        }
    }
}
