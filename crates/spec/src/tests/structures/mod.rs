//! Structures and the expressions that look along a column, against their definitions.

mod drawing;
mod errors;

use std::collections::HashSet;

use super::enumerating::listed;
use super::*;
use crate::rng::Rng;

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
    let (mut rng, mut simple) = (Rng::new(1, "test", 0), 0);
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
    let degree = |edges: &[Point], node| edges.iter().flatten().filter(|&&it| it == node).count();
    check("degree <= 2", &|edges| {
        (1..=3).all(|node| degree(edges, node) <= 2)
    });
    check("distinct {u, v}", &|edges| {
        is_distinct(&Vec::from_iter(
            edges.iter().map(|&[u, v]| [u.min(v), u.max(v)]),
        ))
    });
    // Only a path that starts at the root gives no node two children.
    assert_numbers_agree("tree 3: u v / where / children <= 1", "_ _\n_ _\n", |it| {
        let edges = points(it);
        let degrees = [1, 2, 3].map(|node| degree(&edges, node));
        edges.iter().all(|[u, v]| u != v) && matches!(degrees, [1, 1, 2] | [1, 2, 1])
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
