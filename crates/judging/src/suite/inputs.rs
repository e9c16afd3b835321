//! Gets each case's input. It is read from a file, *drawn* (made at random from the problem's input
//! description), or printed by a generator program.

use std::path::{Path, PathBuf};

use super::Preparation;
use super::drawn::{DrawnCase, DrawnCases};
use super::manifest::{Pin, digest_of};
use super::printed::Generators;
use super::redraw::Redraws;
use crate::problem::{Case, GENERATED, InputSource};
use crate::trial::Harness;
use judge_exec::data::Data;
use judge_exec::error::{Error, Result};
use judge_exec::process::Cancel;

/// Makes the inputs of a problem's cases.
pub struct Inputs<'a> {
    harness: &'a Harness<'a>,
    /// Whether files that `judge gen` wrote may stand in for programs whose toolchain is missing.
    may_use_disk: bool,
    /// Makes an input again for as long as it is rejected, for example by a validator.
    redraws: Redraws<'a>,
    drawn: DrawnCases<'a>,
    pub generators: Generators<'a>,
}

impl<'a> Inputs<'a> {
    pub fn new(harness: &'a Harness<'a>, preparation: Preparation) -> Result<Self> {
        Ok(Self {
            harness,
            may_use_disk: preparation.may_use_disk,
            generators: Generators::new(harness)?,
            redraws: Redraws::new(harness, preparation.validation.is_some())?,
            drawn: DrawnCases::new(harness, preparation.keeps_pins)?,
        })
    }

    /// The input of `case`. A drawn one comes with its `Pin`, the record of what it was drawn from.
    pub fn make(&self, case: &Case, cancel: Cancel) -> Result<(Data, Option<Pin>)> {
        let problem = self.harness.problem;
        if let Some(input) = &case.made {
            return Ok((input.clone(), None));
        }
        if let InputSource::File(path) = &case.input {
            return Ok((problem.read_input(regular_file(path)?)?, None));
        }
        if let Some(drawn) = DrawnCase::of(problem, case) {
            let (input, pin) = self.drawn.input(&drawn, &self.redraws, cancel)?;
            return Ok((input, Some(pin)));
        }
        let call = self.generators.call(case);
        let call = call.ok_or_else(|| Error::new("its rule has no generator"))?;
        let missing = call.missing_toolchain();
        if let Some(missing) = missing.or(self.redraws.missing_toolchain(case))
            && let Some(path) = self.written(case, "in")
        {
            let warning = Error::new(&missing.message).during("using the cases on disk");
            self.harness.engine.warn(&warning);
            return Ok((Data::read_text(&path)?, None));
        }
        Ok((self.generators.input(&call, &self.redraws, cancel)?, None))
    }

    /// The answer that `gen` wrote for this very input, if the reference cannot be built here.
    pub fn answer_on_disk(&self, case: &Case, input: &Data) -> Result<Option<PathBuf>> {
        if matches!(case.input, InputSource::File(_)) || self.harness.can_build_reference() {
            return Ok(None);
        }
        let written = match self.written(case, "in") {
            Some(path) => Some(digest_of(&Data::read_raw(&path)?)?),
            None => self.drawn.listed_digest(case),
        };
        if written != Some(digest_of(input)?) {
            return Ok(None);
        }
        Ok(self.written(case, "ans"))
    }

    /// The file of `case` that `gen` wrote, if it is there and may stand in for a program.
    fn written(&self, case: &Case, extension: &str) -> Option<PathBuf> {
        let folder = self.harness.problem.cases_dir.as_ref()?.join(GENERATED);
        let path = folder.join(format!("{}.{extension}", case.name));
        (self.may_use_disk && path.is_file()).then_some(path)
    }
}

/// Refuses a pipe or a device, since reading one may never end.
pub fn regular_file(path: &Path) -> Result<&Path> {
    match path.metadata() {
        Ok(about) if !about.is_file() => Err(Error::new("it is not a regular file").in_file(path)),
        _ => Ok(path),
    }
}
