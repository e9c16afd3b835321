//! What a suite lacks, and whether an input supplies it.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use crate::audit::bounds::{BoundTracker, ReachedBounds};
use crate::audit::context::{AuditContext, Solution};
use crate::audit::mutants::{Baseline, MutantTimeout, Outcomes};
use crate::audit::{Finding, catches};
use crate::data::{Data, Excerpt};
use crate::error::{Error, Result};
use crate::exec::{NEVER, Start};
use crate::program::Runnable;
use crate::search::{Candidate, Oracle, Patience, Sources};
use crate::suite::{ReadyCase, input_key};
use crate::trial::Trial;
use crate::verdict::Verdict;

const SHOWN_INPUT: usize = 400;

pub struct Goal<'a> {
    pub finding: Finding,
    want: Want<'a>,
}

enum Want<'a> {
    /// An input that this fails, and the accepted solution at this index passes.
    Mutant(Arc<Runnable>, usize),
    /// An input on which it gets the verdict that it is declared to get.
    Submission(&'a Solution),
    Bound(String),
}

/// A valid input with its answer, and what has been learnt of it so far.
pub struct AnsweredCase {
    pub specimen: Candidate,
    pub case: ReadyCase,
    /// How each accepted solution fares, or `None` if it fails.
    usual: Vec<OnceLock<Option<Baseline>>>,
    reach: OnceLock<ReachedBounds>,
}

pub struct Goals<'a> {
    pub context: &'a AuditContext<'a>,
    pub sources: &'a Sources<'a>,
    pub gaps: Vec<Goal<'a>>,
    tracker: BoundTracker<'a>,
    oracle: Oracle<'a>,
}

impl<'a> Goals<'a> {
    pub fn new(
        context: &'a AuditContext,
        sources: &'a Sources,
        outcomes: &Outcomes,
    ) -> Result<Self> {
        let harness = &context.harness;
        let survivors = Vec::from_iter(outcomes.survivors());
        context.stage("building survivors", survivors.len());
        let gaps = harness.engine.map_on_threads(&survivors, |mutant| {
            let built = mutant
                .build(harness)
                .map_err(|it| it.into_error(&mutant.id()))?;
            let is_original = |it: &Solution| std::ptr::eq(it, mutant.original);
            let original = context.accepted.iter().position(is_original);
            Ok(Goal {
                finding: mutant.finding(),
                want: Want::Mutant(built, original.unwrap_or_default()),
            })
        });
        let mut gaps: Vec<Goal> = gaps.into_iter().collect::<Result<_>>()?;
        let uncaught = context
            .wrong
            .iter()
            .filter(|it| it.failures().next().is_none());
        gaps.extend(uncaught.map(|solution| Goal {
            finding: catches::uncaught(solution.name()),
            want: Want::Submission(solution),
        }));
        let tracker = BoundTracker::new(harness);
        let missed = tracker.of_suite(context)?.into_iter().filter(|it| !it.1);
        gaps.extend(missed.map(|(bound, _)| Goal {
            finding: tracker.finding(&bound),
            want: Want::Bound(bound),
        }));
        gaps.retain(|gap| harness.problem.waiver_of(&gap.finding.id).is_none());
        Ok(Self {
            context,
            sources,
            gaps,
            tracker,
            oracle: Oracle::new(harness)?,
        })
    }

    /// Inputs made for the bounds, which a search would seldom hit by chance.
    pub fn at_bounds(&self, seed: u64) -> impl Iterator<Item = Candidate> {
        self.gaps.iter().filter_map(move |gap| match &gap.want {
            Want::Bound(bound) => Some(Candidate::new(
                self.tracker.draw_reaching(bound, seed)?,
                bound,
            )),
            _ => None,
        })
    }

    fn trial<'t>(&'t self, input: &'t Data, start: Start) -> Trial<'t> {
        Trial {
            start,
            ..self.sources.trial(input, NEVER)
        }
    }

