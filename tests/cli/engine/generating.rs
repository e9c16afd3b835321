//! `judge gen`, and what may be written below `cases/`.

use super::SUM_PY;
use crate::support::Folder;

const DRAWN: &str = "[[problems.p.generate]]\nname = 'drawn'\ncount = 3\n";
const PRINTED: &str =
    "[[problems.p.generate]]\nname = 'printed'\nprogram = 'gen.sh'\nargs = '{1,2} {seed}'\n";
const FIRST: &str = "cases/p/generated/printed-1.in";

fn configure(folder: &Folder, rules: &[&str]) {
    let problem =
        "[problems.p]\nspec = 'p.spec'\nreference = 'sum.py'\nsubmissions = { 'sum.py' = 'AC' }\n";
    folder.write("judge.toml", problem.to_owned() + &rules.concat());
}

fn problem() -> Folder {
    let spec = "a b\nwhere\n  0 <= a, b < 2^31\n";
    let folder = Folder::with(&[
        ("p.spec", spec),
        ("sum.py", SUM_PY),
        ("gen.sh", "echo $1 $2\n"),
    ]);
    configure(&folder, &[DRAWN, PRINTED]);
    folder
}

#[test]
fn run_and_check_write_nothing_and_gen_makes_check_pass() {
    let folder = problem();
    folder.judge("run --strict").exits(0).prints("5 cases");
    folder.judge("gen --check").exits(1).prints("missing");
    assert!(!folder.path("cases").exists());
    folder.judge("gen -j1").exits(0);
    folder.judge("gen --check -j7").exits(0);
    folder.write(FIRST, folder.read(FIRST).replace('\n', "\r\n"));
    folder.judge("gen --check").exits(0);
}

#[test]
fn a_stale_file_is_a_diff_a_warning_or_an_error_and_is_never_judged() {
    let folder = problem();
    folder.judge("gen").exits(0);
    let right = folder.read(FIRST);
    folder.write(FIRST, "77 77\n");
    folder
        .judge("gen --check")
        .exits(1)
        .prints("printed-1.in")
        .prints("77 77");
    folder.judge("run").exits(0).complains("is stale");
    folder.judge("run --strict").exits(2);
    folder.judge("gen").exits(0);
    assert_eq!(folder.read(FIRST), right);
}

#[test]
fn rules_come_and_go_without_touching_other_files() {
    let folder = problem();
    folder.judge("gen").exits(0);
    let printed = folder.read(FIRST);
    folder
        .write("cases/p/generated/notes.txt", "mine")
        .write("cases/p/generated/drawn-2.in", "5 5\n");
    configure(&folder, &[PRINTED]);
    folder.judge("gen").exits(0).complains("it was edited");
    assert_eq!(folder.read(FIRST), printed);
    assert!(!folder.path("cases/p/generated/drawn-1.in").exists());
    assert_eq!(folder.read("cases/p/generated/notes.txt"), "mine");

    configure(&folder, &[DRAWN, PRINTED]);
    folder
        .judge("gen")
        .exits(2)
        .complains("did not write this one");
    assert_eq!(folder.read("cases/p/generated/drawn-2.in"), "5 5\n");
}

#[test]
fn a_broken_program_is_named_with_its_case_and_the_files_stay() {
    for (file, source, words) in [
        (
            "gen.sh",
            "echo 9 9; [ $1 = 1 ] || { echo out of ideas >&2; exit 5; }",
            ["printed-2", "out of ideas"],
        ),
        ("gen.sh", "echo -1 0", ["printed-1", "0 <= a"]),
        ("gen.sh", "sleep 30", ["printed-1", "had not ended"]),
        (
            "sum.py",
            "raise ValueError('no idea')",
            ["drawn-1", "no idea"],
        ),
        ("sum.py", "print(", ["does not compile", "SyntaxError"]),
    ] {
        let folder = problem();
        folder.judge("gen").exits(0);
        let before = folder.read(FIRST);
        let run = folder
            .write(file, source)
            .judge("gen --time-multiplier 0.05");
        run.exits(2).complains(words[0]).complains(words[1]);
        assert_eq!(folder.read(FIRST), before);
    }
}

#[test]
fn an_answer_file_is_checked_against_the_reference_and_kept() {
    let folder = problem();
    folder
        .write("cases/p/mine.in", "1 2\n")
        .write("cases/p/mine.ans", "4\n");
    for command in ["gen", "run"] {
        folder
            .judge(command)
            .exits(2)
            .complains("mine.ans")
            .complains("disagree");
    }
    assert_eq!(folder.read("cases/p/mine.ans"), "4\n");
}

#[test]
fn slips_that_would_weaken_a_suite_in_silence_are_warned_of() {
    let folder = problem();
    folder
        .write("cases/p/found/a.in", "1 2\n")
        .write("cases/p/found/a.ans", "4\n");
    folder.write("check.sh", "read a b < $1; [ $(cat $2) = $((a + b)) ]\n");
    configure(
        &folder,
        &[DRAWN, "[[problems.p.groups]]\nname = 'drawn'\npoints = 1\n"],
    );
    for _ in ["made", "stored"] {
        let run = folder.judge("run --checker check.sh").exits(0);
        run.complains("rejects this answer as an output")
            .complains("found/a is in no group");
    }
    configure(&folder, &["cases = 'case'\n", DRAWN]);
    folder
        .judge("run")
        .exits(2)
        .complains("did you mean `cases`?");
}

#[test]
fn a_generator_that_ignores_its_seed_is_warned_of() {
    let folder = problem();
    folder.write("gen.sh", "echo 1 1\n");
    folder
        .judge("gen")
        .exits(0)
        .complains("printed-2 = printed-1");
}
