//! Rules and files to cases: every input made and validated, every answer found or checked.

mod answers;
mod digests;
mod disk;
mod found;
mod inputs;
mod self_tests;
mod stash;
mod validation;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

pub use disk::{Change, ChangeKind, Plan};
pub use found::save_found;
pub use self_tests::run_self_test;
pub use validation::Validation;

use crate::data::Data;
use crate::error::{Context, Error, Result};
use crate::exec::{Cancel, interrupted};
use crate::input::Spacing;
use crate::problem::{Case, CaseOptions, InputSource};
use crate::store::Key;
use crate::trial::{Event, Harness, Trial};

#[derive(Debug, Clone)]
pub struct Suite {
    pub cases: Vec<ReadyCase>,
}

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

/// How far to take a suite.
#[derive(Debug, Clone, Copy)]
pub struct Preparation {
    /// How strictly users' files are validated; `None` leaves validation to the caller.
    pub validation: Option<Spacing>,
    pub answers: bool,
    /// Whether the files that `gen` wrote may stand in for programs whose toolchain is missing.
    pub stand_ins: bool,
}

impl Preparation {
    pub const FOR_JUDGING: Self = Self {
        validation: Some(Spacing::Lenient),
        answers: true,
        stand_ins: true,
    };
    pub const UNVALIDATED: Self = Self {
        validation: None,
        ..Self::FOR_JUDGING
    };
}

impl Suite {
    /// Generated cases are made afresh or taken from the cache, and never from the disk, where
    /// they may be stale. The error reported is that of the first case that has one.
    pub fn prepare(harness: &Harness, preparation: Preparation) -> Result<Self> {
        let (engine, problem) = (harness.engine, harness.problem);
        let inputs = inputs::Inputs::new(harness, preparation.stand_ins)?;
        let validation = preparation
            .validation
            .map(|spacing| Validation::new(harness, spacing));
        let answers = preparation
            .answers
            .then(|| answers::Answers::new(harness))
            .transpose()?;
        engine.stage(&problem.name, "preparing cases", problem.cases.len());
        let cases = in_order(&problem.cases, |case, cancel| {
            let input = inputs.make(case, cancel)?;
            let trial = Trial {
                cancel,
                ..harness.trial(&input, &case.options)
            };
            let mut key = input_key(trial)?;
            if let Some(validation) = &validation {
                validation.insist(case, trial, key)?;
            }
            let mut answer = Data::default();
            if let Some(answers) = &answers {
                answer = answers.find(case, trial, key, inputs.answer_on_disk(case))?;
                key = key.with(answer.digest().context("cannot read an answer")?.as_bytes());
            }
            engine.tell(Event::Advanced(1));
            let ready = ReadyCase {
                name: case.name.clone(),
                options: case.options.clone(),
                generated: !matches!(case.input, InputSource::File(_)),
                input,
                answer,
                key,
            };
            digests::verify(problem, &ready, preparation.answers)?;
            Ok(ready)
        })?;
        inputs::warn_of_repeats(harness, &cases)?;
        Ok(Self { cases })
    }

    /// Equal for suites whose cases have the same names and contents.
    pub fn fingerprint(&self) -> String {
        let add = |key: Key, case: &ReadyCase| key.with(&*case.name).with(case.key);
        self.cases.iter().fold(Key::new("suite"), add).to_string()
    }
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
        key = list
            .iter()
            .fold(key.with(format!("list {index}")), Key::with);
    }
    for (name, path) in &options.files {
        key = key
            .with(name)
            .with(digest(&Data::read_raw(path)?)?.as_bytes());
    }
    Ok(key)
}

/// Maps cases in parallel. Once one fails, later ones are skipped or cancelled, and earlier ones
/// go on, so that the error does not depend on the number of jobs.
fn in_order<T: Send>(
    cases: &[Case],
    make: impl Fn(&Case, Cancel) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let first_failed = AtomicUsize::new(usize::MAX);
    let made: Vec<Result<T>> = cases
        .par_iter()
        .with_max_len(16)
        .enumerate()
        .map(|(index, case)| {
            let is_moot = || first_failed.load(Ordering::Relaxed) < index || interrupted();
            if is_moot() {
                return Err(Error::new("interrupted"));
            }
            make(case, &is_moot).map_err(|error| {
                first_failed.fetch_min(index, Ordering::Relaxed);
                error.during(format!("case {}", case.name))
            })
        })
        .collect();
    made.into_iter().collect()
}
