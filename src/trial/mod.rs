//! One program on one input, to a verdict. Everything that runs a problem's programs comes here.

mod attempt;
mod dialogue;
mod engine;
mod helpers;
mod interaction;
mod passes;
mod relay;

use std::sync::Arc;
use std::time::Duration;

pub use attempt::Attempt;
pub use engine::{Engine, Event, Settings};
pub use helpers::Printed;

use crate::check::{self, Conditions, Exhibit, Ruling};
use crate::data::Data;
use crate::exec::{self, Budget, Cancel, NEVER};
use crate::fault::{Fault, Result};
use crate::problem::{self, CaseOptions, Problem};
use crate::program::{BuildError, Built, Program, Runnable};
use crate::store::Key;
use crate::verdict::{Limits, show_size};
use interaction::Bout;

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

/// Which of a problem's programs a command has use for.
#[derive(Debug, Clone, Copy)]
pub struct Needs {
    pub checker: bool,
    pub validators: bool,
    pub reference: bool,
    pub generators: bool,
}

impl Needs {
    pub const ALL: Self = Self {
        checker: true,
        validators: true,
        reference: true,
        generators: true,
    };
}

/// One input, and how to run a program on it.
#[derive(Clone, Copy)]
pub struct Trial<'a> {
    pub input: &'a Data,
    pub options: &'a CaseOptions,
    /// Before the machine's and the language's multipliers.
    pub limits: Limits,
    /// Fork loaded programs where that is allowed. Confirm a failure cold before showing it.
    pub warm: bool,
    /// A cancelled trial's result means nothing: see [`exec::Outcome::cancelled`].
    pub cancel: Cancel<'a>,
}

/// An attempt with the ruling on it, which is the attempt's own failure if it has one.
#[derive(Debug, Clone)]
pub struct Judged {
    pub attempt: Attempt,
    pub ruling: Ruling,
}

impl<'a> Harness<'a> {
    /// Builds what is needed, and `solutions` beside it, all in parallel. Returns their builds too.
    pub fn new(
        engine: &'a Engine,
        problem: &'a Problem,
        needs: Needs,
        solutions: &[&Program],
    ) -> Result<(Self, Vec<Built>)> {
        // Fails early on a mistyped name, whether or not the checker is needed.
        let comparer = builtin_checker(problem)?;
        let mut programs = own_programs(problem, needs);
        let own = programs.len();
        programs.extend(solutions.iter().map(|program| engine.as_solution(program)));
        engine.stage(&problem.name, "building", programs.len());
        let mut builds = engine.build_all(&programs, &problem.languages);
        let solutions = builds.split_off(own);
        let build_of = |program: &Program| {
            let index = programs[..own].iter().position(|own| own == program)?;
            Some(builds[index].clone())
        };
        let checker = match &problem.checker {
            problem::Checker::Programs(programs, protocol) if needs.checker => {
                let built = programs
                    .iter()
                    .filter_map(|program| Some(required("checker", program, build_of(program)?)));
                check::Checker::Programs(built.collect::<Result<_>>()?, *protocol)
            }
            _ => check::Checker::Builtin(comparer),
        };
        let validators = problem.validators.iter().map(|validator| {
            let program = &validator.program;
            match build_of(program) {
                Some(Err(BuildError::NoToolchain(fault))) => {
                    engine.warn(
                        &fault.during(format!("the validator {} is skipped", program.name())),
                    );
                    Ok(None)
                }
                built => built
                    .map(|built| required("validator", program, built))
                    .transpose(),
            }
        });
        let interactor = problem.interactor.as_ref().and_then(|interactor| {
            Some(required(
                "interactor",
                &interactor.program,
                build_of(&interactor.program)?,
            ))
        });
        let harness = Self {
            engine,
            problem,
            limits: problem.limits,
            checker,
            validators: validators.collect::<Result<_>>()?,
            reference: problem.reference.as_ref().and_then(build_of),
            interactor: interactor.transpose()?,
        };
        harness.warn_of_a_small_stack();
        Ok((harness, solutions))
    }

