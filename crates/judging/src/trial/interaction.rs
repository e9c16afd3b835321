//! Judges a case of an interactive problem, whose interactor follows the protocol of Kattis or of
//! testlib. `dialogue` runs the two programs, and this file turns their endings into a verdict.
//!
//! A *pass* is one run of the solution. Some problems have several for each case.

use super::attempt::{Allowance, RunRequest};
use super::dialogue::{self, DialogueLimits, DialogueResult, Ending};
use super::relay::Transcript;
use super::{Attempt, Harness};
use crate::check::{Ruling, protocol};
use crate::problem::{CheckerProtocol, Interactor, InteractorProtocol};
use judge_exec::data::Data;
use judge_exec::error::{Error, Result};
use judge_exec::process::{Breach, Budget, Launch, Lease, Start};
use judge_exec::verdict::Verdict;

/// A dialogue's wall limit, as a multiple of the interactor's CPU limit. It is generous because
/// deadlocks are detected separately, and far sooner.
const WALL_FACTOR: u32 = 30;
/// How runtimes say that a program read past the end of its input.
const END_OF_INPUT: [&str; 3] = ["EOFError", "NoSuchElementException", "UnexpectedEof"];

impl Harness<'_> {
    /// All passes of an interactive case.
    pub(super) fn interact(
        &self,
        interactor: &Interactor,
        mut request: RunRequest,
    ) -> Result<Attempt> {
        let attempt = self.all_passes(interactor, request);
        // A warm server may fail in the middle of a dialogue, which can only be started again.
        if attempt.is_err() && request.trial.start == Start::Warm {
            request.trial.start = Start::Cold;
            return self.all_passes(interactor, request);
        }
        attempt
    }

    fn all_passes(&self, interactor: &Interactor, request: RunRequest) -> Result<Attempt> {
        let mut transcript = Transcript::default();
        let mut attempt = match interactor.protocol {
            InteractorProtocol::Kattis => self
                .kattis_passes(request, |request, lease, number| {
                    self.run_dialogue(request, lease, number, &mut transcript)
                })?,
            InteractorProtocol::Testlib => {
                self.testlib_passes(interactor, request, &mut transcript)?
            }
        };
        attempt.transcript = Some(transcript.excerpt());
        Ok(attempt)
    }

    /// Runs the passes under a testlib interactor. The output of each pass is the next one's input,
    /// and the last output goes to the checker.
    fn testlib_passes(
        &self,
        interactor: &Interactor,
        request: RunRequest,
        transcript: &mut Transcript,
    ) -> Result<Attempt> {
        let mut earlier: Option<Attempt> = None;
        for number in 1..=self.problem.passes {
            let input = earlier.as_ref().map(|it| &it.output);
            let request = input.map_or(request, |input| request.on(input));
            let mut attempt = if interactor.passes.is_none_or(|passes| number <= passes) {
                let mut lease = self.engine.lease()?;
                let mut attempt = self.run_dialogue(request, &mut lease, number, transcript)?;
                attempt.output = lease.take(protocol::OUTPUT)?.unwrap_or_default();
                attempt
            } else {
                self.run_once(request)?
            };
            attempt.include_earlier_pass(earlier.as_ref());
            // Points are final. A plain "ok" leaves the verdict to the next pass or the checker.
            let points = attempt.success.as_ref().and_then(|it| it.credit);
            if attempt.failure.is_some() || points.is_some() {
                return Ok(self.name_pass(number, attempt));
            }
            if self.problem.has_checker() {
                attempt.success = None;
            }
            earlier = Some(attempt);
        }
        earlier.ok_or_else(|| Error::new("the problem has no passes"))
    }

    /// Runs the solution against the interactor once, as pass number `pass`. The interactor runs in
    /// `folder`, where it leaves its files.
    fn run_dialogue<'e>(
        &'e self,
        request: RunRequest,
        folder: &mut Lease<'e>,
        pass: usize,
        transcript: &mut Transcript,
    ) -> Result<Attempt> {
        let (Some(config), Some(program)) = (&self.problem.interactor, &self.interactor) else {
            return Err(Error::new("the interactor is not built"));
        };
        if self.problem.passes > 1 {
            transcript.begin_pass(pass);
        }
        let trial = request.trial;
        let allowance = request.allowance;
        let nothing = Data::default();
        let mut files = trial.check_request(&nothing, request.answer);
        // Kattis accepts with exit status 42. testlib accepts with 0, and gives points with 7.
        let (form, accepting_codes) = match config.protocol {
            InteractorProtocol::Kattis => (CheckerProtocol::Kattis, &[42][..]),
            InteractorProtocol::Testlib => {
                files.args = &[];
                (CheckerProtocol::Testlib, &[0, 7][..])
            }
        };
        let (args, _) = protocol::lay_out(form, folder, files)?;
        // Each program's wall time includes the other's thinking and every wait for a core, so
        // these limits are only a last resort. The solution's is the shorter.
        let roomy = self.checker_budget(trial);
        let interactor_timeout = roomy.cpu;
        let wall = interactor_timeout * WALL_FACTOR;
        let interactor = Launch {
            command: &program.command(roomy.memory),
            args: &args,
            budget: Budget {
                wall: wall + interactor_timeout,
                ..roomy
            },
            start: self.engine.allowed_start(trial.start),
        };
        let solution = Launch {
            command: &request.solution.command(allowance.memory),
            args: &trial.options.solution_args,
            budget: Budget {
                wall,
                ..allowance.budget
            },
            start: self.engine.allowed_start(trial.start),
        };
        let limits = DialogueLimits {
            accepting_codes,
            time: allowance.time,
            idle_timeout: allowance.budget.wall,
            interactor_timeout,
            cancel: trial.cancel,
        };
        // Only the interactor may see the input, so the solution's named input file is empty.
        let mut own_folder = self.working_folder(request.solution, trial.on(&nothing))?;
        let solution = (&mut own_folder, solution);
        let record = dialogue::run(solution, (folder, interactor), limits, transcript)?;
        let conventions = &self.problem.conventions;
        let run = &record.interactor;
        let ruling = protocol::ruling(form, "the interactor", run, folder, conventions)?;
        let mut attempt = decide(record, ruling, allowance);
        attempt.lead_with_finding(request.solution);
        Ok(attempt)
    }
}

