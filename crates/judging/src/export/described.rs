//! Exports a problem's *descriptions*, which give the format and constraints of a valid input or
//! output, as a testlib validator and checker that need no `judge`. Each is one Rust source file,
//! made of the sources of the description language and the descriptions.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::Path;

use super::single_source::{self, literal};
use super::{Export, scripts};
use crate::problem::{CheckerProtocol, Description, OutputDescription};
use judge_exec::error::Result;
use judge_exec::program::Portable;

/// The subfolder for the problem's own checker or scoring program, if it has one.
const OWN: &str = "own";
const BUILD: &str = "rustc --edition=2021 -O -o check check.rs";

/// The modules that the checker needs beside the description language.
const CHECKER_MODULES: [(&str, &str); 3] = [
    ("described.rs", include_str!("../check/described.rs")),
    ("compare.rs", "pub mod objective;"),
    (
        "compare/objective.rs",
        include_str!("../compare/objective.rs"),
    ),
];

impl Export<'_> {
    /// The files and commands of a validator that checks inputs by `description`.
    pub(super) fn described_validator(&self, description: &Description) -> Portable {
        let subtasks = self.problem.subtasks.iter();
        let subtasks = Vec::from_iter(subtasks.map(|it| &it.constraints));
        let constants = format!(
            "const DESCRIPTION: &str = {};\nconst SUBTASKS: &[&str] = &{subtasks:#?};\n",
            literal(&description.text)
        );
        let source = single_source::join(include_str!("validator.rs.in"), &constants, &[]);
        let main = "validate.rs";
        let build = ["rustc", "--edition=2021", "-O", "-o", "validate", main];
        Portable {
            files: [(main.into(), source)].into(),
            main: main.into(),
            include_dirs: Vec::new(),
            build: build.map(OsString::from).into(),
            run: vec![Path::new(Portable::FOLDER).join("validate").into()],
        }
    }

    /// The checker's files and commands. It calls `own`, the problem's own program, which speaks
    /// `protocol`. The top of `checker.rs.in` explains the command line.
    pub(super) fn described_checker(
        &self,
        description: &OutputDescription,
        own: Option<Portable>,
        protocol: CheckerProtocol,
    ) -> Result<Portable> {
        let input = self.problem.description.as_ref();
        let constants = format!(
            "const INPUT: &str = {};\nconst OUTPUT: &str = {};\n",
            literal(input.map_or("", |it| &it.text)),
            literal(&description.text)
        );
        let main = include_str!("checker.rs.in");
        let source = single_source::join(main, &constants, &CHECKER_MODULES);
        let mut files = BTreeMap::from([("check.rs".into(), source)]);
        let mut build = BUILD.to_owned();
        let mut mode = "alone".to_owned();
        let mut words = Vec::new();
        if let Some(own) = own {
            if !own.build.is_empty() {
                build += &format!(" && cd {OWN} && {}", scripts::command_line(&own.build));
            }
            (mode, words) = self.call(&own, protocol)?;
            let moved = (own.files.into_iter()).map(|(name, it)| (Path::new(OWN).join(name), it));
            files.extend(moved);
        }
        let check = format!("{}/check", Portable::FOLDER);
        let head = [check, mode, words.len().to_string()].map(OsString::from);
        Ok(Portable {
            files,
            main: "check.rs".into(),
            include_dirs: Vec::new(),
            build: ["sh", "-c", &build].map(OsString::from).into(),
            run: head.into_iter().chain(words).collect(),
        })
    }

    /// The `MODE` argument, which tells the checker what `own` is, and the command that runs `own`.
    fn call(&self, own: &Portable, protocol: CheckerProtocol) -> Result<(String, Vec<OsString>)> {
        let folder = format!("{}/{OWN}", Portable::FOLDER);
        let moved = |word: &OsString| word.to_string_lossy().replace(Portable::FOLDER, &folder);
        let words = Vec::from_iter(own.run.iter().map(moved).map(OsString::from));
        if protocol == CheckerProtocol::Score {
            let objective = self.problem.objective.map(|it| it.to_string());
            return Ok((objective.unwrap_or("score".into()), words));
        }
        let program = scripts::command_line(&words);
        let adapter = self.adapter("checker", protocol, CheckerProtocol::Testlib)?;
        let script = format!("here=$0\nprogram() {{ {program} \"$@\"; }}\n{adapter}");
        let here = format!("{}/..", Portable::FOLDER);
        let words = ["sh", "-c", &script, &here].map(OsString::from);
        Ok(("checker".into(), words.into()))
    }
}
