//! Tells a report what drew each case, and which groups (subtasks) it belongs to.

use std::collections::HashMap;

use super::CaseNote;
use crate::problem::{Case, Group, Member, Problem};
use crate::suite::Suite;

pub fn of(problem: &Problem, suite: &Suite) -> Vec<CaseNote> {
    let mut groups: HashMap<&str, Vec<String>> = HashMap::new();
    for group in problem.scoring.iter().flat_map(Group::subgroups) {
        for member in &group.members {
            if let Member::Case { name, .. } = member
                && !group.name.is_empty()
            {
                groups.entry(name).or_default().push(group.name.clone());
            }
        }
    }
    let note = |case: &Case| CaseNote {
        name: case.name.clone(),
        drawn_by: suite.drawn_by(case),
        groups: groups.remove(&*case.name).unwrap_or_default(),
    };
    let notes = problem.cases.iter().map(note);
    Vec::from_iter(notes.filter(|it| it.drawn_by.is_some() || !it.groups.is_empty()))
}
