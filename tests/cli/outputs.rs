//! `output-spec` and scoring programs, with the examples of the docs.

use crate::docs::files_of;
use crate::support::{Folder, checkout};

const SCORED: &str = "checker = 'score.py'\nchecker-protocol = 'score'";

/// A problem of `input.spec` and `output.spec`, with one case.
fn problem(settings: &str, input: &str, answer: &str) -> Folder {
    let table = "[problems.p]\nspec = 'input.spec'\noutput-spec = 'output.spec'";
    Folder::with(&[
        ("judge.toml", &format!("{table}\n{settings}\n")),
        ("cases/p/1.in", input),
        ("cases/p/1.ans", answer),
    ])
}

/// One of the examples of docs/outputs.md.
fn example(name: &str, settings: &str, input: &str, answer: &str) -> Folder {
    let folder = problem(settings, input, answer);
    for (path, text) in files_of("docs/outputs.md") {
        if let Some(file) = path.strip_prefix(&format!("{name}/")) {
            folder.write(file, text);
        }
    }
    folder
}

fn pair() -> Folder {
    example("pair", "", "4 9\n2 3 6 7\n", "1 4\n")
}

fn path() -> Folder {
    let input = "5 6\n1 2 1\n2 5 3\n1 3 2\n3 5 2\n1 5 9\n2 4 1\n";
    example(
        "path",
        &format!("{SCORED}\nobjective = 'min'"),
        input,
        "3\n1 2 5\n",
    )
}

/// A problem whose input is a number `n`.
fn small(settings: &str, output_spec: &str, answer: &str) -> Folder {
    let folder = problem(settings, "2\n", answer);
    folder.write("input.spec", "n\nwhere 1 <= n <= 9");
    folder.write("output.spec", output_spec);
    folder
}

/// Each output gets its verdict, with a message that holds the text after the verdict.
#[track_caller]
fn assert_rulings(folder: &Folder, flags: &str, rulings: &[(&str, &str)]) {
    for (output, ruling) in rulings {
        folder.write("out", output);
        let ran = folder.json(&format!(
            "check cases/p/1.in out --answer cases/p/1.ans {flags}"
        ));
        let (result, (verdict, part)) = (ran.document(), ruling.split_at(2));
        assert_eq!(result["verdict"], verdict, "{output:?}: {ran}");
        let message = result["message"].as_str().unwrap();
        assert!(message.contains(part.trim()), "{output:?}: {ran}");
    }
}

#[test]
fn a_description_alone_checks_a_pair_with_a_given_sum() {
    let shown = "WA line 1: s = 9, i = 1, j = 2, a[1] = 2, a[2] = 3 breaks `a[i] + a[j] = s`";
    let rulings = [
        ("2 3", "AC"),
        ("\u{feff}\r\n 2\t\r\n\r\n3 \r\n\r\n", "AC"),
        ("1 2\n", shown),
        ("2\n5\n", "WA line 2: n = 4, j = 5 breaks `1 <= i < j <= n`"),
        ("2\n", "WA expected `j`, found the end of the output"),
        (
            "2 3\n4\n",
            "WA line 2: expected the end of the output, found \"4\"",
        ),
        ("2 03\n", "WA leading zero"),
    ];
    let folder = pair();
    assert_rulings(&folder, "", &rulings);
    assert_rulings(
        &folder,
        "--checker tokens",
        &[("2 3", "WA expected `1`"), ("1 2", shown)],
    );
    folder.write("output.spec", "i j\nwhere a[i] + a[j] = s");
    assert_rulings(
        &folder,
        "",
        &[("0 0", "WA i = 0, j = 0 is out of range in")],
    );
    folder.write("cases/p/1.ans", "1 2\n");
    assert_rulings(
        &folder,
        "",
        &[("2 3", "JE the answer is not as described: line 1")],
    );
}

#[test]
fn a_description_alone_needs_no_answers() {
    let folder = pair();
    std::fs::remove_file(folder.path("cases/p/1.ans")).unwrap();
    folder
        .write("right.sh", "echo 2 3")
        .write("wrong.sh", "echo 1 2")
        .write("out", "1 4");
    assert_eq!(
        folder.json("run right.sh wrong.sh").exits(1).verdicts(),
        ["AC", "WA"]
    );
    folder.judge("check cases/p/1.in out").exits(0);
    folder
        .judge("stress wrong.sh --runs 50")
        .exits(1)
        .prints("breaks `a[i] + a[j] = s`");
}

