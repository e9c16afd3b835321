//! Runs a solution under the limits, and finds the failures that need no checker: TLE, MLE, OLE and
//! RE. A *pass* is one run of the solution on a case; some problems have several.

use std::path::Path;
use std::time::Duration;

use super::{Harness, Trial};
use crate::check::Ruling;
use crate::problem::StderrRule;
use judge_exec::data::{Data, EMBED_LIMIT, Excerpt};
use judge_exec::error::{Context, Result};
use judge_exec::process::{Breach, Budget, Captured, Launch, Lease, OUT_OF_MEMORY, Outcome, Start};
use judge_exec::program::Runnable;
use judge_exec::verdict::Verdict::{Mle, Ole, Re, Tle, Wa};
use judge_exec::verdict::{Limits, show_duration, show_size};

/// A run is stopped at this multiple of the time limit. One that is over the limit but ends before
/// that may only have been slowed by other runs on the same core, so it is repeated alone.
pub const OVERRUN: f64 = 1.5;
/// With no output limit set, a run may print this many bytes, plus a few times the case's size.
const BASE_OUTPUT: u64 = 16 << 20;
/// Where stderr does not count, this much of it still ends a run, since it is held in memory.
const UNCOUNTED_STDERR: u64 = 256 << 20;

/// A run of a solution, before its output is checked.
#[derive(Debug, Clone)]
pub struct Attempt {
    pub outcome: Outcome,
    /// From stdout, or from the problem's output file.
    pub output: Data,
    pub stderr: Data,
    /// TLE, MLE, OLE or RE, with the reason. An interactor may also give WA or JE.
    pub failure: Option<Ruling>,
    /// Set if an interactor or the last pass has accepted the run, so that no checker is needed.
    pub success: Option<Ruling>,
    /// The end of the dialogue, if there was one.
    pub transcript: Option<Excerpt>,
    /// Whether a busy machine may have caused the failure, so that it should be run again alone.
    pub doubtful: bool,
    /// A file that the solution wrote instead of printing, and that the problem does not name.
    pub(super) stray_file: Option<String>,
}

/// The limits of one run, with every multiplier and default applied.
#[derive(Debug, Clone, Copy)]
pub struct Allowance {
    pub time: Duration,
    /// In bytes, as the problem states it. The budget adds what the runtime itself needs.
    pub memory: u64,
    /// The hard limits, at which the sandbox stops the run.
    pub budget: Budget,
}

impl Allowance {
    /// Generous limits for the reference, which may be a slow brute force.
    pub fn roomy(time: Duration, limits: Limits) -> Self {
        let mut budget = Budget::roomy(time);
        budget.memory = budget.memory.max(limits.memory);
        Self {
            time,
            memory: budget.memory,
            budget,
        }
    }
}

/// All that is needed to run a solution on one case.
#[derive(Clone, Copy)]
pub(super) struct RunRequest<'a> {
    pub solution: &'a Runnable,
    pub trial: Trial<'a>,
    pub allowance: Allowance,
    pub answer: &'a Data,
}

impl<'a> RunRequest<'a> {
    pub fn new(
        solution: &'a Runnable,
        trial: Trial<'a>,
        allowance: Allowance,
        answer: &'a Data,
    ) -> Self {
        Self {
            solution,
            trial,
            allowance,
            answer,
        }
    }

    pub fn on(mut self, input: &'a Data) -> Self {
        self.trial.input = input;
        self
    }
}

