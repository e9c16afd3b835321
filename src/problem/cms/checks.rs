//! What a solution says of itself in task-maker's comments, such as `@check-accepted: small st*`.

use std::path::Path;

use crate::data::read_document;
use crate::error::Result;
use crate::problem::yaml::choose;
use crate::problem::{Group, tree};
use crate::verdict::{CaseSet, Requirement, Verdict, VerdictSet};

const TAG: &str = "@check-";
const TLE: VerdictSet = VerdictSet::of(&[Verdict::Tle]);
/// For each kind of check, the verdicts of which some case must get one. `None` asks for all AC.
const KINDS: [(&str, Option<VerdictSet>); 8] = [
    ("accepted", None),
    ("wrong-answer", Some(VerdictSet::of(&[Verdict::Wa]))),
    ("partial-score", Some(VerdictSet::of(&[Verdict::Wa]))),
    ("time-limit-exceeded", Some(TLE)),
    ("wall-time-limit-exceeded", Some(TLE)),
    (
        "memory-limit-exceeded",
        Some(VerdictSet::of(&[Verdict::Mle])),
    ),
    ("runtime-error", Some(VerdictSet::of(&[Verdict::Re]))),
    ("zero", Some(VerdictSet::FAILURES)),
];

pub fn read(source: &Path, scoring: &Group) -> Result<Vec<Requirement>> {
    let mut demands = Vec::new();
    for (index, line) in read_document(source)?.lines().enumerate() {
        let check = line.split_once(TAG).and_then(|it| it.1.split_once(':'));
        if let Some((kind, patterns)) = check {
            let found = demands_of(kind, patterns, scoring);
            demands.extend(found.map_err(|error| error.in_file(source).at_line(index + 1))?);
        }
    }
    Ok(demands)
}

/// One for each subtask that a pattern names.
fn demands_of(kind: &str, patterns: &str, scoring: &Group) -> Result<Vec<Requirement>> {
    let demand = match choose(kind, &KINDS)? {
        None => Requirement::one_of(VerdictSet::of(&[Verdict::Ac])),
        Some(required) => Requirement {
            required,
            ..Requirement::default()
        },
    };
    let patterns = patterns.split_whitespace().map(tree::glob);
    let patterns = patterns.collect::<Result<Vec<_>>>()?;
    let mut subtasks = scoring.subgroups();
    subtasks.retain(|group| patterns.iter().any(|it| it.is_match(&group.name)));
    let on = |group: &Group| Requirement {
        scope: Some(CaseSet {
            label: group.name.clone(),
            cases: group.cases().into_iter().map(String::from).collect(),
        }),
        ..demand.clone()
    };
    Ok(subtasks.into_iter().map(on).collect())
}
