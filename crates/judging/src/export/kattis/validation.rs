//! Chooses the *output validator* (Kattis's word for a checker or an interactor) of an exported
//! package: Kattis's default validator if flags can make it match our checker, or else a program.

use crate::export::Export;
use crate::export::staging::OutputFolder;
use crate::problem::{CheckerConfig, CheckerProtocol, InteractorProtocol};
use judge_exec::error::{Error, Result};

/// What checks outputs in the package.
pub enum OutputValidation {
    /// The default validator, with the flags that make it act as the problem's checker.
    Default(Vec<String>),
    Custom,
}

impl OutputValidation {
    /// Writes the output validator to `folder`, unless the default one will do.
    pub fn write(export: &Export, folder: &OutputFolder) -> Result<Self> {
        let Some(interactor) = &export.problem.interactor else {
            if let CheckerConfig::Builtin(comparer) = &export.problem.checker
                && export.problem.output.is_none()
                && let Some(flags) = default_flags(&comparer.name)
            {
                let flags = flags.split_whitespace().map(String::from);
                return Ok(Self::Default(flags.collect()));
            }
            export
                .wrapped_checker(CheckerProtocol::Kattis)?
                .write(folder)?;
            return Ok(Self::Custom);
        };
        if interactor.protocol == InteractorProtocol::Testlib && export.problem.passes > 1 {
            let what = "a Kattis package cannot express a testlib interactor with several passes";
            return Err(Error::new(what).help("`judge export plain` can"));
        }
        let mut program = export.wrapped_interactor(interactor, InteractorProtocol::Kattis)?;
        if export.problem.has_checker() {
            program.add_checker(export.wrapped_checker(CheckerProtocol::Kattis)?);
        }
        program.write(folder)?;
        Ok(Self::Custom)
    }

    /// The arguments that the output validator needs for the case with this index.
    pub fn flags_of_case(&self, export: &Export, case: usize) -> Result<Vec<String>> {
        let own = &export.suite.cases[case].options.checker_args;
        match (self, &export.problem.checker) {
            (Self::Custom, _) => export.checker_args(case),
            // The other built-in checkers take no arguments.
            (Self::Default(flags), CheckerConfig::Builtin(it)) if it.name.starts_with("kattis") => {
                Ok([&flags[..], own].concat())
            }
            (Self::Default(flags), _) => Ok(flags.clone()),
        }
    }
}

/// The flags that make the default validator act as the built-in checker `name`, if any do.
fn default_flags(name: &str) -> Option<String> {
    let tolerant =
        |kind: &str, error: &str| format!("case_sensitive float_{kind}tolerance {error}");
    Some(match name.split_once(':').unwrap_or((name, "")) {
        ("kattis", flags) => flags.to_owned(),
        ("tokens", "") | ("testlib", "wcmp" | "ncmp" | "hcmp" | "icmp") => "case_sensitive".into(),
        ("tokens", "ignore-case") | ("testlib", "yesno" | "nyesno") => String::new(),
        ("exact", _) => "case_sensitive space_change_sensitive".into(),
        ("float", error) => tolerant("", error),
        ("float-abs", error) => tolerant("absolute_", error),
        ("float-rel", error) => tolerant("relative_", error),
        ("testlib", "rcmp4") => tolerant("", "1e-4"),
        ("testlib", "rcmp6" | "dcmp") => tolerant("", "1e-6"),
        ("testlib", "rcmp9") => tolerant("", "1e-9"),
        ("testlib", "acmp" | "rcmp") => tolerant("absolute_", "1.5e-6"),
        ("testlib", "rncmp") => tolerant("absolute_", "1.5e-5"),
        _ => return None,
    })
}
