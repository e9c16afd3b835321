//! What every command does alike: load problems, start the engine, print a report. The [`Engine`]
//! is what all the work of one command shares: the sandbox, the builds and the cache.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use parking_lot::Mutex;
use serde::Serialize;
use tracing_subscriber::fmt::format::Writer;
use tracing_subscriber::fmt::time::FormatTime;

use super::command_line::{CommandLine, quoted};
use super::options::{Global, OutputFormat};
use crate::report::terminal::write_error;
use crate::report::{Document, Progress, Severity, json};
use judge_exec::error::{Error, Result, shown};
use judge_exec::process::{Isolation, SandboxMode, interrupted, settle_worker};
use judge_exec::program::{Origin, Visibility};
use judge_judging::problem::{self, Case, Loaded, Problem, StatementUse, Submission};
use judge_judging::run::infer_time_limit;
use judge_judging::suite::assign_groups;
use judge_judging::suite::selection::problem_of;
use judge_judging::trial::{Engine, Event};

/// Flags that have no bearing on a verdict, and that a replay command leaves out.
const NOT_REPLAYED: &str = "problem jobs format verbose fresh strict cache_limit";

/// The exit status.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    AsExpected = 0,
    /// Something is not as expected, such as a submission's verdict.
    Surprise = 1,
    Error = 2,
}

/// The body of a command's report.
pub trait Report: Serialize + Default {
    /// The report's `kind` in JSON, such as `validate`.
    const KIND: &str;

    /// `false` gives exit status 1.
    fn as_expected(&self) -> bool {
        true
    }

    fn write_text(&self, out: &mut dyn Write) -> io::Result<()>;
}

/// One invocation of `judge`: its global flags, and where its progress and warnings go.
pub struct Session {
    pub global: Global,
    pub progress: Arc<Progress>,
    pub command_line: CommandLine,
    /// Errors that did not stop the work, for its report.
    deferred: Mutex<Vec<Error>>,
    /// What programs must not read, beside the problems' own folders.
    hidden: Mutex<Vec<PathBuf>>,
}

/// Starts each line of `-v` with the seconds since the command began.
struct LogClock(Instant);

impl FormatTime for LogClock {
    fn format_time(&self, out: &mut Writer) -> std::fmt::Result {
        write!(out, "{:7.3}s", self.0.elapsed().as_secs_f64())
    }
}

impl Session {
    pub fn new(global: Global, command_line: CommandLine, shows_bar: bool) -> Self {
        if global.verbose {
            let log = tracing_subscriber::fmt().with_writer(io::stderr);
            log.with_timer(LogClock(Instant::now()))
                .with_level(false)
                .with_target(false)
                .init();
        }
        Self {
            progress: Arc::new(Progress::new(shows_bar && !global.verbose)),
            global,
            command_line,
            deferred: Mutex::default(),
            hidden: Mutex::default(),
        }
    }

    /// Loads the problems that the flags choose. There is at least one.
    pub fn problems(&self) -> Result<Vec<Problem>> {
        let global = &self.global;
        let Loaded { problems, errors } = problem::load(
            &global.directory,
            global.problem.as_deref(),
            &global.overrides,
        )?;
        for left_out in problems.iter().flat_map(|problem| &problem.left_out) {
            self.left_undone(left_out);
        }
        *self.deferred.lock() = errors;
        for warning in problems.iter().flat_map(|problem| &problem.warnings) {
            self.warn(warning);
        }
        if global.strict {
            for partly in problems.iter().flat_map(|it| &it.partly_checked) {
                self.left_undone(&Error::new(&partly.message));
            }
        }
        Ok(problems)
    }

    /// The one problem that a command about the files `about` is for.
    pub fn problem(&self, about: &[&Path]) -> Result<Problem> {
        let mut problems = self.problems()?;
        let index = problem_of(&problems, about)?;
        Ok(problems.swap_remove(index))
    }

