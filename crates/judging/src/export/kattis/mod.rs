//! Exports a problem in the Kattis format, which Kattis, DOMjudge, problemtools and BAPCtools read.

mod data;
mod groups_2025;
mod groups_legacy;
mod metadata;
mod samples;
mod submissions;
mod validation;

use std::collections::BTreeSet;

use super::checker::sha256;
use super::{Export, Format};
use crate::problem::{self, Bundle, Submission, ValidatorProtocol};
use data::DataWriter;
use judge_exec::error::{Context, Result};
use judge_exec::program::Origin;
use judge_exec::verdict::show_size;
use metadata::Statement;
use validation::OutputValidation;

/// About how many bytes PyPy maps when it starts.
const PYPY_MEMORY: u64 = 256 << 20;

/// The version of the format that is written.
#[derive(Clone, Copy, PartialEq)]
enum Version {
    Legacy,
    /// `2025-09`, which also allows several passes and statements in Markdown.
    V2025,
}

impl Export<'_> {
    /// Writes the package, and returns the number of submissions in it.
    pub(super) fn kattis(&self) -> Result<usize> {
        if self.problem.files.input.is_some() || self.problem.files.output.is_some() {
            self.leave_out("`files`", "solutions must use stdin and stdout");
        }
        let version = self.version();
        let statement = Statement::of(self, version)?;
        let validator = match version {
            Version::Legacy => "output_validators/validator",
            Version::V2025 => "output_validator",
        };
        let mut validation = OutputValidation::write(self, &self.root.join(validator))?;
        let settings = [
            statement.write(self, version)?,
            self.problem_type(version, &mut validation),
            self.limits(version),
        ];
        self.root.write_text("problem.yaml", &settings.concat())?;
        if version == Version::Legacy {
            let time_limit = format!("{}\n", self.harness.limits.time.as_secs_f64());
            self.root.write_text(".timelimit", &time_limit)?;
        }
        for bundle in self.portable_graders() {
            let language = bundle.language.as_deref().unwrap_or("default");
            let folder = self.root.join("include").join(language);
            for file in &bundle.files {
                folder.write_bytes(&file.path, &file.contents)?;
            }
            self.warn_of_entry_point(bundle);
        }
        self.write_input_validators()?;
        let data = DataWriter {
            export: self,
            version,
            validation: &validation,
        };
        data.write(&self.subtasks()?)?;
        self.verify_submissions(&self.write_submissions(version)?)
    }

    fn version(&self) -> Version {
        if self.format == Format::Kattis2025 {
            return Version::V2025;
        }
        if self.problem.passes > 1 {
            self.warn("a legacy package cannot have several passes, so this one is `kattis-2025`");
            return Version::V2025;
        }
        Version::Legacy
    }

    /// The format needs an input validator. If the problem has none, it gets one that confirms only
    /// the exported inputs, since one that took any input would pass illegal ones as checked.
    fn write_input_validators(&self) -> Result<()> {
        let folder = "input_validators";
        self.write_validators(folder, ValidatorProtocol::Kattis)?;
        if self.root.holds(folder) {
            return Ok(());
        }
        let mut digests = BTreeSet::new();
        for case in &self.suite.cases {
            digests.insert(sha256(&case.input).context("cannot read an input")?);
        }
        let digests = Vec::from_iter(digests).join("\n");
        let script = include_str!("known_inputs.py.in").replace("DIGESTS", &digests);
        self.warn(
            "the input validator accepts only the exported inputs: give the problem a `spec` or \
             `validators`",
        );
        self.root
            .join(folder)
            .write_text("known_inputs.py", &script)
    }

    /// Warns if no file of a grader has the name that Kattis starts. `judge` needs no fixed name.
    fn warn_of_entry_point(&self, bundle: &Bundle) {
        let usual = match bundle.language.as_deref() {
            Some("python3") => "main.py",
            Some("java") => "Main.java",
            Some("javascript") => "main.js",
            _ => return,
        };
        // Only a Kattis package provides data files, and its included files follow the format.
        let is_from_kattis = self.problem.attachments.provides_data_files;
        if !is_from_kattis && bundle.files.iter().all(|it| !it.path.ends_with(usual)) {
            let message =
                format!("the format's judges start a grader only if it is called {usual}");
            self.warn(&message);
        }
    }

    /// The lines of `problem.yaml` that say how the problem is judged. In a legacy package they
    /// take the default validator's flags from `validation`, since DOMjudge seeks them there.
    fn problem_type(&self, version: Version, validation: &mut OutputValidation) -> String {
        let problem = self.problem;
        let kind = if problem.scoring.is_some() {
            "scoring"
        } else {
            "pass-fail"
        };
        let word_if = |is_so: bool, word| if is_so { word } else { "" };
        let is_interactive = problem.interactor.is_some();
        match (version, validation) {
            (Version::V2025, _) => {
                let mut words = vec![
                    word_if(problem.scoring.is_some(), kind),
                    word_if(is_interactive, "interactive"),
                    word_if(problem.passes > 1, "multi-pass"),
                ];
                words.retain(|word| !word.is_empty());
                // DOMjudge cannot read a list, so `pass-fail` is left implied beside another word.
                let types = match words[..] {
                    [] => kind.to_owned(),
                    [only] => only.to_owned(),
                    _ => format!("[{}]", words.join(", ")),
                };
                format!("problem_format_version: 2025-09\ntype: {types}\n")
            }
            (Version::Legacy, OutputValidation::Custom) => {
                let talks = word_if(is_interactive, " interactive");
                let scores = word_if(self.gives_credit(), " score");
                format!("type: {kind}\nvalidation: custom{talks}{scores}\n")
            }
            (Version::Legacy, OutputValidation::Default(flags)) => {
                let flags = super::quoted(&std::mem::take(flags).join(" "));
                format!("type: {kind}\nvalidator_flags: {flags}\n")
            }
        }
    }

    fn limits(&self, version: Version) -> String {
        let limits = self.harness.limits;
        let largest = self.suite.cases.iter().map(|case| case.answer.len()).max();
        // The format's default of 8 MiB, or twice the largest answer if that is more.
        let usual_output = (2 * largest.unwrap_or(0)).max(8 << 20);
        let output = limits.output.unwrap_or(usual_output);
        let [memory, output] = [self.memory_limit(), output].map(|bytes| bytes.div_ceil(1 << 20));
        let mut text = format!("limits:\n  memory: {memory}\n  output: {output}\n");
        let checker_time = self.problem.conventions.checker_time.as_secs();
        if checker_time > 0 {
            text += &format!("  validation_time: {checker_time}\n");
        }
        if version == Version::V2025 {
            // The limit must be a multiple of the resolution.
            let seconds = limits.time.as_secs_f64();
            text += &format!("  time_limit: {seconds}\n  time_resolution: {seconds}\n");
            // By default, the format also refuses submissions that come near the limit.
            text += "  time_multipliers:\n    ac_to_time_limit: 1\n    time_limit_to_tle: 1\n";
        }
        if self.problem.passes > 1 {
            text += &format!("  validation_passes: {}\n", self.problem.passes);
        }
        text
    }

    /// The memory limit to export. It is raised if a Python submission needs that, since the
    /// format's judges run PyPy, and count all that it maps against the limit.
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
        let size = show_size(PYPY_MEMORY);
        let message = format!("the memory limit is raised to {size}, for PyPy to start");
        self.warn(&message);
        PYPY_MEMORY
    }
}
