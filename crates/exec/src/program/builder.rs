//! Runs build steps in the sandbox, and keeps the files that each makes in an *entry*, which is a
//! folder of the cache.
//!
//! An entry's key covers the step's files, its command line and its tools. A compile error is
//! cached like a success, unless the machine may be to blame for it.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use super::dependencies::{self, Dependencies};
use super::lookup::{Lookup, Visibility};
use super::memo::Memo;
use super::runnable::Invocation;
use super::staged::Staged;
use super::toolchain::{self, Tool};
use super::{BuildError, Built, Program, Runnable, installation};
use crate::data::Data;
use crate::error::{Context, Error, Result};
use crate::process::{
    self, Breach, Budget, Captured, End, Executor, Launch, Lease, Profile, Start,
};
use crate::store::{Key, Section, Store, files_below};
use crate::verdict::{show_duration, show_size};

/// Enough for Kotlin's compiler on a slow machine.
const COMPILE_TIME: Duration = Duration::from_secs(120);
/// A compiler's memory limit. Some runtimes size each thread's stack by it, and cannot start under
/// a higher one.
const COMPILE_MEMORY: u64 = 2 << 30;
/// The most that one build may leave in the cache, so that no source can fill the disk.
const LARGEST_BUILD: u64 = 1 << 30;
/// How many bytes of each of a compiler's streams are kept.
const MESSAGE_LIMIT: usize = 16 << 10;
/// The file that marks the entry of a failed build. It holds the compiler's message.
const ERROR_FILE: &str = ".compile-error";

/// Builds programs. Threads that ask for the same step wait for a single run of it.
pub struct Builder {
    executor: Arc<Executor>,
    pub(super) store: Arc<Store>,
    pub(super) visibility: Visibility,
    /// The problems' folders, with links resolved. Programs may read neither these nor the cache.
    pub(super) problem_folders: Vec<PathBuf>,
    readable: Memo<Vec<PathBuf>, Vec<PathBuf>>,
    tree_stamps: Memo<PathBuf, Key>,
    tools: Memo<String, Option<Tool>>,
    entries: Memo<Key, Built<PathBuf>>,
    pub(super) cargo_builds: Memo<(PathBuf, String), Built<PathBuf>>,
}

/// One run of a compiler on a private copy of some files.
pub(super) struct BuildStep<'a> {
    pub staged: &'a Staged,
    /// Empty for a program that only has to be copied.
    pub argv: Vec<OsString>,
    pub env: &'a [String],
    pub tools: &'a [Tool],
    /// Entries of the cache and other files that it reads.
    pub inputs: Vec<PathBuf>,
    /// Whether it may read files under `--allow-read`, so that its key must cover them all.
    pub reads_allowed: bool,
    /// The only file to keep; `None` keeps all.
    pub product: Option<&'a str>,
    /// An entry whose files are copied to the compiler's `.cache`. They only save time, and so are
    /// not part of the key.
    pub primed_cache: Option<PathBuf>,
}

impl<'a> BuildStep<'a> {
    /// A step that runs nothing, and keeps the files as they are. Callers set the fields that they
    /// need.
    pub fn new(staged: &'a Staged) -> Self {
        Self {
            staged,
            argv: Vec::new(),
            env: &[],
            tools: &[],
            inputs: Vec::new(),
            reads_allowed: false,
            product: None,
            primed_cache: None,
        }
    }

    /// What it builds and with which command, for the log.
    fn describe(&self) -> String {
        let main = self.staged.main.to_string_lossy();
        if self.argv.is_empty() {
            return format!("a copy of {main}");
        }
        let what = match &*main {
            "" => "support files",
            file => file,
        };
        let command = self.argv.join(OsStr::new(" "));
        let command = command.to_string_lossy();
        // An inline script can take many lines.
        let first_line = command.lines().next().unwrap_or_default();
        format!("{what} with `{first_line}`")
    }
}

impl Builder {
    pub fn new(executor: Arc<Executor>, store: Arc<Store>, mut visibility: Visibility) -> Self {
        let problem_folders = visibility.real_hidden();
        visibility.hidden.push(store.root().to_owned());
        Self {
            executor,
            store,
            visibility,
            problem_folders,
            readable: Memo::default(),
            tree_stamps: Memo::default(),
            tools: Memo::default(),
            entries: Memo::default(),
            cargo_builds: Memo::default(),
        }
    }

