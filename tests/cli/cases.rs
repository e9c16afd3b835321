//! Which cases are run, and what is said of those that are not run or not checked.

use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};

use crate::support::{Folder, Ran};

const SUM: &str = "read a b; echo $((a + b))";

/// "Add two numbers", with `a.sh` and the given pairs of an input's and an answer's name.
fn sums(files: &[(&str, &str)]) -> Folder {
    let folder = Folder::with(&[("a.sh", SUM)]);
    for (input, answer) in files {
        folder.write(&format!("cases/{input}"), "1 2\n");
        folder.write(&format!("cases/{answer}"), "3\n");
    }
    folder
}

fn names(ran: &Ran) -> Vec<String> {
    let cases = ran.submissions()[0]["cases"].as_array().unwrap().clone();
    let name = |case: &serde_json::Value| case["name"].as_str().unwrap().to_owned();
    cases.iter().map(name).collect()
}

#[test]
fn the_namings_of_other_tools_are_read_side_by_side() {
    let folder = sums(&[
        ("1.in", "1.out"),
        ("2.IN", "2.OUT"),
        ("in3.txt", "ans3.txt"),
        ("a.in.4", "a.out.4"),
        ("T5/SUM.INP", "T5/SUM.OUT"),
        ("test_input.txt", "test_output.txt"),
    ]);
    let ran = folder.json("run a.sh --strict").exits(0);
    assert_eq!(names(&ran), ["1", "2", "3", "T5/SUM", "a.4", "test"]);
}

#[test]
fn what_looks_like_a_case_and_is_left_out_is_named() {
    let folder = sums(&[("1.in", "1.out"), ("my_input.txt", "out9.txt")]);
    let ran = folder.judge("run a.sh").exits(2);
    ran.complains("my_input.txt looks like an input")
        .complains("out9.txt has no input");
}

#[test]
fn a_case_of_ones_own_in_generated_is_named() {
    let folder = sums(&[("generated/mine.in", "generated/mine.ans")]);
    let rule = "generate = [{ name = 'r', program = 'echo 1 2' }]";
    folder.write(
        "judge.toml",
        format!("[problems.p]\ncases = 'cases'\nreference = 'a.sh'\n{rule}"),
    );
    folder
        .judge("run a.sh")
        .exits(2)
        .complains("mine.in is left out");
}

#[test]
fn a_pipe_among_the_cases_is_an_error_and_no_hang() {
    for pipe in ["1.in", "1.ans"] {
        let folder = sums(&[("1.in", "1.ans")]);
        let ran = folder.paste(&format!(
            "rm cases/{pipe}; mkfifo cases/{pipe}; timeout 60 judge run a.sh"
        ));
        ran.exits(2).complains(pipe).complains("not a regular file");
    }
    let folder = Folder::with(&[("p.spec", "n\n")]);
    folder
        .paste("judge validate <(echo 1) --spec p.spec")
        .exits(0);
}

#[test]
fn cases_may_come_in_a_zip() {
    let folder = sums(&[("1.in", "1.ans"), ("big/2.in", "big/2.ans")]);
    folder
        .paste("python3 -m zipfile -c tests.zip cases && rm -r cases")
        .exits(0);
    assert_eq!(
        names(&folder.json("run a.sh --cases tests.zip").exits(0)),
        ["1", "big/2"]
    );
}

#[test]
fn case_takes_a_glob_unless_a_case_has_that_very_name() {
    let folder = sums(&[
        ("a1.in", "a1.ans"),
        ("a2.in", "a2.ans"),
        ("b/c.in", "b/c.ans"),
        ("a[1].in", "a[1].ans"),
    ]);
    for (pattern, chosen) in [
        ("a?", &["a1", "a2"][..]),
        ("b*", &["b/c"]),
        ("a[1]", &["a[1]"]),
    ] {
        assert_eq!(
            names(&folder.json(&format!("run a.sh --case '{pattern}'"))),
            chosen
        );
    }
    folder
        .judge("run a.sh --case 'z*'")
        .exits(2)
        .complains("no case `z*`");
}

#[test]
fn a_case_with_no_answer_is_run_and_shown_but_not_checked() {
    let folder = sums(&[("1.in", "1.ans")]);
    folder.write("cases/2.in", "40 2\n");
    for _stored in [false, true] {
        let ran = folder
            .judge("run a.sh")
            .exits(2)
            .complains("case 2 is not checked");
        ran.prints("not checked on case 2").prints("│ 42");
    }
    assert_eq!(
        folder.json("run a.sh").deciding_case("AC")["unchecked"],
        true
    );
    folder.write("crash.sh", "read a b; echo 3; exit $((a == 40))");
    assert_eq!(
        folder.json("run crash.sh").exits(1).deciding_case("RE")["name"],
        "2"
    );

    folder.write("cases/2.ans", "");
    folder.json("run a.sh").deciding_case("WA");
    folder
        .paste("rm cases/*.ans; judge run a.sh")
        .exits(2)
        .prints("│ 42");
}

