//! Structures and the expressions that look along a column, against their definitions.

use std::collections::HashSet;

use super::enumerating::listed;
use super::*;
use crate::input::rng::Rng;

type Point = [i128; 2];

fn points(values: &[i128]) -> Vec<Point> {
    values.chunks(2).map(|it| [it[0], it[1]]).collect()
}

fn cross(a: Point, b: Point, c: Point) -> i128 {
    (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
}

fn pairs(count: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..count).flat_map(|b| (0..b).map(move |a| (a, b)))
}

fn is_distinct(points: &[Point]) -> bool {
    pairs(points.len()).all(|(a, b)| points[a] != points[b])
}

/// The least cross product of a side with a point that is not one of its ends.
fn least_turn(points: &[Point]) -> i128 {
    let n = points.len();
    let turns = (0..n).flat_map(|at| {
        (2..n).map(move |k| cross(points[at], points[(at + 1) % n], points[(at + k) % n]))
    });
    turns.min().unwrap()
}

fn is_simple(points: &[Point]) -> bool {
    let n = points.len();
    let side = |at: usize| [points[at], points[(at + 1) % n]];
    let holds = |[a, b]: [Point; 2], c: Point| cross(a, b, c) == 0 && a.min(b) < c && c < a.max(b);
    let splits = |[a, b]: [Point; 2], [c, d]: [Point; 2]| cross(a, b, c) * cross(a, b, d) < 0;
    is_distinct(points)
        && (0..n).all(|at| points.iter().all(|&point| !holds(side(at), point)))
        && pairs(n).all(|(a, b)| !(splits(side(a), side(b)) && splits(side(b), side(a))))
}

/// Which nodes each node reaches, by edges whose ends count from 1.
fn closure(nodes: usize, edges: &[Point]) -> Vec<Vec<bool>> {
    let mut reaches =
        Vec::from_iter((0..nodes).map(|u| Vec::from_iter((0..nodes).map(|v| u == v))));
    for _ in 0..nodes {
        for row in &mut reaches {
            edges
                .iter()
                .for_each(|&[u, v]| row[v as usize - 1] |= row[u as usize - 1]);
        }
    }
    reaches
}

/// Compares validation and enumeration with `holds`, on all sequences of `length` of `tokens`.
#[track_caller]
fn assert_agrees(description: &str, layout: &str, tokens: &[&str], holds: impl Fn(&str) -> bool) {
    let spec = spec(description);
    let mut inputs = vec![layout.to_owned()];
    while inputs[0].contains('_') {
        inputs = inputs
            .iter()
            .flat_map(|it| tokens.iter().map(|token| it.replacen('_', token, 1)))
            .collect();
    }
    for input in &inputs {
        let valid = spec.validate(input.as_bytes(), Spacing::Strict);
        assert_eq!(
            valid.is_ok(),
            holds(input),
            "{description}\n{input}{valid:?}"
        );
    }
    let all = inputs.len();
    inputs.retain(|input| holds(input));
    assert!(!inputs.is_empty() && inputs.len() < all, "{description}");
    let mut found = listed(&spec, usize::MAX);
    found.sort();
    inputs.sort();
    assert_eq!(found, inputs, "{description}");
}

#[track_caller]
fn assert_numbers_agree(description: &str, layout: &str, holds: impl Fn(&[i128]) -> bool) {
    assert_agrees(description, layout, &["1", "2", "3"], |input| {
        holds(&numbers(input.as_bytes()))
    });
}

