//! Reads `gen/gen.toml`, in which the tool task-maker lists the cases of a CMS task: samples, then
//! groups of cases, then subtasks. A subtask is a group with a score, and may include other groups.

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
    let mut plan = CasePlan::default();
    let mut sets = Vec::new();
    accept_constants(root)?;
    plan.validator = root.text_at("validator")?;
    if let Some(samples) = root.get("samples") {
        let usual = format!("statement/{task}.input$#.txt");
        let pattern = samples.text_at("pattern")?.unwrap_or(usual);
        let count = samples.get("num").unwrap_or(samples).parsed(super::count)?;
        let paths = (0..count).map(|index| pattern.replace("$#", &index.to_string()));
        plan.cases.extend(paths.map(PlannedCase::Copy));
        let name = samples.text_at("group_name")?.unwrap_or("samples".into());
        sets.push(NamedCases::new(name, (0..count).collect()));
    }
    let sample_count = plan.cases.len();
    let groups = root.entries_at("group")?;
    let subtasks = root.entries_at("subtask")?;
    for (name, group) in groups.iter().chain(subtasks) {
        accept_constants(group)?;
        // A group may set these though none of its cases needs them.
        group.ignore(&["generator", "repeat", "always_show_testcases"]);
        let first = plan.cases.len();
        for path in group.items_at("copy") {
            plan.cases.push(PlannedCase::Copy(path.text()?.to_owned()));
        }
        for case in group.items_at("testcases") {
            let repeat = case.get("repeat").or(group.get("repeat"));
            for _ in 0..repeat.map_or(Ok(1), |it| it.parsed(super::count))? {
                let index = plan.cases.len();
                if index >= CASE_LIMIT {
                    return Err(case.error(format!("there are more than {CASE_LIMIT} cases")));
                }
                let planned = generated(case, [case, group, root], index)?;
                plan.cases.push(planned);
                let own_name = case.text_at("group_name")?;
                sets.extend(own_name.map(|name| NamedCases::new(name, vec![index])));
            }
        }
        sets.push(NamedCases {
            name: name.text()?.to_owned(),
            cases: (first..plan.cases.len()).collect(),
            includes: group.words_at("include")?,
        });
    }
    for (name, subtask) in subtasks {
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

/// Accepts a table's other keys as the author's constants. One that is a letter or two away from a
/// key of task-maker's is taken for a misspelling, and refused.
fn accept_constants(table: &Node) -> Result<()> {
    for (name, key) in table.keys()?.filter(|(name, _)| !KEYS.contains(name)) {
        let is_near =
            |known: &&str| strsim::osa_distance(name, known) <= 1 + usize::from(known.len() > 6);
        if KEYS.iter().any(is_near) {
            return Err(key.locate(unknown("key", name, &KEYS)));
        }
        table.ignore(&[name]);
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

/// `word`, or for `$name` the value of that key in the first of `scopes` that has it. An error
/// points at `place`.
fn with_variable(word: String, place: &Node, scopes: &[&Node]) -> Result<String> {
    let Some(name) = word.strip_prefix('$') else {
        return Ok(word);
    };
    match scopes.iter().find_map(|it| it.entry(name)) {
        Some(value) => value.text().map(String::from),
        None => Err(place.error(format!("unknown variable `{name}`"))),
    }
}

/// The generator call for the case numbered `index`. `scopes` are the tables in which the generator
/// and the variables are sought, the nearest first.
fn generated(case: &Node, scopes: [&Node; 3], index: usize) -> Result<PlannedCase> {
    let setting = |key: &str| scopes.iter().find_map(|it| it.entry(key));
    let argument = |word: String| match word.as_str() {
        "$#" => Ok(index.to_string()),
        _ => with_variable(word, case, &scopes),
    };
    let words = if case.is_map() {
        case.need("args")?.words()?
    } else {
        case.words()?
    };
    let args = words.into_iter().map(argument).collect::<Result<_>>()?;
    let generator = setting("generator").map_or(Ok("generator"), Node::text)?;
    Ok(PlannedCase::Generate(generator.to_owned(), args))
}
