//! task-maker's `gen/gen.toml`: samples, then groups of cases, then subtasks.

use super::CASE_LIMIT;
use super::plan::{CasePlan, NamedCases, PlannedCase, PlannedSubtask, cases_with_included};
use super::validation::INPUT_FILE;
use crate::problem::settings::{Node, unknown};
use judge_exec::error::Result;

/// The keys that task-maker gives a meaning. Any other is a constant, which programs may read.
#[rustfmt::skip]
const KEYS: [&str; 12] = [
    "generator", "validator", "validator_args", "samples", "group", "subtask", "repeat", "include",
    "copy", "testcases", "score", "always_show_testcases",
];

/// Returns the plan, and how many of its first cases are samples.
pub fn read(root: &Node, task: &str) -> Result<(CasePlan, usize)> {
    let (mut plan, mut sets) = (CasePlan::default(), Vec::new());
    accept_constants(root)?;
    plan.validator = root.text_at("validator")?;
    if let Some(samples) = root.get("samples") {
        let usual = format!("statement/{task}.input$#.txt");
        let pattern = samples.text_at("pattern")?.unwrap_or(usual);
        let count = samples.get("num").unwrap_or(samples).parsed(super::count)?;
        let paths = (0..count).map(|index| pattern.replace("$#", &index.to_string()));
        plan.cases.extend(paths.map(PlannedCase::Copy));
        sets.push(NamedCases {
            name: samples.text_at("group_name")?.unwrap_or("samples".into()),
            cases: (0..count).collect(),
            includes: Vec::new(),
        });
    }
    let sample_count = plan.cases.len();
    let tables = |key| root.get(key).map_or(Ok(&[][..]), Node::entries);
    for (name, group) in tables("group")?.iter().chain(tables("subtask")?) {
        accept_constants(group)?;
        // A group may set these though none of its cases needs them.
        group.ignore(&["generator", "repeat", "always_show_testcases"]);
        let (list, first) = (
            |key| group.get(key).map_or(&[][..], Node::items),
            plan.cases.len(),
        );
        for path in list("copy") {
            plan.cases.push(PlannedCase::Copy(path.text()?.to_owned()));
        }
        for case in list("testcases") {
            let repeat = case.get("repeat").or(group.get("repeat"));
            for _ in 0..repeat.map_or(Ok(1), |it| it.parsed(super::count))? {
                let index = plan.cases.len();
                if index >= CASE_LIMIT {
                    return Err(case.error(format!("there are more than {CASE_LIMIT} cases")));
                }
                plan.cases
                    .push(generated(case, [case, group, root], index)?);
                sets.extend(case.text_at("group_name")?.map(|name| NamedCases {
                    name,
                    cases: vec![index],
                    includes: Vec::new(),
                }));
            }
        }
        sets.push(NamedCases {
            name: name.text()?.to_owned(),
            cases: (first..plan.cases.len()).collect(),
            includes: group.get("include").map_or(Ok(Vec::new()), Node::words)?,
        });
    }
    for (name, subtask) in tables("subtask")? {
        let is_usual = subtask
            .text_at("validator")?
            .is_none_or(|it| it == plan.validator.as_deref().unwrap_or("validator"));
        let args = validator_args(name.text()?, subtask, root)?;
        plan.subtasks.push(PlannedSubtask {
            name: name.text()?.to_owned(),
            points: subtask.need("score")?.number()?,
            validator_args: is_usual.then_some(args),
            cases: cases_with_included(&sets, name.text()?).map_err(|it| name.locate(it))?,
        });
    }
    root.ignore(&["generator", "validator_args"]);
    Ok((plan, sample_count))
}

/// Takes the keys of a table that are not task-maker's for constants, unless one is nearly such a key.
fn accept_constants(table: &Node) -> Result<()> {
    for (name, key) in table.keys()? {
        let is_near =
            |known: &&str| strsim::osa_distance(name, known) <= 1 + usize::from(known.len() > 6);
        match KEYS.iter().any(is_near) {
            _ if KEYS.contains(&name) => {}
            true => return Err(key.locate(unknown("key", name, &KEYS))),
            false => table.ignore(&[name]),
        }
    }
    Ok(())
}

fn validator_args(name: &str, subtask: &Node, root: &Node) -> Result<Vec<String>> {
    let Some(given) = subtask.get("validator_args").or(root.get("validator_args")) else {
        return Ok(vec![INPUT_FILE.to_owned(), name.to_owned()]);
    };
    let argument = |word: String| match word.as_str() {
        "$FILENAME#" => Ok(INPUT_FILE.to_owned()),
        "$SUBTASK_NAME#" => Ok(name.to_owned()),
        _ => with_variable(word, given, &[subtask, root]),
    };
    given.words()?.into_iter().map(argument).collect()
}

/// `word`, or the value of the variable that it is. It stands in `place`.
fn with_variable(word: String, place: &Node, scopes: &[&Node]) -> Result<String> {
    let Some(name) = word.strip_prefix('$') else {
        return Ok(word);
    };
    match scopes.iter().find_map(|it| it.entry(name)) {
        Some(value) => value.text().map(String::from),
        None => Err(place.error(format!("unknown variable `{name}`"))),
    }
}

/// `scopes` are where the generator and the variables are sought, the nearest first.
fn generated(case: &Node, scopes: [&Node; 3], index: usize) -> Result<PlannedCase> {
    let setting = |key: &str| scopes.iter().find_map(|it| it.entry(key));
    let argument = |word: String| match word.as_str() {
        "$#" => Ok(index.to_string()),
        _ => with_variable(word, case, &scopes),
    };
    let words = if case.is_map() {
        case.need("args")?
    } else {
        case
    }
    .words()?;
    let args = words.into_iter().map(argument).collect::<Result<_>>()?;
    let generator = setting("generator").map_or(Ok("generator"), Node::text)?;
    Ok(PlannedCase::Generate(generator.to_owned(), args))
}