#[test]
fn structures_on_pairs_agree_with_brute_force() {
    let check = |constraint: &str, holds: &dyn Fn(&[Point]) -> bool| {
        let description = format!("repeat 4: x y / where / 1 <= x, y <= 3; {constraint}");
        assert_numbers_agree(&description, &"_ _\n".repeat(4), |it| holds(&points(it)));
    };
    let reversed = |it: &[Point]| Vec::from_iter(it.iter().rev().copied());
    check("convex (x, y)", &|it| least_turn(it) > 0);
    check("convex (x, y) either", &|it| {
        least_turn(it) > 0 || least_turn(&reversed(it)) > 0
    });
    check("convex (x, y) clockwise collinear", &|it| {
        least_turn(&reversed(it)) >= 0 && is_simple(it)
    });
    check("polygon (x, y)", &is_simple);
    check("noncollinear (x, y)", &|it| {
        pairs(4).all(|(a, b)| (0..a).all(|c| cross(it[a], it[b], it[c]) != 0))
    });
    check("disjoint (x, y) touching", &|it| {
        it.iter().all(|[l, r]| l <= r)
            && pairs(4).all(|(a, b)| it[a][1] <= it[b][0] || it[b][1] <= it[a][0])
    });
    assert_numbers_agree(
        "repeat 2: l r y / where / 1 <= l, r, y <= 3; disjoint (l, r) by y",
        "_ _ _\n_ _ _\n",
        |v| v[0] <= v[1] && v[3] <= v[4] && (v[2] != v[5] || v[1] < v[3] || v[4] < v[0]),
    );
}

#[test]
fn the_sweep_agrees_with_comparing_all_sides() {
    let spec = spec("n / repeat n: x y / where / 3 <= n <= 12; 0 <= x, y <= 5; polygon (x, y)");
    let (mut rng, mut simple) = (Rng::new(1, 0), 0);
    for index in 0..1500 {
        // Moving one point of a simple polygon gives the close calls.
        let mut values = numbers(&drawn(&spec, index, None, Size::Small));
        assert!(is_simple(&points(&values[1..])));
        let at = 1 + rng.below(values.len() - 1);
        values[at] = rng.between(0, 5);
        let points = points(&values[1..]);
        let input = format!(
            "{}\n{}",
            points.len(),
            String::from_iter(points.iter().map(|[x, y]| format!("{x} {y}\n")))
        );
        let valid = spec.validate(input.as_bytes(), Spacing::Strict).is_ok();
        assert_eq!(valid, is_simple(&points), "{input}");
        simple += usize::from(valid);
    }
    assert!((300..1200).contains(&simple), "{simple}");
}

#[test]
fn structures_on_graphs_agree_with_brute_force() {
    let check = |constraint: &str, holds: &dyn Fn(&[Point]) -> bool| {
        let description = format!("graph 3 3 directed: u v / where / {constraint}");
        assert_numbers_agree(&description, &"_ _\n".repeat(3), |it| holds(&points(it)));
    };
    check("bipartite", &|edges| {
        (0..16).any(|sides| {
            edges
                .iter()
                .all(|[u, v]| (sides >> u ^ sides >> v) & 1 == 1)
        })
    });
    check("reaches(1, 3)", &|edges| closure(3, edges)[0][2]);
    check("reaches(2, all)", &|edges| {
        closure(3, edges)[1] == [true; 3]
    });
    check("reaches(all, 2)", &|edges| {
        closure(3, edges).iter().all(|it| it[1])
    });
}

#[test]
fn structures_on_letters_agree_with_brute_force() {
    assert_agrees(
        "s / where / s in [()<>x]{5}; balanced s \"()<>\"",
        "_____\n",
        &["(", ")", "<", ">", "x"],
        |s| {
            (0..2).fold(s.replace('x', ""), |s, _| {
                s.replace("()", "").replace("<>", "")
            }) == "\n"
        },
    );
    assert_agrees(
        "repeat 3: g / where / g in [.#]{3}; connected(g, \".\")",
        "___\n___\n___\n",
        &[".", "#"],
        |g| {
            let open = Vec::from_iter(g.match_indices('.').map(|it| it.0));
            let sides = pairs(open.len()).filter(|&(a, b)| [1, 4].contains(&(open[b] - open[a])));
            let edges = Vec::from_iter(
                sides
                    .flat_map(|(a, b)| [[a, b], [b, a]])
                    .map(|it| it.map(|end| end as i128 + 1)),
            );
            closure(open.len(), &edges).iter().flatten().all(|&it| it)
        },
    );
    let check = |constraint: &str, holds: &dyn Fn(&[u8]) -> bool| {
        let description = format!("s / where / s in [abc]{{5}}; {constraint}");
        assert_agrees(&description, "_____\n", &["a", "b", "c"], |s| {
            holds(s.trim().as_bytes())
        });
    };
    check("for i in 1..5: s[i] != s[i+1]", &|s| {
        s.windows(2).all(|it| it[0] != it[1])
    });
    check("s[1..2] = s[4..5]; s[3] in [ab]", &|s| {
        s[..2] == s[3..] && s[2] != b'c'
    });
    check("exists i in 1..5: s[i..i+1] = \"ab\"", &|s| {
        s.windows(2).any(|it| it == b"ab")
    });
    check("for i in 1..5: 2 * count(s[1..i], \"a\") >= i", &|s| {
        (1..=5).all(|i| 2 * s[..i].iter().filter(|&&it| it == b'a').count() >= i)
    });
}

