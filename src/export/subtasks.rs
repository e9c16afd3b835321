//! A problem's groups as a flat list of subtasks whose scores add up, which both formats can say.

use std::collections::HashMap;

use super::{Export, plain_name};
use crate::problem::{Acceptance, Aggregation, CheckerConfig, Group, Member};

/// A group of cases, with no subgroups.
pub struct Subtask {
    pub name: String,
    pub points: f64,
    /// Whether each case has a share of the points. If not, the worst case decides.
    pub is_shared: bool,
    /// Positions in the suite.
    pub cases: Vec<usize>,
    /// Earlier subtasks, by their positions.
    pub requires: Vec<usize>,
}

impl Export<'_> {
    pub(super) fn subtasks(&self) -> Vec<Subtask> {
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
        subtasks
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

fn subtask(group: &Group, own: &[(usize, f64)], requires: Vec<usize>) -> Subtask {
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
    Subtask {
        name: plain_name(name.unwrap_or("all")),
        points: rounded.unwrap_or(0.0),
        is_shared: forgives && matches!(group.fold, Aggregation::Sum | Aggregation::Mean),
        cases: own.iter().map(|(case, _)| *case).collect(),
        requires,
    }
}
