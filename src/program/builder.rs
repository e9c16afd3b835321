//! Turns programs into runnables, through the cache.

use std::ffi::OsString;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

use super::memo::Memo;
use super::runnable::Invocation;
use super::sources::Sources;
use super::staged::Staged;
use super::toolchain::{self, Tool};
use super::{BuildError, Built, Languages, Origin, Program, Runnable};
use crate::data::Data;
use crate::error::{Context, Error, Result};
use crate::exec::{self, Breach, Budget, Captured, End, Executor, Launch, Lease, Profile, Start};
use crate::store::{Key, Shelf, Store};

const COMPILE_TIME: Duration = Duration::from_secs(120);
const COMPILER_WORDS: usize = 16 << 10;
/// Stands in an entry in place of a build that the compiler refused.
const REFUSAL: &str = ".refused";

/// What confined programs may read besides the system's files, and what they never may.
#[derive(Debug, Default)]
pub struct Visibility {
    pub allowed: Vec<PathBuf>,
    pub hidden: Vec<PathBuf>,
}

pub struct Builder {
    executor: Arc<Executor>,
    pub(super) store: Arc<Store>,
    visibility: Visibility,
    tools: Memo<String, Option<Tool>>,
    entries: Memo<Key, Built<PathBuf>>,
    pub(super) cargo_builds: Memo<(PathBuf, String), Built<PathBuf>>,
}

/// One run of a compiler on a private copy of some files.
pub(super) struct Step<'a> {
    pub staged: &'a Staged,
    /// Empty for a program that only has to be copied.
    pub argv: Vec<OsString>,
    pub env: &'a [String],
    pub tools: &'a [Tool],
    /// Entries of the cache that it reads.
    pub inputs: Vec<PathBuf>,
    /// The only file to keep; `None` keeps all.
    pub product: Option<&'a str>,
    /// An entry whose files start off the compiler's own cache. They change no result.
    pub primed_cache: Option<PathBuf>,
}

impl<'a> Step<'a> {
    /// Runs nothing, and keeps the files as they are.
    pub fn copying(staged: &'a Staged) -> Self {
        Self {
            staged,
            argv: Vec::new(),
            env: &[],
            tools: &[],
            inputs: Vec::new(),
            product: None,
            primed_cache: None,
        }
    }
}

impl Builder {
    pub fn new(executor: Arc<Executor>, store: Arc<Store>, mut visibility: Visibility) -> Self {
        visibility.hidden.push(store.root().to_owned());
        Self {
            executor,
            store,
            visibility,
            tools: Memo::new(),
            entries: Memo::new(),
            cargo_builds: Memo::new(),
        }
    }

    /// May wait for another thread's build, so it is not for rayon tasks.
    pub fn build(&self, program: &Program, languages: &Languages) -> Built {
        let runnable = match &program.origin {
            Origin::Path(path) => self.build_path(program, path, languages),
            Origin::Command { words, base } => self.build_command(words, base, languages),
            Origin::Cargo { folder, bin } => {
                let binary = self.build_with_cargo(folder, bin)?;
                self.build_path(&Program::at(&binary), &binary, languages)
            }
        };
        Ok(Arc::new(Runnable {
            name: program.name(),
            ..runnable?
        }))
    }

