//! The loader of `judge.toml`. Serde reads the file into the types of `schema`, which keep each
//! value's position. [`ManifestFile`] turns those into problems, with errors that point at a value.

mod groups;
mod metadata;
mod rules;
mod schema;
mod shapes;
mod submissions;

use std::fmt::Display;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::package::extra;
use super::settings::SettingsFile;
use super::tree::{children, existing, file_name, tidy};
use super::values::{self, TimeLimit};
use super::waiver::Waiver;
use super::{
    CaseOptions, CheckerConfig, CheckerProtocol, Description, Interactor, OutputDescription,
    Problem, Validator, plain,
};
use judge_exec::error::{Error, Result, nearest, shown};
use judge_exec::program::{Languages, Origin, Program};
use judge_exec::verdict::parse_size;
pub use schema::Manifest;
use schema::{ProblemTable, ProgramTable, ProgramValue, in_file_order};
use shapes::{At, OrTable};

pub const FILE_NAME: &str = "judge.toml";
const VERSION: i64 = 1;

/// A parsed `judge.toml`.
pub struct ManifestFile {
    file: SettingsFile,
    root: PathBuf,
    manifest: Manifest,
    pub languages: Languages,
}

impl ManifestFile {
    pub fn open(path: &Path) -> Result<Self> {
        let file = SettingsFile::read(path)?;
        check_version(&file)?;
        let mut reader = Self {
            manifest: file.parse_toml()?,
            root: path.parent().unwrap_or(path).to_owned(),
            languages: Languages::default(),
            file,
        };
        // Row by row, so that an error points at the row that has it.
        let mut rows = std::collections::BTreeMap::new();
        for (name, settings) in in_file_order(&reader.manifest.languages) {
            rows.insert(name.to_string(), settings.clone());
            reader.languages = reader.at(name, Languages::with(rows.clone()))?;
        }
        Ok(reader)
    }

    pub fn names(&self) -> Vec<&str> {
        let problems = in_file_order(&self.manifest.problems);
        problems.iter().map(|(name, _)| name.as_str()).collect()
    }

    /// All problems, or the one named `only`. A given `description` replaces each one's own `spec`.
    pub fn problems(
        &self,
        only: Option<&str>,
        description: Option<&Description>,
    ) -> Result<Vec<Problem>> {
        let tables = in_file_order(&self.manifest.problems).into_iter();
        tables
            .filter(|(name, _)| only.is_none_or(|only| only == name.as_str()))
            .map(|(name, table)| self.problem(name, table, description))
            .collect()
    }

    fn problem(
        &self,
        name: &At<String>,
        table: &ProblemTable,
        description: Option<&Description>,
    ) -> Result<Problem> {
        let mut problem = Problem::new(self.parsed(name, values::file_name)?, &self.root);
        problem.languages = self.languages.clone();
        problem.verify_answers = true;
        problem.description = match (description, &table.spec) {
            (None, Some(path)) => Some(self.at(path, Description::read(&self.path(path)?))?),
            (given, _) => given.cloned(),
        };
        self.read_settings(&mut problem, table)?;
        self.read_programs(&mut problem, table)?;
        self.read_cases(&mut problem, table)?;
        let groups = table.groups.as_deref().unwrap_or_default();
        let rules = table.generate.as_deref().unwrap_or_default();
        self.read_groups(&mut problem, groups, rules)?;
        problem.submissions = self.submissions(&problem, table)?;
        problem.waivers = self.waivers(table);
        self.read_metadata(&mut problem, table)?;
        if let Some(limit) = self.optional(&table.time_limit, TimeLimit::parse)? {
            limit.apply(&mut problem);
        }
        // With several problems, nothing says which one a statement in the folder is about.
        if self.names().len() == 1 {
            problem.unstated = super::Unstated {
                checker: table.checker.is_none() && table.output_spec.is_none(),
                time_limit: table.time_limit.is_none(),
                memory_limit: table.memory_limit.is_none(),
                cases: problem.rules.is_empty(),
            };
        }
        Ok(problem)
    }

    /// Whether the file has only languages and waivers (accepted findings of `audit`). Such a file
    /// adds to a package of another format, and defines no problem itself.
    pub fn only_annotates(&self) -> Result<bool> {
        let file: toml::Table = self.file.parse_toml()?;
        let problems = file.get("problems").and_then(toml::Value::as_table);
        let problems = problems.into_iter().flatten();
        let tables = problems.flat_map(|(_, table)| table.as_table());
        Ok(tables.flatten().all(|(key, _)| key == "waive"))
    }

    /// Gives a package the file's waivers, whatever problem's name they stand under. A package is
    /// named after its folder, which may be renamed.
    pub fn annotate(&self, package: &mut Problem) {
        for (_, table) in in_file_order(&self.manifest.problems) {
            package.waivers.extend(self.waivers(table));
        }
    }

