//! Turns programs into runnables, through the cache.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use super::dependencies::{self, Dependencies};
use super::lookup::Lookup;
use super::memo::Memo;
use super::runnable::Invocation;
use super::sources::SourceFiles;
use super::staged::Staged;
use super::toolchain::{self, Tool};
use super::{BuildError, Built, Languages, Origin, Program, Runnable, installation};
use crate::data::Data;
use crate::error::{Context, Error, Result};
use crate::process::{
    self, Breach, Budget, Captured, End, Executor, Launch, Lease, Profile, Start,
};
use crate::store::{Key, Section, Store, files_below};
use crate::verdict::show_size;

/// Enough for Kotlin's compiler on a slow machine.
const COMPILE_TIME: Duration = Duration::from_secs(120);
/// Some runtimes size each thread's stack by the memory limit, and cannot start under a higher one.
const COMPILE_MEMORY: u64 = 2 << 30;
/// The most that one build may leave in the cache, so that no source can fill the disk.
const LARGEST_BUILD: u64 = 1 << 30;
/// How many bytes of each of a compiler's streams are kept.
const MESSAGE_LIMIT: usize = 16 << 10;
/// The only file of the entry of a build that failed: the compiler's message.
const ERROR_FILE: &str = ".compile-error";

/// What confined programs may read besides the system's files, and what they never may.
#[derive(Debug, Default)]
pub struct Visibility {
    pub allowed: Vec<PathBuf>,
    pub hidden: Vec<PathBuf>,
    /// The files of cases that could pass for headers, since they have no extension.
    pub cases: Vec<PathBuf>,
    /// Whether Cargo, which is not confined, may build whatever the user or a problem names.
    pub cargo: bool,
}

/// Builds programs, each at most once.
pub struct Builder {
    executor: Arc<Executor>,
    pub(super) store: Arc<Store>,
    pub(super) visibility: Visibility,
    /// The real paths of the hidden folders, but for the cache.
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
    /// Whether it may read what the user has allowed without reporting it.
    pub reads_allowed: bool,
    /// The only file to keep; `None` keeps all.
    pub product: Option<&'a str>,
    /// An entry whose files are copied to the compiler's `.cache`. They change no result.
    pub primed_cache: Option<PathBuf>,
}

