//! What `stress` does with each input: look for a failure, and gather feedback.

use std::sync::OnceLock;
use std::time::{Duration, Instant};

use super::candidate::MadeBy;
use super::examine::{Examiner, Observation};
use super::feedback::{LARGEST_PARENT, RunData};
use super::recheck::Passes;
use super::tally::Tally;
use super::tracers::Traced;
use super::variety::Variety;
use super::{Candidate, Dictionary, Domain, Mode, Tested, Tracers, Wait};
use judge_exec::data::Data;
use judge_exec::error::{Error, Result};
use judge_exec::process::{Cancel, Start};
use judge_judging::trial::{Attempt, Trial};

/// The places of the programs among the tracers.
const SOLUTION: usize = 0;
const REFERENCE: usize = 1;
/// The reference gets this many times the solution's time, so that one as good is never cut short.
const REFERENCE_SLOWDOWN: u32 = 10;
/// Programs that take this long on a small input may be looping, because it is invalid.
const HANG: Duration = Duration::from_millis(250);

/// Tests the inputs of one search.
pub struct Tester<'a> {
    pub examiner: &'a Examiner<'a>,
    /// The domain of the sources, which may have spared the validators.
    pub drawn_from: &'a Domain<'a>,
    pub tracers: &'a Tracers<'a>,
    pub dictionary: &'a Dictionary,
    pub mode: Mode,
    pub passes: Passes,
    pub variety: Variety,
    /// The new inputs that were run.
    pub tried: Tally,
    /// Under a guessed description, an input on which the reference or the checker fails may be
    /// illegal. So the search goes on, and the first such error is kept here.
    pub put_off: Option<OnceLock<Error>>,
}

impl Tester<'_> {
    pub fn test(
        &self,
        candidate: &Candidate,
        start: Start,
        cancel: Cancel,
    ) -> Result<Tested<Observation>> {
        let started = Instant::now();
        let tested = self.run(candidate, start, cancel);
        if matches!(candidate.made_by, MadeBy::Suite { .. }) {
            return tested;
        }
        if !cancel() {
            self.tried.note(&candidate.input);
        }
        if let Some(trust) = &self.drawn_from.trust {
            let has_failed = !tested.as_ref().is_ok_and(|it| it.found.is_none());
            let may_have_hung = started.elapsed() > HANG && candidate.input.len() <= LARGEST_PARENT;
            let is_suspect = has_failed || may_have_hung && trust.has_seen_rejection();
            if is_suspect
                && !self
                    .drawn_from
                    .passes_validators(&candidate.input, cancel)?
            {
                if may_have_hung || started.elapsed() > self.drawn_from.harness.limits.time {
                    trust.withdraw();
                }
                return Ok(Tested::unguided(None));
            }
        }
        match (tested, &self.put_off) {
            (Err(error), Some(first)) if !cancel() => {
                first.get_or_init(|| error);
                Ok(Tested::unguided(None))
            }
            (tested, _) => tested,
        }
    }

    fn run(
        &self,
        candidate: &Candidate,
        start: Start,
        cancel: Cancel,
    ) -> Result<Tested<Observation>> {
        let examiner = self.examiner.for_input(candidate);
        let trial = examiner.domain.trial(&candidate.input, start, cancel);
        if self.mode == Mode::Exhaustive {
            let run = examiner.examine(trial, |_| examiner.oracle.answer(trial, Wait::Insist))?;
            self.note_if_passed(candidate, &run);
            return Ok(Tested::unguided(examiner.failure(run, trial)?));
        }
        let (mut traces, mut agreed) = (Vec::new(), None);
        if candidate.traced {
            let mut runs = vec![self.tracers.trace(SOLUTION, trial.input, cancel)?];
            if self.mode != Mode::Slowest && examiner.oracle.is_within_reach(trial.input)? {
                runs.push(self.tracers.trace_cached(REFERENCE, trial.input, cancel)?);
                agreed = self.agreed_answer(&runs, trial)?;
            }
            traces.extend(runs.into_iter().map(|run| run.trace));
            // To outlast a brute force is no progress.
            traces
                .iter_mut()
                .skip(REFERENCE)
                .for_each(|it| drop(it.take_if(|trace| trace.cut_short)));
        }
        let run = match agreed {
            Some(_) => None,
            None => Some(self.judged(&examiner, candidate, trial)?),
        };
        match &run {
            Some(run) => self.note_if_passed(candidate, run),
            None => self.note_pass(candidate, agreed.as_ref(), Duration::ZERO),
        }
        let data = RunData {
            answer: run
                .as_ref()
                .map_or(agreed.as_ref(), |run| run.answer.as_ref()),
            cpu: run
                .as_ref()
                .filter(|_| self.mode == Mode::Slowest || candidate.preview_of.is_some())
                .map(Observation::cpu),
            traces: &traces,
            ..RunData::new(candidate, self.dictionary)?
        };
        Ok(Tested {
            signals: data.signals(),
            found: run.map_or(Ok(None), |run| examiner.failure(run, trial))?,
        })
    }

    fn note_if_passed(&self, candidate: &Candidate, run: &Observation) {
        if run.judged.ruling.accepts() {
            self.note_pass(candidate, run.answer.as_ref(), run.cpu());
        }
    }

    fn note_pass(&self, candidate: &Candidate, answer: Option<&Data>, cpu: Duration) {
        self.passes.note(candidate, answer, cpu);
        if let Some(answer) = answer {
            self.variety.note(&candidate.input, answer);
        }
    }

    /// The answer, if both instrumented builds ran and agree. The ordinary ones are then spared.
    /// Anything else is for the ordinary builds to decide.
    fn agreed_answer(&self, runs: &[Traced], trial: Trial) -> Result<Option<Data>> {
        let harness = self.examiner.domain.harness;
        let is_plain = trial.start == Start::Warm
            && harness.problem.interactor.is_none()
            && harness.problem.passes == 1;
        let (Some(solution), Some(reference), true) =
            (&runs[SOLUTION].attempt, &runs[REFERENCE].attempt, is_plain)
        else {
            return Ok(None);
        };
        let answer = harness.as_answer(reference.output.clone(), trial)?;
        if harness.problem.skips(&answer)
            || !harness
                .check(trial, &solution.output, &answer)
                .is_ok_and(|it| it.accepts())
        {
            return Ok(None);
        }
        self.examiner.oracle.note(trial.input)?;
        Ok(Some(answer))
    }

    fn judged(
        &self,
        examiner: &Examiner,
        candidate: &Candidate,
        trial: Trial,
    ) -> Result<Observation> {
        let stored = match &candidate.made_by {
            MadeBy::Suite { answer, .. } => answer.as_deref(),
            _ => None,
        };
        examiner.examine(trial, |attempt: &Attempt| match stored {
            _ if self.mode == Mode::Slowest => Ok(None),
            Some(path) => {
                examiner.oracle.note(trial.input)?;
                examiner.domain.harness.read_answer(path, trial).map(Some)
            }
            None => {
                let time = (attempt.outcome.cpu * REFERENCE_SLOWDOWN).min(trial.limits.time * 2);
                examiner.oracle.answer(trial, Wait::Rationed(time))
            }
        })
    }
}
