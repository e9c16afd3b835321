//! The audit of mutants.

use serde_json::Value;

use super::{LARGER, assert_has, each, findings, problem, weak_problem};
use crate::support::{Folder, needs};

const MUTANTS: &str = "audit --only mutants";

#[test]
fn survivors_are_shown_as_diffs_in_every_format_and_the_score_is_a_gate() {
    let folder = weak_problem("");
    let ran = folder.json(&format!("{MUTANTS} --html page.html")).exits(0);
    let audit = problem(&ran);
    let survivors = each(&audit["findings"], "/diff/after");
    assert_has(&survivors, &["if (0) b = a;"]);
    let count = |field: &str| audit["mutants"][field].as_f64().unwrap();
    assert_eq!(count("survived"), survivors.len() as f64);
    assert!(
        count("same_binary") >= 1.0,
        "two mutants drop the same branch"
    );
    let score = 100.0 * count("caught") / (count("caught") + count("survived"));
    assert!((audit["score"].as_f64().unwrap() - score).abs() < 1e-9);

    assert!(folder.read("page.html").contains("- if (a &gt; b) b = a;"));
    let gated = |least| folder.judge(&format!("{MUTANTS} --min-score {least}"));
    gated("95")
        .exits(1)
        .prints("larger.c:5")
        .prints("+ if (0) b = a;");
    gated("0.95").exits(1).prints("short of 95%");
    gated("20%").exits(0);
    gated("101").exits(2).complains("from 0 to 100");
    folder.judge(&format!("{MUTANTS} --strict")).exits(1);
}

#[test]
fn stored_results_follow_the_cases_as_they_come_and_go() {
    let folder = weak_problem("");
    let weak = findings(&folder, "--only mutants");
    folder.write("cases/p/2.in", "5 4\n");
    assert!(findings(&folder, "--only mutants").len() < weak.len());
    std::fs::remove_file(folder.path("cases/p/2.in")).unwrap();
    assert_eq!(findings(&folder, "--only mutants"), weak);
}

#[test]
fn a_waiver_outlasts_edits_elsewhere_and_an_idle_one_is_pointed_out() {
    let ids = findings(&weak_problem(""), "--only mutants");
    let waivers = String::from_iter(ids.iter().map(|id| format!("'{id}' = 'harmless'\n")));
    let folder = weak_problem(&format!(
        "[problems.p.waive]\n{waivers}'bound:*' = 'no'\n'bond:*' = ''"
    ));
    folder.write("larger.c", format!("/* A new first line. */\n{LARGER}"));
    let ran = folder.json("audit").exits(0);
    let audit = problem(&ran);
    assert_eq!(audit["mutants"]["waived"], ids.len());
    assert_eq!(audit["score"], 100.0, "no twin of a waived mutant comes up");
    assert_has(&each(&audit["findings"], "/waived"), &["harmless", "no"]);
    let warnings = &ran.document()["warnings"];
    let is_idle = |it: &&serde_json::Value| it["message"] == "this waiver matches no finding";
    let idle = Vec::from_iter(warnings.as_array().unwrap().iter().filter(is_idle));
    assert_eq!(idle.len(), 1, "{warnings}");
    assert_eq!(idle[0]["line"], ids.len() + 6);
}

#[test]
fn a_budget_gives_a_sample_that_a_repeat_keeps() {
    let folder = weak_problem("").with_own_cache();
    let sample = || problem(&folder.json(&format!("{MUTANTS} --budget 1ms -j1")))["mutants"].take();
    let first = sample();
    assert!(first["untried"].as_u64().unwrap() > 0, "{first}");
    assert_eq!(sample(), first);
    folder
        .judge(&format!("{MUTANTS} --budget 1ms -j1 --min-score 50"))
        .complains("goes by a sample");
}

#[test]
fn a_looping_mutant_is_cut_short() {
    let source = "n = int(input())\nwhile n:\n    n = n - 1\nprint(n)\n";
    let folder = Folder::with(&[("down.py", source), ("tests/1.in", "3\n")]);
    let line = format!("{MUTANTS} --reference down.py --cases tests --time-limit 1h");
    let audit = problem(&folder.json(&line).exits(0));
    assert!(
        audit["mutants"]["cut_short"].as_u64().unwrap() > 0,
        "{audit}"
    );
}

#[test]
fn a_mutant_that_earns_other_points_is_caught() {
    let folder = weak_problem("checker = 'points.sh'");
    folder.write(
        "points.sh",
        r#"read x < "$2"; echo "points 1${x#-}" >&2; exit 7"#,
    );
    let audit = problem(&folder.json(MUTANTS).exits(0));
    let survivors = each(&audit["findings"], "/diff/after");
    assert_has(&survivors, &["if (0) b = a;"]);
    assert!(!survivors.iter().any(|it| it == "if (a < b) b = a;"));
}

