//! Writes a problem as a package that another system can judge.

mod checker;
mod cms;
mod described;
mod kattis;
mod plain;
mod scripts;
mod staging;
mod subtasks;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub use staging::StagedExport;

use crate::problem::{
    self, Bundle, Problem, Submission, ValidatorProtocol, is_header, language_of,
};
use crate::suite::Suite;
use crate::trial::Harness;
use judge_exec::data::Data;
use judge_exec::error::{Error, Result};
use judge_exec::program::{ExtraFile, Portable, Program};
use judge_exec::verdict::{Expectation, Verdict};
use staging::OutputFolder;

/// The formats that a problem can be exported in.
#[derive(Debug, Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    /// A Kattis/ICPC package, which DOMjudge reads too
    Kattis,
    /// A folder of cases as oj has them, with a judge.toml
    Plain,
    /// A task in CMS's Italian layout, for olympiads
    Cms,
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
    if export.problem.visualizer.is_some() {
        export.leave_out("the visualizer", "the format has no place for it");
    }
    for (key, is_set) in [
        ("`skip-answer`", export.problem.skip_answer.is_some()),
        ("`complete`", export.problem.complete.is_some()),
    ] {
        if is_set {
            export.leave_out(
                key,
                "the cases meet it, but no exported validator checks it",
            );
        }
    }
    if !export.problem.languages.is_built_in() {
        let why = "the target has its own compilers and flags";
        export.leave_out("what [languages] changes", why);
    }
    let mut options = suite.cases.iter().map(|case| &case.options);
    if options.any(|it| !it.solution_args.is_empty() || !it.files.is_empty()) {
        return Err(
            export.refusal("the format cannot give a solution the arguments or files of a case")
        );
    }
    if !export.problem.answer_validators.is_empty() {
        export.leave_out(
            "the validation of answers",
            "the format has no place for it",
        );
    }
    let attachments = &export.problem.attachments;
    if !attachments.languages.is_empty() || attachments.code_limit.is_some() {
        export.leave_out(
            "the limit on solutions' languages or size",
            "set it in the target system",
        );
    }
    match format {
        Format::Kattis => export.kattis(),
        Format::Plain => export.plain(),
        Format::Cms => export.cms(),
    }
}

struct Export<'a> {
    format: Format,
    harness: &'a Harness<'a>,
    problem: &'a Problem,
    suite: &'a Suite,
    root: OutputFolder,
}

