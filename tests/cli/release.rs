//! What users stored with release 1 still opens, and today's reports have every field of its own.
//!
//! That release wrote the generated cases and the reports in `fixtures/release-1`. Only paths and
//! long lists were shortened. Never write them again with a later build.

use std::fs;

use serde_json::Value;

use crate::support::{Folder, Ran, checkout};

/// Each stored report, and the command that wrote it.
const REPORTS: [(&str, &str); 18] = [
    ("run", "run -p double"),
    ("run-interactive", "run -p asked"),
    ("run-shard-1", "run -p double --shard 1/2"),
    ("run-shard-2", "run -p double --shard 2/2"),
    ("gen", "gen --check -p double"),
    (
        "check",
        "check -p double cases/double/sample.in asked/1.ans",
    ),
    ("validate", "validate -p double asked/1.in print.sh"),
    (
        "diff",
        "diff -p double solutions/right.sh solutions/small.sh",
    ),
    (
        "stress",
        "stress -p double solutions/small.sh --seed 1 --runs 50",
    ),
    (
        "stress-shard-1",
        "stress -p double solutions/small.sh --seed 1 --runs 50 --shard 1/2",
    ),
    (
        "stress-shard-2",
        "stress -p double solutions/small.sh --seed 1 --runs 50 --shard 2/2",
    ),
    ("audit", "audit -p double"),
    ("harden", "harden -p double --budget 1s"),
    ("export", "export plain out -p asked"),
    ("init", "init new --language python3"),
    ("doctor", "doctor"),
    ("cache", "cache"),
    ("completions", "completions elvish"),
];

/// A copy of the stored problem, with the stored reports beside it.
fn stored() -> Folder {
    let (folder, release) = (Folder::new(), checkout().join("tests/fixtures/release-1"));
    let mut copy = folder.program("cp");
    copy.arg("-R")
        .args([release.join("problem/."), release.join("reports")]);
    Ran::of(copy.arg(".")).exits(0);
    folder
}

fn stored_report(name: &str) -> Value {
    let path = checkout().join(format!("tests/fixtures/release-1/reports/{name}.json"));
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

/// The path and the type of each field, such as `.problems[].name: string`. A null has no type.
fn fields(value: &Value, path: &str) -> Vec<String> {
    let leaf = |kind| vec![format!("{path}: {kind}")];
    match value {
        Value::Null => leaf(""),
        Value::Bool(_) => leaf("boolean"),
        Value::Number(_) => leaf("number"),
        Value::String(_) => leaf("string"),
        Value::Array(items) => {
            let inner = items
                .iter()
                .flat_map(|item| fields(item, &format!("{path}[]")));
            inner.chain(leaf("array")).collect()
        }
        Value::Object(entries) => {
            let inner = entries
                .iter()
                .flat_map(|(key, item)| fields(item, &format!("{path}.{key}")));
            inner.chain(leaf("object")).collect()
        }
    }
}

#[test]
fn a_judge_toml_with_every_key_means_what_it_meant() {
    let folder = stored();
    for (name, problem) in [("run", "double"), ("run-interactive", "asked")] {
        let outline = |report: Value| {
            let problem = &report["problems"][0];
            let submissions = problem["submissions"].as_array().unwrap().iter();
            let results = submissions
                .map(|it| ["path", "verdict", "score", "groups"].map(|key| it[key].clone()));
            (
                problem["case_count"].clone(),
                problem["memory_limit_kib"].clone(),
                Vec::from_iter(results),
            )
        };
        let ran = folder.json(&format!("run --strict -p {problem}")).exits(0);
        assert_eq!(outline(ran.document()), outline(stored_report(name)));
    }
    folder.judge("validate -p built --cargo").exits(0);
}

#[test]
fn generated_cases_and_their_manifest_are_still_current() {
    let folder = stored();
    let suite = |report: Value| report["problems"][0]["suite"].clone();
    for line in ["gen --check -p double", "gen -p double", "run -p double"] {
        let today = folder.json(line).exits(0).document();
        assert_eq!(suite(today), suite(stored_report("gen")));
    }

    // Only the manifest shows that the files of a removed rule are `gen`'s own to delete.
    let renamed = folder
        .read("judge.toml")
        .replacen("name = \"large\"", "name = \"big\"", 1);
    folder.write(
        "judge.toml",
        renamed.replace("points = 70", "points = 70\ncases = 'big'"),
    );
    folder.judge("gen -p double").exits(0);
    assert!(!folder.path("cases/double/generated/large-1.in").exists());
}

#[test]
fn stored_reports_serve_as_baselines_and_merge() {
    let folder = stored();
    let shards = "merge reports/run-shard-1.json reports/run-shard-2.json";
    let merged = folder
        .json(&format!("{shards} --baseline reports/run.json"))
        .exits(0);
    assert_eq!(merged.verdicts(), ["AC", "RE", "AC", "WA", "WA"]);
    assert_eq!(merged.submissions()[4]["score"], 30.0);

    folder.write("solutions/right.dash", "echo 0");
    let ran = folder
        .json("run -p double --baseline reports/run.json")
        .exits(1);
    assert_eq!(ran.document()["baseline"][0]["kind"], "newly_failing");

    let merged = folder.json("merge reports/stress-shard-1.json reports/stress-shard-2.json");
    assert_eq!(
        merged.exits(1).document()["counterexample"]["answer"],
        "20\n"
    );
}

#[test]
fn each_kind_of_report_keeps_its_fields() {
    for (name, line) in REPORTS {
        let today = fields(&stored().json(line).document(), "");
        let mut lost = fields(&stored_report(name), "");
        // A warning may go, and what is null on one machine may be set on another.
        lost.retain(|field| !field.starts_with(".warnings[]"));
        lost.retain(|field| !today.iter().any(|it| it.starts_with(field)));
        assert!(lost.is_empty(), "`judge {line}` no longer has {lost:?}");
    }
}
