//! Turns the folders of a Kattis package's `data/` into scored groups (subtasks). The format has
//! two sets of rules for that: the *legacy* ones, and those of its version 2025-09, called *modern*
//! here. A folder's `own` is its own settings file, as opposed to what it inherits.

use std::sync::Arc;

use super::cases::{DataEntry, DataFolder};
use super::settings::ProblemSettings;
use crate::problem::package::unsupported;
use crate::problem::settings::{Node, unknown};
use crate::problem::{Acceptance, Aggregation, CheckerConfig, Grading, Group, Member};
use judge_exec::error::Result;

#[rustfmt::skip]
const GRADER_FLAGS: [&str; 10] = [
    "sum", "avg", "min", "max", "worst_error", "first_error", "always_accept", "no_errors",
    "accept_if_any_accepted", "ignore_sample",
];

/// The flags under which a submission can be accepted though a case is not.
const LENIENT_FLAGS: [&str; 3] = ["always_accept", "no_errors", "accept_if_any_accepted"];

#[rustfmt::skip]
const LEGACY_KEYS: [&str; 6] = [
    "accept_score", "reject_score", "grader_flags", "range", "on_reject", "grading",
];
const MODERN_KEYS: [&str; 4] = ["max_score", "score_aggregation", "require_pass", "scoring"];

/// How far a sum of points may exceed its bound, to allow for floating-point error.
const ROUNDING: f64 = 1e-6;

fn has_legacy_keys(folder: &DataFolder) -> bool {
    let has_one = |own: &Node| LEGACY_KEYS.iter().any(|key| own.has(key));
    folder.own.iter().any(has_one) || folder.subfolders().any(has_legacy_keys)
}

/// The tree of groups. A pass-fail problem gives `None`, though its keys are checked too.
pub fn scoring(
    settings: &ProblemSettings,
    root: &DataFolder,
    checker: &CheckerConfig,
) -> Result<Option<Group>> {
    let is_legacy = settings.legacy || has_legacy_keys(root);
    let has_own_scores = settings.interactive || !matches!(checker, CheckerConfig::Builtin(_));
    if !settings.scoring {
        if is_legacy {
            legacy(root, settings, has_own_scores)?;
        }
        refuse_unused_scores(root, "the problem's type is not `scoring`")?;
        return Ok(None);
    }
    let (group, why) = if is_legacy {
        let why = "the package is scored by the legacy keys, such as `accept_score`";
        (legacy(root, settings, has_own_scores)?, why)
    } else {
        let why = "only data/secret and the folders directly in it have scores";
        (modern_root(root)?, why)
    };
    refuse_unused_scores(root, why)?;
    Ok(Some(group))
}

/// Whether a pass-fail problem leaves its samples out of the verdict. It is false for a scored
/// problem, where `read_grader_flags` handles `ignore_sample`.
pub fn ignores_samples(settings: &ProblemSettings, root: &DataFolder) -> Result<bool> {
    let flags = root.own(&["grader_flags"])?;
    let flags = flags.map_or(Ok(Vec::new()), Node::words)?;
    Ok(!settings.scoring && flags.iter().any(|it| it == "ignore_sample"))
}

/// Fails if a folder sets a modern scoring key that has no effect. The error gives `why`.
fn refuse_unused_scores(folder: &DataFolder, why: &str) -> Result<()> {
    if let Some(own) = &folder.own {
        if folder.cases().is_empty() {
            own.ignore(&[&LEGACY_KEYS[..], &MODERN_KEYS].concat());
        }
        own.refuse_misplaced(&MODERN_KEYS, why)?;
    }
    folder
        .subfolders()
        .try_for_each(|it| refuse_unused_scores(it, why))
}

