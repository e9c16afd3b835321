//! `min` and `max`, and the warning where they fall short.

use std::collections::HashSet;

use super::*;
use crate::rng::Rng;

fn rule(index: u64, size: Option<Size>) -> Draw {
    Draw {
        seed: 1,
        index,
        strategy: None,
        size,
    }
}

fn shortfall(spec: &Spec, draw: Draw) -> Option<SpecError> {
    spec.draw_case(&draw, &|| false).unwrap().shortfall
}

/// The numbers of the first cases of a rule, none of which falls short.
fn cases(description: &str, size: Size) -> Vec<Vec<i128>> {
    let spec = spec(description);
    let case = |index| {
        let warning = shortfall(&spec, rule(index, Some(size)));
        assert_eq!(warning.map(|it| it.message), None, "{description}");
        numbers(&drawn(&spec, index, None, size))
    };
    (0..8).map(case).collect()
}

#[test]
fn max_is_reached_under_sums_common_factors_and_limits() {
    let lists = "n m / repeat m: k a[k] / where / 1 <= n, m <= 100; 1 <= k <= n; sum k <= 200; 1 <= a <= n; distinct a";
    for case in cases(lists, Size::Max) {
        assert_eq!((case[0], case.len() as i128), (100, 2 + case[1] + 200));
    }
    let common_factor = "n / a[n] / where / 2 <= n <= 200; 1 <= a <= 10^9; gcd(a) > 1";
    let arrays = cases(common_factor, Size::Max);
    assert!(arrays.iter().all(|case| case[0] == 200));
    assert!(HashSet::<_>::from_iter(&arrays[0]).len() > 100);
    let limit = "n m / repeat m: x / where / 1 <= n <= 10^6; 1 <= m <= 9; abs(x) <= n";
    assert!(
        cases(limit, Size::Max)
            .iter()
            .all(|case| case[..2] == [1_000_000, 9])
    );
    assert!(
        cases("n / where / 3 <= n <= 70", Size::Max)
            .iter()
            .all(|case| case == &[70])
    );
}

#[test]
fn a_grid_of_letters_is_a_square_first_and_can_never_grow() {
    let grid = "n m / repeat n: g / where / 1 <= n, m <= 180; n * m <= 900; g in [.#]{m}";
    let sizes = cases(grid, Size::Max);
    assert_eq!(sizes[0], [30, 30]);
    for case in sizes {
        let can_grow = |side: i128, other: i128| side < 180 && (side + 1) * other <= 900;
        assert!(!can_grow(case[0], case[1]) && !can_grow(case[1], case[0]));
    }
}

#[test]
fn min_goes_past_sizes_that_have_no_input() {
    let even = "n / p[n] / where / 1 <= n <= 100; permutation p; (sum p) % 2 = 0";
    assert!(cases(even, Size::Min).iter().all(|case| case[0] == 3));
    assert_valid(&spec(even), &searched(&spec(even), 1, 0));
}

#[test]
fn a_size_that_cannot_be_drawn_is_reported() {
    let spec = spec("n / p[n] / where / 1 <= n <= 22; permutation p; (sum p) % 2 = 0");
    let warning = shortfall(&spec, rule(0, Some(Size::Max)));
    assert_eq!(
        warning.unwrap().message,
        "`size = \"max\"` drew n = 20, though the bounds allow 22"
    );
}

