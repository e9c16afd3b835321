//! The input language: one description validates, draws, enumerates and shrinks inputs.
//!
//! Nothing here starts a process or touches a file.

mod bounds;
mod cut;
mod draw;
mod edit;
mod enumerate;
#[clippy::msrv = "1.63"]
mod language;
mod letters;
mod mutate;
mod print;
mod repair;
mod rng;
mod shrink;
mod solve;
#[cfg(test)]
mod tests;

use std::sync::Arc;

pub use self::bounds::Bound;
pub use self::draw::{Draw, DrawVersion, Size, Strategy};
use self::draw::{Recipe, Scale};
pub use self::enumerate::{Enumeration, Step};
use self::language::data::Input;
pub use self::language::error::{Invalid, SpecError};
use self::language::model::{Block, Model};
pub use self::language::read::Spacing;
use self::mutate::Mutator;
use self::rng::Rng;
pub use self::shrink::{Probe, Proposal};
use self::solve::system::System;

macro_rules! sources {
    ($($name:literal),*) => {
        [$(($name, include_str!(concat!("language/", $name)))),*]
    };
}

/// The files of the module that parses descriptions and reads inputs, by name. They need only
/// `std`. With them as `mod language`, a validator is
/// `language::read::read(&language::parser::parse(text, text.len())?, bytes, Spacing::Strict)`.
pub const LANGUAGE_SOURCES: [(&str, &str); 21] = sources![
    "mod.rs",
    "case_syntax.rs",
    "check.rs",
    "constraints.rs",
    "data.rs",
    "error.rs",
    "eval.rs",
    "expr.rs",
    "functions.rs",
    "graph.rs",
    "graph_syntax.rs",
    "layout.rs",
    "lexer.rs",
    "model.rs",
    "number.rs",
    "operators.rs",
    "parser.rs",
    "pattern.rs",
    "pattern_syntax.rs",
    "read.rs",
    "terms.rs"
];

/// A parsed description. Clones are cheap.
#[derive(Clone, Debug)]
pub struct Spec {
    system: Arc<System>,
    /// The description, and then each narrowing on lines of its own.
    source: Arc<str>,
    /// Where the description ends in `source`, and where the last narrowing starts.
    description_end: usize,
    narrowing_start: Option<usize>,
}

impl Spec {
    pub fn parse(text: &str) -> Result<Spec, SpecError> {
        Spec::compile(text.into(), text.len(), None)
    }

    /// The same description under further constraints. The span of an error lies in those.
    pub fn narrowed(&self, constraints: &str) -> Result<Spec, SpecError> {
        let source = format!("{}\n{constraints}", self.source);
        Spec::compile(
            source.into(),
            self.description_end,
            Some(self.source.len() + 1),
        )
        .map_err(|error| match error.in_narrowing {
            true => error,
            false => SpecError {
                span: 0..constraints.len(),
                in_narrowing: true,
                ..error
            },
        })
    }

    fn compile(
        source: Arc<str>,
        description_end: usize,
        narrowing_start: Option<usize>,
    ) -> Result<Spec, SpecError> {
        let system = language::parser::parse(&source, description_end).and_then(|model| {
            let mut system = System::new(model);
            solve::prepare(&mut system, narrowing_start.is_some()).map(|()| Arc::new(system))
        });
        match system {
            Ok(system) => Ok(Spec {
                system,
                source,
                description_end,
                narrowing_start,
            }),
            Err(error) => Err(placed(
                error,
                source.len(),
                description_end,
                narrowing_start,
            )),
        }
    }

    fn model(&self) -> &Model {
        &self.system.model
    }

    fn placed(&self, error: SpecError) -> SpecError {
        placed(
            error,
            self.source.len(),
            self.description_end,
            self.narrowing_start,
        )
    }

    /// Checks an input whose line ends have been mended.
    pub fn validate(&self, bytes: &[u8], spacing: Spacing) -> Result<(), Invalid> {
        language::read::read(self.model(), bytes, spacing).map(drop)
    }

    fn read(&self, bytes: &[u8]) -> Result<Input, Invalid> {
        language::read::read(self.model(), bytes, Spacing::Lenient)
    }

    /// A valid input without its stray spaces and blank lines.
    pub fn respaced(&self, bytes: &[u8]) -> Result<Vec<u8>, Invalid> {
        Ok(print::print(self.model(), &self.read(bytes)?))
    }

    /// Every legal input, once each, smallest first.
    pub fn enumerate(&self) -> Enumeration {
        Enumeration::new(self.clone())
    }

