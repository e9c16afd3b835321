//! Drawing, mutation and bounds.

use std::collections::HashSet;

use super::*;

#[test]
fn all_that_is_drawn_or_mutated_is_valid() {
    for (name, spec) in examples() {
        let mut mutants = 0;
        let names = Strategy::NAMES.iter();
        let plain = names.filter(|name| name.parse().is_ok_and(|it: Strategy| !it.is_family()));
        for (index, strategy) in (0..).zip(plain) {
            drawn(&spec, index, strategy.parse().ok(), Size::Tiny);
            assert_valid(&spec, &searched(&spec, 2, index * 3));
            let bytes = drawn(&spec, index, strategy.parse().ok(), Size::Small);
            mutants += spec
                .mutate(&bytes, index, &MutationHints::default())
                .inspect(|mutant| assert_valid(&spec, mutant))
                .iter()
                .filter(|&mutant| *mutant != bytes)
                .count();
        }
        assert!(mutants > 9, "{name}");
    }
}

#[test]
fn tight_constraints_are_met_by_construction() {
    for description in [
        "n / a[n] / where / n = 500; 1 <= a <= 500; distinct a",
        "n / repeat n: x y / where / n = 168; -6 <= x, y <= 6; distinct (x, y); (x, y) != (0, 0)",
        "n / repeat n: s / where / n = 64; s in [01]{6}; distinct s",
        "n m / a[n][m] / where / n = 20; m = 20; 1 <= a <= n*m; distinct a per n",
        "t / repeat t: n / where / t = 300; 1 <= n <= 10^9; sum n = 301",
        "n m / a[n] / b[m] / where / n = 50; m = 9; 1 <= a, b <= 100; sum a = sum b",
        "n m / graph n m simple connected: u v / where / n = 30; m = 435",
        "n m / repeat m: u v / where / n = 20; m = 190; 1 <= u < v <= n; distinct (u, v)",
        "n / tree n: p c / where / n = 200; p < c; distinct c",
        "n / tree n: p c / where / n = 200; c = index(c) + 1",
        "n / repeat n: l r / where / n = 200; 1 <= l <= r <= 10^9; l > prev(r)",
        "n / p[n] / where / n = 200; permutation p; p[1] = 1",
        "n k / s / where / n = 500; k = 499; s in [01]{n}; count(s, \"1\") = k",
        "x / where / 1 <= x <= 10^18; x % 10^9 = 7",
        "a b c / where / 1 <= a, b, c <= 100; a*a + b*b = c*c",
    ] {
        let spec = spec(description);
        for index in 0..7 {
            drawn(&spec, index, None, Size::Max);
        }
    }
}

#[test]
fn every_strategy_keeps_to_constraints_that_leave_little_freedom() {
    for description in [
        "n / repeat n: l r / where / 1 <= n <= 20; 1 <= l <= r <= 1000; l > prev(r)",
        "n m / graph n m: u v / where / 1 <= n <= 8; m <= 40; simple connected",
        "n m / graph n m: u v / where / 1 <= n <= 8; 0 <= m <= 40; u < v; distinct (u, v)",
        "n m / graph n m acyclic: u v w / where / 1 <= n <= 20; 0 <= m <= 20; 1 <= w <= 30; distinct w; sorted w",
        "n / tree n: p c / where / 1 <= n <= 20; c = index(c) + 1",
        "n / tree n: p c / where / 1 <= n <= 20; distinct c",
        "n / tree n directed: a b / tree n: c d / where / 1 <= n <= 12; sorted (c, d)",
        "n / repeat n: x y / where / 1 <= n <= 40; -3 <= x, y <= 3; distinct (x, y); (x, y) != (0, 0)",
        "n / repeat n: s / where / 1 <= n <= 16; s in [01]{4}; distinct s",
        "n / a[n] / where / 1 <= n <= 20; 1 <= a <= 25; distinct a; sorted -a",
        "n / a[n] / b[n] / where / 1 <= n <= 20; 1 <= a, b <= 25; sorted a, b; distinct a",
        "n m / a[n][m] / where / 1 <= n, m <= 6; 1 <= a <= n*m; distinct a per n",
        "n m / a[n] / b[m] / where / 1 <= n, m <= 9; 1 <= a, b <= 100; sum a = sum b",
        "n / p[n] / where / 1 <= n <= 20; permutation p from 0; p[1] = 0",
        "n / repeat n: a b / where / 1 <= n <= 20; 1 <= a < b <= 50; sorted a; distinct b",
    ] {
        let spec = spec(description);
        for (index, name) in (0..).zip(Strategy::NAMES) {
            for size in [Size::Min, Size::Small, Size::Max] {
                drawn(&spec, index % 4, name.parse().ok(), size);
            }
        }
    }
}

#[test]
fn the_documentation_names_every_strategy() {
    let page = include_str!("../../../../docs/drawing.md");
    for name in Strategy::NAMES {
        assert!(page.contains(&format!("`{name}`")), "{name}");
    }
}

#[test]
fn a_strategy_gives_way_before_the_size_does() {
    for description in [
        "n / repeat n: a b / where / 1 <= n <= 2000; 1 <= a < b <= 10^9; distinct a, b",
        "n / repeat n: x[2] / where / 1 <= n <= 2000; 1 <= x <= 10^9; x[1] < x[2]",
        "n / repeat n: l r / where / 1 <= n <= 2000; 1 <= l <= r <= 10^9; l > prev(r)",
        "n l / a[n] / where / 1 <= n <= 2000; l <= 10^9; 0 < a < l; prev(a) < a",
    ] {
        let spec = spec(description);
        for index in 0..14 {
            let count = numbers(&drawn(&spec, index, None, Size::Max))[0];
            assert_eq!(count, 2000, "case {index} of {description}");
        }
    }
}

