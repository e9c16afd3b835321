//! What a search draws, mutates and scales up.

use std::cell::Cell;
use std::collections::HashSet;

use super::*;

fn full(spec: &Spec, index: u64) -> Vec<i128> {
    let drawn = spec.draw_for_search(1, index, SearchSize::Full, &|| false);
    numbers(&drawn.unwrap().unwrap().bytes)
}

/// Whether one of many mutations of `from` is `wanted`.
fn reaches(spec: &Spec, from: &str, hints: &MutationHints, wanted: impl Fn(&str) -> bool) -> bool {
    let mut mutants = (0..30_000).filter_map(|seed| spec.mutate(from.as_bytes(), seed, hints));
    mutants.any(|mutant| wanted(text(&mutant)))
}

#[test]
fn every_example_stays_valid_through_a_search() {
    for (name, spec) in examples() {
        let (mut input, words) = (searched(&spec, 3, 40), [b"ab".to_vec(), b"(".to_vec()]);
        for index in 0..40 {
            let other = searched(&spec, 3, 100 + index);
            assert_valid(&spec, &other);
            let hints = MutationHints {
                other: Some(&other),
                numbers: &[0, 7, 20, i128::MAX, i128::MIN],
                in_order: &[3, 2, i128::MAX, 1, 1, 2],
                words: &words,
                replacements: &[(1, 3), (2, -5), (97, 98), (0, i128::MAX), (i128::MIN, 1)],
                changes: [Changes::Any, Changes::Shortening][index as usize % 2],
            };
            input = spec.mutate(&input, index, &hints).unwrap_or(other.clone());
            assert_valid(&spec, &input);
        }
        for (variant, family) in (0..).zip(spec.families()) {
            let drawn = spec.draw_family(family, 1, variant % 3, SearchSize::Small, &|| false);
            assert_valid(
                &spec,
                &drawn
                    .unwrap_or_else(|error| panic!("{name}: {error}"))
                    .unwrap()
                    .bytes,
            );
        }
    }
}

#[test]
fn small_inputs_are_small_and_mostly_tiny() {
    let spec = example("range-queries");
    let mut sizes = Vec::from_iter((0..300).map(|index| numbers(&searched(&spec, 1, index)).len()));
    assert!(sizes[..20].iter().all(|&size| size <= 20), "{sizes:?}");
    sizes.sort_unstable();
    assert!(sizes[150] <= 30 && sizes[299] <= 250, "{sizes:?}");
}

#[test]
fn a_name_that_bounds_others_is_a_size() {
    let spec = spec(
        "n m / repeat m: x y / where / 2 <= n <= 500000; 0 <= m <= 100; -n <= x <= n; 1 <= y < n",
    );
    let small = (0..100).filter(|&index| numbers(&searched(&spec, 1, index))[0] <= 50);
    assert!(small.count() > 70);
    assert_eq!(full(&spec, 0)[..2], [500_000, 100]);
}

#[test]
fn sizes_vary_independently() {
    let spec = spec("n m / graph n m directed: u v / where / 1 <= n, m <= 900");
    let sizes = HashSet::<_>::from_iter(
        (0..24)
            .map(|index| full(&spec, index))
            .map(|it| (it[0], it[1])),
    );
    assert!(
        [(900, 900), (30, 900), (900, 30)]
            .iter()
            .all(|it| sizes.contains(it)),
        "{sizes:?}"
    );
    assert!(sizes.iter().all(|&(n, m)| n == 900 || m == 900));
}

#[test]
fn queries_go_to_the_hub_of_a_graph() {
    let spec = spec(
        "n m / graph n m directed: u v / repeat 100: x / where / 1 <= n, m <= 200; 1 <= x <= n",
    );
    let values = numbers(&drawn(&spec, 0, Some(Strategy::Hubs), Size::Max));
    let (edges, queries) = values[2..].split_at(400);
    let edges_into = |&node: &i128| edges.chunks(2).filter(|edge| edge[1] == node).count();
    assert!(queries.iter().all(|node| edges_into(node) >= 199));
}

#[test]
fn drawing_stops_when_it_is_cancelled() {
    let spec = spec("n / repeat n: l r / where / 1 <= n <= 10^6; 1 <= l <= r <= n");
    let calls = Cell::new(0);
    let cancel = || calls.replace(calls.get() + 1) >= 100;
    assert!(
        spec.draw_for_search(1, 0, SearchSize::Full, &cancel)
            .unwrap()
            .is_none()
    );
    assert_eq!(calls.get(), 101);
}

