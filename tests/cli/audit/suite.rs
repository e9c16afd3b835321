//! The audit of a suite's inputs, submissions and time limit.

use super::{assert_has, each, findings, problem, weak_problem};
use crate::support::Folder;

#[test]
fn bounds_duplicates_and_constant_answers_are_reported() {
    let rule = "[[problems.p.generate]]\nname = 'top'\nwhere = 'b = 50; 2 <= a <= 49'\ncount = 3";
    let folder = weak_problem(rule);
    folder.write("cases/p/2.in", "2 3\r\n");
    let found = findings(&folder, "--only inputs");
    assert_has(
        &found,
        &[
            "bound:a=1",
            "bound:a=50",
            "bound:b=1",
            "duplicate:1",
            "same-answer:top",
        ],
    );
    assert!(
        !found
            .iter()
            .any(|id| id == "bound:b=50" || id == "same-answer:all")
    );
}

#[test]
fn without_a_description_bounds_come_from_the_log_of_a_testlib_validator() {
    let validator = r#"read n
        [ "$1" = --testOverviewLogFileName ] || exit 0
        if [ "$n" = 1 ]; then echo '"n": min-value-hit'; else echo '"n":'; fi > "$2""#;
    let folder = Folder::with(&[
        ("judge.toml", "[problems.p]\nvalidators = ['valid.sh']"),
        ("valid.sh", validator),
        ("cases/p/1.in", "1\n"),
        ("cases/p/1.ans", "1\n"),
        ("cases/p/2.in", "2\n"),
        ("cases/p/2.ans", "2\n"),
    ]);
    assert_eq!(findings(&folder, "--only inputs"), ["bound:maxn"]);
}

#[test]
fn it_tells_which_case_catches_what() {
    let folder = weak_problem("[problems.p.submissions]\n'*.sh' = 'WA'");
    folder
        .write("cases/p/2.in", "5 4\n")
        .write("cases/p/3.in", "9 9\n");
    folder.write("second.sh", "read a b; echo $b");
    folder.write("three.sh", "echo 3");
    folder.write("right.sh", "read a b; echo $((a > b ? a : b))");
    let audit = problem(&folder.json("audit --only submissions").exits(0));
    assert_eq!(
        each(&audit["findings"], "/id"),
        ["uncaught:right.sh", "lone-catch:second.sh"]
    );
    assert_eq!(each(&audit["catches"]["smallest_set"], ""), ["2"]);
}

#[test]
fn a_too_slow_submission_that_passes_shows_the_limit_to_be_loose() {
    let folder = weak_problem("time-limit = '1h'\n[problems.p.submissions]\n'slow.sh' = 'TLE'");
    folder.write(
        "slow.sh",
        "for ((i = 0; i < 50000; i++)); do :; done; echo 3",
    );
    let audit = problem(&folder.json("audit --only time").exits(0));
    assert_eq!(each(&audit["findings"], "/id"), ["time-limit:loose"]);
    assert_eq!(audit["time"]["fastest_too_slow"]["path"], "slow.sh");
    assert!(audit["time"]["suggested_ms"].as_f64().unwrap() < 3.6e6);
}

#[test]
fn a_submission_that_never_ends_leaves_the_limit_as_it_is() {
    let folder = weak_problem("time-limit = '333ms'\n[problems.p.submissions]\n'spin.c' = 'TLE'");
    folder.write("spin.c", "int main(void) { for (;;); }");
    let audit = problem(&folder.json("audit --only time").exits(0));
    assert_eq!(audit["time"]["fastest_too_slow"]["stopped"], true);
    assert_eq!(audit["time"]["suggested_ms"], 333.0, "{audit}");
}

#[test]
fn a_generator_that_goes_by_the_clock_is_reported() {
    let rule = |name| format!("[[problems.p.generate]]\nname = '{name}'\nprogram = '{name}.sh'\n");
    let folder = weak_problem(&(rule("clock") + &rule("steady")));
    folder.write(
        "clock.sh",
        "t=$(date +%s); echo $((t % 50 + 1)) $((t / 50 % 50 + 1))",
    );
    folder.write("steady.sh", "echo 7 8");
    assert_eq!(
        findings(&folder, "--only time"),
        ["nondeterministic:clock.sh"]
    );
}

#[test]
fn a_package_is_audited_as_it_is() {
    let folder = Folder::with(&[
        ("problem.yaml", "name: Larger\n"),
        ("data/secret/1.in", "2 3\n"),
        ("data/secret/1.ans", "3\n"),
        ("submissions/accepted/larger.c", super::LARGER),
        ("submissions/wrong_answer/second.sh", "read a b; echo $b"),
    ]);
    let audit = problem(&folder.json("audit").exits(0));
    assert!(audit["score"].as_f64().unwrap() < 100.0);
    assert_has(
        &each(&audit["findings"], "/id"),
        &["uncaught:submissions/wrong_answer/second.sh"],
    );
    folder.judge("harden").exits(2).complains("--dry-run");
}

#[test]
fn a_deadlocked_solution_gives_no_bound_on_the_time_limit() {
    let folder = weak_problem("time-limit = '50ms'\n[problems.p.submissions]\n'stuck.sh' = 'TLE'");
    folder.write("stuck.sh", "sleep 100");
    let audit = problem(&folder.json("audit --only time").exits(0));
    assert_eq!(audit["time"]["slowest_accepted"]["path"], "larger.c");
    assert!(audit["time"]["fastest_too_slow"].is_null(), "{audit}");
}
