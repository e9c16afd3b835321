//! The problem's own cases come first, and all that is reported comes from cold runs.

use super::*;

/// Only the case shows the fault: the solution reads its number in two halves.
fn with_a_telling_case() -> Folder {
    Folder::with(&[
        ("a.spec", "n\nwhere\n  1 <= n <= 10^9\n"),
        (
            "a.sh",
            "read n; echo $((n / 1000 != 31 || n % 1000 != 337))",
        ),
        ("right.sh", "echo 1"),
        ("tests/1.in", "31337\n"),
    ])
}

#[test]
fn a_failing_case_is_the_counterexample_with_any_source_of_inputs() {
    let folder = with_a_telling_case();
    folder.write("gen.sh", "echo $1");
    for source in ["--spec a.spec", "--gen gen.sh", ""] {
        let line =
            format!("stress a.sh --reference right.sh --cases tests --without shrinking {source}");
        let found = found(folder.json(&line), "WA");
        assert_eq!(
            [&found["input"], &found["origin"]],
            ["31337\n", "the problem's case 1"]
        );
    }
}

#[test]
fn passing_the_cases_is_no_search() {
    let folder = with_a_telling_case();
    folder.write("tests/1.in", "é\n");
    let ran = folder.judge("stress right.sh --reference right.sh --cases tests");
    ran.exits(2)
        .complains("no description was guessed")
        .complains("no search was made")
        .complains("add --spec a.spec");
}

#[test]
fn a_case_outside_the_description_is_named_and_left_out() {
    let folder = with_a_telling_case();
    folder.write("a.spec", "n\nwhere\n  1 <= n <= 99\n");
    let ran =
        folder.judge("stress a.sh --reference right.sh --cases tests --spec a.spec --runs 20");
    ran.exits(2).complains("case 1 is invalid, and is left out");
}

#[test]
fn a_reference_that_fails_the_same_case_is_an_error() {
    let folder = with_a_telling_case();
    folder.write("tests/1.ans", "2\n");
    let ran =
        folder.judge("stress right.sh --reference right.sh --cases tests --spec a.spec --runs 20");
    ran.exits(2)
        .complains("the answer file and the reference disagree");
}

/// A fork server's marker stays in the environment that the kernel shows.
#[test]
fn a_reference_that_is_wrong_only_when_warm_makes_no_counterexample() {
    let is_warm = "extern char **environ; r += environ[0][0] == 'J';";
    let folder = arrays(SMALL_ARRAY, SUM, &format!("{SUM} {is_warm}"));
    let document = folder
        .json(&format!("{STRESS} --runs 30"))
        .exits(0)
        .document();
    assert_eq!(document["runs"], 30);
}

#[test]
fn what_fails_only_when_warm_is_not_taken_for_a_smaller_failure() {
    let wrong = "extern char **environ; r = n > 5 || environ[0][0] == 'J';";
    let folder = arrays("n\na[n]\nwhere\n  1 <= n <= 9\n  a = 1\n", wrong, "");
    folder.write("big.in", "9\n1 1 1 1 1 1 1 1 1\n");
    let ran = folder.json("shrink a.c big.in --reference right.c --spec a.spec");
    assert_eq!(found(ran, "WA")["input"], "6\n1 1 1 1 1 1\n");
}

#[test]
fn a_draw_that_is_too_slow_ends_with_the_budget() {
    let curve = |z: &str| format!("  0 <= a*{z}^2 + b*{z} + c <= 10^4\n");
    let description = format!(
        "m\nrepeat m: z a b c\nwhere\n  1 <= m <= 9000\n  prev(z) < z\n  1 <= z <= 10^4\n  -10^7 <= a, b, c <= 10^7\n{}{}",
        curve("z"),
        curve("prev(z)")
    );
    let folder = Folder::with(&[("a.spec", &description), ("a.sh", "echo 1")]);
    let mut search = folder.program("timeout");
    search.args(
        "120 judge stress a.sh --reference a.sh --spec a.spec --budget 2s --time-multiplier 0.1"
            .split(' '),
    );
    let ran = Ran::of(&mut search).exits(2);
    ran.complains("no input of full size could be drawn in time");
}