impl<'a> BuildStep<'a> {
    /// Runs nothing, and keeps the files as they are.
    pub fn copying(staged: &'a Staged) -> Self {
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
}

impl Builder {
    pub fn new(executor: Arc<Executor>, store: Arc<Store>, mut visibility: Visibility) -> Self {
        let problem_folders = visibility.hidden.iter().flat_map(|it| it.canonicalize());
        let problem_folders = problem_folders.collect();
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

    /// May wait for another thread's build, so it is not for rayon tasks.
    pub fn build(&self, program: &Program, languages: &Languages) -> Built {
        let runnable = match &program.origin {
            Origin::Path(path) => match self.cargo_binary_of(program, path)? {
                Some((folder, bin)) => self.build_cargo_binary(&folder, &bin),
                None => self.build_path(program, path, languages),
            },
            Origin::Command { words, base } => self.build_command(program, words, base, languages),
            Origin::Cargo { folder, bin } => {
                self.check_cargo_is_allowed(folder)?;
                self.build_cargo_binary(folder, bin)
            }
        };
        let mut runnable = Runnable {
            name: program.name(),
            ..runnable?
        };
        for file in &program.working_files {
            runnable.key = runnable.key.with_settings(file);
            runnable
                .working_files
                .push((file.path.clone(), file.contents.clone().into()));
        }
        Ok(Arc::new(runnable))
    }

    pub(super) fn build_path(
        &self,
        program: &Program,
        path: &Path,
        languages: &Languages,
    ) -> Built<Runnable> {
        let sources = SourceFiles::gather(program, path, languages, &self.problem_folders)?;
        match sources.language(languages)? {
            Some(language) => self.compile(program, sources, language),
            None if sources.is_scripted() => self.build_scripted(program, &sources.stage_plain()),
            None => self.adopt_executable(program, &sources.stage_plain()),
        }
    }

    pub(super) fn tool(&self, name: &str) -> Built<Tool> {
        let found = self.tools.get(name.to_owned(), || Tool::find(name));
        found.ok_or_else(|| {
            let error = Error::new(format!("`{name}` is not installed"));
            BuildError::NoToolchain(error.help("`judge doctor` lists the toolchains on your PATH"))
        })
    }

    /// The cache entry that `step` makes.
    pub(super) fn perform(&self, step: &BuildStep) -> Built<PathBuf> {
        let tools: Vec<Key> = step.tools.iter().map(|tool| tool.identity).collect();
        // What a compiler can read decides what it accepts.
        let access = (self.executor.isolation().level(), &self.visibility.allowed);
        let key = Key::new("build").with_settings((&step.argv, step.env, tools));
        let key = key.with_settings((&step.inputs, step.product, access));
        let key = key.with_settings(process::inherited_limits());
        let key = key.with_settings(step.reads_allowed.then(|| self.allowed_stamp()));
        let key = step
            .inputs
            .iter()
            .map(|it| Store::digest(it))
            .fold(key, Key::with);
        let key = step.staged.add_to(key)?;
        self.entries.get(key, || {
            let entry = self.current_entry(key, step)?;
            match fs::read_to_string(entry.join(ERROR_FILE)) {
                Ok(message) => Err(BuildError::Compile(message)),
                Err(_) => Ok(entry),
            }
        })
    }

    /// An entry is never replaced, since another process may be using it. One whose dependencies
    /// have changed leads to another key instead.
    fn current_entry(&self, mut key: Key, step: &BuildStep) -> Built<PathBuf> {
        while let Some(entry) = self.store.find(Section::Builds, key) {
            match Dependencies::changed_since(&entry) {
                Some(stamp) => key = key.with(stamp),
                None => return Ok(entry),
            }
        }
        self.make_entry(key, step)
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
        let dependencies = Dependencies::reported(step, &lease, self.store.root());
        if !run.outcome.succeeded() {
            let message = compile_error(&run)?;
            return Ok(self.store.insert(Section::Builds, key, |entry| {
                dependencies.of_failure(step).save(entry, start)?;
                Data::from(message.as_str()).save(&entry.join(ERROR_FILE))
            })?);
        }
        let mut names = match step.product {
            Some(product) => vec![product.into()],
            None => files_below(lease.folder()),
        };
        let left_out = ["__pycache__", ".cache", ERROR_FILE, dependencies::FILE].map(OsStr::new);
        names.retain(|name| !name.iter().any(|part| left_out.contains(&part)));
        let sizes = names
            .iter()
            .flat_map(|name| lease.folder().join(name).symlink_metadata());
        if sizes.map(|about| about.len()).sum::<u64>() > LARGEST_BUILD {
            let size = show_size(LARGEST_BUILD);
            return Err(BuildError::Compile(format!(
                "the build made more than {size} of files"
            )));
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

    /// Changes with any file in `root` that a program could read.
    pub(super) fn tree_stamp(&self, root: &Path) -> Key {
        self.tree_stamps.get(root.to_owned(), || {
            let hidden = self
                .visibility
                .hidden
                .iter()
                .flat_map(|it| it.canonicalize());
            Key::new("tree").with_tree_stamp(root, &Vec::from_iter(hidden))
        })
    }

    /// Changes with any file that the user has allowed programs to read.
    fn allowed_stamp(&self) -> Key {
        let stamps = self.visibility.allowed.iter().map(|it| self.tree_stamp(it));
        stamps.fold(Key::new("allowed"), Key::with)
    }

    /// The runnable that starts the files of `entry`. `settings` is all else that affects what it
    /// does, and must not mention the entry's path.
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
            standard: 0,
            invocation,
            commands: Memo::default(),
        }
    }
}

/// The message of a compiler that failed. An error is one that must not be stored, since the
/// machine may be to blame.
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

/// A confined build cannot set modes, so all that it leaves is made executable.
fn keep(contents: &Data, path: &Path) -> Result<()> {
    contents.save(path)?;
    make_executable(path)
}

fn make_executable(path: &Path) -> Result<()> {
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).on_path("set the mode of", path)
}
