//! Multi-pass problems in the Kattis protocol, which run a solution several times on one case. The
//! output validator (Kattis's checker) asks for another pass by writing the next input to
//! `nextpass.in`. An `Attempt` is one run of the solution, and a `Ruling` is the verdict on it.

use std::collections::BTreeMap;
use std::fs;

use super::attempt::RunRequest;
use super::{Attempt, Harness};
use crate::check::protocol::FEEDBACK;
use crate::check::{Checker, Ruling};
use crate::problem::CheckerProtocol::Kattis;
use judge_exec::data::Data;
use judge_exec::error::{Error, Result};
use judge_exec::process::Lease;
use judge_exec::verdict::Verdict;

const NEXT_PASS: &str = "nextpass.in";

/// The files of a validator's feedback folder, by their paths from its working folder.
fn feedback_files(lease: &Lease) -> Result<BTreeMap<String, Data>> {
    let folder = lease.folder().join(FEEDBACK.trim_end_matches('/'));
    let mut files = BTreeMap::new();
    if folder.is_symlink() {
        return Ok(files);
    }
    for entry in fs::read_dir(&folder).into_iter().flatten().flatten() {
        let path = format!("{FEEDBACK}{}", entry.file_name().display());
        files.extend(lease.take(&path)?.map(|data| (path, data)));
    }
    Ok(files)
}

impl Harness<'_> {
    /// Calls `pass` for each input that the validator asks for. `pass` is given the request, a
    /// folder that holds the validator's earlier feedback, and the number of the pass. It must
    /// return an attempt that has a ruling.
    pub(super) fn kattis_passes<'e>(
        &'e self,
        request: RunRequest,
        mut pass: impl FnMut(RunRequest, &mut Lease<'e>, usize) -> Result<Attempt>,
    ) -> Result<Attempt> {
        let mut input = request.trial.input.clone();
        let mut feedback = BTreeMap::new();
        let mut earlier = None;
        for number in 1.. {
            let mut lease = self.engine.lease()?;
            for (path, data) in &feedback {
                lease.put(path, data)?;
            }
            let mut attempt = pass(request.on(&input), &mut lease, number)?;
            attempt.include_earlier_pass(earlier.as_ref());
            feedback = feedback_files(&lease)?;
            let verdict = attempt.failure.as_ref().map(|it| it.verdict);
            let violation = match (feedback.remove(&format!("{FEEDBACK}{NEXT_PASS}")), verdict) {
                (Some(next), None) if number < self.problem.passes => {
                    input = next;
                    earlier = Some(attempt);
                    continue;
                }
                (Some(_), None) => format!("asked for more than {number} passes"),
                (Some(_), Some(Verdict::Wa)) => {
                    "rejected the output, yet asked for another pass".into()
                }
                _ => return Ok(self.name_pass(number, attempt)),
            };
            let message = format!("the validator {violation}");
            attempt.set_ruling(Ruling::new(Verdict::Je, message));
            return Ok(attempt);
        }
        unreachable!("the passes are counted")
    }

    /// Checks the `first` run on a case that is not interactive, and runs the remaining passes.
    pub(super) fn further_passes(&self, first: Attempt, request: RunRequest) -> Result<Attempt> {
        let validator = match &self.checker {
            Checker::Programs(programs, Kattis) if programs.len() == 1 => &programs[0],
            _ => {
                let error = Error::new("nothing in the problem can ask for a second pass");
                let help = "`passes` needs an interactor, or one checker in the kattis protocol";
                return Err(error.help(help));
            }
        };
        let mut first = Some(first);
        self.kattis_passes(request, |request, lease, _| {
            let mut attempt = first.take().map_or_else(|| self.run_once(request), Ok)?;
            if attempt.failure.is_none() {
                let files = request.trial.check_request(&attempt.output, request.answer);
                let ruling = self.run_checker(lease, validator, Kattis, files, request.trial)?;
                attempt.set_ruling(ruling);
            }
            Ok(attempt)
        })
    }

    /// Says in which pass an attempt failed, where there are several.
    pub(super) fn name_pass(&self, number: usize, mut attempt: Attempt) -> Attempt {
        if self.problem.passes > 1
            && let Some(failure) = &mut attempt.failure
        {
            failure.message.insert_str(0, &format!("pass {number}: "));
        }
        attempt
    }
}

impl Attempt {
    /// Records a ruling that needs no further checking.
    pub(super) fn set_ruling(&mut self, ruling: Ruling) {
        (self.success, self.failure) = if ruling.accepts() {
            (Some(ruling), None)
        } else {
            (None, Some(ruling))
        };
    }

    /// Raises the time and memory to those of the `earlier` pass, since a case counts its worst.
    pub(super) fn include_earlier_pass(&mut self, earlier: Option<&Attempt>) {
        if let Some(Attempt { outcome, .. }) = earlier {
            self.outcome.cpu = self.outcome.cpu.max(outcome.cpu);
            self.outcome.wall = self.outcome.wall.max(outcome.wall);
            self.outcome.memory = self.outcome.memory.max(outcome.memory);
        }
    }
}
