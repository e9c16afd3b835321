//! What `problem.xml` says beyond the main testset and a solution's own tag.

use crate::polygon::{ONE_GROUP, package};
use crate::support::Folder;

fn changed(old: &str, new: &str) -> Folder {
    let folder = package("", ONE_GROUP, r#"cmp -s "$2" "$3""#);
    folder.write("problem.xml", folder.read("problem.xml").replace(old, new));
    folder
}

#[test]
fn a_solutions_tag_for_a_group_is_checked() {
    let source = r#"<source path="small.sh"/>"#;
    for (tag, status) in [("wrong-answer", 0), ("accepted", 1)] {
        let extra =
            format!(r#"{source}<extra-tags><extra-tag group="g" tag="{tag}"/></extra-tags>"#);
        changed(source, &extra).judge("run").exits(status);
    }
}

#[test]
fn only_pretests_may_be_left_out() {
    for (name, status) in [("pretests", 0), ("hard", 2)] {
        let testset =
            format!(r#"<testset name="{name}"><tests><test/></tests></testset></judging>"#);
        changed("</judging>", &testset)
            .judge("run")
            .exits(status)
            .complains("is left out");
    }
}

#[test]
fn a_value_that_would_be_passed_over_is_an_error() {
    for (old, new, complaint) in [
        (
            "complete-group",
            "complete",
            "did you mean `complete-group`?",
        ),
        (
            "<memory-limit>",
            "<time-limit>9</time-limit><memory-limit>",
            "is repeated",
        ),
        ("rejected", "main", "a second solution"),
        (
            "</groups>",
            r#"<group name="h" points="5"/></groups>"#,
            "but no tests",
        ),
    ] {
        changed(old, new).judge("run").exits(2).complains(complaint);
    }
}
