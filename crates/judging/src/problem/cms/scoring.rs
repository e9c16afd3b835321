//! Reads how a task of CMS, the Contest Management System, is scored. Its score type (`Sum`,
//! `GroupMin` or `GroupMul`) and its subtasks become a tree of `Group`s of cases.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::Dialect;
use super::plan::PlannedSubtask;
use crate::problem::package::unsupported;
use crate::problem::settings::Node;
use crate::problem::{Aggregation, CheckerConfig, Group, Member, Problem};
use judge_exec::error::Result;

/// The score type of a task's settings file, and its parameters, as far as they apply.
#[derive(Default)]
pub struct StatedScoring<'a> {
    kind: Option<&'a Node>,
    parameters: Option<&'a Node>,
}

impl<'a> StatedScoring<'a> {
    /// Reads the scoring keys of the settings file `task`. CMS obeys `score_type` and its
    /// parameters only if both are given, with `n_input`. task-maker, another tool for this format,
    /// takes a score type alone (`sum` or `min`). Keys that would not be obeyed get a warning.
    pub fn read(task: &'a Node, dialect: Dialect, problem: &mut Problem) -> Self {
        let kind = task.get("score_type");
        if dialect == Dialect::TaskMaker {
            return Self {
                kind,
                parameters: None,
            };
        }
        let parameters = task.get("score_type_parameters");
        let is_task_makers = kind.is_some_and(|it| matches!(it.text(), Ok("sum" | "min")));
        if kind.is_some() && parameters.is_some() && task.get("n_input").is_some()
            || is_task_makers && parameters.is_none()
        {
            return Self { kind, parameters };
        }
        if let Some(node) = kind.or(parameters) {
            task.ignore(&["score_type_parameters"]);
            let warning = node.error(
                "this is not used: CMS takes `score_type`, `score_type_parameters` and `n_input` \
                 only together",
            );
            let help = "give all three, or the scores follow gen/GEN";
            problem.warnings.push(warning.help(help));
        }
        Self::default()
    }

    pub fn has_subtasks(&self) -> bool {
        self.parameters.is_some_and(Node::is_list)
    }
}

/// The task's groups. The subtasks that are `stated` in the settings file `task` replace those that
/// are `planned` in `gen/`. `usual` is how a subtask is scored if no score type is named.
pub fn read(
    task: &Node,
    stated: &StatedScoring,
    planned: &[PlannedSubtask],
    usual: Aggregation,
    problem: &Problem,
) -> Result<Group> {
    let names = Vec::from_iter(problem.cases.iter().map(|case| Arc::clone(&case.name)));
    let passes_or_fails = matches!(problem.checker, CheckerConfig::Builtin(_));
    let aggregation = match stated.kind {
        None => usual,
        Some(node) => match node.text()? {
            "Sum" | "sum" => Aggregation::Sum,
            "GroupMin" | "min" => Aggregation::Min,
            // A built-in checker scores only 0 or 1, and the product of those is their minimum.
            "GroupMul" if passes_or_fails => Aggregation::Min,
            other => return Err(node.locate(unsupported(&format!("the score type {other}")))),
        },
    };
    let mut total = task.get("total_value").map_or(Ok(100.0), Node::number)?;
    let subtasks = match stated.parameters {
        None => planned.to_vec(),
        Some(list) if list.is_list() => listed_subtasks(list, planned, names.len())?,
        Some(each) => {
            total = each.number()? * names.len() as f64;
            Vec::new()
        }
    };
    let group = |subtask: &PlannedSubtask| {
        let cases = Vec::from_iter(subtask.cases.iter().map(|&at| names[at].clone()));
        let group = Group::worth(&subtask.name, subtask.points, aggregation, &cases);
        Member::Group(group)
    };
    let mut root = if subtasks.is_empty() {
        Group::worth("", total, Aggregation::Sum, &names)
    } else {
        Group::new("", Aggregation::Sum, subtasks.iter().map(group).collect())
    };
    let decimals = |text: &str| {
        text.parse()
            .map_err(|_| format!("`{text}` is not a number of digits"))
    };
    root.decimals = task.parsed_at("score_precision", decimals)?;
    Ok(root)
}

/// Parses the subtasks in `score_type_parameters`, for a task with `count` cases. Each gives its
/// points, and then a number of cases, a regular expression or a list of cases.
fn listed_subtasks(
    list: &Node,
    planned: &[PlannedSubtask],
    count: usize,
) -> Result<Vec<PlannedSubtask>> {
    // CMS calls its cases 000, 001, ..., and counts them off in the order of those names.
    let mut names = Vec::from_iter((0..count).map(|at| (format!("{at:03}"), at)));
    names.sort();
    let mut subtasks = Vec::new();
    let mut counted = 0usize;
    for (index, item) in list.items().iter().enumerate() {
        let (points, chosen) = match (item.items(), item.get("max_score"), item.get("testcases")) {
            ([points, chosen], ..) | (_, Some(points), Some(chosen)) => (points, chosen),
            _ => return Err(item.error("expected [points, cases]")),
        };
        let matching = |test: &dyn Fn(&str) -> bool| {
            BTreeSet::from_iter(names.iter().filter(|it| test(&it.0)).map(|it| it.1))
        };
        let cases = if chosen.is_list() {
            let listed = BTreeSet::from_iter(chosen.words()?);
            let cases = matching(&|name| listed.contains(name));
            if cases.len() < listed.len() {
                return Err(chosen.error("the task does not have all of these cases"));
            }
            cases
        } else if let (Ok(size), false) = (chosen.text()?.parse(), chosen.is_quoted()) {
            let next = names.iter().skip(counted).take(size).map(|it| it.1);
            counted = counted.saturating_add(size);
            next.collect()
        } else {
            let pattern = regex::Regex::new(&format!("^(?:{})", chosen.text()?));
            let unreadable = || chosen.error("this is not a pattern that judge reads");
            let pattern = pattern.map_err(|it| unreadable().detail(it.to_string()))?;
            matching(&|name| pattern.is_match(name))
        };
        if cases.is_empty() {
            return Err(chosen.error("the subtask has no cases"));
        }
        // The list has no names for subtasks, so those of `gen/` are used if there are as many.
        let name = if planned.len() == list.items().len() {
            planned[index].name.clone()
        } else {
            format!("subtask{}", index + 1)
        };
        subtasks.push(PlannedSubtask {
            name,
            points: points.number()?,
            cases,
            validator_args: None,
        });
    }
    if counted != 0 && counted != count {
        return Err(list.error(format!("the subtasks have {counted} cases, not {count}")));
    }
    Ok(subtasks)
}
