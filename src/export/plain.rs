//! A folder of cases as oj has them, with programs that need no `judge`, and a `judge.toml`.

use std::path::Path;

use toml::{Table, Value};

use super::subtasks::Subtask;
use super::{Export, scripts};
use crate::error::{Context, Result};
use crate::problem::{CheckerConfig, InteractorProtocol, Submission, ValidatorProtocol};
use crate::verdict::{Expectation, Verdict, VerdictSet};

const CASES: &str = "test";

/// Sets a key, unless there is nothing to say.
fn set<T: Into<Value>>(table: &mut Table, key: &str, value: Option<T>) {
    let value = value.map(Into::into);
    let value = value.filter(|it| it.as_array().is_none_or(|list| !list.is_empty()));
    table.extend(value.map(|value| (key.to_owned(), value)));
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
            set(&mut table, "spec", Some("input.spec"));
        }
        set(&mut table, "validators", Some(validators));
        let subtasks = self.subtasks();
        let groups = subtasks
            .iter()
            .map(|subtask| self.group_table(subtask, &subtasks));
        set(&mut table, "groups", Some(Vec::from_iter(groups)));
        let submissions = self.write_solutions(&mut table)?;
        let problems = Table::from_iter([(self.problem.name.clone(), table.into())]);
        let manifest = Table::from_iter([
            ("version".into(), 1.into()),
            ("problems".into(), problems.into()),
        ]);
        let text = toml::to_string(&manifest).context("cannot write judge.toml")?;
        self.root.write_text("judge.toml", &text)?;
        Ok(submissions)
    }

    fn limits_table(&self) -> Table {
        let (limits, files) = (self.harness.limits, &self.problem.files);
        let size = |bytes: u64| match bytes % (1 << 20) {
            0 => format!("{}MiB", bytes >> 20),
            _ => format!("{bytes}B"),
        };
        let (mut table, mut named) = (Table::new(), Table::new());
        set(
            &mut table,
            "time-limit",
            Some(format!("{}s", limits.time.as_secs_f64())),
        );
        set(&mut table, "memory-limit", Some(size(limits.memory)));
        set(&mut table, "output-limit", limits.output.map(size));
        set(&mut table, "cases", Some(CASES));
        set(&mut named, "input", files.input.clone());
        set(&mut named, "output", files.output.clone());
        set(&mut table, "files", Some(named).filter(|it| !it.is_empty()));
        table
    }

    /// The checker and the interactor.
    fn write_judges(&self, table: &mut Table) -> Result<()> {
        let (problem, has_passes) = (self.problem, self.problem.passes > 1);
        set(table, "passes", has_passes.then_some(problem.passes as i64));
        let mut args = self
            .suite
            .cases
            .iter()
            .map(|case| &case.options.checker_args);
        let first = args.next();
        set(table, "checker-args", first.cloned());
        if args.any(|other| Some(other) != first) {
            self.warn("all cases get the checker's arguments of the first");
        }
        if let Some(interactor) = &problem.interactor {
            let program = self.required("interactor", &interactor.program)?;
            scripts::wrap(&self.root.join("interactor"), &program, scripts::AS_IT_IS)?;
            let is_kattis = interactor.protocol == InteractorProtocol::Kattis;
            set(table, "interactor", Some("interactor"));
            set(table, "interactor-protocol", is_kattis.then_some("kattis"));
            set(
                table,
                "interactive-passes",
                interactor.passes.map(|passes| passes as i64),
            );
            if !interactor.checked {
                return Ok(());
            }
        }
        let folder = self.root.join("checker");
        match &problem.checker {
            CheckerConfig::Builtin(comparer) => set(table, "checker", Some(&*comparer.name)),
            // Only the Kattis protocol can ask for another pass.
            CheckerConfig::Programs(..) if has_passes && problem.interactor.is_none() => {
                self.write_checker(&folder, scripts::checker_to_kattis)?;
                set(table, "checker", Some("checker"));
                set(table, "checker-protocol", Some("kattis"));
            }
            CheckerConfig::Programs(..) => {
                self.write_checker(&folder, scripts::checker_to_testlib)?;
                set(table, "checker", Some("checker"));
            }
        }
        Ok(())
    }

    fn group_table(&self, subtask: &Subtask, all: &[Subtask]) -> Table {
        let mut table = Table::new();
        let cases = subtask.cases.iter().map(|&case| self.case_name(case));
        let requires = subtask
            .requires
            .iter()
            .map(|&earlier| all[earlier].name.as_str());
        let first = &self.suite.cases[subtask.cases[0]].options;
        set(&mut table, "name", Some(subtask.name.as_str()));
        set(&mut table, "points", Some(subtask.points));
        set(&mut table, "scoring", subtask.is_shared.then_some("sum"));
        set(&mut table, "requires", Some(Vec::from_iter(requires)));
        set(
            &mut table,
            "validator-args",
            first.validator_args.first().cloned(),
        );
        set(&mut table, "cases", Some(Vec::from_iter(cases)));
        table
    }

    fn write_solutions(&self, problem: &mut Table) -> Result<usize> {
        let mut submissions = Table::new();
        for submission in self.submissions() {
            let Submission { name, program, .. } = &submission;
            let Some(solution) = self.optional(name, program) else {
                continue;
            };
            let path = self.write_solution("solutions", name, &solution)?;
            let text = |path: &Path| path.to_string_lossy().into_owned();
            let include = solution
                .include_dirs
                .iter()
                .map(|dir| text(&path.join(dir)));
            let mut table = Table::new();
            set(&mut table, "language", program.language.clone());
            set(&mut table, "flags", Some(program.flags.clone()));
            set(&mut table, "entry", program.entry.clone());
            set(&mut table, "include", Some(Vec::from_iter(include)));
            if self.problem.reference.as_ref() == Some(program) {
                let mut reference = table.clone();
                set(&mut reference, "path", Some(text(&path)));
                set(problem, "reference", Some(reference));
            }
            self.write_expectation(&mut table, name, &submission.expectation);
            submissions.insert(text(&path), table.into());
        }
        let count = submissions.len();
        set(problem, "submissions", Some(submissions));
        Ok(count)
    }

    fn write_expectation(&self, table: &mut Table, name: &str, expectation: &Expectation) {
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
        set(table, "expect", expectation.overall.map(codes));
        set(
            table,
            "score",
            score.map(|range| vec![*range.start(), *range.end()]),
        );
        if let Some(demand) = overall {
            set(table, "permitted", Some(codes(demand.permitted)));
            set(table, "required", Some(codes(demand.required)));
            set(table, "message", demand.message.clone());
        } else if expectation.overall.is_none() {
            set(table, "permitted", Some(codes(VerdictSet::ANY)));
        }
        let has_more = expectation.demands.len() > usize::from(overall.is_some());
        if has_more || expectation.partial || !expectation.group_scores.is_empty() {
            self.warn(&format!("what is expected of {name} is simplified"));
        }
    }
}
