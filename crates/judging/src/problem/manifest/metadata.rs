//! The keys of a problem that only exports use: its title, statement, samples and the like.

use std::collections::BTreeSet;

use super::ManifestFile;
use super::schema::ProblemTable;
use crate::problem::tree::{glob, matches_within};
use crate::problem::{Case, Metadata, Problem};
use judge_exec::error::Result;

impl ManifestFile {
    /// To be called once the problem has its cases.
    pub(super) fn read_metadata(&self, problem: &mut Problem, table: &ProblemTable) -> Result<()> {
        let statement = table.statement.as_ref().map(|path| self.path(path));
        problem.metadata = Metadata {
            title: table.title.clone(),
            author: table.author.clone(),
            license: table.license.clone(),
            statement: statement.transpose()?,
            samples: None,
        };
        let Some(patterns) = &table.samples else {
            return Ok(());
        };
        let mut samples = BTreeSet::new();
        for pattern in patterns.all() {
            let matcher = self.at(patterns, glob(pattern))?;
            let is_sample = |case: &&Case| {
                let rule = problem.rule_of(case);
                matches_within(&matcher, &case.name) || rule.is_some_and(|it| matcher.is_match(it))
            };
            let cases = Vec::from_iter(problem.cases.iter().filter(is_sample));
            if cases.is_empty() {
                let message = format!("`{pattern}` matches no case, folder of cases or rule");
                return Err(self.error(patterns, message));
            }
            samples.extend(cases.iter().map(|case| case.name.clone()));
        }
        problem.metadata.samples = Some(samples);
        Ok(())
    }
}
