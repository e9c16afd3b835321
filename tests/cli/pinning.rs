//! The files that `judge gen` wrote pin a suite, whatever a later release would draw.
//!
//! Release cc83bce wrote `fixtures/release-2`. Never write it again with a later build.

use std::fs;

use serde_json::Value;

use crate::support::{Folder, Ran, checkout};

const SPEC: &str = "n\na[n]\nwhere\n  1 <= n <= 12\n  1 <= a <= 10^9\n";
const GENERATED: &str = "cases/plain/generated";
const CASE: &str = "cases/plain/generated/any-3.in";

fn stored() -> Folder {
    let folder = Folder::new();
    let fixture = checkout().join("tests/fixtures/release-2/.");
    Ran::of(folder.program("cp").arg("-R").arg(fixture).arg(".")).exits(0);
    folder
}

/// The stored problem, with cases that this release drew.
fn drawn_today() -> Folder {
    let folder = stored();
    folder.judge("gen --redraw").exits(0);
    folder
}

fn fingerprints(report: &Value) -> Vec<Value> {
    let problems = report["problems"].as_array().unwrap();
    problems.iter().map(|it| it["suite"].clone()).collect()
}

fn judged(folder: &Folder) -> Vec<Value> {
    fingerprints(&folder.json("run --strict").exits(0).document())
}

fn manifest(folder: &Folder) -> Value {
    serde_json::from_str(&folder.read(&format!("{GENERATED}/manifest.json"))).unwrap()
}

#[test]
fn a_stored_suite_keeps_its_cases_until_it_is_redrawn() {
    let folder = stored();
    let before = fingerprints(&serde_json::from_str(&folder.read("gen.json")).unwrap());
    folder.judge("run").exits(0).complains("an earlier release");
    for command in ["gen --check", "gen", "gen --check"] {
        folder.judge(command).exits(0);
        assert_eq!(judged(&folder), before);
    }
    let input = folder.read(CASE);
    folder.judge("export plain out -p plain").exits(0);
    let exported = folder.paste("find out -name '*.in' -exec cat {} +");
    assert!(exported.stdout.contains(&input));

    // Stored manifests hold this hash, so every release must give it.
    let pin = &manifest(&folder)["drawn"]["any-3"];
    assert_eq!(pin["recipe"], "4a3532ef5ab9e43a");
    assert_eq!(pin["release"], "0.1.0");

    folder.judge("gen --redraw").exits(0);
    assert_ne!(judged(&folder)[0], before[0]);
    let pin = &manifest(&folder)["drawn"]["any-3"];
    assert_eq!(pin["release"], env!("CARGO_PKG_VERSION"));
    assert!(pin["strategy"].is_string() && pin["size"].is_string());
}

#[test]
fn a_stored_file_that_its_rule_no_longer_allows_is_drawn_again() {
    let folder = stored();
    let short = format!("{GENERATED}/any-1.in");
    let before = folder.read(&short);
    folder.write("sum.spec", SPEC.replace("12", "5"));
    folder.judge("run -p plain").exits(0).complains("stale");
    folder.judge("gen").exits(0);
    assert_eq!(folder.read(&short), before);
    assert!(!folder.read(CASE).starts_with("12"));
}

#[test]
fn a_changed_recipe_is_drawn_again_but_a_comment_or_a_line_end_is_no_change() {
    let folder = stored();
    folder.judge("gen").exits(0);
    let before = judged(&folder);
    let saved = format!("\u{feff}# Sums.\n\n{SPEC}").replace('\n', " \r\n");
    let saved = saved.replace("1 <= n <= 12", "1<=n<=12  # Small.");
    folder.write("sum.spec", saved);
    folder.write(CASE, folder.read(CASE).replace('\n', "\r\n"));
    assert_eq!(judged(&folder), before);

    folder.write("sum.spec", SPEC.replace("12", "30"));
    folder.judge("gen --check").exits(1);
    folder.judge("export plain out").exits(0).complains("stale");
    folder
        .judge("gen")
        .exits(0)
        .complains("that judge 0.1.0 drew");
    assert!(
        folder
            .read(&format!("{GENERATED}/any-2.in"))
            .starts_with("30")
    );
}

#[test]
fn a_lost_file_is_drawn_again_if_that_gives_the_same_input() {
    let folder = drawn_today();
    let (before, input) = (judged(&folder), folder.read(CASE));
    fs::remove_file(folder.path(CASE)).unwrap();
    fs::remove_file(folder.path(CASE).with_extension("ans")).unwrap();
    assert_eq!(judged(&folder), before);
    folder.judge("gen --check").exits(0);

    folder.write(CASE, "1\n7\n");
    let edited = folder.json("run").exits(0).complains("is stale");
    assert_eq!(fingerprints(&edited.document()), before);
    folder.judge("gen --check").exits(1);
    folder.judge("gen").exits(0);
    assert_eq!(folder.read(CASE), input);
    assert_eq!(folder.read(&format!("{CASE}.edited")), "1\n7\n");
}

#[test]
fn a_lost_file_that_this_release_does_not_draw_is_an_error() {
    let folder = stored();
    fs::remove_file(folder.path(CASE)).unwrap();
    for command in ["run", "gen", "validate"] {
        let ran = folder.judge(command).exits(2).complains("any-3.in");
        ran.complains("0.1.0").complains("--redraw");
    }
    folder.write(CASE, "1\n7\n");
    folder.judge("gen").exits(2).complains("was edited");
    assert_eq!(folder.read(CASE), "1\n7\n");
}

#[test]
fn a_pinned_case_is_still_validated() {
    let folder = drawn_today();
    folder.write("short.sh", "read n; [ $n -lt 12 ]");
    let refused = folder.judge("run -p plain --validator short.sh").exits(2);
    refused.complains("invalid input").complains("--redraw");
}

#[test]
fn a_case_that_complete_would_change_is_not_judged() {
    let folder = drawn_today();
    let settings = folder.read("judge.toml");
    let settings = settings.replace("[problems.plain]", "[problems.plain]\ncomplete = 'fill.sh'");
    folder.write("judge.toml", settings).write("fill.sh", "cat");
    folder.judge("gen").exits(0);
    folder.write("fill.sh", "echo 1; echo 5");
    for command in ["run", "export plain out"] {
        let refused = folder.judge(command).exits(2);
        refused.complains("`complete`").complains("--redraw");
    }
}

#[test]
fn a_damaged_manifest_is_not_passed_over() {
    let folder = stored();
    folder.write(&format!("{GENERATED}/manifest.json"), "<<<<<<< HEAD\n");
    folder.judge("run").exits(2).complains("damaged");
}

#[test]
fn a_stored_answer_serves_only_the_input_that_it_was_written_for() {
    let folder = drawn_today();
    let settings = folder.read("judge.toml");
    let absent = "[languages.absent]\nextensions = ['abs']\nrun = ['no-such-tool', '{main}']\n";
    let settings = settings.replace("reference = \"sum.py\"", "reference = 'sum.abs'") + absent;
    folder.write("judge.toml", settings).write("sum.abs", "sum");
    folder.judge("run").exits(0);
    folder.write("sum.spec", SPEC.replace("12", "30"));
    folder.judge("run").exits(2).complains("no-such-tool");
}
