//! Gets each case's input. It is read from a file, *drawn* (made at random from the problem's input
//! description), or printed by a generator program.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::drawn::{DrawnCase, DrawnCases};
use super::manifest::{Pin, digest_of};
use super::printed::Generators;
use super::redraw::Redraws;
use super::{Preparation, in_order, repeats};
use crate::problem::{Case, GENERATED, InputSource};
use crate::trial::{Event, Harness};
use judge_exec::data::Data;
use judge_exec::error::{Error, Result};
use judge_exec::process::{Cancel, interrupted};

/// The input of one case.
pub struct Made {
    pub input: Data,
    /// The record of what it was drawn from, if it was drawn.
    pub pin: Option<Pin>,
    /// How it falls short of the `min` or `max` that its rule asks for.
    pub shortfall: Option<Error>,
    /// Whether it has just been drawn and is not pinned, so that another input may replace it.
    pub is_new: bool,
}

impl Made {
    pub fn fixed(input: Data) -> Self {
        Self {
            input,
            pin: None,
            shortfall: None,
            is_new: false,
        }
    }
}

/// Makes the inputs of a problem's cases.
pub struct Inputs<'a> {
    harness: &'a Harness<'a>,
    /// The cases to make. They include those that a filter dropped, if the others depend on them.
    cases: &'a [Case],
    /// Whether files that `judge gen` wrote may stand in for programs whose toolchain is missing.
    may_use_disk: bool,
    /// Makes an input again for as long as it is rejected, for example by a validator.
    redraws: Redraws<'a>,
    drawn: DrawnCases<'a>,
    pub generators: Generators<'a>,
}

impl<'a> Inputs<'a> {
    pub fn new(harness: &'a Harness<'a>, preparation: Preparation) -> Result<Self> {
        let problem = harness.problem;
        let drawn = DrawnCases::new(harness, preparation.keeps_pins)?;
        let cases = match &problem.unfiltered_cases {
            Some(all) if problem.cases.iter().any(|it| drawn.is_unsettled(it)) => all,
            _ => &problem.cases,
        };
        Ok(Self {
            harness,
            cases,
            may_use_disk: preparation.may_use_disk,
            generators: Generators::new(harness, cases)?,
            redraws: Redraws::new(harness, preparation.validation.is_some())?,
            drawn,
        })
    }

    /// The inputs of the problem's cases, in order.
    pub fn make_all(&self) -> Result<Vec<Made>> {
        let (engine, problem) = (self.harness.engine, self.harness.problem);
        let wanted: HashSet<&str> = problem.cases.iter().map(|it| &*it.name).collect();
        let is_wanted = |case: &Case| wanted.contains(&*case.name);
        engine.stage(&problem.name, "making inputs", self.cases.len());
        let made = in_order(self.cases, |index, cancel| {
            let case = &self.cases[index];
            let made = self.make(case, cancel);
            engine.tell(Event::Advanced(1));
            match made {
                Err(_) if !is_wanted(case) => Ok(None),
                made => Ok(Some((case, made?))),
            }
        })?;
        let mut made = Vec::from_iter(made.into_iter().flatten());
        // A package may repeat a case on purpose, to have it in several groups.
        if problem.verify_answers && !problem.rules.is_empty() {
            let digests = repeats::replace(self, &mut made)?;
            let cases = made.iter().map(|(case, _)| *case).zip(digests);
            repeats::warn(self.harness, cases.filter(|(case, _)| is_wanted(case)));
        }
        made.retain(|(case, _)| is_wanted(case));
        for shortfall in made.iter().filter_map(|(_, made)| made.shortfall.as_ref()) {
            engine.left_undone(shortfall);
        }
        Ok(made.into_iter().map(|(_, made)| made).collect())
    }

    /// Another input for `case`, after `repeats` that other cases have. `None` unless it is drawn.
    pub fn draw_again(&self, case: &Case, repeats: u64) -> Result<Option<Made>> {
        let draw = |drawn| {
            self.drawn
                .draw(&drawn, repeats, &self.redraws, &interrupted)
        };
        DrawnCase::of(self.harness.problem, case)
            .map(draw)
            .transpose()
    }

    fn make(&self, case: &Case, cancel: Cancel) -> Result<Made> {
        let problem = self.harness.problem;
        if let Some(input) = &case.made {
            return Ok(Made::fixed(input.clone()));
        }
        if let InputSource::File(path) = &case.input {
            return Ok(Made::fixed(problem.read_input(regular_file(path)?)?));
        }
        if let Some(drawn) = DrawnCase::of(problem, case) {
            return self.drawn.input(&drawn, &self.redraws, cancel);
        }
        let call = self.generators.call(case);
        let call = call.ok_or_else(|| Error::new("its rule has no generator"))?;
        let missing = call.missing_toolchain();
        if let Some(missing) = missing.or(self.redraws.missing_toolchain(case))
            && let Some(path) = self.written(case, "in")
        {
            let warning = Error::new(&missing.message).during("using the cases on disk");
            self.harness.engine.warn(&warning);
            return Ok(Made::fixed(Data::read_text(&path)?));
        }
        Ok(Made::fixed(self.generators.input(
            &call,
            &self.redraws,
            cancel,
        )?))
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
