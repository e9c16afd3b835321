//! Prepares programs that the language table does not build: executables, scripts and command
//! lines. Their files are collected in memory (`Staged`), and copied to an *entry*, a folder of the
//! cache that the sandbox may read.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::builder::{BuildStep, Builder};
use super::error::{BuildError, Built};
use super::installation::is_executable;
use super::language::Family;
use super::runnable::Invocation;
use super::sources::SourceFiles;
use super::staged::Staged;
use super::toolchain::{self, Tool};
use super::{Languages, Program, Runnable};
use crate::data::Data;
use crate::error::{Context, Error};
use crate::store::Store;

/// How much of a script is searched for the names of tools.
const SCRIPT_HEAD: usize = 64 << 10;
/// Toolchains that a script may read if it mentions them, even where they lie in a home folder.
const SCRIPT_TOOLS: [&str; 10] = [
    "python3", "pypy3", "g++", "gcc", "rustc", "javac", "java", "kotlinc", "go", "node",
];

impl Builder {
    /// Prepares a binary, or a script with a `#!` line, which is copied and run as it is.
    pub(super) fn adopt_executable(&self, program: &Program, staged: &Staged) -> Built<Runnable> {
        let main = staged.files.get(&staged.main);
        if !main.is_some_and(Data::is_script_or_binary) {
            let error = Error::new("it is no executable, and in no known language");
            let help = "set `language` for it, or add one under [languages] in judge.toml";
            return Err(BuildError::NoToolchain(error.help(help)));
        }
        self.start_file(program, &self.copy(staged)?, &staged.main)
    }

    /// Prepares a folder that is started by its file `run`. Any `build` script is run first.
    pub(super) fn build_scripted(&self, program: &Program, staged: &Staged) -> Built<Runnable> {
        let entry = match staged.files.get(Path::new("build")) {
            None => self.copy(staged)?,
            Some(script) => {
                let (interpreter, tools) = self.interpreter_of(script)?;
                self.perform(&BuildStep {
                    argv: [interpreter, vec!["./build".into()]].concat(),
                    tools: &tools,
                    reads_allowed: true,
                    ..BuildStep::new(staged)
                })?
            }
        };
        if !entry.join("run").is_file() {
            return Err(BuildError::Compile(
                "its `build` script made no `run`".into(),
            ));
        }
        self.start_file(program, &entry, Path::new("run"))
    }

    /// Prepares a command line, such as `python3 gen.py`. It cannot read the problem's folder
    /// `base`, so each file that it names is copied, and the word is replaced by the copy's path.
    pub(super) fn build_command(
        &self,
        program: &Program,
        words: &[String],
        base: &Path,
        languages: &Languages,
    ) -> Built<Runnable> {
        let first = words.first().ok_or(Error::new("the command is empty"))?;
        // A relative path is a script or binary to copy, unless it is a toolchain: a virtual
        // environment's interpreter works only where it lies.
        let is_own_file = first.contains('/')
            && Path::new(first).is_relative()
            && !toolchain::is_toolchain(&base.join(first));
        let mut tools = if is_own_file {
            Vec::new()
        } else if first.contains('/') {
            vec![self.tool(&base.join(first).to_string_lossy())?]
        } else {
            vec![self.tool(first)?]
        };
        let mut prefix: Vec<OsString> = tools.iter().map(|tool| tool.path.clone().into()).collect();
        let arguments = &words[tools.len()..];
        tools.extend(self.tools_mentioned(&words.join(" ")));
        let mut entries: Vec<PathBuf> = Vec::new();
        let mut python_sources = Vec::new();
        let mut withheld = Vec::new();
        let command = Program::at(base);
        let mut lookup = self.lookup(&command, &tools);
        let mut python = self.python(&tools, &mut lookup);
        for word in arguments {
            let path = base.join(word);
            if !may_copy(&path, base, languages) {
                prefix.push(word.into());
                continue;
            }
            // The command starts with a file of its own, whose `#!` line names the interpreter.
            if prefix.is_empty() {
                let (interpreter, needed) = self.interpreter_of(&Data::read_raw(&path)?)?;
                prefix = interpreter;
                tools = [needed, tools].concat();
                lookup = self.lookup(&command, &tools);
                python = self.python(&tools, &mut lookup);
            }
            let file = Program {
                off_limits: program.off_limits.clone(),
                ..Program::at(&path)
            };
            let sources = SourceFiles::gather(&file, &path, languages, &self.problem_folders)?;
            let language = sources.language(languages)?;
            let staged = match language {
                Some(language) => sources.stage(language, &lookup)?,
                None => sources.stage_plain(),
            };
            withheld.extend_from_slice(&staged.withheld);
            let entry = self.copy(&staged)?;
            prefix.push(entry.join(&staged.main).into());
            if language.is_some_and(|it| it.family == Family::Python) {
                python_sources.push((staged, entry.clone()));
            }
            entries.push(entry);
        }
        let invocation = Invocation {
            prefix,
            ..self.sandbox_for(&tools, &entries)
        };
        let digests = Vec::from_iter(entries.iter().map(|entry| Store::digest(entry)));
        let entry = entries.first().map_or(Path::new("/"), PathBuf::as_path);
        let mut runnable = self.runnable(entry, invocation, &tools, (words, digests));
        runnable.withheld = withheld;
        if let Some(python) = python {
            // With several scripts or `-m`, any installed package may be used, so depend on all.
            if python_sources.len() > 1 || words.iter().any(|word| word == "-m") {
                runnable.key = runnable.key.with(self.packages_stamp(&python));
            }
            let sources = python_sources.first().map(|(staged, at)| (staged, &**at));
            self.add_python(&mut runnable, &python, &lookup, sources);
        }
        Ok(runnable)
    }

