//! A description of an output means the same in a form as outside one, and in each test.

use crate::support::{Folder, Ran};

const CHECK: &str = "check in out --answer ans --spec input.spec --output-spec output.spec";
const SCORED: &str = "--checker score.py --checker-protocol score";

/// A description of an input, and such an input.
type Case = (&'static str, &'static str);

const ARRAY: Case = ("n s\na[n]", "3 5\n2 3 4\n");
const TESTS: Case = ("t\nrepeat t:\n  n s\n  a[n]", "2\n3 2\n1 4 3\n2 4\n3 5\n");

fn folder((input_spec, input): Case, spec: &str, answer: &str, output: &str) -> Folder {
    Folder::with(&[
        ("input.spec", input_spec),
        ("in", input),
        ("output.spec", spec),
        ("ans", answer),
        ("out", output),
    ])
}

fn check(case: Case, spec: &str, answer: &str, output: &str) -> Ran {
    folder(case, spec, answer, output).judge(CHECK)
}

#[track_caller]
fn assert_tells_apart(case: Case, spec: &str, right: &str, wrong: &str) {
    check(case, spec, right, right).exits(0);
    check(case, spec, right, wrong).exits(1).prints("WA");
}

#[test]
fn a_constraint_applies_only_where_its_form_is_taken() {
    for layout in [
        "repeat t:\n  either: \"NO\"\n  or: \"YES\" x b[n]",
        "repeat t:\n  case r:\n    NO\n    YES x b[n]",
    ] {
        for rule in [
            "sum b per n = s",
            "sum b = s",
            "sum(a * x) - sum b = 4",
            "count(distinct b) = 2",
            "exists i in 1..n: b[i] = 3",
            "s - 1 in values(b)",
        ] {
            let spec = format!("{layout}\nwhere x = answer.x; {rule}");
            assert_tells_apart(TESTS, &spec, "NO\nYES 1 1 3", "NO\nYES 1 1 1");
        }
    }
    // Where each term chooses its form, a sum of no terms is 0.
    let spec = "k\nrepeat k:\n  case op:\n    add x\n    skip\nwhere sum x = s";
    assert_tells_apart(ARRAY, spec, "2\nskip\nadd 5", "1\nskip");
    for layout in ["either: \"A\" x\nor: \"B\" y", "case r:\n  A x\n  B y"] {
        check(ARRAY, &format!("{layout}\nwhere x + y = s"), "A 1", "A 1")
            .exits(2)
            .complains("mixes names of different forms");
    }
}

#[test]
fn a_sum_starts_afresh_in_each_test() {
    let spec = "repeat t:\n  either: -1\n  or: k p[k]\nwhere k >= 1; sum(a[p]) % 2 = 0";
    assert_tells_apart(TESTS, spec, "1 2\n2 1 2", "1 1\n1 1");
    let spec = "repeat t: b[n]\nwhere sum b = sum a";
    assert_tells_apart(TESTS, spec, "8 0 0\n4 4", "9 0 0\n4 3");
    let spec = "repeat t: b[n]\nwhere sum b per t = 8 * t";
    assert_tells_apart(TESTS, spec, "9 0 0\n4 3", "9 0 0\n4 4");
    // Neither single values nor the rows of a grid are totals of their own.
    let rows = ("n m\nrepeat n: a[m]", "2 2\n1 2\n3 4\n");
    assert_tells_apart(rows, "repeat n: x\nwhere sum x = m", "0\n2", "2\n2");
    assert_tells_apart(rows, "b[n][m]\nwhere sum b <= m", "1 0\n0 1", "1 1\n0 1");
}

#[test]
fn names_in_a_form_pair_up_with_those_outside() {
    for layout in [
        "repeat t:\n  either: \"NO\"\n  or: \"YES\" b[n]",
        "repeat t:\n  case r:\n    NO\n    YES b[n]",
    ] {
        for rule in ["b > a", "sum b - a = n", "b = answer.b", "max(a) < max(b)"] {
            let spec = format!("{layout}\nwhere {rule}");
            assert_tells_apart(TESTS, &spec, "NO\nYES 4 6", "NO\nYES 4 5");
        }
    }
    let graph = ("n m\ngraph n m: u v", "3 2\n1 2\n2 3\n");
    let spec = "either: \"NO\"\nor: c[n]\nwhere 1 <= c <= 2; c[u] != c[v]";
    assert_tells_apart(graph, spec, "2 1 2", "2 1 1");
    assert_tells_apart(graph, spec, "NO", "NO 1");
    let rows = ("n\nrepeat n: k a[k]", "2\n1 5\n2 6 7\n");
    let spec = "either: -1\nor:\n  repeat n: b[k]\nwhere b > a";
    assert_tells_apart(rows, spec, "6\n7 8", "6\n8 7");
}

#[test]
fn a_string_in_a_form_can_be_compared_with_the_answers() {
    let spec = "repeat t:\n  either: -1\n  or: r\nwhere r in [a-z]+; len(r) = len(answer.r)";
    check(TESTS, spec, "-1\nab", "-1\ncd").exits(0);
    check(TESTS, spec, "-1\nab", "-1\ncde").exits(1);
}

