//! Tests one solution on one input. The search, shrinking and the cold runs all go through here.

use std::path::Path;
use std::time::Duration;

use crate::candidate::{MadeBy, digest};
use crate::reference::Crash;
use crate::{Answer, Candidate, Domain, Reference, Wait};
use judge_exec::data::Data;
use judge_exec::error::{Error, Result, shown};
use judge_exec::program::Runnable;
use judge_exec::store::{Key, Section};
use judge_exec::verdict::Verdict;
use judge_judging::check::Ruling;
use judge_judging::trial::{Attempt, Judged, Trial};

/// The reference gets this many times the solution's time, so that one as good is never cut short.
const REFERENCE_SLOWDOWN: u32 = 10;

/// What a test showed. `cpu` is the solution's time.
pub enum Outcome {
    /// There is no answer only where the problem needs none.
    Passed {
        answer: Option<Data>,
        cpu: Duration,
    },
    Failed(Box<Run>),
    /// The solution kept its limits, but there is no answer to check its output against.
    Unanswered {
        cpu: Duration,
        crash: Option<Crash>,
    },
    /// `skip-answer` rules the input out.
    Illegal,
    Cancelled,
}

/// A judged run of the solution, with the answer if there is one.
#[derive(Clone)]
pub struct Run {
    pub judged: Judged,
    pub answer: Option<Data>,
}

impl Run {
    pub fn verdict(&self) -> Verdict {
        self.judged.ruling.verdict
    }

    pub fn cpu(&self) -> Duration {
        self.judged.attempt.outcome.cpu
    }
}

/// Where the answer of a test comes from.
#[derive(Clone, Copy)]
pub enum AnswerFrom<'a> {
    /// The reference, which must answer.
    Reference,
    /// The reference, if it is not far slower than the solution.
    QuickReference,
    /// The reference, which gets a short time and runs beside the solution.
    ParallelReference,
    File(&'a Path),
    /// Only crashes and broken limits are sought.
    Nowhere,
}

/// One solution, and the reference that it is compared with.
#[derive(Clone)]
pub struct Tester<'a> {
    pub domain: Domain<'a>,
    pub solution: &'a Runnable,
    pub reference: &'a Reference<'a>,
}

