//! The state of one program's compilation, and the compiler's command line that follows from it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::language::{Family, Language, Languages, Standard};
use super::lookup::SearchDir;
use super::staged::Staged;
use super::template::Values;
use super::toolchain::Tool;

/// A program's sources with all that decides how they are compiled.
pub struct Compilation<'a> {
    pub language: &'a Language,
    /// The build's private copy of the sources.
    pub staged: Staged,
    pub flags: Vec<String>,
    pub tools: Vec<Tool>,
    /// The version of the language being tried, such as C++17. It is 0 for the default, and `n` for
    /// the `n`-th of the language's `other_standards`, which are tried if compiling fails.
    pub standard: usize,
    pub linking: Linking,
}

/// Static linking is tried first, since such a binary starts sooner.
pub enum Linking {
    Dynamic,
    /// With the object file that lets the program be preloaded (started warm), if it could be
    /// built.
    Static(Option<PathBuf>),
}

impl Compilation<'_> {
    pub fn is_sanitized(&self) -> bool {
        self.flags.iter().any(|it| it.starts_with("-fsanitize="))
    }

    /// The sources as arguments. GCC picks the language by the extension, so a source with an
    /// unusual one is preceded by `-x`.
    pub fn source_arguments(&self) -> Vec<OsString> {
        let mut words = Vec::from_iter(self.staged.compiled.iter().map(|it| as_argument(it)));
        let (name, built_in) = (&self.language.name, Languages::default());
        let by_extension = built_in.of_file(&self.staged.main).map(|row| &row.name);
        if self.language.family == Family::C && by_extension != Some(name) {
            words.insert(0, if name == "c" { "-xc" } else { "-xc++" }.into());
            words.push("-xnone".into());
        }
        words
    }

    /// The next value of `standard` worth trying, given the compiler's `message` under the default.
    pub fn next_standard(&self, message: &str) -> Option<usize> {
        // Another standard cannot supply a missing header or an undefined function.
        if message.contains("fatal error") || message.contains("ld returned") {
            return None;
        }
        let standards = self.language.other_standards.iter().enumerate();
        for (index, Standard { flag, signs }) in standards.skip(self.standard) {
            let sets_it = |own: &String| option_of(own) == option_of(flag);
            let may_help = signs.is_empty() || signs.iter().any(|sign| message.contains(sign));
            if may_help && !self.flags.iter().any(sets_it) {
                return Some(index + 1);
            }
        }
        None
    }

    /// The language's `compile` line, filled in with `values`, the flags and those `added`. A C or
    /// C++ compiler is also given `dirs` to search for headers.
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
        if self.language.family == Family::C {
            for dir in dirs {
                line.extend([dir.option.into(), dir.path.clone().into()]);
            }
        }
        line
    }

    /// Splits `line` into the path of the tool that its first word names, if any, and the other
    /// words.
    pub fn split_off_tool(&self, line: &[String]) -> (Vec<OsString>, Vec<String>) {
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

/// A path as a compiler's argument. A file named `-x.c` or `@x.c` must not be taken for an option.
pub fn as_argument(file: &Path) -> OsString {
    match file.as_os_str().as_encoded_bytes() {
        [b'-' | b'@', ..] => Path::new(".").join(file).into(),
        _ => file.into(),
    }
}
