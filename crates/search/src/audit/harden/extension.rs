//! The cases that go beyond the goals: small ones for what the solutions can do, and large ones
//! for the families and the costliest patterns.

use std::collections::{BTreeSet, HashSet};

use rayon::prelude::*;

use super::goals::{GoalSet, Goals};
use crate::audit::cover::by_gain;
use crate::audit::gaps::{self, Feature};
use crate::audit::{Finding, Skipped};
use crate::feedback::{Aim, FEEDBACKS, answer::ANSWER, loops::LOOPS};
use crate::{Candidate, Signals, Sources};
use judge_exec::error::Result;
use judge_exec::process::NEVER;
use judge_judging::suite::ReadyCase;
use judge_judging::trial::Event;
use judge_spec::{SearchSize, Spec, Strategy};

/// Beyond this many small cases, each adds too little for the time that every submission pays.
const MOST_SMALL_CASES: usize = 28;
const MOST_SCALED_CASES: usize = 4;

/// An input that is worth adding, unless a case makes the solutions do just the same.
pub struct Extra {
    pub candidate: Candidate,
    pub signals: Signals,
    pub finding: Finding,
}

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
    /// `shown` is what the cases show so far, and gains what the new ones do.
    pub fn extras(&mut self, extras: Vec<Extra>, shown: &mut Vec<Signals>) -> Result<()> {
        let mut known = HashSet::<_>::from_iter(shown.iter().map(behaviour));
        for extra in extras {
            if !self.is_waived(&extra.finding)
                && known.insert(behaviour(&extra.signals))
                && self.offer(&extra.candidate, vec![extra.finding])?
            {
                shown.push(extra.signals);
            }
        }
        Ok(())
    }

    pub fn cover(&mut self, mut gaps: Vec<(Candidate, BTreeSet<Feature>)>) -> Result<()> {
        for (_, features) in &mut gaps {
            features.retain(|it| !self.is_waived(&gaps::findings([it])[0]));
        }
        gaps.sort_by_key(|(candidate, _)| candidate.input.len());
        let sets = Vec::from_iter(gaps.iter().map(|(_, it)| Vec::from_iter(it)));
        let gain = |feature: &&Feature, held| match FEEDBACKS[feature.0] {
            _ if held > 0 => 0.0,
            // A loop has several branches, and most records of a single one are chance.
            _ if feature.0 == LOOPS.index() => 0.4,
            feedback if feedback.aim == Aim::Work => 2.0,
            _ => 100.0,
        };
        self.goals.context.stage("adding cases", 1);
        let mut scaled = 0;
        for at in by_gain(&sets, gain, MOST_SMALL_CASES) {
            let (candidate, features) = &gaps[at];
            self.offer(candidate, gaps::findings(features))?;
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
                    self.offer(&large, gaps::findings(work))?;
                }
            }
        }
        Ok(())
    }

    pub fn families(&mut self, seed: u64) -> Result<()> {
        let (goals, domain) = (self.goals, self.sources.mutations.domain);
        let mut missing = gaps::missing_families(domain);
        missing.retain(|(_, finding)| !self.is_waived(finding));
        let case_of = |&(family, _): &(Strategy, _)| {
            let draw = |spec: &Spec| spec.draw_family(family, seed, 0, SearchSize::Full, NEVER);
            let drawn = domain.spec().and_then(|spec| draw(spec).ok()?);
            let drawn = drawn.map(|it| Candidate::new(it.bytes, format!("the family {family}")));
            let valid = drawn.map_or(Ok(None), |it| domain.admit(it, NEVER))?;
            valid.map_or(Ok(None), |it| goals.confirm(&it.input, &GoalSet::new()))
        };
        goals.context.stage("adding families", missing.len());
        // The inputs are large, so only one for each worker is held at a time.
        for some in missing.chunks(goals.jobs()) {
            let cases: Vec<_> = some.par_iter().map(case_of).collect::<Result<_>>()?;
            for ((family, finding), case) in some.iter().cloned().zip(cases) {
                goals.context.harness.engine.tell(Event::Advanced(1));
                let Some((answered, _)) = case else {
                    let reason = "no valid input came of it that every accepted solution passes";
                    self.skipped.push(Skipped::new(finding.id, reason));
                    continue;
                };
                (self.add)(NewCase {
                    label: gaps::family_label(family),
                    case: answered.case,
                    settles: vec![finding],
                })?;
            }
        }
        Ok(())
    }

    fn is_waived(&self, finding: &Finding) -> bool {
        let problem = self.goals.domain.harness.problem;
        problem.waiver_of(&finding.id).is_some()
    }

    /// Returns whether the case was added.
    fn offer(&mut self, candidate: &Candidate, settles: Vec<Finding>) -> Result<bool> {
        let Some((answered, _)) = self.goals.confirm(&candidate.input, &GoalSet::new())? else {
            return Ok(false);
        };
        (self.add)(NewCase {
            label: "harden".to_owned(),
            case: answered.case,
            settles,
        })?;
        Ok(true)
    }
}

/// The steps that the programs took, and the classes of the answer.
fn behaviour(signals: &Signals) -> (u64, BTreeSet<u64>) {
    let of_answer = signals.by_feedback.get(ANSWER.index()).into_iter();
    let keys = of_answer.flatten().map(|it| it.key);
    (signals.steps, keys.collect())
}
