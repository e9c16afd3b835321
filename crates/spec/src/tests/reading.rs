//! Validation and its messages.

use super::*;

#[track_caller]
fn objection(spec: &Spec, input: &str) -> String {
    spec.validate(input.as_bytes(), Spacing::Strict)
        .unwrap_err()
        .to_string()
}

#[test]
fn an_objection_names_the_line_the_value_and_the_constraint() {
    for (name, input, message) in [
        (
            "array",
            "2\n1 2000000000\n",
            "line 2: a = 2000000000 breaks `-10^9 <= a <= 10^9`",
        ),
        (
            "array",
            "999999999999\n1\n",
            "line 1: n = 999999999999 breaks `1 <= n <= 2*10^5`",
        ),
        (
            "array",
            "3\n1 2\n",
            "line 2: expected `a`, found the end of the line",
        ),
        (
            "array",
            "1\n1 2\n",
            "line 2: expected the end of the line, found \"2\"",
        ),
        (
            "array",
            "1\n1\n5\n",
            "line 3: expected the end of the input, found \"5\"",
        ),
        ("array", "1\n+5\n", "line 2: a = \"+5\" has a plus sign"),
        (
            "array",
            "1\n007\n",
            "line 2: a = \"007\" has a leading zero",
        ),
        ("array", "1\n-0\n", "line 2: a = \"-0\" is a negative zero"),
        ("array", "1\n1.0\n", "line 2: a = \"1.0\" is not an integer"),
        (
            "many-tests",
            "2\n1 1\n0\n1 2\n0\n",
            "line 4: n = 1, k = 2 breaks `1 <= k <= n <= 2*10^5`",
        ),
        (
            "partition",
            "2\n1 3\n3\n2 5\n1 1\n",
            "line 5: total = 5, sum part per n = 2 breaks `sum part per n = total`",
        ),
        (
            "points",
            "3\n1 2\n2 1\n1 2\n",
            "line 4: x = 1, y = 2 occurred before, which breaks `distinct (x, y)`",
        ),
        (
            "binary-search",
            "2 1\n5 4\n1\n",
            "line 2: a = 4 is out of order, which breaks `sorted a`",
        ),
        (
            "permutation",
            "2\n2 3\n",
            "line 2: n = 2, p = 3 breaks `permutation p`",
        ),
        (
            "weighted-tree",
            "3 1\n1 2 1\n2 1 1\nabc\n1 1\n",
            "line 3: the edge 2 1 closes a cycle, which breaks `tree n`",
        ),
        (
            "weighted-tree",
            "2 1\n1 2 1\nabc\n1 1\n",
            "line 3: n = 2, s = \"abc\" breaks `s in [a-z]{n}`",
        ),
        (
            "dag",
            "2 1\n1 1\n",
            "line 2: the edge 1 1 is a loop, which breaks `graph n m directed acyclic simple`",
        ),
        (
            "dag",
            "2 2\n1 2\n2 1\n",
            "line 3: the graph has a cycle, which breaks `graph n m directed acyclic simple`",
        ),
        (
            "commands",
            "1\npeek\n",
            "line 2: command = \"peek\" breaks `command in push | pop | find`",
        ),
        (
            "reals",
            "1\n0.25 1\n",
            "line 2: quality = \"0.25\" has more decimals than 1",
        ),
        (
            "reals",
            "1\n1.1 1\n",
            "line 2: quality = 1.1 breaks `0 < quality <= 1`",
        ),
        (
            "conditional",
            "5 0 1\n",
            "line 1: b = 0, m = 1 breaks `if b = 0: m = 0`",
        ),
        (
            "until-zero",
            "1\n5\n",
            "line 3: expected the closing line \"0\"",
        ),
    ] {
        assert_eq!(objection(&example(name), input), message);
    }
}

