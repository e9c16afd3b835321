//! Builds a problem's own programs, such as its checker and validators. A `Harness` is the problem
//! with these built.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use super::{Engine, Harness};
use crate::check::Checker;
use crate::problem::{CheckerConfig, Problem, Recipe, Validator};
use judge_exec::error::{Error, Result};
use judge_exec::process;
use judge_exec::program::{BuildError, Built, Program, Runnable};
use judge_exec::verdict::show_size;

/// Which of a problem's programs a command needs.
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

impl<'a> Harness<'a> {
    /// Builds the programs in `needs` and the `solutions` in parallel. Also returns each solution's
    /// build, in order.
    pub fn new(
        engine: &'a Engine,
        problem: &'a Problem,
        needs: Needs,
        solutions: &[&Program],
    ) -> Result<(Self, Vec<Built>)> {
        let mut programs = own_programs(problem, needs);
        let own = programs.len();
        let off_limits = sources_of(problem, solutions);
        for solution in solutions {
            let mut program = engine.as_solution(solution);
            if !is_named_reference(problem, solution) {
                program.off_limits = off_limits.clone();
            }
            programs.push(program);
        }
        engine.stage(&problem.name, "building", programs.len());
        let mut builds = engine.build_all(&programs, &problem.languages);
        let mut solutions = builds.split_off(own);
        for (built, program) in solutions.iter_mut().zip(&programs[own..]) {
            if let Some(reason) = problem.attachments.refusal(program) {
                *built = Err(BuildError::Compile(reason));
            }
        }
        let build_of = |program: &Program| {
            let index = programs[..own].iter().position(|own| own == program)?;
            Some(builds[index].clone())
        };
        let checker = match &problem.checker {
            CheckerConfig::Programs(programs, protocol) if needs.checker => {
                let built = programs
                    .iter()
                    .filter_map(|program| Some(required("checker", program, build_of(program)?)));
                Checker::Programs(built.collect::<Result<_>>()?, *protocol)
            }
            CheckerConfig::Builtin(comparer) => Checker::Builtin(comparer.clone()),
            CheckerConfig::Programs(..) => Checker::Builtin(Default::default()),
        };
        let mut validators = Vec::new();
        for Validator { program, .. } in &problem.validators {
            validators.push(validator(engine, problem, program, build_of(program))?);
        }
        let interactor = problem.interactor.as_ref().map(|it| &it.program);
        let interactor = interactor.and_then(|it| Some(required("interactor", it, build_of(it)?)));
        let harness = Self {
            engine,
            problem,
            limits: problem.limits,
            checker: if needs.checker {
                checker.behind_description(problem)
            } else {
                checker
            },
            validators,
            reference: problem.reference.as_ref().and_then(build_of),
            completer: problem.complete.as_ref().and_then(build_of),
            interactor: interactor.transpose()?,
        };
        harness.warn_of_inherited_limits();
        Ok((harness, solutions))
    }

    /// Warns if the user's shell has a `ulimit` on memory (`-v`, `-d`) or on the stack (`-s`).
    fn warn_of_inherited_limits(&self) {
        for (flag, bytes) in process::inherited_limits() {
            if !"vd".contains(*flag) {
                continue;
            }
            let size = show_size(*bytes);
            let text = format!(
                "`ulimit -{flag}` limits address space to {size}, so right programs may fail"
            );
            let help = format!("use a shell in which `ulimit -H{flag}` is unlimited");
            self.engine.warn(&Error::new(text).help(help));
        }
        let ceiling = process::stack_ceiling().filter(|&ceiling| ceiling < self.limits.memory);
        if let Some(size) = ceiling.map(show_size) {
            let text = format!("this system limits stacks to {size}, so deep recursion may crash");
            let help = "raise the hard limit, which `ulimit -Hs` shows";
            self.engine.warn(&Error::new(text).help(help));
        }
    }

    /// Builds another of the problem's programs, whose `role` is a word such as "generator". It may
    /// wait for another build, so a rayon task must not call it.
    pub fn build(&self, role: &str, program: &Program) -> Result<Arc<Runnable>> {
        let built = self.engine.builder.build(program, &self.problem.languages);
        required(role, program, built)
    }

