//! `judge harden`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use serde_json::Value;

use super::{assert_has, each, findings, problem, weak_problem};
use crate::support::Folder;

const HARDEN: &str = "harden --runs 400";

#[test]
fn it_adds_few_cases_that_settle_all_but_the_equivalent_mutant() {
    let folder = weak_problem("[problems.p.submissions]\n'ties.sh' = 'WA'");
    folder.write("ties.sh", "read a b; echo $((a > b ? a : b > a ? b : 0))");
    let dry = problem(&folder.json(&format!("{HARDEN} --dry-run")).exits(0));
    assert!(!folder.path("cases/p/found").exists());

    let wet = problem(&folder.json(HARDEN).exits(0));
    let inputs = each(&wet["added"], "/input/text");
    assert_eq!(inputs, each(&dry["added"], "/input/text"));
    assert!(inputs.len() <= 40, "{inputs:?}");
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
}

/// The inputs in `found/`, by name.
fn found(folder: &Folder) -> BTreeMap<String, String> {
    let entries = fs::read_dir(folder.path("cases/p/found")).unwrap();
    let names = entries.map(|it| it.unwrap().file_name().into_string().unwrap());
    let read = |name: String| {
        let input = folder.read(&format!("cases/p/found/{name}"));
        (name, input)
    };
    names.filter(|it| it.ends_with(".in")).map(read).collect()
}

#[test]
fn a_later_run_replaces_only_its_own_cases() {
    let folder = weak_problem("");
    folder.judge(HARDEN).exits(0);
    let first = found(&folder);
    folder.judge(HARDEN).exits(0).prints("Nothing has changed");
    assert_eq!(found(&folder), first);

    let edited = first.keys().next().unwrap();
    folder.write(&format!("cases/p/found/{edited}"), "17 17\n");
    let answer = edited.replace(".in", ".ans");
    folder.write(&format!("cases/p/found/{answer}"), "17\n");
    folder.write("cases/p/found/harden-mine.in", "8 9\n");
    folder.judge(&format!("{HARDEN} --max-cases 5")).exits(0);
    let second = found(&folder);
    assert!(first.len() > 4, "{first:?}");
    assert_eq!(second.len(), 4, "{second:?}");
    assert_eq!(second[edited], "17 17\n");
    assert_eq!(second["harden-mine.in"], "8 9\n");
}

#[test]
fn its_own_cases_are_renewed_after_an_edit_unless_they_have_a_remark() {
    let folder = problem_in_c(
        "n\nwhere\n  1 <= n <= 1000\n",
        "1\n",
        "scanf(\"%lld\", &r);",
        "",
    );
    folder.judge(HARDEN).exits(0);
    let remarked = found(&folder)
        .into_iter()
        .find(|it| it.1 == "1000\n")
        .unwrap()
        .0;
    folder.write("a.spec", "n\nwhere\n  1 <= n <= 9\n");
    folder
        .judge("run right.c")
        .exits(2)
        .complains("delete found/harden-*");
    let note = format!("cases/p/found/{}", remarked.replace(".in", ".desc"));
    let as_written = folder.read(&note);
    folder.write(&note, format!("{as_written}Mine.\n"));
    folder.judge(HARDEN).exits(2).complains(&remarked);
    folder.write(&note, as_written);
    folder.judge(HARDEN).exits(0);
    folder.judge("run right.c").exits(0);
}

#[test]
fn a_reference_that_is_too_slow_for_some_inputs_gets_a_warning() {
    let body = "scanf(\"%lld\", &r); for (volatile int spins = r > 900; spins;);";
    let folder = problem_in_c(
        "n\nwhere\n  1 <= n <= 1000\n",
        "1\n",
        body,
        "waive = { 'mutant:*' = 'slow' }",
    );
    let ran = folder.judge("harden --runs 10 --time-limit 100ms");
    ran.complains("the reference fails on some valid inputs");
}

