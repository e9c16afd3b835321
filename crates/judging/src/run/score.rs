//! Computes a submission's score from its cases, and tracks which cases can no longer change it, so
//! that they can be skipped.
//!
//! Scoring is a tree of *groups*: the root is the problem, and the others are subtasks. A group has
//! `grading` only in the legacy Kattis format, where it also gets a verdict of its own.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::{CaseResult, GroupResult, SubmissionResult};
use crate::check::Credit;
use crate::problem::{Acceptance, Aggregation, Group, Member};
use judge_exec::verdict::{Expectation, Verdict};

/// Scores are rounded to millionths of a point, so that three thirds add up to exactly 1.
const PRECISION: f64 = 1e6;

/// A submission's scores so far.
pub struct Scorecard<'a> {
    root: &'a Group,
    by_name: HashMap<&'a str, &'a Group>,
    /// For each case, the groups that it lies directly in, with its points there.
    groups_of: HashMap<&'a str, Vec<(&'a Group, f64)>>,
    case_scores: HashMap<Arc<str>, CaseScore>,
    /// The groups with a case that failed.
    with_failure: HashSet<&'a str>,
    /// Those of them whose later cases can no longer change their score.
    lost: HashSet<&'a str>,
    /// The cases that can still change the score.
    needed: HashSet<&'a str>,
}

#[derive(Clone, Copy)]
struct CaseScore {
    passed: bool,
    /// The score that the checker gave, if it gave one.
    credit: Option<Credit>,
}

#[derive(Clone, Copy, Default)]
struct GroupScore {
    accepted: bool,
    score: f64,
}

impl<'a> Scorecard<'a> {
    pub fn new(root: &'a Group) -> Self {
        let groups = [vec![root], root.subgroups()].concat();
        let mut groups_of = HashMap::<_, Vec<_>>::new();
        for group in &groups {
            for member in &group.members {
                if let Member::Case { name, points } = member {
                    let groups = groups_of.entry(&**name).or_default();
                    groups.push((*group, *points));
                }
            }
        }
        Self {
            root,
            by_name: groups.iter().map(|group| (&*group.name, *group)).collect(),
            needed: groups_of.keys().copied().collect(),
            groups_of,
            case_scores: HashMap::new(),
            with_failure: HashSet::new(),
            lost: HashSet::new(),
        }
    }

    /// Whether `case` can still change the score.
    pub fn wants(&self, case: &str) -> bool {
        self.needed.contains(case)
    }

    /// What is wrong with the score that the checker gave, if anything.
    pub fn objection(&self, case: &CaseResult) -> Option<String> {
        let groups = self.groups_of.get(&*case.name)?;
        let mut strict = groups.iter().filter(|(group, _)| group.strict);
        let complaint = strict.find_map(|&(group, most)| complaint_about(case, group, most))?;
        Some(format!("the checker {complaint}"))
    }

    pub fn record(&mut self, case: &CaseResult) {
        let case_score = CaseScore {
            passed: case.verdict == Verdict::Ac,
            credit: case.credit,
        };
        self.case_scores.insert(Arc::clone(&case.name), case_score);
        if case_score.passed {
            return;
        }
        let mut changed = false;
        for &(group, points) in self.groups_of.get(&*case.name).into_iter().flatten() {
            changed |= self.with_failure.insert(&group.name);
            if is_fatal(group, case_score.score(group, points)) {
                changed |= self.lost.insert(&group.name);
            }
        }
        if changed {
            self.needed = self.open_cases(self.root).into_iter().collect();
        }
    }

    /// The cases within `group` that can still change its score.
    fn open_cases(&self, group: &'a Group) -> Vec<&'a str> {
        if self.lost.contains(&*group.name) || self.is_blocked(group) {
            return Vec::new();
        }
        let cases = group.members.iter().flat_map(|member| match member {
            Member::Case { name, .. } => vec![&**name],
            Member::Group(inner) => self.open_cases(inner),
        });
        cases.collect()
    }

    /// Whether a group that it requires, directly or not, has a failed case.
    fn is_blocked(&self, group: &'a Group) -> bool {
        let mut pending = Vec::from_iter(&group.requires);
        let mut seen = HashSet::new();
        while let Some(name) = pending.pop() {
            let Some(required) = self.by_name.get(&**name) else {
                continue;
            };
            if !seen.insert(name) {
                continue;
            }
            let mut parts = required.subgroups().into_iter().chain([*required]);
            if parts.any(|part| self.with_failure.contains(&*part.name)) {
                return true;
            }
            pending.extend(&required.requires);
        }
        false
    }

    fn group_score(&self, group: &'a Group) -> GroupScore {
        if self.lost.contains(&*group.name) && group.grading.is_none() || self.is_blocked(group) {
            return GroupScore::default();
        }
        let scores = group.members.iter().map(|member| match member {
            Member::Group(inner) => self.group_score(inner),
            Member::Case { name, points } => {
                let case_score = self.case_scores.get(name).unwrap_or(&CaseScore::SKIPPED);
                GroupScore {
                    accepted: case_score.passed,
                    score: case_score.score(group, *points),
                }
            }
        });
        fold(group, scores)
    }

    /// The highest score that `group` can give. `None` if it has no known bound.
    fn best(&self, group: &Group) -> Option<f64> {
        if let Some(grading) = group.grading {
            // The checker's own scores have no bound but the one that the author states.
            let has_credit = self.case_scores.values().any(|it| it.credit.is_some());
            if grading.best.is_finite() || has_credit {
                return Some(grading.best).filter(|best| best.is_finite());
            }
        }
        let scores = group.members.iter().map(|member| match member {
            Member::Group(inner) => self.best(inner).unwrap_or(f64::INFINITY),
            Member::Case { points, .. } => *points,
        });
        let accepted = true;
        let best = fold(group, scores.map(|score| GroupScore { accepted, score })).score;
        best.is_finite().then(|| rounded(best))
    }

    /// Writes the scores into `result`. Returns how they differ from `expectation`, if they do.
    pub fn conclude(
        &self,
        expectation: &Expectation,
        result: &mut SubmissionResult,
    ) -> Option<String> {
        let total = self.group_score(self.root);
        let score = rounded(total.score);
        (result.score, result.max_score) = (Some(score), self.best(self.root));
        let result_of = |group: &'a Group| GroupResult {
            name: group.name.clone(),
            score: rounded(self.group_score(group).score),
            max_score: self.best(group),
        };
        result.groups = self.root.subgroups().into_iter().map(result_of).collect();
        let has_earned = self.root.grading.map_or(score > 0.0, |_| total.accepted);
        if expectation.partial && (!has_earned || Some(score) == result.max_score) {
            return Some(format!("the score {score} is not a partial one"));
        }
        let fits = |range: &std::ops::RangeInclusive<f64>, score| {
            (rounded(*range.start())..=rounded(*range.end())).contains(&score)
        };
        if (expectation.score.as_ref()).is_some_and(|range| !fits(range, score)) {
            return Some(format!("the score is {score}"));
        }
        expectation.group_scores.iter().find_map(|(name, range)| {
            let score = result.groups.iter().find(|it| it.name == *name)?.score;
            (!fits(range, score)).then(|| format!("the score of {name} is {score}"))
        })
    }
}

