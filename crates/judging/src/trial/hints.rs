//! Hints for an *attempt* (one run of a solution) that fails for lack of a file, a module or a
//! permission. The verdict alone would send its author looking for a bug.

use std::path::Path;

use super::{Attempt, Harness};
use judge_exec::process::{Isolation, MESSAGE_LIMIT};
use judge_exec::program::Runnable;
use judge_exec::verdict::Verdict::Re;

const ALLOW_READ: &str = "--allow-read makes a path readable";
const OWN_DATA: &str = "open a data file by its full path, and add `--allow-read FILE`";
/// How runtimes report a call that isolation refuses. `peration` matches with either case of "o".
const REFUSALS: [&str; 4] = [
    "Permission denied",
    "permission denied",
    "peration not permitted",
    "AccessDeniedException",
];

/// How Python, Node.js, Ruby and Perl report a module that they cannot find.
const MISSING_MODULE: [&str; 4] = [
    "No module named",
    "Cannot find module",
    "cannot load such file",
    "Can't locate",
];

impl Harness<'_> {
    /// Adds a line to the `message` of a failed attempt for each hint that applies.
    pub(super) fn add_hints(&self, solution: &Runnable, attempt: &Attempt, message: &mut String) {
        let about_files = self.file_hint(solution, attempt);
        let about_access = import_hint(solution, attempt).or_else(|| self.isolation_hint(attempt));
        for hint in about_files.into_iter().chain(about_access) {
            message.push_str("\nhint: ");
            message.push_str(&hint);
        }
    }

    /// A hint for an attempt that may have failed because of the sandbox.
    fn isolation_hint(&self, attempt: &Attempt) -> Option<String> {
        let isolation = self.engine.executor.isolation();
        if isolation == Isolation::default() {
            return None;
        }
        let stderr = attempt.stderr.tail_text(MESSAGE_LIMIT);
        // Limited isolation does not record the calls that it refuses, so any crash may be one.
        let has_crashed = attempt.failure.as_ref().is_some_and(|it| it.verdict == Re);
        let cause = match attempt.outcome.forbidden {
            None if has_crashed && let Some(limitation) = isolation.limitation() => {
                format!("on this machine, {limitation}")
            }
            Some(action) => format!("it tried to {}, which isolation forbids", action.describe()),
            None if REFUSALS.iter().any(|sign| stderr.contains(sign)) => format!(
                "isolation forbids the network, other processes, symbolic links, and files outside \
                 the working folder; {ALLOW_READ}"
            ),
            None if has_crashed && attempt.missing_module().is_some() => {
                format!("if the module is installed, isolation may hide its folder; {ALLOW_READ}")
            }
            None => return None,
        };
        Some(format!("{cause}; --sandbox off runs it without isolation"))
    }

    /// A hint for an attempt that seems to have used a file which the problem does not give it.
    fn file_hint(&self, solution: &Runnable, attempt: &Attempt) -> Option<String> {
        if attempt.missed_file_in(&solution.folder) {
            let cause = "it runs from a copy of its sources, with no other file beside them";
            return Some(format!("{cause}; {OWN_DATA}"));
        }
        let stray = || attempt.stray_file.as_deref().map(declare_file);
        self.named_files_advice(solution).or_else(stray)
    }

    /// What to do if the source of `program` names a data file that the problem does not.
    pub fn named_files_advice(&self, program: &Runnable) -> Option<String> {
        let is_declared = |name: &&String| self.named_files().any(|own| own.ends_with(*name));
        let name = program.data_files.iter().find(|name| !is_declared(name))?;
        Some(declare_file(name))
    }
}

/// A hint for a script that imports a file which was deliberately left out of its build.
fn import_hint(solution: &Runnable, attempt: &Attempt) -> Option<String> {
    let complaint = attempt.missing_module()?;
    let mut withheld = solution.withheld.iter();
    Some(withheld.find(|it| it.is_named_in(&complaint))?.explain())
}

fn declare_file(name: &str) -> String {
    format!(
        "it seems to use the file `{name}`; if the problem has named files, declare them with \
         `files` in judge.toml, or with --input-file and --output-file"
    )
}

impl Attempt {
    /// Whether stderr says that a file in `folder` does not exist.
    fn missed_file_in(&self, folder: &Path) -> bool {
        let inside = format!("{}/", folder.display());
        // Runtimes differ in whether "no" has a capital.
        let is_complaint = |line: &str| line.contains("o such file") && line.contains(&inside);
        let stderr = self.stderr.tail_text(MESSAGE_LIMIT);
        stderr.lines().any(is_complaint)
    }

    /// The line of stderr which says that a module could not be found.
    pub fn missing_module(&self) -> Option<String> {
        let stderr = self.stderr.tail_text(MESSAGE_LIMIT);
        let is_complaint = |line: &&str| MISSING_MODULE.iter().any(|sign| line.contains(sign));
        stderr.lines().find(is_complaint).map(str::to_owned)
    }
}
