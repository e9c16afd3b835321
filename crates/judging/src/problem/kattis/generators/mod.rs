//! Reads `generators/generators.yaml`, in which a Kattis package made with BAPCtools says how to
//! generate the cases that its `data/` lacks.
//!
//! The package is never written to. A second `data/` is laid out in the cache, with the inline
//! cases, links to the files that the package has, and an empty input for each generated case. That
//! tree is then read like any other.

mod entries;
mod plan;

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::settings::KattisPackage;
use crate::problem::package::extra;
use crate::problem::settings::{Node, Syntax};
use crate::problem::{GENERATOR_CASE, InputSource, Problem, Recipe, language_of, tree};
use judge_exec::error::{Context, Error, Result};
use judge_exec::program::{Origin, Program};
use judge_exec::store::{Key, Section, Store};
use plan::{Call, DataFile, DataPlan};

const FILE: &str = "generators/generators.yaml";

/// What `generators.yaml` says of a case, beyond its files.
#[derive(Clone, Default)]
pub struct PlannedCase {
    /// `None` if the input is a file.
    pub input: Option<InputSource>,
    /// The solution that gives its answer, unless that is the one at the top of the file.
    pub solution: Option<Arc<Program>>,
}

/// The path of the `data/` in the cache, and its cases by name.
type Completed = (PathBuf, BTreeMap<String, PlannedCase>);

/// Parses `generators.yaml`, if the package has it and it can be read.
pub fn open(kattis: &KattisPackage, problem: &mut Problem) -> Result<Option<Node>> {
    match kattis.package.settings(FILE, Syntax::Yaml) {
        Err(error) => do_without(kattis, error, problem).map(|()| None),
        opened => opened,
    }
}

/// Goes on without a `generators.yaml` that cannot be read, if `data/` has secret cases. Some cases
/// may then be missing, so the error is recorded.
fn do_without(kattis: &KattisPackage, error: Error, problem: &mut Problem) -> Result<()> {
    let secrets = tree::input_files(&kattis.package.root.join("data/secret")).unwrap_or_default();
    if !secrets.iter().any(|it| it.path.exists()) {
        return Err(error);
    }
    let error = error.during("only the cases in data/ are used");
    problem.left_out.push(error);
    Ok(())
}

/// Lays out in the cache the `data/` that `root`, the parsed `generators.yaml`, describes. Returns
/// `None` if the package's own `data/` is to be used instead.
pub fn complete(
    kattis: &KattisPackage,
    root: &Node,
    problem: &mut Problem,
) -> Result<Option<Completed>> {
    let mut plan = match DataPlan::read(kattis, root) {
        Ok(plan) => plan,
        Err(error) => {
            root.ignore_all();
            return do_without(kattis, error, problem).map(|()| None);
        }
    };
    problem.unchecked.append(&mut plan.unchecked);
    let data = kattis.package.find("data")?.filter(|path| path.is_dir());
    let mut on_disk = data.map_or(Ok(Vec::new()), |path| tree::files(&path))?;
    // A link to a case that is not generated yet leads nowhere.
    on_disk.retain(|file| file.path.exists());
    if !plan.files.keys().any(|name| is_lacking(kattis, name)) {
        return Ok(None);
    }
    let is_unplanned = |name: &&String| {
        name.starts_with("secret/") && name.ends_with(".in") && !plan.files.contains_key(*name)
    };
    if let Some(name) = on_disk.iter().map(|file| &file.name).find(is_unplanned) {
        let error = root.error(format!(
            "data/{name} is not one of this file's cases, so those of both are used"
        ));
        let help = "bring data/ up to date with `bt generate`";
        problem.warnings.push(error.help(help));
    }
    for file in on_disk {
        plan.files.insert(file.name, DataFile::Link(file.path));
    }
    let mut planned = BTreeMap::new();
    for (name, file) in &plan.files {
        let Some(case) = name.strip_suffix(".in") else {
            continue;
        };
        let input = match file {
            DataFile::Generated(call) => Some(printed(kattis, root, call, problem)?),
            _ => None,
        };
        let solution = match plan.solutions.get(case) {
            Some(node) => Some(Arc::new(solution(kattis, node, problem)?)),
            None => None,
        };
        planned.insert(case.to_owned(), PlannedCase { input, solution });
    }
    Ok(Some((lay_out(&plan.files)?, planned)))
}

/// Whether the package's `data/` lacks the planned input or settings file `name`, or the answer
/// that goes with it.
fn is_lacking(kattis: &KattisPackage, name: &str) -> bool {
    let is_missing = |name: &str| !kattis.package.root.join("data").join(name).exists();
    let Some(case) = name.strip_suffix(".in") else {
        return name.ends_with(".yaml") && is_missing(name);
    };
    let needs_answer = plan::is_judged(name) && !kattis.settings.interactive;
    is_missing(name) || needs_answer && is_missing(&format!("{case}.ans"))
}

