//! Compiles a program by its row of the language table, and works out how to run it.
//!
//! The sources are first *staged*: gathered, with the files that they import, for the build's
//! private folder. The result is an *entry*, a folder in the cache. The *shim* is an object file
//! that lets a binary start *warm*, by forking from a copy that is already loaded.
//!
//! A failed compilation is tried again while something may help: a local file that the compiler
//! reports as missing, dynamic in place of static linking, or another standard of the language.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::builder::{BuildStep, Builder};
use super::compilation::{Compilation, Linking, as_argument};
use super::error::{BuildError, Built};
use super::language::{Family, Language};
use super::lookup::{Lookup, SearchDir};
use super::runnable::Invocation;
use super::sources::SourceFiles;
use super::staged::Staged;
use super::template::{BINARY, Values, mentions};
use super::toolchain::Tool;
use super::warm::SHIM_FLAG;
use super::{Origin, Owner, Program, Runnable, diagnosis, imports, java, warm};
use crate::data::Data;

/// What `--sanitize` adds. A finding of UBSan must end the run, or it would pass unseen.
const SANITIZER_FLAGS: [&str; 4] = [
    "-fsanitize=address,undefined",
    "-fno-sanitize-recover=all",
    "-D_GLIBCXX_ASSERTIONS",
    "-g",
];
/// The leak checker needs ptrace, and leaks are no fault in a solution.
const SANITIZER_ENV: [&str; 2] = [
    "ASAN_OPTIONS=detect_leaks=0:quarantine_size_mb=32:print_legend=0:handle_abort=1",
    "UBSAN_OPTIONS=print_stacktrace=1",
];
/// A sanitized run's time limit is multiplied by this, and it gets this many more bytes of memory.
const SANITIZER_SLOWDOWN: f64 = 4.0;
const SANITIZER_MEMORY: u64 = 512 << 20;
/// Python compiles a script of this many bytes in little memory.
const SHORT_SCRIPT: usize = 64 << 10;

impl Builder {
    pub(super) fn compile(
        &self,
        program: &Program,
        sources: SourceFiles,
        language: &Language,
    ) -> Built<Runnable> {
        let tools = language.tools().into_iter().map(|name| self.tool(name));
        let tools: Vec<Tool> = tools.collect::<Built<_>>()?;
        let mut lookup = self.lookup(program, &tools);
        let mut language = language.clone();
        let mut flags = [&language.flags[..], &program.flags].concat();
        if language.family == Family::C {
            lookup.take_include_flags(&mut language.compile, sources.base());
            lookup.take_include_flags(&mut flags, sources.base());
            lookup.add_include_dirs(&language.name);
            if program.sanitize {
                flags.extend(SANITIZER_FLAGS.map(String::from));
            }
        }
        if language.family == Family::Python && program.skips_syntax_check {
            language.compile.clear();
        }
        let python = self.python(&tools, &mut lookup);
        if let (Family::Python, Owner::Student(own)) = (language.family, &program.owner) {
            // An IDE puts the project's root on `sys.path`. Any folder of the hand-in above the
            // program may have been that root.
            for folder in sources.base().ancestors().skip(1) {
                if folder.starts_with(own) {
                    lookup.dirs.push(SearchDir::new(folder.to_owned()));
                }
            }
        }
        let mut job = Compilation {
            language: &language,
            tools,
            staged: Staged::default(),
            flags,
            standard: program.standard.unwrap_or(0),
            linking: Linking::Dynamic,
        };
        if mentions(&language.compile, "link") && !job.is_sanitized() {
            job.linking = Linking::Static(self.warm_shim());
        }
        // Stages the sources, and returns the flags that instrumentation adds.
        let stage = |job: &mut Compilation, lookup: &Lookup| {
            job.staged = sources.clone().stage(&language, lookup)?;
            if program.instrument {
                self.instrument(job)
            } else {
                Ok(&[][..])
            }
        };
        let added = stage(&mut job, &lookup)?;
        let mut failures = Vec::new();
        let entry = loop {
            let message = match self.compile_once(&job, added) {
                Err(BuildError::Compile(message)) => message,
                entry => break entry?,
            };
            let mut missing = imports::missing_in(language.family, &message);
            missing.retain(|name| !lookup.wanted.contains(name));
            if !missing.is_empty() {
                lookup.wanted.extend(missing);
                stage(&mut job, &lookup)?;
            } else if matches!(job.linking, Linking::Static(_)) && is_link_error(&message) {
                job.linking = Linking::Dynamic;
            } else {
                failures.push(message);
                match job.next_standard(&failures[0]) {
                    Some(next) if program.standard.is_none() => job.standard = next,
                    _ => return Err(diagnosis::explain(program, &job, failures)),
                }
            }
        };
        let mut runnable = self.assemble(program, &job, &entry)?;
        if let Some(python) = python {
            let sources = (language.family == Family::Python).then_some((&job.staged, &*entry));
            self.add_python(&mut runnable, &python, &lookup, sources);
        }
        Ok(runnable)
    }

