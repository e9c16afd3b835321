//! `judge audit` and `judge harden`.

mod harden;
mod mutants;
mod programs;
mod suite;

use serde_json::Value;

use crate::support::{Folder, Ran, checkout};

/// Prints the larger of two numbers. Some of its mutants show only where `a` is the larger, and the
/// one with `>=` never does.
const LARGER: &str = r#"#include <stdio.h>
int main(void) {
    int a, b;
    scanf("%d %d", &a, &b);
    if (a > b) b = a;
    printf("%d\n", b);
}
"#;

/// A problem whose one case has `a` smaller than `b`. `settings` go into its table.
fn weak_problem(settings: &str) -> Folder {
    let manifest = format!("[problems.p]\nspec = 'p.spec'\nreference = 'larger.c'\n{settings}");
    Folder::with(&[
        ("judge.toml", &manifest),
        ("p.spec", "a b\nwhere\n  1 <= a, b <= 50\n"),
        ("larger.c", LARGER),
        ("cases/p/1.in", "2 3\n"),
    ])
}

fn shipped(path: &str) -> String {
    std::fs::read_to_string(checkout().join(path)).unwrap()
}

fn problem(ran: &Ran) -> Value {
    ran.document()["problems"][0].take()
}

/// The value at `pointer` of each item of `list`.
fn each(list: &Value, pointer: &str) -> Vec<String> {
    let items = list.as_array().unwrap().iter();
    let texts = items.filter_map(|item| item.pointer(pointer)?.as_str());
    texts.map(str::to_owned).collect()
}

/// The ids of the findings of an audit that are not waived.
#[track_caller]
fn findings(folder: &Folder, flags: &str) -> Vec<String> {
    let mut findings = problem(&folder.json(&format!("audit {flags}")).exits(0))["findings"].take();
    let list = findings.as_array_mut().unwrap();
    list.retain(|finding| finding["waived"].is_null());
    each(&findings, "/id")
}

#[track_caller]
fn assert_has(found: &[String], expected: &[&str]) {
    for item in expected {
        assert!(found.iter().any(|it| it == item), "no {item} in {found:#?}");
    }
}
