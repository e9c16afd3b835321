//! Generates a case again and again, until its input is legal. Three things can refuse an input: a
//! validator; the `complete` program, which fills in derived values; and `skip-answer`, a line that
//! the reference solution prints only for an illegal input.

use super::input_key;
use super::output_cache::OutputCache;
use crate::problem::{Case, InputSource, Recipe};
use crate::trial::{Harness, Trial};
use judge_exec::data::Data;
use judge_exec::error::{Context, Error, Result};
use judge_exec::process::{Cancel, Start};
use judge_exec::store::Key;
use judge_spec::{Size, Spacing};

/// The most tries for one case.
const TRIES: u64 = 200;
/// A rule that names no size goes down to the next of these sizes once the programs have refused
/// [`TRIES_AT_A_SIZE`] inputs or [`BYTES_AT_A_SIZE`] bytes. Small inputs are legal more often.
const SMALLER_SIZES: [Size; 4] = [Size::Medium, Size::Small, Size::Tiny, Size::Min];
const TRIES_AT_A_SIZE: u64 = 40;
const BYTES_AT_A_SIZE: u64 = 12 << 20;

/// One try at a case.
#[derive(Clone, Copy, Default)]
pub struct Try {
    pub number: u64,
    /// The size to draw, if the case's own has been given up.
    pub smaller: Option<Size>,
}

/// Finds the first legal input of each case of a problem's rules, and stores it.
pub struct Redraws<'a> {
    harness: &'a Harness<'a>,
    /// The legal inputs that were found before.
    accepted: OutputCache<'a>,
    /// Whether refusing every try is an error. If not, the first try is returned all the same.
    reports_failure: bool,
    /// Names a program that has a say in which inputs are legal, and whose toolchain is missing.
    missing: Option<Error>,
}

/// Why one try was refused.
struct RefusedTry {
    by: &'static str,
    objection: Error,
}

impl<'a> Redraws<'a> {
    pub fn new(harness: &'a Harness<'a>, reports_failure: bool) -> Result<Self> {
        let problem = harness.problem;
        let mut programs = Vec::from_iter(harness.validators.iter().flatten().cloned());
        let missing = missing_program(harness).map(|who| {
            let message =
                format!("{who} decides which cases the rules give, and cannot be built here");
            let help =
                "install its toolchain, or commit the cases that `judge gen` writes elsewhere";
            Error::new(message).help(help)
        });
        if missing.is_none() {
            programs.extend(harness.completer()?);
        }
        if problem.skip_answer.is_some() && harness.can_build_reference() {
            programs.push(harness.reference()?);
        }
        let protocols = Vec::from_iter(problem.validators.iter().map(|it| it.protocol));
        let key = Key::new("redrawn")
            .with(problem.description.as_ref().map_or("", |it| &it.text))
            .with(problem.skip_answer.as_deref().unwrap_or_default())
            .with(format!("{protocols:?} {:?}", problem.files))
            .with_settings(problem.complete.is_some());
        let key = programs.iter().map(|it| it.key).fold(key, Key::with);
        Ok(Self {
            harness,
            accepted: OutputCache::open(harness.engine, key),
            reports_failure,
            missing,
        })
    }

    /// Whether some program can refuse or change the input of `case`.
    fn applies(&self, case: &Case) -> bool {
        let problem = self.harness.problem;
        let is_drawn = matches!(case.input, InputSource::Drawn { .. });
        problem.complete.is_some()
            || problem.skip_answer.is_some()
            || is_drawn && !problem.validators.is_empty()
    }

    /// Why `case` cannot be made on this machine, if it cannot. Going on without one of the
    /// programs would give another case than on other machines.
    pub fn missing_toolchain(&self, case: &Case) -> Option<&Error> {
        self.missing.as_ref().filter(|_| self.applies(case))
    }

    /// The first input that no program refuses. `attempt` gives each try, or `None` once it can
    /// give no other. `source` is the key of what makes them, such as a generator.
    pub fn first_legal(
        &self,
        case: &Case,
        source: Key,
        cancel: Cancel,
        attempt: &dyn Fn(Try) -> Result<Option<Data>>,
    ) -> Result<Data> {
        if let Some(missing) = self.missing_toolchain(case) {
            return Err(missing.clone());
        }
        let first = attempt(Try::default())?.unwrap_or_default();
        if !self.applies(case) {
            return Ok(first);
        }
        let mut refusals = Vec::new();
        let may_be_smaller = matches!(self.recipe(case), Some(Recipe::Drawn { size: None, .. }));
        let search = || {
            let mut sizes = SMALLER_SIZES.into_iter();
            let (mut smaller, mut tries, mut bytes) = (None, 0, 0);
            for number in 0..TRIES {
                let input = if number == 0 {
                    Some(first.clone())
                } else {
                    attempt(Try { number, smaller })?
                };
                let Some(input) = input else { break };
                let trial = self.harness.trial(&input, &case.options);
                match self.legal(case, Trial { cancel, ..trial })? {
                    Ok(legal) => {
                        if smaller.is_some() {
                            self.harness.engine.warn(&made_smaller(&refusals[0]));
                        }
                        return Ok(legal);
                    }
                    Err(refusal) => refusals.push(refusal),
                }
                tries += 1;
                bytes += input.len();
                if may_be_smaller && (tries >= TRIES_AT_A_SIZE || bytes >= BYTES_AT_A_SIZE) {
                    smaller = sizes.next().or(smaller);
                    (tries, bytes) = (0, 0);
                }
            }
            Err(all_refused(case, &refusals))
        };
        let key = input_key(self.harness.trial(&first, &case.options))?;
        let key = key.with(source);
        let key = key.with(format!("{:?} {:?}", case.input, self.recipe(case)));
        match self.accepted.get_or_make(key, search) {
            Err(_) if !self.reports_failure && refusals.len() as u64 == TRIES => Ok(first),
            found => found,
        }
    }

