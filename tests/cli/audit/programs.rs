//! The audit of checkers and validators.

use super::{assert_has, findings, shipped, weak_problem};
use crate::support::Folder;

fn fridge_findings(name: &str, checker: &str) -> Vec<String> {
    let folder = Folder::with(&[
        (name, checker),
        ("tests/sample.in", &shipped("cases/fridge/sample.in")),
        ("tests/sample.ans", &shipped("cases/fridge/sample.ans")),
    ]);
    findings(
        &folder,
        &format!("--only checker --cases tests --checker {name}"),
    )
}

#[test]
fn the_shipped_fridge_checker_has_no_lapse() {
    assert_eq!(
        fridge_findings("fridge.rs", &shipped("checkers/fridge.rs")),
        [""; 0]
    );
}

#[test]
fn a_fridge_checker_that_only_compares_the_count_is_reported() {
    let found = fridge_findings("count.sh", r#"[ "$(head -1 "$2")" = "$(head -1 "$3")" ]"#);
    let expected = [
        "checker-accepts:token-changed",
        "checker-accepts:last-line-dropped",
        "checker-accepts:junk-appended",
        "checker-rejects:trailing-spaces",
    ];
    assert_has(&found, &expected);
}

#[test]
fn a_fridge_checker_that_crashes_on_a_press_outside_the_board_is_reported() {
    let checker = r#"#include <stdio.h>
        volatile int board[4][4];
        int main(int argc, char **argv) {
            FILE *output = fopen(argv[2], "r");
            int count, row, column;
            if (fscanf(output, "%d", &count) != 1) return 1;
            while (fscanf(output, "%d %d", &row, &column) == 2) board[row - 1][column - 1] ^= 1;
        }"#;
    assert_has(
        &fridge_findings("unguarded.c", checker),
        &["checker-crashes:large"],
    );
}

#[test]
fn a_checker_that_waits_for_a_token_that_never_comes_is_reported() {
    let folder = weak_problem("checker = 'waits.sh'");
    folder.write(
        "waits.sh",
        r#"until [ -s "$2" ]; do :; done; cmp -s "$2" "$3""#,
    );
    let found = findings(&folder, "--only checker --time-multiplier 0.1");
    assert_has(&found, &["checker-hangs:empty"]);
}

#[test]
fn a_lax_validator_is_reported_but_not_for_inputs_that_are_legal() {
    let folder = weak_problem("validators = ['lax.sh']");
    folder.write("lax.sh", r#"read a b; [ "$a" -ge 1 ] && [ "$b" -ge 1 ]"#);
    let found = findings(&folder, "--only checker");
    assert_has(
        &found,
        &["validator-accepts:large", "validator-accepts:junk-appended"],
    );
    let is_unjust = |id: &String| id.ends_with(":negative") || id.ends_with(":token-changed");
    assert!(!found.iter().any(is_unjust), "{found:?}");
}
