//! Finds the input validator of a task for the contest system CMS. Its arguments are those that the
//! setters' tool task-maker gives it: the name of a file with the input, and then the subtask.

use std::path::PathBuf;
use std::sync::Arc;

use super::plan::CasePlan;
use super::program_in;
use super::scoring::StatedScoring;
use crate::problem::generator_files::GeneratorFiles;
use crate::problem::package::{Package, extra};
use crate::problem::sources::mentions;
use crate::problem::{Aggregation, Problem, Subtask, Validator, ValidatorProtocol};
use judge_exec::error::{Error, Result};
use judge_exec::program::Program;

/// The name under which a validator finds the input.
pub const INPUT_FILE: &str = "input.txt";

/// The files of `gen/` that task-maker lays beside a validator.
const CONSTRAINTS: [&str; 3] = ["limiti.yaml", "constraints.yaml", "gen.toml"];

/// Gives `problem`, which must have its cases already, its validator and their arguments for it. If
/// a validator cannot be run, the reason goes to `problem.unchecked`. `plan` is what `gen/GEN` or
/// `gen/gen.toml` lists.
pub fn read(
    package: &Package,
    stated: &StatedScoring,
    plan: &CasePlan,
    problem: &mut Problem,
) -> Result<()> {
    if let Some(path) = package.find("gen/cases.gen")? {
        let error = Error::new("its validators are not run, since cases.gen is not read");
        problem.unchecked.push(error.in_file(&path));
        return Ok(());
    }
    let found = match &plan.validator {
        Some(stem) => program_in(package, &[&format!("gen/{stem}")])?,
        None => program_in(package, &["gen/valida", "gen/validator"])?,
    };
    let Some(path) = found else {
        if let Some(stem) = &plan.validator {
            let error = Error::new(format!("the validator gen/{stem} is missing"));
            problem.unchecked.push(error);
        }
        return Ok(());
    };
    if mentions(&path, "TM_SUBTASK") || mentions(&path, "TM_TESTCASE") {
        let error = Error::new("the validator is not run, since it reads task-maker's environment");
        problem.unchecked.push(error.in_file(&path));
        return Ok(());
    }
    problem.validators.push(validator(package, path)?);
    if plan.subtasks.is_empty() {
        // With no subtasks in `gen/`, task-maker counts all cases as subtask 1. That is wrong if
        // the settings file has subtasks, so pass 0 then, which asks for no subtask's constraints.
        let subtask = if stated.has_subtasks() { "0" } else { "1" };
        let args = vec![INPUT_FILE.to_owned(), subtask.to_owned()];
        for case in &mut problem.cases {
            Arc::make_mut(&mut case.options).validator_args = vec![args.clone()];
        }
    }
    for planned in &plan.subtasks {
        let Some(args) = &planned.validator_args else {
            let name = &planned.name;
            let message =
                format!("the subtask {name} has a validator of its own, which is not run");
            problem.unchecked.push(Error::new(message));
            continue;
        };
        for &case in &planned.cases {
            let options = Arc::make_mut(&mut problem.cases[case].options);
            if options.group.is_none() {
                options.group = Some(planned.name.clone());
                options.validator_args = vec![args.clone()];
            }
        }
        // A case may lie in several subtasks. Listing it in each has it validated for each.
        let cases = planned.cases.iter().map(|&at| &problem.cases[at]);
        let listed = cases.map(|case| case.name.clone()).collect();
        problem.subtasks.push(Subtask {
            name: planned.name.clone(),
            points: planned.points,
            aggregation: Aggregation::Min,
            validator_args: args.clone(),
            listed,
            ..Subtask::default()
        });
    }
    // The validator cannot be run on a case that no subtask gives it arguments for.
    let mut cases = problem.cases.iter();
    if cases.any(|case| case.options.validator_args.is_empty()) {
        problem.validators.clear();
        problem.subtasks.clear();
        let error = Error::new("the validator is not run, since it is not that of every case");
        problem.unchecked.push(error);
    }
    Ok(())
}

fn validator(package: &Package, path: PathBuf) -> Result<Validator> {
    let mut program = Program::at(path);
    GeneratorFiles::of(package).give_mentioned(&mut program)?;
    for name in CONSTRAINTS {
        if let Some(path) = package.find(format!("gen/{name}"))? {
            program.working_files.push(extra(name, &path)?);
        }
    }
    Ok(Validator {
        input_file: Some(INPUT_FILE),
        ..Validator::new(program, ValidatorProtocol::Testlib)
    })
}