    /// Compiles C that is part of `judge` to an object file called `name`, and returns its path.
    pub(super) fn c_object(&self, source: &str, name: &str) -> Built<PathBuf> {
        let compiler = self.tool("gcc").or_else(|_| self.tool("cc"))?;
        let options = ["-O2", "-fPIC", "-c", "source.c", "-o", name].map(OsString::from);
        let entry = self.perform(&BuildStep {
            argv: [&[compiler.path.clone().into()], &options[..]].concat(),
            tools: &[compiler],
            product: Some(name),
            ..BuildStep::new(&Staged::single("source.c", source.into()))
        });
        Ok(entry?.join(name))
    }

    /// Compiles `job` with the further flags `added`, and returns the entry with the result.
    fn compile_once(&self, job: &Compilation, added: &[&str]) -> Built<PathBuf> {
        let (language, staged) = (job.language, &job.staged);
        let header = self.precompiled_header(job);
        let (link, shim) = match &job.linking {
            Linking::Static(shim) => (&language.link[..], shim.clone()),
            Linking::Dynamic => (&[][..], None),
        };
        let shim_words = shim
            .iter()
            .flat_map(|path| [path.as_os_str(), SHIM_FLAG.as_ref()]);
        let values = Values::default()
            .one("binary", BINARY)
            .one("dir", ".")
            .one("main", as_argument(&staged.main))
            .list("sources", job.source_arguments())
            .list(
                "link",
                Values::default().list("shim", shim_words).fill(link),
            );
        let header_dir = header.clone().map(SearchDir::new);
        let mut inputs = Vec::from_iter(header.into_iter().chain(shim));
        // An import by absolute path does not find the private copy, so the original must be
        // readable.
        if staged.named.iter().any(|name| name.is_absolute()) {
            inputs.extend_from_slice(&staged.imported);
        }
        let dirs = header_dir.iter().chain(&staged.search_dirs);
        self.perform(&BuildStep {
            staged,
            argv: job.compiler_line(values, added, dirs),
            env: &language.env,
            tools: &job.tools,
            inputs,
            reads_allowed: true,
            product: (language.run == ["{binary}"]).then_some(BINARY),
            primed_cache: self.go_cache(job),
        })
    }

