//! A report of a failure says what a contestant needs in order to act on it.

use crate::support::Folder;

const CAPPED_SUMS: &str = "for _ in range(int(input())):\n    input()\n    print(min(7, sum(map(int, input().split()))))\n";
const TESTS: &str = "t\nrepeat t:\n  n\n  a[n]\nwhere\n  1 <= t, n, a <= 9\n";
const LAST_DOT: &str = "print(input().rfind('.') + 1)\n";

fn seven_tests() -> Folder {
    let tests = String::from_iter((1..=7).map(|first| format!("2\n{first} 1\n")));
    Folder::with(&[
        ("a.py", CAPPED_SUMS),
        ("tests/1.in", &format!("7\n{tests}")),
        ("tests/1.ans", "2\n3\n4\n5\n6\n7\n8\n"),
    ])
}

#[test]
fn a_legal_input_stays_beside_the_doubtful_one_that_was_shrunk_from_it() {
    let folder = Folder::with(&[
        ("a.py", "print(3)\n"),
        ("brute.py", LAST_DOT),
        ("tests/1.in", "x.x..\n"),
        ("tests/1.ans", "5\n"),
    ]);
    for command in ["stress a.py --runs 30", "shrink a.py tests/1.in"] {
        let line = format!("{command} --reference brute.py --json r.json --html r.html");
        let ran = folder.judge(&line).exits(1);
        ran.prints("The input above was shrunk from")
            .prints("│ x.x..\n");
        let report: serde_json::Value = serde_json::from_str(&folder.read("r.json")).unwrap();
        assert_ne!(report["counterexample"]["input"], "x.x..\n");
        assert_eq!(report["counterexample"]["original"]["input"], "x.x..\n");
        assert!(
            folder
                .read("r.html")
                .contains("The legal input that it was shrunk from")
        );
    }
    folder.write("a.spec", "s\nwhere\n  s in [x.]{5}\n");
    let line = "shrink a.py tests/1.in --reference brute.py --spec a.spec";
    let ran = folder.judge(line).exits(1).prints("shrunk from");
    assert!(!ran.stdout.contains("x.x.."), "{ran}");
}

#[test]
fn doubts_stand_beside_a_counterexample_unless_a_validator_has_checked_it() {
    let folder = Folder::with(&[
        ("a.py", "print(3)\n"),
        ("brute.py", LAST_DOT),
        ("tests/1.in", "x.x..\n"),
    ]);
    let line = "stress a.py --reference brute.py --runs 30 --shard 1/1";
    let mut report = folder.json(line).exits(1).document();
    let mut shown = |guessed: &[&str], unread: &[&str], validated: bool| {
        report["guess"]["guessed"] = guessed.into();
        report["guess"]["broken"] = guessed.into();
        report["guess"]["unread"] = unread.into();
        report["guess"]["vouched"] = validated.into();
        folder.write("r.json", report.to_string());
        folder.judge("merge r.json").exits(1)
    };
    shown(&["len(s) = 5"], &["It has a dot."], false)
        .prints("it breaks the guess `len(s) = 5`")
        .prints("may rule it out: It has a dot.")
        .prints("nothing vouches");
    let ran = shown(&["len(s) = 5"], &["It has a dot."], true);
    assert!(!ran.stdout.contains("may rule it out"), "{ran}");
    shown(&[], &[], false).prints("The description was read from the statement.\n");
}

#[test]
fn the_test_that_fails_is_named_and_shown() {
    let folder = seven_tests();
    let shown = "test 7 of 7, from line 14 of the input\n  │ 2\n  │ 7 1\n";
    folder.judge("run a.py").exits(1).prints(shown);
    folder.write("brute.py", CAPPED_SUMS.replace("min(7,", "min(99,"));
    folder.write("a.spec", TESTS);
    let line = "stress a.py --reference brute.py --spec a.spec --without shrinking";
    folder.judge(line).exits(1).prints(shown);
}