impl Export<'_> {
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

    /// A program that the package cannot do without.
    fn required(&self, role: &str, program: &Program) -> Result<Portable> {
        let portable = Portable::of(program, &self.problem.languages);
        portable
            .map_err(|error| error.during(format!("cannot export the {role} {}", program.name())))
    }

    fn optional(&self, name: &str, program: &Program) -> Option<Portable> {
        let portable = Portable::of(program, &self.problem.languages);
        portable
            .map_err(|error| self.leave_out(name, &error.message))
            .ok()
    }

    /// The declared submissions, after the reference unless it is one of them.
    fn submissions(&self) -> Vec<Submission> {
        let declared = &self.problem.submissions;
        let reference = self.problem.reference.iter();
        let undeclared = reference.filter(|it| declared.iter().all(|other| other.program != **it));
        let accepted = || Expectation::verdict(Verdict::Ac);
        let reference =
            undeclared.map(|it| Submission::declared(it.name(), it.clone(), accepted()));
        reference.chain(declared.iter().cloned()).collect()
    }

    /// The name of case `index` in the package. Its number keeps the suite's order everywhere.
    fn case_name(&self, index: usize) -> String {
        let width = self.suite.cases.len().to_string().len();
        let name = plain_name(&self.suite.cases[index].name);
        format!("{:0width$}-{name}", index + 1)
    }

    fn write_case(
        &self,
        folder: &OutputFolder,
        index: usize,
        answer_extension: &str,
    ) -> Result<()> {
        let (case, name) = (&self.suite.cases[index], self.case_name(index));
        folder.write(format!("{name}.in"), &case.input)?;
        folder.write(format!("{name}.{answer_extension}"), &case.answer)
    }

    /// The graders that work without the solution's being renamed, which only CMS does.
    fn portable_graders(&self) -> Vec<&Bundle> {
        let is_portable = |bundle: &&Bundle| {
            let language = bundle.language.as_deref();
            let renames = bundle.module.is_some()
                && matches!(language, Some("python3" | "python2" | "pascal" | "rust"));
            let is_code = |it: &ExtraFile| {
                it.path.iter().count() == 1
                    && (is_header(&it.path) || language_of(&it.path).is_some())
            };
            let fits =
                !renames && (self.format == Format::Kattis || bundle.files.iter().all(is_code));
            if !fits {
                let what = format!("the grader for {}", language.unwrap_or("any language"));
                self.leave_out(&what, "only the exported submissions have copies of it");
            }
            fits
        };
        self.problem
            .attachments
            .bundles
            .iter()
            .filter(is_portable)
            .collect()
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
        let paths = match &self.problem.metadata.statement {
            None => Vec::new(),
            Some(folder) if folder.is_dir() => Vec::from_iter(
                problem::files(folder)?
                    .into_iter()
                    .map(|it| (it.name.into(), it.path)),
            ),
            Some(file) => vec![(file.file_name().unwrap_or_default().into(), file.clone())],
        };
        let read = |(name, path): (PathBuf, PathBuf)| Ok((name, Data::read_raw(&path)?));
        paths.into_iter().map(read).collect()
    }

    /// Returns their paths in the package, the description's first.
    fn write_validators(&self, folder: &str, target: ValidatorProtocol) -> Result<Vec<String>> {
        let mut paths = Vec::new();
        let mut write = |name: String, program: &Portable, protocol, prelude| {
            let path = format!("{folder}/{name}");
            paths.push(path.clone());
            let adapter = format!("{prelude}{}", scripts::validator(protocol, target));
            scripts::wrap(&self.root.join(path), program, &adapter)
        };
        if let Some(description) = &self.problem.description {
            let program = scripts::description_validator(description, &self.problem.subtasks);
            write(
                "description".into(),
                &program,
                ValidatorProtocol::Testlib,
                "",
            )?;
        }
        for (validator, number) in self.problem.validators.iter().zip(1..) {
            if validator.input_file.is_some() {
                self.leave_out(
                    &validator.program.name(),
                    "it does not read its input from stdin",
                );
            } else if let Some(program) =
                self.optional(&validator.program.name(), &validator.program)
            {
                write(
                    format!("validator{number}"),
                    &program,
                    validator.protocol,
                    scripts::DROP_SUBTASK,
                )?;
            }
        }
        Ok(paths)
    }

    /// Writes a solution into `folder`: as a file if it is one, else as a folder. Returns its path
    /// in the package.
    fn write_solution(&self, folder: &str, name: &str, solution: &Portable) -> Result<PathBuf> {
        let own_name =
            |path: &Path| plain_name(&path.file_name().unwrap_or_default().to_string_lossy());
        let file = Path::new(folder).join(own_name(&solution.main));
        if let [only] = Vec::from_iter(solution.files.values())[..]
            && !self.root.holds(&file)
        {
            self.root.write(&file, only)?;
            return Ok(file);
        }
        let stem = Path::new(folder).join(own_name(&Path::new(name).with_extension("")));
        let numbered = (2..).map(|number| PathBuf::from(format!("{}-{number}", stem.display())));
        let mut paths = std::iter::once(stem.clone()).chain(numbered);
        let path = paths.find(|it| !self.root.holds(it)).unwrap_or_default();
        self.root.join(&path).write_all(&solution.files)?;
        Ok(path)
    }
}

/// Gives the only file at the top of a statement with this extension the name that a format seeks.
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

/// JSON's strings are YAML's too.
fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// A name that every system takes for a file's.
fn plain_name(name: &str) -> String {
    let plain = |letter: char| match letter {
        '/' => '-',
        _ if letter.is_ascii_alphanumeric() || "._-".contains(letter) => letter,
        _ => '_',
    };
    let name = String::from_iter(name.chars().map(plain));
    // File names have at most 255 bytes, and a number and an extension are added.
    let kept = &name[name.len().saturating_sub(200)..];
    match kept.starts_with(|first: char| first.is_ascii_alphanumeric() || first == '_') {
        true => kept.to_owned(),
        false => format!("_{kept}"),
    }
}
