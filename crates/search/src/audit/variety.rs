//! The audit's checks for cases with the same input, and groups whose cases all have one answer.

use std::collections::{BTreeMap, BTreeSet};

use super::context::AuditContext;
use super::{Finding, FindingKind, ProblemAudit};
use judge_exec::data::Excerpt;
use judge_exec::error::{Context, Result};
use judge_judging::suite::{ReadyCase, input_key};

/// A smaller group may share one answer by chance.
const SMALLEST_GROUP: usize = 3;
/// How many of the cases with one input a finding names.
const NAMES_SHOWN: usize = 8;

pub fn audit(context: &AuditContext, audit: &mut ProblemAudit) -> Result<()> {
    audit.findings.extend(duplicates(context)?);
    // An interactor's answer files are its own notes, and often empty.
    if context.harness.problem.interactor.is_none() {
        for (group, cases) in groups(context) {
            audit.findings.extend(same_answer(&group, &cases)?);
        }
    }
    Ok(())
}

/// Finds cases of one group with equal inputs. Different subtasks share cases on purpose.
fn duplicates(context: &AuditContext) -> Result<Vec<Finding>> {
    let mut alike = BTreeMap::<_, Vec<&str>>::new();
    for case in &context.suite.cases {
        let key = input_key(context.harness.trial(&case.input, &case.options))?;
        let names = alike.entry((&case.options.group, key)).or_default();
        names.push(&case.name);
    }
    let mut copies = Vec::from_iter(alike.into_values().filter(|names| names.len() > 1));
    copies.sort();
    let finding = |names: Vec<&str>| {
        let mut list = names[..names.len().min(NAMES_SHOWN)].join(", ");
        if names.len() > NAMES_SHOWN {
            list += &format!(" and {} more", names.len() - NAMES_SHOWN);
        }
        let message = format!("these cases have the same input: {list}");
        Finding::new(FindingKind::Duplicate, names[0], message)
    };
    Ok(copies.into_iter().map(finding).collect())
}

/// The cases of each declared group, of each `generate` rule, and of the whole suite, named `all`.
fn groups<'a>(context: &'a AuditContext) -> BTreeMap<String, Vec<&'a ReadyCase>> {
    let problem = context.harness.problem;
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for (case, ready) in problem.cases.iter().zip(&context.suite.cases) {
        let rule = problem.rule_of(case);
        // A rule and a group may have one name, and a case counts once under it.
        let names = BTreeSet::from([rule, case.options.group.as_deref(), Some("all")]);
        for name in names.into_iter().flatten() {
            groups.entry(name.to_owned()).or_default().push(ready);
        }
    }
    groups
}

fn same_answer(group: &str, cases: &[&ReadyCase]) -> Result<Option<Finding>> {
    let digest = |case: &ReadyCase| case.answer.digest().context("cannot read an answer");
    let first = digest(cases[0])?;
    for case in cases {
        if digest(case)? != first {
            return Ok(None);
        }
    }
    let answer = Excerpt::head(&cases[0].answer, 40).text;
    let answer = answer.trim_end();
    let count = cases.len();
    let whose = if group == "all" { "the suite" } else { group };
    let message = format!("all {count} cases of {whose} have the answer `{answer}`");
    Ok((count >= SMALLEST_GROUP).then(|| Finding::new(FindingKind::SameAnswer, group, message)))
}
