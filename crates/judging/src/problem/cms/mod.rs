//! Loads a task for CMS, the olympiads' Contest Management System, in its Italian layout
//! (`task.yaml`, `input/`, `output/`, `sol/`, `gen/` and `check/`), with the additions of the
//! setters' tool task-maker. Many keys and files have both an English and an Italian name.

mod checks;
mod gen_file;
mod gen_toml;
mod plan;
mod scoring;
mod validation;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use super::generator_files::GeneratorFiles;
use super::package::{Package, extra, unsupported};
use super::settings::{Node, Syntax};
use super::sources::{is_header, language_of};
use super::{
    Aggregation, Case, CheckerConfig, CheckerProtocol, InputSource, Problem, Recipe, StderrRule,
    Submission, values,
};
use judge_exec::error::{Error, Result};
use judge_exec::program::Program;
use judge_exec::verdict::{Expectation, Verdict, parse_duration, parse_size};
use plan::{CasePlan, PlannedCase};
use scoring::StatedScoring;

/// The most cases in a task, so that a mistyped `n_input` cannot fill the memory.
const CASE_LIMIT: usize = 1_000_000;
/// A task that sets no time or memory limit has none. These generous ones stand in for that.
const NO_TIME_LIMIT: Duration = Duration::from_secs(60);
const NO_MEMORY_LIMIT: u64 = 4 << 30;
/// CMS and task-maker define `EVAL`, and solutions tell by it that they are being judged.
const FLAGS: [(&str, &str); 4] = [
    ("c", "-DEVAL"),
    ("cpp", "-DEVAL"),
    ("pascal", "-dEVAL"),
    ("rust", "--cfg=EVAL"),
];

/// The keys that change no verdict. They describe a task, set up a contest's feedback, tokens and
/// submission limits, or belong to task types that are refused anyway.
#[rustfmt::skip]
const HARMLESS: [&str; 42] = [
    "name", "nome_breve", "title", "nome", "author", "license", "version", "primary_language",
    "description", "difficulty", "diff", "syllabuslevel", "tags", "auxiliary", "viz_testcases",
    "public_testcases", "risultati",
    "feedback_level", "score_mode", "token_mode", "token_initial", "token_total", "token_max",
    "token_max_number", "token_min_interval", "token_gen_initial", "token_gen_number",
    "token_gen_interval", "token_gen_time", "token_gen_max", "max_submission_number",
    "max_user_test_number", "min_submission_interval", "min_user_test_interval",
    "output_optional_testcases", "num_processes", "user_io", "controller_time_limit",
    "controller_wall_time_limit", "controller_memory_limit", "controller_process_limit",
    "interactive_concurrent",
];

/// Whether a task's settings file is CMS's or task-maker's. The two differ in their defaults.
#[derive(Clone, Copy, PartialEq)]
enum Dialect {
    Cms,
    TaskMaker,
}

pub fn load(package: &Package) -> Result<Problem> {
    let (task, dialect) = settings_file(package)?;
    task.ignore(&HARMLESS);
    let mut problem = package.problem();
    refuse_other_task_types(package, &task)?;
    read_settings(&task, dialect, &mut problem)?;
    package.find_statement(&["statement", "testo"], &mut problem);
    problem.checker = checker(package)?;
    let name = task.parsed_at("name", values::file_name)?;
    let name = match name.or(task.label_at("nome_breve")) {
        Some(name) if dialect == Dialect::Cms => name,
        _ => package.name.clone(),
    };
    read_solutions(package, &name, &mut problem)?;
    let mut aggregation = Aggregation::Min;
    let plan = if let Some(root) = package.settings("gen/gen.toml", Syntax::Toml)? {
        let (plan, samples) = gen_toml::read(&root, &name)?;
        problem.metadata.samples = Some((0..samples).map(|it| it.to_string().into()).collect());
        plan
    } else {
        let plan = read_gen_file(package)?;
        if dialect == Dialect::TaskMaker && plan.subtasks.len() == 1 {
            aggregation = Aggregation::Sum;
        }
        plan
    };
    let count = case_count(package, &task, &plan, &mut problem)?;
    // Where `gen/` lists the cases, a further file is only left over from an earlier list.
    match uncounted_input(package, count)? {
        uncounted if plan.cases.is_empty() => problem.left_out.extend(uncounted),
        uncounted => problem.warnings.extend(uncounted),
    }
    for index in 0..count {
        let case = case(package, &mut problem, index, plan.cases.get(index))?;
        problem.cases.push(case);
    }

    let stated = StatedScoring::read(&task, dialect, &mut problem);
    validation::read(package, &stated, &plan, &mut problem)?;
    let scoring = scoring::read(&task, &stated, &plan.subtasks, aggregation, &problem)?;
    for submission in &mut problem.submissions {
        let demands = checks::read(&package.root.join(&submission.name), &scoring)?;
        submission.expectation.demands.extend(demands);
    }
    problem.scoring = Some(scoring);
    Ok(problem)
}

