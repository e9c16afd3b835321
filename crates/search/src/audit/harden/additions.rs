//! Writes the cases that `judge harden` adds to a suite. Each *settles* some findings of the audit.
//!
//! It also chooses cases for the suite's *gaps*: behaviours of the reference (*features*) that no
//! case shows, such as a branch or a class of answer, and *families* of inputs, such as a shape of
//! tree, that no case has. A finding that the user has *waived* (accepted as it is) gets no case.

use std::collections::{BTreeSet, HashSet};

use rayon::prelude::*;

use super::goals::Goals;
use super::results::Added;
use crate::audit::cover::by_gain;
use crate::audit::gaps::{self, Feature};
use crate::audit::{Finding, Skipped};
use crate::feedback::{Aim, FEEDBACKS, answer::ANSWER, loops::LOOPS};
use crate::{Candidate, Signals, Sources};
use judge_exec::data::{EMBED_LIMIT, Excerpt};
use judge_exec::error::{Result, shown};
use judge_exec::process::NEVER;
use judge_judging::suite::{ReadyCase, save_found};
use judge_spec::{SearchSize, Strategy};

/// Beyond this many small cases, each adds too little for the time that every submission pays.
const MOST_SMALL_CASES: usize = 28;
/// How many small cases that make the solution work hard are also added scaled up to full size.
const MOST_SCALED_CASES: usize = 4;
/// What covering a feature is worth, by its kind. A case is added only if it gains at least 1. A
/// loop's is low, since a loop has several branches and a high count in just one is mostly chance.
const LOOP_GAIN: f64 = 0.4;
const WORK_GAIN: f64 = 2.0;
const FEATURE_GAIN: f64 = 100.0;

/// An input that is worth adding, unless some case already has the same [`behaviour`].
pub struct Extra {
    pub candidate: Candidate,
    pub signals: Signals,
    pub finding: Finding,
}

/// The new cases so far.
pub struct Additions<'a> {
    pub goals: &'a Goals<'a>,
    pub sources: &'a Sources<'a>,
    pub dry_run: bool,
    pub added: Vec<Added>,
    pub skipped: Vec<Skipped>,
}

impl Additions<'_> {
    pub fn add(&mut self, case: &ReadyCase, settles: Vec<Finding>) -> Result<()> {
        self.add_as("harden", case, settles)
    }

    /// Each case is written whole as soon as it is ready, so an interruption loses only later ones.
    fn add_as(&mut self, label: &str, case: &ReadyCase, settles: Vec<Finding>) -> Result<()> {
        let mut note = "Added by `judge harden`, to settle these findings:".to_owned();
        note.extend(settles.iter().map(|it| format!("\n- {}", it.message)));
        let harness = self.goals.domain.harness;
        let save = || save_found(harness, label, &case.input, &case.answer, &note);
        self.added.push(Added {
            path: (!self.dry_run).then(save).transpose()?.map(|it| shown(&it)),
            input: Excerpt::head(&case.input, EMBED_LIMIT),
            answer: Excerpt::head(&case.answer, EMBED_LIMIT),
            catches: settles,
        });
        Ok(())
    }

    /// Adds the input if every accepted solution passes it, and returns whether it did.
    fn offer(&mut self, candidate: &Candidate, settles: Vec<Finding>) -> Result<bool> {
        match self.goals.confirm(&candidate.input)? {
            Some(answered) => self.add(&answered.case, settles).map(|()| true),
            None => Ok(false),
        }
    }

    /// Adds the `extras` that behave unlike all cases. `in_suite` has what was observed on each
    /// case, and is extended for the new ones.
    pub fn add_extras(&mut self, extras: Vec<Extra>, in_suite: &mut Vec<Signals>) -> Result<()> {
        let mut known = HashSet::<_>::from_iter(in_suite.iter().map(behaviour));
        for extra in extras {
            if !self.goals.context.is_waived(&extra.finding.id)
                && known.insert(behaviour(&extra.signals))
                && self.offer(&extra.candidate, vec![extra.finding])?
            {
                in_suite.push(extra.signals);
            }
        }
        Ok(())
    }

    /// Greedily adds a few short inputs that cover most gaps. Each comes with the features it
    /// shows.
    pub fn fill_gaps(&mut self, mut gaps: Vec<(Candidate, BTreeSet<Feature>)>) -> Result<()> {
        let context = self.goals.context;
        for (_, features) in &mut gaps {
            features.retain(|it| !context.is_waived(&gaps::findings([it])[0].id));
        }
        gaps.sort_by_key(|(candidate, _)| candidate.input.len());
        let sets = Vec::from_iter(gaps.iter().map(|(_, it)| Vec::from_iter(it)));
        let is_work = |feature: &&Feature| FEEDBACKS[feature.0].aim == Aim::Work;
        let gain = |feature: &&Feature, held| match held {
            0 if feature.0 == LOOPS.index() => LOOP_GAIN,
            0 if is_work(feature) => WORK_GAIN,
            0 => FEATURE_GAIN,
            _ => 0.0,
        };
        context.stage("adding cases", 1);
        let mutator = &self.sources.mutator;
        let mut scaled = 0;
        for at in by_gain(&sets, gain, MOST_SMALL_CASES) {
            let (small, features) = &gaps[at];
            self.offer(small, gaps::findings(features))?;
            let work = Vec::from_iter(features.iter().filter(is_work));
            if !work.is_empty()
                && scaled < MOST_SCALED_CASES
                && let Some(large) = mutator.at_full_size(small, scaled as u64, NEVER)?
                && large.input.len() > 2 * small.input.len()
            {
                scaled += 1;
                self.offer(&large, gaps::findings(work))?;
            }
        }
        Ok(())
    }

    /// Adds an input of full size for each family that the suite lacks.
    pub fn add_families(&mut self, seed: u64) -> Result<()> {
        let goals = self.goals;
        let domain = self.sources.mutator.domain;
        let Some(spec) = domain.spec() else {
            return Ok(());
        };
        let mut missing = gaps::missing_families(domain);
        missing.retain(|(_, finding)| !goals.context.is_waived(&finding.id));
        let case_of = |&(family, _): &(Strategy, _)| {
            let Ok(Some(drawn)) = spec.draw_family(family, seed, 0, SearchSize::Full, NEVER) else {
                return Ok(None);
            };
            let valid = domain.admit(Candidate::new(drawn.bytes, ""), NEVER)?;
            valid.map_or(Ok(None), |it| goals.confirm(&it.input))
        };
        goals.context.stage("adding families", missing.len());
        // The inputs are large, so only one for each worker is held at a time.
        for some in missing.chunks(goals.jobs()) {
            let cases: Vec<_> = some.par_iter().map(case_of).collect::<Result<_>>()?;
            for ((family, finding), case) in some.iter().cloned().zip(cases) {
                goals.context.advance(1);
                let Some(answered) = case else {
                    let reason = "no valid input came of it that every accepted solution passes";
                    self.skipped.push(Skipped::new(finding.id, reason));
                    continue;
                };
                self.add_as(&gaps::family_label(family), &answered.case, vec![finding])?;
            }
        }
        Ok(())
    }
}

/// The steps that the programs took, and the classes of the answer.
fn behaviour(signals: &Signals) -> (u64, BTreeSet<u64>) {
    let of_answer = signals.by_feedback.get(ANSWER.index()).into_iter();
    let keys = of_answer.flatten().map(|it| it.key);
    (signals.steps, keys.collect())
}
