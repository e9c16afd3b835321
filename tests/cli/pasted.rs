//! What a pasted statement gives beside a description: the checker, the samples and the limits.

use crate::support::{Folder, Ran};

const STRESS: &str = "stress a.py --reference brute.py --runs 30";
const ANY_PAIR: &str = "Print two positive integers with sum n. If there are several, print any.";

/// A problem about one number, whose sample is 4.
fn problem(output: &str, answer: &str, brute: &str, solution: &str) -> Folder {
    let statement = format!("Input\nOne integer n (2 <= n <= 100).\n\nOutput\n{output}\n");
    let folder = Folder::with(&[
        ("statement.txt", &statement),
        ("tests/1.in", "4\n"),
        ("tests/1.ans", answer),
    ]);
    for (name, code) in [("brute.py", brute), ("a.py", solution)] {
        folder.write(name, format!("n = int(input())\n{code}\n"));
    }
    folder
}

/// Runs a search that must try its inputs and blame none.
fn finds_nothing(folder: &Folder, line: &str) -> Ran {
    let ran = folder.json(line);
    let document = ran.document();
    assert!(
        document["runs"] == 30 && document["counterexample"].is_null(),
        "{ran}"
    );
    ran
}

#[test]
fn any_case_is_taken_from_the_statement_unless_a_checker_is_named() {
    let output = "Print YES if n is even, else NO. You can print the answer in any case.";
    let folder = problem(
        output,
        "YES\n",
        "print(['YES', 'NO'][n % 2])",
        "print(['Yes', 'No'][n % 2])",
    );
    finds_nothing(&folder, STRESS).complains("`tokens:ignore-case`");
    let document = folder.json("run a.py").exits(0).document();
    assert_eq!(
        document["warnings"][0]["detail"],
        "You can print the answer in any case."
    );
    let ran = folder.judge(&format!("{STRESS} --checker tokens")).exits(1);
    ran.prints("--checker tokens:ignore-case would accept");
    folder.write(
        "judge.toml",
        "version = 1\n[problems.a]\ncases = 'tests'\nchecker = 'tokens'\n",
    );
    folder.judge("run a.py").exits(1);
}

#[test]
fn a_tolerance_holds_no_further_than_stated_and_not_for_an_export() {
    let output = "Print half of n. An absolute or relative error of 10^-6 is allowed.";
    let folder = problem(output, "2.0\n", "print('%.9f' % (n / 2))", "print(n / 2)");
    finds_nothing(&folder, STRESS).complains("`float:1e-6`");
    folder.write("off.py", "print(int(input()) / 2 + 1e-4)");
    folder.judge("run off.py").exits(1);
    folder.judge("export kattis out --reference a.py").exits(0);
    assert!(!folder.read("out/problem.yaml").contains("tolerance"));
}

#[test]
fn any_order_still_needs_the_same_items() {
    let output = "Print all numbers below n in any order.";
    let folder = problem(output, "0 1 2 3\n", "", "print(*range(n)[::-1])");
    folder
        .judge("run a.py")
        .exits(0)
        .complains("`tokens:unordered`");
    folder
        .write("a.py", "print(3, 2, 1, 1)")
        .judge("run a.py")
        .exits(1);
}

#[test]
fn another_right_answer_is_not_blamed_but_a_crash_is() {
    let folder = problem(ANY_PAIR, "3 1\n", "print(n - 1, 1)", "print(1, n - 1)");
    let ran = finds_nothing(&folder, STRESS);
    ran.complains("only partly checked")
        .complains("│ k x │ where")
        .complains("--output-spec");
    folder.judge("run a.py --strict").exits(2);
    folder.write("a.py", "n = int(input())\nassert n < 50\nprint(1, n - 1)");
    folder.judge(STRESS).exits(1).prints("RE");
}