#[test]
fn several_lines_count_as_one_test_only_if_a_sample_confirms_it() {
    let folder = Folder::with(&[
        ("a.py", "print('1\\n1\\n0\\n2')\n"),
        ("a.spec", TESTS),
        ("tests/1.in", "2\n1\n1\n1\n2\n"),
        ("tests/1.ans", "1\n1\n2\n2\n"),
    ]);
    let named = || {
        let case = folder.json("run a.py --spec a.spec").deciding_case("WA");
        case["evidence"]["test"]["number"].as_u64()
    };
    assert_eq!(named(), None);
    folder
        .write("tests/2.in", "1\n1\n3\n")
        .write("tests/2.ans", "3\n3\n");
    assert_eq!(named(), Some(2));
    folder.write("tests/2.ans", "3\n");
    assert_eq!(named(), None);
}

#[test]
fn a_failed_assertion_of_the_library_leads_with_the_solutions_line() {
    let source = "#include <vector>\nint main() {\n  std::vector<int> v(4);\n  return v[4];\n}\n";
    let folder = Folder::with(&[
        ("a.cpp", source),
        ("tests/1.in", "4\n"),
        ("tests/1.ans", "0\n"),
    ]);
    let ran = folder.judge("stress a.cpp --sanitize --runs 5").exits(1);
    ran.prints("RE\n  a.cpp:4: vector index out of range\n");
}

#[test]
fn an_overrun_within_the_library_leads_with_the_solutions_line() {
    let source = "#include <stdio.h>\nlong a[2];\nint main() {\n  for (long *p = a; scanf(\"%ld\", p) == 1;) p++;\n}\n";
    let folder = Folder::with(&[
        ("a.c", source),
        ("tests/1.in", "1 2 3\n"),
        ("tests/1.ans", "\n"),
    ]);
    let ran = folder.judge("run a.c --sanitize").exits(1);
    assert!(!ran.stdout.contains("Shadow bytes"), "{ran}");
    ran.prints("a.c:4: write past the end of the global a");
}

#[test]
fn an_unexpected_crash_is_located_unasked() {
    let source = "#include <stdio.h>\nint main() {\n  int n;\n  scanf(\"%d\", &n);\n  printf(\"%d\\n\", 100 / n);\n}\n";
    let folder = Folder::with(&[
        ("a.c", source),
        ("tests/1.in", "0\n"),
        ("tests/1.ans", "0\n"),
    ]);
    // The second run takes its result from the cache.
    for line in ["run a.c", "run a.c", "stress a.c --runs 5"] {
        let ran = folder.judge(line).exits(1);
        ran.prints("a.c:5: division by zero\n  the solution was killed by SIG");
    }
}

#[test]
fn an_interactive_failure_shows_its_dialogue_and_its_reason() {
    let interactor = "import sys\nx = open(sys.argv[1]).read().strip()\ninput()\nprint('hot', flush=True)\n\
        said = input()\nsys.exit(0 if said == x else f'said {said}, hidden {x}')\n";
    let folder = Folder::with(&[
        ("inter.py", interactor),
        ("a.py", "print('hello', flush=True)\ninput()\nprint(1)\n"),
        ("a.spec", "x\nwhere\n  1 <= x <= 3\n"),
        ("tests/1.in", "1\n"),
        ("big.in", "3\n"),
    ]);
    for command in ["stress a.py --runs 30", "shrink a.py big.in"] {
        let ran = folder.judge(&format!("{command} --interactor inter.py --spec a.spec"));
        assert!(!ran.stdout.contains("(empty)"), "{ran}");
        ran.exits(1)
            .prints("said 1, hidden 2")
            .prints("> hello\n")
            .prints("< hot\n");
    }
}

#[test]
fn a_flag_shows_what_passing_cases_print() {
    let source = "import sys\nprint('debug', input(), file=sys.stderr)\nprint(8)\n";
    let folder = Folder::with(&[
        ("a.py", source),
        ("tests/1.in", "4\n"),
        ("tests/1.ans", "8\n"),
    ]);
    let ran = folder.judge("run a.py").exits(0);
    assert!(!ran.stdout.contains("debug"), "{ran}");
    let ran = folder.judge("run a.py --show-output").exits(0);
    ran.prints("output\n  │ 8\n  stderr\n  │ debug 4\n");
}
