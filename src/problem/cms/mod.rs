//! CMS's Italian layout, with task-maker's additions.

mod checks;
mod gen_file;
mod gen_toml;
mod plan;
mod scoring;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use super::attachments::{is_header, language_of};
use super::package::{Package, extra, unsupported};
use super::yaml::{self, Node};
use super::{
    Aggregation, Case, CheckerConfig, CheckerProtocol, InputSource, Problem, Recipe, Rule,
    StderrRule, Submission, values,
};
use crate::error::{Error, Result};
use crate::program::Program;
use crate::verdict::{Expectation, Verdict, parse_duration, parse_size};
use plan::{CasePlan, PlannedCase};

/// Keeps a mistyped `n_input` from filling the memory.
const CASE_LIMIT: usize = 1_000_000;
/// What stands in for a limit that the task does not set, and so does not have.
const NO_TIME_LIMIT: Duration = Duration::from_secs(60);
const NO_MEMORY_LIMIT: u64 = 4 << 30;
/// CMS and task-maker define `EVAL`, and solutions tell by it that they are being judged.
const FLAGS: [(&str, &str); 4] = [
    ("c", "-DEVAL"),
    ("cpp", "-DEVAL"),
    ("pascal", "-dEVAL"),
    ("rust", "--cfg=EVAL"),
];

/// Whose settings file a task has. The two differ in their defaults.
#[derive(Clone, Copy, PartialEq)]
enum Dialect {
    Cms,
    TaskMaker,
}

pub fn load(package: &Package) -> Result<Problem> {
    let (task, dialect) = settings_file(package)?;
    let mut problem = package.problem();
    refuse_other_task_types(package, &task)?;
    read_settings(&task, dialect, &mut problem)?;
    package.find_statement(&["statement", "testo"], &mut problem);
    // An exported checker is packed into one file for CMS, and has its sources beside it.
    let exported = package
        .find("check/source/run")?
        .and(package.find("check/source")?);
    let checker = program_in(package, &["check/checker", "cor/correttore"])?;
    problem.checker = match checker.map(|path| exported.unwrap_or(path)) {
        Some(path) => CheckerConfig::Programs(vec![Program::at(path)], CheckerProtocol::Cms),
        None => CheckerConfig::builtin("white-diff")?,
    };
    if let Some(path) = program_in(package, &["gen/valida", "gen/validator"])? {
        let error = Error::new("left out: CMS validators are not supported");
        problem.warnings.push(error.in_file(&path));
    }
    let name = task.parsed_at("name", values::file_name)?;
    let name = name
        .or(task.text_at("nome_breve"))
        .filter(|_| dialect == Dialect::Cms);
    let name = name.unwrap_or_else(|| package.name.clone());
    read_solutions(package, &name, &mut problem)?;
    let mut aggregation = Aggregation::Min;
    let plan = if let Some(path) = package.find("gen/gen.toml")? {
        let (plan, samples) = gen_toml::read(&path, &name)?;
        problem.metadata.samples = Some((0..samples).map(|it| it.to_string().into()).collect());
        plan
    } else {
        let plan = read_gen_file(package)?;
        if dialect == Dialect::TaskMaker && plan.subtasks.len() == 1 {
            aggregation = Aggregation::Sum;
        }
        plan
    };
    for index in 0..case_count(package, &task, &plan)? {
        let case = case(package, &mut problem, index, plan.cases.get(index))?;
        problem.cases.push(case);
    }
    let scoring = scoring::read(&task, &plan.subtasks, aggregation, &problem)?;
    for submission in &mut problem.submissions {
        let demands = checks::read(&package.root.join(&submission.name), &scoring)?;
        submission.expectation.demands.extend(demands);
    }
    problem.scoring = Some(scoring);
    Ok(problem)
}

/// task-maker writes `task.yaml` from either of its own files, so those come first.
fn settings_file(package: &Package) -> Result<(Node, Dialect)> {
    if let Some(path) = package.find("task.toml")? {
        return Ok((yaml::read_toml(&path)?, Dialect::TaskMaker));
    }
    let (path, dialect) = match package.find("task.yaml.orig")? {
        Some(path) => (path, Dialect::TaskMaker),
        None => (package.need("settings file", "task.yaml")?, Dialect::Cms),
    };
    match yaml::read(&path)?.filter(|task| !task.is_null()) {
        Some(task) => Ok((task, dialect)),
        None => Err(Error::new("the file is empty").in_file(&path)),
    }
}

fn refuse_other_task_types(package: &Package, task: &Node) -> Result<()> {
    let whole = task.get("output_only").filter(|node| node.is_true());
    let some = task.get("output_only_testcases");
    if let Some(node) = whole.or(some.filter(|it| it.text() != Ok(""))) {
        return Err(node.locate(unsupported("an output-only task")));
    }
    if let Some(manager) = program_in(package, &["check/manager", "cor/manager"])? {
        return Err(unsupported("a communication task's manager").in_file(&manager));
    }
    match program_in(package, &["check/controller", "cor/controller"])? {
        Some(path) => Err(unsupported("an interactive task's controller").in_file(&path)),
        None => Ok(()),
    }
}

