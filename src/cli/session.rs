//! What every command does alike: load problems, start the engine, print a report.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;
use serde::Serialize;

use super::given::{Given, quoted};
use super::options::{Format, Global};
use crate::error::{Error, Result, shown};
use crate::exec::settle_worker;
use crate::problem::{self, Loaded, Problem, Submission};
use crate::program::{Origin, Visibility};
use crate::report::terminal::write_error;
use crate::report::{Document, Progress, Severity, json};
use crate::trial::{Engine, Event, Settings};

/// Flags that have no bearing on a verdict, and that a replay command leaves out.
const NOT_REPLAYED: [&str; 6] = [
    "problem",
    "jobs",
    "format",
    "fresh",
    "strict",
    "cache_limit",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    AsExpected = 0,
    Surprise = 1,
    Error = 2,
}

/// The body of a command's report.
pub trait Report: Serialize + Default {
    const KIND: &str;

    /// `false` gives exit status 1.
    fn as_expected(&self) -> bool;

    fn write_text(&self, out: &mut dyn Write) -> io::Result<()>;
}

pub struct Session {
    pub global: Global,
    pub progress: Arc<Progress>,
    pub given: Given,
    /// Faults that did not stop the work, for its report.
    deferred: Mutex<Vec<Error>>,
}

impl Session {
    pub fn new(global: Global, given: Given) -> Self {
        Self {
            global,
            progress: Arc::new(Progress::new()),
            given,
            deferred: Mutex::default(),
        }
    }

    /// There is at least one.
    pub fn problems(&self) -> Result<Vec<Problem>> {
        let global = &self.global;
        let Loaded { problems, errors } = problem::load(
            &global.directory,
            global.problem.as_deref(),
            &global.overrides,
        )?;
        *self.deferred.lock() = errors;
        for warning in problems.iter().flat_map(|problem| &problem.warnings) {
            self.warn(warning);
        }
        Ok(problems)
    }

    /// The one problem that a command about the files `about` is for.
    pub fn problem(&self, about: &[&Path]) -> Result<Problem> {
        let mut problems = self.problems()?;
        let index = match about.iter().find_map(|path| owner(&problems, path).ok()) {
            Some(index) => index,
            None => owner(&problems, Path::new(""))?,
        };
        Ok(problems.swap_remove(index))
    }

    /// An engine whose programs can read no file of `problems`.
    pub fn engine(&self, problems: &[Problem]) -> Result<Engine> {
        self.engine_with(problems, self.global.settings())
    }

    pub fn engine_with(&self, problems: &[Problem], settings: Settings) -> Result<Engine> {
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
        let hidden = problems
            .iter()
            .flat_map(|problem| problem.cases_dir.iter().chain([&problem.root]));
        let visibility = Visibility {
            allowed: allowed.collect::<Result<_>>()?,
            hidden: hidden.cloned().collect(),
        };
        let progress = self.progress.clone();
        Engine::new(
            settings,
            visibility,
            Box::new(move |event| progress.handle(event)),
        )
    }

    pub fn warn(&self, warning: &Error) {
        self.progress.handle(Event::Warning(warning));
    }

    /// `judge WORDS...` with this command's flags, quoted so that it can be pasted into a shell.
    pub fn replay(&self, problem: &Problem, words: &[&str]) -> String {
        let global = &self.global;
        let is_declared =
            problem.root.join("judge.toml").exists() && !global.overrides.make_a_problem();
        let is_in_contest = global.directory.is_dir()
            && global
                .directory
                .canonicalize()
                .is_ok_and(|root| root != problem.root);
        let is_named = global.problem.is_some() || is_declared || is_in_contest;
        let choice = ["-p", &problem.name].into_iter().filter(|_| is_named);
        let line = ["judge"].iter().chain(words).copied().chain(choice);
        let line = line
            .map(OsString::from)
            .chain(self.given.global_flags(&NOT_REPLAYED));
        line.map(|word| quoted(&word)).collect::<Vec<_>>().join(" ")
    }

    /// Does a command's `work`, prints its report, and gives its exit status. What the work has put
    /// in the document before it fails is printed too.
    pub fn report<T: Report>(&self, work: impl FnOnce(&mut Document<T>) -> Result<()>) -> Exit {
        self.print(&self.document(work))
    }

    pub fn document<T: Report>(
        &self,
        work: impl FnOnce(&mut Document<T>) -> Result<()>,
    ) -> Document<T> {
        let mut document = Document::new(T::KIND, T::default());
        let failure = work(&mut document).err();
        document.errors.append(&mut self.deferred.lock());
        document.errors.extend(failure);
        self.progress.finish();
        document.warnings = self.progress.warnings();
        document
    }

    pub fn print<T: Report>(&self, document: &Document<T>) -> Exit {
        let written = match self.global.format {
            Format::Json => json::write(&mut io::stdout().lock(), document),
            Format::Text => {
                let mut text = Vec::new();
                let rendered = document.body.write_text(&mut text);
                rendered.and_then(|()| anstream::stdout().write_all(&text))
            }
        };
        // A reader that has seen enough, such as `head`, changes nothing.
        let lost = written
            .err()
            .filter(|error| error.kind() != io::ErrorKind::BrokenPipe);
        let lost = lost.map(|cause| Error::new(format!("cannot write the report: {cause}")));
        for error in document.errors.iter().chain(&lost) {
            let _ = write_error(&mut anstream::stderr(), error, Severity::Error);
        }
        match document.body.as_expected() {
            _ if !document.errors.is_empty() || lost.is_some() => Exit::Error,
            true => Exit::AsExpected,
            false => Exit::Surprise,
        }
    }
}

/// The index of the problem that the file `path` belongs to: the only problem, the only one that
/// declares the file, or the only one whose folder holds it.
pub fn owner(problems: &[Problem], path: &Path) -> Result<usize> {
    let real = path.canonicalize().unwrap_or_default();
    let is_reference = |problem: &Problem| {
        let origin = problem.reference.as_ref().map(|program| &program.origin);
        matches!(origin, Some(Origin::Path(own)) if own.canonicalize().is_ok_and(|own| own == real))
    };
    let claims: [&dyn Fn(&Problem) -> bool; 4] = [
        &|_| true,
        &|problem| problem.declared_at(path).is_some() || is_reference(problem),
        &|problem| {
            problem
                .cases_dir
                .as_ref()
                .is_some_and(|cases| real.starts_with(cases))
        },
        &|problem| real.starts_with(&problem.root),
    ];
    let only_claimant = |claims: &&dyn Fn(&Problem) -> bool| {
        let mut claimants = (0..problems.len()).filter(|&index| claims(&problems[index]));
        claimants.next().filter(|_| claimants.next().is_none())
    };
    claims.iter().find_map(only_claimant).ok_or_else(|| {
        let names: Vec<&str> = problems.iter().map(|problem| &*problem.name).collect();
        Error::new(format!(
            "there are several problems here: {}",
            names.join(", ")
        ))
        .help("choose one with -p NAME")
    })
}

/// How to name a submission on a command line, from the shell's folder.
pub fn argument_for(submission: &Submission) -> String {
    // A declared one is found by its name, unless a file in the shell's folder has that name too.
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
