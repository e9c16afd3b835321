//! The ways in which a search that found nothing may have tested too little to be called a success.

use super::tally::MOST_COUNTED;
use super::{Domain, Guess, Mode, StressResult};
use judge_exec::error::{Error, Result};
use judge_exec::process::interrupted;
use judge_exec::verdict::show_size;
use judge_judging::run::counted;
use judge_spec::{SearchSize, Spec, Step};

/// A search that tries fewer inputs than this has shown next to nothing.
pub const FEWEST_INPUTS: u64 = 20;
/// A search may lose one part in this many of its inputs to a slow reference. Under `--runs`, at
/// least one part in this many must get past the validators. A generator repeats itself if no more
/// than one part in this many of its inputs are different.
const SHARE: u64 = 4;
/// The sizes of the description were not reached if the validators refused an input this many times
/// as long as any that they accepted.
const SIZE_RATIO: u64 = 16;
/// Shorter inputs differ too much in length by chance.
const LARGE_BYTES: u64 = 1 << 10;
/// How many steps may go into listing the legal inputs of a description that seems to have few.
const LISTING_STEPS: usize = 2000;
/// How many inputs beyond each guessed bound the validators are shown.
const PROBES: u64 = 4;

const SAY_MORE: &str = "`judge validate` shows why; say more in the description";

/// How drawing from the description went.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Draws {
    /// The inputs came from elsewhere.
    None,
    /// Time ran out before one of full size was ready.
    NoneOfFullSize,
    Made,
}

/// What a search did, beside what its report tells.
pub struct Effort<'a> {
    /// This shard's part of `--runs`.
    pub planned_runs: Option<u64>,
    /// The answers that were compared on the problem's own cases.
    pub compared_before: u64,
    pub domain: &'a Domain<'a>,
    pub draws: Draws,
    /// How many different new inputs were run.
    pub different: usize,
}

impl Effort<'_> {
    /// "No counterexample" must not be said of a search that tested nothing.
    pub fn lack_of_tests(
        &self,
        result: &StressResult,
        why_unanswered: impl FnOnce() -> Error,
    ) -> Option<Error> {
        if result.runs == 0 && self.domain.refused.different() > 0 {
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
        let lack = match self.compared_before {
            0 => "no output was checked",
            _ => "no output was checked beyond the problem's own cases",
        };
        is_unchecked.then(|| why_unanswered().during(lack))
    }

    pub fn shortfalls(&self, result: &StressResult) -> Vec<Error> {
        if result.mode == Some(Mode::Exhaustive) {
            return Vec::new();
        }
        let too_few = self.repeats().or_else(|| self.too_few(result));
        let shortfalls = [too_few, self.too_small(), too_slow(result)];
        shortfalls.into_iter().flatten().collect()
    }

    /// Whether the description allows no more inputs than were tried.
    fn has_tried_all(&self) -> bool {
        let Some(spec) = self.domain.spec() else {
            return false;
        };
        let (mut enumeration, mut legal) = (spec.enumerate(), 0);
        for _ in 0..LISTING_STEPS {
            match enumeration.step() {
                Ok(Step::Finished) => return true,
                Ok(Step::Nothing) => {}
                Ok(Step::Input(_)) if legal < self.different => legal += 1,
                _ => break,
            }
        }
        false
    }

    /// Generators that print the same few inputs again and again.
    fn repeats(&self) -> Option<Error> {
        let (all, different) = (self.domain.printed.all(), self.domain.printed.different());
        let is_repetitive = if self.draws != Draws::None {
            // The description gives variety, so only a generator that is plainly stuck matters.
            different == 1 && all >= FEWEST_INPUTS
        } else {
            (1..FEWEST_INPUTS).contains(&(different as u64)) && all >= different as u64 * SHARE
        };
        if !is_repetitive || self.has_tried_all() {
            return None;
        }
        Some(if different == 1 {
            Error::new(format!("the generator printed the same input {all} times"))
                .help("does it use its seed? That is its last argument, or `{seed}`")
        } else {
            let message =
                format!("the generator printed only {different} different inputs in {all} runs");
            Error::new(message)
                .help("let it vary more; if there are no others, describe them with --spec")
        })
    }

    fn too_few(&self, result: &StressResult) -> Option<Error> {
        if result.mode != Some(Mode::Random) {
            return None;
        }
        let enough = self.planned_runs.map_or(FEWEST_INPUTS, |runs| runs / SHARE);
        let only = |count: usize| format!("the search tried only {}", counted(count, "input"));
        if self.domain.refused.different() == 0 {
            let is_short = self.planned_runs.is_none() && result.runs < enough;
            let error = Error::new(only(result.runs as usize)).help("give it a longer --budget");
            return (is_short && !self.has_tried_all()).then_some(error);
        }
        let different = self.domain.admitted.different();
        let is_repetitive = (different as u64) < enough.min(FEWEST_INPUTS)
            && self.domain.refused.different() == MOST_COUNTED;
        let tried = only(if is_repetitive {
            different
        } else {
            result.runs as usize
        });
        let error = Error::new(format!("{tried}, since the validators rejected the rest"));
        (is_repetitive || result.runs < enough).then(|| error.help(SAY_MORE))
    }

    fn too_small(&self) -> Option<Error> {
        if self.draws == Draws::NoneOfFullSize {
            let error = Error::new("no input of full size could be drawn in time");
            return Some(error.help("give it a longer --budget, or a generator with --gen"));
        }
        let (admitted, refused) = (
            self.domain.admitted.longest(),
            self.domain.refused.longest(),
        );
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

/// Whether the validators accept an input far beyond a bound that was guessed from the cases.
pub fn too_narrow(domain: &Domain, guess: &Guess) -> Result<Option<Error>> {
    for beyond in guess.beyond.iter().filter(|_| domain.has_validators()) {
        // The other constraints may leave no room beyond this bound.
        let Ok(spec) = Spec::parse(&beyond.text) else {
            continue;
        };
        let draw = |turn| spec.draw_for_search(0, turn, SearchSize::Small, &interrupted);
        for drawn in (0..PROBES).map_while(|turn| draw(turn).ok()?) {
            if domain.passes_validators(&drawn.bytes.into(), &interrupted)? {
                let message = format!(
                    "the guessed bounds are too low: the validators accept `{}`, and no such input was tried",
                    beyond.excess
                );
                let help = "correct the guess and add --spec, or give the bounds with --statement";
                return Ok(Some(Error::new(message).help(help)));
            }
        }
    }
    Ok(None)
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
            "{skipped} of {} outputs were not checked, since the reference {}",
            skipped + compared,
            if self.answers.crashed {
                "crashes on large inputs or is too slow"
            } else {
                "is too slow"
            }
        );
        Some(
            Error::new(message).help(
                "use a quicker reference, or lower the bounds of the inputs to what it can do",
            ),
        )
    }
}