#[test]
fn a_shortest_path_or_none() {
    let folder = path();
    let rulings = [
        ("3 1 3 5", "AC"),
        ("2\n1 5\n", "WA value is 9, and the answer's 4"),
        ("3\n1 4 5\n", "WA no edge joins 1 and 4"),
        ("3\n1 x 5\n", "WA line 2: path = \"x\" is not an integer"),
        (
            "-1\n",
            "WA the output says `-1`, but the answer has a solution",
        ),
        ("-12\n", "WA line 1"),
        (
            "9000000000000000000\n1 5\n",
            "WA line 1: n = 5, k = 9000000000000000000 breaks",
        ),
    ];
    assert_rulings(&folder, "", &rulings);
    folder.write("cases/p/1.ans", "2\n1 5\n");
    assert_rulings(&folder, "", &[("3\n1 3 5\n", "JE the answer is wrong")]);
    folder.write("cases/p/1.ans", "-1\n");
    let rulings = [
        ("-1", "AC"),
        ("3 1 4 5", "WA no edge"),
        ("2 1 5", "JE the answer says `-1`"),
    ];
    assert_rulings(&folder, "", &rulings);
}

#[test]
fn a_topological_order() {
    let folder = example("order", SCORED, "3 2\n1 2\n1 3\n", "1 2 3\n");
    let rulings = [
        ("1\n3\n2\n", "AC"),
        ("2 1 3\n", "WA 1 must come before 2"),
        ("1 2 2\n", "WA breaks `permutation order`"),
    ];
    assert_rulings(&folder, "", &rulings);
}

#[test]
fn a_real_valued_optimum_in_several_tests() {
    let settings = format!("{SCORED}\nobjective = 'min:1e-6'");
    let input = "2\n1\n0 0\n2\n0 0\n1 1\n";
    let folder = example("centre", &settings, input, "0 0\n0.5 0.5\n");
    let rulings = [
        ("-0.000 1e-8\n.5 0.5000001234567890123\n", "AC"),
        ("0 0\n0.5 0.501\n", "WA test 2: the output's value is 0.707"),
        ("0 0\n0.5 nan\n", "WA line 2: cy = \"nan\" is not a number"),
    ];
    assert_rulings(&folder, "", &rulings);
    assert_rulings(
        &folder,
        "--objective min:0.01",
        &[("0 0\n0.5 0.501\n", "AC")],
    );
}

#[test]
fn constraints_can_use_the_answer_in_each_test() {
    let spec = "repeat n:\n  either: \"No way\"\n  or: k b[k]\nwhere\n  k = answer.k; distinct b";
    let rulings = [
        ("No  way\n2 8 9\n", "AC"),
        ("No way\n1 8\n", "WA line 2: answer.k = 2, k = 1"),
        ("No way\nNo way\n", "WA test 2: the output says `No way`"),
        ("1 5\n2 8 9\n", "WA test 1: the output has a solution"),
    ];
    assert_rulings(&small("", spec, "No way\n2 3 4\n"), "", &rulings);
}

#[test]
fn values_reach_the_program_as_json() {
    let spec =
        "repeat n:\n  case found:\n    YES x b[]\n    NO\ns\nwhere\n  decimals x 2; s in [^ ]+";
    let answer = "YES 2 7 8\nNO\n\"\\\n";
    let folder = small(SCORED, spec, answer);
    folder.write("score.py", "import sys\nsys.exit(sys.stdin.read())");
    let json = r#"JE {"input":{"n":2},"output":{"found":["YES","NO"],"x":[2.0,null],"b":[[7,8],null],"s":"\"\\"}}"#;
    assert_rulings(&folder, "", &[(answer, json)]);
    folder.write("score.py", "");
    assert_rulings(
        &folder,
        "",
        &[("NO NO s", "WA test 1: the output says `NO`")],
    );
}

