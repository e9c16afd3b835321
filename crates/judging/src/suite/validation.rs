//! Validates the inputs of cases: by the *description* (the input's format and constraints), by the
//! validator programs, and by the constraints of their groups (subtasks). An *objection* is the
//! reason why an input is invalid, and a `Trial` holds an input with the options for running on it.

use super::groups::GroupChecks;
use crate::diff::Diff;
use crate::problem::{Case, CaseOptions, InputSource, Subtask};
use crate::trial::{Harness, Trial};
use judge_exec::error::{Context, Error, Result};
use judge_exec::store::{Key, Log, Section};
use judge_spec::Spacing;

/// Validates the cases of one problem.
pub struct Validation<'a> {
    harness: &'a Harness<'a>,
    spacing: Spacing,
    /// The cached keys of the inputs that the validator programs passed. `None` without programs.
    passed: Option<Log>,
    groups: GroupChecks<'a>,
}

impl<'a> Validation<'a> {
    pub fn new(harness: &'a Harness<'a>, spacing: Spacing) -> Self {
        let programs = harness.validators.iter().zip(&harness.problem.validators);
        let programs: Vec<_> = programs
            .map(|(built, validator)| (built.as_ref().map(|built| built.key), validator.protocol))
            .collect();
        let has_programs = !programs.is_empty() || harness.problem.complete.is_some();
        let key = Key::new("validated").with_settings(&programs);
        Self {
            harness,
            spacing,
            groups: GroupChecks::new(harness.engine, harness.problem),
            passed: has_programs.then(|| harness.engine.store.log(Section::Results, key)),
        }
    }

    /// Why the case is invalid, if it is. `key` is its [`super::input_key`].
    pub fn objection(&self, case: &Case, trial: Trial, key: Key) -> Result<Option<Error>> {
        let locate = |error| locate(case, error);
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
        let mut objection = self.by_programs(trial, key)?;
        for subtask in &self.harness.problem.subtasks {
            if objection.is_none() {
                objection = self.by_group(subtask, case, trial, key)?;
            }
        }
        if objection.is_none() {
            objection = self.by_completing(trial, key)?;
        }
        Ok(objection.map(locate))
    }

    /// The groups that a valid case belongs to.
    pub fn groups_of(&self, case: &Case, trial: Trial, key: Key) -> Result<Vec<String>> {
        let mut names = Vec::new();
        for subtask in &self.harness.problem.subtasks {
            if self.belongs(subtask, case, trial, key)? {
                names.push(subtask.name.clone());
            }
        }
        Ok(names)
    }

    fn belongs(&self, subtask: &Subtask, case: &Case, trial: Trial, key: Key) -> Result<bool> {
        Ok(subtask.listed.contains(&case.name)
            || subtask.is_open && self.groups.objection(subtask, trial.input, key)?.is_none())
    }

    /// The objection of one group: by its constraints, or by the validators run with its arguments.
    fn by_group(
        &self,
        subtask: &Subtask,
        case: &Case,
        trial: Trial,
        key: Key,
    ) -> Result<Option<Error>> {
        if subtask.listed.contains(&case.name)
            && let Some(objection) = self.groups.objection(subtask, trial.input, key)?
        {
            return Ok(Some(objection));
        }
        // The validators have already been run with the arguments of the case's first group.
        let is_tried = trial.options.group.as_ref() == Some(&subtask.name);
        if is_tried
            || subtask.validator_args.is_empty()
            || !self.belongs(subtask, case, trial, key)?
        {
            return Ok(None);
        }
        self.by_programs_for(subtask, trial, key)
    }

    /// Runs the validators with the arguments of `subtask`.
    pub fn by_programs_for(
        &self,
        subtask: &Subtask,
        trial: Trial,
        key: Key,
    ) -> Result<Option<Error>> {
        let options = &CaseOptions {
            validator_args: vec![subtask.validator_args.clone(); self.harness.validators.len()],
            ..trial.options.clone()
        };
        let key = subtask
            .validator_args
            .iter()
            .fold(key.with("group"), Key::with);
        let objection = self.by_programs(Trial { options, ..trial }, key)?;
        Ok(objection.map(|objection| subtask.blame(objection)))
    }

    /// The objection of the problem's `complete` program, which fills in derived values. It leaves
    /// a legal input as it is, so one that it changes is not legal.
    fn by_completing(&self, trial: Trial, key: Key) -> Result<Option<Error>> {
        // As with a validator, a missing toolchain stops only `gen` and `validate`.
        if self.harness.lacks_completer() && self.spacing == Spacing::Lenient {
            return Ok(None);
        }
        let (Some(completer), Some(passed)) = (self.harness.completer()?, &self.passed) else {
            return Ok(None);
        };
        let key = key.with(completer.key);
        if !self.harness.engine.settings.fresh && passed.get::<()>(key).is_some() {
            return Ok(None);
        }
        let completed = match self.harness.complete(trial)? {
            Ok(completed) => completed,
            Err(refusal) => return Ok(Some(refusal)),
        };
        let diff = Diff::between(trial.input, &completed).context("cannot read an input")?;
        let Some(diff) = diff.filter(|diff| !diff.spacing_only) else {
            passed.put(key, &());
            return Ok(None);
        };
        let row = diff.rows.iter().find(|row| row.differs);
        let line = row.and_then(|row| row.answer.as_ref().or(row.output.as_ref()));
        let error = Error::new("the `complete` program changes it");
        let error = error.at_line(line.map_or(1, |line| line.number as usize));
        Ok(Some(
            error.help("that program must leave a legal input as it is"),
        ))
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

/// Points an objection at the input of `case`.
pub fn locate(case: &Case, mut error: Error) -> Error {
    // A new draw has passed all checks, so a drawn case fails only one that came after its pin.
    if matches!(case.input, InputSource::Drawn { .. }) {
        error = error.help("if the checks are newer than the case, run `judge gen --redraw`");
    }
    match (&case.input, error.line) {
        (InputSource::File(path), _) => error.in_file(path),
        (_, Some(line)) => error.during(format!("line {line} of the generated input")),
        _ => error.during("the generated input"),
    }
}
