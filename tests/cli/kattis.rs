//! Kattis packages.

use std::os::unix::fs::symlink;

use crate::interaction::{DOUBLER, KATTIS_INTERACTOR};
use crate::support::{Folder, Ran, shared_data};

const MODERN: &str = "problem_format_version: 2025-09\nlimits: {time_limit: 2}\n";
/// Right for inputs below 10.
pub const SMALL_ONLY: &str = "read -r n\necho $((2 * n % 20))\n";

/// Doubling, with the given `problem.yaml`.
pub fn package(settings: &str) -> Folder {
    Folder::with(&[
        ("problem.yaml", settings),
        ("data/sample/1.in", "1\n"),
        ("data/sample/1.ans", "2\n"),
        ("data/secret/a/10.in", "2\n"),
        ("data/secret/a/10.ans", "4\n"),
        ("data/secret/a/9.in", "3\n"),
        ("data/secret/a/9.ans", "6\n"),
        ("data/secret/b/1.in", "50\n"),
        ("data/secret/b/1.ans", "100\n"),
        ("submissions/accepted/a.sh", DOUBLER),
    ])
}

pub fn scores(ran: &Ran) -> Vec<f64> {
    let submissions = ran.submissions().into_iter();
    submissions.filter_map(|it| it["score"].as_f64()).collect()
}

#[test]
fn folders_and_comments_give_the_expected_verdicts() {
    let folder = package("");
    folder
        .write("submissions/accepted/notes.txt", "")
        .write("submissions/accepted/b.sno", "")
        .write(
            "submissions/other/a.sh",
            "exit 1 # @EXPECTED_RESULTS@: RUN-ERROR",
        )
        .write("submissions/other/b.sh", "exit 2")
        .write("submissions/wrong_answer/a.sh", SMALL_ONLY)
        .write("input_validators/a.viva", "");
    let ran = folder.json("run").exits(0).complains("VIVA");
    let ran = ran.complains("accepted/notes.txt, other/b.sh");
    assert_eq!(ran.verdicts(), ["AC", "skipped", "RE", "WA"]);
    assert_eq!(ran.submissions()[0]["cases"][1]["name"], "secret/a/10");

    // A wrong answer may not crash, even after its first failure.
    folder.write("submissions/wrong_answer/a.sh", "read -r n; [ $n != 50 ]");
    folder.judge("run").exits(1).prints("secret/b/1 is RE");
}

#[test]
fn the_time_limit_comes_from_the_files_or_else_from_the_accepted() {
    let folder = package("problem_format_version: 2025-09\nlimits: {time_resolution: 7}");
    let limit = || folder.json("run").exits(0).document()["problems"][0]["time_limit_ms"].take();
    assert_eq!(limit(), 7000.0);
    folder.write(".timelimit", "2.5\r\n");
    assert_eq!(limit(), 2500.0);
    folder.write("domjudge-problem.ini", "timelimit='3'");
    assert_eq!(limit(), 3000.0);
}

#[test]
fn groups_pass_their_flags_to_the_validators() {
    let folder = package("validator_flags: float_tolerance 0.5");
    folder
        .write(".timelimit", "2")
        .write("a.sh", "read -r n; echo $((2 * n)).1")
        .write(
            "input_validators/v.sh",
            r#"read -r n; [ "$n" -le "$1" ] && exit 42"#,
        )
        .write("data/testdata.yaml", "input_validator_flags: 50");
    folder.judge("run a.sh").exits(0);
    folder.write(
        "data/secret/b/testdata.yaml",
        "output_validator_flags: float_tolerance 0",
    );
    let case = folder.json("run a.sh").deciding_case("WA");
    assert_eq!(case["name"], "secret/b/1");
    folder.write("data/secret/testdata.yaml", "input_validator_flags: 49");
    folder.judge("validate").exits(1).prints("b/1.in");
}

#[test]
fn submissions_yaml_adds_to_the_folders_and_replaces_them() {
    let folder = package(MODERN);
    let rules = "accepted: {permitted: [AC, WA]}
'*/small.{sh, py}':
  secret/a: {permitted: [AC]}
  secret/b: {required: [WA]}";
    folder
        .write("submissions/accepted/small.sh", SMALL_ONLY)
        .write("submissions/submissions.yaml", rules);
    folder.judge("run").exits(0);
    folder.write("submissions/accepted/small.sh", DOUBLER);
    folder
        .judge("run")
        .exits(1)
        .prints("no case of secret/b is WA");
}