#[test]
fn max_leaves_words_their_lengths() {
    let spec = spec(r#"repeat 50: w s / where / w in "add" | "remove"; s in [a-z]{1,10}"#);
    let bytes = drawn(&spec, 0, None, Size::Max);
    let words = HashSet::<_>::from_iter(text(&bytes).split_whitespace());
    let number = super::spec(r#"x / where / x in [1-9] [0-9]{0,99} | "1" "0"{100}"#);
    let lengths = (0..8).map(|index| drawn(&number, index, None, Size::Max).len() - 1);
    assert_eq!(HashSet::from_iter(lengths), HashSet::<_>::from([100, 101]));
    assert!(words.contains("add") && words.contains("remove"));
    assert!(HashSet::<_>::from_iter(words.iter().map(|it| it.len())).len() > 6);
}

#[test]
fn a_rule_with_no_size_has_both_extremes_and_the_families() {
    let spec = spec("n / a[n] / where / 1 <= n <= 500; 1 <= a <= 10^9");
    let case = |index| numbers(&spec.draw(&rule(index, None)).unwrap());
    assert_eq!(case(0), [1, 1]);
    assert_eq!(case(1), [vec![500], vec![1_000_000_000; 500]].concat());
    let is_of_primes = |case: Vec<i128>| {
        case.len() > 500
            && case[1..]
                .iter()
                .all(|&it| it > 9 && language::number::is_prime(it))
    };
    assert!((0..20).map(case).any(is_of_primes));
}

#[test]
fn a_failed_draw_counts_its_tries() {
    let spec = spec("x y / where / 1 <= x, y <= 9; (x * x + y * y) % 4 = 3");
    let message = spec.draw(&Draw::default()).unwrap_err().message;
    let (_, tries) = message.split_once(": of ").unwrap();
    assert!(
        tries.contains(" tries, `(x * x + y * y) % 4 = 3` refused "),
        "{message}"
    );
}

/// Two sizes of up to four, under two constraints that are picked at random.
fn random_description(rng: &mut Rng) -> String {
    let mut constraint = || {
        let [a, b] = [rng.between(2, 4), rng.between(0, 1)];
        let options = [
            format!("n % {a} = {b}"),
            format!("n * m <= {}", 2 * a + b),
            format!("n + m <= {}", a + b + 1),
            format!("(n + m) % {a} = {b}"),
            format!("m < n + {b}"),
            format!("sum a = {}", 2 * a + b),
            format!("(sum a) % {a} = {b}"),
            format!("sum a <= m + {a}"),
            "distinct a".to_owned(),
            "gcd(a) > 1".to_owned(),
            "prime n".to_owned(),
            "a != index(a)".to_owned(),
        ];
        options[rng.below(options.len())].clone()
    };
    let (first, second) = (constraint(), constraint());
    format!("n m / a[n] / where / 1 <= n, m <= 4; 1 <= a <= m; {first}; {second}")
}

#[test]
fn min_and_max_agree_with_brute_force() {
    let (mut rng, mut compared) = (Rng::new(1, "test", 0), 0);
    for _ in 0..60 {
        let description = random_description(&mut rng);
        let Ok(spec) = Spec::parse(&description.replace(" / ", "\n")) else {
            continue;
        };
        let exists = |&(n, m): &(u32, u32)| {
            (0..m.pow(n)).any(|code| {
                let values =
                    Vec::from_iter((0..n).map(|at| (code / m.pow(at) % m + 1).to_string()));
                spec.validate(
                    format!("{n} {m}\n{}\n", values.join(" ")).as_bytes(),
                    Spacing::Strict,
                )
                .is_ok()
            })
        };
        let sizes = Vec::from_iter(
            (1..=4)
                .flat_map(|n| (1..=4).map(move |m| (n, m)))
                .filter(exists),
        );
        for (size, sign) in [(Size::Max, 1), (Size::Min, -1)]
            .into_iter()
            .filter(|_| !sizes.is_empty())
        {
            for index in 0..3 {
                let case = numbers(&drawn(&spec, index, None, size));
                let gains = |&(n, m): &(u32, u32)| {
                    [i128::from(n) - case[0], i128::from(m) - case[1]].map(|it| it * sign)
                };
                let beyond = sizes
                    .iter()
                    .find(|it| gains(it) != [0, 0] && gains(it).iter().all(|&gain| gain >= 0));
                assert_eq!(beyond, None, "{size} drew {case:?} from {description}");
                compared += 1;
            }
        }
    }
    assert!(compared > 200);
}
