//! Which inputs are legal, and what programs are given with them.

use std::path::Path;
use std::sync::Arc;

use super::Candidate;
use crate::data::Data;
use crate::error::{Context, Error, Result, shown};
use crate::exec::{Cancel, NEVER, Start};
use crate::input::{Spacing, Spec};
use crate::problem::{CaseOptions, Description};
use crate::trial::{Harness, Trial};

/// The legal inputs of a problem.
#[derive(Clone)]
pub struct Domain<'a> {
    pub harness: &'a Harness<'a>,
    pub description: Option<&'a Description>,
    pub options: Arc<CaseOptions>,
}

impl<'a> Domain<'a> {
    /// Inputs get the options of the case at `path`, or the usual ones if it is none of the suite's.
    pub fn new(harness: &'a Harness<'a>, path: &Path) -> Self {
        Domain {
            harness,
            description: harness.problem.description.as_ref(),
            options: harness.problem.options_for(path),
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

    /// Takes an input that meets the description, and drops it if a validator program rejects it.
    pub fn admit(&self, candidate: Candidate, cancel: Cancel) -> Result<Option<Candidate>> {
        let trial = self.trial(&candidate.input, Start::Warm, cancel);
        let is_valid = self.harness.validate_by_programs(trial)?.is_none();
        Ok(is_valid.then_some(candidate))
    }

    /// A user's file as programs get it. An invalid one is an error, and no solution's fault.
    pub fn read(&self, path: &Path) -> Result<Candidate> {
        let (harness, mut input) = (self.harness, Data::read_text(path)?);
        let invalid = |objection: Error| objection.in_file(path).during("invalid input");
        if let Some(objection) = harness.validate_by_description(&input, Spacing::Lenient)? {
            return Err(invalid(objection));
        }
        let objection = harness.validate_by_description(&input, Spacing::Strict)?;
        if let Some((spec, objection)) = self.spec().zip(objection) {
            let help = "stray spaces and blank lines are left out";
            harness.engine.warn(&objection.in_file(path).help(help));
            let respaced = spec.respaced(&input.to_vec().on_path("read", path)?);
            input = respaced.on_path("read", path)?.into();
        }
        match harness.validate_by_programs(self.trial(&input, Start::Cold, NEVER))? {
            Some(objection) => Err(invalid(objection)),
            None => Ok(Candidate::new(input, shown(path))),
        }
    }
}