    /// The simplest input found for which `probe` says [`Probe::Fails`], starting from one for
    /// which it would. The same answers from `probe` give the same result.
    pub fn shrink(
        &self,
        bytes: &[u8],
        probe: &mut dyn FnMut(Proposal) -> Probe,
    ) -> Result<Vec<u8>, Invalid> {
        Ok(print::print(
            self.model(),
            &shrink::shrink(&self.system, self.read(bytes)?, probe),
        ))
    }

    /// A valid input that differs a little from `bytes`. `None` if `bytes` is invalid, or
    /// nothing near it is valid.
    pub fn mutate(&self, bytes: &[u8], seed: u64) -> Option<Vec<u8>> {
        const ATTEMPTS: usize = 30;
        let (original, mut rng) = (self.read(bytes).ok()?, Rng::new(seed, 0));
        let mutant = (0..ATTEMPTS).find_map(|_| {
            let mut mutator = Mutator {
                system: &self.system,
                rng: &mut rng,
                input: original.clone(),
            };
            for _ in 0..mutator.rng.pick(&[1, 1, 1, 2, 3]) {
                mutator.any();
            }
            repair::repaired(&self.system, mutator.input).filter(|mutant| *mutant != original)
        });
        mutant.map(|mutant| print::print(self.model(), &mutant))
    }

    /// The extremes that a good suite reaches.
    pub fn bounds(&self) -> Vec<Bound> {
        bounds::bounds(&self.system)
    }

    /// For each of `bounds`, whether some value of the input reaches it.
    pub fn reached(&self, bounds: &[Bound], bytes: &[u8]) -> Result<Vec<bool>, Invalid> {
        let input = self.read(bytes)?;
        Ok(bounds
            .iter()
            .map(|bound| bound.is_reached(self.model(), &input))
            .collect())
    }

    /// An input that reaches `bound` and is otherwise small, if one can be found.
    pub fn draw_reaching(&self, bound: &Bound, seed: u64) -> Option<Vec<u8>> {
        bounds::reaching(&self.system, bound, seed).map(|input| print::print(self.model(), &input))
    }

    /// Draws one case of a `generate` rule: the same bytes on every machine, in every release.
    /// The span of an error lies in the description, unless it is `in_narrowing`.
    pub fn draw(&self, draw: &Draw) -> Result<Vec<u8>, SpecError> {
        self.draw_with(Recipe::of_rule(draw), Rng::new(draw.seed, draw.index))
    }

    /// Draws case `index` of a search. These may change between releases.
    pub fn draw_for_search(&self, seed: u64, index: u64) -> Result<Vec<u8>, SpecError> {
        let mut rng = Rng::new(seed, index);
        self.draw_with(Recipe::of_search(index, &mut rng), rng)
    }

    /// Inputs like case `index` of a search, but with counts that start low and keep doubling.
    pub fn draw_smaller(&self, seed: u64, index: u64) -> impl Iterator<Item = Vec<u8>> {
        const EACH_SIZE: u64 = 3;
        let strategy = Recipe::of_search(index, &mut Rng::new(seed, index)).strategy;
        (0..16 * EACH_SIZE).filter_map(move |turn| {
            let recipe = Recipe::new(strategy, Scale::UpTo(16 << (turn / EACH_SIZE)));
            self.draw_with(recipe, Rng::new(seed, turn)).ok()
        })
    }

    fn draw_with(&self, recipe: Recipe, rng: Rng) -> Result<Vec<u8>, SpecError> {
        let input = draw::draw(&self.system, recipe, rng).map_err(|error| self.placed(error))?;
        Ok(print::print(self.model(), &input))
    }
}

/// Whether an input whose runs are as long as their counts meets the description.
fn is_valid(model: &Model, input: &Input) -> bool {
    language::check::violations(model, input, true)
        .next()
        .is_none()
        && reads_back(model, input)
}

/// A test that starts like the closing line of its `until` would end the input early.
fn reads_back(model: &Model, input: &Input) -> bool {
    let has_closing_line = model.blocks().iter().any(|block| {
        matches!(
            block,
            Block::Until {
                closing: Some(_),
                ..
            }
        )
    });
    !has_closing_line
        || language::read::read(model, &print::print(model, input), Spacing::Strict).is_ok()
}

/// Turns a span in the whole source into one in the description, or in the last narrowing.
fn placed(
    error: SpecError,
    source_end: usize,
    description_end: usize,
    narrowing_start: Option<usize>,
) -> SpecError {
    match narrowing_start {
        _ if error.span.end <= description_end => error,
        Some(start) if start <= error.span.start && error.span.end <= source_end => SpecError {
            span: error.span.start - start..error.span.end - start,
            in_narrowing: true,
            ..error
        },
        _ => SpecError {
            span: 0..0,
            ..error
        },
    }
}
