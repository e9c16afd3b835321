//! Runs a solution under the limits, and says what it did wrong short of a wrong answer.

use std::path::Path;
use std::time::Duration;

use super::{Harness, Trial};
use crate::check::Ruling;
use crate::problem::StderrRule;
use judge_exec::data::{Data, EMBED_LIMIT, Excerpt};
use judge_exec::error::Result;
use judge_exec::process::{
    Breach, Budget, Captured, Isolation, Launch, Lease, MESSAGE_LIMIT, OUT_OF_MEMORY, Outcome,
};
use judge_exec::program::Runnable;
use judge_exec::verdict::Verdict::{Mle, Ole, Re, Tle, Wa};
use judge_exec::verdict::{Limits, show_duration, show_size};

/// A run goes on to this multiple of the limit. One that ends sooner may have been slowed by its
/// neighbours, through the caches and the core that they share.
pub const OVERRUN: f64 = 1.5;
/// With no output limit set, a run may print this much, plus what the case's own size suggests.
const BASE_OUTPUT: u64 = 16 << 20;
/// Where stderr does not count, this much of it still ends a run, since it is held in memory.
const UNCOUNTED_STDERR: u64 = 256 << 20;

const ALLOW_READ: &str = "--allow-read makes a path readable";
const OWN_DATA: &str = "open a data file by its full path, and add `--allow-read FILE`";
/// How runtimes report the errors with which isolation refuses a call.
const REFUSALS: [&str; 4] = [
    "Permission denied",
    "permission denied",
    "peration not permitted",
    "AccessDeniedException",
];

/// How Python, Node.js, Ruby and Perl report a module that they cannot find.
const MISSING_MODULE: [&str; 4] = [
    "No module named",
    "Cannot find module",
    "cannot load such file",
    "Can't locate",
];

/// A run of a solution, before its output is checked.
#[derive(Debug, Clone)]
pub struct Attempt {
    pub outcome: Outcome,
    /// From stdout, or from the problem's output file.
    pub output: Data,
    pub stderr: Data,
    /// TLE, MLE, OLE or RE, with the reason. An interactor may also give WA or JE.
    pub failure: Option<Ruling>,
    /// The ruling of an interactor or a last pass, which leaves nothing for the checker to say.
    pub success: Option<Ruling>,
    /// The end of the dialogue, if there was one.
    pub transcript: Option<Excerpt>,
    /// Whether a busy machine may be to blame for the failure, so that it should be run again alone.
    pub doubtful: bool,
    /// A file that it made although the problem names none.
    stray_file: Option<String>,
}

/// The limits of one run, with every multiplier and default applied.
#[derive(Debug, Clone, Copy)]
pub struct Allowance {
    pub time: Duration,
    /// As the problem states it.
    pub memory: u64,
    pub budget: Budget,
}

impl Allowance {
    /// For the reference, which may be a brute force that the problem's limits were not set for.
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

/// A run of a solution: what stays the same over the passes of one case.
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

