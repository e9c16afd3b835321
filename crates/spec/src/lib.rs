//! The input language: one description validates, draws, enumerates and shrinks inputs.
//!
//! Nothing here starts a process or touches a file.

mod bounds;
mod conjecture;
mod cut;
mod draw;
mod edit;
mod enumerate;
pub mod guess;
#[clippy::msrv = "1.63"]
mod language;
mod letters;
mod mend;
mod mutate;
mod outputs;
mod print;
mod repair;
mod rng;
mod roles;
mod shrink;
mod solve;
mod structures;
#[cfg(test)]
mod tests;
mod unchecked;

use std::sync::Arc;

pub use self::bounds::Bound;
pub use self::draw::{Draw, RuleCase, SearchSize, Size, Strategy};
pub use self::enumerate::{Enumeration, Step};
use self::language::check::Extent;
use self::language::data::Input;
pub use self::language::error::{Invalid, SpecError, quote};
use self::language::model::{Block, Model};
pub use self::language::output::{Choice, Output, OutputModel};
pub use self::language::read::Spacing;
pub use self::mutate::{Changes, MutationHints};
pub use self::outputs::{ChangeKind, OutputChange, output_changes, parse_output};
use self::roles::Roles;
pub use self::shrink::{Probe, Proposal};
use self::solve::ImpossibleRows;
use self::solve::system::System;
pub use self::unchecked::{insist_on_a_check, insist_on_exact_reading};

macro_rules! sources {
    ($($name:literal)*) => {
        [$((concat!("language/", $name, ".rs"), include_str!(concat!("language/", $name, ".rs")))),*]
    };
}

/// The source files that parse descriptions and read inputs, by their paths in this crate.
/// Exported validators and checkers are made of them, so they need only `std`.
pub fn validator_sources() -> impl Iterator<Item = (&'static str, &'static str)> {
    let language = sources!(
        "mod" "check" "data" "error" "eval" "expr" "forms" "model" "number" "pattern" "read"
        "parser/mod" "parser/alternatives" "parser/case" "parser/constraints" "parser/layout" "parser/lexer"
        "parser/operands" "parser/operators" "parser/patterns" "parser/quantifiers"
        "parser/terms" "output" "parser/output" "read/output" "read/words"
        "lookup" "eval/keys" "eval/totals"
    );
    language.into_iter().chain(structures::checking_sources())
}

/// A parsed description. Clones are cheap.
#[derive(Clone, Debug)]
pub struct Spec {
    system: Arc<System>,
    roles: Arc<Roles>,
    source: SpecText,
}

/// A description, and then each narrowing on lines of its own.
#[derive(Clone, Debug)]
struct SpecText {
    text: Arc<str>,
    description_end: usize,
    /// Where the last narrowing starts.
    narrowing_start: Option<usize>,
}

impl SpecText {
    /// Turns a span in the whole text into one in the description, or in the last narrowing.
    fn placed(&self, mut error: SpecError) -> SpecError {
        let span = error.span.clone();
        match self.narrowing_start {
            _ if span.end <= self.description_end => {}
            Some(start) if start <= span.start && span.end <= self.text.len() => {
                (error.span, error.in_narrowing) = (span.start - start..span.end - start, true);
            }
            _ => error.span = 0..0,
        }
        error
    }
}

impl Spec {
    pub fn parse(text: &str) -> Result<Spec, SpecError> {
        let source = SpecText {
            text: text.into(),
            description_end: text.len(),
            narrowing_start: None,
        };
        Spec::compile(source, ImpossibleRows::Refused)
    }

    /// The same description under further constraints. The span of an error lies in those.
    pub fn narrowed(&self, constraints: &str) -> Result<Spec, SpecError> {
        let source = SpecText {
            text: format!("{}\n{constraints}", self.source.text).into(),
            narrowing_start: Some(self.source.text.len() + 1),
            ..self.source
        };
        Spec::compile(source, ImpossibleRows::Allowed).map_err(|mut error| {
            if !error.in_narrowing {
                (error.span, error.in_narrowing) = (0..constraints.len(), true);
            }
            error
        })
    }

    fn compile(source: SpecText, rows: ImpossibleRows) -> Result<Spec, SpecError> {
        let system =
            language::parser::parse(&source.text, source.description_end, structures::SYNTAX)
                .and_then(|model| prepared(model, rows))
                .map_err(|error| source.placed(error))?;
        Ok(Spec {
            roles: Roles::new(&system).into(),
            system: system.into(),
            source,
        })
    }

    fn model(&self) -> &Model {
        &self.system.model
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
}

fn prepared(model: Model, rows: ImpossibleRows) -> Result<System, SpecError> {
    let implied = structures::implied(&model);
    let mut system = System::new(model, implied);
    solve::prepare(&mut system, rows).map(|()| system)
}

/// Whether an input whose runs are as long as their counts meets the description.
fn is_valid(model: &Model, input: &Input) -> bool {
    language::check::violations(model, input, Extent::Whole)
        .next()
        .is_none()
        && reads_back(model, input)
}

/// Whether the printed input is read as it was meant. Where the file gives no count or tag, it
/// may not be: a test that starts like the closing line of its `until` ends the input early.
fn reads_back(model: &Model, input: &Input) -> bool {
    let is_closed =
        |block: &&Block| matches!(block, Block::Until { closing, .. } if closing.is_some());
    let has_hidden = model.vars.iter().any(|var| var.hidden);
    if !has_hidden && !model.blocks().iter().any(is_closed) {
        return true;
    }
    let read = language::read::read(model, &print::print(model, input), Spacing::Strict);
    read.is_ok_and(|read| !has_hidden || read.run_ends == input.run_ends)
}
