//! Runs the problem's own programs: the reference solution, generators and validators. A
//! [`Harness`] is a problem with those built, and a [`Trial`] has the input and limits of one run.

use std::path::Path;
use std::time::{Duration, Instant};

use super::attempt::Allowance;
use super::{Harness, Trial};
use crate::compare::Comparer;
use crate::problem::{CaseOptions, ValidatorProtocol};
use judge_exec::data::{Data, Excerpt};
use judge_exec::error::{Context, Error, Result};
use judge_exec::process::{Budget, Cancel, Captured, MESSAGE_LIMIT, Start, interrupted};
use judge_exec::program::Runnable;
use judge_exec::verdict::{Limits, Verdict};
use judge_spec::Spacing;

/// How long the validators get for a probe, and how much more for each byte of it.
const PROBE_TIME: Duration = Duration::from_secs(1);
const PROBE_TIME_A_BYTE: Duration = Duration::from_nanos(1000);

/// What a generator made, with its encoding and line ends normalised.
#[derive(Debug, Clone, Default)]
pub struct Printed {
    pub stdout: Data,
    /// The files that it wrote, by name.
    pub files: Vec<(String, Data)>,
}

impl Printed {
    fn digest(&self) -> Result<blake3::Hash> {
        let mut hasher = blake3::Hasher::new();
        let files = self.files.iter().map(|(_, data)| data);
        for data in files.chain([&self.stdout]) {
            data.write_to(&mut hasher)
                .context("cannot read a generator's output")?;
        }
        Ok(hasher.finalize())
    }
}

