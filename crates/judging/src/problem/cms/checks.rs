//! Reads comments such as `@check-accepted: small st*` in a solution of a CMS task. In the tool
//! task-maker, each states the verdict that is expected on the subtasks which its patterns match.

use std::path::Path;

use crate::problem::settings::choose;
use crate::problem::sources::tagged_lines;
use crate::problem::{Group, tree};
use judge_exec::error::{Error, Result};
use judge_exec::verdict::{Requirement, Verdict, VerdictSet};

const TAG: &str = "@check-";
const TLE: VerdictSet = VerdictSet::of(&[Verdict::Tle]);
const WA: VerdictSet = VerdictSet::of(&[Verdict::Wa]);
const MLE: VerdictSet = VerdictSet::of(&[Verdict::Mle]);
/// For each kind of check, the verdicts of which some case must get one. `None` asks for all AC.
const KINDS: [(&str, Option<VerdictSet>); 8] = [
    ("accepted", None),
    ("wrong-answer", Some(WA)),
    ("partial-score", Some(WA)),
    ("time-limit-exceeded", Some(TLE)),
    ("wall-time-limit-exceeded", Some(TLE)),
    ("memory-limit-exceeded", Some(MLE)),
    ("runtime-error", Some(VerdictSet::of(&[Verdict::Re]))),
    ("zero", Some(VerdictSet::FAILURES)),
];

/// What the comments in `source` expect. `scoring` is the task's tree of subtasks.
pub fn read(source: &Path, scoring: &Group) -> Result<Vec<Requirement>> {
    let mut demands = Vec::new();
    for (line, text) in tagged_lines(source, TAG)? {
        if let Some((kind, patterns)) = text.split_once(':') {
            let found = demands_of(kind, patterns, scoring);
            demands.extend(found.map_err(|error| error.in_file(source).at_line(line))?);
        }
    }
    Ok(demands)
}

/// The requirements of one comment: one for each subtask that a glob in `patterns` matches.
fn demands_of(kind: &str, patterns: &str, scoring: &Group) -> Result<Vec<Requirement>> {
    let demand = match choose(kind, &KINDS)? {
        None => Requirement::one_of(VerdictSet::of(&[Verdict::Ac])),
        Some(required) => Requirement {
            required,
            ..Requirement::default()
        },
    };
    let mut all = scoring.subgroups();
    if all.is_empty() {
        all.push(scoring);
    }
    let mut matchers = Vec::new();
    // `*/` and `*)` end a comment.
    let words = patterns.split_whitespace();
    for pattern in words.take_while(|it| !["*/", "*)"].contains(it)) {
        let matcher = tree::glob(pattern)?;
        if !all.iter().any(|group| matcher.is_match(&group.name)) {
            return Err(Error::new(format!("`{pattern}` matches no subtask")));
        }
        matchers.push(matcher);
    }
    all.retain(|group| matchers.iter().any(|it| it.is_match(&group.name)));
    let on = |group: &Group| Requirement {
        scope: Some(group.case_set()),
        ..demand.clone()
    };
    Ok(all.into_iter().map(on).collect())
}
