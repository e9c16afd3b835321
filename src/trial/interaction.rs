//! Interactive problems, in the Kattis and testlib forms.

use super::attempt::Allowance;
use super::dialogue::{self, Ending, Record, Terms};
use super::passes::Feedback;
use super::relay::Transcript;
use super::{Attempt, Harness, Trial};
use crate::check::{CheckRequest, Ruling, protocol};
use crate::data::Data;
use crate::error::{Error, Result};
use crate::exec::{Breach, Budget, Launch, Lease, Profile, Start};
use crate::problem::{CheckerProtocol, Interactor, InteractorProtocol};
use crate::program::Runnable;
use crate::verdict::Verdict;

/// How runtimes say that a program read past the end of its input.
const END_OF_INPUT: [&str; 3] = ["EOFError", "NoSuchElementException", "UnexpectedEof"];

/// What stays the same over the passes of one case.
#[derive(Clone, Copy)]
pub(super) struct RunRequest<'a> {
    pub solution: &'a Runnable,
    pub trial: Trial<'a>,
    pub allowance: Allowance,
    pub answer: &'a Data,
}

impl RunRequest<'_> {
    pub fn on<'a>(&'a self, input: &'a Data) -> RunRequest<'a> {
        let trial = Trial {
            input,
            ..self.trial
        };
        RunRequest { trial, ..*self }
    }
}

impl Harness<'_> {
    /// All passes of an interactive case.
    pub(super) fn interact(&self, interactor: &Interactor, request: RunRequest) -> Result<Attempt> {
        let mut transcript = Transcript::default();
        let mut attempt = match interactor.protocol {
            InteractorProtocol::Kattis => {
                self.kattis_passes(request, |request, feedback, number| {
                    self.announce(number, &mut transcript);
                    let mut lease = self.engine.executor.lease(Profile::Run)?;
                    let attempt =
                        self.converse(request, (&mut lease, feedback), &mut transcript)?;
                    Ok((attempt, Feedback::take(&lease)?))
                })?
            }
            InteractorProtocol::Testlib => {
                self.testlib_passes(interactor, request, &mut transcript)?
            }
        };
        attempt.transcript = Some(transcript.excerpt());
        Ok(attempt)
    }

    fn announce(&self, pass: usize, transcript: &mut Transcript) {
        if self.problem.passes > 1 {
            transcript.begin_pass(pass);
        }
    }

    /// What each pass leaves is the next one's input, and the last one's is for the checker.
    fn testlib_passes(
        &self,
        interactor: &Interactor,
        request: RunRequest,
        transcript: &mut Transcript,
    ) -> Result<Attempt> {
        let mut earlier: Option<Attempt> = None;
        for number in 1..=self.problem.passes {
            let request = request.on(earlier
                .as_ref()
                .map_or(request.trial.input, |it| &it.output));
            let mut attempt = if interactor.passes.is_none_or(|passes| number <= passes) {
                self.announce(number, transcript);
                let mut lease = self.engine.executor.lease(Profile::Run)?;
                let mut attempt =
                    self.converse(request, (&mut lease, &Feedback::default()), transcript)?;
                attempt.output = lease.take(protocol::OUTPUT)?.unwrap_or_default();
                attempt
            } else {
                self.run_once(request)?
            };
            attempt.follow(earlier.as_ref());
            // Points are the interactor's last word, where a plain "ok" only hands over.
            let has_points = attempt
                .success
                .as_ref()
                .is_some_and(|it| it.credit.is_some());
            if attempt.failure.is_some() || has_points {
                return Ok(self.in_pass(number, attempt));
            }
            attempt.success.take_if(|_| self.problem.has_checker());
            earlier = Some(attempt);
        }
        earlier.ok_or_else(|| Error::new("the problem has no passes"))
    }

    /// One dialogue. The interactor runs in `folder`, and finds `feedback` there.
    fn converse<'e>(
        &'e self,
        request: RunRequest,
        (folder, feedback): (&mut Lease<'e>, &Feedback),
        transcript: &mut Transcript,
    ) -> Result<Attempt> {
        let (program, form) = self.interactor()?;
        let RunRequest {
            trial, allowance, ..
        } = request;
        let (acceptance, args) = match form {
            CheckerProtocol::Kattis => (&[42][..], &trial.options.checker_args[..]),
            _ => (&[0, 7][..], &[][..]),
        };
        let files = CheckRequest {
            input: trial.input,
            output: &Data::default(),
            answer: request.answer,
            args,
        };
        let (args, _) = protocol::lay_out(form, folder, files)?;
        feedback.lay_out(folder)?;
        // Wall time includes the other's thinking and every wait for a core, so these guards are
        // only a last resort, and the solution's must be the first to fall.
        let patience = self.helper_time(trial.limits);
        let wall = patience * 30;
        let roomy = Budget::roomy(patience);
        let interactor = Launch {
            command: &program.command(roomy.memory),
            args: &args,
            budget: Budget {
                wall: wall + patience,
                ..roomy
            },
            start: Start::Cold,
        };
        let solution = Launch {
            command: &request.solution.command(allowance.memory),
            args: &trial.options.solution_args,
            budget: Budget {
                wall,
                ..allowance.budget
            },
            start: Start::Cold,
        };
        let terms = Terms {
            acceptance,
            time: allowance.time,
            idleness: allowance.budget.wall,
            patience,
            cancel: trial.cancel,
        };
        // The input is the interactor's secret.
        let mut own_folder = self.furnished_folder(request.on(&Data::default()).trial)?;
        let record = dialogue::hold(
            (&mut own_folder, solution),
            (folder, interactor),
            terms,
            transcript,
        )?;
        let ruling = protocol::ruling(form, "the interactor", &record.interactor, folder)?;
        Ok(decide(record, ruling, allowance))
    }

    fn interactor(&self) -> Result<(&Runnable, CheckerProtocol)> {
        let (Some(described), Some(built)) = (&self.problem.interactor, &self.interactor) else {
            return Err(Error::new("the interactor is not built"));
        };
        Ok(match described.protocol {
            InteractorProtocol::Kattis => (built, CheckerProtocol::Kattis),
            InteractorProtocol::Testlib => (built, CheckerProtocol::Testlib),
        })
    }
}

