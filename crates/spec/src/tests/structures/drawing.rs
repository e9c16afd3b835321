//! Structures hold in all that is drawn, mutated and shrunk.

use super::*;

/// Tight or unusual uses, each with the `n` that it must reach.
const HARD: [(&str, i128); 39] = [
    ("n / tree n: u v / where / 1 <= n <= 300; degree <= 3", 300),
    (
        "n / tree n: u v / where / 1 <= n <= 300; degree <= 2; u < v",
        300,
    ),
    (
        "n / tree n: u v / where / 1 <= n <= 300; children <= 2",
        300,
    ),
    (
        "n / tree n directed from 0: u v / where / 1 <= n <= 300; children <= 2; u < v",
        300,
    ),
    (
        "n k / tree n: u v / where / 1 <= n <= 300; 1 <= k <= 3; children <= k; degree < 4",
        300,
    ),
    (
        "n / graph n 2*n simple connected: u v / where / 5 <= n <= 200; degree <= 4",
        200,
    ),
    (
        "n / graph n n simple directed acyclic: u v / where / 3 <= n <= 200; degree <= 2",
        200,
    ),
    (
        "n / graph n n/2: u v / tree n: a b / where / 2 <= n <= 200; degree u v <= 1",
        200,
    ),
    (
        "m / repeat m: u v / where / 1 <= m <= 10^4; 1 <= u, v <= 30; distinct {u, v}",
        465,
    ),
    (
        "m / repeat m: u v / where / 1 <= m <= 10^4; 1 <= u, v <= 30; u != v; distinct {u, v}",
        435,
    ),
    (
        "n / graph n n*(n-1)/2 directed: u v / where / 2 <= n <= 30; u != v; distinct {u, v}",
        30,
    ),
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
        "n k / a[n] / where / 1 <= k <= n <= 200; 1 <= a <= k; count(distinct a) = k",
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
fn bounded_degrees_and_unordered_pairs_fill_the_largest_input() {
    for (description, sizes) in [
        (
            "n m / graph n m simple connected: u v / where / 2 <= n <= 5000; m <= 10^5; degree <= 3",
            [5000, 7500],
        ),
        (
            "n m / repeat m: u v / where / 2 <= n <= 100; 1 <= m <= 10^5; 1 <= u, v <= n; u != v; distinct {u, v}",
            [100, 4950],
        ),
        (
            "n m / repeat m: u v / where / 2 <= n <= 100; 1 <= m <= 1200; 1 <= u, v <= n; u != v; distinct {u, v}",
            [100, 1200],
        ),
    ] {
        for index in 0..14 {
            let bytes = drawn(&spec(description), index, None, Size::Max);
            assert_eq!(numbers(&bytes)[..2], sizes, "{description}");
        }
    }
}

#[test]
fn each_kind_of_query_reaches_its_own_bounds() {
    let bounds = "1 <= q <= 500; if op = 1: 0 <= y <= 10^9; if op = 2: 0 <= y <= 100";
    for (layout, more) in [
        ("repeat q: op y", "1 <= op <= 2"),
        ("repeat q: /   case op: /     1 y /     2 y", ""),
        (
            "repeat q: /   case op: /     1 y /     2 y /     4 z",
            "1 <= z <= 9",
        ),
    ] {
        let spec = spec(&format!("q / {layout} / where / {bounds}; {more}"));
        assert!(spec.validate(b"1\n1 101\n", Spacing::Strict).is_ok());
        assert!(spec.validate(b"1\n2 101\n", Spacing::Strict).is_err());
        let y = spec
            .model()
            .vars
            .iter()
            .position(|it| it.name == "y")
            .unwrap();
        assert_eq!(spec.system.initial[y].hi, 1_000_000_000, "{layout}");
        for size in [Size::Small, Size::Max] {
            let inputs = (0..60).map(|index| numbers(&drawn(&spec, index, None, size)));
            let queries = HashSet::<Point>::from_iter(inputs.flat_map(|it| points(&it[1..])));
            for extreme in [[1, 0], [1, 1_000_000_000], [2, 0], [2, 100]] {
                assert!(queries.contains(&extreme), "{layout}: {extreme:?}");
            }
        }
    }
}
