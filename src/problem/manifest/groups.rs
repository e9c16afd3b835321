//! `[[problems.NAME.groups]]`: subtasks.

use std::sync::Arc;

use super::ManifestFile;
use super::schema::{GroupTable, Scoring};
use crate::error::Result;
use crate::problem::settings_file::unknown;
use crate::problem::tree::{glob, matches_within};
use crate::problem::{Aggregation, Case, CaseOptions, Group, Member, Problem};

impl ManifestFile {
    pub(super) fn read_groups(&self, problem: &mut Problem, tables: &[GroupTable]) -> Result<()> {
        let mut members = Vec::new();
        let mut earlier = Vec::new();
        for table in tables {
            let name = table.name.as_str();
            if earlier.contains(&name) {
                return Err(self.error(&table.name, format!("there are two groups named `{name}`")));
            }
            let mut group = self.group(problem, table)?;
            for required in table.requires.iter().flatten() {
                if !earlier.contains(&required.as_str()) {
                    return self.at(required, Err(unknown("earlier group", required, &earlier)));
                }
                group.requires.push(required.to_string());
            }
            members.push(Member::Group(group));
            earlier.push(name);
        }
        if !members.is_empty() {
            problem.scoring = Some(Group::new("", Aggregation::Sum, members));
        }
        Ok(())
    }

    fn group(&self, problem: &mut Problem, table: &GroupTable) -> Result<Group> {
        let points = match &table.points {
            Some(points) if !(0.0..=1e15).contains(&**points) => {
                return Err(self.error(points, "points must be from 0 to 10^15"));
            }
            points => points.as_deref().copied().unwrap_or_default(),
        };
        let fold = match table.scoring.unwrap_or_default() {
            Scoring::Min => Aggregation::Min,
            Scoring::Sum => Aggregation::Sum,
            Scoring::All => Aggregation::AllOrNothing(points),
        };
        let validator_args = table.validator_args.iter().cycle();
        let validator_args = Vec::from_iter(validator_args.take(problem.validators.len()).cloned());
        let mut names = Vec::new();
        for index in self.chosen(problem, table)? {
            let case = &mut problem.cases[index];
            names.push(Arc::clone(&case.name));
            if case.options.group.is_none() {
                case.options = Arc::new(CaseOptions {
                    group: Some(table.name.to_string()),
                    validator_args: validator_args.clone(),
                    ..CaseOptions::clone(&case.options)
                });
            }
        }
        Ok(Group::worth(&table.name, points, fold, &names))
    }

    /// The positions of the group's cases in the suite.
    fn chosen(&self, problem: &Problem, table: &GroupTable) -> Result<Vec<usize>> {
        let (patterns, span) = match &table.cases {
            Some(patterns) => (patterns.all(), patterns.span()),
            None => (std::slice::from_ref(&*table.name), table.name.span()),
        };
        let location = self.file.location(span.clone());
        let mut chosen = Vec::new();
        for pattern in patterns {
            let matcher = glob(pattern).map_err(|error| location.locate(error))?;
            let belongs = |case: &Case| {
                matches_within(&matcher, &case.name)
                    || problem.rule_of(case).is_some_and(|it| matcher.is_match(it))
            };
            let before = chosen.len();
            chosen.extend((0..problem.cases.len()).filter(|&at| belongs(&problem.cases[at])));
            if chosen.len() == before {
                let message = format!("`{pattern}` matches no case, folder of cases or rule");
                return Err(self.file.error(span, message));
            }
        }
        if chosen.is_empty() {
            return Err(self.file.error(span, "the group has no cases"));
        }
        chosen.sort_unstable();
        chosen.dedup();
        Ok(chosen)
    }
}
