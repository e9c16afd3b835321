//! Reads which verdicts and score a Kattis package expects of a submission: from its folder, from
//! the *rules* (entries) of `submissions.yaml`, or from a comment in its source. A *demand* is a
//! `Requirement`: the verdicts that a set of cases may get, and those of which it must get one.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::path::Path;

use super::rules::{AC, NONE, RTE, SubmissionRule, TLE, WA, matcher};
use crate::problem::settings::{Node, choose, unknown};
use crate::problem::sources::{files_of, tagged_lines};
use crate::problem::{Problem, tree, values};
use judge_exec::error::Result;
use judge_exec::verdict::{CaseSet, Expectation, Requirement, Verdict, VerdictSet};

/// The keys of a rule that are not patterns of cases.
#[rustfmt::skip]
const KEYS: [&str; 9] = [
    "language", "entrypoint", "authors", "model_solution", "permitted", "required", "score",
    "message", "use_for_time_limit",
];

/// What DOMjudge's comments in a submission expect of it.
#[derive(Default)]
pub struct Commented {
    pub verdicts: Option<VerdictSet>,
    pub score: Option<f64>,
}

/// Reads `@EXPECTED_RESULTS@` and `@EXPECTED_SCORE@`. Either may list verdicts.
pub fn of_comments(program: &Path) -> Result<Commented> {
    const TAGS: [&str; 2] = ["@EXPECTED_RESULTS@:", "@EXPECTED_SCORE@:"];

    let mut found = Commented::default();
    for path in files_of(program) {
        let lines = [tagged_lines(&path, TAGS[0])?, tagged_lines(&path, TAGS[1])?];
        for (line, list) in lines.concat() {
            if let Some(Ok(score)) = list.split_whitespace().next().map(values::number) {
                found.score.get_or_insert(score);
                continue;
            }
            let is_padding = |letter: char| !letter.is_alphabetic();
            let words = list.split(',').map(|it| it.trim_matches(is_padding));
            let verdicts: Result<VerdictSet> = words.map(domjudge_verdict).collect();
            let verdicts = verdicts.map_err(|error| error.in_file(&path).at_line(line))?;
            found.verdicts.get_or_insert(verdicts);
        }
    }
    Ok(found)
}

fn domjudge_verdict(word: &str) -> Result<Verdict> {
    let choices = [
        ("CORRECT", Verdict::Ac),
        ("ACCEPTED", Verdict::Ac),
        ("WRONG-ANSWER", Verdict::Wa),
        ("NO-OUTPUT", Verdict::Wa),
        ("PRESENTATION-ERROR", Verdict::Wa),
        ("TIMELIMIT", Verdict::Tle),
        ("TIME-LIMIT-EXCEEDED", Verdict::Tle),
        ("RUN-ERROR", Verdict::Re),
        ("RUN-TIME-ERROR", Verdict::Re),
        ("MEMORY-LIMIT", Verdict::Mle),
        ("OUTPUT-LIMIT", Verdict::Ole),
        ("OUTPUT-LIMIT-EXCEEDED", Verdict::Ole),
        ("COMPILER-ERROR", Verdict::Ce),
    ];
    choose(&word.to_uppercase().replace(['_', ' '], "-"), &choices)
}

/// All that is asked of one submission.
#[derive(Default)]
pub struct Expected {
    pub expectation: Expectation,
    /// Each `use_for_time_limit` setting: its cases (`None` for all), and whether the submission's
    /// times on them are a lower bound for the time limit. The last that applies wins.
    timed: Vec<(Option<CaseSet>, bool)>,
}

impl Expected {
    /// Combines the folder's `default` with the `rules` that cover the submission. A rule whose
    /// key is the folder's name changes the default. Any other adds to it.
    pub fn new(
        problem: &Problem,
        folder: &str,
        default: Option<Requirement>,
        rules: &[&SubmissionRule],
    ) -> Result<Self> {
        let mut expected = Self::default();
        if !rules.iter().any(|rule| rule.pattern == folder) {
            expected.demand(default.clone().unwrap_or_default());
        }
        for rule in rules {
            let base = match &default {
                Some(default) if rule.pattern == folder => default.clone(),
                _ => Requirement::default(),
            };
            expected.add(&rule.settings, base)?;
            if let Some(score) = rule.settings.get("score") {
                expected.expectation.narrow_score(score_range(score)?);
            }
            for (key, settings) in rule.settings.entries()? {
                if !KEYS.contains(&key.text()?) {
                    expected.add_scoped(problem, key, settings)?;
                }
            }
        }
        Ok(expected)
    }

