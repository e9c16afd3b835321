//! The ways in which a search that found nothing may have tested too little to be called a success.

use super::tally::{MOST_COUNTED, Tally};
use super::{Mode, StressResult};
use crate::error::Error;
use crate::judging::counted;
use crate::verdict::show_size;

/// A search that tries fewer inputs than this has shown next to nothing.
const FEWEST_INPUTS: u64 = 20;
/// A search may lose one part in this many of its inputs to a slow reference. Under `--runs`, at
/// least one part in this many must get past the validators.
const SHARE: u64 = 4;
/// The sizes of the description were not reached if the validators refused an input this many times
/// as long as any that they accepted.
const SIZE_RATIO: u64 = 16;
/// Shorter inputs differ too much in length by chance.
const LARGE_BYTES: u64 = 1 << 10;

const SAY_MORE: &str = "`judge validate` shows why; say more in the description";

/// What a search did, beside what its report tells.
pub struct Effort<'a> {
    /// This shard's part of `--runs`.
    pub planned_runs: Option<u64>,
    /// The answers that were compared on the problem's own cases.
    pub compared_before: u64,
    pub admitted: &'a Tally,
    pub refused: &'a Tally,
}

impl Effort<'_> {
    /// "No counterexample" must not be said of a search that tested nothing.
    pub fn lack_of_tests(
        &self,
        result: &StressResult,
        why_unanswered: impl FnOnce() -> Error,
    ) -> Option<Error> {
        if result.runs == 0 && self.refused.different() > 0 {
            return Some(Error::new("the validators rejected every input").help(SAY_MORE));
        }
        if result.runs == 0 {
            // There may be more shards than inputs.
            return result
                .shard
                .is_none()
                .then(|| Error::new("no input was tried"));
        }
        let is_unchecked =
            result.mode == Some(Mode::Random) && result.answers.compared == self.compared_before;
        is_unchecked.then(|| why_unanswered().during("no output was checked"))
    }

    pub fn shortfalls(&self, result: &StressResult) -> Vec<Error> {
        if result.mode == Some(Mode::Exhaustive) {
            return Vec::new();
        }
        let shortfalls = [self.too_few(result), self.too_small(), too_slow(result)];
        shortfalls.into_iter().flatten().collect()
    }

    fn too_few(&self, result: &StressResult) -> Option<Error> {
        if result.mode != Some(Mode::Random) {
            return None;
        }
        let enough = self.planned_runs.map_or(FEWEST_INPUTS, |runs| runs / SHARE);
        let only = |count: usize| format!("the search tried only {}", counted(count, "input"));
        if self.refused.different() == 0 {
            let is_short = self.planned_runs.is_none() && result.runs < enough;
            let error = Error::new(only(result.runs as usize)).help("give it a longer --budget");
            return is_short.then_some(error);
        }
        let different = self.admitted.different();
        let is_repetitive = (different as u64) < enough.min(FEWEST_INPUTS)
            && self.refused.different() == MOST_COUNTED;
        let tried = only(if is_repetitive {
            different
        } else {
            result.runs as usize
        });
        let error = Error::new(format!("{tried}, since the validators rejected the rest"));
        (is_repetitive || result.runs < enough).then(|| error.help(SAY_MORE))
    }

    fn too_small(&self) -> Option<Error> {
        let (admitted, refused) = (self.admitted.longest(), self.refused.longest());
        if refused < (admitted * SIZE_RATIO).max(LARGE_BYTES) {
            return None;
        }
        let message = format!(
            "no new input of more than {} was tried: the validators rejected all larger ones, up to {}",
            show_size(admitted),
            show_size(refused)
        );
        Some(Error::new(message).help(SAY_MORE))
    }
}

fn too_slow(result: &StressResult) -> Option<Error> {
    let answers = result.answers;
    if answers.skipped * SHARE <= answers.skipped + answers.compared {
        return None;
    }
    result.unchecked_outputs()
}

impl StressResult {
    /// Tells of the outputs that had no answer to be compared with, if there were any.
    pub fn unchecked_outputs(&self) -> Option<Error> {
        let (skipped, compared) = (self.answers.skipped, self.answers.compared);
        if skipped == 0 {
            return None;
        }
        let message = format!(
            "{skipped} of {} outputs were not checked, since the reference is too slow",
            skipped + compared
        );
        Some(
            Error::new(message).help(
                "use a quicker reference, or lower the bounds of the inputs to what it can do",
            ),
        )
    }
}
