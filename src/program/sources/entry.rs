//! Which language a folder's program is in, and which of its files it starts at.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use super::SourceFiles;
use crate::error::{Error, Result};
use crate::program::language::{Family, Language, Languages};
use crate::program::template::mentions;
use crate::program::{BuildError, Built, Owner};

impl SourceFiles<'_> {
    /// The language that it is declared in, else that of its entry, else the one that most of its
    /// own files are in, where a tie goes to the earlier in the table. `None` if it is to be run as
    /// it is.
    pub fn language<'l>(&self, languages: &'l Languages) -> Built<Option<&'l Language>> {
        if self.is_scripted() {
            return Ok(None);
        }
        if let Some(name) = &self.program.language {
            return (languages.named(name).map(Some)).map_err(BuildError::NoToolchain);
        }
        let mut sources = self.own.clone();
        sources.retain(|file| languages.of_file(file).is_some());
        let count = |row: &Language| sources.iter().filter(|file| row.owns(file)).count();
        let rows = Vec::from_iter(languages.iter().filter(|row| count(row) > 0));
        // Packages' own rules allow helpers in other languages, and go by the commonest.
        let may_guess = self.program.owner == Owner::Problem || rows.len() < 2;
        match self.named_main(&sources) {
            Some(main) if !may_guess || self.program.entry.is_some() => Ok(languages.of_file(main)),
            None if !may_guess => Err(self.program.several_programs(&sources).into()),
            _ => Ok(rows.into_iter().min_by_key(|row| Reverse(count(row)))),
        }
    }

    /// The one among `files` that `entry` names, or that is called `main`.
    fn named_main<'f>(&self, files: &'f [PathBuf]) -> Option<&'f PathBuf> {
        let entry = self.program.entry.as_ref().map(|it| self.base.join(it));
        let with_stem = |stem: &str| {
            let fits = |file: &&PathBuf| {
                file.file_stem()
                    .is_some_and(|it| it.eq_ignore_ascii_case(stem))
            };
            files.iter().find(fits)
        };
        let named = files.iter().find(|file| Some(*file) == entry.as_ref());
        named
            .or_else(|| with_stem("__main__"))
            .or_else(|| with_stem("main"))
    }

    pub(super) fn main_among(&self, language: &Language, compiled: &[PathBuf]) -> Result<PathBuf> {
        let Some(first) = compiled.first() else {
            let (name, language) = (self.program.name(), &language.name);
            return Err(Error::new(format!("{name} has no {language} source")));
        };
        // A compiler that is given all the sources finds the entry itself.
        let is_settled = self.own.len() == 1 || mentions(&language.compile, "sources");
        if let Some(main) = self.named_main(compiled).or(is_settled.then_some(first)) {
            return Ok(main.clone());
        }
        let mut mains = compiled.to_vec();
        mains.retain(|file| self.own.contains(file) && !self.is_library(language.family, file));
        if mains.iter().any(|file| file.parent() == Some(&self.base)) {
            mains.retain(|file| file.parent() == Some(&self.base));
        }
        match (&mains[..], compiled) {
            ([main], _) | (_, [main]) => Ok(main.clone()),
            ([], files) | (files, _) => Err(self.program.several_programs(files)),
        }
    }

    fn is_library(&self, family: Family, file: &Path) -> bool {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let mut others = self.files.keys().filter(|other| *other != file);
        match family {
            Family::Pascal => {
                (self.text(file).lines()).any(|it| it.to_lowercase().starts_with("unit "))
            }
            // Scripts of other languages name one another in full, as in `source helper.sh`.
            Family::Plain | Family::Utf8 => others.any(|other| self.text(other).contains(&*name)),
            _ => self.in_use.contains(file) || name == "__init__.py",
        }
    }

    pub(super) fn defines_main(&self, file: &Path) -> bool {
        let text = String::from_iter(self.text(file).split_whitespace());
        self.own.iter().any(|own| own == file) && text.contains("intmain(")
    }
}
