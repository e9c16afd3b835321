//! A problem's groups as a flat list of subtasks whose scores add up, which both formats can say.

use std::collections::HashMap;

use super::{Export, plain_name};
use crate::problem::{Acceptance, Aggregation, CheckerConfig, Group, Member};

/// A group of cases, with no subgroups.
pub struct FlatGroup {
    pub name: String,
    pub points: f64,
    /// Whether each case has a share of the points. If not, the worst case decides.
    pub is_shared: bool,
    /// Positions in the suite.
    pub cases: Vec<usize>,
    /// Earlier subtasks, by their positions.
    pub requires: Vec<usize>,
    /// Its position among the groups of `judge.toml`, if it comes from there.
    pub declared: Option<usize>,
}

impl Export<'_> {
    pub(super) fn subtasks(&self) -> Vec<FlatGroup> {
        let Some(root) = &self.problem.scoring else {
            return Vec::new();
        };
        if matches!(self.problem.checker, CheckerConfig::Programs(..)) {
            self.leave_out(
                "any partial credit that the checker gives",
                "a case passes or fails",
            );
        }
        let names = self.suite.cases.iter().map(|case| &*case.name);
        let positions: HashMap<&str, usize> = names.zip(0..).collect();
        let groups = [vec![root], root.subgroups()].concat();
        let (mut subtasks, mut sources) = (Vec::new(), Vec::<&str>::new());
        for group in groups {
            let own = Vec::from_iter(group.members.iter().filter_map(|member| match member {
                Member::Case { name, points } => Some((*positions.get(&**name)?, *points)),
                Member::Group(_) => None,
            }));
            let requires = group
                .requires
                .iter()
                .map(|name| sources.iter().position(|it| it == name));
            let requires = Vec::from_iter(requires);
            if !is_expressible(group, &own) || requires.contains(&None) {
                self.warn(&format!(
                    "the scoring of group `{}` is simplified",
                    group.name
                ));
            }
            if !own.is_empty() {
                let requires = requires.into_iter().flatten().collect();
                subtasks.push(subtask(group, &own, requires));
                sources.push(&group.name);
            }
        }
        for (subtask, name) in subtasks.iter_mut().zip(sources) {
            subtask.declared = self.problem.subtasks.iter().position(|it| it.name == name);
        }
        subtasks
    }

    /// The arguments of the problem's own validators, for `cases` as a part of `group`.
    pub(super) fn validator_args(&self, group: Option<&FlatGroup>, cases: &[usize]) -> Vec<String> {
        match group.and_then(|it| it.declared) {
            Some(index) => self.problem.subtasks[index].validator_args.clone(),
            None if !self.problem.subtasks.is_empty() => Vec::new(),
            None => {
                let lists = &self.suite.cases[cases[0]].options.validator_args;
                lists.first().cloned().unwrap_or_default()
            }
        }
    }

    /// The `where` of `group`, and the argument that makes the description's validator check it.
    pub(super) fn constraints(&self, group: &FlatGroup) -> Option<(&str, String)> {
        let (index, declared) = group.declared.map(|it| (it, &self.problem.subtasks[it]))?;
        let argument = format!("subtask={}", index + 1);
        (declared.description.is_some()).then_some((&declared.constraints, argument))
    }
}

fn is_expressible(group: &Group, own: &[(usize, f64)]) -> bool {
    let is_even = own
        .iter()
        .all(|(_, points)| points.is_finite() && *points == own[0].1);
    match group.fold {
        _ if own.len() < group.members.len() => {
            matches!(group.fold, Aggregation::Sum | Aggregation::Last) && is_even
        }
        Aggregation::AllOrNothing(_) => true,
        Aggregation::Sum | Aggregation::Mean | Aggregation::Min => is_even,
        Aggregation::Max | Aggregation::Last => false,
    }
}

fn subtask(group: &Group, own: &[(usize, f64)], requires: Vec<usize>) -> FlatGroup {
    let total: f64 = own.iter().map(|(_, points)| points).sum();
    let points = match group.fold {
        Aggregation::AllOrNothing(points) => points,
        Aggregation::Sum => total,
        _ => total / own.len() as f64,
    };
    let forgives = group
        .grading
        .is_none_or(|it| it.accepted_if != Acceptance::All);
    let name = Some(&*group.name).filter(|name| !name.is_empty());
    let rounded = points.is_finite().then(|| (points * 1e6).round() / 1e6);
    FlatGroup {
        name: plain_name(name.unwrap_or("all")),
        points: rounded.unwrap_or(0.0),
        is_shared: forgives && matches!(group.fold, Aggregation::Sum | Aggregation::Mean),
        cases: own.iter().map(|(case, _)| *case).collect(),
        requires,
        declared: None,
    }
}