#[test]
fn what_a_shell_loop_leaves_beside_the_sources_is_no_case() {
    let folder = arrays(SMALL_ARRAY, SUM, SUM);
    for (input, output) in [("a1", "a1.out"), ("input.txt", "output.txt")] {
        folder.write(output, "7\n");
        folder.write(
            input,
            if input == "a1" {
                "#!/bin/sh\n"
            } else {
                "1\n5\n"
            },
        );
    }
    let ran = folder.json(&format!("{STRESS} --runs 20")).exits(0);
    assert_eq!(ran.document()["own_cases"], 0);
}

/// The default checker ignores case, so the answer shows which submission gave it.
#[test]
fn the_quickest_accepted_submission_of_a_package_is_its_reference() {
    let printing =
        |word: &str, before: &str| on_array(&format!("{before}\nputs({word});\nreturn 0;"));
    // The sample alone would not show that it is slow.
    let slow = "for (volatile int i = 0; n > 1 && i < 50000000; i++);";
    let folder = Folder::with(&[
        ("a.spec", SMALL_ARRAY),
        ("a.c", &printing("n == 1 ? \"yes\" : \"no\"", "")),
        ("p/problem.yaml", "name: p\n"),
        ("p/data/sample/1.in", "1\n1\n"),
        ("p/data/sample/1.ans", "yes\n"),
        ("p/submissions/accepted/a.c", &printing("\"YES\"", slow)),
        ("p/submissions/accepted/b.c", &printing("\"Yes\"", "")),
    ]);
    let line = "stress a.c -C p --spec a.spec --time-limit 5s --without shrinking";
    assert_eq!(found(folder.json(line), "WA")["answer"], "Yes\n");
    let named = format!("{line} --reference p/submissions/accepted/a.c");
    assert_eq!(found(folder.json(&named), "WA")["answer"], "YES\n");
}

#[test]
fn a_jurys_solution_that_crashes_on_a_corner_does_not_end_the_search() {
    let folder = Folder::with(&[
        ("p/problem.yaml", "limits: {time_limit: 2}"),
        ("p/data/sample/1.in", "2\n"),
        ("p/data/sample/1.ans", "2\n"),
        (
            "p/submissions/accepted/a.py",
            "n = int(input())\nprint(n * n // n)",
        ),
        ("a.spec", "n\nwhere\n  0 <= n <= 100\n"),
        ("wrong.py", "print(int(input()) % 50)"),
        ("right.py", "print(input())"),
    ]);
    let search = |solution| folder.json(&format!("stress {solution} -C p --spec a.spec --runs 60"));
    let found = search("wrong.py").exits(1).document();
    assert_eq!(found["counterexample"]["input"], "50\n");
    search("right.py").exits(2).complains("ZeroDivisionError");
}

#[test]
fn a_connected_graph_with_as_many_edges_as_nodes_is_mutated() {
    let folder = Folder::with(&[
        (
            "a.spec",
            "n\ngraph n n connected: u v\nwhere\n  2 <= n <= 10^5\n",
        ),
        ("a.py", "print(input())"),
        ("b.py", "print(int(input()))"),
    ]);
    folder
        .json("stress a.py --reference b.py --spec a.spec --runs 600 --without FullDraws,ScaledUp")
        .exits(0);
}

#[test]
fn an_accepted_submission_that_does_not_work_here_is_not_the_reference() {
    let folder = Folder::with(&[
        ("p/problem.yaml", "limits: {time_limit: 2}"),
        ("p/data/sample/1.in", "2\n"),
        ("p/data/sample/1.ans", "2\n"),
        ("p/submissions/accepted/a.py", "from fractions import gcd"),
        ("p/submissions/accepted/b.py", "print(input())"),
        ("a.spec", "n\nwhere\n  0 <= n <= 100\n"),
        ("wrong.py", "print(int(input()) % 50)"),
    ]);
    let found = folder.json("stress wrong.py -C p --spec a.spec").exits(1);
    assert_eq!(found.document()["counterexample"]["answer"], "50\n");
}
