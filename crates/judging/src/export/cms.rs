//! Exports a problem for CMS, the olympiads' Contest Management System, as a batch task (one that
//! is not interactive) in the folder layout that CMS calls Italian.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::json;

use super::subtasks::{DECIMALS, FlatScoring};
use super::{
    Export, IMPORTING_LANGUAGES, plain_file_name, plain_name, quoted, rename_main_file, wrapped,
};
use crate::problem::{CheckerConfig, CheckerProtocol, is_header};
use judge_exec::error::{Error, Result};
use judge_exec::program::Program;

/// What a problem with no groups is worth.
const USUAL_POINTS: f64 = 100.0;
/// The starts of file names that have a meaning of their own in `sol/`.
const RESERVED_STEMS: [&str; 5] = ["solution", "soluzione", "grader", "stub", "template"];

impl Export<'_> {
    /// Writes the whole task, and returns the number of solutions in it.
    pub(super) fn cms(&self) -> Result<usize> {
        if self.problem.interactor.is_some() || self.problem.passes > 1 {
            let error = Error::new("a CMS batch task cannot be interactive or have several passes");
            return Err(error.help("`judge export plain` can"));
        }
        for (index, case) in self.suite.cases.iter().enumerate() {
            let root = &self.root;
            root.write(format!("input/input{index}.txt"), &case.input)?;
            root.write(format!("output/output{index}.txt"), &case.answer)?;
        }
        self.root.write_text("task.yaml", &self.task_settings()?)?;
        let mut statement = self.statement_files()?;
        rename_main_file(&mut statement, "pdf", "statement.pdf".into());
        self.root.join("statement").write_all(&statement)?;
        if !self.root.holds("statement/statement.pdf") {
            self.warn("CMS needs the statement as a PDF: put it in statement/statement.pdf");
        }
        if self.problem.description.is_some() || !self.problem.validators.is_empty() {
            self.leave_out("the validation of inputs", "CMS has no place for it");
        }
        self.write_cms_checker()?;
        self.write_cms_graders()?;
        self.write_cms_solutions()
    }

    fn task_settings(&self) -> Result<String> {
        let problem = self.problem;
        let limits = self.harness.limits;
        let samples = Vec::from_iter(self.samples().iter().map(usize::to_string));
        let decimals = problem.scoring.as_ref().and_then(|root| root.decimals);
        let file = |name: &Option<String>| json!(name.as_deref().unwrap_or(""));
        let (score_type, parameters) = self.score_type()?;
        let settings = [
            ("name", json!(plain_name(&problem.name))),
            ("title", json!(self.title())),
            ("author", json!(problem.metadata.author)),
            ("license", json!(problem.metadata.license)),
            ("primary_language", json!("en")),
            ("time_limit", json!(limits.time.as_secs_f64())),
            ("memory_limit", json!(limits.memory.div_ceil(1 << 20))),
            ("infile", file(&problem.files.input)),
            ("outfile", file(&problem.files.output)),
            ("n_input", json!(self.suite.cases.len())),
            ("public_testcases", json!(samples.join(","))),
            ("token_mode", json!("disabled")),
            ("score_precision", json!(decimals.unwrap_or(DECIMALS))),
            ("score_type", json!(score_type)),
            ("score_type_parameters", parameters),
        ];
        let given = settings.iter().filter(|(_, value)| !value.is_null());
        let lines = given.map(|(key, value)| format!("{key}: {value}\n"));
        Ok(lines.collect())
    }

    /// The values of `score_type` and `score_type_parameters`. Under `GroupMin`, CMS scores each
    /// subtask by its worst case. So a subtask also gets the cases of the subtasks that it
    /// requires, and a subtask whose cases earn points separately is split into one for each case.
    fn score_type(&self) -> Result<(&str, serde_json::Value)> {
        let subtasks = self.subtasks()?;
        let count = self.suite.cases.len();
        match &subtasks[..] {
            [] => return Ok(("GroupMin", json!([[USUAL_POINTS, count]]))),
            [only] if only.scoring == FlatScoring::Sum && only.cases.len() == count => {
                return Ok(("Sum", json!(only.points / count as f64)));
            }
            _ => {}
        }
        let mut parameters = Vec::new();
        for subtask in &subtasks {
            let needs_full_credit =
                subtask.scoring == FlatScoring::All || !subtask.requires.is_empty();
            if needs_full_credit && subtask.points > 0.0 && self.may_give_partial_credit() {
                let why = format!(
                    "CMS would count the checker's partial credit where group `{}` needs cases \
                     to pass in full",
                    subtask.name
                );
                let help = "score the group by \"min\" or \"sum\" with no `requires`, or export \
                            in another format";
                return Err(self.refusal(&why).help(help));
            }
            let share = subtask.points / subtask.parts() as f64;
            for own in subtask.cases.chunks(subtask.cases.len() / subtask.parts()) {
                let required = subtask.requires.iter().flat_map(|&it| &subtasks[it].cases);
                let all = BTreeSet::from_iter(own.iter().chain(required));
                let names = Vec::from_iter(all.iter().map(|case| format!("{case:03}")));
                parameters.push(json!([share, format!("({})$", names.join("|"))]));
            }
        }
        Ok(("GroupMin", parameters.into()))
    }

    /// Writes the checker, unless CMS's default comparison will do. CMS takes one executable file,
    /// so the checker is built here and packed into a script.
    fn write_cms_checker(&self) -> Result<()> {
        let is_white_diff = |name| matches!(name, "white-diff" | "lines");
        if matches!(&self.problem.checker, CheckerConfig::Builtin(it) if is_white_diff(&it.name))
            && self.problem.output.is_none()
        {
            return Ok(());
        }
        let source = self.root.join("check/source");
        self.wrapped_checker(CheckerProtocol::Cms)?.write(&source)?;
        let built = self.harness.build("checker", &Program::at(source.0))?;
        let packed = wrapped::packed(&built.folder)?;
        // CMS looks for the first name, and the setters' tool task-maker for the second.
        let files = ["check/checker", "check/checker.sh"].map(|it| (it.into(), packed.clone()));
        self.root.write_all(&files.into())
    }

    /// Writes the graders to `sol/`: the sources and headers that are built with each solution.
    fn write_cms_graders(&self) -> Result<()> {
        let name = plain_name(&self.problem.name);
        for bundle in &self.problem.attachments.bundles {
            let language = bundle.language.as_deref().unwrap_or("any language");
            let sources = bundle.files.iter().filter(|it| !is_header(&it.path));
            let imports_it = IMPORTING_LANGUAGES.contains(&language);
            let module = bundle.module.as_deref();
            if bundle.language.is_none()
                || sources.count() > 1
                || imports_it && module != Some(&name) && module != Some("source")
            {
                let name = quoted(&name);
                let why = format!("CMS takes one source, and calls a solution {name}");
                self.leave_out(&format!("the grader for {language}"), &why);
                continue;
            }
            for file in &bundle.files {
                let mut name = file.path.clone();
                if !is_header(&name) {
                    name = Path::new("grader").with_extension(name.extension().unwrap_or_default());
                }
                self.root.join("sol").write_bytes(name, &file.contents)?;
            }
        }
        Ok(())
    }

    fn write_cms_solutions(&self) -> Result<usize> {
        let mut count = 0;
        for submission in self.submissions() {
            // Strip the grader's files from the solution, since they are written separately.
            let bare = Program {
                extras: Vec::new(),
                module: None,
                ..submission.program.clone()
            };
            let Some(solution) = self.optional(&submission.name, &bare) else {
                continue;
            };
            let [source] = Vec::from_iter(solution.files.values())[..] else {
                self.leave_out(&submission.name, "CMS takes solutions of one file");
                continue;
            };
            let own = plain_file_name(&solution.main);
            let (stem, extension) = own.rsplit_once('.').unwrap_or((&own, ""));
            let is_reserved = RESERVED_STEMS.iter().any(|it| stem.starts_with(it));
            let name = if self.problem.reference.as_ref() == Some(&submission.program) {
                format!("solution.{extension}")
            } else if is_reserved || self.root.join("sol").holds(&own) {
                format!("other{count}-{own}")
            } else {
                own
            };
            self.root.join("sol").write(name, source)?;
            count += 1;
        }
        Ok(count)
    }
}
