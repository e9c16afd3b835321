//! Turns a problem's files and its rules for generating cases into a *suite*: cases ready to run.
//!
//! [`Suite::prepare`] makes each input, validates it, and finds or checks its answer. The commands
//! `gen` and `validate` build on that. A *drawn* case is generated at random from the description
//! of the input. Once `gen` has written it to a file it is *pinned*, and is read from there.

mod answer_checks;
mod answers;
mod digests;
mod disk;
mod drawn;
mod found;
mod generate;
mod groups;
mod inputs;
mod manifest;
mod output_cache;
mod printed;
mod redraw;
mod repeats;
pub mod selection;
mod self_tests;
mod validate_all;
mod validation;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

pub use disk::{DiskUpdate, FileChange, FileChangeKind};
pub use found::save_found;
pub use generate::{GenMode, GenResult, generate};
pub use groups::assign_groups;
pub use inputs::regular_file;
use manifest::Pin;
pub use validate_all::{ValidateResult, Validated, validate_all};
use validation::Validation;

use crate::problem::{Case, CaseOptions, InputSource, Problem};
use crate::trial::{Event, Harness, Needs, Trial};
use judge_exec::data::Data;
use judge_exec::error::{Context, Error, Result};
use judge_exec::process::{Cancel, interrupted};
use judge_exec::store::Key;
use judge_spec::Spacing;

/// A problem's cases, in order, ready to be run.
#[derive(Debug, Clone)]
pub struct Suite {
    pub cases: Vec<ReadyCase>,
    /// The cases that have no answer file, in a problem with no reference.
    pub unanswered: BTreeSet<Arc<str>>,
    /// How each drawn case was made, for `generated/manifest.json`.
    pins: BTreeMap<String, Pin>,
}

/// A case whose input and answer have been read or made.
#[derive(Debug, Clone)]
pub struct ReadyCase {
    pub name: Arc<str>,
    pub options: Arc<CaseOptions>,
    pub input: Data,
    /// Empty where answers were not asked for.
    pub answer: Data,
    /// A digest of its contents and options, but not of its name.
    pub key: Key,
    pub generated: bool,
}

/// Which steps [`Suite::prepare`] takes.
#[derive(Debug, Clone, Copy)]
pub struct Preparation {
    /// How strictly users' files are validated; `None` leaves validation to the caller.
    pub validation: Option<Spacing>,
    /// Whether to read or compute the answers.
    pub answers: bool,
    /// Whether a case may go without an answer, where nothing can give it one.
    pub allows_unanswered: bool,
    /// Whether the files that `gen` wrote may stand in for programs whose toolchain is missing.
    pub may_use_disk: bool,
    /// Whether pinned cases are read from their files, and not drawn again.
    pub keeps_pins: bool,
    /// Whether these are all of the problem's cases. Only then are all-blank answers an error.
    pub is_whole: bool,
}

impl Preparation {
    pub const FOR_JUDGING: Self = Self {
        validation: Some(Spacing::Lenient),
        answers: true,
        allows_unanswered: false,
        may_use_disk: true,
        keeps_pins: true,
        is_whole: true,
    };
    pub const UNVALIDATED: Self = Self {
        validation: None,
        ..Self::FOR_JUDGING
    };
    pub const UNCHECKED_INPUTS: Self = Self {
        answers: false,
        ..Self::UNVALIDATED
    };
    pub const INPUTS_ONLY: Self = Self {
        answers: false,
        ..Self::FOR_JUDGING
    };
    const FOR_WRITING: Self = Self {
        validation: Some(Spacing::Strict),
        may_use_disk: false,
        ..Self::FOR_JUDGING
    };
}

