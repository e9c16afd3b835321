//! Writes a problem as a package that another system can judge.
//!
//! `kattis`, `cms` and `plain` each write one format, as methods of one `Export`. They share
//! `subtasks`, which flattens the scoring, and `checker` and `wrapped`, which wrap the problem's
//! programs so that they run without `judge`.

mod checker;
mod cms;
mod described;
mod dialogues;
mod kattis;
mod plain;
mod scripts;
mod single_source;
mod staging;
mod subtasks;
mod wrapped;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub use staging::StagedExport;

use crate::problem::{
    self, Bundle, Problem, Submission, ValidatorProtocol, checktestdata_script, is_header,
    language_of,
};
use crate::suite::Suite;
use crate::trial::Harness;
use judge_exec::data::Data;
use judge_exec::error::{Error, Result};
use judge_exec::program::{ExtraFile, Portable, Program};
use judge_exec::verdict::{Expectation, Verdict};
use staging::OutputFolder;
use wrapped::Wrapped;

/// The languages whose graders import the solution by its name, and are not just linked with it.
const IMPORTING_LANGUAGES: [&str; 4] = ["python3", "python2", "pascal", "rust"];

/// The formats that a problem can be exported in.
#[derive(Debug, Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    /// A legacy Kattis/ICPC package, for Kattis, problemtools and DOMjudge
    Kattis,
    /// A Kattis/ICPC package in version 2025-09, for BAPCtools
    #[value(name = "kattis-2025")]
    Kattis2025,
    /// A folder of cases as oj has them, with a judge.toml
    Plain,
    /// A task in CMS's Italian layout, for olympiads
    Cms,
}

impl Format {
    fn is_kattis(self) -> bool {
        matches!(self, Self::Kattis | Self::Kattis2025)
    }

    /// Why the format's tools refuse a package whose folder or zip is at `path`, if they do.
    pub fn objection_to_name(self, path: &Path) -> Option<Error> {
        let name = staging::package_name(path);
        let is_allowed = |it: char| it.is_ascii_lowercase() || it.is_ascii_digit();
        if !self.is_kattis() || name.chars().all(is_allowed) {
            return None;
        }
        let rule = "the format allows only a-z and 0-9 in a package's name";
        Some(Error::new(format!("rename `{name}`: {rule}")))
    }
}

/// Writes the problem to the folder `root`. An export that would change a score, or the verdict on
/// an output, is refused. All else that is left out is named in warnings.
/// Returns the number of submissions.
pub fn write(format: Format, harness: &Harness, suite: &Suite, root: &Path) -> Result<usize> {
    let export = Export {
        format,
        harness,
        problem: harness.problem,
        suite,
        root: OutputFolder(root.to_owned()),
    };
    export.check_settings()?;
    match format {
        Format::Kattis | Format::Kattis2025 => export.kattis(),
        Format::Plain => export.plain(),
        Format::Cms => export.cms(),
    }
}

/// A problem with its finished suite, and the folder that it is being written to.
struct Export<'a> {
    format: Format,
    harness: &'a Harness<'a>,
    problem: &'a Problem,
    suite: &'a Suite,
    root: OutputFolder,
}