#[test]
fn a_generator_that_prints_nothing_is_an_error() {
    let folder = Folder::with(&[("a.sh", SUM), ("gen.sh", "echo 1 2 > p1.in")]);
    let rule = "generate = [{ name = 'r', program = 'gen.sh' }]";
    folder.write(
        "judge.toml",
        format!("[problems.p]\nreference = 'a.sh'\n{rule}"),
    );
    let ran = folder.judge("gen").exits(2);
    ran.complains("gen.sh printed nothing").complains("p1.in");
    assert!(!folder.path("cases").exists());
    folder.write(
        "p.spec",
        "repeat t until end:\n  a b\nwhere\n  0 <= t <= 5\n",
    );
    folder.judge("gen --spec p.spec").exits(0);
}

#[test]
fn a_skipped_validator_is_not_all_valid() {
    let folder = sums(&[("1.in", "1.ans")]);
    let language = "[languages.v]\nextensions = ['v']\nrun = ['no-such-tool', '{main}']";
    folder.write("p.spec", "a b\n").write("a.v", "");
    folder.write(
        "judge.toml",
        format!("[problems.p]\ncases = 'cases'\nspec = 'p.spec'\nvalidators = ['a.v']\n{language}"),
    );
    folder
        .judge("validate")
        .exits(2)
        .prints("1 validator skipped");
    for line in ["validate", "gen", "run a.sh --strict"] {
        folder
            .judge(line)
            .exits(2)
            .complains("no input was checked by the validator a.v");
    }
}

#[test]
fn an_audit_that_could_not_do_its_work_fails() {
    let folder = sums(&[("1.in", "1.ans")]);
    folder.write(
        "judge.toml",
        "[problems.p]\ncases = 'cases'\nsubmissions = { 'a.py' = 'AC' }",
    );
    folder.write("a.py", "print(4)");
    folder
        .judge("audit --only mutants")
        .exits(2)
        .complains("no mutant was tried");

    folder
        .judge("audit --only time")
        .exits(2)
        .complains("a.py is not audited: it should pass, but gets WA");
}

#[test]
fn scores_are_shown_to_two_decimals() {
    let folder = sums(&[("1.in", "1.ans"), ("2.in", "2.ans"), ("3.in", "3.ans")]);
    let group = "groups = [{ name = 'g', cases = '*', points = 55, scoring = 'sum' }]";
    folder.write(
        "judge.toml",
        format!("[problems.p]\ncases = 'cases'\n{group}"),
    );
    folder.write("cases/3.ans", "4\n");
    let ran = folder.judge("run a.sh").exits(1).prints("WA 36.67/55");
    assert!(!ran.stdout.contains("36.666"), "{ran}");
}

#[test]
fn an_interrupted_run_prints_the_results_so_far() {
    let (folder, temp) = (sums(&[("1.in", "1.ans"), ("2.in", "2.ans")]), Folder::new());
    folder.write("cases/2.in", "0 3\n");
    folder.write(
        "hang.sh",
        "read a b; [ $a = 0 ] && touch started && sleep 100; echo 3",
    );
    let mut command =
        folder.command("run a.sh hang.sh -j1 --fresh --time-limit 100s --format json");
    let judge = command
        .env("TMPDIR", temp.root())
        .stdout(Stdio::piped())
        .stderr(Stdio::null());
    let mut judge = judge.spawn().unwrap();
    let has_started = || {
        let mut folders = std::fs::read_dir(temp.root()).unwrap().flatten();
        folders.any(|work| work.path().join("started").exists())
    };
    while !has_started() && judge.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    kill_process(Pid::from_child(&judge), Signal::INT).unwrap();
    let output = judge.wait_with_output().unwrap();
    let ran = Ran {
        status: output.status.code().unwrap_or(-1),
        stdout: String::from_utf8(output.stdout).unwrap(),
        stderr: String::new(),
    };
    assert_eq!(ran.verdicts(), ["AC", "error"]);
    assert_eq!(ran.submissions()[1]["message"], "interrupted after 1 case");
    assert_eq!(
        ran.exits(2).document()["errors"][0]["message"],
        "interrupted"
    );
}