    fn copy(&self, staged: &Staged) -> Built<PathBuf> {
        self.perform(&BuildStep::new(staged))
    }

    /// The runnable that executes `file` of the cache `entry`.
    fn start_file(&self, program: &Program, entry: &Path, file: &Path) -> Built<Runnable> {
        let path = entry.join(file);
        let (interpreter, tools) = self.interpreter_of(&Data::read_raw(&path)?)?;
        let invocation = Invocation {
            prefix: [interpreter, vec![path.into()]].concat(),
            ..self.sandbox_for(&tools, &[entry.to_owned()])
        };
        let mut runnable = self.runnable(entry, invocation, &tools, file);
        let mut lookup = self.lookup(program, &tools);
        if let Some(python) = self.python(&tools, &mut lookup) {
            self.add_python(&mut runnable, &python, &lookup, None);
        }
        Ok(runnable)
    }

    /// The interpreter's command for a script, and the tools that it needs. A binary needs neither.
    fn interpreter_of(&self, file: &Data) -> Built<(Vec<OsString>, Vec<Tool>)> {
        let start = file.head(SCRIPT_HEAD).context("cannot read a script")?;
        if start.starts_with(b"\x7fELF") {
            return Ok((Vec::new(), Vec::new()));
        }
        let text = String::from_utf8_lossy(&start);
        let line = text.strip_prefix("#!").and_then(|rest| rest.lines().next());
        let words = line.unwrap_or_default().split_whitespace();
        let mut words = words.skip_while(|word| word.ends_with("/env") || *word == "-S");
        let named = words.next().unwrap_or("sh");
        // The author's /usr/local/bin/python3 may be elsewhere on this machine.
        let by_name = |_| self.tool(named.rsplit('/').next().unwrap_or(named));
        let interpreter = self.tool(named).or_else(by_name)?;
        let mut prefix = vec![interpreter.path.clone().into()];
        prefix.extend(words.map(OsString::from));
        let tools = [vec![interpreter], self.tools_mentioned(&text)].concat();
        Ok((prefix, tools))
    }

    fn tools_mentioned(&self, text: &str) -> Vec<Tool> {
        let words = Vec::from_iter(text.split(|c: char| !c.is_alphanumeric() && c != '+'));
        let mentioned = SCRIPT_TOOLS.into_iter().filter(|tool| words.contains(tool));
        mentioned.filter_map(|tool| self.tool(tool).ok()).collect()
    }
}

/// Whether a word of a command names a file to copy. Outside the problem's folder `base`, only code
/// may be copied, or a problem could read any of the user's files.
fn may_copy(path: &Path, base: &Path, languages: &Languages) -> bool {
    let (Ok(real), Ok(base)) = (path.canonicalize(), base.canonicalize()) else {
        return false;
    };
    real.is_file()
        && (real.starts_with(base) || languages.of_file(&real).is_some() || is_executable(&real))
}