    fn warn_of_a_small_stack(&self) {
        if let Some(ceiling) = exec::stack_ceiling().filter(|&ceiling| ceiling < self.limits.memory)
        {
            let size = show_size(ceiling);
            let warning = Fault::new(format!(
                "this system limits stacks to {size}, so deep recursion may crash"
            ));
            self.engine
                .warn(&warning.help("raise the hard limit, which `ulimit -Hs` shows"));
        }
    }

    /// Another of the problem's programs, such as a "generator". Not for rayon tasks.
    pub fn build(&self, role: &str, program: &Program) -> Result<Arc<Runnable>> {
        required(
            role,
            program,
            self.engine.builder.build(program, &self.problem.languages),
        )
    }

    pub fn reference(&self) -> Result<Arc<Runnable>> {
        match (&self.problem.reference, &self.reference) {
            (Some(program), Some(built)) => required("reference", program, built.clone()),
            _ => Err(Fault::new(format!(
                "problem `{}` has no reference solution",
                self.problem.name
            ))
            .help("name one with --reference, or with `reference` in judge.toml")),
        }
    }

    /// Whether there is a reference that this machine has the toolchain for.
    pub fn can_build_reference(&self) -> bool {
        !matches!(self.reference, None | Some(Err(BuildError::NoToolchain(_))))
    }

    /// A cold trial under the problem's limits.
    pub fn trial<'t>(&self, input: &'t Data, options: &'t CaseOptions) -> Trial<'t> {
        Trial {
            input,
            options,
            limits: self.limits,
            warm: false,
            cancel: NEVER,
        }
    }

    /// Runs a solution, and checks its output if it ended well.
    pub fn judge(&self, solution: &Runnable, trial: Trial, answer: &Data) -> Result<Judged> {
        let allowance = self.allowance(solution, trial, answer.len());
        let attempt = self.play(Bout {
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
                Bout {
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
            return Err(Fault::new(
                "the problem is interactive, so an output cannot be checked by itself",
            ));
        }
        let exhibit = Exhibit {
            input: trial.input,
            output,
            answer,
            args: &trial.options.checker_args,
        };
        self.checker.check(exhibit, self.conditions(trial))
    }

    fn conditions<'t>(&'t self, trial: Trial<'t>) -> Conditions<'t> {
        Conditions {
            executor: &self.engine.executor,
            budget: Budget::roomy(self.helper_time(trial.limits)),
            warm: trial.warm && self.engine.allows_warm(),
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

fn required(role: &str, program: &Program, built: Built) -> Result<Arc<Runnable>> {
    built.map_err(|error| error.into_fault(&format!("the {role} {}", program.name())))
}

/// The comparer that the problem names, or the default one if it names programs.
fn builtin_checker(problem: &Problem) -> Result<check::builtin::Comparer> {
    let name = match &problem.checker {
        problem::Checker::Builtin(name) => name,
        problem::Checker::Programs(..) => "tokens",
    };
    name.parse()
        .map_err(|message: String| match &problem.checker_site {
            Some(site) => site.locate(Fault::new(message)),
            None => Fault::new(message),
        })
}

/// Generators come first: a Cargo build is the slowest of all.
fn own_programs(problem: &Problem, needs: Needs) -> Vec<Program> {
    let mut programs: Vec<&Program> = Vec::new();
    for rule in problem.rules.iter().filter(|_| needs.generators) {
        if let problem::Recipe::Printed { program, .. } = &rule.recipe {
            programs.push(program);
        }
    }
    if let problem::Checker::Programs(checkers, _) = &problem.checker {
        programs.extend(checkers.iter().filter(|_| needs.checker));
    }
    let interactor = problem
        .interactor
        .iter()
        .filter(|_| needs.checker || needs.reference);
    programs.extend(interactor.map(|interactor| &interactor.program));
    let validators = problem.validators.iter().filter(|_| needs.validators);
    programs.extend(validators.map(|validator| &validator.program));
    programs.extend(problem.reference.iter().filter(|_| needs.reference));
    let mut seen = std::collections::HashSet::new();
    programs
        .into_iter()
        .filter(|program| seen.insert(*program))
        .cloned()
        .collect()
}
