//! Where the inputs of a search come from. Case `i` depends only on the seed and `i`.

use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;

use super::generator::{Generator, Line, generator_seed};
use super::{Candidate, NextInput};
use crate::data::Data;
use crate::error::{Error, Result, shown};
use crate::exec::{Cancel, Start};
use crate::input::{Spacing, Spec};
use crate::problem::{CaseOptions, Description, InputSource, Recipe};
use crate::program::BuildError;
use crate::trial::{Harness, Trial};

/// How often a drawn input that a validator rejects is drawn again.
const REDRAWS: u64 = 20;
/// Where there is a description, one case in this many comes from the problem's rules.
const RULE_SHARE: u64 = 5;
/// A generator that prints the same for this many seeds is taken to ignore them.
const SAME_IN_A_ROW: usize = 20;

enum Source<'a> {
    Drawn(&'a Description, String),
    Printed(Line),
    File(&'a Path),
}

pub struct Sources<'a> {
    pub harness: &'a Harness<'a>,
    /// What programs are given with an input from outside the suite.
    pub options: Arc<CaseOptions>,
    /// The description, if inputs can be drawn from it.
    main: Option<Source<'a>>,
    others: Vec<Source<'a>>,
    /// The digest of what generators have printed, and how often, for as long as it is all the same.
    sameness: Mutex<Option<(Option<blake3::Hash>, usize)>>,
}

impl<'a> Sources<'a> {
    /// Has no inputs to offer, but can vouch for them and shrink them.
    pub fn empty(harness: &'a Harness<'a>, options: Arc<CaseOptions>) -> Self {
        Sources {
            harness,
            options,
            main: None,
            others: Vec::new(),
            sameness: Mutex::new(Some((None, 0))),
        }
    }

    /// Inputs from `generator` alone, or else from the problem's description and rules. A
    /// problem with neither offers its own cases.
    pub fn new(harness: &'a Harness<'a>, generator: Option<&Generator>) -> Result<Self> {
        let problem = harness.problem;
        let mut sources = Sources::empty(harness, problem.options_for(Path::new("")));
        if let Some(Generator { program, args }) = generator {
            sources.others.push(Source::Printed(Line {
                program: harness.build("generator", program)?,
                args: args.clone(),
            }));
            return Ok(sources);
        }
        for index in 0..problem.rules.len() {
            sources.add_rule(index)?;
        }
        if let Some(description) = &problem.description {
            match description
                .spec
                .draw_for_search(0, 0)
                .map_err(|error| description.error(error))
            {
                Ok(_) => {
                    sources.main = Some(Source::Drawn(description, "the description".to_owned()))
                }
                Err(error) if sources.others.is_empty() => return Err(error),
                Err(error) => harness
                    .engine
                    .warn(&error.during("only the rules' inputs are tried")),
            }
        }
        if sources.main.is_none() && sources.others.is_empty() {
            sources.add_own_cases()?;
        }
        Ok(sources)
    }