impl Harness<'_> {
    /// Runs the reference to get the answer for an input. A failed run is an error, not a verdict.
    pub fn answer(&self, trial: Trial) -> Result<Data> {
        let reference = self.reference()?;
        let allowance = Allowance::roomy(self.hang_time(&reference, trial.limits), trial.limits);
        let attempt = self.attempt_within(&reference, trial, allowance)?;
        let who = format!("the reference {}", reference.name);
        match attempt.failure {
            None => self.as_answer(attempt.output, trial),
            Some(ruling) if matches!(ruling.verdict, Verdict::Wa | Verdict::Je) => {
                Err(Error::new(format!("{who} gets {}", ruling.verdict)).detail(ruling.message))
            }
            Some(_) => Err(attempt.outcome.error(who, &attempt.stderr)),
        }
    }

    /// After this long, the reference counts as hung.
    pub fn hang_time(&self, reference: &Runnable, limits: Limits) -> Duration {
        self.helper_time(limits).mul_f64(reference.time_multiplier)
    }

    /// Turns an output into an answer: it normalises encoding and line ends, unless the checker
    /// compares spacing.
    pub fn as_answer(&self, output: Data, trial: Trial) -> Result<Data> {
        if self.checker.minds_spacing(&trial.options.checker_args) {
            return Ok(output);
        }
        output
            .mended()
            .context("cannot read the reference's output")
    }

    /// Reads an answer file as normalised text. It is left unchanged if the checker compares bytes,
    /// or if it belongs to a package whose checker compares spacing.
    pub fn read_answer(&self, path: &Path, trial: Trial) -> Result<Data> {
        let is_exact = self.checker.comparer().is_some_and(Comparer::is_exact);
        let is_package = !self.problem.verify_answers;
        if is_exact || is_package && self.checker.minds_spacing(&trial.options.checker_args) {
            Data::read_raw(path)
        } else {
            Data::read_text(path)
        }
    }

    /// Fails unless the checker accepts `output` against `answer`. A rejection gives `message`.
    pub fn insist(&self, trial: Trial, output: &Data, answer: &Data, message: &str) -> Result<()> {
        let ruling = self.check(trial, output, answer)?;
        match ruling.verdict {
            Verdict::Ac => Ok(()),
            Verdict::Je => Err(Error::new("the checker failed").detail(ruling.message)),
            _ => Err(Error::new(message).detail(ruling.message)),
        }
    }

    /// Runs a generator, and collects what it printed and the files that it wrote.
    pub fn generate(
        &self,
        generator: &Runnable,
        args: &[String],
        start: Start,
        cancel: Cancel,
    ) -> Result<Printed> {
        let nothing = Data::default();
        let options = CaseOptions::default();
        let trial = Trial {
            start,
            cancel,
            ..self.trial(&nothing, &options)
        };
        let mut lease = self.folder_with_files(generator, trial)?;
        let budget = Budget::roomy(self.helper_time(self.limits) * 2);
        let run = self.run_helper(&mut lease, generator, args, budget, trial)?;
        if !run.outcome.succeeded() {
            let line = [std::slice::from_ref(&generator.name), args].concat();
            return Err(run.error(format!("the generator `{}`", line.join(" "))));
        }
        let mend = |data: Data| data.mended().context("cannot read a generator's output");
        let mut files = Vec::new();
        for name in lease.file_names() {
            let mut provided = generator.working_files.iter();
            if provided.any(|(path, _)| path.starts_with(&name)) {
                continue;
            }
            if let Some(data) = lease.take(&name)? {
                files.push((name, mend(data)?));
            }
        }
        let printed = Printed {
            stdout: mend(run.stdout)?,
            files,
        };
        drop(lease);
        let is_kept = |digest| self.engine.keeps_warm_output(generator.key, digest);
        if run.outcome.start == Start::Warm && !is_kept(printed.digest()?) {
            return self.generate(generator, args, Start::Cold, cancel);
        }
        Ok(printed)
    }

    /// Why the description or a validator rejects the input, if one does.
    pub fn validate(&self, trial: Trial, spacing: Spacing) -> Result<Option<Error>> {
        match self.validate_by_description(trial.input, spacing)? {
            None => self.validate_by_programs(trial),
            rejection => Ok(rejection),
        }
    }

    pub fn validate_by_description(&self, input: &Data, spacing: Spacing) -> Result<Option<Error>> {
        let description = self.problem.description.as_ref();
        description.map_or(Ok(None), |it| it.objection(input, spacing))
    }

    /// The run of the validator at `index`, and whether it accepted. `None` without its toolchain.
    pub fn run_validator(&self, index: usize, trial: Trial) -> Result<Option<(Captured, bool)>> {
        let Some(program) = &self.validators[index] else {
            return Ok(None);
        };
        let args = trial.options.validator_args.get(index);
        let args = args.map_or(&[][..], Vec::as_slice);
        let budget = Budget::roomy(self.helper_time(trial.limits));
        let lease = &mut self.folder_with_files(program, trial)?;
        if let Some(name) = self.problem.validators[index].input_file {
            lease.put(name, trial.input)?;
        }
        let run = self.run_helper(lease, program, args, budget, trial)?;
        let valid = match self.problem.validators[index].protocol {
            ValidatorProtocol::Testlib => 0,
            ValidatorProtocol::Kattis => 42,
        };
        let accepted = run.outcome.exit_code() == Some(valid);
        Ok(Some((run, accepted)))
    }

    /// Whether the validators soon accept an input that was made to probe them. Some hang on one
    /// that is far from legal.
    pub fn validators_take(&self, input: &[u8], options: &CaseOptions) -> bool {
        let time = PROBE_TIME + PROBE_TIME_A_BYTE * input.len() as u32;
        let deadline = Instant::now() + time.mul_f64(self.engine.settings.time_multiplier);
        let input = Data::from(input.to_vec());
        let trial = Trial {
            start: Start::Warm,
            cancel: &|| Instant::now() > deadline || interrupted(),
            ..self.trial(&input, options)
        };
        matches!(self.validate_by_programs(trial), Ok(None))
    }

    pub fn validate_by_programs(&self, trial: Trial) -> Result<Option<Error>> {
        for (index, validator) in self.problem.validators.iter().enumerate() {
            let Some((run, false)) = self.run_validator(index, trial)? else {
                continue;
            };
            let who = format!("the validator {}", validator.program.name());
            // Validators often reject by crashing, so only a broken limit is the validator's fault.
            if run.outcome.breach.is_some() {
                return Err(run.error(who));
            }
            let mut objection = run.error(who);
            if run.stderr.is_empty() {
                objection = objection.detail(Excerpt::head(&run.stdout, MESSAGE_LIMIT).text);
            }
            return Ok(Some(objection));
        }
        Ok(None)
    }
}