#[test]
fn values_are_compared_by_the_objective() {
    let answer = "123456789012345678901234567890123456789012345";
    let folder = small(SCORED, "x\nwhere x in [^ ]+", answer);
    folder.write(
        "score.py",
        "import json\nprint(json.loads(input())['output']['x'])",
    );
    let (less, more) = (answer.replace("9012345", "9012344"), format!("{answer}0"));
    assert_rulings(
        &folder,
        "",
        &[(&format!("{answer}.0"), "AC"), (&less, "WA"), (&more, "WA")],
    );
    let rulings = [
        (&*less, "WA"),
        (&more, "JE"),
        ("-inf", "WA"),
        ("None", "WA"),
    ];
    assert_rulings(&folder, "--objective max", &rulings);
    folder.write("cases/p/1.ans", "-2.5");
    let rulings = [
        ("-2.5000001", "AC"),
        ("-2.49", "WA"),
        ("-3", "JE"),
        ("nan", "JE a number is due"),
    ];
    assert_rulings(&folder, "--objective min", &rulings);
}

#[test]
fn a_broken_scoring_program_gives_je_with_the_case() {
    for (fault, complaint) in [
        ("raise KeyError('x' * 100000)", "the checker crashed"),
        ("sys.exit(2)", "code 2"),
        ("sys.exit()", "printed no value"),
        ("print('debug')", "\"debug\" where a number is due"),
        ("print(1)", "printed 2 and 1"),
        ("while True: pass", "still running"),
    ] {
        let folder = small(&format!("{SCORED}\nobjective = 'min'"), "x", "1\n");
        let program = format!("import sys\nif '\"x\":5' in input():\n    {fault}\nprint(1)");
        folder.write("score.py", program).write("five.sh", "echo 5");
        let scale = if fault.starts_with("while") { 0.2 } else { 1.0 };
        let ran = folder.judge(&format!(
            "run five.sh --time-limit 1s --time-multiplier {scale}"
        ));
        ran.exits(2)
            .complains("case 1, judging five.sh: the checker")
            .complains(complaint);
    }
}

#[test]
fn an_answer_is_scored_once() {
    // A second run would give the same solution another value.
    let folder = small(SCORED, "x", "1\n");
    folder.write("score.py", "import time\nprint(time.time_ns())");
    assert_rulings(&folder, "", &[("1", "AC"), ("2", "WA")]);
}

#[test]
fn a_mistake_in_the_settings_is_named() {
    let check = |folder: Folder| folder.judge("check cases/p/1.in cases/p/1.ans").exits(2);
    check(small("", "k\r\nwhere\r\n  k <= answer.m\r\n", "1")).complains("output.spec:3:8");
    check(small("", "k\nn\n", "1"))
        .complains("output.spec:2:1")
        .complains("declared twice");
    check(small("", "# Nothing yet\n", "1")).complains("names no output");
    check(small("objective = 'least'", "k", "1")).complains("judge.toml:4");
    check(small("objective = 'min'", "k", "1")).complains("needs a scoring program");
    check(small("checker-protocol = 'score'", "k", "1")).complains("needs a scoring program");
    let folder = small("", "k", "1");
    folder
        .write("judge.toml", format!("[problems.p]\n{SCORED}"))
        .write("score.py", "");
    check(folder).complains("needs `spec` and `output-spec`");
}

#[test]
fn the_guides_fridge_checker_agrees_with_the_shipped_one() {
    let folder = Folder::new();
    let mut lines = 0;
    for (path, text) in files_of("docs/guide-setter.md") {
        if let Some(name) = path.strip_prefix("fridge/") {
            lines += text.lines().count();
            folder.write(name, text);
        }
    }
    assert!((10..=20).contains(&lines), "{lines}");
    let keys = folder.read("judge.toml");
    let shipped = |path: &str| checkout().join(path).display().to_string();
    let (spec, cases) = (shipped("generators/fridge.spec"), shipped("cases/fridge"));
    let table = format!("[problems.p]\nspec = {spec:?}\ncases = {cases:?}");
    let mut solutions = "[problems.p.submissions]\n".to_owned();
    for seed in 1..=6 {
        let source = shipped("tests/fixtures/outputs/presses.c");
        solutions += &format!(
            "s{seed} = {{ path = {source:?}, flags = ['-DSEED={seed}'], expect = 'WA' }}\n"
        );
    }
    let verdicts = |keys: &str| {
        folder.write("judge.toml", format!("{table}\n{keys}\n{solutions}"));
        let submissions = folder.json("run --all").exits(0).submissions();
        let cases = submissions
            .iter()
            .flat_map(|it| it["cases"].as_array().unwrap());
        Vec::from_iter(cases.map(|case| case["verdict"].as_str().unwrap().to_owned()))
    };
    let expected = verdicts(&format!("checker = {:?}", shipped("checkers/fridge.rs")));
    assert_eq!(verdicts(&keys), expected);
    let count = |verdict: &str| expected.iter().filter(|it| *it == verdict).count();
    assert!(count("AC") > 150 && count("WA") > 150);
}