#[test]
fn constants_included_files_and_case_files_reach_the_solution() {
    let folder = package(&format!("{MODERN}constants: {{factor: {{value: 2}}}}"));
    let solution = "import sys, lib\nn = int(input())\n\
                    print(open(sys.argv[1]).read() if n == 50 else n * lib.FACTOR)";
    folder
        .write("include/python3/lib.py", "FACTOR = {{factor}}")
        .write("data/secret/b/1.yaml", "args: [hint]")
        .write("data/secret/b/1.files/hint", "100")
        .write("a.py", solution);
    folder.judge("run a.py").exits(0);
}

#[test]
fn legacy_groups_are_graded_by_their_flags() {
    let folder = package("type: scoring");
    let adding = "on_reject: continue\nrange: 0 100\ngrader_flags:";
    let subtask = "on_reject: break\ngrader_flags: min\naccept_score:";
    folder
        .write(".timelimit", "2")
        .write("data/testdata.yaml", format!("{adding} ignore_sample"))
        .write(
            "data/secret/testdata.yaml",
            format!("{adding} accept_if_any_accepted"),
        )
        .write("data/secret/a/testdata.yaml", format!("{subtask} 30"))
        .write("data/secret/b/testdata.yaml", format!("{subtask} 70"))
        .write("submissions/partially_accepted/a.sh", SMALL_ONLY);
    assert_eq!(scores(&folder.json("run").exits(0)), [100.0, 30.0]);
    folder.write("submissions/partially_accepted/a.sh", DOUBLER);
    folder.judge("run").exits(1).prints("not a partial one");
}

#[test]
fn modern_groups_share_their_points_and_wait_for_what_they_require() {
    let folder = package(&format!("{MODERN}type: scoring"));
    folder
        .write(
            "data/secret/a/test_group.yaml",
            "max_score: 30\nscore_aggregation: sum",
        )
        .write(
            "data/secret/b/test_group.yaml",
            "max_score: 70\nrequire_pass: sample",
        )
        .write(
            "submissions/rejected/a.sh",
            "read -r n; echo $((n == 2 ? 0 : 2 * n))",
        )
        .write(
            "submissions/rejected/b.sh",
            "read -r n; echo $((n == 1 ? 0 : 2 * n))",
        )
        .write(
            "submissions/submissions.yaml",
            "rejected/a.sh: {secret/a: {score: 15}}",
        );
    assert_eq!(scores(&folder.json("run").exits(0)), [100.0, 85.0, 30.0]);

    folder.write(
        "output_validator/v.sh",
        r#"echo 16 >"$3/score.txt"; exit 42"#,
    );
    folder
        .judge("run")
        .exits(2)
        .complains("0 to 15 are allowed");
}

#[test]
fn an_output_validator_may_be_built_by_a_script_and_may_interact() {
    let folder = package(&format!("{MODERN}type: interactive"));
    folder
        .write(
            "output_validator/source",
            format!("#!/bin/sh\n{KATTIS_INTERACTOR}"),
        )
        .write("output_validator/build", "#!/bin/sh\ncp source run\n")
        .write("submissions/wrong_answer/a.sh", SMALL_ONLY);
    assert_eq!(folder.json("run").exits(0).verdicts(), ["AC", "WA"]);
}

#[test]
fn validate_runs_the_packages_own_tests() {
    let folder = package(MODERN);
    folder
        .write(
            "input_validators/v.sh",
            "read -r n; [ $n -gt 0 ] && exit 42",
        )
        .write("data/invalid_input/zero.in", "0\n");
    for (extension, text) in [("in", "1\n"), ("ans", "2\n"), ("out", "3\n")] {
        folder.write(&format!("data/invalid_output/a.{extension}"), text);
    }
    folder.judge("validate").exits(0).prints("2 self-tests");
    folder.write("data/invalid_input/one.in", "1\n");
    folder.judge("validate").exits(1).prints("must reject");
}

#[test]
fn what_could_change_a_verdict_is_an_error() {
    for (file, text, complaint) in [
        ("problem.yaml", "validation: custom", "output_validators/"),
        ("problem.yaml", "type: submit-answer", "not supported"),
        ("problem.yaml", "problem_format_version: 2031-01", "2031-01"),
        (
            "problem.yaml",
            "limits:\n  memory: lots",
            "problem.yaml:2:11",
        ),
        ("problem.yaml", "validator_flags: unordered", "unordered"),
        ("data/testdata.yaml", "grading: custom", "custom grader"),
        (
            "problem.yaml",
            "type: scoring\ngrading: {accept_score: 2}",
            "testdata.yaml",
        ),
        ("data/secret/c.in", "1\n", "c.ans is missing"),
    ] {
        let folder = package("");
        folder
            .write(file, text)
            .judge("run")
            .exits(2)
            .complains(complaint);
    }
}