#[test]
fn a_constant_that_switches_the_checks_off_is_refused() {
    for (spec, constant) in [
        ("x\nwhere x = -1 or (1 < x < s and s % x = 0)", "x = -1"),
        ("i\nwhere 0 <= i <= n; if i > 0: a[i] = s", "i = 0"),
        (
            "i j\nwhere (i, j) = (-1, 0) or a[i] + a[j] = s",
            "i = -1, j = 0",
        ),
        (
            "w\nwhere w in [A-Z]+; w = \"NO\" or len(w) = s",
            "w = \"NO\"",
        ),
        ("k\np[k]\nwhere distinct p; sum(a[p]) % 2 = 0", "k = 0"),
    ] {
        check(ARRAY, spec, "1", "1")
            .exits(2)
            .complains(&format!("an output with {constant} would be accepted"))
            .complains("either: -1");
    }
    for (spec, right, wrong) in [
        (
            "k\np[k]\nwhere k = answer.k; if k > 0: sum(a[p]) = s",
            "2 1 2",
            "0",
        ),
        ("x\nwhere x >= 0; x = -1 or x * x = n + 1", "2", "-1"),
        ("x\nwhere if x > 0: x = s\n  if x <= 0: n = 1", "5", "0"),
    ] {
        assert_tells_apart(ARRAY, spec, right, wrong);
    }
}

#[test]
fn a_refusal_follows_its_place_in_the_file() {
    check(ARRAY, "x", "1", "1")
        .exits(2)
        .complains("output.spec:1:1: any `x`");
}

#[test]
fn a_claim_that_is_written_as_a_name_is_refused() {
    for pattern in ["[Nn][Oo]", "\"NO\" | \"no\""] {
        let spec = format!("either: x y\nor: no\nwhere no in {pattern}; x + y = s");
        let folder = folder(ARRAY, &spec, "2 3", "no");
        folder.write("score.py", "");
        for flags in ["", SCORED] {
            folder
                .judge(&format!("{CHECK} {flags}"))
                .exits(2)
                .complains("`\"NO\"`, and add `ignore case`");
        }
    }
}

#[test]
fn fixed_text_and_tags_can_have_any_letter_case() {
    for layout in [
        "repeat t:\n  either: \"NO\"\n  or: \"YES\" x",
        "repeat t:\n  case r:\n    NO\n    YES x",
    ] {
        let (spec, answer) = (format!("{layout}\nwhere x = s"), "NO\nYES 4");
        check(TESTS, &spec, answer, "no\nYes 4").exits(1);
        let spec = format!("{spec}; ignore case");
        check(TESTS, &spec, answer, "no\nYes 4").exits(0);
        check(TESTS, &spec, answer, "no\nno")
            .exits(1)
            .prints("test 2: the output says `NO`");
    }
    check(("n\nwhere ignore case", "1\n"), "x\nwhere x = n", "1", "1")
        .exits(2)
        .complains("only the description of an output");
}

#[test]
fn fixed_text_can_hold_the_number_of_the_test() {
    let spec = "repeat t:\n  either: \"Case #{i}: NO\"\n  or: \"Case #{i}:\" x\nwhere x = s";
    for wrong in [
        "Case #1: NO\nCase #1: 4",
        "Case #1: NO\nCase #2: NO",
        "Case #1: NO\nCase #2:4",
    ] {
        assert_tells_apart(TESTS, spec, "Case #1: NO\nCase #2: 4", wrong);
    }
    check(ARRAY, "\"Case #{i}:\" x\nwhere x = s", "1", "1")
        .exits(2)
        .complains("needs a `repeat`");
}

#[test]
fn a_scoring_program_prints_a_value_for_each_test() {
    let score = |case: Case, spec: &str, program: &str| {
        let folder = folder(case, spec, "5\n7", "9\n7");
        let values = "import json\nx = json.loads(input())['output']['x']";
        folder.write("score.py", format!("{values}\n{program}"));
        folder.judge(&format!("{CHECK} {SCORED} --objective min"))
    };
    score(TESTS, "repeat t: x", "print(x[-1])")
        .exits(2)
        .complains("each of the 2 tests, but printed 1");
    score(TESTS, "repeat t: x", "print(*x)").exits(1);
    let rows = ("n\nrepeat n: a", "2\n1\n2\n");
    score(rows, "repeat n: x", "print(sum(x))").exits(1);
}

#[test]
fn an_empty_part_of_a_string_breaks_a_constraint() {
    let word = ("s\nwhere s in [ab]+", "abba\n");
    let spec = "l r\nwhere count(s[l..r], \"a\") = count(s[l..r], \"b\")";
    assert_tells_apart(word, spec, "1 2", "3 2");
}

#[test]
fn rounding_does_not_hide_an_error() {
    for tolerance in ["1e-6", "10^-6", "0.000001 * max(1, answer.x)"] {
        let spec =
            |decimals| format!("x\nwhere decimals x {decimals}; abs(x - answer.x) <= {tolerance}");
        check(ARRAY, &spec(6), "1", "1.0000014")
            .exits(2)
            .complains("`decimals x 9`");
        check(ARRAY, &spec(9), "1", "1.0000014").exits(1);
        check(ARRAY, &spec(9), "1", "1.0000009").exits(0);
    }
}