#[test]
fn no_case_and_no_finding_is_for_what_the_groups_rule_out() {
    let groups = "groups = [{ name = 'few', where = 'distinct a; sum a <= 20', points = 100 }]";
    let description = "n\na[n]\nwhere\n  1 <= n <= 15\n  1 <= a <= 50\n";
    let folder = problem_in_c(description, "1\n5\n", SUM, groups);
    folder.write("cases/p/2.in", format!("15\n{}1\n", "1 ".repeat(14)));
    let ids = findings(&folder, "--only inputs");
    assert!(ids.contains(&"bound:a=1@few".to_owned()), "{ids:?}");
    assert!(!ids.contains(&"bound:n=15@few".to_owned()), "{ids:?}");
    let ran = folder.judge(HARDEN).exits(0);
    assert!(
        !found(&folder).is_empty() && !ran.stderr.contains("costs none"),
        "{ran}"
    );
}

#[test]
fn a_suite_over_the_budget_gets_only_what_catches_a_survivor() {
    let folder = weak_problem("");
    folder.write("cases/p/2.in", "4 5\n");
    let ran = folder.judge(&format!("{HARDEN} --max-cases 1 --json r.json"));
    ran.exits(0).prints("already over --max-cases");
    let report: Value = serde_json::from_str(&folder.read("r.json")).unwrap();
    let reasons = each(&report["problems"][0]["added"], "/catches/0/id");
    assert!(!reasons.is_empty());
    assert!(reasons.iter().all(|it| it.starts_with("mutant:")));
}

/// A problem in C whose `body` sets the answer `r`. `settings` go into its table.
fn problem_in_c(description: &str, case: &str, body: &str, settings: &str) -> Folder {
    let program = format!(
        "#include <stdio.h>\nint main(void) {{\nlong long r = 0;\n{body}\nprintf(\"%lld\\n\", (long long) r);\n}}\n"
    );
    let manifest = format!("[problems.p]\nspec = 'a.spec'\nreference = 'right.c'\n{settings}");
    Folder::with(&[
        ("judge.toml", &manifest),
        ("a.spec", description),
        ("cases/p/1.in", case),
        ("right.c", &program),
    ])
}

const SUM: &str = "int n, a; scanf(\"%d\", &n);\nwhile (n--) { scanf(\"%d\", &a); r += a; }";

#[test]
fn no_input_is_added_twice_and_the_suite_keeps_to_its_size() {
    let description = "n\np[n]\nwhere\n  1 <= n <= 20000\n  permutation p\n";
    let folder = problem_in_c(description, "2\n2 1\n", SUM, "");
    let ran = folder
        .judge(&format!("{HARDEN} --max-size 300KiB"))
        .exits(0);
    assert!(ran.stdout.lines().count() <= 40, "{}", ran.stdout);
    let inputs = found(&folder);
    assert_eq!(BTreeSet::from_iter(inputs.values()).len(), inputs.len());
    let bytes: usize = inputs.values().map(String::len).sum();
    assert!((100 << 10..=300 << 10).contains(&bytes), "{bytes}");
}

#[test]
fn a_narrower_type_overflows_in_each_subtask_where_it_can() {
    let groups = "groups = [{ name = 'few', where = 'n <= 3', points = 30 },\n\
                  { name = 'low', where = 'a <= 10^6', points = 30 },\n\
                  { name = 'all', where = 'n >= 1', points = 40 }]";
    let description = "n\na[n]\nwhere\n  1 <= n <= 2500\n  1 <= a <= 10^9\n";
    let folder = problem_in_c(description, "1\n5\n", SUM, groups);
    let narrow = folder.read("right.c").replace("long long r", "int r");
    folder.write("narrow.c", &narrow);
    let score = || problem(&folder.json("run narrow.c"))["submissions"][0]["score"].take();
    assert_eq!(score(), 100.0);
    folder.judge(HARDEN).exits(0);
    assert_eq!(score(), 0.0);
}

