//! What a suite lacks, and whether an input supplies it.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use crate::audit::bounds::{Gauge, Reach};
use crate::audit::mutants::{Leash, Outcomes, Usual};
use crate::audit::standing::{Solution, Standing};
use crate::audit::{Finding, catches};
use crate::data::{Data, Excerpt};
use crate::exec::NEVER;
use crate::fault::{Fault, Result};
use crate::program::Runnable;
use crate::search::{Oracle, Patience, Specimen, Supply};
use crate::suite::{ReadyCase, input_key};
use crate::trial::Trial;
use crate::verdict::Verdict;

const SHOWN_INPUT: usize = 400;

pub struct Gap<'a> {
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

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Run {
    Warm,
    Cold,
}

/// A valid input with its answer, and what has been learnt of it so far.
pub struct Candidate {
    pub specimen: Specimen,
    pub case: ReadyCase,
    /// How each accepted solution fares, or `None` if it fails.
    usual: Vec<OnceLock<Option<Usual>>>,
    reach: OnceLock<Reach>,
}

pub struct Bench<'a> {
    pub standing: &'a Standing<'a>,
    pub supply: &'a Supply<'a>,
    pub gaps: Vec<Gap<'a>>,
    gauge: Gauge<'a>,
    oracle: Oracle<'a>,
}

impl<'a> Bench<'a> {
    pub fn new(standing: &'a Standing, supply: &'a Supply, outcomes: &Outcomes) -> Result<Self> {
        let harness = &standing.harness;
        let survivors = Vec::from_iter(outcomes.survivors());
        standing.stage("building survivors", survivors.len());
        let gaps = harness.engine.map_on_threads(&survivors, |mutant| {
            let built = mutant
                .build(harness)
                .map_err(|it| it.into_fault(&mutant.id()))?;
            let is_original = |it: &Solution| std::ptr::eq(it, mutant.original);
            let original = standing.accepted.iter().position(is_original);
            Ok(Gap {
                finding: mutant.finding(),
                want: Want::Mutant(built, original.unwrap_or_default()),
            })
        });
        let mut gaps: Vec<Gap> = gaps.into_iter().collect::<Result<_>>()?;
        let uncaught = standing
            .wrong
            .iter()
            .filter(|it| it.failures().next().is_none());
        gaps.extend(uncaught.map(|solution| Gap {
            finding: catches::uncaught(solution.name()),
            want: Want::Submission(solution),
        }));
        let gauge = Gauge::new(harness);
        let missed = gauge.of_suite(standing)?.into_iter().filter(|it| !it.1);
        gaps.extend(missed.map(|(bound, _)| Gap {
            finding: gauge.finding(&bound),
            want: Want::Bound(bound),
        }));
        gaps.retain(|gap| harness.problem.waiver_of(&gap.finding.id).is_none());
        Ok(Self {
            standing,
            supply,
            gaps,
            gauge,
            oracle: Oracle::new(harness)?,
        })
    }

    /// Inputs made for the bounds, which a search would seldom hit by chance.
    pub fn at_bounds(&self, seed: u64) -> impl Iterator<Item = Specimen> {
        self.gaps.iter().filter_map(move |gap| match &gap.want {
            Want::Bound(bound) => {
                Some(Specimen::new(self.gauge.draw_reaching(bound, seed)?, bound))
            }
            _ => None,
        })
    }

    fn trial<'t>(&'t self, input: &'t Data, run: Run) -> Trial<'t> {
        Trial {
            warm: run == Run::Warm,
            ..self.supply.trial(input, NEVER)
        }
    }

    /// `None` for an input that is too hard for the reference.
    pub fn candidate(&self, specimen: Specimen, run: Run) -> Result<Option<Candidate>> {
        let trial = self.trial(&specimen.input, run);
        let answer = self
            .oracle
            .answer(trial, Patience::Rationed(trial.limits.time));
        let answer = match answer {
            Ok(Some(answer)) => answer,
            Ok(None) => return Ok(None),
            Err(fault) => return self.pass_over(&specimen, fault).map(|()| None),
        };
        Ok(Some(Candidate {
            case: ReadyCase {
                name: "found".into(),
                options: self.supply.options.clone(),
                input: specimen.input.clone(),
                answer,
                key: input_key(trial)?,
                generated: true,
            },
            specimen,
            usual: Vec::from_iter(self.standing.accepted.iter().map(|_| OnceLock::new())),
            reach: OnceLock::new(),
        }))
    }

    /// The reference has failed. That is its own fault only if the input is known to be legal: a
    /// validator may well let through what no generator would print.
    fn pass_over(&self, specimen: &Specimen, fault: Fault) -> Result<()> {
        if self.supply.spec().is_some() || specimen.is_printed() {
            let input = Excerpt::head(&specimen.input, SHOWN_INPUT).text;
            let fault = fault.during(format!("on an input from {}", specimen.origin));
            return Err(fault.help(format!("the input starts {input:?}")));
        }
        let warning = Fault::new("the reference fails on some inputs that the validators accept");
        let help = "they are passed over; a validator is too lax, or the reference is wrong";
        self.standing.harness.engine.warn(&warning.help(help));
        Ok(())
    }

    pub fn closes(&self, gap: usize, candidate: &Candidate, run: Run) -> Result<bool> {
        let verdict = |suspect, usual| {
            let warm = run == Run::Warm;
            Leash { usual, warm }.verdict(&self.standing.harness, suspect, &candidate.case)
        };
        Ok(match &self.gaps[gap].want {
            Want::Mutant(mutant, original) => match self.usual(*original, candidate, run)? {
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
                let reach = learn(&candidate.reach, || self.gauge.of_case(&candidate.case))?;
                reach.get(bound) == Some(&true)
            }
        })
    }

    /// The case and the gaps that it closes from a cold start, if no accepted solution fails it.
    pub fn confirm(&self, input: &Data, gaps: &[usize]) -> Result<Option<(Candidate, Vec<usize>)>> {
        let specimen = Specimen::new(input.clone(), "shrinking");
        let Some(candidate) = self.candidate(specimen, Run::Cold)? else {
            return Ok(None);
        };
        for accepted in 0..self.standing.accepted.len() {
            if self.usual(accepted, &candidate, Run::Cold)?.is_none() {
                return Ok(None);
            }
        }
        let mut closed = Vec::new();
        for &gap in gaps {
            closed.extend(self.closes(gap, &candidate, Run::Cold)?.then_some(gap));
        }
        Ok(Some((candidate, closed)))
    }

    fn usual(&self, accepted: usize, candidate: &Candidate, run: Run) -> Result<Option<Usual>> {
        let (harness, solution) = (&self.standing.harness, &self.standing.accepted[accepted]);
        let case = &candidate.case;
        let judge = |run| {
            harness.judge(
                &solution.runnable,
                self.trial(&case.input, run),
                &case.answer,
            )
        };
        let measure = || {
            let judged = match judge(run)? {
                judged if !judged.ruling.accepts() && run == Run::Warm => judge(Run::Cold)?,
                judged => judged,
            };
            if !judged.ruling.accepts() {
                let (name, verdict) = (solution.name(), judged.ruling.verdict);
                let warning = Fault::new(format!(
                    "{name} should pass, but gets {verdict} on a legal input"
                ));
                let help = "`judge stress` shrinks such an input; until it passes, none is added";
                harness.engine.warn(&warning.help(help));
            }
            Ok(judged.ruling.accepts().then_some(Usual {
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
