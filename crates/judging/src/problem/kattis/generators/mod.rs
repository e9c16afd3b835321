//! BAPCtools' `generators/generators.yaml`, which says how to make the cases that `data/` lacks.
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
use crate::problem::{GENERATOR_CASE, InputSource, Problem, Recipe, Rule, language_of, tree};
use judge_exec::error::{Context, Error, Result};
use judge_exec::program::{ExtraFile, Origin, Program};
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

/// The `data/` to read, and its cases.
type Completed = (PathBuf, BTreeMap<String, PlannedCase>);

/// The file's settings, if the package has it and it can be read.
pub fn open(kattis: &KattisPackage, problem: &mut Problem) -> Result<Option<Node>> {
    match kattis.package.settings(FILE, Syntax::Yaml) {
        Err(error) => do_without(kattis, error, problem).map(|()| None),
        opened => opened,
    }
}

/// The cases of `data/` can be judged without the file, but they may not be all.
fn do_without(kattis: &KattisPackage, error: Error, problem: &mut Problem) -> Result<()> {
    let secrets = tree::files(&kattis.package.root.join("data/secret")).unwrap_or_default();
    if !secrets
        .iter()
        .any(|it| it.name.ends_with(".in") && it.path.exists())
    {
        return Err(error);
    }
    problem
        .left_out
        .push(error.during("only the cases in data/ are used"));
    Ok(())
}

/// `None` if `root` adds nothing to the package's own `data/`.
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
    let is_missing = |name: &String| !kattis.package.root.join("data").join(name).exists();
    let mut needed = plan
        .files
        .keys()
        .filter(|name| name.ends_with(".in") || name.ends_with(".yaml"));
    let lacks_answer = |name: &String| {
        let answer = name.strip_suffix(".in").map(|case| format!("{case}.ans"));
        plan::is_judged(name)
            && answer.as_ref().is_some_and(is_missing)
            && !kattis.settings.interactive
    };
    if !needed.any(|name| is_missing(name) || lacks_answer(name)) {
        return Ok(None);
    }
    let mut secrets = on_disk
        .iter()
        .map(|file| &file.name)
        .filter(|it| it.starts_with("secret/") && it.ends_with(".in"));
    if let Some(name) = secrets.find(|name| !plan.files.contains_key(*name)) {
        let error = root.error(format!(
            "data/{name} is not one of this file's cases, so those of both are used"
        ));
        problem
            .warnings
            .push(error.help("bring data/ up to date with `bt generate`"));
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
        let solution = plan
            .solutions
            .get(case)
            .map(|node| solution(kattis, node, problem));
        let solution = solution.transpose()?.map(Arc::new);
        planned.insert(case.to_owned(), PlannedCase { input, solution });
    }
    Ok(Some((lay_out(&plan.files)?, planned)))
}

fn lay_out(files: &BTreeMap<String, DataFile>) -> Result<PathBuf> {
    let key = files
        .iter()
        .fold(Key::new("data"), |key, (name, file)| match file {
            DataFile::Text(text) => key.with(name).with("text").with(text),
            DataFile::Link(path) => key
                .with(name)
                .with("link")
                .with(path.as_os_str().as_bytes()),
            DataFile::Generated(_) => key.with(name).with("generated"),
        });
    let fill = |entry: &Path| {
        files.iter().try_for_each(|(name, file)| {
            let path = entry.join("data").join(name);
            let made =
                fs::create_dir_all(path.parent().unwrap_or(entry)).and_then(|()| match file {
                    DataFile::Text(text) => fs::write(&path, text),
                    DataFile::Link(target) => symlink(target, &path),
                    DataFile::Generated(_) => fs::write(&path, ""),
                });
            made.on_path("write", &path)
        })
    };
    let entry = Store::open()?.find_or_insert(Section::Packages, key, fill)?;
    Ok(entry.join("data"))
}

/// The input that `call` prints. Its generator becomes a rule, unless it is one already.
fn printed(
    kattis: &KattisPackage,
    root: &Node,
    call: &Call,
    problem: &mut Problem,
) -> Result<InputSource> {
    let known = problem
        .rules
        .iter()
        .position(|it| it.name == call.generator);
    let rule = known.unwrap_or(problem.rules.len());
    if known.is_none() {
        let program =
            generator(kattis, root, &call.generator).map_err(|it| call.node.locate(it))?;
        let (name, args) = (call.generator.clone(), Vec::new());
        let recipe = Recipe::Printed { program, args };
        problem.rules.push(Rule { name, recipe });
    }
    let has = |word| call.args.iter().any(|arg| arg.contains(word));
    let with = |args: &[String], word, value: &str| {
        Vec::from_iter(args.iter().map(|arg| arg.replace(word, value)))
    };
    let line = with(&call.args, "{name}", GENERATOR_CASE);
    // For `stress`, which gives them new seeds.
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

/// A program in `generators/`, or one that the key `generators` makes of several files.
fn generator(kattis: &KattisPackage, root: &Node, name: &str) -> Result<Program> {
    let need = |name: &str| {
        kattis
            .package
            .need("generator", format!("generators/{name}"))
    };
    let listed = root.get("generators").and_then(|it| it.entry(name));
    let files = listed.map_or(Ok(Vec::new()), Node::words)?;
    let main = need(files.first().map_or(name, String::as_str))?;
    let is_script = language_of(&main).is_some_and(|it| it.starts_with("python"));
    let mut program = Program::at(main);
    for path in files.iter().skip(1).map(|name| need(name)) {
        let path = path?;
        let file = extra(&tree::file_name(&path), &path)?;
        program.extras.push(ExtraFile {
            compiled: !is_script,
            ..file
        });
    }
    program.replacements.clone_from(&kattis.settings.constants);
    Ok(program)
}

/// The program that a `solution` names. A submission is built as `submissions.yaml` says.
fn solution(kattis: &KattisPackage, node: &Node, problem: &Problem) -> Result<Program> {
    let path = kattis
        .package
        .need("solution", node.text()?.trim_start_matches('/'));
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
