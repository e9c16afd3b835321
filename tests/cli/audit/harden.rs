//! `judge harden`.

use std::fs;

use serde_json::Value;

use super::{assert_has, each, findings, problem, weak_problem};
use crate::support::Folder;

const HARDEN: &str = "harden --runs 400 --budget 10m";

#[test]
fn it_adds_few_cases_that_settle_all_but_the_equivalent_mutant() {
    let folder = weak_problem("[problems.p.submissions]\n'ties.sh' = 'WA'");
    folder.write("ties.sh", "read a b; echo $((a > b ? a : b > a ? b : 0))");
    let dry = problem(&folder.json(&format!("{HARDEN} --dry-run")).exits(0));
    assert!(!folder.path("cases/p/found").exists());

    let wet = problem(&folder.json(HARDEN).exits(0));
    let inputs = each(&wet["added"], "/input/text");
    assert_eq!(inputs, each(&dry["added"], "/input/text"));
    assert!(inputs.len() <= 4, "{inputs:?}");
    let mut notes = String::new();
    for path in each(&wet["added"], "/path") {
        notes += &folder.read(&path.replace(".in", ".desc"));
    }
    assert!(
        notes.contains("ties.sh") && notes.contains("`if (0) b = a;`"),
        "{notes}"
    );
    assert_eq!(folder.read("cases/p/1.in"), "2 3\n");
    folder.judge("validate").exits(0);
    folder.judge("run").exits(0);

    let left = findings(&folder, "--only mutants,inputs");
    assert_eq!(left, each(&wet["resisted"], "/id"));
    let count = || fs::read_dir(folder.path("cases/p/found")).unwrap().count();
    let before = count();
    folder.judge(HARDEN).exits(0);
    assert_eq!(count(), before);
}

#[test]
fn what_resists_is_listed_with_the_inputs_tried() {
    let folder = weak_problem("[problems.p.submissions]\n'right.py' = 'WA'");
    folder.write("right.py", "print(max(map(int, input().split())))");
    let larger = "a, b = map(int, input().split())\nprint(a if a > b else b)\n";
    folder.write("larger.py", larger);
    let line = "harden --runs 30 --reference larger.py --dry-run --json r.json";
    let ran = folder
        .judge(line)
        .exits(1)
        .prints("right.py is declared wrong");
    ran.prints("+ print(a if a >= b else b)")
        .prints("possibly equivalent");
    let report: Value = serde_json::from_str(&folder.read("r.json")).unwrap();
    let resisted = &report["problems"][0]["resisted"];
    assert!(resisted[0]["inputs_tried"].as_u64().unwrap() > 0);
}

#[test]
fn with_only_a_validator_it_changes_the_inputs_that_there_are() {
    let folder = weak_problem("");
    folder.write("judge.toml", "[problems.p]\nreference = 'larger.c'");
    folder
        .judge(HARDEN)
        .exits(2)
        .complains("no case is written");
    folder.write(
        "judge.toml",
        "[problems.p]\nreference = 'larger.c'\nvalidators = ['valid.sh']",
    );
    folder.write("valid.sh", "grep -qx '[1-9] [1-9]'");
    let added = problem(&folder.json("harden --runs 100").exits(0))["added"].take();
    let cases = added.as_array().unwrap().iter();
    let caught = Vec::from_iter(cases.flat_map(|case| each(&case["catches"], "/diff/after")));
    assert_has(&caught, &["if (0) b = a;"]);
    folder.judge("validate").exits(0);
}

#[test]
fn a_reference_that_fails_the_suite_is_an_error() {
    let folder = weak_problem("");
    folder.write("cases/p/1.ans", "3\n");
    folder.write("slow.sh", "while ((SECONDS < 2)); do :; done; echo 3");
    let ran = folder.judge("harden --reference slow.sh --time-limit 100ms --runs 20");
    ran.exits(2)
        .complains("the reference cannot be used: it should pass, but gets TLE");
}