#[test]
fn stray_blanks_are_refused_unless_reading_is_lenient() {
    let spec = example("parent-array");
    for input in [
        "2\n1\n1  2\n",
        "2\n1 \n1 2\n",
        " 2\n1\n1\t2\n",
        "2\n\n1\n1 2\n",
        "2\n1\n1 2\n\n",
    ] {
        objection(&spec, input);
        assert_eq!(
            text(&spec.respaced(input.as_bytes()).unwrap()),
            "2\n1\n1 2\n"
        );
    }
    assert_valid(&spec, b"1\n\n1\n");
    assert_eq!(spec.respaced(b"1\n1\n").unwrap(), b"1\n\n1\n");
    assert!(spec.validate(b"2 1\n1 2\n", Spacing::Lenient).is_err());
}

#[test]
fn constraints_mean_what_the_manual_says() {
    let tests = "t / repeat t: /   n /   a[n] / where / ";
    for (description, valid, invalid) in [
        ("a / where / a = -2^2", "-4\n", "4\n"),
        ("a / where / a/2 = -2; a % 2 = 1", "-3\n", "-5\n"),
        (
            "a / where / a^2 >= 0",
            "10000000000000000000\n",
            "100000000000000000000\n",
        ),
        ("a b / where / b = 0 or a/b > 1", "1 0\n", "1 1\n"),
        (
            "a b c / where / 1 <= a, b < c ≤ 2·10^0",
            "1 1 2\n",
            "1 2 2\n",
        ),
        (
            "a / where / prime a",
            "2305843009213693951\n",
            "3215031751\n",
        ),
        ("count sum / where / sum + count = 3", "1 2\n", "2 2\n"),
        (
            "s / where / s in [#;]{2} # a comment; and more",
            "#;\n",
            "##;\n",
        ),
        (
            "s / where / s in (\"ab\" | \"a\")* \"b\"",
            "abaab\n",
            "abbb\n",
        ),
        ("s / where / s in [a-z ]{0,5}", " a b\n", "A\n"),
        (
            "x / where / decimals x 6; x/3 < 10^-6",
            "0.000002\n",
            "0.000003\n",
        ),
        (
            &format!("{tests}distinct a"),
            "2\n1\n5\n1\n5\n",
            "1\n2\n5 5\n",
        ),
        (
            &format!("{tests}distinct a per t"),
            "2\n1\n5\n1\n6\n",
            "2\n1\n5\n1\n5\n",
        ),
        (
            &format!("{tests}sum a <= 9"),
            "2\n1\n5\n1\n4\n",
            "2\n1\n5\n1\n5\n",
        ),
        (
            &format!("{tests}sum a per n <= 9"),
            "2\n1\n5\n1\n5\n",
            "1\n2\n5 5\n",
        ),
        (
            &format!("{tests}a[1] = max(a); a != prev(a)"),
            "1\n3\n5 1 5\n",
            "1\n3\n5 1 6\n",
        ),
        (
            "t / repeat t: n m / where / sum n + m <= 9",
            "2\n1 3\n1 4\n",
            "2\n1 4\n1 4\n",
        ),
        (
            "n m / graph n m: u v / where / connected",
            "3 3\n1 1\n1 2\n3 2\n",
            "3 3\n1 1\n1 2\n1 2\n",
        ),
        (
            "n m / simple directed graph n m from 0: u v",
            "2 2\n0 1\n1 0\n",
            "2 2\n0 1\n0 1\n",
        ),
        ("n / tree n directed: u v", "3\n2 1\n2 3\n", "3\n1 2\n3 2\n"),
        (
            "repeat t until end: a b / where / t <= 2",
            "1 2\n3 4\n",
            "1 2\n3 4\n5 6\n",
        ),
    ] {
        let spec = spec(description);
        assert_valid(&spec, valid.as_bytes());
        assert_eq!(text(&spec.respaced(valid.as_bytes()).unwrap()), valid);
        assert!(
            spec.validate(invalid.as_bytes(), Spacing::Lenient).is_err(),
            "{description}"
        );
    }
}

#[test]
fn reading_and_printing_gives_the_same_bytes() {
    for (_, spec) in examples() {
        for index in 0..14 {
            let bytes = drawn(&spec, index, None, Size::Small);
            assert_eq!(spec.respaced(&bytes).unwrap(), bytes);
        }
    }
    let input = b"2\n1 0.5\n1.0 100\n";
    assert_eq!(example("reals").respaced(input).unwrap(), input);
}
