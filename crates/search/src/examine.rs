//! One solution on one input: does it fail, does it fail cold, and does it fail every time?

use std::time::Duration;

use super::candidate::MadeBy;
use super::oracle::{Oracle, Wait};
use super::{Candidate, Domain};
use judge_exec::data::Data;
use judge_exec::error::{Context, Error, Result, shown};
use judge_exec::process::{Breach, Cancel, NEVER, Start};
use judge_exec::program::Runnable;
use judge_exec::store::{Key, Section};
use judge_exec::verdict::Verdict;
use judge_judging::check::{Checker, Ruling};
use judge_judging::trial::{Attempt, Harness, Judged, Trial, confirm_failure};

/// A shrunk TLE must take 1.5 times the limit on any later run, so it is held to a little more.
const TLE_MARGIN: f64 = 1.7;
/// This part of the time limit shows a hang as well as the whole.
const SHORT_LIMIT_DIVISOR: u32 = 10;
/// A smaller input that is this much slower fails in some other way, not worth waiting for.
const SLOWDOWN: u32 = 10;
const SLOWDOWN_SLACK: Duration = Duration::from_millis(200);
/// A run that used less than this part of the limit and still did not end was blocked.
const BLOCKED_DIVISOR: u32 = 8;

/// A run of the solution, with the answer if there is one.
#[derive(Clone)]
pub struct Observation {
    pub judged: Judged,
    pub answer: Option<Data>,
}

impl Observation {
    pub fn verdict(&self) -> Verdict {
        self.judged.ruling.verdict
    }

    pub fn cpu(&self) -> Duration {
        self.judged.attempt.outcome.cpu
    }
}

/// A failure that cold runs have confirmed.
pub struct Failure {
    pub candidate: Candidate,
    pub observation: Observation,
    /// Whether some cold runs got another verdict.
    pub flaky: bool,
}

/// How closely a run for shrinking follows a real one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RunMode {
    /// Warm, and with a part of the time limit.
    ShortLimit,
    Warm,
    Cold,
}

/// Runs one solution, and compares it with the reference.
#[derive(Clone)]
pub struct Examiner<'a> {
    pub domain: Domain<'a>,
    pub solution: &'a Runnable,
    pub oracle: &'a Oracle<'a>,
}

impl<'a> Examiner<'a> {
    /// A case of the suite is run with its own options, and so are the inputs shrunk from it.
    pub fn for_input(&self, candidate: &Candidate) -> Self {
        let mut examiner = self.clone();
        if let MadeBy::Suite { options, .. } = &candidate.made_by {
            examiner.domain.options = options.clone();
        }
        examiner
    }

    fn harness(&self) -> &'a Harness<'a> {
        self.domain.harness
    }

    /// Whether an interactor has the last word, or a description must do without a reference.
    pub fn needs_no_answer(&self) -> bool {
        let problem = self.harness().problem;
        !problem.has_checker() || !problem.needs_answers() && problem.reference.is_none()
    }

    /// Runs the solution, and then asks for the answer, which only a finished run needs. Without
    /// an answer, any output is right.
    pub fn examine(
        &self,
        trial: Trial,
        answer: impl FnOnce(&Attempt) -> Result<Option<Data>>,
    ) -> Result<Observation> {
        let attempt = self.harness().attempt(self.solution, trial, 0)?;
        self.compare(attempt, trial, answer)
    }

    fn compare(
        &self,
        attempt: Attempt,
        trial: Trial,
        ask: impl FnOnce(&Attempt) -> Result<Option<Data>>,
    ) -> Result<Observation> {
        let about = |error| self.about(trial.input, error);
        let verdict = attempt.failure.as_ref().map(|failure| failure.verdict);
        // How much output is too much depends on the answer.
        let too_long = verdict == Some(Verdict::Ole) && trial.limits.output.is_none();
        let mut answer = None;
        if self.needs_no_answer() {
            self.oracle.note(trial.input)?;
        } else if verdict.is_none() || too_long {
            answer = ask(&attempt).map_err(about)?;
        }
        let run = match too_long {
            true => self.observe(trial, answer)?,
            false => self.concluded(attempt, trial, answer)?,
        };
        // With no answer to compare, only this shows that the input can be passed at all.
        let is_unproven = !run.judged.ruling.accepts() && self.needs_no_answer();
        if is_unproven && self.harness().can_build_reference() && !(trial.cancel)() {
            self.harness().answer(trial).map_err(about)?;
        }
        Ok(run)
    }