impl Suite {
    /// Makes all cases ready, in parallel. A generator program's case is made afresh or taken from
    /// the cache, since its file may be stale. If several cases fail, it returns the first error.
    pub fn prepare(harness: &Harness, preparation: Preparation) -> Result<Self> {
        let (engine, problem) = (harness.engine, harness.problem);
        let inputs = inputs::Inputs::new(harness, preparation)?;
        let validation = (preparation.validation).map(|spacing| Validation::new(harness, spacing));
        let answers = preparation.answers.then(|| answers::Answers::new(harness));
        let answers = answers.transpose()?;
        // A package may name another solution than the reference to answer some of its cases.
        let mut others = Vec::new();
        if preparation.answers {
            others = with_other_references(problem);
        }
        let harness_of = |other| Harness::new(engine, other, Needs::ALL, &[]).map(|it| it.0);
        let others = others.iter().map(harness_of).collect::<Result<Vec<_>>>()?;
        let other_answers = others.iter().map(answers::Answers::new);
        let other_answers = other_answers.collect::<Result<Vec<_>>>()?;
        if validation.is_some() {
            problem.unchecked.iter().for_each(|it| engine.warn(it));
        }
        let made = inputs.make_all()?;
        engine.stage(&problem.name, "preparing cases", problem.cases.len());
        let mut unanswered = BTreeSet::new();
        for case in &problem.cases {
            if preparation.allows_unanswered && answers::can_go_unchecked(problem, case) {
                unanswered.insert(case.name.clone());
            }
        }
        let cases = in_order(&problem.cases, |index, cancel| {
            let case = &problem.cases[index];
            let input = made[index].input.clone();
            let options = inputs.generators.options(case, cancel)?;
            let trial = Trial {
                cancel,
                ..harness.trial(&input, &options)
            };
            let mut key = input_key(trial)?;
            if let Some(validation) = &validation {
                validation.insist(case, trial, key)?;
            }
            let mut answer = Data::default();
            if unanswered.contains(&case.name) {
                key = key.with("unanswered");
            } else if let Some(usual) = &answers {
                let is_own =
                    |it: &Harness| it.problem.reference.as_ref() == case.answered_by.as_deref();
                let answers = others
                    .iter()
                    .position(is_own)
                    .map_or(usual, |at| &other_answers[at]);
                answer = match inputs.generators.generated_answer(case, cancel)? {
                    Some(answer) => answer,
                    None => answers.find(case, trial, key, inputs.answer_on_disk(case, &input)?)?,
                };
                if let Some(objection) = problem.objection_to_answer(&answer) {
                    return Err(validation::locate(case, objection).during("invalid input"));
                }
                key = key.with(answer.digest().context("cannot read an answer")?.as_bytes());
            }
            engine.tell(Event::Advanced(1));
            let ready = ReadyCase {
                name: case.name.clone(),
                options,
                generated: !matches!(case.input, InputSource::File(_)),
                input,
                answer,
                key,
            };
            digests::verify(problem, &case.name, "in", &ready.input)?;
            if preparation.answers {
                digests::verify(problem, &case.name, "out", &ready.answer)?;
            }
            Ok(ready)
        })?;
        if preparation.answers && preparation.is_whole {
            answers::refuse_silent_reference(harness, &cases)?;
        }
        let pins = problem.cases.iter().zip(made);
        let pins = pins.filter_map(|(case, made)| Some((case.name.to_string(), made.pin?)));
        Ok(Self {
            cases,
            unanswered,
            pins: pins.collect(),
        })
    }

    /// A suite of inputs with their answers, named from 1. They are read as files of them would be.
    pub fn of_texts(
        problem: &Problem,
        texts: impl Iterator<Item = (String, String)>,
    ) -> Result<Self> {
        let options = Arc::<CaseOptions>::default();
        let ready = |(number, (input, answer)): (usize, (String, String))| {
            let (mut input, mut answer) = (Data::from(input.as_str()), Data::from(answer.as_str()));
            if !problem.checker.is_exact() {
                (input, answer) = (input.mended()?, answer.mended()?);
            }
            let key = Key::new("case").with(input.digest()?.as_bytes());
            std::io::Result::Ok(ReadyCase {
                name: number.to_string().into(),
                options: options.clone(),
                key: key.with(answer.digest()?.as_bytes()),
                input,
                answer,
                generated: false,
            })
        };
        let cases = (1..).zip(texts).map(ready).collect::<Result<_, _>>();
        Ok(Self {
            cases: cases.context("cannot read a case")?,
            unanswered: BTreeSet::new(),
            pins: BTreeMap::new(),
        })
    }

