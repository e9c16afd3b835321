//! What the search of `stress` does with each input: it tests it, and gathers feedback.
//!
//! These runs are usually warm, so they only screen. `confirm.rs` has the last word.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use super::confirm::Passes;
use super::plan::StressPlan;
use super::tester::{AnswerFrom, Outcome, Run, Tester};
use super::variety::Variety;
use crate::feedback::{FEEDBACKS, LARGEST_PARENT, RunData};
use crate::tally::Tally;
use crate::tracers::Traced;
use crate::{Candidate, Dictionary, Domain, Mode, Tested, Tracers};
use judge_exec::data::Data;
use judge_exec::error::{Error, Result};
use judge_exec::process::{Cancel, Start};
use judge_judging::trial::Trial;

/// The places of the programs among the tracers.
const SOLUTION: usize = 0;
const REFERENCE: usize = 1;
/// Programs that take this long on a small input may be looping, because it is invalid.
const HANG: Duration = Duration::from_millis(250);

/// The test of one search.
pub struct Screen<'a> {
    pub plan: &'a StressPlan<'a>,
    pub tester: &'a Tester<'a>,
    /// The domain of the sources, which may have skipped the validators.
    pub drawn_from: &'a Domain<'a>,
    pub tracers: &'a Tracers<'a>,
    pub dictionary: &'a Dictionary,
    pub notes: Notes,
}

/// What a search has seen, for the checks at its end.
#[derive(Default)]
pub struct Notes {
    pub passes: Passes,
    pub variety: Variety,
    /// The new inputs that were run.
    pub tried: Tally,
    /// How many inputs `skip-answer` has ruled out.
    pub illegal: AtomicU64,
    /// The first failure of the reference or the checker that the search went on from.
    pub deferred: OnceLock<Error>,
}