#[test]
fn mutations_move_values_together() {
    let none = MutationHints::default();
    let array = spec("n / a[n] / where / 1 <= n <= 20; 1 <= a <= 10^9");
    for wanted in [
        "3\n5001 801 5001\n",
        "3\n5001 800 5001\n",
        "3\n5000 5001 5002\n",
        "3\n5000 5000 5000\n",
        "2\n5000 5000\n",
        "4\n5000 800 800 5000\n",
        "6\n5000 800 5000 5000 800 5000\n",
    ] {
        assert!(
            reaches(&array, "3\n5000 800 5000\n", &none, |it| it == wanted),
            "{wanted}"
        );
    }
    let tree = spec("n / tree n: u v / where / 1 <= n <= 20");
    assert!(reaches(&tree, "3\n1 2\n2 3\n", &none, |it| it
        == "4\n1 2\n2 3\n3 4\n"));
    let grid = spec("h w / repeat h: s / where / 1 <= h, w <= 9; s in [a-z]{w}");
    assert!(reaches(&grid, "2 2\nab\ncd\n", &none, |it| it == "2 3\naab\nccd\n"));
    let words = spec("repeat 2: s / where / s in [a-z]{1,9} (\" \" [a-z]{1,9}){0,3}");
    assert!(reaches(&words, "one two\nthree four\n", &none, |it| it
        == "one two\nthree one\n"));
}

#[test]
fn mutations_follow_hints() {
    let spec = spec("n / a[n] / s / where / 1 <= n <= 999; 1 <= a <= 10^9; s in [a-z]{1,99}");
    let follows = |hints: MutationHints, part: &str| {
        assert!(
            reaches(&spec, "2\n500 70\nxyz\n", &hints, |it| it.contains(part)),
            "{part}"
        );
    };
    let none = MutationHints::default();
    follows(
        MutationHints {
            other: Some(b"2\n11111 22222\nq\n"),
            ..none
        },
        "4\n500 70 11111 22222\n",
    );
    follows(
        MutationHints {
            numbers: &[998_244_353],
            ..none
        },
        "998244354",
    );
    follows(
        MutationHints {
            numbers: &[777],
            ..none
        },
        "778\n500 ",
    );
    follows(
        MutationHints {
            words: &[b"judge".to_vec()],
            ..none
        },
        "\njudge\n",
    );
    follows(
        MutationHints {
            replacements: &[(70, 123_456)],
            ..none
        },
        "500 123456\n",
    );
    follows(
        MutationHints {
            replacements: &[(570, 1_000_000)],
            ..none
        },
        "500 999500\n",
    );
    follows(
        MutationHints {
            replacements: &[(121, 107)],
            ..none
        },
        "xkz",
    );
}

#[test]
fn scaling_up_keeps_the_pattern() {
    let scaled = |description, small: &str| {
        let spec = spec(description);
        let each = (0..4).map(|seed| spec.scale_up(small.as_bytes(), seed, &|| false).unwrap());
        Vec::from_iter(
            each.inspect(|it| assert_valid(&spec, it))
                .map(|it| text(&it).trim().replace('\n', "/")),
        )
    };
    assert_eq!(
        scaled(
            "n k / a[n] / where / 1 <= k <= n <= 9; 1 <= a <= 50",
            "3 3\n7 5 3\n"
        ),
        [
            "9 9/17 15 13 11 9 7 5 3 1",
            "9 9/7 5 3 7 5 3 7 5 3",
            "9 9/7 7 7 5 5 5 3 3 3",
            "9 9/7 5 5 5 5 5 5 5 3"
        ]
    );
    assert_eq!(
        scaled("s / where / s in [a-z]{1,6}", "abc\n")[1..],
        ["abcabc", "aabbcc", "abbbbc"]
    );
    assert_eq!(
        scaled("n / p[n] / where / n <= 6; permutation p", "3\n3 2 1\n")[0],
        "6/6 5 4 3 2 1"
    );
    assert_eq!(
        scaled(
            "n / repeat 2: l r / where / 1 <= l <= r <= n <= 99",
            "4\n1 4\n1 4\n"
        )[0],
        "99/1 99/1 99"
    );

    const TREE: &str = "n / tree n: u v / where / 1 <= n <= 8";
    assert_eq!(
        scaled(TREE, "3\n1 2\n2 3\n")[0],
        "8/1 2/2 3/3 4/4 5/5 6/6 7/7 8"
    );
    assert_eq!(
        scaled(TREE, "4\n1 2\n1 3\n1 4\n")[0],
        "8/1 2/1 3/1 4/1 5/1 6/1 7/1 8"
    );
    let parents = "n / p[n-1] / where / 1 <= n <= 8; 1 <= p <= index(p)";
    assert_eq!(scaled(parents, "3\n1 2\n")[1], "8/1 2 3 4 5 6 7");
}