    /// Adds `settings` that hold only for the cases and groups which the pattern `key` matches.
    fn add_scoped(&mut self, problem: &Problem, key: &Node, settings: &Node) -> Result<()> {
        let label = key.text()?.to_owned();
        let matcher = matcher(key)?;
        if !settings.is_map() {
            return Err(key.locate(unknown("key", &label, &KEYS)));
        }
        if let Some(score) = settings.get("score") {
            let mut matched = problem.groups();
            matched.retain(|group| matcher.is_match(&group.name));
            if matched.is_empty() {
                return Err(key.error(format!("`{label}` matches no group that has a score")));
            }
            let range = score_range(score)?;
            let scores = matched.iter().map(|it| (it.name.clone(), range.clone()));
            self.expectation.group_scores.extend(scores);
        }
        let names = problem.cases.iter().map(|case| case.name.to_string());
        let cases = BTreeSet::from_iter(names.filter(|name| tree::matches_within(&matcher, name)));
        if cases.is_empty() {
            return Err(key.error(format!("`{label}` matches no case or folder of cases")));
        }
        let base = Requirement {
            scope: Some(CaseSet { label, cases }),
            ..Requirement::default()
        };
        self.add(settings, base)
    }

    /// Adds `demand`, with its fields overridden by those that `settings` has.
    fn add(&mut self, settings: &Node, mut demand: Requirement) -> Result<()> {
        if let Some(node) = settings.get("permitted") {
            demand.permitted = verdicts(node)?;
        }
        if let Some(node) = settings.get("required") {
            demand.required = verdicts(node)?;
        }
        if let Some(node) = settings.get("message") {
            demand.message = Some(node.text()?.to_owned());
        }
        if let Some(node) = settings.get("use_for_time_limit") {
            let scope = demand.scope.clone();
            let mut bound = Requirement {
                scope: scope.clone(),
                ..Requirement::default()
            };
            match node.text()?.to_lowercase().as_str() {
                "true" => {}
                "false" => self.timed.push((scope, false)),
                "lower" => {
                    self.timed.push((scope, true));
                    bound.permitted = AC.union(WA).union(RTE);
                }
                "upper" => bound.required = TLE,
                other => {
                    return Err(node.locate(unknown("value", other, &["false", "lower", "upper"])));
                }
            }
            self.demand(bound);
        }
        self.demand(demand);
        Ok(())
    }

    /// Records `demand`, unless every result would meet it.
    fn demand(&mut self, mut demand: Requirement) {
        // Some Kattis judges truncate too long an output and call it WA, so allow OLE as well.
        if demand.permitted.contains(Verdict::Wa) && !demand.required.is_empty() {
            demand.permitted = demand.permitted.union(VerdictSet::of(&[Verdict::Ole]));
        }
        if !demand.permitted.covers(VerdictSet::ANY)
            || !demand.required.is_empty()
            || demand.message.is_some()
        {
            self.expectation.demands.push(demand);
        }
    }

    /// The cases on which the submission must fit the time limit.
    pub fn timed_cases(&self, problem: &Problem) -> BTreeSet<String> {
        let is_timed = |name: &String| {
            let covers =
                |scope: &Option<CaseSet>| scope.as_ref().is_none_or(|it| it.cases.contains(name));
            let said = self.timed.iter().rfind(|(scope, _)| covers(scope));
            let mut demands = self.expectation.demands.iter();
            let must_fit =
                demands.any(|it| it.covers(name) && !it.permitted.contains(Verdict::Tle));
            said.map_or(must_fit, |(_, timed)| *timed)
        };
        let names = problem.cases.iter().map(|case| case.name.to_string());
        names.filter(is_timed).collect()
    }
}

fn verdicts(node: &Node) -> Result<VerdictSet> {
    let choices = [("AC", AC), ("WA", WA), ("TLE", TLE), ("RTE", RTE)];
    let add = |set: VerdictSet, item: &Node| Ok(set.union(item.choice(&choices)?));
    node.items().iter().try_fold(NONE, add)
}

fn score_range(node: &Node) -> Result<RangeInclusive<f64>> {
    let ends: Result<Vec<_>> = node.items().iter().map(Node::number).collect();
    values::score_range(&ends?).map_err(|message| node.error(message))
}