impl Tester<'_> {
    /// It is an error if the reference or the checker fails.
    pub fn test(&self, trial: Trial, from: AnswerFrom) -> Result<Outcome> {
        let harness = self.domain.harness;
        let with_input = |error| self.with_input(trial.input, error);

        // Run the solution. It goes first, since a crash or a broken limit needs no answer.
        let run_solution = || harness.attempt(self.solution, trial, 0);
        let (attempt, parallel_answer) = match from {
            AnswerFrom::ParallelReference => {
                rayon::join(run_solution, || Some(self.brief_answer(trial)))
            }
            _ => (run_solution(), None),
        };
        let attempt = attempt?;
        let cpu = attempt.outcome.cpu;
        let failure = attempt.failure.as_ref().map(|failure| failure.verdict);
        // Without a fixed limit, how much output is too much depends on the answer.
        let may_be_too_long = failure == Some(Verdict::Ole) && trial.limits.output.is_none();

        // Get the answer.
        let mut answer = None;
        if self.needs_no_answer() {
            self.reference.count_compared(trial.input)?;
        } else if failure.is_none() || may_be_too_long {
            let asked = parallel_answer.unwrap_or_else(|| self.answer(trial, from, cpu));
            match asked.map_err(with_input)? {
                Answer::Given(given) => answer = Some(given),
                Answer::Illegal => return Ok(Outcome::Illegal),
                Answer::Cancelled => return Ok(Outcome::Cancelled),
                Answer::TooHard | Answer::Crashed(_) if may_be_too_long => {}
                Answer::TooHard => return Ok(Outcome::Unanswered { cpu, crash: None }),
                Answer::Crashed(crash) => {
                    let crash = Some(crash);
                    return Ok(Outcome::Unanswered { cpu, crash });
                }
            }
        }

        // Check the output.
        let run = if may_be_too_long {
            self.rerun(trial, answer)?
        } else {
            self.check(attempt, trial, answer)?
        };
        if (trial.cancel)() {
            return Ok(Outcome::Cancelled);
        }
        if run.judged.ruling.accepts() {
            let answer = run.answer;
            return Ok(Outcome::Passed { answer, cpu });
        }

        // Where no answer is compared, only the reference shows that the input can be passed.
        if self.needs_no_answer() && harness.can_build_reference() {
            harness.answer(trial).map_err(with_input)?;
        }
        self.blame(run, trial)
    }

    /// The outcome of a run that was not accepted. Under `skip-answer` it is a failure only if an
    /// answer shows that the input is legal.
    pub fn blame(&self, run: Run, trial: Trial) -> Result<Outcome> {
        if run.answer.is_some() || self.domain.harness.problem.skip_answer.is_none() {
            return Ok(Outcome::Failed(run.into()));
        }
        let cpu = run.cpu();
        Ok(match self.brief_answer(trial)? {
            Answer::Given(_) => Outcome::Failed(run.into()),
            Answer::Illegal => Outcome::Illegal,
            Answer::Cancelled => Outcome::Cancelled,
            Answer::TooHard | Answer::Crashed(_) => Outcome::Unanswered { cpu, crash: None },
        })
    }

    fn answer(&self, trial: Trial, from: AnswerFrom, solution_time: Duration) -> Result<Answer> {
        match from {
            AnswerFrom::Reference => self.reference.answer(trial, Wait::UntilAnswered),
            AnswerFrom::QuickReference => {
                let time = (solution_time * REFERENCE_SLOWDOWN).min(trial.limits.time * 2);
                self.reference.answer(trial, Wait::Rationed(time))
            }
            AnswerFrom::ParallelReference => self.brief_answer(trial),
            AnswerFrom::File(path) => {
                self.reference.count_compared(trial.input)?;
                Ok(Answer::Given(self.domain.harness.read_answer(path, trial)?))
            }
            AnswerFrom::Nowhere => Ok(Answer::TooHard),
        }
    }

    /// Gives the reference twice the problem's time limit, even if `trial` has a shorter one.
    pub fn brief_answer(&self, mut trial: Trial) -> Result<Answer> {
        trial.limits = self.domain.harness.limits;
        let wait = Wait::Brief(trial.limits.time * 2);
        self.reference.answer(trial, wait)
    }

    /// Runs the solution against an answer that is known already.
    pub fn rerun(&self, trial: Trial, answer: Option<Data>) -> Result<Run> {
        let answer_bytes = answer.as_ref().map_or(0, Data::len);
        let attempt = (self.domain.harness).attempt(self.solution, trial, answer_bytes)?;
        self.check(attempt, trial, answer)
    }

    /// Gives a run its verdict. Without an answer that the problem needs, any output is accepted.
    pub fn check(&self, attempt: Attempt, trial: Trial, answer: Option<Data>) -> Result<Run> {
        let judged = if answer.is_none() && attempt.failure.is_none() && !self.needs_no_answer() {
            let ruling = Ruling::new(Verdict::Ac, "");
            Judged { attempt, ruling }
        } else {
            let text = answer.clone().unwrap_or_default();
            (self.domain.harness).conclude(self.solution, attempt, trial, &text)?
        };
        if judged.ruling.verdict == Verdict::Je && !(trial.cancel)() {
            let error = Error::new("the checker or the interactor failed");
            return Err(self.with_input(trial.input, error.detail(judged.ruling.message)));
        }
        Ok(Run { judged, answer })
    }

    /// Whether an interactor has the last word, or an output description does without a reference.
    pub fn needs_no_answer(&self) -> bool {
        let problem = self.domain.harness.problem;
        !problem.has_checker() || !problem.needs_answers() && problem.reference.is_none()
    }

    /// A case of the suite is run with its own options, and so are the inputs shrunk from it.
    pub fn for_input(&self, candidate: &Candidate) -> Self {
        let mut tester = self.clone();
        if let MadeBy::Suite { options, .. } = &candidate.made_by {
            tester.domain.options = options.clone();
        }
        tester
    }

    /// Keeps an input in the cache, and gives its path.
    pub fn keep(&self, input: &Data) -> Result<String> {
        let key = Key::new("counterexample").with(digest(input)?.as_bytes());
        let store = &self.domain.harness.engine.store;
        let path = store.keep_file(Section::Counterexamples, key, "input.in", input)?;
        Ok(path.to_string_lossy().into_owned())
    }

    /// Adds to an error of the problem's programs where to find the input that brought it about.
    pub fn with_input(&self, input: &Data, error: Error) -> Error {
        let Ok(path) = self.keep(input) else {
            return error;
        };
        let place = format!("the input is in {}", shown(path.as_ref()));
        match error.help.clone() {
            Some(help) => error.help(format!("{place}; {help}")),
            None => error.help(place),
        }
    }
}