    fn waivers(&self, table: &ProblemTable) -> Vec<Waiver> {
        let entries = in_file_order(&table.waive).into_iter();
        Vec::from_iter(entries.map(|(id, why)| Waiver::new(id, why, self.file.location(id.span()))))
    }

    fn read_settings(&self, problem: &mut Problem, table: &ProblemTable) -> Result<()> {
        let memory = self.optional(&table.memory_limit, parse_size)?;
        problem.limits.memory = memory.unwrap_or(problem.limits.memory);
        problem.limits.output = self.optional(&table.output_limit, parse_size)?;
        problem.passes = self.optional(&table.passes, values::passes)?.unwrap_or(1);
        if let Some(files) = &table.files {
            problem.files.input = self.optional(&files.input, values::file_name)?;
            problem.files.output = self.optional(&files.output, values::file_name)?;
            problem.files.only = files.only.unwrap_or_default();
        }
        Ok(())
    }

    fn read_programs(&self, problem: &mut Problem, table: &ProblemTable) -> Result<()> {
        let optional = |value: &Option<_>| value.as_ref().map(|it| self.program(it)).transpose();
        for value in table.graders.iter().flatten() {
            let path = self.path(value)?;
            let grader = self.at(value, extra(&file_name(&path), &path))?;
            problem.attachments.add_by_extension(grader);
        }
        problem.reference = optional(&table.reference)?.map(|it| problem.attachments.attach(it));
        problem.skip_answer = self.optional(&table.skip_answer, values::skip_answer)?;
        problem.complete = optional(&table.complete)?;
        problem.visualizer = optional(&table.visualizer)?;
        for value in table.validators.iter().flatten() {
            let protocol = table.validator_protocol.unwrap_or_default();
            let validator = Validator::new(self.program(value)?, protocol);
            problem.validators.push(validator);
        }
        if let Some(path) = &table.output_spec {
            let output = OutputDescription::read(&self.path(path)?, problem.description.as_ref());
            problem.output = Some(self.at(path, output)?);
            problem.checker = CheckerConfig::EMPTY;
        }
        problem.objective = self.optional(&table.objective, str::parse)?;
        if let Some(value) = &table.checker {
            let protocol = table.checker_protocol.unwrap_or_default();
            problem.checker = match &**value {
                OrTable::Short(text) => {
                    self.at(value, values::checker(&self.root, text, protocol))?
                }
                OrTable::Table(_) => CheckerConfig::Programs(vec![self.program(value)?], protocol),
            };
        }
        if table.checker_protocol == Some(CheckerProtocol::Score)
            && !problem.checker.is_scoring_program()
        {
            let error = Error::new("`checker-protocol = \"score\"` needs a scoring program");
            let help = "name one with `checker`";
            return Err(error.help(help).in_file(&self.root.join(FILE_NAME)));
        }
        let passes = self.optional(&table.interactive_passes, values::passes)?;
        problem.interactor = optional(&table.interactor)?.map(|program| Interactor {
            program,
            protocol: table.interactor_protocol.unwrap_or_default(),
            checked: table.checker.is_some() || table.output_spec.is_some(),
            passes,
        });
        Ok(())
    }

    fn read_cases(&self, problem: &mut Problem, table: &ProblemTable) -> Result<()> {
        let rules = table.generate.as_deref().unwrap_or_default();
        let folder = match &table.cases {
            // `gen` and `--save` make the folder; with no way to make cases, it must exist.
            Some(path) if rules.is_empty() && problem.description.is_none() => self.path(path)?,
            _ => self.cases_folder(&problem.name, table),
        };
        if folder.exists() {
            let listing = plain::list(&folder, (!rules.is_empty()).then_some(plain::GENERATED));
            let listing = match &table.cases {
                Some(path) => self.at(path, listing)?,
                None => listing?,
            };
            listing.give_to(problem);
        } else if let Some(path) = &table.cases {
            // `gen` may yet make the folder, so complain only if another has nearly its name.
            problem.left_out.extend(self.misspelt_folder(path, &folder));
        }
        problem.cases_dir = Some(folder);
        self.read_rules(problem, rules)?;
        if let Some(args) = &table.checker_args
            && let CheckerConfig::Builtin(comparer) = &problem.checker
            && !args.is_empty()
            && !comparer.name.starts_with("kattis")
            && problem.interactor.is_none()
        {
            let message = format!("the checker `{}` takes no arguments", comparer.name);
            let help = "set `checker = \"kattis\"`, or name a program";
            return Err(self.error(args, message).help(help));
        }
        problem.share_options(CaseOptions {
            checker_args: table.checker_args.as_deref().cloned().unwrap_or_default(),
            ..CaseOptions::default()
        });
        Ok(())
    }

