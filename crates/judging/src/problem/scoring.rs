//! How a problem's cases add up to a score: a tree of groups, whose leaves are the cases.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use judge_exec::verdict::{CaseSet, unbounded};

/// A subtask, or at the root the whole problem.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Group {
    pub name: String,
    pub members: Vec<Member>,
    pub fold: Aggregation,
    /// Groups that must pass in full, or this one scores nothing.
    pub requires: Vec<String>,
    /// Set only by the legacy Kattis format, in which a group has a verdict of its own.
    pub grading: Option<Grading>,
    /// Whether a score from the checker that the group does not allow is a judge error (JE).
    pub strict: bool,
    /// The decimals to which its score is rounded.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub decimals: Option<u8>,
}

/// A case or a subgroup of a group.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Member {
    Case {
        name: Arc<str>,
        /// What a pass is worth. Infinite where only the checker can say.
        #[serde(with = "unbounded")]
        points: f64,
    },
    Group(Group),
}

/// How the members' scores become the group's.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Aggregation {
    #[default]
    Sum,
    Min,
    Max,
    Mean,
    /// The score of the last member.
    Last,
    /// These points if every member passes, else none.
    AllOrNothing(#[serde(with = "unbounded")] f64),
}

/// The rules of Kattis's legacy grader, under which a group that is not accepted scores nothing.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Grading {
    pub accepted_if: Acceptance,
    /// Whether the members after the first that is rejected are left out.
    pub breaks: bool,
    /// What a failed case scores.
    #[serde(with = "unbounded")]
    pub reject_score: f64,
    /// The best score that the author allows for, which may be infinite.
    #[serde(with = "unbounded")]
    pub best: f64,
}

/// Which members must be accepted for the group to be.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Acceptance {
    All,
    Any,
    Always,
}

impl Group {
    pub fn new(name: impl Into<String>, fold: Aggregation, members: Vec<Member>) -> Self {
        Self {
            name: name.into(),
            members,
            fold,
            ..Self::default()
        }
    }

    /// A group of cases that is worth `points` in all. Under `Sum` the cases share the points
    /// evenly, and otherwise each carries all of them.
    pub fn worth(name: &str, points: f64, fold: Aggregation, cases: &[Arc<str>]) -> Self {
        let points = match fold {
            Aggregation::Sum => points / cases.len() as f64,
            _ => points,
        };
        let member = |name: &Arc<str>| Member::Case {
            name: Arc::clone(name),
            points,
        };
        Self::new(name, fold, cases.iter().map(member).collect())
    }

    /// Its cases, in the form that a submission's expected verdicts refer to.
    pub(super) fn case_set(&self) -> CaseSet {
        CaseSet {
            label: self.name.clone(),
            cases: self.cases().into_iter().map(String::from).collect(),
        }
    }

    /// The groups below it, at any depth, each before its own subgroups.
    pub fn subgroups(&self) -> Vec<&Group> {
        let groups = self.members.iter().flat_map(|member| match member {
            Member::Group(group) => [vec![group], group.subgroups()].concat(),
            Member::Case { .. } => Vec::new(),
        });
        groups.collect()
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