/// Writes `files` to a `data/` in the cache, unless it has just these already, and returns it.
fn lay_out(files: &BTreeMap<String, DataFile>) -> Result<PathBuf> {
    let mut key = Key::new("data");
    for (name, file) in files {
        key = key.with(name);
        key = match file {
            DataFile::Text(text) => key.with("text").with(text),
            DataFile::Link(path) => key.with("link").with(path.as_os_str().as_bytes()),
            DataFile::Generated(_) => key.with("generated"),
        };
    }
    let fill = |entry: &Path| -> Result<()> {
        for (name, file) in files {
            let path = entry.join("data").join(name);
            fs::create_dir_all(path.parent().unwrap_or(entry)).on_path("write", &path)?;
            let written = match file {
                DataFile::Text(text) => fs::write(&path, text),
                DataFile::Link(target) => symlink(target, &path),
                DataFile::Generated(_) => fs::write(&path, ""),
            };
            written.on_path("write", &path)?;
        }
        Ok(())
    };
    let entry = Store::open()?.find_or_insert(Section::Packages, key, fill)?;
    Ok(entry.join("data"))
}

/// The source of an input that `call` generates. Adds a rule for its generator, if there is none.
fn printed(
    kattis: &KattisPackage,
    root: &Node,
    call: &Call,
    problem: &mut Problem,
) -> Result<InputSource> {
    let name = &call.generator;
    let rule = match problem.rule_named(name) {
        Some(rule) => rule,
        None => {
            let program = generator(kattis, root, name).map_err(|it| call.node.locate(it))?;
            problem.add_generator(name, program)
        }
    };
    let has = |word| call.args.iter().any(|arg| arg.contains(word));
    let with = |args: &[String], word, value: &str| {
        Vec::from_iter(args.iter().map(|arg| arg.replace(word, value)))
    };
    let line = with(&call.args, "{name}", GENERATOR_CASE);
    // The rule keeps each command line that has `{seed}`, for `stress` to run with new seeds.
    if let Recipe::Printed { args: lines, .. } = &mut problem.rules[rule].recipe
        && has("{seed}")
        && !has("{name}")
        && !lines.contains(&line)
    {
        lines.push(line.clone());
    }
    let args = with(&line, "{seed}", &call.seed.to_string());
    // Even without `{name}`, a generator may write its files under that fixed name.
    let pick = Some(format!("{GENERATOR_CASE}.in"));
    Ok(InputSource::Printed { rule, args, pick })
}

/// The generator `name`: a program in `generators/`, or the files that the key `generators` lists.
fn generator(kattis: &KattisPackage, root: &Node, name: &str) -> Result<Program> {
    let package = kattis.package;
    let need = |name: &str| package.need("generator", format!("generators/{name}"));
    let listed = root.get("generators").and_then(|it| it.entry(name));
    let files = listed.map_or(Ok(Vec::new()), Node::words)?;
    let main = need(files.first().map_or(name, String::as_str))?;
    let is_script = language_of(&main).is_some_and(|it| it.starts_with("python"));
    let mut program = Program::at(main);
    for name in files.iter().skip(1) {
        let path = need(name)?;
        let mut file = extra(&tree::file_name(&path), &path)?;
        file.compiled = !is_script;
        program.extras.push(file);
    }
    program.replacements.clone_from(&kattis.settings.constants);
    Ok(program)
}

/// The program that a `solution` names. A submission is built as `submissions.yaml` says.
fn solution(kattis: &KattisPackage, node: &Node, problem: &Problem) -> Result<Program> {
    let name = node.text()?.trim_start_matches('/');
    let path = kattis.package.need("solution", name);
    let origin = Origin::Path(path.map_err(|error| node.locate(error))?);
    let mut programs = problem.submissions.iter().map(|it| &it.program);
    let declared = programs.find(|it| it.origin == origin).cloned();
    Ok(declared.unwrap_or_else(|| problem.attachments.attach(Program::new(origin))))
}

/// Makes the `solution` at the top of the file the reference, if the package lacks answers.
pub fn choose_reference(
    kattis: &KattisPackage,
    root: Option<&Node>,
    problem: &mut Problem,
) -> Result<()> {
    let lacks_answers =
        problem.has_checker() && problem.cases.iter().any(|case| case.answer.is_none());
    if let Some(node) = root.and_then(|root| root.get("solution"))
        && lacks_answers
    {
        problem.reference = Some(solution(kattis, node, problem)?);
        problem.possible_references.clear();
    }
    Ok(())
}