    pub(super) fn tool(&self, name: &str) -> Built<Tool> {
        let found = self.tools.get(name.to_owned(), || Tool::find(name));
        found.ok_or_else(|| {
            let error = Error::new(format!("`{name}` is not installed"));
            BuildError::NoToolchain(error.help("`judge doctor` lists the toolchains on your PATH"))
        })
    }

    /// Performs `step` unless the cache has its result, and returns the folder of that entry.
    pub(super) fn perform(&self, step: &BuildStep) -> Built<PathBuf> {
        let tools: Vec<Key> = step.tools.iter().map(|tool| tool.identity).collect();
        // What a compiler can read decides what it accepts.
        let access = (self.executor.isolation().level(), &self.visibility.allowed);
        let mut key = Key::new("build")
            .with_settings((&step.argv, step.env, tools))
            .with_settings((&step.inputs, step.product, access))
            .with_settings(process::inherited_limits())
            .with_settings(step.reads_allowed.then(|| self.allowed_stamp()));
        for input in &step.inputs {
            key = key.with(Store::digest(input));
        }
        let key = step.staged.add_to(key)?;
        self.entries.get(key, || {
            let entry = self.current_entry(key, step)?;
            match fs::read_to_string(entry.join(ERROR_FILE)) {
                Ok(message) => Err(BuildError::Compile(message)),
                Err(_) => Ok(entry),
            }
        })
    }

    /// Finds or makes an up-to-date entry. One whose dependencies have changed is never replaced,
    /// since another process may be using it. Instead their new state is hashed into the key, and
    /// that key is tried next.
    fn current_entry(&self, mut key: Key, step: &BuildStep) -> Built<PathBuf> {
        while let Some(entry) = self.store.find(Section::Builds, key) {
            match Dependencies::changed_since(&entry) {
                Some(stamp) => key = key.with(stamp),
                None => {
                    tracing::info!("found in the cache: {}", step.describe());
                    return Ok(entry);
                }
            }
        }
        let started = Instant::now();
        let entry = self.make_entry(key, step);
        let time = show_duration(started.elapsed());
        tracing::info!("the build took {time}: {}", step.describe());
        entry
    }

    fn make_entry(&self, key: Key, step: &BuildStep) -> Built<PathBuf> {
        if step.argv.is_empty() {
            let mut files = step.staged.files.iter();
            let copy =
                |entry: &Path| files.try_for_each(|(name, data)| keep(data, &entry.join(name)));
            return Ok(self.store.insert(Section::Builds, key, copy)?);
        }
        let mut lease = self.executor.lease(Profile::Build)?;
        for (name, contents) in &step.staged.files {
            make_executable(&lease.put(name, contents)?)?;
        }
        if let Some(entry) = &step.primed_cache {
            for name in files_below(entry) {
                let contents = Data::read_raw(&entry.join(&name))?;
                lease.put(Path::new(".cache").join(name), &contents)?;
            }
        }
        let start = SystemTime::now();
        let run = self.run_compiler(&mut lease, step)?;
        let cache = self.store.root();
        let dependencies = Dependencies::reported(&step.argv, step.tools, &lease, cache);
        if !run.outcome.succeeded() {
            let message = compile_error(&run)?;
            return Ok(self.store.insert(Section::Builds, key, |entry| {
                dependencies.of_failure(step.tools).save(entry, start)?;
                Data::from(message.as_str()).save(&entry.join(ERROR_FILE))
            })?);
        }
        let mut names = match step.product {
            Some(product) => vec![product.into()],
            None => files_below(lease.folder()),
        };
        let left_out = ["__pycache__", ".cache", ERROR_FILE, dependencies::FILE].map(OsStr::new);
        names.retain(|name| !name.iter().any(|part| left_out.contains(&part)));
        let folder = lease.folder();
        let files = names
            .iter()
            .flat_map(|it| folder.join(it).symlink_metadata());
        if files.map(|file| file.len()).sum::<u64>() > LARGEST_BUILD {
            let size = show_size(LARGEST_BUILD);
            let message = format!("the build made more than {size} of files");
            return Err(BuildError::Compile(message));
        }
        Ok(self.store.insert(Section::Builds, key, |entry| {
            for name in names {
                let missing = || Error::new(format!("the build made no file `{}`", name.display()));
                keep(&lease.take(&name)?.ok_or_else(missing)?, &entry.join(&name))?;
            }
            dependencies.save(entry, start)
        })?)
    }

