//! Turns the points of a Polygon testset's tests and groups into scored groups. A group's policy is
//! `each-test`, where the tests' points add up, or `complete-group`, where the worst test decides.

use std::collections::HashMap;
use std::sync::Arc;

use crate::problem::settings::{Node, unknown};
use crate::problem::{Aggregation, Case, Group, Member, values};
use judge_exec::error::Result;

/// The root group of the scoring, or `None` if nothing is worth points. It also sets `full_points`
/// of each of `cases`, the checker's score that means full credit.
pub fn read(judging: &Node, testset: &Node, cases: &mut [Case]) -> Result<Option<Group>> {
    let is_percent = judging.is_set("treat-points-from-checker-as-percent")?;
    let tests = testset.all("tests/test");
    let mut points: Vec<f64> = Vec::new();
    // The tests' groups in order, with `None` for the tests that are in no group.
    let mut names = Vec::new();
    for test in &tests {
        points.push(test.parsed_at("points", values::number)?.unwrap_or(0.0));
        let name = test.attribute("group");
        if !names.contains(&name) {
            names.push(name);
        }
    }
    let declared = declared_groups(testset, &names)?;
    let mut members = Vec::new();
    let mut has_points = false;
    for &name in &names {
        let own =
            Vec::from_iter((0..tests.len()).filter(|&at| tests[at].attribute("group") == name));
        let element = name.and_then(|name| declared.get(name));
        // The points of the whole group, if its policy is `complete-group`.
        let mut whole: Option<f64> = None;
        if let Some(element) = element {
            // Under `each-test`, the group's points only repeat the sum of its tests'.
            let stated = element.parsed_at("points", values::number)?;
            let policies = [("each-test", false), ("complete-group", true)];
            if element.choice_at("points-policy", &policies)? == Some(true) {
                whole = stated.or(Some(own.iter().map(|&at| points[at]).sum()));
            }
        }
        let fold = match whole {
            // With `Min`, points that the checker gives would count in a group that is worth none.
            Some(0.0) => Aggregation::AllOrNothing(0.0),
            Some(_) => Aggregation::Min,
            None => Aggregation::Sum,
        };
        let mut group = Group::new(name.unwrap_or_default(), fold, Vec::new());
        for at in own {
            // `full` is what the checker gives for a right output, and `points` is what the case is
            // worth. In a group that is scored as a whole, each case is worth the group's points.
            let full = whole.map(|whole| if points[at] > 0.0 { points[at] } else { whole });
            let full = if is_percent { Some(100.0) } else { full };
            Arc::make_mut(&mut cases[at].options).full_points = full.filter(|it| *it > 0.0);
            let name = cases[at].name.clone();
            let points = whole.unwrap_or(points[at]);
            has_points |= points != 0.0;
            group.members.push(Member::Case { name, points });
        }
        let dependencies = element.map(|it| it.all("dependencies/dependency"));
        for dependency in dependencies.unwrap_or_default() {
            let required = dependency.need_attribute("group")?;
            if !declared.contains_key(required) && !names.contains(&Some(required)) {
                let known = Vec::from_iter(names.iter().flatten().copied());
                return Err(dependency.locate(unknown("group", required, &known)));
            }
            group.requires.push(required.to_owned());
        }
        match name {
            Some(_) => members.push(Member::Group(group)),
            None => members.extend(group.members),
        }
    }
    Ok(has_points.then(|| Group::new("", Aggregation::Sum, members)))
}

/// The testset's `<group>` elements by name. `used` has the names of the groups that have tests.
fn declared_groups(testset: &Node, used: &[Option<&str>]) -> Result<HashMap<String, Node>> {
    let mut declared = HashMap::new();
    for element in testset.all("groups/group") {
        let name = element.need_attribute("name")?;
        if declared.insert(name.to_owned(), element.clone()).is_some() {
            return Err(element.error(format!("there are two groups named `{name}`")));
        }
        element.ignore(&["feedback-policy"]);
        if !used.contains(&Some(name)) {
            let points = element.parsed_at("points", values::number)?;
            if points.is_some_and(|it| it > 0.0) {
                return Err(element.error(format!("the group `{name}` has points, but no tests")));
            }
            element.ignore(&["points-policy", "dependencies"]);
        }
    }
    Ok(declared)
}
