//! A package's validators and included files, and the languages of its programs.

use std::path::{Path, PathBuf};

use super::settings::KattisPackage;
use crate::data::Data;
use crate::error::{Error, Result, shown};
use crate::problem::attachments::folder_files;
use crate::problem::package::extra;
use crate::problem::{
    CheckerConfig, CheckerProtocol, Interactor, InteractorProtocol, Problem, Validator,
    ValidatorProtocol, language_of, tree, values,
};
use crate::program::{Origin, Program};

pub fn language(kattis: &KattisPackage, path: &Path) -> Option<&'static str> {
    const SHEBANG_LIMIT: usize = 200;
    let says_python2 = || {
        let head = Data::read_raw(path).ok()?.head(SHEBANG_LIMIT).ok()?;
        let first = String::from_utf8_lossy(&head).lines().next()?.to_owned();
        Some(first.starts_with("#!") && first.contains("python2"))
    };
    match language_of(path)? {
        _ if path.extension().is_some_and(|it| it == "disabled") => None,
        "python3" if kattis.settings.legacy && says_python2() == Some(true) => Some("python2"),
        language => Some(language),
    }
}

fn validator(kattis: &KattisPackage, path: PathBuf) -> Program {
    Program {
        language: (language(kattis, &path) == Some("python2")).then(|| "python2".to_owned()),
        replacements: kattis.settings.constants.clone(),
        ..Program::at(path)
    }
}

fn is_validator(path: &Path) -> bool {
    let has_script = path.join("build").is_file() || path.join("run").is_file();
    has_script || tree::is_script_or_binary(path) || language_of(path).is_some()
}

/// Checktestdata's own interpreter, or the one in Python if only that is installed.
fn checktestdata(kattis: &KattisPackage, script: String) -> Validator {
    let base = kattis.package.root.clone();
    let has = |tool| values::is_command(&base, tool);
    let tool = match has("pyctd") && !has("checktestdata") {
        true => "pyctd",
        false => "checktestdata",
    };
    let words = vec![tool.to_owned(), script];
    Validator::new(
        Program::new(Origin::Command { words, base }),
        // Both exit with 0 for a valid input, and not with 42.
        ValidatorProtocol::Testlib,
    )
}

/// Returns the name of each validator that takes arguments, by which settings give them. No verdict
/// depends on a validator, so one that cannot be used is only a warning.
pub fn read_input_validators(kattis: &KattisPackage, problem: &mut Problem) -> Vec<Option<String>> {
    let (mut names, warnings) = (Vec::new(), &mut problem.warnings);
    for folder in ["input_validators", "input_format_validators"] {
        let warn = |error: Error| warnings.push(error.during("inputs are not validated"));
        for entry in kattis.entries(folder).map_err(warn).unwrap_or_default() {
            let why = match entry.path.extension().and_then(|it| it.to_str()) {
                Some("ctd") => {
                    names.push(None);
                    let script = format!("{folder}/{}", entry.name);
                    problem.validators.push(checktestdata(kattis, script));
                    continue;
                }
                Some("viva") => "VIVA validators are not supported",
                _ if is_validator(&entry.path) => {
                    names.push(Some(entry.name));
                    let working_files = folder_files(&entry.path);
                    problem.validators.push(Validator::new(
                        Program {
                            working_files,
                            ..validator(kattis, entry.path)
                        },
                        ValidatorProtocol::Kattis,
                    ));
                    continue;
                }
                Some("h" | "hpp" | "md" | "txt") => continue,
                _ => "it is not a program",
            };
            let path = shown(&entry.path);
            warnings.push(Error::new(format!("{path} is left out: {why}")));
        }
    }
    names
}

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
        let message = "the output validator is not used, since `validation` is not `custom`";
        problem.warnings.push(error(message));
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

pub fn read_included_files(kattis: &KattisPackage, problem: &mut Problem) -> Result<()> {
    let attachments = &mut problem.attachments;
    attachments.provides_data_files = true;
    attachments
        .replacements
        .clone_from(&kattis.settings.constants);
    for folder in kattis.entries("include")?.iter().filter(|it| it.is_dir) {
        let language = Some(folder.name.as_str()).filter(|name| *name != "default");
        for file in tree::files(&folder.path)? {
            attachments.add(language, extra(&file.name, &file.path)?);
        }
    }
    Ok(())
}
