//! Runs the problem's own programs: reference, generators and validators.

use std::path::Path;
use std::time::Duration;

use super::attempt::Allowance;
use super::{Harness, Trial};
use crate::check::Ruling;
use crate::data::Data;
use crate::error::{Context, Error, Result};
use crate::exec::{Budget, Cancel, Captured, Launch, Lease, Profile, Start};
use crate::input::Spacing;
use crate::problem::{CaseOptions, ValidatorProtocol};
use crate::program::Runnable;
use crate::verdict::{Limits, Verdict};

/// What a generator made, mended.
#[derive(Debug, Clone, Default)]
pub struct Printed {
    pub stdout: Data,
    /// The files that it wrote, by name.
    pub files: Vec<(String, Data)>,
}

impl Harness<'_> {
    /// The reference's output. Its failure is an error.
    pub fn answer(&self, trial: Trial) -> Result<Data> {
        let reference = self.reference()?;
        let allowance = Allowance::roomy(self.hang_time(&reference, trial.limits), trial.limits);
        let attempt = self.attempt_within(&reference, trial, allowance)?;
        let is_ruled = |it: &&Ruling| matches!(it.verdict, Verdict::Wa | Verdict::Je);
        if let Some(ruling) = attempt.failure.as_ref().filter(is_ruled) {
            let message = format!("the reference {} gets {}", reference.name, ruling.verdict);
            return Err(Error::new(message).detail(&ruling.message));
        }
        if attempt.failure.is_some() {
            let run = Captured {
                outcome: attempt.outcome,
                stdout: attempt.output,
                stderr: attempt.stderr,
            };
            return Err(run.error(format!("the reference {}", reference.name)));
        }
        self.as_answer(attempt.output, trial)
    }

    /// After this long, the reference counts as hung.
    pub fn hang_time(&self, reference: &Runnable, limits: Limits) -> Duration {
        self.helper_time(limits).mul_f64(reference.time_multiplier)
    }

    /// An output of the reference as it is kept: mended, unless every byte counts.
    pub fn as_answer(&self, output: Data, trial: Trial) -> Result<Data> {
        match self.checker.minds_spacing(&trial.options.checker_args) {
            true => Ok(output),
            false => output
                .mended()
                .context("cannot read the reference's output"),
        }
    }

    /// Where a package's checker minds every space, its answers are taken to the byte.
    pub fn read_answer(&self, path: &Path, trial: Trial) -> Result<Data> {
        let is_package = !self.problem.verify_answers;
        match is_package && self.checker.minds_spacing(&trial.options.checker_args) {
            true => Data::read_raw(path),
            false => Data::read_text(path),
        }
    }

    /// Fails unless the checker accepts `output` against `answer`; `complaint` says what that means.
    pub fn insist(
        &self,
        trial: Trial,
        output: &Data,
        answer: &Data,
        complaint: &str,
    ) -> Result<()> {
        let ruling = self.check(trial, output, answer)?;
        match ruling.verdict {
            Verdict::Ac => Ok(()),
            Verdict::Je => Err(Error::new("the checker failed").detail(ruling.message)),
            _ => Err(Error::new(complaint).detail(ruling.message)),
        }
    }

    pub fn generate(
        &self,
        generator: &Runnable,
        args: &[String],
        start: Start,
        cancel: Cancel,
    ) -> Result<Printed> {
        let (nothing, options) = (Data::default(), CaseOptions::default());
        let trial = Trial {
            start,
            cancel,
            ..self.trial(&nothing, &options)
        };
        let (run, lease) =
            self.run_helper(generator, args, trial, self.helper_time(self.limits) * 2)?;
        if !run.outcome.succeeded() {
            let line = [std::slice::from_ref(&generator.name), args]
                .concat()
                .join(" ");
            return Err(run.error(format!("the generator `{line}`")));
        }
        let mend = |data: Data| data.mended().context("cannot read a generator's output");
        let mut files = Vec::new();
        for name in lease.file_names() {
            if let Some(data) = lease.take(&name)? {
                files.push((name, mend(data)?));
            }
        }
        Ok(Printed {
            stdout: mend(run.stdout)?,
            files,
        })
    }

    /// Runs one of the problem's programs on `stdin`, and hands over the folder that it leaves.
    fn run_helper(
        &self,
        program: &Runnable,
        args: &[String],
        stdin: Trial,
        time: Duration,
    ) -> Result<(Captured, Lease<'_>)> {
        let mut lease = self.engine.executor.lease(Profile::Run)?;
        let budget = Budget::roomy(time);
        let launch = Launch {
            command: &program.command(budget.memory),
            args,
            budget,
            start: self.engine.allowed_start(stdin.start),
        };
        Ok((lease.run(launch, stdin.input, stdin.cancel)?, lease))
    }

    /// Why the description or a validator rejects the input, if one does.
    pub fn validate(&self, trial: Trial, spacing: Spacing) -> Result<Option<Error>> {
        match self.validate_by_description(trial.input, spacing)? {
            None => self.validate_by_programs(trial),
            objection => Ok(objection),
        }
    }

    pub fn validate_by_description(&self, input: &Data, spacing: Spacing) -> Result<Option<Error>> {
        let Some(description) = &self.problem.description else {
            return Ok(None);
        };
        let bytes = input.to_vec().context("cannot read an input")?;
        let invalid = description.spec.validate(&bytes, spacing).err();
        Ok(invalid.map(|invalid| Error::new(invalid.message).at_line(invalid.line)))
    }

    /// Runs the validator at `index`, unless its toolchain is missing. Says whether it accepted.
    pub fn run_validator(&self, index: usize, trial: Trial) -> Result<Option<(Captured, bool)>> {
        let Some(program) = &self.validators[index] else {
            return Ok(None);
        };
        let args = trial
            .options
            .validator_args
            .get(index)
            .map_or(&[][..], Vec::as_slice);
        let (run, _) = self.run_helper(program, args, trial, self.helper_time(trial.limits))?;
        let valid = match self.problem.validators[index].protocol {
            ValidatorProtocol::Testlib => 0,
            ValidatorProtocol::Kattis => 42,
        };
        let accepted = run.outcome.exit_code() == Some(valid);
        Ok(Some((run, accepted)))
    }

    pub fn validate_by_programs(&self, trial: Trial) -> Result<Option<Error>> {
        for (index, validator) in self.problem.validators.iter().enumerate() {
            let Some((run, false)) = self.run_validator(index, trial)? else {
                continue;
            };
            let who = format!("the validator {}", validator.program.name());
            // A failed assertion is a usual way to reject, so only a breach is the validator's fault.
            if run.outcome.breach.is_some() {
                return Err(run.error(who));
            }
            let words = match run.stderr.is_empty() {
                true => crate::data::Excerpt::head(&run.stdout, 4096).text,
                false => run.stderr_tail(),
            };
            let message = format!("{who} {}", run.outcome.describe());
            return Ok(Some(Error::new(message).detail(words)));
        }
        Ok(None)
    }
}
