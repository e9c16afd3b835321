//! A checker is never lenient by accident.

use crate::support::{Folder, Ran};

/// Checks `output` by a description, where the input is `n = 3, s = 5, a = 2 3 4`.
fn described(spec: &str, answer: &str, output: &str) -> Ran {
    with_description(spec, answer, output).judge(CHECK)
}

const CHECK: &str = "check in out --answer ans --spec input.spec --output-spec output.spec";

fn with_description(spec: &str, answer: &str, output: &str) -> Folder {
    Folder::with(&[
        (
            "input.spec",
            "n s\na[n]\nwhere 2 <= n <= 1000; 1 <= a, s <= 10^9",
        ),
        ("in", "3 5\n2 3 4\n"),
        ("output.spec", spec),
        ("ans", answer),
        ("out", output),
    ])
}

#[track_caller]
fn assert_tells_apart(spec: &str, right: &str, wrong: &str) {
    described(spec, right, right).exits(0);
    described(spec, right, wrong).exits(1).prints("WA");
}

#[test]
fn a_missing_position_breaks_a_constraint() {
    for rule in [
        "a[i] + a[j] = s or a[i] * a[j] = s",
        "if i < j: a[i] + a[j] = s",
        "if a[i] + a[j] != s: i = 77",
        "not a[i] + a[j] != s",
        "for x in 1..1: a[i] + a[j] = s",
        "not exists x in 1..1: a[i] + a[j] != s",
        "not (for x in 1..1: a[i] + a[j] != s)",
    ] {
        assert_tells_apart(&format!("i j\nwhere i < j\n  {rule}"), "1 2", "0 99");
    }
    for rule in [
        "for i in 1..k-1: a[p[i]] < a[p[i+1]]",
        "distinct (a[p])",
        "sum a[p] = 9",
    ] {
        let spec = format!("k\np[k]\nwhere k = answer.k\n  {rule}");
        assert_tells_apart(&spec, "3\n1 2 3", "3\n0 0 0");
    }
    assert_tells_apart("w\nwhere w in [a-z]+; w[n] = \"c\"", "abc", "a");
}

#[test]
fn an_empty_list_breaks_a_constraint_on_its_values() {
    for rule in [
        "max(b) = s",
        "s = min(b)",
        "gcd(b) = s",
        "b[1] = s",
        "for i in 1..1: b[i] = s",
    ] {
        assert_tells_apart(
            &format!("k\nb[k]\nwhere 0 <= k <= n\n  {rule}"),
            "1\n5",
            "0",
        );
    }
}

#[test]
fn a_guarded_position_and_another_form_break_nothing() {
    for rule in ["i = 0 or a[i] = s", "if i > 0: a[i] = s"] {
        described(&format!("i\nwhere i = answer.i; {rule}"), "0", "0").exits(0);
    }
    for layout in ["either: \"NO\"\nor: k b[k]", "case r:\n  NO\n  YES k b[k]"] {
        let spec = format!("{layout}\nwhere b[1] = s; max(b) = s; a[n+1] != k or k = 1");
        described(&spec, "NO", "NO").exits(0);
    }
}

#[test]
fn every_bare_tag_is_a_claim() {
    assert_tells_apart("case r:\n  YES\n  NO", "YES", "NO");
    assert_tells_apart("repeat n:\n  case r:\n    L\n    R", "L\nR\nL", "L\nL\nL");
    assert_tells_apart(
        "case r:\n  NO \"way\"\n  YES x\nwhere x = s",
        "YES 5",
        "NO way",
    );
    let spec = "case r:\n  NONE\n  MANY\n  ONE x\nwhere x = answer.x";
    for (right, wrong) in [("ONE 4", "NONE"), ("MANY", "NONE"), ("MANY", "ONE 4")] {
        assert_tells_apart(spec, right, wrong);
    }
}

#[test]
fn another_form_does_not_escape_the_answer() {
    let spec = "case r:\n  Alice k\n  Bob k\nwhere k = answer.k";
    assert_tells_apart(spec, "Alice 3", "Bob 3");
    let spec = "either: \"A\" x\nor: \"B\" y\nwhere x = answer.x; y = answer.y";
    assert_tells_apart(spec, "A 3", "B 7");
}

