//! Flattens a problem's tree of groups into a list of subtasks whose scores add up, which every
//! format can express. A scoring that such a list would change is refused.

use std::collections::{BTreeSet, HashMap};

use serde::Serialize;

use super::{Export, Format, plain_name};
use crate::problem::{Acceptance, Aggregation, Group, Member};
use judge_exec::error::Result;

/// How many decimals `judge` keeps of a score.
pub const DECIMALS: u8 = 6;

/// One subtask of the flat list. It has no subgroups, and its cases are all worth the same.
#[derive(Clone)]
pub struct FlatGroup {
    pub name: String,
    pub points: f64,
    pub scoring: FlatScoring,
    /// Positions in the suite.
    pub cases: Vec<usize>,
    /// The earlier subtasks that must pass in full, directly or not, by their positions.
    pub requires: BTreeSet<usize>,
    /// Its position among the groups of `judge.toml`, if it comes from there.
    pub declared: Option<usize>,
}

impl FlatGroup {
    /// Cases that are worth nothing, such as the samples.
    pub fn unscored(cases: Vec<usize>) -> Self {
        Self {
            name: String::new(),
            points: 0.0,
            scoring: FlatScoring::All,
            cases,
            requires: BTreeSet::new(),
            declared: None,
        }
    }

    /// Into how many equal shares its points are split, each of which is earned separately.
    pub fn parts(&self) -> usize {
        match self.scoring {
            FlatScoring::Sum => self.cases.len(),
            FlatScoring::Min | FlatScoring::All => 1,
        }
    }
}

/// How the cases of a subtask earn its points. It is serialised as `scoring` in `judge.toml`.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum FlatScoring {
    /// Each has an equal share.
    Sum,
    /// The worst decides.
    Min,
    /// Each must earn full credit.
    All,
}

/// A subtask, with the names of the groups that it lies `within`, and of all that those require.
struct Flattened<'a> {
    subtask: FlatGroup,
    within: Vec<&'a str>,
    requires: Vec<&'a str>,
}