#[test]
fn quantifiers_and_lookups_agree_with_brute_force() {
    let check = |constraint: &str, holds: &dyn Fn(i128, &[i128]) -> bool| {
        let description = format!("k / a[5] / where / 1 <= k, a <= 3; {constraint}");
        assert_numbers_agree(&description, "_\n_ _ _ _ _\n", |it| holds(it[0], &it[1..]));
    };
    let different = |a: &[i128]| HashSet::<&i128>::from_iter(a).len() as i128;
    check("count(distinct a) = k", &|k, a| different(a) == k);
    check("a <= k + sum earlier(a = 1)", &|k, a| {
        (0..5).all(|at| a[at] <= k + a[..at].iter().filter(|&&it| it == 1).count() as i128)
    });
    check("distinct (a, (index(a) > k + 1))", &|k, a| {
        different(&a[..=k as usize]) + different(&a[k as usize + 1..]) == 5
    });
    check("k in values(a)", &|k, a| a.contains(&k));
    check("for v in 1..k: sum(a = v) >= 1", &|k, a| {
        (1..=k).all(|v| a.contains(&v))
    });
    check("if index(a) > 2: a in earlier(a)", &|_, a| {
        different(a) == different(&a[..2])
    });
    check("exists i in 2..5: a[i] > k", &|k, a| {
        a[1..].iter().any(|&it| it > k)
    });
    check("not for i in 1..4: a[i] <= a[i+1]", &|_, a| !a.is_sorted());
    check("if k = 2: for i in 1..2: a[i] < a[2*i]", &|k, a| {
        k != 2 || (a[0] < a[1] && a[1] < a[3])
    });
    check(
        "for i in 1..5, j in i+1..5: /   if j - i > k: a[i] != a[j]",
        &|k, a| pairs(5).all(|(i, j)| j - i <= k as usize || a[i] != a[j]),
    );
    for constraint in [
        "for i, j in 1..3: a[i][j] = a[j][i]",
        "for i in 1..3, j in 1..i: a[j][i] = a[i][j]",
    ] {
        let description = format!("a[3][3] / where / 1 <= a <= 2; {constraint}");
        assert_agrees(&description, &"_ _ _\n".repeat(3), &["1", "2"], |input| {
            let a = numbers(input.as_bytes());
            pairs(3).all(|(i, j)| a[3 * i + j] == a[3 * j + i])
        });
    }
    for layout in ["a[2] / b[2]", "repeat 1: a[2] / b[2]"] {
        let per = if layout.starts_with('a') {
            ""
        } else {
            " per t"
        };
        let description =
            format!("t / {layout} / where / t = 0; 1 <= a, b <= 3; b in values(a{per})");
        assert_numbers_agree(&description, "0\n_ _\n_ _\n", |v| {
            v[3..].iter().all(|b| v[1..3].contains(b))
        });
    }
}