    fn run_compiler(&self, lease: &mut Lease, step: &BuildStep) -> Result<Captured> {
        let budget = Budget::roomy(COMPILE_TIME);
        let invocation = Invocation {
            prefix: step.argv.clone(),
            env: [step.env, &dependencies::ENV.map(String::from)].concat(),
            ..self.sandbox_for(step.tools, &step.inputs)
        };
        let launch = Launch {
            command: &invocation.command(budget.memory),
            args: &[],
            budget: Budget {
                memory: COMPILE_MEMORY,
                ..budget
            },
            start: Start::Cold,
        };
        lease.run(launch, &Data::default(), &process::interrupted)
    }

    /// The search path and readable files of a process that uses `tools` and cache `entries`.
    pub(super) fn sandbox_for(&self, tools: &[Tool], entries: &[PathBuf]) -> Invocation {
        let roots = tools.iter().flat_map(|tool| tool.roots.iter());
        let mut readable = self.readable(&Vec::from_iter(roots.cloned()));
        readable.extend_from_slice(entries);
        Invocation {
            variables: vec![toolchain::search_path(tools)],
            readable,
            ..Invocation::default()
        }
    }

    /// The system's files, `roots` and what the user has allowed, less what is hidden.
    pub(super) fn readable(&self, roots: &[PathBuf]) -> Vec<PathBuf> {
        self.readable.get(roots.to_vec(), || {
            let mut roots = installation::apart_from(roots, &self.problem_folders);
            roots.extend_from_slice(&self.visibility.allowed);
            process::readable_paths(&roots, &self.visibility.hidden)
        })
    }

    /// An empty search path for a program that `tools` build and run.
    pub(super) fn lookup<'a>(&'a self, program: &'a Program, tools: &[Tool]) -> Lookup<'a> {
        let readable = self.sandbox_for(tools, &[]).readable;
        Lookup::new(program, &self.visibility, readable)
    }

    /// A key that changes when any file in `root` that a program could read does.
    pub(super) fn tree_stamp(&self, root: &Path) -> Key {
        self.tree_stamps.get(root.to_owned(), || {
            Key::new("tree").with_tree_stamp(root, &self.visibility.real_hidden())
        })
    }

    /// A key that changes when any file under `--allow-read` does.
    fn allowed_stamp(&self) -> Key {
        let stamps = self.visibility.allowed.iter().map(|it| self.tree_stamp(it));
        stamps.fold(Key::new("allowed"), Key::with)
    }

    /// A program that runs the files of `entry`. `settings` is whatever else affects its behaviour,
    /// and goes into its key. It must not hold the entry's path, since two builds with equal files
    /// should get equal keys.
    pub(super) fn runnable(
        &self,
        entry: &Path,
        invocation: Invocation,
        tools: &[Tool],
        settings: impl std::hash::Hash,
    ) -> Runnable {
        let tools: Vec<Key> = tools.iter().map(|tool| tool.identity).collect();
        let settings = (settings, tools, self.allowed_stamp());
        Runnable {
            name: String::new(),
            key: Key::new("runnable")
                .with(Store::digest(entry))
                .with_settings(settings),
            time_multiplier: 1.0,
            runtime_memory: 0,
            data_files: Vec::new(),
            withheld: Vec::new(),
            folder: entry.to_owned(),
            working_files: Vec::new(),
            is_native: false,
            loads_without_running: false,
            preloads_modules: false,
            can_be_sanitized: false,
            sources: Vec::new(),
            standard: 0,
            invocation,
            commands: Memo::default(),
        }
    }
}

/// The message of a compiler that failed, to be cached. It is an `Err` if the machine may be to
/// blame, as for a timeout or a full disk, since that must not be cached.
fn compile_error(run: &Captured) -> Built<String> {
    let streams = [&run.stderr, &run.stdout].map(|stream| stream.head(MESSAGE_LIMIT));
    let message: Vec<u8> = streams.into_iter().flatten().flatten().collect();
    let message = String::from_utf8_lossy(&message).trim_end().to_owned();
    match (run.outcome.end, run.outcome.breach) {
        (_, Some(Breach::Cancelled)) => Err(run.error("the compiler").into()),
        (End::Exited(_), None) if process::DISK_FULL.iter().any(|sign| message.contains(sign)) => {
            Err(BuildError::Compile(message))
        }
        (End::Exited(_), None) => Ok(message),
        _ => Err(BuildError::Compile(format!(
            "the compiler {}\n{message}",
            run.outcome.describe()
        ))),
    }
}

/// Saves a file in an entry. Every file is made executable, since a confined build cannot set modes
/// itself.
fn keep(contents: &Data, path: &Path) -> Result<()> {
    contents.save(path)?;
    make_executable(path)
}

fn make_executable(path: &Path) -> Result<()> {
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).on_path("set the mode of", path)
}
