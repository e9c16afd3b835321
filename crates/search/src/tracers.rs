//! Instrumented builds of the programs that guide a search. A run of one leaves a trace: the
//! branches that it took, the operands that it compared, and the steps that it needed.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use crate::{Domain, Pacing, timed};
use judge_exec::data::Data;
use judge_exec::error::Result;
use judge_exec::process::{Cancel, Start, interrupted};
use judge_exec::program::{Program, Runnable, Trace};

/// A timed search starts the builds only after this long, since most faults are found sooner.
const BUILD_AFTER: Duration = Duration::from_millis(700);
/// An instrumented build ends a run that takes too many steps. This limit is for time spent where
/// no steps are counted, as in a library.
const MOST_TIME: Duration = Duration::from_secs(2);

/// The builds are made when first needed. A program that cannot be instrumented has none.
pub struct Tracers<'a> {
    domain: &'a Domain<'a>,
    programs: Vec<Program>,
    /// A small input, on which a build must work. Without one, nothing is built.
    sample: Option<Data>,
    /// A search counted in runs must be repeatable, so only a timed one starts without the builds.
    pacing: Pacing,
    builds: OnceLock<Vec<Option<Arc<Runnable>>>>,
}

/// A run of an instrumented build.
#[derive(Clone, Default)]
pub struct Traced {
    /// `None` unless it ran to its end.
    pub output: Option<Data>,
    pub trace: Option<Trace>,
}

impl<'a> Tracers<'a> {
    pub fn new(
        domain: &'a Domain,
        programs: Vec<Program>,
        sample: Option<Data>,
        pacing: Pacing,
    ) -> Self {
        Tracers {
            domain,
            programs,
            sample,
            pacing,
            builds: OnceLock::new(),
        }
    }

    /// Calls `search`. If the search is timed, another thread makes the builds meanwhile.
    pub fn built_beside<T>(&self, search: impl FnOnce() -> T) -> T {
        std::thread::scope(|scope| {
            // Dropping the sender, as the search ends, wakes the thread.
            let (_searching, ended) = mpsc::channel::<()>();
            scope.spawn(move || {
                if self.pacing == Pacing::Timed
                    && ended.recv_timeout(BUILD_AFTER) == Err(RecvTimeoutError::Timeout)
                {
                    self.builds();
                }
            });
            search()
        })
    }

    fn builds(&self) -> &[Option<Arc<Runnable>>] {
        self.builds.get_or_init(|| {
            let harness = self.domain.harness;
            let Some(sample) = &self.sample else {
                return Vec::new();
            };
            let instrumented = |it: &Program| Program {
                instrument: true,
                sanitize: false,
                ..it.clone()
            };
            let programs = Vec::from_iter(self.programs.iter().map(instrumented));
            let works = |build: &Arc<Runnable>| {
                let run = self.run(build, sample, &interrupted);
                run.is_ok_and(|run| run.trace.is_some_and(|trace| !trace.cut_short))
            };
            let build = || (harness.engine).build_all(&programs, &harness.problem.languages);
            let builds = timed("the instrumented builds", build).into_iter();
            builds.map(|built| built.ok().filter(works)).collect()
        })
    }

    /// Runs the build of `programs[program]`. The result is empty if there is none, or none yet.
    pub fn trace(&self, program: usize, input: &Data, cancel: Cancel) -> Result<Traced> {
        let builds = match self.pacing {
            Pacing::Counted => self.builds(),
            Pacing::Timed => self.builds.get().map_or(&[][..], Vec::as_slice),
        };
        match builds.get(program) {
            Some(Some(build)) => self.run(build, input, cancel),
            _ => Ok(Traced::default()),
        }
    }

    fn run(&self, build: &Runnable, input: &Data, cancel: Cancel) -> Result<Traced> {
        let harness = self.domain.harness;
        let trial = self.domain.trial(input, Start::Warm, cancel);
        let mut allowance = harness.allowance(build, trial, 0);
        allowance.budget.cpu = MOST_TIME;
        let attempt = harness.attempt_within(build, trial, allowance)?;
        let trace = Trace::read(&attempt.stderr);
        let is_whole = attempt.failure.is_none() && trace.as_ref().is_some_and(|it| !it.cut_short);
        Ok(Traced {
            output: is_whole.then_some(attempt.output),
            trace,
        })
    }
}