    /// An engine for `problem`. It also [settles](settle) the problem's groups and time limit.
    pub fn start(&self, problem: &mut Problem) -> Result<Engine> {
        let engine = self.start_untimed(std::slice::from_ref(problem))?;
        settle(&engine, problem)?;
        Ok(engine)
    }

    /// Does `work` on each problem that `choose` returns, once it is [settled](settle). Returns the
    /// errors, since an error in one problem does not stop the others.
    pub fn for_each_problem(
        &self,
        choose: impl FnOnce(Vec<Problem>) -> Result<Vec<Problem>>,
        mut work: impl FnMut(&Engine, &mut Problem) -> Result<Vec<Error>>,
    ) -> Result<Vec<Error>> {
        let problems = self.problems()?;
        let engine = self.start_untimed(&problems)?;
        let mut problems = choose(problems)?;
        let are_several = problems.len() > 1;
        let mut errors = Vec::new();
        for problem in problems.iter_mut().take_while(|_| !interrupted()) {
            let done = settle(&engine, problem).and_then(|()| work(&engine, problem));
            for mut error in done.unwrap_or_else(|error| vec![error]) {
                if are_several {
                    error = error.during(&problem.name);
                }
                errors.push(error);
            }
        }
        Ok(errors)
    }

    /// An engine for a command that times no solution. Its programs can read no file of `problems`.
    pub fn start_untimed(&self, problems: &[Problem]) -> Result<Engine> {
        let settings = self.global.settings();
        let jobs = settings.jobs;
        // Fails only if the pool is there already, as on a later round of `--watch`.
        let _ = rayon::ThreadPoolBuilder::new()
            .num_threads(jobs)
            .start_handler(move |index| settle_worker(index, jobs))
            .build_global();
        let allowed = self.global.allow_read.iter().map(|path| {
            let missing = |cause| Error::new(format!("--allow-read {}: {cause}", shown(path)));
            path.canonicalize().map_err(missing)
        });
        let mut hidden = Vec::new();
        for problem in problems {
            hidden.extend(problem.cases_dir.clone());
            hidden.extend(problem.contest.clone());
            hidden.push(problem.root.clone());
        }
        hidden.extend(self.hidden.lock().clone());
        // Without an extension, a case's file could be mistaken for a header such as <vector>.
        let cases = problems.iter().flat_map(|problem| &problem.cases);
        let bare = (cases.flat_map(Case::files)).filter(|file| file.extension().is_none());
        let visibility = Visibility {
            allowed: allowed.collect::<Result<_>>()?,
            hidden,
            cases: bare.map(Path::to_owned).collect(),
            cargo: self.global.cargo,
        };
        let progress = self.progress.clone();
        let listener = Box::new(move |event: Event| progress.handle(event));
        Engine::new(settings, visibility, listener)
    }

    /// Fails without full isolation, since a stranger's program could then read the answers.
    pub fn insist_on_isolation(&self) -> Result<()> {
        let mode = self.global.sandbox;
        let Some(lack) = Isolation::detect(mode)?.shortfall() else {
            return Ok(());
        };
        if mode == SandboxMode::Off {
            let warning = "isolation is off, so a program can read the answers and your files";
            self.warn(&Error::new(warning));
            return Ok(());
        }
        let message = format!("judging other people's programs needs full isolation: {lack}");
        let help = "use Linux 5.13 or later with Landlock; or, if you trust every author, add `--sandbox off`";
        Err(Error::new(message).help(help))
    }

    /// Whether some problems could not be loaded.
    pub fn has_errors(&self) -> bool {
        !self.deferred.lock().is_empty()
    }

    /// Keeps the programs of engines that start later from reading `path`.
    pub fn hide(&self, path: &Path) {
        self.hidden.lock().extend(path.canonicalize());
    }

    pub fn warn(&self, warning: &Error) {
        self.progress.handle(Event::Warning(warning));
    }

    /// Reports skipped work that the command's answer rests on, which rules out exit status 0.
    pub fn left_undone(&self, what: &Error) {
        self.progress.handle(Event::Undone(what));
    }