    fn cases_folder(&self, name: &str, table: &ProblemTable) -> PathBuf {
        match &table.cases {
            Some(path) => tidy(&self.root.join(&**path)),
            None => self.root.join("cases").join(name),
        }
    }

    /// The error for a missing folder of cases, if one that no problem uses has nearly its name.
    fn misspelt_folder(&self, value: &At<String>, folder: &Path) -> Option<Error> {
        let problems = in_file_order(&self.manifest.problems).into_iter();
        let used = Vec::from_iter(problems.map(|(name, table)| self.cases_folder(name, table)));
        let has_cases = |path: &Path| plain::list(path, None).is_ok_and(|it| !it.cases.is_empty());
        let mut siblings = children(folder.parent()?).ok()?;
        siblings.retain(|it| it.is_dir && !used.contains(&it.path) && has_cases(&it.path));
        let name = file_name(folder);
        let meant = nearest(&name, siblings.iter().map(|it| it.name.as_str()))?;
        let error = self.error(value, format!("{} does not exist", shown(folder)));
        Some(error.help(format!("did you mean `{meant}`? If not, make the folder")))
    }

    fn program(&self, value: &At<ProgramValue>) -> Result<Program> {
        match &**value {
            OrTable::Short(path) => self.at(value, values::program(&self.root, path)),
            OrTable::Table(table) => {
                let origin = self.at(value, self.origin(table))?;
                let lacking = || self.error(value, "a program needs `path`, `command` or `cargo`");
                self.configured(origin.ok_or_else(lacking)?, table)
            }
        }
    }

    /// Where a program comes from: `path`, `command` or `cargo`. `None` if the table names none.
    fn origin(&self, table: &ProgramTable) -> Result<Option<Origin>> {
        let origin = match (&table.path, &table.command, &table.cargo, &table.bin) {
            (None, None, None, None) => return Ok(None),
            (Some(path), None, None, None) => Origin::Path(self.path(path)?),
            (None, Some(words), None, None) if words.is_empty() => {
                return Err(Error::new("`command` is empty"));
            }
            (None, Some(words), None, None) => Origin::Command {
                words: words.clone(),
                base: self.root.clone(),
            },
            (None, None, Some(folder), Some(bin)) => Origin::Cargo {
                folder: self.path(folder)?,
                bin: bin.clone(),
            },
            (None, None, ..) => return Err(Error::new("`cargo` and `bin` go together")),
            _ => return Err(Error::new("give only one of `path`, `command` and `cargo`")),
        };
        Ok(Some(origin))
    }

    /// The program at `origin`, with the language, flags and headers that `table` gives it.
    fn configured(&self, origin: Origin, table: &ProgramTable) -> Result<Program> {
        if let Some(name) = &table.language {
            self.at(name, self.languages.named(name))?;
        }
        let include = table.include.iter().flatten().map(|path| self.path(path));
        Ok(Program {
            language: table.language.as_deref().cloned(),
            flags: table.flags.clone().unwrap_or_default(),
            entry: table.entry.clone(),
            include_dirs: include.collect::<Result<_>>()?,
            ..Program::new(origin)
        })
    }

    fn path(&self, value: &At<String>) -> Result<PathBuf> {
        self.at(value, existing(&self.root, &**value))
    }

    /// Parses the text of `value` with `parse`, and makes any error point at the value.
    fn parsed<V: Display, T, E: Into<String>>(
        &self,
        value: &At<V>,
        parse: impl Fn(&str) -> Result<T, E>,
    ) -> Result<T> {
        parse(&value.to_string()).map_err(|message| self.error(value, message))
    }

    fn optional<V: Display, T, E: Into<String>>(
        &self,
        value: &Option<At<V>>,
        parse: impl Fn(&str) -> Result<T, E>,
    ) -> Result<Option<T>> {
        let parsed = value.as_ref().map(|value| self.parsed(value, parse));
        parsed.transpose()
    }

    /// Makes an error point at `value`.
    fn at<V, T>(&self, value: &At<V>, result: Result<T>) -> Result<T> {
        result.map_err(|error| self.file.location(value.span()).locate(error))
    }

    fn error<V>(&self, value: &At<V>, message: impl Into<String>) -> Error {
        self.file.error(value.span(), message)
    }
}

/// Refuses another version of the format. This is checked before the rest is parsed, or a later
/// version's keys would be reported as mistakes.
fn check_version(file: &SettingsFile) -> Result<()> {
    #[derive(Deserialize)]
    struct Versioned {
        version: Option<At<i64>>,
    }
    match file.parse_toml::<Versioned>()?.version {
        Some(version) if *version != VERSION => {
            let message = format!("this judge reads version {VERSION}, not {}", *version);
            let help = if *version > VERSION {
                "install a later release of judge"
            } else {
                "write `version = 1`"
            };
            Err(file.error(version.span(), message).help(help))
        }
        _ => Ok(()),
    }
}

#[cfg(test)]
mod tests;
