//! How a problem's cases add up to a score.

use std::sync::Arc;

/// A subtask, or at the root the whole problem.
#[derive(Debug, Clone, Default)]
pub struct Group {
    pub name: String,
    pub members: Vec<Member>,
    pub fold: Fold,
    /// Earlier groups that must pass in full, or this one scores nothing.
    pub requires: Vec<String>,
}

#[derive(Debug, Clone)]
pub enum Member {
    Case {
        name: Arc<str>,
        /// What a pass is worth. Infinite where only the checker can say.
        points: f64,
    },
    Group(Group),
}

/// How the members' scores become the group's.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Fold {
    #[default]
    Sum,
    Min,
    /// These points if every member passes, else none.
    AllOrNothing(f64),
}

impl Group {
    pub fn new(name: impl Into<String>, fold: Fold, members: Vec<Member>) -> Self {
        Self {
            name: name.into(),
            members,
            fold,
            ..Self::default()
        }
    }

    /// A group of cases that is worth `points` in all.
    pub fn worth(name: &str, points: f64, fold: Fold, cases: &[Arc<str>]) -> Self {
        let points = match fold {
            Fold::Sum => points / cases.len() as f64,
            _ => points,
        };
        let member = |name: &Arc<str>| Member::Case {
            name: Arc::clone(name),
            points,
        };
        Self::new(name, fold, cases.iter().map(member).collect())
    }

    pub fn subgroups(&self) -> impl Iterator<Item = &Group> {
        self.members.iter().filter_map(|member| match member {
            Member::Group(group) => Some(group),
            Member::Case { .. } => None,
        })
    }

    /// The names of its cases, at any depth.
    pub fn cases(&self) -> Vec<&str> {
        let cases = self.members.iter().flat_map(|member| match member {
            Member::Group(group) => group.cases(),
            Member::Case { name, .. } => vec![&**name],
        });
        cases.collect()
    }
}
