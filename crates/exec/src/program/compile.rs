//! Builds a program in a language of the table.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::builder::{BuildStep, Builder};
use super::error::{BuildError, Built};
use super::language::{Family, Language, Standard};
use super::lookup::{Lookup, SearchDir};
use super::runnable::Invocation;
use super::sources::SourceFiles;
use super::staged::Staged;
use super::template::{BINARY, Values, mentions};
use super::toolchain::Tool;
use super::{Languages, Origin, Owner, Program, Runnable, diagnosis, imports, java, warm};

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
/// What a sanitized run is given on top of its limits.
const SANITIZER_SLOWDOWN: f64 = 4.0;
const SANITIZER_MEMORY: u64 = 512 << 20;

/// A program's sources with all that decides how they are compiled.
pub(super) struct Compilation<'a> {
    pub language: &'a Language,
    pub staged: Staged,
    pub flags: Vec<String>,
    pub tools: Vec<Tool>,
    /// See [`Runnable::standard`].
    standard: usize,
    linking: Linking,
}

enum Linking {
    Dynamic,
    /// With the object file for warm starts, if it could be built.
    Static(Option<PathBuf>),
}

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
        let python = self.python(&tools, &mut lookup);
        if let (Family::Python, Owner::Student(own)) = (language.family, &program.owner) {
            // An editor puts the project's folder on the path, and any of these may have been that.
            let folders = sources
                .base()
                .ancestors()
                .skip(1)
                .take_while(|it| it.starts_with(own));
            lookup
                .dirs
                .extend(folders.map(|folder| SearchDir::new(folder.to_owned())));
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
        let stage = |job: &mut Compilation, lookup: &Lookup| {
            job.staged = sources.clone().stage(&language, lookup)?;
            match program.instrument {
                true => self.instrument(job),
                false => Ok(&[][..]),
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
            ..BuildStep::copying(&Staged::single("source.c", source.into()))
        });
        Ok(entry?.join(name))
    }

    fn compile_once(&self, job: &Compilation, added: &[&str]) -> Built<PathBuf> {
        let (language, staged) = (job.language, &job.staged);
        let header = self.precompiled_header(job);
        let (link, shim) = match &job.linking {
            Linking::Static(shim) => (&language.link[..], shim.clone()),
            Linking::Dynamic => (&[][..], None),
        };
        let values = Values::default()
            .one("binary", BINARY)
            .one("dir", ".")
            .one("main", as_argument(&staged.main))
            .list("sources", job.source_arguments())
            .list("link", Values::default().list("shim", &shim).fill(link));
        let first = header.clone().map(SearchDir::new);
        let mut inputs = Vec::from_iter(header.into_iter().chain(shim));
        if staged.named.iter().any(|name| name.is_absolute()) {
            inputs.extend_from_slice(&staged.imported);
        }
        self.perform(&BuildStep {
            staged,
            argv: job.compiler_line(values, added, first.iter().chain(&staged.search_dirs)),
            env: &language.env,
            tools: &job.tools,
            inputs,
            reads_allowed: true,
            product: (language.run == ["{binary}"]).then_some(BINARY),
            primed_cache: self.go_cache(job),
        })
    }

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
        let jvm_support = mentions(&template, "jvm")
            .then(|| self.jvm_support())
            .flatten();
        let entries: Vec<PathBuf> = jvm_support
            .iter()
            .cloned()
            .chain([entry.to_owned()])
            .collect();
        let invocation = Invocation {
            warm: match mentions(&template, "warm") {
                true if mentions(&template, "jvm") => jvm_support.as_deref().map(warm::jvm_host),
                true => Some(warm::python_server(&job.staged)),
                false => matches!(job.linking, Linking::Static(Some(_))).then(Vec::new),
            },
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
        runnable.standard = job.standard;
        runnable.runtime_memory = language.runtime_mib << 20;
        if job.is_sanitized() {
            runnable.time_multiplier *= SANITIZER_SLOWDOWN;
            runnable.runtime_memory += SANITIZER_MEMORY;
        }
        Ok(runnable)
    }
}

