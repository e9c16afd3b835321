//! Each case's answer: read from its file and checked, or printed by the reference.

use std::path::PathBuf;

use super::stash::Stash;
use crate::check::Checker;
use crate::data::{Data, Excerpt};
use crate::error::{Context, Error, Result};
use crate::problem::{Case, InputSource};
use crate::store::Key;
use crate::trial::{Harness, Trial};
use crate::verdict::Verdict;

pub struct Answers<'a> {
    harness: &'a Harness<'a>,
    /// The reference's outputs, if it is needed and can be built.
    outputs: Option<Stash<'a>>,
}

impl<'a> Answers<'a> {
    pub fn new(harness: &'a Harness<'a>) -> Result<Self> {
        let problem = harness.problem;
        let is_needed = problem.has_checker()
            && (problem.verify_answers || problem.cases.iter().any(|case| case.answer.is_none()));
        let outputs = match harness.reference() {
            _ if !is_needed || problem.reference.is_none() => None,
            Ok(reference) => Some(Stash::open(
                harness.engine,
                harness.key().with(reference.key).with("answers"),
            )),
            Err(error) if harness.can_build_reference() => return Err(error),
            Err(error) => {
                harness
                    .engine
                    .warn(&error.during("the answers on disk are not checked"));
                None
            }
        };
        Ok(Self { harness, outputs })
    }

    /// `key` is the case's [`super::input_key`].
    pub fn find(
        &self,
        case: &Case,
        trial: Trial,
        key: Key,
        stand_in: Option<PathBuf>,
    ) -> Result<Data> {
        match (case.answer.as_ref().or(stand_in.as_ref()), &self.outputs) {
            (Some(path), outputs) => {
                let answer = self.harness.read_answer(path, trial)?;
                if let Some(outputs) = outputs
                    .as_ref()
                    .filter(|_| self.harness.problem.verify_answers)
                {
                    let objection = self
                        .verify(outputs, trial, key, &answer)
                        .map_err(|error| error.in_file(path))?;
                    if !objection.is_empty() {
                        let warning = Error::new("the checker rejects this answer as an output")
                            .in_file(path);
                        self.harness
                            .engine
                            .warn(&warning.detail(Excerpt::head(&objection, 4096).text));
                    }
                }
                Ok(answer)
            }
            (None, _) if !self.harness.problem.has_checker() => Ok(Data::default()),
            (None, Some(outputs)) => outputs.get_or_make(key, || self.by_reference(trial)),
            (None, None) if self.harness.problem.reference.is_some() => self.by_reference(trial),
            (None, None) => {
                let remedy =
                    "add a file NAME.ans beside NAME.in, or name a solution with --reference";
                let error =
                    Error::new("it has no answer file, and there is no reference").help(remedy);
                Err(match &case.input {
                    InputSource::File(path) => error.in_file(path),
                    _ => error,
                })
            }
        }
    }

    fn by_reference(&self, trial: Trial) -> Result<Data> {
        let answer = self.harness.answer(trial)?;
        if matches!(self.harness.checker, Checker::Programs(..)) {
            let complaint = "the checker rejects the reference's own output";
            self.harness.insist(trial, &answer, &answer, complaint)?;
        }
        Ok(answer)
    }

    /// Returns what the checker has against the answer as an output, if anything. That is no error,
    /// since some answers hold only what their checker needs.
    fn verify(&self, outputs: &Stash, trial: Trial, key: Key, answer: &Data) -> Result<Data> {
        let (harness, digest) = (
            self.harness,
            answer.digest().context("cannot read an answer")?,
        );
        outputs.get_or_make(key.with("verified").with(digest.as_bytes()), || {
            let output = harness.answer(trial)?;
            harness.insist(
                trial,
                &output,
                answer,
                "the answer file and the reference disagree",
            )?;
            let is_plain = harness.problem.interactor.is_none() && harness.problem.passes == 1;
            let ruling = is_plain
                .then(|| harness.check(trial, answer, &output))
                .transpose()?;
            let rejection = ruling.filter(|ruling| ruling.verdict == Verdict::Wa);
            Ok(rejection.map_or_else(Data::default, |ruling| {
                format!("{}\n", ruling.message).as_str().into()
            }))
        })
    }
}