    fn add_rule(&mut self, index: usize) -> Result<()> {
        let (engine, problem) = (self.harness.engine, self.harness.problem);
        let rule = &problem.rules[index];
        let (program, lines) = match &rule.recipe {
            Recipe::Printed { program, args } => (program, args),
            Recipe::Drawn {
                description,
                constraints,
                ..
            } => {
                self.others.extend(
                    (!constraints.is_empty())
                        .then(|| Source::Drawn(description, format!("the rule {}", rule.name))),
                );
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
        self.others.extend(lines.iter().chain(of_cases).map(|args| {
            Source::Printed(Line {
                program: program.clone(),
                args: args.clone(),
            })
        }));
        Ok(())
    }

    fn add_own_cases(&mut self) -> Result<()> {
        let help = "describe the input with --spec FILE, or name a generator with --gen PROGRAM";
        for case in &self.harness.problem.cases {
            if let InputSource::File(path) = &case.input {
                self.others.push(Source::File(path));
            }
        }
        if self.others.is_empty() {
            return Err(Error::new("there is nothing to make inputs from").help(help));
        }
        let warning = Error::new(
            "there is no description and no generator, so only the problem's own cases are tried",
        );
        self.harness.engine.warn(&warning.help(help));
        Ok(())
    }

    pub fn spec(&self) -> Option<&'a Spec> {
        self.harness
            .problem
            .description
            .as_ref()
            .map(|description| &description.spec)
    }

    pub fn has_validators(&self) -> bool {
        self.harness.validators.iter().any(Option::is_some)
    }

    /// A warm trial of an input from outside the suite.
    pub fn trial<'t>(&'t self, input: &'t Data, cancel: Cancel<'t>) -> Trial<'t> {
        Trial {
            start: Start::Warm,
            cancel,
            ..self.harness.trial(input, &self.options)
        }
    }

    /// Whether the validator programs pass an input.
    pub fn accepts(&self, input: &Data, cancel: Cancel) -> Result<bool> {
        Ok(self
            .harness
            .validate_by_programs(self.trial(input, cancel))?
            .is_none())
    }

    /// Offers an input that meets the description, unless a validator program rejects it.
    pub fn vetted(&self, candidate: Candidate, cancel: Cancel) -> Result<NextInput> {
        Ok(if self.accepts(&candidate.input, cancel)? {
            NextInput::Input(candidate)
        } else {
            NextInput::Nothing
        })
    }

    /// Case `index` of the search with this seed.
    pub fn offer(&self, seed: u64, index: u64, cancel: Cancel) -> Result<NextInput> {
        let others = self.others.len() as u64;
        let (source, turn) = match &self.main {
            Some(main) if others == 0 => (main, index),
            Some(main) if !(index + 1).is_multiple_of(RULE_SHARE) => {
                (main, index - index / RULE_SHARE)
            }
            Some(_) => (
                &self.others[(index / RULE_SHARE % others) as usize],
                index / RULE_SHARE / others,
            ),
            None if others == 0 => return Ok(NextInput::End),
            None => (&self.others[(index % others) as usize], index / others),
        };
        match source {
            Source::Drawn(description, origin) => {
                self.draw(description, origin, (seed, turn), cancel)
            }
            Source::Printed(line) => self.print_case(line, generator_seed(seed, index), cancel),
            Source::File(_) if turn > 0 => Ok(NextInput::End),
            Source::File(path) => Ok(NextInput::Input(Candidate::new(
                Data::read_text(path)?,
                shown(path),
            ))),
        }
    }

    fn draw(
        &self,
        description: &Description,
        origin: &str,
        (seed, turn): (u64, u64),
        cancel: Cancel,
    ) -> Result<NextInput> {
        for redraw in 0..REDRAWS {
            let seed = seed ^ (redraw << 56);
            let bytes = match description.spec.draw_for_search(seed, turn) {
                Ok(bytes) => bytes,
                Err(error) => {
                    self.harness
                        .engine
                        .warn(&description.error(error).during("some cases are left out"));
                    break;
                }
            };
            // A validator that refuses one large input will refuse the next.
            let costly = bytes.len() > 1 << 14 && redraw > 0;
            let candidate = Candidate {
                drawn_from: Some((description.spec.clone(), seed, turn)),
                ..Candidate::new(bytes, origin)
            };
            match self.vetted(candidate, cancel)? {
                NextInput::Nothing if !costly => {}
                offer => return Ok(offer),
            }
        }
        Ok(NextInput::Nothing)
    }

    fn print_case(&self, line: &Line, seed: u64, cancel: Cancel) -> Result<NextInput> {
        match self.print(line, seed, cancel) {
            Ok(candidate) => {
                self.note_sameness(&candidate.input);
                Ok(NextInput::Input(candidate))
            }
            // A package's generators were written for its own seeds, and some take no others.
            Err(_)
                if self.harness.problem.cases_dir.is_none()
                    && self.others.len() > 1
                    && !cancel() =>
            {
                let message = format!(
                    "the generator {} makes no valid input for some seeds, which are left out",
                    line.program.name
                );
                self.harness.engine.warn(&Error::new(message));
                Ok(NextInput::Nothing)
            }
            Err(error) => Err(error),
        }
    }

    /// What a generator prints. That it fails, or prints an invalid input, is an error.
    pub(super) fn print(&self, line: &Line, seed: u64, cancel: Cancel) -> Result<Candidate> {
        let words = line.words(seed);
        let origin = format!(
            "`{}`",
            [std::slice::from_ref(&line.program.name), &words]
                .concat()
                .join(" ")
        );
        let input = self
            .harness
            .generate(&line.program, &words, Start::Warm, cancel)?
            .stdout;
        let objection = match self
            .harness
            .validate(self.trial(&input, cancel), Spacing::Lenient)?
        {
            None if input.is_empty() => Error::new("it is empty"),
            None => {
                return Ok(Candidate {
                    printed_by: Some((line.clone(), seed)),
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

    fn note_sameness(&self, input: &Data) {
        let mut sameness = self.sameness.lock();
        let Some((first, times)) = *sameness else {
            return;
        };
        let digest = input.digest().ok();
        *sameness = (times == 0 || first == digest).then_some((digest, times + 1));
        if sameness.is_some_and(|(_, times)| times == SAME_IN_A_ROW) {
            let warning = Error::new(format!(
                "the generator printed the same input {SAME_IN_A_ROW} times"
            ));
            self.harness.engine.warn(
                &warning.help("does it use its seed? That is its last argument, or `{seed}`"),
            );
        }
    }
}
