//! What is said of an input that breaks a structure, and of a check that costs too much.

use super::*;

#[test]
fn objections_name_the_place() {
    for (name, input, message) in [
        (
            "convex-polygon",
            "4\n0 0\n4 0\n1 1\n0 4\n",
            "line 4: point 3 turns clockwise",
        ),
        (
            "convex-polygon",
            "5\n0 0\n5 3\n-1 3\n4 0\n2 5\n",
            "is on a second time round",
        ),
        (
            "simple-polygon",
            "4\n0 0\n2 2\n2 0\n0 2\n0 0\n",
            "line 4: the sides from points 1 and 3 meet",
        ),
        (
            "general-position",
            "4\n0 0\n1 1\n5 0\n2 2\n",
            "line 5: points 1, 2 and 4 are in line",
        ),
        (
            "balanced-brackets",
            "4\n([)]\n",
            "line 2: s[3] = \")\" has no partner",
        ),
        (
            "connected-grid",
            "3 5\n#####\n#S#.#\n#####\n",
            "line 3: g[2][4] is cut off from g[2][2]",
        ),
        (
            "connected-grid",
            "3 3\n###\n#S#\n#.#\n",
            "line 4: c = 2, h = 3, g[3][2] = \".\" breaks",
        ),
        (
            "bipartite-graph",
            "3 3\n1 2\n2 3\n3 1\n",
            "line 4: the edge 3 1 closes an odd cycle",
        ),
        (
            "reachable",
            "3 1\n3 1 1\n",
            "line 2: there is no path from 1 to 3",
        ),
        (
            "disjoint-intervals",
            "2\n4 9\n1 5\n",
            "line 3: the interval 1 5 meets 4 9",
        ),
        (
            "symmetric-matrix",
            "2\n0 1\n2 0\n",
            "line 3: d[2][1] = 2 but d[1][2] = 1",
        ),
        (
            "few-values",
            "2 1 1\n1 2\n1\n",
            "line 2: k = 1, count(distinct a) = 2 breaks",
        ),
        (
            "stack",
            "3\npush 1\npop\npop\n",
            "line 4: op = \"pop\", sum earlier(op = \"push\") = 1",
        ),
        (
            "deductions",
            "2\n-> A\nA B -> C\n",
            "line 3: premise = \"B\" breaks",
        ),
        (
            "path-or-none",
            "2 1\n2\n1\n",
            "line 3: expected `path`, found the end of the line",
        ),
        (
            "path-or-none",
            "2 1\n999999999999\n1\n",
            "line 2: n = 2, k = 999999999999 breaks",
        ),
    ] {
        let objection = example(name)
            .validate(input.as_bytes(), Spacing::Strict)
            .unwrap_err()
            .to_string();
        assert!(objection.contains(message), "{name}: {objection}");
    }
}

#[test]
fn a_check_that_costs_too_much_is_refused_at_its_line() {
    let tests = "t\nrepeat t:\n  n\n  x[n]\n  y[n]\nwhere\n1 <= t <= 10^4; 1 <= n <= 10^6; 1 <= x, y <= 10^9\n";
    for (constraint, affordable) in [
        ("for i, j in 1..n: x[i] != 2 * x[j]", "sum n <= 5000"),
        ("for i in 1..n: x[i] > 0", "sum n <= 10^6"),
        ("noncollinear (x, y)", "sum n <= 5000"),
    ] {
        let text = format!("{tests}{constraint}");
        let error = Spec::parse(&text).unwrap_err();
        assert_eq!(
            (&text[error.span], error.message.contains("steps")),
            (constraint, true)
        );
        Spec::parse(&format!("{text}; {affordable}")).unwrap();
    }
    spec("n / a[n] / where / 1 <= n <= 10^6; for i in 1..n, j in i..i+5: a[i] <= a[j] + 9");
}