impl Screen<'_> {
    /// Finds the solution's run, if that is a failure.
    pub fn test(&self, candidate: &Candidate, start: Start, cancel: Cancel) -> Result<Tested<Run>> {
        let started = Instant::now();
        let is_new = !candidate.is_own_case();
        let tester = self.tester.for_input(candidate);
        let trial = tester.domain.trial(&candidate.input, start, cancel);

        let traced = self.trace(candidate, cancel)?;
        let outcome = match self.agreed_answer(&traced, trial)? {
            None => tester.test(trial, self.answer_from(candidate)),
            answer => Ok(Outcome::Passed {
                answer,
                cpu: Duration::ZERO,
            }),
        };
        if is_new && !cancel() {
            self.notes.tried.note(&candidate.input);
        }
        if is_new && self.proves_invalid(&outcome, trial, started)? {
            return Ok(Tested::unguided(None));
        }

        let (answer, cpu, found) = match outcome {
            Ok(Outcome::Passed { answer, cpu }) => {
                self.notes.passes.note(candidate, answer.as_ref(), cpu);
                self.notes.variety.note(&candidate.input, answer.as_ref());
                (answer, cpu, None)
            }
            Ok(Outcome::Failed(run)) => (run.answer.clone(), run.cpu(), Some(*run)),
            Ok(Outcome::Unanswered { cpu, crash }) => {
                self.notes.passes.note(candidate, None, cpu);
                if let Some(crash) = crash {
                    tester.reference.excuse(crash);
                }
                (None, cpu, None)
            }
            // Its branches are still of use, since a mutation of it may be legal.
            Ok(Outcome::Illegal) => {
                self.notes.illegal.fetch_add(1, Relaxed);
                (None, Duration::ZERO, None)
            }
            Ok(Outcome::Cancelled) => return Ok(Tested::unguided(None)),
            Err(error) if is_new && self.outlasts_errors() && !cancel() => {
                self.notes.deferred.get_or_init(|| error);
                return Ok(Tested::unguided(None));
            }
            Err(error) => return Err(error),
        };
        if self.plan.mode == Mode::Exhaustive {
            return Ok(Tested::unguided(found));
        }

        let traces = Vec::from_iter(traced.into_iter().map(|run| run.trace));
        let is_timed = self.plan.mode == Mode::Slowest || candidate.preview_of.is_some();
        let data = RunData {
            answer: answer.as_ref(),
            cpu: is_timed.then_some(cpu),
            traces: &traces,
            ..RunData::new(candidate, self.dictionary)?
        };
        let mut signals = data.signals();
        for (own, feedback) in signals.by_feedback.iter_mut().zip(FEEDBACKS) {
            if !self.plan.uses(feedback.name) {
                own.clear();
            }
        }
        Ok(Tested { signals, found })
    }

    /// Whether the search goes on after the reference or the checker has failed on a new input.
    /// Under a guessed description, that input may be illegal. And a jury's programs, which the user
    /// cannot mend, often fail on a corner that the jury's own cases lack.
    fn outlasts_errors(&self) -> bool {
        let is_package = !self.tester.domain.harness.problem.verify_answers;
        self.plan.guess.is_some() || is_package
    }

    fn answer_from<'c>(&self, candidate: &'c Candidate) -> AnswerFrom<'c> {
        match (self.plan.mode, candidate.answer_file()) {
            (Mode::Slowest, _) => AnswerFrom::Nowhere,
            (Mode::Exhaustive, _) => AnswerFrom::Reference,
            (_, Some(path)) => AnswerFrom::File(path),
            (_, None) => AnswerFrom::QuickReference,
        }
    }

    /// Runs the instrumented builds, if the input's source wants that.
    fn trace(&self, candidate: &Candidate, cancel: Cancel) -> Result<Vec<Traced>> {
        if !candidate.traced {
            return Ok(Vec::new());
        }
        let input = &candidate.input;
        let reference = self.tester.reference;
        let of_solution = self.tracers.trace(SOLUTION, input, cancel)?;
        if self.plan.mode == Mode::Slowest || reference.is_likely_too_hard(input)? {
            return Ok(vec![of_solution]);
        }
        if let Some(known) = reference.cache.reference_trace(input) {
            return Ok(vec![of_solution, known]);
        }
        let mut of_reference = self.tracers.trace(REFERENCE, input, cancel)?;
        reference.cache.note_reference_trace(input, &of_reference);
        // Drop a trace that was cut short: an input that is merely too slow for a brute force
        // shows nothing new.
        of_reference.trace.take_if(|trace| trace.cut_short);
        Ok(vec![of_solution, of_reference])
    }

    /// The answer, if both instrumented builds ran and agree. The ordinary builds then need not
    /// run. Anything else is for them to decide.
    fn agreed_answer(&self, traced: &[Traced], trial: Trial) -> Result<Option<Data>> {
        let harness = self.tester.domain.harness;
        let problem = harness.problem;
        let output_of = |program: usize| traced.get(program)?.output.as_ref();
        let (Some(output), Some(printed)) = (output_of(SOLUTION), output_of(REFERENCE)) else {
            return Ok(None);
        };
        if trial.start == Start::Cold || problem.interactor.is_some() || problem.passes > 1 {
            return Ok(None);
        }
        let answer = harness.as_answer(printed.clone(), trial)?;
        let is_accepted = || (harness.check(trial, output, &answer)).is_ok_and(|it| it.accepts());
        if problem.skips(&answer) || !is_accepted() {
            return Ok(None);
        }
        self.tester.reference.count_compared(trial.input)?;
        Ok(Some(answer))
    }

    /// Where the sources may have skipped the validators, asks them about an input on which
    /// something went wrong.
    fn proves_invalid(
        &self,
        outcome: &Result<Outcome>,
        trial: Trial,
        started: Instant,
    ) -> Result<bool> {
        let Some(trust) = &self.drawn_from.trust else {
            return Ok(false);
        };
        let went_wrong = matches!(
            outcome,
            Err(_) | Ok(Outcome::Failed(_) | Outcome::Unanswered { crash: Some(_), .. })
        );
        let may_have_hung = started.elapsed() > HANG && trial.input.len() <= LARGEST_PARENT;
        let is_suspect = went_wrong || may_have_hung && trust.has_seen_rejection();
        if !is_suspect || self.drawn_from.is_valid(trial.input, trial.cancel)? {
            return Ok(false);
        }
        if may_have_hung || started.elapsed() > trial.limits.time {
            trust.withdraw();
        }
        Ok(true)
    }
}
