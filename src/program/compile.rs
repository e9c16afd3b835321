//! Builds a program in a language of the table.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::builder::{BuildStep, Builder};
use super::error::{BuildError, Built};
use super::language::{Family, Language};
use super::runnable::Invocation;
use super::sources::SourceFiles;
use super::staged::Staged;
use super::template::{BINARY, Values, mentions};
use super::toolchain::Tool;
use super::{Languages, Origin, Program, Runnable, imports, java, warm};
use crate::store::files_below;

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
        let mut flags = [&language.flags[..], &program.flags].concat();
        let mut include_dirs = Vec::new();
        if language.family == Family::C {
            include_dirs = take_include_dirs(&mut flags, program);
            if program.sanitize {
                flags.extend(SANITIZER_FLAGS.map(String::from));
            }
        }
        let tools = language.tools().into_iter().map(|name| self.tool(name));
        let mut job = Compilation {
            language,
            tools: tools.collect::<Built<_>>()?,
            staged: sources.stage(language, &include_dirs)?,
            flags,
            linking: Linking::Dynamic,
        };
        if mentions(&language.compile, "link") && !job.is_sanitized() {
            job.linking = Linking::Static(self.warm_shim());
        }
        let mut entry = self.compile_once(&job);
        if matches!(&entry, Err(BuildError::Compile(message)) if is_link_error(message)) {
            job.linking = Linking::Dynamic;
            entry = self.compile_once(&job);
        }
        self.assemble(program, &job, &entry?)
    }

    fn compile_once(&self, job: &Compilation) -> Built<PathBuf> {
        let (language, staged) = (job.language, &job.staged);
        let header = self.precompiled_header(job);
        let local = staged.include_dirs.iter().map(|it| Path::new(".").join(it));
        let mut flags: Vec<OsString> = job.flags.iter().map(OsString::from).collect();
        for dir in header.iter().cloned().chain(local) {
            flags.extend(["-I".into(), dir.into()]);
        }
        let (link, shim) = match &job.linking {
            Linking::Static(shim) => (&language.link[..], shim.clone()),
            Linking::Dynamic => (&[][..], None),
        };
        let values = Values::default()
            .one("binary", BINARY)
            .one("dir", ".")
            .one("main", as_argument(&staged.main))
            .list("sources", job.source_arguments())
            .list("flags", flags)
            .list("link", Values::default().list("shim", &shim).fill(link));
        self.perform(&BuildStep {
            staged,
            argv: job.compiler_line(&values),
            env: &language.env,
            tools: &job.tools,
            inputs: header.into_iter().chain(shim).collect(),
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
        let archive = mentions(&template, "jvm")
            .then(|| self.class_archive())
            .flatten();
        let entries: Vec<PathBuf> = archive.iter().cloned().chain([entry.to_owned()]).collect();
        let invocation = Invocation {
            warm: match mentions(&template, "warm") {
                true => Some(warm::python_server(&job.staged)),
                false => matches!(job.linking, Linking::Static(Some(_))).then(Vec::new),
            },
            jvm: Vec::from_iter(archive.as_deref().map(warm::archive_flag)),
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
        runnable.imported.clone_from(&job.staged.imported);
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

    pub fn compiler_line(&self, values: &Values) -> Vec<OsString> {
        let (tool, mut template) = self.split_off_tool(&self.language.compile);
        // GCC lets a later flag override an earlier one; rustc refuses a repeated `--flag`.
        template.retain(|word| {
            let option = word.split_once('=').map(|(option, _)| option);
            option != Some("--edition")
                || !self.flags.iter().any(|flag| flag.starts_with("--edition"))
        });
        [tool, values.fill(&template)].concat()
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

fn main_class(program: &Program, job: &Compilation, entry: &Path) -> Built<String> {
    let stem = job.staged.stem();
    let preferred = [program.entry.as_deref().unwrap_or(&stem), &stem, "Main"];
    java::main_class(entry, &files_below(entry), &preferred).ok_or_else(|| {
        BuildError::Compile("no class has a `public static void main(String[] args)`".into())
    })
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

/// Moves the `-I` folders out of `flags`: the compiler cannot read them, so their headers are
/// copied. A relative one is sought from the source's folder upwards.
fn take_include_dirs(flags: &mut Vec<String>, program: &Program) -> Vec<PathBuf> {
    let Origin::Path(source) = &program.origin else {
        return Vec::new();
    };
    let mut dirs = program.include_dirs.clone();
    let mut words = std::mem::take(flags).into_iter();
    while let Some(word) = words.next() {
        let dir = match word.strip_prefix("-I") {
            Some("") => words.next().unwrap_or_default(),
            Some(dir) => dir.to_owned(),
            None => {
                flags.push(word);
                continue;
            }
        };
        let mut candidates = source.ancestors().map(|folder| folder.join(&dir));
        dirs.extend(candidates.find(|dir| dir.is_dir()));
    }
    let lists = ["CPATH", "CPLUS_INCLUDE_PATH"].map(std::env::var_os);
    for list in lists.into_iter().flatten() {
        dirs.extend(std::env::split_paths(&list).filter(|dir| dir.is_absolute()));
    }
    dirs
}