#[test]
fn links_work_inside_the_package_and_nowhere_else() {
    let (folder, outside) = (package(MODERN), Folder::with(&[("x", "2\n")]));
    symlink("../sample/1.in", folder.path("data/secret/c.in")).unwrap();
    symlink("../sample/1.ans", folder.path("data/secret/c.ans")).unwrap();
    folder.judge("run").exits(0).prints("5 cases");
    symlink(outside.path("x"), folder.path("data/secret/d.in")).unwrap();
    folder
        .judge("run")
        .exits(2)
        .complains("outside the package");
}

#[test]
fn the_shared_packages_are_judged_by_their_own_settings() {
    let contest = shared_data!("icpc");
    let sum = "import sys\nv = list(map(float, sys.stdin.read().split()[1:]))\n\
               total = sum(q * y for q, y in zip(v[::2], v[1::2]))\n";
    let folder = Folder::with(&[
        ("near.py", &format!("{sum}print(total + 0.0005)")),
        ("far.py", &format!("{sum}print(total + 0.002)")),
    ]);
    let mut command = folder.command("run near.py far.py -p qaly --format json -C");
    assert_eq!(Ran::of(command.arg(contest)).verdicts(), ["AC", "WA"]);
}

#[test]
fn included_files_are_merged_and_lie_in_the_working_folder() {
    let folder = package("problem_format_version: draft\nlimits: {time_limit: 2}");
    let source = "import lib\nprint(int(input()) * lib.A * int(open('factor.txt').read()))";
    folder
        .write("include/default/lib.py", "A = 0")
        .write("include/default/other.py", "A = 1")
        .write("include/default/factor.txt", "2")
        .write("include/python3/lib.py", "from other import A")
        .write("a.py", source)
        .write("b/main.sh", "read -r n; echo $((n * $(cat own.txt)))")
        .write("b/own.txt", "2");
    folder.judge("run a.py b").exits(0);
}

#[test]
fn an_input_validator_runs_among_its_own_files_and_the_cases() {
    let folder = package(MODERN);
    let run =
        "#!/bin/sh\nread -r n; [ $n -le $(cat limit) ] && { [ $n != 50 ] || cat hint; } && exit 42";
    folder
        .write("input_validators/v/run", run)
        .write("input_validators/v/limit", "50")
        .write("data/secret/b/1.files/hint", "");
    folder.judge("validate").exits(0);
}

#[test]
fn an_output_validator_gets_the_time_that_the_package_states() {
    let folder = package("validation: custom\nlimits: {validation_time: 9000}");
    // The multiplier cuts the usual 10 s to 0.1 s.
    let slow = "import time\nwhile time.process_time() < 0.8: pass\nexit(42)";
    folder
        .write("output_validators/v.py", slow)
        .write("1", "1\n");
    folder
        .judge("check 1 1 --answer 1 --time-limit 1 --time-multiplier 0.01")
        .exits(0);
}

#[test]
fn stderr_counts_as_output_only_in_the_new_format() {
    let verdict = |version: &str, bytes: u32| {
        let folder = package(&format!(
            "problem_format_version: {version}\nlimits: {{output: 1, time_limit: 5}}"
        ));
        folder.write("a.sh", format!("head -c {bytes} /dev/zero >&2\n{DOUBLER}"));
        folder.json("run a.sh").verdicts()
    };
    assert_eq!(verdict("legacy", 3 << 20), ["AC"]);
    assert_eq!(verdict("2025-09", (1 << 20) - 4), ["AC"]);
    assert_eq!(verdict("2025-09", 1 << 20), ["OLE"]);
}

#[test]
fn an_expected_message_is_sought_in_the_whole_message() {
    let folder = package(MODERN);
    let validator = r#"{ seq 3000; echo needle; } >"$3/judgemessage.txt"; exit 42"#;
    folder.write("output_validator/v.sh", validator);
    for (message, status) in [("needle", 0), ("thread", 1), ("2999", 0)] {
        folder.write(
            "submissions/submissions.yaml",
            format!("accepted/a.sh: {{message: '{message}'}}"),
        );
        folder.judge("run").exits(status);
    }
}

#[test]
fn the_table_of_languages_applies_to_a_packages_submissions() {
    let folder = package(MODERN);
    let table = "[languages.pypy3]\nextensions = ['py']\nrun = ['sh', '{main}']\n\
                 [languages.dash]\nextensions = ['dash']\nrun = ['sh', '{main}']";
    folder
        .write("judge.toml", table)
        .write("submissions/accepted/b.py", DOUBLER)
        .write("submissions/accepted/c.dash", DOUBLER);
    assert_eq!(folder.json("run").exits(0).verdicts(), ["AC"; 3]);
}

