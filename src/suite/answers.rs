//! Each case's answer: read from its file and checked, or printed by the reference.

use std::path::PathBuf;

use super::stash::Stash;
use crate::check::Checker;
use crate::data::Data;
use crate::fault::{Context, Fault, Result};
use crate::problem::{Case, InputSource};
use crate::store::Key;
use crate::trial::{Harness, Trial};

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
            Err(fault) if harness.can_build_reference() => return Err(fault),
            Err(fault) => {
                harness
                    .engine
                    .warn(&fault.during("the answers on disk are not checked"));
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
                    self.verify(outputs, trial, key, &answer)
                        .map_err(|fault| fault.in_file(path))?;
                }
                Ok(answer)
            }
            (None, _) if !self.harness.problem.has_checker() => Ok(Data::default()),
            (None, Some(outputs)) => outputs.get_or_make(key, || self.by_reference(trial)),
            (None, None) if self.harness.problem.reference.is_some() => self.by_reference(trial),
            (None, None) => {
                let remedy =
                    "add a file NAME.ans beside NAME.in, or name a solution with --reference";
                let fault =
                    Fault::new("it has no answer file, and there is no reference").help(remedy);
                Err(match &case.input {
                    InputSource::File(path) => fault.in_file(path),
                    _ => fault,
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

    fn verify(&self, outputs: &Stash, trial: Trial, key: Key, answer: &Data) -> Result<()> {
        let digest = answer.digest().context("cannot read an answer")?;
        // The empty text is a token that the check was passed.
        let verified = outputs.get_or_make(key.with("verified").with(digest.as_bytes()), || {
            let output = self.harness.answer(trial)?;
            let complaint = "the answer file and the reference disagree";
            self.harness.insist(trial, &output, answer, complaint)?;
            Ok(Data::default())
        });
        verified.map(drop)
    }
}
