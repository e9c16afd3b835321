//! A Kattis package's settings, expectations, scores and checks.

use crate::interaction::DOUBLER;
use crate::kattis::{SMALL_ONLY, package, scores};
use crate::support::{Folder, needs};

const MODERN: &str = "problem_format_version: 2025-09\nlimits: {time_limit: 2}\n";
const RULES: &str = "submissions/submissions.yaml";

fn modern(more: &str) -> Folder {
    let folder = package(&format!("{MODERN}{more}"));
    folder
        .write("submissions/wrong_answer/w.sh", SMALL_ONLY)
        .write("input_validators/v.sh", "exit 42");
    folder
}

#[test]
fn a_setting_that_would_not_be_obeyed_is_an_error() {
    let group = "data/secret/test_group.yaml";
    for (path, text, complaint) in [
        (
            "data/sample/1.yaml",
            "arg: [x]",
            "1.yaml:1:1: unknown key `arg`",
        ),
        (
            group,
            "args: [a]\nargs: [b]",
            "test_group.yaml:2:1: the key `args` is repeated",
        ),
        (group, "hint: a\n---\nargs: [b]", "a second document"),
        (group, "input_validator_args: {w: [a]}", "unknown key `w`"),
        (group, "max_score: 50", "type is not `scoring`"),
        (
            group,
            "grader_flags: accept_if_any_accepted",
            "in a pass-fail problem",
        ),
        (
            "data/secret/testgroup.yaml",
            "args: [a]",
            "there is no input of that name",
        ),
        ("data/secret/test_group.yml", "args: [a]", "ends in .yaml"),
        ("data/secret/2.ans", "4\n", "there is no input of that name"),
        (
            "data/secrets/1.in",
            "1\n",
            "only in data/sample and data/secret",
        ),
        ("include/cp/a.h", "", "unknown language `cp`"),
        (".timelimit", "5", "another file gives a time limit of 2 s"),
        (
            "domjudge-problem.ini",
            "timelimit 5",
            "expected `key = value`",
        ),
        ("problem.yaml", "limits: 5", "expected keys with values"),
        (
            "problem.yaml",
            "languages: [pyton3]",
            "did you mean `python3`?",
        ),
    ] {
        modern("")
            .write(path, text)
            .judge("run")
            .exits(2)
            .complains(complaint);
    }
}

#[test]
fn an_output_validator_is_not_passed_over_by_default() {
    let folder = package("name: Twice");
    folder.write("output_validators/v.sh", "exit 43");
    folder.judge("run").exits(2).complains("is not used");
    folder
        .write("problem.yaml", "validation: default")
        .judge("run")
        .exits(0);
}

#[test]
fn a_rule_that_demands_nothing_of_anything_is_an_error() {
    for (rule, complaint) in [
        (
            "wrong_answer/v.sh: {permitted: [AC]}",
            "matches no submission",
        ),
        ("wrong_answer/w: {permitted: [AC]}", "matches no submission"),
        (
            "wrong_answer: {secret/c: {permitted: [AC]}}",
            "matches no case",
        ),
        (
            "wrong_answer: {secret: {requird: [TLE]}}",
            "did you mean `required`?",
        ),
        ("wrong_answer: {requird: [TLE]}", "did you mean `required`?"),
        (
            "wrong_answer/w.sh: {language: bsah}",
            "did you mean `bash`?",
        ),
    ] {
        modern("")
            .write(RULES, rule)
            .judge("run")
            .exits(2)
            .complains(complaint);
    }
}

#[test]
fn a_spare_pattern_for_a_folder_with_a_rule_of_its_own_is_a_warning() {
    let folder = modern("");
    folder
        .write("submissions/mixed/first.sh", SMALL_ONLY)
        .write(
            RULES,
            "mixed: {permitted: [AC, WA]}\nmixed/ac*: {permitted: [AC]}",
        );
    folder
        .judge("run")
        .exits(0)
        .complains("matches no submission");
    folder.write(
        RULES,
        "mixed: {permitted: [AC, WA]}\nmixed/frist.sh: {permitted: [AC]}",
    );
    folder
        .judge("run")
        .exits(2)
        .complains("did you mean `mixed/first.sh`?");
}

#[test]
fn a_submission_that_bounds_the_time_limit_from_above_must_time_out() {
    let folder = modern("");
    folder
        .write("submissions/slow/a.sh", DOUBLER)
        .write(RULES, "slow: {use_for_time_limit: upper}");
    folder.judge("run").exits(1).prints("no case is TLE");
}

