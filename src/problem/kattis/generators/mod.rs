//! BAPCtools' `generators/generators.yaml`, which says how to make the cases that `data/` lacks.
//!
//! The package is never written to. A second `data/` is laid out in the cache, with the inline
//! cases, links to the files that the package has, and an empty input for each generated case. That
//! tree is then read like any other.

mod plan;

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use super::settings::KattisPackage;
use crate::error::{Context, Error, Result};
use crate::problem::package::extra;
use crate::problem::yaml::Node;
use crate::problem::{GENERATOR_CASE, InputSource, Problem, Recipe, Rule, language_of, tree};
use crate::program::{ExtraFile, Origin, Program};
use crate::store::{Key, Section, Store};
use plan::{Call, DataFile, DataPlan};

const FILE: &str = "generators/generators.yaml";

/// The `data/` to read, and the cases in it that the package lacks, with their generators if any.
type Completed = (PathBuf, BTreeMap<String, Option<InputSource>>);

/// `None` if there is nothing to add to the package's own `data/`.
pub fn read(kattis: &KattisPackage, problem: &mut Problem) -> Result<Option<Completed>> {
    let data = kattis.package.find("data")?.filter(|path| path.is_dir());
    let mut on_disk = data.map_or(Ok(Vec::new()), |path| tree::files(&path))?;
    // A link to a case that is not generated yet leads nowhere.
    on_disk.retain(|file| file.path.exists());
    let secrets = on_disk.iter().map(|file| &file.name);
    let secrets =
        Vec::from_iter(secrets.filter(|it| it.starts_with("secret/") && it.ends_with(".in")));
    let read = || {
        let root = kattis.package.yaml(FILE)?;
        root.map(|root| Ok((DataPlan::read(kattis, &root)?, root)))
            .transpose()
    };
    let (mut plan, root) = match read() {
        Ok(Some(read)) => read,
        Ok(None) => return Ok(None),
        Err::<_, Error>(error) if secrets.is_empty() => return Err(error),
        Err(error) => {
            problem
                .warnings
                .push(error.during("only the cases in data/ are used"));
            return Ok(None);
        }
    };
    let is_missing = |name: &String| !kattis.package.root.join("data").join(name).exists();
    let inputs = plan.files.keys().filter(|name| name.ends_with(".in"));
    if !inputs.clone().any(is_missing) {
        return Ok(None);
    }
    if let Some(name) = secrets.iter().find(|name| !plan.files.contains_key(**name)) {
        let error = root.error(format!(
            "only the cases in data/ are used, since data/{name} is not one of this file's"
        ));
        problem
            .warnings
            .push(error.help("bring data/ up to date with `bt generate`"));
        return Ok(None);
    }
    problem.warnings.append(&mut plan.warnings);
    for file in on_disk {
        plan.files.insert(file.name, DataFile::Link(file.path));
    }
    let mut planned = BTreeMap::new();
    for (name, file) in &plan.files {
        let Some(case) = name.strip_suffix(".in") else {
            continue;
        };
        let input = match file {
            DataFile::Generated(call) => Some(printed(kattis, &root, call, problem)?),
            _ => None,
        };
        planned.insert(case.to_owned(), input);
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

/// Makes the file's `solution` the reference, if the package lacks answers.
pub fn read_solution(kattis: &KattisPackage, problem: &mut Problem) -> Result<()> {
    if !problem.has_checker() || problem.cases.iter().all(|case| case.answer.is_some()) {
        return Ok(());
    }
    let root = kattis.package.yaml(FILE)?;
    if let Some(node) = root.as_ref().and_then(|root| root.get("solution")) {
        let path = kattis
            .package
            .need("solution", node.text()?.trim_start_matches('/'));
        let origin = Origin::Path(path.map_err(|error| node.locate(error))?);
        let mut programs = problem.submissions.iter().map(|it| &it.program);
        let declared = programs.find(|it| it.origin == origin).cloned();
        let other = || problem.attachments.attach(Program::new(origin));
        problem.reference = Some(declared.unwrap_or_else(other));
        problem.possible_references.clear();
    }
    Ok(())
}
