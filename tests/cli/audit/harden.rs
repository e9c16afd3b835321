use std::fs;

use super::{assert_has, each, findings, problem, shipped, weak_problem};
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
    let line = "harden --runs 30 --reference larger.py --dry-run";
    let ran = folder
        .judge(line)
        .exits(1)
        .prints("right.py is declared wrong");
    ran.prints("+ print(a if a >= b else b)")
        .prints("possibly equivalent");
    let resisted = problem(&folder.json(line))["resisted"].take();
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
    assert_has(
        &each(&added[0]["catches"], "/diff/after"),
        &["if (0) b = a;"],
    );
    folder.judge("validate").exits(0);
}

#[test]
fn from_a_weak_mirrors_suite_it_catches_solutions_that_it_was_never_shown() {
    let manifest = "[problems.mirrors]\nspec = 'mirrors.spec'\nreference = 'tracer.rs'\n\
                    [[problems.mirrors.generate]]\nname = 'random'\nstrategy = 'uniform'\ncount = 20";
    let folder = Folder::with(&[
        ("judge.toml", manifest),
        ("mirrors.spec", &shipped("generators/mirrors.spec")),
        ("tracer.rs", &shipped("solutions/mirrors/reference.rs")),
        (
            "cases/mirrors/sample.in",
            &shipped("cases/mirrors/sample.in"),
        ),
        ("a.cpp", &shipped("solutions/mirrors/sees_through.cpp")),
        ("b.cpp", &shipped("solutions/mirrors/no_loop_check.cpp")),
        ("c.rs", &shipped("solutions/mirrors/short_fuse.rs")),
    ]);
    let verdicts = || folder.json("run a.cpp b.cpp c.rs").verdicts();
    assert_eq!(verdicts(), ["AC"; 3]);
    folder.judge("audit --only mutants --min-score 95").exits(1);
    folder.judge("harden --runs 10000 --budget 20m").exits(0);
    assert_eq!(verdicts(), ["WA", "TLE", "WA"]);
}

#[test]
fn a_reference_that_fails_the_suite_is_an_error() {
    let folder = weak_problem("");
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

/// The verdict of `wrong.c` on a suite that was hardened with these findings waived.
fn verdict_after_hardening(files: [&str; 4], waived: &[&str], runs: u32) -> String {
    let [description, case, right, wrong] = files;
    let program = |body| {
        format!(
            "#include <stdio.h>\nint main(void) {{\nlong r = 0;\n{body}\nprintf(\"%ld\\n\", r);\n}}\n"
        )
    };
    let waivers = String::from_iter(
        waived
            .iter()
            .map(|id| format!("'{id}' = 'not the subject'\n")),
    );
    let manifest = format!(
        "[problems.p]\nspec = 'a.spec'\nreference = 'right.c'\n[problems.p.waive]\n'family:*' = 'no'\n'bound:*' = 'no'\n{waivers}"
    );
    let folder = Folder::with(&[
        ("judge.toml", &manifest),
        ("a.spec", description),
        ("cases/p/1.in", case),
        ("right.c", &program(right)),
        ("wrong.c", &program(wrong)),
    ]);
    folder
        .judge(&format!("harden --runs {runs} --budget 10m"))
        .exits(0);
    folder.json("run wrong.c").verdicts().remove(0)
}

/// Shrinking leaves only tiny numbers in the cases that catch the mutants.
#[test]
fn variants_of_a_find_catch_a_fault_that_lies_near_it() {
    let right = "long a, b; scanf(\"%ld %ld\", &a, &b);\nif (a == b) for (long x = a; x; x /= 2) r += x % 2;";
    let wrong = right.replace("x = a;", "x = a % 64;");
    let files = ["a b\nwhere\n  1 <= a, b <= 10^4\n", "5 9\n", right, &wrong];
    assert_eq!(verdict_after_hardening(files, &["uncovered:*"], 1000), "WA");
}

/// The fault needs a long input, with different values that take the rare branch.
#[test]
fn random_inputs_with_a_rare_behaviour_are_added() {
    let read = "long n, a, seen = 0; scanf(\"%ld\", &n);\nfor (long i = 0; i < n; i++) { scanf(\"%ld\", &a);";
    let right = format!("{read} if (a % 100 == 77) r += a, puts(\"hit\"); }}");
    let wrong = format!(
        "{read} if (a % 100 == 77) r += n > 400 && seen ? seen : a, seen = a, puts(\"hit\"); }}"
    );
    let description = "n\na[n]\nwhere\n  1 <= n <= 2000\n  1 <= a <= 10^6\n";
    let files = [description, "1\n5\n", &right, &wrong];
    let others = ["mutant:*", "uncovered:work"];
    assert_eq!(verdict_after_hardening(files, &others, 600), "WA");
    let all = [&others[..], &["uncovered:rare"]].concat();
    assert_eq!(verdict_after_hardening(files, &all, 600), "AC");
}
