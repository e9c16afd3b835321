//! The cases that close a suite's gaps: few small ones for what the solutions can do, and large
//! ones for the families and the costliest patterns.

use std::collections::{BTreeMap, BTreeSet};

use super::goals::{GoalSet, Goals};
use crate::audit::cover::smallest_cover;
use crate::audit::gaps::{self, Feature};
use crate::audit::{Finding, Skipped};
use crate::error::Result;
use crate::exec::NEVER;
use crate::input::SearchSize;
use crate::search::feedback::{Aim, FEEDBACKS};
use crate::search::{Candidate, Sources};
use crate::suite::ReadyCase;

/// Beyond this many small cases, each adds too little for the time that every submission pays.
const MOST_SMALL_CASES: usize = 48;
const MOST_SCALED_CASES: usize = 4;

/// A case to add.
pub struct NewCase {
    pub label: String,
    pub case: ReadyCase,
    pub settles: Vec<Finding>,
}

/// Collects the cases that every accepted solution passes.
pub struct Extension<'a> {
    pub goals: &'a Goals<'a>,
    pub sources: &'a Sources<'a>,
    pub add: &'a mut dyn FnMut(NewCase) -> Result<()>,
    pub skipped: Vec<Skipped>,
}

impl Extension<'_> {
    pub fn cover(&mut self, mut gaps: Vec<(Candidate, BTreeSet<Feature>)>) -> Result<()> {
        let problem = self.goals.domain.harness.problem;
        let is_waived = |feature: &Feature| {
            gaps::findings([feature])
                .iter()
                .any(|it| problem.waiver_of(&it.id).is_some())
        };
        gaps.iter_mut()
            .for_each(|(_, features)| features.retain(|it| !is_waived(it)));
        gaps.sort_by_key(|(candidate, _)| candidate.input.len());
        let mut numbers = BTreeMap::new();
        let mut number = |feature| {
            let next = numbers.len();
            *numbers.entry(feature).or_insert(next)
        };
        let sets = Vec::from_iter(
            gaps.iter()
                .map(|(_, it)| it.iter().map(&mut number).collect()),
        );
        let mut chosen = Vec::from_iter(smallest_cover(&sets).into_iter().map(|at| &gaps[at]));
        chosen.sort_by_key(|(_, features)| std::cmp::Reverse(features.len()));
        self.goals.context.stage("adding cases", 1);
        let mut scaled = 0;
        for (candidate, features) in chosen.into_iter().take(MOST_SMALL_CASES) {
            self.offer("harden", candidate, gaps::findings(features))?;
            let work = Vec::from_iter(
                features
                    .iter()
                    .filter(|it| FEEDBACKS[it.0].aim == Aim::Work),
            );
            if !work.is_empty() && scaled < MOST_SCALED_CASES {
                let large = self
                    .sources
                    .mutations
                    .at_full_size(candidate, scaled as u64, NEVER)?;
                if let Some(large) = large.filter(|it| it.input.len() > 2 * candidate.input.len()) {
                    scaled += 1;
                    self.offer("harden", &large, gaps::findings(work))?;
                }
            }
        }
        Ok(())
    }

    pub fn families(&mut self, seed: u64) -> Result<()> {
        let domain = self.sources.mutations.domain;
        for (family, finding) in gaps::missing_families(domain) {
            let Some(spec) = domain
                .spec()
                .filter(|_| domain.harness.problem.waiver_of(&finding.id).is_none())
            else {
                continue;
            };
            let drawn = spec
                .draw_family(family, seed, 0, SearchSize::Full, NEVER)
                .ok()
                .flatten();
            let drawn = drawn.map(|it| Candidate::new(it.bytes, format!("the family {family}")));
            let is_added = match drawn.map_or(Ok(None), |it| domain.admit(it, NEVER))? {
                Some(candidate) => self.offer(
                    &gaps::family_label(family),
                    &candidate,
                    vec![finding.clone()],
                )?,
                None => false,
            };
            if !is_added {
                let reason = "no valid input came of it that every accepted solution passes";
                self.skipped.push(Skipped::new(finding.id, reason));
            }
        }
        Ok(())
    }

    /// Returns whether the case was added.
    fn offer(&mut self, label: &str, candidate: &Candidate, settles: Vec<Finding>) -> Result<bool> {
        let Some((answered, _)) = self.goals.confirm(&candidate.input, &GoalSet::new())? else {
            return Ok(false);
        };
        (self.add)(NewCase {
            label: label.to_owned(),
            case: answered.case,
            settles,
        })?;
        Ok(true)
    }
}
