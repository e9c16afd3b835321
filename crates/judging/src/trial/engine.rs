//! What all the work of one command shares: the cache, builds, settings, and the *supervisors*,
//! which are the helper processes that run programs in a sandbox.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use judge_exec::error::{Error, Result};
use judge_exec::process::{Executor, Isolation, Lease, Profile, SandboxMode, Start};
use judge_exec::program::{Builder, Built, Languages, Program, Visibility};
use judge_exec::store::{Key, Store};

/// A generator that has printed this many different inputs for each job does not depend on its
/// addresses alone.
const OUTPUTS_PER_JOB: usize = 16;

/// The user's choices. None of them comes from a problem's files.
#[derive(Debug, Clone)]
pub struct Settings {
    pub jobs: usize,
    /// Whether to ignore stored results.
    pub fresh: bool,
    pub sandbox: SandboxMode,
    /// Whether solutions in C and C++ are built with sanitizers.
    pub sanitize: bool,
    /// Scales every time limit to this machine.
    pub time_multiplier: f64,
    pub cache_limit: u64,
}

/// Progress, for a display that is live. Results come back whole, in suite order.
#[derive(Debug, Clone, Copy)]
pub enum Event<'a> {
    /// A stage begins, such as "building", "generating" or "judging".
    Stage {
        problem: &'a str,
        activity: &'a str,
        steps: u64,
    },
    /// This many steps of the stage are done, or need not be.
    Advanced(u64),
    Warning(&'a Error),
    /// See [`Engine::left_undone`].
    Undone(&'a Error),
}

/// Receives the events of a command.
pub type Listener = Box<dyn Fn(Event) + Send + Sync>;

/// The supervisors, cache, builder and settings of one command.
pub struct Engine {
    pub settings: Settings,
    pub executor: Arc<Executor>,
    pub store: Arc<Store>,
    pub builder: Builder,
    listener: Listener,
    /// Keeps other commands from trimming the cache while this one uses it.
    cache_hold: Option<File>,
    /// The digests of what generators have printed in warm runs. See `keeps_warm_output`.
    warm_outputs: Mutex<HashMap<Key, HashSet<blake3::Hash>>>,
}

impl Engine {
    pub fn new(settings: Settings, visibility: Visibility, listener: Listener) -> Result<Self> {
        let isolation = Isolation::detect(settings.sandbox)?;
        let executor = Arc::new(Executor::new(isolation));
        let store = Arc::new(Store::open()?);
        let engine = Self {
            builder: Builder::new(executor.clone(), store.clone(), visibility),
            cache_hold: store.hold(),
            settings,
            executor,
            store,
            listener,
            warm_outputs: Mutex::default(),
        };
        if let Some(warning) = engine.store.warning() {
            engine.warn(warning);
        }
        if engine.settings.sandbox != SandboxMode::Off
            && let Some(lack) = isolation.shortfall()
        {
            let warning = Error::new(format!("isolation is stepped down: {lack}"));
            engine.warn(&warning.help("`--sandbox require` refuses to run like this"));
        } else if let Some(limitation) = isolation.limitation() {
            engine.warn(&Error::new(limitation));
        }
        Ok(engine)
    }

    /// A supervisor with an empty working folder.
    pub(super) fn lease(&self) -> Result<Lease<'_>> {
        self.executor.lease(Profile::Run)
    }

    pub fn tell(&self, event: Event) {
        (self.listener)(event);
    }

    pub fn stage(&self, problem: &str, activity: &str, steps: usize) {
        tracing::info!("{problem}: {activity} (steps: {steps})");
        self.tell(Event::Stage {
            problem,
            activity,
            steps: steps as u64,
        });
    }

    pub fn warn(&self, warning: &Error) {
        self.tell(Event::Warning(warning));
    }

    /// Tells of skipped work that the command's answer rests on. The command goes on, but it can
    /// no longer end in success.
    pub fn left_undone(&self, what: &Error) {
        self.tell(Event::Undone(what));
    }

    /// `wanted`, unless `--sandbox require` rules out warm starts, in which each run is forked from
    /// a loaded copy of the program. That copy could tamper with its own runs.
    pub fn allowed_start(&self, wanted: Start) -> Start {
        match self.settings.sandbox {
            SandboxMode::Require => Start::Cold,
            _ => wanted,
        }
    }

    /// Records what a warm run of a generator printed, and says whether that can be kept. One that
    /// seeds itself from an address prints the same in all runs of one server. So a repeat is run
    /// again from a fresh start, until there are far more different outputs than servers.
    pub(super) fn keeps_warm_output(&self, generator: Key, digest: blake3::Hash) -> bool {
        let mut outputs = self.warm_outputs.lock();
        let seen = outputs.entry(generator).or_default();
        seen.len() >= OUTPUTS_PER_JOB * self.settings.jobs || seen.insert(digest)
    }

    /// A solution as this command builds it.
    pub fn as_solution(&self, program: &Program) -> Program {
        Program {
            sanitize: self.settings.sanitize,
            ..program.clone()
        }
    }

    /// Builds in parallel, with a step of progress for each.
    pub fn build_all(&self, programs: &[Program], languages: &Languages) -> Vec<Built> {
        self.map_on_threads(programs, |program| self.builder.build(program, languages))
    }

    /// Maps `items` in parallel, with a step of progress for each. It uses threads of its own,
    /// because a build may wait for another build, and that must never block rayon's threads.
    pub fn map_on_threads<T: Sync, R: Send + Sync>(
        &self,
        items: &[T],
        map: impl Fn(&T) -> R + Sync,
    ) -> Vec<R> {
        let results: Vec<OnceLock<R>> = items.iter().map(|_| OnceLock::new()).collect();
        let next = AtomicUsize::new(0);
        let work = || {
            let claims = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            for index in claims.take_while(|&index| index < items.len()) {
                results[index].get_or_init(|| map(&items[index]));
                self.tell(Event::Advanced(1));
            }
        };
        std::thread::scope(|scope| {
            for _ in 1..self.settings.jobs.min(items.len()) {
                scope.spawn(work);
            }
            work();
        });
        Vec::from_iter(results.into_iter().filter_map(OnceLock::into_inner))
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        self.cache_hold = None;
        self.store.trim(self.settings.cache_limit);
    }
}
