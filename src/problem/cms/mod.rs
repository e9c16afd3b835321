//! CMS's Italian layout, with task-maker's additions.

mod checks;
mod gen_file;

use std::path::PathBuf;
use std::sync::Arc;

use super::attachments::language_of;
use super::package::{Package, extra, unsupported};
use super::yaml::{self, Node};
use super::{
    Case, CheckerConfig, CheckerProtocol, InputSource, Problem, Recipe, Rule, Submission, values,
};
use crate::error::{Error, Result};
use crate::program::Program;
use crate::verdict::{Expectation, Verdict, parse_duration, parse_size};
use gen_file::{GenFile, GenLine};

/// Keeps a mistyped `n_input` from filling the memory.
const CASE_LIMIT: usize = 1_000_000;

pub fn load(package: &Package) -> Result<Problem> {
    // task-maker writes task.yaml from this one.
    let path = match package.find("task.yaml.orig")? {
        Some(path) => path,
        None => package.need("settings file", "task.yaml")?,
    };
    let task = yaml::read(&path)?.filter(|task| !task.is_null());
    let task = task.ok_or_else(|| Error::new("the file is empty").in_file(&path))?;
    let mut problem = package.problem();
    if let Some(node) = task.get("output_only").filter(|node| node.is_true()) {
        return Err(node.locate(unsupported("an output-only task")));
    }
    if let Some(manager) = program_in(package, &["check/manager", "cor/manager"])? {
        return Err(unsupported("a communication task's manager").in_file(&manager));
    }
    if let Some(controller) = program_in(package, &["check/controller"])? {
        return Err(unsupported("an interactive task's controller").in_file(&controller));
    }
    read_settings(&task, &mut problem)?;
    problem.checker = match program_in(package, &["check/checker", "cor/correttore"])? {
        Some(path) => CheckerConfig::Programs(vec![Program::at(path)], CheckerProtocol::Cms),
        None => CheckerConfig::builtin("white-diff")?,
    };
    if let Some(path) = program_in(package, &["gen/valida", "gen/validator"])? {
        let error = Error::new("left out: CMS validators are not supported");
        problem.warnings.push(error.in_file(&path));
    }
    let gen_file = GenFile::read(package)?;
    let name = task.parsed_at("name", values::file_name)?;
    problem.attachments.module = name.or_else(|| Some(package.name.clone()));
    read_solutions(package, &mut problem)?;
    for index in 0..case_count(package, &task, &gen_file)? {
        let case = case(package, &mut problem, index, gen_file.lines.get(index))?;
        problem.cases.push(case);
    }
    let scoring = gen_file.scoring(&task, &problem.cases)?;
    for submission in &mut problem.submissions {
        let demands = checks::read(&package.root.join(&submission.name), &scoring)?;
        submission.expectation.demands.extend(demands);
    }
    problem.scoring = Some(scoring);
    Ok(problem)
}

fn read_settings(task: &Node, problem: &mut Problem) -> Result<()> {
    if let Some(time) = task.get("time_limit").or(task.get("timeout")) {
        problem.limits.time = time.parsed(parse_duration)?;
    }
    if let Some(memory) = task.get("memory_limit").or(task.get("memlimit")) {
        problem.limits.memory = memory.parsed(parse_size)?;
    }
    let file = |key, default: &str| match task.entry(key) {
        None => Ok(Some(default.to_owned())),
        Some(node) if node.text()?.is_empty() => Ok(None),
        Some(node) => node.parsed(values::file_name).map(Some),
    };
    problem.files.input = file("infile", "input.txt")?;
    problem.files.output = file("outfile", "output.txt")?;
    Ok(())
}

/// The source at one of `stems`, or else the binary that was built from it.
fn program_in(package: &Package, stems: &[&str]) -> Result<Option<PathBuf>> {
    for (folder, stem) in stems.iter().filter_map(|path| path.split_once('/')) {
        let mut paths = package.children(folder)?.into_iter().map(|it| it.path);
        let is_source = |path: &PathBuf| {
            path.file_stem().is_some_and(|it| it == stem) && language_of(path).is_some()
        };
        if let Some(source) = paths.find(is_source) {
            return Ok(Some(source));
        }
    }
    package.find_any(stems)
}

fn read_solutions(package: &Package, problem: &mut Problem) -> Result<()> {
    let mut solutions = Vec::new();
    for entry in package.children("sol")?.into_iter().filter(|it| !it.is_dir) {
        let (stem, extension) = entry.name.rsplit_once('.').unwrap_or_default();
        if stem == "grader" || matches!(extension, "h" | "hpp") {
            let grader = extra(&entry.name, &entry.path)?;
            problem.attachments.add_by_extension(grader);
        } else if language_of(&entry.path).is_some() && !stem.starts_with("template") {
            solutions.push((matches!(stem, "solution" | "soluzione"), entry));
        }
    }
    for (is_official, entry) in solutions {
        let program = problem.attachments.attach(Program::at(entry.path));
        let mut expectation = Expectation::default();
        if is_official {
            problem.reference.get_or_insert_with(|| program.clone());
            expectation = Expectation::verdict(Verdict::Ac);
        }
        let submission = Submission::declared(format!("sol/{}", entry.name), program, expectation);
        problem.submissions.push(submission);
    }
    Ok(())
}

fn case_count(package: &Package, task: &Node, gen_file: &GenFile) -> Result<usize> {
    let count = |text: &str| {
        let count = text.parse().ok().filter(|count| *count <= CASE_LIMIT);
        count.ok_or(format!(
            "`{text}` is not a number of cases up to {CASE_LIMIT}"
        ))
    };
    match task.get("n_input") {
        _ if !gen_file.lines.is_empty() => Ok(gen_file.lines.len()),
        Some(node) => node.parsed(count),
        None => Ok((0..)
            .take_while(|&n| package.root.join(input_path(n)).exists())
            .count()),
    }
}

fn input_path(index: usize) -> String {
    format!("input/input{index}.txt")
}

fn case(
    package: &Package,
    problem: &mut Problem,
    index: usize,
    line: Option<&GenLine>,
) -> Result<Case> {
    let input = match (package.find(input_path(index))?, line) {
        (None, Some(GenLine::Copy(path))) => InputSource::File(package.need("input", path)?),
        (None, Some(GenLine::Generate(args))) if has_generator(package, problem)? => {
            InputSource::printed(0, args.clone())
        }
        _ => InputSource::File(package.need("input", input_path(index))?),
    };
    let answer = format!("output/output{index}.txt");
    let mut case = Case::new(&index.to_string(), input, &Arc::default());
    case.answer = match problem.reference {
        Some(_) => package.find(answer)?,
        None => Some(package.need("answer", answer)?),
    };
    Ok(case)
}

/// Makes the generator the problem's one rule, if there is one.
fn has_generator(package: &Package, problem: &mut Problem) -> Result<bool> {
    if problem.rules.is_empty() {
        let found = program_in(package, &["gen/generator", "gen/generatore"])?;
        problem.rules.extend(found.map(|path| Rule {
            name: "generator".to_owned(),
            recipe: Recipe::Printed {
                program: Program::at(path),
                args: Vec::new(),
            },
        }));
    }
    Ok(!problem.rules.is_empty())
}
