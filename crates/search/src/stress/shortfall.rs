//! The ways in which a search that found nothing may have tested too little to be a success.

use super::screen::Screen;
use crate::tally::{FEWEST_INPUTS, MOST_COUNTED};
use crate::{Domain, Guess, Mode, StressResult};
use judge_exec::error::{Error, Result};
use judge_exec::verdict::show_size;
use judge_judging::run::counted;
use judge_spec::Step;

/// A search may lose one part in this many of its inputs to a slow reference.
const SKIPPED_SHARE: u64 = 4;
/// Under `--runs`, at least one part in this many of the inputs must get past the validators.
const VALID_SHARE: u64 = 4;
/// A generator with few different inputs is stuck if it prints each this often, on average.
const REPEATS: u64 = 4;
/// The sizes of the description were not reached if the validators refused an input this many times
/// as long as any that they accepted.
const SIZE_RATIO: u64 = 16;
/// That rule holds from this size on. Shorter inputs differ too much in length by chance.
const LARGE_BYTES: u64 = 1 << 10;
/// How many steps may go into listing the legal inputs of a description that seems to have few.
const LISTING_STEPS: usize = 2000;

const SAY_MORE: &str = "`judge validate` shows why; say more in the description";

/// What a search did, beside what its result tells.
pub struct Effort<'a> {
    pub screen: &'a Screen<'a>,
    /// The answers that were compared on the problem's own cases.
    pub compared_before: u64,
    /// Whether inputs were drawn from a description.
    pub has_draws: bool,
    /// Whether time ran out before a draw of full size was ready.
    pub lacks_full_size: bool,
}

impl Effort<'_> {
    /// Notes the shortfalls in the result. A search that has shown nothing at all is an error.
    pub fn assess(&self, result: &mut StressResult) -> Result<()> {
        let Screen {
            plan,
            tester,
            notes,
            ..
        } = self.screen;
        let harness = tester.domain.harness;
        if let Some(crash) = tester.reference.unexcused_crash() {
            return Err(tester.with_input(&crash.input, crash.error));
        }
        let different = notes.tried.different();
        if different < MOST_COUNTED && (different as u64) < result.runs {
            result.different_runs = Some(different);
        }
        self.require_tests(result)?;
        if plan.mode != Mode::Exhaustive {
            let too_few = self.repeats().or_else(|| self.too_few(result));
            let shortfalls = [too_few, self.too_small(), too_slow(result)];
            result.shortfalls = shortfalls.into_iter().flatten().collect();
        }
        if !tester.domain.has_validators() && plan.mode == Mode::Random {
            result.shortfalls.extend(plan.guess.and_then(too_uncertain));
        }
        // `--exhaustive` leaves out the problem's own cases, which may have other answers.
        let has_seen_all = plan.mode != Mode::Exhaustive || harness.problem.cases.is_empty();
        if has_seen_all
            && harness.judges_by_answers()
            && let Ok(reference) = harness.reference()
        {
            if let Some(error) = notes.variety.all_empty(harness, &reference) {
                return Err(error);
            }
            if !result.own_reference {
                let shortfall = notes.variety.all_alike(harness, &reference);
                result.shortfalls.extend(shortfall);
            }
        }
        Ok(())
    }

    fn domain(&self) -> &Domain<'_> {
        &self.screen.tester.domain
    }

    /// "No counterexample" must not be said of a search that tested nothing.
    fn require_tests(&self, result: &StressResult) -> Result<()> {
        if result.runs == 0 && self.domain().refused.different() > 0 {
            return Err(Error::new("the validators rejected every input").help(SAY_MORE));
        }
        // A shard may have nothing to try, if there are more shards than inputs.
        if result.runs == 0 && result.shard.is_none() {
            return Err(Error::new("no input was tried"));
        }
        let has_compared = result.answers.compared > self.compared_before;
        if has_compared || result.runs == 0 || result.mode != Some(Mode::Random) {
            return Ok(());
        }
        let harness = self.domain().harness;
        let cause = match (harness.reference(), &harness.problem.skip_answer) {
            (Err(lack), _) => lack,
            (Ok(_), Some(_)) => Error::new(
                "the reference was too slow for every input, or `skip-answer` ruled it out",
            ),
            (Ok(_), None) => Error::new("the reference finished on none of the new inputs")
                .help("it may hang; if it is only slow, make the inputs smaller"),
        };
        Err(cause.during(match self.compared_before {
            0 => "no output was checked",
            _ => "no output was checked beyond the problem's own cases",
        }))
    }

    /// Whether the description allows no more inputs than were tried.
    fn has_tried_all(&self) -> bool {
        let Some(spec) = self.domain().spec() else {
            return false;
        };
        let different = self.screen.notes.tried.different();
        let mut enumeration = spec.enumerate();
        let mut legal = 0;
        for _ in 0..LISTING_STEPS {
            match enumeration.step() {
                Ok(Step::Finished) => return true,
                Ok(Step::Nothing) => {}
                Ok(Step::Input(_)) if legal < different => legal += 1,
                _ => break,
            }
        }
        false
    }

    /// Generators that print the same few inputs again and again.
    fn repeats(&self) -> Option<Error> {
        let all = self.domain().printed.all();
        let different = self.domain().printed.different();
        let is_repetitive = if self.has_draws {
            // The description gives variety, so only a generator that is plainly stuck matters.
            different == 1 && all >= FEWEST_INPUTS
        } else {
            (1..FEWEST_INPUTS).contains(&(different as u64)) && all >= different as u64 * REPEATS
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
            Error::new(message).help(
                "does it use its seed, and not the clock? If there are no other inputs, \
                    describe them with --spec",
            )
        })
    }

    /// Too few inputs were tried, for lack of time or because the validators rejected the rest.
    fn too_few(&self, result: &StressResult) -> Option<Error> {
        if result.mode != Some(Mode::Random) {
            return None;
        }
        let planned = self.screen.plan.runs;
        let shards = result.shard.map_or(1, |shard| shard.count);
        let enough = planned.map_or(FEWEST_INPUTS, |runs| runs / shards / VALID_SHARE);
        let only = |count: u64| {
            let inputs = counted(count as usize, "input");
            format!("the search tried only {inputs}")
        };
        let refused = self.domain().refused.different();
        if refused == 0 {
            let is_short = planned.is_none() && result.runs < enough && !self.has_tried_all();
            return is_short
                .then(|| Error::new(only(result.runs)).help("give it a longer --budget"));
        }
        // Many runs may all have been on the same few inputs, if no others were accepted.
        let admitted = self.domain().admitted.different() as u64;
        let tried = if admitted < enough.min(FEWEST_INPUTS) && refused == MOST_COUNTED {
            only(admitted)
        } else if result.runs < enough {
            only(result.runs)
        } else {
            return None;
        };
        let error = Error::new(format!("{tried}, since the validators rejected the rest"));
        Some(error.help(SAY_MORE))
    }

    /// No large input was tried.
    fn too_small(&self) -> Option<Error> {
        if self.lacks_full_size {
            let error = Error::new("no input of full size could be drawn in time");
            return Some(error.help("give it a longer --budget, or a generator with --gen"));
        }
        let admitted = self.domain().admitted.longest();
        let refused = self.domain().refused.longest();
        if refused < (admitted * SIZE_RATIO).max(LARGE_BYTES) {
            return None;
        }
        let message = format!(
            "no new input of more than {} was tried: the validators rejected all larger ones, \
             up to {}",
            show_size(admitted),
            show_size(refused)
        );
        Some(Error::new(message).help(SAY_MORE))
    }
}