/// Weighs the interactor's `ruling` against the way in which the solution ended.
fn decide(mut record: DialogueResult, ruling: Ruling, allowance: Allowance) -> Attempt {
    let breach = &mut record.solution.outcome.breach;
    match record.ending {
        Ending::Deadlocked | Ending::Endless => *breach = Some(Breach::Wall),
        Ending::Cancelled => *breach = Some(Breach::Cancelled),
        // A solution that was stopped because the verdict was in does not count as cancelled.
        _ => drop(breach.take_if(|it| *it == Breach::Cancelled)),
    }
    let stderr = record.interactor.stderr_tail();
    let hit_end_of_input = END_OF_INPUT.iter().any(|sign| stderr.contains(sign));
    let mut attempt = Attempt::of(record.solution, allowance, 0);
    let ruling = match record.ending {
        Ending::SolutionFailed | Ending::Cancelled => return attempt,
        Ending::Deadlocked => {
            if let Some(failure) = &mut attempt.failure {
                failure.message += "\nhint: does it flush its output before it waits for a reply?";
            }
            return attempt;
        }
        Ending::Endless => Ruling::new(Verdict::Tle, "the dialogue went on for too long"),
        Ending::InteractorHung => {
            Ruling::new(Verdict::Je, "the interactor did not end after the solution")
        }
        // If the interactor fails only because the solution stopped talking, blame the solution.
        Ending::SolutionFirst(bytes_sent)
            if ruling.verdict == Verdict::Je && (bytes_sent == 0 || hit_end_of_input) =>
        {
            let message = "the solution ended before the dialogue was over";
            Ruling::new(Verdict::Wa, message)
        }
        _ => ruling,
    };
    // A rejection is final, and replaces the solution's own failure. An acceptance does not.
    if !ruling.accepts() {
        attempt.doubtful = false;
    }
    if !ruling.accepts() || attempt.failure.is_none() {
        attempt.set_ruling(ruling);
    }
    attempt
}