fn read_settings(task: &Node, dialect: Dialect, problem: &mut Problem) -> Result<()> {
    let either = |key, alias| task.get(key).or(task.get(alias));
    let (time, memory) = (
        either("time_limit", "timeout"),
        either("memory_limit", "memlimit"),
    );
    problem.limits.time = time.map_or(Ok(NO_TIME_LIMIT), |it| it.parsed(parse_duration))?;
    problem.limits.memory = memory.map_or(Ok(NO_MEMORY_LIMIT), |it| it.parsed(parse_size))?;
    let file = |key, default: &str| match task.entry(key) {
        None => Ok((dialect == Dialect::Cms).then(|| default.to_owned())),
        Some(node) if node.text()?.is_empty() => Ok(None),
        Some(node) => node.parsed(values::file_name).map(Some),
    };
    problem.files.input = file("infile", "input.txt")?;
    problem.files.output = file("outfile", "output.txt")?;
    problem.files.only = true;
    problem.conventions.stderr = StderrRule::NotCounted;
    let metadata = &mut problem.metadata;
    metadata.title = task.text_at("title").or(task.text_at("nome"));
    (metadata.author, metadata.license) = (task.text_at("author"), task.text_at("license"));
    // `all` is about feedback, and marks no samples.
    let public = task.text_at("public_testcases").unwrap_or_default();
    let numbers = public.split(',').flat_map(|it| it.trim().parse::<usize>());
    metadata.samples = Some(numbers.map(|it| it.to_string().into()).collect());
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

fn read_solutions(package: &Package, task_name: &str, problem: &mut Problem) -> Result<()> {
    let mut solutions = Vec::new();
    for entry in package.children("sol")?.into_iter().filter(|it| !it.is_dir) {
        let stem = entry.name.rsplit_once('.').unwrap_or_default().0;
        let is_source =
            language_of(&entry.path).is_some() || package.changed_language(&entry.path).is_some();
        if matches!(stem, "grader" | "stub") || is_header(&entry.path) {
            let grader = extra(&entry.name, &entry.path)?;
            problem.attachments.add_by_extension(grader);
        } else if is_source && !stem.starts_with("template") {
            solutions.push((matches!(stem, "solution" | "soluzione"), entry));
        }
    }
    problem.attachments.flags = &FLAGS;
    for bundle in &mut problem.attachments.bundles {
        // CMS names a solution after the task, but task-maker calls one in Rust `source.rs`.
        let mut texts = bundle
            .files
            .iter()
            .map(|it| String::from_utf8_lossy(&it.contents));
        let is_source = texts.any(|text| text.contains("mod source;"));
        bundle.module = Some(if is_source { "source" } else { task_name }.to_owned());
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

fn read_gen_file(package: &Package) -> Result<CasePlan> {
    let path = package.find("gen/GEN")?;
    // task-maker writes both `gen/GEN` and the cases from it.
    if let Some(own) = package.find("gen/cases.gen")?
        && (path.is_none() || package.find(input_path(0))?.is_none())
    {
        let error = Error::new("the cases are not generated, and cases.gen is not supported");
        return Err(error.in_file(&own).help("run task-maker on the task first"));
    }
    path.map_or(Ok(CasePlan::default()), |path| gen_file::read(&path))
}

fn count(text: &str) -> Result<usize, String> {
    let count = text.parse().ok().filter(|count| *count <= CASE_LIMIT);
    count.ok_or(format!("`{text}` is not a number up to {CASE_LIMIT}"))
}

fn case_count(package: &Package, task: &Node, plan: &CasePlan) -> Result<usize> {
    let on_disk = (0..).take_while(|&it| package.root.join(input_path(it)).exists());
    match task.get("n_input") {
        _ if !plan.cases.is_empty() => Ok(plan.cases.len()),
        Some(node) => node.parsed(count),
        None => Ok(on_disk.count()),
    }
}

fn input_path(index: usize) -> String {
    format!("input/input{index}.txt")
}

fn case(
    package: &Package,
    problem: &mut Problem,
    index: usize,
    planned: Option<&PlannedCase>,
) -> Result<Case> {
    let input = match (package.find(input_path(index))?, planned) {
        (None, Some(PlannedCase::Copy(path))) => InputSource::File(package.need("input", path)?),
        (None, Some(PlannedCase::Generate(stem, args)))
            if let Some(rule) = rule(package, problem, stem)? =>
        {
            InputSource::printed(rule, args.clone())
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

/// The position of the rule for the generator `gen/STEM`, if there is such a program.
fn rule(package: &Package, problem: &mut Problem, stem: &str) -> Result<Option<usize>> {
    if let Some(known) = problem.rules.iter().position(|rule| rule.name == stem) {
        return Ok(Some(known));
    }
    let found = program_in(package, &[&format!("gen/{stem}"), "gen/generatore"])?;
    Ok(found.map(|path| {
        let (program, args) = (Program::at(path), Vec::new());
        let (name, recipe) = (stem.to_owned(), Recipe::Printed { program, args });
        problem.rules.push(Rule { name, recipe });
        problem.rules.len() - 1
    }))
}
