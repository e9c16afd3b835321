//! An export that would change a score is refused.

use crate::cms::HALF_CREDIT;
use crate::kattis::{SMALL_ONLY, package, scores};
use crate::support::Folder;

#[track_caller]
fn assert_refused(folder: &Folder, format: &str, why: &str) {
    let ran = folder.judge(&format!("export {format} out")).exits(2);
    ran.complains("would change scores").complains(why);
    assert!(!folder.path("out").exists());
}

fn dependent_groups(protocol: &str, checker: &str) -> Folder {
    let manifest = format!(
        "[problems.p]\ncases = 'c'\nchecker = 'check.sh'\nchecker-protocol = '{protocol}'
        groups = [{{ name = '1', points = 20 }}, {{ name = '2', points = 80, requires = ['1'] }}]"
    );
    Folder::with(&[
        ("judge.toml", &manifest),
        ("check.sh", checker),
        ("a.sh", SMALL_ONLY),
        ("c/1.in", "50\n"),
        ("c/1.ans", "100\n"),
        ("c/2.in", "1\n"),
        ("c/2.ans", "2\n"),
    ])
}

#[test]
fn cms_cannot_take_partial_credit_in_a_required_group() {
    let folder = dependent_groups("cms", HALF_CREDIT);
    assert_refused(&folder, "cms", "group `2`");
    folder.judge("export plain out").exits(0);
    assert_eq!(scores(&folder.json("run a.sh -C out")), [10.0]);
}

#[test]
fn a_checker_that_only_accepts_or_rejects_is_exported() {
    let folder = dependent_groups("testlib", r#"cmp -s "$2" "$3""#);
    folder.judge("export cms out").exits(0);
    assert_eq!(scores(&folder.json("run a.sh -C out")), [0.0]);
}

#[test]
fn scoring_that_subtasks_cannot_express_is_refused() {
    let folder = package("type: scoring");
    folder
        .write("data/testdata.yaml", "grader_flags: ignore_sample")
        .write(
            "data/secret/testdata.yaml",
            "grader_flags: max always_accept",
        );
    for format in ["plain", "cms", "kattis"] {
        assert_refused(&folder, format, "the scoring of secret");
    }
}

#[test]
fn what_a_case_gives_to_programs_is_not_dropped() {
    let folder = package("problem_format_version: 2025-09");
    folder.write("data/sample/1.yaml", "args: [--small]");
    assert_refused(&folder, "plain", "files or exit status of a case");
    folder
        .write(
            "data/sample/1.yaml",
            "output_validator_args: [float_tolerance, '1']",
        )
        .write("data/secret/b/1.in", "1\n")
        .write("data/secret/b/1.ans", "2\n");
    assert_refused(&folder, "plain", "has the input of an earlier one");
}
