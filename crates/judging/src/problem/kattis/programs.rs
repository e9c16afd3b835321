//! Finds a Kattis package's validators of inputs, answers and outputs, and the files in `include/`.

use std::path::{Path, PathBuf};

use super::case_settings::{CaseSettings, ValidatorNames};
use super::settings::KattisPackage;
use crate::problem::attachments::folder_files;
use crate::problem::package::extra;
use crate::problem::sources::{known_language, plain_language};
use crate::problem::{
    CheckerConfig, CheckerProtocol, Interactor, InteractorProtocol, Problem, Validator,
    ValidatorProtocol, language_of, tree, values,
};
use judge_exec::error::{Error, Result, shown};
use judge_exec::program::{Origin, Program};

fn validator(kattis: &KattisPackage, path: PathBuf) -> Program {
    Program {
        replacements: kattis.settings.constants.clone(),
        ..Program::at(path)
    }
}

fn is_validator(path: &Path) -> bool {
    let has_script = path.join("build").is_file() || path.join("run").is_file();
    has_script || tree::is_script_or_binary(path) || language_of(path).is_some()
}

/// A validator that runs the script at `path`, which is in the language Checktestdata. `pyctd` makes
/// a program of it that can start warm. Without that, the language's own interpreter is used.
fn checktestdata(kattis: &KattisPackage, path: PathBuf) -> Validator {
    let base = kattis.package.root.clone();
    if values::is_command(&base, "pyctd") || !values::is_command(&base, "checktestdata") {
        return Validator::new(validator(kattis, path), ValidatorProtocol::Kattis);
    }
    let script = path.strip_prefix(&base).unwrap_or(&path);
    let words = vec!["checktestdata".into(), script.to_string_lossy().into()];
    let program = Program::new(Origin::Command { words, base });
    // It exits with 0 for a valid input, as testlib validators do. Kattis's exit with 42.
    Validator::new(program, ValidatorProtocol::Testlib)
}

/// Adds the validators of inputs and of answers to `problem`. Returns their names and the checker's
/// flags, which are needed to read the settings of each case.
pub fn read_validators(kattis: &KattisPackage, problem: &mut Problem) -> CaseSettings {
    let folders = ["input_validators", "input_format_validators"];
    let unchecked = &mut problem.unchecked;
    let mut read = |folders: &[&str], found: &mut Vec<Validator>| {
        validators_in(kattis, folders, found, unchecked)
    };
    CaseSettings {
        input_validators: read(&folders, &mut problem.validators),
        answer_validators: read(&["answer_validators"], &mut problem.answer_validators),
        checker_args: kattis.settings.validator_flags.clone(),
    }
}

/// Adds the validators in `folders` to `validators`, and returns their names. No verdict depends on
/// a validator, so one that cannot be used only adds an error to `unchecked`.
fn validators_in(
    kattis: &KattisPackage,
    folders: &[&str],
    validators: &mut Vec<Validator>,
    unchecked: &mut Vec<Error>,
) -> ValidatorNames {
    let mut names = ValidatorNames::default();
    for folder in folders {
        let skip = |error: Error| unchecked.push(error.during(format!("{folder} is left out")));
        for entry in kattis.entries(folder).map_err(skip).unwrap_or_default() {
            let why = match entry.path.extension().and_then(|it| it.to_str()) {
                Some("ctd") => {
                    validators.push(checktestdata(kattis, entry.path));
                    names.run.push(None);
                    names.others.push(entry.name);
                    continue;
                }
                Some("viva") => "VIVA validators are not supported",
                _ if is_validator(&entry.path) => {
                    let program = Program {
                        working_files: folder_files(&entry.path),
                        ..validator(kattis, entry.path)
                    };
                    validators.push(Validator::new(program, ValidatorProtocol::Kattis));
                    names.run.push(Some(entry.name));
                    continue;
                }
                Some("h" | "hpp" | "md" | "txt") => continue,
                _ => "it is not a program",
            };
            let message = format!("{} is left out: {why}", shown(&entry.path));
            unchecked.push(Error::new(message));
            names.others.push(entry.name);
        }
    }
    names
}

/// Sets the checker or the interactor. `output_validator/` is one program, while the legacy
/// `output_validators/` holds several.
pub fn read_output_validators(kattis: &KattisPackage, problem: &mut Problem) -> Result<()> {
    let paths = match &kattis.entries("output_validator")?[..] {
        [] => {
            let entries = kattis.entries("output_validators")?.into_iter();
            let paths = entries.map(|entry| entry.path);
            paths.filter(|path| is_validator(path)).collect()
        }
        [deeper] if deeper.is_dir => vec![deeper.path.clone()],
        _ => vec![kattis.package.root.join("output_validator")],
    };
    let mut programs = Vec::from_iter(paths.into_iter().map(|path| validator(kattis, path)));
    let error = |message| Error::new(message).in_file(&kattis.package.root);
    if kattis.settings.legacy && !kattis.settings.custom_validation && !programs.is_empty() {
        let unused = error("the output validator is not used, since `validation` is not `custom`");
        if !kattis.settings.states_validation {
            return Err(unused.help(
                "set `validation` to `custom` or `default`, or give the `problem_format_version`",
            ));
        }
        problem.warnings.push(unused);
        programs.clear();
    }
    if programs.is_empty() && kattis.settings.custom_validation {
        let plural = if kattis.settings.legacy { "s" } else { "" };
        let error = error("the settings ask for an output validator, but it is missing");
        return Err(error.help(format!("put it in output_validator{plural}/")));
    }
    problem.checker = CheckerConfig::builtin("kattis")?;
    if kattis.settings.interactive {
        let several = |_| error("an interactive problem has just one output validator");
        let [program] = programs.try_into().map_err(several)?;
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

/// Reads `include/LANGUAGE/`, the files that are added to each submission in that language.
pub fn read_included_files(kattis: &KattisPackage, problem: &mut Problem) -> Result<()> {
    let attachments = &mut problem.attachments;
    attachments.provides_data_files = true;
    attachments.replacements = kattis.settings.constants.clone();
    for folder in kattis.entries("include")?.iter().filter(|it| it.is_dir) {
        let mut language = None;
        if folder.name != "default" {
            let known = known_language(&folder.name, &kattis.package.languages);
            let plain = plain_language(&known.map_err(|it| it.in_file(&folder.path))?).to_owned();
            // Skip a variant such as `cppgmp` if the plain language `cpp` has a folder too.
            if plain != folder.name && folder.path.with_file_name(&plain).exists() {
                continue;
            }
            language = Some(plain);
        }
        for file in tree::files(&folder.path)? {
            attachments.add(language.as_deref(), extra(&file.name, &file.path)?);
        }
    }
    Ok(())
}