impl Export<'_> {
    /// The problem's subtasks. Fails unless they give every submission the score that it has now.
    pub(super) fn subtasks(&self) -> Result<Vec<FlatGroup>> {
        let names = self.suite.cases.iter().map(|case| &*case.name);
        let positions = names.zip(0..).collect();
        let mut pending = Vec::new();
        if let Some(root) = &self.problem.scoring {
            self.flatten(&[root], &positions, &mut pending)?;
        }
        // Sort topologically: a group may require a later one, but a subtask only an earlier one.
        let mut done: Vec<Flattened> = Vec::new();
        let needs = |one: &Flattened, other: &Flattened| {
            one.requires.iter().any(|it| other.within.contains(it))
        };
        while !pending.is_empty() {
            let is_ready = |one| !pending.iter().any(|other| needs(one, other));
            let mut next = pending.remove(pending.iter().position(is_ready).unwrap_or(0));
            for (index, earlier) in done.iter().enumerate() {
                if needs(&next, earlier) {
                    next.subtask.requires.insert(index);
                    next.subtask.requires.extend(&earlier.subtask.requires);
                }
            }
            if done.iter().any(|it| it.subtask.name == next.subtask.name) {
                next.subtask.name += &format!("-{}", done.len() + 1);
            }
            done.push(next);
        }
        let subtasks = Vec::from_iter(done.into_iter().map(|it| it.subtask));
        self.refuse_lost_rounding(&subtasks)?;
        Ok(subtasks)
    }

    /// Fails if the problem rounds its score and the format cannot, unless every score is round
    /// anyway. Only CMS can round.
    fn refuse_lost_rounding(&self, subtasks: &[FlatGroup]) -> Result<()> {
        let decimals = self.problem.scoring.as_ref().and_then(|root| root.decimals);
        let Some(decimals) = decimals.filter(|it| *it < DECIMALS && self.format != Format::Cms)
        else {
            return Ok(());
        };
        let is_round = |subtask: &FlatGroup| {
            let units = subtask.points / subtask.parts() as f64 * 10f64.powi(decimals.into());
            (units - units.round()).abs() < 1e-6
        };
        if self.may_give_partial_credit() || !subtasks.iter().all(is_round) {
            return Err(self.refusal("the format cannot round scores as `score_precision` does"));
        }
        Ok(())
    }

    /// The arguments of the problem's own validators, for the cases of `group`.
    pub(super) fn validator_args(&self, group: &FlatGroup) -> Vec<String> {
        match group.declared {
            Some(index) => self.problem.subtasks[index].validator_args.clone(),
            None if !self.problem.subtasks.is_empty() => Vec::new(),
            None => {
                let lists = &self.suite.cases[group.cases[0]].options.validator_args;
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

    /// Adds the subtasks of one group to `found`. `path` leads from the root to that group.
    fn flatten<'a>(
        &self,
        path: &[&'a Group],
        positions: &HashMap<&str, usize>,
        found: &mut Vec<Flattened<'a>>,
    ) -> Result<()> {
        let group = path[path.len() - 1];
        // Its own cases, each with its position in the suite and its points, and its subgroups.
        let mut own = Vec::new();
        let mut inner = Vec::new();
        // Kattis's `ignore_sample` counts only the last member.
        let ignored = if group.fold == Aggregation::Last {
            group.members.len().saturating_sub(1)
        } else {
            0
        };
        for member in &group.members[ignored..] {
            match member {
                Member::Case { name, points } => {
                    own.extend(positions.get(&**name).map(|it| (*it, *points)))
                }
                Member::Group(group) => inner.push(group),
            }
        }
        let scoring = scoring_of(group);
        if !self.is_exact(group, scoring, &own, inner.len()) {
            let name = if group.name.is_empty() {
                "the whole problem"
            } else {
                &group.name
            };
            let why = format!("the scoring of {name} cannot be written as subtasks that add up");
            return Err(self.refusal(&why));
        }
        let declared = &self.problem.subtasks;
        let declared = declared.iter().position(|it| it.name == group.name);
        // Cases with different points cannot have equal shares, so they become several subtasks.
        let same_run =
            |a: &(usize, f64), b: &(usize, f64)| scoring != FlatScoring::Sum || a.1 == b.1;
        for run in own.chunk_by(same_run) {
            let total: f64 = run.iter().map(|(_, points)| points).sum();
            let points = match group.fold {
                Aggregation::AllOrNothing(points) => points,
                Aggregation::Sum => total,
                _ => total / own.len() as f64,
            };
            let name = Some(&*group.name).filter(|name| !name.is_empty());
            // Rounded, so that a sum of shares is not written as 29.999999999999996.
            let rounded = (points * 1e9).round() / 1e9;
            let subtask = FlatGroup {
                name: plain_name(name.unwrap_or("all")),
                points: if rounded.is_finite() { rounded } else { 0.0 },
                scoring,
                cases: run.iter().map(|(case, _)| *case).collect(),
                requires: BTreeSet::new(),
                declared,
            };
            let requires = path.iter().flat_map(|it| &it.requires);
            found.push(Flattened {
                subtask,
                within: path.iter().map(|it| &*it.name).collect(),
                requires: requires.map(String::as_str).collect(),
            });
        }
        for group in inner {
            self.flatten(&[path, &[group]].concat(), positions, found)?;
        }
        Ok(())
    }

    /// Whether flat subtasks give every submission the score that `group` gives it. `own` holds the
    /// suite position and the points of each of its direct cases.
    fn is_exact(
        &self,
        group: &Group,
        scoring: FlatScoring,
        own: &[(usize, f64)],
        subgroups: usize,
    ) -> bool {
        let adds = matches!(group.fold, Aggregation::Sum | Aggregation::Last);
        // Whether the members after the first rejected one are left out.
        let stops = group.grading.is_some_and(|it| it.breaks);
        let needs_all = needs_all(group);
        let is_even = own.iter().all(|(_, points)| *points == own[0].1);
        let is_bounded = own.iter().all(|(_, points)| points.is_finite());
        let rewards_failure = group.grading.is_some_and(|it| it.reject_score != 0.0);
        let is_worthless = subgroups == 0
            && own.iter().all(|(_, points)| *points == 0.0)
            && !self.may_give_partial_credit();
        match (group.fold, scoring) {
            _ if rewards_failure || !is_bounded => false,
            _ if is_worthless => true,
            _ if subgroups > 0 => adds && (subgroups + own.len() == 1 || !stops && !needs_all),
            (Aggregation::AllOrNothing(_), _) => true,
            (Aggregation::Min, _) => is_even,
            (Aggregation::Max | Aggregation::Last, _) => own.len() == 1,
            (_, FlatScoring::Sum) => !stops,
            _ => !self.may_give_partial_credit(),
        }
    }
}

/// Whether Kattis's legacy grader gives the group no score unless all its members are accepted.
fn needs_all(group: &Group) -> bool {
    group.grading.map(|it| it.accepted_if) == Some(Acceptance::All)
}

fn scoring_of(group: &Group) -> FlatScoring {
    match group.fold {
        Aggregation::AllOrNothing(_) => FlatScoring::All,
        Aggregation::Sum | Aggregation::Mean if !needs_all(group) => FlatScoring::Sum,
        _ => FlatScoring::Min,
    }
}
