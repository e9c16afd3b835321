//! Inputs drawn from a description.

use crate::error::Result;
use crate::exec::Cancel;
use crate::problem::Description;
use crate::search::candidate::MadeBy;
use crate::search::{Candidate, Domain};

/// How often an input that a validator rejects is drawn again.
const REDRAWS: u64 = 20;
/// A validator that refuses one input of this size will refuse the next.
const COSTLY_BYTES: usize = 16 << 10;

/// A description, and what reports call it.
pub struct Draws<'a> {
    pub description: &'a Description,
    pub origin: String,
}

impl Draws<'_> {
    pub fn draw(
        &self,
        domain: &Domain,
        seed: u64,
        turn: u64,
        cancel: Cancel,
    ) -> Result<Option<Candidate>> {
        let spec = &self.description.spec;
        for redraw in 0..REDRAWS {
            let seed = seed ^ (redraw << 56);
            let (size, index) = match turn % 64 {
                48 => (crate::input::SearchSize::Full, turn / 64),
                44..48 => (crate::input::SearchSize::Medium, turn / 64 * 4 + turn % 4),
                _ => (crate::input::SearchSize::Small, turn),
            };
            let bytes = match spec.draw_for_search(seed, index, size, cancel) {
                Ok(Some(drawn)) => drawn.bytes,
                Ok(None) => break,
                Err(error) => {
                    let warning = self
                        .description
                        .error(error)
                        .during("some cases are left out");
                    domain.harness.engine.warn(&warning);
                    break;
                }
            };
            let is_last = bytes.len() > COSTLY_BYTES && redraw > 0;
            let candidate = Candidate {
                made_by: MadeBy::Draw(spec.clone(), seed, turn),
                ..Candidate::new(bytes, &self.origin)
            };
            let admitted = domain.admit(candidate, cancel)?;
            if admitted.is_some() || is_last {
                return Ok(admitted);
            }
        }
        Ok(None)
    }
}
