//! Runs one program on one input, and reaches a verdict. Only compilers are run elsewhere.
//!
//! A [`Harness`] is a problem with its *helpers* built: its checker, validators, reference and so
//! on. A [`Trial`] is an input with its limits. Running a solution gives an [`Attempt`], and
//! checking that gives a [`Judged`], whose *ruling* is the verdict with a message and any points.

mod attempt;
mod checking;
mod confirm;
mod dialogue;
mod engine;
mod helpers;
mod hints;
mod interaction;
mod legality;
mod passes;
mod programs;
mod relay;
mod sanitizer;
mod scoring;
mod silence;

use std::sync::Arc;
use std::time::Duration;

pub use attempt::{Allowance, Attempt, OVERRUN};
pub use confirm::{confirm_failure, retime};
pub use engine::{Engine, Event, Settings};
pub use helpers::Printed;
pub use programs::Needs;
pub use sanitizer::drop_sanitizer_dump;
pub use silence::is_blank;

use crate::check::{self, Ruling};
use crate::problem::{CaseOptions, Problem};
use attempt::RunRequest;
use judge_exec::data::Data;
use judge_exec::error::Result;
use judge_exec::process::{self, Budget, Cancel, Captured, Launch, Lease, NEVER, Start};
use judge_exec::program::{Built, Runnable};
use judge_exec::store::Key;
use judge_exec::verdict::Limits;

/// A problem's own programs get a multiple of its time limit: enough for a slow checker, while a
/// hung one is still reported within a minute.
const HELPER_TIME_FACTOR: u32 = 10;
const MIN_HELPER_TIME: Duration = Duration::from_secs(10);
const MAX_HELPER_TIME: Duration = Duration::from_secs(60);

/// A problem with its own programs built.
#[derive(Clone)]
pub struct Harness<'a> {
    pub engine: &'a Engine,
    pub problem: &'a Problem,
    /// The problem's limits, before any multiplier.
    pub limits: Limits,
    pub checker: check::Checker,
    /// In the problem's order; `None` where the toolchain is missing.
    pub validators: Vec<Option<Arc<Runnable>>>,
    reference: Option<Built>,
    /// The problem's `complete` program, which turns a drawn input into a legal one.
    completer: Option<Built>,
    interactor: Option<Arc<Runnable>>,
}

/// One input, and how to run a program on it.
#[derive(Clone, Copy)]
pub struct Trial<'a> {
    pub input: &'a Data,
    pub options: &'a CaseOptions,
    /// Before the machine's and the language's multipliers.
    pub limits: Limits,
    /// A warm start forks a loaded copy of the program, and a cold one starts it afresh. Only a
    /// cold run's failure may be reported: see [`Harness::judge_confirmed`].
    pub start: Start,
    /// A cancelled trial's result means nothing: see [`process::Outcome::cancelled`].
    pub cancel: Cancel<'a>,
}

impl<'a> Trial<'a> {
    fn on(self, input: &'a Data) -> Self {
        Self { input, ..self }
    }
}

/// An attempt with the ruling on it, which is the attempt's own failure if it has one.
#[derive(Debug, Clone)]
pub struct Judged {
    pub attempt: Attempt,
    pub ruling: Ruling,
}

impl Harness<'_> {
    /// A trial under the problem's limits, which starts the program afresh.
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
        let attempt = self.run_solution(RunRequest::new(solution, trial, allowance, answer))?;
        self.conclude(solution, attempt, trial, answer)
    }

    /// The second half of [`Self::judge`], for callers that get the answer only after the attempt.
    /// It runs any further passes of a multi-pass problem, and checks the output.
    pub fn conclude(
        &self,
        solution: &Runnable,
        mut attempt: Attempt,
        trial: Trial,
        answer: &Data,
    ) -> Result<Judged> {
        if self.problem.passes > 1 && self.problem.interactor.is_none() {
            let allowance = self.allowance(solution, trial, answer.len());
            let request = RunRequest::new(solution, trial, allowance, answer);
            attempt = self.further_passes(attempt, request)?;
        }
        let mut ruling = match attempt.failure.as_ref().or(attempt.success.as_ref()) {
            Some(ruling) => ruling.clone(),
            None => self.check(trial, &attempt.output, answer)?,
        };
        ruling.scale_points(trial.options.full_points);
        if !ruling.accepts() {
            self.add_hints(solution, &attempt, &mut ruling.message);
        }
        Ok(Judged { attempt, ruling })
    }

    /// Runs a helper on the trial's input. `lease` is the sandbox and working folder to run it in.
    fn run_helper(
        &self,
        lease: &mut Lease,
        program: &Runnable,
        args: &[String],
        budget: Budget,
        trial: Trial,
    ) -> Result<Captured> {
        let launch = Launch {
            command: &program.command(budget.memory),
            args,
            budget,
            start: self.engine.allowed_start(trial.start),
        };
        let run = lease.run(launch, trial.input, trial.cancel);
        run.map_err(|error| error.during(&program.name))
    }

    /// After this long, a checker, validator or reference counts as hung.
    pub fn helper_time(&self, limits: Limits) -> Duration {
        let time = (limits.time * HELPER_TIME_FACTOR).clamp(MIN_HELPER_TIME, MAX_HELPER_TIME);
        time.max(limits.time * 2)
            .mul_f64(self.engine.settings.time_multiplier)
    }

    /// A cache key of all that a verdict depends on, apart from the solution and the case.
    pub fn key(&self) -> Key {
        let interactor = self.problem.interactor.as_ref();
        let settings = (
            self.limits,
            self.engine.settings.time_multiplier.to_bits(),
            (&self.problem.files, &self.problem.conventions),
            self.problem.passes,
            self.interactor.as_ref().map(|built| built.key),
            interactor.map(|it| (it.protocol, it.checked, it.passes)),
            self.engine.executor.isolation(),
            process::stack_ceiling(),
            process::inherited_limits(),
        );
        self.checker.key().with_settings(settings)
    }
}