#[test]
fn a_bound_on_a_sum_is_used_up_by_few_tests_and_by_many() {
    let spec = example("many-tests")
        .narrowed("t <= 100; sum n <= 400")
        .unwrap();
    let mut counts = HashSet::new();
    for index in 0..30 {
        let bytes = drawn(&spec, index, None, Size::Max);
        let tests = numbers(&bytes)[0];
        assert_eq!(numbers(&bytes).len() as i128, 1 + 2 * tests + 400);
        counts.insert(tests);
    }
    assert!(
        counts.contains(&1) && counts.contains(&100) && counts.len() > 3,
        "{counts:?}"
    );
}

#[test]
fn strategies_give_what_they_name() {
    let array = spec("n / a[n] / where / 1 <= n <= 50; -10^9 <= a <= 10^9");
    let values = |strategy| numbers(&drawn(&array, 0, Some(strategy), Size::Max)).split_off(1);
    let distinct = |strategy| HashSet::<i128>::from_iter(values(strategy)).len();
    assert!(
        values(Strategy::Sorted).is_sorted() && values(Strategy::Reversed).iter().rev().is_sorted()
    );
    assert!(
        values(Strategy::Largest)
            .iter()
            .all(|&value| value > 800_000_000)
    );
    assert_eq!(
        (distinct(Strategy::Equal), distinct(Strategy::Uniform)),
        (1, 50)
    );

    let tree = spec("n / tree n: u v / where / 1 <= n <= 63");
    let largest_degree = |strategy| {
        let ends = numbers(&drawn(&tree, 0, Some(strategy), Size::Max)).split_off(1);
        (1..=63)
            .map(|node| ends.iter().filter(|&&end| end == node).count())
            .max()
            .unwrap()
    };
    assert_eq!(
        [
            Strategy::Path,
            Strategy::Balanced,
            Strategy::Caterpillar,
            Strategy::Star
        ]
        .map(largest_degree),
        [2, 3, 3, 62]
    );
    assert!(
        "wavy"
            .parse::<Strategy>()
            .unwrap_err()
            .contains("choose from uniform, largest")
    );
}

#[test]
fn each_bound_can_be_reached() {
    let spec = spec(
        "t / repeat t: /   n k /   a[n] / where / 1 <= t <= 5; 1 <= k <= n <= 30; sum n <= 50; abs(a) <= 5; distinct k",
    );
    let bounds = spec.bounds();
    let texts: Vec<&str> = bounds.iter().map(|bound| &*bound.text).collect();
    assert_eq!(
        texts,
        [
            "t = 1",
            "t = 5",
            "n = 1",
            "n = 30",
            "k = 1",
            "a = -5",
            "a = 5",
            "sum n = 50",
            "k = n"
        ]
    );
    assert_eq!(
        spec.reached(&bounds, b"1\n2 2\n0 5\n").unwrap(),
        [true, false, false, false, false, false, true, false, true]
    );
    for (at, bound) in bounds.iter().enumerate() {
        let bytes = spec
            .draw_reaching(bound, 0)
            .unwrap_or_else(|| panic!("{}", bound.text));
        assert!(spec.reached(&bounds, &bytes).unwrap()[at]);
    }
}

#[test]
fn a_subtask_has_no_bounds_that_it_rules_out() {
    let bounds = |description, subtask| {
        let bounds = spec(description).narrowed(subtask).unwrap().bounds();
        Vec::from_iter(bounds.into_iter().map(|it| it.text)).join(", ")
    };
    let numbered = "repeat 2: /   case op: /     1 x /     2 y / where / 1 <= x, y <= 9";
    assert_eq!(bounds(numbered, "op = 2"), "y = 1, y = 9");
    assert_eq!(bounds(numbered, "op = 1"), "x = 1, x = 9");
    assert_eq!(bounds(numbered, "op = 2; sum x <= 10"), "y = 1, y = 9");
    assert_eq!(bounds(numbered, "x > 9"), "y = 1, y = 9");
    let named = "repeat 2: /   case op: /     \"add\" x /     \"ask\" y / where / 1 <= x, y <= 9";
    assert_eq!(bounds(named, "op = \"ask\""), "y = 1, y = 9");
    assert_eq!(bounds(named, "x > 2"), "x = 3, x = 9, y = 1, y = 9");
    let ranges = "q / repeat q: l r / where / 0 <= q <= 2; 1 <= l <= r <= 999";
    assert_eq!(bounds(ranges, "q = 0"), "");
    assert_eq!(bounds(ranges, "q = 2"), "l = 1, r = 999, l = r");
    assert_eq!(bounds(ranges, "q = 2; abs(l - r) > 0"), "l = 1, r = 999");
    assert_eq!(bounds(ranges, "q = 2; 2*l <= r"), "l = 1, r = 999");
    assert_eq!(bounds(ranges, "q = 2; l != r"), "l = 1, r = 999");
    assert_eq!(bounds(ranges, "q = 2; r - l >= 3"), "l = 1, r = 999");
}
