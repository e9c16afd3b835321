//! How small shrinking gets.

use super::*;

/// The values of each test, in a file like examples/many-tests.spec.
fn arrays(bytes: &[u8]) -> Vec<Vec<i128>> {
    text(bytes)
        .lines()
        .skip(2)
        .step_by(2)
        .map(|line| numbers(line.as_bytes()))
        .collect()
}

/// The edges on the longest way down from node 1.
fn height(bytes: &[u8]) -> usize {
    let ends = numbers(bytes).split_off(1);
    let (mut level, mut seen) = (vec![1], vec![1]);
    let deeper = std::iter::from_fn(|| {
        let across = ends
            .chunks(2)
            .flat_map(|edge| [(edge[0], edge[1]), (edge[1], edge[0])]);
        level = across
            .filter(|(from, to)| level.contains(from) && !seen.contains(to))
            .map(|(_, to)| to)
            .collect();
        seen.extend(&level);
        level.first().copied()
    });
    deeper.count()
}

#[test]
fn whatever_fails_shrinks_to_the_least_input() {
    for (name, spec) in examples() {
        let least = |index| {
            shrunk(&spec, &drawn(&spec, index, None, Size::Small), |_| true)
                .split_whitespace()
                .count()
        };
        let Step::Input(first) = std::iter::repeat_with({
            let mut enumeration = spec.enumerate();
            move || enumeration.step().unwrap()
        })
        .find(|step| matches!(step, Step::Input(_)))
        .unwrap() else {
            unreachable!()
        };
        assert!(
            (0..3).all(|index| least(index) <= text(&first).split_whitespace().count()),
            "{name}"
        );
    }
}

#[test]
fn every_candidate_is_valid_even_when_few_succeed() {
    for (_, spec) in examples() {
        let (bytes, mut tries) = (drawn(&spec, 2, None, Size::Small), 0);
        let mut probe = |candidate: Proposal| {
            assert_valid(&spec, candidate.bytes);
            tries += 1;
            match tries {
                250.. => Probe::Stop,
                _ if tries % 9 == 0 => Probe::Fails,
                _ => Probe::Passes,
            }
        };
        let result = spec.shrink(&bytes, &mut probe).unwrap();
        assert_valid(&spec, &result);
    }
}

#[test]
fn an_overflow_keeps_the_fewest_values_that_make_it() {
    let overflows = |bytes: &[u8]| numbers(bytes)[1..].iter().sum::<i128>() > i32::MAX.into();
    let spec = example("array");
    assert_eq!(
        numbers(stressed(&spec, 0, overflows).as_bytes())[1..]
            .iter()
            .sum::<i128>(),
        1 << 31
    );
    let many = format!("30\n{}\n", ["80000000"; 30].join(" "));
    assert_eq!(
        numbers(shrunk(&spec, many.as_bytes(), overflows).as_bytes())[0],
        3
    );
}

#[test]
fn whole_tests_are_dropped() {
    let leaks = |bytes: &[u8]| {
        arrays(bytes)
            .windows(2)
            .any(|pair| pair[0].iter().max() > pair[1].iter().max())
    };
    let result = stressed(&example("many-tests"), 0, leaks);
    assert!(
        ["2\n1 1\n1\n1 1\n0\n", "2\n1 1\n0\n1 1\n-1\n"].contains(&&*result),
        "{result}"
    );
}

#[test]
fn equal_values_are_lowered_together_and_order_is_kept() {
    let tied_and_falling = |bytes: &[u8]| {
        numbers(bytes)[1..]
            .windows(3)
            .any(|three| three[0] == three[1] && three[1] > three[2] && three[2] > 0)
    };
    assert_eq!(
        shrunk(
            &example("array"),
            b"5\n7 912345 912345 4567 -3\n",
            tied_and_falling
        ),
        "3\n2 2 1\n"
    );
}

