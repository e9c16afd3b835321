//! Multi-pass problems in the Kattis form, where the validator asks for another run.

use std::fs;

use super::interaction::RunRequest;
use super::{Attempt, Harness, Trial};
use crate::check::protocol::FEEDBACK;
use crate::check::{CheckRequest, Checker, Ruling};
use crate::data::Data;
use crate::error::{Error, Result};
use crate::exec::{Lease, Profile};
use crate::problem::CheckerProtocol;
use crate::program::Runnable;
use crate::verdict::Verdict;

const NEXT_PASS: &str = "nextpass.in";

/// The files of a validator's feedback folder, which last from one pass to the next.
#[derive(Default)]
pub(super) struct Feedback(Vec<(String, Data)>);

impl Feedback {
    pub fn take(lease: &Lease) -> Result<Self> {
        let folder = lease.folder().join(FEEDBACK.trim_end_matches('/'));
        let entries = (!folder.is_symlink()).then(|| fs::read_dir(&folder));
        let mut files = Vec::new();
        for entry in entries.into_iter().flatten().flatten().flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            files.extend(
                lease
                    .take(format!("{FEEDBACK}{name}"))?
                    .map(|data| (name, data)),
            );
        }
        Ok(Self(files))
    }

    pub fn lay_out(&self, lease: &mut Lease) -> Result<()> {
        let mut files = self.0.iter();
        files.try_for_each(|(name, data)| lease.put(format!("{FEEDBACK}{name}"), data).map(drop))
    }

    fn take_next_input(&mut self) -> Option<Data> {
        let index = self.0.iter().position(|(name, _)| name == NEXT_PASS)?;
        Some(self.0.remove(index).1)
    }
}

impl Harness<'_> {
    /// Calls `pass` with each input that the validator asks for, the feedback so far, and the
    /// pass's number. It gives a settled attempt, and the feedback after it.
    pub(super) fn kattis_passes(
        &self,
        request: RunRequest,
        mut pass: impl FnMut(RunRequest, &Feedback, usize) -> Result<(Attempt, Feedback)>,
    ) -> Result<Attempt> {
        let (mut input, mut feedback, mut earlier) =
            (request.trial.input.clone(), Feedback::default(), None);
        for number in 1.. {
            let mut attempt;
            (attempt, feedback) = pass(request.on(&input), &feedback, number)?;
            attempt.follow(earlier.as_ref());
            let verdict = attempt
                .failure
                .as_ref()
                .map_or(Verdict::Ac, |it| it.verdict);
            let complaint = match (feedback.take_next_input(), verdict) {
                (Some(next), Verdict::Ac) if number < self.problem.passes => {
                    (input, earlier) = (next, Some(attempt));
                    continue;
                }
                (Some(_), Verdict::Ac) => format!("asked for more than {number} passes"),
                (Some(_), Verdict::Wa) => {
                    "rejected the output, yet asked for another pass".to_owned()
                }
                _ => return Ok(self.in_pass(number, attempt)),
            };
            attempt.settle(Ruling::new(
                Verdict::Je,
                format!("the validator {complaint}"),
            ));
            return Ok(attempt);
        }
        unreachable!("the passes are counted")
    }

    /// The rest of a case that is not interactive, after the `first` run of the solution.
    pub(super) fn further_passes(&self, first: Attempt, request: RunRequest) -> Result<Attempt> {
        let validator = match &self.checker {
            Checker::Programs(programs, CheckerProtocol::Kattis) if programs.len() == 1 => {
                &programs[0]
            }
            _ => {
                return Err(
                    Error::new("nothing in the problem can ask for a second pass").help(
                        "`passes` needs an interactor, or one checker in the kattis protocol",
                    ),
                );
            }
        };
        let mut first = Some(first);
        self.kattis_passes(request, |request, feedback, _| {
            let again = || self.run_once(request);
            let mut attempt = first.take().map_or_else(again, Ok)?;
            if attempt.failure.is_some() {
                return Ok((attempt, Feedback::default()));
            }
            let check = CheckRequest {
                input: request.trial.input,
                output: &attempt.output,
                answer: request.answer,
                args: &request.trial.options.checker_args,
            };
            let (ruling, feedback) = self.consult(validator, check, request.trial, feedback)?;
            attempt.settle(ruling);
            Ok((attempt, feedback))
        })
    }

    fn consult(
        &self,
        validator: &Runnable,
        request: CheckRequest,
        trial: Trial,
        feedback: &Feedback,
    ) -> Result<(Ruling, Feedback)> {
        let mut lease = self.engine.executor.lease(Profile::Run)?;
        feedback.lay_out(&mut lease)?;
        let ruling =
            self.conditions(trial)
                .rule(validator, CheckerProtocol::Kattis, request, &mut lease)?;
        Ok((ruling, Feedback::take(&lease)?))
    }

    /// Says in which pass an attempt failed, where there are several.
    pub(super) fn in_pass(&self, number: usize, mut attempt: Attempt) -> Attempt {
        if let Some(failure) = attempt.failure.as_mut().filter(|_| self.problem.passes > 1) {
            failure.message.insert_str(0, &format!("pass {number}: "));
        }
        attempt
    }
}

impl Attempt {
    /// Records a ruling that needs no further checking.
    pub(super) fn settle(&mut self, ruling: Ruling) {
        (self.success, self.failure) = match ruling.accepts() {
            true => (Some(ruling), None),
            false => (None, Some(ruling)),
        };
    }

    /// Limits hold for each pass, so a case is as slow and as large as its worst pass.
    pub(super) fn follow(&mut self, earlier: Option<&Attempt>) {
        if let Some(Attempt { outcome, .. }) = earlier {
            self.outcome.cpu = self.outcome.cpu.max(outcome.cpu);
            self.outcome.wall = self.outcome.wall.max(outcome.wall);
            self.outcome.memory = self.outcome.memory.max(outcome.memory);
        }
    }
}
