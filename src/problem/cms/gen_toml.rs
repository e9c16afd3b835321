//! task-maker's `gen/gen.toml`: samples, then groups of cases, then subtasks.

use std::path::Path;

use super::CASE_LIMIT;
use super::plan::{CasePlan, NamedCases, PlannedCase, PlannedSubtask, cases_with_included};
use crate::error::Result;
use crate::problem::yaml::{self, Node};

/// Returns the plan, and how many of its first cases are samples.
pub fn read(path: &Path, task: &str) -> Result<(CasePlan, usize)> {
    let root = yaml::read_toml(path)?;
    let (mut plan, mut sets) = (CasePlan::default(), Vec::new());
    if let Some(samples) = root.get("samples") {
        let usual = format!("statement/{task}.input$#.txt");
        let pattern = samples.text_at("pattern").unwrap_or(usual);
        let count = samples.get("num").unwrap_or(samples).parsed(super::count)?;
        let paths = (0..count).map(|index| pattern.replace("$#", &index.to_string()));
        plan.cases.extend(paths.map(PlannedCase::Copy));
        sets.push(NamedCases {
            name: samples.text_at("group_name").unwrap_or("samples".into()),
            cases: (0..count).collect(),
            includes: Vec::new(),
        });
    }
    let sample_count = plan.cases.len();
    let tables = |key| root.get(key).map_or(Ok(&[][..]), Node::entries);
    for (name, group) in tables("group")?.iter().chain(tables("subtask")?) {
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
                    .push(generated(case, [case, group, &root], index)?);
                sets.extend(case.text_at("group_name").map(|name| NamedCases {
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
        let score = subtask.get("score");
        plan.subtasks.push(PlannedSubtask {
            name: name.text()?.to_owned(),
            points: score
                .ok_or_else(|| name.error("`score` is missing"))?
                .number()?,
            cases: cases_with_included(&sets, name.text()?).map_err(|it| name.locate(it))?,
        });
    }
    Ok((plan, sample_count))
}

/// `scopes` are where the generator and the variables are sought, the nearest first.
fn generated(case: &Node, scopes: [&Node; 3], index: usize) -> Result<PlannedCase> {
    let setting = |key: &str| scopes.iter().find_map(|it| it.entry(key));
    let argument = |word: String| match word.strip_prefix('$') {
        None => Ok(word),
        Some("#") => Ok(index.to_string()),
        Some(name) => match setting(name) {
            Some(value) => value.text().map(String::from),
            None => Err(case.error(format!("unknown variable `{name}`"))),
        },
    };
    let words = case.get("args").unwrap_or(case).words()?;
    let args = words.into_iter().map(argument).collect::<Result<_>>()?;
    let generator = setting("generator").map_or(Ok("generator"), Node::text)?;
    Ok(PlannedCase::Generate(generator.to_owned(), args))
}