/// The statement did not settle which inputs are legal.
fn too_uncertain(guess: &Guess) -> Option<Error> {
    let cause = match (&guess.guessed[..], &guess.unread[..]) {
        ([], []) => return None,
        ([], unread) => format!("{} could not be read", counted(unread.len(), "sentence")),
        (guessed, _) => format!("only the cases suggest {}", counted(guessed.len(), "line")),
    };
    let error = Error::new(format!(
        "the description may leave out legal inputs: {cause}"
    ));
    Some(error.help("check it, and name it with --spec"))
}

/// The reference left too many inputs unanswered.
fn too_slow(result: &StressResult) -> Option<Error> {
    let answers = result.answers;
    // A brute force that refuses large inputs is meant to leave them unanswered.
    let is_on_purpose = answers.crashed && answers.compared >= MOST_COUNTED as u64;
    if is_on_purpose || answers.skipped * SKIPPED_SHARE <= answers.skipped + answers.compared {
        return None;
    }
    result.unchecked_outputs()
}

impl StressResult {
    /// Tells of the outputs that had no answer to be compared with, if there were any.
    pub fn unchecked_outputs(&self) -> Option<Error> {
        let skipped = self.answers.skipped;
        let all = skipped + self.answers.compared;
        let cause = if self.answers.crashed {
            "crashes on large inputs or is too slow"
        } else {
            "is too slow"
        };
        let message =
            format!("{skipped} of {all} outputs were not checked, since the reference {cause}");
        let help = "use a quicker reference, or lower the bounds of the inputs to what it can do";
        (skipped > 0).then(|| Error::new(message).help(help))
    }
}
