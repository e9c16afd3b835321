//! The legacy Kattis format, which Kattis, DOMjudge, problemtools and BAPCtools all read.

mod data;
mod submissions;

use super::subtasks::FlatGroup;
use super::{Export, scripts};
use crate::error::{Error, Result};
use crate::problem::{self, CheckerConfig, InteractorProtocol, Submission, ValidatorProtocol};
use crate::program::Origin;
use crate::verdict::show_size;

/// PyPy maps about this much when it starts.
const PYPY_MEMORY: u64 = 256 << 20;

impl Export<'_> {
    /// Returns the number of submissions.
    pub(super) fn kattis(&self) -> Result<usize> {
        if self.problem.files != Default::default() {
            self.leave_out("`files`", "solutions must use stdin and stdout");
        }
        if !self.problem.attachments.bundles.is_empty() {
            self.leave_out("the grader", "it is copied into each submission instead");
        }
        let (subtasks, name) = (self.subtasks(), &self.problem.name);
        let validation = self.write_output_validator()?;
        self.root
            .write_text("problem.yaml", &self.settings(&validation, &subtasks))?;
        let seconds = self.harness.limits.time.as_secs_f64();
        self.root
            .write_text(".timelimit", &format!("{seconds}\n"))?;
        let title = name.replace(|it: char| !it.is_alphanumeric() && it != '-', " ");
        self.root.write_text(
            "problem_statement/problem.en.tex",
            &format!("\\problemname{{{title}}}\n"),
        )?;
        self.warn("problem_statement/problem.en.tex has only a title: write the statement there");
        self.write_validators("input_validators", ValidatorProtocol::Kattis)?;
        self.write_data(&subtasks)?;
        self.verify_submissions(&self.write_submissions()?)
    }

    fn settings(&self, validation: &str, subtasks: &[FlatGroup]) -> String {
        let limits = self.harness.limits;
        let largest = self.suite.cases.iter().map(|case| case.answer.len()).max();
        let output = limits
            .output
            .unwrap_or((2 * largest.unwrap_or(0)).max(8 << 20));
        let mut text = format!("name: {}\n", quoted(&self.problem.name));
        if !subtasks.is_empty() {
            text += "type: scoring\n";
        }
        let [memory, output] = [self.memory_limit(), output].map(|bytes| bytes.div_ceil(1 << 20));
        text += &format!("{validation}limits:\n  memory: {memory}\n  output: {output}\n");
        if self.problem.passes > 2 {
            text += &format!("  validation_passes: {}\n", self.problem.passes);
        }
        text
    }

    /// The format's judges run Python with PyPy, and count all that it maps against the limit.
    fn memory_limit(&self) -> u64 {
        let is_python = |submission: &Submission| match &submission.program.origin {
            Origin::Path(path) => {
                problem::language_of(path).is_some_and(|code| code.starts_with("python"))
            }
            _ => false,
        };
        let limit = self.harness.limits.memory;
        if limit >= PYPY_MEMORY || !self.submissions().iter().any(is_python) {
            return limit;
        }
        self.warn(&format!(
            "the memory limit is raised to {}, for PyPy to start",
            show_size(PYPY_MEMORY)
        ));
        PYPY_MEMORY
    }

    /// Returns the lines of `problem.yaml` that turn it on.
    fn write_output_validator(&self) -> Result<String> {
        let has_passes = self.problem.passes > 1;
        let passes = if has_passes { " multi-pass" } else { "" };
        let folder = self.root.join("output_validators");
        let Some(interactor) = &self.problem.interactor else {
            if let CheckerConfig::Builtin(comparer) = &self.problem.checker {
                return Ok(format!(
                    "validator_flags: {}\n",
                    quoted(&self.default_validator_flags(&comparer.name))
                ));
            }
            self.write_checker(&folder.join("checker"), scripts::checker_to_kattis)?;
            return Ok(format!("validation: custom{passes}\n"));
        };
        let folder = folder.join("interactor");
        let adapter = match (interactor.protocol, &self.problem.checker) {
            (InteractorProtocol::Kattis, _) => scripts::AS_IT_IS.to_owned(),
            _ if has_passes => {
                return Err(inexpressible("a testlib interactor with several passes"));
            }
            _ if !interactor.checked => scripts::testlib_interactor_to_kattis(interactor),
            (_, CheckerConfig::Builtin(_)) => {
                return Err(inexpressible("an interactor with a built-in checker"));
            }
            (_, CheckerConfig::Programs(..)) => {
                self.write_checker(&folder.join("checker"), scripts::checker_to_kattis)?;
                scripts::testlib_interactor_to_kattis(interactor)
            }
        };
        let program = self.required("interactor", &interactor.program)?;
        scripts::wrap(&folder, &program, &adapter)?;
        Ok(format!("validation: custom interactive{passes}\n"))
    }

    /// The flags that bring Kattis's default validator nearest to the built-in checker `name`.
    fn default_validator_flags(&self, name: &str) -> String {
        let tolerant =
            |kind: &str, error: &str| format!("case_sensitive float_{kind}tolerance {error}");
        let (flags, is_same) = match name.split_once(':').unwrap_or((name, "")) {
            ("kattis", flags) => (flags.to_owned(), true),
            ("tokens", "") | ("testlib", "wcmp" | "ncmp" | "hcmp" | "icmp") => {
                ("case_sensitive".into(), true)
            }
            ("tokens", "ignore-case") | ("testlib", "yesno" | "nyesno") => (String::new(), true),
            ("exact", _) => ("case_sensitive space_change_sensitive".into(), true),
            ("float", error) => (tolerant("", error), true),
            ("float-abs", error) => (tolerant("absolute_", error), true),
            ("float-rel", error) => (tolerant("relative_", error), true),
            ("testlib", "rcmp4") => (tolerant("", "1e-4"), true),
            ("testlib", "rcmp6" | "dcmp") => (tolerant("", "1e-6"), true),
            ("testlib", "rcmp9") => (tolerant("", "1e-9"), true),
            ("testlib", "acmp" | "rcmp") => (tolerant("absolute_", "1.5e-6"), true),
            ("testlib", "rncmp") => (tolerant("absolute_", "1.5e-5"), true),
            (_, options) if options.contains("ignore-case") => (String::new(), false),
            _ => ("case_sensitive".into(), false),
        };
        if !is_same {
            let why = "the default validator compares tokens in order, wherever the lines break";
            self.leave_out(&format!("the checker `{name}`"), why);
        }
        flags
    }
}

fn inexpressible(what: &str) -> Error {
    Error::new(format!("a Kattis package cannot express {what}")).help("`judge export plain` can")
}

/// JSON's strings are YAML's too.
fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
