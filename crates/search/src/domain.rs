//! Decides which inputs a search may use. A legal input meets the *description* (the input's format
//! and constraints), and is accepted by the problem's validator programs. A problem may also have a
//! `complete` program, which fills in the values of an input that follow from the others.

use std::path::Path;
use std::sync::Arc;

use super::Candidate;
use super::candidate::read;
use super::tally::Tally;
use super::trust::Trust;
use judge_exec::data::Data;
use judge_exec::error::{Error, Result, shown};
use judge_exec::process::{Cancel, NEVER, Start};
use judge_judging::problem::{CaseOptions, Description};
use judge_judging::trial::{Harness, Trial};
use judge_spec::{Spacing, Spec};

/// The legal inputs of a problem, and the options with which programs are run on them.
#[derive(Clone)]
pub struct Domain<'a> {
    pub harness: &'a Harness<'a>,
    pub description: Option<&'a Description>,
    pub options: Arc<CaseOptions>,
    /// If present, [`Self::admit`] skips the validators while they accept most inputs.
    pub trust: Option<Arc<Trust>>,
    /// Counts of the inputs that [`Self::admit`] passed and refused. Clones share the counts.
    pub admitted: Arc<Tally>,
    pub refused: Arc<Tally>,
    /// Counts the admitted inputs that came from a generator program.
    pub printed: Arc<Tally>,
}

impl<'a> Domain<'a> {
    /// Inputs get the options of a case that is in no group.
    pub fn new(harness: &'a Harness<'a>) -> Self {
        Domain {
            harness,
            description: harness.problem.description.as_ref(),
            options: harness.problem.options_for(Path::new("")),
            trust: None,
            admitted: Arc::default(),
            refused: Arc::default(),
            printed: Arc::default(),
        }
    }

    /// A copy with `description` in place of its own, if one is given.
    pub fn under(&self, description: Option<&'a Description>) -> Self {
        Domain {
            description: description.or(self.description),
            ..self.clone()
        }
    }

    pub fn spec(&self) -> Option<&'a Spec> {
        self.description.map(|description| &description.spec)
    }

    pub fn has_validators(&self) -> bool {
        self.harness.validators.iter().any(Option::is_some)
    }

    pub fn trial<'t>(&'t self, input: &'t Data, start: Start, cancel: Cancel<'t>) -> Trial<'t> {
        Trial {
            start,
            cancel,
            ..self.harness.trial(input, &self.options)
        }
    }

    /// The gate that every drawn, mutated or shrunk input goes through. The input must already meet
    /// the description. Returns it completed, or `None` if `complete` or a validator rejects it.
    pub fn admit(&self, candidate: Candidate, cancel: Cancel) -> Result<Option<Candidate>> {
        if let Some(input) = self.completed(&candidate.input, cancel)?
            && self.is_trusted_or_valid(&input, cancel)?
        {
            self.admitted.note(&candidate.input);
            return Ok(Some(Candidate { input, ..candidate }));
        }
        if !cancel() {
            self.refused.note(&candidate.input);
        }
        Ok(None)
    }

    fn is_trusted_or_valid(&self, input: &Data, cancel: Cancel) -> Result<bool> {
        let Some(trust) = &self.trust else {
            return self.is_valid(input, cancel);
        };
        if trust.allows_skipping(input.len()) {
            return Ok(true);
        }
        let is_valid = self.is_valid(input, cancel)?;
        trust.note(is_valid);
        Ok(is_valid)
    }

    fn completed(&self, input: &Data, cancel: Cancel) -> Result<Option<Data>> {
        if self.harness.problem.complete.is_none() {
            return Ok(Some(input.clone()));
        }
        let trial = self.trial(input, Start::Warm, cancel);
        match self.harness.complete(trial)? {
            Ok(completed) => Ok(self.respaced(&completed)?.ok()),
            Err(_) => Ok(None),
        }
    }

    /// Why the validator programs reject an input, if they do.
    pub fn objection(&self, input: &Data, start: Start, cancel: Cancel) -> Result<Option<Error>> {
        let trial = self.trial(input, start, cancel);
        self.harness.validate_by_programs(trial)
    }

    pub fn is_valid(&self, input: &Data, cancel: Cancel) -> Result<bool> {
        Ok(self.objection(input, Start::Warm, cancel)?.is_none())
    }

    /// The input without stray spaces and blank lines, or why it breaks the description.
    pub fn respaced(&self, input: &Data) -> Result<Result<Data>> {
        let bytes = read(input)?;
        Ok(match self.spec() {
            Some(spec) if spec.validate(&bytes, Spacing::Strict).is_err() => spec
                .respaced(&bytes)
                .map(Data::from)
                .map_err(|it| Error::new(it.message).at_line(it.line)),
            _ => Ok(input.clone()),
        })
    }

    /// Reads and validates a user's input file. An invalid one is an error, and no solution's
    /// fault.
    pub fn read(&self, path: &Path) -> Result<Candidate> {
        let harness = self.harness;
        let written = harness.problem.read_input(path)?;
        let invalid = |objection: Error| objection.in_file(path).during("invalid input");
        let input = self.respaced(&written)?.map_err(invalid)?;
        if let Some(objection) = harness.validate_by_description(&written, Spacing::Strict)? {
            let help = "stray spaces and blank lines are left out";
            harness.engine.warn(&objection.in_file(path).help(help));
        }
        match self.objection(&input, Start::Cold, NEVER)? {
            Some(objection) => Err(invalid(objection)),
            None => Ok(Candidate::new(input, shown(path))),
        }
    }
}
