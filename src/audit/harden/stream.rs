//! The inputs that hardening tries: those of `stress`, and small changes to ones that are known.

use std::path::Path;

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::audit::context::AuditContext;
use crate::data::Data;
use crate::error::{Context, Error, Result};
use crate::exec::NEVER;
use crate::search::{Candidate, NextInput, Sources};

/// Changing one value of a larger input costs much and tells little.
const LARGEST_PARENT: u64 = 64 << 10;

pub struct Stream<'a> {
    pub sources: Sources<'a>,
    seed: u64,
}

impl<'a> Stream<'a> {
    pub fn new(context: &'a AuditContext, seed: u64) -> Result<Self> {
        let (harness, problem) = (&context.harness, context.harness.problem);
        harness.reference()?;
        if problem.description.is_some() || !problem.rules.is_empty() {
            let sources = Sources::new(harness, None)?;
            return Ok(Self { sources, seed });
        }
        let sources = Sources::empty(harness, problem.options_for(Path::new("")));
        if !sources.has_validators() || problem.cases.is_empty() {
            let help = "describe the input with --spec FILE, or declare a generator or a validator";
            return Err(Error::new("there is nothing to make inputs from").help(help));
        }
        Ok(Self { sources, seed })
    }

    /// Input number `index`, if a valid one comes of it. Every other one derives from a parent.
    pub fn input(&self, index: u64, parents: &[Data]) -> Result<Option<Candidate>> {
        if index.is_multiple_of(2) {
            return self.fresh(index / 2);
        }
        let parent = parents.choose(&mut self.rng(index - 1));
        parent.map_or(Ok(None), |parent| self.child(parent, index))
    }

    /// The input that `stress` would try under this number.
    pub fn fresh(&self, index: u64) -> Result<Option<Candidate>> {
        self.sources.offer(self.seed, index, NEVER).map(offered)
    }

    /// A valid input that differs a little from `parent`.
    pub fn child(&self, parent: &Data, index: u64) -> Result<Option<Candidate>> {
        if parent.len() > LARGEST_PARENT {
            return Ok(None);
        }
        let bytes = parent.to_vec().context("cannot read an input")?;
        let child = match self.sources.spec() {
            Some(spec) => spec.mutate(&bytes, self.rng(index).random()),
            None if self.sources.has_validators() => {
                with_a_token_changed(&bytes, &mut self.rng(index))
            }
            None => None,
        };
        let specimen = child.map(|child| Candidate::new(child, "a change to a known input"));
        specimen.map_or(Ok(None), |it| self.sources.vetted(it, NEVER).map(offered))
    }

    fn rng(&self, index: u64) -> ChaCha8Rng {
        let mut rng = ChaCha8Rng::seed_from_u64(self.seed);
        rng.set_stream(index);
        rng
    }
}

fn offered(offer: NextInput) -> Option<Candidate> {
    match offer {
        NextInput::Input(specimen) => Some(specimen),
        NextInput::Nothing | NextInput::End => None,
    }
}

/// For inputs whose form only a validator knows: one token becomes another, or a nearby number.
fn with_a_token_changed(input: &[u8], rng: &mut ChaCha8Rng) -> Option<Vec<u8>> {
    let mut pieces = Vec::from_iter(input.split_inclusive(u8::is_ascii_whitespace));
    let other = pieces.choose(rng)?.trim_ascii();
    let place = rng.random_range(0..pieces.len());
    let (token, blank) = pieces[place].split_at(pieces[place].trim_ascii_end().len());
    let number = str::from_utf8(token)
        .ok()
        .and_then(|it| it.parse::<i64>().ok());
    let changed = match number.map(i128::from).filter(|_| rng.random_ratio(3, 4)) {
        Some(n) => {
            let power = 10i128.pow(rng.random_range(0..=18));
            let nearby = [0, 1, n - 1, n + 1, n / 2, n * 2, -n, power];
            [nearby.choose(rng)?.to_string().as_bytes(), blank].concat()
        }
        None => [other, blank].concat(),
    };
    pieces[place] = &changed;
    Some(pieces.concat()).filter(|child| child != input)
}
