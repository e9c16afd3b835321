//! Reads `[problems.NAME.submissions]` in `judge.toml`: solutions, and their expected verdicts.

use std::ops::RangeInclusive;

use super::ManifestFile;
use super::schema::{ProblemTable, ProgramTable, SubmissionTable, Verdicts, in_file_order};
use super::shapes::{At, OneOrMany, OrTable};
use crate::problem::{Problem, Submission, tree, values};
use judge_exec::error::{Error, Result};
use judge_exec::program::Origin;
use judge_exec::verdict::{Expectation, Requirement, Verdict, VerdictSet};

impl ManifestFile {
    /// The submissions that `table` declares. Each key is a path, a glob, or a name for a program
    /// that its value defines. Where several keys match one file, the key that is its exact path
    /// wins. Without such a key, the last glob in the manifest wins.
    pub(super) fn submissions(
        &self,
        problem: &Problem,
        table: &ProblemTable,
    ) -> Result<Vec<Submission>> {
        // Each submission, and whether its key was exact rather than a glob.
        let mut found: Vec<(Submission, bool)> = Vec::new();
        for (key, value) in in_file_order(&table.submissions) {
            let (settings, expectation) = match &**value {
                OrTable::Short(verdicts) => {
                    let expectation = Expectation {
                        overall: Some(self.at(value, verdict_set(verdicts))?),
                        ..Expectation::default()
                    };
                    (ProgramTable::default(), expectation)
                }
                OrTable::Table(table) => (program_keys(table), self.expectation(problem, table)?),
            };
            let (origins, exact) = self.at(key, self.origins(key, &settings))?;
            for (name, origin) in origins {
                let program = self.configured(origin, &settings)?;
                let program = problem.attachments.attach(program);
                let name = name.trim_start_matches("./");
                let submission = Submission::declared(name, program, expectation.clone());
                match found.iter_mut().find(|(it, _)| it.name == submission.name) {
                    Some((_, true)) if !exact => {}
                    Some(earlier) => *earlier = (submission, exact),
                    None => found.push((submission, exact)),
                }
            }
        }
        Ok(found.into_iter().map(|it| it.0).collect())
    }

    /// The name and origin of each program that `key` stands for, and whether the key is exact
    /// rather than a glob. A `path`, `command` or `cargo` in `settings` makes the key a mere name.
    /// A key that exists as a path is never read as a glob.
    fn origins(&self, key: &str, settings: &ProgramTable) -> Result<(Vec<(String, Origin)>, bool)> {
        let origin = match (self.origin(settings)?, tree::existing(&self.root, key)) {
            (Some(origin), _) => origin,
            (None, Ok(path)) => Origin::Path(path),
            (None, Err(missing)) if !key.contains(['*', '?', '[', '{']) => return Err(missing),
            (None, Err(_)) => {
                // Headers and notes may lie among the sources.
                let is_program = |it: &tree::TreeEntry| {
                    it.is_dir
                        || settings.language.is_some()
                        || self.languages.of_file(&it.path).is_some()
                        || tree::is_script_or_binary(&it.path)
                };
                let mut entries = tree::matches(&self.root, key)?;
                entries.retain(is_program);
                if entries.is_empty() {
                    let message = format!("`{key}` matches no file that is a program");
                    return Err(Error::new(message));
                }
                let origin = |it: tree::TreeEntry| (it.name, Origin::Path(it.path));
                return Ok((entries.into_iter().map(origin).collect(), false));
            }
        };
        Ok((vec![(key.to_owned(), origin)], true))
    }

    /// What a submission's table expects of it. A table that expects nothing means AC.
    fn expectation(&self, problem: &Problem, table: &SubmissionTable) -> Result<Expectation> {
        let set = |value: &Option<At<Verdicts>>| {
            let set = value.as_ref().map(|it| self.at(it, verdict_set(it)));
            set.transpose()
        };
        let mut expectation = Expectation {
            overall: set(&table.expect)?,
            ..Expectation::default()
        };
        let (permitted, required) = (set(&table.permitted)?, set(&table.required)?);
        if permitted.is_some() || required.is_some() || table.message.is_some() {
            expectation.demands.push(Requirement {
                scope: None,
                permitted: permitted.unwrap_or(VerdictSet::ANY),
                required: required.unwrap_or_default(),
                message: table.message.clone(),
            });
        }
        for (name, verdicts) in in_file_order(&table.groups) {
            let verdicts = self.at(verdicts, verdict_set(verdicts))?;
            let scope = self.at(name, problem.group_named(name))?.case_set();
            expectation.demands.push(Requirement {
                scope: Some(scope),
                ..Requirement::one_of(verdicts)
            });
        }
        if let Some(score) = &table.score {
            expectation.score = Some(self.at(score, score_range(problem, score))?);
        }
        if expectation == Expectation::default() {
            return Ok(Expectation::verdict(Verdict::Ac));
        }
        Ok(expectation)
    }
}

/// The part of a submission's table that says how to build and run the program.
fn program_keys(table: &SubmissionTable) -> ProgramTable {
    ProgramTable {
        path: table.path.clone(),
        command: table.command.clone(),
        cargo: table.cargo.clone(),
        bin: table.bin.clone(),
        language: table.language.clone(),
        flags: table.flags.clone(),
        entry: table.entry.clone(),
        include: table.include.clone(),
    }
}

fn verdict_set(verdicts: &Verdicts) -> Result<VerdictSet> {
    if verdicts.all().is_empty() {
        return Err(Error::new("the list of verdicts is empty"));
    }
    let parsed = verdicts.all().iter().map(|code| code.parse::<Verdict>());
    parsed.collect::<Result<_, _>>().map_err(Error::new)
}

fn score_range(problem: &Problem, score: &OneOrMany<f64>) -> Result<RangeInclusive<f64>> {
    if problem.scoring.is_none() {
        return Err(Error::new("the problem has no scores").help("give it `groups` with `points`"));
    }
    values::score_range(score.all()).map_err(Error::new)
}
