//! Instrumented builds of the programs that guide a search.

use std::collections::HashMap;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use parking_lot::Mutex;

use super::tried::tiny_bytes;
use super::{Domain, Pacing};
use judge_exec::data::Data;
use judge_exec::error::Result;
use judge_exec::process::{Cancel, Start, interrupted};
use judge_exec::program::{Program, Runnable, Trace};
use judge_judging::trial::Attempt;

/// Most faults are found sooner than this, and need no second build.
const BUILD_AFTER: Duration = Duration::from_millis(700);
/// A tracer ends a long run by itself. This is for time spent where it counts nothing.
const MOST_TIME: Duration = Duration::from_secs(2);
/// How many runs are kept, and the most that each may have written.
const CACHED_RUNS: usize = 1 << 11;
const CACHED_BYTES: u64 = 1 << 14;

/// The builds are made when first needed. A program that cannot be instrumented has none.
pub struct Tracers<'a> {
    domain: &'a Domain<'a>,
    programs: Vec<Program>,
    /// A small input, on which a build must work.
    sample: Option<Data>,
    pacing: Pacing,
    builds: OnceLock<Vec<Option<Arc<Runnable>>>>,
    known: Mutex<HashMap<(usize, Vec<u8>), Traced>>,
}

/// A run of an instrumented build.
#[derive(Clone)]
pub struct Traced {
    /// `None` unless it ran to its end.
    pub attempt: Option<Attempt>,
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
            known: Mutex::default(),
        }
    }

    /// Runs a search. A timed one does not wait for the builds, which are made beside it.
    pub fn during<T>(&self, search: impl FnOnce() -> T) -> T {
        std::thread::scope(|scope| {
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
            let (harness, Some(sample)) = (self.domain.harness, &self.sample) else {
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
            let builds = harness
                .engine
                .build_all(&programs, &harness.problem.languages);
            builds
                .into_iter()
                .map(|built| built.ok().filter(works))
                .collect()
        })
    }

    /// Runs the program at this place, if it has an instrumented build.
    pub fn trace(&self, program: usize, input: &Data, cancel: Cancel) -> Result<Traced> {
        let builds = match self.pacing {
            Pacing::Counted => self.builds(),
            Pacing::Timed => self.builds.get().map_or(&[][..], Vec::as_slice),
        };
        match builds.get(program) {
            Some(Some(build)) => self.run(build, input, cancel),
            _ => Ok(Traced {
                attempt: None,
                trace: None,
            }),
        }
    }

    /// As `trace`, but a tiny input that comes up again is not run again.
    pub fn trace_cached(&self, program: usize, input: &Data, cancel: Cancel) -> Result<Traced> {
        let Some(key) = tiny_bytes(input).map(|bytes| (program, bytes)) else {
            return self.trace(program, input, cancel);
        };
        if let Some(run) = self.known.lock().get(&key) {
            return Ok(run.clone());
        }
        let run = self.trace(program, input, cancel)?;
        let is_short = |it: &Attempt| it.output.len() + it.stderr.len() <= CACHED_BYTES;
        let mut known = self.known.lock();
        if run.attempt.as_ref().is_some_and(is_short) && known.len() < CACHED_RUNS {
            known.insert(key, run.clone());
        }
        Ok(run)
    }

    fn run(&self, build: &Runnable, input: &Data, cancel: Cancel) -> Result<Traced> {
        let (harness, trial) = (
            self.domain.harness,
            self.domain.trial(input, Start::Warm, cancel),
        );
        let mut allowance = harness.allowance(build, trial, 0);
        allowance.budget.cpu = MOST_TIME;
        let attempt = harness.attempt_within(build, trial, allowance)?;
        let trace = Trace::read(&attempt.stderr);
        let is_whole = attempt.failure.is_none() && trace.as_ref().is_some_and(|it| !it.cut_short);
        Ok(Traced {
            attempt: is_whole.then_some(attempt),
            trace,
        })
    }
}