    /// The run, if it is a failure. Under `skip-answer`, only an answer shows that its input is legal.
    pub fn failure(&self, run: Observation, trial: Trial) -> Result<Option<Observation>> {
        let is_failure = !run.judged.ruling.accepts();
        Ok((is_failure && (run.answer.is_some() || self.has_legal_answer(trial)?)).then_some(run))
    }

    pub fn has_legal_answer(&self, trial: Trial) -> Result<bool> {
        if self.harness().problem.skip_answer.is_none() {
            return Ok(true);
        }
        let trial = Trial {
            limits: self.harness().limits,
            ..trial
        };
        Ok(self
            .oracle
            .answer(trial, Wait::Brief(trial.limits.time * 2))?
            .is_some())
    }

    /// A run against an answer that is known already. Without one, any output is right.
    pub fn observe(&self, trial: Trial, answer: Option<Data>) -> Result<Observation> {
        let attempt =
            self.harness()
                .attempt(self.solution, trial, answer.as_ref().map_or(0, Data::len))?;
        self.concluded(attempt, trial, answer)
    }

    /// Checks the output of a run that has been made.
    pub fn concluded(
        &self,
        attempt: Attempt,
        trial: Trial,
        answer: Option<Data>,
    ) -> Result<Observation> {
        if answer.is_none() && attempt.failure.is_none() && !self.needs_no_answer() {
            let ruling = Ruling::new(Verdict::Ac, "");
            return Ok(Observation {
                judged: Judged { attempt, ruling },
                answer,
            });
        }
        let judged = self.harness().conclude(
            self.solution,
            attempt,
            trial,
            &answer.clone().unwrap_or_default(),
        )?;
        if judged.ruling.verdict == Verdict::Je && !(trial.cancel)() {
            return Err(self.about(
                trial.input,
                Error::new("the checker or the interactor failed").detail(judged.ruling.message),
            ));
        }
        Ok(Observation { judged, answer })
    }

    /// Keeps an input in the cache, and gives its path.
    pub fn keep(&self, input: &Data) -> Result<String> {
        let digest = input.digest().context("cannot read an input")?;
        let key = Key::new("counterexample").with(digest.as_bytes());
        let path = self.harness().engine.store.keep_file(
            Section::Counterexamples,
            key,
            "input.in",
            input,
        )?;
        Ok(path.to_string_lossy().into_owned())
    }

    /// An error of the problem's programs, with the input that brought it about.
    pub fn about(&self, input: &Data, error: Error) -> Error {
        let Ok(path) = self.keep(input) else {
            return error;
        };
        let place = format!("the input is in {}", shown(path.as_ref()));
        match error.help.clone() {
            Some(help) => error.help(format!("{place}; {help}")),
            None => error.help(place),
        }
    }

    /// Whether cold runs of the validators accept an input. A case of the suite meets them only here.
    pub fn is_valid_cold(&self, candidate: &Candidate) -> Result<bool> {
        let trial = self.domain.trial(&candidate.input, Start::Cold, NEVER);
        let Some(objection) = self.harness().validate_by_programs(trial)? else {
            return Ok(true);
        };
        let activity = format!(
            "an input from {} is invalid, and is left out",
            candidate.origin
        );
        self.harness()
            .engine
            .left_undone(&objection.during(activity));
        Ok(false)
    }

    /// The answer that a failure is confirmed against: a case's own, or that of a cold reference.
    fn cold_answer(
        &self,
        candidate: &Candidate,
        seen: &Observation,
        trial: Trial,
    ) -> Result<Option<Data>> {
        let Some(answer) = &seen.answer else {
            return Ok(None);
        };
        let MadeBy::Suite {
            answer: Some(path), ..
        } = &candidate.made_by
        else {
            return self.oracle.confirmed_answer(trial, Wait::Long);
        };
        // Shrinking will go by the reference, which must then be right here.
        if let Some(output) = self
            .oracle
            .confirmed_answer(trial, Wait::Brief(trial.limits.time))?
            && self.harness().problem.passes == 1
        {
            let complaint = "the answer file and the reference disagree";
            self.harness()
                .insist(trial, &output, answer, complaint)
                .map_err(|it| it.in_file(path))?;
        }
        Ok(Some(answer.clone()))
    }

