//! The folders of `data/` as scored groups, by the legacy rules or by those of 2025-09.

use std::sync::Arc;

use super::cases::{DataEntry, DataFolder};
use super::settings::KattisPackage;
use crate::error::Result;
use crate::problem::package::unsupported;
use crate::problem::settings_file::unknown;
use crate::problem::yaml::Node;
use crate::problem::{Acceptance, Aggregation, Grading, Group, Member};

#[rustfmt::skip]
const GRADER_FLAGS: [&str; 10] = [
    "sum", "avg", "min", "max", "worst_error", "first_error", "always_accept", "no_errors",
    "accept_if_any_accepted", "ignore_sample",
];

fn has_legacy_keys(folder: &DataFolder) -> bool {
    let keys = "accept_score grader_flags range on_reject grading".split(' ');
    folder.own(&Vec::from_iter(keys)).is_some() || folder.subfolders().any(has_legacy_keys)
}

pub fn scoring(kattis: &KattisPackage, root: &DataFolder) -> Result<Option<Group>> {
    if kattis.settings.legacy || has_legacy_keys(root) {
        let group = legacy(root, kattis)?;
        return Ok(kattis.settings.scoring.then_some(group));
    }
    if !kattis.settings.scoring {
        return Ok(None);
    }
    let mut members = Vec::new();
    let mut earlier = vec!["sample".to_owned()];
    for folder in root.subfolders() {
        members.push(Member::Group(match folder.name.as_str() {
            "sample" => Group::worth(
                "sample",
                0.0,
                Aggregation::AllOrNothing(0.0),
                &folder.cases(),
            ),
            _ => modern(folder, &mut earlier)?,
        }));
    }
    Ok(Some(Group::new("", Aggregation::Sum, members)))
}

fn legacy(folder: &DataFolder, kattis: &KattisPackage) -> Result<Group> {
    let setting = |key| folder.inherited.get(&[key]).filter(|node| !node.is_null());
    let number = |key, default| setting(key).map_or(Ok(default), Node::number);
    if let Some(node) = setting("grading").filter(|node| node.text() == Ok("custom")) {
        return Err(node.locate(unsupported("a custom grader")));
    }
    let breaks = |node: &Node| node.choice(&[("break", true), ("continue", false)]);
    let mut grading = Grading {
        accepted_if: Acceptance::All,
        breaks: setting("on_reject").map_or(Ok(true), breaks)?,
        reject_score: number("reject_score", 0.0)?,
        best: setting("range").map_or(Ok(f64::INFINITY), |range| best(range, kattis))?,
    };
    let flags = setting("grader_flags").map_or(Ok(Vec::new()), Node::words)?;
    let fold = read_grader_flags(&flags, folder, &mut grading);
    if let Some(node) = setting("grader_flags").filter(|_| kattis.settings.scoring)
        && let Some(word) = flags.iter().find(|it| !GRADER_FLAGS.contains(&it.as_str()))
    {
        return Err(node.locate(unknown("flag", word, &GRADER_FLAGS)));
    }
    let points = number("accept_score", 1.0)?;
    let mut members = Vec::new();
    for child in &folder.children {
        members.push(match child {
            DataEntry::Folder(inner) if inner.cases().is_empty() => continue,
            DataEntry::Folder(inner) => Member::Group(legacy(inner, kattis)?),
            DataEntry::Case(name) => Member::Case {
                name: Arc::clone(name),
                points,
            },
        });
    }
    Ok(Group {
        grading: Some(grading),
        ..Group::new(&folder.name, fold, members)
    })
}

/// Of words that conflict, the last wins.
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
        grading.breaks = false;
        fold = Aggregation::Last;
    }
    fold
}

fn best(range: &Node, kattis: &KattisPackage) -> Result<f64> {
    let ends = Vec::from_iter(range.words()?.iter().map(|end| end.parse::<f64>()));
    match ends[..] {
        [Ok(least), Ok(most)] if least <= most => Ok(if kattis.settings.minimise {
            least
        } else {
            most
        }),
        _ => Err(range.error("a range is two numbers, the lesser first")),
    }
}

/// `secret`, or a group in it. `earlier` has the groups that it may require.
fn modern(folder: &DataFolder, earlier: &mut Vec<String>) -> Result<Group> {
    let is_secret = folder.name == "secret";
    let points = match folder.own(&["max_score", "scoring.score"]) {
        Some(node) if node.text() != Ok("unbounded") => node.number()?,
        None if is_secret => 100.0,
        _ => f64::INFINITY,
    };
    let all = Aggregation::AllOrNothing(points);
    let (sum, min) = (Aggregation::Sum, Aggregation::Min);
    let fold = match folder.own(&["score_aggregation", "scoring.aggregation"]) {
        Some(node) => node.choice(&[("pass-fail", all), ("sum", sum), ("min", min)])?,
        None if is_secret => Aggregation::Sum,
        None => all,
    };
    if let (Some(own), true) = (
        &folder.own,
        fold == Aggregation::AllOrNothing(f64::INFINITY),
    ) {
        return Err(own.error("a pass-fail group needs a `max_score`"));
    }
    let mut group = Group::worth(&folder.name, points, fold, &folder.cases());
    group.strict = true;
    let requires = folder.own(&["require_pass", "scoring.require_pass"]);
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
        let members = subgroups
            .iter()
            .map(|it| modern(it, earlier).map(Member::Group));
        group.members = members.collect::<Result<_>>()?;
    }
    earlier.push(folder.name.clone());
    Ok(group)
}