#[test]
fn of_several_answers_the_claim_and_the_optimum_must_agree() {
    let output = "If n is odd, print -1. Otherwise print the minimum number of even parts below n, \
        and then the parts. If there are several answers, print any.";
    let folder = problem(
        output,
        "2\n2 2\n",
        "",
        "print(-1 if n % 2 else f'2\\n2 {n - 2}')",
    );
    folder
        .write("tests/2.in", "8\n")
        .write("tests/2.ans", "2\n4 4\n");
    folder
        .write("tests/3.in", "5\n")
        .write("tests/3.ans", "-1\n");
    folder
        .judge("run a.py")
        .exits(0)
        .complains("either: -1")
        .complains("k = answer.k");
    folder.write("a.py", "print('2\\n2 2')");
    folder
        .judge("run a.py")
        .exits(1)
        .prints("expected `-1`, found a solution");
    folder.write("a.py", "n = int(input())\nprint(-1 if n % 2 else n // 2)");
    folder
        .judge("run a.py")
        .exits(1)
        .prints("expected the optimum `2`, found `4`");
}

#[test]
fn an_output_description_can_use_the_guessed_names() {
    let folder = problem(ANY_PAIR, "3 1\n", "", "print(1, n - 1)");
    folder.write("out.spec", "x y\nwhere\n  1 <= x, y\n  x + y = n\n");
    let line = "stress a.py --output-spec out.spec --reference a.py --runs 30";
    finds_nothing(&folder, line).prints("guess");
    folder.write("b.py", "print(1, min(int(input()) - 1, 20))");
    folder
        .judge(&line.replacen("a.py", "b.py", 1))
        .exits(1)
        .prints("22");
}

#[test]
fn a_hint_names_the_checker_that_would_accept() {
    let folder = Folder::with(&[
        ("tests/1.in", "1\n"),
        ("tests/1.ans", "YES\n0.333333\n"),
        ("a.py", "print('Yes', 1 / 3)"),
    ]);
    folder
        .judge("run a.py")
        .exits(1)
        .prints("--checker float:1e-6,ignore-case would accept");
    folder
        .judge("run a.py --checker float:1e-6,ignore-case")
        .exits(0);
}

#[test]
fn a_diff_marks_no_line_that_differs_only_in_an_ignored_case() {
    let folder = Folder::with(&[
        ("tests/1.in", "1\n"),
        ("tests/1.ans", "YES\nNO\nYES\n"),
        ("a.py", "print('No\\nNo\\nYes')"),
    ]);
    let case = folder
        .json("run a.py --checker tokens:ignore-case")
        .deciding_case("WA");
    let rows = case["evidence"]["diff"]["rows"].as_array().unwrap();
    assert_eq!(
        Vec::from_iter(rows.iter().map(|it| &it["differs"])),
        [true, false, false]
    );
}

#[test]
fn a_page_gives_the_samples_and_the_limits_where_there_are_no_cases() {
    let page = "<div>time limit per test</div><div>3 seconds</div><div>Input</div>\
        <p>One integer n (1 ≤ n ≤ 50).</p><div>Output</div><p>Print twice n.</p>\
        <div>Example</div><div>Input</div><pre>4</pre><div>Output</div><pre>8</pre>";
    let folder = Folder::with(&[
        ("statement.html", page),
        ("a.py", "print(2 * int(input()))"),
        ("b.py", "print(9)"),
    ]);
    folder.judge("describe").exits(0).prints("1 <= n <= 50");
    folder
        .judge("run a.py")
        .exits(0)
        .complains("1 sample, the time limit of 3 s");
    folder.judge("run b.py").exits(1).prints("expected `8`");
}

#[test]
fn a_no_break_space_in_a_case_is_pointed_out() {
    let folder = problem("Print n.", "4\u{a0}\n", "", "print(n)");
    folder
        .judge("run a.py")
        .exits(1)
        .complains("1.ans:1: this line has a no-break space");
}

#[test]
fn stress_needs_no_argument_beside_a_brute_force() {
    let folder = problem("Print n.", "4\n", "print(n)", "print(min(n, 20))");
    let document = folder.json("stress --runs 100").exits(1).document();
    assert_eq!(document["counterexample"]["input"], "21\n");
    folder
        .paste(document["counterexample"]["replay"].as_str().unwrap())
        .exits(1);
    folder
        .write("b.py", "")
        .judge("stress")
        .exits(2)
        .complains("a.py, b.py");
}