fn findings(folder: &Folder) -> Vec<String> {
    let report = folder.json("audit --only checker").exits(0).document();
    let findings = report["problems"][0]["findings"].as_array().unwrap().iter();
    Vec::from_iter(findings.map(|it| it["id"].as_str().unwrap().to_owned()))
}

#[test]
fn the_audit_finds_a_weak_simulation() {
    let has = |found: &[String], id: &str| found.iter().any(|it| it == id);
    let folder = path();
    folder.write("cases/p/1.in", "5 3\n1 2 1\n2 3 1\n3 5 1\n");
    folder.write("cases/p/1.ans", "4\n1 2 3 5\n");
    assert_eq!(findings(&folder), [""; 0]);
    folder.write(
        "score.py",
        "import json\nprint(json.loads(input())['output']['k'])",
    );
    let found = findings(&folder);
    assert!(
        has(&found, "checker-accepts:path-middle-changed"),
        "{found:?}"
    );
    assert!(has(&found, "checker-accepts:path-dropped"), "{found:?}");

    let folder = example("order", SCORED, "3 2\n1 2\n2 3\n", "1 2 3\n");
    assert_eq!(findings(&folder), [""; 0]);
    folder.write("score.py", "");
    assert!(has(&findings(&folder), "checker-accepts:order-reversed"));

    let folder = pair();
    assert_eq!(findings(&folder), [""; 0]);
    folder.write("output.spec", "i j\nwhere 1 <= i < j <= n");
    assert!(has(&findings(&folder), "checker-accepts:j-changed"));
}

/// Gives the problem a right and two wrong solutions, and judges its export.
#[track_caller]
fn assert_export_judges(folder: &Folder, format: &str, outputs: [&str; 3]) {
    let mut manifest = folder.read("judge.toml") + "[problems.p.submissions]\n";
    for (number, (output, verdict)) in outputs.iter().zip(["AC", "WA", "WA"]).enumerate() {
        folder.write(&format!("s{number}.py"), format!("print({output:?})\n"));
        manifest += &format!("'s{number}.py' = '{verdict}'\n");
    }
    folder.write("judge.toml", manifest);
    folder.export_for_a_quick_build(format);
    assert_eq!(
        folder.json("run -C out").exits(0).verdicts(),
        ["AC", "WA", "WA"]
    );
}

#[test]
fn an_exported_scoring_checker_stands_alone() {
    let folder = path();
    folder.export_for_a_quick_build("plain");
    folder.paste("out/checker/build").exits(0);
    let check = |output: &str, answer: &str| {
        folder.write("output", output).write("answer", answer);
        folder.paste("out/checker/run cases/p/1.in output answer")
    };
    check("3 1 3 5", "3 1 2 5").exits(0);
    check("3 1 4 5", "3 1 2 5").exits(1).complains("no edge");
    check("2 1 5", "3 1 2 5").exits(1).complains("value is 9");
    check("3 1 2 5", "2 1 5")
        .exits(3)
        .complains("answer is wrong");
}

#[test]
fn an_exported_description_stands_alone() {
    assert_export_judges(&pair(), "plain", ["2 3", "1 2", "x"]);
}

#[test]
fn an_exported_description_goes_in_front_of_another_checker() {
    let folder = small(
        "checker = 'odd.sh'\nchecker-protocol = 'kattis'",
        "x\nwhere x <= 5",
        "1",
    );
    folder.write("odd.sh", "read -r x; exit $((43 - x % 2))");
    assert_export_judges(&folder, "plain", ["3", "4", "7"]);
}