impl Export<'_> {
    /// Warns of each setting that no format can express, and fails if verdicts depend on one.
    fn check_settings(&self) -> Result<()> {
        let problem = self.problem;
        let no_place = "the format has no place for it";
        let unchecked = "the cases meet it, but no exported validator checks it";
        if problem.visualizer.is_some() {
            self.leave_out("the visualizer", no_place);
        }
        if problem.skip_answer.is_some() {
            self.leave_out("`skip-answer`", unchecked);
        }
        if problem.complete.is_some() {
            self.leave_out("`complete`", unchecked);
        }
        if !problem.languages.is_built_in() {
            let why = "the target has its own compilers and flags";
            self.leave_out("what [languages] changes", why);
        }
        let mut options = self.suite.cases.iter().map(|case| &case.options);
        if options.any(|it| !it.solution_args.is_empty() || !it.files.is_empty() || it.status != 0)
        {
            let why = "the format has no place for the arguments, files or exit status of a case";
            return Err(self.refusal(why));
        }
        if !problem.answer_validators.is_empty() {
            self.leave_out("the validation of answers", no_place);
        }
        if !problem.attachments.languages.is_empty() || problem.attachments.code_limit.is_some() {
            let what = "the limit on solutions' languages or size";
            self.leave_out(what, "set it in the target system");
        }
        Ok(())
    }

    fn leave_out(&self, what: &str, why: &str) {
        self.warn(&format!("{what} is left out: {why}"));
    }

    /// The error for a problem that the format cannot judge as `judge` does.
    fn refusal(&self, why: &str) -> Error {
        Error::new(format!("the export would change scores or verdicts: {why}"))
    }

    fn warn(&self, message: &str) {
        let warning = Error::new(message).during(&self.problem.name);
        self.harness.engine.warn(&warning);
    }

    /// A program that the package cannot do without, in a form that runs without `judge`.
    fn required(&self, role: &str, program: &Program) -> Result<Portable> {
        let portable = Portable::of(program, &self.problem.languages);
        portable
            .map_err(|error| error.during(format!("cannot export the {role} {}", program.name())))
    }

    /// A program that is left out, with a warning, if it cannot be exported.
    fn optional(&self, name: &str, program: &Program) -> Option<Portable> {
        let portable = Portable::of(program, &self.problem.languages);
        portable
            .map_err(|error| self.leave_out(name, &error.message))
            .ok()
    }

    /// The declared submissions. The reference is put first, unless it is one of them already.
    fn submissions(&self) -> Vec<Submission> {
        let mut submissions = self.problem.submissions.clone();
        if let Some(reference) = &self.problem.reference
            && submissions.iter().all(|it| it.program != *reference)
        {
            let accepted = Expectation::verdict(Verdict::Ac);
            let first = Submission::declared(reference.name(), reference.clone(), accepted);
            submissions.insert(0, first);
        }
        submissions
    }

    /// The name of case `index` in the package. Its number keeps the suite's order everywhere.
    fn case_name(&self, index: usize) -> String {
        let width = self.suite.cases.len().to_string().len();
        let name = plain_name(&self.suite.cases[index].name);
        format!("{:0width$}-{name}", index + 1)
    }

    /// Writes the input and the answer of case `index`. `extension` is that of the answer's file.
    fn write_case(&self, folder: &OutputFolder, index: usize, extension: &str) -> Result<()> {
        let case = &self.suite.cases[index];
        let name = self.case_name(index);
        folder.write(format!("{name}.in"), &case.input)?;
        folder.write(format!("{name}.{extension}"), &case.answer)
    }

    /// The graders (files that are built with each solution) that the package can hold. The rest
    /// get a warning, such as those that need the solution renamed, which only CMS does.
    fn portable_graders(&self) -> Vec<&Bundle> {
        let is_code = |it: &ExtraFile| {
            it.path.iter().count() == 1 && (is_header(&it.path) || language_of(&it.path).is_some())
        };
        let mut portable = Vec::new();
        for bundle in &self.problem.attachments.bundles {
            let language = bundle.language.as_deref().unwrap_or("any language");
            let renames = bundle.module.is_some() && IMPORTING_LANGUAGES.contains(&language);
            if !renames && (self.format.is_kattis() || bundle.files.iter().all(is_code)) {
                portable.push(bundle);
            } else {
                let what = format!("the grader for {language}");
                self.leave_out(&what, "only the exported submissions have copies of it");
            }
        }
        portable
    }

    /// The positions of the sample cases in the suite.
    fn samples(&self) -> Vec<usize> {
        let is_sample = |&it: &usize| self.problem.metadata.is_sample(&self.suite.cases[it].name);
        (0..self.suite.cases.len()).filter(is_sample).collect()
    }

    fn title(&self) -> &str {
        let title = self.problem.metadata.title.as_ref();
        title.unwrap_or(&self.problem.name)
    }

    /// The statement's files, by their names in its folder.
    fn statement_files(&self) -> Result<BTreeMap<PathBuf, Data>> {
        let mut files: BTreeMap<PathBuf, Data> = BTreeMap::new();
        match &self.problem.metadata.statement {
            None => {}
            Some(folder) if folder.is_dir() => {
                for file in problem::files(folder)? {
                    files.insert(file.name.into(), Data::read_raw(&file.path)?);
                }
            }
            Some(file) => {
                let name = file.file_name().unwrap_or_default();
                files.insert(name.into(), Data::read_raw(file)?);
            }
        }
        Ok(files)
    }

    /// Writes the input validators in the protocol `target`. Returns their paths in the package,
    /// the description's first.
    fn write_validators(&self, folder: &str, target: ValidatorProtocol) -> Result<Vec<String>> {
        let mut paths = Vec::new();
        let mut write = |name: String, program: &Portable, protocol, prelude| {
            let path = format!("{folder}/{name}");
            paths.push(path.clone());
            let adapter = format!("{prelude}{}", scripts::validator(protocol, target));
            Wrapped::new(program, &adapter).write(&self.root.join(path))
        };
        if let Some(description) = &self.problem.description {
            let program = self.described_validator(description);
            let protocol = ValidatorProtocol::Testlib;
            write("description".into(), &program, protocol, "")?;
        }
        for (validator, number) in self.problem.validators.iter().zip(1..) {
            let name = validator.program.name();
            if let Some(script) = checktestdata_script(&validator.program)
                && target == ValidatorProtocol::Kattis
            {
                // The tools of that format run such a script themselves.
                let path = format!("{folder}/validator{number}.ctd");
                self.root.write(&path, &Data::read_text(script)?)?;
            } else if validator.input_file.is_some() {
                self.leave_out(&name, "it does not read its input from stdin");
            } else if let Some(program) = self.optional(&name, &validator.program) {
                let name = format!("validator{number}");
                write(name, &program, validator.protocol, scripts::DROP_SUBTASK)?;
            }
        }
        Ok(paths)
    }

    /// Writes a solution into `folder`: as a file if it is one, else as a folder. Returns its path
    /// in the package.
    fn write_solution(&self, folder: &str, name: &str, solution: &Portable) -> Result<PathBuf> {
        let file = Path::new(folder).join(plain_file_name(&solution.main));
        if let [only] = Vec::from_iter(solution.files.values())[..]
            && !self.root.holds(&file)
        {
            self.root.write(&file, only)?;
            return Ok(file);
        }
        let stem = Path::new(folder).join(plain_file_name(&Path::new(name).with_extension("")));
        let numbered = (2..).map(|number| PathBuf::from(format!("{}-{number}", stem.display())));
        let mut paths = std::iter::once(stem.clone()).chain(numbered);
        let path = paths.find(|it| !self.root.holds(it)).unwrap_or_default();
        self.root.join(&path).write_all(&solution.files)?;
        Ok(path)
    }
}