#[test]
fn a_description_that_cannot_tell_right_from_wrong_is_refused() {
    for (spec, complaint) in [
        ("x", "any `x` within its bounds"),
        ("x\nwhere 0 <= x <= 10^18", "any `x`"),
        ("x\nwhere -s <= x <= n * s", "any `x`"),
        ("x\nwhere decimals x 6; x >= 0", "any `x`"),
        ("b[n]\nwhere 1 <= b <= 9", "any `b`"),
        ("w\nwhere w in \"YES\" | \"NO\"", "any `w`"),
        ("either: -1\nor: x\nwhere x in 1 | 2", "any `x`"),
        ("x y\nwhere x = answer.x; 0 <= y <= 9", "any `y`"),
        ("x y\nwhere x < y", "neither the input nor the answer"),
        (
            "repeat k until end:\n  case r:\n    YES\n    NO",
            "neither the input",
        ),
    ] {
        described(spec, "1", "1").exits(2).complains(complaint);
    }
    for (spec, right) in [
        ("x\nwhere n <= x <= s", "4"),
        ("p\nwhere prime p; p > s", "7"),
        ("p[n]\nwhere permutation p; p != index(p)", "2 3 1"),
        ("tree n: u v", "1 2\n1 3"),
        ("either: \"YES\"\nor: \"NO\"", "NO"),
    ] {
        described(spec, right, right).exits(0);
    }
    // In front of a checker, a description need only give the format.
    let folder = with_description("x\nwhere 0 <= x <= 9", "9", "7");
    folder.judge(&format!("{CHECK} --checker tokens")).exits(1);
}

#[test]
fn the_work_of_a_quantifier_is_bounded() {
    let many = format!("100000\n{}", "1 ".repeat(100_000));
    let spec = "k\nb[k]\nwhere k >= 1; for i in 1..k, j in i+1..k: b[i] != b[j] + n";
    described(spec, "1\n1", &many)
        .exits(2)
        .complains("takes more than 2e8 steps");
    described(
        "k\nwhere exists i in 1..k: i * i = -n or i = 1",
        "1",
        "9999999999",
    )
    .exits(2)
    .complains("takes more than 2e8 steps");
    let points = (0..20_000).map(|x: u64| format!("{x} {}\n", x * x));
    let many = format!("20000\n{}", String::from_iter(points));
    let spec = "k\nrepeat k: x y\nwhere k >= n; noncollinear (x, y)";
    described(spec, "3\n0 0\n1 1\n2 4", &many)
        .exits(2)
        .complains("takes more than");
    // An output that breaks another constraint is wrong all the same.
    described(&format!("{spec}; x < 9"), "3\n0 0\n1 1\n2 4", &many).exits(1);
}

#[test]
fn long_numbers_are_compared_exactly() {
    for (checker, answer, output, status) in [
        (
            "float-abs:1e-6",
            "1000000000000000000",
            "1000000000000000063",
            1,
        ),
        (
            "float-abs:0.1",
            "100000000000000000.3",
            "100000000000000000.5",
            1,
        ),
        (
            "float-abs:0.1",
            "100000000000000000.3",
            "100000000000000000.4",
            0,
        ),
        ("float-abs:1", "9007199254740992", "9007199254740993", 0),
        ("float:0", "9007199254740993", "9007199254740992", 1),
        ("float:0", "1e2", "+100.", 0),
        ("float:0", "0", "1e-999999999", 1),
        ("float:0.1", "0.3", ".4", 0),
        (
            "float:1e-6",
            "1000000000000000000",
            "1000000000000000063",
            0,
        ),
        (
            "kattis:float_tolerance 0",
            "9007199254740993",
            "9007199254740992",
            0,
        ),
    ] {
        let folder = Folder::with(&[("in", "1"), ("ans", answer), ("out", output)]);
        let ran = folder.judge(&format!("check in out --answer ans --checker '{checker}'"));
        assert_eq!(ran.status, status, "{checker} {answer} {output}");
    }
    let huge = |digits: &str| format!("{digits:0<400}");
    for (output, status) in [(huge("10000001"), 0), (huge("100001"), 1)] {
        let folder = Folder::with(&[("in", "1"), ("ans", &huge("1")), ("out", &output)]);
        let command = "check in out --answer ans --checker float:1e-6";
        folder.judge(command).exits(status);
    }
    let spec = "x\nwhere decimals x 2; x = answer.x";
    assert_tells_apart(spec, "100000000000000000.004", "100000000000000001.000");
    described(spec, "12.35", "1234.5e-2").exits(0);
}

#[test]
fn a_relative_error_counts_only_where_it_is_stated() {
    let check = |answer: &str, output: &str, flags: &str| {
        let folder = with_description("x\nwhere x in [^ ]+", answer, output);
        folder.write(
            "score.py",
            "import json\nprint(json.loads(input())['output']['x'])",
        );
        folder.judge(&format!(
            "{CHECK} --checker score.py --checker-protocol score {flags}"
        ))
    };
    let (answer, close) = ("250000002.25", "250000001.75");
    check(answer, close, "")
        .exits(2)
        .complains("`equal:1e-6` or `equal:0`");
    check(answer, close, "--objective equal:1e-6").exits(0);
    check(answer, close, "--objective equal:0").exits(1);
    check("9007199254740993", "9007199254740992", "--objective max:0").exits(1);
}
