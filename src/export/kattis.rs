//! The legacy Kattis format, which Kattis, DOMjudge, problemtools and BAPCtools all read.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::PathBuf;

use super::subtasks::Subtask;
use super::{Export, scripts};
use crate::fault::{Fault, Result};
use crate::judging::{self, Options, Status};
use crate::problem::{self, Checker, InteractorProtocol, Overrides, Submission, ValidatorProtocol};
use crate::program::Origin;
use crate::suite::{Preparation, Suite};
use crate::trial::{Harness, Needs};
use crate::verdict::{Expectation, Verdict, VerdictSet, show_size};

const PYPY_MEMORY: u64 = 256 << 20;

/// A submission's name in the problem, and its path in the package.
type Placed = (String, PathBuf);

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
        self.rehearse(&self.write_submissions()?)
    }

    fn settings(&self, validation: &str, subtasks: &[Subtask]) -> String {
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
        let _ = write!(
            text,
            "{validation}limits:\n  memory: {memory}\n  output: {output}\n"
        );
        if self.problem.passes > 2 {
            let _ = writeln!(text, "  validation_passes: {}", self.problem.passes);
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
        let passes = if self.problem.passes > 1 {
            " multi-pass"
        } else {
            ""
        };
        let folder = self.root.join("output_validators");
        let Some(interactor) = &self.problem.interactor else {
            if let Checker::Builtin(name) = &self.problem.checker {
                return Ok(format!(
                    "validator_flags: {}\n",
                    quoted(&self.default_validator_flags(name))
                ));
            }
            self.write_checker(&folder.join("checker"), scripts::checker_to_kattis)?;
            return Ok(format!("validation: custom{passes}\n"));
        };
        let folder = folder.join("interactor");
        let adapter = match (interactor.protocol, &self.problem.checker) {
            (InteractorProtocol::Kattis, _) => scripts::AS_IT_IS.to_owned(),
            _ if self.problem.passes > 1 => {
                return Err(inexpressible("a testlib interactor with several passes"));
            }
            _ if !interactor.checked => scripts::testlib_interactor_to_kattis(false),
            (_, Checker::Builtin(_)) => {
                return Err(inexpressible("an interactor with a built-in checker"));
            }
            (_, Checker::Programs(..)) => {
                self.write_checker(&folder.join("checker"), scripts::checker_to_kattis)?;
                scripts::testlib_interactor_to_kattis(true)
            }
        };
        scripts::wrap(
            &folder,
            &self.required("interactor", &interactor.program)?,
            &adapter,
        )?;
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

    fn write_data(&self, subtasks: &[Subtask]) -> Result<()> {
        let is_sample = |&case: &usize| {
            let name = self.suite.cases[case].name.to_lowercase();
            name.starts_with("sample") || name.starts_with("example")
        };
        let (mut samples, mut secrets): (Vec<_>, Vec<_>) =
            (0..self.suite.cases.len()).partition(is_sample);
        if secrets.is_empty() {
            std::mem::swap(&mut samples, &mut secrets);
        }
        if subtasks.is_empty() {
            self.write_cases("data/sample", &samples, "")?;
            return self.write_cases("data/secret", &secrets, "");
        }
        let total: f64 = subtasks.iter().map(|subtask| subtask.points).sum();
        let adding =
            format!("on_reject: continue\nrange: 0 {total}\ngrader_flags: always_accept sum");
        self.root
            .write_text("data/testdata.yaml", &format!("{adding} ignore_sample\n"))?;
        self.root
            .write_text("data/secret/testdata.yaml", &format!("{adding}\n"))?;
        let worthless = "range: 0 0\naccept_score: 0\ngrader_flags: first_error min\n";
        self.write_cases("data/sample", &samples, worthless)?;
        for (index, subtask) in subtasks.iter().enumerate() {
            self.write_subtask(subtasks, index)?;
            secrets.retain(|case| !subtask.cases.contains(case));
        }
        self.write_cases("data/secret/unscored", &secrets, worthless)
    }

    /// The format has no dependencies, so a subtask gets the cases of those that it requires.
    fn write_subtask(&self, subtasks: &[Subtask], index: usize) -> Result<()> {
        let Subtask { name, points, .. } = &subtasks[index];
        let mut wanted = BTreeSet::from([index]);
        let grading = if subtasks[index].is_shared {
            if !subtasks[index].requires.is_empty() {
                self.leave_out(
                    &format!("what group `{name}` requires"),
                    "its cases score one by one",
                );
            }
            let share = points / subtasks[index].cases.len() as f64;
            format!("on_reject: continue\naccept_score: {share}\ngrader_flags: always_accept sum")
        } else {
            for earlier in (0..=index).rev() {
                if wanted.contains(&earlier) {
                    wanted.extend(&subtasks[earlier].requires);
                }
            }
            format!("on_reject: break\naccept_score: {points}\ngrader_flags: first_error min")
        };
        let folder = format!("data/secret/{:02}-{name}", index + 1);
        let settings = format!("range: 0 {points}\n{grading}\n");
        // In folders of their own, where they keep their validators' flags.
        for earlier in wanted.range(..index).map(|&it| &subtasks[it]) {
            self.write_cases(
                &format!("{folder}/{}", earlier.name),
                &earlier.cases,
                &settings,
            )?;
        }
        self.write_cases(&folder, &subtasks[index].cases, &settings)
    }

    fn write_cases(&self, name: &str, cases: &[usize], settings: &str) -> Result<()> {
        let Some(first) = cases.first().map(|&case| &self.suite.cases[case].options) else {
            return Ok(());
        };
        let (folder, mut settings) = (self.root.join(name), settings.to_owned());
        let for_validators = first.validator_args.first().cloned().unwrap_or_default();
        for (key, args) in [("input", &for_validators), ("output", &first.checker_args)] {
            if !args.is_empty() {
                let _ = writeln!(
                    settings,
                    "{key}_validator_flags: {}",
                    quoted(&args.join(" "))
                );
            }
        }
        if cases
            .iter()
            .any(|&it| self.suite.cases[it].options.checker_args != first.checker_args)
        {
            self.warn(&format!(
                "all cases in {name} get the checker's arguments of the first"
            ));
        }
        if !settings.is_empty() {
            folder.write_text("testdata.yaml", &settings)?;
        }
        cases
            .iter()
            .try_for_each(|&case| self.write_case(&folder, case, "ans"))
    }

    fn write_submissions(&self) -> Result<Vec<Placed>> {
        let mut placed = Vec::new();
        for submission in self.submissions() {
            let (name, expectation) = (submission.name, &submission.expectation);
            let Some(folder) = folder_for(expectation) else {
                self.leave_out(
                    &name,
                    &format!("the format has no folder for {expectation}"),
                );
                continue;
            };
            if let Some(solution) = self.optional(&name, &submission.program) {
                let path =
                    self.write_solution(&format!("submissions/{folder}"), &name, &solution)?;
                placed.push((name, path));
            }
        }
        Ok(placed)
    }

    /// Judges the package as written, and takes out the submissions that would not get their
    /// folder's verdict there, such as those that need flags or named files.
    fn rehearse(&self, placed: &[Placed]) -> Result<usize> {
        let mut package = problem::load(self.root.path(), None, &Overrides::default())?
            .problems
            .remove(0);
        package.name.clone_from(&self.problem.name);
        package.languages = self.problem.languages.clone();
        let needs = Needs {
            checker: true,
            validators: false,
            reference: false,
            generators: false,
        };
        let programs = Vec::from_iter(package.submissions.iter().map(|it| &it.program));
        let (harness, builds) = Harness::new(self.harness.engine, &package, needs, &programs)?;
        let suite = Suite::prepare(&harness, Preparation::UNVALIDATED)?;
        let judgement = judging::judge(
            &harness,
            &suite,
            &package.submissions,
            &builds,
            Options::default(),
        )?;
        if let Some(fault) = judgement.faults.into_iter().next() {
            return Err(fault.during("the exported package does not work"));
        }
        let mut kept = 0;
        for (name, path) in placed {
            let mut results = judgement.result.submissions.iter();
            let why = match results.find(|result| *path == result.path) {
                Some(result) if result.as_expected || result.status == Status::Skipped => {
                    kept += 1;
                    continue;
                }
                Some(result) => format!("in the package, {}", result.headline()),
                None => "the format does not know its language".to_owned(),
            };
            self.leave_out(name, &why);
            self.root.remove(path)?;
        }
        Ok(kept)
    }
}

fn folder_for(expectation: &Expectation) -> Option<&'static str> {
    use Verdict::{Mle, Ole, Re, Tle, Wa};
    if expectation.passes_all() {
        return Some("accepted");
    }
    let has_scopes = expectation
        .demands
        .iter()
        .any(|demand| demand.scope.is_some());
    if expectation.partial || expectation.score.is_some() || has_scopes {
        return Some("partially_accepted");
    }
    let verdicts = expectation
        .overall
        .or(expectation.demands.first().map(|it| it.required))?;
    let folders = [
        ("wrong_answer", Wa, VerdictSet::of(&[Wa, Ole])),
        ("time_limit_exceeded", Tle, VerdictSet::of(&[Tle])),
        ("run_time_error", Re, VerdictSet::of(&[Re, Mle, Ole])),
        ("run_time_error", Mle, VerdictSet::of(&[Mle])),
    ];
    let mut folders = folders.into_iter();
    let found =
        folders.find(|(_, own, allowed)| verdicts.contains(*own) && allowed.covers(verdicts));
    found.map(|(folder, ..)| folder)
}

fn inexpressible(what: &str) -> Fault {
    Fault::new(format!("a Kattis package cannot express {what}")).help("`judge export plain` can")
}

/// JSON's strings are YAML's too.
fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
