//! The large cases that a setter makes by hand: joined extremes, and points on curves.

use std::collections::HashSet;

use super::*;

/// The numbers of each case of a rule that names nothing but its `count`.
fn rule(spec: &Spec, seed: u64, count: u64) -> Vec<Vec<i128>> {
    let case = |index| {
        let draw = Draw {
            seed,
            index,
            ..Draw::default()
        };
        let bytes = spec.draw(&draw).unwrap();
        assert_valid(spec, &bytes);
        numbers(&bytes)
    };
    (0..count).map(case).collect()
}

/// How many edges the shortest path has. Each of `edges` starts with its ends.
fn distance<'a>(edges: impl Iterator<Item = &'a [i128]>, from: i128, to: i128) -> Option<usize> {
    let edges = Vec::from_iter(edges.map(|it| [it[0] as usize, it[1] as usize]));
    let neighbours = crate::draw::shapes::graphs::neighbours(1001, &edges);
    let (mut layer, mut seen) = (vec![from as usize], HashSet::from([from as usize]));
    for steps in 0..=edges.len() {
        if layer.contains(&(to as usize)) {
            return Some(steps);
        }
        layer = layer
            .iter()
            .flat_map(|&it| &neighbours[it])
            .copied()
            .collect();
        layer.retain(|&it| seen.insert(it));
    }
    None
}

#[test]
fn ten_cases_join_the_largest_values_the_deepest_tree_and_the_farthest_query() {
    let whole = spec(
        "n q / a[n] / tree n: u v / repeat q: s e / where / 1 <= n, q <= 500; -10^6 <= a <= 10^6; 1 <= s, e <= n",
    );
    for (subtask, n, value) in [
        ("n >= 1", 500, 1_000_000),
        ("n <= 90; q = 1; a <= 7", 90, -1_000_000),
        ("0 <= a <= 50; s < e", 500, 50),
    ] {
        let spec = whole.narrowed(subtask).unwrap();
        let is_joined = |input: &Vec<i128>| {
            input[0] == n as i128 && {
                let (values, rest) = input[2..].split_at(n);
                let (edges, queries) = rest.split_at(2 * (n - 1));
                values.iter().all(|&it| it == value)
                    && distance(edges.chunks(2), queries[0], queries[1]) == Some(n - 1)
            }
        };
        for seed in 0..4 {
            assert!(rule(&spec, seed, 10).iter().any(is_joined), "{subtask}");
        }
    }
}

#[test]
fn a_rule_and_a_search_make_the_longest_shortest_path() {
    let spec = spec(
        "n m s t / graph n m simple connected: u v w / where / 2 <= n <= 300; m <= 900; 1 <= s, t <= n; 1 <= w <= 10^9",
    );
    let is_longest = |input: &Vec<i128>| {
        let edges = input[4..].chunks(3);
        edges.clone().all(|edge| edge[2] == 1_000_000_000)
            && distance(edges, input[2], input[3]) == Some(299)
    };
    for seed in 0..4 {
        assert!(rule(&spec, seed, 10).iter().any(is_longest));
        let searched = |turn| spec.draw_for_search(seed, turn, SearchSize::Full, &|| false);
        let mut inputs = (0..5).map(|turn| numbers(&searched(turn).unwrap().unwrap().bytes));
        assert!(inputs.any(|it| is_longest(&it)));
    }
}

/// The last two numbers of each row, after the count of rows.
fn points(input: &[i128]) -> Vec<[i128; 2]> {
    let width = (input.len() - 1) / input[0] as usize;
    Vec::from_iter((input[1..].chunks(width)).map(|row| [row[width - 2], row[width - 1]]))
}

fn hull_corners(mut points: Vec<[i128; 2]>) -> usize {
    points.sort_unstable();
    let mut corners = 0;
    for _ in 0..2 {
        let mut chain: Vec<[i128; 2]> = Vec::new();
        for &[x, y] in &points {
            while matches!(chain[..], [.., [a, b], [c, d]] if (c - a) * (y - b) <= (d - b) * (x - a))
            {
                chain.pop();
            }
            chain.push([x, y]);
        }
        corners += chain.len() - 1;
        points.reverse();
    }
    corners
}

#[test]
fn ten_cases_have_a_hull_as_large_as_the_bounds_allow() {
    for (row, constraints, corners) in [
        ("x y", "-10^9 <= x, y <= 10^9", 2001),
        ("x y", "0 <= x <= 10^6; 1 <= y <= 10^7", 2001),
        ("w x y", "1 <= w <= 10^9; -10^9 <= x, y <= 10^9", 2001),
        // A square of side 100 has room for about 3.5 * 100^(2/3) corners.
        ("x y", "0 <= x, y <= 100; distinct (x, y)", 74),
    ] {
        let spec = spec(&format!(
            "n / repeat n: {row} / where / 1 <= n <= 2001; {constraints}"
        ));
        let cases = rule(&spec, 0, 10);
        let most = cases.iter().map(|it| hull_corners(points(it))).max();
        assert!(most >= Some(corners), "{constraints}: {most:?}");
    }
}

#[test]
fn each_curve_is_what_it_names() {
    let spec = spec("n / repeat n: x y / where / 1 <= n <= 300; -10^6 <= x, y <= 10^6");
    let on = |curve, variant| points(&numbers(&drawn(&spec, variant, Some(curve), Size::Max)));
    for variant in 0..4 {
        assert_eq!(hull_corners(on(Strategy::Parabola, variant)), 300);
        let line = on(Strategy::Line, variant);
        assert_eq!(HashSet::<_>::from_iter(&line).len(), 300);
        assert_eq!(hull_corners(line), 2);
    }
    for [x, y] in on(Strategy::Circle, 1) {
        assert!((999_999..=1_000_000).contains(&(x * x + y * y).isqrt()));
    }
}

#[test]
fn curves_fit_any_box() {
    for constraints in [
        "x = 0; y = 0",
        "x = 3; 0 <= y <= 9",
        "0 <= x, y <= 1",
        "-10^30 <= x, y <= 10^30",
        "10^25 <= x, y <= 10^26",
        "0.00 <= x, y <= 1.00",
        "1 <= x, y <= 50; sorted y; distinct x",
    ] {
        let spec = spec(&format!(
            "n / repeat n: x y / where / 2 <= n <= 40; {constraints}"
        ));
        for curve in [Strategy::Circle, Strategy::Parabola, Strategy::Line] {
            for variant in 0..4 {
                drawn(&spec, variant, Some(curve), Size::Min);
                let bytes = drawn(&spec, variant, Some(curve), Size::Max);
                assert_eq!(numbers(&bytes)[0], 40, "{constraints}");
            }
        }
    }
}

#[test]
fn points_whose_count_has_no_bound_are_drawn_without_counting_all_that_fit() {
    for structure in ["convex", "noncollinear"] {
        let spec = spec(&format!(
            "n / repeat n: x y / where / 3 <= n; -10^9 <= x, y <= 10^9; {structure} (x, y)"
        ));
        // Counting the millions of corners that fit would take seconds for each case.
        let start = std::time::Instant::now();
        for index in 0..30 {
            let count = numbers(&drawn(&spec, index, None, Size::Medium))[0];
            assert!((3..=102).contains(&count), "{count}");
        }
        assert!(start.elapsed().as_secs() < 20);
    }
}
