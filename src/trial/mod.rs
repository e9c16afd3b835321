//! One program on one input, to a verdict. Everything that runs a problem's programs comes here.

mod attempt;
mod confirm;
mod dialogue;
mod engine;
mod helpers;
mod interaction;
mod passes;
mod programs;
mod relay;

use std::sync::Arc;
use std::time::Duration;

pub use attempt::{Allowance, Attempt, OVERRUN};
pub use confirm::{confirm_failure, retime};
pub use engine::{Engine, Event, Settings};
pub use helpers::Printed;
pub use programs::Needs;

use crate::check::{self, CheckRequest, Conditions, Ruling};
use crate::data::Data;
use crate::error::{Error, Result};
use crate::exec::{self, Budget, Cancel, NEVER, Start};
use crate::problem::{CaseOptions, Problem};
use crate::program::{Built, Runnable};
use crate::store::Key;
use crate::verdict::Limits;
use interaction::RunRequest;

/// A problem with its own programs built.
#[derive(Clone)]
pub struct Harness<'a> {
    pub engine: &'a Engine,
    pub problem: &'a Problem,
    /// The problem's, before any multiplier.
    pub limits: Limits,
    pub checker: check::Checker,
    /// In the problem's order; `None` where the toolchain is missing.
    pub validators: Vec<Option<Arc<Runnable>>>,
    reference: Option<Built>,
    interactor: Option<Arc<Runnable>>,
}

/// One input, and how to run a program on it.
#[derive(Clone, Copy)]
pub struct Trial<'a> {
    pub input: &'a Data,
    pub options: &'a CaseOptions,
    /// Before the machine's and the language's multipliers.
    pub limits: Limits,
    /// Only a cold run's failure may be reported: see [`Harness::judge_confirmed`].
    pub start: Start,
    /// A cancelled trial's result means nothing: see [`exec::Outcome::cancelled`].
    pub cancel: Cancel<'a>,
}

/// An attempt with the ruling on it, which is the attempt's own failure if it has one.
#[derive(Debug, Clone)]
pub struct Judged {
    pub attempt: Attempt,
    pub ruling: Ruling,
}

impl Harness<'_> {
    /// A cold trial under the problem's limits.
    pub fn trial<'t>(&self, input: &'t Data, options: &'t CaseOptions) -> Trial<'t> {
        Trial {
            input,
            options,
            limits: self.limits,
            start: Start::Cold,
            cancel: NEVER,
        }
    }

    /// Runs a solution, and checks its output if it ended well.
    pub fn judge(&self, solution: &Runnable, trial: Trial, answer: &Data) -> Result<Judged> {
        let allowance = self.allowance(solution, trial, answer.len());
        let attempt = self.play(RunRequest {
            solution,
            trial,
            allowance,
            answer,
        })?;
        self.conclude(solution, attempt, trial, answer)
    }

    /// The second half of [`Self::judge`], for those who get the answer only after the attempt.
    pub fn conclude(
        &self,
        solution: &Runnable,
        mut attempt: Attempt,
        trial: Trial,
        answer: &Data,
    ) -> Result<Judged> {
        if self.problem.passes > 1 && self.problem.interactor.is_none() {
            let allowance = self.allowance(solution, trial, answer.len());
            attempt = self.further_passes(
                attempt,
                RunRequest {
                    solution,
                    trial,
                    allowance,
                    answer,
                },
            )?;
        }
        let mut ruling = match attempt.failure.as_ref().or(attempt.success.as_ref()) {
            Some(ruling) => ruling.clone(),
            None => self.check(trial, &attempt.output, answer)?,
        };
        if !ruling.accepts() {
            ruling
                .message
                .extend(self.named_file_hint(solution, &attempt));
        }
        Ok(Judged { attempt, ruling })
    }

    pub fn check(&self, trial: Trial, output: &Data, answer: &Data) -> Result<Ruling> {
        if !self.problem.has_checker() {
            return Err(Error::new(
                "the problem is interactive, so an output cannot be checked by itself",
            ));
        }
        let request = CheckRequest {
            input: trial.input,
            output,
            answer,
            args: &trial.options.checker_args,
        };
        self.checker.check(request, self.conditions(trial))
    }

    fn conditions<'t>(&'t self, trial: Trial<'t>) -> Conditions<'t> {
        Conditions {
            executor: &self.engine.executor,
            budget: Budget::roomy(self.helper_time(trial.limits)),
            start: self.engine.allowed_start(trial.start),
            cancel: trial.cancel,
        }
    }

    /// After this long, a checker, validator or reference counts as hung.
    pub fn helper_time(&self, limits: Limits) -> Duration {
        let time = (limits.time * 10).clamp(Duration::from_secs(10), Duration::from_secs(60));
        time.max(limits.time * 2)
            .mul_f64(self.engine.settings.time_multiplier)
    }

    /// All that a verdict depends on, but for the solution and the case.
    pub fn key(&self) -> Key {
        let settings = (
            self.limits,
            self.engine.settings.time_multiplier,
            &self.problem.files,
            self.problem.passes,
            self.interactor.as_ref().map(|built| built.key),
            self.problem
                .interactor
                .as_ref()
                .map(|it| (it.protocol, it.checked, it.passes)),
            self.engine.executor.isolation(),
            exec::stack_ceiling(),
        );
        self.checker.key().with_settings(settings)
    }
}
