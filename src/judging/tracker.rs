//! Follows a submission's cases in suite order, and knows which later ones still matter.

use super::score::Scorecard;
use super::{CaseResult, Status, SubmissionResult};
use crate::problem::Group;
use crate::verdict::{Expectation, Requirement, Verdict, VerdictSet};

pub struct Tracker<'a> {
    expectation: &'a Expectation,
    /// One for each of the expectation's demands.
    standings: Vec<Standing>,
    first_failure: Option<Verdict>,
    /// The first case that got a verdict which it may not get, in words.
    violation: Option<String>,
    judge_error: bool,
    scorecard: Option<Scorecard<'a>>,
}

#[derive(Clone, Copy)]
struct Standing {
    owes_verdict: bool,
    owes_message: bool,
}

impl<'a> Tracker<'a> {
    pub fn new(expectation: &'a Expectation, scoring: Option<&'a Group>) -> Self {
        let standing = |demand: &Requirement| Standing {
            owes_verdict: !demand.required.is_empty(),
            owes_message: demand.message.is_some(),
        };
        Self {
            expectation,
            standings: expectation.demands.iter().map(standing).collect(),
            first_failure: None,
            violation: None,
            judge_error: false,
            scorecard: scoring.map(Scorecard::new),
        }
    }

    /// Whether the named case could change the result. More results never turn a no into a yes,
    /// which lets workers run ahead, and lets a shard decide from its own part of the cases.
    pub fn wants(&self, case: &str) -> bool {
        let is_open = |(demand, standing): (&Requirement, &Standing)| {
            let could_break = !demand.permitted.covers(VerdictSet::ANY);
            demand.covers(case) && (could_break || standing.owes_verdict || standing.owes_message)
        };
        let expectation_open = || self.violation.is_none() && self.demands().any(is_open);
        !self.judge_error
            && (self.first_failure.is_none()
                || expectation_open()
                || self.scorecard.as_ref().is_some_and(|card| card.wants(case)))
    }

    /// Turns a score that the case cannot have into the checker's fault.
    pub fn vet(&self, case: &mut CaseResult) {
        if let Some(objection) = self
            .scorecard
            .as_ref()
            .and_then(|card| card.objection(case))
        {
            (case.verdict, case.message) = (Verdict::Je, objection);
        }
    }

    pub fn record(&mut self, case: &CaseResult) {
        let verdict = case.verdict;
        if let Some(card) = &mut self.scorecard {
            card.record(case);
        }
        self.judge_error |= verdict == Verdict::Je;
        self.first_failure = self
            .first_failure
            .or((verdict != Verdict::Ac).then_some(verdict));
        for (demand, standing) in self.expectation.demands.iter().zip(&mut self.standings) {
            if !demand.covers(&case.name) {
                continue;
            }
            standing.owes_verdict &= !demand.required.contains(verdict);
            standing.owes_message &= !demand
                .message
                .as_ref()
                .is_some_and(|part| case.message.contains(part));
            if !demand.permitted.contains(verdict) && self.violation.is_none() {
                let (name, permitted) = (&case.name, demand.permitted);
                self.violation = Some(format!(
                    "case {name} is {verdict}, where only {permitted} is permitted"
                ));
            }
        }
    }

    /// Fills in the status, the verdict and whether it is as expected.
    pub fn conclude(&self, result: &mut SubmissionResult) {
        if self.judge_error {
            (result.status, result.verdict, result.as_expected) = (Status::Error, None, false);
            return;
        }
        let verdict = self.first_failure.unwrap_or(Verdict::Ac);
        let shortfall = self
            .scorecard
            .as_ref()
            .and_then(|card| card.conclude(self.expectation, result));
        let unmet = self.violation.clone().or_else(|| self.debt()).or(shortfall);
        let fits = self
            .expectation
            .overall
            .is_none_or(|verdicts| verdicts.contains(verdict));
        result.status = Status::Judged;
        result.verdict = Some(verdict);
        result.as_expected = fits && unmet.is_none();
        result.message = unmet.unwrap_or_default();
    }

    /// As [`Self::conclude`], from a share of the cases: it is a surprise only if nothing that the
    /// other cases get could make up for it.
    pub fn conclude_share(&self, result: &mut SubmissionResult) {
        self.conclude(result);
        if !self.judge_error {
            let must_pass = self.expectation.overall == Some(VerdictSet::of(&[Verdict::Ac]));
            result.as_expected =
                self.violation.is_none() && !(must_pass && self.first_failure.is_some());
            result.message = self.violation.clone().unwrap_or_default();
            (result.score, result.max_score, result.groups) = (None, None, Vec::new());
        }
    }

    /// As [`Self::conclude`], from a few chosen cases. To pass them all is no surprise, since the
    /// failure that is expected may lie elsewhere.
    pub fn conclude_excerpt(&self, result: &mut SubmissionResult) {
        self.conclude(result);
        if self.first_failure.is_none() && self.violation.is_none() {
            (result.as_expected, result.message) = (true, String::new());
        }
    }

    fn debt(&self) -> Option<String> {
        self.demands().find_map(|(demand, standing)| {
            let scope = demand
                .scope
                .as_ref()
                .map(|scope| format!(" of {}", scope.label));
            let scope = scope.unwrap_or_default();
            match &demand.message {
                _ if standing.owes_verdict => {
                    Some(format!("no case{scope} is {}", demand.required))
                }
                Some(part) if standing.owes_message => {
                    Some(format!("no case{scope} has `{part}` in its message"))
                }
                _ => None,
            }
        })
    }

    fn demands(&self) -> impl Iterator<Item = (&Requirement, &Standing)> {
        self.expectation.demands.iter().zip(&self.standings)
    }
}