    /// The command `judge WORDS...` with this command's global flags, quoted for pasting into a
    /// shell. Reports print it so that the user can repeat a result.
    pub fn replay(&self, problem: &Problem, words: &[&str]) -> String {
        let global = &self.global;
        let is_declared =
            problem.root.join("judge.toml").exists() && !global.overrides.make_a_problem();
        let is_in_contest = global.directory.is_dir()
            && global
                .directory
                .canonicalize()
                .is_ok_and(|root| root != problem.root);
        let mut line = Vec::from_iter(["judge"].iter().chain(words).map(OsString::from));
        if global.problem.is_some() || is_declared || is_in_contest {
            line.extend(["-p", &problem.name].map(OsString::from));
        }
        // The statement may have chosen the checker, and so the verdict.
        if let (["shrink", ..], StatementUse::Named(path)) = (words, &global.overrides.statement) {
            line.extend(["--statement".into(), path.into()]);
        }
        line.extend(self.command_line.global_flags(NOT_REPLAYED));
        Vec::from_iter(line.iter().map(|word| quoted(word))).join(" ")
    }

    /// Does a command, prints its report, and gives its exit status.
    pub fn run<A, T: Report>(
        &self,
        args: &A,
        command: fn(&A, &Self, &mut T) -> Result<()>,
    ) -> Exit {
        self.print(&self.document(|document| command(args, self, &mut document.body)))
    }

    /// Runs `work`, which fills in a report, and adds the errors and warnings. What the work has
    /// put in the report before an error stays there.
    pub fn document<T: Report>(
        &self,
        work: impl FnOnce(&mut Document<T>) -> Result<()>,
    ) -> Document<T> {
        let mut document = Document::new(T::KIND, T::default());
        let failure = work(&mut document).err();
        document.root.clone_from(&self.global.directory);
        document.errors.append(&mut self.deferred.lock());
        document.errors.extend(failure);
        self.progress.finish();
        // Skipped work turns a success into an error. Beside a failure it is only a warning,
        // since the failure stands whatever else was skipped.
        let undone = self.progress.take_undone();
        if document.body.as_expected() || self.global.strict {
            document.errors.extend(undone);
        } else {
            undone.iter().for_each(|what| self.warn(what));
        }
        document.warnings = self.progress.warnings();
        document
    }

    /// Prints a report and its errors, and gives the exit status that they stand for.
    pub fn print<T: Report>(&self, document: &Document<T>) -> Exit {
        let written = match self.global.format {
            OutputFormat::Json => json::write(&mut io::stdout().lock(), document),
            OutputFormat::Text => {
                let mut text = Vec::new();
                let rendered = document.body.write_text(&mut text);
                rendered.and_then(|()| anstream::stdout().write_all(&text))
            }
        };
        // A pipe that its reader has closed, as `head` does, is no error.
        let lost = written
            .err()
            .filter(|error| error.kind() != io::ErrorKind::BrokenPipe);
        let lost = lost.map(|cause| Error::new(format!("cannot write the report: {cause}")));
        for error in document.errors.iter().chain(&lost) {
            let _ = write_error(&mut anstream::stderr(), error, Severity::Error);
        }
        if !document.errors.is_empty() || lost.is_some() {
            Exit::Error
        } else if document.body.as_expected() {
            Exit::AsExpected
        } else {
            Exit::Surprise
        }
    }
}

/// Finds what loading cannot, since it takes running programs: the members of groups that are
/// defined by constraints, and a time limit that the problem does not state.
fn settle(engine: &Engine, problem: &mut Problem) -> Result<()> {
    assign_groups(engine, problem)?;
    infer_time_limit(engine, problem)
}

/// How to name a submission on a command line, from the shell's folder.
pub fn argument_for(submission: &Submission) -> String {
    // One that the problem declares is found by its name, unless a file here has that name too.
    let is_shadowed = submission.declared && Path::new(&submission.name).exists();
    let word = match &submission.program.origin {
        Origin::Path(path) if is_shadowed => shown(path),
        _ => submission.name.clone(),
    };
    if word.starts_with('-') {
        format!("./{word}")
    } else {
        word
    }
}