impl CaseScore {
    const SKIPPED: Self = Self {
        passed: false,
        credit: None,
    };

    fn score(self, group: &Group, points: f64) -> f64 {
        match self.credit {
            Some(Credit::Points(given)) => given,
            Some(Credit::Fraction(share)) => share * points,
            None if self.passed => points,
            None => group.grading.map_or(0.0, |grading| grading.reject_score),
        }
    }
}

/// How the checker's score for `case` breaks the rules of `group`, where the case is worth `most`.
fn complaint_about(case: &CaseResult, group: &Group, most: f64) -> Option<String> {
    let is_pass_fail = matches!(group.fold, Aggregation::AllOrNothing(_));
    let is_allowed = |points: f64| (0.0..=most).contains(&rounded(points).min(points));
    Some(match (case.verdict, case.credit) {
        (Verdict::Je, _) => return None,
        (Verdict::Ac, Some(_)) if is_pass_fail => "gave a score in a pass-fail group".into(),
        (Verdict::Ac, Some(Credit::Points(points))) if !is_allowed(points) => {
            format!("gave {points} points, where 0 to {most} are allowed")
        }
        (Verdict::Ac, None | Some(Credit::Fraction(_))) if most.is_infinite() => {
            "wrote no score.txt, though the score is unbounded".into()
        }
        (Verdict::Ac, _) | (_, None) => return None,
        (_, Some(_)) => "gave a score to an output that it rejected".into(),
    })
}

/// Whether a case that fails with `score` leaves the group's later cases nothing to change.
fn is_fatal(group: &Group, score: f64) -> bool {
    match (group.grading, group.fold) {
        (Some(grading), _) => grading.breaks || grading.accepted_if == Acceptance::All,
        (None, Aggregation::AllOrNothing(_)) => true,
        (None, Aggregation::Min) => score <= 0.0,
        (None, _) => false,
    }
}

/// Combines the scores of a group's members by the group's rules.
fn fold(group: &Group, members: impl Iterator<Item = GroupScore>) -> GroupScore {
    let mut members = Vec::from_iter(members);
    if group.grading.is_some_and(|it| it.breaks)
        && let Some(last) = members.iter().position(|member| !member.accepted)
    {
        members.truncate(last + 1);
    }
    if group.fold == Aggregation::Last {
        members.drain(..members.len().saturating_sub(1));
    }
    let accepted = match group.grading.map_or(Acceptance::All, |it| it.accepted_if) {
        Acceptance::All => members.iter().all(|member| member.accepted),
        Acceptance::Any => members.iter().any(|member| member.accepted),
        Acceptance::Always => true,
    };
    let scores = members.iter().map(|member| member.score);
    let score = match group.fold {
        _ if members.is_empty() || !accepted && group.grading.is_some() => 0.0,
        Aggregation::Sum | Aggregation::Last => scores.sum(),
        Aggregation::Mean => scores.sum::<f64>() / members.len() as f64,
        Aggregation::Min => scores.fold(f64::INFINITY, f64::min),
        Aggregation::Max => scores.fold(f64::NEG_INFINITY, f64::max),
        Aggregation::AllOrNothing(points) if accepted => points,
        Aggregation::AllOrNothing(_) => 0.0,
    };
    // A double holds no more than 15 decimals.
    let unit = group.decimals.map(|it| 10f64.powi(it.min(15).into()));
    let score = unit.map_or(score, |unit| (score * unit).round_ties_even() / unit);
    GroupScore { accepted, score }
}

pub fn rounded(score: f64) -> f64 {
    // Adding zero turns -0 into 0.
    (score * PRECISION).round() / PRECISION + 0.0
}
