//! The cases and subtasks of a task for the contest system CMS, before any input is made. The
//! readers of its two formats, `gen/GEN` and `gen/gen.toml`, both produce a [`CasePlan`].

use std::collections::BTreeSet;

use crate::problem::settings::unknown;
use judge_exec::error::Result;

/// The cases and subtasks that `gen/GEN` or `gen/gen.toml` lists.
#[derive(Default)]
pub struct CasePlan {
    pub cases: Vec<PlannedCase>,
    pub subtasks: Vec<PlannedSubtask>,
    /// The stem of the validator in `gen/`, if it is not the usual one.
    pub validator: Option<String>,
}

/// Where one input comes from.
pub enum PlannedCase {
    /// The stem of a program in `gen/`, and its arguments.
    Generate(String, Vec<String>),
    /// The path of an input file in the package.
    Copy(String),
}

/// A subtask. It holds the cases of those that it depends on, too.
#[derive(Clone)]
pub struct PlannedSubtask {
    pub name: String,
    pub points: f64,
    /// Indices into [`CasePlan::cases`].
    pub cases: BTreeSet<usize>,
    /// The arguments of the task's validator for these cases. `None` if the subtask names another.
    pub validator_args: Option<Vec<String>>,
}

/// A named set of cases, with the names of the sets that it includes. `*` stands for all.
pub struct NamedCases {
    pub name: String,
    pub cases: Vec<usize>,
    pub includes: Vec<String>,
}

impl NamedCases {
    pub fn new(name: String, cases: Vec<usize>) -> Self {
        Self {
            name,
            cases,
            includes: Vec::new(),
        }
    }
}

/// The cases of the set `name`, and of all that it includes.
pub fn cases_with_included(sets: &[NamedCases], name: &str) -> Result<BTreeSet<usize>> {
    let mut pending = vec![name];
    let mut seen = BTreeSet::new();
    let mut cases = BTreeSet::new();
    while let Some(name) = pending.pop() {
        let named = Vec::from_iter(sets.iter().filter(|it| name == "*" || it.name == name));
        if named.is_empty() {
            let known = Vec::from_iter(sets.iter().map(|it| it.name.as_str()));
            return Err(unknown("subtask", name, &known));
        }
        for set in named {
            cases.extend(&set.cases);
            let includes = set.includes.iter().map(String::as_str);
            pending.extend(includes.filter(|name| seen.insert(*name)));
        }
    }
    Ok(cases)
}