/// Weighs the interactor's `ruling` against the way in which the solution ended.
fn decide(mut record: Record, ruling: Ruling, allowance: Allowance) -> Attempt {
    match record.ending {
        Ending::Stalled | Ending::Endless => record.solution.outcome.breach = Some(Breach::Wall),
        Ending::Cancelled => record.solution.outcome.breach = Some(Breach::Cancelled),
        // It was stopped because the verdict was in, which is no cancellation of the trial.
        _ => drop(
            record
                .solution
                .outcome
                .breach
                .take_if(|it| *it == Breach::Cancelled),
        ),
    }
    let ran_dry = END_OF_INPUT
        .iter()
        .any(|sign| record.interactor.stderr_tail().contains(sign));
    let mut attempt = Attempt::of(record.solution, allowance);
    let ruling = match record.ending {
        Ending::Abandoned | Ending::Cancelled => return attempt,
        Ending::Stalled => {
            if let Some(failure) = &mut attempt.failure {
                failure.message += "\nhint: does it flush its output before it waits for a reply?";
            }
            return attempt;
        }
        Ending::Endless => Ruling::new(Verdict::Tle, "the dialogue went on for too long"),
        Ending::Lingered => {
            Ruling::new(Verdict::Je, "the interactor did not end after the solution")
        }
        Ending::Prompted { said } if ruling.verdict == Verdict::Je && (said == 0 || ran_dry) => {
            Ruling::new(
                Verdict::Wa,
                "the solution ended before the dialogue was over",
            )
        }
        _ => ruling,
    };
    if !ruling.accepts() {
        attempt.doubtful = false;
    }
    if !ruling.accepts() || attempt.failure.is_none() {
        attempt.settle(ruling);
    }
    attempt
}
