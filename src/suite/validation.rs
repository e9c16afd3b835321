//! Validates cases, and remembers which of them the validator programs have passed.

use crate::error::{Error, Result};
use crate::input::Spacing;
use crate::problem::{Case, InputSource};
use crate::store::{Key, Log, Section};
use crate::trial::{Harness, Trial};

/// Validates the cases of one problem.
pub struct Validation<'a> {
    harness: &'a Harness<'a>,
    spacing: Spacing,
    /// `None` without validator programs.
    passed: Option<Log>,
}

impl<'a> Validation<'a> {
    pub fn new(harness: &'a Harness<'a>, spacing: Spacing) -> Self {
        let programs = harness.validators.iter().zip(&harness.problem.validators);
        let programs: Vec<_> = programs
            .map(|(built, validator)| (built.as_ref().map(|built| built.key), validator.protocol))
            .collect();
        let key = Key::new("validated").with_settings(&programs);
        Self {
            harness,
            spacing,
            passed: (!programs.is_empty()).then(|| harness.engine.store.log(Section::Results, key)),
        }
    }

    /// Why the case is invalid, if it is. `key` is its [`super::input_key`].
    pub fn objection(&self, case: &Case, trial: Trial, key: Key) -> Result<Option<Error>> {
        let locate = |error: Error| match (&case.input, error.line) {
            (InputSource::File(path), _) => error.in_file(path),
            (_, Some(line)) => error.during(format!("line {line} of the generated input")),
            _ => error.during("the generated input"),
        };
        let by_description = |spacing| self.harness.validate_by_description(trial.input, spacing);
        if let Some(objection) = by_description(Spacing::Strict)? {
            let is_users = matches!(case.input, InputSource::File(_));
            if self.spacing == Spacing::Strict || !is_users {
                return Ok(Some(locate(objection)));
            }
            if let Some(objection) = by_description(Spacing::Lenient)? {
                return Ok(Some(locate(objection)));
            }
            let help = "the case is used as it is, but `judge validate` and `judge gen` refuse it";
            self.harness.engine.warn(&locate(objection).help(help));
        }
        Ok(self.by_programs(trial, key)?.map(locate))
    }

    pub(super) fn insist(&self, case: &Case, trial: Trial, key: Key) -> Result<()> {
        let objection = self.objection(case, trial, key)?;
        objection.map_or(Ok(()), |objection| Err(objection.during("invalid input")))
    }

    fn by_programs(&self, trial: Trial, key: Key) -> Result<Option<Error>> {
        let Some(passed) = &self.passed else {
            return Ok(None);
        };
        if !self.harness.engine.settings.fresh && passed.get::<()>(key).is_some() {
            return Ok(None);
        }
        let objection = self.harness.validate_by_programs(trial)?;
        if objection.is_none() {
            passed.put(key, &());
        }
        Ok(objection)
    }
}
