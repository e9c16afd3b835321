//! Runs the programs that look at a solution's output: checkers and visualizers.
//!
//! A `Harness` is a problem whose own programs are built. A `Trial` is one input with the settings
//! for a run on it, and a `Lease` is a sandbox with a working folder, borrowed for one run.

use super::{Harness, Trial};
use crate::check::{CheckRequest, Checker, Ruling, protocol};
use crate::problem::{CaseOptions, CheckerProtocol};
use judge_exec::data::Data;
use judge_exec::error::{Error, Result};
use judge_exec::process::{Budget, Captured, Lease};
use judge_exec::program::Runnable;
use judge_exec::verdict::Verdict;

impl<'a> Trial<'a> {
    pub(super) fn check_request(self, output: &'a Data, answer: &'a Data) -> CheckRequest<'a> {
        CheckRequest {
            input: self.input,
            output,
            answer,
            args: &self.options.checker_args,
        }
    }
}

impl Harness<'_> {
    /// The checker's verdict on `output`. A checker that fails gives the verdict JE (judge error),
    /// so an `Err` means that the check could not be made at all.
    pub fn check(&self, trial: Trial, output: &Data, answer: &Data) -> Result<Ruling> {
        if !self.problem.has_checker() {
            let message = "the problem is interactive, so an output cannot be checked by itself";
            return Err(Error::new(message));
        }
        self.check_by(&self.checker, trial, output, answer)
    }

    /// Checks `output` with `checker`. If that consists of several programs, all must accept.
    pub(super) fn check_by(
        &self,
        checker: &Checker,
        trial: Trial,
        output: &Data,
        answer: &Data,
    ) -> Result<Ruling> {
        let request = trial.check_request(output, answer);
        let (programs, protocol) = match checker {
            Checker::Described(it) => return self.check_described(it, trial, output, answer),
            Checker::Builtin(comparer) => {
                return Ok(match comparer.compare(output, answer, request.args) {
                    Ok(None) => Ruling::new(Verdict::Ac, ""),
                    Ok(Some(message)) => Ruling::new(Verdict::Wa, message),
                    Err(error) => Ruling::new(Verdict::Je, error.to_string()),
                });
            }
            Checker::Programs(programs, protocol) => (programs, *protocol),
        };
        let mut ruling = Ruling::new(Verdict::Ac, "");
        for program in programs {
            let lease = &mut self.engine.lease()?;
            ruling = self.run_checker(lease, program, protocol, request, trial)?;
            if !ruling.accepts() {
                break;
            }
        }
        Ok(ruling)
    }

    pub(super) fn run_checker(
        &self,
        lease: &mut Lease,
        program: &Runnable,
        protocol: CheckerProtocol,
        request: CheckRequest,
        trial: Trial,
    ) -> Result<Ruling> {
        let (args, stdin) = protocol::lay_out(protocol, lease, request)?;
        let budget = self.checker_budget(trial);
        let run = self.run_helper(lease, program, &args, budget, trial.on(&stdin))?;
        let conventions = &self.problem.conventions;
        protocol::ruling(protocol, "the checker", &run, lease, conventions)
    }

    /// The time and memory that a checker or an interactor may use: at least what the package asks.
    pub(super) fn checker_budget(&self, trial: Trial) -> Budget {
        let conventions = &self.problem.conventions;
        let stated = conventions
            .checker_time
            .mul_f64(self.engine.settings.time_multiplier);
        let mut budget = Budget::roomy(self.helper_time(trial.limits).max(stated));
        budget.memory = budget.memory.max(conventions.checker_memory);
        budget
    }

    /// Runs a visualizer, which is called like a testlib checker and may print `max_bytes`.
    pub(crate) fn visualize(
        &self,
        program: &Runnable,
        [input, output, answer]: [&Data; 3],
        max_bytes: u64,
    ) -> Result<Captured> {
        let options = CaseOptions::default();
        let trial = self.trial(input, &options);
        let request = trial.check_request(output, answer);
        let lease = &mut self.engine.lease()?;
        let (args, stdin) = protocol::lay_out(CheckerProtocol::Testlib, lease, request)?;
        let mut budget = Budget::roomy(self.helper_time(self.limits));
        budget.output = max_bytes;
        budget.stderr = max_bytes;
        self.run_helper(lease, program, &args, budget, trial.on(&stdin))
    }
}