#[test]
fn tree_edges_are_contracted() {
    let spec = spec("n / tree n: u v / where / 1 <= n <= 60");
    let is_deep = |bytes: &[u8]| height(bytes) >= 4;
    for index in 0..4 {
        let tree = drawn(&spec, index, Some(Strategy::Caterpillar), Size::Max);
        let path = shrunk(&spec, &tree, is_deep);
        assert!(path.starts_with("5\n1 "), "{path}");
    }
}

#[test]
fn contracted_edges_keep_their_lower_end_first() {
    let spec = spec("n / tree n: u v / where / 1 <= n <= 400; u < v");
    let (path, mut tries) = (drawn(&spec, 1, Some(Strategy::Path), Size::Max), 0);
    let mut probe = |candidate: Proposal| {
        tries += 1;
        let ends = numbers(candidate.bytes).split_off(1);
        let degree = |node| ends.iter().filter(|&end| end == node).count();
        match ends.len() >= 40 && ends.iter().all(|node| degree(node) <= 2) {
            _ if tries > 60 => Probe::Stop,
            true => Probe::Fails,
            false => Probe::Passes,
        }
    };
    assert_eq!(numbers(&spec.shrink(&path, &mut probe).unwrap())[0], 21);
}

#[test]
fn a_case_of_full_size_is_drawn_again_from_small_to_large() {
    let spec = spec("n / a[n] / where / 1 <= n <= 3000; 1 <= a <= 10^9");
    let is_largest = |bytes: &[u8]| numbers(bytes)[1..].iter().all(|&a| a > 800_000_000);
    let full = drawn(&spec, 5, Some(Strategy::Largest), Size::Max);
    assert!(numbers(&full)[0] == 3000 && is_largest(&full));
    let smaller: Vec<_> = spec
        .draw_smaller(5, Strategy::Largest, &|| false)
        .take(21)
        .collect();
    assert!(smaller.iter().all(|bytes| is_largest(bytes)));
    assert!(numbers(&smaller[0])[0] <= 16 && numbers(&smaller[20])[0] > 100);
}

#[test]
fn positions_follow_their_elements() {
    let spec = spec("n / a[n] / l r / where / 1 <= n <= 99; 0 <= a <= 999; 1 <= l <= r <= n");
    let marked = |bytes: &[u8]| {
        let values = numbers(bytes);
        let [l, r] = [2, 1].map(|back| values[values.len() - back] as usize);
        values[l] == 123 && values[r] == 456
    };
    assert_eq!(
        shrunk(&spec, b"7\n9 9 123 9 9 456 9\n3 6\n", marked),
        "2\n123 456\n1 2\n"
    );

    let has_231 = |bytes: &[u8]| {
        numbers(bytes)[1..]
            .windows(3)
            .any(|p| p[2] < p[0] && p[0] < p[1])
    };
    assert_eq!(
        shrunk(&example("permutation"), b"7\n7 6 4 5 1 3 2\n", has_231),
        "3\n2 3 1\n"
    );
}

#[test]
fn strings_and_grids_lose_letters_rows_and_columns() {
    let occurs_twice = |bytes: &[u8]| {
        let (text, pattern) = text(bytes).trim_end().split_once('\n').unwrap();
        pattern.len() > 1 && text.matches(pattern).count() > 1
    };
    assert_eq!(
        shrunk(&example("two-strings"), b"qwxyzkkxyzp\nxyz\n", occurs_twice),
        "aaaa\naa\n"
    );
    let walled = |bytes: &[u8]| text(bytes).contains("S#E");
    assert_eq!(
        shrunk(&example("maze"), b"3 6\n..#..#\n#S#E.#\n....##\n", walled),
        "1 3\nS#E\n"
    );
}

#[test]
fn reals_lose_their_decimals() {
    let spec = spec("x / where / decimals x 6; 0 <= x <= 1000");
    assert_eq!(
        shrunk(&spec, b"739.123457\n", |bytes| text(bytes)
            .trim()
            .parse::<f64>()
            .unwrap()
            > 12.5),
        "13.000000\n"
    );
}
