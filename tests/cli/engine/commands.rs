//! `run`, `check` and `validate`: their reports and exit statuses.

use serde_json::Value;

use super::{SUM_PY, sum_problem};
use crate::support::{Folder, Ran};

/// Cases 1, 2 and 10, whose inputs are their numbers twice.
fn three_cases() -> Folder {
    let folder = Folder::new();
    for case in [1, 2, 10] {
        folder.write(&format!("cases/{case}.in"), format!("{case} {case}\n"));
        folder.write(&format!("cases/{case}.ans"), format!("{}\n", 2 * case));
    }
    folder
}

fn outline(run: &Ran) -> Vec<String> {
    let cases = run.submissions()[0]["cases"].as_array().unwrap().clone();
    let text = |case: &Value, key: &str| case[key].as_str().unwrap().to_owned();
    cases
        .iter()
        .map(|case| text(case, "name") + " " + &text(case, "verdict"))
        .collect()
}

#[test]
fn the_verdict_is_that_of_the_first_failure_in_order_at_any_number_of_jobs() {
    let folder = three_cases();
    folder.write("a.py", "import time\nn = int(input().split()[0])\nassert n != 10\ntime.sleep(0.3 * (n == 2))\nprint(2)\n");
    for jobs in [1, 2, 16] {
        let run = folder.json(&format!("run a.py --fresh -j{jobs}")).exits(1);
        assert_eq!(outline(&run), ["1 AC", "2 WA"]);
    }
    let run = folder.json("run a.py --all").exits(1);
    assert_eq!(outline(&run), ["1 AC", "2 WA", "10 RE"]);
    assert_eq!(run.verdicts(), ["WA"]);
    assert_eq!(outline(&folder.json("run a.py --case 10")), ["10 RE"]);
}

#[test]
fn declared_submissions_are_held_to_their_expectations() {
    let folder = sum_problem();
    folder.write("wrong.py", "print(4)\n");
    for (expected, status) in [("'WA'", 0), ("['TLE', 'WA']", 0), ("'AC'", 1), ("'RE'", 1)] {
        folder.write(
            "judge.toml",
            format!("[problems.p]\ncases = 'cases'\nsubmissions = {{ 'wrong.py' = {expected} }}"),
        );
        let run = folder.json("run").exits(status);
        assert_eq!(run.submissions()[0]["as_expected"], status == 0);
    }
}

#[test]
fn a_surprise_shows_its_input_diff_and_replay_without_colour() {
    let folder = sum_problem();
    let run = folder
        .write("a.py", "print(4)\n")
        .judge("run a.py --time-limit 3s")
        .exits(1);
    assert!(!run.stdout.contains('\x1b'));
    run.prints("WA on case 1, expected AC")
        .prints("│ 1 2")
        .prints("replay: judge run a.py --case 1 --time-limit 3s");
}

#[test]
fn a_broken_checker_is_the_problems_fault_and_outranks_a_surprise() {
    let folder = sum_problem();
    folder.write("a.py", SUM_PY).write("crash.py", "exit(1)\n");
    for (source, words) in [
        ("raise ValueError('oops')", "oops"),
        ("import os; os.abort()", "SIGABRT"),
        ("exit(3)", "found a fault"),
    ] {
        folder.write("check.py", source);
        let run = folder
            .json("run a.py crash.py --checker check.py")
            .exits(2)
            .complains(words)
            .complains("case 1");
        assert_eq!(run.verdicts(), ["error", "RE"]);
        assert_eq!(outline(&run), ["1 JE"]);
    }
    folder.write("check.py", "import time; time.sleep(30)");
    folder
        .judge("run a.py --checker check.py --time-limit 100s --time-multiplier 0.01")
        .exits(2)
        .complains("had not ended");
}

#[test]
fn each_protocol_passes_the_files_in_its_own_order() {
    let folder = sum_problem();
    folder.write("out", "4\n");
    for (protocol, script) in [
        ("testlib", "echo wrong answer $(cat $1 $2 $3) >&2; exit 1"),
        (
            "kattis",
            "echo $(cat $1 - $2) > $3/judgemessage.txt; exit 43",
        ),
        ("cms", "echo 0; echo $(cat $1 $3 $2) >&2"),
    ] {
        folder.write("check.sh", script);
        let line = format!(
            "check cases/1.in out --answer cases/1.ans --checker check.sh --checker-protocol {protocol}"
        );
        let document = folder.json(&line).exits(1).document();
        assert_eq!(
            [&document["verdict"], &document["message"]],
            ["WA", "1 2 4 3"]
        );
    }
}

#[test]
fn check_takes_its_answer_from_the_reference_and_its_output_from_a_pipe() {
    let folder = sum_problem();
    folder.write("a.py", SUM_PY);
    folder
        .paste("echo 3 | judge check cases/1.in - --reference a.py")
        .exits(0)
        .prints("AC");
    folder
        .judge("check cases/1.in cases/1.ans")
        .exits(2)
        .complains("--answer");
}

#[test]
fn an_invalid_case_names_its_line_and_the_constraint() {
    let folder = sum_problem();
    folder
        .write("p.spec", "a b\nwhere\n  2 <= a <= 9\n")
        .write("a.py", SUM_PY);
    let document = folder
        .json("validate cases/1.in --spec p.spec")
        .exits(1)
        .prints("2 <= a")
        .document();
    assert_eq!(document["problems"][0]["inputs"][0]["line"], 1);
    folder
        .judge("run a.py --spec p.spec")
        .exits(2)
        .complains("1.in:1")
        .complains("2 <= a");
    folder.write("valid.sh", "echo too small >&2; exit 3");
    folder
        .judge("validate --validator valid.sh")
        .exits(1)
        .prints("too small");
}

#[test]
fn json_is_one_document_whatever_goes_wrong() {
    let folder = Folder::with(&[("a.py", SUM_PY)]);
    for line in [
        "run",
        "run a.py",
        "run missing.py",
        "run --time-limit soon",
        "validate",
        "gen",
        "run -C nowhere",
    ] {
        let document = folder.json(line).exits(2).document();
        assert_eq!(document["kind"], line.split(' ').next().unwrap());
        assert!(document["errors"][0]["message"].is_string(), "{line}");
    }
    folder.write("judge.toml", "[problems.p]\ntime-limt = '1s'\n");
    let error = folder
        .json("run")
        .exits(2)
        .complains("time-limit")
        .document()["errors"][0]
        .take();
    assert_eq!([&error["line"], &error["column"]], [2, 1]);
}

#[test]
fn a_closed_stdout_is_a_clean_exit() {
    let folder = sum_problem();
    let run = folder
        .write("a.py", SUM_PY)
        .paste("set -o pipefail; judge run a.py | true");
    assert_eq!(run.exits(0).stderr, "");
}