#[test]
fn tiny_tests_are_packed_into_few_cases() {
    let description = "t\nrepeat t: a b\nwhere\n  1 <= t <= 1000\n  1 <= a, b <= 50\n";
    let body = "int t, a, b; scanf(\"%d\", &t);\n\
                while (t--) { scanf(\"%d %d\", &a, &b); puts(a + b == 77 ? \"x\" : a > b ? \"y\" : \"z\"); }";
    let folder = problem_in_c(description, "1\n1 2\n", body, "");
    let added = problem(&folder.json(HARDEN).exits(0))["added"].take();
    let origins = each(&added, "/origin");
    let is_packed = |origin: &String| origin.starts_with("the tests of");
    assert!(origins.iter().any(is_packed), "{origins:?}");
    folder.judge("validate").exits(0);
}

#[test]
fn a_family_that_changes_nothing_is_no_gap() {
    let description = "n\na[n]\ntree n: u v\nwhere\n  1 <= n <= 50\n  1 <= a <= 10^6\n";
    let path = String::from_iter((1..50).map(|node| format!("{node} {}\n", node + 1)));
    let case = format!("50\n{}1\n{path}", "1 ".repeat(49));
    let body = "scanf(\"%lld\", &r);";
    let folder = problem_in_c(description, &case, body, "");
    let families = || {
        let gaps = problem(&folder.json("audit --only inputs").exits(0))["gaps"].take();
        let ids = each(&gaps, "/id").into_iter();
        ids.filter(|it| it.starts_with("family:")).count()
    };
    assert_eq!(families(), 0);
    // Now the answer depends on the values, which are all tiny in the case.
    folder.write("right.c", folder.read("right.c").replace(body, SUM));
    assert!(families() > 0);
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
    assert_has(&gaps(), &["uncovered:answers", "uncovered:comparisons"]);
    assert_eq!(folder.json("run no.sh loose.sh").verdicts(), ["AC", "AC"]);
    folder.judge("harden --runs 1500").exits(0);
    assert_eq!(folder.json("run no.sh loose.sh").verdicts(), ["WA", "WA"]);
    assert_eq!(gaps(), [""; 0]);
}

/// The cases that `harden` adds for a C program, with these findings waived.
fn added_for(description: &str, case: &str, body: &str, waived: &[&str]) -> Vec<Value> {
    let mut waivers = "[problems.p.waive]\n".to_owned();
    for id in ["bound:*"].iter().chain(waived) {
        waivers += &format!("'{id}' = 'not the subject'\n");
    }
    let folder = problem_in_c(description, case, body, &waivers);
    let ran = folder.json(&format!("{HARDEN} --dry-run")).exits(0);
    problem(&ran)["added"].as_array().unwrap().clone()
}

#[test]
fn a_mutant_that_few_inputs_catch_gets_several_cases() {
    let right = "long a, b; scanf(\"%ld %ld\", &a, &b);\nif (a % 16 == 5 && a < b) for (long x = a; x; x /= 2) r++;";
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
fn inputs_with_a_rare_behaviour_are_added_unless_that_is_waived() {
    let right = "long n, a; scanf(\"%ld\", &n);\n\
                 while (n--) { scanf(\"%ld\", &a); if (a % 100 == 77) r += a, puts(\"hit\"); }";
    let description = "n\na[n]\nwhere\n  1 <= n <= 300\n  1 <= a <= 10^6\n";
    let hits = |waived: &[&str]| {
        let is_hit = |case: &&Value| case["answer"]["text"].as_str().unwrap().contains("hit");
        let added = added_for(description, "1\n5\n", right, waived);
        added.iter().filter(is_hit).count()
    };
    assert!(hits(&["mutant:*"]) > 0);
    assert_eq!(hits(&["mutant:*", "uncovered:*"]), 0);
}
