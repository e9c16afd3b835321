//! The goals of `judge harden`, and the test of whether an input meets one.
//!
//! A *goal* is something that the suite fails to do: to catch a *mutant* (a right solution with one
//! small fault put in) or a wrong submission, or to reach a bound such as `n = 200`.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use crate::audit::bounds::{BoundTracker, ReachedBounds};
use crate::audit::context::{AuditContext, Solution};
use crate::audit::mutants::{Baseline, MutantTimeout, Outcomes};
use crate::audit::{Finding, catches};
use crate::{Answer, Candidate, Domain, Reference, Wait};
use judge_exec::data::{Data, Excerpt};
use judge_exec::error::{Error, Result};
use judge_exec::process::{NEVER, Start};
use judge_exec::program::Runnable;
use judge_exec::verdict::Verdict;
use judge_judging::problem::Subtask;
use judge_judging::suite::{ReadyCase, input_key};

/// How many bytes of an input an error shows.
const SHOWN_INPUT: usize = 400;
/// How many goals are searched for together. Each worker can keep that many programs loaded.
const GROUP_SIZE: usize = 8;
/// The most bytes in an input whose neighbours are tried. A change to a larger one seldom matters.
pub const LARGEST_INPUT: u64 = 4 << 10;

/// Goals, by their places in the list.
pub type GoalSet = BTreeSet<usize>;

/// A finding of the audit that a new case could settle.
pub struct Goal<'a> {
    pub finding: Finding,
    /// The subtask that the case must belong to.
    pub subtask: Option<&'a Subtask>,
    need: Need<'a>,
}

/// What meets a goal.
enum Need<'a> {
    /// An input that this mutant fails and its original passes. The index is the original's, among
    /// the accepted solutions.
    Mutant(Arc<Runnable>, usize),
    /// An input on which this wrong submission fails, with its declared verdict if it has one.
    Submission(&'a Solution),
    /// An input that reaches a bound. It holds an index into `trackers`, and the bound's text.
    Bound(usize, String),
}

/// A valid input with its answer, and what has been learnt of it so far.
pub struct AnsweredCase {
    pub candidate: Candidate,
    pub case: ReadyCase,
    /// The time and credit of each accepted solution on it, or `None` if that solution fails.
    baseline: Vec<OnceLock<Option<Baseline>>>,
    /// The bounds that it reaches, for each of [`Goals::trackers`].
    reach: Vec<OnceLock<ReachedBounds>>,
    /// The groups that it would belong to.
    subtasks: Vec<String>,
    /// Whether a solution that failed it would lose points.
    costs_points: bool,
}

/// All goals of a problem, with what it takes to test an input against them.
pub struct Goals<'a> {
    pub context: &'a AuditContext<'a>,
    pub domain: &'a Domain<'a>,
    pub list: Vec<Goal<'a>>,
    /// These tell which bounds an input reaches: one for the whole problem, and one for each
    /// subtask that has bounds of its own.
    trackers: Vec<BoundTracker<'a>>,
    reference: Reference<'a>,
}

