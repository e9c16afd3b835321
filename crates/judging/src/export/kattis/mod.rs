//! Exports a problem in the Kattis format, which Kattis, DOMjudge, problemtools and BAPCtools read.

mod data;
mod metadata;
mod submissions;
mod validation;

use super::Export;
use crate::problem::{self, Bundle, Submission, ValidatorProtocol};
use data::DataWriter;
use judge_exec::error::Result;
use judge_exec::program::Origin;
use judge_exec::verdict::show_size;
use metadata::Statement;
use validation::OutputValidation;

/// About how many bytes PyPy maps when it starts.
const PYPY_MEMORY: u64 = 256 << 20;

/// The version of the format that is written.
#[derive(Clone, Copy, PartialEq)]
enum Version {
    /// More systems read it, so it is used wherever it will do.
    Legacy,
    /// `2023-07-draft`, the latest that problemtools reads. It allows multi-pass and Markdown.
    Draft,
}

impl Export<'_> {
    /// Writes the package, and returns the number of submissions in it.
    pub(super) fn kattis(&self) -> Result<usize> {
        if self.problem.files.input.is_some() || self.problem.files.output.is_some() {
            self.leave_out("`files`", "solutions must use stdin and stdout");
        }
        let statement = Statement::of(self)?;
        let needs_draft = self.problem.passes > 1 || statement.languages(&["tex"]).is_empty();
        let (version, validator) = if needs_draft {
            (Version::Draft, "output_validator/validator")
        } else {
            (Version::Legacy, "output_validators/validator")
        };
        let mut validation = OutputValidation::write(self, &self.root.join(validator))?;
        if version == Version::Draft && self.root.holds(validator) {
            // The format expects the program in `output_validator` itself, and problemtools in a
            // folder inside it, so both get scripts that build and run it.
            super::scripts::repeat_above(&self.root.join("output_validator"), "validator")?;
        }
        let settings = [
            statement.write(self, version)?,
            self.problem_type(version, &mut validation),
            self.limits(version),
        ];
        self.root.write_text("problem.yaml", &settings.concat())?;
        let time_limit = format!("{}\n", self.harness.limits.time.as_secs_f64());
        self.root.write_text(".timelimit", &time_limit)?;
        for bundle in self.portable_graders() {
            let language = bundle.language.as_deref().unwrap_or("default");
            let folder = self.root.join("include").join(language);
            for file in &bundle.files {
                folder.write_bytes(&file.path, &file.contents)?;
            }
            self.warn_of_entry_point(bundle);
        }
        self.write_validators("input_validators", ValidatorProtocol::Kattis)?;
        let data = DataWriter {
            export: self,
            validation: &validation,
        };
        data.write(&self.subtasks()?)?;
        self.verify_submissions(&self.write_submissions()?)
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
            (Version::Draft, _) => {
                let talks = word_if(is_interactive, ", interactive");
                let passes = word_if(problem.passes > 1, ", multi-pass");
                format!("problem_format_version: 2023-07-draft\ntype: [{kind}{talks}{passes}]\n")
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
        if version == Version::Draft {
            // The limit must be a multiple of the resolution.
            let seconds = limits.time.as_secs_f64();
            text += &format!("  time_limit: {seconds}\n  time_resolution: {seconds}\n");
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