    /// What was `noted` when [`Self::first_legal`] first gave the input that `key` stands for. It
    /// does not repeat the tries for an input that it has stored, so notes on them are stored too.
    pub fn first_note(&self, case: &Case, key: Key, noted: String) -> Result<String> {
        if !self.applies(case) {
            return Ok(noted);
        }
        let store = || Ok(Data::from(noted.as_str()));
        let note = self.accepted.get_or_make(key.with("note"), store)?;
        let bytes = note.to_vec().context("cannot read the cache")?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }

    fn recipe(&self, case: &Case) -> Option<&Recipe> {
        let (InputSource::Drawn { rule, .. } | InputSource::Printed { rule, .. }) = case.input
        else {
            return None;
        };
        Some(&self.harness.problem.rules[rule].recipe)
    }

    /// Runs `complete` on one try and checks the result. Gives the final input, or the refusal.
    fn legal(&self, case: &Case, trial: Trial) -> Result<Result<Data, RefusedTry>> {
        let (harness, problem) = (self.harness, self.harness.problem);
        let refused = |by, objection| Ok(Err(RefusedTry { by, objection }));
        let input = match harness.complete(trial)? {
            Ok(completed) => completed,
            Err(objection) => return refused("`complete`", objection),
        };
        let trial = Trial {
            input: &input,
            ..trial
        };
        let warm = Trial {
            start: Start::Warm,
            ..trial
        };
        if let Some(Recipe::Drawn { description, .. }) = self.recipe(case) {
            if problem.complete.is_some()
                && let Some(objection) = description.objection(&input, Spacing::Strict)?
            {
                return refused("the description, once completed", objection);
            }
            if let Some(objection) = harness.validate_by_programs(warm)? {
                return refused("a validator", objection);
            }
        } else if harness.validate(warm, Spacing::Strict)?.is_some() {
            // A generator that prints an invalid input has a bug, which validation will report.
            return Ok(Ok(input));
        }
        if problem.skip_answer.is_some()
            && let Some(objection) = problem.objection_to_answer(&harness.answer(trial)?)
        {
            return refused("`skip-answer`", objection);
        }
        Ok(Ok(input))
    }
}

/// Names a program that can refuse inputs, but cannot be built on this machine.
fn missing_program(harness: &Harness) -> Option<String> {
    let problem = harness.problem;
    for (validator, built) in problem.validators.iter().zip(&harness.validators) {
        if built.is_none() {
            return Some(format!("the validator {}", validator.program.name()));
        }
    }
    if let Some(program) = &problem.complete
        && harness.lacks_completer()
    {
        return Some(format!("the `complete` program {}", program.name()));
    }
    if problem.skip_answer.is_some() && !harness.can_build_reference() {
        return Some(format!(
            "the reference {}",
            problem.reference.as_ref()?.name()
        ));
    }
    None
}

fn made_smaller(first: &RefusedTry) -> Error {
    let by = first.by;
    Error::new(format!(
        "some cases of a rule are small, since {by} refused every larger draw"
    ))
    .help("say in the description what it demands, or let `complete` repair the inputs")
}

/// Says how many tries were made and what refused them, with the first objection as an example.
fn all_refused(case: &Case, refusals: &[RefusedTry]) -> Error {
    let mut causes = Vec::from_iter(refusals.iter().map(|it| it.by));
    causes.sort_unstable();
    let counts = causes.chunk_by(|a, b| a == b);
    let counts = Vec::from_iter(counts.map(|same| format!("{} by {}", same.len(), same[0])));
    let message = match refusals.len() {
        1 => format!("invalid input: it was refused by {}", causes[0]),
        all => format!(
            "invalid input: all {all} tries were refused: {}",
            counts.join(", ")
        ),
    };
    let example = refusals.first().map(|RefusedTry { objection, .. }| {
        format!(
            "{objection}\n{}",
            objection.detail.as_deref().unwrap_or_default()
        )
    });
    let help = match case.input {
        InputSource::Drawn { .. } => {
            "narrow the rule with `where`, or let `complete` repair its inputs"
        }
        _ => "give the generator `{seed}`, and make more of its inputs legal",
    };
    Error::new(message)
        .detail(example.unwrap_or_default())
        .help(help)
}