impl<'a> Goals<'a> {
    pub fn new(context: &'a AuditContext, domain: &'a Domain, outcomes: &Outcomes) -> Result<Self> {
        let harness = &context.harness;
        let survivors = Vec::from_iter(outcomes.survivors());
        context.stage("building survivors", survivors.len());
        let list = harness.engine.map_on_threads(&survivors, |mutant| {
            let built = mutant
                .build(harness)
                .map_err(|it| it.into_error(&mutant.id()))?;
            let is_original = |it: &Solution| std::ptr::eq(it, mutant.original);
            let original = context.accepted.iter().position(is_original);
            Ok(Goal {
                finding: mutant.finding(),
                subtask: None,
                need: Need::Mutant(built, original.unwrap_or_default()),
            })
        });
        let mut list: Vec<Goal> = list.into_iter().collect::<Result<_>>()?;
        for solution in &context.wrong {
            let name = solution.name();
            let missing = catches::groups_that_miss(context, solution)?;
            let goal = |finding, subtask| Goal {
                finding,
                subtask,
                need: Need::Submission(solution),
            };
            if missing.is_empty() && solution.failures().next().is_none() {
                list.push(goal(catches::uncaught(name), None));
            }
            for group in missing {
                list.push(goal(catches::uncaught_in(name, &group.name), Some(group)));
            }
        }
        let mut trackers = vec![BoundTracker::new(harness)];
        let subtasks = harness.problem.subtasks.iter();
        trackers.extend(subtasks.filter_map(|it| BoundTracker::of_group(harness, it)));
        for (index, tracker) in trackers.iter().enumerate() {
            let missed = tracker.of_suite(context)?.into_iter().filter(|it| !it.1);
            list.extend(missed.map(|(bound, _)| Goal {
                finding: tracker.finding(&bound),
                subtask: tracker.group,
                need: Need::Bound(index, bound),
            }));
        }
        list.retain(|goal| !context.is_waived(&goal.finding.id));
        Ok(Self {
            context,
            domain,
            list,
            trackers,
            reference: Reference::new(harness)?,
        })
    }

    pub fn jobs(&self) -> usize {
        self.context.harness.engine.settings.jobs
    }

    /// The goals that are searched for together. A submission may be slow, so each stands alone.
    pub fn groups(&self) -> Vec<GoalSet> {
        let is_alone = |&goal: &usize| matches!(self.list[goal].need, Need::Submission(_));
        let (alone, others): (Vec<_>, Vec<_>) = (0..self.list.len()).partition(is_alone);
        let subtask = |goal: usize| self.list[goal].subtask.map(|it| &it.name);
        let alike = others.chunk_by(|&a, &b| subtask(a) == subtask(b));
        let groups = alike
            .flat_map(|it| it.chunks(GROUP_SIZE))
            .chain(alone.chunks(1));
        groups
            .map(|group| group.iter().copied().collect())
            .collect()
    }

    /// Inputs made for the bounds, which a search would seldom hit by chance.
    pub fn at_bounds(&self, seed: u64) -> Result<Vec<Candidate>> {
        let mut inputs = Vec::new();
        for goal in &self.list {
            if let Need::Bound(tracker, bound) = &goal.need
                && let Some(drawn) = self.trackers[*tracker].draw_reaching(bound, seed)
            {
                inputs.extend(self.domain.admit(Candidate::new(drawn, bound), NEVER)?);
            }
        }
        Ok(inputs)
    }

    /// Gets the reference's answer to an input. `None` if the input is too hard for the reference,
    /// or may not be added to the suite's folder `found/`.
    pub fn answered(&self, candidate: Candidate, start: Start) -> Result<Option<AnsweredCase>> {
        let Ok(placement) = self.domain.harness.problem.place_found(&candidate.input) else {
            return Ok(None);
        };
        let trial = self.domain.trial(&candidate.input, start, NEVER);
        let wait = Wait::Rationed(trial.limits.time);
        let answer = self.reference.answer(trial, wait);
        let answer = match answer.and_then(Answer::unless_crashed) {
            Ok(Some(answer)) => answer,
            Ok(None) => return Ok(None),
            Err(error) => return self.pass_over(&candidate, error).map(|()| None),
        };
        Ok(Some(AnsweredCase {
            case: ReadyCase {
                name: "found".into(),
                options: self.domain.options.clone(),
                input: candidate.input.clone(),
                answer,
                key: input_key(trial)?,
                generated: true,
            },
            candidate,
            baseline: Vec::from_iter(self.context.accepted.iter().map(|_| OnceLock::new())),
            reach: Vec::from_iter(self.trackers.iter().map(|_| OnceLock::new())),
            subtasks: Vec::from_iter(placement.groups.iter().map(|it| it.name.clone())),
            costs_points: placement.costs_points(),
        }))
    }