/// Renames a statement's main file to `name`, if just one top-level file has this `extension`.
fn rename_main_file(files: &mut BTreeMap<PathBuf, Data>, extension: &str, name: String) {
    let is_candidate = |path: &&PathBuf| {
        path.iter().count() == 1 && path.extension().is_some_and(|it| it == extension)
    };
    if let [only] = &Vec::from_iter(files.keys().filter(is_candidate).cloned())[..]
        && let Some(contents) = files.remove(only)
    {
        files.insert(name.into(), contents);
    }
}

/// `text` as a quoted YAML string. A JSON string is one.
fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

fn plain_file_name(path: &Path) -> String {
    plain_name(&path.file_name().unwrap_or_default().to_string_lossy())
}

/// `name` with only the characters that every system allows in a file name.
fn plain_name(name: &str) -> String {
    let plain = |letter: char| match letter {
        '/' => '-',
        _ if letter.is_ascii_alphanumeric() || "._-".contains(letter) => letter,
        _ => '_',
    };
    let name = String::from_iter(name.chars().map(plain));
    // File names have at most 255 bytes, and a number and an extension are added.
    let kept = &name[name.len().saturating_sub(200)..];
    if kept.starts_with(|first: char| first.is_ascii_alphanumeric() || first == '_') {
        return kept.to_owned();
    }
    format!("_{kept}")
}