    /// Runs a failing input again, cold and alone, and the reference too.
    pub fn confirm(&self, candidate: Candidate, seen: &Observation) -> Result<Option<Failure>> {
        let input = &candidate.input;
        let trial = self.domain.trial(input, Start::Cold, NEVER);
        let answer = self
            .cold_answer(&candidate, seen, trial)
            .map_err(|it| self.about(input, it))?;
        // The run that was seen may owe its verdict to a warm reference or checker.
        let mut seen = seen.judged.clone();
        seen.attempt.doubtful |= seen.attempt.failure.is_none();
        let rerun = || Ok(self.observe(trial, answer.clone())?.judged);
        let Some(confirmation) = confirm_failure(&seen, rerun)? else {
            return Ok(None);
        };
        let failure = Observation {
            judged: confirmation.judged,
            answer,
        };
        if let (Verdict::Wa, Some(answer), Checker::Programs(..) | Checker::Described(_)) =
            (failure.verdict(), &failure.answer, &self.harness().checker)
            && self.harness().problem.passes == 1
        {
            let complaint = "the checker rejects the reference's own output";
            self.harness()
                .insist(trial, answer, answer, complaint)
                .map_err(|error| self.about(input, error))?;
        }
        Ok(Some(Failure {
            candidate,
            observation: failure,
            flaky: confirmation.flaky,
        }))
    }

    /// The failure on a smaller input, if it is of the same kind as `model`.
    pub fn fails_like(
        &self,
        model: &Observation,
        mode: RunMode,
        input: &Data,
        cancel: Cancel,
    ) -> Result<Option<Observation>> {
        let start = if mode == RunMode::Cold {
            Start::Cold
        } else {
            Start::Warm
        };
        let mut trial = self.domain.trial(input, start, cancel);
        if model.verdict() == Verdict::Tle {
            if mode == RunMode::ShortLimit {
                trial.limits.time /= SHORT_LIMIT_DIVISOR;
            }
            let slow = self.clearly_slow(trial)?;
            return slow.map_or(Ok(None), |run| self.failure(run, trial));
        }
        trial.limits.time = (model.cpu() * SLOWDOWN + SLOWDOWN_SLACK).min(trial.limits.time);
        let answer = || {
            self.oracle
                .answer(trial, Wait::Brief(self.harness().limits.time * 2))
        };
        let run = if model.answer.is_some() {
            let attempt = || self.harness().attempt(self.solution, trial, 0);
            let (attempt, answer) = rayon::join(attempt, answer);
            self.compare(attempt?, trial, |_| answer)
        } else {
            self.examine(trial, |_| Ok(None))
        };
        let failure = run
            .and_then(|run| self.failure(run, trial))
            .unwrap_or_else(|error| {
                if !cancel() {
                    // Without its details, the warning is the same for every input, and is shown once.
                    let warning =
                        Error::new(&error.message).during("a smaller input is passed over");
                    self.harness().engine.warn(&warning);
                }
                None
            });
        Ok(failure.filter(|failure| failure.verdict() == model.verdict()))
    }

    fn clearly_slow(&self, trial: Trial) -> Result<Option<Observation>> {
        let mut allowance = self.harness().allowance(self.solution, trial, 0);
        allowance.budget.cpu = allowance.time.mul_f64(TLE_MARGIN);
        let attempt = self
            .harness()
            .attempt_within(self.solution, trial, allowance)?;
        let outcome = attempt.outcome;
        // The wall clock alone may be a busy machine's doing, unless the solution hardly ran.
        let is_blocked =
            outcome.breach == Some(Breach::Wall) && outcome.cpu < allowance.time / BLOCKED_DIVISOR;
        let is_slow = is_blocked
            || outcome.breach == Some(Breach::Cpu)
            || outcome.cpu >= allowance.budget.cpu;
        let timed_out = attempt
            .failure
            .as_ref()
            .is_some_and(|failure| failure.verdict == Verdict::Tle);
        (is_slow && timed_out)
            .then(|| self.concluded(attempt, trial, None))
            .transpose()
    }
}