impl Compilation<'_> {
    fn is_sanitized(&self) -> bool {
        self.flags.iter().any(|it| it.starts_with("-fsanitize="))
    }

    /// GCC goes by extensions, so it is told the language of a source that has another one.
    fn source_arguments(&self) -> Vec<OsString> {
        let mut words = Vec::from_iter(self.staged.compiled.iter().map(|it| as_argument(it)));
        let (name, built_in) = (&self.language.name, Languages::default());
        let by_extension = built_in.of_file(&self.staged.main).map(|row| &row.name);
        if self.language.family == Family::C && by_extension != Some(name) {
            words.insert(0, if name == "c" { "-xc" } else { "-xc++" }.into());
            words.push("-xnone".into());
        }
        words
    }

    /// The next standard to try on a source whose `message` under the usual one was an error.
    fn next_standard(&self, message: &str) -> Option<usize> {
        let mut standards = (1..)
            .zip(&self.language.other_standards)
            .skip(self.standard);
        let found = standards.find(|(_, Standard { flag, signs })| {
            let is_chosen = self
                .flags
                .iter()
                .any(|own| option_of(own) == option_of(flag));
            !is_chosen && (signs.is_empty() || signs.iter().any(|sign| message.contains(sign)))
        });
        // No standard brings a header or a function's body.
        let is_hopeless = message.contains("fatal error") || message.contains("ld returned");
        found.map(|(index, _)| index).filter(|_| !is_hopeless)
    }

    pub fn compiler_line<'d>(
        &self,
        values: Values,
        added: &[&str],
        dirs: impl Iterator<Item = &'d SearchDir>,
    ) -> Vec<OsString> {
        let others = &self.language.other_standards;
        let standard = others[..self.standard].last().map(|it| &it.flag);
        let flags = standard.into_iter().chain(&self.flags).map(String::as_str);
        let flags = Vec::from_iter(flags.chain(added.iter().copied()));
        let (mut line, mut template) = self.split_off_tool(&self.language.compile);
        // GCC lets a later flag override an earlier one; rustc refuses a repeated `--flag`.
        if flags.iter().any(|flag| option_of(flag) == "--edition") {
            template.retain(|word| !word.starts_with("--edition="));
        }
        line.extend(values.list("flags", flags).fill(&template));
        for dir in dirs.filter(|_| self.language.family == Family::C) {
            line.extend([dir.option.into(), dir.path.clone().into()]);
        }
        line
    }

    /// The path of the tool that `line` starts with, if it does, and the rest of the line.
    fn split_off_tool(&self, line: &[String]) -> (Vec<OsString>, Vec<String>) {
        let mut tools = self.language.tools().into_iter().zip(&self.tools);
        match tools.find(|(name, _)| line.first().is_some_and(|first| first == name)) {
            Some((_, tool)) => (vec![tool.path.clone().into()], line[1..].to_vec()),
            None => (Vec::new(), line.to_vec()),
        }
    }
}

/// A flag without its value.
fn option_of(flag: &str) -> &str {
    flag.split_once('=').map_or(flag, |(option, _)| option)
}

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
    // In a folder, the main file is only the first one, unless `entry` or its name says more.
    let is_folder = matches!(&program.origin, Origin::Path(path) if path.is_dir());
    let own = Some(&*stem).filter(|_| !is_folder || declared.is_some());
    let preferred = [declared, own, Some("Main")]
        .into_iter()
        .flatten()
        .find_map(called);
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

/// A file named `-x.c` or `@x.c` must not be taken for an option.
fn as_argument(file: &Path) -> OsString {
    match file.as_os_str().as_encoded_bytes() {
        [b'-' | b'@', ..] => Path::new(".").join(file).into(),
        _ => file.into(),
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
