//! The points of a testset's tests and groups.

use std::sync::Arc;

use crate::problem::settings::{Node, unknown};
use crate::problem::{Aggregation, Case, Group, Member, values};
use judge_exec::error::Result;

/// `None` if nothing is worth points. `cases` are told which of the checker's points are full.
pub fn read(judging: &Node, testset: &Node, cases: &mut [Case]) -> Result<Option<Group>> {
    let is_percent = judging.is_set("treat-points-from-checker-as-percent")?;
    let (tests, declared) = (testset.all("tests/test"), testset.all("groups/group"));
    let points = tests
        .iter()
        .map(|it| it.parsed_at("points", values::number));
    let points = points.map(|it| Ok(it?.unwrap_or_default()));
    let points = points.collect::<Result<Vec<f64>>>()?;
    let mut names = Vec::new();
    for name in tests.iter().map(|test| test.attribute("group")) {
        names.extend((!names.contains(&name)).then_some(name));
    }
    let mut seen = Vec::new();
    for element in &declared {
        let name = element.need_attribute("name")?;
        if seen.contains(&name) {
            return Err(element.error(format!("there are two groups named `{name}`")));
        }
        seen.push(name);
        element.ignore(&["feedback-policy"]);
        if !names.contains(&Some(name)) {
            if element
                .parsed_at("points", values::number)?
                .is_some_and(|it| it > 0.0)
            {
                return Err(element.error(format!("the group `{name}` has points, but no tests")));
            }
            element.ignore(&["points-policy", "dependencies"]);
        }
    }
    let (mut members, mut has_points) = (Vec::new(), false);
    for &name in &names {
        let own =
            Vec::from_iter((0..tests.len()).filter(|&at| tests[at].attribute("group") == name));
        let element = declared.iter().find(|it| it.attribute("name") == name);
        // Such a group earns the least share of its points that any of its tests earns.
        let mut whole = None;
        if let Some(element) = element {
            // Under `each-test`, the group's points only repeat the sum of its tests'.
            let stated = element.parsed_at("points", values::number)?;
            let policies = [("each-test", false), ("complete-group", true)];
            if element
                .get("points-policy")
                .map_or(Ok(false), |it| it.choice(&policies))?
            {
                whole = stated.or(Some(own.iter().map(|&at| points[at]).sum()));
            }
        }
        let mut group = Group::new(name.unwrap_or_default(), Aggregation::Sum, Vec::new());
        for at in own {
            let full = whole.map(|whole| if points[at] > 0.0 { points[at] } else { whole });
            let full = if is_percent { Some(100.0) } else { full };
            Arc::make_mut(&mut cases[at].options).full_points = full.filter(|it| *it > 0.0);
            let (name, points) = (cases[at].name.clone(), whole.unwrap_or(points[at]));
            has_points |= points != 0.0;
            group.members.push(Member::Case { name, points });
        }
        group.fold = match whole {
            // Or the checker's own points would be the group's.
            Some(0.0) => Aggregation::AllOrNothing(0.0),
            Some(_) => Aggregation::Min,
            None => Aggregation::Sum,
        };
        for dependency in element
            .iter()
            .flat_map(|it| it.all("dependencies/dependency"))
        {
            let required = dependency.need_attribute("group")?;
            let is_declared = declared
                .iter()
                .any(|it| it.attribute("name") == Some(required));
            if !is_declared && !names.contains(&Some(required)) {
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