/// What a submission scores in `group` if every case passes with its full points.
fn full_score(group: &Group) -> f64 {
    let mut scores = group.members.iter().map(|member| match member {
        Member::Case { points, .. } => *points,
        Member::Group(inner) => full_score(inner),
    });
    match group.fold {
        _ if group.members.is_empty() => 0.0,
        Aggregation::Sum => scores.sum(),
        Aggregation::Mean => scores.sum::<f64>() / group.members.len() as f64,
        Aggregation::Min => scores.fold(f64::INFINITY, f64::min),
        Aggregation::Max => scores.fold(f64::NEG_INFINITY, f64::max),
        Aggregation::Last => scores.next_back().unwrap_or_default(),
        Aggregation::AllOrNothing(points) => points,
    }
}

fn modern_root(root: &DataFolder) -> Result<Group> {
    let mut members = Vec::new();
    let mut earlier = vec!["sample".to_owned()];
    for folder in root.subfolders() {
        if folder.name != "sample" {
            members.push(Member::Group(modern(folder, &mut earlier)?));
            continue;
        }
        if let Some(own) = &folder.own {
            // Drafts of the format give samples a score, which does not count.
            own.ignore(&["scoring"]);
        }
        let nothing = Aggregation::AllOrNothing(0.0);
        let samples = Group::worth("sample", 0.0, nothing, &folder.cases());
        members.push(Member::Group(samples));
    }
    Ok(Group::new("", Aggregation::Sum, members))
}

/// The group of `folder` by the legacy rules. `has_own_scores` says whether the checker may give a
/// case other points than `accept_score`.
fn legacy(folder: &DataFolder, settings: &ProblemSettings, has_own_scores: bool) -> Result<Group> {
    let setting = |key| folder.inherited.get(key).filter(|node| !node.is_null());
    let number = |key, default| setting(key).map_or(Ok(default), Node::number);
    if let Some(node) = setting("grading")
        && node.choice(&[("default", false), ("custom", true)])?
    {
        return Err(node.locate(unsupported("a custom grader")));
    }
    let breaks = |node: &Node| node.choice(&[("break", true), ("continue", false)]);
    let mut grading = Grading {
        accepted_if: Acceptance::All,
        breaks: setting("on_reject").map_or(Ok(true), breaks)?,
        reject_score: number("reject_score", 0.0)?,
        best: setting("range").map_or(Ok(f64::INFINITY), |range| best(range, settings))?,
    };
    let flags = setting("grader_flags").map_or(Ok(Vec::new()), Node::words)?;
    let fold = read_grader_flags(&flags, folder, &mut grading);
    if let Some(node) = setting("grader_flags") {
        for flag in flags.iter().map(String::as_str) {
            if !GRADER_FLAGS.contains(&flag) {
                return Err(node.locate(unknown("flag", flag, &GRADER_FLAGS)));
            }
            if LENIENT_FLAGS.contains(&flag) && !settings.scoring {
                return Err(node.locate(unsupported(&format!("`{flag}` in a pass-fail problem"))));
            }
        }
    }
    let points = number("accept_score", 1.0)?;
    let mut members = Vec::new();
    for child in &folder.children {
        members.push(match child {
            DataEntry::Folder(inner) if inner.cases().is_empty() => continue,
            DataEntry::Folder(inner) => Member::Group(legacy(inner, settings, has_own_scores)?),
            DataEntry::Case(name) => Member::Case {
                name: Arc::clone(name),
                points,
            },
        });
    }
    let group = Group {
        grading: Some(grading),
        ..Group::new(&folder.name, fold, members)
    };
    let is_known = settings.scoring && !settings.minimise && !has_own_scores;
    if let Some(range) = setting("range")
        && is_known
        && full_score(&group) > grading.best + ROUNDING
    {
        let name = &folder.name;
        let full = full_score(&group);
        let message =
            format!("the cases of data/{name} are worth {full}, which is beyond the range");
        return Err(range.error(message));
    }
    Ok(group)
}