    pub(super) fn run_once(&self, request: RunRequest) -> Result<Attempt> {
        let (trial, allowance) = (request.trial, request.allowance);
        let mut lease = self.working_folder(request.solution, trial)?;
        let launch = Launch {
            command: &request.solution.command(allowance.memory),
            args: &trial.options.solution_args,
            budget: allowance.budget,
            start: self.engine.allowed_start(trial.start),
        };
        let (files, nothing) = (&self.problem.files, Data::default());
        let stdin = if files.only && files.input.is_some() {
            &nothing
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
        let mut attempt = Attempt::of(run, allowance);
        attempt.failure = attempt.failure.or(unwritten.map(|it| Ruling::new(Wa, it)));
        if attempt.output.is_empty() {
            let provided = &trial.options.files;
            attempt.stray_file = lease.file_names().into_iter().find(|name| {
                !self.named_files().any(|named| named == name)
                    && !provided.iter().any(|(path, _)| path.starts_with(name))
                    && !request
                        .solution
                        .working_files
                        .iter()
                        .any(|it| it.0.starts_with(name))
            });
        }
        Ok(attempt)
    }

    fn named_files(&self) -> impl Iterator<Item = &String> {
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

    /// For a failed attempt that isolation may have broken.
    pub(super) fn isolation_hint(&self, attempt: &Attempt) -> Option<String> {
        let isolation = self.engine.executor.isolation();
        if isolation == Isolation::default() {
            return None;
        }
        let stderr = attempt.stderr.tail_text(MESSAGE_LIMIT);
        // Without a broker nothing notes a refused call, so any crash may come from one.
        let has_crashed = attempt.failure.as_ref().is_some_and(|it| it.verdict == Re);
        let cause = match attempt.outcome.forbidden {
            None if has_crashed && let Some(limitation) = isolation.limitation() => {
                format!("on this machine, {limitation}")
            }
            Some(action) => format!("it tried to {}, which isolation forbids", action.describe()),
            None if REFUSALS.iter().any(|sign| stderr.contains(sign)) => format!(
                "isolation forbids the network, other processes, symbolic links, and files outside \
                 the working folder; {ALLOW_READ}"
            ),
            None if has_crashed && attempt.missing_module().is_some() => {
                format!("if the module is installed, isolation may hide its folder; {ALLOW_READ}")
            }
            None => return None,
        };
        Some(format!(
            "\nhint: {cause}; --sandbox off runs it without isolation"
        ))
    }

    /// For a failed attempt of a script that found one of its imports missing.
    pub(super) fn import_hint(&self, solution: &Runnable, attempt: &Attempt) -> Option<String> {
        let complaint = attempt.missing_module()?;
        let withheld = solution
            .withheld
            .iter()
            .find(|it| it.is_named_in(&complaint))?;
        Some(format!("\nhint: {}", withheld.explain()))
    }

    /// For a failed attempt that seems to have looked for a file which it is not given.
    pub(super) fn named_file_hint(&self, solution: &Runnable, attempt: &Attempt) -> Option<String> {
        let advice = if attempt.missed_file_in(&solution.folder) {
            format!(
                "it runs from a copy of its sources, with no other file beside them; {OWN_DATA}"
            )
        } else {
            let stray = || attempt.stray_file.as_deref().map(declare_file);
            self.named_files_advice(solution).or_else(stray)?
        };
        Some(format!("\nhint: {advice}"))
    }

    /// What to do if the source of `program` names a data file that the problem does not.
    pub fn named_files_advice(&self, program: &Runnable) -> Option<String> {
        let is_declared = |name: &&String| self.named_files().any(|own| own.ends_with(*name));
        let name = program.data_files.iter().find(|name| !is_declared(name))?;
        Some(declare_file(name))
    }
}

fn declare_file(name: &str) -> String {
    format!(
        "it seems to use the file `{name}`; if the problem has named files, declare them with \
         `files` in judge.toml, or with --input-file and --output-file"
    )
}

impl Attempt {
    /// Whether stderr says that a file in `folder` does not exist.
    fn missed_file_in(&self, folder: &Path) -> bool {
        let inside = format!("{}/", folder.display());
        let is_complaint = |line: &str| line.contains("o such file") && line.contains(&inside);
        (self.stderr.tail_text(MESSAGE_LIMIT).lines()).any(is_complaint)
    }

    /// The line of stderr which says that a module could not be found.
    pub fn missing_module(&self) -> Option<String> {
        let stderr = self.stderr.tail_text(MESSAGE_LIMIT);
        let is_complaint = |line: &&str| MISSING_MODULE.iter().any(|sign| line.contains(sign));
        stderr.lines().find(is_complaint).map(str::to_owned)
    }

    pub(super) fn of(run: Captured, allowance: Allowance) -> Self {
        let failure = failure_of(&run, allowance);
        let timed_out = failure.as_ref().map(|it| it.verdict) == Some(Tle);
        Self {
            outcome: run.outcome,
            doubtful: run.outcome.seems_killed()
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

fn failure_of(run: &Captured, allowance: Allowance) -> Option<Ruling> {
    let outcome = run.outcome;
    let what = || format!("the solution {}", outcome.describe());
    let over_memory = || format!("over the memory limit of {}", show_size(allowance.memory));
    let fails = |verdict, message: String| Some(Ruling::new(verdict, message));
    // What stopped a run comes first: its time by then depends on how fast the machine is.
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
        None if outcome.succeeded() => None,
        None => fails(Re, what() + &sanitizer_summary(run).unwrap_or_default()),
    }
}

fn ran_out_of_memory(run: &Captured) -> bool {
    let text = run.stderr_tail();
    OUT_OF_MEMORY.iter().any(|sign| text.contains(sign))
}

/// The line that names a sanitizer's finding, which the rest of its report may push out of view.
fn sanitizer_summary(run: &Captured) -> Option<String> {
    let text = run.stderr.tail_text(EMBED_LIMIT);
    let is_finding = |line: &&str| {
        line.contains(": runtime error: ") || line.starts_with("SUMMARY: AddressSanitizer")
    };
    Some(format!("\n{}", text.lines().find(is_finding)?))
}