    /// `None` for an input that is too hard for the reference.
    pub fn candidate(&self, specimen: Candidate, start: Start) -> Result<Option<AnsweredCase>> {
        let trial = self.trial(&specimen.input, start);
        let answer = self
            .oracle
            .answer(trial, Patience::Rationed(trial.limits.time));
        let answer = match answer {
            Ok(Some(answer)) => answer,
            Ok(None) => return Ok(None),
            Err(error) => return self.pass_over(&specimen, error).map(|()| None),
        };
        Ok(Some(AnsweredCase {
            case: ReadyCase {
                name: "found".into(),
                options: self.sources.options.clone(),
                input: specimen.input.clone(),
                answer,
                key: input_key(trial)?,
                generated: true,
            },
            specimen,
            usual: Vec::from_iter(self.context.accepted.iter().map(|_| OnceLock::new())),
            reach: OnceLock::new(),
        }))
    }

    /// The reference has failed. That is its own fault only if the input is known to be legal: a
    /// validator may well let through what no generator would print.
    fn pass_over(&self, specimen: &Candidate, error: Error) -> Result<()> {
        if self.sources.spec().is_some() || specimen.is_printed() {
            let input = Excerpt::head(&specimen.input, SHOWN_INPUT).text;
            let error = error.during(format!("on an input from {}", specimen.origin));
            return Err(error.help(format!("the input starts {input:?}")));
        }
        let warning = Error::new("the reference fails on some inputs that the validators accept");
        let help = "they are passed over; a validator is too lax, or the reference is wrong";
        self.context.harness.engine.warn(&warning.help(help));
        Ok(())
    }

    pub fn closes(&self, gap: usize, candidate: &AnsweredCase, start: Start) -> Result<bool> {
        let verdict = |suspect, usual| {
            MutantTimeout {
                baseline: usual,
                start,
            }
            .verdict(&self.context.harness, suspect, &candidate.case)
        };
        Ok(match &self.gaps[gap].want {
            Want::Mutant(mutant, original) => match self.usual(*original, candidate, start)? {
                None => false,
                usual => verdict(mutant, usual)? != Verdict::Ac,
            },
            Want::Submission(solution) => {
                let declared = solution.submission.expectation.overall;
                let verdict = verdict(&solution.runnable, None)?;
                !matches!(verdict, Verdict::Ac | Verdict::Je)
                    && declared.is_none_or(|declared| declared.contains(verdict))
            }
            Want::Bound(bound) => {
                let reach = learn(&candidate.reach, || self.tracker.of_case(&candidate.case))?;
                reach.get(bound) == Some(&true)
            }
        })
    }

    /// The case and the gaps that it closes from a cold start, if no accepted solution fails it.
    pub fn confirm(
        &self,
        input: &Data,
        gaps: &[usize],
    ) -> Result<Option<(AnsweredCase, Vec<usize>)>> {
        let specimen = Candidate::new(input.clone(), "shrinking");
        let Some(candidate) = self.candidate(specimen, Start::Cold)? else {
            return Ok(None);
        };
        for accepted in 0..self.context.accepted.len() {
            if self.usual(accepted, &candidate, Start::Cold)?.is_none() {
                return Ok(None);
            }
        }
        let mut closed = Vec::new();
        for &gap in gaps {
            closed.extend(self.closes(gap, &candidate, Start::Cold)?.then_some(gap));
        }
        Ok(Some((candidate, closed)))
    }

    fn usual(
        &self,
        accepted: usize,
        candidate: &AnsweredCase,
        start: Start,
    ) -> Result<Option<Baseline>> {
        let (harness, solution) = (&self.context.harness, &self.context.accepted[accepted]);
        let case = &candidate.case;
        let measure = || {
            let judged = harness.judge_confirmed(
                &solution.runnable,
                self.trial(&case.input, start),
                &case.answer,
            )?;
            if !judged.ruling.accepts() {
                let (name, verdict) = (solution.name(), judged.ruling.verdict);
                let warning = Error::new(format!(
                    "{name} should pass, but gets {verdict} on a legal input"
                ));
                let help = "`judge stress` shrinks such an input; until it passes, none is added";
                harness.engine.warn(&warning.help(help));
            }
            Ok(judged.ruling.accepts().then_some(Baseline {
                time: judged.attempt.outcome.cpu,
                quickest: Duration::ZERO,
                credit: judged.ruling.credit,
            }))
        };
        learn(&candidate.usual[accepted], measure).copied()
    }
}

/// Two threads may both do the work, which costs less than one waiting for the other.
fn learn<T>(cell: &OnceLock<T>, work: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(known) => Ok(known),
        None => work().map(|value| cell.get_or_init(|| value)),
    }
}
