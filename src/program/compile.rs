//! Builds a program in a language of the table.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::builder::{Builder, Step, files_below};
use super::error::{BuildError, Built};
use super::language::{Family, Language};
use super::runnable::Invocation;
use super::sources::Sources;
use super::staged::Staged;
use super::template::{Values, mentions};
use super::toolchain::Tool;
use super::{Origin, Program, Runnable, imports, java, warm};

/// No source is likely to have this name.
const BINARY: &str = "program.bin";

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
const SANITIZER_SLOWDOWN: f64 = 4.0;
const SANITIZER_MEMORY: u64 = 512 << 20;

/// A program's sources with all that decides how they are compiled.
pub(super) struct Compilation<'a> {
    pub language: &'a Language,
    pub staged: Staged,
    pub flags: Vec<String>,
    pub tools: Vec<Tool>,
}

impl Builder {
    pub(super) fn compile(
        &self,
        program: &Program,
        sources: Sources,
        language: &Language,
    ) -> Built<Runnable> {
        let mut flags = [&language.flags[..], &program.flags].concat();
        let mut include_dirs = Vec::new();
        if language.family == Family::C {
            include_dirs = take_include_dirs(&mut flags, program);
            flags.extend(
                SANITIZER_FLAGS
                    .map(String::from)
                    .into_iter()
                    .filter(|_| program.sanitize),
            );
        }
        let tools = language.tools().into_iter().map(|name| self.tool(name));
        let job = Compilation {
            language,
            tools: tools.collect::<Built<_>>()?,
            staged: sources.stage(language, &include_dirs)?,
            flags,
        };
        let fast_link = mentions(&language.compile, "link") && !job.is_sanitized();
        let shim = fast_link.then(|| self.warm_shim()).flatten();
        let (entry, has_shim) = match self.compile_once(&job, fast_link, shim.as_deref()) {
            Err(BuildError::Refused(words)) if fast_link && is_link_trouble(&words) => {
                (self.compile_once(&job, false, None)?, false)
            }
            entry => (entry?, shim.is_some()),
        };
        self.assemble(program, &job, &entry, has_shim)
    }

    fn compile_once(
        &self,
        job: &Compilation,
        fast_link: bool,
        shim: Option<&Path>,
    ) -> Built<PathBuf> {
        let (language, staged) = (job.language, &job.staged);
        let header = self.precompiled_header(job);
        let include_dirs = staged
            .include_dirs
            .iter()
            .map(|dir| Path::new(".").join(dir));
        let mut flags: Vec<OsString> = job.flags.iter().map(OsString::from).collect();
        for dir in header.iter().cloned().chain(include_dirs) {
            flags.extend(["-I".into(), dir.into()]);
        }
        let link = Values::default().list("shim", shim).fill(&language.link);
        let values = Values::default()
            .one("binary", BINARY)
            .one("dir", ".")
            .one("main", as_argument(&staged.main))
            .list("sources", job.source_arguments())
            .list("flags", flags)
            .list("link", link.into_iter().filter(|_| fast_link));
        self.perform(&Step {
            staged,
            argv: job.compiler_line(&values),
            env: &language.env,
            tools: &job.tools,
            inputs: header.into_iter().chain(shim.map(Path::to_owned)).collect(),
            product: (language.run == ["{binary}"]).then_some(BINARY),
            primed_cache: self.go_cache(job),
        })
    }

    fn assemble(
        &self,
        program: &Program,
        job: &Compilation,
        entry: &Path,
        has_shim: bool,
    ) -> Built<Runnable> {
        let language = job.language;
        let class = match mentions(&language.run, "class") {
            true => Some(main_class(program, job, entry)?),
            false => None,
        };
        let values = Values::default()
            .one("binary", entry.join(BINARY))
            .one("dir", entry)
            .one("main", entry.join(&job.staged.main))
            .list("class", &class)
            .list("flags", &job.flags);
        let mut env = language.env.clone();
        env.extend(
            SANITIZER_ENV
                .map(String::from)
                .into_iter()
                .filter(|_| job.is_sanitized()),
        );
        let (prefix, template) = job.split_off_tool(&language.run);
        let archive = mentions(&template, "jvm")
            .then(|| self.class_archive())
            .flatten();
        let entries: Vec<PathBuf> = archive.iter().cloned().chain([entry.to_owned()]).collect();
        let recipe = Invocation {
            warm: match mentions(&template, "warm") {
                true => Some(warm::python_server(&job.staged)),
                false => has_shim.then(Vec::new),
            },
            jvm: archive
                .iter()
                .map(|archive| warm::archive_flag(archive))
                .collect(),
            prefix,
            template,
            values,
            env,
            ..self.surroundings(&job.tools, &entries)
        };
        let settings = (
            &language.run,
            &language.env,
            &job.flags,
            &job.staged.main,
            &class,
        );
        let mut runnable = self.runnable(entry, recipe, &job.tools, settings);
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
        self.flags
            .iter()
            .any(|flag| flag.starts_with("-fsanitize="))
    }

    /// GCC goes by extensions, so it is told the language of a source that has another one.
    fn source_arguments(&self) -> Vec<OsString> {
        let files = self
            .staged
            .compiled
            .iter()
            .map(|file| as_argument(file).into());
        let name = &self.language.name;
        let usual = super::Languages::default();
        let understood = usual
            .of_file(&self.staged.main)
            .is_some_and(|row| row.name == *name);
        if self.language.family != Family::C || understood {
            return files.collect();
        }
        let forced = if name == "c" { "-xc" } else { "-xc++" };
        [forced.into()]
            .into_iter()
            .chain(files)
            .chain(["-xnone".into()])
            .collect()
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
        let names = self.language.tools();
        match names
            .iter()
            .position(|name| line.first().is_some_and(|first| first == name))
        {
            Some(index) => (
                vec![self.tools[index].path.clone().into()],
                line[1..].to_vec(),
            ),
            None => (Vec::new(), line.to_vec()),
        }
    }
}

fn main_class(program: &Program, job: &Compilation, entry: &Path) -> Built<String> {
    let stem = job
        .staged
        .main
        .file_stem()
        .unwrap_or_default()
        .to_string_lossy();
    let preferred = [program.entry.as_deref().unwrap_or(&stem), &stem, "Main"];
    java::main_class(entry, &files_below(entry), &preferred).ok_or_else(|| {
        BuildError::Refused("no class has a `public static void main(String[] args)`".into())
    })
}

/// A file named `-x.c` or `@x.c` must not be taken for an option.
fn as_argument(file: &Path) -> PathBuf {
    match file.as_os_str().as_encoded_bytes() {
        [b'-' | b'@', ..] => Path::new(".").join(file),
        _ => file.to_owned(),
    }
}

/// Whether a refusal may come from static linking or the shim rather than from the source.
fn is_link_trouble(words: &str) -> bool {
    let signs = [
        "cannot find -l",
        "unable to find library",
        "static link of dynamic",
        warm::SHIM,
    ];
    signs.iter().any(|sign| words.contains(sign))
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
        dirs.extend(
            source
                .ancestors()
                .map(|folder| folder.join(&dir))
                .find(|dir| dir.is_dir()),
        );
    }
    for list in ["CPATH", "CPLUS_INCLUDE_PATH"]
        .into_iter()
        .filter_map(std::env::var_os)
    {
        dirs.extend(std::env::split_paths(&list).filter(|dir| dir.is_absolute()));
    }
    dirs
}
