//! Mistakes in descriptions.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{Draw, Size, Spacing, Spec, SpecError, examples, spec};

/// The error, and the text that it points at.
#[track_caller]
fn refusal(text: &str) -> (SpecError, String) {
    let text = text.replace(" / ", "\n");
    let error = Spec::parse(&text)
        .and_then(|spec| spec.draw(&Draw::default()))
        .unwrap_err();
    let place = text[error.span.clone()].to_owned();
    (error, place)
}

#[test]
fn mistakes_are_pointed_at() {
    for (text, place, words) in [
        ("n / where / 1 <= m <= 5", "m", "unknown name `m`"),
        ("n / where / 0 <= n <= 100,000", "100,000", "a comma inside"),
        ("a[n]", "n", "unknown name `n`"),
        ("n n", "n", "declared twice"),
        ("n / repeat n /   x", "", "expected `:`"),
        ("n / 1 <= n <= 5", "<=", "a constraint among the lines"),
        (
            "n / where / 1 <= n <= 5 / n >= 10",
            "n >= 10",
            "cannot hold together with `1 <= n <= 5`",
        ),
        ("n / where / 5 <= n <= 1", "5 <= n <= 1", "can never hold"),
        (
            "n / a[n] / where / 0 <= n <= 5; 5 <= a <= 3",
            "5 <= a <= 3",
            "can never hold",
        ),
        (
            "n / a[n] / where / 6 <= n <= 9; 1 <= a <= 5; distinct a",
            "distinct a",
            "cannot hold",
        ),
        (
            "n / a[n] / where / 1 <= n <= 5; 1 <= a <= 9; sum a = 46",
            "sum a = 46",
            "cannot hold",
        ),
        (
            "a / where / 1 <= a <= 99; a % 2 = 0; a % 4 = 1",
            "a % 4 = 1",
            "cannot hold",
        ),
        ("n / a[n] / where / 1 <= n <= 5", "a", "`a` has no bounds"),
        ("s / where / s in [a-z]+", "s", "no greatest length"),
        (
            "n m / where / 1 <= n <= 9, 1 <= m <= 9",
            "9, 1",
            "a comma does not separate",
        ),
        ("n / where / n <= 10^40", "10^40", "128 bits"),
        (
            "n / where / n in [1, 100]",
            "[1, 100]",
            "characters of a string",
        ),
        ("s / where / s in [/\\]", "[/\\]", "not closed"),
        ("s / where / s in [a-z]; s <= 5", "s", "found a string"),
        ("n m / a[n] / b[m] / where / a < b", "a < b", "repeat apart"),
        ("s n / where / s in [a-z ]{5}", "s", "must end its line"),
        ("a[10^7][10^7] / where / a = 0", "10^7", "too many to draw"),
        ("n / where / simple", "simple", "needs a graph"),
        ("n / where / n in 1..9", "..", "expected the end"),
        (
            "x y / where / convex (x, y)",
            "convex (x, y)",
            "two numbers that repeat",
        ),
        (
            "n / repeat n: x y / where / n = 2; convex (x, y)",
            "n = 2",
            "hold",
        ),
        ("a[] b", "b", "only fixed text"),
        ("either: x / y", "either", "a second alternative"),
        ("a[3] / where / a[1][1] = 0", "a[1][1]", "more positions"),
        (
            "a[3] / where / for i in 1..3: distinct a",
            "for i in 1..3: distinct a",
            "only a condition",
        ),
        (
            "s / a[3] / where / s in [a]; s in values(a)",
            "s",
            "not of the same kind",
        ),
    ] {
        let (error, found) = refusal(text);
        assert!(error.message.contains(words), "{text}: {error}");
        assert_eq!(found, place, "{text}");
    }
}

#[test]
fn the_nearest_name_is_suggested() {
    for (text, meant) in [
        ("count / where / cuont > 0", "count"),
        ("n / a[n] / where / distnct a", "distinct"),
        ("n / repet n: x", "repeat"),
        ("n m / graph n m conected: u v", "connected"),
    ] {
        assert_eq!(
            refusal(text).0.help,
            Some(format!("did you mean `{meant}`?"))
        );
    }
}

