//! Reads the subtasks of `judge.toml`, `[[problems.NAME.groups]]`, and finds the cases of each.
//!
//! A *rule* is a `generate` table, which makes cases. A group with `where` constraints and no
//! `cases` is *open*: every case that meets the constraints belongs to it.

use std::collections::BTreeSet;
use std::sync::Arc;

use globset::GlobMatcher;

use super::ManifestFile;
use super::schema::{GroupTable, RuleTable, Scoring};
use crate::problem::settings::unknown;
use crate::problem::tree::{glob, matches_within};
use crate::problem::{Aggregation, Case, FOUND, Problem, Subtask};
use judge_exec::error::Result;

impl ManifestFile {
    /// Adds the groups in `tables` to `problem`. `rules` are the tables of its rules, in order.
    pub(super) fn read_groups(
        &self,
        problem: &mut Problem,
        tables: &[GroupTable],
        rules: &[RuleTable],
    ) -> Result<()> {
        let names = Vec::from_iter(tables.iter().map(|table| table.name.as_str()));
        let mut named = rules.iter().filter_map(|rule| rule.group.as_ref());
        if let Some(name) = named.find(|name| !names.contains(&name.as_str())) {
            return self.at(name, Err(unknown("group", name, &names)));
        }
        for (index, table) in tables.iter().enumerate() {
            let name = table.name.as_str();
            let earlier = &names[..index];
            if earlier.contains(&name) {
                return Err(self.error(&table.name, format!("there are two groups named `{name}`")));
            }
            let mut required = table.requires.iter().flatten();
            if let Some(name) = required.find(|name| !earlier.contains(&name.as_str())) {
                return self.at(name, Err(unknown("earlier group", name, earlier)));
            }
            let mut subtask = self.subtask(problem, table)?;
            self.list_cases(problem, table, rules, &mut subtask)?;
            self.apply_to_listed(problem, table, &subtask)?;
            problem.subtasks.push(subtask);
        }
        if !tables.is_empty() {
            let (subtasks, cases) = (problem.subtasks.clone(), problem.cases.clone());
            problem.fill_groups(&|group, case| subtasks[group].listed.contains(&cases[case].name));
        }
        Ok(())
    }

    fn subtask(&self, problem: &Problem, table: &GroupTable) -> Result<Subtask> {
        let points = match &table.points {
            Some(points) if !(0.0..=1e15).contains(&**points) => {
                return Err(self.error(points, "points must be from 0 to 10^15"));
            }
            points => points.as_deref().copied().unwrap_or_default(),
        };
        let mut description = None;
        if let Some(constraints) = &table.constraints {
            let whole = problem.description.clone().ok_or_else(|| {
                self.error(constraints, "there is no description for `where` to narrow")
                    .help("give the problem a `spec`")
            })?;
            let narrowed = whole.spec.narrowed(constraints);
            description.insert(whole).spec = narrowed.map_err(|it| self.within(constraints, it))?;
        }
        let requires = table.requires.iter().flatten();
        Ok(Subtask {
            name: table.name.to_string(),
            points,
            aggregation: match table.scoring.unwrap_or_default() {
                Scoring::Min => Aggregation::Min,
                Scoring::Sum => Aggregation::Sum,
                Scoring::All => Aggregation::AllOrNothing(points),
            },
            requires: requires.map(|name| name.to_string()).collect(),
            constraints: table.constraints.as_deref().cloned().unwrap_or_default(),
            is_open: description.is_some() && table.cases.is_none(),
            description,
            validator_args: table.validator_args.clone().unwrap_or_default(),
            ..Subtask::default()
        })
    }

    /// Finds the cases that the group names, and those of the rules that name the group.
    fn list_cases(
        &self,
        problem: &Problem,
        table: &GroupTable,
        rules: &[RuleTable],
        subtask: &mut Subtask,
    ) -> Result<()> {
        let is_own = |rule: &&RuleTable| match &rule.group {
            Some(group) => **group == subtask.name,
            None => subtask.is_open && *rule.name == subtask.name,
        };
        let own_rules = Vec::from_iter(rules.iter().filter(is_own).map(|it| it.name.as_str()));
        let is_own_rule = |name: &str| own_rules.contains(&name);
        let cases = problem.cases.iter();
        let by_rules = cases.filter(|case| problem.rule_of(case).is_some_and(is_own_rule));
        subtask.listed.extend(by_rules.map(|it| it.name.clone()));
        let (patterns, span) = match &table.cases {
            Some(patterns) => (patterns.all(), patterns.span()),
            None if subtask.is_open => return Ok(()),
            None => (std::slice::from_ref(&*table.name), table.name.span()),
        };
        let location = self.file.location(span.clone());
        for pattern in patterns {
            let matcher = glob(pattern).map_err(|error| location.locate(error))?;
            let matching = cases_matching(problem, &matcher);
            let lists_found = matches_within(&matcher, &format!("{FOUND}/case"));
            // `found/` is empty until a search saves a case there.
            let may_be_empty = lists_found || table.cases.is_none() && !own_rules.is_empty();
            if matching.is_empty() && !may_be_empty {
                return Err(self.file.error(span, matches_nothing(pattern)));
            }
            subtask.listed.extend(matching);
            subtask.lists_found |= lists_found;
        }
        if subtask.listed.is_empty() && !subtask.lists_found {
            return Err(self.file.error(span, "the group has no cases"));
        }
        Ok(())
    }

    /// Gives the group's name and validator arguments to each of its cases that has no group yet.
    /// Also adds its constraints to each rule whose cases all belong to it.
    fn apply_to_listed(
        &self,
        problem: &mut Problem,
        table: &GroupTable,
        subtask: &Subtask,
    ) -> Result<()> {
        let is_listed = |case: &Case| subtask.listed.contains(&case.name);
        for case in problem.cases.iter_mut().filter(|it| is_listed(it)) {
            if case.options.group.is_none() {
                let options = Arc::make_mut(&mut case.options);
                options.group = Some(subtask.name.clone());
                let lists = table.validator_args.iter().cycle().cloned();
                options.validator_args = lists.take(problem.validators.len()).collect();
            }
        }
        let Some(constraints) = &table.constraints else {
            return Ok(());
        };
        let outside = problem.cases.iter().filter(|it| !is_listed(it));
        let rules_outside = outside.filter_map(|it| problem.rule_of(it));
        let rules_outside = BTreeSet::from_iter(rules_outside.map(String::from));
        let rules = problem.rules.iter_mut();
        for rule in rules.filter(|it| !rules_outside.contains(&it.name)) {
            let narrowed = subtask.narrow(&mut rule.recipe);
            let in_rule = format!("rule `{}` in group `{}`", rule.name, subtask.name);
            narrowed.map_err(|error| self.within(constraints, error).during(in_rule))?;
        }
        Ok(())
    }
}

/// The names of the cases that a glob matches: by their own name, their folder's or their rule's.
pub(super) fn cases_matching(problem: &Problem, matcher: &GlobMatcher) -> Vec<Arc<str>> {
    let matches = |case: &&Case| {
        let rule = problem.rule_of(case);
        matches_within(matcher, &case.name) || rule.is_some_and(|it| matcher.is_match(it))
    };
    let cases = problem.cases.iter().filter(matches);
    cases.map(|case| case.name.clone()).collect()
}

pub(super) fn matches_nothing(pattern: &str) -> String {
    format!("`{pattern}` matches no case, folder of cases or rule")
}
