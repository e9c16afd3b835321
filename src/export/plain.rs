//! A folder of cases as oj has them, with programs that need no `judge`, and a `judge.toml`.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Serialize;
use toml::{Table, Value};

use super::subtasks::FlatGroup;
use super::{Export, scripts};
use crate::error::{Context, Result};
use crate::problem::{CheckerConfig, InteractorProtocol, Submission, ValidatorProtocol};
use crate::verdict::{Expectation, Verdict, VerdictSet};

const CASES: &str = "test";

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
    /// Returns the number of submissions.
    pub(super) fn plain(&self) -> Result<usize> {
        let folder = self.root.join(CASES);
        (0..self.suite.cases.len()).try_for_each(|case| self.write_case(&folder, case, "out"))?;
        let mut table = self.limits_table();
        self.write_judges(&mut table)?;
        let mut validators = self.write_validators("validators", ValidatorProtocol::Testlib)?;
        if let Some(description) = &self.problem.description {
            // `judge` reads the description itself, and so needs no Rust.
            validators.remove(0);
            self.root.write_text("input.spec", &description.text)?;
            table.set("spec", "input.spec");
        }
        table.set("validators", validators);
        let subtasks = self.subtasks();
        let groups = subtasks
            .iter()
            .map(|subtask| self.group_table(subtask, &subtasks));
        table.set("groups", Vec::from_iter(groups));
        let submissions = self.write_solutions(&mut table)?;
        let mut manifest = Keys::default();
        manifest.set("version", 1);
        manifest.set("problems", BTreeMap::from([(&self.problem.name, table)]));
        let text = toml::to_string(&manifest).context("cannot write judge.toml")?;
        self.root.write_text("judge.toml", &text)?;
        Ok(submissions)
    }

    fn limits_table(&self) -> Keys {
        let (limits, files) = (self.harness.limits, &self.problem.files);
        let size = |bytes: u64| match bytes % (1 << 20) {
            0 => format!("{}MiB", bytes >> 20),
            _ => format!("{bytes}B"),
        };
        let (mut table, mut named) = (Keys::default(), Keys::default());
        table.set("time-limit", format!("{}s", limits.time.as_secs_f64()));
        table.set("memory-limit", size(limits.memory));
        table.set("output-limit", limits.output.map(size));
        table.set("cases", CASES);
        named.set("input", files.input.clone());
        named.set("output", files.output.clone());
        table.set("files", Some(named).filter(|it| !it.0.is_empty()));
        table
    }

    /// The checker and the interactor.
    fn write_judges(&self, table: &mut Keys) -> Result<()> {
        let (problem, has_passes) = (self.problem, self.problem.passes > 1);
        table.set("passes", has_passes.then_some(problem.passes));
        let mut args = self.suite.cases.iter().map(|it| &it.options.checker_args);
        let first = args.next();
        table.set("checker-args", first);
        if args.any(|other| Some(other) != first) {
            self.warn("all cases get the checker's arguments of the first");
        }
        if let Some(interactor) = &problem.interactor {
            let program = self.required("interactor", &interactor.program)?;
            scripts::wrap(&self.root.join("interactor"), &program, scripts::AS_IT_IS)?;
            let is_kattis = interactor.protocol == InteractorProtocol::Kattis;
            table.set("interactor", "interactor");
            table.set("interactor-protocol", is_kattis.then_some("kattis"));
            table.set("interactive-passes", interactor.passes);
            if !interactor.checked {
                return Ok(());
            }
        }
        let folder = self.root.join("checker");
        match &problem.checker {
            CheckerConfig::Builtin(comparer) => table.set("checker", &*comparer.name),
            // Only the Kattis protocol can ask for another pass.
            CheckerConfig::Programs(..) if has_passes && problem.interactor.is_none() => {
                self.write_checker(&folder, scripts::checker_to_kattis)?;
                table.set("checker", "checker");
                table.set("checker-protocol", "kattis");
            }
            CheckerConfig::Programs(..) => {
                self.write_checker(&folder, scripts::checker_to_testlib)?;
                table.set("checker", "checker");
            }
        }
        Ok(())
    }

    fn group_table(&self, subtask: &FlatGroup, all: &[FlatGroup]) -> Keys {
        let mut table = Keys::default();
        let cases = subtask.cases.iter().map(|&case| self.case_name(case));
        let requires = subtask.requires.iter().map(|&it| &all[it].name);
        table.set("name", subtask.name.as_str());
        table.set("points", subtask.points);
        table.set("scoring", subtask.is_shared.then_some("sum"));
        table.set("requires", Vec::from_iter(requires));
        table.set(
            "validator-args",
            self.validator_args(Some(subtask), &subtask.cases),
        );
        table.set("where", self.constraints(subtask).map(|it| it.0));
        table.set("cases", Vec::from_iter(cases));
        table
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

    fn write_expectation(&self, table: &mut Keys, name: &str, expectation: &Expectation) {
        let codes = |set: VerdictSet| {
            let members = Verdict::EARNED.into_iter().filter(|it| set.contains(*it));
            Vec::from_iter(members.map(Verdict::code))
        };
        let overall = expectation
            .demands
            .iter()
            .find(|demand| demand.scope.is_none());
        let score = expectation
            .score
            .as_ref()
            .filter(|_| self.problem.scoring.is_some());
        table.set("expect", expectation.overall.map(codes));
        table.set(
            "score",
            score.map(|range| vec![*range.start(), *range.end()]),
        );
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
