//! Exports an *output description*, which gives the format and constraints of a valid output, as a
//! testlib checker that needs no `judge`. The checker is a Rust program, made of the sources of the
//! description language and the problem's input and output descriptions.

use std::ffi::OsString;
use std::path::Path;

use super::{Export, scripts};
use crate::problem::{CheckerProtocol, OutputDescription};
use judge_exec::error::Result;
use judge_exec::program::Portable;

/// The subfolder for the problem's own checker or scoring program, if it has one.
const OWN: &str = "own";
const BUILD: &str = "rustc --edition=2021 -O -o check main.rs";

impl Export<'_> {
    /// The checker's files and commands. It calls `own`, the problem's own program, which speaks
    /// `protocol`. The top of `checker.rs.in` explains the command line.
    pub(super) fn described_checker(
        &self,
        description: &OutputDescription,
        own: Option<Portable>,
        protocol: CheckerProtocol,
    ) -> Result<Portable> {
        let input = self.problem.description.as_ref();
        let mut files = scripts::language_files();
        for (name, text) in [
            ("main.rs", include_str!("checker.rs.in")),
            ("described.rs", include_str!("../check/described.rs")),
            (
                "compare/objective.rs",
                include_str!("../compare/objective.rs"),
            ),
            ("input.spec", input.map_or("", |it| &it.text)),
            ("output.spec", &description.text),
        ] {
            files.insert(name.into(), text.into());
        }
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
            main: "main.rs".into(),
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