#[test]
fn lists_and_alternatives_are_listed_once_each() {
    for (description, count) in [
        ("a[] / where / count(a) <= 3; 1 <= a <= 2", 1 + 2 + 4 + 8),
        // A list cannot hold the word that ends it.
        (
            "a[] 0 b / where / count(a) <= 2; 0 <= a, b <= 2",
            (1 + 2 + 4) * 3,
        ),
        (
            "either: -1 / or: /   k /   p[k] / where / 1 <= k, p <= 2",
            1 + 2 + 4,
        ),
        // Both alternatives could give -1, and the fixed text takes it.
        (
            "repeat 2: /   either: x /   or: -1 / where / -1 <= x <= 1",
            3 * 3,
        ),
        (
            "k / either kind: \"NO\" / or: a b / where / 1 <= k, a, b <= 2; kind = k",
            1 + 4,
        ),
    ] {
        let inputs = listed(&spec(description), usize::MAX);
        assert_eq!(
            (inputs.len(), HashSet::<&String>::from_iter(&inputs).len()),
            (count, count),
            "{description}"
        );
    }
}

/// Tight or unusual uses, each with the `n` that it must reach.
const HARD: [(&str, i128); 27] = [
    (
        "n / repeat 2: repeat n: x / where / 1 <= n <= 200; x in -1 | 1; sum earlier(x) + x >= 0",
        200,
    ),
    (
        "n / repeat n: x y / where / n <= 10^5; 0 <= x, y <= 100; convex (x, y) clockwise",
        74,
    ),
    (
        "n / repeat n: x y / where / n <= 40; 0 <= x, y <= 10; convex (x, y) collinear",
        40,
    ),
    (
        "n / repeat n: x y / where / n <= 200; decimals x, y 3; abs(x), abs(y) <= 10; convex (x, y) either",
        200,
    ),
    (
        "n / repeat n: x y / where / n <= 200; 1 <= x, y <= 15; polygon (x, y) anticlockwise",
        200,
    ),
    (
        "n / repeat n: x y / where / n <= 200; 1 <= x, y <= 10^4; polygon (x, y) strict",
        200,
    ),
    (
        "n / repeat n: x y / where / 1 <= n <= 150; 0 <= x, y <= 150; noncollinear (x, y)",
        150,
    ),
    (
        "n / s / where / 1 <= n <= 301; s in [()]{n}; balanced s",
        300,
    ),
    (
        "n / s / where / 1 <= n <= 301; s in [a-z()]{n}; balanced s",
        301,
    ),
    (
        "n / repeat n: g / where / 3 <= n <= 30; g in \"#\" [.#]{n-2} \"#\"; connected(g, \".\")",
        30,
    ),
    (
        "n / repeat n: g / where / 2 <= n <= 30; g in [.#S]{n}; sum count(g, \"S\") = 1; g[1][1] = \"S\"; connected(g, \".S\")",
        30,
    ),
    (
        "n / graph n n*n/4 simple connected: u v / where / 2 <= n <= 30; bipartite",
        30,
    ),
    (
        "n / graph n 3*n simple directed acyclic: u v / where / 12 <= n <= 100; bipartite",
        100,
    ),
    (
        "n / graph n n directed acyclic simple: u v / where / 3 <= n <= 100; reaches(1, all)",
        100,
    ),
    (
        "n / graph n 3*n directed simple: u v / where / 4 <= n <= 100; reaches(1, all); reaches(all, 1)",
        100,
    ),
    (
        "n / graph n n directed: u v / where / 2 <= n <= 100; u < v; reaches(1, n)",
        100,
    ),
    (
        "n s t / graph n n/2: u v / where / 2 <= n <= 100; s != t; reaches(s, t)",
        100,
    ),
    (
        "n / repeat n: l r / where / 1 <= n <= 500; 1 <= l < r <= 200; disjoint (l, r)",
        100,
    ),
    (
        "n / repeat n: l r / where / 1 <= n <= 100; 1 <= l, r <= 10^6; r - l <= 5; disjoint (l, r); sorted l",
        100,
    ),
    (
        "n / repeat n: l r y / where / 1 <= n <= 100; 1 <= l, r <= 60; 1 <= y <= 20; disjoint (l, r) by y",
        100,
    ),
    (
        "n / a[n][n] / where / 1 <= n <= 30; abs(a) <= 9; for i, j in 1..n: a[i][j] = -a[j][i]",
        30,
    ),
    (
        "n / repeat n: g / where / 1 <= n <= 30; g in [01]{n}; for i, j in 1..n: g[i][j] = g[j][i]; for i in 1..n: g[i][i] = \"0\"",
        30,
    ),
    (
        "n / a[n] / where / 1 <= n <= 200; 1 <= a <= 10^6; for i in 1..n-1: a[i] < a[i+1]",
        200,
    ),
    (
        "n / s / where / 1 <= n <= 200; s in [RGB]{n}; for i in 2..n: s[i] != s[i-1]",
        200,
    ),
    (
        "n x / a[n] / where / 5 <= n <= 200; 1 <= a, x <= 10^9; count(distinct a) = 5; exists i in 1..n: a[i] = x",
        200,
    ),
    (
        "n x / a[n] / where / 1 <= n <= 200; 1 <= a, x <= 10^9; x in values(a)",
        200,
    ),
    (
        "n / repeat n: /   case op: /     add a b /     del c d / where / 1 <= n <= 200; 1 <= a, b, c, d <= 10^6; (c, d) in earlier(a, b)",
        200,
    ),
];