    /// The strategy and the size that drew `case`, if it was drawn and they are known.
    pub fn drawn_by(&self, case: &Case) -> Option<String> {
        match self.pins.get(&*case.name) {
            Some(pin) => pin.drawn_by(),
            None => case.drawn_by.clone(),
        }
    }

    /// Equal for suites whose cases have the same names and contents.
    pub fn fingerprint(&self) -> String {
        let add = |key: Key, case: &ReadyCase| key.with(&*case.name).with(case.key);
        self.cases.iter().fold(Key::new("suite"), add).to_string()
    }
}

/// A copy of `problem` for each solution that answers some of its cases in place of the reference.
fn with_other_references(problem: &Problem) -> Vec<Problem> {
    let mut others: Vec<Problem> = Vec::new();
    for case in &problem.cases {
        if let Some(solution) = case.answered_by.as_deref()
            && !others
                .iter()
                .any(|it| it.reference.as_ref() == Some(solution))
        {
            others.push(Problem {
                reference: Some(solution.clone()),
                ..problem.clone()
            });
        }
    }
    others
}

/// The validators that cannot be run here, and the package's other checks that are not made.
fn skipped_checks(harness: &Harness) -> Vec<Error> {
    [
        harness.skipped_validators(),
        harness.problem.unchecked.clone(),
    ]
    .concat()
}

/// A digest of what programs are given for a case. It depends on no path and no release, so that
/// fingerprints agree between machines.
pub fn input_key(trial: Trial) -> Result<Key> {
    let digest = |data: &Data| data.digest().context("cannot read an input");
    let mut key = Key::new("case").with(digest(trial.input)?.as_bytes());
    let options = trial.options;
    let lists = [&options.solution_args, &options.checker_args]
        .into_iter()
        .chain(&options.validator_args);
    for (index, list) in lists.enumerate().filter(|(_, list)| !list.is_empty()) {
        key = (list.iter()).fold(key.with(format!("list {index}")), Key::with);
    }
    if options.status != 0 {
        key = key.with(format!("status {}", options.status));
    }
    if let Some(points) = options.full_points {
        key = key.with(format!("full {points}"));
    }
    for (name, path) in &options.files {
        let contents = digest(&Data::read_raw(path)?)?;
        key = key.with(name).with(contents.as_bytes());
    }
    Ok(key)
}

/// Maps the indices of cases in parallel. Once one fails, later ones are skipped or cancelled, and
/// earlier ones go on, so that the error does not depend on the number of jobs.
fn in_order<T: Send>(
    cases: &[Case],
    make: impl Fn(usize, Cancel) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let first_failed = AtomicUsize::new(usize::MAX);
    let made: Vec<Result<T>> = cases
        .par_iter()
        .with_max_len(16)
        .enumerate()
        .map(|(index, case)| {
            let is_needless = || first_failed.load(Ordering::Relaxed) < index || interrupted();
            if is_needless() {
                return Err(Error::new("interrupted"));
            }
            make(index, &is_needless).map_err(|error| {
                first_failed.fetch_min(index, Ordering::Relaxed);
                let error = error.during(format!("case {}", case.name));
                match case.name.starts_with("found/harden-") && error.help.is_none() {
                    true => error.help(
                        "if the problem has changed, delete found/harden-* and run `judge harden`",
                    ),
                    false => error,
                }
            })
        })
        .collect();
    made.into_iter().collect()
}
