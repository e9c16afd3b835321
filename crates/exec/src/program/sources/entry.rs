//! Works out which language a program's files are in, and at which of them it starts.
//!
//! Its *own* files leave out those that were added to it, such as a grader or an imported header.

use std::cmp::Reverse;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::SourceFiles;
use crate::error::Error;
use crate::program::language::{Family, Language, Languages};
use crate::program::{BuildError, Built, Owner};

impl SourceFiles<'_> {
    /// The program's declared language, or else the one that its files suggest. `None` if it needs
    /// no row of the language table: it has a `build` or `run` script, or no known extension.
    pub fn language<'l>(&self, languages: &'l Languages) -> Built<Option<&'l Language>> {
        if self.is_scripted() {
            return Ok(None);
        }
        if let Some(name) = &self.program.language {
            return (languages.named(name).map(Some)).map_err(BuildError::NoToolchain);
        }
        let language = self.language_by_extension(languages)?;
        if language.is_none_or(|row| row.family != Family::Python) {
            return Ok(language);
        }
        // Every Python goes by `.py`, so the first line chooses among them.
        let mut scripts = self.own.clone();
        scripts.retain(|file| file.extension().is_some_and(|it| it == "py"));
        let asked = |file: &PathBuf| python_of_shebang(&self.text(file));
        let asked = match self.named_main(&scripts) {
            Some(main) => asked(main),
            None => scripts.iter().find_map(asked),
        };
        match asked {
            Some(name) => Ok(Some(languages.named(name)?)),
            None => Ok(language),
        }
    }

    /// The language of its main file, else the one that most of its own files are in. A tie goes to
    /// the earlier in the table.
    fn language_by_extension<'l>(&self, languages: &'l Languages) -> Built<Option<&'l Language>> {
        let mut sources = self.own.clone();
        sources.retain(|file| languages.of_file(file).is_some());
        // Beside other sources, a shell script is there to build or to start them.
        let is_script =
            |file: &PathBuf| languages.of_file(file).is_some_and(|it| it.name == "bash");
        if self.named_main(&sources).is_none() && !sources.iter().all(is_script) {
            sources.retain(|file| !is_script(file));
        }
        let count = |row: &Language| sources.iter().filter(|file| row.owns(file)).count();
        let rows = Vec::from_iter(languages.iter().filter(|row| count(row) > 0));
        // Package formats allow helpers in other languages, and take the commonest. For anyone
        // else's program, a mix of languages with no main file is an error.
        let may_guess = self.program.owner == Owner::Problem || rows.len() < 2;
        match self.named_main(&sources) {
            Some(main) if !may_guess || self.program.entry.is_some() => Ok(languages.of_file(main)),
            None if !may_guess => Err(self.program.several_programs(&sources)),
            _ => Ok(rows.into_iter().min_by_key(|row| Reverse(count(row)))),
        }
    }

    /// The one among `files` that `Program::entry` names, or that is called `__main__` or `main`.
    pub(super) fn named_main<'f>(&self, files: &'f [PathBuf]) -> Option<&'f PathBuf> {
        let entry = self.program.entry.as_ref().map(|it| self.base.join(it));
        let with_stem = |stem: &str| {
            let fits = |name: &OsStr| name.eq_ignore_ascii_case(stem);
            files.iter().find(|file| file.file_stem().is_some_and(fits))
        };
        let named = files.iter().find(|file| Some(*file) == entry.as_ref());
        named
            .or_else(|| with_stem("__main__"))
            .or_else(|| with_stem("main"))
    }

    /// The file at which the program starts. Unless one is named as the main file, it is the only
    /// one that no other imports. Tests and files in subfolders count only as a last resort.
    pub(super) fn main_among(&self, language: &Language, compiled: &[PathBuf]) -> Built<PathBuf> {
        let Some(first) = compiled.first() else {
            let (name, language) = (self.program.name(), &language.name);
            return Err(Error::new(format!("{name} has no {language} source")).into());
        };
        // A compiler that is given all the sources finds the entry itself.
        let is_settled = self.own.len() == 1 || language.compiles_all_sources();
        if let Some(main) = self.named_main(compiled).or(is_settled.then_some(first)) {
            return Ok(main.clone());
        }
        let mut mains = compiled.to_vec();
        mains.retain(|file| self.own.contains(file) && !self.is_library(language.family, file));
        if mains.iter().any(|file| !self.is_test(file)) {
            mains.retain(|file| !self.is_test(file));
        }
        if mains.iter().any(|file| file.parent() == Some(&self.base)) {
            mains.retain(|file| file.parent() == Some(&self.base));
        }
        match (&mains[..], compiled) {
            ([main], _) | (_, [main]) => Ok(main.clone()),
            ([], files) | (files, _) => Err(self.program.several_programs(files)),
        }
    }

    /// Whether `file` is there for another file to import.
    fn is_library(&self, family: Family, file: &Path) -> bool {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let mut others = self.files.keys().filter(|other| *other != file);
        match family {
            Family::Pascal => self.unit_name(file).is_some(),
            // Scripts of other languages name one another in full, as in `source helper.sh`.
            Family::Plain | Family::Utf8 => others.any(|other| self.text(other).contains(&*name)),
            _ => self.in_use.contains(file) || name == "__init__.py",
        }
    }
}

/// The language that a script's first line asks for, if that is a Python other than CPython 3.
fn python_of_shebang(script: &str) -> Option<&'static str> {
    let line = script.trim_start_matches('\u{feff}').lines().next()?;
    let mut words = line.strip_prefix("#!")?.split_whitespace();
    words.find_map(|word| {
        // Without its folder and its minor version.
        match word.rsplit('/').next()?.split('.').next()? {
            "python2" => Some("python2"),
            "pypy" | "pypy2" => Some("pypy2"),
            "pypy3" => Some("pypy3"),
            _ => None,
        }
    })
}