#[test]
fn each_construct_is_drawn_at_full_size() {
    let mut short = Vec::new();
    for (description, most) in HARD {
        let spec = spec(description);
        let sizes =
            Vec::from_iter((0..14).map(|index| numbers(&drawn(&spec, index, None, Size::Max))[0]));
        if sizes != [most; 14] {
            short.push(format!("{description}: {sizes:?}"));
        }
    }
    assert!(short.is_empty(), "{short:#?}");
}

#[test]
fn all_that_is_mutated_or_shrunk_keeps_its_structure() {
    for (description, _) in HARD {
        let spec = spec(description);
        let mut mutants = 0;
        for index in 0..6 {
            let bytes = drawn(&spec, index, None, Size::Small);
            let mutant = spec.mutate(&bytes, index, &MutationHints::default());
            mutants += mutant.inspect(|it| assert_valid(&spec, it)).iter().count();
        }
        assert!(mutants >= 4, "{description}");
        let large = drawn(&spec, 3, None, Size::Max);
        let mut least = numbers(&large)[0];
        let mut probe = |proposal: Proposal| {
            assert_valid(&spec, proposal.bytes);
            least = least.min(numbers(proposal.bytes)[0]);
            if proposal.is_guess {
                Probe::Stop
            } else {
                Probe::Fails
            }
        };
        spec.shrink(&large, &mut probe).unwrap();
        assert!(
            least <= spec.system.initial[0].lo + 3,
            "{least}: {description}"
        );
    }
}

#[test]
fn a_fault_on_convex_polygons_shrinks_to_five_points_or_fewer() {
    let squared = |a: Point, b: Point| (a[0] - b[0]).pow(2) + (a[1] - b[1]).pow(2);
    // The wrong solution looks for the diameter only between points that are half way round.
    let fails = |bytes: &[u8]| {
        let it = points(&numbers(bytes)[1..]);
        let opposite = (0..it.len()).map(|at| squared(it[at], it[(at + it.len() / 2) % it.len()]));
        opposite.max() != pairs(it.len()).map(|(a, b)| squared(it[a], it[b])).max()
    };
    let spec = example("convex-polygon").narrowed("n <= 300").unwrap();
    let failing = (0..)
        .map(|index| drawn(&spec, index, Some(Strategy::Uniform), Size::Max))
        .filter(|it| fails(it));
    for bytes in failing.take(3) {
        let values = numbers(shrunk(&spec, &bytes, fails).as_bytes());
        assert!(
            values[0] <= 5 && values.iter().all(|it| it.abs() <= 10),
            "{values:?}"
        );
    }
}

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
