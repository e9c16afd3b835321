//! Snapshot tests of any program: `NAME.args`, `NAME.status` and `run --update`.

use crate::support::Folder;

const SHOUT: (&str, &str) = ("tool.sh", "tr a-z A-Z\n");

#[test]
fn an_update_writes_changed_and_missing_answers_and_shows_the_diff() {
    let folder = Folder::with(&[
        SHOUT,
        ("tests/stale.in", "one\n"),
        ("tests/stale.out", "old\n"),
        ("tests/new.in", "two\n"),
        ("tests/same.in", "three\n"),
        ("tests/same.out", "THREE\r\n"),
        ("tests/found/a.in", "four\n"),
        ("tests/found/a.ans", "FOUR \n"),
    ]);
    folder.judge("run tool.sh").exits(1);
    let ran = folder.judge("run tool.sh --update").exits(0);
    let ran = ran.prints("updated tests/stale.out").prints("old");
    ran.prints("created tests/new.out")
        .prints("wrote 2 answers");
    let read = |name: &str| folder.read(&format!("tests/{name}"));
    assert_eq!(
        ["stale.out", "new.out", "same.out", "found/a.ans"].map(read),
        ["ONE\n", "TWO\n", "THREE\r\n", "FOUR \n"]
    );
    let again = folder.json("run tool.sh --update").exits(0).document();
    assert_eq!(again["updates"], serde_json::json!([]));
}

#[test]
fn a_crash_a_timeout_and_a_broken_build_are_not_recorded() {
    let tool = "read -r how; echo partial\ncase $how in crash) kill -SEGV $$;; fail) exit 3;; hang) while :; do :; done;; esac";
    let folder = Folder::with(&[("tool.sh", tool), ("broken.sh", "if")]);
    for name in ["crash", "fail", "hang", "pass"] {
        folder.write(&format!("tests/{name}.in"), name);
    }
    folder.write("tests/crash.ans", "kept\n");
    folder.judge("run broken.sh --update").exits(1);
    assert!(!folder.path("tests/pass.ans").exists());
    let ran = folder.judge("run tool.sh --update --time-limit 200ms");
    ran.exits(1).prints("wrote 1 answer");
    assert_eq!(folder.read("tests/crash.ans"), "kept\n");
    assert_eq!(folder.read("tests/pass.ans"), "partial\n");
    assert!(!folder.path("tests/fail.ans").exists() && !folder.path("tests/hang.ans").exists());
}

#[test]
fn arguments_are_split_as_a_shell_would_and_stay_text() {
    let folder = Folder::with(&[
        ("tool.sh", "printf '[%s]' \"$@\"; cat"),
        ("tests/both.in", "in\n"),
        ("tests/both.args", "\u{feff}'a b' \\\r\n $HOME *\r\n"),
        ("tests/lone.args", "# no input\n-x"),
        ("tests/plain.in", "in\n"),
        ("judge.toml", "[problems.p]\ncases = 'tests'"),
    ]);
    folder.judge("run tool.sh --update").exits(0);
    let read = |name: &str| folder.read(&format!("tests/{name}.ans"));
    assert_eq!(
        ["both", "lone", "plain"].map(read),
        ["[a b][$HOME][*]in\n", "[-x]", "[]in\n"]
    );
    folder.judge("run tool.sh --cases tests --warm").exits(0);
    folder.write("tests/lone.args", "-y");
    folder.judge("run tool.sh").exits(1);
    folder.write("tests/lone.args", "'open");
    let ran = folder.judge("run tool.sh").exits(2);
    ran.complains("lone.args: a quote is not closed");
}

#[test]
fn only_the_files_that_the_arguments_name_can_be_read() {
    let folder = Folder::with(&[
        ("tool.sh", "cat \"$1\" \"${2#*=}\"/*; ls"),
        ("tests/a.args", "./input.txt --from=notes"),
        ("tests/input.txt", "one\n"),
        ("tests/notes/b.csv", "two\n"),
        ("tests/notes.csv", "unnamed\n"),
    ]);
    folder.judge("run tool.sh --update").exits(0);
    assert_eq!(folder.read("tests/a.ans"), "one\ntwo\ninput.txt\nnotes\n");
    folder.write("tests/input.txt", "changed\n");
    folder.judge("run tool.sh").exits(1);
}