/// No mutant of the reference is needed here: its mutants all fail the first case.
#[test]
fn gaps_are_reported_and_closed() {
    let reference = "#include <stdio.h>\nint main(void) { long a, b; scanf(\"%ld %ld\", &a, &b);\n\
                     puts(a - b == 4242 ? \"Yes\" : \"No\"); }\n";
    let manifest = "[problems.p]\nspec = 'a.spec'\nreference = 'right.c'\n[problems.p.waive]\n'mutant:*' = 'not the subject'\n";
    let folder = Folder::with(&[
        ("judge.toml", manifest),
        ("a.spec", "a b\nwhere\n  1 <= a, b <= 10^9\n"),
        ("right.c", reference),
        ("cases/p/1.in", "5 9\n"),
        ("no.sh", "echo No"),
        (
            "loose.sh",
            "read a b; ((a - b == 4242 || a - b == 4243)) && echo Yes || echo No",
        ),
    ]);
    let gaps = || {
        each(
            &problem(&folder.json("audit --only inputs").exits(0))["gaps"],
            "/id",
        )
    };
    assert_has(
        &gaps(),
        &[
            "uncovered:answers",
            "uncovered:comparisons",
            "family:primes",
        ],
    );
    assert_eq!(folder.json("run no.sh loose.sh").verdicts(), ["AC", "AC"]);
    folder.judge("harden --runs 1500").exits(0);
    assert_eq!(folder.json("run no.sh loose.sh").verdicts(), ["WA", "WA"]);
    assert_eq!(gaps(), [""; 0]);
}

/// The cases that `harden` adds for a C program, with these findings waived.
fn added_for(description: &str, case: &str, body: &str, waived: &[&str]) -> Vec<Value> {
    let program = format!(
        "#include <stdio.h>\nint main(void) {{\nlong r = 0;\n{body}\nprintf(\"%ld\\n\", r);\n}}\n"
    );
    let mut manifest = "[problems.p]\nspec = 'a.spec'\nreference = 'right.c'\n".to_owned();
    manifest += "[problems.p.waive]\n";
    for id in ["family:*", "bound:*"].iter().chain(waived) {
        manifest += &format!("'{id}' = 'not the subject'\n");
    }
    let folder = Folder::with(&[
        ("judge.toml", &manifest),
        ("a.spec", description),
        ("cases/p/1.in", case),
        ("right.c", &program),
    ]);
    let ran = folder.json(&format!("{HARDEN} --dry-run")).exits(0);
    problem(&ran)["added"].as_array().unwrap().clone()
}

/// Shrinking leaves only tiny numbers in the cases that catch the mutants.
#[test]
fn variants_of_a_find_are_added_beside_it() {
    let right =
        "long a, b; scanf(\"%ld %ld\", &a, &b);\nif (a < b) for (long x = a; x; x /= 2) r++;";
    let added = added_for(
        "a b\nwhere\n  1 <= a, b <= 10^4\n",
        "9 5\n",
        right,
        &["uncovered:*"],
    );
    let mut mutants = Vec::from_iter(added.iter().flat_map(|it| each(&it["catches"], "/id")));
    mutants.sort();
    let is_caught_again = |pair: &[String]| pair[0] == pair[1];
    assert!(mutants.windows(2).any(is_caught_again), "{added:?}");
}

#[test]
fn random_inputs_with_a_rare_behaviour_are_added_unless_that_is_waived() {
    let right = "long n, a; scanf(\"%ld\", &n);\n\
                 while (n--) { scanf(\"%ld\", &a); if (a % 100 == 77) r += a, puts(\"hit\"); }";
    let description = "n\na[n]\nwhere\n  1 <= n <= 300\n  1 <= a <= 10^6\n";
    let rare_hits = |waived: &[&str]| {
        let is_rare_hit = |case: &&Value| {
            case["catches"][0]["id"] == "uncovered:rare"
                && case["answer"]["text"].as_str().unwrap().contains("hit")
        };
        let added = added_for(description, "1\n5\n", right, waived);
        added.iter().filter(is_rare_hit).count()
    };
    assert!(rare_hits(&["mutant:*"]) > 0);
    assert_eq!(rare_hits(&["mutant:*", "uncovered:rare"]), 0);
}