    /// Handles a failure of the reference. It is an error only if the input is known to be legal,
    /// and else a warning: a validator may well let through what no generator would print.
    fn pass_over(&self, candidate: &Candidate, error: Error) -> Result<()> {
        if self.domain.spec().is_some() || candidate.is_from_generator() {
            let input = Excerpt::head(&candidate.input, SHOWN_INPUT).text;
            let error = error.during(format!("on an input from {}", candidate.origin));
            return Err(error.help(format!("the input starts {input:?}")));
        }
        let warning = Error::new("the reference fails on some inputs that the validators accept");
        let help = "they are passed over; a validator is too lax, or the reference is wrong";
        self.context.harness.engine.warn(&warning.help(help));
        Ok(())
    }

    pub fn is_met(&self, goal: usize, answered: &AnsweredCase, start: Start) -> Result<bool> {
        let verdict = |suspect, baseline| {
            let timeout = MutantTimeout { baseline, start };
            timeout.verdict(&self.context.harness, suspect, &answered.case)
        };
        let Goal { subtask, need, .. } = &self.list[goal];
        Ok(match need {
            _ if subtask.is_some_and(|it| !answered.subtasks.contains(&it.name)) => false,
            Need::Submission(_) if !answered.costs_points => false,
            Need::Mutant(mutant, original) => match self.baseline(*original, answered, start)? {
                None => false,
                baseline => verdict(mutant, baseline)? != Verdict::Ac,
            },
            Need::Submission(solution) => {
                let declared = solution.submission.expectation.overall;
                let verdict = verdict(&solution.runnable, None)?;
                !matches!(verdict, Verdict::Ac | Verdict::Je)
                    && declared.is_none_or(|declared| declared.contains(verdict))
            }
            Need::Bound(tracker, bound) => {
                let reach = get_or_try_init(&answered.reach[*tracker], || {
                    self.trackers[*tracker].of_case(&answered.case)
                })?;
                reach.get(bound) == Some(&true)
            }
        })
    }

    /// The input as a case, if every accepted solution passes it when started afresh.
    pub fn confirm(&self, input: &Data) -> Result<Option<AnsweredCase>> {
        let candidate = Candidate::new(input.clone(), "shrinking");
        let Some(answered) = self.answered(candidate, Start::Cold)? else {
            return Ok(None);
        };
        for accepted in 0..self.context.accepted.len() {
            if self.baseline(accepted, &answered, Start::Cold)?.is_none() {
                return Ok(None);
            }
        }
        Ok(Some(answered))
    }

    /// Those of `goals` that the case meets.
    pub fn met_by(&self, case: &AnsweredCase, goals: &GoalSet, start: Start) -> Result<GoalSet> {
        let mut met = GoalSet::new();
        for &goal in goals {
            if self.is_met(goal, case, start)? {
                met.insert(goal);
            }
        }
        Ok(met)
    }

    /// How an accepted solution fares on a case. `None`, with a warning, if it fails.
    fn baseline(
        &self,
        accepted: usize,
        answered: &AnsweredCase,
        start: Start,
    ) -> Result<Option<Baseline>> {
        let harness = &self.context.harness;
        let solution = &self.context.accepted[accepted];
        let case = &answered.case;
        let measure = || {
            let trial = self.domain.trial(&case.input, start, NEVER);
            let judged = harness.judge_confirmed(&solution.runnable, trial, &case.answer)?;
            if !judged.ruling.accepts() {
                let name = solution.name();
                let verdict = judged.ruling.verdict;
                let message = format!("{name} should pass, but gets {verdict} on a legal input");
                let help = "`judge stress` shrinks such an input; until it passes, none is added";
                harness.engine.warn(&Error::new(message).help(help));
            }
            Ok(judged.ruling.accepts().then_some(Baseline {
                time: judged.attempt.outcome.cpu,
                quickest: Duration::ZERO,
                credit: judged.ruling.credit,
            }))
        };
        get_or_try_init(&answered.baseline[accepted], measure).copied()
    }
}

/// The cell's value, from `work` if it is empty. Two threads may both do the work, which costs less
/// than one waiting for the other.
fn get_or_try_init<T>(cell: &OnceLock<T>, work: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(known) => Ok(known),
        None => work().map(|value| cell.get_or_init(|| value)),
    }
}