    fn build_path(&self, program: &Program, path: &Path, languages: &Languages) -> Built<Runnable> {
        let sources = Sources::gather(program, path, languages)?;
        if sources.is_scripted() {
            return self.build_scripted(&sources.stage_plain("run".as_ref()));
        }
        let language = match &program.language {
            Some(name) => Some(languages.named(name).map_err(BuildError::NoToolchain)?),
            None => sources.language(languages),
        };
        match language {
            Some(language) => self.compile(program, sources, language),
            None => self.adopt_executable(&sources.stage_plain(path)),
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
    pub(super) fn perform(&self, step: &Step) -> Built<PathBuf> {
        let tools: Vec<Key> = step.tools.iter().map(|tool| tool.identity).collect();
        // What a compiler can read decides what it accepts.
        let access = (self.executor.isolation().level(), &self.visibility.allowed);
        let settings = (
            &step.argv,
            step.env,
            tools,
            &step.inputs,
            step.product,
            access,
        );
        let key = step
            .staged
            .add_to(Key::new("build").with_settings(settings))?;
        self.entries.get(key, || {
            let entry = match self.store.find(Shelf::Builds, key) {
                Some(entry) => entry,
                None => self.make_entry(key, step)?,
            };
            match fs::read_to_string(entry.join(REFUSAL)) {
                Ok(words) => Err(BuildError::Refused(words)),
                Err(_) => Ok(entry),
            }
        })
    }

    fn make_entry(&self, key: Key, step: &Step) -> Built<PathBuf> {
        if step.argv.is_empty() {
            let mut files = step.staged.files.iter();
            let copy =
                |entry: &Path| files.try_for_each(|(name, data)| keep(data, &entry.join(name)));
            return Ok(self.store.insert(Shelf::Builds, key, copy)?);
        }
        let mut lease = self.executor.lease(Profile::Build)?;
        for (name, contents) in &step.staged.files {
            make_executable(&lease.put(name, contents)?)?;
        }
        if let Some(entry) = &step.primed_cache {
            for name in files_below(entry) {
                lease.put(
                    Path::new(".cache").join(&name),
                    &Data::read_raw(&entry.join(&name))?,
                )?;
            }
        }
        let run = self.run_compiler(&mut lease, step)?;
        if !run.outcome.succeeded() {
            return self.refuse(key, &run);
        }
        let names = match step.product {
            Some(product) => vec![product.into()],
            None => files_below(lease.folder()),
        };
        Ok(self.store.insert(Shelf::Builds, key, |entry| {
            for name in names {
                let missing = || Error::new(format!("the build made no file `{}`", name.display()));
                keep(&lease.take(&name)?.ok_or_else(missing)?, &entry.join(&name))?;
            }
            Ok(())
        })?)
    }

    fn run_compiler(&self, lease: &mut Lease, step: &Step) -> Result<Captured> {
        let budget = Budget::roomy(COMPILE_TIME);
        let invocation = Invocation {
            prefix: step.argv.clone(),
            env: step.env.to_vec(),
            ..self.surroundings(step.tools, &step.inputs)
        };
        let launch = Launch {
            command: &invocation.command(budget.memory),
            args: &[],
            // Some runtimes size each thread's stack by the limit, which this leaves sane.
            budget: Budget {
                memory: 2 << 30,
                ..budget
            },
            start: Start::Cold,
        };
        lease.run(launch, &Data::default(), &exec::interrupted)
    }

    /// Remembers a compiler's refusal, unless the machine may be to blame for it.
    fn refuse(&self, key: Key, run: &Captured) -> Built<PathBuf> {
        let streams = [&run.stderr, &run.stdout].map(|stream| stream.head(COMPILER_WORDS));
        let words: Vec<u8> = streams.into_iter().flatten().flatten().collect();
        let words = String::from_utf8_lossy(&words).trim_end().to_owned();
        let machine_troubles = [
            "No space left on device",
            "signal terminated program",
            "Disk quota exceeded",
        ];
        let troubled = machine_troubles
            .iter()
            .any(|trouble| words.contains(trouble));
        match (run.outcome.end, run.outcome.breach) {
            (_, Some(Breach::Cancelled)) => Err(run.error("the compiler").into()),
            (End::Exited(_), None) if !troubled => {
                let save = |entry: &Path| Data::from(words.as_str()).save(&entry.join(REFUSAL));
                Ok(self.store.insert(Shelf::Builds, key, save)?)
            }
            _ => Err(BuildError::Refused(format!(
                "the compiler {}\n{words}",
                run.outcome.describe()
            ))),
        }
    }

    /// The search path and readable files of a guest that uses `tools` and cache `entries`.
    pub(super) fn surroundings(&self, tools: &[Tool], entries: &[PathBuf]) -> Invocation {
        let roots = tools.iter().flat_map(|tool| tool.roots.iter());
        let roots: Vec<PathBuf> = roots.chain(&self.visibility.allowed).cloned().collect();
        let mut readable = exec::readable_paths(&roots, &self.visibility.hidden);
        readable.extend_from_slice(entries);
        Invocation {
            search_path: toolchain::search_path(tools),
            readable,
            ..Invocation::default()
        }
    }

    /// The runnable that starts the files of `entry` by `recipe`. `settings` is all else that
    /// bears on what it does, and must not mention the entry's path.
    pub(super) fn runnable(
        &self,
        entry: &Path,
        recipe: Invocation,
        tools: &[Tool],
        settings: impl std::fmt::Debug,
    ) -> Runnable {
        let tools: Vec<Key> = tools.iter().map(|tool| tool.identity).collect();
        let settings = (settings, tools, &self.visibility.allowed);
        Runnable {
            name: String::new(),
            key: Key::new("runnable")
                .with(Store::digest(entry))
                .with_settings(settings),
            time_multiplier: 1.0,
            runtime_memory: 0,
            data_files: Vec::new(),
            imported: Vec::new(),
            recipe,
            commands: Mutex::default(),
        }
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

/// Regular files by their paths from `root`, sorted, less the caches that tools leave.
pub(super) fn files_below(root: &Path) -> Vec<PathBuf> {
    let (mut files, mut folders) = (Vec::new(), vec![PathBuf::new()]);
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(root.join(&folder))
            .into_iter()
            .flatten()
            .flatten()
        {
            let name = entry.file_name();
            match entry.file_type() {
                _ if name == "__pycache__" || name == ".cache" || name == REFUSAL => {}
                Ok(kind) if kind.is_dir() => folders.push(folder.join(name)),
                Ok(kind) if kind.is_file() => files.push(folder.join(name)),
                _ => {}
            }
        }
    }
    files.sort();
    files
}
