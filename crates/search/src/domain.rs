//! Which inputs are legal, and what programs are given with them.

use std::path::Path;
use std::sync::Arc;

use super::Candidate;
use super::tally::Tally;
use super::trust::Trust;
use judge_exec::data::Data;
use judge_exec::error::{Context, Error, Result, shown};
use judge_exec::process::{Cancel, NEVER, Start};
use judge_judging::problem::{CaseOptions, Description};
use judge_judging::trial::{Harness, Trial};
use judge_spec::{Spacing, Spec};

/// The legal inputs of a problem.
#[derive(Clone)]
pub struct Domain<'a> {
    pub harness: &'a Harness<'a>,
    pub description: Option<&'a Description>,
    pub options: Arc<CaseOptions>,
    /// Present where the validators may be skipped.
    pub trust: Option<Arc<Trust>>,
    /// The inputs that got past the validators, and those that did not. All copies share them.
    pub admitted: Arc<Tally>,
    pub refused: Arc<Tally>,
    /// Those of the admitted ones that a generator printed.
    pub printed: Arc<Tally>,
}

impl<'a> Domain<'a> {
    /// Inputs get the options of the case at `path`, or the usual ones if it is none of the suite's.
    pub fn new(harness: &'a Harness<'a>, path: &Path) -> Self {
        Domain {
            harness,
            description: harness.problem.description.as_ref(),
            options: harness.problem.options_for(path),
            trust: None,
            admitted: Arc::default(),
            refused: Arc::default(),
            printed: Arc::default(),
        }
    }

    /// A copy that draws from `description`, if there is one.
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

    /// Whether anything can tell if a changed input is still legal.
    pub fn is_known(&self) -> bool {
        self.description.is_some() || self.has_validators()
    }

    pub fn trial<'t>(&'t self, input: &'t Data, start: Start, cancel: Cancel<'t>) -> Trial<'t> {
        Trial {
            start,
            cancel,
            ..self.harness.trial(input, &self.options)
        }
    }

    /// Takes an input that meets the description, and completes it if the problem has a program for
    /// that. `None` if that program or a validator rejects it.
    pub fn admit(&self, candidate: Candidate, cancel: Cancel) -> Result<Option<Candidate>> {
        let input = candidate.input.clone();
        let admitted = self.completed_if_valid(candidate, cancel)?;
        if admitted.is_some() {
            self.admitted.note(&input);
        } else if !cancel() {
            self.refused.note(&input);
        }
        Ok(admitted)
    }

    fn completed_if_valid(
        &self,
        mut candidate: Candidate,
        cancel: Cancel,
    ) -> Result<Option<Candidate>> {
        if self.harness.problem.complete.is_some() {
            let completed =
                self.harness
                    .complete(self.trial(&candidate.input, Start::Warm, cancel))?;
            match completed.map_or_else(|it| Ok(Err(it)), |it| self.respaced(&it))? {
                Ok(input) => candidate.input = input,
                Err(_) => return Ok(None),
            }
        }
        let is_trusted = self.trust.as_ref().is_some_and(|it| it.allows_skipping());
        Ok((is_trusted || self.passes_validators(&candidate.input, cancel)?).then_some(candidate))
    }

    /// A copy that skips the validators for as long as it has [`Trust`] in them.
    pub fn sparing_validators(&self) -> Self {
        Domain {
            trust: Some(Arc::default()),
            ..self.clone()
        }
    }

    pub fn passes_validators(&self, input: &Data, cancel: Cancel) -> Result<bool> {
        let trial = self.trial(input, Start::Warm, cancel);
        let is_valid = self.harness.validate_by_programs(trial)?.is_none();
        match &self.trust {
            Some(trust) if is_valid => trust.note_accepted(),
            Some(trust) => trust.note_rejected(),
            None => {}
        }
        Ok(is_valid)
    }

    /// The input without stray spaces and blank lines, or why it breaks the description.
    pub fn respaced(&self, input: &Data) -> Result<Result<Data>> {
        let bytes = input.to_vec().context("cannot read an input")?;
        let Some(spec) = self
            .spec()
            .filter(|it| it.validate(&bytes, Spacing::Strict).is_err())
        else {
            return Ok(Ok(input.clone()));
        };
        let respaced = spec.respaced(&bytes);
        Ok(respaced
            .map(Data::from)
            .map_err(|it| Error::new(it.message).at_line(it.line)))
    }

    /// A user's file as programs get it. An invalid one is an error, and no solution's fault.
    pub fn read(&self, path: &Path) -> Result<Candidate> {
        let (harness, written) = (self.harness, self.harness.problem.read_input(path)?);
        let invalid = |objection: Error| objection.in_file(path).during("invalid input");
        let input = self.respaced(&written)?.map_err(invalid)?;
        if let Some(objection) = harness.validate_by_description(&written, Spacing::Strict)? {
            let help = "stray spaces and blank lines are left out";
            harness.engine.warn(&objection.in_file(path).help(help));
        }
        match harness.validate_by_programs(self.trial(&input, Start::Cold, NEVER))? {
            Some(objection) => Err(invalid(objection)),
            None => Ok(Candidate::new(input, shown(path))),
        }
    }
}
