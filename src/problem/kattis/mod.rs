//! The Kattis/ICPC format: legacy, the 2023-07 draft and 2025-09, with DOMjudge's additions.
//!
//! Drafts in the wild mix old and new names, so both are taken wherever they cannot be confused.

mod cases;
mod expectations;
mod groups;
mod settings;
mod submissions;

use std::path::{Path, PathBuf};

use super::package::{Package, extra, unsupported};
use super::{
    CheckerConfig, CheckerProtocol, Interactor, InteractorProtocol, Problem, Validator,
    ValidatorProtocol, tree,
};
use crate::error::{Error, Result, shown};
use crate::program::{Origin, Program};
use settings::Settings;

pub fn load(package: &Package) -> Result<Problem> {
    let mut problem = package.problem();
    let settings = Settings::read(package, &mut problem)?;
    if package.find("static_validator")?.is_some() {
        return Err(unsupported("a static validator").in_file(&package.root));
    }
    let reader = Reader { package, settings };
    let validator_names = reader.read_input_validators(&mut problem)?;
    reader.read_output_validators(&mut problem)?;
    reader.read_included_files(&mut problem)?;
    reader.read_data(&mut problem, &validator_names)?;
    reader.warn_of_ungenerated_cases(&mut problem);
    let timed = reader.read_submissions(&mut problem)?;
    reader.settings.set_time_limit(&mut problem, timed);
    Ok(problem)
}

struct Reader<'a> {
    package: &'a Package,
    settings: Settings,
}

impl Reader<'_> {
    fn program(&self, path: PathBuf) -> Program {
        let mut program = Program::at(path);
        program.replacements.clone_from(&self.settings.constants);
        if let Origin::Path(path) = &program.origin
            && self.language(path) == Some("python2")
        {
            program.language = Some("python2".to_owned());
        }
        program
    }

    /// The entries of a folder, but for those that the format says to ignore.
    fn entries(&self, folder: impl AsRef<Path>) -> Result<Vec<tree::Entry>> {
        let mut entries = self.package.children(folder)?;
        entries.retain(|entry| !entry.name.starts_with('-'));
        Ok(entries)
    }

    /// Returns the name of each validator, by which settings give it arguments.
    fn read_input_validators(&self, problem: &mut Problem) -> Result<Vec<String>> {
        let mut names = Vec::new();
        for folder in ["input_validators", "input_format_validators"] {
            // No verdict depends on a validator, so trouble with one is only a warning.
            let entries = self.entries(folder).unwrap_or_else(|error| {
                problem
                    .warnings
                    .push(error.during("inputs are not validated"));
                Vec::new()
            });
            for entry in entries {
                let extension = entry.path.extension().unwrap_or_default();
                let left_out = match extension.to_str() {
                    Some("ctd") => "Checktestdata validators are not supported",
                    Some("viva") => "VIVA validators are not supported",
                    _ if is_validator(&entry.path) => {
                        names.push(entry.name);
                        problem.validators.push(Validator {
                            program: self.program(entry.path),
                            protocol: ValidatorProtocol::Kattis,
                        });
                        continue;
                    }
                    Some("h" | "hpp" | "md" | "txt") => continue,
                    _ => "it is not a program",
                };
                let message = format!("{} is left out: {left_out}", shown(&entry.path));
                problem.warnings.push(Error::new(message));
            }
        }
        Ok(names)
    }

    fn read_output_validators(&self, problem: &mut Problem) -> Result<()> {
        let settings = &self.settings;
        let mut programs = self.output_validators()?;
        if settings.legacy && !settings.custom_validation && !programs.is_empty() {
            let message = "the output validator is not used, since `validation` is not `custom`";
            problem
                .warnings
                .push(Error::new(message).in_file(&self.package.root));
            programs.clear();
        }
        if programs.is_empty() && settings.custom_validation {
            let folder = match settings.legacy {
                true => "output_validators/",
                false => "output_validator/",
            };
            return Err(
                Error::new("the settings ask for an output validator, but it is missing")
                    .in_file(&self.package.root)
                    .help(format!("put it in {folder}")),
            );
        }
        problem.checker = CheckerConfig::builtin("kattis")?;
        if settings.interactive {
            let only = <[Program; 1]>::try_from(programs);
            let several = |_| Error::new("an interactive problem has just one output validator");
            let [program] = only.map_err(several)?;
            problem.interactor = Some(Interactor {
                program,
                protocol: InteractorProtocol::Kattis,
                checked: false,
                passes: None,
            });
        } else if !programs.is_empty() {
            problem.checker = CheckerConfig::Programs(programs, CheckerProtocol::Kattis);
        }
        Ok(())
    }

    fn output_validators(&self) -> Result<Vec<Program>> {
        let paths = match &self.entries("output_validator")?[..] {
            [] => {
                let entries = self.entries("output_validators")?.into_iter();
                let paths = entries.map(|entry| entry.path);
                paths.filter(|path| is_validator(path)).collect()
            }
            [deeper] if deeper.is_dir => vec![deeper.path.clone()],
            _ => vec![self.package.root.join("output_validator")],
        };
        Ok(paths.into_iter().map(|path| self.program(path)).collect())
    }

    fn read_included_files(&self, problem: &mut Problem) -> Result<()> {
        let attachments = &mut problem.attachments;
        attachments
            .replacements
            .clone_from(&self.settings.constants);
        for folder in self.entries("include")?.iter().filter(|it| it.is_dir) {
            let language = Some(folder.name.as_str()).filter(|name| *name != "default");
            for file in tree::files(&folder.path)? {
                attachments.add(language, extra(&file.name, &file.path, true)?);
            }
        }
        Ok(())
    }
}

fn is_validator(path: &Path) -> bool {
    let has_script = ["build", "run"]
        .iter()
        .any(|name| path.join(name).is_file());
    has_script || tree::is_script_or_binary(path) || super::attachments::language_of(path).is_some()
}