/// Applies `grader_flags` to `grading`, and returns how scores add up. Of two flags that conflict,
/// the last wins.
fn read_grader_flags(flags: &[String], folder: &DataFolder, grading: &mut Grading) -> Aggregation {
    let mut fold = Aggregation::Sum;
    for flag in flags {
        match flag.as_str() {
            "sum" => fold = Aggregation::Sum,
            "avg" => fold = Aggregation::Mean,
            "min" => fold = Aggregation::Min,
            "max" => fold = Aggregation::Max,
            "worst_error" | "first_error" => grading.accepted_if = Acceptance::All,
            "always_accept" | "no_errors" => grading.accepted_if = Acceptance::Always,
            _ => {}
        }
    }
    let has = |word: &str| flags.iter().any(|flag| flag == word);
    if has("accept_if_any_accepted") && grading.accepted_if == Acceptance::All {
        grading.accepted_if = Acceptance::Any;
    }
    if folder.name.is_empty() && has("ignore_sample") {
        // The root's last member is `secret`, so only its score counts, even if a sample fails.
        grading.breaks = false;
        fold = Aggregation::Last;
    }
    fold
}

/// The better end of a `range` of scores.
fn best(range: &Node, settings: &ProblemSettings) -> Result<f64> {
    let ends = Vec::from_iter(range.words()?.iter().map(|end| end.parse::<f64>()));
    match ends[..] {
        [Ok(least), Ok(most)] if least <= most => Ok(if settings.minimise { least } else { most }),
        _ => Err(range.error("a range is two numbers, the lesser first")),
    }
}

/// The group of `secret`, or of a folder in it, by the modern rules. `earlier` names the groups
/// that `require_pass` may refer to, and this one is added to it.
fn modern(folder: &DataFolder, earlier: &mut Vec<String>) -> Result<Group> {
    let is_secret = folder.name == "secret";
    let max_score = folder.own(&["max_score", "scoring.score"])?;
    let points = match max_score {
        Some(node) if node.text() != Ok("unbounded") => node.number()?,
        None if is_secret => 100.0,
        _ => f64::INFINITY,
    };
    let requires = folder.own(&["require_pass", "scoring.require_pass"])?;
    let all = Aggregation::AllOrNothing(points);
    let (sum, min) = (Aggregation::Sum, Aggregation::Min);
    let fold = match folder.own(&["score_aggregation", "scoring.aggregation"])? {
        Some(node) => node.choice(&[("pass-fail", all), ("sum", sum), ("min", min)])?,
        None if is_secret => Aggregation::Sum,
        None => all,
    };
    if let Some(own) = &folder.own
        && fold == Aggregation::AllOrNothing(f64::INFINITY)
    {
        return Err(own.error("a pass-fail group needs a `max_score`"));
    }
    let mut group = Group::worth(&folder.name, points, fold, &folder.cases());
    group.strict = true;

    for node in requires.map(Node::items).unwrap_or_default() {
        let name = node.text()?.to_owned();
        if !earlier.contains(&name) {
            let known = Vec::from_iter(earlier.iter().map(String::as_str));
            return Err(node.locate(unknown("earlier group", &name, &known)));
        }
        group.requires.push(name);
    }
    let is_group = |it: &&DataFolder| is_secret && it.own.is_some();
    let subgroups = Vec::from_iter(folder.subfolders().filter(is_group));
    if let Some(own) = subgroups.first().and_then(|first| first.own.as_ref()) {
        if subgroups.iter().map(|it| it.cases().len()).sum::<usize>() < group.members.len() {
            return Err(own.error("data/secret has groups, so it cannot have cases outside them"));
        }
        group.members.clear();
        for subgroup in &subgroups {
            let member = Member::Group(modern(subgroup, earlier)?);
            group.members.push(member);
        }
        // In drafts of the format, which have the key `scoring`, the default of 100 is no bound.
        let is_bounded = !own.has("scoring") || max_score.is_some();
        let full = full_score(&group);
        if is_bounded && full > points + ROUNDING {
            let worth = if full.is_finite() {
                format!("worth {full}")
            } else {
                "unbounded".into()
            };
            let error = own.error(format!(
                "the groups of data/secret are {worth}, but its `max_score` is {points}"
            ));
            return Err(error.help("change theirs, or set its own in data/secret/test_group.yaml"));
        }
    }
    earlier.push(folder.name.clone());
    Ok(group)
}