#[test]
fn a_solution_in_another_language_or_over_the_code_limit_is_refused() {
    let folder = package("languages: bash\nlimits: {code: 1, time_limit: 2}");
    folder
        .write("a.py", "print(2 * int(input()))")
        .write("a.sh", DOUBLER)
        .write("b.sh", format!("{DOUBLER}{}", "#".repeat(1024)));
    let ran = folder.json("run a.py a.sh b.sh").prints("allows only bash");
    assert_eq!(ran.verdicts(), ["CE", "AC", "CE"]);
}

#[test]
fn an_invalid_output_is_checked_as_it_is() {
    let folder = package(MODERN);
    folder.write("input_validators/v.sh", "exit 42").write(
        "output_validator/v.sh",
        r#"cmp -s - "$2" && exit 42; exit 43"#,
    );
    for (extension, text) in [("in", "1\n"), ("ans", "2\n"), ("out", "2")] {
        folder.write(&format!("data/invalid_output/a.{extension}"), text);
    }
    folder.judge("validate").exits(0).prints("1 self-test");
}

#[test]
fn checktestdata_runs_if_it_is_installed_and_else_its_tests_are_skipped() {
    let folder = package(MODERN);
    folder
        .write("input_validators/other.sh", "exit 42")
        .write("input_validators/v.ctd", "60")
        .write("data/invalid_input/big.in", "70\n");
    let with_path = |path: String| Ran::of(folder.command("validate").env("PATH", path));
    let tools = Folder::new();
    let bash = folder.paste("command -v bash").stdout;
    symlink(bash.trim(), tools.path("bash")).unwrap();
    with_path(tools.root().display().to_string())
        .exits(2)
        .complains("big.in");

    // A stand-in, whose scripts hold only the largest valid number.
    tools.write(
        "checktestdata",
        "#!/bin/sh\nread -r n; read -r most <\"$1\"; [ $n -le $most ]",
    );
    tools.paste("chmod +x checktestdata").exits(0);
    // The machine's own `pyctd` would be preferred, so it is kept off the path.
    with_path(tools.root().display().to_string()).exits(0);
    let path = format!(
        "{}:{}",
        tools.root().display(),
        std::env::var("PATH").unwrap()
    );
    // A stand-in for `pyctd SCRIPT --convert PROGRAM`.
    let program = "import os; os._exit(42 if int(input()) <= $most else 43)";
    let converter = format!("#!/bin/sh\nread -r most <\"$1\"; echo \"{program}\" >\"$3\"");
    tools.write("pyctd", converter);
    tools.paste("chmod +x pyctd; rm checktestdata").exits(0);
    with_path(path.clone()).exits(0);
    Ran::of(folder.command("export kattis out").env("PATH", &path)).exits(0);
    assert_eq!(
        folder.read("out/input_validators/validator2.ctd").trim(),
        "60"
    );
    folder.write("input_validators/v.ctd", "80");
    with_path(path).exits(1).prints("must reject");
}

#[test]
fn domjudges_expected_score_is_a_verdict_or_a_score() {
    let folder = package("type: scoring\nlimits: {time_limit: 2}");
    for (expected, status) in [("CORRECT", 0), ("WRONG-ANSWER", 1), ("4", 0), ("3.5", 1)] {
        folder.write(
            "submissions/other/a.sh",
            format!("# @EXPECTED_SCORE@: {expected}\n{DOUBLER}"),
        );
        assert_eq!(
            folder.json("run").exits(status).verdicts(),
            ["AC"; 2],
            "{expected}"
        );
    }
}

#[test]
fn a_link_may_lead_elsewhere_in_a_contest_that_is_named() {
    let folder = Folder::with(&[
        (
            "contest/p/problem.yaml",
            "validation: custom\nlimits: {time_limit: 2}",
        ),
        ("contest/p/data/secret/1.in", "1\n"),
        ("contest/p/data/secret/1.ans", "2\n"),
        ("contest/p/submissions/accepted/a.sh", DOUBLER),
        (
            "contest/p/output_validators/v/v.c",
            "#include \"shared.h\"\nint main() { return STATUS; }",
        ),
        ("contest/shared.h", "#define STATUS 42\n"),
        ("contest/.git/shared.h", "#define STATUS 42\n"),
        ("shared.h", "#define STATUS 42\n"),
    ]);
    let link = |target: &str| {
        let path = folder.path("contest/p/output_validators/v/shared.h");
        let _ = std::fs::remove_file(&path);
        symlink(format!("../../../{target}"), path).unwrap();
    };
    link("shared.h");
    folder.judge("run -C contest").exits(0);
    folder.paste("cd contest && judge run -C . -p p").exits(0);
    folder.paste("cd contest && judge run").exits(2);
    folder
        .judge("run -C contest/p")
        .exits(2)
        .complains("outside the package");
    for target in ["../shared.h", ".git/shared.h"] {
        link(target);
        folder
            .judge("run -C contest")
            .exits(2)
            .complains("outside the package");
    }
}