#[test]
fn the_endings_may_be_in_capitals() {
    let folder = Folder::with(&[
        ("tool.sh", "echo \"$1\"; exit 3\n"),
        ("tests/A.IN", "\n"),
        ("tests/A.ARGS", "word\n"),
        ("tests/A.STATUS", "3\n"),
        ("tests/A.OUT", "word\n"),
    ]);
    folder.judge("run tool.sh --strict").exits(0);
}

#[test]
fn a_case_must_give_its_exit_status() {
    let folder = Folder::with(&[
        ("tool.sh", "echo usage; exit $1"),
        ("tests/a.args", "2"),
        ("tests/a.status", "2\r\n"),
    ]);
    folder.judge("run tool.sh --update").exits(0);
    assert_eq!(folder.read("tests/a.ans"), "usage\n");
    folder.write("tests/a.status", "1");
    folder
        .judge("run tool.sh")
        .exits(1)
        .prints("must exit with 1");
    folder.write("tests/a.args", "0");
    folder.json("run tool.sh").deciding_case("RE");
    folder.write("tests/a.status", "256");
    folder.judge("run tool.sh").exits(2).complains("0 to 255");
    folder
        .write("tests/a.status", "0")
        .write("tests/b.status", "1");
    folder
        .judge("run tool.sh")
        .exits(2)
        .complains("b.status has no input");
}

#[test]
fn an_update_leaves_other_cases_packages_and_the_references_answers_alone() {
    let folder = Folder::with(&[
        SHOUT,
        ("cat.sh", "cat"),
        ("tests/a.in", "a\n"),
        ("tests/b.in", "b\n"),
    ]);
    let ran = folder.judge("run tool.sh --update --reference cat.sh");
    ran.exits(2).complains("the reference disagree");
    folder.judge("run tool.sh cat.sh --update").exits(2);
    folder.judge("run tool.sh --update --case b").exits(0);
    assert!(folder.path("tests/b.ans").exists() && !folder.path("tests/a.ans").exists());

    let package = crate::kattis::package("");
    package.write(SHOUT.0, SHOUT.1);
    let ran = package.judge("run tool.sh --update");
    ran.exits(2).complains("never changes a package");
}

#[test]
fn data_that_is_named_like_a_case_is_never_overwritten() {
    let folder = Folder::with(&[
        ("tool.sh", "cat data/.hidden; cat"),
        ("tests/a.args", "data input.txt real.in"),
        ("tests/data/.hidden", "hidden\n"),
        ("tests/real.in", "real\n"),
        ("tests/real.ans", "old\n"),
    ]);
    let data = [
        "data/Makefile.in",
        "data/Makefile.out",
        "input.txt",
        "output.txt",
    ];
    for name in data {
        folder.write(&format!("tests/{name}"), "data");
    }
    folder.judge("run tool.sh --update").exits(0);
    assert_eq!(
        data.map(|it| folder.read(&format!("tests/{it}"))),
        ["data"; 4]
    );
    assert_eq!(folder.read("tests/a.ans"), "hidden\n");
    assert_eq!(folder.read("tests/real.ans"), "real\n");
}

#[test]
fn an_answer_does_not_depend_on_where_the_program_was_built() {
    let folder = Folder::with(&[
        ("tool.sh", "echo usage: $0"),
        ("tests/input/input0.txt", ""),
    ]);
    folder.judge("run tool.sh --update").exits(0);
    assert_eq!(folder.read("tests/output/output0.txt"), "usage: tool.sh\n");
    folder.write("tool.sh", "echo usage: $0 # edited");
    folder.judge("run tool.sh --warm").exits(0);
}
