//! Compares a submission's results with the verdicts and score that it is expected to get, case by
//! case in suite order. It knows which later cases can still change the outcome, so that the others
//! need not be run.

use super::score::Scorecard;
use super::{CaseResult, Status, SubmissionResult};
use crate::problem::Group;
use judge_exec::verdict::{Expectation, Requirement, Verdict, VerdictSet};

/// What a submission's results so far mean for its expectation.
pub struct Tracker<'a> {
    expectation: &'a Expectation,
    /// One for each of the expectation's requirements.
    outstanding: Vec<Outstanding>,
    first_failure: Option<Verdict>,
    /// A message about the first case whose verdict a requirement does not permit.
    violation: Option<String>,
    judge_error: bool,
    scorecard: Option<Scorecard<'a>>,
}

/// The parts of a requirement that no case has met yet.
#[derive(Clone, Copy)]
struct Outstanding {
    needs_verdict: bool,
    needs_message: bool,
}

impl<'a> Tracker<'a> {
    pub fn new(expectation: &'a Expectation, scoring: Option<&'a Group>) -> Self {
        let outstanding = |requirement: &Requirement| Outstanding {
            needs_verdict: !requirement.required.is_empty(),
            needs_message: requirement.message.is_some(),
        };
        Self {
            expectation,
            outstanding: expectation.demands.iter().map(outstanding).collect(),
            first_failure: None,
            violation: None,
            judge_error: false,
            scorecard: scoring.map(Scorecard::new),
        }
    }

    /// Whether the named case could change the result. More results never turn a no into a yes. So
    /// workers can run ahead, and each machine of a cluster can decide from its own cases.
    pub fn wants(&self, case: &str) -> bool {
        let is_open = |(requirement, outstanding): (&Requirement, &Outstanding)| {
            let could_break = !requirement.permitted.covers(VerdictSet::ANY);
            requirement.covers(case)
                && (could_break || outstanding.needs_verdict || outstanding.needs_message)
        };
        let expectation_open = || self.violation.is_none() && self.requirements().any(is_open);
        !self.judge_error
            && (self.first_failure.is_none()
                || expectation_open()
                || self.scorecard.as_ref().is_some_and(|card| card.wants(case)))
    }

    /// Makes the case JE if the checker gave it a score that it cannot have.
    pub fn check_score(&self, case: &mut CaseResult) {
        if let Some(objection) = self.scorecard.as_ref().and_then(|it| it.objection(case)) {
            case.verdict = Verdict::Je;
            case.message = objection;
        }
    }

    pub fn record(&mut self, case: &CaseResult) {
        let verdict = case.verdict;
        if let Some(card) = &mut self.scorecard {
            card.record(case);
        }
        self.judge_error |= verdict == Verdict::Je;
        if verdict != Verdict::Ac {
            self.first_failure.get_or_insert(verdict);
        }
        for (requirement, outstanding) in self.expectation.demands.iter().zip(&mut self.outstanding)
        {
            if !requirement.covers(&case.name) {
                continue;
            }
            outstanding.needs_verdict &= !requirement.required.contains(verdict);
            let message = requirement.message.as_ref();
            outstanding.needs_message &= !message.is_some_and(|part| case.message.contains(part));
            if !requirement.permitted.contains(verdict) && self.violation.is_none() {
                let (name, permitted) = (&case.name, requirement.permitted);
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
        let scorecard = self.scorecard.as_ref();
        let shortfall = scorecard.and_then(|card| card.conclude(self.expectation, result));
        let unmet = (self.violation.clone().or(self.unmet_requirement())).or(shortfall);
        let fits = (self.expectation.overall).is_none_or(|verdicts| verdicts.contains(verdict));
        result.status = Status::Judged;
        result.verdict = Some(verdict);
        result.as_expected = fits && unmet.is_none();
        result.message = unmet.unwrap_or_default();
    }

    /// As [`Self::conclude`], from one machine's share of the cases. The submission is not as
    /// expected only if no results of the other cases could make up for these.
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

    /// As [`Self::conclude`], from a few chosen cases. Passing them all counts as expected, since
    /// the expected failure may lie in another case.
    pub fn conclude_selection(&self, result: &mut SubmissionResult) {
        self.conclude(result);
        if self.first_failure.is_none() && self.violation.is_none() {
            (result.as_expected, result.message) = (true, String::new());
        }
    }

    fn unmet_requirement(&self) -> Option<String> {
        self.requirements().find_map(|(requirement, outstanding)| {
            let scope = requirement.scope.as_ref();
            let scope = scope.map_or(String::new(), |scope| format!(" of {}", scope.label));
            match &requirement.message {
                _ if outstanding.needs_verdict => {
                    Some(format!("no case{scope} is {}", requirement.required))
                }
                Some(part) if outstanding.needs_message => {
                    Some(format!("no case{scope} has `{part}` in its message"))
                }
                _ => None,
            }
        })
    }

    fn requirements(&self) -> impl Iterator<Item = (&Requirement, &Outstanding)> {
        self.expectation.demands.iter().zip(&self.outstanding)
    }
}