impl Harness<'_> {
    /// The time limit for `solution` on this machine.
    pub fn time_limit(&self, solution: &Runnable, limits: Limits) -> Duration {
        let multiplier = solution.time_multiplier * self.engine.settings.time_multiplier;
        limits.time.mul_f64(multiplier)
    }

    /// The limits for `solution` on this trial. The default output limit grows with `answer_len`.
    pub fn allowance(&self, solution: &Runnable, trial: Trial, answer_len: u64) -> Allowance {
        let time = self.time_limit(solution, trial.limits);
        let fitted_output = BASE_OUTPUT + 4 * trial.input.len() + 2 * answer_len;
        let output = trial.limits.output.unwrap_or(fitted_output);
        let stderr = match self.problem.conventions.stderr {
            StderrRule::NotCounted => output.max(UNCOUNTED_STDERR),
            _ => output,
        };
        Allowance {
            time,
            memory: trial.limits.memory,
            budget: Budget {
                cpu: time.mul_f64(OVERRUN),
                wall: time * 2 + Duration::from_secs(1),
                memory: trial.limits.memory + solution.runtime_memory,
                output,
                stderr,
            },
        }
    }

    /// Runs a solution without checking its output. `answer_len` is 0 while there is no answer.
    pub fn attempt(&self, solution: &Runnable, trial: Trial, answer_len: u64) -> Result<Attempt> {
        self.attempt_within(solution, trial, self.allowance(solution, trial, answer_len))
    }

    pub fn attempt_within(
        &self,
        solution: &Runnable,
        trial: Trial,
        allowance: Allowance,
    ) -> Result<Attempt> {
        let answer = &Data::default();
        self.run_solution(RunRequest::new(solution, trial, allowance, answer))
    }

    pub(super) fn run_solution(&self, request: RunRequest) -> Result<Attempt> {
        match &self.problem.interactor {
            Some(interactor) => self.interact(interactor, request),
            None => self.run_once(request),
        }
    }

    /// One run without an interactor, which reads the input from stdin or from a named file.
    pub(super) fn run_once(&self, request: RunRequest) -> Result<Attempt> {
        let trial = request.trial;
        let allowance = request.allowance;
        let mut lease = self.working_folder(request.solution, trial)?;
        let launch = Launch {
            command: &request.solution.command(allowance.memory),
            args: &trial.options.solution_args,
            budget: allowance.budget,
            start: self.engine.allowed_start(trial.start),
        };
        let files = &self.problem.files;
        let stdin = if files.only && files.input.is_some() {
            &Data::default()
        } else {
            trial.input
        };
        let mut run = lease.run(launch, stdin, trial.cancel)?;
        if self.problem.conventions.stderr == StderrRule::AddedToStdout
            && run.stdout.len() + run.stderr.len() > allowance.budget.output
        {
            run.outcome.breach.get_or_insert(Breach::Stderr);
        }
        let mut unwritten = None;
        if let Some(name) = &files.output {
            match lease.take(name)? {
                Some(output) if files.only || !output.is_empty() => run.stdout = output,
                None if files.only => unwritten = Some(format!("the solution wrote no `{name}`")),
                _ => {}
            }
        }
        if run.outcome.start == Start::Cold {
            run.stdout = without_folder(run.stdout, &request.solution.folder)?;
        }
        let mut attempt = Attempt::of(run, allowance, trial.options.status);
        attempt.lead_with_finding(request.solution);
        attempt.failure = attempt.failure.or(unwritten.map(|it| Ruling::new(Wa, it)));
        if attempt.output.is_empty() {
            let case_files = &trial.options.files;
            let own_files = &request.solution.working_files;
            attempt.stray_file = lease.file_names().into_iter().find(|name| {
                !self.named_files().any(|named| named == name)
                    && !case_files.iter().any(|(path, _)| path.starts_with(name))
                    && !own_files.iter().any(|(path, _)| path.starts_with(name))
            });
        }
        Ok(attempt)
    }

    /// The names of the problem's input and output files, where it has any.
    pub(super) fn named_files(&self) -> impl Iterator<Item = &String> {
        let files = &self.problem.files;
        files.input.iter().chain(&files.output)
    }

    /// A working folder with the files that the problem and the case give to a solution.
    pub(super) fn working_folder(&self, solution: &Runnable, trial: Trial) -> Result<Lease<'_>> {
        let mut lease = self.folder_with_files(solution, trial)?;
        if let Some(name) = &self.problem.files.input {
            lease.put(name, trial.input)?;
        }
        Ok(lease)
    }

    /// A working folder with a program's own data files, and over them those of the case.
    pub(super) fn folder_with_files(&self, program: &Runnable, trial: Trial) -> Result<Lease<'_>> {
        let mut lease = self.engine.lease()?;
        for (name, contents) in &program.working_files {
            lease.put(name, contents)?;
        }
        for (name, path) in &trial.options.files {
            lease.put(name, &Data::read_raw(path)?)?;
        }
        Ok(lease)
    }
}

impl Attempt {
    /// `status` is the exit status that the run must give.
    pub(super) fn of(run: Captured, allowance: Allowance, status: u8) -> Self {
        let failure = failure_of(&run, allowance, status);
        let timed_out = failure.as_ref().map(|it| it.verdict) == Some(Tle);
        Self {
            outcome: run.outcome,
            doubtful: failure.is_some() && run.outcome.seems_killed()
                || timed_out && matches!(run.outcome.breach, None | Some(Breach::Wall)),
            output: run.stdout,
            stderr: run.stderr,
            failure,
            success: None,
            transcript: None,
            stray_file: None,
        }
    }
}

/// Takes the build's `folder` out of a short output. A program that prints its own path, as in a line
/// of usage, would otherwise print something else after each edit and on each machine.
fn without_folder(output: Data, folder: &Path) -> Result<Data> {
    if output.len() > EMBED_LIMIT as u64 {
        return Ok(output);
    }
    let bytes = output.to_vec().context("cannot read an output")?;
    let folder = format!("{}/", folder.display());
    Ok(match std::str::from_utf8(&bytes) {
        Ok(text) if text.contains(&folder) => text.replace(&folder, "").as_str().into(),
        _ => output,
    })
}

/// The verdict and the reason if the run broke a limit or crashed.
fn failure_of(run: &Captured, allowance: Allowance, status: u8) -> Option<Ruling> {
    let outcome = run.outcome;
    let what = || format!("the solution {}", outcome.describe());
    let over_memory = || format!("over the memory limit of {}", show_size(allowance.memory));
    let fails = |verdict, message: String| Some(Ruling::new(verdict, message));
    // A limit that stopped the run comes first: the CPU time by then depends on the machine.
    match outcome.breach {
        Some(Breach::Memory) => fails(Mle, over_memory()),
        Some(Breach::Stdout | Breach::Stderr | Breach::Files) => {
            let limit = show_size(allowance.budget.output);
            fails(Ole, format!("{}: the output limit is {limit}", what()))
        }
        Some(Breach::Tasks | Breach::Cancelled) => fails(Re, what()),
        _ if !outcome.succeeded() && ran_out_of_memory(run) => {
            fails(Mle, over_memory() + ": an allocation failed")
        }
        _ if outcome.cpu > allowance.time => {
            let limit = show_duration(allowance.time);
            fails(Tle, format!("over the time limit of {limit}"))
        }
        Some(Breach::Wall | Breach::Cpu) => {
            let cpu = show_duration(outcome.cpu);
            let cause = format!(", with {cpu} of CPU time: it sleeps or is blocked");
            fails(Tle, what() + &cause)
        }
        None if outcome.exit_code() == Some(status.into()) => None,
        None if status != 0 => fails(Re, format!("{}, but must exit with {status}", what())),
        None => fails(Re, what()),
    }
}

fn ran_out_of_memory(run: &Captured) -> bool {
    let text = run.stderr_tail();
    OUT_OF_MEMORY.iter().any(|sign| text.contains(sign))
}
