//! Inputs drawn from a description.

use crate::candidate::MadeBy;
use crate::size::Numbers;
use crate::{Candidate, Domain};
use judge_exec::error::Result;
use judge_exec::process::Cancel;
use judge_judging::problem::Description;
use judge_spec::SearchSize;

/// How often an input that a validator rejects is drawn again.
const REDRAWS: u64 = 20;
/// A validator that refuses one input of this size will refuse the next.
const COSTLY_BYTES: usize = 16 << 10;

/// A description, and what reports call it.
pub struct Draws<'a> {
    pub domain: &'a Domain<'a>,
    pub description: &'a Description,
    pub origin: String,
    pub seed: u64,
}

impl Draws<'_> {
    pub fn draw(&self, turn: u64, size: SearchSize, cancel: Cancel) -> Result<Option<Candidate>> {
        self.draw_with(Numbers::Any, turn, size, cancel)
    }

    pub fn draw_with(
        &self,
        numbers: Numbers,
        turn: u64,
        size: SearchSize,
        cancel: Cancel,
    ) -> Result<Option<Candidate>> {
        let spec = &self.description.spec;
        for redraw in 0..REDRAWS {
            let seed = self.seed ^ (redraw << 56);
            let drawn = spec
                .draw_for_search(seed, turn, size, cancel)
                .unwrap_or_else(|error| {
                    let warning = self
                        .description
                        .error(error)
                        .during("some cases are left out");
                    self.domain.harness.engine.left_undone(&warning);
                    None
                });
            let Some(drawn) = drawn else { break };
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