#[test]
fn sources_that_cannot_be_mutated_are_skipped_by_name() {
    let folder =
        weak_problem("[problems.p.submissions]\n'*.sh' = 'AC'\n'odd.c' = 'AC'\n'bad.c' = 'AC'");
    let odd = "#define OPEN {\n#define SHUT }\nint main(void) OPEN __builtin_puts(\"3\"); SHUT";
    folder
        .write("three.sh", "echo 3")
        .write("odd.c", odd)
        .write("bad.c", "int main( {");
    let audit = problem(&folder.json(MUTANTS).exits(2));
    assert_has(
        &each(&audit["skipped"], "/name"),
        &["three.sh", "odd.c", "bad.c"],
    );
    let unmeasured = folder.judge(&format!(
        "{MUTANTS} --min-score 1 --reference three.sh --cases cases/p"
    ));
    unmeasured.exits(2).complains("no mutant was tried");
}

/// The survivors and the counts of an audit of `source`, with the number of builds that it made.
fn audit_counting_builds(name: &str, source: &str) -> (Vec<String>, Value, u64) {
    let folder = Folder::with(&[(name, source), ("t/1.in", "4\n"), ("t/2.in", "7\n")]);
    let folder = folder.with_own_cache();
    let line = format!("{MUTANTS} --reference {name} --cases t --time-limit 10s");
    let mut audit = problem(&folder.json(&line).exits(0));
    let builds = folder.json("cache").document()["contents"]["builds"]["entries"].as_u64();
    let survivors = each(&audit["findings"], "/diff/after");
    (survivors, audit["mutants"].take(), builds.unwrap())
}

/// Only the source's `if`, which no case takes, may have survivors.
#[track_caller]
fn assert_built_together(name: &str, source: &str) {
    let (survivors, counts, builds) = audit_counting_builds(name, source);
    assert!(!survivors.is_empty(), "{counts}");
    assert!(
        survivors.iter().all(|it| it.contains("if ")),
        "{survivors:?}"
    );
    let count = |field: &str| counts[field].as_u64().unwrap();
    let alone = count("survived") + count("same_binary") + count("unbuilt");
    assert!(count("caught") >= 12, "{counts}");
    assert!(builds <= alone + 9, "{builds} builds for {counts}");
}

#[test]
fn mutants_in_c_and_cpp_are_built_together() {
    let source = "#include <stdio.h>
        #define rep(i, n) for (int i = 0; i < n; i++)
        int main() {
            int n, sum = 5;
            scanf(\"%d\", &n);
            rep(i, n) sum += 3;
            int half = n / 2;
            switch (n) { default: sum = sum + half; }
            if (sum > 900) return printf(\"many\");
            printf(\"%d\", sum * 11 - 2);
        }";
    assert_built_together("a.c", source);
    assert_built_together("a.cpp", source);
}

#[test]
fn mutants_in_python_are_built_together() {
    let source = "n = int(input())\ntotal = 3 * n + 5\ntotal += n // 2\n\
        if total > 900: raise SystemExit\nprint('\\'é', total * 11 - 2)\n";
    assert_built_together("a.py", source);
}

#[test]
fn mutants_in_rust_are_built_together() {
    let source = "//! A sum.
        fn main() {
            let n: u8 = std::io::read_to_string(std::io::stdin()).unwrap().trim().parse().unwrap();
            let mut sum = 3 * n + 5;
            sum += n / 2;
            if sum > 200 { return }
            println!(\"{sum}\");
        }";
    assert_built_together("a.rs", source);
}

#[test]
fn mutants_in_java_are_built_together() {
    needs!("javac");
    let source = "public class A { public static void main(String[] a) throws Exception {
            int n = System.in.read() - '0', sum = 3 * n + 5;
            sum += n / 2;
            if (sum > 900) return;
            System.out.println(sum * 11 - 2);
        } }";
    assert_built_together("A.java", source);
}

#[test]
fn a_source_that_behaves_otherwise_among_its_mutants_catches_none_by_that() {
    let source = "#include <stdio.h>
        int main() {
            int n;
            scanf(\"%d\", &n);
            if (n > 900) return 1;
            printf(\"%d\", n * 3 + __LINE__);
        }";
    let (survivors, ..) = audit_counting_builds("a.c", source);
    assert_has(&survivors, &["if (n >= 900) return 1;"]);
}