#[test]
fn errors_of_a_narrowing_point_into_it() {
    let array = spec("n / a[n] / where / 1 <= n <= 9; 1 <= a <= 9");
    for (constraints, span) in [("n = 3; b = 2", 7..8), ("a = 1; n = 10", 7..13)] {
        let error = array.narrowed(constraints).unwrap_err();
        assert_eq!((error.span, error.in_narrowing), (span, true));
    }
    // Unlike a description, it may leave a repeat no possible row.
    let queries = spec("n q / repeat q: l r / where / 1 <= n <= 9; 0 <= q <= 9; 1 <= l < r <= n");
    assert_eq!(
        queries
            .narrowed("n = 1")
            .unwrap()
            .draw(&Draw::default())
            .unwrap(),
        b"1 0\n"
    );
}

#[test]
fn limits_are_refused_before_the_stack_is() {
    let constraint = |text: String| {
        Spec::parse(&format!("n\nwhere\n{text}"))
            .unwrap_err()
            .message
    };
    assert!(constraint("(".repeat(100) + "n").contains("nested"));
    assert!(constraint("-".repeat(100) + "n").contains("nested"));
    assert!(constraint("n+".repeat(5000) + "n").contains("tokens"));
    assert!(constraint("n > 0\n".repeat(5000)).contains("conditions"));
    assert!(constraint("#".repeat(1 << 17)).contains("KiB"));
    assert!(Spec::parse(&("repeat 2: ".repeat(50) + "x")).is_err());
    spec(&format!(
        "n / where / 0 <= n <= 5; {}n >= 0",
        "n+".repeat(190)
    ))
    .draw(&Draw::default())
    .unwrap();
}

const WORDS: [&str; 62] = [
    "n",
    "a",
    "s",
    "x",
    "0",
    "1",
    "2",
    "0.5",
    "10^18",
    "2^126",
    "\n",
    "\n  ",
    ";",
    ":",
    ",",
    "(",
    ")",
    "[",
    "]",
    "{",
    "}",
    "[ab]",
    "\"a\"",
    "|",
    "<=",
    "<",
    "=",
    "!=",
    "+",
    "-",
    "*",
    "/",
    "%",
    "^",
    "where",
    "repeat",
    "tree",
    "graph",
    "case",
    "in",
    "sum",
    "per",
    "distinct",
    "sorted",
    "if",
    "or",
    "max",
    "decimals",
    "for i in 1..n:",
    "exists i in 1..n:",
    "a[i]",
    "s[i]",
    "s[1..n]",
    "..",
    "[]",
    "either:",
    "or:",
    "balanced",
    "values(a)",
    "earlier(a)",
    "count(distinct a)",
    "all",
];

/// Whatever parses must also draw, read and mutate without a panic.
fn exercise(text: &str) {
    match Spec::parse(text) {
        Err(error) => assert!(text.get(error.span).is_some()),
        Ok(spec)
            if text.contains('^') && spec.system.initial.iter().any(|domain| domain.lo > 1000) => {}
        Ok(spec) => {
            if let Ok(bytes) = spec.draw(&Draw {
                size: Some(Size::Tiny),
                ..Draw::default()
            }) {
                super::assert_valid(&spec, &bytes);
                spec.mutate(&bytes, 0, &Default::default())
                    .inspect(|mutant| super::assert_valid(&spec, mutant));
            }
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_text_panics_the_parser(text in ".{0,60}", words in prop::collection::vec(prop::sample::select(&WORDS[..]), 0..12)) {
        exercise(&text);
        exercise(&words.join(" "));
        exercise(&format!("n s\na[n]\nwhere\n1 <= n, a <= 5; s in [ab]{{n}}\n{}", words.join(" ")));
    }

    #[test]
    fn no_slip_in_an_example_panics(example in 0..44usize, at in any::<prop::sample::Index>(), word in prop::sample::select(&WORDS[..])) {
        thread_local!(static EXAMPLES: Vec<(String, Spec)> = examples());
        let source = EXAMPLES.with(|examples| examples[example].1.source.text.clone());
        let mut words: Vec<&str> = source.split(' ').collect();
        *at.get_mut(&mut words) = word;
        exercise(&words.join(" "));
    }

    #[test]
    fn no_bytes_panic_the_reader(example in 0..44usize, bytes in "([-0-9a.#() \n]|[0-9]{1,45}[ \n]|[0-3][ \n]){0,20}") {
        thread_local!(static EXAMPLES: Vec<(String, Spec)> = examples());
        let spec = EXAMPLES.with(|examples| examples[example].1.clone());
        let lenient = spec.validate(bytes.as_bytes(), Spacing::Lenient);
        prop_assert!(lenient.is_ok() || spec.validate(bytes.as_bytes(), Spacing::Strict).is_err());
    }
}
