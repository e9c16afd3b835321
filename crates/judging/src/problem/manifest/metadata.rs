//! Reads the keys of a problem in `judge.toml` that running a solution does not need: its title,
//! author, license and statement, and which of its cases are samples.

use std::collections::BTreeSet;

use super::ManifestFile;
use super::groups::{cases_matching, matches_nothing};
use super::schema::ProblemTable;
use crate::problem::tree::glob;
use crate::problem::{Metadata, Problem};
use judge_exec::error::Result;

impl ManifestFile {
    /// Sets `problem.metadata`. The problem must have its cases already, since the patterns in
    /// `samples` are matched against their names.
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
            let cases = cases_matching(problem, &matcher);
            if cases.is_empty() {
                return Err(self.error(patterns, matches_nothing(pattern)));
            }
            samples.extend(cases);
        }
        problem.metadata.samples = Some(samples);
        Ok(())
    }
}