fn checker(package: &Package) -> Result<CheckerConfig> {
    // `judge export` packs the checker into one file for CMS. Prefer the sources beside that file.
    let script = package.find("check/source/run")?;
    let sources = script.and(package.find("check/source")?);
    let Some(path) = program_in(package, &["check/checker", "cor/correttore"])? else {
        return CheckerConfig::builtin("white-diff");
    };
    let program = Program::at(sources.unwrap_or(path));
    Ok(CheckerConfig::Programs(vec![program], CheckerProtocol::Cms))
}

/// Reads the settings. task-maker generates `task.yaml` from its own files, so those come first.
fn settings_file(package: &Package) -> Result<(Node, Dialect)> {
    let (name, syntax, dialect) = if package.find("task.toml")?.is_some() {
        ("task.toml", Syntax::Toml, Dialect::TaskMaker)
    } else if package.find("task.yaml.orig")?.is_some() {
        ("task.yaml.orig", Syntax::Yaml, Dialect::TaskMaker)
    } else {
        ("task.yaml", Syntax::Yaml, Dialect::Cms)
    };
    let task = package.need_settings(name, syntax)?;
    if task.is_null() {
        return Err(Error::new("the file is empty").in_file(&package.root.join(name)));
    }
    Ok((task, dialect))
}

fn refuse_other_task_types(package: &Package, task: &Node) -> Result<()> {
    let output_only = if task.is_set("output_only")? {
        task.get("output_only")
    } else {
        None
    };
    let cases = task.get("output_only_testcases");
    if let Some(node) = output_only.or(cases.filter(|it| it.text() != Ok(""))) {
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
    let time = task.get_among(&["time_limit", "timeout"])?;
    let memory = task.get_among(&["memory_limit", "memlimit"])?;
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
    metadata.title = task.label_at("title").or(task.label_at("nome"));
    metadata.author = task.label_at("author");
    metadata.license = task.label_at("license");
    // `public_testcases` lists the samples' numbers. Its value `all` marks none as a sample.
    let public = task.label_at("public_testcases").unwrap_or_default();
    let numbers = public.split(',').flat_map(|it| it.trim().parse::<usize>());
    metadata.samples = Some(numbers.map(|it| it.to_string().into()).collect());
    Ok(())
}

/// The source at one of `stems`, which are paths without an extension, or else a binary there.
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
        let mut texts = bundle.files.iter().map(|it| &it.contents);
        let wants_source = texts.any(|it| memchr::memmem::find(it, b"mod source;").is_some());
        bundle.module = Some(if wants_source { "source" } else { task_name }.to_owned());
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
    // task-maker writes both `gen/GEN` and the cases from `cases.gen`, which `judge` cannot read.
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

fn case_count(
    package: &Package,
    task: &Node,
    plan: &CasePlan,
    problem: &mut Problem,
) -> Result<usize> {
    let on_disk = (0..).take_while(|&it| package.root.join(input_path(it)).exists());
    let stated = task.parsed_at("n_input", count)?;
    if plan.cases.is_empty() {
        return Ok(stated.unwrap_or_else(|| on_disk.count()));
    }
    let planned = plan.cases.len();
    if let Some(node) = task.get("n_input")
        && stated != Some(planned)
    {
        let message = format!("gen/ lists {planned} cases, which is not this number");
        let error = node.error(message);
        // CMS would split `n_input` cases among the subtasks in `score_type_parameters`. Without
        // that key, the mismatch is harmless and `gen/` decides.
        if task.has("score_type_parameters") {
            return Err(error);
        }
        problem.warnings.push(error);
    }
    Ok(planned)
}

/// An error for the first file of `input/` that is beyond the task's `count` cases.
fn uncounted_input(package: &Package, count: usize) -> Result<Option<Error>> {
    let number = |name: &str| {
        let digits = name.strip_prefix("input")?.strip_suffix(".txt")?;
        digits.parse::<usize>().ok()
    };
    let mut files = package.children("input")?.into_iter();
    let beyond = files.find(|it| number(&it.name).is_some_and(|number| number >= count));
    let message = format!("the input is left out, since the task has {count} cases");
    let error = Error::new(message).help("count it in `n_input` or gen/GEN, or remove it");
    Ok(beyond.map(|file| error.in_file(&file.path)))
}

fn input_path(index: usize) -> String {
    format!("input/input{index}.txt")
}

/// The case at `index`. Its file in `input/` is used if it is there, and else what `gen/` plans.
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
            if let Recipe::Printed { program, .. } = &mut problem.rules[rule].recipe {
                GeneratorFiles::of(package).give_named(program, args)?;
            }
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

/// The index in `problem.rules` of the generator `gen/STEM`, which is added on first use. `None` if
/// there is no such program.
fn rule(package: &Package, problem: &mut Problem, stem: &str) -> Result<Option<usize>> {
    if let Some(known) = problem.rule_named(stem) {
        return Ok(Some(known));
    }
    let found = program_in(package, &[&format!("gen/{stem}"), "gen/generatore"])?;
    let Some(mut program) = found.map(Program::at) else {
        return Ok(None);
    };
    GeneratorFiles::of(package).give_mentioned(&mut program)?;
    Ok(Some(problem.add_generator(stem, program)))
}
