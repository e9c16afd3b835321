//! Inputs drawn from a description.

use rand::RngExt;

use super::Turn;
use super::stream::stream;
use crate::candidate::MadeBy;
use crate::size::Numbers;
use crate::{Candidate, Domain};
use judge_exec::error::Result;
use judge_exec::process::Cancel;
use judge_judging::problem::Description;
use judge_spec::SearchSize;

/// How often an input that a validator rejects is drawn again.
const REDRAWS: u64 = 20;
const CORNER_TRIES: u64 = 4;
/// An input of more bytes is drawn again only once: that is slow, and seldom helps.
const COSTLY_BYTES: usize = 16 << 10;
/// The numbers of tests in inputs of many tests, in turn. A slow reference can answer the first.
const PACK_SIZES: [usize; 4] = [250, 1000, 4000, 4000];

/// A description to draw from, and what reports call it.
pub struct Draws<'a> {
    pub domain: &'a Domain<'a>,
    pub description: &'a Description,
    pub origin: String,
    pub seed: u64,
}

impl<'a> Draws<'a> {
    /// Draws from the domain's own description, if it has one.
    pub fn of(domain: &'a Domain, seed: u64) -> Option<Self> {
        Some(Draws {
            domain,
            description: domain.description?,
            origin: "the description".to_owned(),
            seed,
        })
    }

    /// An input of many tiny tests.
    pub fn many_tests(&self, turn: Turn) -> Result<Option<Candidate>> {
        let seed = stream(self.seed, turn.label, turn.number).random();
        let most = PACK_SIZES[turn.number as usize % PACK_SIZES.len()];
        let Some(bytes) = self.description.spec.draw_many_tests(seed, most) else {
            return Ok(None);
        };
        let origin = format!("{}, with many tests in one input", self.origin);
        self.domain
            .admit(Candidate::new(bytes, origin), turn.cancel)
    }

    /// An input in a corner of the description. Many corners have none, so several are tried.
    pub fn corner(&self, turn: Turn, is_large: bool) -> Result<Option<Candidate>> {
        let mut seeds = stream(self.seed, turn.label, turn.number);
        let draw = |_| self.description.spec.draw_corner(seeds.random(), is_large);
        let Some(bytes) = (0..CORNER_TRIES).find_map(draw) else {
            return Ok(None);
        };
        let origin = format!("{}, with values at the ends of their ranges", self.origin);
        self.domain
            .admit(Candidate::new(bytes, origin), turn.cancel)
    }

    /// Valid input number `index` of its size, in the stream `label`.
    pub fn draw(
        &self,
        label: &str,
        index: u64,
        size: SearchSize,
        numbers: Numbers,
        cancel: Cancel,
    ) -> Result<Option<Candidate>> {
        let spec = &self.description.spec;
        for redraw in 0..REDRAWS {
            let seed = stream(self.seed, label, redraw).random();
            let drawn = match spec.draw_for_search(seed, index, size, cancel) {
                Ok(Some(drawn)) => drawn,
                Ok(None) => break,
                Err(error) => {
                    let error = self.description.error(error);
                    let warning = error.during("some cases are left out");
                    self.domain.harness.engine.left_undone(&warning);
                    break;
                }
            };
            if numbers.refuses(&drawn.bytes, redraw) {
                continue;
            }
            let is_last = drawn.bytes.len() > COSTLY_BYTES && redraw > 0;
            let origin = match size {
                SearchSize::Small => self.origin.clone(),
                _ => format!("{}, strategy {}", self.origin, drawn.strategy),
            };
            let candidate = Candidate {
                made_by: MadeBy::Draw(spec.clone(), seed, drawn.strategy),
                ..Candidate::new(drawn.bytes, origin)
            };
            let admitted = self.domain.admit(candidate, cancel)?;
            if admitted.is_some() || is_last {
                return Ok(admitted);
            }
        }
        Ok(None)
    }
}
