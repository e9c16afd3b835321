//! `judge export`: what is written loads again, with the same verdicts.

use crate::interaction::DOUBLER;
use crate::kattis::{SMALL_ONLY, scores};
use crate::packages::{grouped, polygon};
use crate::support::Folder;

fn doubling(settings: &str) -> Folder {
    let manifest = format!(
        "[problems.p]\ncases = 'cases'\n{settings}\n[problems.p.submissions]\n'a.sh' = 'AC'\n'b.sh' = 'WA'"
    );
    Folder::with(&[
        ("judge.toml", &manifest),
        ("cases/a b.in", "50\n"),
        ("cases/a b.ans", "100\n"),
        ("a.sh", DOUBLER),
        ("b.sh", SMALL_ONLY),
    ])
}

#[track_caller]
fn assert_round_trips(folder: &Folder) {
    for (format, destination) in [("kattis", "k.zip"), ("plain", "plain")] {
        folder
            .judge(&format!("export {format} {destination}"))
            .exits(0);
        let ran = folder.json(&format!("run -C {destination}")).exits(0);
        assert_eq!(ran.verdicts(), ["AC", "WA"], "{format}");
    }
}

#[test]
fn a_checker_is_wrapped_for_the_targets_protocol() {
    let same = r#"[ "$(cat "$2")" = "$(cat "$3")" ]"#;
    for (protocol, checker) in [
        ("testlib", same.to_owned()),
        ("oj", format!("{same} || exit 9")),
        ("cms", format!("{same} && echo 1.0 || echo 0.5")),
        (
            "kattis",
            r#"[ "$(cat)" = "$(cat "$2")" ] && exit 42; exit 43"#.into(),
        ),
    ] {
        let folder = doubling(&format!(
            "checker = 'check.sh'\nchecker-protocol = '{protocol}'"
        ));
        assert_round_trips(folder.write("check.sh", checker));
    }
}

#[test]
fn a_testlib_interactor_is_joined_with_its_checker() {
    let folder = doubling("interactor = 'relay.sh'\nchecker = 'check.py'");
    folder
        .write(
            "relay.sh",
            r#"cat "$1"; read -r reply; echo "$reply" >"$2""#,
        )
        .write(
            "check.py",
            "import sys\nsys.exit(open(sys.argv[2]).read() != open(sys.argv[3]).read())",
        );
    assert_round_trips(&folder);
}

#[test]
fn scores_survive() {
    for (format, folder) in [("kattis", polygon()), ("plain", polygon())] {
        folder.judge(&format!("export {format} out -C p")).exits(0);
        assert_eq!(scores(&folder.json("run -C out").exits(0)), [100.0, 30.0]);
    }
}

#[test]
fn the_description_becomes_a_validator_that_stands_alone() {
    let folder = grouped();
    folder.judge("export kattis out").exits(0);
    folder.judge("validate -C out").exits(0);
    folder.write("bad.in", "100\n");
    folder
        .judge("validate bad.in -C out")
        .exits(1)
        .prints("n <= 99");
}

#[test]
fn what_the_target_cannot_express_is_named() {
    let folder = doubling("files.input = 'p.in'\nchecker = 'tokens:unordered'");
    folder.write("a.sh", "read -r n <p.in; echo $((2 * n))");
    let ran = folder.judge("export kattis out").exits(0);
    ran.complains("`files` is left out")
        .complains("tokens:unordered")
        .complains("a.sh is left out");
    assert!(!folder.path("out/submissions/accepted/a.sh").exists());
}

#[test]
fn nothing_is_replaced_and_a_failure_leaves_nothing() {
    let folder = doubling("checker = { command = ['true'] }");
    folder
        .judge("export plain cases")
        .exits(2)
        .complains("already exists");
    folder
        .judge("export plain out")
        .exits(2)
        .complains("cannot export the checker");
    assert!(!folder.path("out").exists());
}