#[test]
fn groups_are_worth_no_more_than_what_holds_them() {
    let folder = modern("type: scoring");
    for group in ["a", "b"] {
        folder.write(
            &format!("data/secret/{group}/test_group.yaml"),
            "max_score: 60",
        );
    }
    folder.judge("run").exits(2).complains("are worth 120");
    folder.write("data/secret/test_group.yaml", "max_score: 120");
    assert_eq!(scores(&folder.json("run").exits(0)), [120.0, 60.0]);

    let legacy = package("type: scoring");
    legacy.write(
        "data/secret/testdata.yaml",
        "accept_score: 40\nrange: 0 100",
    );
    legacy.judge("run").exits(2).complains("are worth 120");
}

#[test]
fn a_language_code_stands_for_its_plain_language() {
    needs!("python3");
    let folder = modern("languages: [bash, cgmp, python3numpy]");
    let c = "#include <stdio.h>\nint main() { int n; scanf(\"%d\", &n); printf(\"%d\", 2 * n); }";
    folder
        .write("submissions/accepted/b.c", c)
        .write("submissions/accepted/c.py", "print(2 * int(input()))")
        .write(RULES, "accepted/c.py: {language: python3numpy}");
    assert_eq!(
        folder.json("run").exits(0).verdicts(),
        ["AC", "AC", "AC", "WA"]
    );
    for name in ["a.mjs", "a.cpp", "script"] {
        let ran = folder
            .write(name, "#!/bin/sh\n")
            .json(&format!("run {name}"));
        assert_eq!(ran.verdicts(), ["CE"], "{name}");
    }
}

#[test]
fn validate_runs_the_answer_validators() {
    let folder = modern("");
    let at_most = r#"read -r n <"$1"; read -r a; [ $a = $((2 * n)) -a $a -le $2 ] && exit 42"#;
    folder
        .write("answer_validators/v.sh", at_most)
        .write("data/test_group.yaml", "answer_validator_args: [100]")
        .write("data/invalid_answer/odd.in", "1\n")
        .write("data/invalid_answer/odd.ans", "3\n");
    folder
        .judge("validate")
        .exits(0)
        .prints("1 self-test: all pass");
    folder.write("data/test_group.yaml", "answer_validator_args: [99]");
    folder
        .judge("validate")
        .exits(1)
        .prints("data/secret/b/1.ans");
}

#[test]
fn a_test_of_the_validators_takes_the_settings_of_its_own_folder() {
    let folder = modern("");
    folder
        .write("input_validators/v.sh", r#"[ "$1" = small ] || exit 42"#)
        .write(
            "data/invalid_input/small/test_group.yaml",
            "input_validator_args: [small]",
        )
        .write("data/invalid_input/small/1.in", "50\n");
    folder
        .judge("validate")
        .exits(0)
        .prints("1 self-test: all pass");
}

#[test]
fn validate_gives_the_checker_what_a_sample_shows() {
    let folder = modern("");
    folder
        .write("data/sample/1.out", " 2\n")
        .judge("validate")
        .exits(0);
    folder.write("data/sample/1.out", "3\n");
    folder
        .judge("validate")
        .exits(1)
        .prints("data/sample/1.out: the checker rejects");

    let folder = modern("");
    folder.write("output_validator/v.sh", "exit 43");
    folder
        .judge("validate")
        .exits(1)
        .prints("data/sample/1.ans: the checker rejects");
    folder.write("problem.yaml", format!("{MODERN}ans_is_output: false"));
    folder.judge("validate").exits(0);
}

#[test]
fn a_validator_that_cannot_be_run_fails_validate_but_not_run() {
    let folder = modern("");
    folder.write("input_validators/other.viva", "<n>;");
    folder.judge("run").exits(0).complains("VIVA");
    for line in ["validate", "gen", "run --strict"] {
        folder.judge(line).exits(2).complains("VIVA");
    }
}

#[test]
fn ignored_samples_decide_no_verdict() {
    let folder = package("");
    folder
        .write("data/sample/1.ans", "3\n")
        .judge("run")
        .exits(1);
    folder
        .write("data/testdata.yaml", "grader_flags: ignore_sample")
        .judge("run")
        .exits(0);
}