    pub fn reference(&self) -> Result<Arc<Runnable>> {
        if let (Some(program), Some(built)) = (&self.problem.reference, &self.reference) {
            return required("reference", program, built.clone());
        }
        let message = format!("problem `{}` has no reference solution", self.problem.name);
        Err(Error::new(message)
            .help("name one with --reference, or with `reference` in judge.toml"))
    }

    /// Whether there is a reference that this machine has the toolchain for.
    pub fn can_build_reference(&self) -> bool {
        !matches!(self.reference, None | Some(Err(BuildError::NoToolchain(_))))
    }
}

/// A validator as built. `None` if it was not needed, or is skipped with a warning.
fn validator(
    engine: &Engine,
    problem: &Problem,
    program: &Program,
    built: Option<Built>,
) -> Result<Option<Arc<Runnable>>> {
    let name = program.name();
    let warning = match built {
        None => return Ok(None),
        Some(Err(BuildError::NoToolchain(error))) => {
            error.during(format!("the validator {name} is skipped"))
        }
        // Without `verify_answers`, this is a package from another system. That system may have
        // another compiler, and no verdict rests on a validator.
        Some(Err(BuildError::Compile(words))) if !problem.verify_answers => {
            let message = format!("the validator {name} does not compile, and is skipped");
            Error::new(message).detail(words)
        }
        Some(built) => return required("validator", program, built).map(Some),
    };
    engine.warn(&warning);
    Ok(None)
}

/// Turns the failed build of a program that the problem cannot do without into an error.
pub(super) fn required(role: &str, program: &Program, built: Built) -> Result<Arc<Runnable>> {
    built.map_err(|error| error.into_error(&format!("the {role} {}", program.name())))
}

/// The source paths of `solutions` and of all the problem's programs. A solution may not import
/// another program's code.
fn sources_of(problem: &Problem, solutions: &[&Program]) -> Arc<Vec<PathBuf>> {
    let mut programs = problem.programs();
    programs.extend(&problem.declared_programs);
    programs.extend(solutions);
    let mut seen = HashSet::new();
    programs.retain(|program| seen.insert(&program.origin));
    let paths = programs.into_iter().flat_map(Program::source_paths);
    Arc::new(paths.collect())
}

/// The programs that `solution` may not import, when it is built on its own.
pub(super) fn off_limits(problem: &Problem, solution: &Program) -> Arc<Vec<PathBuf>> {
    if is_named_reference(problem, solution) {
        return solution.off_limits.clone();
    }
    sources_of(problem, &[solution])
}

/// Whether `solution` is the reference that the problem names, and so may share code with its other
/// programs. An accepted submission that was only picked to serve as the reference may not.
fn is_named_reference(problem: &Problem, solution: &Program) -> bool {
    let is_reference = |reference: &Program| reference.origin == solution.origin;
    problem.possible_references.is_empty() && problem.reference.as_ref().is_some_and(is_reference)
}

/// The problem's programs that `needs` asks for. Generators come first, since they may need a Cargo
/// build, which is the slowest of all.
fn own_programs(problem: &Problem, needs: Needs) -> Vec<Program> {
    let mut programs: Vec<&Program> = Vec::new();
    for rule in &problem.rules {
        match &rule.recipe {
            Recipe::Printed { program, .. } if needs.generators => programs.push(program),
            _ => {}
        }
    }
    match &problem.checker {
        CheckerConfig::Programs(checkers, _) if needs.checker => programs.extend(checkers),
        _ => {}
    }
    if needs.checker || needs.reference {
        programs.extend(problem.interactor.iter().map(|it| &it.program));
    }
    if needs.validators {
        programs.extend(problem.validators.iter().map(|it| &it.program));
        programs.extend(&problem.complete);
    }
    // With `skip-answer`, the reference is one of the programs that say which inputs are legal.
    if needs.reference || needs.validators && problem.skip_answer.is_some() {
        programs.extend(&problem.reference);
    }
    let mut seen = HashSet::new();
    programs.retain(|program| seen.insert(*program));
    programs.into_iter().cloned().collect()
}
