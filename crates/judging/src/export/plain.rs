//! Exports a problem as a folder of cases, named as online-judge-tools (oj) names them. Beside the
//! cases go a `judge.toml` and the problem's programs, which can be run without `judge`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::Serialize;
use toml::{Table, Value};

use super::subtasks::FlatGroup;
use super::{Export, dialogues};
use crate::problem::{
    CheckerConfig, CheckerProtocol, InteractorProtocol, Submission, ValidatorProtocol,
};
use judge_exec::error::{Context, Result};
use judge_exec::verdict::{Expectation, Verdict, VerdictSet};

const CASES: &str = "test";
const STATEMENT: &str = "statement";

/// A TOML table that leaves out what says nothing: `None` and empty lists.
#[derive(Clone, Default, Serialize)]
struct Keys(Table);

impl Keys {
    fn set(&mut self, key: &str, value: impl Serialize) {
        match Value::try_from(value) {
            Ok(Value::Array(list)) if list.is_empty() => {}
            value => self.0.extend(value.map(|value| (key.to_owned(), value))),
        }
    }
}

impl Export<'_> {
    /// Writes the whole export, and returns the number of submissions in it.
    pub(super) fn plain(&self) -> Result<usize> {
        let folder = self.root.join(CASES);
        (0..self.suite.cases.len()).try_for_each(|case| self.write_case(&folder, case, "out"))?;
        for case in self.samples() {
            if let Some(dialogue) = self.written_dialogue(case)? {
                let name = format!("{}.{}", self.case_name(case), dialogues::EXTENSION);
                folder.write_text(name, &dialogue)?;
            }
        }
        let mut table = self.limits_table();
        self.write_metadata(&mut table)?;
        self.write_judges(&mut table)?;
        let mut validators = self.write_validators("validators", ValidatorProtocol::Testlib)?;
        if let Some(description) = &self.problem.description {
            // The first validator is a Rust program made from the input description. `judge` reads
            // the description itself, so it is not listed, and Rust is not needed.
            validators.remove(0);
            self.root.write_text("input.spec", &description.text)?;
            table.set("spec", "input.spec");
        }
        table.set("validators", validators);
        let subtasks = self.subtasks()?;
        let groups = subtasks.iter().map(|it| self.group_table(it, &subtasks));
        table.set("groups", Vec::from_iter(groups));
        self.write_graders(&mut table)?;
        let submissions = self.write_solutions(&mut table)?;
        let mut manifest = Keys::default();
        manifest.set("version", 1);
        manifest.set("problems", BTreeMap::from([(&self.problem.name, table)]));
        let text = toml::to_string(&manifest).context("cannot write judge.toml")?;
        self.root.write_text("judge.toml", &text)?;
        Ok(submissions)
    }

    fn limits_table(&self) -> Keys {
        let limits = self.harness.limits;
        let files = &self.problem.files;
        let size = |bytes: u64| match bytes % (1 << 20) {
            0 => format!("{}MiB", bytes >> 20),
            _ => format!("{bytes}B"),
        };
        let mut table = Keys::default();
        let mut named = Keys::default();
        table.set("time-limit", format!("{}s", limits.time.as_secs_f64()));
        table.set("memory-limit", size(limits.memory));
        table.set("output-limit", limits.output.map(size));
        table.set("cases", CASES);
        named.set("input", files.input.clone());
        named.set("output", files.output.clone());
        named.set("only", (files.only && !named.0.is_empty()).then_some(true));
        table.set("files", (!named.0.is_empty()).then_some(named));
        table
    }

    fn write_metadata(&self, table: &mut Keys) -> Result<()> {
        let metadata = &self.problem.metadata;
        let files = self.statement_files()?;
        table.set("title", &metadata.title);
        table.set("author", &metadata.author);
        table.set("license", &metadata.license);
        self.root.join(STATEMENT).write_all(&files)?;
        table.set("statement", (!files.is_empty()).then_some(STATEMENT));
        let samples = self.samples().into_iter().map(|it| self.case_name(it));
        table.set("samples", Vec::from_iter(samples));
        Ok(())
    }

    /// Writes the checker and the interactor, and sets their keys in `table`. A *pass* is one run
    /// of the solution, in a problem that runs it several times on each case.
    fn write_judges(&self, table: &mut Keys) -> Result<()> {
        let problem = self.problem;
        let has_passes = problem.passes > 1;
        table.set("passes", has_passes.then_some(problem.passes));
        let args = |case: usize| &self.suite.cases[case].options.checker_args;
        let args_vary = (1..self.suite.cases.len()).any(|case| args(case) != args(0));
        if args_vary && self.passes_checker_args() {
            let why = "with several passes, all cases must give the checker the same arguments";
            return Err(self.refusal(why));
        }
        if let Some(interactor) = &problem.interactor {
            let folder = self.root.join("interactor");
            self.wrapped_interactor(interactor, interactor.protocol)?
                .write(&folder)?;
            let is_kattis = interactor.protocol == InteractorProtocol::Kattis;
            table.set("interactor", "interactor");
            table.set("interactor-protocol", is_kattis.then_some("kattis"));
            table.set("interactive-passes", interactor.passes);
        }
        let mut takes_args = has_passes;
        match &problem.checker {
            _ if !problem.has_checker() => {}
            CheckerConfig::Builtin(comparer)
                if problem.output.is_none() && (!args_vary || has_passes) =>
            {
                table.set("checker", &comparer.name);
                // The other built-in checkers take no arguments.
                takes_args = comparer.name.starts_with("kattis");
            }
            // Only this protocol can ask for another pass, or accept an output with any credit.
            CheckerConfig::Programs(_, CheckerProtocol::Kattis)
                if has_passes || self.gives_credit() =>
            {
                self.wrapped_checker(CheckerProtocol::Kattis)?
                    .write(&self.root.join("checker"))?;
                table.set("checker", "checker");
                table.set("checker-protocol", "kattis");
            }
            _ => {
                self.wrapped_checker(CheckerProtocol::Testlib)?
                    .write(&self.root.join("checker"))?;
                table.set("checker", "checker");
            }
        }
        table.set("checker-args", takes_args.then(|| args(0)));
        Ok(())
    }

    fn group_table(&self, subtask: &FlatGroup, all: &[FlatGroup]) -> Keys {
        let mut table = Keys::default();
        let cases = subtask.cases.iter().map(|&case| self.case_name(case));
        let requires = subtask.requires.iter().map(|&it| &all[it].name);
        table.set("name", subtask.name.as_str());
        table.set("points", subtask.points);
        table.set("scoring", subtask.scoring);
        table.set("requires", Vec::from_iter(requires));
        table.set("validator-args", self.validator_args(subtask));
        table.set("where", self.constraints(subtask).map(|it| it.0));
        table.set("cases", Vec::from_iter(cases));
        table
    }

    /// Writes and lists the graders (sources that call a solution's code), for solutions that are
    /// added later. The exported solutions have their own copies.
    fn write_graders(&self, table: &mut Keys) -> Result<()> {
        let mut paths = BTreeSet::new();
        for file in self.portable_graders().iter().flat_map(|it| &it.files) {
            let path = Path::new("graders").join(&file.path);
            self.root.write_bytes(&path, &file.contents)?;
            paths.insert(path);
        }
        table.set("graders", paths);
        Ok(())
    }

    fn write_solutions(&self, problem: &mut Keys) -> Result<usize> {
        let mut submissions = Keys::default();
        for submission in self.submissions() {
            let Submission { name, program, .. } = &submission;
            let Some(solution) = self.optional(name, program) else {
                continue;
            };
            let path = self.write_solution("solutions", name, &solution)?;
            let text = |path: &Path| path.to_string_lossy().into_owned();
            let include = solution.include_dirs.iter().map(|dir| path.join(dir));
            let mut table = Keys::default();
            table.set("language", program.language.clone());
            table.set("flags", program.flags.clone());
            table.set("entry", program.entry.clone());
            table.set("include", Vec::from_iter(include));
            if self.problem.reference.as_ref() == Some(program) {
                let mut reference = table.clone();
                reference.set("path", text(&path));
                problem.set("reference", reference);
            }
            self.write_expectation(&mut table, name, &submission.expectation);
            submissions.set(&text(&path), table);
        }
        let count = submissions.0.len();
        problem.set("submissions", submissions);
        Ok(count)
    }

    /// Sets the keys for what is expected of the submission `name`. Warns if some of that is lost.
    fn write_expectation(&self, table: &mut Keys, name: &str, expectation: &Expectation) {
        let codes = |set: VerdictSet| {
            let members = Verdict::EARNED.into_iter().filter(|it| set.contains(*it));
            Vec::from_iter(members.map(Verdict::code))
        };
        let overall = expectation.demands.iter().find(|it| it.scope.is_none());
        table.set("expect", expectation.overall.map(codes));
        if let Some(range) = &expectation.score
            && self.problem.scoring.is_some()
        {
            table.set("score", vec![*range.start(), *range.end()]);
        }
        if let Some(demand) = overall {
            table.set("permitted", codes(demand.permitted));
            table.set("required", codes(demand.required));
            table.set("message", demand.message.clone());
        } else if expectation.overall.is_none() {
            table.set("permitted", codes(VerdictSet::ANY));
        }
        let has_more = expectation.demands.len() > usize::from(overall.is_some());
        if has_more || expectation.partial || !expectation.group_scores.is_empty() {
            self.warn(&format!("what is expected of {name} is simplified"));
        }
    }
}