    /// The runnable for the compiled files in `entry`, from the language's `run` line.
    fn assemble(&self, program: &Program, job: &Compilation, entry: &Path) -> Built<Runnable> {
        let language = job.language;
        let class = mentions(&language.run, "class").then(|| main_class(program, job, entry));
        let class = class.transpose()?;
        let values = Values::default()
            .one("binary", entry.join(BINARY))
            .one("dir", entry)
            .one("main", entry.join(&job.staged.main))
            .list("class", &class)
            .list("flags", &job.flags);
        let mut env = language.env.clone();
        if job.is_sanitized() {
            env.extend(SANITIZER_ENV.map(String::from));
        }
        let (prefix, template) = job.split_off_tool(&language.run);
        let is_jvm = mentions(&template, "jvm");
        let jvm_support = if is_jvm { self.jvm_support() } else { None };
        let mut entries: Vec<PathBuf> = Vec::from_iter(jvm_support.clone());
        entries.push(entry.to_owned());
        // The arguments that start the program as a server for warm runs, if it can be one.
        let warm_words = if !mentions(&template, "warm") {
            // A binary with the shim in it needs no arguments to act as a server.
            matches!(job.linking, Linking::Static(Some(_))).then(Vec::new)
        } else if is_jvm {
            jvm_support.as_deref().map(warm::jvm_host)
        } else if mentions(&template, "binary") {
            let script = Data::read_raw(&entry.join(BINARY))?;
            Some(warm::python_server(&Staged::single(BINARY, script)))
        } else {
            Some(warm::python_server(&job.staged))
        };
        let invocation = Invocation {
            warm: warm_words,
            jvm: Vec::from_iter(jvm_support.as_deref().map(warm::archive_flag)),
            prefix,
            template,
            values,
            env,
            ..self.sandbox_for(&job.tools, &entries)
        };
        let main = (&job.staged.main, &class);
        let settings = (&language.run, &language.env, &job.flags, main);
        let mut runnable = self.runnable(entry, invocation, &job.tools, settings);
        runnable.time_multiplier = language.time_multiplier.unwrap_or(1.0);
        runnable.data_files = imports::data_files(&job.staged.text(&job.staged.main));
        runnable.withheld.clone_from(&job.staged.withheld);
        runnable.is_native = language.run == ["{binary}"];
        runnable.loads_without_running = language.family == Family::Python
            && job.staged.text(&job.staged.main).len() <= SHORT_SCRIPT;
        runnable.preloads_modules =
            runnable.loads_without_running && !warm::preloaded(&job.staged).is_empty();
        runnable.can_be_sanitized = language.family == Family::C && !job.is_sanitized();
        runnable.sources = job.staged.files.keys().cloned().collect();
        runnable.standard = job.standard;
        runnable.runtime_memory = language.runtime_mib << 20;
        if job.is_sanitized() {
            runnable.time_multiplier *= SANITIZER_SLOWDOWN;
            runnable.runtime_memory += SANITIZER_MEMORY;
        }
        Ok(runnable)
    }
}

/// The JVM class to start, among those with a `main` method in `entry`. It is the grader's, else
/// the one that the program declares, else the one named after the main file, else `Main`.
fn main_class(program: &Program, job: &Compilation, entry: &Path) -> Built<String> {
    let classes = java::main_classes(entry);
    let called = |name: &str| {
        let fits = |class: &&String| *class == name || class.rsplit('.').next() == Some(name);
        classes.iter().find(fits)
    };
    let (stem, declared) = (job.staged.stem(), program.entry.as_deref());
    if job.staged.has_grader {
        let grader = job.staged.text(&job.staged.main);
        let is_graders = |class: &&String| java::declares(&grader, class);
        if let Some(class) = called(&stem).or_else(|| classes.iter().find(is_graders)) {
            return Ok(class.clone());
        }
    }
    // A folder's main file is merely its first, so its name counts only if `entry` is set.
    let is_folder = matches!(&program.origin, Origin::Path(path) if path.is_dir());
    let own = (!is_folder || declared.is_some()).then_some(&*stem);
    let names = [declared, own, Some("Main")];
    let preferred = names.into_iter().flatten().find_map(called);
    match (preferred, &classes[..]) {
        (None, [_, second, ..])
            if job.staged.compiled.len() > 1 && is_folder && !second.contains('$') =>
        {
            Err(program.several_programs(&classes))
        }
        (Some(class), _) | (None, [class, ..]) => Ok(class.clone()),
        (None, []) => Err(BuildError::Compile(
            "no class has a `public static void main(String[] args)`".into(),
        )),
    }
}

/// Whether a compile error may come from static linking or the shim rather than from the source.
fn is_link_error(message: &str) -> bool {
    let signs = [
        "cannot find -l",
        "unable to find library",
        "static link of dynamic",
        warm::SHIM,
    ];
    signs.iter().any(|sign| message.contains(sign))
}
