//! Listing every input.

use std::collections::HashSet;

use super::*;

pub fn listed(spec: &Spec, most: usize) -> Vec<String> {
    let (mut enumeration, mut inputs) = (spec.enumerate(), Vec::new());
    while inputs.len() < most {
        match enumeration.step().unwrap() {
            Step::Input(bytes) => inputs.push(String::from_utf8(bytes).unwrap()),
            Step::Nothing => {}
            Step::Finished => break,
        }
    }
    inputs
}

#[test]
fn every_legal_input_comes_once() {
    for (description, count) in [
        (
            "repeat 4: row / where / row in [+-]{4}; sum count(row, \"+\") >= 1",
            65_535,
        ),
        (
            "n / a[n] / where / 0 <= n <= 3; -1 <= a <= 1",
            1 + 3 + 9 + 27,
        ),
        ("a b / where / 1 <= a < b <= 40", 40 * 39 / 2),
        ("n / p[n] / where / n = 5; permutation p; p != index(p)", 44),
        // Cayley's count of trees, times the orders of their edges.
        ("n / tree n: u v / where / n = 4; u < v", 16 * 6),
        (
            "n / a[n] / where / 1 <= n <= 7; a >= 1; sum a = 7; sorted a",
            15,
        ),
        (
            "q / repeat q: /   case op: /     add x /     del / where / 1 <= q <= 2; 1 <= x <= 3",
            4 + 16,
        ),
        ("s / where / s in (\"ab\" | \"c\"){1,3}", 2 + 4 + 8),
        ("x / where / decimals x 1; 0 < x <= 2", 20),
        ("p / where / 1 <= p <= 100; prime p", 25),
        (
            "n q / repeat q: l r / where / 1 <= n <= 2; 0 <= q <= 1; 1 <= l < r <= n",
            3,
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

#[test]
fn smaller_inputs_come_first() {
    let narrow = listed(
        &spec("n / a[n] / where / 1 <= n <= 4; 1 <= a <= 3"),
        usize::MAX,
    );
    assert!(narrow.is_sorted_by_key(String::len));
    let wide = listed(&example("array"), 100);
    assert_eq!(wide[..3], ["1\n0\n", "1\n1\n", "2\n0 0\n"]);
    assert!(wide.contains(&"3\n1 0 -1\n".to_owned()));
}
